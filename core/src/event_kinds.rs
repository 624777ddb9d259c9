//! The kinds and causes that events name.

/// Why a projectile was despawned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SpentCause {
    /// A hit destroyed it, or was its last.
    Hit,
    /// Its lifetime ran out.
    Expired,
    /// It met another projectile.
    Intercepted,
    /// Bodies closed on it and left it no room.
    Crushed,
}

/// What a mine did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MineEventKind {
    /// It stuck to a body.
    Stuck,
    /// It let go of its host, or the host was removed.
    Released,
    /// Its arming delay ended.
    Armed,
    /// A body lit its fuse.
    Triggered,
    /// It blew up, and was despawned.
    Detonated,
}

/// What a rope did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RopeEventKind {
    /// It bent round a corner.
    Wrapped,
    /// It left a corner.
    Unwrapped,
    /// It was laid through a solid shape, or one was put across it. It ignores that until it is clear of it.
    Crossed,
    /// A body ran over one of its ends. It ignores that until it is clear of it.
    Overrun,
}

/// Why a joint or rope broke.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BreakCause {
    /// It carried more than its break force.
    Overloaded,
    /// The user cut it.
    Cut,
    /// An entity at one of its ends was despawned.
    EndRemoved,
    /// The rope would have had more than `RopeAnchors::MAX_PIVOTS` pivots.
    TooManyPivots,
    /// A projectile crossed the rope, which is shootable.
    Shot,
}
