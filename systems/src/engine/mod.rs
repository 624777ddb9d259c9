//! The simulation itself.

pub mod bodies;
pub mod contacts;
pub mod emitters;
pub mod events;
pub mod faults;
pub mod fingerprint;
pub mod joints;
pub mod mines;
pub mod projectiles;
pub mod riders;
pub mod ropes;
pub mod schedule;
pub mod solver;
pub mod storage;
pub mod tuning;
