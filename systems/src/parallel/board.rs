//! Hands the tasks of one job after another to rayon threads that stay on call for a whole step.
//!
//! A step has hundreds of short parallel stages, and waking a sleeping rayon worker takes longer
//! than most of them. The leader waits for tasks to finish, never for helpers to arrive, so a busy
//! or oversubscribed pool only means less help.

#![allow(unsafe_code)]

use std::any::Any;
use std::cell::UnsafeCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use super::Padded;

/// More threads than this are left idle.
pub const MAX_SEATS: usize = 64;

/// Called with the task's number and the seat of the thread that runs it.
pub type Task<'a> = dyn Fn(usize, usize) + Sync + 'a;

/// Told the seat and the times at which a thread worked on a job.
pub type Watcher<'a> = dyn Fn(usize, Instant, Instant) + Sync + 'a;

pub struct Board<'a> {
    seats: usize,
    /// Each seat's unclaimed tasks: the first in the low half, the end in the high half. A thread
    /// starts on its own share, so that it meets the same data in each stage.
    shares: [Padded<AtomicU64>; MAX_SEATS],
    unfinished: Padded<AtomicUsize>,
    job: Padded<UnsafeCell<Option<*const Task<'static>>>>,
    closed: AtomicBool,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
    watcher: Option<&'a Watcher<'a>>,
}

// SAFETY: `job` is written only by the leader while no task is unfinished, and read only by a
// thread that holds an unfinished task. What it points to is `Sync`.
unsafe impl Sync for Board<'_> {}

/// The right to post jobs. It cannot be shared, so a task cannot post one.
pub struct Leader<'a> {
    board: &'a Board<'a>,
    not_sync: std::marker::PhantomData<std::cell::Cell<()>>,
}

/// Runs `lead` on this thread of a rayon pool, with `seats - 1` others on call.
pub fn convene<R: Send>(
    seats: usize,
    watcher: Option<&Watcher<'_>>,
    lead: impl FnOnce(Leader<'_>) -> R + Send,
) -> R {
    struct CloseOnDrop<'a>(&'a AtomicBool);
    impl Drop for CloseOnDrop<'_> {
        fn drop(&mut self) {
            self.0.store(true, Ordering::Release);
        }
    }

    let board = &Board {
        seats: seats.clamp(1, MAX_SEATS),
        shares: std::array::from_fn(|_| Padded::default()),
        unfinished: Padded::default(),
        job: Padded::default(),
        closed: AtomicBool::new(false),
        panic: Mutex::new(None),
        watcher,
    };
    let lead = || {
        let _close = CloseOnDrop(&board.closed);
        lead(Leader { board, not_sync: std::marker::PhantomData })
    };
    rayon::join(lead, || board.call(1, board.seats)).0
}

impl Leader<'_> {
    pub fn seats(&self) -> usize {
        self.board.seats
    }

    /// Runs tasks `0..count`, each exactly once, and returns when all have finished.
    pub fn run(&self, count: usize, task: &Task<'_>) {
        let board = self.board;
        assert!(u32::try_from(count).is_ok());
        // SAFETY: no task is unfinished, so nobody reads `job`. The lifetime may be erased because
        // this function outlasts every use: it waits for all tasks, and their panics are caught.
        unsafe { *board.job.get() = Some(std::mem::transmute::<&Task<'_>, &Task<'static>>(task)) };
        board.unfinished.store(count, Ordering::Relaxed);
        for seat in (0..board.seats).rev() {
            let border = |seat: usize| (count * seat).div_ceil(board.seats) as u64;
            board.shares[seat].store(border(seat + 1) << 32 | border(seat), Ordering::Release);
        }
        board.work(0);
        let mut idle = 0;
        while board.unfinished.load(Ordering::Acquire) != 0 {
            pause(&mut idle);
        }
        let panic = board.panic.lock().unwrap_or_else(PoisonError::into_inner).take();
        if let Some(payload) = panic {
            resume_unwind(payload);
        }
    }
}

impl Board<'_> {
    /// Fills seats `first..end` with whichever threads of the pool are free.
    fn call(&self, first: usize, end: usize) {
        if first >= end || self.closed.load(Ordering::Acquire) {
            return;
        }
        if end - first > 1 {
            let middle = first.midpoint(end);
            rayon::join(|| self.call(first, middle), || self.call(middle, end));
            return;
        }
        let mut idle = 0;
        while !self.closed.load(Ordering::Acquire) {
            // Looking at the others' shares is left for later rounds: it takes their cache lines.
            let own = self.shares[first].load(Ordering::Relaxed);
            if ((own as u32) < (own >> 32) as u32 || idle % 64 == 63) && self.work(first) {
                idle = 0;
            } else {
                pause(&mut idle);
            }
        }
    }

    /// Runs tasks until none is unclaimed, and says whether there were any.
    fn work(&self, seat: usize) -> bool {
        let start = self.watcher.map(|_| Instant::now());
        let mut finished = 0;
        for share in (seat..self.seats).chain(0..seat) {
            while let Some(index) = self.claim(share, share == seat) {
                // SAFETY: this thread holds an unfinished task, so the job stays posted and alive.
                if let Some(task) = unsafe { (*self.job.get()).map(|task| &*task) }
                    && let Err(payload) = catch_unwind(AssertUnwindSafe(|| task(index, seat)))
                {
                    *self.panic.lock().unwrap_or_else(PoisonError::into_inner) = Some(payload);
                }
                finished += 1;
            }
        }
        if finished > 0 {
            if let (Some(watcher), Some(start)) = (self.watcher, start) {
                watcher(seat, start, Instant::now());
            }
            self.unfinished.fetch_sub(finished, Ordering::Release);
        }
        finished > 0
    }

    /// The owner takes from the front and others from the back, so the border between them holds.
    fn claim(&self, share: usize, own: bool) -> Option<usize> {
        let take = |range: u64| {
            let rest = if own { range + 1 } else { range.wrapping_sub(1 << 32) };
            ((range as u32) < (range >> 32) as u32).then_some(rest)
        };
        let range =
            self.shares[share].fetch_update(Ordering::AcqRel, Ordering::Relaxed, take).ok()?;
        Some(if own { range as u32 as usize } else { (range >> 32) as usize - 1 })
    }
}

/// Spins briefly, then yields: a thread with work to do may be waiting for this core.
fn pause(idle: &mut u32) {
    *idle = idle.wrapping_add(1);
    if *idle < 256 { std::hint::spin_loop() } else { std::thread::yield_now() }
}
