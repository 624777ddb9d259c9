//! Rigid bodies in dense arrays, mirrored from the user's components.

mod body;
mod bounds;
mod build;
mod dirty;
mod edit;
mod integrate;
mod kinds;
mod mirror;
mod parts;
mod recut;
mod routes;
mod sleep;
mod validate;

pub use body::{Body, Company, Exposure, LastIsland, Progress, Record};
pub use build::{PartBuilder, area_of, mass_of};
pub use edit::{Change, Splice};
use fearless_simd::Level;
use glam::Vec2;
use hecs::Entity;
pub use kinds::HULLS;
use limpet2d_collision::{Aabb, Convex, prefetch};
use limpet2d_core::{RigidBody, Transform};
pub use mirror::Mirror;
pub use parts::{Part, Parts, Role};
pub use routes::Routes;

use serde::{Deserialize, Serialize};

use crate::engine::events::ShapePoint;
use crate::engine::storage::{SlotSet, Sparse};
use crate::engine::tuning::Tuning;
use crate::exec::Pages;

/// The slot of a static body with no parts, which stands for the world.
pub const GROUND: u32 = 0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bodies {
    pub state: Vec<Body>,
    pub mirrors: Vec<Mirror>,
    pub records: Vec<Record>,
    pub parts: Parts,
    #[serde(skip)]
    pub routes: Routes,
    pub awake: SlotSet,
    /// Islands that have woken, and whose contacts are still parked.
    pub woken_islands: Vec<u32>,
    /// Sleepers whose parts the mines have not seen yet: they have just fallen asleep, or been reshaped.
    pub newly_asleep: Vec<u32>,
    /// Bodies that are not awake but whose components are out of date.
    pub unwritten: SlotSet,
    /// Bodies with a force on them, which lasts one step.
    forced: Vec<u32>,
    /// Places where sleepers must be woken.
    pub disturbed: Vec<Aabb>,
    /// Places where parts have been replaced by others with the same surface. The sleepers there find their
    /// contacts again, and sleep on.
    reseated: Vec<Aabb>,
    /// Kinematic bodies that have woken, and have yet to disturb their neighbours.
    risen: Vec<u32>,
    /// The bodies that sleep and wake together.
    islands: Vec<Vec<u32>>,
    pub free_islands: Vec<u32>,
    /// Shapes that have been set aside and not yet reported: the entity, the field and the reason.
    pub flaws: Vec<(Entity, String, String)>,
    /// By entity id.
    pub slot_of: Sparse,
    free: Vec<u32>,
    count: usize,
    /// How many dynamic bodies are asleep.
    sleepers: usize,
}

/// Memory that the body systems reuse from step to step.
#[derive(Default)]
pub struct BodyScratch {
    slots: Pages<Vec<u32>>,
    changes: Pages<bounds::Changes>,
    notes: Pages<Vec<integrate::Note>>,
    /// Bodies that must be swept after the solver.
    pub strayed: Vec<u32>,
    /// Bodies that nothing touches, and that are ready to sleep.
    ready_to_sleep: Vec<u32>,
}

