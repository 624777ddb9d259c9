//! Ropes against closed forms, and swung through random fields of obstacles.

mod common;

use std::f32::consts::PI;

use common::*;
use fastrand::Rng;
use limpet2d::prelude::*;
use limpet2d::{BreakCause, RopeEventKind};

fn hang(lab: &mut Lab, hook: Vec2, at: Vec2, velocity: Vec2, mass: f32) -> (Entity, Entity) {
    let bob = lab.moving(at, velocity, ball(0.1, mass));
    (bob, lab.world.spawn((RopeAnchors::hook(hook, bob),)))
}

/// Per kilogram. The integrator's velocities lie half a sub-step behind its positions.
fn energy(lab: &Lab, bob: Entity) -> f32 {
    let velocity = lab.velocity(bob);
    velocity.length_squared() / 2.0 + G * (lab.position(bob).y - velocity.y * DT / 8.0)
}

fn awake() -> Lab {
    Lab::new(Settings::default().with_sleep(false))
}

#[test]
fn a_pendulum_keeps_its_energy_through_wraps() {
    let pegs = [
        None,
        Some(Shape::rect(0.04, 0.04)),
        Some(Shape::circle(0.3)),
        Some(Shape::capsule(Vec2::ZERO, vec2(-0.5, 0.2), 0.1)),
    ];
    for peg in pegs {
        let mut lab = awake();
        let (bob, rope) =
            hang(&mut lab, Vec2::ZERO, Vec2::from_angle(-PI / 4.0) * 4.0, Vec2::ZERO, 1.0);
        let pegged = peg.map(|peg| lab.add([-0.3, -2.0], RigidBody::fixed(), peg)).is_some();
        let (start, mut wraps) = (energy(&lab, bob), 0);
        for _ in 0..600 {
            wraps += lab.step().ropes().len();
            assert_near(energy(&lab, bob), start, 0.01 * (start + 4.0 * G));
            assert_near(length(&lab.sim.rope_path(rope)), 4.0, 0.003);
        }
        assert_eq!(wraps > 4, pegged);
    }
}

#[test]
fn it_winds_many_turns_and_unwinds_exactly() {
    let tiles = Collider::new(
        [(-1., -1.), (1., -1.), (1., 1.), (-1., 1.)]
            .map(|at| Shape::rect(0.5, 0.5).with_offset(Vec2::from(at) * 0.25)),
    );
    let fence = Shape::chain(
        [(0.5, -0.5), (0.5, 0.5), (-0.5, 0.5), (-0.5, -0.5), (0.5, -0.5)].map(Vec2::from),
    );
    for post in [
        Collider::rect(1.0, 1.0),
        Collider::circle(0.5),
        tiles,
        fence.into(),
        Shape::segment(Vec2::NEG_Y * 0.5, Vec2::Y * 0.5).into(),
    ] {
        let mut lab = Lab::space();
        lab.world.spawn((Transform::default(), RigidBody::fixed(), post));
        let (bob, rope) = hang(&mut lab, vec2(0.6, -1.0), vec2(30.6, -1.0), vec2(0.0, 120.0), 1.0);
        lab.run(300);
        let path = lab.sim.rope_path(rope);
        assert!(
            lab.position(bob).length() < 24.0 && path.iter().all(|point| point.length() > 0.499)
        );
        assert_near(length(&path), 30.0, 0.05);
        assert_near(lab.velocity(bob).length(), 120.0, 1.0);
        lab.edit::<RigidBody>(bob).velocity *= -1.0;
        lab.run(295);
        assert_eq!(lab.sim.rope_path(rope).len(), 2);
    }
}

#[test]
fn thin_pegs_passed_in_one_step_wrap_in_order() {
    let mut lab = Lab::space();
    let pegs = [(3.0, 0.05), (5.0, 0.10), (7.0, 0.16)]
        .map(|(radius, angle)| lab.wall(Vec2::from_angle(angle) * radius, 0.02, 0.02));
    hang(&mut lab, Vec2::ZERO, vec2(10.0, 0.0), vec2(0.0, 200.0), 1.0);
    assert!(lab.step().ropes().iter().map(|event| event.body).eq(pegs));
}

#[test]
fn a_hook_on_a_tiled_ceiling_hangs_freely() {
    let mut lab = awake();
    (-5..5).for_each(|x| _ = lab.wall([x as f32 + 0.5, 0.5], 1.0, 1.0));
    hang(&mut lab, Vec2::ZERO, vec2(3.0, -0.11), Vec2::ZERO, 1.0);
    assert_eq!(lab.gather(300, |events| events.ropes()), []);
}

