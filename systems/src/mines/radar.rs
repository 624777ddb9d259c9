//! A coarse map of where targets are, so that a mine with none near costs one look-up.
//!
//! It only rules targets out, so nothing but speed depends on how it is laid.

use fearless_simd::{Simd, prelude::*, u32x8};
use glam::Vec2;
use limpet2d_collision::Aabb;
use limpet2d_collision::lanes::{Wide, WideVec, max};

use crate::storage::NONE;

const MANY: u32 = NONE - 1;
/// A target that covers more cells than this is checked by every mine instead.
const MAX_CELLS: f32 = 256.0;
const MAX_LARGE: usize = 4;
/// Adding 1.5 × 2²³ leaves the nearest whole number in the low bits.
const ROUNDER: f32 = 12_582_912.0;

/// The mines that a radar serves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Band {
    /// How far they sense, with how far they are carried in a step.
    pub reach: f32,
    /// Their team, whose bodies are left off the map, or 0.
    pub team: u32,
}

/// What may be in reach of a mine.
pub enum Sighting {
    Nothing,
    Part(u32),
    Unknown,
}

#[derive(Debug, Default)]
pub struct Radar {
    band: Band,
    per_cell: f32,
    /// Cells wrap round in both directions, at this power of two.
    side: u32,
    /// A bit for each cell that has a part near it. It fits in the fastest cache.
    marked: Vec<u32>,
    /// The part near each marked cell, or `MANY`.
    cells: Vec<u32>,
    large: Vec<(u32, Aabb)>,
    /// How many more targets it has room for.
    room: usize,
    /// Nothing has been marked.
    blank: bool,
}

impl Radar {
    /// Until it is reset, it rules nothing out.
    pub fn turn_off(&mut self) {
        (self.band, self.room) = (Band { reach: -1.0, team: 0 }, 0);
    }

    pub fn has_room(&self, band: Band, targets: usize) -> bool {
        self.band == band && self.room >= targets && !self.cells.is_empty()
    }

    pub fn reset(&mut self, band: Band, targets: usize) {
        self.room = targets + targets / 2 + 16;
        self.side = ((self.room * 48).isqrt() as u32).next_power_of_two().min(2048);
        (self.band, self.per_cell) = (band, 1.0 / (1.5 * band.reach));
        self.cells.resize((self.side * self.side) as usize, NONE);
        self.marked.clear();
        self.marked.resize(self.cells.len().div_ceil(32), 0);
        self.large.clear();
        self.blank = true;
    }

    #[inline]
    fn cell_of(&self, point: Vec2) -> [u32; 2] {
        let cell = (point * self.per_cell + ROUNDER).max(Vec2::ZERO);
        [cell.x.to_bits(), cell.y.to_bits()]
    }

    #[inline]
    fn index(&self, [x, y]: [u32; 2]) -> usize {
        ((y & (self.side - 1)) * self.side + (x & (self.side - 1))) as usize
    }

    #[inline]
    fn is_marked(&self, index: usize) -> bool {
        self.marked[index / 32] >> (index % 32) & 1 != 0
    }

    #[inline]
    pub fn mark(&mut self, part: u32, bounds: Aabb) {
        (self.room, self.blank) = (self.room.saturating_sub(1), false);
        let bounds = bounds.grown(self.band.reach + bounds.rounding());
        if (bounds.size() * self.per_cell + 1.0).element_product() > MAX_CELLS {
            if self.large.len() <= MAX_LARGE {
                self.large.push((part, bounds));
            }
            return;
        }
        let (low, high) = (self.cell_of(bounds.min), self.cell_of(bounds.max));
        for y in 0..=high[1].wrapping_sub(low[1]).min(self.side) {
            for x in 0..=high[0].wrapping_sub(low[0]).min(self.side) {
                let index = self.index([low[0].wrapping_add(x), low[1].wrapping_add(y)]);
                self.cells[index] = if self.is_marked(index) { MANY } else { part };
                self.marked[index / 32] |= 1 << (index % 32);
            }
        }
    }

    /// [`is_clear`](Self::is_clear) for eight mines.
    #[inline(always)]
    pub fn find_clear<S: Simd>(
        &self,
        simd: S,
        position: WideVec<S>,
        reach: Wide<S>,
        team: u32x8<S>,
    ) -> u64 {
        let friends =
            if self.band.team == 0 { u64::MAX } else { team.simd_eq(self.band.team).to_bitmask() };
        let served = reach.simd_le(self.band.reach).to_bitmask() & friends;
        if self.side == 0 || !self.large.is_empty() {
            return 0;
        } else if self.blank {
            return served;
        }
        let zero = Wide::splat(simd, 0.0);
        let column = max(position.x * self.per_cell + ROUNDER, zero).to_bits() & (self.side - 1);
        let row = max(position.y * self.per_cell + ROUNDER, zero).to_bits() & (self.side - 1);
        let indices = row << self.side.trailing_zeros() | column;
        let places = *(indices >> 5);
        let words = u32x8::from_fn(
            simd,
            #[inline(always)]
            |lane| self.marked[places[lane] as usize],
        );
        served & (words >> (indices & 31) & 1).simd_eq(0).to_bitmask()
    }

    /// Whether it is laid for a mine like this.
    #[inline(always)]
    fn serves(&self, mine: Band) -> bool {
        mine.reach <= self.band.reach
            && (self.band.team == mine.team || self.band.team == 0)
            && self.side > 0
    }

    /// A quicker test for [`Sighting::Nothing`], which may miss some.
    #[inline(always)]
    pub fn is_clear(&self, position: Vec2, mine: Band) -> bool {
        self.serves(mine)
            && (self.blank
                || self.large.is_empty() && !self.is_marked(self.index(self.cell_of(position))))
    }

    #[inline(always)]
    pub fn look(&self, position: Vec2, mine: Band) -> Sighting {
        if self.is_clear(position, mine) {
            return Sighting::Nothing;
        } else if !self.serves(mine) || self.large.len() > MAX_LARGE {
            return Sighting::Unknown;
        }
        let index = self.index(self.cell_of(position));
        let mut seen = if self.is_marked(index) { self.cells[index] } else { NONE };
        for (part, _) in
            self.large.iter().filter(|(_, bounds)| bounds.contains(&Aabb::at(position)))
        {
            seen = if seen == NONE { *part } else { MANY };
        }
        match seen {
            NONE => Sighting::Nothing,
            MANY => Sighting::Unknown,
            part => Sighting::Part(part),
        }
    }
}
