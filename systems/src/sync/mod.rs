//! The boundary with the world.

pub mod scan;
