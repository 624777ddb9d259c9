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
    /// For each item, a hash of its body, and its entity's id.
    keys: Vec<u8>,
    ids: Vec<u32>,
}

impl<T> Default for WaitList<T> {
    fn default() -> Self {
        Self { items: Vec::new(), keys: Vec::new(), ids: Vec::new() }
    }
}

impl<T> WaitList<T> {
    /// Leaves room for at least `least` items.
    pub fn clear(&mut self, least: usize) {
        clear_with_room(&mut self.items, least);
        clear_with_room(&mut self.keys, least);
        clear_with_room(&mut self.ids, least);
    }

    /// Leaves an item waiting at the body in `slot`.
    #[inline(always)]
    pub fn push(&mut self, (slot, entity): (u32, Entity), item: T) {
        // Neighbouring slots stay together, as their pushes share cache lines.
        self.keys.push(((slot / 4).wrapping_mul(0x9E37_79B9) >> 24) as u8);
        prefetch_far(self.items.as_ptr_range().end.wrapping_add(16), size_of::<T>().div_ceil(64));
        self.items.push(item);
        self.ids.push(entity.id());
    }
}

pub struct Queue<T> {
    /// The items of this round, as the tasks of the last one left them.
    lists: Vec<Vec<T>>,
    keys: Vec<u8>,
    /// For each key, its entity's id in the high half and its own index in the low.
    order: Vec<u64>,
    /// For each key, its list and its place on that.
    places: Vec<[u32; 2]>,
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self { lists: Vec::new(), keys: Vec::new(), order: Vec::new(), places: Vec::new() }
    }
}

/// The logs, and the list to look at in each.
type Source<'a, T> = (&'a mut Pages<Log>, fn(&mut Log) -> &mut WaitList<T>);

impl<T: Sync> Queue<T> {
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
            self.order.clear();
            self.places.clear();
            for list in logs.iter_mut().skip(first).map(list_of) {
                let (start, number) = (self.keys.len() as u64, self.lists.len() as u32);
                self.keys.extend_from_slice(&list.keys);
                self.order.extend(
                    list.ids.iter().zip(start..).map(|(&id, index)| u64::from(id) << 32 | index),
                );
                self.places.extend((0..list.keys.len() as u32).map(|place| [number, place]));
                self.lists.push(std::mem::take(&mut list.items));
            }
            let (end, tasks) = (logs.len(), self.keys.len().div_ceil(GRAIN).min(256));
            exec.each_into(0..tasks, (logs, workspaces), |task, workspace, log| {
                let keys = task * 256 / tasks..(task + 1) * 256 / tasks;
                let mut order = std::mem::take(&mut workspace.order);
                self.deal((keys.start as u8, (keys.len() - 1) as u8), &mut order, |items, last| {
                    work((items, last), workspace, log)
                });
                workspace.order = order;
            });
            for (items, log) in self.lists.drain(..).zip(logs.iter_mut().skip(first)) {
                list_of(log).items = items;
            }
            first = end;
        }
    }

    /// Hands out the items whose key is `lowest`, or up to `more` above that.
    fn deal(
        &self,
        (lowest, more): (u8, u8),
        order: &mut Vec<u64>,
        mut work: impl FnMut(&[&T], bool),
    ) {
        clear_with_room(order, 2 * GRAIN);
        for (keys, first) in self.keys.chunks(64).zip((0..).step_by(64)) {
            order
                .extend(set_bits(find_keys(keys, lowest, more)).map(|bit| self.order[first + bit]));
        }
        let item = |&entry: &u64| {
            let [list, place] = self.places[entry as u32 as usize];
            let item = &self.lists[list as usize][place as usize];
            prefetch(item, size_of::<T>().div_ceil(64));
            item
        };
        // They load while they are sorted.
        order.iter().take(INTAKE).for_each(|entry| _ = item(entry));
        order.sort_unstable();
        for (intake, number) in order.chunks(INTAKE).zip(1..) {
            work(
                &intake.iter().map(item).collect::<SmallVec<[&T; INTAKE]>>(),
                number * INTAKE >= order.len(),
            );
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
