use glam::Vec2;
use limpet2d_core::math::Pose;
use serde::{Deserialize, Serialize};

use crate::Aabb;

/// A box that may be turned.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[repr(C)]
pub struct Obb {
    /// Its middle.
    pub center: Vec2,
    /// Its own x axis, as a unit vector.
    pub axis: Vec2,
    /// How far it reaches along its own axes.
    pub half: Vec2,
}

impl Obb {
    /// The same box, moved by `pose`.
    #[inline]
    #[must_use]
    pub fn moved(&self, pose: Pose) -> Self {
        Self { center: pose.apply(self.center), axis: pose.rotation.rotate(self.axis), ..*self }
    }

    /// The upright box round it.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        let axis = self.axis.abs();
        Aabb::around(self.center, axis * self.half.x + Vec2::new(axis.y, axis.x) * self.half.y)
    }
}
