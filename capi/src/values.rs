//! Small values. They never grow, so they have no `size`.

use limpet2d::prelude::*;

use crate::status::Outcome;
use crate::world::Engine;

/// A body, projectile, mine, rope, joint or emitter of one world. The low 32 bits are a small
/// index, which is reused; the high 32 bits tell the uses apart.
pub type L2dEntity = u64;
/// No entity.
pub const L2D_NO_ENTITY: L2dEntity = 0;

pub(crate) fn handle(entity: impl Into<Option<Entity>>) -> L2dEntity {
    entity.into().map_or(L2D_NO_ENTITY, |entity| entity.to_bits().get())
}

/// A point or a vector.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct L2dVec2 {
    /// Rightwards.
    pub x: f32,
    /// Upwards.
    pub y: f32,
}

impl From<Vec2> for L2dVec2 {
    fn from(vector: Vec2) -> Self {
        Self { x: vector.x, y: vector.y }
    }
}

impl From<L2dVec2> for Vec2 {
    fn from(vector: L2dVec2) -> Self {
        vec2(vector.x, vector.y)
    }
}

/// Where an entity is.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct L2dPose {
    /// Its origin.
    pub position: L2dVec2,
    /// Radians, counter-clockwise.
    pub angle: f32,
}

impl From<Transform> for L2dPose {
    fn from(transform: Transform) -> Self {
        Self { position: transform.position.into(), angle: transform.angle }
    }
}

impl L2dPose {
    pub(crate) fn checked(self) -> Outcome<Transform> {
        let transform = Transform::new(self.position.into(), self.angle);
        transform.validate()?;
        Ok(transform)
    }
}

/// A point on one of a body's shapes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct L2dShapePoint {
    /// The body, or `L2D_NO_ENTITY` if there is no such point.
    pub entity: L2dEntity,
    /// The shape's place among the body's. 0 on a stuck mine.
    pub index: u32,
    /// The shape's `tag`.
    pub tag: u32,
    /// In the body's own frame, as that stood at the moment. On a stuck mine it is in the host's.
    pub local: L2dVec2,
}

impl L2dShapePoint {
    pub(crate) fn of(
        entity: Entity,
        limpet2d::ShapePoint { index, tag, local, .. }: limpet2d::ShapePoint,
    ) -> Self {
        Self { entity: handle(entity), index, tag, local: local.into() }
    }
}

/// Where a rope, joint or emitter is fastened.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct L2dAnchor {
    /// What it is fastened to, or `L2D_NO_ENTITY` for the world.
    pub entity: L2dEntity,
    /// The point, local to `entity` if there is one.
    pub point: L2dVec2,
}

impl From<Anchor> for L2dAnchor {
    fn from(anchor: Anchor) -> Self {
        Self { entity: handle(anchor.entity), point: anchor.point.into() }
    }
}

impl L2dAnchor {
    pub(crate) fn apply(self, name: &str, engine: &Engine, anchor: &mut Anchor) -> Outcome {
        anchor.point = self.point.into();
        engine.refer(name, self.entity, &mut anchor.entity)
    }
}
