//! Joints against closed forms.

mod common;

use std::f32::consts::TAU;

use common::*;
use limpet2d::prelude::*;
use limpet2d::{BreakCause, SimdLevel};

/// A 2 m arm of 1 kg, level, tied to the world by its left end.
fn arm(joint: impl FnOnce(Vec2, Anchor) -> Joint) -> (Lab, Entity, Entity) {
    let mut lab = Lab::earth();
    let arm = lab.resting([1.0, 0.0], block(2.0, 0.2, 1.0));
    let joint = lab.world.spawn((joint(Vec2::ZERO, Anchor::on(arm, Vec2::NEG_X)),));
    (lab, arm, joint)
}

#[test]
fn a_weld_holds_reports_the_weight_and_breaks_past_its_limit() {
    let (mut lab, body, joint) = arm(Joint::weld);
    lab.run(120);
    assert_near(lab.position(body), Vec2::X, 0.002);
    assert_near(lab.get::<Joint>(joint).force(), G, 0.05);
    lab.edit::<Joint>(joint).break_force = 9.0;
    let [broke] = lab.gather(30, |events| events.broken())[..] else { panic!() };
    assert!(
        (broke.entity, broke.cause) == (joint, BreakCause::Overloaded)
            && !lab.world.contains(joint)
    );
    assert!(lab.position(body).y < -1.0);
}

#[test]
fn a_hinge_obeys_its_limits_motor_and_spring() {
    let angle_after = |joint: fn(Vec2, Anchor) -> Joint| {
        let (mut lab, body, _) = arm(joint);
        lab.run(60);
        lab.get::<Transform>(body).angle
    };
    assert_near(angle_after(|a, b| Joint::revolute(a, b).with_limits(-0.5, 0.5)), -0.5, 0.01);
    assert_near(angle_after(|a, b| Joint::revolute(a, b).with_motor(2.0, 1000.0)), 2.0, 0.03);
    // A limit may lie more than half a turn away.
    assert_near(
        angle_after(|a, b| Joint::revolute(a, b).with_motor(9.0, 100.0).with_limits(0.0, 4.0)),
        4.0 - TAU,
        0.02,
    );
    assert!(angle_after(|a, b| Joint::revolute(a, b).with_motor(2.0, 5.0)) < -0.5);
    let stiffness = 4.04 / 12.0 * (TAU * 5.0).powi(2);
    assert_near(
        angle_after(|a, b| Joint::revolute(a, b).with_spring(5.0, 2.0)),
        -G / stiffness,
        0.003,
    );
}

#[test]
fn a_pendulum_has_the_period_of_theory() {
    for rod in [false, true] {
        let mut lab = Lab::new(Settings::default().with_sleep(false));
        let bob = lab.moving([0.0, -2.0], [0.3, 0.0], ball(0.1, 1.0));
        lab.world.spawn((if rod {
            Joint::distance(Vec2::ZERO, bob)
        } else {
            Joint::revolute(Vec2::ZERO, Anchor::on(bob, vec2(0.0, 2.0)))
        },));
        lab.run(5);
        let half_period = (6..200).find(|_| (lab.run(1), lab.position(bob).x).1 < 0.0).unwrap();
        assert_near(half_period as f32 * DT, TAU / 2.0 * (2.0 / G).sqrt(), 1.5 * DT);
    }
}

#[test]
fn sliders_and_springs_settle_where_theory_says() {
    let sag = G / (TAU * 2.0).powi(2);
    type Make = fn(Entity) -> Joint;
    let cases: [(Make, f32); 5] = [
        (|body| Joint::prismatic(Vec2::ZERO, body, Vec2::Y).with_limits(-1.0, 1.0), -1.0),
        (
            |body| {
                Joint::prismatic(Vec2::ZERO, body, Vec2::Y)
                    .with_limits(-1.0, 1.0)
                    .with_motor(1.0, 50.0)
            },
            1.0,
        ),
        (|body| Joint::wheel(Vec2::ZERO, body, Vec2::Y).with_spring(2.0, 1.0), -sag),
        (|body| Joint::distance(vec2(0.0, 3.0), body).with_spring(2.0, 1.0), -sag),
        (|body| Joint::distance(vec2(0.0, 3.0), body).with_limits(0.0, 5.0), -2.0),
    ];
    for (joint, height) in cases {
        let mut lab = Lab::earth();
        let body = lab.resting([0.0, 0.0], block(1.0, 1.0, 3.0));
        lab.world.spawn((joint(body),));
        lab.run(180);
        assert_near(lab.position(body), Vec2::Y * height, 0.004);
    }
}

