//! What projectiles fly among.

use glam::Vec2;
use hecs::Entity;
use limpet2d_collision::{Convex, Found, Motion};

use super::Grid;
use crate::engine::bodies::{Bodies, Part};
use crate::engine::joints::Joints;

/// Parts with their motion through a step.
pub trait Scenery {
    /// Appends at least the parts that come within `margin` of a line during the step.
    fn along(&self, from: Vec2, to: Vec2, margin: f32, found: &mut Found);
    fn part(&self, id: u32) -> (&Part, &Convex);
    fn motion(&self, id: u32) -> Motion;
    /// The body that a part is on.
    fn body_of(&self, id: u32) -> Entity;
}

/// The bodies, as they have just moved.
pub struct CollisionWorld<'a> {
    pub bodies: &'a Bodies,
    pub joints: &'a Joints,
    pub grid: &'a Grid,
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
}
