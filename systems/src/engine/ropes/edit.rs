//! Takes in a rope that is new or has changed, or whose bodies have.

use glam::Vec2;
use hecs::Entity;
use limpet2d_collision::Aabb;
use limpet2d_core::exact::Exact;
use limpet2d_core::exhaustive::{self, Exhaustive};
use limpet2d_core::{Anchor, BodyKind, BreakCause, RopeAnchors};

use super::clearance::Clearance;
use super::inspect::Scrutiny;
use super::obstacles::{Crossing, Movement, Obstacles};
use super::path::{Node, Path};
use super::wrap::Changes;
use super::{End, Rope, Ropes};
use crate::engine::bodies::{Bodies, GROUND, Role};
use crate::engine::report::{Breakable, Report};
use crate::engine::riders::{Mount, Riders};
use crate::engine::tuning::Tuning;

/// A pivot in the world's terms, with no word of parts.
#[derive(Clone, Copy, Debug)]
pub struct Bend {
    pub entity: Entity,
    /// Local to that body.
    pub corner: Vec2,
    /// As [`Node::side`] and [`Node::turn`].
    pub side: f32,
    pub turn: f64,
}

impl End {
    pub fn on(mount: Mount, anchor: Anchor, bodies: &Bodies) -> Self {
        let ignored = if mount.is_indirect(anchor, bodies) { GROUND } else { mount.slot };
        Self { mount, flying: false, ignored }
    }

    /// On a projectile that has it at `point`.
    pub fn flying(point: Vec2) -> Self {
        Self { mount: Mount { slot: GROUND, point, angle: 0.0 }, flying: true, ignored: GROUND }
    }
}

impl Ropes {
    /// Takes in a valid rope, unless it breaks. `anchors` is given its length if it has none.
    pub fn set(
        &mut self,
        entity: Entity,
        (anchors, ends): (&mut RopeAnchors, [End; 2]),
        bodies: &mut Bodies,
        tuning: &Tuning,
        report: &mut Report,
    ) {
        // The solver and the write-back read what is passed over from the rope's copy.
        let exhaustive::RopeAnchors {
            from: &from,
            to: &to,
            via,
            length: &length,
            max_length: &max_length,
            reel: &reel,
            mask: &mask,
            reel_force: _,
            break_force: &break_force,
            friction: &friction,
            stiffness: &stiffness,
            damping: _,
            shootable: &shootable,
            wraps_ends: &wraps_ends,
            state: _,
        } = anchors.exhaustive();
        bodies.parts.commit();
        let nodes = ends.map(|end| Node::end(end.mount.slot, end.mount.point, bodies));
        let ends = ends.map(|end| if wraps_ends { End { ignored: GROUND, ..end } } else { end });
        let ignored = ends.map(|end| end.ignored);
        let obstacles = Obstacles {
            bodies,
            tuning,
            mask,
            ignored,
            crossings: &[],
            movement: Movement::Still,
            corner_cache: None,
        };
        let mut changes = Changes::new();
        let same_route = |old: &&mut Rope| {
            (old.anchors.from.entity, old.anchors.to.entity) == (from.entity, to.entity)
                && old.anchors.via == *via
        };
        let mut laid = true;
        // Its length, if nothing but its pivots' parts can have changed.
        let is_same = |old: &&Rope| {
            old.anchors.same(anchors)
                && old.ends.map(|end| end.mount) == ends.map(|end| end.mount)
                && bodies.parts.dirty.moved.len() == 0
        };
        let before = self.table.get(entity).filter(is_same).map(|old| old.path.length);
        let rope = if let Some(rope) = self.table.get_mut(entity).filter(same_route) {
            laid = false;
            rope.update_nodes();
            rope.path.refasten(
                nodes,
                Obstacles { crossings: &rope.crossings, ..obstacles },
                &mut changes,
            );
            rope
        } else {
            let path = Path::lay(nodes[0], via, nodes[1], obstacles, &mut changes);
            // A rope that is tied in or on a shape of its own body leaves that as it can.
            changes.retain(|change| {
                let (part, piece, body) = bodies.part(change.part);
                !nodes.iter().any(|end| {
                    end.slot == part.body
                        && piece.nearest_at(body.pose, end.at).distance < tuning.allowance.into()
                })
            });
            self.remove(entity, bodies);
            let Some(path) = path else {
                return report.snap(entity, Breakable::Rope, BreakCause::TooManyPivots);
            };
            self.table.insert(entity, Rope::new(anchors.clone(), ends, path))
        };

        let was_hook = rope.is_hook();
        rope.ends = ends;
        if laid {
            // Laying has reported what the way was through.
            rope.inspect(Scrutiny::Laid, bodies, tuning, &mut Changes::new());
        }
        rope.path.find_quiet(bodies, ends.map(|end| !end.flying));
        if length != Some(rope.length as f32) {
            rope.length = length.map_or(rope.path.length.min(max_length.into()), f64::from);
        }
        anchors.length = Some(rope.length as f32);
        rope.anchors.clone_from(anchors);
        (rope.clearance, rope.terms.strength, rope.suspect) =
            (Clearance::none(), break_force, !laid);
        if laid || !was_hook {
            rope.overstretch = (rope.path.length - rope.length).max(0.0) as f32;
        }
        rope.indirect =
            ends[0].mount.is_indirect(from, bodies) || ends[1].mount.is_indirect(to, bodies);
        rope.busy = reel != 0.0 || friction > 0.0 || stiffness.is_finite() || rope.is_hook();
        if !(changes.is_empty()
            && before.is_some_and(|before| (rope.path.length - before).abs() < tuning.touch.into()))
        {
            rope.wake(bodies);
        }
        if rope.busy || rope.indirect {
            self.copies.remove(entity);
        } else {
            self.copies.insert(entity, anchors.clone());
        }
        if rope.is_hook() {
            self.hooks.push(entity);
        }
        if shootable {
            self.shootable.insert(entity);
        } else {
            self.shootable.remove(&entity);
        }
        report.events.ropes.extend(changes.iter().map(|change| change.event(entity, bodies)));
    }

