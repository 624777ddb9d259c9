//! What a fighter fires.

use limpet2d::prelude::*;
use limpet2d::{Ballistics, Crater, Explosive, MineTimer};

use super::{Fighter, Orders, Thrower};

/// m/s.
pub const ROCKET_SPEED: f32 = 24.0;
pub const THROW_SPEED: f32 = 15.0;
const HOOK_SPEED: f32 = 70.0;
const REEL_SPEED: f32 = 7.0;
const ROPE_LENGTH: f32 = 22.0;
const RELOAD_SECONDS: f32 = 0.6;

/// The rocket that `owner` would fire along a unit vector.
pub fn rocket(owner: Entity, way: Vec2) -> Projectile {
    Projectile::new(way * ROCKET_SPEED)
        .with_radius(0.14)
        .with_mass(1.0)
        .with_lifetime(8.0)
        .with_owner(owner)
}

/// Fires what `orders` ask for, and returns the seconds that that takes to reload.
pub fn fire(world: &mut World, (owner, team): (Entity, u32), at: Vec2, orders: &Orders) -> f32 {
    let (muzzle, way) = (Transform::new(at, 0.0), (orders.aim - at).normalize_or(Vec2::X));
    let thrown =
        Projectile::new(way * THROW_SPEED).with_radius(0.16).with_mass(0.5).with_owner(owner);
    if orders.rocket {
        world.spawn((
            muzzle,
            rocket(owner, way),
            Explosive::new(3.0, 550.0),
            Crater::new(1.3),
            Thrower(owner),
        ));
    } else if orders.grenade {
        let (grenade, rough) =
            (thrown.ricochet(0.45).with_lifetime(2.5), Ballistics::default().with_friction(0.6));
        world.spawn((
            muzzle,
            grenade,
            rough,
            Explosive::new(4.0, 750.0),
            Crater::new(1.8),
            Thrower(owner),
        ));
    } else if orders.mine {
        let mine = MineState::default()
            .with_team(team)
            .with_owner(owner)
            .with_trigger_radius(1.5)
            .with_fuse(0.4);
        let mine = mine.with_blast(3.5, 700.0).chained().shootable();
        world.spawn((
            muzzle,
            thrown.stick(),
            mine,
            MineTimer::new(30.0),
            Crater::new(1.5),
            Thrower(owner),
        ));
    } else {
        return 0.0;
    }
    RELOAD_SECONDS
}

/// Fires, reels or stows a fighter's ninja rope.
pub fn work_rope(world: &mut World, (owner, at): (Entity, Vec2), fighter: &mut Fighter) {
    let Orders { rope, aim, reel, .. } = fighter.orders;
    if !std::mem::replace(&mut fighter.roping, rope) && rope {
        let head = Projectile::new((aim - at).normalize_or(Vec2::Y) * HOOK_SPEED)
            .stick()
            .with_radius(0.08);
        let hook =
            world.spawn((Transform::new(at, 0.0), head.with_gravity_scale(0.0).with_owner(owner)));
        _ = world
            .insert_one(hook, RopeAnchors::new(hook, owner).with_max_length(ROPE_LENGTH + 2.0));
        fighter.hook = Some(hook);
    }
    let Some(hook) = fighter.hook else { return };
    let held = world.query_one_mut::<(&Transform, &Projectile, &mut RopeAnchors)>(hook).is_ok_and(
        |(head, shot, line)| {
            let (stuck, length) = (shot.host().is_some(), line.length.unwrap_or(0.0));
            line.reel = if stuck && (reel > 0.0 || length > 1.2) { reel * REEL_SPEED } else { 0.0 };
            // One that has hit something and is not stuck has lost its ground.
            stuck || shot.hits() == 0 && head.position.distance(at).max(length) < ROPE_LENGTH
        },
    );
    if !(rope && held) {
        fighter.hook = None;
        _ = world.despawn(hook);
    }
}
