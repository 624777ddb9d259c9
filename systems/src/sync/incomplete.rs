//! Finds components that do nothing without another one, or with it.

use hecs::{Entity, Or, Query, With, Without, World};
use limpet2d_core::{
    Ballistics, Character, Collider, Crater, Explosive, Invalid, MineState, MineTimer, Projectile,
    RigidBody, Transform,
};

use crate::engine::events::Fault;

pub fn find(world: &World, faults: &mut Vec<Fault>) {
    const MISSING: &str = "is missing";
    report::<Without<&RigidBody, &Transform>>(world, ["RigidBody", "Transform", MISSING], faults);
    report::<Without<&RigidBody, &Collider>>(world, ["RigidBody", "Collider", MISSING], faults);
    report::<Without<&Collider, &RigidBody>>(world, ["Collider", "RigidBody", MISSING], faults);
    report::<Without<&Projectile, &Transform>>(world, ["Projectile", "Transform", MISSING], faults);
    report::<Without<&MineState, &Transform>>(world, ["MineState", "Transform", MISSING], faults);
    report::<Without<&Explosive, &Projectile>>(world, ["Explosive", "Projectile", MISSING], faults);
    report::<Without<&Ballistics, &Projectile>>(
        world,
        ["Ballistics", "Projectile", MISSING],
        faults,
    );
    report::<Without<&MineTimer, &MineState>>(world, ["MineTimer", "MineState", MISSING], faults);
    report::<Without<&Character, &RigidBody>>(world, ["Character", "RigidBody", MISSING], faults);
    report::<Without<&Crater, Or<&Explosive, &MineState>>>(
        world,
        ["Crater", "Explosive", "is missing, and so is `MineState`"],
        faults,
    );
    let both = "is there too, but an entity can be only one of the two";
    report::<(&Projectile, &RigidBody)>(world, ["Projectile", "RigidBody", both], faults);
}

fn report<Q: Query>(
    world: &World,
    [component, field, reason]: [&'static str; 3],
    faults: &mut Vec<Fault>,
) {
    if world.archetypes().any(|archetype| !archetype.is_empty() && archetype.satisfies::<Q>()) {
        for entity in &mut world.query::<With<Entity, Q>>() {
            faults.push(Fault { entity, component, error: Invalid::new(field, reason) });
        }
    }
}
