//! Drags bodies with the mouse.

use limpet2d::prelude::*;

/// The most that a body is accelerated, in m/s². It is enough to pull others along with it.
const STRENGTH: f32 = 1000.0;

/// Marks the joint that holds a body. It is in the world, so it survives a rewind.
#[derive(Clone)]
pub struct Grip;

/// Takes hold of the nearest dynamic body within `reach` of `point`.
pub fn grab(world: &mut World, simulation: &Simulation, point: Vec2, reach: f32) {
    let filter = QueryFilter::default().only(BodyKind::Dynamic);
    let Some(hit) = simulation.queries(world).nearest(point, reach, filter) else { return };
    let Ok((transform, collider)) = world.query_one_mut::<(&Transform, &Collider)>(hit.entity)
    else {
        return;
    };
    let held = transform.to_local(if hit.distance > 0.0 { hit.point } else { point });
    let mass = limpet2d::mass_of(collider, BodyKind::Dynamic).unwrap_or(1.0);
    let force = mass * STRENGTH * simulation.settings().length_unit;
    world.spawn((Joint::drag(point, Anchor::on(hit.entity, held), force), Grip));
}

/// Draws whatever is held towards `point`.
pub fn pull(world: &mut World, point: Vec2) {
    for (joint, _) in world.query_mut::<(&mut Joint, &Grip)>() {
        joint.a.point = point;
    }
}

pub fn release(world: &mut World) {
    while let Some((joint, _)) = world.query_mut::<(Entity, &Grip)>().into_iter().next() {
        _ = world.despawn(joint);
    }
}
