//! Copies a `hecs::World` exactly: its ids, its free list, and the order of its storage.

use hecs::{ColumnBatchType, Entity, World};

use super::SnapshotError;
use super::registry::{Kind, Registry, Values};

/// The entities that have one set of components.
#[derive(Clone)]
pub struct Group {
    pub entities: Vec<Entity>,
    pub columns: Vec<(Kind, Values)>,
}

#[derive(Clone)]
pub struct WorldCopy {
    /// Empty ones too: their order decides that in which the user's queries visit later entities.
    pub groups: Vec<Group>,
    pub free: Vec<Entity>,
}

impl WorldCopy {
    pub fn of(world: &World, registry: &Registry) -> Result<Self, SnapshotError> {
        // A query visits the archetypes in order.
        let mut query = world.query::<Entity>();
        let mut all = query.iter();
        let mut groups = Vec::new();
        for archetype in world.archetypes() {
            let entities: Vec<Entity> = all.by_ref().take(archetype.len() as usize).collect();
            let columns: Vec<_> =
                registry.kinds_of(archetype).map(|kind| (*kind, (kind.copy)(archetype))).collect();
            let kept = archetype.component_types().filter(|&id| !registry.is_excluded(id));
            if registry.excludes_rest || columns.len() == kept.count() {
                groups.push(Group { entities, columns });
            } else if let Some(&entity) = entities.first() {
                return Err(SnapshotError::UnregisteredComponent(entity));
            }
        }
        Ok(Self { groups, free: world.freelist().collect() })
    }

    pub fn all_entities(&self) -> impl Iterator<Item = Entity> + Clone {
        self.groups.iter().flat_map(|group| &group.entities).chain(&self.free).copied()
    }

    pub fn build(&self) -> World {
        let mut world = World::new();
        // Claiming an id that is on the free list takes a search, so all are made alive first.
        let ids = self.all_entities().map(|entity| entity.id() + 1).max().unwrap_or(0);
        let placeholders: Vec<Entity> = world.reserve_entities(ids).collect();
        world.flush();
        for group in &self.groups {
            let mut types = ColumnBatchType::new();
            group.columns.iter().for_each(|(kind, _)| (kind.declare)(&mut types));
            let batch = types.into_batch(group.entities.len() as u32);
            group.columns.iter().for_each(|(kind, values)| (kind.fill)(values, &batch));
            if let Ok(batch) = batch.build() {
                world.spawn_column_batch_at(&group.entities, batch);
            }
        }
        self.free.iter().for_each(|entity| _ = world.despawn(placeholders[entity.id() as usize]));
        world.set_freelist(&self.free);
        world
    }
}

/// Moves what snapshots leave out from the entities of `old` to those of `new` with the same handles.
pub fn carry_over(mut old: World, new: &mut World, registry: &Registry) {
    registry.excluded.iter().for_each(|(_, transfer)| transfer(&mut old, new));
    if !registry.excludes_rest {
        return;
    }
    // Types with no name can be moved only all together, so the others are taken off first.
    let mut all = old.query_mut::<Entity>().into_iter().collect::<Vec<_>>().into_iter();
    let mut groups = Vec::new();
    for archetype in old.archetypes() {
        let entities: Vec<Entity> = all.by_ref().take(archetype.len() as usize).collect();
        let kinds: Vec<&Kind> = registry.kinds_of(archetype).collect();
        if kinds.len() < archetype.component_types().len() {
            groups.push((entities, kinds));
        }
    }
    for (entities, kinds) in groups {
        for entity in entities {
            kinds.iter().for_each(|kind| (kind.remove)(&mut old, entity));
            _ = old.take(entity).map(|rest| new.insert(entity, rest));
        }
    }
}
