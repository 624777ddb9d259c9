//! What a rope knows to be free of obstacles, so that most steps need not sweep it at all.
//!
//! It only rules things out, so nothing but speed depends on when it is worked out.

use glam::Vec2;
use limpet2d_collision::{Aabb, Found};
use limpet2d_core::math::unrotate;

use super::corner_cache::CornerCache;
use super::obstacles::Obstacles;
use super::path::Path;
use crate::engine::bodies::Parts;

/// Where the free end of a rope's only moving span may go with no pivot gained or lost.
#[derive(Clone, Copy, Debug)]
pub struct Wedge {
    apex: Vec2,
    axis: Vec2,
    /// The tangents of its angles to the right and to the left of the axis.
    slopes: [f32; 2],
    depth: f32,
    /// What lies outside this has not been looked at.
    area: Aabb,
}

impl Wedge {
    /// That of a single-span path, whose free end is last if it runs `forwards`. `None` if something is
    /// close to the span.
    pub fn find(
        (path, forwards): (&Path, bool),
        corner_cache: &CornerCache,
        obstacles: &Obstacles,
    ) -> Option<Self> {
        let ([from, to], last) = (path.only_live_span()?, path.nodes.len() - 1);
        let (fixed, free) = if forwards { (from, to) } else { (to, from) };
        let (apex, span) = (fixed.at.as_vec2(), (free.at - fixed.at).as_vec2());
        let axis = span.try_normalize()?;
        let (area, corners) =
            corner_cache.others(|part, corner| (part, corner) == (fixed.part, fixed.corner));
        let (depth, rounding) =
            (span.dot(axis) * 1.1 + obstacles.tuning.speculative, area.rounding());

        let mut slopes = [1.0_f32; 2];
        let mut narrow = |offset: Vec2, reach: f32| {
            let Vec2 { x: along, y: height } = unrotate(axis, offset);
            if (along + reach > 0.0) & (along - reach < depth) {
                let slope = &mut slopes[usize::from(height > 0.0)];
                *slope = slope.min((height.abs() - reach) / (along + reach));
            }
        };
        corners.for_each(|(at, reach)| narrow(at - apex, reach));
        if last > 1 {
            // The pivot is lost where the span comes into line with the one before.
            let before = if forwards {
                path.span(last - 2, 0.0).direction
            } else {
                -path.span(1, 0.0).direction
            };
            let turn = f64::from(fixed.side)
                * before.perp_dot(free.at - fixed.at)
                * if forwards { 1.0 } else { -1.0 };
            for way in [1.0, -1.0] {
                narrow(
                    before.as_vec2() * (way * depth * 0.5),
                    if turn > 0.0 { rounding } else { depth },
                );
            }
        }
        let area = area.grown(-(obstacles.tuning.speculative + rounding));

        (slopes[0].min(slopes[1]) > 0.0 && area.contains(&Aabb::between(apex, apex + span)))
            .then_some(Self { apex, axis, slopes, depth, area })
    }

    /// Whether it still holds, with the free end at `point`.
    #[inline(always)]
    pub fn admits(&self, point: Vec2) -> bool {
        let Vec2 { x: along, y: height } = unrotate(self.axis, point - self.apex);
        self.area.contains(&Aabb::at(point))
            & ((along < self.depth) & (along > 0.25 * self.depth))
            & ((height < self.slopes[1] * along) & (-height < self.slopes[0] * along))
    }
}

/// How far the nearest moving obstacle was from a rope.
#[derive(Clone, Copy, Debug)]
pub struct Clearance {
    bounds: Aabb,
    /// The odometer's reading at which one could reach `bounds`.
    until: f64,
    arrivals: u64,
}

impl Clearance {
    pub fn none() -> Self {
        Self { bounds: Aabb::EMPTY, until: f64::NEG_INFINITY, arrivals: 0 }
    }

    /// Looks round `bounds`.
    pub fn find(bounds: Aabb, obstacles: &Obstacles) -> Self {
        let (parts, mut found) = (&obstacles.bodies.parts, Found::new());
        let mut gap =
            (bounds.girth() * 0.5).min(24.0 * parts.odometer.stride) + obstacles.tuning.speculative;
        parts.moving.overlapping(&bounds.grown(gap), &mut found);
        for id in found.into_iter().filter(|&id| obstacles.includes(id)) {
            let other = parts.bounds[id as usize].swept;
            gap = gap.min((other.min - bounds.max).max(bounds.min - other.max).max_element());
        }
        let until = parts.odometer.past + f64::from(gap - bounds.rounding());
        Self { bounds, until, arrivals: parts.odometer.arrivals }
    }

    /// Makes it stand for `bounds` as well, for that much less time.
    pub fn extend(&mut self, bounds: Aabb) {
        self.until -= f64::from(self.beyond(bounds));
        self.bounds = self.bounds.union(bounds);
    }

    #[inline(always)]
    fn beyond(&self, bounds: Aabb) -> f32 {
        (self.bounds.min - bounds.min)
            .max(bounds.max - self.bounds.max)
            .max(Vec2::ZERO)
            .max_element()
    }

    /// Whether nothing that moves can have come within `margin` of `bounds`, or of the old ones.
    #[inline(always)]
    pub fn holds(&self, bounds: Aabb, margin: f32, parts: &Parts) -> bool {
        let beyond = self.beyond(bounds);
        let reading = parts.odometer.past + f64::from(parts.odometer.stride + beyond + margin);
        (self.arrivals == parts.odometer.arrivals) & (reading < self.until)
    }
}
