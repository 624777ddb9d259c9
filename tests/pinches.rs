//! Ropes where corners meet, and where what they bend round is teleported.

mod common;

use std::f32::consts::PI;

use common::*;
use fastrand::Rng;
use limpet2d::RopeEventKind;
use limpet2d::prelude::*;

/// A slack rope between two points, by way of others.
fn lay(lab: &mut Lab, [from, to]: [Vec2; 2], via: &[Vec2]) -> Entity {
    lab.world.spawn((RopeAnchors::new(from, to).via(via.iter().copied()).with_length(40.0),))
}

/// A triangle with its tip at the origin.
fn spike(base: [f32; 2], height: f32) -> Shape {
    Shape::polygon([Vec2::ZERO, vec2(base[0], height), vec2(base[1], height)])
}

fn run_uncrossed(lab: &mut Lab, steps: usize) {
    let events = lab.gather(steps, |events| events.ropes());
    assert!(events.iter().all(|event| event.kind != RopeEventKind::Crossed), "{events:?}");
}

#[test]
fn a_tip_that_grazes_a_pivot_leaves_the_rope_on_it() {
    for mut rng in (0..200).map(Rng::with_seed) {
        let mut lab = Lab::space();
        lab.add([0.0, 0.0], RigidBody::fixed(), spike([0.2, -0.2], 1.0));
        // The two overlap by up to 9 mm, as bodies that strike each other do.
        let speed = between(&mut rng, 0.3, 8.0) * if rng.bool() { 1.0 } else { -1.0 };
        let start = [-speed * between(&mut rng, 0.13, 0.2), between(&mut rng, 0.0, 0.009)];
        let passing = RigidBody::kinematic().with_velocity(Vec2::X * speed);
        lab.add(start, passing, spike([-0.2, 0.2], -1.0));
        let ends = [-2.0, 2.0].map(|x| vec2(x, between(&mut rng, 1.0, 6.0)));
        let rope = lay(&mut lab, ends, &[vec2(0.0, -0.001)]);
        run_uncrossed(&mut lab, 20);
        assert_eq!(lab.sim.rope_path(rope), [ends[0], Vec2::ZERO, ends[1]]);
    }
}

#[test]
fn a_tip_that_comes_out_through_a_pivot_takes_the_rope() {
    for speed in [0.7, 2.5] {
        let mut lab = Lab::space();
        lab.add([0.0, 0.0], RigidBody::fixed(), spike([0.0, -0.3], 1.0));
        let sinking = RigidBody::kinematic().with_velocity(Vec2::NEG_Y * speed);
        let tip = lab.add([0.0, 0.1], sinking, spike([0.3, 0.0], 1.0));
        let rope = lay(&mut lab, [vec2(-2.0, 1.0), vec2(2.0, 1.0)], &[vec2(0.0, -0.001)]);
        run_uncrossed(&mut lab, 20);
        assert_near(lab.sim.rope_path(rope)[1], lab.position(tip), 1e-5);
    }
}

#[test]
fn a_long_tip_that_comes_out_through_a_small_arc_takes_the_rope() {
    for mut rng in (0..200).map(Rng::with_seed) {
        let mut lab = Lab::space();
        let radius = between(&mut rng, 0.02, 0.3);
        lab.add([0.0, radius], RigidBody::fixed(), Shape::circle(radius));
        let start = vec2(between(&mut rng, -0.5, 0.5), between(&mut rng, 0.2, 1.0)) * radius;
        let sinking =
            RigidBody::kinematic().with_velocity(Vec2::NEG_Y * between(&mut rng, 1.0, 4.0));
        let base = [between(&mut rng, 0.05, 1.0), between(&mut rng, -1.0, -0.05)];
        let tip = lab.add(start, sinking, spike(base, 2.0));
        let rope = lay(&mut lab, [vec2(-4.0, 5.0), vec2(4.0, 5.0)], &[vec2(0.0, -1.0)]);
        run_uncrossed(&mut lab, 40);
        let lowest = lab.sim.rope_path(rope).into_iter().min_by(|a, b| a.y.total_cmp(&b.y));
        assert_near(lowest.unwrap(), lab.position(tip), 1e-5);
    }
}

/// At some of these heights, a corner leaves one end of the loop just as it meets the other.
#[test]
fn a_loop_stays_round_a_spinning_star() {
    let corner = |i: u8| Vec2::from_angle(f32::from(i) * PI / 5.0) * [0.2, 0.1][usize::from(i % 2)];
    for height in (0..100_u8).map(|i| -1.5 - 0.005 * f32::from(i)) {
        let mut lab = Lab::space();
        let spinning = RigidBody::kinematic().with_spin(200.0);
        lab.add([0.0, 0.0], spinning, Shape::polygon((0..10).map(corner)));
        let round = [vec2(0.5, -0.5), vec2(0.5, 0.5), vec2(-0.5, 0.5), vec2(-0.5, -0.5)];
        let rope = lay(&mut lab, [vec2(-2.0, height), vec2(2.0, height)], &round);
        run_uncrossed(&mut lab, 10);
        // The loop turns through 280 degrees, which takes at least four corners of a pentagon.
        assert!(lab.sim.rope_path(rope).len() >= 6, "at {height}");
    }
}

#[test]
fn a_body_that_is_teleported_out_of_a_bend_leaves_the_rope_behind() {
    let mut lab = Lab::space();
    let diamond = Shape::polygon([Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].map(|at| at * 0.2));
    let [left, right] = [-3.0, 3.0].map(|x| lab.resting([x, 0.0], ball(0.1, 1.0)));
    let held = lab.resting([0.0, 1.0], diamond);
    let rope = lab.world.spawn((RopeAnchors::new(left, right).via([vec2(0.0, 2.0)]),));
    lab.run(1);

    for body in [left, right, held] {
        lab.edit::<Transform>(body).position.y += 50.0;
    }
    run_uncrossed(&mut lab, 1);
    assert_near(lab.sim.rope_path(rope)[1], vec2(0.0, 51.2), 1e-3);

    lab.edit::<Transform>(held).position.y = 70.0;
    assert_eq!(lab.step().ropes()[0].kind, RopeEventKind::Unwrapped);
    run_uncrossed(&mut lab, 10);
    assert_eq!(lab.sim.rope_path(rope).len(), 2);
    assert_near(lab.position(held), vec2(0.0, 70.0), 1e-6);
}
