//! Queries against closed forms, before and after a step has seen the bodies.

mod common;

use common::*;
use fastrand::Rng;
use limpet2d::prelude::*;

#[test]
fn each_query_gives_its_closed_form_whether_or_not_a_step_has_run() {
    let mut lab = Lab::space();
    let disc = lab.resting([5.0, 0.0], Shape::circle(1.0));
    let far = lab.add(
        [300.0, 0.0],
        RigidBody::fixed(),
        Shape::rect(2.0, 2.0).with_filter(Filter::new(2, u32::MAX)),
    );
    let zone = lab.add([2.0, 0.0], RigidBody::fixed(), Shape::rect(1.0, 1.0).sensor());
    for _ in 0..2 {
        let (queries, all, end) =
            (lab.sim.queries(&lab.world), QueryFilter::default(), vec2(999.0, 0.0));
        let hit = queries.ray(vec2(0.0, 0.6), vec2(9.0, 0.6), all).unwrap();
        assert_near(hit.point, vec2(4.2, 0.6), 1e-5);
        assert_near(hit.normal, vec2(-0.8, 0.6), 1e-5);
        assert!(
            queries
                .ray_all(Vec2::ZERO, end, all.with_sensors())
                .iter()
                .map(|hit| hit.entity)
                .eq([zone, disc, far])
        );
        for filter in [all.with_mask(2), all.excluding(disc), all.only(BodyKind::Static)] {
            assert_near(queries.ray(Vec2::ZERO, end, filter).unwrap().distance, 299.0, 1e-3);
        }
        let probe = Shape::rect(1.0, 1.0);
        assert_near(
            queries
                .cast(&probe, Transform::default(), vec2(9.0, 0.0), all)
                .unwrap()
                .unwrap()
                .distance,
            3.5,
            1e-3,
        );
        assert_eq!(queries.overlapping(&probe, Transform::at(3.6, 0.0), all).unwrap(), [disc]);
        assert_eq!(queries.overlapping(&probe, Transform::at(3.7, 1.3), all).unwrap(), []);
        assert_eq!(queries.at_point(vec2(5.5, 0.5), all), [disc]);
        assert_near(
            queries.nearest(vec2(200.0, 0.0), f32::INFINITY, all).unwrap().point,
            vec2(299.0, 0.0),
            1e-3,
        );
        assert_eq!(queries.ray(Vec2::NAN, end, all), None);
        assert_eq!(
            queries.overlapping(&Shape::circle(-1.0), Transform::default(), all).unwrap_err().field,
            "circle"
        );
        lab.run(1);
    }
    lab.edit::<Transform>(disc).position.y = 7.0;
    lab.world.despawn(far).unwrap();
    let queries = lab.sim.queries(&lab.world);
    assert_eq!(queries.ray(Vec2::ZERO, vec2(999.0, 0.0), QueryFilter::default()), None);
    assert_eq!(queries.at_point(vec2(5.0, 7.0), QueryFilter::default()), [disc]);
}

#[test]
fn a_parallel_batch_of_rays_matches_testing_every_disc() {
    let (mut lab, rng) = (Lab::space(), &mut Rng::with_seed(1));
    lab.sim = lab.sim.with_threads(Threads::new(3).unwrap());
    let centers: Vec<Vec2> = (0..500).map(|_| vec2(rng.f32(), rng.f32()) * 200.0).collect();
    centers.iter().for_each(|&center| _ = lab.add(center, RigidBody::fixed(), Shape::circle(0.5)));
    lab.run(1);
    let rays: Vec<_> = (0..1000)
        .map(|_| (vec2(-1.0, rng.f32() * 200.0), vec2(1.0, between(rng, -0.5, 0.5)).normalize()))
        .collect();
    let hits = lab.sim.queries(&lab.world).batch(&rays, |queries, &(from, way)| {
        queries.ray(from, from + way * 300.0, QueryFilter::default())
    });
    for ((from, way), hit) in rays.into_iter().zip(hits) {
        let entry = |center: &Vec2| {
            way.dot(center - from) - (0.25 - way.perp_dot(center - from).powi(2)).sqrt()
        };
        assert_near(
            hit.map_or(f32::MAX, |hit| hit.distance),
            centers.iter().map(entry).fold(f32::MAX, f32::min),
            0.01,
        );
    }
}
