//! Parallel loops whose results do not depend on the number of threads.
//!
//! Where the cuts matter, work is cut into tasks by fixed sizes. A task writes only its own items and its own page.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::ops::Range;
use std::time::Duration;

use smallvec::SmallVec;
use web_time::Instant;

use super::queue::Leader;
use super::task_times::run_alone;
use super::{Members, Padded, Page, Pages, Shared, SlotSet};

/// The most items of an iterator that are laid out on the stack as the tasks of one job.
const HAND: usize = 256;

/// The threads that work on a step.
#[derive(Default)]
pub struct Executor<'a> {
    leader: Option<Leader<'a>>,
    /// Time spent in jobs of more than one task, if that is being measured.
    divisible: Cell<Option<Duration>>,
}

impl<'a> Executor<'a> {
    pub fn new(leader: Option<Leader<'a>>) -> Self {
        Self { leader, divisible: Cell::new(Some(Duration::ZERO)) }
    }

    /// Runs everything on the calling thread, as a task must.
    pub fn solo() -> Self {
        Self::default()
    }

    /// Takes the spans that the helpers have worked for, if those are being recorded.
    pub fn take_spans(&self) -> Vec<(usize, Instant, Instant)> {
        self.leader.as_ref().map(Leader::take_spans).unwrap_or_default()
    }

    /// The time spent in work that threads can share, since this was last called.
    pub fn take_divisible_time(&self) -> Duration {
        self.divisible.replace(Some(Duration::ZERO)).unwrap_or_default()
    }

    pub fn workers(&self) -> usize {
        self.leader.as_ref().map_or(1, Leader::workers)
    }

    /// A grain near `grain` that gives each worker the same share of `len` items, so that it meets the
    /// same data in one loop after another. No result may depend on where the runs end.
    pub fn even_grain(&self, len: usize, grain: usize) -> usize {
        let (tasks, workers) = (len.div_ceil(grain).max(1), self.workers());
        len.div_ceil(if tasks > workers { tasks - tasks % workers } else { tasks }).max(1)
    }

    fn run(&self, count: usize, task: &(dyn Fn(usize, usize) + Sync)) {
        match count {
            0 => {}
            1 => task(0, 0),
            _ => self.divide(count, task),
        }
    }

    #[inline(never)]
    fn divide(&self, count: usize, task: &(dyn Fn(usize, usize) + Sync)) {
        let clock = self.divisible.get().map(|total| (total, Instant::now()));
        match &self.leader {
            Some(leader) => leader.run(count, task),
            None => run_alone(count, task),
        }
        if let Some((total, start)) = clock {
            self.divisible.set(Some(total + start.elapsed()));
        }
    }

    /// Calls `work` on each run of up to `grain` numbers below `len`.
    pub fn ranges(&self, len: usize, grain: usize, work: impl Fn(Range<usize>) + Sync) {
        self.run(len.div_ceil(grain), &|task, _| work(nth_range(task, grain, len)));
    }

    /// As [`ranges`](Self::ranges), with a new page for each.
    pub fn ranges_into<P: Page>(
        &self,
        (len, grain): (usize, usize),
        pages: &mut Pages<P>,
        work: impl Fn(Range<usize>, &mut P) + Sync,
    ) {
        self.chunks(pages.open(len.div_ceil(grain)), 1, |task, page| {
            page[0].clear();
            work(nth_range(task, grain, len), &mut page[0]);
        });
    }

    /// Calls `work` on each run of up to `grain` items, with the index of its first.
    pub fn chunks<T: Send>(
        &self,
        items: &mut [T],
        grain: usize,
        work: impl Fn(usize, &mut [T]) + Sync,
    ) {
        let (len, items) = (items.len(), Shared::new(items));
        // SAFETY: the ranges do not overlap, and each is handed out once.
        self.ranges(len, grain, |range| work(range.start, unsafe { items.slice(range) }));
    }

    /// As [`chunks`](Self::chunks), with a new page for each.
    pub fn chunks_into<T: Send, P: Page>(
        &self,
        (items, grain): (&mut [T], usize),
        pages: &mut Pages<P>,
        work: impl Fn(usize, &mut [T], &mut P) + Sync,
    ) {
        let (len, items) = (items.len(), Shared::new(items));
        self.ranges_into((len, grain), pages, |range, page| {
            // SAFETY: the ranges do not overlap, and each is handed out once.
            work(range.start, unsafe { items.slice(range) }, page);
        });
    }

    /// Calls `work` on runs of the items that `set` picks out, from its `first` member on.
    pub fn members_into<T: Send + Sync, P: Page>(
        &self,
        (set, first): (&SlotSet, usize),
        items: &mut [T],
        pages: &mut Pages<P>,
        work: impl Fn(Members<T>, &mut P) + Sync,
    ) {
        let (members, items) = (&set.members()[first..], Shared::new(items));
        self.ranges_into(
            (members.len(), grain_for(members.len()) as usize),
            pages,
            |range, page| {
                // SAFETY: a set holds each slot once, and the ranges do not overlap.
                work(unsafe { Members::new(&members[range], items) }, page);
            },
        );
    }

