//! The simulation and its schedule. Depend on `limpet2d`, which re-exports the stable part.
//!
//! Each module imports only from those below it: `api`, `format`, `sync`, `engine`, `exec`.

mod api;
mod engine;
mod exec;
mod format;
mod sync;

pub use api::deferred::Deferred;
pub use api::draw::{Draw, DrawOptions, DrawnRegion, DrawnShape};
pub use api::queries::{
    Preview, Queries, QueryFilter, QueryHit, QueryShape, Separation, Slide, separation,
};
pub use api::simulation::{Mechanic, Simulation};
pub use api::systems::{SimulationView, Stage, SystemContext};
pub use api::testing;
pub use engine::bodies::{area_of, mass_of};
pub use engine::events::{
    BlastHit, BodyContact, Broke, Carved, ContactEvent, Events, Explosion, Fault, Fired, Hit,
    Intercept, MineEvent, RopeEvent, SensorEvent, ShapePoint, Spent, Split,
};
pub use exec::{Profile, Span, SystemTime, Threads};
pub use format::{Snapshot, SnapshotError};
