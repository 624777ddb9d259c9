//! What applies to every kind of entity: listing, poses and removal.

use std::mem::MaybeUninit;

use limpet2d::hecs::Component;
use limpet2d::prelude::*;

use crate::memory;
use crate::status::*;
use crate::values::*;
use crate::world::*;

/// A kind of entity. A mine is also a body or a projectile, if it flies as one.
pub type L2dEntityKind = u32;
/// Rigid bodies.
pub const L2D_KIND_BODY: L2dEntityKind = 0;
/// Projectiles.
pub const L2D_KIND_PROJECTILE: L2dEntityKind = 1;
/// Mines.
pub const L2D_KIND_MINE: L2dEntityKind = 2;
/// Ropes.
pub const L2D_KIND_ROPE: L2dEntityKind = 3;
/// Joints.
pub const L2D_KIND_JOINT: L2dEntityKind = 4;
/// Emitters.
pub const L2D_KIND_EMITTER: L2dEntityKind = 5;

fn all_with<T: Component>(world: &World) -> Vec<L2dEntity> {
    world.query::<Entity>().with::<&T>().iter().map(handle).collect()
}

/// Lists the entities of one kind.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_entities(
    world: Option<&mut L2dWorld>,
    kind: L2dEntityKind,
    out: *mut L2dEntity,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> L2dStatus {
    reading(world, |Engine { world, .. }| {
        let entities = match kind {
            L2D_KIND_BODY => all_with::<RigidBody>(world),
            L2D_KIND_PROJECTILE => all_with::<Projectile>(world),
            L2D_KIND_MINE => all_with::<MineState>(world),
            L2D_KIND_ROPE => all_with::<RopeAnchors>(world),
            L2D_KIND_JOINT => all_with::<Joint>(world),
            L2D_KIND_EMITTER => all_with::<Emitter>(world),
            other => return Err(Failure::unknown("kind", other)),
        };
        // SAFETY: the crate's contract.
        unsafe { memory::list(entities, out, capacity, count) }
    })
}

/// Whether the entity is in the world. False if either is null.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_exists(world: Option<&L2dWorld>, entity: L2dEntity) -> bool {
    let engine = world.and_then(|world| world.engine().ok());
    engine
        .zip(Entity::from_bits(entity))
        .is_some_and(|(engine, entity)| engine.world.contains(entity))
}

/// Removes an entity. Its joints and ropes break at the next step.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_remove(world: Option<&mut L2dWorld>, entity: L2dEntity) -> L2dStatus {
    writing(world, |engine| {
        let entity = engine.find("entity", entity)?;
        engine.world.despawn(entity).map_err(|error| Failure::new(L2D_STALE, error))
    })
}

/// Reads where a body, projectile or mine is.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_pose_get(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
    out: Option<&mut MaybeUninit<L2dPose>>,
) -> L2dStatus {
    reading(world, |engine| {
        memory::put("out", out, engine.get::<Transform>("entity", entity)?.1.into())
    })
}

/// Teleports a body, projectile or mine.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_pose_set(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
    pose: L2dPose,
) -> L2dStatus {
    writing(world, |engine| {
        engine.change(entity, |_, transform| pose.checked().map(|new| *transform = new))
    })
}

/// Reads the poses of `count` entities into `out`, and stops at the first that has none. With
/// `interpolate` they lie between the last two steps, by the time that `l2d_advance` carried over.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_poses(
    world: Option<&mut L2dWorld>,
    entities: *const L2dEntity,
    count: usize,
    interpolate: bool,
    out: *mut L2dPose,
) -> L2dStatus {
    reading(world, |engine| {
        // SAFETY: the crate's contract.
        let (entities, out) = unsafe {
            (memory::slice("entities", entities, count)?, memory::buffer("out", out, count)?)
        };
        let transforms = engine.world.view::<&Transform>();
        for (index, (&handle, place)) in entities.iter().zip(out).enumerate() {
            let found = Entity::from_bits(handle).and_then(|entity| match interpolate {
                true => engine.simulation.interpolated(&engine.world, entity),
                false => transforms.get(entity).copied(),
            });
            let transform = match found {
                Some(transform) => transform,
                // The slow way fails too, and finds out why.
                None => engine.get(&format!("entities[{index}]"), handle)?.1,
            };
            place.write(transform.into());
        }
        Ok(())
    })
}
