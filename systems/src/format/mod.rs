//! Snapshots of a simulation and its world, for rollback and for files.

mod columns;
mod file;

pub use columns::Registry;
use columns::{Kind, WorldCopy};
use hecs::{Component, Entity, World};
use limpet2d_core::Settings;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Simulation;
use crate::api::simulation::Mechanics;
use crate::engine::faults::Faults;
use crate::engine::schedule::State;
use crate::engine::tuning::Tuning;

/// Why a snapshot could not be taken, saved or loaded. The world is then as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SnapshotError {
    /// This entity has a component that a restore would lose.
    #[error("entity {0:?} has a component that is not registered with `Simulation::register`")]
    UnregisteredComponent(Entity),
    /// A component cannot be written to a file.
    #[error("`{component}` cannot be saved: {reason}")]
    Unsavable {
        /// Its type.
        component: &'static str,
        /// Why not.
        reason: String,
    },
    /// The file holds a component of this name, and none is registered under it.
    #[error(
        "it holds the component `{0}`, which is not registered with `Simulation::register_named`"
    )]
    UnknownComponent(String),
    /// The bytes are something else.
    #[error("it is not a Limpet2D snapshot")]
    NotASnapshot,
    /// A later version of Limpet2D wrote the file.
    #[error("it is a version {found} snapshot, and this build reads up to version {supported}")]
    Newer {
        /// The file's version.
        found: u32,
        /// The latest that this build reads.
        supported: u32,
    },
    /// The end of the file is missing.
    #[error("it is truncated: {found} bytes of {expected}")]
    Truncated {
        /// How many bytes it should have, at least.
        expected: u64,
        /// How many it has.
        found: u64,
    },
    /// The file has been damaged, in the way described.
    #[error("it is corrupt: {0}")]
    Corrupt(String),
}

#[derive(Clone, Serialize, Deserialize)]
struct Engine {
    settings: Settings,
    mechanics: Mechanics,
    state: State,
    faults: Faults,
}

/// A copy of a simulation and its whole world. Threads, systems, registrations and the time that
/// [`Simulation::advance`] carries over are not part of it.
#[derive(Clone)]
pub struct Snapshot {
    world: WorldCopy,
    engine: Engine,
}

impl Snapshot {
    /// How many steps had been taken.
    pub fn steps(&self) -> u64 {
        self.engine.state.steps
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Snapshot").field("steps", &self.steps()).finish_non_exhaustive()
    }
}

impl Simulation {
    /// Includes your component `T` in [snapshots](Self::snapshot).
    pub fn register<T: Component + Clone>(&mut self) {
        self.registry.add(Kind::in_memory::<T>());
    }

    /// Includes your component `T` in snapshots, and in [files](Self::save) under `name`.
    pub fn register_named<T: Component + Clone + Serialize + DeserializeOwned>(
        &mut self,
        name: &'static str,
    ) {
        self.registry.add(Kind::saved::<T>(name));
    }

    /// Copies the simulation and `world`. Every component in it must be ours or registered.
    pub fn snapshot(&self, world: &World) -> Result<Snapshot, SnapshotError> {
        let world = WorldCopy::of(world, &self.registry)?;
        let (state, faults) = (self.state.clone(), self.report.faults.clone());
        Ok(Snapshot {
            world,
            engine: Engine { settings: self.settings, mechanics: self.mechanics, state, faults },
        })
    }

    /// Replaces `world` and the simulation's state with a snapshot's. Entity ids, events and hashes
    /// then go on exactly as they did after it was taken.
    pub fn restore(&mut self, world: &mut World, snapshot: &Snapshot) {
        *world = snapshot.world.build();
        let Engine { settings, mechanics, state, faults } = snapshot.engine.clone();
        self.settings = settings.with_simd(self.settings.simd);
        self.tuning = Tuning::new(&self.settings);
        (self.mechanics, self.state, self.report.faults) = (mechanics, state, faults);
        self.state.bodies.parts.use_level(self.tuning.level);
        self.scratch.forget();
        self.report.events.clear();
        self.pacing.gathered = false;
    }

    /// A snapshot as the contents of a versioned file.
    pub fn save(&self, world: &World) -> Result<Vec<u8>, SnapshotError> {
        file::encode(&self.snapshot(world)?, &self.registry)
    }

    /// Restores what [`save`](Self::save) wrote. The checksum catches damage, but not a file that
    /// was forged to pass it, so load only files that you trust.
    pub fn load(&mut self, world: &mut World, bytes: &[u8]) -> Result<(), SnapshotError> {
        self.restore(world, &file::decode(bytes, &self.registry)?);

        Ok(())
    }
}
