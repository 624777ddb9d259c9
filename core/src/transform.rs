use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::invalid::{self, Invalid};
use crate::math::Pose;

/// Where an entity is. The simulation writes it each step; writing it yourself teleports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Transform {
    /// The entity's origin. y is up.
    pub position: Vec2,
    /// Radians, counter-clockwise. A body that moves keeps it between -π and π.
    pub angle: f32,
}

impl Transform {
    /// At `position`, turned by `angle` radians.
    pub const fn new(position: Vec2, angle: f32) -> Self {
        Self { position, angle }
    }

    /// At (`x`, `y`), not turned.
    pub const fn at(x: f32, y: f32) -> Self {
        Self::new(Vec2::new(x, y), 0.0)
    }

    /// The same place, turned to `angle` radians.
    #[must_use]
    pub const fn with_angle(self, angle: f32) -> Self {
        Self { angle, ..self }
    }

    /// Where a point of the entity lies in the world.
    pub fn to_world(self, local: Vec2) -> Vec2 {
        Pose::new(self.position, self.angle).apply(local)
    }

    /// Where a point of the world lies on the entity.
    pub fn to_local(self, point: Vec2) -> Vec2 {
        Pose::new(self.position, self.angle).localize(point)
    }

    /// Finds the first field that cannot be simulated.
    #[inline]
    pub fn validate(&self) -> Result<(), Invalid> {
        invalid::vector("position", self.position)?;
        invalid::finite("angle", self.angle)
    }
}
