//! What projectiles fly among.

use glam::Vec2;
use hecs::Entity;
use limpet2d_collision::{Convex, Found, Motion};

use limpet2d_core::Field;

use super::{Grid, Passages};
use crate::engine::bodies::{Bodies, Part};
use crate::engine::events::ShapePoint;
use crate::engine::fields::Fields;
use crate::engine::joints::Joints;
use crate::engine::storage::Table;

/// Parts with their motion through a step.
pub trait Scenery {
    /// Appends at least the parts that come within `margin` of a line during the step.
    fn along(&self, from: Vec2, to: Vec2, margin: f32, found: &mut Found);
    fn part(&self, id: u32) -> (&Part, &Convex);
    fn motion(&self, id: u32) -> Motion;
    /// The body that a part is on.
    fn body_of(&self, id: u32) -> Entity;
    fn shape_point(&self, id: u32, local: Vec2) -> ShapePoint;

    fn has_fields(&self) -> bool;
    /// As [`along`](Self::along), for just the parts that have fields.
    fn fields_along(&self, from: Vec2, to: Vec2, margin: f32, found: &mut Found);
    fn field(&self, id: u32) -> Option<&Field>;
}

/// The bodies, as they have just moved.
pub struct CollisionWorld<'a> {
    pub bodies: &'a Bodies,
    pub joints: &'a Joints,
    pub grid: &'a Grid,
    pub fields: &'a Fields,
    /// What each projectile was inside as the step began.
    pub passages: &'a Table<Passages>,
}

impl CollisionWorld<'_> {
    /// Whether a joint passes on the hits on a body.
    #[inline]
    pub fn is_jointed(&self, slot: u32) -> bool {
        self.joints.table.len() > 0 && self.joints.on(slot).next().is_some()
    }
}

impl Scenery for CollisionWorld<'_> {
    #[inline]
    fn along(&self, from: Vec2, to: Vec2, margin: f32, found: &mut Found) {
        if !self.grid.along((from, to, margin), found) {
            self.bodies.parts.along(from, to, margin, found);
        }
    }

    #[inline]
    fn part(&self, id: u32) -> (&Part, &Convex) {
        (&self.bodies.parts.info[id as usize], &self.bodies.parts.pieces[id as usize])
    }

    #[inline]
    fn motion(&self, id: u32) -> Motion {
        self.bodies.part(id).2.motion
    }

    #[inline]
    fn body_of(&self, id: u32) -> Entity {
        self.bodies.entity(self.bodies.parts.info[id as usize].body)
    }

    #[inline]
    fn shape_point(&self, id: u32, local: Vec2) -> ShapePoint {
        self.bodies.parts.shape_point(id, local)
    }

    #[inline]
    fn has_fields(&self) -> bool {
        !self.fields.is_empty()
    }

    fn fields_along(&self, from: Vec2, to: Vec2, margin: f32, found: &mut Found) {
        self.fields.along(from, to, margin, found);
    }

    fn field(&self, id: u32) -> Option<&Field> {
        self.bodies.parts.fields.get(&id)
    }
}
