//! Nothing passes through anything or is held up, and impacts keep the books.

mod common;

use std::f32::consts::FRAC_PI_2;

use common::*;
use fastrand::Rng;
use limpet2d::prelude::*;

#[test]
fn small_fast_bodies_meet_head_on() {
    for shape in [ball(0.05, 1.0), block(0.1, 0.1, 1.0)] {
        let mut lab = Lab::space();
        let [left, right] = [-1.0, 1.0].map(|side| {
            lab.moving([side * 7.3, 0.0], [side * -300.0, 0.0], shape.clone().with_restitution(1.0))
        });
        lab.run(5);
        assert_near(lab.velocity(left), vec2(-300.0, 0.0), 1.0);
        assert_near(lab.velocity(right), vec2(300.0, 0.0), 1.0);
    }
}

#[test]
fn fast_spinning_bodies_never_leave_a_thin_cage() {
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let mut lab = Lab::space();
        let corners =
            [(-5.0, -5.0), (5.0, -5.0), (5.0, 5.0), (-5.0, 5.0), (-5.0, -5.0)].map(Vec2::from);
        lab.add(
            [0.0, 0.0],
            if seed % 2 == 0 { RigidBody::fixed() } else { RigidBody::kinematic() },
            Shape::chain(corners),
        );
        let spawn = |i: usize| {
            let shape = [
                Shape::circle(0.1),
                Shape::rect(0.3, 0.2),
                Shape::capsule(Vec2::ZERO, Vec2::X * 0.3, 0.08),
            ][i % 3]
                .clone();
            let body = RigidBody::dynamic()
                .with_velocity(heading(rng) * between(rng, 0.0, 400.0))
                .with_spin(between(rng, -30.0, 30.0));
            lab.add(
                [i as f32 * 0.7 - 4.0, between(rng, -4.0, 4.0)],
                body,
                shape.with_restitution(0.8),
            )
        };
        let bodies: Vec<_> = (0..12).map(spawn).collect();
        for step in 0..120 {
            lab.run(1);
            assert!(
                bodies.iter().all(|&body| lab.position(body).abs().max_element() < 5.35),
                "seed {seed}, step {step}"
            );
        }
    }
}

#[test]
fn an_elastic_ball_bounces_a_thousand_times_without_loss() {
    for (gravity, speed) in [(0.0, 17.0), (G, 0.0)] {
        let mut lab = Lab::new(Settings::default().with_gravity(Vec2::NEG_Y * gravity));
        lab.floor();
        lab.wall([0.0, 2.5], 10.0, 1.0);
        let ball = lab.moving([0.0, 0.75], [0.0, speed], Shape::circle(0.25).with_restitution(1.0));
        let energy = |lab: &Lab| {
            lab.velocity(ball).length_squared() / 2.0 + gravity * (lab.position(ball).y - 0.25)
        };
        let (start, mut bounces) = (energy(&lab), 0);
        for _ in 0..60_000 {
            bounces += lab.step().contacts().iter().filter(|contact| contact.began).count();
            if bounces == 1000 {
                break;
            }
        }
        assert_eq!(bounces, 1000);
        assert_near(energy(&lab) / start, 1.0, 0.03);
    }
}

#[test]
fn passing_a_corner_by_two_millimetres_changes_nothing() {
    for (speed, shape) in [0.2, 1.0, 7.0, 60.0, 900.0]
        .into_iter()
        .flat_map(|speed| [(speed, Shape::circle(0.1)), (speed, Shape::rect(0.2, 0.2))])
    {
        let mut lab = Lab::space();
        lab.wall([0.0, -0.5], 1.0, 1.0);
        let passer = lab.moving([-0.93, 0.102], [speed, 0.0], shape);
        assert_eq!(lab.gather(200, |events| events.contacts()), []);
        assert_eq!(lab.velocity(passer), vec2(speed, 0.0));
    }
}

fn elastic(radius: f32) -> Shape {
    ball(radius, 1.0).with_restitution(1.0).with_friction(0.0)
}