impl Bodies {
    pub fn new(level: Level) -> Self {
        let origin = Transform::default();
        Self {
            state: vec![Body::new(origin)],
            mirrors: vec![Mirror::new(None, origin, &RigidBody::fixed(), false)],
            records: vec![Record::default()],
            parts: Parts::new(level),
            routes: Routes::default(),
            awake: SlotSet::default(),
            woken_islands: Vec::new(),
            newly_asleep: Vec::new(),
            unwritten: SlotSet::default(),
            forced: Vec::new(),
            disturbed: Vec::new(),
            reseated: Vec::new(),
            risen: Vec::new(),
            islands: Vec::new(),
            free_islands: Vec::new(),
            flaws: Vec::new(),
            slot_of: Sparse::default(),
            free: Vec::new(),
            count: 0,
            sleepers: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.count
    }

    #[inline]
    pub fn slot(&self, entity: Entity) -> Option<u32> {
        let slot = self.slot_of.get(entity.id());
        self.holds(slot, entity).then_some(slot)
    }

    #[inline]
    pub fn holds(&self, slot: u32, entity: Entity) -> bool {
        self.mirrors.get(slot as usize).is_some_and(|mirror| mirror.entity == Some(entity))
    }

    /// The entity of a slot that is in use.
    #[inline]
    pub fn entity(&self, slot: u32) -> Entity {
        self.mirrors[slot as usize].entity.unwrap_or(Entity::DANGLING)
    }

    /// A part with its shape and its body.
    #[inline]
    pub fn part(&self, id: u32) -> (&Part, &Convex, &Body) {
        let (parts, id) = (&self.parts, id as usize);
        (&parts.info[id], &parts.pieces[id], &self.state[parts.owners[id] as usize])
    }

    /// The point of a part that is nearest to the world's `point`.
    pub fn nearest_on(&self, id: u32, point: Vec2) -> ShapePoint {
        let (_, piece, body) = self.part(id);
        self.parts.shape_point(id, piece.clamp(body.pose.localize(point)))
    }

    /// Starts to load what a loop over parts will soon need, given the ids that it has yet to visit.
    #[inline]
    pub fn prefetch_parts(&self, ahead: &[u32]) {
        if let Some((part, piece, body)) = ahead.get(12).map(|&id| self.part(id)) {
            prefetch(part, 1);
            prefetch(piece, 1);
            prefetch(body, 1);
        }
    }

    /// Starts to load what moving a body needs.
    pub fn prefetch(&self, slot: u32) {
        prefetch(&self.state[slot as usize], 2);
        for &id in self.records[slot as usize].parts.iter().take(2) {
            prefetch(&self.parts.bounds[id as usize], 1);
            prefetch(&self.parts.pieces[id as usize], 1);
        }
    }

    /// Applies an impulse `arm` from a body's centre of mass, and wakes it.
    #[inline]
    pub fn kick(&mut self, slot: u32, impulse: Vec2, arm: Vec2) {
        if self.state[slot as usize].is_dynamic() && impulse != Vec2::ZERO {
            self.wake(slot);
            self.state[slot as usize].push(impulse, arm);
        }
    }

    /// Brings a body's mass up to date with its record.
    pub fn reweigh(&mut self, slot: u32) {
        let record = &self.records[slot as usize];
        let locked = self.mirrors[slot as usize].is_locked();
        let body = &mut self.state[slot as usize];
        body.weigh(&(record.own_mass + record.cargo), locked);
        body.reach =
            record.own_reach + body.local_center.distance(record.own_mass.center().as_vec2());
    }

    /// Adds a part, with its piece and the index of its shape.
    pub fn attach_part(
        &mut self,
        slot: u32,
        (part, piece, shape): (Part, Convex, u32),
        tuning: &Tuning,
    ) -> u32 {
        let (body, record) = (&mut self.state[slot as usize], &mut self.records[slot as usize]);
        if part.casing {
            let center = record.own_mass.center().as_vec2();
            record.own_reach = record.own_reach.max(piece.surface_reach_from(center));
            body.reach = record.own_reach + body.local_center.distance(center);
        }
        let id = self.parts.add(
            (Part { body: slot, kind: body.kind, ..part }, piece, shape),
            body,
            tuning,
        );
        record.parts.push(id);
        let shapes =
            self.mirrors[slot as usize].shapes.as_ref().filter(|_| part.role == Role::Sensor);
        let field = shapes.and_then(|shapes| shapes.get(shape as usize)?.field);
        self.parts.fields.extend(field.map(|field| (id, field)));
        if !body.awake || field.is_some() {
            self.disturb_neighbours(id, tuning);
        }
        id
    }

    /// Removes the parts of a body that events call `entity`, or all of them.
    pub fn detach_parts(&mut self, slot: u32, entity: Option<Entity>, tuning: &Tuning) {
        let mut parts = std::mem::take(&mut self.records[slot as usize].parts);
        parts.retain(|&mut id| {
            let keep = entity.is_some_and(|entity| self.parts.info[id as usize].entity != entity);
            if !keep {
                self.disturb_neighbours(id, tuning);
                self.parts.retire(id);
            }
            keep
        });
        self.records[slot as usize].parts = parts;
    }
}