    /// Has the ropes inspected that static shapes may have been put across.
    pub fn follow_edits(&mut self, bodies: &Bodies) {
        let (parts, dirty) = (&bodies.parts, &bodies.parts.dirty);
        if self.table.len() == 0 {
            return;
        }
        let moved =
            dirty.moved.members().iter().flat_map(|&slot| &bodies.records[slot as usize].parts);
        let fixed = moved
            .chain(dirty.added.members())
            .filter(|&&id| parts.info[id as usize].kind == BodyKind::Static);
        if let Some(area) = fixed.map(|&id| parts.bounds[id as usize].tight).reduce(Aabb::union) {
            for rope in
                self.table.values_mut().iter_mut().filter(|rope| rope.bounds().overlaps(&area))
            {
                rope.update_nodes();
                rope.suspect = true;
            }
        }
    }

    /// Finds what a rope that has been [resumed](Self::resume) and set runs through.
    pub fn find_crossings(&mut self, entity: Entity, bodies: &Bodies, tuning: &Tuning) {
        if let Some(rope) = self.table.get_mut(entity) {
            rope.path.quiet = 0..0;
            rope.inspect(Scrutiny::Laid, bodies, tuning, &mut Changes::new());
            rope.path.find_quiet(bodies, rope.ends.map(|end| !end.flying));
        }
    }

    /// Has a rope keep its path when it is next [set](Self::set), though its ends have gone to other bodies.
    pub fn hand_over(&mut self, entity: Entity, anchors: &RopeAnchors) {
        self.copies.remove(entity);
        if let Some(rope) = self.table.get_mut(entity) {
            (rope.anchors.from.entity, rope.anchors.to.entity, rope.indirect) =
                (anchors.from.entity, anchors.to.entity, true);
        }
    }

    pub fn remove(&mut self, entity: Entity, bodies: &mut Bodies) {
        self.copies.remove(entity);
        self.shootable.remove(&entity);
        self.table.remove(entity).inspect(|rope| rope.wake(bodies));
    }

