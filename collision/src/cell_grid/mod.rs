//! A grid that answers "what may this short path touch?" with one look-up and one vector test.
//!
//! Each cell lists every box within `reach` of it, so a path needs only the cell under its middle.
//! It is rebuilt each step in front of the trees, when there are enough projectiles to pay for it.

mod band;
mod bucket;

use band::Annex;
pub use band::Band;
use bucket::{Bucket, PLACES, RANGE, find, outline_lines};
use fearless_simd::{Simd, i32x8, prelude::*, u16x32, u32x8, u32x16};
use glam::Vec2;

use crate::lanes::{LANES, Wide, WideVec, set_bits};
use crate::{Aabb, each_lane, prefetch};

const BAND_ROWS: usize = 4;
const MAX_SIDE: f32 = 2048.0;
/// A cell with more boxes than this leaves the search to the trees.
const MAX_BOXES: u8 = 76;
/// Cells are sized to hold this many boxes on average, so that few overflow one bucket.
const AIMED_BOXES: f32 = 9.0;
const CROWDED: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, Default)]
struct Layout {
    origin: Vec2,
    cell: f32,
    per_cell: f32,
    /// The steps of an outline's byte in a unit of length.
    scale: f32,
    /// Columns and rows.
    extent: Vec2,
    columns: usize,
    reach: f32,
    /// `reach`, and room for the rounding of coordinates.
    overlap: f32,
}

/// The grid. While it is off, every search is left to the trees.
#[derive(Clone, Debug, Default)]
pub struct CellGrid {
    layout: Layout,
    buckets: Vec<Bucket>,
    annexes: Vec<Annex>,
}

/// Eight lines: where they start and end, and how far to each side they reach.
pub type Segments<S> = (WideVec<S>, WideVec<S>, Wide<S>);

/// Up to 64 lines, placed on the grid.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub struct Lines {
    cells: [i32; Self::COUNT],
    outlines: [[u32; Self::COUNT]; 2],
    /// For each line, a bit for each box of its cell's first bucket that it touches.
    touched: [u16; Self::COUNT],
}

impl Default for Lines {
    fn default() -> Self {
        Self { cells: [0; _], outlines: [[0; _]; 2], touched: [0; _] }
    }
}

impl Lines {
    /// How many it holds.
    pub const COUNT: usize = u64::BITS as usize;

    /// A bit for each [tested](CellGrid::test) line that has a box left to [take](CellGrid::take).
    #[inline(always)]
    pub fn blocked<S: Simd>(&self, simd: S) -> u64 {
        let mut clear = 0;
        for (touched, shift) in self.touched.as_chunks().0.iter().zip([0, 32]) {
            clear |= u16x32::load_array_ref(simd, touched).simd_eq(0).to_bitmask() << shift;
        }
        !clear
    }

    #[inline(always)]
    fn cell(&self, index: usize) -> usize {
        self.cells[index % Self::COUNT].cast_unsigned() as usize
    }
}

impl CellGrid {
    /// An id from this on is no box, and stands for more than one bucket holds.
    pub const LINK: u32 = 3 << 30;
    /// The most ids that can be [taken](Self::take) for one line.
    pub const PLACES: usize = PLACES;

    /// Declines every search until it is laid out again.
    pub fn turn_off(&mut self) {
        self.layout.extent = Vec2::ZERO;
    }

    /// Lays cells over `area`, which holds `boxes` boxes, for paths that stay within `reach` of their
    /// middles, unless that would cost more than it saves on `paths` searches. If it is then on,
    /// the caller must clear and fill its [`bands`](Self::bands).
    pub fn lay_out(&mut self, area: Aabb, boxes: usize, reach: f32, paths: usize) {
        self.turn_off();
        let size = area.size();
        let room = size.element_product() / boxes.max(1) as f32;
        // A box is taken to be a third as wide as the room that it has.
        let cell = ((AIMED_BOXES * room).sqrt() - room.sqrt() / 3.0 - 2.0 * reach)
            .max(reach)
            .max(size.max_element() / MAX_SIDE);
        let extent = (size / cell).ceil().max(Vec2::ONE);
        let load = (cell + 2.0 * reach + room.sqrt() / 3.0).powi(2) / room;
        // Listing a box in a cell costs about a fifteenth of what the grid saves on a search.
        let cost = extent.element_product() * (load + 1.0) / 15.0 + boxes as f32 / 15.0;
        if !(boxes > 0 && cell > 0.0 && load < f32::from(MAX_BOXES) / 2.0 && cost < paths as f32) {
            return;
        }
        let (overlap, columns) = (reach + area.grown(cell).rounding() * 4.0, extent.x as usize);
        let (per_cell, scale) = (1.0 / cell, RANGE / (cell / 2.0 + overlap));
        self.layout =
            Layout { origin: area.min, cell, per_cell, scale, extent, columns, reach, overlap };
        self.buckets.resize(columns * extent.y as usize, Bucket::EMPTY);
        let bands = (extent.y as usize).div_ceil(BAND_ROWS);
        self.annexes.resize_with(bands.max(self.annexes.len()), Annex::default);
    }

    /// Whether it has been laid out.
    pub fn is_on(&self) -> bool {
        self.layout.extent != Vec2::ZERO
    }

    /// The area whose boxes it lists.
    pub fn bounds(&self) -> Aabb {
        let Layout { origin, cell, extent, overlap, .. } = self.layout;
        Aabb { min: origin, max: origin + extent * cell }.grown(overlap)
    }