#[test]
fn it_never_pushes_and_barely_stretches() {
    let mut lab = awake();
    let (tossed, slack) = hang(&mut lab, Vec2::ZERO, vec2(0.0, -4.0), vec2(0.0, 6.0), 1.0);
    let (load, taut) = hang(&mut lab, vec2(9.0, 0.0), vec2(9.0, -5.0), Vec2::ZERO, 10_000.0);
    lab.run(30);
    assert_near(lab.position(tossed).y, -1.0 - G / 8.0, 0.02);
    assert_eq!(lab.get::<RopeAnchors>(slack).tension(), 0.0);
    assert!(lab.sim.sagging_rope_path(slack).len() > 2);
    assert_near(lab.position(load).y, -5.0, 1e-3);
    assert_near(lab.get::<RopeAnchors>(taut).tension() / G, 10_000.0, 10.0);
}

/// A winch, however slow, sends a rope to the general constraint. This pull is more than the sub-steps
/// can follow, where (ωh)² = Th²/mL passes 2.
#[test]
fn both_constraints_swing_alike_and_hold_a_sudden_pull_alike() {
    let swings = [0.0, 1e-12].map(|reel| {
        let mut lab = Lab::space();
        let (bob, rope) = hang(&mut lab, Vec2::ZERO, vec2(0.0, -0.1), Vec2::ZERO, 1.0);
        lab.edit::<RopeAnchors>(rope).reel = reel;
        lab.edit::<RigidBody>(bob).apply_force(vec2(0.0, -30_000.0));
        lab.run(1);
        assert_near(lab.get::<RopeAnchors>(rope).tension(), 30_000.0, 1.0);
        assert_near(lab.position(bob).y, -0.1, 0.005);

        let mut lab = awake();
        let (bob, rope) = hang(&mut lab, Vec2::ZERO, vec2(2.0, 0.0), Vec2::ZERO, 1.0);
        lab.edit::<RopeAnchors>(rope).reel = reel;
        lab.run(120);
        lab.position(bob)
    });
    assert_near(swings[0], swings[1], 1e-3);
}

#[test]
fn atwoods_machine_and_a_sling() {
    let mut lab = Lab::earth();
    lab.add([0.0, 0.0], RigidBody::fixed(), Shape::circle(0.5));
    let [light, heavy] =
        [(-0.5, 1.0), (0.5, 3.0)].map(|(x, mass)| lab.resting([x, -5.0], ball(0.1, mass)));
    let machine =
        lab.world.spawn((RopeAnchors::new(light, heavy).via([vec2(-0.6, 1.0), vec2(0.6, 1.0)]),));
    let load = lab.resting([9.0, -3.0], ball(0.5, 8.0));
    let sling =
        lab.world.spawn((RopeAnchors::new(vec2(8.5, 0.0), vec2(9.5, 0.0))
            .via([vec2(8.4, -4.0), vec2(9.6, -4.0)]),));
    lab.run(60);
    assert_near(lab.get::<RopeAnchors>(machine).length.unwrap(), 10.0 + PI / 2.0, 1e-3);
    assert_near(lab.velocity(heavy), vec2(0.0, -G / 2.0), 0.01);
    assert_near(lab.get::<RopeAnchors>(machine).tension(), 1.5 * G, 0.05);
    assert_near(lab.get::<RopeAnchors>(sling).tension(), 4.0 * G, 0.1);
    assert!(!lab.body(load).is_awake());
    lab.edit::<RopeAnchors>(sling).cut();
    assert_eq!(lab.gather(30, |events| events.broken())[0].cause, BreakCause::Cut);
    assert!(lab.position(load).y < -4.0);
}

#[test]
fn a_tight_line_catches_a_falling_ball() {
    let mut lab = Lab::earth();
    let rope =
        lab.world.spawn((RopeAnchors::new(vec2(-2.0, 0.0), vec2(2.0, 0.0)).with_length(4.1),));
    let ball = lab.resting([0.0, 3.0], ball(0.3, 5.0));
    lab.run(240);
    assert!((-0.2..-0.1).contains(&lab.position(ball).y));
    assert_near(length(&lab.sim.rope_path(rope)), 4.1, 0.005);
}

#[test]
fn a_moving_obstacle_bends_a_sleeping_rope_and_its_removal_frees_it() {
    let mut lab = Lab::earth();
    let (bob, rope) = hang(&mut lab, Vec2::ZERO, vec2(0.0, -6.0), Vec2::ZERO, 1.0);
    let tip = Shape::polygon([Vec2::ZERO, vec2(-1.0, 0.1), vec2(-1.0, -0.1)]);
    let pusher = lab.add([-1.0, -2.0], RigidBody::kinematic().with_velocity(Vec2::X), tip);
    lab.run(50);
    assert!(!lab.body(bob).is_awake());
    lab.run(40);
    assert_near(lab.sim.rope_path(rope)[1], vec2(0.5, -2.0), 1e-3);
    assert!(lab.position(bob).y > -5.96);
    lab.world.despawn(pusher).unwrap();
    assert_eq!(lab.step().ropes()[0].kind, RopeEventKind::Unwrapped);
    assert_eq!(lab.sim.rope_path(rope).len(), 2);
}

