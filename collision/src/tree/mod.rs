//! A bounding-volume tree with eight children to a node, all tested in one go.
//!
//! The tree is implicit: lane `j` of node `i` covers node `8i + j` of the level below. Its quality
//! is only the order of the leaves, which is restored by median splits when it has decayed. It is a
//! cache: callers never let a result depend on the order in which items are found.

mod labels;
mod search;
mod survey;

use fearless_simd::Level;
use glam::Vec2;
use smallvec::SmallVec;

use self::labels::Labels;
pub use self::labels::{Label, Sieve};
pub use self::survey::Survey;
use crate::Aabb;
use crate::lanes::{Column, LANES};

/// The items that a query found.
pub type Found = SmallVec<[u32; 64]>;

const ABSENT: u32 = u32::MAX;
/// New items wait unsorted at the end until there are this many.
const MAX_UNSORTED: usize = 48;
/// The leaves are sorted again when their nodes have grown by this factor.
const MAX_DECAY: f32 = 1.3;

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Node {
    min_x: Column,
    min_y: Column,
    max_x: Column,
    max_y: Column,
}

impl Node {
    const EMPTY: Self = {
        let (high, low) = (Column([f32::INFINITY; LANES]), Column([f32::NEG_INFINITY; LANES]));
        Self { min_x: high, min_y: high, max_x: low, max_y: low }
    };

    #[inline]
    fn get(&self, lane: usize) -> Aabb {
        Aabb {
            min: Vec2::new(self.min_x.0[lane], self.min_y.0[lane]),
            max: Vec2::new(self.max_x.0[lane], self.max_y.0[lane]),
        }
    }

    #[inline]
    fn set(&mut self, lane: usize, bounds: Aabb) {
        (self.min_x.0[lane], self.min_y.0[lane]) = bounds.min.into();
        (self.max_x.0[lane], self.max_y.0[lane]) = bounds.max.into();
    }

    #[inline]
    fn bounds(&self) -> Aabb {
        let halves = |i: usize| self.get(i).union(self.get(i + 4));
        halves(0).union(halves(2)).union(halves(1).union(halves(3)))
    }
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    center: Vec2,
    slot: u32,
}

/// Boxes with small integer ids. Changes show in queries after [`commit`](Self::commit).
#[derive(Clone, Debug)]
pub struct Tree {
    level: Level,
    /// The leaves' nodes first, and the root alone last.
    levels: Vec<Vec<Node>>,
    /// Those of the same nodes, of each id, and how many slots are up to date in the first.
    labels: Vec<Vec<Labels>>,
    label_of: Vec<Label>,
    labelled: usize,
    ids: Vec<u32>,
    slot_of: Vec<u32>,
    live: usize,
    /// How many slots were filled by the last whole sort.
    settled: usize,
    /// Slots from here on were appended and have not been sorted at all.
    unsorted: usize,
    stale_nodes: Vec<u32>,
    updates: usize,
    sorted_girth: f32,
    entries: Vec<Entry>,
    shuffled: Vec<(u32, Aabb)>,
}

impl Default for Tree {
    fn default() -> Self {
        Self::new(Level::new())
    }
}

impl Tree {
    /// An empty tree that is searched with the given instructions.
    pub fn new(level: Level) -> Self {
        Self {
            level,
            levels: vec![Vec::new()],
            labels: Vec::new(),
            label_of: Vec::new(),
            labelled: 0,
            ids: Vec::new(),
            slot_of: Vec::new(),
            live: 0,
            settled: 0,
            unsorted: 0,
            stale_nodes: Vec::new(),
            updates: 0,
            sorted_girth: 0.0,
            entries: Vec::new(),
            shuffled: Vec::new(),
        }
    }

    /// How many items it holds.
    pub fn len(&self) -> usize {
        self.live
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.live == 0
    }

    /// Its items, in an order that mostly keeps neighbours together.
    pub fn ids(&self) -> impl Iterator<Item = u32> {
        self.ids.iter().copied().filter(|&id| id != ABSENT)
    }

    /// A box round everything.
    pub fn bounds(&self) -> Aabb {
        self.levels.last().and_then(|top| top.first()).map_or(Aabb::EMPTY, Node::bounds)
    }

    /// Changes the instructions that it is searched with.
    pub fn use_level(&mut self, level: Level) {
        self.level = level;
    }

