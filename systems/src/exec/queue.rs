//! Hands the tasks of one job after another to rayon threads that stay on call for a whole step.
//!
//! A step has hundreds of short parallel stages, and waking a sleeping rayon worker takes longer
//! than most of them. The calling thread leads. It never enters rayon's scheduler, where it could
//! pick up someone else's job, and waits only for tasks that have begun, never for a helper to come
//! or go. So a busy or blocked pool only means less help.
#![allow(unsafe_code)]

use std::any::Any;
use std::cell::{Cell, UnsafeCell};
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use web_time::Instant;

use super::{Padded, Threads};

/// More threads than this are left idle.
const MAX_WORKERS: usize = 64;

/// Called with the task's number and that of the worker that runs it. The leader is worker 0.
type Task<'a> = dyn Fn(usize, usize) + Sync + 'a;

/// Kept from step to step, so that calls for help do not pile up on a pool that is blocked.
#[derive(Default)]
pub struct JobQueue {
    common: Arc<Common>,
    /// Whether to note when each helper works.
    pub recording: bool,
}

/// What the leader and the helpers share.
#[derive(Default)]
struct Common {
    /// Each worker's unclaimed tasks: the first in the low half, the end in the high half. A thread
    /// starts on its own share, so that it meets the same data in each stage.
    shares: Vec<Padded<AtomicU64>>,
    /// For each worker, whether a rayon job that plays it is queued or running.
    called: Vec<AtomicBool>,
    unfinished: Padded<AtomicUsize>,
    job: Padded<UnsafeCell<Option<&'static Task<'static>>>>,
    /// While it is set, helpers wait for the next job.
    on_call: AtomicBool,
    recording: AtomicBool,
    spans: Mutex<Vec<(usize, Instant, Instant)>>,
    panics: Mutex<Vec<Box<dyn Any + Send>>>,
}

// SAFETY: `job` is written only by the one leader while no task is unfinished, and read only by a
// thread that holds an unfinished task.
unsafe impl Sync for Common {}

/// The right to post jobs. It cannot be shared, so a task cannot post one.
pub struct Leader<'a> {
    common: &'a Arc<Common>,
    threads: &'a Threads,
    not_sync: PhantomData<Cell<()>>,
}

impl JobQueue {
    /// Helpers that are `on_call` spin between jobs until the leader is dropped. That suits only
    /// tasks that never wait for rayon: a thread that does could take a helper's part, and stay in it.
    pub fn lead<'a>(&'a mut self, threads: &'a Threads, on_call: bool) -> Leader<'a> {
        let workers = threads.count().clamp(1, MAX_WORKERS);
        if self.common.shares.len() != workers {
            self.common = Arc::new(Common {
                shares: (0..workers).map(|_| Padded::default()).collect(),
                called: (0..workers).map(|_| AtomicBool::new(false)).collect(),
                ..Common::default()
            });
        }
        self.common.recording.store(self.recording, Relaxed);
        self.common.on_call.store(on_call, SeqCst);
        let leader = Leader { common: &self.common, threads, not_sync: PhantomData };
        if on_call {
            leader.call_helpers();
        }
        leader
    }
}

impl Drop for Leader<'_> {
    fn drop(&mut self) {
        self.common.on_call.store(false, SeqCst);
    }
}

