//! Explosives, timers, a shot's own acceleration and friction, and emitters' patterns.

mod common;

use std::f32::consts::TAU;

use common::*;
use limpet2d::prelude::*;
use limpet2d::{Ballistics, Explosive, MineTimer};

/// The step, from 1, and the centre of each explosion.
fn explosions(lab: &mut Lab, steps: usize) -> Vec<(usize, Vec2)> {
    let each =
        |step| Vec::from_iter(lab.step().explosions().iter().map(|bang| (step, bang.blast.center)));
    (1..=steps).flat_map(each).collect()
}

#[test]
fn an_explosive_goes_off_once_where_it_is_spent() {
    let shot = || Projectile::new(Vec2::X * 60.0).with_radius(0.1);
    let cases = [
        (shot(), 5, 4.4),
        (shot().ricochet(1.0).with_max_hits(2), 14, -4.4),
        (shot().with_lifetime(2.5 * DT), 3, 2.5),
        (shot().stick().with_lifetime(19.5 * DT), 20, 4.4),
    ];
    for (shot, step, x) in cases {
        let mut lab = Lab::space();
        [-5.0, 5.0].into_iter().for_each(|x| _ = lab.wall([x, 0.0], 1.0, 1.0));
        let near = lab.resting([x, 2.0], ball(0.5, 2.0));
        let shot = lab.world.spawn((Transform::default(), shot, Explosive::new(3.0, 8.0)));
        let found = explosions(&mut lab, 30);
        assert!(found.len() == 1 && found[0].0 == step && !lab.world.contains(shot), "{found:?}");
        assert_near(found[0].1, Vec2::X * x, 0.002);
        assert_near(lab.velocity(near), Vec2::Y * 8.0 * (1.0 - 1.5 / 3.0) / 2.0, 0.01);
    }
}

#[test]
fn an_explosive_that_is_despawned_is_a_dud() {
    let mut lab = Lab::space();
    let shot =
        lab.world.spawn((Transform::default(), Projectile::new(Vec2::X), Explosive::new(3.0, 8.0)));
    lab.run(2);
    lab.world.despawn(shot).unwrap();
    assert_eq!(explosions(&mut lab, 3), []);
}

#[test]
fn a_timer_counts_from_the_throw_or_from_the_landing() {
    for (timer, step) in [(MineTimer::new(0.255), 16), (MineTimer::after_sticking(0.255), 45)] {
        let mut lab = Lab::space();
        lab.floor();
        let mine = Projectile::mine(Vec2::NEG_Y * 6.0).with_radius(0.1);
        lab.world.spawn((Transform::at(0.0, 3.05), mine, MineState::default(), timer));
        let found = explosions(&mut lab, 90);
        assert!(found.len() == 1 && found[0].0.abs_diff(step) <= 1, "{found:?}");
    }
}

#[test]
fn a_shot_adds_its_own_acceleration_to_gravity() {
    let mut lab = Lab::earth();
    let own = Ballistics::default().with_acceleration(vec2(40.0, 3.0));
    let shot = Projectile::new(Vec2::Y).with_gravity_scale(1.0);
    let shot = lab.world.spawn((Transform::default(), shot, own));
    lab.run(60);
    assert_near(lab.position(shot), Vec2::Y + vec2(40.0, 3.0 - G) / 2.0, 1e-3);
}

#[test]
fn friction_takes_its_share_of_a_bounce_and_brings_a_grenade_to_rest() {
    let grenade = |lab: &mut Lab, height: f32, velocity: Vec2| {
        lab.add([0.0, -0.5], RigidBody::fixed(), Shape::rect(200.0, 1.0).with_friction(0.4));
        let shot = Projectile::new(velocity).ricochet(0.5).with_radius(0.1).with_gravity_scale(1.0);
        lab.world.spawn((
            Transform::at(0.0, height),
            shot,
            Ballistics::default().with_friction(0.4),
        ))
    };
    let mut lab = Lab::space();
    let shot = grenade(&mut lab, 1.0, vec2(10.0, -4.0));
    lab.run(30);
    assert_near(lab.velocity(shot), vec2(10.0 - 0.4 * 6.0, 2.0), 1e-3);

    let mut lab = Lab::earth();
    let shot = grenade(&mut lab, 0.1, Vec2::X * 4.0);
    lab.run(120);
    let rest = lab.position(shot);
    assert_near(rest, vec2(16.0 / (2.0 * 0.4 * G), 0.1), 0.05);
    lab.run(120);
    assert_near(lab.position(shot), rest, 1e-3);
}

