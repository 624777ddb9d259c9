//! Lays a new rope.

use glam::{DVec2, Vec2};
use limpet2d_collision::{Found, Motion, sweep_disc};

use super::obstacles::Obstacles;
use super::path::{Node, Path};
use super::wrap::{Change, Changes};
use crate::engine::bodies::GROUND;
use limpet2d_core::RopeEventKind;

/// A rope is laid in moves that may each swing a span right round.
const SLICES: u32 = 256;

impl Path {
    /// Carries the end of a rope from `from` through each of `via` to `to`. `None` if that takes too
    /// many pivots. The solids that the way passes through are added to `changes`.
    pub fn lay(
        from: Node,
        via: &[Vec2],
        to: Node,
        obstacles: Obstacles,
        changes: &mut Changes,
    ) -> Option<Self> {
        let mut stops = via.iter().map(|point| point.as_dvec2()).chain([to.at]);
        let mut here = stops.next()?;
        find_crossings(from.at, here, obstacles, changes);
        let mut path = Self::new(from, Node { at: here, goal: here, slot: GROUND, ..to });
        for stop in stops {
            find_crossings(here, stop, obstacles, changes);
            path.nodes.last_mut()?.goal = stop;
            // Only the last span moves.
            path.quiet = 0..path.nodes.len() - 2;
            path.sweep(obstacles, SLICES, &mut Changes::new(), |_| {}).then_some(())?;
            here = stop;
        }
        *path.nodes.last_mut()? = to;
        path.quiet = 0..0;
        Some(path)
    }
}

fn find_crossings(from: DVec2, to: DVec2, obstacles: Obstacles, changes: &mut Changes) {
    let (bodies, allowance) = (obstacles.bodies, f64::from(obstacles.tuning.allowance));
    let mut found = Found::new();
    bodies.parts.along(from.as_vec2(), to.as_vec2(), 0.0, &mut found);
    found.sort_unstable();
    for id in found.into_iter().filter(|&id| obstacles.includes(id)) {
        let (_, piece, body) = bodies.part(id);
        let entry = |from: DVec2, to: DVec2| {
            let path = limpet2d_collision::Path {
                from,
                travel: to - from,
                radius: allowance * 1e-3,
                start: 0.0,
                span: 1.0,
            };
            sweep_disc(piece, &Motion::still(body.pose), &path, allowance)
                .map(|touch| from.lerp(to, touch.along))
        };
        let (Some(first), Some(last)) = (entry(from, to), entry(to, from)) else { continue };
        let is_inner = |point: DVec2| point.distance(from).min(point.distance(to)) > allowance;
        let deep = piece.nearest_at(body.pose, first.midpoint(last)).distance < -allowance;
        if deep
            || f64::from(piece.inner_radius) <= allowance
                && is_inner(first)
                && first.distance(last) < 10.0 * allowance
        {
            changes.push(Change { kind: RopeEventKind::Crossed, part: id, point: first.as_vec2() });
        }
    }
}
