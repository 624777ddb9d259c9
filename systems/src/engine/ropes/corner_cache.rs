//! Remembers the corners of the resting parts round a rope, so that most steps need no search.
//!
//! It only rules corners out, so nothing but speed depends on when it is refreshed.

use glam::{DVec2, Vec2};
use limpet2d_collision::{Aabb, Found, prefetch};

use super::path::{Node, Span};
use crate::engine::bodies::Bodies;

/// With more corners than this, the tree finds those near a span sooner than a list does.
const MAX_CORNERS: usize = 48;

#[derive(Clone, Copy, Debug)]
struct Corner {
    at: Vec2,
    /// Its radius, and room for rounding and tolerances.
    reach: f32,
    part: u32,
    index: u8,
}

#[derive(Clone, Debug, Default)]
pub struct CornerCache {
    /// The area that was searched, unless something has come to rest in it since.
    searched: Option<Aabb>,
    crowded: bool,
    corners: Vec<Corner>,
}

impl CornerCache {
    /// Makes sure that it covers `bounds`, and says whether it can be used.
    #[inline]
    pub fn cover(&mut self, bounds: &Aabb, bodies: &Bodies, margin: f32) -> bool {
        if !self.searched.is_some_and(|area| area.contains(bounds)) {
            let (area, mut found) = (bounds.grown(bounds.girth() * 0.3), Found::new());
            bodies.parts.resting.overlapping(&area, &mut found);
            let corners = found.iter().flat_map(|&part| {
                let (_, piece, body) = bodies.part(part);
                let reach = piece.radius + margin + area.rounding();
                piece.points().iter().zip(0..).map(move |(&point, index)| Corner {
                    at: body.pose.apply(point),
                    reach,
                    part,
                    index,
                })
            });
            self.corners.clear();
            self.corners.reserve(16);
            self.corners.extend(corners.take(MAX_CORNERS + 1));
            (self.searched, self.crowded) = (Some(area), self.corners.len() > MAX_CORNERS);
        }
        !self.crowded
    }

    /// Says whether its area overlaps any of `regions`, and must be searched again.
    pub fn forget_within(&mut self, regions: &[Aabb]) -> bool {
        self.searched.take_if(|area| regions.iter().any(|region| region.overlaps(area))).is_some()
    }

    /// Starts to load the corners.
    #[inline]
    pub fn prefetch(&self) {
        prefetch(self.corners.as_ptr(), 4);
    }

    /// Starts to load the parts of the first few corners.
    #[inline]
    pub fn prefetch_parts(&self, bodies: &Bodies) {
        for corner in self.corners.iter().step_by(4).take(4) {
            let (part, piece, body) = bodies.part(corner.part);
            prefetch(part, 1);
            prefetch(piece, 2);
            prefetch(body, 2);
        }
    }

    /// The area that it covers, and its corners with their reaches, except those that `is_own` picks
    /// by part and index.
    pub fn others(
        &self,
        is_own: impl Fn(u32, u8) -> bool,
    ) -> (Aabb, impl Iterator<Item = (Vec2, f32)>) {
        let others = self.corners.iter().filter(move |corner| !is_own(corner.part, corner.index));
        (self.searched.unwrap_or(Aabb::EMPTY), others.map(|corner| (corner.at, corner.reach)))
    }

    /// The part and index of each corner that may meet the span from `node`, given where that starts
    /// and how it runs at two moments.
    #[inline]
    pub fn near(
        &self,
        node: &Node,
        moments: [(DVec2, Span); 2],
    ) -> impl Iterator<Item = (u32, usize)> {
        let [first, last] =
            moments.map(|(start, span)| (start.as_vec2(), span.direction.as_vec2()));
        let bend = node.bend.abs() as f32;
        let near = self.corners.iter().filter(move |corner| {
            let (first, last) =
                (first.1.perp_dot(corner.at - first.0), last.1.perp_dot(corner.at - last.0));
            let reach = corner.reach + bend;
            ((first <= reach) | (last <= reach)) & ((first >= -reach) | (last >= -reach))
        });
        near.map(|corner| (corner.part, corner.index.into()))
    }
}
