//! Copies a `hecs::World` exactly: its ids, its free list, and the order of its storage.

use std::any::{Any, TypeId};
use std::sync::Arc;

use hecs::{Archetype, ColumnBatchBuilder, ColumnBatchType, Component, Entity, World};
use limpet2d_core::{
    Collider, Emitter, Joint, MineState, Projectile, RigidBody, RopeAnchors, Transform,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::SnapshotError;

/// A `Vec` of one component.
pub type Values = Arc<dyn Any + Send + Sync>;

/// How a column is written to a file and read from one.
#[derive(Clone, Copy)]
pub struct Codec {
    pub name: &'static str,
    pub encode: fn(&Values) -> postcard::Result<Vec<u8>>,
    /// Fails unless there are that many values.
    pub decode: fn(&[u8], usize) -> Option<Values>,
}

/// What can be done with the columns of one component type.
#[derive(Clone, Copy)]
pub struct Kind {
    id: TypeId,
    pub type_name: &'static str,
    copy: fn(&Archetype) -> Values,
    declare: fn(&mut ColumnBatchType),
    fill: fn(&Values, &ColumnBatchBuilder),
    pub codec: Option<Codec>,
}

fn values_of<T: Component>(values: &Values) -> &[T] {
    values.downcast_ref::<Vec<T>>().map_or(&[], Vec::as_slice)
}

impl Kind {
    pub fn in_memory<T: Component + Clone>() -> Self {
        Self {
            id: TypeId::of::<T>(),
            type_name: std::any::type_name::<T>(),
            copy: |archetype| {
                Arc::new(archetype.get::<&T>().map_or_else(Vec::new, |column| column.to_vec()))
            },
            declare: |types| _ = types.add::<T>(),
            fill: |values, batch| {
                if let Some(mut writer) = batch.writer::<T>() {
                    values_of::<T>(values).iter().for_each(|value| _ = writer.push(value.clone()));
                }
            },
            codec: None,
        }
    }

    pub fn saved<T: Component + Clone + Serialize + DeserializeOwned>(name: &'static str) -> Self {
        let codec = Codec {
            name,
            encode: |values| postcard::to_stdvec(values_of::<T>(values)),
            decode: |bytes, count| {
                // The count comes first, and is checked before anything is allocated for it.
                postcard::take_from_bytes::<usize>(bytes)
                    .ok()
                    .filter(|(stated, _)| *stated == count)?;
                let (values, rest) = postcard::take_from_bytes::<Vec<T>>(bytes).ok()?;
                rest.is_empty().then(|| Arc::new(values) as Values)
            },
        };
        Self { codec: Some(codec), ..Self::in_memory::<T>() }
    }
}

/// The component types that snapshots hold.
pub struct Registry(Vec<Kind>);

impl Default for Registry {
    fn default() -> Self {
        Self(vec![
            Kind::saved::<Transform>("limpet2d.Transform"),
            Kind::saved::<RigidBody>("limpet2d.RigidBody"),
            Kind::saved::<Collider>("limpet2d.Collider"),
            Kind::saved::<Projectile>("limpet2d.Projectile"),
            Kind::saved::<MineState>("limpet2d.MineState"),
            Kind::saved::<RopeAnchors>("limpet2d.RopeAnchors"),
            Kind::saved::<Joint>("limpet2d.Joint"),
            Kind::saved::<Emitter>("limpet2d.Emitter"),
        ])
    }
}

impl Registry {
    pub fn add(&mut self, kind: Kind) {
        match self.0.iter_mut().find(|known| known.id == kind.id) {
            Some(known) => known.codec = kind.codec.or(known.codec),
            None => self.0.push(kind),
        }
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = &Kind> {
        self.0.iter().filter(move |kind| kind.codec.is_some_and(|codec| codec.name == name))
    }
}

/// The entities that have one set of components.
#[derive(Clone)]
pub struct Group {
    pub entities: Vec<Entity>,
    pub columns: Vec<(Kind, Values)>,
}

#[derive(Clone)]
pub struct WorldCopy {
    /// Empty ones too: their order decides the order in which later entities are visited.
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
            let kinds = registry.0.iter().filter(|kind| archetype.has_dynamic(kind.id));
            let columns: Vec<_> = kinds.map(|kind| (*kind, (kind.copy)(archetype))).collect();
            if columns.len() == archetype.component_types().len() {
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