#[test]
fn a_freed_rope_catches_on_what_lay_inside_its_bend() {
    let mut lab = Lab::space();
    let [outer, _inner] =
        [2.0, 1.0].map(|y| lab.add([0.0, y], RigidBody::fixed(), Shape::circle(0.2)));
    let rope =
        lab.world.spawn((RopeAnchors::new(vec2(-3.0, 0.0), vec2(3.0, 0.0)).via([vec2(0.0, 3.0)]),));
    lab.run(1);
    lab.world.despawn(outer).unwrap();
    lab.run(1);
    assert_near(
        lab.sim.rope_path(rope).iter().map(|point| point.y).fold(0.0, f32::max),
        1.2,
        0.005,
    );
}

#[test]
fn reeling_lifts_pays_out_and_stalls_against_a_ceiling() {
    let mut lab = Lab::earth();
    [-1.0, 1.0].into_iter().for_each(|side| _ = lab.wall([side * 1.02, -2.0], 2.0, 0.05));
    let (bob, rope) = hang(&mut lab, Vec2::ZERO, vec2(0.0, -5.0), Vec2::ZERO, 70.0);
    lab.edit::<RopeAnchors>(rope).reel = -1.0;
    lab.run(120);
    assert_near(lab.position(bob).y, -3.0, 0.02);
    lab.run(300);
    assert_near(lab.position(bob).y, -2.123, 0.005);
    assert_near(lab.get::<RopeAnchors>(rope).length.unwrap(), 2.123, 0.01);
    (lab.edit::<RopeAnchors>(rope).reel, lab.edit::<RopeAnchors>(rope).max_length) = (2.0, 4.0);
    lab.run(120);
    assert_near(lab.position(bob).y, -4.0, 0.002);
}

#[test]
fn a_grappling_hook_wraps_in_flight_and_then_holds() {
    let mut lab = Lab::earth();
    let beam = lab.add([4.0, 2.5], RigidBody::fixed(), Shape::circle(0.3));
    let floor = lab.wall([0.0, -0.5], 40.0, 1.0);
    let player =
        lab.add([0.0, 0.5], RigidBody::dynamic().with_locked_rotation(), Shape::rect(0.5, 1.0));
    let hook = lab.shoot([0.0, 0.5], Projectile::new(vec2(5.0, 9.0)).stick().with_owner(player));
    let rope = lab.world.spawn((RopeAnchors::new(player, hook),));
    assert_eq!(lab.gather(150, |events| events.ropes())[0].body, beam);
    assert_eq!(lab.get::<Projectile>(hook).host(), Some(floor));
    assert_near(lab.position(player), vec2(0.0, 0.5), 0.01);
    lab.edit::<RopeAnchors>(rope).reel = -1.0;
    lab.run(180);
    assert!(lab.position(player).y > 0.6 || lab.position(player).x > 3.0);
    assert!(
        length(&lab.sim.rope_path(rope)) < lab.get::<RopeAnchors>(rope).length.unwrap() + 0.005
    );
}

#[test]
fn bad_ropes_are_reported() {
    let mut lab = Lab::space();
    let wall = lab.wall([0.0, 0.0], 0.1, 4.0);
    let through = RopeAnchors::new(Vec2::NEG_X, Vec2::X);
    lab.world.spawn((through.clone(),));
    lab.world.spawn((through.with_length(-1.0),));
    let laps = (0..4096).map(|i| vec2(20.0, 0.0) + Vec2::from_angle(i as f32 * 1.5) * 3.0);
    lab.add(
        [20.0, 0.0],
        RigidBody::fixed(),
        Shape::polygon((0..8).map(|i| Vec2::from_angle(i as f32 * PI / 4.0))),
    );
    lab.world.spawn((RopeAnchors::new(vec2(23.0, -1.0), vec2(20.0, 9.0)).via(laps),));
    let events = lab.step();
    assert_eq!((events.ropes()[0].kind, events.ropes()[0].body), (RopeEventKind::Crossed, wall));
    assert_eq!(events.faults()[0].error.field, "length");
    assert_eq!(events.broken()[0].cause, BreakCause::TooManyPivots);
}

