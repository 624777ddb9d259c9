use glam::Vec2;
use hecs::Entity;
use serde::{Deserialize, Serialize};

/// Where a rope, joint or emitter is fastened.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Anchor {
    /// What it is fastened to, or `None` for the world.
    pub entity: Option<Entity>,
    /// The point, local to `entity` if there is one.
    pub point: Vec2,
}

impl Anchor {
    /// A fixed point of the world.
    pub const fn world(point: Vec2) -> Self {
        Self { entity: None, point }
    }

    /// The point `local` of `entity`. [`Transform::to_local`](crate::Transform::to_local) converts
    /// a point of the world.
    pub const fn on(entity: Entity, local: Vec2) -> Self {
        Self { entity: Some(entity), point: local }
    }
}

impl From<Vec2> for Anchor {
    fn from(point: Vec2) -> Self {
        Self::world(point)
    }
}

/// The entity's origin.
impl From<Entity> for Anchor {
    fn from(entity: Entity) -> Self {
        Self::on(entity, Vec2::ZERO)
    }
}
