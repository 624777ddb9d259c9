//! The simulation itself. It never sees the user's world: `sync` tells it what has changed, and lends
//! it what it works on in place.
//!
//! Each module imports only from those in the groups above it.

pub mod events;
pub mod storage;
pub mod store;
pub mod tuning;

pub mod report;

pub mod bodies;

pub mod cuts;
pub mod edge;
pub mod fields;
pub mod fracture;
pub mod riders;

pub mod contacts;
pub mod impulses;

pub mod joints;
pub mod ropes;

pub mod linkage;

pub mod characters;
pub mod continuous;
pub mod projectiles;
pub mod solver;

pub mod mines;
pub mod tighten;

pub mod schedule;
