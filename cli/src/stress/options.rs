//! The flags of `stress`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::{ArgGroup, value_parser};

use super::population::Population;
use super::report::Format;
use super::trial::{Setup, usual_hz};
use crate::source::{self, MapFlags, ThreadCount};

const MAX_STEPS: u64 = 1_000_000_000;

#[derive(clap::Args)]
#[command(group(ArgGroup::new("sweep").multiple(true)))]
#[command(
    after_help = "With none of the four counts, it holds 2000 mines, 10000 projectiles, 200 \
    ropes and 1000 bodies. In a scene it adds only the mines and projectiles. \
                  With any count, the others are 0."
)]
#[command(mut_group("maps", |group| group.requires("scene")))]
pub struct Options {
    /// A scene file, a Tiled map or a built-in scene to fill [default: a square of thin walls]
    scene: Option<PathBuf>,
    #[command(flatten)]
    pub(super) maps: MapFlags,
    /// How many mines to keep alive
    #[arg(long, value_name = "N")]
    mines: Option<u32>,
    /// How many ricocheting projectiles to keep alive
    #[arg(long, value_name = "N")]
    projectiles: Option<u32>,
    /// How many ropes to keep, each with a weight of its own
    #[arg(long, value_name = "N")]
    ropes: Option<u32>,
    /// How many loose bodies to keep moving
    #[arg(long, value_name = "N")]
    bodies: Option<u32>,
    /// Picks the layout and every shot
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How many steps to time
    #[arg(long, value_name = "N", default_value_t = 300, value_parser = value_parser!(u64).range(1..=MAX_STEPS))]
    steps: u64,
    /// How many steps to take first, untimed
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = value_parser!(u64).range(0..=MAX_STEPS))]
    warmup: u64,
    /// Steps a second [default: the scene's, or 60]
    #[arg(long, value_name = "HZ")]
    hz: Option<f32>,
    /// In each frame, restore the state of N steps ago and take those steps again
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=120))]
    rollback: Option<u16>,
    #[command(flatten)]
    threads: ThreadCount,
    /// Print one JSON object instead of a table
    #[arg(long)]
    json: bool,
    /// Print CSV instead of a table
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Find the largest population of this mix whose p99 step fits a time, such as 16.6ms
    #[arg(long, value_name = "TIME", value_parser = parse_time, conflicts_with_all = ["sweep", "baseline", "profile", "plot"])]
    pub budget: Option<Duration>,
    /// Run at each of these multiples of the population, such as 0.5,1,2
    #[arg(long, value_name = "FACTORS", value_delimiter = ',', value_parser = parse_positive, group = "sweep")]
    sweep_sizes: Vec<f64>,
    /// Run with each of these numbers of threads, such as 1,2,4
    #[arg(long, value_name = "COUNTS", value_delimiter = ',', value_parser = value_parser!(u16).range(1..=256), group = "sweep", conflicts_with = "threads")]
    sweep_threads: Vec<u16>,
    /// Draw the sweep as an SVG
    #[arg(long, value_name = "FILE", requires = "sweep")]
    pub plot: Option<PathBuf>,
    /// Compare with the saved output of --json, and fail on a regression
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// How much slower than the baseline the step may be
    #[arg(long, value_name = "PERCENT", default_value = "10%", value_parser = parse_percent, requires = "baseline")]
    pub threshold: f64,
    /// Write a timeline of each thread, which Perfetto opens
    #[arg(long, value_name = "FILE", conflicts_with = "sweep")]
    pub profile: Option<PathBuf>,
}

impl Options {
    pub(super) fn format(&self) -> Format {
        match (self.json, self.csv) {
            (true, _) => Format::Json,
            (_, true) => Format::Csv,
            _ => Format::Text,
        }
    }

    pub(super) fn is_sweep(&self) -> bool {
        !self.sweep_sizes.is_empty() || !self.sweep_threads.is_empty()
    }

    fn population(&self) -> Population {
        let counts = [self.mines, self.projectiles, self.ropes, self.bodies];
        match (counts == [None; 4], &self.scene) {
            (true, None) => Population::DEFAULT,
            (true, Some(_)) => Population { ropes: 0, bodies: 0, ..Population::DEFAULT },
            (false, _) => counts.map(|n| n.unwrap_or(0)).into(),
        }
    }

    /// Every run that is asked for, smallest first, and the files that they read.
    pub(super) fn setups(&self) -> Result<(Vec<Setup>, Vec<PathBuf>)> {
        let mut sizes =
            if self.sweep_sizes.is_empty() { vec![1.0] } else { self.sweep_sizes.clone() };
        sizes.sort_by(f64::total_cmp);
        let mut counts = self.sweep_threads.clone();
        if counts.is_empty() {
            counts.push(self.threads.start()?.count() as u16);
        }
        counts.sort_unstable();
        counts.dedup();
        let mut populations: Vec<_> =
            sizes.iter().map(|&size| self.population().times(size)).collect();
        populations.dedup();
        populations.iter().try_for_each(Population::validate)?;
        ensure!(
            self.scene.is_some() && self.budget.is_none() || populations[0].total() > 0,
            "a run would have no mines, projectiles, ropes or bodies"
        );
        let extension = self.plot.as_ref().and_then(|path| path.extension());
        ensure!(
            extension.is_none_or(|extension| extension.eq_ignore_ascii_case("svg")),
            "--plot writes an SVG, so its file must end in .svg"
        );

        let Self { seed, steps, warmup, .. } = *self;
        let scene = self.scene.as_ref().map(|path| source::open(path, &self.maps)).transpose()?;
        let hz = self
            .hz
            .or(scene.as_ref().map(|scene| scene.simulation.settings().hz))
            .unwrap_or(usual_hz());
        let rollback = self.rollback.unwrap_or(0);
        let with_each_count = |population| {
            counts.iter().map(move |&threads| Setup {
                population,
                seed,
                steps,
                warmup,
                threads,
                scene: self.scene.clone(),
                hz,
                rollback,
            })
        };
        let setups = populations.into_iter().flat_map(with_each_count).collect();
        Ok((setups, scene.map(|scene| scene.files).unwrap_or_default()))
    }
}

fn parse_positive(text: &str) -> Result<f64, &'static str> {
    let number =
        text.trim().parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0);
    number.ok_or("it must be a number above 0")
}

fn parse_percent(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse().ok();
    (number.filter(|number: &f64| number.is_finite() && *number >= 0.0))
        .ok_or("it must be a percentage of 0 or more, such as 10%")
}

fn parse_time(text: &str) -> Result<Duration, &'static str> {
    let units = [("ms", 1e-3), ("us", 1e-6), ("µs", 1e-6), ("s", 1.0)];
    let seconds = units
        .iter()
        .find_map(|(unit, seconds)| Some(parse_positive(text.strip_suffix(unit)?).ok()? * seconds));
    (seconds.filter(|seconds| *seconds <= 60.0).map(Duration::from_secs_f64))
        .ok_or("it must be above 0 and at most 60s, with a unit of us, ms or s, such as 16.6ms")
}
