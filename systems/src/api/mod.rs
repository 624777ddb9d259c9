//! What users call.

pub mod draw;

pub mod pacing;
pub mod queries;
pub mod simulation;
mod snapshots;
pub mod testing;
