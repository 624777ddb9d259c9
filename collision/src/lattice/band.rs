//! Fills a few rows of the grid's cells.

use glam::{Vec2, Vec4};
use limpet2d_core::math::unrotate;

use super::packet::Packet;
use super::{CROWDED, LINK, Layout, MAX_BOXES};
use crate::lanes::LANES;
use crate::{Aabb, Obb};

/// What a band keeps besides the first packet of each cell.
#[derive(Clone, Debug, Default)]
pub struct Annex {
    pub packets: Vec<Packet>,
    counts: Vec<u8>,
}

/// A few rows of cells, which one thread fills.
#[derive(Debug)]
pub struct Band<'a> {
    pub(super) layout: Layout,
    pub(super) first_row: usize,
    pub(super) packets: &'a mut [Packet],
    pub(super) annex: &'a mut Annex,
}

impl Band<'_> {
    /// Empties it, and returns the area whose boxes must now be inserted.
    pub fn clear(&mut self) -> Aabb {
        self.packets.fill(Packet::EMPTY);
        self.annex.packets.clear();
        self.annex.counts.clear();
        self.annex.counts.resize(self.packets.len(), 0);
        let Layout { origin, cell, columns, reach, slack, .. } = self.layout;
        let end = Vec2::new(columns as f32, (self.first_row + self.packets.len() / columns) as f32);
        Aabb { min: origin + Vec2::Y * (self.first_row as f32 * cell), max: origin + end * cell }
            .grown(reach + 2.0 * slack)
    }

    /// Adds a box to each cell from which a path could reach it. `id` must be under 2³¹.
    #[inline]
    pub fn insert(&mut self, id: u32, obb: &Obb) {
        let Layout { origin, cell, per_cell, per_range, columns, reach, slack, .. } = self.layout;
        let bounds = obb.bounds().grown(reach + 2.0 * slack);
        let (low, high) =
            ((bounds.min - origin) * per_cell, (bounds.max - origin) * per_cell + 1.0);
        let rows = (low.y as u32 as usize).max(self.first_row)
            ..(high.y as u32 as usize).min(self.first_row + self.packets.len() / columns);
        let span = low.x as u32 as usize..(high.x as u32 as usize).min(columns);

        // The box's corners along its own axes, from the middle of the first cell.
        let twice = |offset: Vec2| Vec4::from((offset, offset));
        let first = origin + (Vec2::new(span.start as f32, rows.start as f32) + 0.5) * cell;
        let center = unrotate(obb.axis, obb.center - first);
        let mut corners = Vec4::from((center - obb.half, center + obb.half)) * per_range;
        let [right, up] =
            [Vec2::X, Vec2::Y].map(|way| twice(unrotate(obb.axis, way * (cell * per_range))));
        let range = (cell / 2.0 + reach + 2.0 * slack) * per_range * obb.axis.abs().element_sum();
        let axis = Packet::pack_axis(obb.axis);
        for row in rows {
            let mut seen = corners;
            for column in span.clone() {
                if (seen * Vec4::new(1.0, 1.0, -1.0, -1.0)).cmple(Vec4::splat(range)).all() {
                    self.add((row - self.first_row) * columns + column, id, axis, seen);
                }
                seen -= right;
            }
            corners -= up;
        }
    }

    #[inline(always)]
    fn add(&mut self, cell: usize, id: u32, axis: i32, corners: Vec4) {
        let count = usize::from(self.annex.counts[cell]);
        if count >= LANES {
            return self.add_beyond(cell, id, axis, corners);
        }
        self.annex.counts[cell] += 1;
        self.packets[cell].set(count, id, axis, corners);
    }

    /// A full packet moves to the annex, and the first lane of its successor points there.
    #[inline(never)]
    fn add_beyond(&mut self, cell: usize, id: u32, axis: i32, corners: Vec4) {
        let (count, packet) = (&mut self.annex.counts[cell], &mut self.packets[cell]);
        if *count == MAX_BOXES {
            return packet.set_marker(CROWDED);
        }
        let lane = (usize::from(*count) - LANES) % (LANES - 1) + 1;
        if lane == 1 {
            self.annex.packets.push(std::mem::replace(packet, Packet::EMPTY));
            packet.set_marker(LINK | (self.annex.packets.len() as u32 - 1));
        }
        *count += 1;
        packet.set(lane, id, axis, corners);
    }
}
