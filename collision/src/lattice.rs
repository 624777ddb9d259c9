//! A grid that answers "what may this short path touch?" with one look-up and one vector test.
//!
//! Each cell lists every box within `reach` of it, so a path needs only the cell under its middle.
//! It is rebuilt each step in front of the trees, when there are enough projectiles to pay for it.

use fearless_simd::{Simd, i32x8, prelude::*, u32x8};
use glam::Vec2;
use limpet2d_core::math::Pose;
use serde::{Deserialize, Serialize};

use crate::lanes::{Column, LANES, Wide, WideVec, set_bits};
use crate::{Aabb, Found, prefetch};

const BAND_ROWS: usize = 8;
const MAX_SIDE: f32 = 2048.0;
/// A cell with more boxes than this leaves the search to the trees.
const MAX_BOXES: u32 = 32;
/// Cells are sized to hold this many boxes on average, so that few overflow one packet.
const AIMED_BOXES: f32 = 4.5;

/// A box that may be turned.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[repr(C)]
pub struct Obb {
    /// Its middle.
    pub center: Vec2,
    /// Its own x axis, as a unit vector.
    pub axis: Vec2,
    /// How far it reaches along its own axes.
    pub half: Vec2,
}

impl Obb {
    #[inline]
    pub(crate) fn moved(&self, pose: Pose) -> Self {
        Self { center: pose.apply(self.center), axis: pose.rotation.rotate(self.axis), ..*self }
    }

    /// The upright box round it.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        let axis = self.axis.abs();
        Aabb::around(self.center, axis * self.half.x + Vec2::new(axis.y, axis.x) * self.half.y)
    }
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
struct Packet {
    ids: [u32; LANES],
    /// The boxes here and in the packets that follow.
    count: u32,
    /// The packet with the boxes before these, if `count` is over eight.
    rest: u32,
    center: [Column; 2],
    axis: [Column; 2],
    half: [Column; 2],
}

/// A few rows of cells, which one thread fills.
#[derive(Clone, Debug, Default)]
pub struct Band {
    /// For whoever fills it to list boxes in.
    pub scratch: Found,
    origin: Vec2,
    cell: f32,
    columns: usize,
    reach: f32,
    /// One for each cell, then the overflow.
    packets: Vec<Packet>,
}

impl Band {
    /// Empties it, and returns the area whose boxes must now be inserted.
    pub fn clear(&mut self) -> Aabb {
        self.packets.resize(self.columns * BAND_ROWS, Packet::default());
        self.packets.iter_mut().for_each(|packet| packet.count = 0);
        let size = Vec2::new(self.columns as f32, BAND_ROWS as f32) * self.cell;
        Aabb { min: self.origin, max: self.origin + size }.grown(self.reach)
    }

    /// Adds a box to each cell from which a path could reach it.
    #[inline]
    pub fn insert(&mut self, id: u32, obb: &Obb) {
        let bounds = obb.bounds().grown(self.reach);
        let low = (bounds.min - self.origin) / self.cell;
        let high = (bounds.max - self.origin) / self.cell + 1.0;
        for row in low.y as usize..(high.y as usize).min(BAND_ROWS) {
            for column in low.x as usize..(high.x as usize).min(self.columns) {
                let cell = row * self.columns + column;
                let count = self.packets[cell].count;
                let lane = count as usize % LANES;
                if lane == 0 && count > 0 && count < MAX_BOXES {
                    self.packets.push(self.packets[cell]);
                    self.packets[cell].rest = self.packets.len() as u32 - 1;
                }
                let packet = &mut self.packets[cell];
                packet.count += 1;
                packet.ids[lane] = id;
                (packet.center[0].0[lane], packet.center[1].0[lane]) = obb.center.into();
                (packet.axis[0].0[lane], packet.axis[1].0[lane]) = obb.axis.into();
                (packet.half[0].0[lane], packet.half[1].0[lane]) = obb.half.into();
            }
        }
    }
}

/// The grid. While it is off, every search is left to the trees.
#[derive(Clone, Debug, Default)]
pub struct Lattice {
    origin: Vec2,
    per_cell: f32,
    /// Columns and rows.
    extent: Vec2,
    reach: f32,
    slack: f32,
    bands: Vec<Band>,
}

