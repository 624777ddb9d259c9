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

#[test]
fn a_disc_at_the_middle_of_a_long_floor_does_not_hook_the_rope_on_its_ends() {
    for mut rng in (0..20).map(Rng::with_seed) {
        let mut lab = Lab::space();
        lab.add([0.0, 0.0], RigidBody::fixed(), Shape::segment(vec2(-12.0, 0.0), vec2(12.0, 0.0)));
        let sinking = RigidBody::dynamic().with_velocity(Vec2::NEG_Y);
        let disc = lab.add([between(&mut rng, -0.02, 0.02), 0.3], sinking, ball(0.1, 1.0));
        let ends = [vec2(3.0, 0.5), vec2(3.0, 0.01)];
        let rope = lay(&mut lab, ends, &[vec2(-0.5, 0.5), vec2(-0.5, 0.01)]);
        lab.run(20);
        // As far into the floor as a hard landing takes it.
        lab.edit::<Transform>(disc).position.y = 0.095;
        lab.run(2);
        assert!(lab.sim.rope_path(rope).iter().all(|point| point.x > -0.2));
    }
}

#[test]
fn a_body_that_is_teleported_across_a_rope_has_not_run_over_its_end() {
    let mut lab = Lab::space();
    let bob = lab.resting([0.0, 0.0], ball(0.05, 1.0));
    let slab = lab.resting([9.0, 9.0], block(2.0, 2.0, 1.0));
    lab.world.spawn((RopeAnchors::new(bob, vec2(5.0, 0.0)),));
    lab.run(1);
    lab.edit::<Transform>(slab).position = vec2(1.3, 0.1);
    let kinds = Vec::from_iter(lab.step().ropes().iter().map(|event| event.kind));
    assert_eq!(kinds, [RopeEventKind::Crossed]);
}

#[test]
fn a_wall_that_runs_over_an_end_still_holds_the_rest_of_the_rope() {
    let mut lab = Lab::space();
    let closing = RigidBody::kinematic().with_velocity(Vec2::X);
    let wall = lab.add([0.0, 0.0], closing, Shape::rect(2.0, 4.0));
    lab.wall([3.0, -1.0], 0.2, 0.2);
    let round = [vec2(4.0, 0.0), vec2(4.0, -3.0), vec2(-3.0, -3.0)];
    let rope = lay(&mut lab, [vec2(1.2, 0.0), vec2(-3.0, 0.0)], &round);
    let events = lab.gather(30, |events| events.ropes());
    let kinds = Vec::from_iter(events.iter().map(|event| event.kind));
    assert_eq!(kinds, [RopeEventKind::Overrun]);
    let path = lab.sim.rope_path(rope);
    assert_near(path[path.len() - 2], lab.position(wall) + vec2(-1.0, -2.0), 1e-5);
}

#[test]
fn a_bight_over_a_post_comes_free_when_what_it_holds_is_removed() {
    for mut rng in (0..50).map(Rng::with_seed) {
        let mut lab = Lab::space();
        lab.add([0.0, 0.0], RigidBody::fixed(), Shape::circle(between(&mut rng, 0.05, 0.3)));
        let held = lab.wall([-1.0, between(&mut rng, -1.5, -0.8)], 0.4, 0.4);
        let ends = [1.0, 1.5].map(|x| vec2(x, -3.0));
        let [over, left] = [vec2(0.0, 1.0), vec2(-2.0, -1.0)];
        let rope = lay(
            &mut lab,
            ends,
            &[
                vec2(1.0, 0.0),
                over,
                left,
                vec2(-2.0, -2.5),
                vec2(-0.5, -2.5),
                vec2(-0.5, -0.6),
                vec2(-0.5, 0.5),
                over,
                vec2(1.0, 0.0),
            ],
        );
        run_uncrossed(&mut lab, 2);
        assert!(lab.sim.rope_path(rope).len() > 8);
        lab.world.despawn(held).unwrap();
        run_uncrossed(&mut lab, 2);
        assert_eq!(lab.sim.rope_path(rope), ends);
    }
}

#[test]
fn a_rope_does_not_zigzag_between_tips_that_interlock() {
    let mut lab = Lab::space();
    lab.add([0.0, 0.0], RigidBody::fixed(), spike([1.0, -0.2], 1.0));
    let rising = RigidBody::dynamic().with_velocity(vec2(0.0, 0.1));
    let tip = lab.add([0.0, 0.004], rising, spike([-0.6, 0.1], -1.0));
    lab.edit::<Transform>(tip).angle = -0.4;
    let between = [vec2(-0.1, 0.0), vec2(0.0, -0.001), vec2(0.1, 0.0)];
    let rope = lay(&mut lab, [vec2(-2.0, 0.0), vec2(2.0, 0.0)], &between);
    for _ in 0..20 {
        lab.run(1);
        let path = lab.sim.rope_path(rope);
        assert!(path.windows(3).all(|three| three[0] != three[2]), "{path:?}");
    }
}

