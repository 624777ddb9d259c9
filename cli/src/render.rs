//! `limpet2d render`.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use limpet2d::glam::{Vec2, vec2};
use limpet2d_scene::Scene;
use limpet2d_viewer::{Gif, Overlay, Renderer};

use crate::output::{self, Replacement};
use crate::source::{self, INTERRUPTED, Interrupt, MapFlags, ThreadCount};

const MAX_SIDE: u16 = 8192;
const GIF_FRAMES_PER_SECOND: f32 = 20.0;
/// Over all of its frames. A GIF is made in memory.
const MAX_GIF_PIXELS: u64 = 1_000_000_000;

#[derive(clap::Args)]
pub struct Options {
    /// A scene file, or the name of a built-in scene
    scene: PathBuf,
    /// A .png of the last step, or an animated .gif
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// How many steps to take [default: the scene's `steps`]
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// The step at which a GIF starts [default: 0]
    #[arg(long, value_name = "N")]
    from: Option<u64>,
    /// The size of the picture
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value_t)]
    size: Size,
    /// The centre and width of the part of the world to draw [default: the whole scene at its start]
    #[arg(long, value_name = "X,Y,WIDTH", allow_hyphen_values = true, value_parser = parse_camera)]
    camera: Option<(Vec2, f32)>,
    /// What else to draw
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    show: Vec<Extra>,
    #[command(flatten)]
    threads: ThreadCount,
    #[command(flatten)]
    maps: MapFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Extra {
    Contacts,
    Bounds,
    Radii,
    Pivots,
    Sleep,
}

impl From<Extra> for Overlay {
    fn from(extra: Extra) -> Self {
        match extra {
            Extra::Contacts => Self::Contacts,
            Extra::Bounds => Self::Bounds,
            Extra::Radii => Self::Radii,
            Extra::Pivots => Self::Pivots,
            Extra::Sleep => Self::Sleep,
        }
    }
}

/// The `--size` flag, in pixels.
#[derive(Clone, Copy)]
pub struct Size {
    pub width: u16,
    pub height: u16,
}

impl Default for Size {
    fn default() -> Self {
        Self { width: 1280, height: 720 }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let side = |text: &str| text.parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
        text.split_once(['x', 'X'])
            .and_then(|(width, height)| Some(Self { width: side(width)?, height: side(height)? }))
            .ok_or_else(|| format!("expected a size such as 1280x720, from 1 to {MAX_SIDE} a side"))
    }
}

fn parse_camera(text: &str) -> Result<(Vec2, f32), &'static str> {
    let number = |text: &str| text.trim().parse().ok().filter(|value: &f32| value.is_finite());
    match text.split(',').map(number).collect::<Vec<_>>()[..] {
        [Some(x), Some(y), Some(width)] if width > 0.0 => Ok((vec2(x, y), width)),
        _ => Err("expected three numbers such as 0,5,40, of which the last is above 0"),
    }
}

fn is_gif(out: &Path) -> Result<bool> {
    match out.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("gif") => Ok(true),
        Some("png") => Ok(false),
        _ => bail!("cannot write {}: its name must end in .png or .gif", out.display()),
    }
}

pub fn render(options: &Options) -> Result<ExitCode> {
    let animated = is_gif(&options.out)?;
    ensure!(animated || options.from.is_none(), "--from applies only to a GIF");
    let scene = source::open(&options.scene, &options.maps)?;
    output::ensure_distinct(&[Some(&options.scene)], &[Some(&options.out)])?;
    let file = Replacement::prepare(&options.out)?;
    let steps = options.steps.unwrap_or(scene.planned_steps());
    let threads = options.threads.start()?;
    let mut shoot = Shoot::new(scene.with_threads(threads.clone()), options);
    let bytes = threads.install(|| match animated {
        true => shoot.gif(options.from.unwrap_or(0), steps),
        false => shoot.png(steps),
    })?;
    let Some(bytes) = bytes else {
        output::note(&format!("interrupted, so {} was not written", options.out.display()));
        return Ok(ExitCode::from(INTERRUPTED));
    };
    file.commit(&bytes)?;
    Ok(ExitCode::SUCCESS)
}

/// A scene before the camera. What it makes is `None` after Ctrl-C.
struct Shoot {
    scene: Scene,
    renderer: Renderer,
    interrupt: Interrupt,
}

impl Shoot {
    fn new(scene: Scene, options: &Options) -> Self {
        let mut renderer = Renderer::new(options.size.width, options.size.height);
        match options.camera {
            Some((center, width)) => renderer.look_at(center, width),
            None => renderer.fit(&scene.world, &scene.simulation),
        }
        renderer.highlight(scene.entity("player"));
        options.show.iter().for_each(|&extra| renderer.show(extra.into(), true));
        Self { scene, renderer, interrupt: Interrupt::watch() }
    }

    fn draw_at(&mut self, step: u64) -> Option<&Renderer> {
        while self.scene.simulation.steps() < step && !self.interrupt.is_pressed() {
            self.scene.step();
            self.renderer.observe(&self.scene.simulation);
        }
        self.renderer.draw(&self.scene.world, &self.scene.simulation);
        (!self.interrupt.is_pressed()).then_some(&self.renderer)
    }

    fn png(&mut self, step: u64) -> Result<Option<Vec<u8>>> {
        Ok(self.draw_at(step).map(Renderer::png).transpose()?)
    }

    fn gif(&mut self, first: u64, last: u64) -> Result<Option<Vec<u8>>> {
        ensure!(first <= last, "--from is {first}, which is after the last step, {last}");
        let hz = self.scene.simulation.settings().hz;
        let stride = (hz / GIF_FRAMES_PER_SECOND).round().max(1.0);
        let frames = ((last - first) / stride as u64).saturating_add(1);
        // However small a frame is, it has a palette and headers.
        let most = MAX_GIF_PIXELS / (self.renderer.pixels().len() as u64).max(10_000);
        ensure!(
            frames <= most,
            "the GIF would have {frames} frames, and the limit at this size is {most}: \
             lower --steps or --size, or raise --from"
        );
        let mut gif = Gif::new(&self.renderer)?;
        for step in (first..=last).step_by(stride as usize) {
            let Some(picture) = self.draw_at(step) else { return Ok(None) };
            gif.add(picture, Duration::from_secs_f32(stride / hz))?;
        }
        Ok(Some(gif.finish()?))
    }
}
