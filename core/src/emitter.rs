mod wire;

use serde::{Deserialize, Serialize};
use std::f32::consts::TAU;

use crate::internal::{EmitterState, expose_state};
use crate::invalid::{self, Invalid};
use crate::{Anchor, Ballistics, Crater, Explosive, MineState, MineTimer, Projectile};

/// Fires projectiles or mines at a steady rate, from a point or a body.
///
/// Shots from a body turn with it, add its velocity to theirs, and have it as their owner unless
/// they name another. The emitter stops while that body is missing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "wire::Emitter", into = "wire::Emitter")]
pub struct Emitter {
    /// Where shots start.
    pub muzzle: Anchor,
    /// The middle of the fan of shots, in radians from the x axis of the body or the world.
    pub angle: f32,
    /// The whole width of the fan, in radians.
    pub spread: f32,
    /// The lowest and highest speed of a shot, in m/s.
    pub speed: [f32; 2],
    /// How many times a second it fires, for up to a million shots. 0 holds fire.
    pub rate: f32,
    /// Picks the sequence of angles and speeds.
    pub seed: u64,
    /// It stops once it has fired this many shots. `u64::MAX` by default.
    pub count: u64,
    /// Each shot is a copy of this, with its velocity replaced.
    pub projectile: Projectile,
    /// Makes each shot a mine.
    pub mine: Option<MineState>,
    /// How many shots it fires at a time, up to 65,536. 1 by default.
    pub pellets: u32,
    /// Spaces those evenly across the fan, and not at random. Over a full turn, that makes a ring.
    pub even: bool,
    /// Radians that the fan turns by after each firing, for spirals.
    pub turn: f32,
    /// How many times it fires before each `pause`. 1 by default.
    pub burst: u32,
    /// Seconds that it waits after each burst, on top of the usual interval.
    pub pause: f32,
    /// Each shot gets a copy of this.
    pub explosive: Option<Explosive>,
    /// And of this.
    pub ballistics: Option<Ballistics>,
    /// And of this.
    pub crater: Option<Crater>,
    /// Each mine gets a copy of this.
    pub timer: Option<MineTimer>,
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
            pellets: 1,
            even: false,
            turn: 0.0,
            burst: 1,
            pause: 0.0,
            explosive: None,
            ballistics: None,
            crater: None,
            timer: None,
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

    /// Fires `pellets` at a time, [evenly](Self::even) across `spread`.
    #[must_use]
    pub fn with_fan(self, pellets: u32, spread: f32) -> Self {
        Self { pellets, spread, even: true, ..self }
    }

    /// Fires `pellets` at a time, evenly all round.
    #[must_use]
    pub fn with_ring(self, pellets: u32) -> Self {
        self.with_fan(pellets, TAU)
    }

    /// Sets [`turn`](Self::turn).
    #[must_use]
    pub fn with_turn(self, turn: f32) -> Self {
        Self { turn, ..self }
    }

    /// Sets [`burst`](Self::burst) and [`pause`](Self::pause).
    #[must_use]
    pub fn with_bursts(self, burst: u32, pause: f32) -> Self {
        Self { burst, pause, ..self }
    }

    /// Sets [`explosive`](Self::explosive).
    #[must_use]
    pub fn with_explosive(self, explosive: Explosive) -> Self {
        Self { explosive: Some(explosive), ..self }
    }

    /// Sets [`ballistics`](Self::ballistics).
    #[must_use]
    pub fn with_ballistics(self, ballistics: Ballistics) -> Self {
        Self { ballistics: Some(ballistics), ..self }
    }

    /// Sets [`crater`](Self::crater).
    #[must_use]
    pub fn with_crater(self, crater: Crater) -> Self {
        Self { crater: Some(crater), ..self }
    }

    /// Sets [`timer`](Self::timer).
    #[must_use]
    pub fn with_timer(self, timer: MineTimer) -> Self {
        Self { timer: Some(timer), ..self }
    }

    /// How many shots it has fired.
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
        invalid::within("pellets", self.pellets as f32, 1.0, 65_536.0)?;
        invalid::within("rate", self.rate, 0.0, 1e6 / self.pellets as f32)?;
        invalid::finite("turn", self.turn)?;
        if self.burst == 0 {
            return Err(Invalid::new("burst", "is 0, but must be at least 1"));
        } else if self.timer.is_some() && self.mine.is_none() {
            return Err(Invalid::new("timer", "is set, but it fires no `mine`"));
        } else if self.crater.is_some() && self.mine.is_none() && self.explosive.is_none() {
            return Err(Invalid::new("crater", "is set, but it fires no `mine` or `explosive`"));
        }
        invalid::non_negative("pause", self.pause)?;
        let parts = [
            ("projectile", Some(self.projectile.validate())),
            ("mine", self.mine.as_ref().map(MineState::validate)),
            ("explosive", self.explosive.as_ref().map(Explosive::validate)),
            ("ballistics", self.ballistics.as_ref().map(Ballistics::validate)),
            ("crater", self.crater.as_ref().map(Crater::validate)),
            ("timer", self.timer.as_ref().map(MineTimer::validate)),
        ];
        parts.into_iter().try_for_each(|(name, checked)| {
            checked.unwrap_or(Ok(())).map_err(|error| error.within(name))
        })
    }
}