/// One obstacle to a cell of a grid round the hook, clear of the rope as it starts along the x axis.
fn scatter(lab: &mut Lab, rng: &mut Rng, moving: bool) {
    for cell in
        (-3..3).flat_map(|x| (-3..3).map(move |y| vec2(x as f32 + 0.5, y as f32 + 0.5) * 2.4))
    {
        let size = between(rng, 0.02, 0.45);
        let shape = match rng.u8(..9) {
            0 => Shape::circle(size),
            1 => Shape::rect(size * 1.4, between(rng, 0.02, 0.5)),
            2 => Shape::capsule(Vec2::X * -0.3, Vec2::X * 0.3, size / 3.0),
            3 => {
                Shape::polygon([vec2(size, 0.0), vec2(-0.3, 0.2), vec2(0.0, 0.0), vec2(-0.3, -0.2)])
            }
            4 => Shape::segment(Vec2::X * -size, Vec2::X * size),
            _ => continue,
        };
        let body = match moving && rng.bool() {
            true => RigidBody::kinematic()
                .with_velocity(heading(rng) * 0.1)
                .with_spin(between(rng, -3.0, 3.0)),
            false => RigidBody::fixed(),
        };
        lab.add(cell + heading(rng) * 0.2, body, shape.with_angle(between(rng, 0.0, 6.0)));
    }
}

fn swing_through_a_field(seed: u64, moving: bool) -> usize {
    let (mut lab, rng) = (awake(), &mut Rng::with_seed(seed));
    scatter(&mut lab, rng, moving);
    let (bob, rope) = hang(
        &mut lab,
        Vec2::ZERO,
        vec2(between(rng, 5.0, 9.0), 0.0),
        Vec2::Y * between(rng, -40.0, 40.0),
        1.0,
    );
    let (start, mut wraps) = (energy(&lab, bob), 0);
    for step in 0..240 {
        wraps += lab.step().ropes().len();
        let (path, anchors) = (lab.sim.rope_path(rope), lab.get::<RopeAnchors>(rope));
        let others = QueryFilter::default().excluding(bob);
        // A spinning obstacle can wind the rope in until the bob is jammed, and then nothing can give.
        let jammed = moving
            && lab.sim.queries(&lab.world).nearest(lab.position(bob), 0.12, others).is_some();
        if jammed {
            break;
        }
        let stretch = length(&path) - anchors.length.unwrap();
        assert!(stretch < 0.005, "seed {seed}, step {step}: {stretch} m too long");
        assert!(
            moving || energy(&lab, bob) < start + 0.01 * (start + 9.0 * G),
            "seed {seed}, step {step}: energy grew"
        );
        let (queries, filter) = (lab.sim.queries(&lab.world), others);
        for ends in path.windows(2) {
            for hit in queries.ray_all(ends[0], ends[1], filter) {
                let shape = lab.get::<Collider>(hit.entity).shapes()[0].clone();
                let back = queries
                    .ray_all(ends[1], ends[0], filter)
                    .into_iter()
                    .find(|back| back.entity == hit.entity)
                    .unwrap_or(hit);
                let depth =
                    -queries.nearest(hit.point.midpoint(back.point), 1.0, filter).unwrap().distance;
                let tips = if let limpet2d::Geometry::Segment(a, b) = shape.geometry {
                    vec![a, b]
                } else {
                    vec![]
                };
                let pose = lab.get::<Transform>(hit.entity);
                let from_tip = tips
                    .iter()
                    .map(|&tip| {
                        pose.to_world(Vec2::from_angle(shape.angle).rotate(tip)).distance(hit.point)
                    })
                    .reduce(f32::min);
                let square_on = hit.normal.dot((ends[0] - ends[1]).normalize()) > 0.05;
                assert!(
                    depth < 0.004 && !(square_on && from_tip > Some(0.01)),
                    "seed {seed}, step {step}: through {:?}",
                    shape.geometry
                );
            }
        }
    }
    wraps
}

#[test]
fn among_still_obstacles_it_stays_outside_keeps_its_length_and_gains_no_energy() {
    assert!((0..150).map(|seed| swing_through_a_field(seed, false)).sum::<usize>() > 500);
}

#[test]
fn among_moving_obstacles_it_stays_outside_and_keeps_its_length() {
    assert!((0..150).map(|seed| swing_through_a_field(seed, true)).sum::<usize>() > 500);
}

#[test]
fn a_rope_that_is_too_short_to_be_satisfied_does_not_fling_what_it_touches() {
    let mut lab = Lab::space();
    let pebble = lab.add([0.0, 0.0], RigidBody::dynamic().with_spin(3.0), block(0.3, 0.2, 0.1));
    lab.world
        .spawn((RopeAnchors::new(vec2(-1.0, 0.0), Anchor::on(pebble, vec2(-0.15, 0.1)))
            .with_length(0.2),));
    lab.world.spawn((
        RopeAnchors::new(vec2(1.0, 0.0), Anchor::on(pebble, vec2(0.15, 0.0))).with_length(0.2),
    ));
    for _ in 0..600 {
        lab.run(1);
        assert!(lab.position(pebble).length() < 1.5 && lab.velocity(pebble).length() < 100.0);
    }
}
