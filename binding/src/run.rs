//! A scene, with the counts and times of its steps.

use std::path::Path;

use limpet2d::hecs::EntityRef;
use limpet2d::prelude::*;
use limpet2d_scene::{Scene, built_in_scenes};
use serde_json::Value;
use web_time::Instant;

use crate::error::lookup;
use crate::timings::{Frame, Timings};
use crate::{Error, Result, Tally, state};

/// An entity, with its generation, so that one that has gone is never taken for another. 0 is none.
pub type Id = u64;

/// An entity's id.
pub fn id(entity: Entity) -> Id {
    entity.to_bits().get()
}

/// Loads a file, or else the built-in scene of that name.
pub fn open(scene: &Path) -> Result<Scene> {
    if scene.is_file() || scene.extension().is_some() || scene.components().count() != 1 {
        return Ok(Scene::load(scene)?);
    }
    let name = scene.to_string_lossy();
    Ok(lookup("file or built-in scene", &name, built_in_scenes(), |scene| scene.name())?.build())
}

/// A scene that is being stepped.
pub struct Run {
    pub(crate) scene: Scene,
    pub(crate) timings: Timings,
    /// Its steps and events so far. A snapshot does not hold them.
    pub tally: Tally,
    /// Whether the world may have changed since the simulation last read it.
    pub(crate) edited: bool,
}

impl Run {
    /// Starts a scene that has just been built.
    pub fn new(mut scene: Scene) -> Self {
        scene.simulation.prepare(&mut scene.world);
        Self { edited: false, ..Self::resumed(scene) }
    }

    /// Goes on with a scene that came from a snapshot.
    pub fn resumed(scene: Scene) -> Self {
        Self { scene, timings: Timings::default(), tally: Tally::default(), edited: true }
    }

    /// The scene.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The scene, to change.
    pub fn scene_mut(&mut self) -> &mut Scene {
        self.edited = true;
        &mut self.scene
    }

    /// Takes a step. Take many inside [`Threads::install`], which saves waking the pool for each.
    pub fn step(&mut self) {
        let start = Instant::now();
        self.scene.step();
        self.timings.add(&Frame::of(start.elapsed(), self.scene.simulation.profile()));
        self.tally.add(&self.scene);
        self.edited = false;
    }

    /// How many steps this run has taken.
    pub fn steps(&self) -> u64 {
        self.tally.steps
    }

    /// The times of those steps.
    pub fn timings(&self) -> &Timings {
        &self.timings
    }

    /// What its steps have shown to be wrong with the scene since the last call: at most 10 lines in a run.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.tally.warnings)
    }

    /// The contents of a snapshot file.
    pub fn save(&self) -> Result<Vec<u8>> {
        Ok(self.scene.simulation.save(&self.scene.world)?)
    }

    /// The entity of an id, which must still be there.
    pub fn entity(&self, id: Id) -> Result<Entity> {
        Ok(self.thing(id)?.entity())
    }

    /// Its components.
    pub(crate) fn thing(&self, id: Id) -> Result<EntityRef<'_>> {
        let found = Entity::from_bits(id).and_then(|entity| self.scene.world.entity(entity).ok());
        found.ok_or_else(|| {
            Error::Missing(format!("nothing has the id {id}: it may have been removed"))
        })
    }

    /// The id of a name. It may have been removed since.
    pub fn id_of(&self, name: &str) -> Result<Id> {
        let entity = self.scene.entity(name);
        entity.map(id).ok_or_else(|| Error::Missing(format!("nothing is named {name:?}")))
    }

    /// The name of an id, even after it has been removed.
    pub fn name_of(&self, id: Id) -> Option<&str> {
        self.scene.name(Entity::from_bits(id)?)
    }

    /// One thing as the report has it, or null if it has been removed.
    pub fn state(&self, id: Id) -> Value {
        Entity::from_bits(id)
            .and_then(|entity| state::describe(&self.scene, entity))
            .unwrap_or_default()
    }
}
