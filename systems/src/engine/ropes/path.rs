//! A rope's path: straight spans between nodes, with arcs where a node has a radius.

use std::f64::consts::TAU;
use std::ops::Range;

use glam::{DVec2, Vec2};
use limpet2d_collision::Aabb;
use limpet2d_core::BodyKind;
use limpet2d_core::math::{direction_f64, unrotate_f64};
use serde::{Deserialize, Serialize};

use crate::engine::bodies::Bodies;
use crate::engine::storage::NONE;

/// The most that an arc turns between two points of [`Path::trace`], in radians.
const ARC_STEP: f64 = 0.2;

/// An end of a rope, or a pivot: a corner of a part, as a disc of that part's radius.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Node {
    /// Its centre when the rope was last swept.
    pub at: DVec2,
    /// Where the sweep in progress takes it.
    pub goal: DVec2,
    /// Its radius, times `side`.
    pub bend: f64,
    /// How far the rope turns round it, counting whole turns. Kept only if it has a radius.
    pub turn: f64,
    pub local: Vec2,
    pub slot: u32,
    /// `NONE` for an end.
    pub part: u32,
    /// Which of the part's points it is.
    pub corner: u8,
    /// 1 where the rope turns counter-clockwise, -1 where clockwise, and 0 at an end.
    pub side: f32,
    /// The share of the rope's tension that the span after it last bore.
    pub share: f32,
}

impl Node {
    pub fn end(slot: u32, local: Vec2, bodies: &Bodies) -> Self {
        let zero = DVec2::ZERO;
        let node = Self {
            at: zero,
            goal: zero,
            bend: 0.0,
            turn: 0.0,
            local,
            slot,
            part: NONE,
            corner: 0,
            side: 0.0,
            share: 1.0,
        };
        let at = node.locate(bodies);
        Self { at, goal: at, ..node }
    }

    /// Where its body now has it.
    #[inline]
    pub fn locate(&self, bodies: &Bodies) -> DVec2 {
        let pose = bodies.state[self.slot as usize].pose;
        pose.position.as_dvec2() + pose.rotation.rotate(self.local).as_dvec2()
    }

    /// Its centre after the share `time` of the sweep.
    #[inline]
    pub fn center(&self, time: f64) -> DVec2 {
        self.at + (self.goal - self.at) * time
    }

    /// Round its way through the sweep.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        Aabb::between(self.at.as_vec2(), self.goal.as_vec2()).grown(self.bend.abs() as f32)
    }

    /// Where a span that runs along `direction` touches it.
    #[inline]
    pub fn touch(&self, center: DVec2, direction: DVec2) -> DVec2 {
        center - direction.perp() * self.bend
    }
}

/// The straight stretch between two nodes.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub direction: DVec2,
    pub length: f64,
}

impl Span {
    /// The common tangent of two nodes whose centres are `apart`, and whose bends differ by `step`.
    #[inline]
    pub fn new(apart: DVec2, step: f64) -> Self {
        let square = apart.length_squared();
        let length = (square - step * step).max(0.0).sqrt();
        let direction = if step == 0.0 {
            if length > 1e-12 { apart * (1.0 / length) } else { DVec2::X }
        } else {
            (apart * length - apart.perp() * step).normalize_or(DVec2::X)
        };
        Self { direction, length }
    }

    #[inline]
    pub fn between(a: &Node, b: &Node, time: f64) -> Self {
        Self::new(b.center(time) - a.center(time), b.bend - a.bend)
    }
}

/// The numbers below `count`, without the `skipped` from `first` on.
#[inline]
fn skipping(count: usize, first: usize, skipped: usize) -> impl Iterator<Item = usize> + Clone {
    (0..count - skipped).map(move |index| if index < first { index } else { index + skipped })
}

/// The angle from one unit vector to another.
#[inline]
pub fn angle_between(from: DVec2, to: DVec2) -> f64 {
    let turned = unrotate_f64(from, to);
    libm::atan2(turned.y, turned.x)
}

#[derive(Clone, Debug, Serialize, Deserialize)]
// Its length comes first, since a single-span rope needs no more of it.
#[repr(C)]
pub struct Path {
    /// Its length, with the nodes where they were last swept to.
    pub length: f64,
    /// The two ends, with the pivots between them.
    pub nodes: Vec<Node>,
    /// The longest run of spans whose nodes are all on static bodies. A step passes over them.
    pub quiet: Range<usize>,
    quiet_length: f64,
    pub quiet_bounds: Aabb,
}

impl Path {
    pub fn new(from: Node, to: Node) -> Self {
        // Room for a few pivots, so that a step seldom has to make it.
        let mut nodes = Vec::with_capacity(6);
        nodes.extend([from, to]);
        Self { nodes, length: 0.0, quiet: 0..0, quiet_length: 0.0, quiet_bounds: Aabb::EMPTY }
    }

    #[inline]
    pub fn span(&self, index: usize, time: f64) -> Span {
        Span::between(&self.nodes[index], &self.nodes[index + 1], time)
    }

    pub fn pivots(&self) -> impl Iterator<Item = &Node> {
        self.nodes[1..self.nodes.len() - 1].iter()
    }

    /// The spans that are not quiet.
    #[inline]
    pub fn live_spans(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        skipping(self.nodes.len() - 1, self.quiet.start, self.quiet.len())
    }

