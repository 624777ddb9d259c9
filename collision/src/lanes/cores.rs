//! The core of any piece in each lane.

use fearless_simd::{Simd, mask32x8, prelude::*};

use super::{LANES, Wide, WideVec, gather_vectors, min};
use crate::{Convex, each_lane};

/// Points or normals. A lane with fewer than another repeats its last.
pub(crate) type Corners<S> = [WideVec<S>; Convex::MAX_POINTS];

#[derive(Clone, Copy)]
pub(crate) struct Cores<S: Simd> {
    pub points: Corners<S>,
    normals: Corners<S>,
    /// An even number of corners that is enough for every lane.
    len: usize,
    count: Wide<S>,
    pub radius: Wide<S>,
}

/// One face of each core.
#[derive(Clone, Copy)]
pub(crate) struct Faces<S: Simd> {
    pub index: Wide<S>,
    pub normal: WideVec<S>,
    /// How far the other core is in front of it.
    pub gap: Wide<S>,
}

/// An even number of corners that is enough for all the `pieces`.
#[inline(always)]
pub(crate) fn corners_in(pieces: &[&Convex; LANES]) -> usize {
    let most = pieces.iter().fold(0, |most, piece| most.max(piece.points().len()));
    most.next_multiple_of(2).min(Convex::MAX_POINTS)
}

impl<S: Simd> Cores<S> {
    /// Each in the frame of its own body.
    #[inline(always)]
    pub fn gather(simd: S, pieces: &[&Convex; LANES]) -> Self {
        let zero = [WideVec::splat(simd, glam::Vec2::ZERO); Convex::MAX_POINTS];
        let (mut points, mut normals, len) = (zero, zero, corners_in(pieces));
        for i in (0..len / 2).map(|pair| 2 * pair) {
            [points[i], points[i + 1]] =
                gather_vectors(simd, |lane| [pieces[lane].points[i], pieces[lane].points[i + 1]]);
            [normals[i], normals[i + 1]] =
                gather_vectors(simd, |lane| [pieces[lane].normals[i], pieces[lane].normals[i + 1]]);
        }
        let count = Wide::load_array(simd, each_lane!(|lane| pieces[lane].points().len() as f32));
        let radius = Wide::load_array(simd, each_lane!(|lane| pieces[lane].radius));
        Self { points, normals, len, count, radius }
    }

    #[inline(always)]
    pub fn place(&mut self, [position, rotation]: [WideVec<S>; 2]) {
        for i in 0..self.len {
            self.points[i] = rotation.rotate(self.points[i]) + position;
            self.normals[i] = rotation.rotate(self.normals[i]);
        }
    }

    #[inline(always)]
    pub fn is_disc(&self) -> mask32x8<S> {
        self.count.simd_eq(1.0)
    }

    /// The first face that `other` is furthest in front of. A disc's is far behind.
    #[inline(always)]
    pub fn best_face(&self, other: &Self) -> Faces<S> {
        let splat = |value: f32| Wide::splat(self.count.simd, value);
        let mut best = Faces { index: splat(0.0), normal: self.normals[0], gap: splat(-1e30) };
        let faces = self.is_disc().select(splat(0.0), self.count);
        for i in 0..self.len {
            let (normal, start, mut gap) = (self.normals[i], self.points[i], splat(f32::MAX));
            for pair in other.points[..other.len].as_chunks::<2>().0 {
                gap = min(gap, min(normal.dot(pair[0] - start), normal.dot(pair[1] - start)));
            }
            let better = gap.simd_gt(best.gap) & faces.simd_gt(i as f32);
            best = Faces {
                index: better.select(splat(i as f32), best.index),
                normal: normal.when(better, best.normal),
                gap: better.select(gap, best.gap),
            };
        }
        best
    }

    /// The index of the first face that is most opposed to `normal`.
    #[inline(always)]
    pub fn facing(&self, normal: WideVec<S>) -> Wide<S> {
        let (mut index, mut least) =
            (Wide::splat(self.count.simd, 0.0), self.normals[0].dot(normal));
        for i in 1..self.len {
            let along = self.normals[i].dot(normal);
            index = along.simd_lt(least).select(Wide::splat(index.simd, i as f32), index);
            least = min(along, least);
        }
        index
    }

    /// The start and the end of a face.
    #[inline(always)]
    pub fn edge(&self, index: Wide<S>) -> [WideVec<S>; 2] {
        let next = index + 1.0;
        let next = next.simd_lt(self.count).select(next, Wide::splat(index.simd, 0.0));
        let mut edge = [self.points[0]; 2];
        for i in 1..self.len {
            let point = self.points[i];
            edge = [
                point.when(index.simd_eq(i as f32), edge[0]),
                point.when(next.simd_eq(i as f32), edge[1]),
            ];
        }
        edge
    }
}
