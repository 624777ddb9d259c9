//! A loaded scene: a world, its simulation, and its names and script.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use limpet2d::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::builtin::hills;
use crate::format::SceneFile;
use crate::parse::{Source, Syntax, check_version, from_value};
use crate::script::Cue;
use crate::{MapOptions, SceneError, build, level, text};

pub const DEFAULT_STEPS: u64 = 600;
const MAX_SNAPSHOT_BYTES: u64 = 8 << 30;

/// What a scene has besides its entities.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SceneInfo {
    pub steps: u64,
    pub entities: BTreeMap<String, Entity>,
    pub names: BTreeMap<Entity, String>,
    /// In order of their steps.
    pub cues: Vec<Cue>,
}

impl SceneInfo {
    pub fn name(&mut self, name: &str, entity: Entity) {
        self.entities.insert(name.into(), entity).and_then(|earlier| self.names.remove(&earlier));
        self.names.insert(entity, name.into());
    }
}

/// The [`SceneInfo`] is kept on an entity of its own too, so that saved files hold it.
#[derive(Clone, Serialize, Deserialize)]
struct StoredInfo(Arc<SceneInfo>);

/// A world that is ready to be stepped.
#[non_exhaustive]
pub struct Scene {
    /// Its entities.
    pub world: World,
    /// Its simulation. Step it through [`Scene::step`], so that the script runs.
    pub simulation: Simulation,
    /// What the loader passed over or approximated.
    pub warnings: Vec<String>,
    /// The files that it was read from: the scene, and its maps, tilesets and templates.
    pub files: Vec<PathBuf>,
    info: Arc<SceneInfo>,
}

impl Scene {
    pub(crate) fn assemble(mut world: World, mut simulation: Simulation, info: SceneInfo) -> Self {
        let info = Arc::new(info);
        simulation.register_named::<StoredInfo>("limpet2d.Scene");
        world.spawn((StoredInfo(info.clone()),));
        Self { world, simulation, warnings: Vec::new(), files: Vec::new(), info }
    }

    /// A scene with no names and no script.
    pub fn new(world: World, simulation: Simulation) -> Self {
        Self::assemble(
            world,
            simulation,
            SceneInfo { steps: DEFAULT_STEPS, ..SceneInfo::default() },
        )
    }