#[test]
fn a_ball_loses_no_time_to_its_bounces() {
    for speed in [5.0, 70.0, 1000.0] {
        let mut lab = Lab::space();
        _ = [-1.1, 1.1].map(|x| lab.wall([x, 0.0], 1.0, 9.0));
        let ball = lab.moving([0.0, 0.0], [speed, 0.0], elastic(0.1));
        lab.run(7);
        // Its centre has 1 m to run in, and may turn round 0.5 mm early at each wall.
        let way = speed * 7.0 * DT;
        assert_near(
            lab.position(ball).x,
            ((way + 1.5) % 2.0 - 1.0).abs() - 0.5,
            0.001 * (way + 1.0),
        );
    }
}

#[test]
fn a_heavy_ball_is_not_held_up_by_light_ones() {
    let mut lab = Lab::space();
    (0..40).for_each(|i| _ = lab.resting([0.25 * i as f32, 0.0], ball(0.05, 0.01)));
    let heavy = lab.moving([-1.0, 0.0], [90.0, 0.0], ball(0.5, 100.0));
    lab.run(12);
    // It can lose no more than their share of the momentum: 0.4%.
    assert_near(lab.position(heavy).x, 17.0, 0.08);
}

#[test]
fn a_whirling_drum_keeps_its_ball() {
    for spin in [3.0, 10.0, -30.0] {
        let mut lab = Lab::earth();
        let wall = |i: u8| {
            let angle = FRAC_PI_2 * f32::from(i);
            Shape::rect(0.4, 4.8).with_offset(Vec2::from_angle(angle) * 2.2).with_angle(angle)
        };
        let drum = lab.world.spawn((
            Transform::default(),
            RigidBody::kinematic().with_spin(spin),
            Collider::new((0..4).map(wall)),
        ));
        let ball = lab.resting([1.0, -1.0], Shape::circle(0.1));
        for _ in 0..300 {
            lab.run(1);
            let place = lab.get::<Transform>(drum).to_local(lab.position(ball));
            assert!(place.abs().max_element() < 2.0, "{place} at {spin} rad/s");
        }
    }
}

#[test]
fn a_flipper_hits_the_ball_in_its_first_step() {
    let mut lab = Lab::space();
    let flipper = lab.resting([0.5, 0.0], block(1.0, 0.05, 2.0));
    lab.world
        .spawn((Joint::revolute(Vec2::ZERO, Anchor::on(flipper, Vec2::X * -0.5))
            .with_motor(25.0, 3000.0),));
    let ball = lab.resting([0.8, 0.15], ball(0.03, 0.05));
    lab.run(2);
    assert!(lab.velocity(ball).length() > 0.95 * 25.0 * 0.8);
}

#[test]
fn newtons_cradle_passes_the_blow_to_its_last_ball() {
    for gap in [0.0, 0.001, 0.02] {
        let mut lab = Lab::space();
        let cue = lab.moving([-1.0, 0.0], [3.0, 0.0], elastic(0.1));
        let row = Vec::from_iter(
            (0..5).map(|i| lab.resting([(0.2 + gap) * i as f32, 0.0], elastic(0.1))),
        );
        lab.run(40);
        for ball in [cue].iter().chain(&row) {
            assert_near(
                lab.velocity(*ball),
                Vec2::X * if *ball == row[4] { 3.0 } else { 0.0 },
                0.01,
            );
        }
    }
}

