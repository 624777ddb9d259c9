//! Numbers and containers that the other types are made of.

use serde::Deserialize;

pub type Vec2 = [f32; 2];
pub type DVec2 = [f64; 2];

/// The generation in the high half, where 0 is invalid, and the id in the low. `u64::MAX` dangles.
pub type Entity = u64;

/// An index into the `state`, `mirrors` and `records` of `Bodies`. 0 is the world, with no entity.
pub type Slot = u32;

/// An index into the `info`, `owners`, `pieces` and `bounds` of `Parts`.
pub type PartId = u32;

/// An index for each key. It is `u32::MAX` for an absent key, as are those past the end.
pub type Sparse = Vec<u32>;

/// A map from two entities to a count above 0.
pub type PairCounts = Vec<([Entity; 2], u32)>;

#[derive(Deserialize)]
pub struct SlotSet {
    pub members: Vec<u32>,
    /// From a member to its index in `members`.
    pub place: Sparse,
}

/// A value for each of `entities`, which may have been despawned since the last step.
#[derive(Deserialize)]
pub struct Table<T> {
    pub entities: Vec<Entity>,
    pub values: Vec<T>,
    /// From an entity's id to its index in both lists.
    pub place: Sparse,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Pose {
    pub position: Vec2,
    /// The cosine and the sine.
    pub rotation: Vec2,
}

impl Pose {
    pub fn rotate(self, [x, y]: Vec2) -> Vec2 {
        let [cos, sin] = self.rotation;
        [cos * x - sin * y, sin * x + cos * y]
    }

    pub fn apply(self, point: Vec2) -> Vec2 {
        let [x, y] = self.rotate(point);
        [self.position[0] + x, self.position[1] + y]
    }
}

/// Empty if `min` is above `max`.
#[derive(Clone, Copy, Deserialize)]
pub struct Aabb {
    pub min: Vec2,
    pub max: Vec2,
}

/// Sums of mass, mass times position and mass times squared distance, about the body's origin.
#[derive(Clone, Copy, Deserialize)]
pub struct Mass {
    pub total: f64,
    pub moment: DVec2,
    pub polar: f64,
}
