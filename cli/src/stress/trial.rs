//! One timed run of an arena.

use std::path::PathBuf;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use limpet2d::{Events, MineEventKind, RopeEventKind};
use serde::{Deserialize, Serialize};

use super::arena::Arena;
use super::heap;
use super::population::Population;
use super::report::Report;
use super::retries::Retries;
use super::rollback::Rollback;
use crate::source::Interrupt;
use crate::timeline::Timeline;
use limpet2d_binding::timings::{Frame, Timings};

/// Everything that decides a run's work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub population: Population,
    pub seed: u64,
    pub steps: u64,
    pub warmup: u64,
    pub threads: u16,
    /// The arena, if it is not the square.
    #[serde(default)]
    pub scene: Option<PathBuf>,
    #[serde(default = "usual_hz")]
    pub hz: f32,
    /// The steps that are taken again in each frame.
    #[serde(default)]
    pub rollback: u16,
}

pub fn usual_hz() -> f32 {
    limpet2d::Settings::default().hz
}

/// What happened in the timed steps.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Activity {
    pub hit: u64,
    pub stuck: u64,
    pub detonated: u64,
    pub wrapped: u64,
    pub refilled: u64,
}

impl Activity {
    fn add(&mut self, events: &Events, refilled: u64) {
        let mines = |kind| events.mines().iter().filter(|event| event.kind == kind).count() as u64;
        let wraps = events.ropes().iter().filter(|event| event.kind == RopeEventKind::Wrapped);
        self.hit += events.hit_count() as u64;
        self.stuck += mines(MineEventKind::Stuck);
        self.detonated += mines(MineEventKind::Detonated);
        self.wrapped += wraps.count() as u64;
        self.refilled += refilled;
    }
}

pub enum Outcome {
    Finished(Report),
    Failed(Report),
    /// With the figures so far, if any step was timed.
    Interrupted(Option<Report>),
    /// So many steps missed the budget that it was given up.
    Late,
}

impl Outcome {
    pub fn into_report(self) -> Option<Report> {
        match self {
            Self::Finished(report) | Self::Failed(report) => Some(report),
            Self::Interrupted(report) => report,
            Self::Late => None,
        }
    }
}

#[derive(Default)]
pub struct Runner {
    pub interrupt: Interrupt,
    pub timeline: Option<Timeline>,
    /// With these, each step counts with its least time.
    pub retries: Option<Retries>,
}

#[derive(Default)]
struct Figures {
    timings: Timings,
    activity: Activity,

    peak_memory: Option<usize>,
}

impl Runner {
    pub fn run(&mut self, setup: &Setup, mut arena: Arena) -> Result<Outcome> {
        arena.scene.simulation.record_timeline(self.timeline.is_some());
        let threads = arena.scene.simulation.threads().clone();
        let mut outcome = threads.install(|| self.play(setup, &mut arena))?;
        if let Outcome::Finished(report) = &mut outcome {
            heap::weigh(arena.scene, report);
        }
        Ok(outcome)
    }

    fn play(&mut self, setup: &Setup, arena: &mut Arena) -> Result<Outcome> {
        let (bar, mut figures) = (progress_bar(setup)?, Figures::default());
        let mut rollback = Rollback::new(setup.rollback);
        for step in 1..=setup.warmup + setup.steps {
            if self.interrupt.is_pressed() {
                let any = figures.timings.steps() > 0;
                return Ok(Outcome::Interrupted(any.then(|| figures.report(setup, arena))));
            }
            let (timed, mut frame) = (step > setup.warmup, Frame::default());
            rollback.replay(arena, &mut frame, |arena, frame| self.step(arena, frame, timed))?;
            let refilled = self.step(arena, &mut frame, timed)?;
            let resident = memory_stats::memory_stats().map(|memory| memory.physical_mem);
            figures.peak_memory = figures.peak_memory.max(resident);
            if timed {
                figures.timings.add(&frame);
                figures.activity.add(arena.scene.simulation.events(), refilled);
            }
            let diverged = rollback.diverged.then(|| "a rollback gave another state".into());
            if let Some(failure) = arena.find_failure().or(diverged) {
                let failure = Some(format!("in step {step}, {failure}"));
                return Ok(Outcome::Failed(Report { failure, ..figures.report(setup, arena) }));
            } else if timed && self.retries.as_mut().is_some_and(|retries| !retries.add(&frame)) {
                return Ok(Outcome::Late);
            }
            bar.inc(1);
        }
        if let Some(retries) = &self.retries {
            figures.timings = Timings::default();
            retries.least.iter().for_each(|frame| figures.timings.add(frame));
        }
        Ok(Outcome::Finished(figures.report(setup, arena)))
    }

    /// Only the simulation's own step is timed, and not the refilling, whose count it returns.
    fn step(&mut self, arena: &mut Arena, frame: &mut Frame, timed: bool) -> Result<u64> {
        let refilled = arena.refill();
        arena.scene.step();
        frame.add_step(arena.scene.simulation.profile());
        if let Some(timeline) = self.timeline.as_mut().filter(|_| timed) {
            timeline.add(&arena.scene.simulation)?;
        }
        Ok(refilled)
    }
}

impl Figures {
    fn report(&self, setup: &Setup, arena: &Arena) -> Report {
        Report {
            setup: Setup { steps: self.timings.steps(), ..setup.clone() },
            simd: arena.scene.simulation.simd_name().into(),
            hash: format!("{:016x}", arena.hash()),
            events: self.activity,
            step_ms: self.timings.step_ms(),
            systems: self.timings.systems(),
            serial_share: self.timings.serial_share(),
            peak_memory_bytes: self.peak_memory,
            world_memory_bytes: 0,
            failure: None,
        }
    }
}

/// It is drawn only if standard error is a terminal.
fn progress_bar(setup: &Setup) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} steps, {eta} left")?;
    Ok(ProgressBar::new(setup.warmup + setup.steps)
        .with_style(style)
        .with_message(format!("{} things, threads {}", setup.population.total(), setup.threads))
        .with_finish(ProgressFinish::AndClear))
}