    /// Loads a `.json` or `.toml` scene, or a `.tmx`, `.tmj` or `.json` map from Tiled. With any other
    /// extension, the file's first character decides.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        Self::load_with(path, &MapOptions::default())
    }

    /// As [`load`](Self::load), with the scale of a map, or of those that a scene includes without
    /// giving one.
    pub fn load_scaled(path: impl AsRef<Path>, pixels_per_metre: f32) -> Result<Self, SceneError> {
        Self::load_with(
            path,
            &MapOptions { pixels_per_metre: Some(pixels_per_metre), ..MapOptions::default() },
        )
    }

    /// As [`load`](Self::load), with options for a map, or for each that a scene includes.
    pub fn load_with(path: impl AsRef<Path>, options: &MapOptions) -> Result<Self, SceneError> {
        options.pixels_per_metre.map(level::checked_scale).transpose()?;
        Self::from_file(path.as_ref(), options).map_err(|error| error.in_file(path.as_ref()))
    }

    /// Reads a scene from JSON, which may have comments and trailing commas. Its maps are found
    /// from the current folder.
    pub fn from_json(text: &str) -> Result<Self, SceneError> {
        let source = Source::new(text.trim_start_matches('\u{feff}').into(), Syntax::Json)?;
        source.build(&source.parse()?, Path::new(""), &MapOptions::default())
    }

    /// Reads a scene from TOML. Its maps are found from the current folder.
    pub fn from_toml(text: &str) -> Result<Self, SceneError> {
        let source = Source::new(text.trim_start_matches('\u{feff}').into(), Syntax::Toml)?;
        source.build(&source.parse()?, Path::new(""), &MapOptions::default())
    }

    fn from_file(path: &Path, options: &MapOptions) -> Result<Self, SceneError> {
        let Some((source, file)) = read(path)? else { return level::scene(path, options) };
        let mut scene = source.build(&file, path.parent().unwrap_or(Path::new("")), options)?;
        scene.files.insert(0, path.into());
        Ok(scene)
    }

    /// The tables of a scene file, or `None` for a map. It serves the bindings, and may change.
    #[doc(hidden)]
    pub fn tables_in(path: &Path) -> Result<Option<Value>, SceneError> {
        let tables = || read(path)?.map(|(source, _)| source.tables()).transpose();
        tables().map_err(|error| error.in_file(path))
    }

    /// Builds a scene whose maps and pictures are found from `folder`. It serves the bindings, and may change.
    #[doc(hidden)]
    pub fn from_tables(tables: &Value, folder: &Path) -> Result<Self, SceneError> {
        let file: SceneFile = from_value(tables)?;
        check_version(file.version)?;
        build::scene(&file, folder, &MapOptions::default())
    }

    /// Goes on from a file that holds the bytes of [`Simulation::save`].
    pub fn resume(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        let file = text::open(path.as_ref(), MAX_SNAPSHOT_BYTES);
        file.and_then(Self::from_snapshot).map_err(|error| error.in_file(path.as_ref()))
    }

    /// Goes on from the bytes of [`Simulation::save`].
    pub fn from_snapshot(bytes: impl Read) -> Result<Self, SceneError> {
        let mut scene = Self::new(World::new(), Simulation::default());
        hills::register(&mut scene.simulation);
        let loaded = scene.simulation.load_from(&mut scene.world, bytes.take(MAX_SNAPSHOT_BYTES));
        loaded.map_err(|error| SceneError::new("", format!("cannot be resumed: {error}")))?;
        if let Some(stored) = scene.world.query_mut::<&StoredInfo>().into_iter().next() {
            scene.info = stored.0.clone();
        }
        hills::resume(&mut scene);
        Ok(scene)
    }

    /// Lends out the world and the [`SceneInfo`], and keeps the world's copy of that in step.
    pub(crate) fn edit<R>(&mut self, edit: impl FnOnce(&mut World, &mut SceneInfo) -> R) -> R {
        let store = |world: &mut World, info: &Arc<SceneInfo>| {
            world.query_mut::<&mut StoredInfo>().into_iter().for_each(|old| old.0 = info.clone());
        };
        // With the world's share gone, it is copied only if a snapshot holds it too.
        store(&mut self.world, &Arc::default());
        let result = edit(&mut self.world, Arc::make_mut(&mut self.info));
        store(&mut self.world, &self.info);
        result
    }

    /// The JSON Schema of scene files, for editors.
    pub fn schema() -> String {
        format!("{:#}\n", schemars::schema_for!(SceneFile).as_value())
    }

    /// Chooses the threads that it runs on.
    #[must_use]
    pub fn with_threads(self, threads: Threads) -> Self {
        Self { simulation: self.simulation.with_threads(threads), ..self }
    }

    /// Runs the script's entries for the next step, and takes it.
    pub fn step(&mut self) {
        let (step, cues) = (self.simulation.steps() + 1, &self.info.cues);
        let due = cues[cues.partition_point(|cue| cue.step < step)..]
            .iter()
            .take_while(|cue| cue.step == step);
        due.for_each(|cue| cue.run(&mut self.world, &mut self.simulation));
        self.simulation.step(&mut self.world);
    }

    /// How many steps the scene asks to be run for.
    pub fn planned_steps(&self) -> u64 {
        self.info.steps
    }

    /// The entity of a name. It may have been despawned since.
    pub fn entity(&self, name: &str) -> Option<Entity> {
        self.info.entities.get(name).copied()
    }

    /// An entity's name, even after it has been despawned.
    pub fn name(&self, entity: Entity) -> Option<&str> {
        self.info.names.get(&entity).map(String::as_str)
    }

    /// Every name with its entity, in the order of the names.
    pub fn named(&self) -> impl Iterator<Item = (&str, Entity)> {
        self.info.entities.iter().map(|(name, &entity)| (name.as_str(), entity))
    }
}

/// Parses a scene file, unless it is a map.
fn read(path: &Path) -> Result<Option<(Source, SceneFile)>, SceneError> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let syntax = match extension.to_str() {
        Some("tmx" | "tmj") => return Ok(None),
        Some("toml") => Some(Syntax::Toml),
        Some("json") => Some(Syntax::Json),
        _ => None,
    };
    let text = text::read(path, syntax.unwrap_or(Syntax::Json).max_bytes())?;
    let syntax = match (syntax, text.trim_start().chars().next()) {
        (Some(syntax), _) => syntax,
        (None, Some('<')) => return Ok(None),
        (None, Some('{' | '/')) => Syntax::Json,
        (None, _) => Syntax::Toml,
    };
    let source = Source::new(text, syntax)?;
    match source.parse() {
        Err(_) if source.is_from_tiled() => Ok(None),
        file => Ok(Some((source, file?))),
    }
}

impl Source {
    fn build(
        &self,
        file: &SceneFile,
        folder: &Path,
        options: &MapOptions,
    ) -> Result<Scene, SceneError> {
        build::scene(file, folder, options).map_err(|error| self.locate(error))
    }
}
