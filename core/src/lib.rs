//! Plain data: components, shapes, settings and the errors that they can have.
//!
//! Depend on `limpet2d`, which re-exports the stable part. The public modules serve the other Limpet2D
//! crates and change without notice.

mod anchor;
mod body;
mod character;
mod collider;
pub mod decompose;
mod emitter;
mod event_kinds;
pub mod exact;
pub mod exhaustive;
mod field;
pub mod internal;
mod invalid;
mod joint;
pub mod math;
mod mine;
mod ordnance;
mod projectile;
pub mod region;
mod rope;
mod settings;
mod shape;
mod transform;

pub use anchor::Anchor;
pub use body::{BodyKind, RigidBody};
pub use character::{Character, Surface};
pub use collider::Collider;
pub use emitter::Emitter;
pub use event_kinds::{BreakCause, MineEventKind, RopeEventKind, SpentCause};
pub use field::Field;
pub use invalid::{Invalid, MAX_MAGNITUDE};
pub use joint::{Joint, JointKind, Motor, Spring};
pub use mine::{Blast, MinePhase, MineState};
pub use ordnance::{Ballistics, Crater, Explosive, MineTimer};
pub use projectile::{OnHit, Projectile};
pub use region::{Chunk, Debris, Region};
pub use rope::RopeAnchors;
pub use settings::{Settings, SimdLevel};
pub use shape::{Filter, Geometry, Shape};
pub use transform::Transform;
