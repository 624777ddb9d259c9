//! What users call.

pub mod deferred;
pub mod draw;

mod memory;
pub mod pacing;
pub mod queries;
pub mod simulation;
mod snapshots;
pub mod systems;
mod terrain;
pub mod testing;