    /// Puts back a rope of a state that is being rebuilt, with its ends at `points`. It must then be
    /// [set](Self::set).
    pub fn resume(
        &mut self,
        (entity, anchors): (Entity, &RopeAnchors),
        points: [Vec2; 2],
        bends: impl Iterator<Item = Bend>,
        bodies: &Bodies,
        tuning: &Tuning,
    ) -> &mut Rope {
        let [from, to] = points.map(|point| Node::end(GROUND, point, bodies));
        let mut rope = Rope::new(anchors.clone(), points.map(End::flying), Path::new(from, to));
        let obstacles = rope.obstacles(bodies, tuning, Movement::Still);
        let pivots = bends.filter_map(|Bend { entity, corner, side, turn }| {
            let slot = bodies.slot(entity)?;
            let pivot = Node { side, turn, ..Node::end(slot, corner, bodies) };
            let spot = Aabb::at(pivot.at.as_vec2());
            pivot.nearest_corner(spot.grown(tuning.slop + spot.rounding()), obstacles, |corner| {
                corner.slot == slot
            })
        });
        rope.path.nodes.splice(1..1, pivots);
        self.table.insert(entity, rope)
    }

    /// Panics unless each path runs between its ends, round corners that are there.
    pub fn validate(&self, bodies: &Bodies) {
        self.table.validate();
        self.copies.validate();
        let shootable = self.table.iter().filter(|(_, rope)| rope.anchors.shootable);
        assert_eq!(self.shootable, shootable.map(|(entity, _)| entity).collect());
        assert!(self.copies.iter().all(|(entity, copy)| {
            self.table.get(entity).is_some_and(|rope| rope.anchors.same(copy))
        }));
        for Rope { path, ends, anchors, length, single, wedge, .. } in self.table.values() {
            assert_eq!(anchors.length, Some(*length as f32));
            assert_eq!(
                [path.nodes[0].slot, path.nodes[path.nodes.len() - 1].slot],
                ends.map(|end| end.mount.slot)
            );
            assert!(path.quiet.end < path.nodes.len() && (wedge.is_none() || single.is_some()));
            for node in path.pivots() {
                let (part, piece, _) = bodies.part(node.part);
                assert!(part.role != Role::Retired || bodies.parts.dirty.removed);
                assert_eq!(
                    (part.body, piece.points()[usize::from(node.corner)], node.side.abs()),
                    (node.slot, node.local, 1.0)
                );
            }
        }
    }
}

impl Rope {
    /// Whether `anchors` is as it was last read, and the bodies are as the rope left them.
    #[inline]
    pub fn is_current(&self, anchors: &RopeAnchors, bodies: &Bodies, riders: &Riders) -> bool {
        let (dirty, parts) = (&bodies.parts.dirty, &bodies.parts.info);
        let is_astray = |node: &Node| {
            dirty.moved.contains(node.slot)
                || node.side != 0.0 && parts[node.part as usize].role == Role::Retired
        };
        let holds = |end: End, anchor| Mount::resolve(anchor, bodies, riders) == Some(end.mount);
        self.anchors.same(anchors)
            && (dirty.is_clean() || !self.path.nodes.iter().any(is_astray))
            && (!self.indirect
                || !self.is_hook()
                    && holds(self.ends[0], anchors.from)
                    && holds(self.ends[1], anchors.to))
    }

    /// The bodies that its ends are on.
    pub fn end_slots(&self) -> [u32; 2] {
        self.ends.map(|end| end.mount.slot)
    }

    /// Where its ends are.
    pub fn end_points(&self, bodies: &Bodies) -> [Vec2; 2] {
        [0, self.path.nodes.len() - 1].map(|index| self.path.nodes[index].locate(bodies).as_vec2())
    }

    pub fn bends(&self, bodies: &Bodies) -> impl Iterator<Item = Bend> {
        self.path.pivots().map(|&Node { part, local, side, turn, .. }| Bend {
            entity: bodies.parts.info[part as usize].entity,
            corner: local,
            side,
            turn,
        })
    }
}

impl Node {
    /// This pivot, moved to the nearest corner that is `fit` of the obstacles that overlap `bounds`.
    fn nearest_corner(
        &self,
        bounds: Aabb,
        obstacles: Obstacles,
        fit: impl Fn(&Self) -> bool,
    ) -> Option<Self> {
        let parts = &obstacles.bodies.parts;
        let mut near = parts.overlapping(&bounds);
        near.retain(|id| {
            obstacles.includes(*id) && parts.bounds[*id as usize].tight.overlaps(&bounds)
        });
        let corners = near.into_iter().flat_map(|id| obstacles.corners(id));
        let rank = |corner: &Self| {
            (corner.goal.distance_squared(self.goal).to_bits(), corner.part, corner.corner)
        };
        let Self { at, side, turn, share, .. } = *self;
        let nearest = corners.filter(fit).min_by_key(rank)?;
        let turn = if nearest.bend == 0.0 { 0.0 } else { turn };
        Some(Self { at, side, turn, share, bend: nearest.bend * f64::from(side), ..nearest })
    }
}

