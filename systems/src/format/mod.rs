//! Snapshots of a simulation and its world, for rollback and for files.
//!
//! A file has an exact part, from which the build that wrote it goes on bit for bit, and a durable
//! part, from which any later one rebuilds. The hash is that of the durable part.

mod codec;
mod durable;
pub mod file;
mod hash;
mod rebuild;
mod records;
mod registry;
mod v1;
mod world;

pub use durable::Durable;
pub use hash::hash;
use hecs::Entity;
use limpet2d_core::Settings;
pub use registry::{Kind, Registry};
use serde::{Deserialize, Serialize};
pub use world::{WorldCopy, carry_over};

use crate::engine::schedule::{Mechanics, State};

/// Why a snapshot could not be taken, saved or loaded. The world is then as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SnapshotError {
    /// This entity has a component that a restore would lose.
    #[error(
        "entity {0:?} has a component that is not registered with `Simulation::register`, nor left out \
         with `Simulation::exclude`. To find it, see what is added to that entity, or compare \
         `world.entity(entity)?.component_types()` with `TypeId::of` your types. If it is another \
         crate's, such as that of hecs's `ChangeTracker`, call `Simulation::exclude_unregistered`"
    )]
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
    /// Reading it failed, for the reason given.
    #[error("it cannot be read: {0}")]
    Unreadable(String),
}

/// All of a simulation that a snapshot holds.
#[derive(Clone, Serialize, Deserialize)]
pub struct Engine {
    pub settings: Settings,
    pub mechanics: Mechanics,
    pub state: State,
}

/// A copy of a simulation and its whole world. Threads, systems, registrations and the time that
/// [`Simulation::advance`](crate::Simulation::advance) carries over are not part of it.
#[derive(Clone)]
pub struct Snapshot {
    pub(crate) world: WorldCopy,
    pub(crate) engine: Engine,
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
