//! A grid that answers "what may this short path touch?" with one look-up and one vector test.
//!
//! Each cell lists every box within `reach` of it, so a path needs only the cell under its middle.
//! It is rebuilt each step in front of the trees, when there are enough projectiles to pay for it.

mod band;
mod packet;

use band::Annex;
pub use band::Band;
use fearless_simd::{Simd, i32x8, prelude::*};
use glam::Vec2;
use packet::{Line, Packet, SCALE};

use crate::lanes::{LANES, Wide, WideVec, set_bits};
use crate::{Aabb, prefetch};

const BAND_ROWS: usize = 8;
const MAX_SIDE: f32 = 2048.0;
/// A cell with more boxes than this leaves the search to the trees.
const MAX_BOXES: u8 = 36;
/// Cells are sized to hold this many boxes on average, so that few overflow one packet.
const AIMED_BOXES: f32 = 5.0;
/// Marks an id as the place of a further packet in the annex.
const LINK: u32 = 1 << 31;
const CROWDED: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, Default)]
struct Layout {
    origin: Vec2,
    cell: f32,
    per_cell: f32,
    /// The inverse of the distance from a cell's middle that its packets can express.
    per_range: f32,
    /// Columns and rows.
    extent: Vec2,
    columns: usize,
    reach: f32,
    /// Covers the rounding of coordinates.
    slack: f32,
}

/// The grid. While it is off, every search is left to the trees.
#[derive(Clone, Debug, Default)]
pub struct Lattice {
    layout: Layout,
    packets: Vec<Packet>,
    annexes: Vec<Annex>,
}

/// Up to 64 lines, placed on the grid.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub struct Lines {
    cells: [i32; Self::COUNT],
    middle: [[f32; Self::COUNT]; 2],
    half: [[f32; Self::COUNT]; 2],
    margin: [f32; Self::COUNT],
    /// For each line, a bit for each box of its cell's first packet that it touches.
    touched: [u8; Self::COUNT],
}

impl Default for Lines {
    fn default() -> Self {
        let zeros = [0.0; Self::COUNT];
        let (cells, touched) = ([0; Self::COUNT], [0; Self::COUNT]);
        Self { cells, middle: [zeros; 2], half: [zeros; 2], margin: zeros, touched }
    }
}

impl Lines {
    /// How many it holds.
    pub const COUNT: usize = u64::BITS as usize;

    #[inline(always)]
    fn get(&self, index: usize) -> (usize, Line) {
        let index = index % Self::COUNT;
        let vector = |[x, y]: &[[f32; Self::COUNT]; 2]| Vec2::new(x[index], y[index]);
        let line = Line {
            middle: vector(&self.middle),
            half: vector(&self.half),
            margin: self.margin[index],
        };
        (self.cells[index].cast_unsigned() as usize, line)
    }
}

