//! Finds where a path lies inside solids, as the bodies now stand.
//!
//! A sweep sees only corners that cross spans. It misses a face that comes over a node, and whatever is
//! put in the way. A shallow cut is mended with a pivot, and any other is reported and ignored.

use glam::DVec2;
use limpet2d_collision::{Aabb, Convex, Found, collide};
use limpet2d_core::math::Pose;
use limpet2d_core::{BodyKind, RopeEventKind};
use smallvec::SmallVec;

use super::Rope;
use super::obstacles::{Crossing, Movement, Obstacles};
use super::path::{Node, Path};
use super::pinch::Pinch;
use super::wrap::{Change, Changes};
use crate::engine::bodies::{Bodies, Body};
use crate::engine::storage::NONE;
use crate::engine::tuning::Tuning;

/// The most cuts that one inspection acts on.
const MAX_REPAIRS: usize = 16;

/// The most of those that take a pivot back. Bodies that interlock would call for each other's without end.
const MAX_RETAKES: usize = 3;

/// How an inspection treats cuts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scrutiny {
    /// Only those of awake bodies.
    Moving,
    All,
    /// All, and none is mended: the rope has just been laid.
    Laid,
}

#[derive(Clone, Copy)]
pub enum Repair {
    Wrap(usize, Node),
    /// A corner has come out through the arc of a pivot, this far round it.
    Split(usize, Node, f64),
    Ignore(Change),
}

/// Whether two bodies cannot move relative to each other.
pub fn are_rigid(a: u32, b: u32, bodies: &Bodies) -> bool {
    a == b || [a, b].iter().all(|&slot| bodies.state[slot as usize].kind == BodyKind::Static)
}

/// The furthest that any point of a body has gone in this step.
pub fn way(slot: u32, bodies: &Bodies) -> f32 {
    let Body { motion, reach, .. } = bodies.state[slot as usize];
    motion.shift.length() + motion.turn.abs() * reach
}

impl Path {
    /// Where a span starts and ends.
    pub(super) fn chord(&self, index: usize) -> [DVec2; 2] {
        let direction = self.span(index, 0.0).direction;
        [index, index + 1].map(|end| self.nodes[end].touch(self.nodes[end].at, direction))
    }

    /// The parts that a span cuts or touches, each with how far it would have to move to be clear.
    pub(super) fn cuts(
        &self,
        index: usize,
        bodies: &Bodies,
        wanted: impl Fn(u32) -> bool,
    ) -> SmallVec<[(u32, f32); 4]> {
        let ([from, to], mut found) = (self.chord(index).map(|end| end.as_vec2()), Found::new());
        bodies.parts.along(from, to, 0.0, &mut found);
        found.retain(|id| wanted(*id));
        found.sort_unstable();
        let depth = |id: u32| {
            let (_, piece, body) = bodies.part(id);
            let span = Convex::capsule(body.pose.localize(from), body.pose.localize(to), 0.0);
            (id, -collide(piece, &span, Pose::IDENTITY, 0.0).distance)
        };
        found.into_iter().map(depth).filter(|cut| cut.1 >= 0.0).collect()
    }

