//! Manifolds, times of impact, pieces and masses, compared with slow references and closed forms.

mod reference;

use std::f64::consts::{PI, TAU};

use fastrand::Rng;
use glam::{DVec2, Vec2, vec2};
use limpet2d_collision::{Convex, Mass, Motion, collide, convex_pieces, time_of_impact};
use limpet2d_core::Shape;
use reference::{between, corners, heading, ring_distance};

fn near_pair(rng: &mut Rng, spread: f64) -> [(Convex, Motion); 2] {
    let (first, mut second) = (reference::motion(rng, 5.0, 1.0), reference::motion(rng, 5.0, 1.0));
    second.start.position =
        first.start.position + (heading(rng) * between(rng, 0.0, spread)).as_vec2();
    [(reference::piece(rng, 4.0), first), (reference::piece(rng, 4.0), second)]
}

fn gap([(a, motion_a), (b, motion_b)]: &[(Convex, Motion); 2], time: f64) -> f64 {
    ring_distance(&corners(a, motion_a, time), &corners(b, motion_b, time))
        - f64::from(a.radius + b.radius)
}

#[test]
fn manifolds_find_what_touches_and_never_overstate_a_gap() {
    let mut touching = 0;
    for seed in 0..20_000 {
        let pair = near_pair(&mut Rng::with_seed(seed), 1.5);
        let [(a, motion_a), (b, motion_b)] = &pair;
        let manifold = collide(a, b, motion_a.start.relative(motion_b.start), 0.02);
        let (truth, found) = (gap(&pair, 0.0), f64::from(manifold.distance));
        assert!(found <= truth + 1e-4, "seed {seed}: {found} for a gap of {truth}");
        assert!(truth > 0.019 || manifold.count > 0, "seed {seed}: no points for a gap of {truth}");
        assert!(truth < 0.001 || found > 0.0, "seed {seed}: overlap for a gap of {truth}");
        touching += u32::from(truth < 0.0);
    }
    assert!(touching > 500);
}

#[test]
fn impacts_are_never_late_and_seldom_early() {
    let (mut hits, mut early) = (0, 0);
    for seed in 0..6000 {
        let pair = near_pair(&mut Rng::with_seed(seed), 3.0);
        let [(a, motion_a), (b, motion_b)] = &pair;
        let impact = time_of_impact((a, motion_a), (b, motion_b), 0.0005);
        let truth = reference::first_time(|time| gap(&pair, time), 0.0, 20.0, 2e-5)
            .filter(|&time| time > 0.0);
        if let Some(truth) = truth {
            assert!(
                impact.is_some_and(|impact| f64::from(impact.time) <= truth + 1e-4),
                "seed {seed}: {impact:?} for {truth}"
            );
            hits += 1;
        }
        early += u32::from(impact.is_some_and(|impact| gap(&pair, impact.time.into()) > 0.005));
    }
    assert!(hits > 200 && early * 20 < hits, "{early} early of {hits}");
}

fn mass_of(shape: &Shape) -> Mass {
    let mut pieces = Vec::new();
    shape.validate().and_then(|()| convex_pieces(shape, &mut pieces)).unwrap();
    pieces
        .iter()
        .map(|piece| Mass::of(piece, shape.density, 0.01))
        .fold(Mass::default(), |sum, mass| sum + mass)
}

#[test]
fn masses_match_closed_forms() {
    let close = |found: f64, truth: f64| {
        assert!((found / truth - 1.0).abs() < 1e-4, "{found} against {truth}")
    };
    let block = mass_of(
        &Shape::rect(2.0, 3.0).with_density(5.0).with_offset(vec2(100.0, 7.0)).with_angle(1.0),
    );
    close(block.total, 30.0);
    close(block.inertia(), 30.0 * 13.0 / 12.0);
    assert!(block.center().distance(DVec2::new(100.0, 7.0)) < 1e-4);
    close(mass_of(&Shape::circle(2.0)).inertia(), PI * 8.0);
    // Two half discs, each with its centroid 4r/3π beyond an end of the 2×1 middle.
    let capsule = mass_of(&Shape::capsule(-Vec2::X, Vec2::X, 0.5));
    close(capsule.total, 2.0 + PI / 4.0);
    close(capsule.inertia(), 2.0 * 5.0 / 12.0 + PI / 4.0 * (0.125 + 1.0 + 4.0 / (3.0 * PI)));
    close(mass_of(&Shape::rect(2.0, 1.0).with_rounding(0.5)).total, 2.0 + 3.0 + PI / 4.0);
}

#[test]
fn any_simple_polygon_splits_into_pieces_of_the_same_area() {
    for seed in 0..1500 {
        let rng = &mut Rng::with_seed(seed);
        let (count, roughness) = (rng.u32(4..60), [0.0, 0.05, 0.9][rng.usize(..3)]);
        let corner = |i: u32| {
            DVec2::from_angle(f64::from(i) * TAU / f64::from(count))
                * 20.0
                * (1.0 - roughness * rng.f64())
        };
        let mut points: Vec<Vec2> = (0..count).map(corner).map(|point| point.as_vec2()).collect();
        if seed % 3 == 0 {
            // Drawn on a grid, as in an editor, which gives collinear and repeated points.
            points.iter_mut().for_each(|point| *point = point.round());
        }
        let area: f32 = (0..points.len())
            .map(|i| points[i].perp_dot(points[(i + 1) % points.len()]) / 2.0)
            .sum();
        if rng.bool() {
            points.reverse();
        }
        let shape = Shape::polygon(points);
        if shape.validate().is_ok() {
            assert!((mass_of(&shape).total / f64::from(area) - 1.0).abs() < 1e-3, "seed {seed}");
        } else {
            assert_eq!(seed % 3, 0, "seed {seed}");
        }
    }
}
