//! Flush pieces act as one surface.

mod common;

use std::f32::consts::PI;

use common::*;
use fastrand::Rng;
use limpet2d::prelude::*;

#[test]
fn nothing_snags_on_tiles_or_chains_even_when_it_lands_on_them() {
    for seed in 0..90 {
        let rng = &mut Rng::with_seed(seed);
        let mut lab = Lab::earth();
        match seed % 3 {
            0 => {
                _ = lab.add(
                    [0.0, 0.0],
                    RigidBody::fixed(),
                    Shape::chain((-2..90).map(|x| vec2(x as f32, 0.0))),
                )
            }
            1 => (-2..90).for_each(|x| _ = lab.wall([x as f32, -0.5], 1.0, 1.0)),
            _ => (-8..720).for_each(|i| {
                _ = lab.wall([(i / 2) as f32 * 0.25, -0.125 - (i & 1) as f32 * 0.25], 0.25, 0.25)
            }),
        }
        let shapes = [
            Shape::rect(1.0, 1.0),
            Shape::circle(0.5),
            Shape::capsule(vec2(0.0, -0.2), vec2(0.0, 0.2), 0.3),
        ];
        let (speed, drop) =
            if seed < 9 { (10.0, 0.0) } else { (between(rng, 0.5, 25.0), between(rng, 0.0, 8.0)) };
        let body = RigidBody::dynamic().with_velocity(vec2(speed, 0.0)).with_locked_rotation();
        let slider = lab.add(
            [rng.f32(), 0.5 + drop],
            body,
            shapes[seed as usize / 3 % 3].clone().with_friction(0.0),
        );
        lab.run(180);
        assert!(
            (lab.velocity(slider) - Vec2::X * speed).length() < 0.02,
            "seed {seed}: {speed} became {}",
            lab.velocity(slider)
        );
    }
}

#[test]
fn a_real_step_in_the_tiles_still_stops_a_box() {
    let mut lab = Lab::earth();
    (0..10).for_each(|x| _ = lab.wall([x as f32, if x < 5 { -0.5 } else { -0.45 }], 1.0, 1.0));
    let body = RigidBody::dynamic().with_velocity(vec2(10.0, 0.0)).with_locked_rotation();
    let slider = lab.add([0.0, 0.5], body, Shape::rect(1.0, 1.0).with_friction(0.0));
    lab.run(60);
    assert_near(lab.position(slider), vec2(4.0, 0.5), 0.01);
}

/// The ways to make a floor whose top is y = 0, each whole and with a seam at x = 0.
fn floor(lab: &mut Lab, way: usize, split: bool) {
    let spans: &[[f32; 2]] = if split { &[[-20.0, 0.0], [0.0, 20.0]] } else { &[[-20.0, 20.0]] };
    let slab = |&[left, right]: &[f32; 2]| {
        Shape::rect(right - left, 2.0).with_offset(vec2(left.midpoint(right), -1.0))
    };
    let line =
        || Shape::chain(spans.iter().map(|span| span[0]).chain([20.0]).map(|x| vec2(x, 0.0)));
    let mut add = |kind, shapes: Vec<Shape>| {
        lab.world.spawn((Transform::default(), RigidBody::new(kind), Collider::new(shapes)));
    };
    match way {
        0 => spans.iter().for_each(|span| add(BodyKind::Static, vec![slab(span)])),
        1 => add(BodyKind::Kinematic, spans.iter().map(slab).collect()),
        2 => spans.iter().for_each(|span| add(BodyKind::Static, vec![slab(span).one_way(Vec2::Y)])),
        3 => add(BodyKind::Static, vec![line()]),
        _ => add(BodyKind::Static, vec![line().one_way(Vec2::Y)]),
    }
}

