//! `limpet2d view`, and the program with no arguments.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use limpet2d_viewer::{Playground, WindowError};

use crate::render::Size;
use crate::source::{self, MapFlags, ThreadCount};
use crate::{output, run};

const BATTLE: &str = "battle";

#[derive(clap::Args, Default)]
pub struct Options {
    /// A scene file, which is reloaded when it is saved, or the name of a built-in scene
    #[arg(default_value = BATTLE)]
    scene: PathBuf,
    /// The size of the window at first
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value_t)]
    size: Size,
    #[command(flatten)]
    threads: ThreadCount,
    #[command(flatten)]
    maps: MapFlags,
}

pub fn view(options: &Options) -> Result<ExitCode> {
    match prepare(options)?.run(options.size.width, options.size.height) {
        Ok(()) => Ok(ExitCode::SUCCESS),
        Err(error @ WindowError::Open(_)) => {
            bail!("{error}; `limpet2d run` and `limpet2d render` need no display")
        }
        Err(error) => Err(error.into()),
    }
}

/// Opens the built-in battle, or runs it headless if there is no display.
pub fn battle() -> Result<ExitCode> {
    let options = Options { scene: BATTLE.into(), ..Options::default() };
    match prepare(&options)?.run(options.size.width, options.size.height) {
        Ok(()) => Ok(ExitCode::SUCCESS),
        Err(error @ WindowError::Open(_)) => {
            output::note(&format!("no display, so the battle runs headless ({error})"));
            let mut headless = run::Options::default();
            headless.scene = Some(options.scene);
            run::run(&headless)
        }
        Err(error) => Err(error.into()),
    }
}

fn prepare(options: &Options) -> Result<Playground> {
    let (path, maps) = (options.scene.clone(), options.maps.clone());
    let scene = source::open(&path, &maps)?.with_threads(options.threads.start()?);
    let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
    let playground = Playground::new(name, scene);
    if !path.is_file() {
        return Ok(playground);
    }
    Ok(playground.reloading(path.clone(), move || {
        source::open(&path, &maps).map_err(|error| {
            output::note(&format!("error: {error:#}"));
            format!("{error:#}")
        })
    }))
}
