//! An axis-aligned box in each lane. The methods are those of [`Aabb`].

use fearless_simd::{Simd, mask32x8, prelude::*};
use glam::Vec2;
use limpet2d_core::math::Pose;

use super::{LANES, Wide, WideVec, gather, gather_vectors, max, scatter_vectors, set_bits};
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
        let mut corners = [bounds.min.store(), bounds.max.store()];
        for lane in set_bits(polygons) {
            let pose = Pose {
                position: Vec2::new(position.x[lane], position.y[lane]),
                rotation: Vec2::new(rotation.x[lane], rotation.y[lane]),
            };
            let Aabb { min, max } = pieces[lane].bounds(pose);
            for ([x, y], corner) in corners.iter_mut().zip([min, max]) {
                (x.0[lane], y.0[lane]) = corner.into();
            }
        }
        (
            WideBox {
                min: WideVec::load(simd, &corners[0]),
                max: WideVec::load(simd, &corners[1]),
            },
            radius,
        )
    }
}