/// A body that lands askew can chatter from corner to corner, which magnifies the 0.5 mm to which each
/// impact is found. So one in 200 may end otherwise, and none that lands flat.
#[test]
fn two_flush_pieces_act_as_one_slab() {
    let mut unlike = Vec::new();
    for seed in 0..1500 {
        let [whole, split] = [false, true].map(|split| {
            let (rng, mut lab) = (&mut Rng::with_seed(seed), Lab::earth());
            floor(&mut lab, seed as usize % 5, split);
            let shape = match rng.u8(..4) {
                0 => Shape::circle(0.3),
                1 => Shape::rect(0.5, 0.3),
                2 => Shape::capsule(Vec2::X * -0.2, Vec2::X * 0.2, 0.1),
                _ => Shape::polygon([vec2(-0.3, -0.1), vec2(0.3, -0.1), vec2(0.0, 0.2)]),
            };
            let shape = shape
                .with_friction(rng.choice([0.0, 0.6]).unwrap())
                .with_restitution(rng.choice([0.0, 0.5, 1.0]).unwrap());
            let velocity = vec2(between(rng, -1.0, 1.0), between(rng, -1.0, -0.3)).normalize()
                * between(rng, 3.0, 40.0);
            let angle = if rng.bool() { 0.0 } else { between(rng, -PI, PI) };
            let at = vec2(between(rng, -0.4, 0.4), 0.31) - velocity * DT * rng.f32();
            let body = lab.world.spawn((
                Transform::new(at, angle),
                RigidBody::dynamic().with_velocity(velocity),
                Collider::from(shape),
            ));
            lab.run(6);
            let RigidBody { velocity: after, spin, .. } = lab.body(body);
            (velocity, lab.position(body), after.extend(0.2 * spin), angle)
        });
        let tolerance = 0.02 * whole.0.length();
        let alike = whole.2.distance(split.2) < tolerance
            && whole.1.distance(split.1) < 0.005 + tolerance * 6.0 * DT;
        assert!(alike || whole.3 != 0.0, "seed {seed}: {whole:?}, but {split:?}");
        unlike.extend((!alike).then_some(seed));
    }
    assert!(unlike.len() <= 1500 / 200, "{unlike:?}");
}

#[test]
fn a_body_sunk_at_a_seam_comes_out_as_from_a_slab() {
    for (depth, shape) in [0.05, 0.15, 0.5]
        .into_iter()
        .flat_map(|depth| [(depth, Shape::circle(0.1)), (depth, Shape::rect(0.2, 0.2))])
    {
        let mut lab = Lab::earth();
        floor(&mut lab, 0, true);
        let body = lab.resting([0.03, 0.1 - depth], shape);
        lab.run(120);
        assert_near(lab.position(body), vec2(0.03, 0.1), 0.01);
    }
}

#[test]
fn a_frictionless_box_keeps_its_energy_over_gentle_hills() {
    let height = |x: f32| 0.3 * (Transform::new(Vec2::ZERO, x / 5.0).to_world(Vec2::X).x - 1.0);
    let mut lab = Lab::earth();
    lab.add(
        [0.0, 0.0],
        RigidBody::fixed(),
        Shape::chain((-4..160).map(|i| i as f32 / 2.0).map(|x| vec2(x, height(x)))),
    );
    let sled = lab.moving([0.0, 0.35], [3.0, 0.0], Shape::rect(0.7, 0.7).with_friction(0.0));
    lab.run(900);
    let energy = lab.velocity(sled).length_squared() / 2.0 + G * (lab.position(sled).y - 0.35);
    // It tips over each of some 55 crests, of 0.004 rad on average, and comes down flat without a bounce.
    assert!((4.5 - 55.0 * G * 0.35 * 0.004..4.5).contains(&energy), "{energy}");
    assert!(lab.position(sled).x > 45.0);
}

#[test]
fn each_join_of_a_bend_takes_only_its_cosine_from_a_fast_ball() {
    let (mut lab, turn) = (Lab::space(), PI / 96.0);
    let bend = (0..=96)
        .map(|i| vec2(0.0, 3.0) + Vec2::from_angle(turn * i as f32).rotate(vec2(0.0, -3.0)));
    let track = [vec2(-9.0, 0.0)].into_iter().chain(bend).chain([vec2(-99.0, 6.0)]);
    lab.add([0.0, 0.0], RigidBody::fixed(), Shape::chain(track).with_friction(0.0));
    let ball = lab.moving([-1.0, 0.25], [45.0, 0.0], Shape::circle(0.25));
    lab.run(40);
    assert_near(lab.velocity(ball), Vec2::X * -45.0 * turn.cos().powi(96), 1.0);
}