    /// Its rows, a few at a time. It must be on.
    pub fn bands(&mut self) -> impl ExactSizeIterator<Item = Band<'_>> {
        let layout = self.layout;
        let bands = self.buckets.chunks_mut(layout.columns * BAND_ROWS).zip(&mut self.annexes);
        bands.enumerate().map(move |(index, (buckets, annex))| Band {
            layout,
            rows: index * BAND_ROWS..index * BAND_ROWS + buckets.len() / layout.columns,
            buckets,
            annex,
        })
    }

    /// A bit for each line that has a cell, then the cells and the outlines.
    #[inline(always)]
    fn place<S: Simd>(&self, (from, to, margin): Segments<S>) -> (u64, i32x8<S>, [u32x8<S>; 2]) {
        let Layout { origin, cell, per_cell, scale, extent, reach, overlap, .. } = self.layout;
        let (zero, one_half) = (Wide::splat(margin.simd, 0.0), Wide::splat(margin.simd, 0.5));
        let (middle, half) = ((from + to) * one_half, (to - from) * one_half);
        let (x, y) = ((middle.x - origin.x) * per_cell, (middle.y - origin.y) * per_cell);
        let served = (x.simd_ge(0.0) & y.simd_ge(0.0) & x.simd_lt(extent.x) & y.simd_lt(extent.y))
            & ((half.x.abs() + margin).simd_le(reach) & (half.y.abs() + margin).simd_le(reach));
        let (column, row) = (served.select(x, zero).floor(), served.select(y, zero).floor());
        let middle = WideVec::new(x - column - 0.5, y - row - 0.5) * (zero + cell * scale);
        let margin = (margin + (overlap - reach)) * scale;
        let outlines = outline_lines(middle, half * (zero + scale), margin);
        (served.to_bitmask(), (row * extent.x + column).to_int(), outlines)
    }

    /// Places eight lines from the index `8 × octet` on. Returns a bit for each that has a cell.
    #[inline(always)]
    pub fn locate<S: Simd>(
        &self,
        (lines, octet): (&mut Lines, usize),
        segments: Segments<S>,
    ) -> u64 {
        let (served, cells, outlines) = self.place(segments);
        lines.cells.as_chunks_mut().0[octet % LANES] = *cells;
        for (words, outlines) in lines.outlines.iter_mut().zip(outlines) {
            words.as_chunks_mut().0[octet % LANES] = *outlines;
        }
        served
    }

    /// Tests the octets that hold the first `count` lines. It must be on, and what it finds for a
    /// line with no cell means nothing.
    #[inline(always)]
    pub fn test<S: Simd>(&self, simd: S, (lines, count): (&mut Lines, usize)) {
        let buckets = &self.buckets[..];
        for first in (0..count.min(Lines::COUNT)).step_by(LANES) {
            each_lane!(|lane| {
                let index = first / LANES % LANES * LANES + lane;
                let outline = [lines.outlines[0][index], lines.outlines[1][index]];
                lines.touched[index] = buckets[lines.cell(index)].test(simd, outline);
            });
        }
    }

    /// Forgets that a [tested](Self::test) line touches the box `id`.
    #[inline(always)]
    pub fn excuse<S: Simd>(&self, simd: S, (lines, index): (&mut Lines, usize), id: u32) {
        let ids = u32x16::load_array_ref(simd, &self.buckets[lines.cell(index)].ids);
        lines.touched[index % Lines::COUNT] &= !find(ids, id);
    }

    /// The next box that a [blocked](Lines::blocked) line touches, and whether there are more.
    #[inline(always)]
    pub fn take(&self, lines: &mut Lines, index: usize) -> (u32, bool) {
        let (ids, touched) =
            (&self.buckets[lines.cell(index)].ids, &mut lines.touched[index % Lines::COUNT]);
        let id = ids[touched.trailing_zeros() as usize % PLACES];
        *touched &= touched.wrapping_sub(1);
        (id, *touched != 0)
    }

    /// Starts to load what [`take`](Self::take) reads.
    #[inline(always)]
    pub fn prefetch_ids(&self, lines: &Lines, index: usize) {
        prefetch(self.buckets.as_ptr().wrapping_add(lines.cell(index)).wrapping_byte_add(128), 1);
    }

    /// Visits the boxes that one line may touch. Returns false instead if it has no cell, or its
    /// cell is too crowded.
    #[inline(always)]
    pub fn along<S: Simd>(
        &self,
        simd: S,
        (from, to, margin): (Vec2, Vec2, f32),
        mut visit: impl FnMut(u32),
    ) -> bool {
        let segments =
            (WideVec::splat(simd, from), WideVec::splat(simd, to), Wide::splat(simd, margin));
        let (served, cells, outlines) = self.place(segments);
        let (cell, outline) = (cells[0] as usize, [outlines[0][0], outlines[1][0]]);
        let Some(mut bucket) = self.buckets.get(cell).filter(|_| served != 0) else { return false };
        while bucket.ids[0] != CROWDED {
            let (touched, link) = (bucket.test(simd, outline), bucket.ids[0]);
            for place in set_bits(u64::from(touched) & !u64::from(link >= Self::LINK)) {
                visit(bucket.ids[place % PLACES]);
            }
            let Some(link) = link.checked_sub(Self::LINK) else { return true };
            bucket = &self.annexes[cell / self.layout.columns / BAND_ROWS].buckets[link as usize];
        }
        false
    }
}
