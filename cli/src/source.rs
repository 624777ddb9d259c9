//! What the commands share: finding a scene, choosing threads, and stopping at Ctrl-C.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, bail};
use limpet2d::Threads;
use limpet2d_scene::{Scene, built_in_scenes};

use crate::output;

/// The shell's status for a program that Ctrl-C stopped.
pub const INTERRUPTED: u8 = 130;

/// Loads a file, or else the built-in scene of that name, and prints its warnings.
pub fn open(scene: &Path, scale: MapScale) -> Result<Scene> {
    let built_in = built_in_scenes()
        .iter()
        .find(|built_in| scene == Path::new(built_in.name()) && !scene.is_file());
    let bare_word = scene.extension().is_none() && scene.components().count() == 1;
    let scene = match (built_in, scale.pixels_per_metre) {
        (Some(built_in), None) => built_in.build(),
        (Some(_), Some(_)) => bail!("--pixels-per-metre does not apply to a built-in scene"),
        (None, _) if bare_word && !scene.exists() => bail!(
            "{}: is neither a file nor a built-in scene; `limpet2d scenes` lists those",
            scene.display()
        ),
        (None, Some(pixels)) => Scene::load_scaled(scene, pixels)?,
        (None, None) => Scene::load(scene)?,
    };
    scene.warnings.iter().for_each(|warning| output::note(&format!("warning: {warning}")));
    Ok(scene)
}

/// A line for each built-in scene.
pub fn list_built_in() -> String {
    built_in_scenes()
        .iter()
        .map(|scene| format!("{:<12} {}\n", scene.name(), scene.summary()))
        .collect()
}

/// The `--pixels-per-metre` flag.
#[derive(clap::Args, Clone, Copy, Debug, Default)]
pub struct MapScale {
    /// The scale of a Tiled map [default: the map's own, or else a metre to a tile]
    #[arg(long, alias = "pixels-per-meter", value_name = "PIXELS")]
    pub pixels_per_metre: Option<f32>,
}

/// The `--threads` flag.
#[derive(clap::Args, Clone, Copy, Debug, Default)]
pub struct ThreadCount {
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    pub threads: Option<u16>,
}

impl ThreadCount {
    pub fn start(self) -> Result<Threads> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Threads::new(self.threads.map_or(cores, usize::from)).context("cannot start the threads")
    }
}

/// Whether Ctrl-C has been pressed. A second press ends the program at once.
#[derive(Clone, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub fn watch() -> Self {
        let pressed = Self::default();
        let flag = pressed.0.clone();
        // Without a handler, Ctrl-C just ends the program.
        _ = ctrlc::set_handler(move || {
            if flag.swap(true, Ordering::Relaxed) {
                std::process::exit(INTERRUPTED.into());
            }
        });
        pressed
    }

    pub fn is_pressed(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