#[test]
fn a_car_drives_at_the_speed_of_its_wheels() {
    let mut lab = Lab::earth();
    lab.floor();
    let chassis = lab.resting([0.0, 0.8], block(3.0, 0.6, 20.0));
    for x in [-1.0, 1.0] {
        let wheel = lab.resting([x, 0.4], ball(0.4, 2.0).with_friction(1.0));
        let axle = Joint::wheel(Anchor::on(chassis, vec2(x, -0.4)), wheel, Vec2::Y);
        lab.world.spawn((axle.with_spring(8.0, 0.7).with_motor(-10.0, 20.0),));
    }
    lab.run(240);
    assert_near(lab.velocity(chassis), vec2(4.0, 0.0), 0.03);
}

#[test]
fn a_drag_joint_follows_its_target_with_bounded_force() {
    let mut lab = Lab::space();
    let body = lab.resting([0.0, 0.0], block(1.0, 1.0, 2.0));
    let drag = lab.world.spawn((Joint::drag(vec2(50.0, 0.0), body, 10.0),));
    lab.run(30);
    assert_near(lab.velocity(body), vec2(2.5, 0.0), 0.02);
    *lab.edit::<Joint>(drag) = Joint::drag(vec2(1.0, 1.0), body, 1000.0);
    lab.run(90);
    assert_near(lab.position(body), Vec2::ONE, 0.002);
}

#[test]
fn jointed_bodies_collide_only_once_the_joint_is_gone() {
    let mut lab = Lab::space();
    let [a, b] = [0.0, 0.5].map(|x| lab.resting([x, 0.0], Shape::rect(1.0, 1.0)));
    let joint = lab.world.spawn((Joint::distance(a, b),));
    assert_eq!(lab.gather(30, |events| events.contacts()), []);
    lab.world.despawn(joint).unwrap();
    lab.run(90);
    assert_near(lab.position(b).x - lab.position(a).x, 1.0, 0.02);
}

#[test]
fn removing_a_body_with_joints_ropes_and_mines_on_it_leaves_the_rest_to_carry_on() {
    let mut lab = Lab::earth();
    lab.floor();
    let hub = lab.wall([0.0, 5.0], 1.0, 1.0);
    let [pinned, hung] = [-2.0, 2.0].map(|x| lab.resting([x, 3.0], Shape::rect(1.0, 1.0)));
    let ties = [
        lab.world.spawn((Joint::weld(Anchor::on(hub, Vec2::splat(-2.0)), pinned),)),
        lab.world.spawn((RopeAnchors::new(Anchor::on(hub, vec2(2.0, 0.0)), hung),)),
    ];
    let mine = lab.throw([0.0, 6.0], [0.0, 0.0], MineState::default().with_trigger_radius(0.1));
    lab.run(120);
    lab.world.despawn(hub).unwrap();
    let broken = lab.gather(120, |events| events.broken());
    assert!(
        broken
            .iter()
            .map(|broke| (broke.entity, broke.cause))
            .eq(ties.map(|tie| (tie, BreakCause::EndRemoved)))
    );
    for (entity, height) in [(pinned, 0.5), (hung, 0.5), (mine, 0.12)] {
        assert_near(lab.position(entity).y, height, 0.01);
    }
}

