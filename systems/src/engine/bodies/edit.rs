//! Takes in what the user has done to a body, and touches no more than that.

use std::sync::{Arc, Weak};

use glam::Vec2;
use hecs::Entity;
use limpet2d_core::exact::Exact;
use limpet2d_core::internal::{Internal, Loads};
use limpet2d_core::{BodyKind, Collider, Invalid, Transform};

use super::{Bodies, Body, Exposure, Mirror, PartBuilder, Record, Role};
use crate::engine::storage::{NONE, occupy};
use crate::engine::tuning::Tuning;

/// A body shares a collider of up to this many shapes with the user, who copies it to change it. It
/// keeps its own copy of a larger one, so that an edit copies only what it changes.
pub(super) const MAX_SHARED_SHAPES: usize = 64;

/// How one list of shapes became another: a stretch in the middle was replaced.
#[derive(Debug, Default)]
pub struct Splice {
    pub start: u32,
    /// For each old shape in the stretch, its new index, or `NONE` if it is gone.
    pub new_indices: Vec<u32>,
    /// Where the stretch ends in the new list.
    pub end: u32,
    /// The rising indices of the shapes that are new.
    pub added: Vec<u32>,
}

impl Splice {
    pub fn is_empty(&self) -> bool {
        self.new_indices.is_empty() && self.start == self.end
    }

    /// The new index of an old shape, or `NONE`.
    #[inline]
    pub fn follow(&self, shape: u32) -> u32 {
        let Some(place) = shape.checked_sub(self.start) else { return shape };
        self.new_indices
            .get(place as usize)
            .copied()
            .unwrap_or_else(|| self.end + (place - self.new_indices.len() as u32))
    }
}

/// A new body, or a write to one.
pub struct Change<'a> {
    pub entity: Entity,
    pub mirror: Mirror,
    pub collider: &'a Collider,
    pub splice: &'a Splice,
    /// The user has pushed it, or asked to wake it.
    pub nudged: bool,
}

impl Bodies {
    /// Makes the parts that a change adds.
    pub fn build(
        &self,
        change: &Change,
        builder: &mut PartBuilder,
        metre: f32,
    ) -> Result<(), Invalid> {
        let is_kept = |id: &u32| {
            self.parts.shapes[*id as usize] != NONE
                && change.splice.follow(self.parts.shapes[*id as usize]) != NONE
        };
        let keeps = self
            .slot(change.entity)
            .is_some_and(|slot| self.records[slot as usize].parts.iter().any(is_kept));
        let wanted = (change.splice.added.iter().copied(), keeps);
        builder.build((change.entity, change.mirror.kind), change.collider, wanted, metre)
    }

    /// Returns the body's slot. On an error, nothing has been changed.
    pub fn apply(
        &mut self,
        change: Change,
        builder: &mut PartBuilder,
        tuning: &Tuning,
    ) -> Result<u32, Invalid> {
        let known = self.slot(change.entity);
        let reshaped = known.is_none() || !change.splice.is_empty();
        if reshaped {
            self.build(&change, builder, tuning.metre)?;
        }
        let Change { entity, mut mirror, collider, splice, nudged } = change;

        let slot = known.unwrap_or_else(|| self.allocate(entity, &mirror));
        let (old, transform, kind) = (&self.mirrors[slot as usize], mirror.transform, mirror.kind);
        let jumped = !old.transform.same(&transform);
        // Scenery sleeps on through a change of shape, so that its other parts stay where they are.
        let stirred = known.is_none()
            || nudged
            || !old.agrees(&mirror)
            || reshaped && kind == BodyKind::Dynamic;
        if stirred {
            self.wake(slot);
            self.set_kind(slot, kind, tuning);
        }
        if mirror.asleep == self.state[slot as usize].awake {
            self.unwritten.insert(slot);
        }
        mirror.shapes = self.mirrors[slot as usize].shapes.take();
        self.mirrors[slot as usize] = mirror;
        self.copy_shapes(slot, collider, splice);
        if jumped {
            self.teleport(slot, transform, tuning);
        }
        if reshaped {
            self.reshape(slot, splice, builder, tuning);
        }
        if stirred {
            self.reweigh(slot);
            self.set_fields(slot, tuning);
        } else if reshaped && kind == BodyKind::Kinematic && !self.state[slot as usize].awake {
            self.newly_asleep.push(slot);
        }
        Ok(slot)
    }

    /// Makes room for more bodies, so that loading a level does not copy the arrays as they grow.
    pub fn reserve(&mut self, more: usize) {
        let more = more.saturating_sub(self.free.len());
        self.state.reserve(more);
        self.mirrors.reserve(more);
        self.records.reserve(more);
        self.parts.info.reserve(more);
        self.parts.pieces.reserve(more);
        self.parts.bounds.reserve(more);
    }