    /// How many items overlap `bounds`. Only the nodes that its edge crosses are opened.
    pub fn count_within(&self, bounds: &Aabb) -> usize {
        if self.is_empty() { 0 } else { self.count_under(self.levels.len() - 1, 0, bounds) }
    }

    fn count_under(&self, level: usize, index: usize, bounds: &Aabb) -> usize {
        let slots = LANES.pow(level as u32);
        let count = |lane: usize| {
            let (child, first) = (self.levels[level][index].get(lane), index * LANES + lane);
            match child.overlaps(bounds) {
                false => 0,
                true if level == 0 || bounds.contains(&child) => {
                    let ids = &self.ids[first * slots..self.ids.len().min((first + 1) * slots)];
                    let holes = self.live < self.ids.len();
                    if holes { ids.iter().filter(|&&id| id != ABSENT).count() } else { ids.len() }
                }
                true => self.count_under(level - 1, first, bounds),
            }
        };
        (0..LANES).map(count).sum()
    }

    /// Replaces the contents with `boxes`, numbered from 0, and commits.
    pub fn refill(&mut self, boxes: impl IntoIterator<Item = Aabb>) {
        self.refill_labelled(boxes.into_iter().map(|bounds| (bounds, Label::ANY)));
    }

    /// The same, with a label for each.
    pub fn refill_labelled(&mut self, boxes: impl IntoIterator<Item = (Aabb, Label)>) {
        self.levels[0].clear();
        self.ids.clear();
        self.slot_of.clear();
        (self.live, self.settled, self.unsorted) = (0, 0, 0);
        boxes
            .into_iter()
            .zip(0..)
            .for_each(|((bounds, label), id)| self.set_labelled(id, bounds, label));
        self.sort_from(0);
        self.relabel();
    }

    /// Adds an item or moves it.
    #[inline]
    pub fn set(&mut self, id: u32, bounds: Aabb) {
        let slot = match self.slot_of.get(id as usize) {
            Some(&slot) if slot != ABSENT => slot as usize,
            _ => self.append(id),
        };
        self.write(slot, bounds);
    }

    /// Takes an item out, if it is there.
    pub fn remove(&mut self, id: u32) {
        let Some(slot) = self.slot_of.get_mut(id as usize).filter(|slot| **slot != ABSENT) else {
            return;
        };
        let slot = std::mem::replace(slot, ABSENT) as usize;
        self.ids[slot] = ABSENT;
        self.live -= 1;
        self.write(slot, Aabb::EMPTY);
    }

    fn append(&mut self, id: u32) -> usize {
        let slot = self.ids.len();
        if self.slot_of.len() <= id as usize {
            self.slot_of.resize(id as usize + 1, ABSENT);
        }
        if slot.is_multiple_of(LANES) {
            self.levels[0].push(Node::EMPTY);
        }
        self.slot_of[id as usize] = slot as u32;
        self.ids.push(id);
        self.live += 1;
        slot
    }

    #[inline]
    fn write(&mut self, slot: usize, bounds: Aabb) {
        self.levels[0][slot / LANES].set(slot % LANES, bounds);
        self.stale_nodes.push((slot / LANES) as u32);
    }

    /// Brings the upper levels up to date, and sorts the leaves if they need it.
    pub fn commit(&mut self) {
        if self.stale_nodes.is_empty() {
            return;
        }
        let slots = self.ids.len();
        self.updates += self.stale_nodes.len();
        let holes = slots - self.live;
        if (slots - self.settled).max(holes) > self.live / 4 + MAX_UNSORTED {
            self.sort_from(0);
        } else if slots - self.unsorted > MAX_UNSORTED {
            self.sort_from(self.settled.max(self.last_block()));
        } else if self.updates * 4 > slots {
            if self.refit_all() > self.sorted_girth * MAX_DECAY {
                self.sort_from(0);
            }
        } else {
            self.refit_stale(self.unsorted);
        }
        self.relabel();
    }

    /// Where the largest node starts that new items have just filled. Sorting only from there keeps the cost of
    /// an item logarithmic, however many have come since the last whole sort.
    fn last_block(&self) -> usize {
        let units = (3..10).map(|level| LANES.pow(level));
        let filled = units.take_while(|unit| self.unsorted / unit != self.ids.len() / unit).last();
        let unit = filled.unwrap_or(LANES.pow(3));
        self.unsorted / unit * unit
    }

