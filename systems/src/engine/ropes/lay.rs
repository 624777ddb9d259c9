//! Lays a new rope, and mends one whose pivots have been removed.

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
            path.sweep(obstacles, SLICES, &mut Changes::new(), |_| {}).then_some(())?;
            here = stop;
        }
        *path.nodes.last_mut()? = to;
        Some(path)
    }

    /// Lets go of every pivot that is on no obstacle.
    pub fn free_ignored(&mut self, obstacles: Obstacles, changes: &mut Changes) {
        while let Some(index) =
            self.nodes.iter().position(|node| node.side != 0.0 && !obstacles.includes(node.part))
        {
            let node = self.nodes[index];
            changes.push(Change::at(&node, RopeEventKind::Unwrapped));
            self.free(index, obstacles, changes);
        }
    }

    /// Lets go of a pivot. The rope is drawn straight between the pivot's
    /// neighbours, and wraps whatever it meets on the way.
    fn free(&mut self, index: usize, obstacles: Obstacles, changes: &mut Changes) {
        self.quiet = 0..0;
        let (node, arriving) = (self.nodes[index], self.span(index - 1, 0.0).direction);
        let leaving = self.span(index, 0.0).direction;
        let start = node.touch(node.at, arriving).midpoint(node.touch(node.at, leaving));
        let goal = self.nodes[index - 1].at.midpoint(self.nodes[index + 1].at);
        let goal = self.outside_neighbours(index, start, goal, obstacles);
        // With no side, it is a point that the rope is threaded through, and never unwraps.
        self.nodes[index] = Node { at: start, goal, bend: 0.0, turn: 0.0, side: 0.0, ..node };
        for _ in 0..8 {
            self.sweep(obstacles, SLICES, changes, |_| {});
            let Some(index) =
                (1..self.nodes.len() - 1).find(|&index| self.nodes[index].side == 0.0)
            else {
                return;
            };
            let [before, after] = [index - 1, index].map(|span| self.span(span, 0.0).direction);
            let ends = [(index - 1, before), (index + 1, after)]
                .map(|(end, direction)| self.nodes[end].touch(self.nodes[end].at, direction));
            let (at, goal) = (self.nodes[index].at, ends[0].midpoint(ends[1]));
            self.nodes[index].goal = self.outside_neighbours(index, at, goal, obstacles);
            if before.perp_dot(after).abs() < 1e-4 && before.dot(after) > 0.0 {
                break;
            }
        }
        let last = self.nodes.len() - 1;
        if let Some(index) = (1..last).find(|&index| self.nodes[index].side == 0.0) {
            self.nodes.remove(index);
            self.merge_twins(index - 1);
        }
        self.sweep(obstacles, 1, changes, |_| {});
    }

    /// Stops a node that is drawn from `start` to `goal` at the rim of a pivot beside it. A bight has the
    /// same pivot on both sides, and would be drawn to its centre.
    fn outside_neighbours(
        &self,
        index: usize,
        start: DVec2,
        goal: DVec2,
        obstacles: Obstacles,
    ) -> DVec2 {
        [&self.nodes[index - 1], &self.nodes[index + 1]].into_iter().fold(goal, |goal, pivot| {
            let rim = pivot.bend.abs() + f64::from(obstacles.tuning.touch);
            match goal.distance(pivot.at) < pivot.bend.abs() {
                true => pivot.at + (start - pivot.at).normalize_or_zero() * rim,
                false => goal,
            }
        })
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
