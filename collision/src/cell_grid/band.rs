//! Fills a few rows of the grid's cells.

use fearless_simd::{Simd, i32x8, prelude::*};
use glam::Vec2;
use limpet2d_core::math::unrotate;

use super::bucket::{Bucket, EVERYWHERE, Outline, PLACES, RANGE, outline_box, project, starts};
use super::{CROWDED, CellGrid, Layout, MAX_BOXES};
use crate::lanes::{Wide, max, min};
use crate::{Aabb, Obb};

/// What a band keeps besides the first bucket of each cell.
#[derive(Clone, Debug, Default)]
pub struct Annex {
    pub buckets: Vec<Bucket>,
    counts: Vec<u8>,
}

/// A few rows of cells, which one thread fills.
#[derive(Debug)]
pub struct Band<'a> {
    pub(super) layout: Layout,
    pub(super) rows: std::ops::Range<usize>,
    pub(super) buckets: &'a mut [Bucket],
    pub(super) annex: &'a mut Annex,
}

impl Band<'_> {
    /// Empties it.
    pub fn clear(&mut self) {
        self.buckets.fill(Bucket::EMPTY);
        self.annex.buckets.clear();
        self.annex.buckets.reserve(self.buckets.len() / 4);
        self.annex.counts.clear();
        self.annex.counts.resize(self.buckets.len(), 0);
    }

    /// The area whose boxes it needs.
    pub fn area(&self) -> Aabb {
        let Layout { origin, cell, columns, overlap, .. } = self.layout;
        let corner =
            |column: usize, row: usize| origin + Vec2::new(column as f32, row as f32) * cell;
        Aabb { min: corner(0, self.rows.start), max: corner(columns, self.rows.end) }.grown(overlap)
    }

    /// Adds boxes to each cell from which a path could reach them. Their ids must be under
    /// [`CellGrid::LINK`].
    #[inline(always)]
    pub fn insert<'a, S: Simd>(&mut self, simd: S, boxes: impl Iterator<Item = (u32, &'a Obb)>) {
        let Layout { origin, cell, per_cell, scale, extent, columns, overlap, .. } = self.layout;
        let (first, end) = (self.rows.start, self.rows.end);
        let sides = |[left, bottom, right, top]: [f32; 4]| {
            Wide::load_array(simd, [left, bottom, 0.0, 0.0, right, top, 0.0, 0.0])
        };
        let to_cells = sides([per_cell, per_cell, -per_cell, -per_cell]);
        let least = sides([0.0, first as f32, 0.0, first as f32]);
        let most = sides([extent.x, end as f32, extent.x, end as f32]);
        let [right, up] = [project(simd, Vec2::X * cell), project(simd, Vec2::Y * cell)];
        let middle = (right + up) * 0.5;
        for (id, obb) in boxes {
            let starts = starts(simd, obb, origin);
            let edges = (starts - overlap) * to_cells + sides([0.0, 0.0, 1.0, 1.0]);
            let edges: i32x8<S> = min(max(edges, least), most).to_int();
            let [left, bottom, _, _, right_end, top, ..] = *edges;
            let (width, count) = (right_end - left, (right_end - left) * (top - bottom));
            if obb.half.max_element() > 0.4 * cell {
                self.insert_long(simd, id, obb, *edges);
                continue;
            }
            // One loop, as each loop's end is a toss-up.
            let (starts, mut column, mut row) = (starts - middle, left, bottom);
            for _ in 0..count {
                let seen = (starts - (right * column as f32 + up * row as f32)) * scale;
                self.add((row as usize - first) * columns + column as usize, id, outline_box(seen));
                let wraps = i32::from(column + 1 == right_end);
                (column, row) = (column + 1 - wraps * width, row + wraps);
            }
        }
    }

    /// The outline of a long slanted box would fill its cells, so each gets only its own stretch.
    #[inline(always)]
    fn insert_long<S: Simd>(&mut self, simd: S, id: u32, obb: &Obb, edges: [i32; 8]) {
        let Layout { origin, cell, scale, columns, .. } = self.layout;
        let [left, bottom, _, _, right, top, ..] = edges.map(|edge| edge as usize);
        let range = Vec2::splat(RANGE / scale * obb.axis.abs().element_sum());
        for row in bottom..top {
            for column in left..right {
                let middle = origin + (Vec2::new(column as f32, row as f32) + 0.5) * cell;
                let center = unrotate(obb.axis, obb.center - middle);
                let (low, high) = ((center - obb.half).max(-range), (center + obb.half).min(range));
                if low.cmple(high).all() {
                    let (center, half) = (obb.axis.rotate(low.midpoint(high)), (high - low) / 2.0);
                    let seen = starts(simd, &Obb { center, half, ..*obb }, Vec2::ZERO) * scale;
                    self.add((row - self.rows.start) * columns + column, id, outline_box(seen));
                }
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, cell: usize, id: u32, outline: Outline) {
        let count = usize::from(self.annex.counts[cell]);
        if count >= PLACES {
            return self.add_beyond(cell, id, outline);
        }
        self.annex.counts[cell] += 1;
        self.buckets[cell].set(count, id, outline);
    }

    /// A full bucket moves to the annex, and the first place of its successor points there, with an
    /// outline that every line touches.
    #[cold]
    fn add_beyond(&mut self, cell: usize, id: u32, outline: Outline) {
        let (count, bucket) = (&mut self.annex.counts[cell], &mut self.buckets[cell]);
        if *count == MAX_BOXES {
            return bucket.set(0, CROWDED, EVERYWHERE);
        }
        let place = (usize::from(*count) - PLACES) % (PLACES - 1) + 1;
        if place == 1 {
            self.annex.buckets.push(std::mem::replace(bucket, Bucket::EMPTY));
            bucket.set(0, CellGrid::LINK | (self.annex.buckets.len() as u32 - 1), EVERYWHERE);
        }
        *count += 1;
        bucket.set(place, id, outline);
    }
}
