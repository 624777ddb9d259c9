//! The durable form of each component. Files and the hash are made of these.
//!
//! The names here are the format, and outlive those in the code. A field that is added to a component
//! fails to compile until it is listed here, with `#[serde(default)]` for the files that lack it.

#![allow(clippy::field_reassign_with_default, reason = "a public type cannot be built here")]

use glam::Vec2;
use hecs::Entity;
use limpet2d_core as live;
use limpet2d_core::exhaustive::{self, Exhaustive};
use limpet2d_core::internal::{self, Internal};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Something that has a durable form.
pub trait Stored {
    type Record: Serialize + DeserializeOwned;

    fn record<const CANONICAL: bool>(&self) -> Self::Record;
    fn load(record: Self::Record) -> Self;

    /// Keeps every bit.
    fn store(&self) -> Self::Record {
        self.record::<false>()
    }

    /// With one zero and one NaN, for the hash. Processors differ in their other bits.
    fn canonical(&self) -> Self::Record {
        self.record::<true>()
    }
}

pub type Record<T> = <T as Stored>::Record;

macro_rules! stored {
    ($($(<$generic:ident>)? for $type:ty as $record:ty: |$value:ident| $store:expr, |$stored:ident| $load:expr;)+) => {$(
        impl$(<$generic: Stored>)? Stored for $type {
            type Record = $record;

            fn record<const CANONICAL: bool>(&self) -> $record {
                let $value = self;
                $store
            }

            fn load($stored: $record) -> Self {
                $load
            }
        }
    )+};
}

stored! {
    for bool as bool: |value| *value, |record| record;
    for u32 as u32: |value| *value, |record| record;
    for u64 as u64: |value| *value, |record| record;
    for Entity as Entity: |value| *value, |record| record;
    for f32 as f32: |value| match CANONICAL {
        true if value.is_nan() => f32::from_bits(0x7FC0_0000),
        true => value + 0.0,
        false => *value,
    }, |record| record;
    for f64 as f64: |value| if CANONICAL { value + 0.0 } else { *value }, |record| record;
    for Vec2 as [f32; 2]: |value| value.to_array().record::<CANONICAL>(), |record| record.into();
    <T> for [T; 2] as [Record<T>; 2]: |value| value.each_ref().map(T::record::<CANONICAL>), |record| record.map(T::load);
    <T> for Option<T> as Option<Record<T>>: |value| value.as_ref().map(T::record::<CANONICAL>), |record| record.map(T::load);
    <T> for Box<T> as Record<T>: |value| T::record::<CANONICAL>(value), |record| Box::new(T::load(record));
    <T> for Vec<T> as Vec<Record<T>>: |value| value.iter().map(T::record::<CANONICAL>).collect(), |record| record.into_iter().map(T::load).collect();
    for live::Collider as Collider: |value| Collider { shapes: value.state().record::<CANONICAL>() }, |record| Self::new(record.shapes.into_iter().map(Stored::load));
    for live::Geometry as Geometry: |value| match value.exhaustive() {
        exhaustive::Geometry::Circle(radius) => Geometry::Circle(radius.record::<CANONICAL>()),
        exhaustive::Geometry::Rect(size) => Geometry::Rect(size.record::<CANONICAL>()),
        exhaustive::Geometry::Capsule { a, b, radius } => Geometry::Capsule { a: a.record::<CANONICAL>(), b: b.record::<CANONICAL>(), radius: radius.record::<CANONICAL>() },
        exhaustive::Geometry::Polygon(points) => Geometry::Polygon(points.iter().map(Vec2::record::<CANONICAL>).collect()),
        exhaustive::Geometry::Segment(a, b) => Geometry::Segment(a.record::<CANONICAL>(), b.record::<CANONICAL>()),
        exhaustive::Geometry::Chain(points) => Geometry::Chain(points.iter().map(Vec2::record::<CANONICAL>).collect()),
        exhaustive::Geometry::Region(region) => Geometry::Region(region.clone()),
    }, |record| match record {
        Geometry::Circle(radius) => Self::Circle(radius),
        Geometry::Rect(size) => Self::Rect(size.into()),
        Geometry::Capsule { a, b, radius } => Self::Capsule { a: a.into(), b: b.into(), radius },
        Geometry::Polygon(points) => Self::Polygon(Stored::load(points)),
        Geometry::Segment(a, b) => Self::Segment(a.into(), b.into()),
        Geometry::Chain(points) => Self::Chain(Stored::load(points)),
        Geometry::Region(region) => Self::Region(region),
    };
    for live::Debris as bool: |_value| true, |_record| Self::default();
    for internal::Course as Course: |value| match value {
        Self::Free(travel) => Course::Free(travel.record::<CANONICAL>()),
        Self::Passing(travel) => Course::Passing(travel.record::<CANONICAL>()),
        Self::Delayed(delay) => Course::Delayed(delay.record::<CANONICAL>()),
        Self::Stuck(perch) => Course::Stuck(perch.record::<CANONICAL>()),
    }, |record| match record {
        Course::Free(travel) => Self::Free(travel.into()),
        Course::Passing(travel) => Self::Passing(travel.into()),
        Course::Delayed(delay) => Self::Delayed(delay),
        Course::Stuck(perch) => Self::Stuck(Stored::load(perch)),
    };
}