impl Lattice {
    /// Declines every search until it is laid out again.
    pub fn turn_off(&mut self) {
        self.extent = Vec2::ZERO;
    }

    /// Lays cells over `area`, which holds about `boxes` boxes, for paths that stay within `reach`
    /// of their middles. Returns the bands, which the caller must clear and fill, or none if that
    /// would cost more than it saves on `paths` searches.
    pub fn lay_out(&mut self, area: Aabb, boxes: usize, reach: f32, paths: usize) -> &mut [Band] {
        self.turn_off();
        let size = area.size();
        let room = size.element_product() / boxes.max(1) as f32;
        // A box is taken to be a third as wide as the room that it has.
        let cell = ((AIMED_BOXES * room).sqrt() - room.sqrt() / 3.0 - 2.0 * reach)
            .max(reach)
            .max(size.max_element() / MAX_SIDE);
        let extent = (size / cell).ceil().max(Vec2::ONE);
        let per_cell = (cell + 2.0 * reach + room.sqrt() / 3.0).powi(2) / room;
        // Listing a box in a cell costs about a fifth of what the grid saves on a search.
        let cost = extent.element_product() * (per_cell + 1.0) / 5.0 + boxes as f32 / 2.0;
        if !(cell > 0.0 && per_cell < MAX_BOXES as f32 / 2.0 && cost < paths as f32) {
            return &mut [];
        }
        let slack = area.grown(cell).rounding() * 2.0;
        (self.origin, self.per_cell, self.extent) = (area.min, 1.0 / cell, extent);
        (self.reach, self.slack) = (reach, slack);
        let count = (extent.y as usize).div_ceil(BAND_ROWS);
        if self.bands.len() < count {
            self.bands.resize_with(count, Band::default);
        }
        for (index, band) in self.bands.iter_mut().enumerate() {
            band.origin = area.min + Vec2::Y * ((index * BAND_ROWS) as f32 * cell);
            (band.cell, band.columns, band.reach) = (cell, extent.x as usize, reach + 2.0 * slack);
        }
        &mut self.bands[..count]
    }

    /// Whether it has been laid out.
    pub fn is_on(&self) -> bool {
        self.extent != Vec2::ZERO
    }

    /// The cell that lists every box within `margin` of the line from `from` to `to`, if one does.
    #[inline(always)]
    pub fn cell(&self, from: Vec2, to: Vec2, margin: f32) -> Option<Cell<'_>> {
        let (middle, half) = ((from + to) * 0.5, (to - from) * 0.5);
        let place = (middle - self.origin) * self.per_cell;
        let inside = place.cmpge(Vec2::ZERO).all() & place.cmplt(self.extent).all();
        let short = half.abs().max_element() + margin <= self.reach;
        (inside & short)
            .then(|| self.cell_at([place.x as u32, place.y as u32], middle, half, margin))
    }

    /// As [`cell`](Self::cell), for a line in each lane.
    #[inline(always)]
    pub fn locate<S: Simd>(
        &self,
        simd: S,
        from: WideVec<S>,
        to: WideVec<S>,
        margin: Wide<S>,
    ) -> Located {
        let one_half = Wide::splat(simd, 0.5);
        let (middle, half) = ((from + to) * one_half, (to - from) * one_half);
        let (x, y) = (
            (middle.x - self.origin.x) * self.per_cell,
            (middle.y - self.origin.y) * self.per_cell,
        );
        let inside =
            x.simd_ge(0.0) & y.simd_ge(0.0) & x.simd_lt(self.extent.x) & y.simd_lt(self.extent.y);
        let short = (half.x.abs() + margin).simd_le(self.reach)
            & (half.y.abs() + margin).simd_le(self.reach);
        let (served, zero) = (inside & short, Wide::splat(simd, 0.0));
        let (columns, rows): (i32x8<S>, i32x8<S>) =
            (served.select(x, zero).to_int(), served.select(y, zero).to_int());
        Located {
            served: served.to_bitmask(),
            places: [*columns, *rows],
            middle: middle.store(),
            half: half.store(),
            margin: margin.into(),
        }
    }

    /// The cell of one lane. It means nothing unless that lane is served. The grid must be on.
    #[inline(always)]
    pub fn cell_of(&self, lines: &Located, lane: usize) -> Cell<'_> {
        let vector = |[x, y]: &[Column; 2]| Vec2::new(x.0[lane], y.0[lane]);
        let place = [lines.places[0][lane] as u32, lines.places[1][lane] as u32];
        self.cell_at(place, vector(&lines.middle), vector(&lines.half), lines.margin.0[lane])
    }

    #[inline(always)]
    fn cell_at(&self, [column, row]: [u32; 2], middle: Vec2, half: Vec2, margin: f32) -> Cell<'_> {
        let band = &self.bands[row as usize / BAND_ROWS];
        let packet = &band.packets[row as usize % BAND_ROWS * band.columns + column as usize];
        Cell { band, packet, middle, half, margin: margin + self.slack }
    }
}

