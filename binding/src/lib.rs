//! What the program and the Python and web packages share, so that each is thin and they agree. It changes
//! without notice.
//!
//! A [`Run`] takes the scene format's tables as JSON values, and moves bulk data as flat arrays. An entity is
//! its [`Id`]. Where a table takes a name it also takes an id, as a whole number or as `#` and its digits.
//! A call that fails has changed nothing.
//!
//! | To | Use |
//! | --- | --- |
//! | load | [`open`], `Scene::{from_json, from_toml, from_tables, tables_in, from_snapshot}` |
//! | step and report | [`Run::step`], [`Run::report`], [`Run::hash`], [`Run::save`] |
//! | spawn and act | [`Run::spawn`], [`Run::spawn_rows`], [`Run::act`], [`Run::despawn`], [`Run::blast`] |
//! | read and write | [`Run::ids`], [`Run::read`], [`Run::write`], [`Run::state`], [`PROPERTIES`] |
//! | query | [`Run::rays`], [`Run::at_points`], [`Run::nearest`], [`Run::near`], [`Run::cast`], [`Run::contacts`] |
//! | read events | [`EventLog`], [`EVENT_KINDS`] |

mod error;
mod event_kinds;
mod events;
mod properties;
mod queries;
mod report;
mod run;
mod spawn;
mod state;
mod table;
mod tally;
pub mod timings;

pub use error::{Error, Result};
pub use event_kinds::{EVENT_KINDS, EventKind};
pub use events::{EventLog, event_lines};
pub use properties::{PROPERTIES, Property};
pub use run::{Id, Run, id, open};
pub use spawn::Varied;
pub use state::named_states;
pub use table::{Column, Table, Type};
pub use tally::Tally;
