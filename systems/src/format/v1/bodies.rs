//! Rigid bodies, and the convex parts that their shapes are cut into.

use serde::Deserialize;

use super::common::{Aabb, Entity, Mass, PartId, Pose, Slot, SlotSet, Sparse, Vec2};
use super::components::{BodyKind, Collider, Filter, Transform};
use super::contacts::Contact;

#[derive(Deserialize)]
pub struct Bodies {
    pub state: Vec<Body>,
    pub mirrors: Vec<Mirror>,
    pub records: Vec<Record>,
    pub parts: Parts,
    pub awake: SlotSet,
    /// Those of islands that have just woken, which are not yet back in `Contacts::list`.
    pub woken_contacts: Vec<Contact>,
    /// Bodies that have just fallen asleep, until the mines have seen them.
    pub dozed: Vec<Slot>,
    /// Bodies that are not awake, but whose components are out of date.
    pub unwritten: SlotSet,
    /// Bodies whose accelerations hold a force, which lasts one step.
    pub forced: Vec<Slot>,
    /// Places where sleepers must be woken.
    pub disturbed: Vec<Aabb>,
    /// Kinematic bodies that have woken, and have yet to disturb their neighbours.
    pub risen: Vec<Slot>,
    pub islands: Vec<Island>,
    /// Indices of the `islands` that are empty.
    pub free_islands: Vec<u32>,
    /// From an entity's id to its slot.
    pub slot_of: Sparse,
    /// Slots whose contents are left over from removed bodies. The last is used first.
    pub free: Vec<Slot>,
    /// Without the world and the free slots.
    pub count: usize,
    /// How many dynamic bodies are asleep.
    pub sleepers: usize,
}

#[derive(Deserialize)]
pub struct Body {
    pub motion: Motion,
    pub velocity: Vec2,
    pub spin: f32,
    pub inv_mass: f32,
    pub inv_inertia: f32,
    pub reach: f32,
    pub kind: BodyKind,
    pub awake: bool,
    pub solved: bool,
    pub strayed: bool,
    /// Of its origin.
    pub pose: Pose,
    /// Of mass.
    pub center: Vec2,
    pub local_center: Vec2,
    pub angle: f32,
    /// Gravity and the user's force.
    pub acceleration: Vec2,
    pub angular_acceleration: f32,
    pub linear_damping: f32,
    pub angular_damping: f32,
    /// Seconds for which it has been slow enough to sleep.
    pub still_time: f32,
    pub inner_radius: f32,
}

/// A body's way through the last step.
#[derive(Deserialize)]
pub struct Motion {
    pub start: Pose,
    /// From the origin to the centre of mass at the start, in the world's axes.
    pub arm: Vec2,
    pub shift: Vec2,
    pub turn: f32,
}

/// The components as a step last read or wrote them. A difference is a write by the user.
#[derive(Deserialize)]
pub struct Mirror {
    /// `None` for the world and for a free slot. It may have been despawned since the last step.
    pub entity: Option<Entity>,
    pub collider: Option<Collider>,
    pub transform: Transform,
    pub velocity: Vec2,
    pub spin: f32,
    /// Linear, then angular.
    pub damping: [f32; 2],
    pub gravity_scale: f32,
    pub team: u32,
    pub kind: BodyKind,
    pub lock_rotation: bool,
    /// It is a mine in flight.
    pub sticky: bool,
}

#[derive(Deserialize)]
pub struct Record {
    /// Its own, and the casings of the mines on it.
    pub parts: Vec<PartId>,
    pub own_mass: Mass,
    /// That of its riders.
    pub cargo: Mass,
    /// How many there are.
    pub riders: u32,
    /// An index into `Bodies::islands`; `u32::MAX` if it is awake, static or asleep alone.
    pub island: u32,
}

/// Bodies that sleep together. Their contacts are here, and not in `Contacts`.
#[derive(Deserialize)]
pub struct Island {
    pub bodies: Vec<Slot>,
    pub contacts: Vec<Contact>,
}

#[derive(Deserialize)]
pub struct Parts {
    pub info: Vec<Part>,
    /// `Part::body` again.
    pub owners: Vec<Slot>,
    pub pieces: Vec<Convex>,
    pub bounds: Vec<Bounds>,
    /// The parts of awake bodies.
    pub active: SlotSet,
    /// Parts whose padded boxes changed since pairs were last looked for.
    pub moved: SlotSet,
    /// Those of them for which `Bounds::paired` does not tell which pairs exist.
    pub fresh: SlotSet,
    /// Goes up whenever a part or a body is removed or jumps.
    pub upheavals: u64,
    /// Goes up whenever a part comes to rest.
    pub resting_changes: u64,
    /// Removed, but contacts and the like may still name them.
    pub retired: Vec<PartId>,
    /// The last is used first.
    pub free: Vec<PartId>,
}

#[derive(Deserialize)]
pub struct Part {
    /// Its body's, or that of the mine whose casing it is.
    pub entity: Entity,
    pub body: Slot,
    pub filter: Filter,
    pub role: Role,
    pub kind: BodyKind,
    pub casing: bool,
    /// It may lie flush against another part.
    pub seamed: bool,
    /// The square root of its shape's friction.
    pub root_friction: f32,
    pub restitution: f32,
    /// Local to the body. Zero if it is solid from all sides.
    pub one_way: Vec2,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub enum Role {
    Solid,
    Sensor,
    /// A solid shape of a mine in flight.
    Sticky,
    /// A shootable mine that is not solid.
    Target,
    /// It is in `Parts::retired` or `Parts::free`.
    Retired,
}

/// A core of `count` points, grown by `radius`. It is local to the body.
#[derive(Deserialize)]
pub struct Convex {
    pub frame: Obb,
    pub radius: f32,
    pub inner_radius: f32,
    pub count: u8,
    /// The core is exactly `frame`.
    pub boxy: bool,
    pub centroid: Vec2,
    /// Counter-clockwise. The last point repeats to fill the array, as does the last normal.
    pub points: [Vec2; 8],
    pub normals: [Vec2; 8],
}

#[derive(Deserialize)]
pub struct Obb {
    pub center: Vec2,
    pub axis: Vec2,
    pub half: Vec2,
}

#[derive(Deserialize)]
pub struct Bounds {
    pub tight: Aabb,
    pub swept: Aabb,
    pub padded: Aabb,
    /// `padded` when pairs were last looked for. Empty for a new or a retired part.
    pub paired: Aabb,
}
