//! What users call.

pub mod draw;
mod hash;
pub mod pacing;
pub mod queries;
pub mod simulation;
