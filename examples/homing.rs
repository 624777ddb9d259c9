//! 20,000 homing shots chase 16 targets. A system steers them on the simulation's threads.

use std::f32::consts::TAU;

use limpet2d::prelude::*;

const SHOTS: u16 = 20_000;
/// m/s.
const SPEED: f32 = 60.0;
/// The most that a shot can swerve, in m/s².
const AGILITY: f32 = 400.0;

struct Homing(Entity);

/// Turns each shot towards its target, and removes it if that has gone.
fn steer(SystemContext { world, sim, dt, .. }: SystemContext) {
    sim.par_for_each::<(Entity, &Transform, &mut Projectile, &Homing)>(
        world,
        |(entity, at, shot, Homing(target)), later| match later.world().get::<&Transform>(*target) {
            Ok(target) => {
                let wanted = (target.position - at.position).normalize_or_zero() * SPEED;
                shot.velocity += (wanted - shot.velocity).clamp_length_max(AGILITY * dt);
            }
            Err(_) => later.despawn(entity),
        },
    );
}

fn main() {
    let mut world = World::new();
    let mut sim = Simulation::new(Settings::default().with_gravity(Vec2::ZERO)).unwrap();
    let targets = Vec::from_iter((0..16_u8).map(|index| {
        let outwards = Vec2::from_angle(TAU * f32::from(index) / 16.0);
        let body = RigidBody::kinematic().with_velocity(outwards.perp() * 5.0);
        world.spawn((Transform::new(outwards * 40.0, 0.0), body, Collider::circle(1.0)))
    }));
    for (index, &target) in (0..SHOTS).zip(targets.iter().cycle()) {
        let heading = Vec2::from_angle(TAU * f32::from(index) / f32::from(SHOTS));
        world.spawn((Transform::default(), Projectile::new(heading * SPEED), Homing(target)));
    }
    sim.add_system(Stage::Start, "steer", steer);

    let mut hits = 0;
    for step in 1..=90 {
        sim.step(&mut world);
        hits += sim.events().hits().count();
        if step == 20 {
            for system in sim.profile().systems().iter().filter(|system| system.items > 1000) {
                println!("{:>12}: {:.2?} for {}", system.name, system.time, system.items);
            }
        }
    }
    println!("{hits} of {SHOTS} shots hit within {:.1} s", sim.time());
    assert_eq!(hits, usize::from(SHOTS));
}
