//! The public types again, with nothing hidden.
//!
//! Users must allow for new fields and variants, so our other crates cannot match the real types
//! without `..` or `_`, which would pass over a new one. They match these views instead. A new field or
//! variant fails to compile here, and then in each place that has to say what it does with it.
#![allow(missing_docs, reason = "each view is documented by the type that it stands for")]

use glam::Vec2;
use hecs::Entity;

use crate::internal::{
    BodyState, CharacterState, EmitterState, LinkState, MineProgress, ProjectileState,
};

/// A type that has a view in this module, under the same name.
pub trait Exhaustive {
    type View<'a>
    where
        Self: 'a;

    fn exhaustive(&self) -> Self::View<'_>;
}

macro_rules! views {
    ($(struct $name:ident { $($field:ident: $type:ty),+ $(,)? })+) => {$(
        pub struct $name<'a> {
            $(pub $field: &'a $type),+
        }

        impl Exhaustive for crate::$name {
            type View<'a> = $name<'a>;

            #[inline(always)]
            fn exhaustive(&self) -> $name<'_> {
                let Self { $($field),+ } = self;
                $name { $($field),+ }
            }
        }
    )+};
    ($(enum $name:ident { $($variant:ident $({ $($field:ident: $type:ty),+ })?),+ $(,)? })+) => {$(
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum $name {
            $($variant $({ $($field: $type),+ })?),+
        }

        impl Exhaustive for crate::$name {
            type View<'a> = $name;

            #[inline(always)]
            fn exhaustive(&self) -> $name {
                match *self {
                    $(Self::$variant $({ $($field),+ })? => $name::$variant $({ $($field),+ })?),+
                }
            }
        }
    )+};
}

views! {
    enum BodyKind { Static, Kinematic, Dynamic }
    enum BreakCause { Overloaded, Cut, EndRemoved, TooManyPivots, Shot }
    enum JointKind { Weld, Revolute, Prismatic, Wheel, Distance, Drag }
    enum MineEventKind { Stuck, Released, Armed, Triggered, Detonated }
    enum MinePhase { Flying, Stuck, Armed, Triggered }
    enum OnHit { Destroy, Stick, Ricochet { restitution: f32 }, Pierce { retain: f32 } }
    enum RopeEventKind { Wrapped, Unwrapped, Crossed, Overrun }
    enum SimdLevel { Best, Baseline, Sse4, Avx2 }
    enum SpentCause { Hit, Expired, Intercepted, Crushed }
}

views! {
    struct Anchor { entity: Option<Entity>, point: Vec2 }
    struct Ballistics { acceleration: Vec2, friction: f32 }
    struct Blast { center: Vec2, radius: f32, impulse: f32, occlusion: bool }
    struct Character {
        walk: f32, max_slope: f32, step_height: f32, acceleration: f32, air_acceleration: f32,
        coyote_time: f32, jump_buffer: f32, up: Option<Vec2>, state: CharacterState,
    }
    struct Crater { radius: f32 }
    struct Emitter {
        muzzle: crate::Anchor, angle: f32, spread: f32, speed: [f32; 2], rate: f32, seed: u64,
        count: u64, projectile: crate::Projectile, mine: Option<crate::MineState>, pellets: u32,
        even: bool, turn: f32, burst: u32, pause: f32, explosive: Option<crate::Explosive>,
        ballistics: Option<crate::Ballistics>, timer: Option<crate::MineTimer>,
        crater: Option<crate::Crater>, state: EmitterState,
    }
    struct Explosive { radius: f32, impulse: f32, occlusion: bool }
    struct Field { acceleration: Vec2, drag: f32, flow: Vec2, density: f32 }
    struct Filter { layers: u32, mask: u32 }
    struct Joint {
        kind: crate::JointKind, a: crate::Anchor, b: crate::Anchor, axis: Vec2,
        rest_angle: Option<f32>, length: Option<f32>, limits: Option<[f32; 2]>,
        motor: Option<crate::Motor>, spring: Option<crate::Spring>, max_force: f32, collide: bool,
        break_force: f32, break_torque: f32, state: LinkState,
    }
    struct MineState {
        arm_delay: f32, trigger_radius: f32, fuse: f32, blast_radius: f32, blast_impulse: f32,
        team: u32, trigger_mask: u32, solid: bool, shootable: bool, chain: bool, occlusion: bool,
        owner: Option<Entity>, state: MineProgress,
    }
    struct MineTimer { seconds: f32, waits_to_stick: bool }
    struct Motor { speed: f32, max_force: f32 }
    struct Projectile {
        velocity: Vec2, radius: f32, mass: f32, gravity_scale: f32, drag: f32, lifetime: f32,
        max_hits: u32, owner: Option<Entity>, filter: crate::Filter, on_hit: crate::OnHit,
        intercept: bool, state: ProjectileState,
    }
    struct RigidBody {
        velocity: Vec2, spin: f32, linear_damping: f32, angular_damping: f32, gravity_scale: f32,
        team: u32, kind: crate::BodyKind, lock_rotation: bool, state: BodyState,
    }
    struct RopeAnchors {
        from: crate::Anchor, to: crate::Anchor, via: Vec<Vec2>, length: Option<f32>, max_length: f32,
        reel: f32, reel_force: Option<f32>, break_force: f32, mask: u32, friction: f32,
        stiffness: f32, damping: f32, shootable: bool, wraps_ends: bool, state: LinkState,
    }
    struct Settings {
        gravity: Vec2, hz: f32, substeps: u32, sleep: bool, length_unit: f32, max_speed: f32,
        simd: crate::SimdLevel,
    }
    struct Shape {
        geometry: crate::Geometry, offset: Vec2, angle: f32, rounding: f32, density: f32,
        friction: f32, restitution: f32, sensor: bool, one_way: Option<Vec2>, filter: crate::Filter,
        tag: u32, surface_speed: f32, rolling_resistance: f32, field: Option<crate::Field>,
        destructible: bool,
    }
    struct Spring { hz: f32, damping: f32 }
    struct Surface { body: Entity, point: Vec2, normal: Vec2, velocity: Vec2, tag: u32, one_way: bool }
    struct Transform { position: Vec2, angle: f32 }
}

#[derive(Clone, Copy, Debug)]
pub enum Geometry<'a> {
    Circle(f32),
    Rect(Vec2),
    Capsule { a: Vec2, b: Vec2, radius: f32 },
    Polygon(&'a [Vec2]),
    Segment(Vec2, Vec2),
    Chain(&'a [Vec2]),
    Region(&'a crate::Region),
}

impl Exhaustive for crate::Geometry {
    type View<'a> = Geometry<'a>;

    #[inline(always)]
    fn exhaustive(&self) -> Geometry<'_> {
        match *self {
            Self::Circle(radius) => Geometry::Circle(radius),
            Self::Rect(size) => Geometry::Rect(size),
            Self::Capsule { a, b, radius } => Geometry::Capsule { a, b, radius },
            Self::Polygon(ref points) => Geometry::Polygon(points),
            Self::Segment(a, b) => Geometry::Segment(a, b),
            Self::Chain(ref points) => Geometry::Chain(points),
            Self::Region(ref region) => Geometry::Region(region),
        }
    }
}
