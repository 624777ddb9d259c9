//! What a step tells the user, and what it leaves to be removed from their world.

use hecs::Entity;
use limpet2d_core::{BreakCause, Invalid};

use crate::engine::events::{Broke, Events, Fault};

/// The components that can break.
#[derive(Clone, Copy, Debug)]
pub enum Breakable {
    Joint,
    Rope,
}

#[derive(Default)]
pub struct Report {
    pub events: Events,
    /// Everything that is set aside in this step, whether or not that is news.
    pub faults: Vec<Fault>,
    /// Entities to despawn.
    pub removals: Vec<Entity>,
    pub snapped: Vec<(Entity, Breakable)>,
}

/// Turns the result of a component's `validate` into one that names the entity.
#[inline]
pub fn blame<T>(
    entity: Entity,
    component: &'static str,
    checked: Result<T, Invalid>,
) -> Result<T, Fault> {
    checked.map_err(|error| Fault { entity, component, error })
}

impl Report {
    /// Breaks the joint or rope of an entity.
    pub fn snap(&mut self, entity: Entity, component: Breakable, cause: BreakCause) {
        self.events.broken.push(Broke { entity, cause });
        self.snapped.push((entity, component));
    }

    /// Passes on the faults that are not among those `standing` from the last step, by entity and
    /// field, and replaces those.
    pub fn publish_faults(&mut self, standing: &mut Vec<(Entity, String)>) {
        let key = |fault: &Fault| (fault.entity, fault.error.field.clone());
        self.faults.sort_by_cached_key(key);
        self.faults.dedup_by_key(|fault| key(fault));
        let old = std::mem::replace(standing, self.faults.iter().map(key).collect());
        let is_new = |fault: &Fault| old.binary_search(&key(fault)).is_err();
        self.events.faults.extend(self.faults.drain(..).filter(is_new));
    }
}
