//! What a rope can bend round, and how that moves during a sweep.

use glam::{DVec2, Vec2};
use limpet2d_collision::Aabb;
use limpet2d_core::math::Pose;
use serde::{Deserialize, Serialize};

use super::corner_cache::CornerCache;
use super::path::Node;
use crate::engine::bodies::Bodies;
use crate::engine::storage::{NONE, Sparse};
use crate::engine::tuning::Tuning;

#[derive(Clone, Copy)]
pub enum Movement<'a> {
    Still,
    /// Each awake body's way between two shares of the step.
    Step([f32; 2]),
    Tugs(&'a Tugs),
}

/// The bodies that ropes have moved since they were last swept.
#[derive(Debug, Default)]
pub struct Tugs {
    /// Each one's slot, and where it was.
    list: Vec<(u32, Pose)>,
    index_of: Sparse,
}

/// A part that a rope runs through, and so ignores.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Crossing {
    pub part: u32,
    /// The slot of its body if all of that is ignored, or `NONE`.
    pub body: u32,
    /// If only the span at one end runs through it, that end: 0 or 1. The rest of the rope still meets it.
    pub end: Option<u8>,
}

#[derive(Clone, Copy)]
pub struct Obstacles<'a> {
    pub bodies: &'a Bodies,
    pub tuning: &'a Tuning,
    pub mask: u32,
    /// The slots of the end bodies.
    pub ignored: [u32; 2],
    pub crossings: &'a [Crossing],
    pub movement: Movement<'a>,
    /// If set, it holds every obstacle near the spans that are live as the sweep starts.
    pub corner_cache: Option<&'a CornerCache>,
}

impl Tugs {
    /// Moves an awake body.
    pub fn tug(
        &mut self,
        slot: u32,
        (shift, turn): (Vec2, f32),
        bodies: &mut Bodies,
        tuning: &Tuning,
    ) {
        if !self.has(slot) {
            self.index_of.set(slot, self.list.len() as u32);
            self.list.push((slot, bodies.state[slot as usize].pose));
        }
        bodies.amend_route(slot, shift, turn, tuning);
    }

    #[inline]
    pub fn has(&self, slot: u32) -> bool {
        self.index_of.get(slot) != NONE
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// The box round each part's motion in this step.
    pub fn boxes<'a>(&'a self, bodies: &'a Bodies) -> impl Iterator<Item = Aabb> {
        let parts = self.list.iter().flat_map(|&(slot, _)| &bodies.records[slot as usize].parts);
        parts.map(|&id| bodies.parts.bounds[id as usize].swept)
    }

    pub fn clear(&mut self) {
        self.list.drain(..).for_each(|(slot, _)| self.index_of.set(slot, NONE));
    }
}

impl Crossing {
    #[inline]
    pub fn covers(&self, id: u32, slot: u32) -> bool {
        self.part == id || self.body == slot
    }
}

impl Obstacles<'_> {
    #[inline]
    pub fn includes(&self, id: u32) -> bool {
        let part = &self.bodies.parts.info[id as usize];
        part.is_hull() & (part.filter.layers & self.mask != 0) & !self.ignored.contains(&part.body)
            && !self
                .crossings
                .iter()
                .any(|crossing| crossing.end.is_none() && crossing.covers(id, part.body))
    }

    /// How far past a rope a corner may stand, in metres, and still be given a pivot.
    pub fn mendable_depth(&self) -> f32 {
        10.0 * self.tuning.speculative
    }

    /// Where a point of a body is as the sweep starts, and as it ends.
    #[inline]
    pub fn follow(&self, slot: u32, local: Vec2) -> [DVec2; 2] {
        let body = &self.bodies.state[slot as usize];
        let poses = match self.movement {
            Movement::Step([0.0, 1.0]) if body.awake => [body.motion.start, body.pose],
            Movement::Step(times) if body.awake => {
                times.map(|time| self.bodies.pose_on_route(slot, time))
            }
            Movement::Tugs(tugs) if tugs.has(slot) => {
                [tugs.list[tugs.index_of.get(slot) as usize].1, body.pose]
            }
            _ => [body.pose; 2],
        };
        poses.map(|pose| pose.position.as_dvec2() + pose.rotation.rotate(local).as_dvec2())
    }

    /// The corner that is furthest `across` a rope, of the other pieces of its body that a sharp `corner` lies on.
    /// A rope that took the first instead would settle into the seam between the two.
    #[inline(never)]
    pub fn corner_beyond(&self, corner: &Node, across: impl Fn(&Node) -> f64) -> Option<Node> {
        let ((part, piece, body), parts, tuning) =
            (self.bodies.part(corner.part), &self.bodies.parts, self.tuning);
        if piece.radius > 0.0 || self.bodies.records[part.body as usize].parts.len() == 1 {
            return None;
        }
        let mut near =
            parts.overlapping(&Aabb::at(body.pose.apply(corner.local)).grown(tuning.touch));
        near.retain(|&mut id| {
            (id != corner.part && parts.owners[id as usize] == part.body && self.includes(id))
                && parts.pieces[id as usize].nearest(corner.local.as_dvec2()).distance
                    < tuning.touch.into()
        });
        near.sort_unstable();
        let corners = near.into_iter().flat_map(|id| self.corners(id));
        let beyond = corners.filter(|other| {
            across(other) > f64::from(tuning.slop + 0.02 * other.local.distance(corner.local))
        });
        beyond.max_by(|a, b| across(a).total_cmp(&across(b)))
    }

    /// Each corner of a part, as [`corner`](Self::corner) gives it.
    pub fn corners(&self, id: u32) -> impl Iterator<Item = Node> + Clone {
        let points = self.bodies.parts.pieces[id as usize].points().iter().zip(0..);
        points.map(move |(&point, corner)| Node { corner, ..self.corner(id, point) })
    }

    /// A corner of a part as a node with no side yet.
    #[inline]
    pub fn corner(&self, id: u32, local: Vec2) -> Node {
        let (part, piece, _) = self.bodies.part(id);
        let ([at, goal], slot) = (self.follow(part.body, local), part.body);
        // A segment has no inside to tell which side the rope is on, so the rope is held off it.
        let radius = if piece.inner_radius > 0.0 { piece.radius } else { self.tuning.touch };
        Node {
            at,
            goal,
            bend: radius.into(),
            turn: 0.0,
            local,
            slot,
            part: id,
            corner: 0,
            side: 0.0,
            share: 1.0,
        }
    }
}