#[test]
fn a_pool_break_keeps_its_energy_and_momentum() {
    for seed in 0..20 {
        let (rng, mut lab) = (&mut Rng::with_seed(seed), Lab::space());
        let pitch = 0.06 + rng.choice([0.0, 0.0002, 0.002]).unwrap();
        let rack = (0..5).flat_map(|row| {
            (0..=row).map(move |i| vec2(0.75_f32.sqrt() * row as f32, i as f32 - row as f32 / 2.0))
        });
        let mut balls = Vec::from_iter(rack.map(|place| lab.resting(place * pitch, elastic(0.03))));
        balls.push(lab.moving([-0.5, between(rng, -0.02, 0.02)], [10.0, 0.0], elastic(0.03)));
        lab.run(30);
        let velocities = balls.iter().map(|&ball| lab.velocity(ball));
        assert_near(velocities.clone().sum(), vec2(10.0, 0.0), 0.001);
        assert_near(velocities.map(Vec2::length_squared).sum(), 100.0, 1.0);
    }
}

#[test]
fn nothing_bounces_without_restitution() {
    for mass in [1.0, 10.0, 100.0] {
        let mut lab = Lab::earth();
        lab.floor();
        lab.resting([0.0, 0.25], block(0.5, 0.5, 1.0));
        let heavy = lab.moving([0.0, 1.6], [0.0, -12.0], block(0.5, 0.5, mass));
        lab.run(5);
        for _ in 0..60 {
            lab.run(1);
            assert_near(lab.position(heavy).y, 0.75, 0.01);
        }
    }
}

#[test]
fn a_shot_ricochets_off_a_light_plate_that_is_jointed_to_the_scenery() {
    for joint in [Joint::weld, Joint::revolute] {
        let mut lab = Lab::space();
        let plate = lab.resting([0.0, 0.0], block(0.2, 2.0, 0.05));
        lab.world.spawn((joint(Vec2::ZERO, plate),));
        let shot =
            lab.shoot([-1.0, 0.0], Projectile::new(vec2(50.0, 0.0)).with_mass(0.1).ricochet(0.8));
        lab.run(5);
        assert_near(lab.velocity(shot), vec2(-40.0, 0.0), 0.01);
    }
}

#[test]
fn a_ball_with_a_long_light_chain_is_stopped_by_a_wall() {
    let mut lab = Lab::space();
    lab.wall([3.5, 0.0], 0.1, 9.0);
    let head = lab.moving([0.0, 0.0], [60.0, 0.0], ball(0.2, 12.0));
    (1..=200).fold(head, |last, i| {
        let link = lab.moving(
            [-0.5 * i as f32, 0.0],
            [60.0, 0.0],
            block(0.4, 0.1, 0.25).with_filter(Filter::new(2, 0)),
        );
        lab.world.spawn((Joint::revolute(
            Anchor::on(last, Vec2::X * -0.25),
            Anchor::on(link, Vec2::X * 0.25),
        ),));
        link
    });
    for _ in 0..30 {
        lab.run(1);
        assert!(lab.position(head).x < 3.5);
    }
}

#[test]
fn a_sleeper_that_is_struck_is_held_by_its_rope() {
    let mut lab = Lab::earth();
    let hanging = lab.resting([0.0, -2.0], ball(0.2, 1.0));
    _ = [-2.0, 2.0].map(|x| lab.world.spawn((RopeAnchors::hook(Vec2::X * x, hanging),)));
    lab.run(60);
    assert!(!lab.body(hanging).is_awake());
    let hammer = lab.moving([0.0, -1.45], [0.0, -30.0], ball(0.2, 1.0).with_restitution(0.5));
    lab.run(1);
    assert_near(lab.position(hanging), vec2(0.0, -2.0), 0.005);
    assert_near(lab.velocity(hammer).y, 15.0, 0.3);
}

#[test]
fn a_heavy_wheel_does_not_sink_through_a_bouncy_plank() {
    for speed in [0.6, 1.0, 2.0, 4.0] {
        let mut lab = Lab::earth();
        lab.floor();
        lab.resting([0.0, 0.045], block(0.7, 0.09, 0.3).with_restitution(0.45));
        let wheel = lab.moving([0.25, 0.4], [0.0, -speed], ball(0.3, 5.0));
        for _ in 0..30 {
            lab.run(1);
            assert!(lab.position(wheel).y > 0.39 - 0.02, "{} at {speed} m/s", lab.position(wheel));
        }
    }
}
