//! A coarse map of where targets are, so that a mine with none near costs one look-up.
//!
//! It only rules targets out, so nothing but speed depends on how it is laid.

use fearless_simd::{Simd, prelude::*, u32x8};
use glam::{Vec2, Vec4, Vec4Swizzles};
use limpet2d_collision::lanes::{LANES, Wide, WideVec, max};
use limpet2d_collision::{Aabb, Found, each_lane};
use limpet2d_core::Transform;

use crate::engine::projectiles::GROUP;
use crate::engine::storage::NONE;

/// The entry that is near nothing, and the one that is near everything and stands for too many.
const NOTHING: u32 = 0;
const MANY: u32 = 1;
/// A target that covers more cells than this across is checked by every mine instead.
const MAX_CELLS: f32 = 24.0;
const MAX_LARGE: usize = 4;
/// Adding 1.5 × 2²³ leaves the nearest whole number in the low bits.
const ROUNDER: f32 = 12_582_912.0;

/// The mines that a spatial hash serves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Coverage {
    /// How far they sense, with how far they are carried in a step.
    pub reach: f32,
    /// Their team, whose bodies are left off the map, or 0.
    pub team: u32,
}

/// A target.
#[derive(Clone, Copy, Debug)]
struct Entry {
    /// The lowest corner of a box round it, and minus the highest.
    corners: Vec4,
    part: u32,
    body: u32,
}

impl Entry {
    /// Whether it may be within `reach` of a mine at `position`, and is not on its `host`.
    #[inline(always)]
    fn is_near(&self, position: Vec2, reach: f32, host: u32) -> bool {
        let gaps = (self.corners - Vec4::from((position, -position))).max(Vec4::ZERO);
        let squares = gaps * gaps;
        ((squares.xy() + squares.zw()).element_sum() <= reach * reach) & (self.body != host)
    }
}

#[derive(Debug, Default)]
pub struct SpatialHash {
    coverage: Coverage,
    per_cell: f32,
    /// Cells wrap round in both directions, at this power of two. It is 0 while the spatial hash is off.
    side: u32,
    /// A bit for each cell that has a part near it. It fits in the fastest cache.
    marked: Vec<u32>,
    /// The entries near each square of four cells.
    squares: Vec<[u32; 2]>,
    entries: Vec<Entry>,
    large: Vec<Entry>,
    /// How many more targets it has room for.
    room: usize,
}

impl SpatialHash {
    /// Until it is reset, it rules nothing out.
    pub fn turn_off(&mut self) {
        (self.coverage, self.room, self.side) = (Coverage { reach: -1.0, team: 0 }, 0, 0);
    }

    pub fn has_room(&self, coverage: Coverage, targets: usize) -> bool {
        self.coverage == coverage && self.room >= targets && self.side > 0
    }

    pub fn reset(&mut self, coverage: Coverage, targets: usize) {
        self.room = targets + targets / 2 + 16;
        self.side = ((self.room * 48).isqrt() as u32).next_power_of_two().clamp(32, 2048);
        (self.coverage, self.per_cell) = (coverage, 1.0 / (1.5 * coverage.reach));
        let cells = (self.side * self.side) as usize;
        self.marked.clear();
        self.marked.resize(cells / 32, 0);
        self.squares.clear();
        self.squares.resize(cells / 4, [NOTHING; 2]);
        self.large.clear();
        self.entries.clear();
        self.entries.extend([f32::INFINITY, f32::NEG_INFINITY].map(|corner| Entry {
            corners: Vec4::splat(corner),
            part: NONE,
            body: NONE,
        }));
    }

    #[inline]
    pub fn is_blank(&self) -> bool {
        self.entries.len() == MANY as usize + 1 && self.large.is_empty()
    }

    #[inline(always)]
    fn cell_of(&self, point: Vec2) -> [u32; 2] {
        let cell = (point * self.per_cell + ROUNDER).max(Vec2::ZERO);
        [cell.x.to_bits(), cell.y.to_bits()]
    }

    /// The index of a square, given its column and row.
    #[inline(always)]
    fn square(&self, [x, y]: [u32; 2]) -> usize {
        let side = self.side / 2;
        ((y & (side - 1)) * side + (x & (side - 1))) as usize
    }

