//! The simulation and its schedule. Depend on `limpet2d`, which re-exports all of this.

mod bodies;
mod contacts;
mod digest;
mod draw;
mod emitters;
mod events;
mod faults;
mod fingerprint;
mod joints;
mod mines;
mod pacing;
mod parallel;
mod profile;
mod projectiles;
mod queries;
mod riders;
mod ropes;
mod simulation;
mod snapshot;
mod solver;
mod step;
mod storage;
mod threads;
mod tuning;

pub use bodies::mass_of;
pub use draw::{Draw, DrawOptions, DrawnShape};
pub use events::{
    BlastHit, BreakCause, Broke, ContactEvent, Events, Explosion, Fault, Fired, Hit, Intercept,
    MineEvent, MineEventKind, RopeEvent, RopeEventKind, SensorEvent, Spent, SpentCause,
};
pub use profile::{Profile, Span, SystemTime};
pub use queries::{Preview, Queries, QueryFilter, QueryHit};
pub use simulation::{Mechanic, Simulation, Stage, SystemContext};
pub use snapshot::{Snapshot, SnapshotError};
pub use threads::Threads;
