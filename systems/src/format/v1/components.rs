//! The built-in components. Each `state` is the part that the user cannot write.
//!
//! Version 2 has the same names, so writing one with its names migrates it.

use serde::{Deserialize, Serialize};

use super::common::{Entity, Slot, Vec2};

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Transform {
    pub position: Vec2,
    pub angle: f32,
}

#[derive(Deserialize, Serialize)]
pub struct RigidBody {
    pub velocity: Vec2,
    pub spin: f32,
    pub linear_damping: f32,
    pub angular_damping: f32,
    pub gravity_scale: f32,
    pub team: u32,
    pub kind: BodyKind,
    pub lock_rotation: bool,
    pub state: BodyState,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
pub enum BodyKind {
    Static,
    Kinematic,
    Dynamic,
}

#[derive(Deserialize, Serialize)]
pub struct BodyState {
    /// What was applied since the last step.
    pub loads: Option<Loads>,
    /// With whatever is stuck to it.
    pub mass: f32,
    pub asleep: bool,
    /// `loads` holds something, or the user asked to wake it.
    pub nudged: bool,
}

#[derive(Deserialize, Serialize)]
pub struct Loads {
    pub force: Load,
    pub impulse: Load,
}

#[derive(Deserialize, Serialize)]
pub struct Load {
    pub linear: Vec2,
    /// The share of `linear` that was given a point.
    pub placed: Vec2,
    /// That of `placed` about the world's origin, plus pure torques.
    pub moment: f64,
}

/// Written in full wherever it occurs, even if clones shared their shapes.
#[derive(Deserialize, Serialize)]
pub struct Collider {
    pub shapes: Vec<Shape>,
}

#[derive(Deserialize, Serialize)]
pub struct Shape {
    pub geometry: Geometry,
    pub offset: Vec2,
    pub angle: f32,
    pub rounding: f32,
    pub density: f32,
    pub friction: f32,
    pub restitution: f32,
    pub sensor: bool,
    pub one_way: Option<Vec2>,
    pub filter: Filter,
}

#[derive(Deserialize, Serialize)]
pub enum Geometry {
    Circle(f32),
    Rect(Vec2),
    Capsule { a: Vec2, b: Vec2, radius: f32 },
    Polygon(Vec<Vec2>),
    Segment(Vec2, Vec2),
    Chain(Vec<Vec2>),
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Filter {
    pub layers: u32,
    pub mask: u32,
}

#[derive(Deserialize, Serialize)]
pub struct Projectile {
    pub velocity: Vec2,
    pub radius: f32,
    pub mass: f32,
    pub gravity_scale: f32,
    pub drag: f32,
    pub lifetime: f32,
    /// `u32::MAX` for no limit.
    pub max_hits: u32,
    pub owner: Option<Entity>,
    pub filter: Filter,
    pub on_hit: OnHit,
    pub intercept: bool,
    pub state: ProjectileState,
}

#[derive(Deserialize, Serialize)]
pub enum OnHit {
    Destroy,
    Stick,
    Ricochet { restitution: f32 },
    Pierce { retain: f32 },
}

#[derive(Deserialize, Serialize)]
pub struct ProjectileState {
    pub hits: u32,
    pub course: Course,
}

#[derive(Deserialize, Serialize)]
pub enum Course {
    /// How far it went in the last step.
    Free(Vec2),
    /// As `Free`, inside what `State::passages` lists for it.
    Passing(Vec2),
    /// The seconds of its first step that pass before it leaves an emitter.
    Delayed(f32),
    /// Its place is in `Riders::table`. A mine has `MineProgress::hold` instead.
    Stuck(Perch),
}

#[derive(Deserialize, Serialize)]
pub struct Perch {
    pub host: Entity,
    /// A hash of the position and velocity last written to it, which shows a move by the user.
    #[serde(rename = "serial")]
    pub print: u32,
}

#[derive(Deserialize, Serialize)]
pub struct MineState {
    pub arm_delay: f32,
    pub trigger_radius: f32,
    pub fuse: f32,
    pub blast_radius: f32,
    pub blast_impulse: f32,
    pub team: u32,
    pub trigger_mask: u32,
    pub solid: bool,
    pub shootable: bool,
    pub chain: bool,
    pub occlusion: bool,
    pub owner: Option<Entity>,
    pub state: MineProgress,
}

#[derive(Deserialize, Serialize)]
pub struct MineProgress {
    /// Seconds in this phase.
    pub elapsed: f64,
    pub hold: Grip,
    pub phase: MinePhase,
    /// The user asked to set it off.
    pub detonate: bool,
    /// The user asked it to let go.
    pub release: bool,
    /// Bits: 1 `solid` and 2 `shootable`, as its host last got them; 4 if that is known static.
    pub marks: u8,
    /// The angle last written to it.
    pub facing: f32,
}

#[derive(Deserialize, Serialize)]
pub struct Grip {
    /// The position last written to it. Another means that the user moved it.
    pub placed: Vec2,
    /// The velocity last written to it, likewise.
    pub carried: Vec2,
    pub host: Entity,
    pub local: Transform,
    /// The host's. 0 if it is on nothing, and the other fields then mean nothing.
    #[serde(rename = "serial")]
    pub slot: Slot,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
pub enum MinePhase {
    Flying,
    Stuck,
    Armed,
    Triggered,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Anchor {
    /// `None` for the world.
    pub entity: Option<Entity>,
    pub point: Vec2,
}

#[derive(Deserialize, Serialize)]
pub struct RopeAnchors {
    pub from: Anchor,
    pub to: Anchor,
    pub via: Vec<Vec2>,
    pub length: Option<f32>,
    pub max_length: f32,
    pub reel: f32,
    pub reel_force: Option<f32>,
    pub break_force: f32,
    pub mask: u32,
    pub state: LinkState,
}

#[derive(Deserialize, Serialize)]
pub struct Joint {
    pub kind: JointKind,
    pub a: Anchor,
    pub b: Anchor,
    pub axis: Vec2,
    pub rest_angle: Option<f32>,
    pub length: Option<f32>,
    pub limits: Option<[f32; 2]>,
    pub motor: Option<Motor>,
    pub spring: Option<Spring>,
    pub max_force: f32,
    pub collide: bool,
    pub break_force: f32,
    pub state: LinkState,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
pub enum JointKind {
    Weld,
    Revolute,
    Prismatic,
    Wheel,
    Distance,
    Drag,
}

#[derive(Deserialize, Serialize)]
pub struct Motor {
    pub speed: f32,
    pub max_force: f32,
}

#[derive(Deserialize, Serialize)]
pub struct Spring {
    pub hz: f32,
    pub damping: f32,
}

#[derive(Deserialize, Serialize)]
pub struct LinkState {
    pub force: f32,
    /// The user asked to cut it.
    pub cut: bool,
}

#[derive(Deserialize, Serialize)]
pub struct Emitter {
    pub muzzle: Anchor,
    pub angle: f32,
    pub spread: f32,
    pub speed: [f32; 2],
    pub rate: f32,
    pub seed: u64,
    pub count: u64,
    pub projectile: Projectile,
    pub mine: Option<MineState>,
    pub state: EmitterState,
}

#[derive(Deserialize, Serialize)]
pub struct EmitterState {
    pub fired: u64,
    /// The share of an interval that must pass before the next shot.
    pub wait: f64,
}
