//! Joints and ropes, as the engine keeps them.

use std::ops::Range;

use serde::Deserialize;

use super::common::{Aabb, DVec2, Entity, PartId, Slot, Table, Vec2};
use super::components::{Joint, RopeAnchors};

/// The body that an anchor acts on: its own entity, or the host that that rides on.
#[derive(Clone, Copy, Deserialize)]
pub struct Mount {
    pub slot: Slot,
    /// Local to that body.
    pub point: Vec2,
    /// Of the anchor's entity on that body.
    pub angle: f32,
}

#[derive(Deserialize)]
pub struct Joints {
    pub table: Table<Link>,
    /// `Parts::upheavals` when the joints last checked their bodies.
    pub upheavals: u64,
}

#[derive(Deserialize)]
pub struct Link {
    pub arms: [Vec2; 2],
    pub offset: Vec2,
    /// Carried over: along `Detail::axis`, across it, and the torque. A pin's axis is world x.
    pub lock_forces: [f32; 3],
    /// The mean of the last step.
    pub force: f32,
    pub mounts: [Mount; 2],
    /// A hash of `Detail::joint`.
    pub print: u64,
    /// It is a revolute joint with no limits, motor or spring.
    pub is_pin: bool,
    pub on_rider: bool,
    pub detail: Detail,
}

#[derive(Deserialize)]
pub struct Detail {
    /// Carried over by the spring, the motor, the lower limit and the upper one.
    pub slide_forces: [f32; 4],
    pub turn_forces: [f32; 4],
    /// In the world's axes.
    pub axis: Vec2,
    /// From its rest, counting whole turns.
    pub angle: f32,
    /// The component as it was last read.
    pub joint: Joint,
}

#[derive(Deserialize)]
pub struct Ropes {
    pub table: Table<Rope>,
    /// Those with an end in flight.
    pub hooks: Vec<Entity>,
    /// `Parts::upheavals` when the ropes last checked their pivots.
    pub upheavals: u64,
}

#[derive(Deserialize)]
pub struct Rope {
    pub tether: Tether,
    /// The force of the last sub-step, to start the next from.
    pub carried: f32,
    pub tension: f32,
    /// The allowed length. Unless the component's is this, rounded, the user has written that.
    pub length: f64,
    /// A hash of `anchors`, without its length.
    pub print: u64,
    /// It is wound in or out, or an end is in flight.
    pub busy: bool,
    /// An end is on a projectile or a stuck mine.
    pub indirect: bool,
    pub leash: Option<Leash>,
    pub path: Path,
    pub ends: [End; 2],
    /// The component as it was last read.
    pub anchors: RopeAnchors,
}

#[derive(Deserialize)]
pub struct Tether {
    pub arms: [Vec2; 2],
    pub apart: Vec2,
    pub length: f32,
}

/// The one moving span of a rope, from a static point to a free end.
#[derive(Deserialize)]
pub struct Leash {
    pub fixed: DVec2,
    /// Where the free end is. The `at` and `goal` of its node are out of date.
    pub at: DVec2,
    /// The length of the rest of the path.
    pub rest: f64,
    pub local: Vec2,
    pub slot: Slot,
    /// The free end is the last node, and not the first.
    pub forwards: bool,
}

#[derive(Deserialize)]
pub struct Path {
    pub length: f64,
    /// The two ends, with the pivots between them.
    pub nodes: Vec<Node>,
    /// A run of spans whose nodes are all static. Span `i` goes from node `i` to the next.
    pub quiet: Range<usize>,
    pub quiet_length: f64,
    pub quiet_bounds: Aabb,
}

#[derive(Deserialize)]
pub struct Node {
    /// Its centre when the rope was last swept.
    pub at: DVec2,
    pub goal: DVec2,
    /// Its radius, times `side`.
    pub bend: f64,
    /// How far the rope turns round it, counting whole turns. Kept only if it has a radius.
    pub turn: f64,
    pub local: Vec2,
    pub slot: Slot,
    /// `u32::MAX` for an end.
    pub part: PartId,
    /// An index into the part's `Convex::points`.
    pub corner: u8,
    /// 1 where the rope turns counter-clockwise, -1 where clockwise, and 0 at an end.
    pub side: f32,
}

#[derive(Deserialize)]
pub struct End {
    pub mount: Mount,
    /// It is on a projectile in flight, and `mount` is that one's place in the world.
    pub flying: bool,
    /// The body that the rope passes through: the anchor's own, or 0 if its entity is no body.
    pub ignored: Slot,
}
