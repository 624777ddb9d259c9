//! One timed run of an arena.

use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use limpet2d::{Events, MineEventKind, RopeEventKind};
use serde::{Deserialize, Serialize};

use super::arena::Arena;
use super::population::Population;
use super::report::Report;
use crate::source::Interrupt;
use crate::timeline::Timeline;
use crate::timings::Timings;

/// Everything that decides a run's work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    pub population: Population,
    pub seed: u64,
    pub steps: u64,
    pub warmup: u64,
    pub threads: u16,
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
    /// So many steps missed the deadline that the p99 must.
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
    pub deadline: Option<Duration>,
}

#[derive(Default)]
struct Figures {
    timings: Timings,
    activity: Activity,
    late_steps: u64,
    peak_memory: Option<usize>,
}

impl Runner {
    pub fn run(&mut self, setup: &Setup, mut arena: Arena) -> Result<Outcome> {
        arena.simulation.record_timeline(self.timeline.is_some());
        let (bar, mut figures) = (progress_bar(setup)?, Figures::default());
        arena.simulation.threads().clone().install(|| {
            while figures.timings.steps() < setup.steps {
                if self.interrupt.is_pressed() {
                    let any = figures.timings.steps() > 0;
                    return Ok(Outcome::Interrupted(any.then(|| figures.report(setup, &arena))));
                }
                self.step(setup, &mut arena, &mut figures)?;
                if let Some(failure) = arena.find_failure() {
                    let failure = Some(format!("in step {}, {failure}", arena.simulation.steps()));
                    return Ok(Outcome::Failed(Report {
                        failure,
                        ..figures.report(setup, &arena)
                    }));
                }
                if figures.late_steps > setup.steps / 100 {
                    return Ok(Outcome::Late);
                }
                bar.inc(1);
            }
            Ok(Outcome::Finished(figures.report(setup, &arena)))
        })
    }

    /// Only the simulation's own step is timed, and not the refilling.
    fn step(&mut self, setup: &Setup, arena: &mut Arena, figures: &mut Figures) -> Result<()> {
        let refilled = arena.refill();
        arena.simulation.step(&mut arena.world);
        let resident = memory_stats::memory_stats().map(|memory| memory.physical_mem);
        figures.peak_memory = figures.peak_memory.max(resident);
        if arena.simulation.steps() <= setup.warmup {
            return Ok(());
        }
        let profile = arena.simulation.profile();
        figures.timings.add(profile.total(), profile);
        figures.activity.add(arena.simulation.events(), refilled);
        figures.late_steps += u64::from(self.deadline.is_some_and(|most| profile.total() > most));
        self.timeline.as_mut().map_or(Ok(()), |timeline| timeline.add(&arena.simulation))
    }
}

impl Figures {
    fn report(&self, setup: &Setup, arena: &Arena) -> Report {
        Report {
            setup: Setup { steps: self.timings.steps(), ..*setup },
            simd: arena.simulation.simd_name().into(),
            hash: format!("{:016x}", arena.simulation.hash(&arena.world)),
            events: self.activity,
            step_ms: self.timings.step_ms(),
            systems: self.timings.systems(),
            serial_share: self.timings.serial_share(),
            peak_memory_bytes: self.peak_memory,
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
