//! Steps a session while watching the clock and the heap.

use std::alloc::System;
use std::time::Instant;

use limpet2d::Threads;
use limpet2d_benches::Session;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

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

/// The smallest value that is no less than `percent` of them.
pub fn percentile(values: &[f64], percent: usize) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[(sorted.len() * percent).div_ceil(100) - 1]
}

/// What each of some steps cost.
pub struct Record {
    pub ms: Vec<f64>,
    pub allocations: Vec<usize>,
    pub serial_ms: f64,
}

impl Record {
    /// Takes `skipped` steps, and then records `steps` more.
    pub fn of(session: &mut Session, skipped: usize, steps: usize) -> Self {
        let mut record = Self { ms: Vec::new(), allocations: Vec::new(), serial_ms: 0.0 };
        session.simulation.threads().clone().install(|| {
            (0..skipped).for_each(|_| session.step());
            for _ in 0..steps {
                let before = heap_calls();
                let (ms, ()) = timed(|| session.step());
                record.allocations.push(heap_calls() - before);
                record.ms.push(ms);
                record.serial_ms += session.simulation.profile().serial().as_secs_f64() * 1e3;
            }
        });
        record
    }

    pub fn mean(&self) -> f64 {
        self.ms.iter().sum::<f64>() / self.ms.len() as f64
    }

    pub fn median(&self) -> f64 {
        percentile(&self.ms, 50)
    }
}
