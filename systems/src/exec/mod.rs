//! Threads, and the arrays that they share. It knows nothing of the simulation.
//!
//! Every safe function here is safe for any caller.

mod entities;
mod executor;
mod members;
mod pages;
mod profile;
mod queue;
mod shared;
mod slots;
mod task_times;
mod threads;

pub use entities::{Entities, Liveness};
pub use executor::{Executor, grain_for};
pub use members::{Members, Octet, pick};
pub use pages::{Padded, Page, Pages, clear_with_room};
pub use profile::{Profile, SharedWork, Span, SystemTime, timed};
pub use queue::JobQueue;
pub use shared::Shared;
pub use slots::{NONE, SlotSet, Sparse};
pub use task_times::task_times;
pub use threads::Threads;
