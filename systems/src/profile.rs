//! How long each system took.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// One system's share of a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SystemTime {
    /// The name of a built-in system, or of one that the user added.
    pub name: &'static str,
    /// How long it took.
    pub time: Duration,
    /// How many things it worked on: bodies, pairs, constraints, ropes, projectiles or mines.
    pub items: usize,
}

/// A stretch of one thread's work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Span {
    /// The system that it belongs to.
    pub name: &'static str,
    /// 0 is the thread that leads the step, and the others help it.
    pub thread: usize,
    /// When it began.
    pub start: Instant,
    /// When it ended.
    pub end: Instant,
}

/// The timings of the last step.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    systems: Vec<SystemTime>,
    pub(crate) total: Duration,
    pub(crate) divisible: Duration,
    spans: Vec<Span>,
}

impl Profile {
    /// Each system, in the order that they first ran.
    pub fn systems(&self) -> &[SystemTime] {
        &self.systems
    }

    /// The whole step.
    pub fn total(&self) -> Duration {
        self.total
    }

    /// The part of the step that only one thread can work on.
    pub fn serial(&self) -> Duration {
        self.total.saturating_sub(self.divisible)
    }

    /// What each thread did, if [`Simulation::record_timeline`](crate::Simulation::record_timeline)
    /// is on.
    pub fn timeline(&self) -> &[Span] {
        &self.spans
    }

    pub(crate) fn clear(&mut self) {
        self.systems.clear();
        self.spans.clear();
        self.divisible = Duration::ZERO;
    }
}

/// Collects the helpers' spans while a system runs.
#[derive(Debug, Default)]
pub(crate) struct Timeline(Mutex<Vec<(usize, Instant, Instant)>>);

impl Timeline {
    pub fn add(&self, thread: usize, start: Instant, end: Instant) {
        if thread > 0 {
            self.0.lock().unwrap_or_else(PoisonError::into_inner).push((thread, start, end));
        }
    }
}

/// Times systems into a profile.
pub(crate) struct Stopwatch<'a> {
    pub profile: &'a mut Profile,
    pub timeline: Option<&'a Timeline>,
}

impl Stopwatch<'_> {
    /// Runs a system, which returns how many items it had. A name may be timed more than once.
    pub fn time(&mut self, name: &'static str, system: impl FnOnce() -> usize) {
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!("system", name).entered();
        let start = Instant::now();
        let items = system();
        let end = Instant::now();
        match self.profile.systems.iter_mut().find(|system| system.name == name) {
            Some(system) => {
                (system.time, system.items) = (system.time + (end - start), system.items.max(items))
            }
            None => self.profile.systems.push(SystemTime { name, time: end - start, items }),
        }
        if let Some(timeline) = self.timeline {
            let mut helped = timeline.0.lock().unwrap_or_else(PoisonError::into_inner);
            let spans = [(0, start, end)].into_iter().chain(helped.drain(..));
            self.profile.spans.extend(spans.map(|(thread, start, end)| Span {
                name,
                thread,
                start,
                end,
            }));
        }
    }
}
