//! Tells a population that is too large from a machine that is busy.
//!
//! Each run of a population does the same work in each step, so a step's least time over some runs
//! is the nearest to its cost.

use std::time::Duration;

use limpet2d_binding::timings::Frame;

const MAX_RUNS: usize = 4;
/// A run is given up once over half of at least this many steps are late.
const PATIENCE: usize = 30;
/// Two times of a step that differ by this share of the budget, or of the lesser, show other work.
const DISTURBANCE: f64 = 0.25;

/// How many steps were timed again, and how many of those took a different time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Noise {
    repeated: u64,
    disturbed: u64,
}

impl Noise {
    pub fn share(self) -> f64 {
        self.disturbed as f64 / self.repeated.max(1) as f64
    }

    /// Whether it is well past the 1% of steps that a p99 leaves out.
    pub fn is_high(self) -> bool {
        self.disturbed >= 3 && self.share() > 0.02
    }
}

/// The runs of one population against a budget.
pub struct Retries {
    budget: Duration,
    steps: u64,
    /// The fastest run of each step.
    pub least: Vec<Frame>,
    runs: usize,
    given_up: usize,
    /// The steps of this run, and those of them that are late.
    taken: usize,
    late: usize,
    pub noise: Noise,
}

impl Retries {
    /// It goes on counting `noise`.
    pub fn new(budget: Duration, steps: u64, noise: Noise) -> Self {
        Self { budget, steps, least: Vec::new(), runs: 0, given_up: 0, taken: 0, late: 0, noise }
    }

    /// Whether the p99 of the least times is within the budget.
    pub fn fits(&self) -> bool {
        let late = self.least.iter().filter(|frame| frame.whole > self.budget).count();
        self.least.len() as u64 == self.steps && late as u64 <= self.steps / 100
    }

    pub fn fitted_at_once(&self) -> bool {
        self.runs == 1 && self.fits()
    }

    /// Starts another run, if one could change the verdict.
    pub fn again(&mut self) -> bool {
        let wanted = !self.fits() && self.runs < MAX_RUNS && self.given_up < 2;
        (self.taken, self.late, self.runs) = (0, 0, self.runs + usize::from(wanted));
        wanted
    }

    /// Takes the run's next step, and says whether to go on.
    pub fn add(&mut self, frame: &Frame) -> bool {
        match self.least.get_mut(self.taken) {
            None => self.least.push(frame.clone()),
            Some(least) => {
                let margin = least.whole.min(frame.whole).max(self.budget).mul_f64(DISTURBANCE);
                self.noise.repeated += 1;
                self.noise.disturbed += u64::from(least.whole.abs_diff(frame.whole) > margin);
                if frame.whole < least.whole {
                    least.clone_from(frame);
                }
            }
        }
        self.late += usize::from(self.least[self.taken].whole > self.budget);
        self.taken += 1;
        let hopeless =
            self.taken >= PATIENCE && self.late > (self.taken / 2).max(self.steps as usize / 100);
        self.given_up += usize::from(hopeless);
        !hopeless
    }
}
