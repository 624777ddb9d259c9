//! What snapshots and the hash do with each type of component.

use std::any::{Any, TypeId};
use std::sync::Arc;

use hecs::{Archetype, ColumnBatchBuilder, ColumnBatchType, Component, Entity, World};
use limpet2d_core::{
    Ballistics, Character, Collider, Crater, Debris, Emitter, Explosive, Joint, MineState,
    MineTimer, Projectile, RigidBody, RopeAnchors, Transform,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::codec::Codec;
use super::hash::Digest;
use super::records::Stored;

/// A `Vec` of one component.
pub type Values = Arc<dyn Any + Send + Sync>;

pub fn values_of<T: Component>(values: &Values) -> &[T] {
    values.downcast_ref::<Vec<T>>().map_or(&[], Vec::as_slice)
}

/// What can be done with the columns of one component type.
#[derive(Clone, Copy)]
pub struct Kind {
    pub id: TypeId,
    pub type_name: &'static str,
    pub copy: fn(&Archetype) -> Values,
    pub declare: fn(&mut ColumnBatchType),
    pub fill: fn(&Values, &ColumnBatchBuilder),
    pub remove: fn(&mut World, Entity),
    /// Its name in files, and how it is written there.
    pub codec: Option<(&'static str, Codec)>,
    /// The name that it has at first, if it is one of ours.
    pub built_in: Option<&'static str>,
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
            remove: |world, entity| _ = world.remove_one::<T>(entity),
            codec: None,
            built_in: None,
        }
    }

    pub fn saved<T: Component + Clone + Serialize + DeserializeOwned>(name: &'static str) -> Self {
        Self { codec: Some((name, Codec::of_user::<T>())), ..Self::in_memory::<T>() }
    }
}

/// Moves a component from the entities of one world to those of another that have the same handles.
type Transfer = fn(&mut World, &mut World);
/// Adds every component of one type to a hash, under a name.
type Hasher = fn(&World, &str, &mut Digest);

pub struct Registry {
    /// The types that snapshots hold.
    pub kinds: Vec<Kind>,
    /// Those that they leave out.
    pub excluded: Vec<(TypeId, Transfer)>,
    /// Any other is left out too, instead of being an error.
    pub excludes_rest: bool,
    pub hashed: Vec<(TypeId, &'static str, Hasher)>,
}

impl Default for Registry {
    fn default() -> Self {
        let mut registry = Self {
            kinds: Vec::new(),
            excluded: Vec::new(),
            excludes_rest: false,
            hashed: Vec::new(),
        };
        registry.add_built_in::<Transform>("limpet2d.Transform");
        registry.add_built_in::<RigidBody>("limpet2d.RigidBody");
        registry.add_built_in::<Collider>("limpet2d.Collider");
        registry.add_built_in::<Projectile>("limpet2d.Projectile");
        registry.add_built_in::<MineState>("limpet2d.MineState");
        registry.add_built_in::<RopeAnchors>("limpet2d.RopeAnchors");
        registry.add_built_in::<Joint>("limpet2d.Joint");
        registry.add_built_in::<Emitter>("limpet2d.Emitter");
        registry.add_built_in::<Explosive>("limpet2d.Explosive");
        registry.add_built_in::<Ballistics>("limpet2d.Ballistics");
        registry.add_built_in::<MineTimer>("limpet2d.MineTimer");
        registry.add_built_in::<Crater>("limpet2d.Crater");
        registry.add_built_in::<Debris>("limpet2d.Debris");
        registry.add_built_in::<Character>("limpet2d.Character");
        registry
    }
}

impl Registry {
    fn add_built_in<T: Component + Clone + Stored + Serialize + DeserializeOwned>(
        &mut self,
        name: &'static str,
    ) {
        self.kinds.push(Kind {
            codec: Some((name, Codec::of_built_in::<T>())),
            built_in: Some(name),
            ..Kind::in_memory::<T>()
        });
        self.hashed.push((TypeId::of::<T>(), name, |world, name, digest| {
            world
                .query::<(Entity, &T)>()
                .iter()
                .for_each(|(entity, value)| digest.add(name, &(entity, value.canonical())));
        }));
    }

    /// A type that it has keeps its name unless it is given another, and one of ours its codec.
    pub fn add(&mut self, kind: Kind) {
        self.excluded.retain(|(id, _)| *id != kind.id);
        match self.kinds.iter_mut().find(|known| known.id == kind.id) {
            Some(Kind { codec: Some((name, _)), .. }) => {
                *name = kind.codec.map_or(name, |(new, _)| new)
            }
            Some(known) => *known = kind,
            None => self.kinds.push(kind),
        }
    }

    pub fn exclude<T: Component>(&mut self) {
        self.excluded.retain(|(id, _)| *id != TypeId::of::<T>());
        self.excluded.push((TypeId::of::<T>(), |old, new| {
            let owners: Vec<Entity> = old.query_mut::<Entity>().with::<&T>().into_iter().collect();
            for entity in owners {
                _ = old.remove_one::<T>(entity).map(|value| new.insert_one(entity, value));
            }
        }));
    }

    pub fn include_in_hash<T: Component + Serialize>(&mut self, name: &'static str) {
        if self.hashed.iter().all(|(id, ..)| *id != TypeId::of::<T>()) {
            self.hashed.push((TypeId::of::<T>(), name, |world, name, digest| {
                world.query::<(Entity, &T)>().iter().for_each(|owned| digest.add_any(name, &owned));
            }));
        }
    }

    pub fn is_excluded(&self, id: TypeId) -> bool {
        self.excluded.iter().any(|(excluded, _)| *excluded == id)
    }

    /// Those of an archetype's types that snapshots hold.
    pub fn kinds_of(&self, archetype: &Archetype) -> impl Iterator<Item = &Kind> {
        self.kinds
            .iter()
            .filter(|kind| archetype.has_dynamic(kind.id) && !self.is_excluded(kind.id))
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = &Kind> {
        self.kinds.iter().filter(move |kind| kind.codec.is_some_and(|(own, _)| own == name))
    }
}
