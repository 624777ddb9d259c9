//! What the commands share: finding a scene, choosing threads, and stopping at Ctrl-C.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, bail};
use limpet2d::Threads;
use limpet2d_scene::{MapOptions, Scene, built_in_scenes};

use crate::output;

/// The shell's status for a program that Ctrl-C stopped.
pub const INTERRUPTED: u8 = 130;

/// As [`load`], and prints the scene's warnings.
pub fn open(scene: &Path, maps: &MapFlags) -> Result<Scene> {
    let scene = load(scene, maps)?;
    scene.warnings.iter().for_each(|warning| output::note(&format!("warning: {warning}")));
    Ok(scene)
}

/// Loads a file, or else the built-in scene of that name.
pub fn load(scene: &Path, maps: &MapFlags) -> Result<Scene> {
    let built_in = built_in_scenes()
        .iter()
        .find(|built_in| scene == Path::new(built_in.name()) && !scene.is_file());
    let bare_word = scene.extension().is_none() && scene.components().count() == 1;
    match built_in {
        Some(_) if maps.pixels_per_metre.is_some() => {
            bail!("--pixels-per-metre does not apply to a built-in scene")
        }
        Some(_) if *maps != MapFlags::default() => {
            bail!("the --solid flags do not apply to a built-in scene")
        }
        Some(built_in) => Ok(built_in.build()),
        None if bare_word && !scene.exists() => bail!(
            "{}: is neither a file nor a built-in scene; `limpet2d scenes` lists those",
            scene.display()
        ),
        None => Ok(Scene::load_with(scene, &maps.options())?),
    }
}

/// A line for each built-in scene.
pub fn list_built_in() -> String {
    built_in_scenes()
        .iter()
        .map(|scene| format!("{:<12} {}\n", scene.name(), scene.summary()))
        .collect()
}

/// The flags that say how to read a Tiled map.
#[derive(clap::Args, Clone, Debug, Default, PartialEq)]
#[group(id = "maps")]
pub struct MapFlags {
    /// The scale of a Tiled map [default: the map's own, or else a metre to a tile]
    #[arg(long, alias = "pixels-per-meter", value_name = "PIXELS")]
    pixels_per_metre: Option<f32>,
    /// A layer or group of the map that is solid; may be repeated
    #[arg(long, value_name = "NAME")]
    solid_layer: Vec<String>,
    /// A class of tiles, objects or layers that is solid; may be repeated
    #[arg(long, value_name = "CLASS")]
    solid_class: Vec<String>,
    /// A property that marks what is solid, such as collides or type=wall; may be repeated
    #[arg(long, value_name = "NAME[=VALUE]")]
    solid_property: Vec<String>,
}

impl MapFlags {
    fn options(&self) -> MapOptions {
        let (mut options, flags) = (MapOptions::default(), self.clone());
        options.pixels_per_metre = flags.pixels_per_metre;
        options.solid_layers = flags.solid_layer;
        options.solid_classes = flags.solid_class;
        options.solid_properties = flags.solid_property;
        options
    }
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
