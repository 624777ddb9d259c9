//! Snapshots, files and the hash.

use std::io::Read;

use hecs::{Component, World};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::simulation::Simulation;
use crate::engine::tuning::Tuning;
use crate::format::{self, Durable, Engine, Kind, Snapshot, SnapshotError, WorldCopy, file};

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

    /// Leaves your component `T` out of snapshots and files, as suits a texture's handle. An entity that
    /// is alive both before and after a [restore](Self::restore) keeps the `T` that it has.
    pub fn exclude<T: Component>(&mut self) {
        self.registry.exclude::<T>();
    }

    /// [Excludes](Self::exclude) every component that is not registered, including those whose types
    /// you cannot name, such as what [`hecs::ChangeTracker`] adds.
    pub fn exclude_unregistered(&mut self) {
        self.registry.excludes_rest = true;
    }

    /// Adds your component `T` to the [hash](Self::hash), under `name`. Equal values must serialise
    /// alike, which a `HashMap` does not.
    pub fn include_in_hash<T: Component + Serialize>(&mut self, name: &'static str) {
        self.registry.include_in_hash::<T>(name);
    }

    /// A hash of the settings, of every built-in component and those [included](Self::include_in_hash),
    /// and of sleep, contacts, attachments and rope paths. Runs that agree bit for bit have the same
    /// hash, on any machine and with any number of threads.
    pub fn hash(&self, world: &World) -> u64 {
        format::hash(
            world,
            &Durable::of(&self.settings, self.mechanics, &self.state, None),
            &self.registry,
        )
    }

    /// Copies the simulation and `world`. Every component in it must be ours, registered or excluded.
    pub fn snapshot(&self, world: &World) -> Result<Snapshot, SnapshotError> {
        let world = WorldCopy::of(world, &self.registry)?;
        Ok(Snapshot {
            world,
            engine: Engine {
                settings: self.settings,
                mechanics: self.mechanics,
                state: self.state.clone(),
            },
        })
    }

    /// Replaces `world` and the simulation's state with a snapshot's. Entity ids, events and hashes
    /// then go on exactly as they did after it was taken.
    pub fn restore(&mut self, world: &mut World, snapshot: &Snapshot) {
        let old = std::mem::replace(world, snapshot.world.build());
        format::carry_over(old, world, &self.registry);
        let Engine { settings, mechanics, state } = snapshot.engine.clone();
        self.settings = settings.with_simd(self.settings.simd);
        (self.tuning, self.mechanics, self.state) = (Tuning::new(&self.settings), mechanics, state);
        self.state.bodies.parts.use_level(self.tuning.level);
        self.scratch.forget();
        self.report.events.clear();
        self.pacing.gathered = false;
    }

    /// A snapshot as the contents of a versioned file.
    pub fn save(&self, world: &World) -> Result<Vec<u8>, SnapshotError> {
        file::encode(&self.snapshot(world)?, world, &self.registry)
    }

    /// Restores what [`save`](Self::save) wrote. The build that wrote it goes on bit for bit, and a later
    /// one from the same state. The checksum catches damage, but not a file that was forged to pass it,
    /// so load only files that you trust.
    pub fn load(&mut self, world: &mut World, bytes: &[u8]) -> Result<(), SnapshotError> {
        self.restore(world, &file::decode(bytes, &self.registry, file::LAYOUT)?);
        Ok(())
    }

    /// As [`load`](Self::load), from a file or a stream. It checks the header before it reads on, and
    /// stops at the end of the snapshot.
    pub fn load_from(&mut self, world: &mut World, reader: impl Read) -> Result<(), SnapshotError> {
        self.load(world, &file::read(reader)?)
    }
}