#[test]
fn a_bad_part_sets_its_projectile_aside_by_name() {
    let mut lab = Lab::space();
    let shot = || (Transform::default(), Projectile::new(Vec2::X));
    let shots = [(); 4].map(|()| lab.world.spawn(shot()));
    lab.world.insert_one(shots[0], Explosive::new(f32::NAN, 1.0)).unwrap();
    lab.world.insert_one(shots[1], Ballistics::default().with_friction(-1.0)).unwrap();
    lab.world.insert(shots[2], (MineState::default(), MineTimer::new(f32::NAN))).unwrap();
    let mut faults = lab.gather(60, |events| events.faults());
    faults.sort_by_key(|fault| fault.entity);
    assert_eq!(faults.len(), 3, "{faults:?}");
    for (fault, name) in faults.iter().zip(["radius", "friction", "seconds"]) {
        assert!(fault.error.field.ends_with(name), "{fault:?}");
    }
    assert_near(lab.position(shots[3]), Vec2::X, 1e-4);
}

/// The step, from 0, and the velocity of each shot in a second.
fn volleys(gun: Emitter) -> Vec<(usize, Vec2)> {
    let mut lab = Lab::space();
    lab.world.spawn((gun,));
    let each = |step| {
        let fired = lab.step().fired().to_vec();
        Vec::from_iter(fired.iter().map(|fired| (step, lab.velocity(fired.shot))))
    };
    (0..60).flat_map(each).collect()
}

#[test]
fn rings_are_even_and_turn_and_fans_reach_their_edges() {
    let gun = || Emitter::new(Vec2::ZERO, 2.0, Projectile::new(Vec2::X));
    let shots = volleys(gun().with_ring(12).with_turn(0.1).with_count(24));
    assert_eq!(shots.len(), 24);
    for (ring, next) in shots[..12].windows(2).zip(&shots[12..]) {
        assert_near(ring[0].1.angle_to(ring[1].1), TAU / 12.0, 1e-4);
        assert_near(ring[0].1.angle_to(next.1), 0.1, 1e-4);
    }
    for (shot, angle) in volleys(gun().with_fan(3, 1.0)).iter().zip([-0.5, 0.0, 0.5]) {
        assert_near(shot.1.to_angle(), angle, 1e-4);
    }
}

#[test]
fn bursts_pause() {
    let gun = Emitter::new(Vec2::ZERO, 20.0, Projectile::new(Vec2::X)).with_bursts(3, 0.25);
    let shots = volleys(gun);
    let gaps = Vec::from_iter(shots.windows(2).map(|pair| pair[1].0 - pair[0].0));
    assert!(gaps.len() >= 6, "{gaps:?}");
    assert!(
        gaps.iter().zip([3, 3, 18].repeat(3)).all(|(gap, due)| gap.abs_diff(due) <= 1),
        "{gaps:?}"
    );
}

#[test]
fn an_emitter_hands_its_shots_their_parts() {
    let mut lab = Lab::space();
    let (explosive, own) = (Explosive::new(1.0, 2.0), Ballistics::default().with_friction(0.3));
    let gun = Emitter::new(Vec2::ZERO, 60.0, Projectile::new(Vec2::X));
    lab.world.spawn((gun.with_explosive(explosive).with_ballistics(own),));
    let shot = lab.gather(3, |events| events.fired())[0].shot;
    assert_eq!((lab.get::<Explosive>(shot), lab.get::<Ballistics>(shot)), (explosive, own));
}
