//! Pulls a path tight where its pivots have been removed.
//!
//! Each such pivot leaves a kink: a node with no side, which never unwraps. The kink slides along the rope until the
//! rope is straight there. So it never enters a solid, and the span that swings behind it wraps whatever it meets.

use glam::DVec2;
use limpet2d_core::RopeEventKind;

use super::obstacles::Obstacles;
use super::path::{Node, Path};
use super::wrap::{Change, Changes};
use crate::engine::storage::NONE;

/// A kink can start close to a pivot, so the span between them swings round in a tiny share of the slide.
const SLICES: u32 = 1 << 16;

/// Bounds the work on one kink.
const MAX_SLIDES: usize = 128;

/// The share of a span that a kink slides, which keeps it clear of the pivot at the far end.
const STRIDE: f64 = 0.875;

/// The turn that counts as none, in radians.
const STRAIGHT: f64 = 1e-4;

impl Node {
    /// A kink where a span that runs along `direction` touches this pivot.
    fn kink(&self, direction: DVec2) -> Self {
        let at = self.touch(self.at, direction);
        Self { at, goal: at, bend: 0.0, turn: 0.0, side: 0.0, part: NONE, ..*self }
    }
}

impl Path {
    /// Lets go of every pivot that is on no obstacle.
    pub fn free_ignored(&mut self, obstacles: Obstacles, changes: &mut Changes) {
        let is_lost = |node: &Node| node.side != 0.0 && !obstacles.includes(node.part);
        if !self.nodes.iter().any(is_lost) {
            return;
        }
        let mut nodes = Vec::new();
        for (index, node) in self.nodes.iter().enumerate() {
            if is_lost(node) {
                changes.push(Change::at(node, RopeEventKind::Unwrapped));
                // An arc leaves a kink at each end.
                let spans = index - usize::from(node.bend != 0.0)..=index;
                nodes.extend(spans.map(|span| node.kink(self.span(span, 0.0).direction)));
            } else {
                nodes.push(*node);
            }
        }
        // Each kink is the path's end while the one before it is straightened, so the work is linear.
        self.nodes.truncate(1);
        for node in nodes.into_iter().skip(1) {
            self.nodes.push(node);
            if node.side == 0.0 {
                self.straighten(obstacles, changes);
            }
        }
        self.quiet = 0..0;
        self.sweep(obstacles, 1, changes, |_| {});
    }

    /// Gets rid of the path's kink, if it has one.
    fn straighten(&mut self, obstacles: Obstacles, changes: &mut Changes) {
        let mut slides = 0;
        while let Some(index) = (1..self.nodes.len() - 1).rfind(|&at| self.nodes[at].side == 0.0) {
            if self.shorten_bight(index, changes) {
                continue;
            }
            match self.slide_for(index).filter(|_| slides < MAX_SLIDES) {
                Some(goal) => {
                    self.nodes[index].goal = goal;
                    // Only the kink's own spans move.
                    let (before, after) = (0..index - 1, index + 1..self.nodes.len() - 1);
                    let still = if before.len() > after.len() { before } else { after };
                    self.quiet = if still.is_empty() { 0..0 } else { still };
                    self.sweep(obstacles, SLICES, changes, |_| {});
                    slides += 1;
                }
                None => {
                    self.nodes.remove(index);
                    self.merge_twins(index - 1);
                }
            }
        }
    }

    /// Where a kink slides to next, unless it no longer bends the rope.
    fn slide_for(&self, index: usize) -> Option<DVec2> {
        let (at, next) = (self.nodes[index].at, &self.nodes[index + 1]);
        if next.side == 0.0 {
            return (at != next.at).then_some(next.at);
        }
        let [arriving, leaving] = [index - 1, index].map(|span| self.span(span, 0.0));
        let way = match arriving.length > leaving.length {
            true => -arriving.direction * arriving.length,
            false => leaving.direction * leaving.length,
        };
        (arriving.direction.distance(leaving.direction) > STRAIGHT).then_some(at + way * STRIDE)
    }

    /// If the rope goes out to a kink and back along the same line, to the same pivot, cuts that stretch out.
    /// Says whether it did.
    fn shorten_bight(&mut self, index: usize, changes: &mut Changes) -> bool {
        let [out, back] = [index - 1, index + 1].map(|at| self.nodes[at]);
        let is_bight = out.side != 0.0
            && (out.part, out.corner) == (back.part, back.corner)
            && (out.bend == 0.0 || out.side != back.side);
        if !is_bight {
            return false;
        }
        let [arriving, leaving] = [index - 2, index + 1].map(|span| self.span(span, 0.0).direction);
        let holds = out.side == back.side && f64::from(out.side) * arriving.perp_dot(leaving) > 0.0;
        // On an arc, the kink goes back to where the shorter strand leaves it.
        let turn = (out.turn - back.turn).abs();
        let left: &[Node] = match out.bend == 0.0 {
            true if holds => &[out],
            true => &[out.kink(arriving)],
            false if out.turn > back.turn => &[Node { turn, ..out }, back.kink(leaving)],
            false => &[out.kink(arriving), Node { turn, ..back }],
        };
        let lost = 2 - left.iter().filter(|node| node.side != 0.0).count();
        changes.extend(std::iter::repeat_n(Change::at(&out, RopeEventKind::Unwrapped), lost));
        self.nodes.splice(index - 1..=index + 1, left.iter().copied());
        true
    }
}