    /// Calls `work` on each index and item, with scratch space that stays in its thread's cache.
    pub fn each_with<T: Send, W: Default + Send>(
        &self,
        items: &mut [T],
        scratch: &mut Vec<Padded<W>>,
        work: impl Fn(usize, &mut T, &mut W) + Sync,
    ) {
        if scratch.len() < self.workers() {
            scratch.resize_with(self.workers(), Padded::default);
        }
        let (len, items, scratch) = (items.len(), Shared::new(items), Shared::new(scratch));
        // SAFETY: each task runs once, and a worker runs one task at a time.
        self.run(len, &|task, worker| unsafe { work(task, items.get(task), scratch.get(worker)) });
    }

    /// Calls `work` on each of `count` items, with its worker's number. They are taken out beforehand:
    /// threads that shared the iterator would meet other items in each step.
    pub fn deal<T: Send>(
        &self,
        (mut items, count): (impl Iterator<Item = T>, usize),
        work: impl Fn(T, usize) + Sync,
    ) {
        let (hands, mut hand) = (count.div_ceil(HAND), SmallVec::<[Option<T>; HAND]>::new());
        for _ in 0..hands {
            hand.clear();
            hand.extend(items.by_ref().take(count.div_ceil(hands)).map(Some));
            let hand = Shared::new(&mut hand);
            self.run(hand.len(), &|task, worker| {
                // SAFETY: each task runs once.
                unsafe { hand.get(task) }.take().into_iter().for_each(|item| work(item, worker));
            });
        }
    }

    /// Calls `work` on each item.
    pub fn each<I: ExactSizeIterator<Item: Send>>(&self, items: I, work: impl Fn(I::Item) + Sync) {
        let count = items.len();
        self.deal((items, count), |item, _| work(item));
    }

    /// Calls `work` on each item, with a new page.
    pub fn each_with_page<I: ExactSizeIterator<Item: Send>, P: Page>(
        &self,
        items: I,
        pages: &mut Pages<P>,
        work: impl Fn(I::Item, &mut P) + Sync,
    ) {
        // A list of nothings takes no memory.
        self.each_into(items, (pages, &mut Vec::new()), |item, (), page| work(item, page));
    }

    /// Calls `work` on each item, with its thread's scratch space and a new page.
    pub fn each_into<I: ExactSizeIterator<Item: Send>, W: Default + Send, P: Page>(
        &self,
        items: I,
        (pages, scratch): (&mut Pages<P>, &mut Vec<Padded<W>>),
        work: impl Fn(I::Item, &mut W, &mut P) + Sync,
    ) {
        scratch.resize_with(scratch.len().max(self.workers()), Padded::default);
        let (count, scratch) = (items.len(), Shared::new(scratch));
        self.deal((items.zip(pages.open(count)), count), |(item, page), worker| {
            page.clear();
            // SAFETY: a worker runs one task at a time.
            work(item, unsafe { scratch.get(worker) }, page);
        });
    }
}

/// The numbers below `len` that a task gets. No two tasks share any.
#[inline]
fn nth_range(task: usize, grain: usize, len: usize) -> Range<usize> {
    let start = task * grain;
    start..start + grain.min(len - start)
}

/// Items to a task, of `count` that are each little work: few enough that threads finish together,
/// and enough to be worth claiming. It is a multiple of 64.
pub fn grain_for(count: usize) -> u32 {
    (count / 16).clamp(128, 2048).next_multiple_of(64) as u32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exec::JobQueue;

    fn with_executor<R>(threads: usize, work: impl FnOnce(&Executor) -> R) -> R {
        crate::exec::Threads::new(threads).unwrap().with_executor(
            &mut JobQueue::default(),
            true,
            work,
        )
    }

    #[test]
    fn every_task_of_every_job_runs_once() {
        for threads in [1, 2, 7] {
            let mut counts = vec![0_u32; 101];
            with_executor(threads, |exec| {
                for job in 0..2000 {
                    exec.chunks(&mut counts, 1 + job % 60, |_, chunk| {
                        chunk.iter_mut().for_each(|n| *n += 1)
                    });
                }
            });
            assert_eq!(counts, [2000; 101]);
        }
    }

    #[test]
    fn each_item_is_dealt_once_however_many_hands_that_takes() {
        for count in [0, 1, HAND, HAND + 1, 5 * HAND - 3] {
            let mut counts = vec![0_u32; count];
            with_executor(3, |exec| exec.each(counts.iter_mut(), |n| *n += 1));
            assert_eq!(counts, vec![1; count]);
        }
    }

    #[test]
    #[should_panic(expected = "task failed")]
    fn a_panic_in_a_task_reaches_the_caller() {
        with_executor(3, |exec| {
            exec.ranges(64, 1, |range| assert!(range.start != 50, "task failed"))
        });
    }
}
