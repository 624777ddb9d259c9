use serde::{Deserialize, Serialize};
use std::f32::consts::TAU;

use crate::internal::{EmitterState, expose_state};
use crate::invalid::{self, Invalid};
use crate::{Anchor, MineState, Projectile};

/// Fires projectiles or mines at a steady rate, from a point or a body.
///
/// Shots from a body turn with it, add its velocity to theirs, and have it as their owner unless
/// they name another. The emitter stops while that body is missing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Emitter {
    /// Where shots start.
    pub muzzle: Anchor,
    /// The middle of the fan of shots, in radians from the x axis of the body or the world.
    pub angle: f32,
    /// The whole width of the fan, in radians.
    pub spread: f32,
    /// The lowest and highest speed of a shot, in m/s.
    pub speed: [f32; 2],
    /// Shots a second, up to a million. 0 holds fire.
    pub rate: f32,
    /// Picks the sequence of angles and speeds.
    pub seed: u64,
    /// It stops once it has fired this many. `u64::MAX` by default.
    pub count: u64,
    /// Each shot is a copy of this, with its velocity replaced.
    pub projectile: Projectile,
    /// Makes each shot a mine.
    pub mine: Option<MineState>,
    pub(crate) state: EmitterState,
}

expose_state!(Emitter, EmitterState);

impl Emitter {
    /// Fires `rate` copies of `projectile` a second, with its speed and heading.
    pub fn new(muzzle: impl Into<Anchor>, rate: f32, projectile: Projectile) -> Self {
        Self {
            muzzle: muzzle.into(),
            angle: libm::atan2f(projectile.velocity.y, projectile.velocity.x),
            spread: 0.0,
            speed: [projectile.velocity.length(); 2],
            rate,
            seed: 0,
            count: u64::MAX,
            projectile,
            mine: None,
            state: EmitterState::default(),
        }
    }

    /// Sets [`spread`](Self::spread).
    #[must_use]
    pub fn with_spread(self, spread: f32) -> Self {
        Self { spread, ..self }
    }

    /// Sets [`speed`](Self::speed).
    #[must_use]
    pub fn with_speed(self, low: f32, high: f32) -> Self {
        Self { speed: [low, high], ..self }
    }

    /// Sets [`seed`](Self::seed).
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets [`count`](Self::count).
    #[must_use]
    pub fn with_count(self, count: u64) -> Self {
        Self { count, ..self }
    }

    /// Sets [`mine`](Self::mine).
    #[must_use]
    pub fn with_mine(self, mine: MineState) -> Self {
        Self { mine: Some(mine), ..self }
    }

    /// How many it has fired.
    pub fn fired(&self) -> u64 {
        self.state.fired
    }

    /// Finds the first field that cannot be simulated.
    pub fn validate(&self) -> Result<(), Invalid> {
        invalid::vector("muzzle", self.muzzle.point)?;
        invalid::finite("angle", self.angle)?;
        // A full turn may have been rounded up.
        invalid::within("spread", self.spread, 0.0, TAU + 0.02)?;
        invalid::ordered("speed", self.speed)?;
        invalid::within("rate", self.rate, 0.0, 1e6)?;
        self.projectile.validate().map_err(|error| error.within("projectile"))?;
        let mine = self.mine.as_ref().map_or(Ok(()), MineState::validate);
        mine.map_err(|error| error.within("mine"))
    }
}
