//! The settings, with the tolerances that follow from them. The solver's values are Box2D's.

use std::f32::consts::TAU;

use fearless_simd::Level;
use glam::Vec2;
use limpet2d_collision::lanes::level_for;
use limpet2d_core::Settings;

/// Seconds that an island must be still for before it sleeps.
pub const SLEEP_DELAY: f32 = 0.5;

/// The cosine of the widest angle from its solid side at which a one-way shape is solid.
pub const ONE_WAY_COSINE: f32 = 0.5;

/// The swings that a contact would make in a sub-step, which is as many as that resolves: 30 Hz by default.
pub const CONTACT_CYCLES: f32 = 0.125;

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    pub dt: f32,
    pub substeps: u32,
    pub gravity: Vec2,
    pub sleep: bool,
    pub max_speed: f32,
    pub level: Level,
    /// One metre, in the user's units.
    pub metre: f32,
    /// Shapes this close are in touch: 0.5 mm.
    pub touch: f32,
    /// A projectile that overlaps a shape by more than this is inside it: 1 mm.
    pub allowance: f32,
    /// Shapes that were in touch have parted at this distance: 5 mm.
    pub slop: f32,
    /// Shapes this close get a contact, in case they close the gap: 2 cm.
    pub speculative: f32,
    /// The speed at which overlap is pushed out: 3 m/s.
    pub max_push: f32,
    /// A body slower than this is still: 5 cm/s.
    pub sleep_speed: f32,
    /// A slower impact does not bounce, or bodies would never settle under gravity.
    pub bounce_speed: f32,
    /// A faster impact is hard, though it does not bounce: 1 m/s, or `bounce_speed`.
    pub hard_speed: f32,
    /// The square of the angular frequency of a contact between dynamic bodies, with no boost. A
    /// contact with scenery, or a joint, is four times as stiff.
    pub stiffness: f32,
}

impl Tuning {
    pub fn new(settings: &Settings) -> Self {
        let (metre, dt) = (settings.length_unit, settings.dt());
        let bounce_speed = (3.0 * settings.gravity.length() * dt).max(0.02 * metre);
        let omega = TAU * CONTACT_CYCLES * settings.substeps as f32 / dt;
        Self {
            dt,
            substeps: settings.substeps,
            gravity: settings.gravity,
            sleep: settings.sleep,
            max_speed: settings.max_speed,
            level: level_for(settings.simd),
            metre,
            touch: 0.0005 * metre,
            allowance: 0.001 * metre,
            slop: 0.005 * metre,
            speculative: 0.02 * metre,
            max_push: 3.0 * metre,
            sleep_speed: 0.05 * metre,
            bounce_speed,
            hard_speed: bounce_speed.max(metre),
            stiffness: omega * omega,
        }
    }

    /// The closing speed above which an impact with this restitution is resolved at its own moment.
    #[inline]
    pub fn impact_speed(&self, restitution: f32) -> f32 {
        if restitution > 0.0 { self.bounce_speed } else { self.hard_speed }
    }

    /// The acceleration that a motor or winch may force on its own body with no boost: that under
    /// which it would sink into a wall by the slop.
    #[inline]
    pub fn bearable(&self) -> f32 {
        4.0 * self.stiffness * self.slop
    }

    /// Seconds per sub-step.
    pub fn h(&self) -> f32 {
        self.dt / self.substeps as f32
    }
}

/// A constraint that acts as a damped spring, whatever the masses are.
#[derive(Clone, Copy, Debug, Default)]
pub struct Softness {
    /// The speed that it aims at, per unit of error.
    pub rate: f32,
    /// How much of the impulse so far is given back, relative to the constraint's own response.
    pub give: f32,
}

impl Softness {
    pub fn new(hz: f32, damping: f32, h: f32) -> Self {
        let omega = TAU * hz;
        let resistance = 2.0 * damping + h * omega;
        Self { rate: omega / resistance, give: (1.0 / (h * omega * resistance)).min(1e12) }
    }

    /// The error at which it bears a load, for each unit of the speed that this gives in a sub-step.
    pub fn compliance(&self) -> f32 {
        self.give / self.rate
    }
}

/// How strongly a spring resists speed in a sub-step, relative to its load's inertia. It turns through
/// `angle` of a swing in that time. One that the sub-step resolves acts by where it is, which keeps its
/// energy. A stiffer one acts by where it will be, which is stable.
pub fn spring_resistance(angle: f32, damping: f32) -> f32 {
    let foresight = (4.0 * angle * angle - 0.3).clamp(0.0, 1.0);
    angle * (2.0 * damping + foresight * angle)
}
