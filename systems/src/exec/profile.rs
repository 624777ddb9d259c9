//! How long each system took.

use std::time::Duration;

use web_time::Instant;

use super::Executor;

/// One system's share of a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SystemTime {
    /// The name of a built-in system, or of one that the user added.
    pub name: &'static str,
    /// How long it took.
    pub time: Duration,
    /// How many things it worked on: bodies, pairs, constraints, ropes, projectiles or mines, or the
    /// entities of a user's parallel loops.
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
    pub(crate) recording: bool,
}

/// What a system gave its threads.
#[derive(Default)]
pub struct SharedWork {
    pub items: usize,
    pub divisible: Duration,
    /// Each helper's number, with when it started and stopped.
    pub spans: Vec<(usize, Instant, Instant)>,
}

/// Runs a system, and returns when it started and ended.
#[cfg_attr(not(feature = "tracing"), allow(unused_variables))]
pub fn timed<R>(name: &'static str, system: impl FnOnce() -> R) -> ([Instant; 2], R) {
    #[cfg(feature = "tracing")]
    let _span = tracing::info_span!("system", name).entered();
    let start = Instant::now();
    let result = system();
    ([start, Instant::now()], result)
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

    /// Runs a system, which returns how many items it had. A name may be timed more than once.
    pub(crate) fn time(
        &mut self,
        exec: &Executor,
        name: &'static str,
        system: impl FnOnce() -> usize,
    ) {
        let (times, items) = timed(name, system);
        let work =
            SharedWork { items, divisible: exec.take_divisible_time(), spans: exec.take_spans() };
        self.add(name, times, work);
    }

    pub(crate) fn add(
        &mut self,
        name: &'static str,
        [start, end]: [Instant; 2],
        SharedWork { items, divisible, spans }: SharedWork,
    ) {
        match self.systems.iter_mut().find(|system| system.name == name) {
            Some(system) => {
                (system.time, system.items) = (system.time + (end - start), system.items.max(items))
            }
            None => self.systems.push(SystemTime { name, time: end - start, items }),
        }
        self.divisible += divisible;
        if self.recording {
            let spans = [(0, start, end)].into_iter().chain(spans);
            self.spans.extend(spans.map(|(thread, start, end)| Span { name, thread, start, end }));
        }
    }
}
