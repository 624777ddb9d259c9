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
            None => changes.push(Change {
                kind: RopeEventKind::Wrapped,
                part: node.part,
                point: node.at.as_vec2(),
            }),
        }
        self.sweep(obstacles, 1, changes, |_| {});
        true
    }
}