#[test]
fn a_rounded_body_that_presses_on_an_arc_from_outside_does_not_take_the_rope() {
    let mut lab = Lab::space();
    lab.add([0.0, 0.0], RigidBody::fixed(), Shape::circle(0.7));
    let pressing = lab.resting([0.0, -5.0], Shape::rect(0.05, 0.14).with_rounding(0.05));
    let under = [vec2(-1.0, -1.0), vec2(-0.5, -0.701), vec2(0.0, -0.701)];
    let rope = lay(&mut lab, [vec2(-3.0, 2.0), vec2(3.0, -0.7)], &under);
    lab.run(1);
    *lab.edit(pressing) = Transform::new(vec2(0.01, -0.81), 0.4);
    run_uncrossed(&mut lab, 2);
    assert!(lab.sim.rope_path(rope).iter().all(|point| point.y > -0.701));
}

#[test]
fn a_pivot_that_is_driven_right_through_a_thin_floor_comes_back_with_the_rope() {
    for (shape, height) in [(spike([0.2, -0.2], 0.6), 0.0), (Shape::circle(0.2), 0.2)] {
        let mut lab = Lab::space();
        lab.wall([0.0, -0.025], 20.0, 0.05);
        let pivot = lab.resting([0.0, height + 0.001], shape);
        let under = [vec2(-0.5, 0.0005), vec2(0.5, 0.0005)];
        let rope = lay(&mut lab, [vec2(-2.0, 0.1), vec2(2.0, 0.1)], &under);
        lab.run(1);
        lab.edit::<Transform>(pivot).position.y = height - 0.1;
        run_uncrossed(&mut lab, 10);
        assert!(lab.sim.rope_path(rope).iter().all(|point| point.y > -0.011));
    }
}

#[test]
fn a_solid_that_is_put_across_both_spans_of_a_pulley_is_crossed() {
    let mut lab = Lab::space();
    lab.add([0.0, 0.0], RigidBody::fixed(), Shape::circle(0.5));
    let over = [vec2(-1.0, 1.0), vec2(1.0, 1.0)];
    let rope = lay(&mut lab, [vec2(-0.6, -5.0), vec2(0.6, -5.0)], &over);
    lab.run(1);
    let before = lab.sim.rope_path(rope);
    lab.wall([0.0, -2.5], 4.0, 1.0);
    let kinds = Vec::from_iter(lab.step().ropes().iter().map(|event| event.kind));
    assert_eq!(kinds, [RopeEventKind::Crossed]);
    assert_eq!(lab.sim.rope_path(rope), before);
}

#[test]
fn a_solid_that_is_flush_with_a_pivot_is_not_crossed_in_silence() {
    for mut rng in (0..50).map(Rng::with_seed) {
        let (mut lab, turn) = (Lab::space(), heading(&mut rng));
        let (place, angle) = (|x: f32, y: f32| turn.rotate(vec2(x, y)), turn.to_angle());
        let post = lab.wall(place(-0.5, -0.5), 1.0, 1.0);
        lab.edit::<Transform>(post).angle = angle;
        lay(
            &mut lab,
            [place(-3.0, -0.001), place(4.0, -2.0)],
            &[place(-1.0, 1.0), place(1.0, 1.0)],
        );
        run_uncrossed(&mut lab, 1);
        let block = lab.wall(place(1.0, -0.5), 2.0, 3.0);
        lab.edit::<Transform>(block).angle = angle;
        let events = lab.gather(2, |events| events.ropes());
        assert!(events.iter().any(|event| event.kind == RopeEventKind::Crossed), "{events:?}");
    }
}

#[test]
fn a_tip_that_passes_the_corner_of_a_hooked_plank_does_not_cross_the_rope() {
    for mut rng in (0..200).map(Rng::with_seed) {
        let mut lab = Lab::space();
        let corner = |i: u8| {
            Vec2::from_angle(f32::from(i) * PI / 5.0 - 1.725) * [0.5, 0.25][usize::from(i % 2)]
        };
        let spinning = RigidBody::dynamic().with_spin(between(&mut rng, 2.0, 2.8));
        let star = lab.add([0.0, 0.0], spinning, Shape::polygon((0..10).map(corner)));
        let drifting =
            RigidBody::dynamic().with_velocity(vec2(-0.476, -0.941) * between(&mut rng, 0.8, 1.4));
        let plank = lab.add(
            [-0.585, 0.239],
            drifting.with_spin(between(&mut rng, 1.0, 2.5)),
            Shape::rect(0.795, 0.116),
        );
        lab.edit::<Transform>(plank).angle = 0.612;
        // Jointed bodies pass through each other.
        lab.world.spawn((Joint::distance(star, plank),));
        let rope = RopeAnchors::new(vec2(-5.1, -7.4), Anchor::on(plank, vec2(0.27, -0.078)));
        lab.world.spawn((rope.via([vec2(-0.227, 0.421)]).with_length(40.0).wrapping_ends(),));
        run_uncrossed(&mut lab, 15);
    }
}
