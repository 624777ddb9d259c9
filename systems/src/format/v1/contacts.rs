//! Pairs of parts that are near each other.

use serde::Deserialize;

use super::common::{Entity, PairCounts, PartId, Pose, Slot, Vec2};

#[derive(Deserialize)]
pub struct Contacts {
    /// Those with an awake body. See also `Bodies::islands` and `Bodies::woken_contacts`.
    pub pairs: Vec<Pair>,
    /// At the index of each pair that is `made`, its contact. All the rest is left over.
    pub list: Vec<Contact>,
    pub sensors: Sensors,
    /// How many pairs of parts touch, asleep or not. The entity with the lower id comes first.
    pub touches: PairCounts,
    /// How many joints keep two entities from colliding, likewise.
    pub muted: PairCounts,
    /// A pair was muted, and may still have contacts.
    pub newly_muted: bool,
}

#[derive(Deserialize)]
pub struct Pair {
    pub parts: [PartId; 2],
    pub made: bool,
    /// Its contact may be active or touching.
    pub lively: bool,
    pub ended: bool,
}

/// The first part is on the body that reaches further.
#[derive(Deserialize)]
pub struct Contact {
    pub parts: [PartId; 2],
    pub bodies: [Slot; 2],
    /// The solver had it in the last step.
    pub active: bool,
    /// It pushed at some time in the last step.
    pub loaded: bool,
    /// Its beginning has been reported, and its end has not.
    pub touching: bool,
    pub one_way: bool,
    pub seamed: bool,
    /// Its manifold is of two faces.
    pub flat: bool,
    pub pairing: Pairing,
    /// Along the normal, summed over the last step.
    pub impulse: f32,
    pub restitution: f32,
    /// When `terms` were worked out: the way from centre to centre, and the two rotations.
    pub stance: [Vec2; 3],
    /// With `seen_rotation`, the second body's pose in the first's frame when `manifold` was found.
    pub seen_position: Vec2,
    pub terms: Terms,
    pub seen_rotation: Vec2,
    pub manifold: Manifold,
    /// The manifold's points on the second part, local to its body.
    pub far_points: [Vec2; 2],
}

#[derive(Deserialize)]
pub enum Pairing {
    Disc,
    Boxes,
    General,
}

#[derive(Deserialize)]
pub struct Terms {
    /// The normal in the world's axes, then the tangent's lever on each body.
    pub frame: [f32; 4],
    /// The normal's lever on each body, the gap (1e12 for no point), and the force carried over.
    pub points: [[f32; 4]; 2],
    /// The coefficient, the force carried over, and the speed that each point bounces with, or 0.
    pub friction: [f32; 4],
}

/// In the frame of the first body.
#[derive(Deserialize)]
pub struct Manifold {
    /// From the first part towards the second.
    pub normal: Vec2,
    pub distance: f32,
    /// How many of the points are in use.
    pub count: u32,
    /// On the first part, in order along the normal turned counter-clockwise.
    pub points: [Vec2; 2],
    pub gaps: [f32; 2],
}

#[derive(Deserialize)]
pub struct Sensors {
    pub pairs: Vec<SensorPair>,
    /// For a sensor's entity and one inside it, how many overlaps there are. Projectiles count too.
    pub inside: PairCounts,
}

/// The sensor comes first, and then the visitor.
#[derive(Deserialize)]
pub struct SensorPair {
    pub parts: [PartId; 2],
    pub entities: [Entity; 2],
    pub inside: bool,
    /// The pose of the visitor's body in the frame of the sensor's when they were last tested.
    pub seen_at: Option<Pose>,
}