    /// What to do about a part that a span cuts.
    fn repair(
        &self,
        index: usize,
        (id, depth): (u32, f32),
        mend: bool,
        obstacles: &Obstacles,
    ) -> Option<Repair> {
        let (bodies, tuning, (part, piece, body)) =
            (obstacles.bodies, obstacles.tuning, obstacles.bodies.part(id));
        let (chord, span) = (self.chord(index), self.span(index, 0.0));
        let rounding = Aabb::at(chord[0].as_vec2()).rounding();
        let (least, deep) = (2.0 * tuning.allowance + rounding, 2.0 * tuning.slop + rounding);
        if depth < least {
            return None;
        }
        let ends = [0, 1].map(|end| {
            let (node, distance) =
                (&self.nodes[index + end], piece.nearest_at(body.pose, chord[end]).distance as f32);
            (
                node,
                if node.is_past(id, (chord[end], distance), bodies, tuning) {
                    -distance
                } else {
                    distance
                },
            )
        });
        let ignore = |kind, end: usize| {
            Some(Repair::Ignore(Change { kind, part: id, point: chord[end].as_vec2() }))
        };

        // 1 if the part belongs on the span's left.
        let (mut side, mut pinch) = (None, 0.0_f32);
        for (end, &(node, distance)) in ends.iter().enumerate() {
            match (node.side, are_rigid(node.slot, part.body, bodies), distance < 0.0) {
                (0.0, true, true) => return None,
                (0.0, false, true) => {
                    return ignore(RopeEventKind::Overrun, end).filter(|_| depth > deep);
                }
                (0.0, ..) | (_, false, false) => {}
                // A pivot that is buried in its own body excuses nothing.
                (own, true, _) => {
                    (side, pinch) = (
                        side.or(Some(own)),
                        pinch.max(if -distance < deep { -distance } else { 0.0 }),
                    )
                }
                (own, false, true) => (side, pinch) = (Some(-own), pinch.max(-distance)),
            }
        }
        let corners =
            obstacles.corners(id).map(|node| (node, span.direction.perp_dot(node.at - chord[0])));
        let (low, high) = corners.clone().fold((f64::MAX, f64::MIN), |(low, high), (_, height)| {
            (low.min(height), high.max(height))
        });
        let side = f64::from(side.unwrap_or(if low + high > 0.0 { 1.0 } else { -1.0 }));
        let margin = f64::from(tuning.slop);
        let is_over = |node: &Node| {
            (margin..span.length - margin).contains(&span.direction.dot(node.at - chord[0]))
        };
        let past = |node: &Node| node.bend - side * span.direction.perp_dot(node.at - chord[0]);
        let own = corners
            .map(|(node, _)| node)
            .filter(is_over)
            .max_by(|a, b| past(a).total_cmp(&past(b)));
        let outwards = |node: &Node| {
            obstacles.corner_beyond(node, |other| {
                if is_over(other) { past(other) - past(node) } else { 0.0 }
            })
        };
        // Between bodies that interlock, each corner would call for the other again, without end.
        let near = &self.nodes[index.saturating_sub(1)..self.nodes.len().min(index + 3)];
        let is_new =
            |node: &Node| near.iter().all(|old| (old.part, old.corner) != (node.part, node.corner));
        let worst = std::iter::successors(own, outwards)
            .take(8)
            .last()
            .filter(is_new)
            .map(|node| (node, past(&node)));
        // A body that the rope is already round has not been put across it.
        let is_held = ends.iter().any(|(node, _)| node.side != 0.0 && node.slot == part.body);
        let most = obstacles.mendable_depth().max(if is_held { body.reach } else { 0.0 });
        match worst {
            Some((node, past))
                if mend && past > f64::from(least + pinch) && past < f64::from(most) =>
            {
                Some(Repair::Wrap(
                    index,
                    Node {
                        bend: node.bend * side,
                        side: side as f32,
                        share: ends[0].0.share,
                        ..node
                    },
                ))
            }
            _ if depth < deep + 2.0 * pinch || pinch > least && mend => None,
            _ => {
                // A thin part can pass right over an end within a step.
                let is_passed = |&(node, distance): &(&Node, f32)| {
                    node.side == 0.0
                        && !are_rigid(node.slot, part.body, bodies)
                        && (distance - depth).max(depth - deep)
                            < deep + way(node.slot, bodies) + way(part.body, bodies)
                };
                match ends.iter().position(is_passed) {
                    Some(end) => ignore(RopeEventKind::Overrun, end),
                    None => {
                        let along =
                            span.direction.dot(obstacles.corner(id, piece.centroid).at - chord[0]);
                        let point =
                            (chord[0] + span.direction * along.clamp(0.0, span.length)).as_vec2();
                        Some(Repair::Ignore(Change {
                            kind: RopeEventKind::Crossed,
                            part: id,
                            point,
                        }))
                    }
                }
            }
        }
    }
}

