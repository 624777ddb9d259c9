//! Makes bodies of the pieces that a cut has parted, and moves to them what they carry.

use std::collections::BTreeMap;

use glam::Vec2;
use hecs::Entity;
use limpet2d_collision::{Aabb, Convex};
use limpet2d_core::internal::{Course, Internal};
use limpet2d_core::region::PatchId;
use limpet2d_core::region::cutting::partition;
use limpet2d_core::{
    Anchor, BodyKind, Collider, Emitter, Geometry, Joint, MineState, Projectile, RigidBody,
    RopeAnchors, Shape,
};

use super::Exchange;
use super::bodies::describe;
use crate::engine::bodies::{Bodies, Role, area_of};
use crate::engine::events::Split;

/// A piece of less than this area, in m², vanishes.
const CRUMB: f32 = 1e-4;

/// By the index of a shape, the patches of it that are meant. Any shape but a region is meant whole.
type Selection = BTreeMap<u32, Vec<PatchId>>;

fn select<'a>(parts: impl IntoIterator<Item = &'a u32>, bodies: &Bodies) -> Selection {
    let mut selection = Selection::new();
    for id in parts {
        selection
            .entry(bodies.parts.shapes[*id as usize])
            .or_default()
            .extend(bodies.parts.patches.get(id).map(|patch| patch.0));
    }
    selection
}

impl Exchange<'_> {
    /// Each of the `pieces` is a list of the body's parts.
    pub(super) fn split(&mut self, body: Entity, pieces: &[Vec<u32>]) -> Option<()> {
        let slot = self.step.state.bodies.slot(body)?;
        let spawned =
            Vec::from_iter(pieces.iter().filter_map(|parts| self.spawn_piece(slot, parts)));
        self.step.report.events.splits.extend(spawned.iter().map(|&piece| Split { body, piece }));
        self.take_away(body, &select(pieces.iter().flatten(), &self.step.state.bodies));

        let state = &mut *self.step.state;
        for (rider, host) in
            state.riders.follow_split((body, &spawned), &mut state.bodies, self.step.tuning)
        {
            let (mine, shot) = self
                .world
                .query_one_mut::<(Option<&mut MineState>, Option<&mut Projectile>)>(rider)
                .ok()?;
            mine.into_iter().for_each(|mine| mine.state_mut().hold.host = host);
            if let Some(Course::Stuck(perch)) = shot.map(|shot| &mut shot.state_mut().course) {
                perch.host = host;
            }
        }
        self.move_anchors(body, &spawned);
        Some(())
    }

    fn spawn_piece(&mut self, parent: u32, parts: &[u32]) -> Option<Entity> {
        let (bodies, tuning) = (&mut self.step.state.bodies, self.step.tuning);
        let shapes = select(parts, bodies).into_iter().filter_map(|(index, patches)| {
            let mut shape: Shape = bodies.shape(parent, index)?.clone();
            if let Geometry::Region(region) = &mut shape.geometry {
                [_, *region] = partition(region, &patches);
            }
            Some(shape)
        });
        let (collider, old) = (Collider::new(shapes), bodies.state[parent as usize]);
        let is_crumb = collider.shapes().iter().all(|shape| shape.destructible)
            && area_of(&collider) < CRUMB * tuning.metre * tuning.metre;
        if is_crumb {
            return None;
        }
        // With the same frame, every local point holds on the piece as it did on the whole.
        let (transform, mut rigid): (_, RigidBody) =
            (old.transform(), bodies.mirrors[parent as usize].rigid());
        (rigid.kind, rigid.lock_rotation) = (BodyKind::Dynamic, false);
        let piece = self.world.spawn((transform, rigid.clone(), collider.clone()));
        let change = describe(
            piece,
            (&transform, &rigid, &collider, None, false),
            bodies,
            &mut self.scratch.differ,
        );
        // The next step reports one that has no mass.
        if let Ok(slot) = bodies.apply(change, &mut self.scratch.builder, tuning) {
            let new = &mut bodies.state[slot as usize];
            (new.velocity, new.spin) = (old.velocity_at(new.center - old.center), old.spin);
        }
        Some(piece)
    }

    fn take_away(&mut self, body: Entity, selection: &Selection) -> Option<()> {
        let bodies = &self.step.state.bodies;
        let (slot, mut regions, mut whole) = (bodies.slot(body)?, Vec::new(), Vec::new());
        for (&index, patches) in selection {
            match bodies.shape(slot, index)? {
                Shape { geometry: Geometry::Region(region), rounding: 0.0, .. } => {
                    regions.push((index, partition(region, patches)[0].clone()))
                }
                _ => whole.push(index),
            }
        }
        self.replace_regions(body, regions.into_iter())?;
        if whole.is_empty() {
            return Some(());
        }
        let (collider, bodies) =
            (self.world.query_one_mut::<&mut Collider>(body).ok()?, &mut self.step.state.bodies);
        let (count, mut indices) = (collider.shapes().len(), 0..);
        collider
            .shapes_mut()
            .retain(|_| indices.next().is_some_and(|index| whole.binary_search(&index).is_err()));
        let splice = self.scratch.differ.remove(count, &whole);
        bodies
            .shed(slot, (collider, splice), &mut self.scratch.builder, self.step.tuning)
            .inspect_err(|_| self.remove_spent(body))
            .ok()
    }

    /// Moves each anchor on `body` to the one of its `pieces` that is nearer to it than the body now is.
    fn move_anchors(&mut self, body: Entity, pieces: &[Entity]) {
        let state = &mut *self.step.state;
        let follow = |anchor: &mut Anchor| {
            let heir = anchor
                .entity
                .filter(|&entity| entity == body)
                .and_then(|_| heir_of(anchor.point, (body, pieces), &state.bodies));
            heir.inspect(|&heir| anchor.entity = Some(heir)).is_some()
        };
        self.world
            .query_mut::<&mut Joint>()
            .into_iter()
            .for_each(|joint| _ = [&mut joint.a, &mut joint.b].map(follow));
        self.world
            .query_mut::<&mut Emitter>()
            .into_iter()
            .for_each(|emitter| _ = follow(&mut emitter.muzzle));
        let ropes = self.world.query_mut::<(Entity, &mut RopeAnchors)>().into_iter();
        let mut moved = Vec::from_iter(ropes.filter_map(|(entity, rope)| {
            (follow(&mut rope.from) | follow(&mut rope.to)).then_some((entity, &*rope))
        }));
        moved.sort_unstable_by_key(|(entity, _)| *entity);
        moved.into_iter().for_each(|(entity, rope)| state.ropes.hand_over(entity, rope));
    }
}

fn heir_of(point: Vec2, (body, pieces): (Entity, &[Entity]), bodies: &Bodies) -> Option<Entity> {
    let distance = |piece: &Convex| piece.nearest(point.as_dvec2()).distance;
    let parts = pieces
        .iter()
        .filter_map(|&piece| bodies.slot(piece))
        .flat_map(|slot| &bodies.records[slot as usize].parts);
    let (part, nearest, host) = parts
        .map(|&id| bodies.part(id))
        .filter(|(part, ..)| !part.casing)
        .min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)))?;
    let around = Aabb::at(host.pose.apply(point)).grown(distance(nearest).max(0.0) as f32);
    let mut rivals = bodies.parts.overlapping(&around).into_iter().map(|id| bodies.part(id));
    (!rivals.any(|(rival, piece, _)| {
        rival.entity == body && rival.role != Role::Sensor && distance(piece) <= distance(nearest)
    }))
    .then_some(part.entity)
}
