//! Your own components and systems beside the simulation's: damage from hits and blasts.

use std::time::Duration;

use limpet2d::SystemContext;
use limpet2d::prelude::*;

struct Health(f32);

/// What a bullet takes from its victim, or a mine at the centre of its blast.
struct Damage(f32);

/// Runs before spent bullets and mines are despawned, so their `Damage` can still be read.
fn deal_damage(SystemContext { world, events, .. }: SystemContext) {
    let hits = events.hits().map(|hit| (hit.projectile, hit.body, 1.0));
    let blasts = events.blast_hits().iter();
    let blasts = blasts.filter_map(|hit| Some((hit.source.mine?, hit.body, hit.strength)));
    for (weapon, victim, share) in hits.chain(blasts) {
        if let (Ok(damage), Ok(mut health)) =
            (world.get::<&Damage>(weapon), world.get::<&mut Health>(victim))
        {
            health.0 -= damage.0 * share;
            println!(
                "{victim:?} takes {:.0} damage, and has {:.0} left",
                damage.0 * share,
                health.0
            );
        }
    }
}

fn bury(SystemContext { world, .. }: SystemContext) {
    let living = world.query_mut::<(Entity, &Health)>().into_iter();
    let dead: Vec<_> = living.filter(|(_, health)| health.0 <= 0.0).map(|(dead, _)| dead).collect();
    for entity in dead {
        println!("{entity:?} is destroyed");
        _ = world.despawn(entity);
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::new();
    let mut sim = Simulation::new(Settings::default())?;
    sim.add_system(Stage::BeforeCleanup, "damage", deal_damage);
    sim.add_system(Stage::End, "bury", bury);

    world.spawn((Transform::at(0.0, -0.5), RigidBody::fixed(), Collider::rect(60.0, 1.0)));
    let [shot_at, mined] = [-10.0, 10.0].map(|x| {
        let shape = Shape::rect(1.0, 1.0).with_density(50.0);
        world.spawn((
            Transform::at(x, 0.5),
            RigidBody::dynamic(),
            Collider::from(shape),
            Health(100.0),
        ))
    });
    for x in [0.0, 4.0, 8.0] {
        world.spawn((Transform::at(x, 0.5), Projectile::new(vec2(-900.0, 0.0)), Damage(40.0)));
    }
    // It lands 0.9 m from the crate, which is half of its blast's radius.
    world.spawn((
        Transform::at(11.4, 1.0),
        Projectile::mine(Vec2::ZERO),
        MineState::default(),
        Damage(60.0),
    ));

    // Two seconds of a game at 144 frames a second, which is not the rate of the steps.
    for _ in 0..288 {
        sim.advance(&mut world, Duration::from_secs(1) / 144);
    }

    assert!(!world.contains(shot_at));
    assert!((world.get::<&Health>(mined)?.0 - 70.0).abs() < 0.5);
    Ok(())
}
