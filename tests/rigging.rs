//! Ropes with friction, stretch and cuts, and ropes among light, spinning and jointed bodies.

mod common;

use std::f32::consts::{FRAC_PI_2, PI};

use common::*;
use fastrand::Rng;
use limpet2d::prelude::*;
use limpet2d::{BreakCause, RopeEventKind};

/// Hangs 1 kg and `mass` from a rope that makes so many half turns round what is at the origin, 1 m wide.
fn over_a_post(lab: &mut Lab, half_turns: u8, friction: f32, mass: f32) -> (Entity, Entity) {
    let [light, heavy] =
        [(-0.5, 1.0), (0.5, mass)].map(|(x, mass)| lab.resting([x, -9.0], ball(0.1, mass)));
    let turns = (0..=2 * half_turns).map(|i| Vec2::from_angle(PI - FRAC_PI_2 * f32::from(i)) * 1.2);
    (heavy, lab.world.spawn((RopeAnchors::new(light, heavy).via(turns).with_friction(friction),)))
}

#[test]
fn a_capstan_holds_up_to_its_ratio_and_slips_past_it() {
    for (post, half_turns) in
        [(Shape::circle(0.5), 1), (Shape::rect(1.0, 1.0), 1), (Shape::circle(0.5), 5)]
    {
        let grip = (0.3 * PI * f32::from(half_turns)).exp();
        for mass in [0.9 * grip, 2.0 * grip] {
            let mut lab = Lab::earth();
            lab.add([0.0, 0.0], RigidBody::fixed(), post.clone());
            let (heavy, rope) = over_a_post(&mut lab, half_turns, 0.3, mass);
            lab.run(24);
            let fall = (G * (mass - grip) / (mass + grip)).max(0.0);
            assert_near(lab.velocity(heavy).y, -fall * 0.4, 0.01);
            assert_near(lab.position(heavy).y, -9.0 - fall * 0.08, 0.005);
            let tensions = lab.sim.rope_tensions(rope);
            assert_near(tensions[0] / (G + fall), 1.0, 0.01);
            assert_near(tensions[tensions.len() - 1] / (mass * (G - fall)), 1.0, 0.01);
        }
    }
}

#[test]
fn friction_turns_a_free_pulley() {
    for (friction, inertia) in [(0.0, 0.0), (0.8, 2.0)] {
        let mut lab = Lab::earth();
        let wheel = lab.resting([0.0, 0.0], ball(0.5, 4.0));
        lab.world.spawn((Joint::revolute(Vec2::ZERO, wheel),));
        let (heavy, _) = over_a_post(&mut lab, 1, friction, 3.0);
        lab.run(60);
        let speed = 2.0 * G / (4.0 + inertia);
        assert_near(lab.velocity(heavy).y, -speed, 0.02);
        assert_near(lab.body(wheel).spin, -speed * inertia, 0.04);
    }
}

#[test]
fn a_bungee_keeps_its_energy_or_settles_without_a_bounce() {
    let rest = 10.0 * G / 500.0;
    for (damping, lowest, last) in [(0.0, 2.0 * rest, 0.0), (1.0, rest, rest)] {
        let mut lab = Lab::earth();
        let bob = lab.resting([0.0, -4.0], ball(0.1, 10.0));
        lab.world.spawn((RopeAnchors::hook(Vec2::ZERO, bob).with_stiffness(500.0, damping),));
        let stretches = Vec::from_iter((0..600).map(|_| {
            lab.run(1);
            -4.0 - lab.position(bob).y
        }));
        assert_near(stretches.iter().copied().fold(0.0, f32::max), lowest, 0.003);
        assert_near(stretches[540..].iter().copied().fold(9.0, f32::min), last, 0.003);
    }
}