#[test]
fn a_wedge_that_slides_into_the_corner_of_a_chain_stops_there() {
    let mut lab = Lab::earth();
    lab.add(
        [0.0, 0.0],
        RigidBody::fixed(),
        Shape::chain([vec2(-9.0, 0.0), Vec2::ZERO, vec2(0.0, 9.0)]),
    );
    let wedge = Shape::polygon([vec2(-0.5, 0.0), Vec2::ZERO, vec2(-0.4, 0.3)]).with_friction(0.0);
    let wedge = lab.moving([-1.0, -0.001], [0.9, 0.0], wedge);
    let tip = |_| {
        lab.run(1);
        lab.position(wedge).x
    };
    assert_near((0..120).map(tip).fold(f32::MIN, f32::max), 0.0, 0.005);
}

#[test]
fn a_one_way_platform_catches_a_body_only_once_all_of_it_is_above() {
    for (jump, rest) in [(1.8, 0.0), (2.3, 2.1)] {
        let mut lab = Lab::earth();
        lab.floor();
        lab.add([0.0, 2.0], RigidBody::fixed(), Shape::rect(8.0, 0.2).one_way(Vec2::Y));
        let parts = [(0.4, 0.4), (1.0, 1.2)]
            .map(|(width, y)| Shape::rect(width, 0.8).with_offset(Vec2::Y * y));
        let body = RigidBody::dynamic()
            .with_velocity(Vec2::Y * (2.0 * G * jump).sqrt())
            .with_locked_rotation();
        let jumper = lab.world.spawn((Transform::default(), body, Collider::new(parts)));
        lab.run(180);
        assert_near(lab.position(jumper).y, rest, 0.01);
    }
}

#[test]
fn a_ray_that_starts_on_a_seam_deep_inside_hits_at_once() {
    let mut lab = Lab::space();
    let outline = [(0., 0.), (4., 0.), (4., 1.), (1., 1.), (1., 4.), (0., 4.)].map(Vec2::from);
    lab.add([0.0, 0.0], RigidBody::fixed(), Shape::polygon(outline));
    let (queries, rng) = (lab.sim.queries(&lab.world), &mut Rng::with_seed(1));
    // However it is split, a seam runs from the inner corner to another.
    for corner in [0, 1, 5].map(|i| outline[i]) {
        for _ in 0..200 {
            let from =
                corner.lerp(Vec2::ONE, between(rng, 0.1, 0.9)) + heading(rng) * 0.0005 * rng.f32();
            let hit = queries.ray(from, from + heading(rng) * 9.0, QueryFilter::default());
            assert_eq!(hit.map(|hit| hit.distance), Some(0.0));
        }
    }
    assert_eq!(queries.ray(Vec2::ONE, Vec2::splat(3.0), QueryFilter::default()), None);
}

#[test]
fn a_one_way_door_does_not_open_the_one_way_floor_under_it() {
    let mut lab = Lab::earth();
    lab.add([0.0, -0.1], RigidBody::fixed(), Shape::rect(20.0, 0.2).one_way(Vec2::Y));
    lab.add([0.0, 1.0], RigidBody::fixed(), Shape::rect(1.0, 2.0).one_way(Vec2::X));
    let ball = lab.moving([-2.0, 0.2], [2.0, 0.0], Shape::circle(0.2).with_friction(0.0));
    lab.run(120);
    assert_near(lab.position(ball), vec2(2.0, 0.2), 0.01);
}

/// In a crowd, only its middle keeps a body on its side of a wall.
#[test]
fn a_sunken_box_that_skims_round_a_ring_in_a_crowd_stays_inside() {
    for seed in 0..40 {
        let (rng, mut lab) = (&mut fastrand::Rng::with_seed(seed), Lab::space());
        let ring = (0..=360_u16)
            .map(|degree| Vec2::from_angle(f32::from(degree % 360).to_radians()) * 40.0);
        lab.add([0.0, 0.0], RigidBody::fixed(), Shape::chain(ring));
        let velocity = vec2(between(rng, 100.0, 150.0), 0.0);
        let skimmer = lab.moving(
            [between(rng, -0.3, 0.3), between(rng, -39.98, -39.85)],
            velocity,
            Shape::rect(0.7, 0.7).with_friction(0.0),
        );
        let at = lab.position(skimmer);
        for index in 0..150_u8 {
            let link = lab.moving(
                at + Vec2::Y * (1.0 + 0.1 * f32::from(index)),
                velocity,
                ball(0.04, 0.5),
            );
            lab.world.spawn((Joint::new(limpet2d::JointKind::Distance, skimmer, link),));
        }
        for step in 0..6 {
            lab.run(1);
            assert!(lab.position(skimmer).length() < 40.0, "seed {seed}, step {step}");
        }
    }
}
