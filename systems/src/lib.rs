//! The simulation and its schedule. Depend on `limpet2d`, which re-exports all of this.

mod api;
mod engine;
mod exec;
mod format;
mod sync;

pub use api::draw::{Draw, DrawOptions, DrawnShape};
pub use api::queries::{Preview, Queries, QueryFilter, QueryHit};
pub use api::simulation::{Mechanic, Simulation, Stage, SystemContext};
pub use engine::bodies::mass_of;
pub use engine::events::{
    BlastHit, BreakCause, Broke, ContactEvent, Events, Explosion, Fault, Fired, Hit, Intercept,
    MineEvent, MineEventKind, RopeEvent, RopeEventKind, SensorEvent, Spent, SpentCause,
};
pub use exec::Threads;
pub use exec::{Profile, Span, SystemTime};
pub use format::{Snapshot, SnapshotError};