    /// Enters a part of the body in the slot `body`. `bounds` must have room for rounding.
    #[inline]
    pub fn mark(&mut self, (part, body): (u32, u32), bounds: Aabb) {
        self.room = self.room.saturating_sub(1);
        let entry = Entry { corners: Vec4::from((bounds.min, -bounds.max)), part, body };
        let bounds = bounds.grown(self.coverage.reach);
        let (low, high) = (self.cell_of(bounds.min), self.cell_of(bounds.max));
        let [width, height] = [0, 1].map(|axis| high[axis].wrapping_sub(low[axis]));
        if width.max(height) as f32 > MAX_CELLS {
            return self.large.extend((self.large.len() <= MAX_LARGE).then_some(entry));
        }
        let (words, run) = (self.side / 32, ((2_u64 << width) - 1) << (low[0] % 32));
        let columns = [0, 1].map(|next| (low[0] / 32 + next) & (words - 1));
        let mut mark_row = |y: u32| {
            let row = (y & (self.side - 1)) * words;
            self.marked[(row + columns[0]) as usize] |= run as u32;
            self.marked[(row + columns[1]) as usize] |= (run >> 32) as u32;
        };
        let number = self.entries.len() as u32;
        self.entries.push(entry);
        let with_entry =
            |[first, second]: [u32; 2]| [number, if second == NOTHING { first } else { MANY }];
        // Most are this small. Doing some cells twice is quicker than mispredicting the loops' ends.
        if width.max(height) <= 2 {
            [low[1], low[1].midpoint(high[1]), high[1]].into_iter().for_each(mark_row);
            let corners = [low, [low[0], high[1]], [high[0], low[1]], high];
            let indices = corners.map(|[x, y]| self.square([x / 2, y / 2]));
            let squares = indices.map(|index| with_entry(self.squares[index]));
            return (0..4).for_each(|corner| self.squares[indices[corner]] = squares[corner]);
        }
        (low[1]..=high[1]).for_each(&mut mark_row);
        for y in low[1] / 2..high[1] / 2 + 1 {
            for x in low[0] / 2..high[0] / 2 + 1 {
                let index = self.square([x, y]);
                self.squares[index] = with_entry(self.squares[index]);
            }
        }
    }

    /// A bit for each of a group of mines that may have a target near it.
    #[inline(always)]
    pub fn find_marked<S: Simd>(&self, simd: S, mines: &[Transform; GROUP]) -> u64 {
        if self.side == 0 || !self.large.is_empty() {
            return u64::MAX;
        }
        let (zero, mut cells) = (Wide::splat(simd, 0.0), [[0; LANES]; GROUP / LANES]);
        for (cells, mines) in cells.iter_mut().zip(mines.as_chunks::<LANES>().0) {
            let position = WideVec::gather(
                simd,
                #[inline(always)]
                |lane| mines[lane].position,
            );
            let column =
                max(position.x * self.per_cell + ROUNDER, zero).to_bits() & (self.side - 1);
            let row = max(position.y * self.per_cell + ROUNDER, zero).to_bits() & (self.side - 1);
            *cells = *(row << self.side.trailing_zeros() | column);
        }
        // In a loop of their own, the look-ups wait for the cache all at once.
        let mut marked = 0;
        for (cells, first) in cells.iter().zip((0..).step_by(LANES)) {
            let words = each_lane!(|lane| self.marked[cells[lane] as usize / 32]);
            let bits = u32x8::load_array(simd, words) >> (u32x8::load_array(simd, *cells) & 31);
            marked |= (bits & 1).simd_eq(1).to_bitmask() << first;
        }
        marked
    }

    /// Whether it is laid for a mine like this.
    #[inline(always)]
    pub fn serves(&self, mine: Coverage) -> bool {
        mine.reach <= self.coverage.reach
            && (self.coverage.team == mine.team || self.coverage.team == 0)
            && self.side > 0
            && self.large.len() <= MAX_LARGE
    }

    #[inline(always)]
    fn entries_at(&self, position: Vec2) -> [&Entry; 2] {
        let [first, second] =
            self.squares[self.square(self.cell_of(position).map(|cell| cell / 2))];
        [&self.entries[first as usize], &self.entries[second as usize]]
    }

    /// Whether a mine that it [serves](Self::serves) may have a target other than its `host`.
    #[inline(always)]
    pub fn sees(&self, position: Vec2, reach: f32, host: u32) -> bool {
        let [first, second] = self.entries_at(position);
        let is_near = |entry: &Entry| entry.is_near(position, reach, host);
        is_near(first)
            | is_near(second)
            | (!self.large.is_empty() && self.large.iter().any(is_near))
    }

    /// Appends at least the parts within a mine's reach, unless it cannot tell which they are.
    #[inline]
    pub fn look(&self, position: Vec2, mine: Coverage, host: u32, found: &mut Found) -> bool {
        let Some(entries) = self.serves(mine).then(|| self.entries_at(position)) else {
            return false;
        };
        if std::ptr::eq(entries[1], &self.entries[MANY as usize]) {
            return false;
        }
        let near = entries
            .into_iter()
            .chain(&self.large)
            .filter(|entry| entry.is_near(position, mine.reach, host));
        found.extend(near.map(|entry| entry.part));
        true
    }
}