#[test]
fn a_weld_breaks_past_its_torque() {
    // The arm's weight has a lever of 1 m, and overshoots while the weld takes it up.
    for (limit, holds) in [(0.9 * G, false), (2.0 * G, true)] {
        let (mut lab, _, joint) = arm(|a, b| Joint::weld(a, b).with_break_torque(limit));
        lab.run(60);
        assert_eq!(lab.world.contains(joint), holds);
    }
}

#[test]
fn what_breaks_passes_on_no_more_than_its_strength() {
    for kind in 0..3 {
        let mut lab = Lab::space();
        let load = lab.moving([3.0, 0.0], [10.0, 0.0], ball(0.2, 100.0));
        let tie = match kind {
            0 => lab.world.spawn((RopeAnchors::hook(Vec2::ZERO, load)
                .with_length(4.0)
                .with_break_force(600.0),)),
            1 => lab.world.spawn((Joint::distance(Vec2::ZERO, load).with_break_force(600.0),)),
            _ => lab.world.spawn((Joint::revolute(Vec2::X * 3.0, load).with_break_force(600.0),)),
        };
        lab.run(30);
        assert!(!lab.world.contains(tie));
        assert_near(lab.velocity(load).x, 10.0 - 600.0 * DT / 100.0, 0.001);
    }
}

#[test]
fn limits_and_walls_stop_any_motor_or_winch() {
    for force in [1e2, 1e4, 1e9] {
        let (mut lab, body, _) =
            arm(|a, b| Joint::revolute(a, b).with_limits(-0.5, 0.5).with_motor(3.0, force));
        lab.run(120);
        assert_near(lab.get::<Transform>(body).angle, 0.5, 0.01);

        for winch in [false, true] {
            let mut lab = Lab::space();
            lab.wall([2.0, 0.0], 0.1, 9.0);
            let ram = lab.resting([0.0, 0.0], block(1.0, 1.0, 1.0));
            if winch {
                let mut rope = RopeAnchors::hook(Vec2::X * 20.0, ram).with_reel(-3.0).with_mask(0);
                rope.reel_force = Some(force);
                lab.world.spawn((rope,));
            } else {
                lab.world
                    .spawn((Joint::prismatic(Vec2::ZERO, ram, Vec2::X).with_motor(3.0, force),));
            }
            lab.run(180);
            assert_near(lab.position(ram).x, 1.45, 0.02);
        }
    }
}

/// Links of 1 kg and 0.5 m, from the origin along x, each tied to the last and the first to the world.
fn links(lab: &mut Lab, count: usize, joint: fn(Anchor, Anchor) -> Joint) -> Vec<Entity> {
    let (mut last, half) = (Anchor::from(Vec2::ZERO), Vec2::X * 0.25);
    let link = |i: usize| {
        let link = lab.resting(half * (2 * i + 1) as f32, block(0.5, 0.2, 1.0));
        lab.world.spawn((joint(last, Anchor::on(link, -half)),));
        last = Anchor::on(link, half);
        link
    };
    (0..count).map(link).collect()
}

#[test]
fn a_welded_beam_stays_straight() {
    let mut lab = Lab::earth();
    let tip = links(&mut lab, 8, Joint::weld)[7];
    for _ in 0..300 {
        lab.run(1);
        assert_near(lab.position(tip).y, 0.0, 0.2);
    }
    assert_near(lab.position(tip).y, 0.0, 0.05);
}

#[test]
fn a_loaded_chain_and_a_loaded_bridge_keep_their_length() {
    for bridge in [false, true] {
        let mut lab = Lab::earth();
        let links = links(&mut lab, 20, Joint::revolute);
        let end = |lab: &Lab, link: Entity, side: f32| {
            lab.get::<Transform>(link).to_world(Vec2::X * 0.25 * side)
        };
        if bridge {
            lab.world
                .spawn((Joint::revolute(Vec2::X * 10.0, Anchor::on(links[19], Vec2::X * 0.25)),));
            lab.resting([5.0, 0.6], block(1.0, 1.0, 50.0));
        } else {
            *lab.edit(links[19]) = Collider::from(block(0.5, 0.2, 50.0));
        }
        for _ in 0..300 {
            lab.run(1);
            let gaps = links
                .windows(2)
                .map(|pair| end(&lab, pair[0], 1.0).distance(end(&lab, pair[1], -1.0)));
            assert_near(gaps.sum(), 0.0, 0.1);
        }
    }
}

