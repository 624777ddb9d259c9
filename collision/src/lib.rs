//! Geometry: the broad phase, manifolds and sweeps. Nothing here knows about entities.
//!
//! This crate serves `limpet2d` and changes without notice.

mod aabb;
mod cell_grid;
mod convex;
mod face;
mod immersion;
mod impact;
mod impact_lanes;
mod interop;
pub mod lanes;
mod manifold;
mod manifold_lanes;
mod motion;
mod obb;
mod outline;
mod pieces;
mod prefetch;
mod separation;
mod slab;
mod sweep;
mod sweep_lanes;
mod tree;

pub use aabb::Aabb;
pub use cell_grid::{Band, CellGrid, Lines, Segments};
pub use convex::{Convex, Nearest};
pub use face::Face;
pub use immersion::immersion;
pub use impact::{Impact, MAX_ADVANCES, Sweep, time_of_impact};
pub use impact_lanes::Motions;
pub use interop::{collider_from_parry, collider_to_parry, shape_to_parry};
pub use manifold::{Manifold, collide};
pub use manifold_lanes::{Manifolds, Pairing};
pub use motion::Motion;
pub use obb::Obb;
pub use outline::{Fineness, outlines_of};
pub use pieces::{Mass, convex_pieces, patch_pieces};
pub use prefetch::{prefetch, prefetch_far};
pub use separation::{Gap, gap_between, gap_to_point};
pub use slab::Slab;
pub use sweep::{Path, Touch, sweep_disc};
pub use sweep_lanes::{Obstacle, Paths, sweep_discs};
pub use tree::{Found, Label, Sieve, Survey, Tree};