#[test]
fn a_shot_cuts_a_shootable_rope_on_any_span_and_any_leg() {
    // Across it, away from it, short of it, and over it.
    let shots = [
        ([-9.0, -3.0], [900.0, 0.0], true),
        ([3.0, -10.0], [-60.0, -120.0], false),
        ([9.0, -6.0], [-6.0, 0.0], false),
        ([-9.0, 3.0], [9e4, 0.0], false),
    ];
    for ((from, velocity, cuts), shootable) in
        shots.into_iter().flat_map(|shot| [(shot, true), (shot, false)])
    {
        let mut lab = Lab::space();
        lab.add([0.0, 0.0], RigidBody::fixed(), Shape::circle(0.5));
        let (_, rope) = over_a_post(&mut lab, 1, 0.0, 1.0);
        lab.edit::<RopeAnchors>(rope).shootable = shootable;
        let shot = lab.shoot(from, Projectile::new(velocity.into()));
        let causes =
            Vec::from_iter(lab.gather(3, |events| events.broken()).iter().map(|broke| broke.cause));
        assert_eq!(causes, Vec::from_iter((cuts && shootable).then_some(BreakCause::Shot)));
        assert_eq!(lab.velocity(shot), velocity.into());
    }

    // This one ends its step where it began, but has been across the rope and back.
    let mut lab = Lab::space();
    lab.wall([2.5, 0.0], 1.0, 9.0);
    let rope = lab.world.spawn((RopeAnchors::new(Vec2::Y, Vec2::NEG_Y).shootable(),));
    lab.shoot([-1.0, 0.0], Projectile::new(Vec2::X * 360.0).ricochet(1.0));
    lab.run(1);
    assert!(!lab.world.contains(rope));
}

#[test]
fn a_yo_yo_unwinds_at_two_thirds_of_a_fall() {
    let mut lab = Lab::earth();
    let disc = lab.resting([0.0, 0.0], ball(0.5, 1.0));
    let turns = (1..=12).map(|i| Vec2::from_angle(FRAC_PI_2 * i as f32));
    lab.world.spawn((RopeAnchors::new(Anchor::on(disc, Vec2::X * 0.5), vec2(0.5, 9.0))
        .via(turns)
        .wrapping_ends(),));
    lab.run(60);
    assert_near(lab.velocity(disc), Vec2::NEG_Y * G * 2.0 / 3.0, 0.03);
}

#[test]
fn a_rope_tied_to_a_level_wraps_round_it_if_asked() {
    for wraps_ends in [false, true] {
        let mut lab = Lab::earth();
        let shapes = [Shape::rect(2.0, 1.0), Shape::circle(0.2).with_offset(vec2(0.0, -2.5))];
        let level =
            lab.world.spawn((Transform::default(), RigidBody::fixed(), Collider::new(shapes)));
        let bob = lab.resting([3.0, -3.0], ball(0.1, 1.0));
        let mut rope = RopeAnchors::new(Anchor::on(level, vec2(0.0, -0.4)), bob);
        rope.wraps_ends = wraps_ends;
        lab.world.spawn((rope,));
        let kinds =
            Vec::from_iter(lab.gather(80, |events| events.ropes()).iter().map(|event| event.kind));
        assert_eq!(kinds, Vec::from_iter(wraps_ends.then_some(RopeEventKind::Wrapped)));
    }
}

#[test]
fn what_runs_over_an_end_or_is_put_across_is_reported_and_let_go() {
    let mut lab = Lab::space();
    let rope = lab.world.spawn((RopeAnchors::new(Vec2::ZERO, Vec2::Y * 5.0).with_length(20.0),));
    let sled = lab.add(
        [-2.0, 0.2],
        RigidBody::kinematic().with_velocity(Vec2::X * 2.0),
        Shape::rect(1.0, 1.0),
    );
    let reported =
        |lab: &mut Lab, steps: usize| {
            let events = lab
                .gather(steps, |events| events.ropes())
                .into_iter()
                .map(|event| (event.kind, event.body));
            Vec::from_iter(events.filter(|event| {
                !matches!(event.0, RopeEventKind::Wrapped | RopeEventKind::Unwrapped)
            }))
        };
    assert_eq!(reported(&mut lab, 150), [(RopeEventKind::Overrun, sled)]);
    assert_eq!(lab.sim.rope_path(rope).len(), 2);
    let wall = lab.wall([0.0, 3.0], 4.0, 0.5);
    assert_eq!(reported(&mut lab, 9), [(RopeEventKind::Crossed, wall)]);
}

