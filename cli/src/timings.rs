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
    pub mean: f64,
    pub p50: f64,
    pub p99: f64,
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
    pub name: String,
    pub ms: Spread,
    /// Of the whole step, from 0 to 1.
    pub share: f64,
    pub items_per_second: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Timings {
    steps: Series,
    serial: Duration,
    systems: Vec<(&'static str, Series)>,
}

impl Timings {
    /// `whole` includes whatever the caller did for the step besides simulating.
    pub fn add(&mut self, whole: Duration, profile: &Profile) {
        self.steps.add(whole);
        self.serial += profile.serial();
        for system in profile.systems() {
            let index = self
                .systems
                .iter()
                .position(|(name, _)| *name == system.name)
                .unwrap_or(self.systems.len());
            if index == self.systems.len() {
                self.systems.push((system.name, Series::default()));
            }
            self.systems[index].1.add(system.time);
            self.systems[index].1.items += system.items as u64;
        }
    }

    pub fn steps(&self) -> u64 {
        self.steps.count
    }

    pub fn step_ms(&self) -> Spread {
        self.steps.spread()
    }

    /// The share of the time that only one thread could work on.
    pub fn serial_share(&self) -> f64 {
        self.serial.as_secs_f64() * 1e3 / self.steps.total.max(1e-9)
    }

    pub fn systems(&self) -> Vec<SystemFigures> {
        let figures = self.systems.iter().map(|(name, series)| SystemFigures {
            name: (*name).into(),
            ms: series.spread(),
            share: series.total / self.steps.total.max(1e-9),
            items_per_second: series.items as f64 * 1e3 / series.total.max(1e-9),
        });
        figures.collect()
    }
}

/// The systems and the whole step, in columns.
pub fn table(systems: &[SystemFigures], step: Spread) -> String {
    let mut text = format!(
        "{:<12} {:>9} {:>9} {:>9} {:>6} {:>9}\n",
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
        _ = writeln!(
            text,
            "{:<12} {} {:>5.0}% {rate:>9}",
            system.name,
            times(system.ms),
            system.share * 100.0
        );
    }
    text + &format!("{:<12} {}\n", "whole step", times(step))
}