/// Eight lines, placed on the grid.
#[derive(Clone, Copy, Debug, Default)]
pub struct Located {
    /// A bit for each line that has a cell.
    pub served: u64,
    places: [[i32; LANES]; 2],
    middle: [Column; 2],
    half: [Column; 2],
    margin: Column,
}

/// A line, and the cell under it.
#[derive(Clone, Copy, Debug)]
pub struct Cell<'a> {
    band: &'a Band,
    packet: &'a Packet,
    middle: Vec2,
    half: Vec2,
    margin: f32,
}

impl Cell<'_> {
    /// Starts to load it.
    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch(self.packet, size_of::<Packet>() / 64);
    }

    /// Whether the line may touch a box, and the id of a likely one.
    #[inline(always)]
    pub fn any<S: Simd>(&self, simd: S) -> (bool, u32) {
        let (mut packet, mut touched) = (self.packet, self.test(simd, self.packet));
        while (packet.count as usize > LANES) & (touched == 0) {
            if packet.count > MAX_BOXES {
                return (true, packet.ids[0]);
            }
            packet = &self.band.packets[packet.rest as usize];
            touched = self.test(simd, packet);
        }
        (touched != 0, packet.ids[touched.trailing_zeros() as usize % LANES])
    }

    /// Visits the boxes that the line touches, except `skipped`. Returns false instead if the cell is
    /// too crowded.
    #[inline(always)]
    pub fn all_but<S: Simd>(&self, simd: S, skipped: u32, mut visit: impl FnMut(u32)) -> bool {
        let mut packet = self.packet;
        if packet.count > MAX_BOXES {
            return false;
        }
        loop {
            let skipped = u32x8::load_array_ref(simd, &packet.ids).simd_eq(skipped).to_bitmask();
            for lane in set_bits(self.test(simd, packet) & !skipped) {
                visit(packet.ids[lane % LANES]);
            }
            if packet.count as usize <= LANES {
                return true;
            }
            packet = &self.band.packets[packet.rest as usize];
        }
    }

    /// A bit for each box that no axis separates from the line.
    #[inline(always)]
    fn test<S: Simd>(&self, simd: S, packet: &Packet) -> u64 {
        let Self { middle, half, margin, .. } = *self;
        let (axis_x, axis_y) = (packet.axis[0].load(simd), packet.axis[1].load(simd));
        let (x, y) =
            (packet.center[0].load(simd) - middle.x, packet.center[1].load(simd) - middle.y);
        let (x, y) = (axis_x * x + axis_y * y, axis_x * y - axis_y * x);
        let (run, rise) = (axis_x * half.x + axis_y * half.y, axis_x * half.y - axis_y * half.x);
        let (wide, tall) = (packet.half[0].load(simd) + margin, packet.half[1].load(simd) + margin);
        let hit = x.abs().simd_le(wide + run.abs())
            & y.abs().simd_le(tall + rise.abs())
            & (x * rise - y * run).abs().simd_le(wide * rise.abs() + tall * run.abs());
        let filled = packet.count.min(packet.count.wrapping_sub(1) % LANES as u32 + 1);
        hit.to_bitmask() & ((1 << filled) - 1)
    }
}