    fn allocate(&mut self, entity: Entity, mirror: &Mirror) -> u32 {
        let free = self.free.pop();
        occupy(&mut self.state, free, Body::new(mirror.transform));
        occupy(&mut self.records, free, Record::default());
        let slot = occupy(&mut self.mirrors, free, mirror.clone());
        self.slot_of.set(entity.id(), slot);
        self.count += 1;
        slot
    }

    pub fn remove(&mut self, slot: u32, tuning: &Tuning) {
        self.wake(slot);
        self.detach_parts(slot, None, tuning);
        self.awake.remove(slot);
        self.unwritten.remove(slot);
        self.slot_of.set(self.entity(slot).id(), NONE);
        let mirror = &mut self.mirrors[slot as usize];
        (mirror.entity, mirror.shapes, self.records[slot as usize]) =
            (None, None, Record::default());
        let body = &mut self.state[slot as usize];
        (body.awake, body.kind) = (false, BodyKind::Static);
        self.free.push(slot);
        self.count -= 1;
        self.parts.dirty.moved.insert(slot);
    }

    fn set_kind(&mut self, slot: u32, kind: BodyKind, tuning: &Tuning) {
        let (body, parts) = (&mut self.state[slot as usize], &self.records[slot as usize].parts);
        body.awake = kind != BodyKind::Static;
        if body.awake {
            self.awake.insert(slot);
        } else {
            self.awake.remove(slot);
            self.unwritten.insert(slot);
        }
        if std::mem::replace(&mut body.kind, kind) != kind && !parts.is_empty() {
            self.parts.dirty.moved.insert(slot);
            for index in 0..parts.len() {
                let id = self.records[slot as usize].parts[index];
                self.parts.info[id as usize].kind = kind;
                self.parts.file(id, kind != BodyKind::Static);
                self.parts.refresh(id);
                // Their parked contacts with it must come back before its pairs are looked for.
                self.disturb_neighbours(id, tuning);
            }
        }
    }

    fn teleport(&mut self, slot: u32, transform: Transform, tuning: &Tuning) {
        let (body, placed) = (&mut self.state[slot as usize], Body::new(transform));
        (body.pose, body.angle) = (placed.pose, placed.angle);
        body.center = body.pose.apply(body.local_center);
        let awake = body.awake;
        for index in 0..self.records[slot as usize].parts.len() {
            let id = self.records[slot as usize].parts[index];
            self.disturb_neighbours(id, tuning);
            self.parts.place(id, placed.pose, tuning);
            self.parts.file(id, awake);
            self.parts.refresh(id);
            self.disturb_neighbours(id, tuning);
        }
        self.parts.dirty.moved.insert(slot);
    }

    /// Whether `collider` is the very one that was last read for the body in `slot`.
    #[inline(always)]
    pub fn has_read(&self, slot: usize, collider: &Collider) -> bool {
        let shapes = Arc::as_ptr(collider.state());
        self.mirrors[slot].shapes.as_ref().is_some_and(|own| Arc::as_ptr(own) == shapes)
            || self.records[slot].pinned.as_ptr() == shapes
    }

    pub(super) fn copy_shapes(&mut self, slot: u32, collider: &Collider, splice: &Splice) {
        let (shapes, own) = (collider.state(), &mut self.mirrors[slot as usize].shapes);
        let shared = shapes.len() <= MAX_SHARED_SHAPES;
        self.records[slot as usize].pinned =
            if shared { Weak::new() } else { Arc::downgrade(shapes) };
        match own {
            _ if shared => *own = Some(shapes.clone()),
            None => *own = Some(Arc::new(shapes.to_vec())),
            Some(_) if splice.is_empty() => {}
            Some(own) => {
                let (start, end) = (splice.start as usize, splice.end as usize);
                Arc::make_mut(own).splice(
                    start..start + splice.new_indices.len(),
                    shapes[start..end].iter().cloned(),
                );
            }
        }
    }

    /// Retires the parts of the shapes that are gone, and adds those of the `builder`.
    pub(super) fn reshape(
        &mut self,
        slot: u32,
        splice: &Splice,
        builder: &mut PartBuilder,
        tuning: &Tuning,
    ) {
        let mut parts = std::mem::take(&mut self.records[slot as usize].parts);
        let mut keeps = false;
        parts.retain(|&mut id| {
            let shape = &mut self.parts.shapes[id as usize];
            if *shape == NONE {
                return true;
            }
            let kept = splice.follow(*shape) != NONE;
            if kept {
                *shape = splice.follow(*shape);
            } else {
                self.disturb_neighbours(id, tuning);
                self.parts.retire(id);
            }
            keeps |= kept;
            kept
        });

        self.records[slot as usize].parts = parts;
        self.add_built(slot, keeps, builder, tuning);
    }