#[derive(Serialize, Deserialize)]
pub struct Collider {
    shapes: Vec<Shape>,
}

#[derive(Serialize, Deserialize)]
pub enum Geometry {
    Circle(f32),
    Rect([f32; 2]),
    Capsule {
        a: [f32; 2],
        b: [f32; 2],
        radius: f32,
    },
    Polygon(Vec<[f32; 2]>),
    Segment([f32; 2], [f32; 2]),
    Chain(Vec<[f32; 2]>),
    /// Its own form is durable, and has only whole numbers.
    Region(live::Region),
}

#[derive(Serialize, Deserialize)]
pub enum Course {
    Free([f32; 2]),
    Passing([f32; 2]),
    Delayed(f32),
    Stuck(Perch),
}

macro_rules! enums {
    ($($name:ident { $($variant:ident $({ $field:ident })?),+ })+) => {$(
        #[derive(Serialize, Deserialize)]
        pub enum $name { $($variant $({ $field: f32 })?),+ }

        stored! {
            for live::$name as $name: |value| match value.exhaustive() {
                $(exhaustive::$name::$variant $({ $field })? => $name::$variant $({ $field: $field.record::<CANONICAL>() })?),+
            }, |record| match record {
                $($name::$variant $({ $field })? => Self::$variant $({ $field })?),+
            };
        }
    )+};
}

enums! {
    BodyKind { Static, Kinematic, Dynamic }
    JointKind { Weld, Revolute, Prismatic, Wheel, Distance, Drag }
    MinePhase { Flying, Stuck, Armed, Triggered }
    OnHit { Destroy, Stick, Ricochet { restitution }, Pierce { retain } }
}

