//! Steps a session while watching the clock and the heap.

use std::alloc::System;
use std::time::Instant;

use limpet2d::Threads;
use limpet2d_benches::Session;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

const ROUNDS: usize = 5;

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// Bytes that are allocated now.
pub fn heap_bytes() -> f64 {
    let stats = HEAP.stats();
    stats.bytes_allocated as f64 - stats.bytes_deallocated as f64
}

fn heap_calls() -> usize {
    let stats = HEAP.stats();
    stats.allocations + stats.reallocations
}

pub fn threads(count: usize) -> Threads {
    Threads::new(count).expect("the system can start threads")
}

/// Milliseconds that `work` takes.
pub fn timed<R>(work: impl FnOnce() -> R) -> (f64, R) {
    let start = Instant::now();
    let result = work();
    (start.elapsed().as_secs_f64() * 1e3, result)
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The smallest value that is no less than `percent` of them.
pub fn percentile(values: &[f64], percent: usize) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[(sorted.len() * percent).div_ceil(100) - 1]
}

/// What each of some steps cost.
#[derive(Default)]
pub struct Record {
    pub ms: Vec<f64>,
    pub allocations: Vec<f64>,
    pub serial_ms: Vec<f64>,
}

impl Record {
    /// Takes `skipped` steps, and then records `steps` more.
    pub fn of(session: &mut Session, skipped: usize, steps: usize) -> Self {
        let mut record = Self::default();
        session.simulation.threads().clone().install(|| {
            (0..skipped).for_each(|_| session.step());
            for _ in 0..steps {
                let before = heap_calls();
                let (ms, ()) = timed(|| session.step());
                let calls = heap_calls() - before;
                record.allocations.push(calls as f64);
                record.ms.push(ms);
                record.serial_ms.push(session.simulation.profile().serial().as_secs_f64() * 1e3);
            }
        });
        record
    }

    /// Makes each of some runs in turn, for several rounds, and keeps each step's median. Every round
    /// does the same work, so that leaves out what other programs cost.
    pub fn in_turn<T: Copy, const N: usize>(runs: [T; N], make: impl Fn(T) -> Self) -> [Self; N] {
        let rounds = [(); ROUNDS].map(|()| runs.map(&make));
        std::array::from_fn(|run| {
            let medians = |column: fn(&Self) -> &[f64]| {
                let columns = rounds.each_ref().map(|round| column(&round[run]));
                let median = |step: usize| percentile(&columns.map(|column| column[step]), 50);
                (0..columns[0].len()).map(median).collect()
            };
            Self {
                ms: medians(|record| &record.ms),
                allocations: medians(|record| &record.allocations),
                serial_ms: medians(|record| &record.serial_ms),
            }
        })
    }

    pub fn mean(&self) -> f64 {
        mean(&self.ms)
    }

    pub fn median(&self) -> f64 {
        percentile(&self.ms, 50)
    }
}