#[test]
fn a_whirled_weight_keeps_its_speed_and_a_spun_weld_stays_shut() {
    let mut lab = Lab::space();
    let whirled = RigidBody::dynamic().with_velocity(Vec2::Y * 30.0).with_spin(30.0);
    let bob = lab.add([1.0, 0.0], whirled, ball(0.1, 1.0));
    lab.world.spawn((Joint::revolute(Vec2::ZERO, Anchor::on(bob, Vec2::NEG_X)),));
    let [left, right] = [-0.5, 0.5].map(|x| {
        lab.add(
            [x, 9.0],
            RigidBody::dynamic().with_velocity(Vec2::Y * 40.0 * x).with_spin(40.0),
            block(1.0, 0.2, 1.0),
        )
    });
    lab.world
        .spawn((Joint::weld(Anchor::on(left, Vec2::X * 0.5), Anchor::on(right, Vec2::X * -0.5)),));
    for _ in 0..600 {
        lab.run(1);
        assert_near(lab.position(left).distance(lab.position(right)), 1.0, 0.005);
    }
    assert_near(lab.velocity(bob).length(), 30.0, 1.5);
    assert_near(lab.body(left).spin, 40.0, 2.0);
}

#[test]
fn an_undamped_spring_keeps_its_energy() {
    for hz in [0.5, 2.0, 15.0] {
        let mut lab = Lab::space();
        let bob = lab.moving([2.0, 0.0], [1.0, 0.0], ball(0.2, 1.0));
        lab.world.spawn((Joint::distance(Vec2::ZERO, bob).with_spring(hz, 0.0),));
        lab.run(1200);
        let (stretch, speed) = ((lab.position(bob).x - 2.0) * TAU * hz, lab.velocity(bob).x);
        // Velocities lag by half a sub-step, which is at most 0.135 rad of a swing.
        assert_near(stretch.hypot(speed), 1.0, 0.07);
    }
}

#[test]
fn a_strong_motor_raises_a_load_far_heavier_than_its_own_body() {
    let mut lab = Lab::earth();
    let (hub, arm) = (
        lab.resting([0.0, 0.0], Shape::circle(0.1)),
        lab.resting([1.0, 0.0], block(2.0, 0.2, 100.0)),
    );
    lab.world.spawn((Joint::revolute(Vec2::ZERO, hub).with_motor(0.5, 1e6),));
    lab.world.spawn((Joint::weld(hub, Anchor::on(arm, Vec2::NEG_X)),));

    let lift = lab.resting([50.0, -0.5], block(32.0, 1.0, 3.0));
    lab.world.spawn((Joint::prismatic(vec2(50.0, -0.5), lift, Vec2::Y).with_motor(0.5, 1e6),));
    (0..300).for_each(|i| {
        _ = lab
            .resting([35.5 + (i % 30) as f32, 0.25 + 0.5 * (i / 30) as f32], block(0.9, 0.5, 2.0))
    });
    lab.run(60);
    assert_near(lab.get::<Transform>(hub).angle, 0.5, 0.05);
    assert_near(lab.position(lift).y, 0.0, 0.05);
}

