use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::invalid::{self, Invalid};

/// A set of vector instructions. Results are the same with each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SimdLevel {
    /// The best that this processor has.
    #[default]
    Best,
    /// What the program was compiled for: SSE2 on x86-64, unless `target-cpu` is set.
    Baseline,
    /// At most SSE4.2.
    Sse4,
    /// At most AVX2.
    Avx2,
}

/// How a simulation steps.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Settings {
    /// Length units per second².
    pub gravity: Vec2,
    /// Steps per simulated second.
    pub hz: f32,
    /// Solver passes per step. More make stacks and joints stiffer.
    pub substeps: u32,
    /// Whether islands of still bodies stop being simulated until something disturbs them.
    pub sleep: bool,
    /// How many of your length units make a metre. It scales every tolerance.
    pub length_unit: f32,
    /// A faster dynamic body is slowed to this, with an event. Infinite by default.
    pub max_speed: f32,
    /// The vector instructions to use.
    pub simd: SimdLevel,
}

/// Earth's gravity in metres, at 60 steps a second with 4 sub-steps.
impl Default for Settings {
    fn default() -> Self {
        Self {
            gravity: Vec2::new(0.0, -9.81),
            hz: 60.0,
            substeps: 4,
            sleep: true,
            length_unit: 1.0,
            max_speed: f32::INFINITY,
            simd: SimdLevel::Best,
        }
    }
}

impl Settings {
    /// Sets [`gravity`](Self::gravity).
    #[must_use]
    pub fn with_gravity(self, gravity: Vec2) -> Self {
        Self { gravity, ..self }
    }

    /// Sets [`hz`](Self::hz).
    #[must_use]
    pub fn with_hz(self, hz: f32) -> Self {
        Self { hz, ..self }
    }

    /// Sets [`substeps`](Self::substeps).
    #[must_use]
    pub fn with_substeps(self, substeps: u32) -> Self {
        Self { substeps, ..self }
    }

    /// Sets [`sleep`](Self::sleep).
    #[must_use]
    pub fn with_sleep(self, sleep: bool) -> Self {
        Self { sleep, ..self }
    }

    /// Sets [`length_unit`](Self::length_unit), and converts gravity to the new unit.
    #[must_use]
    pub fn with_length_unit(self, length_unit: f32) -> Self {
        Self { length_unit, gravity: self.gravity * (length_unit / self.length_unit), ..self }
    }

    /// Sets [`max_speed`](Self::max_speed).
    #[must_use]
    pub fn with_max_speed(self, max_speed: f32) -> Self {
        Self { max_speed, ..self }
    }

    /// Sets [`simd`](Self::simd).
    #[must_use]
    pub fn with_simd(self, simd: SimdLevel) -> Self {
        Self { simd, ..self }
    }

    /// Seconds per step.
    pub fn dt(&self) -> f32 {
        1.0 / self.hz
    }

    /// Finds the first field that cannot be simulated.
    pub fn validate(&self) -> Result<(), Invalid> {
        invalid::within("length_unit", self.length_unit, 1e-3, 1e4)?;
        invalid::vector("gravity", self.gravity)?;
        invalid::within("hz", self.hz, 1.0, 1e5)?;
        invalid::within("substeps", self.substeps as f32, 1.0, 256.0)?;
        invalid::limit("max_speed", self.max_speed)
    }
}