    /// Brings up to date what is above the slots from `first` on, and above the stale nodes before those.
    fn refit_stale(&mut self, first: usize) {
        self.refit_from(first / LANES);
        for node in self.stale_nodes.drain(..).filter(|&node| (node as usize) < first / LANES) {
            let mut index = node as usize;
            for level in 1..self.levels.len() {
                let bounds = self.levels[level - 1][index].bounds();
                let parent = &mut self.levels[level][index / LANES];
                if parent.get(index % LANES) == bounds {
                    break;
                }
                parent.set(index % LANES, bounds);
                index /= LANES;
            }
        }
    }

    /// Returns the summed girth of the leaves' nodes.
    fn refit_all(&mut self) -> f32 {
        self.stale_nodes.clear();
        self.updates = 0;
        self.refit_from(0)
    }

    /// Makes the nodes again that are above the leaves' from the `first` on, and returns the girth of those.
    fn refit_from(&mut self, mut first: usize) -> f32 {
        let (mut girth, mut level) = (0.0, 0);
        while self.levels[level].len() > 1 {
            if self.levels.len() == level + 1 {
                self.levels.push(Vec::new());
            }
            let (below, above) = self.levels.split_at_mut(level + 1);
            first = (first / LANES).min(above[0].len().saturating_sub(1));
            above[0].truncate(first);
            for children in below[level][first * LANES..].chunks(LANES) {
                let mut parent = Node::EMPTY;
                for (lane, child) in children.iter().enumerate() {
                    let bounds = child.bounds();
                    parent.set(lane, bounds);
                    girth += if level == 0 { bounds.girth() } else { 0.0 };
                }
                above[0].push(parent);
            }
            level += 1;
        }
        self.levels.truncate(level + 1);
        girth
    }

    fn sort_from(&mut self, first: usize) {
        let leaves = &mut self.levels[0];
        let bounds_in = |leaves: &[Node], slot: usize| leaves[slot / LANES].get(slot % LANES);
        self.entries.clear();
        for slot in (first..self.ids.len()).filter(|&slot| self.ids[slot] != ABSENT) {
            self.entries
                .push(Entry { center: bounds_in(leaves, slot).center(), slot: slot as u32 });
        }
        split(&mut self.entries, first);
        self.shuffled.clear();
        let slots = self.entries.iter().map(|entry| entry.slot as usize);
        self.shuffled.extend(slots.map(|slot| (self.ids[slot], bounds_in(leaves, slot))));

        self.ids.truncate(first);
        for &(id, bounds) in &self.shuffled {
            let slot = self.ids.len();
            leaves[slot / LANES].set(slot % LANES, bounds);
            self.slot_of[id as usize] = slot as u32;
            self.ids.push(id);
        }
        let slots = self.ids.len();
        leaves.truncate(slots.div_ceil(LANES));
        for slot in slots..leaves.len() * LANES {
            leaves[slot / LANES].set(slot % LANES, Aabb::EMPTY);
        }
        (self.unsorted, self.labelled) = (slots, self.labelled.min(first));
        if first == 0 {
            (self.settled, self.sorted_girth) = (slots, self.refit_all());
        } else if self.updates * 4 > slots {
            self.refit_all();
        } else {
            self.refit_stale(first);
        }
    }
}

/// Orders entries, which will fill the slots from `first` on, so that each node covers neighbours.
fn split(entries: &mut [Entry], first: usize) {
    let end = first + entries.len();
    // Cut at the border of the largest nodes that the range spans.
    let borders = |unit: usize| (first / unit + 1, end.saturating_sub(1) / unit);
    let units = (1..10).map(|level| LANES.pow(level));
    let Some(unit) = units.take_while(|&unit| borders(unit).0 <= borders(unit).1).last() else {
        return;
    };
    let (low, high) = borders(unit);
    let cut = (low + high).div_ceil(2) * unit - first;
    let centers = entries.iter().map(|entry| Aabb::at(entry.center));
    let size = centers.fold(Aabb::EMPTY, Aabb::union).size();
    if size.x > size.y {
        entries.select_nth_unstable_by(cut, |a, b| a.center.x.total_cmp(&b.center.x));
    } else {
        entries.select_nth_unstable_by(cut, |a, b| a.center.y.total_cmp(&b.center.y));
    }
    let (left, right) = entries.split_at_mut(cut);
    split(left, first);
    split(right, first + cut);
}