/// A public type is loaded into a blank one. Its private `state` is stored, and what it `omits` is not.
macro_rules! public {
    ($($(#[$derive:meta])* $name:ident = $blank:expr => { $($(#[$tag:meta])* $field:ident: $type:ty),+ $(; $state:ident: $hidden:ident)? } $(omits $omitted:ident)?;)+) => {$(
        $(#[$derive])* #[derive(Serialize, Deserialize)]
        pub struct $name { $($(#[$tag])* $field: Record<$type>,)+ $($state: $hidden)? }

        stored! {
            for live::$name as $name: |value| {
                let exhaustive::$name { $($field,)+ $($state,)? $($omitted: _)? } = value.exhaustive();
                $name { $($field: $field.record::<CANONICAL>(),)+ $($state: $state.record::<CANONICAL>())? }
            }, |record| {
                let mut value: Self = $blank;
                $(value.$field = Stored::load(record.$field);)+
                $(*value.state_mut() = Stored::load(record.$state);)?
                value
            };
        }
    )+};
}

public! {
    Anchor = Vec2::ZERO.into() => { entity: Option<Entity>, point: Vec2 };
    Ballistics = Self::default() => { acceleration: Vec2, friction: f32 };
    Blast = Self::new(Vec2::ZERO, 0.0, 0.0) => { center: Vec2, radius: f32, impulse: f32, occlusion: bool };
    Character = Self::default() => {
        walk: f32, max_slope: f32, step_height: f32, acceleration: f32, air_acceleration: f32, coyote_time: f32,
        jump_buffer: f32, up: Option<Vec2>; state: CharacterState
    };
    Crater = Self::new(0.0) => { radius: f32 };
    Emitter = Self::new(Vec2::ZERO, 0.0, live::Projectile::new(Vec2::ZERO)) => {
        muzzle: live::Anchor, angle: f32, spread: f32, speed: [f32; 2], rate: f32, seed: u64, count: u64,
        projectile: live::Projectile, mine: Option<live::MineState>, #[serde(default = "one")] pellets: u32,
        #[serde(default)] even: bool, #[serde(default)] turn: f32, #[serde(default = "one")] burst: u32,
        #[serde(default)] pause: f32, #[serde(default)] explosive: Option<live::Explosive>,
        #[serde(default)] ballistics: Option<live::Ballistics>, #[serde(default)] timer: Option<live::MineTimer>,
        #[serde(default)] crater: Option<live::Crater>;
        state: EmitterState
    };
    Explosive = Self::new(0.0, 0.0) => { radius: f32, impulse: f32, occlusion: bool };
    Field = Self::default() => { acceleration: Vec2, drag: f32, flow: Vec2, density: f32 };
    Filter = Self::default() => { layers: u32, mask: u32 };
    Joint = Self::weld(Vec2::ZERO, Vec2::ZERO) => {
        kind: live::JointKind, a: live::Anchor, b: live::Anchor, axis: Vec2, rest_angle: Option<f32>,
        length: Option<f32>, limits: Option<[f32; 2]>, motor: Option<live::Motor>,
        spring: Option<live::Spring>, max_force: f32, collide: bool, break_force: f32,
        #[serde(default = "unlimited")] break_torque: f32; state: LinkState
    };
    MineState = Self::default() => {
        arm_delay: f32, trigger_radius: f32, fuse: f32, blast_radius: f32, blast_impulse: f32, team: u32,
        trigger_mask: u32, solid: bool, shootable: bool, chain: bool, occlusion: bool,
        owner: Option<Entity>; state: MineProgress
    };
    MineTimer = Self::new(0.0) => { seconds: f32, waits_to_stick: bool };
    Motor = Self::new(0.0, 0.0) => { speed: f32, max_force: f32 };
    Projectile = Self::new(Vec2::ZERO) => {
        velocity: Vec2, radius: f32, mass: f32, gravity_scale: f32, drag: f32, lifetime: f32,
        max_hits: u32, owner: Option<Entity>, filter: live::Filter, on_hit: live::OnHit,
        intercept: bool; state: ProjectileState
    };
    RigidBody = Self::default() => {
        velocity: Vec2, spin: f32, linear_damping: f32, angular_damping: f32, gravity_scale: f32,
        team: u32, kind: live::BodyKind, lock_rotation: bool; state: BodyState
    };
    RopeAnchors = Self::new(Vec2::ZERO, Vec2::ZERO) => {
        from: live::Anchor, to: live::Anchor, via: Vec<Vec2>, length: Option<f32>, max_length: f32,
        reel: f32, reel_force: Option<f32>, break_force: f32, mask: u32, #[serde(default)] friction: f32,
        #[serde(default = "unlimited")] stiffness: f32, #[serde(default)] damping: f32,
        #[serde(default)] shootable: bool, #[serde(default)] wraps_ends: bool; state: LinkState
    };
    // The vector instructions are the reader's own choice.
    #[derive(Clone, Copy)]
    Settings = Self::default() => {
        gravity: Vec2, hz: f32, substeps: u32, sleep: bool, length_unit: f32, max_speed: f32
    } omits simd;
    Shape = Self::circle(0.0) => {
        geometry: live::Geometry, offset: Vec2, angle: f32, rounding: f32, density: f32, friction: f32,
        restitution: f32, sensor: bool, one_way: Option<Vec2>, filter: live::Filter, #[serde(default)] tag: u32,
        #[serde(default)] surface_speed: f32, #[serde(default)] rolling_resistance: f32,
        #[serde(default)] field: Option<live::Field>, #[serde(default)] destructible: bool
    };
    Spring = Self::new(0.0, 0.0) => { hz: f32, damping: f32 };
    Surface = Self::new(Entity::DANGLING, [Vec2::ZERO; 3], 0, false) => {
        body: Entity, point: Vec2, normal: Vec2, velocity: Vec2, tag: u32, one_way: bool
    };
    Transform = Self::default() => { position: Vec2, angle: f32 };
}

macro_rules! private {
    ($($name:ident { $($(#[$tag:meta])* $field:ident: $type:ty),+ } $(omits $omitted:ident)?;)+) => {$(
        #[derive(Serialize, Deserialize)]
        pub struct $name { $($(#[$tag])* $field: Record<$type>),+ }

        stored! {
            for internal::$name as $name: |value| {
                let Self { $($field,)+ $($omitted: _)? } = value;
                $name { $($field: $field.record::<CANONICAL>()),+ }
            }, |record| Self { $($field: Stored::load(record.$field),)+ $($omitted: Default::default())? };
        }
    )+};
}

private! {
    BodyState { loads: Option<Box<internal::Loads>>, mass: f32, asleep: bool, nudged: bool };
    CharacterState {
        ground: Option<live::Surface>, walls: [Option<live::Surface>; 2], perched: bool, velocity: Vec2,
        jump: Option<[f32; 2]>, coyote: f32, ground_velocity: Vec2, drop: bool, dropping: f32
    };
    EmitterState { fired: u64, wait: f64 };
    Grip { placed: Vec2, carried: Vec2, host: Entity, local: live::Transform, serial: u32 };
    LinkState { force: f32, cut: bool };
    Load { linear: Vec2, placed: Vec2, moment: f64 };
    Loads { force: internal::Load, impulse: internal::Load };
    // The next step works `casing` out again.
    MineProgress {
        elapsed: f64, hold: internal::Grip, phase: live::MinePhase, detonate: bool, release: bool, facing: f32
    } omits casing;
    Perch { host: Entity, serial: u32 };
    ProjectileState { hits: u32, course: internal::Course };
}

fn unlimited() -> f32 {
    f32::INFINITY
}

fn one() -> u32 {
    1
}
