//! An axis-aligned box in each lane. The methods are those of [`Aabb`].

use fearless_simd::{Simd, mask32x8, prelude::*};
use glam::Vec2;

use super::{LANES, Wide, WideVec, corners_in, gather, gather_vectors, max, scatter_vectors};
use crate::{Aabb, Convex};

/// One box in each lane.
#[derive(Clone, Copy, Debug)]
pub struct WideBox<S: Simd> {
    /// The lowest corners.
    pub min: WideVec<S>,
    /// The highest corners.
    pub max: WideVec<S>,
}

impl<S: Simd> WideBox<S> {
    /// Reads one box for each lane.
    #[inline(always)]
    pub fn gather(simd: S, read: impl Fn(usize) -> Aabb) -> Self {
        let [min, max] = gather_vectors(
            simd,
            #[inline(always)]
            |lane| [read(lane).min, read(lane).max],
        );
        Self { min, max }
    }

    /// Writes one box for each lane.
    #[inline(always)]
    pub fn scatter(self, simd: S, mut write: impl FnMut(usize, Aabb)) {
        scatter_vectors(
            simd,
            [self.min, self.max],
            #[inline(always)]
            |lane, [min, max]| write(lane, Aabb { min, max }),
        );
    }

    /// Larger by `margin` on every side.
    #[inline(always)]
    #[must_use]
    pub fn grown(self, margin: Wide<S>) -> Self {
        let margin = WideVec::new(margin, margin);
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// Everything that it covers as it moves by `shift`.
    #[inline(always)]
    #[must_use]
    pub fn swept(self, shift: WideVec<S>) -> Self {
        let zero = Wide::splat(shift.x.simd, 0.0);
        let zero = WideVec::new(zero, zero);
        Self { min: self.min + shift.min(zero), max: self.max + shift.max(zero) }
    }

    /// The smallest box that holds both.
    #[inline(always)]
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Whether all of `other` is in it.
    #[inline(always)]
    pub fn contains(self, other: Self) -> mask32x8<S> {
        (self.min.x.simd_le(other.min.x) & self.min.y.simd_le(other.min.y))
            & (other.max.x.simd_le(self.max.x) & other.max.y.simd_le(self.max.y))
    }

    /// Its width plus its height.
    #[inline(always)]
    pub fn girth(self) -> Wide<S> {
        let size = self.max - self.min;
        size.x + size.y
    }

    /// A few times the rounding error of its coordinates.
    #[inline(always)]
    pub fn rounding(self) -> Wide<S> {
        let furthest = self.min.abs().max(self.max.abs());
        max(furthest.x, furthest.y) * 1e-6
    }
}

/// The box round a piece's core in each lane, and the radius that rounds it.
#[derive(Clone, Copy)]
pub(crate) struct Frames<S: Simd> {
    pub center: WideVec<S>,
    pub axis: WideVec<S>,
    pub half: WideVec<S>,
    pub radius: Wide<S>,
}

impl<S: Simd> Frames<S> {
    /// Each in the frame of its own body.
    #[inline(always)]
    pub fn gather(simd: S, pieces: &[&Convex; LANES]) -> Self {
        let [center, axis] =
            gather_vectors(simd, |lane| [pieces[lane].frame.center, pieces[lane].frame.axis]);
        let [x, y, radius, _] = gather(simd, |lane| {
            let piece = pieces[lane];
            [piece.frame.half.x, piece.frame.half.y, piece.radius, piece.inner_radius]
        });
        Self { center, axis, half: WideVec::new(x, y), radius }
    }
}

impl Convex {
    /// The [`bounds`](Self::bounds) of eight pieces at their poses, and their radii.
    #[inline(always)]
    pub fn bounds_of<S: Simd>(
        simd: S,
        pieces: &[&Self; LANES],
        [position, rotation]: [WideVec<S>; 2],
    ) -> (WideBox<S>, Wide<S>) {
        let Frames { center, axis, half, radius } = Frames::gather(simd, pieces);
        let (center, axis) = (position + rotation.rotate(center), rotation.rotate(axis).abs());
        let half = axis * half.x + WideVec::new(axis.y, axis.x) * half.y;
        let bounds = WideBox { min: center - half, max: center + half }.grown(radius);
        let polygons =
            (0..LANES).fold(0, |bits, lane| bits | u64::from(!pieces[lane].boxy) << lane);
        if polygons == 0 {
            return (bounds, radius);
        }
        let far = WideVec::splat(simd, Vec2::INFINITY);
        let mut core = WideBox { min: far, max: -far };
        for i in (0..corners_in(pieces)).step_by(2) {
            let points = |lane: usize| [pieces[lane].points[i], pieces[lane].points[i + 1]];
            for point in gather_vectors(simd, points) {
                let corner = position + rotation.rotate(point);
                core = core.union(WideBox { min: corner, max: corner });
            }
        }
        let (WideBox { min, max }, polygons) =
            (core.grown(radius), mask32x8::from_bitmask(simd, polygons));
        (
            WideBox { min: min.when(polygons, bounds.min), max: max.when(polygons, bounds.max) },
            radius,
        )
    }
}