/// A hook in a light body that is flung and spun, on a rope among loose things.
#[test]
fn a_rope_on_a_light_spinning_body_keeps_its_length_and_gives_no_energy() {
    for seed in 0..100 {
        let (rng, mut lab) = (&mut Rng::with_seed(seed), Lab::space());
        let flung = RigidBody::dynamic()
            .with_velocity(heading(rng) * between(rng, 0.0, 200.0))
            .with_spin(between(rng, -600.0, 600.0));
        let chip = lab.add([3.0, 0.0], flung, block(0.3, 0.1, 0.02));
        let tie = RopeAnchors::new(Vec2::ZERO, Anchor::on(chip, Vec2::X * -0.15))
            .with_length(3.5)
            .wrapping_ends();
        let rope = lab.world.spawn((tie,));
        let loose = [-1.5, 1.5]
            .map(|y| lab.resting([between(rng, -2.0, 2.0), y], ball(0.3, between(rng, 0.01, 5.0))));
        let energy = |lab: &Lab| {
            let own = |(entity, gyration): (Entity, f32)| {
                let body = lab.body(entity);
                body.mass() * (body.velocity.length_squared() + gyration * body.spin * body.spin)
            };
            [(chip, 0.1 / 12.0), (loose[0], 0.045), (loose[1], 0.045)].map(own).iter().sum::<f32>()
        };
        let start =
            0.02 * (lab.velocity(chip).length_squared() + 0.1 / 12.0 * lab.body(chip).spin.powi(2));
        for step in 0..60 {
            lab.run(1);
            let length = length(&lab.sim.rope_path(rope));
            assert!(length < 3.505, "seed {seed}, step {step}: {length} m");
            assert!(
                energy(&lab) < 1.05 * start,
                "seed {seed}, step {step}: {start} became {}",
                energy(&lab)
            );
        }
    }
}

#[test]
fn a_rope_balanced_over_a_row_of_free_pulleys_stays_still() {
    for count in [15_u8, 31] {
        let mut lab = Lab::new(Settings::default().with_sleep(false));
        let spots = (0..count).map(|i| vec2(f32::from(i) * 2.0, -f32::from(i % 2)));
        let mut via = Vec::new();
        for spot in spots {
            let wheel = lab.resting(spot, ball(0.3, 0.2));
            lab.world.spawn((Joint::revolute(spot, wheel),));
            via.push(spot + Vec2::Y * (0.6 + 1.2 * spot.y));
        }
        let ends = [-0.3, f32::from(count - 1) * 2.0 + 0.3];
        let [left, right] = ends.map(|x| lab.resting([x, -5.0], ball(0.1, 1.0)));
        let via = [vec![vec2(ends[0] - 0.1, 0.6)], via, vec![vec2(ends[1] + 0.1, 0.6)]].concat();
        let rope = lab.world.spawn((RopeAnchors::new(left, right).via(via).with_friction(0.5),));
        // The sudden load rings through the wheels at first.
        lab.run(200);
        let give = 0.001 * lab.get::<RopeAnchors>(rope).length.unwrap() / 2.0;
        assert_near(lab.position(left).y, -5.0, give);
        assert_near(lab.position(right).y, -5.0, give);
        let middle = |_| {
            lab.run(1);
            lab.sim.rope_tensions(rope)[usize::from(count / 2)]
        };
        assert_near((0..100).map(middle).sum::<f32>() / 100.0, G, 0.05);
    }
}