    /// Gives a body the parts and the mass of the `builder`. It `keeps` some of its own.
    pub(super) fn add_built(
        &mut self,
        slot: u32,
        keeps: bool,
        builder: &mut PartBuilder,
        tuning: &Tuning,
    ) {
        let record = &mut self.records[slot as usize];
        record.own_mass = builder.mass;

        // Scenery is measured by its new pieces alone, which errs on the safe side.
        let body = &mut self.state[slot as usize];
        if body.is_dynamic() || !keeps {
            (record.own_reach, body.inner_radius) = (0.0, f32::MAX);
        }
        let center = builder.mass.center().as_vec2();
        for piece in &builder.pieces {
            record.own_reach = record.own_reach.max(piece.surface_reach_from(center));
            body.inner_radius = body.inner_radius.min(piece.inner_radius).max(tuning.slop);
        }
        if record.riders > 0 && body.is_dynamic() {
            for &id in record.parts.iter().filter(|&&id| self.parts.info[id as usize].casing) {
                let casing = &self.parts.pieces[id as usize];
                record.own_reach = record.own_reach.max(casing.surface_reach_from(center));
            }
        }

        let (entity, &Mirror { sticky, walker, .. }) =
            (self.entity(slot), &self.mirrors[slot as usize]);
        let mut patches = builder.patches.iter().peekable();
        for (index, &(mut part, piece, shape)) in builder.parts.iter().enumerate() {
            if sticky && part.role == Role::Solid {
                part.role = Role::Sticky;
            } else if walker {
                (part.walker, part.root_friction) = (true, 0.0);
            }
            let place = self.records[slot as usize].parts.len() as u32;
            let id = self.attach_part(slot, (part, piece, shape), tuning);
            self.parts.patches.extend(
                patches.next_if(|patch| patch.0 == index).map(|patch| (id, (patch.1, place))),
            );
        }
        self.flaws.extend(builder.flaws.drain(..).map(|flaw| (entity, flaw.field, flaw.reason)));
    }

    /// Gives a body the velocity, gravity and damping of its mirror.
    pub fn set_fields(&mut self, slot: u32, tuning: &Tuning) {
        let (body, rigid) = (&mut self.state[slot as usize], self.mirrors[slot as usize].rigid());
        let locked = body.is_dynamic() && self.mirrors[slot as usize].is_locked();
        body.velocity = if body.awake { rigid.velocity } else { Vec2::ZERO };
        body.spin = if body.awake && !locked { rigid.spin } else { 0.0 };

        body.hold_still();
        self.drop_force(slot, tuning);
    }

    pub fn apply_loads(&mut self, slot: u32, Loads { force, impulse }: &Loads) {
        let body = &mut self.state[slot as usize];
        if body.is_dynamic() {
            body.velocity += impulse.linear * body.inv_mass;
            body.spin += impulse.about(body.center) * body.inv_inertia;
            body.acceleration += force.linear * body.inv_mass;
            body.angular_acceleration = force.about(body.center) * body.inv_inertia;
            self.forced.push(slot);
        }
    }

    /// Lets fields act on a dynamic body for this step.
    pub fn expose(&mut self, slot: u32, exposure: &Exposure) {
        let body = &mut self.state[slot as usize];
        body.acceleration += exposure.acceleration;
        body.angular_acceleration += exposure.angular_acceleration;
        body.linear_damping += exposure.damping[0];
        body.angular_damping += exposure.damping[1];
        self.forced.push(slot);
    }

    /// Ends the forces of this step.
    pub fn drop_forces(&mut self, tuning: &Tuning) {
        while let Some(slot) = self.forced.pop() {
            self.drop_force(slot, tuning);
        }
    }

    /// Leaves gravity and its own damping as the only forces on a body.
    pub(super) fn drop_force(&mut self, slot: u32, tuning: &Tuning) {
        let (body, mirror) = (&mut self.state[slot as usize], &self.mirrors[slot as usize]);
        let weight = tuning.gravity * mirror.gravity_scale;
        [body.linear_damping, body.angular_damping] =
            if body.is_dynamic() { mirror.damping() } else { [0.0; 2] };
        body.acceleration = if body.is_dynamic() { weight } else { Vec2::ZERO };
        body.angular_acceleration = 0.0;
    }
}
