//! Contact points on one chosen face of a piece, whichever way would be the shortest out.

use glam::Vec2;
use limpet2d_core::math::unrotate;

use crate::{Convex, Manifold};

/// One side of a piece's surface.
#[derive(Clone, Copy, Debug)]
pub struct Face {
    /// Where it starts. It runs along `normal.perp()`.
    pub start: Vec2,
    /// Out of the piece.
    pub normal: Vec2,
    /// From end to end.
    pub length: f32,
}

impl Convex {
    /// Its faces. A disc has none.
    pub fn faces(&self) -> impl Iterator<Item = Face> + Clone {
        let (points, normals) = (self.points(), self.normals());
        (0..if self.is_disc() { 0 } else { points.len() }).map(move |i| Face {
            start: points[i] + normals[i] * self.radius,
            normal: normals[i],
            length: normals[i].perp_dot(points[(i + 1) % points.len()] - points[i]),
        })
    }
}

impl Face {
    /// The height of `point` above it, and the way along it.
    #[inline]
    pub fn localize(&self, point: Vec2) -> Vec2 {
        unrotate(self.normal, point - self.start)
    }

    /// Undoes [`localize`](Self::localize).
    #[inline]
    pub fn point(&self, height: f32, along: f32) -> Vec2 {
        self.start + self.normal.rotate(Vec2::new(height, along))
    }

    /// Where `piece`, which is in the same frame, bears on it. The face goes on past each end by
    /// its `overhang`, or else falls away there, so that only corners that are over it count.
    pub fn collide(&self, piece: &Convex, overhangs: [Option<f32>; 2]) -> Option<Manifold> {
        let (points, normals) = (piece.points(), piece.normals());
        let facing = |&i: &usize| normals[i].dot(self.normal);
        let edge = (0..points.len()).min_by(|a, b| facing(a).total_cmp(&facing(b)))?;
        let [high, low] = [edge, (edge + 1) % points.len()].map(|i| self.localize(points[i]));

        let range = [-overhangs[0].unwrap_or(0.0), self.length + overhangs[1].unwrap_or(0.0)];
        if high.y < range[0] || low.y > range[1] {
            return None;
        }
        let clip = |end: Vec2, overhang: Option<f32>| match end.y.max(range[0]).min(range[1]) {
            along if along == end.y => Some(end),
            along => overhang.map(|_| low.lerp(high, (along - low.y) / (high.y - low.y))),
        };
        let ends = [clip(low, overhangs[0]), clip(high, overhangs[1]).filter(|_| !piece.is_disc())];
        let kept = [ends[0].or(ends[1])?, ends[1].or(ends[0])?];
        let gaps = kept.map(|end| end.x - piece.radius);
        Some(Manifold {
            normal: self.normal,
            distance: gaps[0].min(gaps[1]),
            count: ends.iter().flatten().count() as u32,
            points: kept.map(|end| self.point(0.0, end.y)),
            gaps,
        })
    }
}
