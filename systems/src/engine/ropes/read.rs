//! Takes in the ropes that the user spawned, changed or removed, and writes their readings back.

use hecs::{Entity, World};
use limpet2d_core::internal::Internal;
use limpet2d_core::{Anchor, RopeAnchors, Transform};

use super::leeway::Solitude;
use super::path::{Node, Path};
use super::wrap::{Change, Changes};
use super::{End, Rope, Ropes};
use crate::engine::bodies::{Bodies, Census, GROUND};
use crate::engine::events::{BreakCause, RopeEventKind};
use crate::engine::faults::blame;
use crate::engine::fingerprint::{self, pair, vector};
use crate::engine::joints::Reader;
use crate::engine::riders::{Mount, Unmounted};
use crate::engine::schedule::Report;
use crate::engine::tuning::Tuning;
use crate::exec::{Crew, Pages};

impl Ropes {
    pub fn read(
        &mut self,
        crew: &Crew,
        reader: &mut Reader,
        tuning: &Tuning,
        report: &mut Report,
        census: &mut Pages<Census>,
    ) {
        let (world, riders, bodies) = (reader.world, reader.riders, &*reader.bodies);
        let upheaval =
            std::mem::replace(&mut self.upheavals, bodies.parts.upheavals) != self.upheavals;
        census.clear();
        crew.scan::<(Entity, &RopeAnchors), _>((world, 512), census, |batch, page| {
            for (entity, anchors) in batch {
                let rope = self.table.get_in_turn(entity, 1);
                page.known += usize::from(rope.is_some());
                let holds = |rope: &Rope| {
                    let end_holds =
                        |end: End, anchor| !end.flying && end.mount.holds(anchor, bodies, riders);
                    rope.print == print_of(anchors)
                        && anchors.length == Some(rope.length as f32)
                        && (!(upheaval | rope.indirect)
                            || end_holds(rope.ends[0], anchors.from)
                                && end_holds(rope.ends[1], anchors.to))
                        && !(upheaval && rope.is_shaken(bodies, tuning))
                };
                if !rope.is_some_and(holds) {
                    page.changed.push(entity);
                }
            }
        });
        let mut cursor = if census.known() < self.table.len() { usize::MAX } else { 0 };
        while let Some(entity) =
            self.table.next_back(&mut cursor, |entity, _| !world.satisfies::<&RopeAnchors>(entity))
        {
            self.remove(entity, reader.bodies);
        }
        self.hooks.clear();
        for entity in census.changed() {
            let Ok(mut anchors) = world.get::<&mut RopeAnchors>(entity) else { continue };
            reader.bodies.parts.commit();
            if self.take_in(entity, &mut anchors, reader, tuning, report).is_none() {
                self.remove(entity, reader.bodies);
            }
        }
    }

    /// `None` if the rope is broken or set aside, which has then been reported.
    fn take_in(
        &mut self,
        entity: Entity,
        anchors: &mut RopeAnchors,
        reader: &mut Reader,
        tuning: &Tuning,
        report: &mut Report,
    ) -> Option<()> {
        blame(entity, "RopeAnchors", anchors.validate())
            .map_err(|fault| report.faults.add(fault))
            .ok()?;
        if anchors.state().cut {
            report.snap::<RopeAnchors>(entity, BreakCause::Cut);
            return None;
        }
        let mut find = |anchor, field| {
            End::find(anchor, reader).map_err(|why| match why {
                Unmounted::Gone => report.snap::<RopeAnchors>(entity, BreakCause::EndRemoved),
                _ => report.faults.add(Unmounted::fault(entity, "RopeAnchors", field)),
            })
        };
        let ends = [find(anchors.from, "from").ok()?, find(anchors.to, "to").ok()?];
        let nodes = ends.map(|end| Node::end(end.mount.slot, end.mount.point, reader.bodies));

        let mut changes = Changes::new();
        let route = |anchors: &RopeAnchors| (anchors.from.entity, anchors.to.entity);
        let same_route = |old: &&mut Rope| {
            route(&old.anchors) == route(anchors) && old.anchors.via == anchors.via
        };
        if let Some(rope) = self.table.get_mut(entity).filter(same_route) {
            rope.refasten(anchors, ends, nodes, (reader.bodies, tuning), &mut changes);
        } else {
            self.remove(entity, reader.bodies);
            let mut rope = Rope::new(anchors.clone(), ends, Path::new(nodes[0], nodes[1]));
            let laid = Path::lay(
                nodes[0],
                &anchors.via,
                nodes[1],
                rope.obstacles(reader.bodies, tuning, false),
                &mut changes,
            );
            rope.path = laid
                .ok_or_else(|| report.snap::<RopeAnchors>(entity, BreakCause::TooManyPivots))
                .ok()?;
            self.table.insert(entity, rope);
        }

        let rope = self.table.get_mut(entity)?;
        rope.path.find_quiet(reader.bodies, ends.map(|end| !end.flying));
        if anchors.length != Some(rope.length as f32) {
            rope.length =
                anchors.length.map_or(rope.path.length.min(anchors.max_length.into()), f64::from);
        }
        anchors.length = Some(rope.length as f32);
        rope.anchors.clone_from(anchors);
        rope.print = print_of(anchors);
        rope.solitude = Solitude::none();
        let is_indirect =
            |end: End, anchor: Anchor| anchor.entity.is_some() && end.ignored == GROUND;
        rope.indirect = is_indirect(ends[0], anchors.from) || is_indirect(ends[1], anchors.to);
        rope.busy = anchors.reel != 0.0 || rope.is_hook();
        rope.wake(reader.bodies);
        if rope.is_hook() {
            self.hooks.push(entity);
        }
        report
            .events
            .ropes
            .extend(changes.iter().map(|change| change.event(entity, reader.bodies)));
        Some(())
    }