/// It lifts 9.81 N over one and a half turns, which takes 166 N at the winch.
#[test]
fn a_winch_feels_the_friction_that_it_pulls_against() {
    for (stall, strength) in [(50.0, f32::INFINITY), (1e3, 30.0)] {
        let mut lab = Lab::earth();
        lab.add([0.0, 0.0], RigidBody::fixed(), Shape::circle(0.5));
        let (load, rope) = over_a_post(&mut lab, 3, 0.3, 1.0);
        let anchors = lab.edit::<RopeAnchors>(rope);
        (anchors.from, anchors.reel) = (vec2(-0.5, -9.0).into(), -1.0);
        (anchors.reel_force, anchors.break_force) = (Some(stall), strength);
        lab.run(20);
        if strength.is_finite() {
            assert!(!lab.world.contains(rope));
        } else {
            assert_near(lab.get::<RopeAnchors>(rope).tension(), 50.0, 0.5);
            assert_near(lab.position(load).y, -9.0, 0.005);
        }
    }
}

#[test]
fn a_shot_cuts_on_an_arc_and_not_by_a_near_miss() {
    let down = Vec2::NEG_Y * 600.0;
    let shots = [
        (0.5, [0.1, 9.0], down, 0.0, true),
        (5.0, [1.7, 9.0], down, 0.01, true),
        (0.5, [-5.0, 0.736], Vec2::X * 600.0, 0.1, false),
    ];
    for (size, from, velocity, radius, cuts) in shots {
        let mut lab = Lab::space();
        lab.add([0.0, 0.0], RigidBody::fixed(), Shape::circle(size));
        let [left, right] = [-size, size].map(|x| vec2(x, -9.0));
        let via = [-1.2, 1.2].map(|x| vec2(x, 1.2) * size);
        let rope = lab.world.spawn((RopeAnchors::new(left, right).via(via).shootable(),));
        lab.shoot(from, Projectile::new(velocity).with_radius(radius));
        lab.run(3);
        assert_eq!(lab.world.contains(rope), !cuts, "{from:?}");
    }
}

#[test]
fn a_stiff_slingshot_gives_back_what_it_was_stretched_by() {
    let mut lab = Lab::space();
    let stone = lab.resting([-6.0, 0.0], ball(0.1, 1.0));
    let sling = RopeAnchors::hook(Vec2::ZERO, stone).with_length(5.0).with_stiffness(1e4, 0.0);
    lab.world.spawn((sling,));
    lab.run(3);
    assert_near(lab.velocity(stone).x, 100.0, 5.0);
}

#[test]
fn a_light_pulley_does_not_hold_its_rope_back() {
    let mut lab = Lab::earth();
    let wheel = lab.resting([0.0, 0.0], ball(0.5, 0.03));
    lab.world.spawn((Joint::revolute(Vec2::ZERO, wheel),));
    let (heavy, _) = over_a_post(&mut lab, 1, 0.8, 2.0);
    lab.run(120);
    assert_near(lab.velocity(heavy).y, -2.0 * G / 3.015, 0.02);
}

#[test]
fn a_bungee_between_things_that_nothing_can_slow_breaks_at_its_strength() {
    let mut lab = Lab::space();
    let cart =
        lab.add([2.0, 0.0], RigidBody::kinematic().with_velocity(Vec2::X), Shape::circle(0.1));
    let mut bungee = RopeAnchors::hook(Vec2::ZERO, cart);
    (bungee.stiffness, bungee.break_force) = (100.0, 50.5);
    let rope = lab.world.spawn((bungee,));
    // 50.5 N takes 0.505 m, which the cart passes in its 31st step.
    let broke = (1..60).find(|_| {
        lab.sim.step(&mut lab.world);
        !lab.world.contains(rope)
    });
    assert_eq!(broke, Some(31));
}
