//! The benchmark workloads, described apart from any engine.

mod arena;
mod mixtures;
mod plan;
mod scene_file;
#[cfg(feature = "engine")]
mod session;
mod structures;
mod workload;

pub use arena::Arena;
pub use plan::{Body, Hinge, Kind, Outline, Part, Plan, Rope, Shot, bullet, mine};
#[cfg(feature = "engine")]
pub use session::{Session, bench_scale};
pub use workload::{Workload, parse_scale};
