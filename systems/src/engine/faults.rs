//! Reports each entity that is set aside once, however long it stays so.

use hecs::{Component, Entity, Query, With, Without, World};
use limpet2d_core::{Collider, Invalid, MineState, Projectile, RigidBody, Transform};
use serde::{Deserialize, Serialize};

use crate::engine::events::{Events, Fault};
use crate::sync::scan::count;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Faults {
    /// Those of the last step, sorted.
    standing: Vec<(Entity, String)>,
    #[serde(skip)]
    found: Vec<Fault>,
}

/// Turns the result of a component's `validate` into one that names the entity.
#[inline]
pub fn blame(
    entity: Entity,
    component: &'static str,
    checked: Result<(), Invalid>,
) -> Result<(), Fault> {
    checked.map_err(|error| Fault { entity, component, error })
}

impl Faults {
    pub fn add(&mut self, fault: Fault) {
        self.found.push(fault);
    }

    /// Finds components that do nothing without another one.
    pub fn find_incomplete(&mut self, world: &World) {
        self.require::<&RigidBody, Transform>(world, "RigidBody", "Transform");
        self.require::<&RigidBody, Collider>(world, "RigidBody", "Collider");
        self.require::<&Collider, RigidBody>(world, "Collider", "RigidBody");
        self.require::<&Projectile, Transform>(world, "Projectile", "Transform");
        self.require::<&MineState, Transform>(world, "MineState", "Transform");
        self.report_all::<(&Projectile, &RigidBody)>(world, "Projectile", || {
            Invalid::new("RigidBody", "is there too, but an entity can be only one of the two")
        });
    }

    fn require<Q: Query, T: Component>(
        &mut self,
        world: &World,
        component: &'static str,
        needed: &str,
    ) {
        self.report_all::<Without<Q, &T>>(world, component, || Invalid::new(needed, "is missing"));
    }

    fn report_all<Q: Query>(
        &mut self,
        world: &World,
        component: &'static str,
        error: impl Fn() -> Invalid,
    ) {
        if count::<Q>(world) > 0 {
            for entity in &mut world.query::<With<Entity, Q>>() {
                self.add(Fault { entity, component, error: error() });
            }
        }
    }

    /// Passes on the faults that the last step did not have.
    pub fn publish(&mut self, events: &mut Events) {
        let key = |fault: &Fault| (fault.entity, fault.error.field.clone());
        self.found.sort_by_cached_key(key);
        self.found.dedup_by_key(|fault| key(fault));
        let standing = self.found.iter().map(key).collect();
        let is_new = |fault: &Fault| self.standing.binary_search(&key(fault)).is_err();
        events.faults.extend(self.found.drain(..).filter(is_new));
        self.standing = standing;
    }
}