impl Path {
    /// Brings it into line with new `ends`, a new mask and what has become of its pivots.
    fn refasten(&mut self, ends: [Node; 2], obstacles: Obstacles, changes: &mut Changes) {
        self.quiet = 0..0;
        let mut crossings = obstacles.crossings.to_vec();
        crossings.extend(self.departures(&ends, obstacles));
        let obstacles = Obstacles { crossings: &crossings, ..obstacles };
        let last = self.nodes.len() - 1;
        for (index, end) in [(0, ends[0]), (last, ends[1])] {
            let at = self.nodes[index].at;
            self.nodes[index] = Node { at, goal: at, share: self.nodes[index].share, ..end };
        }
        for index in (1..last).rev() {
            if let Some(heir) = self.find_heir(index, obstacles) {
                let next = self.nodes[index + 1];
                self.nodes[index] = Node { goal: heir.at, ..heir };
                if (next.part, next.corner) == (heir.part, heir.corner) {
                    self.nodes[index].turn += self.nodes.remove(index + 1).turn;
                }
            }
        }
        self.free_ignored(obstacles, changes);
        self.nodes.iter_mut().for_each(|node| node.goal = node.locate(obstacles.bodies));
        self.sweep(obstacles, 64, changes, |_| {});
    }

    /// The loose bodies that have been teleported out of its bends. One that has gone no further than its own
    /// size, or along with the new `ends`, takes the rope with it.
    fn departures(&self, ends: &[Node; 2], obstacles: Obstacles) -> impl Iterator<Item = Crossing> {
        let (bodies, old_ends) =
            (obstacles.bodies, [self.nodes[0], self.nodes[self.nodes.len() - 1]]);
        let has_left = move |pivot: &&Node| {
            let (body, at) = (&bodies.state[pivot.slot as usize], pivot.locate(bodies));
            let size = f64::from(2.0 * body.reach);
            let has_parted = |(old, new): (&Node, &Node)| {
                (at.distance(new.at) - pivot.at.distance(old.at)).abs() > size
            };
            body.is_dynamic()
                && at.distance(pivot.at) > size
                && old_ends.iter().zip(ends).any(has_parted)
        };
        let is_loose = |pivot: &&Node| ends.iter().all(|end| end.slot != pivot.slot);
        let pivots = self.pivots().filter(is_loose).filter(has_left);
        pivots.map(|pivot| Crossing { part: pivot.part, body: pivot.slot, end: None })
    }

    /// What takes the place of a pivot whose part has gone: a corner inside the bend, that is in the
    /// same spot or is of a new part where the old one was.
    fn find_heir(&self, index: usize, obstacles: Obstacles) -> Option<Node> {
        let (bodies, slop, mut pivot) =
            (obstacles.bodies, obstacles.tuning.slop, self.nodes[index]);
        let old = Some(&bodies.parts.info[pivot.part as usize])
            .filter(|part| part.role == Role::Retired)?;
        if bodies.holds(pivot.slot, old.entity) {
            pivot.goal = pivot.locate(bodies);
        }
        let spans =
            [index - 1, index].map(|span| self.span(span, 0.0).direction * f64::from(pivot.side));
        // A neighbour that only touches the old part has not replaced it.
        let place = bodies.parts.bounds[pivot.part as usize].tight;
        let core = place.grown(-slop.min(place.size().min_element() / 2.0));
        pivot.nearest_corner(place.grown(slop), obstacles, |corner| {
            let (parts, id) = (&bodies.parts, corner.part as usize);
            let inward =
                obstacles.corner(corner.part, parts.pieces[id].centroid).goal - corner.goal;
            let replaces =
                parts.dirty.added.contains(corner.part) && parts.bounds[id].tight.overlaps(&core);
            (corner.bend != 0.0 || spans.iter().any(|span| span.perp_dot(inward) >= 0.0))
                && (replaces || corner.goal.distance(pivot.goal) <= slop.into())
        })
    }
}
