#![doc = include_str!("../README.md")]

pub use glam;
pub use hecs;
pub use limpet2d_collision::{collider_from_parry, collider_to_parry, shape_to_parry};
pub use limpet2d_core::{
    Anchor, Ballistics, Blast, BodyKind, BreakCause, Character, Chunk, Collider, Crater, Debris,
    Emitter, Explosive, Field, Filter, Geometry, Invalid, Joint, JointKind, MAX_MAGNITUDE,
    MineEventKind, MinePhase, MineState, MineTimer, Motor, OnHit, Projectile, Region, RigidBody,
    RopeAnchors, RopeEventKind, Settings, Shape, SimdLevel, SpentCause, Spring, Surface, Transform,
};
pub use limpet2d_systems::{
    BlastHit, BodyContact, Broke, Carved, ContactEvent, Deferred, Draw, DrawOptions, DrawnRegion,
    DrawnShape, Events, Explosion, Fault, Fired, Hit, Intercept, Mechanic, MineEvent, Preview,
    Profile, Queries, QueryFilter, QueryHit, QueryShape, RopeEvent, SensorEvent, Separation,
    ShapePoint, Simulation, SimulationView, Slide, Snapshot, SnapshotError, Span, Spent, Split,
    Stage, SystemContext, SystemTime, Threads, area_of, mass_of, separation,
};
pub use parry2d;
pub use rayon;

/// What most programs need: `use limpet2d::prelude::*;`.
pub mod prelude {
    pub use glam::{Vec2, vec2};
    pub use hecs::{Entity, World};

    pub use crate::{
        Anchor, Blast, BodyKind, Collider, Emitter, Filter, Joint, MinePhase, MineState, OnHit,
        Projectile, QueryFilter, RigidBody, RopeAnchors, Settings, Shape, Simulation, Stage,
        SystemContext, Threads, Transform,
    };
}

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct EmbeddingGuide;

#[cfg(doctest)]
#[doc = include_str!("../docs/bodies.md")]
#[doc = include_str!("../docs/projectiles.md")]
#[doc = include_str!("../docs/mines.md")]
#[doc = include_str!("../docs/ropes.md")]
#[doc = include_str!("../docs/fields.md")]
#[doc = include_str!("../docs/terrain.md")]
#[doc = include_str!("../docs/characters.md")]
struct Manual;
