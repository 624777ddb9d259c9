//! Finds the pivots that are pressed into other bodies, and the corners that come out through their arcs.

use std::f64::consts::TAU;

use glam::{DVec2, Vec2};
use limpet2d_collision::{Convex, Nearest, collide};
use smallvec::SmallVec;

use super::inspect::{Repair, are_rigid, way};
use super::obstacles::Obstacles;
use super::path::{Node, Path, angle_between};
use crate::engine::bodies::Bodies;
use crate::engine::tuning::Tuning;

/// A pivot that has been pressed into another body.
#[derive(Clone, Copy, Debug)]
pub struct Pinch {
    /// The pivot's part, and the other.
    pub parts: [u32; 2],
    pub point: Vec2,
    /// Out of the other.
    pub normal: Vec2,
    pub depth: f32,
}

impl Node {
    /// Whether it is a pivot that has been pressed right through a thin part, from which its `point` is
    /// `distance` away. Its span must cut that part.
    pub(super) fn is_past(
        &self,
        id: u32,
        (point, distance): (DVec2, f32),
        bodies: &Bodies,
        tuning: &Tuning,
    ) -> bool {
        let (_, piece, body) = bodies.part(id);
        let overlap = || {
            let (_, own, host) = bodies.part(self.part);
            -collide(own, piece, host.pose.relative(body.pose), 0.0).distance
        };
        let lies_between = || {
            let (_, own, host) = bodies.part(self.part);
            let arm = Convex::capsule(own.centroid, host.pose.localize(point.as_vec2()), 0.0);
            collide(&arm, piece, host.pose.relative(body.pose), 0.0).distance < 0.0
        };
        self.side != 0.0
            && distance > 0.0
            && (piece.inner_radius < 2.0 * tuning.slop
                || distance < tuning.speculative
                || !are_rigid(self.slot, bodies.parts.owners[id as usize], bodies)
                    && lies_between())
            && distance < overlap() + 2.0 * tuning.allowance
    }
}

impl Path {
    /// How far round a pivot's arc it faces `outward`, unless that is off the arc.
    fn round_arc(&self, index: usize, outward: DVec2) -> Option<f64> {
        let (node, arriving) = (&self.nodes[index], self.span(index - 1, 0.0).direction);
        let side = f64::from(node.side);
        Some((side * angle_between(-arriving.perp() * side, outward)).rem_euclid(TAU))
            .filter(|&angle| angle < node.turn)
    }

    /// Splits a pivot's arc at a corner of a part that stands out through it, by less than `most`.
    fn split(&self, index: usize, id: u32, most: f32, obstacles: &Obstacles) -> Option<Repair> {
        let Node { at, bend, side, share, .. } = self.nodes[index];
        let heights = f64::from(2.0 * obstacles.tuning.allowance)..f64::from(most);
        let middle = obstacles.corner(id, obstacles.bodies.part(id).1.centroid).at - at;
        obstacles.corners(id).find_map(|corner| {
            // A part that presses on the arc from outside has its middle there too.
            let is_out = heights.contains(&(corner.at.distance(at) + corner.bend - bend.abs()))
                && middle.dot((corner.at - at).normalize_or_zero()) < bend.abs();
            let angle = self.round_arc(index, corner.at - at).filter(|_| is_out)?;
            let node = Node { bend: corner.bend * f64::from(side), side, share, ..corner };
            Some(Repair::Split(index, node, angle))
        })
    }

    /// Finds the pivots that are pressed deep into other bodies, unless it first finds a corner that has come out
    /// through an arc.
    pub(super) fn pinches(
        &self,
        obstacles: &Obstacles,
        splits: bool,
        pinches: &mut SmallVec<[Pinch; 1]>,
    ) -> Option<Repair> {
        let (bodies, tuning) = (obstacles.bodies, obstacles.tuning);
        for index in self.live_nodes().filter(|&index| self.nodes[index].side != 0.0) {
            let (node, radius) = (&self.nodes[index], self.nodes[index].bend.abs());
            let mut found =
                bodies.parts.overlapping(&node.bounds().grown(5.0 * tuning.speculative));
            found.retain(|id| {
                obstacles.includes(*id)
                    && !are_rigid(node.slot, bodies.parts.owners[*id as usize], bodies)
            });
            found.sort_unstable();
            // Whether a face with this normal presses on the rope. On a sharp pivot, any does.
            let meets_arc = |normal: DVec2| {
                radius <= tuning.touch.into() || self.round_arc(index, -normal).is_some()
            };
            for id in found {
                let (_, piece, body) = bodies.part(id);
                let Nearest { mut distance, mut normal, .. } = piece.nearest_at(body.pose, node.at);
                let is_under = obstacles.corner(id, piece.centroid).at.distance(node.at) < radius;
                // A larger part that overlaps the pivot can come out through its arc from behind.
                let is_behind =
                    distance < radius - f64::from(2.0 * tuning.slop) && !meets_arc(normal);
                if splits && (is_under || is_behind) {
                    // A corner that is further out than it can have come was never under the rope.
                    let most = obstacles.mendable_depth()
                        + way(node.slot, bodies)
                        + way(bodies.parts.owners[id as usize], bodies);
                    if let Some(split) = self.split(index, id, most, obstacles) {
                        return Some(split);
                    }
                }
                if is_under {
                    continue;
                }
                // A span that goes on round the part, the same way, only touches it.
                let is_cut = |next: usize| {
                    (self.nodes[next].part, self.nodes[next].side) != (id, node.side)
                        && !self.cuts(index.min(next), bodies, |other| other == id).is_empty()
                };
                if node.is_past(id, (node.at, distance as f32), bodies, tuning)
                    && radius < distance
                    && (is_cut(index - 1) || is_cut(index + 1))
                {
                    (distance, normal) = (-distance, -normal);
                }
                let depth = (radius - distance) as f32;
                if depth > 2.0 * tuning.slop && meets_arc(normal) {
                    let (point, normal) = ((node.at - normal * radius).as_vec2(), normal.as_vec2());
                    pinches.push(Pinch { parts: [node.part, id], point, normal, depth });
                }
            }
        }
        None
    }
}