impl Leader<'_> {
    pub fn workers(&self) -> usize {
        self.common.shares.len()
    }

    /// Each helper, with when it began and ended a stretch of work.
    pub fn take_spans(&self) -> Vec<(usize, Instant, Instant)> {
        std::mem::take(&mut lock(&self.common.spans))
    }

    fn call_helpers(&self) {
        for worker in (1..self.workers()).filter(|&worker| self.common.claim_worker(worker)) {
            let common = self.common.clone();
            self.threads.spawn(move || common.help(worker));
        }
    }

    /// Runs tasks `0..count`, each exactly once, and returns when all have finished.
    pub fn run(&self, count: usize, task: &Task<'_>) {
        let (common, workers) = (&**self.common, self.workers() as u64);
        assert!(u32::try_from(count).is_ok());
        assert!(common.unfinished.load(Acquire) == 0, "a task cannot post a job");
        // SAFETY: no task is unfinished, so nobody reads `job`. The lifetime may be erased because
        // this function outlasts every use: it waits for all tasks, even while it unwinds.
        unsafe { *common.job.get() = Some(std::mem::transmute::<&Task<'_>, &Task<'_>>(task)) };
        common.unfinished.store(count, Relaxed);
        let completion = Completion(common);
        for worker in (0..workers).rev() {
            let border = |worker: u64| (count as u64 * worker).div_ceil(workers);
            common.shares[worker as usize]
                .store(border(worker + 1) << 32 | border(worker), Release);
        }
        if !common.on_call.load(Relaxed) {
            self.call_helpers();
        }
        drop(completion);
        let payload = lock(&common.panics).drain(..).next();
        if let Some(payload) = payload {
            resume_unwind(payload);
        }
    }
}

/// Works on the posted job when it is dropped, and waits for the helpers' tasks.
struct Completion<'a>(&'a Common);

impl Drop for Completion<'_> {
    fn drop(&mut self) {
        self.0.work(0);
        let mut idle = 0;
        while self.0.unfinished.load(Acquire) != 0 {
            pause(&mut idle);
        }
        // SAFETY: no task is unfinished, so nobody reads `job`.
        unsafe { *self.0.job.get() = None };
    }
}

impl Common {
    /// Takes the sole right to play a worker, if that is free.
    fn claim_worker(&self, worker: usize) -> bool {
        !self.called[worker].swap(true, SeqCst)
    }

    fn help(&self, worker: usize) {
        loop {
            self.work(worker);
            let mut idle = 0;
            while self.on_call.load(Relaxed) {
                // Looking at the others' shares is left for later rounds: it takes their cache lines.
                let own = self.shares[worker].load(Relaxed);
                if ((own as u32) < (own >> 32) as u32 || idle % 64 == 63) && self.work(worker) {
                    idle = 0;
                } else {
                    pause(&mut idle);
                }
            }
            // The next step may have begun meanwhile, and taken this worker to be present.
            self.called[worker].store(false, SeqCst);
            if !(self.on_call.load(SeqCst) && self.claim_worker(worker)) {
                return;
            }
        }
    }

    /// Runs tasks until none is unclaimed, and says whether there were any.
    fn work(&self, worker: usize) -> bool {
        let mut worked = false;
        for share in (worker..self.shares.len()).chain(0..worker) {
            let start = (worker > 0 && self.recording.load(Relaxed)).then(Instant::now);
            let mut finished = 0;
            while let Some(index) = self.claim_task(share, share == worker) {
                // SAFETY: this thread holds an unfinished task, so the job stays posted and alive.
                if let Some(task) = unsafe { *self.job.get() }
                    && let Err(payload) = catch_unwind(AssertUnwindSafe(|| task(index, worker)))
                {
                    lock(&self.panics).push(payload);
                }
                finished += 1;
            }
            // Reported share by share, so that the leader need not wait while it looks at the others.
            if finished > 0 {
                start.inspect(|&start| lock(&self.spans).push((worker, start, Instant::now())));
                self.unfinished.fetch_sub(finished, Release);
                worked = true;
            }
        }
        worked
    }

    /// The owner takes from the front and others from the back, so the border between them holds.
    fn claim_task(&self, share: usize, own: bool) -> Option<usize> {
        let take = |range: u64| {
            let rest = if own { range + 1 } else { range.wrapping_sub(1 << 32) };
            ((range as u32) < (range >> 32) as u32).then_some(rest)
        };
        let range = self.shares[share].fetch_update(AcqRel, Relaxed, take).ok()?;
        Some(if own { range as u32 as usize } else { (range >> 32) as usize - 1 })
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Spins briefly, then yields: a thread with work to do may be waiting for this core.
fn pause(idle: &mut u32) {
    *idle = idle.wrapping_add(1);
    if *idle < 256 { std::hint::spin_loop() } else { std::thread::yield_now() }
}