impl Lattice {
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
        // Listing a box in a cell costs about a fifth of what the grid saves on a search.
        let cost = extent.element_product() * (load + 1.0) / 5.0 + boxes as f32 / 2.0;
        if !(boxes > 0 && cell > 0.0 && load < f32::from(MAX_BOXES) / 2.0 && cost < paths as f32) {
            return;
        }
        let (slack, columns) = (area.grown(cell).rounding() * 2.0, extent.x as usize);
        let (per_cell, per_range) = (1.0 / cell, 1.0 / (1.5 * (cell / 2.0 + reach + 2.0 * slack)));
        self.layout =
            Layout { origin: area.min, cell, per_cell, per_range, extent, columns, reach, slack };
        self.packets.resize(columns * extent.y as usize, Packet::EMPTY);
        let bands = (extent.y as usize).div_ceil(BAND_ROWS);
        self.annexes.resize_with(bands.max(self.annexes.len()), Annex::default);
    }

    /// Whether it has been laid out.
    pub fn is_on(&self) -> bool {
        self.layout.extent != Vec2::ZERO
    }

    /// The area whose boxes it lists.
    pub fn bounds(&self) -> Aabb {
        let Layout { origin, cell, extent, reach, slack, .. } = self.layout;
        Aabb { min: origin, max: origin + extent * cell }.grown(reach + 2.0 * slack)
    }

    /// Its rows, a few at a time. It must be on.
    pub fn bands(&mut self) -> impl ExactSizeIterator<Item = Band<'_>> {
        let layout = self.layout;
        let bands = self.packets.chunks_mut(layout.columns * BAND_ROWS).zip(&mut self.annexes);
        bands.enumerate().map(move |(index, (packets, annex))| Band {
            layout,
            first_row: index * BAND_ROWS,
            packets,
            annex,
        })
    }

    /// Places eight lines, each with a margin, from the index `8 × octet` on. Returns a bit for each
    /// that has a cell, and starts to load those.
    #[inline(always)]
    pub fn locate<S: Simd>(
        &self,
        simd: S,
        (lines, octet): (&mut Lines, usize),
        (from, to, margin): (WideVec<S>, WideVec<S>, Wide<S>),
    ) -> u64 {
        let Layout { origin, cell, per_cell, per_range, extent, reach, slack, .. } = self.layout;
        let (zero, one_half) = (Wide::splat(simd, 0.0), Wide::splat(simd, 0.5));
        let (middle, half) = ((from + to) * one_half, (to - from) * one_half);
        let (x, y) = ((middle.x - origin.x) * per_cell, (middle.y - origin.y) * per_cell);
        let served = (x.simd_ge(0.0) & y.simd_ge(0.0) & x.simd_lt(extent.x) & y.simd_lt(extent.y))
            & ((half.x.abs() + margin).simd_le(reach) & (half.y.abs() + margin).simd_le(reach));
        let (column, row): (i32x8<S>, i32x8<S>) =
            (served.select(x, zero).to_int(), served.select(y, zero).to_int());
        let (column, row): (Wide<S>, Wide<S>) = (column.to_float(), row.to_float());
        let cells: i32x8<S> = (row * extent.x + column).to_int();

        let at = octet % LANES * LANES..octet % LANES * LANES + LANES;
        cells.store_slice(&mut lines.cells[at.clone()]);
        ((x - column - 0.5) * (cell * per_range)).store_slice(&mut lines.middle[0][at.clone()]);
        ((y - row - 0.5) * (cell * per_range)).store_slice(&mut lines.middle[1][at.clone()]);
        (half.x * per_range).store_slice(&mut lines.half[0][at.clone()]);
        (half.y * per_range).store_slice(&mut lines.half[1][at.clone()]);
        ((margin + 2.0 * slack) * (per_range * SCALE)).store_slice(&mut lines.margin[at.clone()]);
        for &cell in &lines.cells[at] {
            prefetch(self.packets.as_ptr().wrapping_add(cell.cast_unsigned() as usize), 2);
        }
        served.to_bitmask()
    }

    /// Tests the `served` lines, and returns a bit for each that may touch a box. Whether one does
    /// is a toss-up, so nothing here branches on that. `meanwhile` is called with each index.
    #[inline(always)]
    pub fn test<S: Simd>(
        &self,
        simd: S,
        lines: &mut Lines,
        served: u64,
        mut meanwhile: impl FnMut(usize),
    ) -> u64 {
        let packets = &self.packets[..];
        for index in set_bits(served) {
            let (cell, line) = lines.get(index);
            lines.touched[index % Lines::COUNT] = packets[cell].test(simd, line);
            meanwhile(index);
        }
        served & !fearless_simd::u8x64::load_array_ref(simd, &lines.touched).simd_eq(0).to_bitmask()
    }

    /// Visits the boxes that a [tested](Self::test) line touches. Returns false instead if its cell
    /// is too crowded.
    #[inline(always)]
    pub fn visit<S: Simd>(
        &self,
        simd: S,
        lines: &Lines,
        index: usize,
        mut visit: impl FnMut(u32),
    ) -> bool {
        let cell = lines.get(index).0;
        let (mut packet, mut touched) = (&self.packets[cell], lines.touched[index % Lines::COUNT]);
        loop {
            let first = packet.ids[0];
            if first == CROWDED {
                return false;
            }
            for lane in set_bits(u64::from(touched) & !u64::from(first >= LINK)) {
                visit(packet.ids[lane % LANES]);
            }
            if first < LINK {
                return true;
            }
            packet = &self.annexes[cell / self.layout.columns / BAND_ROWS].packets
                [(first - LINK) as usize];
            touched = packet.test(simd, lines.get(index).1);
        }
    }

    /// The id of a box that a [tested](Self::test) line touches, or some other number.
    #[inline(always)]
    pub fn likely(&self, lines: &Lines, index: usize) -> u32 {
        let lane = lines.touched[index % Lines::COUNT].trailing_zeros() as usize;
        self.packets[lines.get(index).0].ids[lane % LANES]
    }

    /// Forgets that a [tested](Self::test) line touches the box `id`, and says whether it touches
    /// any other. The box may still be visited if the cell has several packets.
    #[inline(always)]
    pub fn touches_besides<S: Simd>(
        &self,
        simd: S,
        lines: &mut Lines,
        index: usize,
        id: u32,
    ) -> bool {
        let ids = fearless_simd::u32x8::load_array_ref(simd, &self.packets[lines.get(index).0].ids);
        let touched = &mut lines.touched[index % Lines::COUNT];
        *touched &= !(ids.simd_eq(id).to_bitmask() as u8);
        *touched != 0
    }
}
