//! Gathers the profiles of many steps.

use std::fmt::Write;
use std::time::Duration;

use limpet2d::Profile;
use serde::{Deserialize, Serialize};

/// Percentiles come from at most this many steps, spread evenly over the run.
const MAX_SAMPLES: usize = 1 << 16;

/// Milliseconds per step.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Spread {
    /// Over every step.
    pub mean: f64,
    /// The median.
    pub p50: f64,
    /// One step in a hundred takes longer.
    pub p99: f64,
    /// The longest.
    pub max: f64,
}

#[derive(Clone, Debug, Default)]
struct Series {
    samples: Vec<f32>,
    /// One step in 2 to the power of this is sampled.
    thinning: u32,
    count: u64,
    total: f64,
    max: f64,
    items: u64,
}

impl Series {
    fn add(&mut self, time: Duration) {
        let ms = time.as_secs_f64() * 1e3;
        if self.count.is_multiple_of(1 << self.thinning) {
            self.samples.push(ms as f32);
        }
        if self.samples.len() == MAX_SAMPLES {
            self.samples = self.samples.iter().copied().step_by(2).collect();
            self.thinning += 1;
        }
        (self.count, self.total, self.max) = (self.count + 1, self.total + ms, self.max.max(ms));
    }

    fn spread(&self) -> Spread {
        let mut sorted = self.samples.clone();
        sorted.sort_by(f32::total_cmp);
        let at = |percent: usize| {
            sorted
                .get((sorted.len() * percent).div_ceil(100).saturating_sub(1))
                .map_or(0.0, |&ms| f64::from(ms).min(self.max))
        };
        Spread {
            mean: self.total / self.count.max(1) as f64,
            p50: at(50),
            p99: at(99),
            max: self.max,
        }
    }
}

/// One system over a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SystemFigures {
    /// As the profile has it.
    pub name: String,
    /// Its time in a step.
    pub ms: Spread,
    /// Of the whole step, from 0 to 1.
    pub share: f64,
    /// Its throughput.
    pub items_per_second: f64,
    /// The heap that it held at the end, if that was measured.
    #[serde(default)]
    pub memory_bytes: Option<usize>,
}

/// The times of one step, or of all the steps and snapshots of one rollback.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// From start to end.
    pub whole: Duration,
    serial: Duration,
    /// Each with its time and its items.
    systems: Vec<(&'static str, Duration, usize)>,
}

impl Frame {
    /// `whole` includes whatever the caller did for the step besides simulating.
    pub fn of(whole: Duration, profile: &Profile) -> Self {
        let mut frame = Self::default();
        frame.add_step(profile);
        Self { whole, ..frame }
    }

    /// Adds a step, with each of its systems.
    pub fn add_step(&mut self, profile: &Profile) {
        self.whole += profile.total();
        self.serial += profile.serial();
        profile
            .systems()
            .iter()
            .for_each(|system| self.charge(system.name, system.time, system.items));
    }

    /// Adds work that one thread did outside a step.
    pub fn add_work(&mut self, name: &'static str, time: Duration, items: usize) {
        self.whole += time;
        self.serial += time;
        self.charge(name, time, items);
    }

    fn charge(&mut self, name: &'static str, time: Duration, items: usize) {
        match self.systems.iter_mut().find(|system| system.0 == name) {
            Some(system) => *system = (name, system.1 + time, system.2 + items),
            None => self.systems.push((name, time, items)),
        }
    }
}

/// The frames of a run, summed up in bounded memory.
#[derive(Clone, Debug, Default)]
pub struct Timings {
    steps: Series,
    serial: Duration,
    systems: Vec<(&'static str, Series)>,
    /// The time between the systems.
    other: Series,
}

impl Timings {
    /// Counts one more frame.
    pub fn add(&mut self, frame: &Frame) {
        for &(name, ..) in &frame.systems {
            if self.systems.iter().all(|known| known.0 != name) {
                let mut series = Series::default();
                (0..self.steps.count).for_each(|_| series.add(Duration::ZERO));
                self.systems.push((name, series));
            }
        }
        // A system that did not run took no time, so that the means add up.
        for (name, series) in &mut self.systems {
            let ran = frame.systems.iter().find(|system| system.0 == *name);
            series.add(ran.map_or(Duration::ZERO, |system| system.1));
            series.items += ran.map_or(0, |system| system.2 as u64);
        }
        self.other
            .add(frame.whole.saturating_sub(frame.systems.iter().map(|system| system.1).sum()));
        self.steps.add(frame.whole);
        self.serial += frame.serial;
    }

    /// How many frames there have been.
    pub fn steps(&self) -> u64 {
        self.steps.count
    }

    /// The time of a whole frame.
    pub fn step_ms(&self) -> Spread {
        self.steps.spread()
    }

    /// The share of the time that only one thread could work on.
    pub fn serial_share(&self) -> f64 {
        self.serial.as_secs_f64() * 1e3 / self.steps.total.max(1e-9)
    }

    /// Each system, and then the time between them as `other`.
    pub fn systems(&self) -> Vec<SystemFigures> {
        let systems = self.systems.iter().map(|(name, series)| (*name, series));
        let figures = systems.chain([("other", &self.other)]).map(|(name, series)| SystemFigures {
            name: name.into(),
            memory_bytes: None,
            ms: series.spread(),
            share: series.total / self.steps.total.max(1e-9),
            items_per_second: series.items as f64 * 1e3 / series.total.max(1e-9),
        });
        figures.collect()
    }
}

/// The systems and the whole step, in columns.
pub fn table(systems: &[SystemFigures], step: Spread) -> String {
    let weighed = systems.iter().any(|system| system.memory_bytes.is_some());
    let heading = if weighed { "  heap MiB" } else { "" };
    let mut text = format!(
        "{:<12} {:>9} {:>9} {:>9} {:>6} {:>9}{heading}\n",
        "system", "mean ms", "p50 ms", "p99 ms", "share", "items/s"
    );
    let times = |ms: Spread| format!("{:>9.3} {:>9.3} {:>9.3}", ms.mean, ms.p50, ms.p99);
    for system in systems {
        let rate = match system.items_per_second {
            rate if rate >= 1e6 => format!("{:.1}M", rate / 1e6),
            rate if rate >= 1e3 => format!("{:.1}k", rate / 1e3),
            0.0 => "-".into(),
            rate => format!("{rate:.0}"),
        };
        let memory = system
            .memory_bytes
            .map(|bytes| format!(" {:>9.2}", mebibytes(bytes)))
            .unwrap_or_default();
        _ = writeln!(
            text,
            "{:<12} {} {:>5.0}% {rate:>9}{memory}",
            system.name,
            times(system.ms),
            system.share * 100.0
        );
    }
    text + &format!("{:<12} {}\n", "whole step", times(step))
}

/// In units of 2²⁰ bytes.
pub fn mebibytes(bytes: usize) -> f64 {
    bytes as f64 / f64::from(1 << 20)
}