    /// The nodes that have a live span.
    #[inline]
    pub fn live_nodes(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        let (count, Range { start, end }) = (self.nodes.len(), self.quiet.clone());
        let (first, end) = if start == end {
            (0, 0)
        } else {
            (start + usize::from(start > 0), end + usize::from(end == count - 1))
        };
        skipping(count, first, end - first)
    }

    /// The nodes of the only live span, if there is just one.
    #[inline]
    pub fn only_live_span(&self) -> Option<[&Node; 2]> {
        let index = if self.quiet.start == 0 { self.quiet.end } else { 0 };
        (self.nodes.len() == self.quiet.len() + 2)
            .then(|| [&self.nodes[index], &self.nodes[index + 1]])
    }

    /// How far the rope turns round a pivot at `time`, given that it is near to `Node::turn`.
    pub fn turn_at(&self, index: usize, time: f64) -> f64 {
        let node = &self.nodes[index];
        let angle = f64::from(node.side)
            * angle_between(self.span(index - 1, time).direction, self.span(index, time).direction);
        angle + TAU * libm::round((node.turn - angle) / TAU)
    }

    /// How far the rope turns at a node, as it was last swept.
    pub fn bend_angle(&self, index: usize) -> f64 {
        match &self.nodes[index] {
            Node { side: 0.0, .. } => 0.0,
            Node { bend: 0.0, .. } => self.turn_at(index, 0.0).abs(),
            node => node.turn.max(0.0),
        }
    }

    /// Makes one pivot of the two at the ends of a span, if they are the same corner. That is left when whatever
    /// held the rope out between them has gone.
    pub fn merge_twins(&mut self, span: usize) {
        let (a, b) = (self.nodes[span], self.nodes[span + 1]);
        if a.side * b.side != 0.0 && (a.part, a.corner) == (b.part, b.corner) {
            let turn = a.turn + b.turn * f64::from(a.side * b.side);
            self.nodes[span] = Node { turn: turn.abs(), ..if turn < 0.0 { b } else { a } };
            self.nodes.remove(span + 1);
            self.quiet = 0..0;
        }
    }

    /// Finds the quiet run afresh. A flying end is on the ground's slot, but is not `fixed`.
    pub fn find_quiet(&mut self, bodies: &Bodies, fixed_ends: [bool; 2]) {
        let last = self.nodes.len() - 1;
        let (mut best, mut start) = (0..0, 0);
        for (index, node) in self.nodes.iter().enumerate() {
            let flying = index == 0 && !fixed_ends[0] || index == last && !fixed_ends[1];
            if flying || bodies.state[node.slot as usize].kind != BodyKind::Static {
                start = index + 1;
            } else if index - start > best.len() {
                best = start..index;
            }
        }
        let arcs = (best.start + 1..best.end).map(|index| self.arc(index));
        self.quiet_length =
            best.clone().map(|index| self.span(index, 0.0).length).chain(arcs).sum();
        let boxes = best.clone().map(|index| self.span_bounds(index));
        self.quiet_bounds = boxes.fold(Aabb::EMPTY, Aabb::union);
        self.quiet = best;
        self.measure();
    }

    #[inline]
    fn arc(&self, index: usize) -> f64 {
        self.nodes[index].bend.abs() * self.nodes[index].turn
    }

    #[inline]
    pub fn measure(&mut self) {
        let mut length = self.quiet_length();
        self.live_spans().for_each(|index| length += self.span(index, 0.0).length);
        self.live_nodes().for_each(|index| length += self.arc(index));
        self.length = length;
    }

    /// The length of the quiet spans and of the arcs between them.
    #[inline]
    pub fn quiet_length(&self) -> f64 {
        if self.quiet.is_empty() { 0.0 } else { self.quiet_length }
    }

    /// Round everything that a span covers in the sweep.
    #[inline]
    pub fn span_bounds(&self, index: usize) -> Aabb {
        let bounds = self.nodes[index].bounds().union(self.nodes[index + 1].bounds());
        bounds.grown(bounds.rounding())
    }

    /// Visits the points of the path as the bodies now stand, saying of each whether it ends a
    /// straight span.
    pub fn trace(&self, bodies: &Bodies, mut visit: impl FnMut(Vec2, bool)) {
        let mut center = self.nodes[0].locate(bodies);
        let mut arriving = DVec2::X;
        visit(center.as_vec2(), false);
        for pair in self.nodes.windows(2) {
            let (node, next) = (&pair[0], pair[1].locate(bodies));
            let leaving = Span::new(next - center, pair[1].bend - node.bend).direction;
            if node.bend != 0.0 {
                let side = f64::from(node.side);
                let angle = side * angle_between(arriving, leaving);
                let turn = angle + TAU * libm::round((node.turn - angle) / TAU);
                // An arc that is too small to see, as at the end of a segment, gets one point.
                let steps = if node.bend.abs() * turn < 1e-4 {
                    0.0
                } else {
                    (turn / ARC_STEP).ceil().min(1e5)
                };
                for step in 1..=steps as u32 {
                    let direction =
                        direction_f64(side * turn * f64::from(step) / steps).rotate(arriving);
                    visit(node.touch(center, direction).as_vec2(), false);
                }
            }
            visit(pair[1].touch(next, leaving).as_vec2(), true);
            (center, arriving) = (next, leaving);
        }
    }
}