impl Rope {
    /// Mends or reports the cuts of its live spans, and returns its pinches.
    pub(super) fn inspect(
        &mut self,
        scrutiny: Scrutiny,
        bodies: &Bodies,
        tuning: &Tuning,
        changes: &mut Changes,
    ) -> SmallVec<[Pinch; 1]> {
        let (still, path) = (self.obstacles(bodies, tuning, Movement::Still), &mut self.path);
        self.crossings.retain(|crossing| {
            let covers = |id: u32| {
                bodies.parts.info[id as usize].is_hull()
                    && crossing.covers(id, bodies.parts.owners[id as usize])
            };
            (0..path.nodes.len() - 1).any(|index| !path.cuts(index, bodies, covers).is_empty())
        });
        while path.quiet.len() + 3 < path.nodes.len() && path.drop_detour(changes) {}
        let mut splits = scrutiny != Scrutiny::Laid;
        let mut retakes = if splits { MAX_RETAKES } else { 0 };
        for _ in 0..MAX_REPAIRS {
            let obstacles = Obstacles { crossings: &self.crossings, ..still };
            let last = path.nodes.len() - 2;
            let wanted = |index: usize, id: u32| {
                let is_excused = |crossing: &Crossing| {
                    crossing.part == id
                        && crossing.end.is_some_and(|end| usize::from(end) * last == index)
                };
                (scrutiny != Scrutiny::Moving || bodies.parts.active.contains(id))
                    && obstacles.includes(id)
                    && !self.crossings.iter().any(is_excused)
            };
            let mut spans = path
                .live_spans()
                .filter(|&index| path.span(index, 0.0).length > tuning.slop.into());
            let repair = spans.find_map(|index| {
                let mut cuts = path.cuts(index, bodies, |id| wanted(index, id)).into_iter();
                let mend = scrutiny != Scrutiny::Laid;
                // Corners that interlock have undone every retake, so a shallow cut is left until they part.
                let is_left = |repair: &Repair, depth: f32| {
                    (mend && retakes == 0 && matches!(repair, Repair::Ignore(_)))
                        && depth < tuning.speculative + tuning.slop
                };
                let repair = |cut: (u32, f32)| {
                    path.repair(index, cut, mend, &obstacles)
                        .filter(|repair| !is_left(repair, cut.1))
                };
                Some((index, cuts.find_map(repair)?))
            });
            if let Some((index, Repair::Ignore(change))) = repair
                && change.kind == RopeEventKind::Crossed
                && retakes > 0
                && path.retake(index, change.part, obstacles, changes)
            {
                retakes -= 1;
                continue;
            }
            let repair = repair.map(|(_, repair)| repair);
            let mut pinches = SmallVec::new();
            let repair = repair.or_else(|| path.pinches(&obstacles, splits, &mut pinches));
            // Nothing can part two bodies that are not dynamic.
            let forced = pinches
                .iter()
                .find(|pinch| pinch.parts.iter().all(|&id| !bodies.part(id).2.is_dynamic()));
            let crossed = |pinch: &Pinch| {
                Repair::Ignore(Change {
                    kind: RopeEventKind::Crossed,
                    part: pinch.parts[1],
                    point: pinch.point,
                })
            };
            let Some(repair) = repair.or(forced.map(crossed)) else { return pinches };
            path.quiet = 0..0;
            match repair {
                Repair::Wrap(index, node) | Repair::Split(index, node, _) => {
                    if let Repair::Split(.., angle) = repair {
                        let arc = path.nodes[index];
                        path.nodes[index].turn = angle;
                        path.nodes.insert(index + 1, Node { turn: arc.turn - angle, ..arc });
                    }
                    path.nodes.insert(index + 1, node);
                    changes.push(Change::at(&node, RopeEventKind::Wrapped));
                    path.sweep(obstacles, 1, changes, |_| {});
                    // A split that is undone at once would be made again and again.
                    splits &= path
                        .pivots()
                        .any(|pivot| (pivot.part, pivot.corner) == (node.part, node.corner));
                }
                Repair::Ignore(change) => {
                    let (part, _, body) = bodies.part(change.part);
                    let whole = body.is_dynamic()
                        && self.ends.iter().all(|end| end.mount.slot != part.body);
                    // One that the end's own span bends round would drag the rope along.
                    let end = [(0, 1), (last + 1, last)].iter().position(|&(end, next)| {
                        path.nodes[end].at.as_vec2() == change.point
                            && path.nodes[next].part != change.part
                    });
                    let is_local = change.kind == RopeEventKind::Overrun && !whole;
                    match self.crossings.iter_mut().find(|old| old.part == change.part) {
                        // What an end is in has come to lie across more of the rope.
                        Some(old) => old.end = None,
                        None => {
                            self.crossings.push(Crossing {
                                part: change.part,
                                body: if whole { part.body } else { NONE },
                                end: end.filter(|_| is_local).map(|end| end as u8),
                            });
                            changes.push(change);
                        }
                    }
                    path.free_ignored(Obstacles { crossings: &self.crossings, ..still }, changes);
                }
            }
        }
        SmallVec::new()
    }
}
