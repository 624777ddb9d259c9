//! Deals what waits at bodies to tasks, so that each body belongs to one of them.

use hecs::Entity;
use limpet2d_collision::lanes::set_bits;
use limpet2d_collision::{prefetch, prefetch_far};
use smallvec::SmallVec;

use super::wide_batch::WideBatch;
use super::{Log, Workspace};
use crate::exec::{Executor, Padded, Pages, clear_with_room};

/// Items to a task, until there are as many tasks as keys.
pub const GRAIN: usize = 128;
/// A task takes its items this many at a time, so that they stay in the cache.
const INTAKE: usize = WideBatch::INTAKE;

/// What one task has left waiting.
#[derive(Debug)]
pub struct WaitList<T> {
    items: Vec<T>,
    /// For each item, a hash of its body.
    keys: Vec<u8>,
}

impl<T> Default for WaitList<T> {
    fn default() -> Self {
        Self { items: Vec::new(), keys: Vec::new() }
    }
}

impl<T> WaitList<T> {
    /// Leaves room for at least `least` items.
    pub fn clear(&mut self, least: usize) {
        clear_with_room(&mut self.items, least);
        clear_with_room(&mut self.keys, least);
    }

    /// Leaves an item waiting at the body in `slot`.
    #[inline(always)]
    pub fn push(&mut self, slot: u32, item: T) {
        // Neighbouring slots stay together, as their pushes share cache lines.
        self.keys.push(((slot / 4).wrapping_mul(0x9E37_79B9) >> 24) as u8);
        prefetch_far(self.items.as_ptr_range().end.wrapping_add(16), size_of::<T>().div_ceil(64));
        self.items.push(item);
    }
}

pub struct Queue<T> {
    /// The items of this round, as the tasks of the last one left them.
    lists: Vec<Vec<T>>,
    keys: Vec<u8>,
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self { lists: Vec::new(), keys: Vec::new() }
    }
}

/// The logs, and the list to look at in each.
type Source<'a, T> = (&'a mut Pages<Log>, fn(&mut Log) -> &mut WaitList<T>);

/// Something that waits its turn at a body.
pub trait Waiting: Sync {
    fn entity(&self) -> Entity;
}

impl<T: Waiting> Queue<T> {
    /// Calls `work` on what waits in the logs, by entity, and then on what that leaves waiting.
    /// It is given an intake at a time, and told whether that is its task's last.
    pub fn rounds(
        &mut self,
        exec: &Executor,
        (logs, list_of): Source<T>,
        workspaces: &mut Vec<Padded<Workspace>>,
        work: impl Fn((&[&T], bool), &mut Workspace, &mut Log) + Sync,
    ) {
        let mut first = 0;
        while first < logs.len() {
            self.keys.clear();

            for list in logs.iter_mut().skip(first).map(list_of) {
                self.keys.extend_from_slice(&list.keys);
                self.lists.push(std::mem::take(&mut list.items));
            }
            let (end, tasks) = (logs.len(), self.keys.len().div_ceil(GRAIN).min(256));
            exec.each_into(0..tasks, (logs, workspaces), |task, workspace, log| {
                let keys = task * 256 / tasks..(task + 1) * 256 / tasks;
                self.deal((keys.start as u8, (keys.len() - 1) as u8), |items, last| {
                    work((items, last), workspace, log)
                });
            });
            for (items, log) in self.lists.drain(..).zip(logs.iter_mut().skip(first)) {
                list_of(log).items = items;
            }
            first = end;
        }
    }

    /// Hands out the items whose key is `lowest`, or up to `more` above that.
    fn deal(&self, (lowest, more): (u8, u8), mut work: impl FnMut(&[&T], bool)) {
        let mut items = SmallVec::<[&T; 4 * GRAIN]>::new();
        let (mut lists, mut list, mut start) = (self.lists.iter(), &[][..], 0);
        for (keys, first) in self.keys.chunks(64).zip((0..).step_by(64)) {
            for index in set_bits(find_keys(keys, lowest, more)).map(|bit| first + bit) {
                while index - start >= list.len() {
                    start += list.len();
                    let Some(next) = lists.next() else { return };
                    list = next;
                }
                prefetch(&list[index - start], size_of::<T>().div_ceil(64));
                items.push(&list[index - start]);
            }
        }
        // Whole numbers sort several times faster than references do.
        let key = |(item, place): (&&T, u64)| u64::from(item.entity().id()) << 32 | place;
        let mut order: SmallVec<[u64; 4 * GRAIN]> = items.iter().zip(0..).map(key).collect();
        order.sort_unstable();
        for (keys, number) in order.chunks(INTAKE).zip(1..) {
            let intake: SmallVec<[&T; INTAKE]> =
                keys.iter().map(|&key| items[key as u32 as usize]).collect();
            work(&intake, number * INTAKE >= order.len());
        }
    }
}

/// A bit for each of up to 64 keys that is `lowest`, or up to `more` above that.
#[inline(always)]
fn find_keys(keys: &[u8], lowest: u8, more: u8) -> u64 {
    use fearless_simd::{Level, dispatch, prelude::*, u8x64};
    match keys.first_chunk() {
        Some(keys) => dispatch!(Level::baseline(), simd => {
            (u8x64::load_array_ref(simd, keys) - lowest).simd_le(more).to_bitmask()
        }),
        None => (keys.iter().zip(0..))
            .fold(0, |bits, (key, bit)| bits | u64::from(key.wrapping_sub(lowest) <= more) << bit),
    }
}
