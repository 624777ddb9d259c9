//! Mends a path where the corners of two bodies have passed each other with the rope between them.
//!
//! The span between such corners shrinks to nothing and turns round. A sweep then leaves the two in the wrong
//! order, or misses the one that has come out past the other.

use limpet2d_core::RopeEventKind;

use super::obstacles::Obstacles;
use super::path::{Node, Path};
use super::wrap::{Change, Changes};

impl Path {
    /// Bends a span that cuts part `id` round a pivot of that part's body that is just before or after the
    /// span, or else round a corner of the part that is just past one of the span's ends. Says whether there was one.
    pub fn retake(
        &mut self,
        index: usize,
        id: u32,
        obstacles: Obstacles,
        changes: &mut Changes,
    ) -> bool {
        let (parts, tuning) = (&obstacles.bodies.parts, obstacles.tuning);
        let (start, span) = (self.chord(index)[0], self.span(index, 0.0));
        let beside = [index.wrapping_sub(1), index + 2]
            .into_iter()
            .filter_map(|place| Some((Some(place), *self.nodes.get(place)?)))
            .filter(|(_, node)| node.side != 0.0);
        let piece = &parts.pieces[id as usize];
        let side =
            span.direction.perp_dot(obstacles.corner(id, piece.centroid).at - start).signum();
        let own = obstacles
            .corners(id)
            .map(|node| (None, Node { side: side as f32, bend: node.bend * side, ..node }));
        let past = |node: &Node| {
            node.bend.abs() - f64::from(node.side) * span.direction.perp_dot(node.at - start)
        };
        let holds = |node: &Node| {
            node.slot == parts.owners[id as usize]
                && (-past(node)..span.length + past(node))
                    .contains(&span.direction.dot(node.at - start))
                && (tuning.allowance..obstacles.mendable_depth()).contains(&(past(node) as f32))
                && self.nodes[index..index + 2]
                    .iter()
                    .all(|end| (end.part, end.corner) != (node.part, node.corner))
        };
        let found = beside.chain(own).find(|(_, node)| holds(node));
        let Some((place, node)) = found else { return false };

        self.quiet = 0..0;
        self.nodes.insert(index + 1, Node { turn: 0.0, share: self.nodes[index].share, ..node });
        match place {
            Some(place) => {
                let place = place + usize::from(place > index);
                self.nodes.remove(place);
                self.merge_twins(place - 1);
            }
            None => changes.push(Change::at(&node, RopeEventKind::Wrapped)),
        }
        self.sweep(obstacles, 1, changes, |_| {});
        true
    }

    /// Drops a pivot that the rope goes out to and comes straight back from, if it cannot be holding the rope: it has
    /// sunk back under the arc that it came out through, or is a corner too blunt to turn the rope right round.
    /// Says whether there was one.
    pub fn drop_detour(&mut self, changes: &mut Changes) -> bool {
        let is_idle = |&index: &usize| {
            let [before, node, after] =
                [index - 1, index, index + 1].map(|index| &self.nodes[index]);
            let is_swallowed = || {
                [before.side, after.side] == [node.side; 2]
                    && node.at.distance(before.at) + node.bend.abs() < before.bend.abs()
            };
            // The end of a segment, which can, has a small radius.
            let is_hairpin = || before.bend == 0.0 && node.bend == 0.0;
            (before.part, before.corner) == (after.part, after.corner)
                && (is_swallowed() || is_hairpin())
        };
        let mut inner =
            self.live_nodes().filter(|&index| index > 1 && index + 2 < self.nodes.len());
        let Some(index) = inner.find(is_idle) else { return false };

        let [before, mut node, beyond] = [index - 1, index, index + 2].map(|at| self.nodes[at]);
        let [arriving, leaving] = [index - 2, index + 1].map(|span| self.span(span, 0.0).direction);
        let holds = |pivot: &Node| f64::from(pivot.side) * arriving.perp_dot(leaving) > 0.0;
        let zigzags = (beyond.part, beyond.corner) == (node.part, node.corner);
        // Of two corners with the rope between them, the one that it bends round as a whole is kept.
        if before.bend == 0.0 && !zigzags && holds(&node) && !holds(&before) {
            self.nodes.splice(index - 1..index + 2, [node]);
            (node, self.quiet) = (before, 0..0);
        } else {
            self.nodes.remove(index);
            self.nodes[index].turn += node.turn;
            self.merge_twins(index - 1);
        }
        changes.push(Change::at(&node, RopeEventKind::Unwrapped));
        true
    }
}
