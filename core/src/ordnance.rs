//! What can be added to a projectile or a mine. These are components of their own, so that a step
//! reads no more of the shots that lack them.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::Blast;
use crate::invalid::{self, Invalid};

/// Makes a [`Projectile`](crate::Projectile) blow up where it is spent, for any cause. One that you
/// despawn does not.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Explosive {
    /// How far the blast reaches.
    pub radius: f32,
    /// N·s at no distance. A negative one pulls.
    pub impulse: f32,
    /// Static shapes block the blast.
    pub occlusion: bool,
}

impl Explosive {
    /// One that nothing blocks.
    pub const fn new(radius: f32, impulse: f32) -> Self {
        Self { radius, impulse, occlusion: false }
    }

    /// Turns on [`occlusion`](Self::occlusion).
    #[must_use]
    pub const fn occluded(self) -> Self {
        Self { occlusion: true, ..self }
    }

    /// Its blast, were it to go off at `center`.
    pub const fn blast_at(&self, center: Vec2) -> Blast {
        let Self { radius, impulse, occlusion } = *self;
        Blast { center, radius, impulse, occlusion }
    }

    /// Finds the first field that cannot be simulated.
    pub fn validate(&self) -> Result<(), Invalid> {
        self.blast_at(Vec2::ZERO).validate()
    }
}

/// Makes a mine or an [`Explosive`] take a disc from every destructible shape as it blows up.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Crater {
    /// Of the disc.
    pub radius: f32,
}

impl Crater {
    /// One of this radius.
    pub const fn new(radius: f32) -> Self {
        Self { radius }
    }

    /// Finds the first field that cannot be simulated.
    pub fn validate(&self) -> Result<(), Invalid> {
        invalid::non_negative("radius", self.radius)
    }
}

/// Gives a [`Projectile`](crate::Projectile) an acceleration of its own, or friction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ballistics {
    /// Added to gravity, in m/s².
    pub acceleration: Vec2,
    /// For a ricochet, which does not roll. With a shape's, it is the geometric mean of the two.
    pub friction: f32,
}

impl Ballistics {
    /// Sets [`acceleration`](Self::acceleration).
    #[must_use]
    pub fn with_acceleration(self, acceleration: Vec2) -> Self {
        Self { acceleration, ..self }
    }

    /// Sets [`friction`](Self::friction).
    #[must_use]
    pub fn with_friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// Finds the first field that cannot be simulated.
    #[inline]
    pub fn validate(&self) -> Result<(), Invalid> {
        invalid::vector("acceleration", self.acceleration)?;
        invalid::non_negative("friction", self.friction)
    }
}

/// Sets off a [mine](crate::MineState) when its time is up, unless something else has.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MineTimer {
    /// Simulated seconds left. Counts down.
    pub seconds: f32,
    /// It does not count while the mine flies.
    pub waits_to_stick: bool,
}

impl MineTimer {
    /// One that counts from now.
    pub const fn new(seconds: f32) -> Self {
        Self { seconds, waits_to_stick: false }
    }

    /// One that counts once the mine has stuck.
    pub const fn after_sticking(seconds: f32) -> Self {
        Self { seconds, waits_to_stick: true }
    }

    /// Finds the first field that cannot be simulated.
    pub fn validate(&self) -> Result<(), Invalid> {
        invalid::limit("seconds", self.seconds)
    }
}