    fn remove(&mut self, entity: Entity, bodies: &mut Bodies) {
        self.table.remove(entity).inspect(|rope| rope.wake(bodies));
    }

    /// Writes each rope's length and tension, and breaks those that carry too much.
    pub fn write(
        &mut self,
        crew: &Crew,
        world: &World,
        tuning: &Tuning,
        report: &mut Report,
        overloaded: &mut Pages<Census>,
    ) {
        overloaded.clear();
        crew.scan::<(Entity, &mut RopeAnchors), _>((world, 1024), overloaded, |batch, page| {
            for (entity, anchors) in batch {
                let Some(rope) = self.table.get_in_turn(entity, 1) else { continue };
                (anchors.length, anchors.state_mut().force) =
                    (Some(rope.length as f32), rope.tension);
                // Bodies that nothing can slow pull with unbounded force.
                let torn = || {
                    rope.path.length - rope.length > f64::from(2.5 * tuning.speculative)
                        && rope.tension == 0.0
                };
                if rope.tension > anchors.break_force || anchors.break_force.is_finite() && torn() {
                    page.changed.push(entity);
                }
            }
        });
        overloaded
            .changed()
            .for_each(|entity| report.snap::<RopeAnchors>(entity, BreakCause::Overloaded));
    }
}

/// A fingerprint of all that a rope asks for but its length.
#[inline]
fn print_of(anchors: &RopeAnchors) -> u64 {
    let RopeAnchors { from, to, max_length, reel, reel_force, break_force, mask, .. } = *anchors;
    let via =
        anchors.via.iter().fold(0, |print, &point| fingerprint::take([[print, vector(point)]]));
    let flags = u64::from(mask) << 2
        | u64::from(reel_force.is_some()) << 1
        | u64::from(anchors.state().cut);
    fingerprint::take([
        [fingerprint::entity(from.entity), vector(from.point)],
        [fingerprint::entity(to.entity), vector(to.point)],
        [pair(max_length, reel), pair(reel_force.unwrap_or(0.0), break_force)],
        [flags, via],
    ])
}

impl End {
    fn find(anchor: Anchor, reader: &Reader) -> Result<Self, Unmounted> {
        match Mount::find(anchor, reader.world, reader.bodies, reader.riders) {
            Ok(mount) => {
                let own =
                    anchor.entity.is_some_and(|entity| reader.bodies.holds(mount.slot, entity));
                Ok(Self { mount, flying: false, ignored: if own { mount.slot } else { GROUND } })
            }
            Err(Unmounted::Flying) => {
                let transform =
                    anchor.entity.and_then(|entity| reader.world.get::<&Transform>(entity).ok());
                let transform = transform
                    .filter(|transform| transform.validate().is_ok())
                    .ok_or(Unmounted::NotABody)?;
                let mount =
                    Mount { slot: GROUND, point: transform.to_world(anchor.point), angle: 0.0 };
                Ok(Self { mount, flying: true, ignored: GROUND })
            }
            Err(other) => Err(other),
        }
    }
}

impl Rope {
    /// Whether a pivot's part is gone, or a node that was thought still has moved.
    fn is_shaken(&self, bodies: &Bodies, tuning: &Tuning) -> bool {
        let obstacles = self.obstacles(bodies, tuning, false);
        self.path.nodes.iter().enumerate().any(|(index, node)| {
            let leash =
                self.leash.map(|leash| (leash.end(&self.path) == index).then_some(leash.at));
            let quiet = !self.path.quiet.is_empty()
                && (self.path.quiet.start..=self.path.quiet.end).contains(&index);
            node.side != 0.0 && !obstacles.includes(node.part)
                || (quiet || leash == Some(None)) && bodies.state[node.slot as usize].awake
                || node.locate(bodies) != leash.flatten().unwrap_or(node.at)
        })
    }

    /// Brings the path into line with new ends, a new mask and what is left of its pivots.
    fn refasten(
        &mut self,
        anchors: &RopeAnchors,
        ends: [End; 2],
        nodes: [Node; 2],
        (bodies, tuning): (&Bodies, &Tuning),
        changes: &mut Changes,
    ) {
        self.unleash();
        (self.ends, self.anchors.mask) = (ends, anchors.mask);
        let obstacles = self.obstacles(bodies, tuning, false);
        let path = &mut self.path;
        path.quiet = 0..0;
        let last = path.nodes.len() - 1;
        for (index, node) in [(0, nodes[0]), (last, nodes[1])] {
            let at = path.nodes[index].at;
            path.nodes[index] = Node { at, goal: at, ..node };
        }
        while let Some(index) =
            path.nodes.iter().position(|node| node.side != 0.0 && !obstacles.includes(node.part))
        {
            let node = path.nodes[index];
            changes.push(Change {
                kind: RopeEventKind::Unwrapped,
                part: node.part,
                point: node.at.as_vec2(),
            });
            path.free(index, obstacles, changes);
        }
        path.nodes.iter_mut().for_each(|node| node.goal = node.locate(bodies));
        path.sweep(obstacles, 64, changes, |_| {});
    }
}
