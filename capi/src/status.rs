//! Status codes, and the failures behind them.

use std::fmt::Display;

use limpet2d::{Invalid, SnapshotError};

/// How a call went. After any status but `L2D_OK`, `l2d_error_message` says why.
pub type L2dStatus = i32;
/// It worked.
pub const L2D_OK: L2dStatus = 0;
/// A pointer or entity that is needed was null.
pub const L2D_NULL: L2dStatus = 1;
/// The entity is not in this world, or no longer is.
pub const L2D_STALE: L2dStatus = 2;
/// The entity is of another kind, such as a rope where a body is needed.
pub const L2D_WRONG_KIND: L2dStatus = 3;
/// A value cannot be simulated.
pub const L2D_INVALID: L2dStatus = 4;
/// A struct's size is unknown: it was not initialised, or the header is newer than the library.
pub const L2D_BAD_SIZE: L2dStatus = 5;
/// The buffer holds only the start of the list. The count says how much room is needed.
pub const L2D_TOO_SMALL: L2dStatus = 6;
/// The bytes are not a snapshot, or are truncated, corrupt or from a newer version.
pub const L2D_BAD_SNAPSHOT: L2dStatus = 7;
/// The operating system refused something, such as a thread.
pub const L2D_SYSTEM: L2dStatus = 8;
/// A fault in Limpet2D was caught. The world can now only be freed.
pub const L2D_PANIC: L2dStatus = 9;
/// The call cannot be made from inside a system or another callback.
pub const L2D_BUSY: L2dStatus = 10;

#[derive(Debug)]
pub(crate) struct Failure {
    pub status: L2dStatus,
    pub message: String,
}

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    pub fn new(status: L2dStatus, message: impl Display) -> Self {
        Self { status, message: message.to_string() }
    }

    pub fn null(name: &str) -> Self {
        Self::new(L2D_NULL, format_args!("`{name}` is null"))
    }

    pub fn unknown(name: &str, code: u32) -> Self {
        Self::new(L2D_INVALID, format_args!("`{name}` is {code}, which is none of its constants"))
    }
}

impl From<Invalid> for Failure {
    fn from(error: Invalid) -> Self {
        Self::new(L2D_INVALID, error)
    }
}

impl From<SnapshotError> for Failure {
    fn from(error: SnapshotError) -> Self {
        Self::new(L2D_BAD_SNAPSHOT, format_args!("the snapshot was refused: {error}"))
    }
}

/// For calls that have no world to keep a message in.
pub(crate) fn status_of(outcome: Outcome) -> L2dStatus {
    outcome.map_or_else(|failure| failure.status, |()| L2D_OK)
}
