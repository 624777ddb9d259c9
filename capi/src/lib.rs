//! Limpet2D for C and C++. `include/limpet2d.h` is generated from this crate.
//!
//! # Safety
//!
//! Every function has one contract: each pointer is null, or is aligned and points to as much as
//! its type, `size` or count says; and a world is used by one thread at a time.

#![allow(unsafe_code, reason = "C hands over raw pointers")]
#![allow(clippy::missing_safety_doc, reason = "the one contract is above")]

mod body;
mod character;
mod draw;
mod emitter;
mod engine;
mod entity;
mod events;
mod joint;
mod memory;
mod mine;
mod ordnance;
mod pool;
mod projectile;
mod query;
mod rope;
mod settings;
mod shape;
mod snapshot;
mod status;
mod systems;
mod terrain;
mod values;
mod world;

pub use body::*;
pub use character::*;
pub use draw::*;
pub use emitter::*;
pub use entity::*;
pub use events::*;
pub use joint::*;
pub use mine::*;
pub use ordnance::*;
pub use projectile::*;
pub use query::*;
pub use rope::*;
pub use settings::*;
pub use shape::*;
pub use snapshot::*;
pub use status::*;
pub use systems::*;
pub use terrain::*;
pub use values::*;
pub use world::*;