#[test]
fn a_volley_breaks_a_joint_by_its_sum_and_does_not_work_a_motor() {
    let mut lab = Lab::space();
    let plate = lab.resting([0.0, 0.0], block(0.2, 2.0, 10.0));
    let weld = lab.world.spawn((Joint::weld(Vec2::ZERO, plate).with_break_force(100.0),));
    let wheel = lab.add([0.0, 9.0], RigidBody::dynamic().with_spin(10.0), ball(1.0, 2.0));
    lab.world.spawn((Joint::revolute(Vec2::Y * 9.0, wheel).with_motor(0.0, 1.0),));
    for _ in 0..50 {
        lab.shoot([-1.0, 0.0], Projectile::new(Vec2::X * 100.0).with_mass(0.01));
        lab.shoot([-2.0, 9.0], Projectile::new(Vec2::X * 100.0).with_mass(1e-9));
    }
    lab.run(6);
    assert!(!lab.world.contains(weld));
    assert_near(lab.velocity(plate).x, (50.0 - 100.0 * DT) / 10.5, 0.15);
    assert_near(lab.body(wheel).spin, 10.0 - 6.0 * DT, 0.001);
}

/// The star's parts push the triangle opposite ways, and the joint earns their island more sub-steps.
#[test]
fn jammed_bodies_part_with_less_energy_on_average_than_the_push_speed_gives() {
    let triangle = [vec2(0.248, 0.052), vec2(-0.184, 0.174), vec2(-0.011, -0.253)];
    let star = (0..10).map(|k| {
        let radius = [0.484, 0.242][k % 2];
        Transform::default().with_angle(k as f32 * TAU / 10.0).to_world(radius * Vec2::X)
    });
    let squared_speeds = (0..200).map(|turn| {
        let mut lab = Lab::space();
        let inner = lab.resting([-0.018, 0.014], Shape::polygon(triangle).with_density(1.66));
        lab.edit::<Transform>(inner).angle = turn as f32 * TAU / 200.0;
        let outer = lab.resting([0.0, 0.0], Shape::polygon(star.clone()).with_density(5.08));
        let disc = lab.resting([1.2, 0.0], Shape::circle(0.25));
        lab.world.spawn((Joint::distance(outer, disc),));
        (0..30).fold(0.0, |most: f32, _| {
            lab.step();
            most.max(lab.velocity(inner).length_squared())
        })
    });
    // Overlap is pushed out at 3 m/s at most.
    let speed = (squared_speeds.sum::<f32>() / 200.0).sqrt();
    assert!(speed < 3.0, "{speed} m/s");
}

/// Each level takes a bundle in strips of another width, and passes over those that are empty.
#[test]
fn bundles_of_any_fullness_give_the_same_bits_at_every_simd_level() {
    for count in [1, 4, 5, 8, 9, 13, 16, 17] {
        let levels = [SimdLevel::Baseline, SimdLevel::Avx2, SimdLevel::Best];
        let [first, others @ ..] = levels.map(|simd| {
            let rng = &mut fastrand::Rng::with_seed(count);
            let mut lab = Lab::new(Settings::default().with_simd(simd));
            for index in 0..count {
                let at = |y: f32| Vec2::new(index as f32 * 10.0, y);
                let [pinned, driven, roped, _] = [0.0, 10.0, 20.0, 30.0]
                    .map(|y| lab.moving(at(y), heading(rng), block(1.0, 0.5, 1.0)));
                // Only the last has slack, a motor, a strength or a belt, which its whole bundle then works for.
                let last = f32::from(u8::from(index + 1 == count));
                let end = |body: Entity| Anchor::on(body, Vec2::NEG_X);
                lab.world.spawn((Joint::revolute(at(0.2 * last) - Vec2::X, end(pinned)),));
                let mut hinge =
                    Joint::revolute(at(10.0) - Vec2::X, end(driven)).with_limits(-0.5, 0.5);
                if last > 0.0 {
                    hinge = hinge.with_motor(1.0, 3.0).with_break_force(12.0);
                }
                lab.world.spawn((hinge,));
                lab.world.spawn((RopeAnchors::new(at(22.0), roped),));
                let belt = Shape::rect(8.0, 1.0).with_surface_speed(last);
                lab.add(at(29.25), RigidBody::new(BodyKind::Static), belt);
            }
            lab.run(40);
            lab.hash()
        });
        assert_eq!(others, [first; 2], "{count}");
    }
}
