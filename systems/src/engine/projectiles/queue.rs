//! Deals what waits at bodies to tasks, so that each body belongs to one of them.

use limpet2d_collision::lanes::set_bits;
use limpet2d_collision::{prefetch, prefetch_far};
use smallvec::SmallVec;

use super::squadron::Squadron;
use super::{Log, Volley};
use crate::exec::{Crew, Padded, Pages, clear_with_room};

/// Items to a task, until there are as many tasks as keys.
pub const GRAIN: usize = 128;
/// A task takes its items this many at a time, so that they stay in the cache.
const HELPING: usize = Squadron::INTAKE;

/// What one task has left waiting.
#[derive(Debug)]
pub struct Shelf<T> {
    items: Vec<T>,
    /// For each item, a hash of its body.
    keys: Vec<u8>,
}

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Self { items: Vec::new(), keys: Vec::new() }
    }
}

impl<T> Shelf<T> {
    /// Leaves room for at least `least` items.
    pub fn clear(&mut self, least: usize) {
        clear_with_room(&mut self.items, least);
        clear_with_room(&mut self.keys, least);
    }

    /// Leaves an item waiting at the body in `slot`.
    #[inline(always)]
    pub fn push(&mut self, slot: u32, item: T) -> &mut T {
        // Neighbouring slots stay together, as their pushes share cache lines.
        self.keys.push(((slot / 4).wrapping_mul(0x9E37_79B9) >> 24) as u8);
        prefetch_far(self.items.as_ptr_range().end.wrapping_add(16), size_of::<T>().div_ceil(64));
        self.items.push_mut(item)
    }
}

pub struct Queue<T> {
    /// The items of this round, as the tasks of the last one left them.
    shelves: Vec<Vec<T>>,
    keys: Vec<u8>,
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self { shelves: Vec::new(), keys: Vec::new() }
    }
}

/// The logs, the first of them to look at, and the shelf to look at in each.
type Source<'a, T> = (&'a mut Pages<Log>, usize, fn(&mut Log) -> &mut Shelf<T>);

impl<T: Sync> Queue<T> {
    /// Calls `work` on what waits in the logs, in their order, and then on what that leaves waiting.
    /// It is given a helping at a time, and told whether that is its task's last.
    pub fn rounds(
        &mut self,
        crew: &Crew,
        (logs, mut first, shelf_of): Source<T>,
        volleys: &mut Vec<Padded<Volley>>,
        work: impl Fn((&[&T], bool), &mut Volley, &mut Log) + Sync,
    ) {
        while first < logs.len() {
            self.keys.clear();
            for shelf in logs.iter_mut().skip(first).map(shelf_of) {
                self.keys.extend_from_slice(&shelf.keys);
                self.shelves.push(std::mem::take(&mut shelf.items));
            }
            let (end, tasks) = (logs.len(), self.keys.len().div_ceil(GRAIN).min(256));
            crew.each_into(0..tasks, (logs, volleys), |task, volley, log| {
                let keys = task * 256 / tasks..(task + 1) * 256 / tasks;
                self.deal((keys.start as u8, (keys.len() - 1) as u8), |items, last| {
                    work((items, last), volley, log)
                });
            });
            for (items, log) in self.shelves.drain(..).zip(logs.iter_mut().skip(first)) {
                shelf_of(log).items = items;
            }
            first = end;
        }
    }

    /// Hands out the items whose key is `lowest`, or up to `more` above that.
    fn deal(&self, (lowest, more): (u8, u8), mut work: impl FnMut(&[&T], bool)) {
        let mut items = SmallVec::<[&T; HELPING]>::new();
        let (mut shelves, mut shelf, mut start) = (self.shelves.iter(), &[][..], 0);
        for (keys, first) in self.keys.chunks(64).zip((0..).step_by(64)) {
            for index in set_bits(find_keys(keys, lowest, more)).map(|bit| first + bit) {
                while index - start >= shelf.len() {
                    start += shelf.len();
                    let Some(next) = shelves.next() else { return };
                    shelf = next;
                }
                prefetch(&shelf[index - start], size_of::<T>().div_ceil(64));
                items.push(&shelf[index - start]);
                if items.len() == HELPING {
                    work(&items, false);
                    items.clear();
                }
            }
        }
        work(&items, true);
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
