use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::invalid::{self, Invalid};

/// What a sensor does to the bodies, projectiles and flying mines in it, for the time that they are.
///
/// Its vectors are in the world's axes, and fields that overlap add up. A body feels it in proportion to its
/// area inside, and a projectile while its centre is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Field {
    /// Added to gravity, in m/s². `gravity_scale` does not apply to it.
    pub acceleration: Vec2,
    /// The rate, per second, at which velocity is drawn towards `flow` and spin towards 0.
    pub drag: f32,
    /// The velocity of the air or water, in m/s.
    pub flow: Vec2,
    /// kg/m². It buoys a body by the weight of the area that that displaces.
    pub density: f32,
}

impl Field {
    /// A steady push.
    pub fn wind(acceleration: Vec2) -> Self {
        Self { acceleration, ..Self::default() }
    }

    /// A still fluid.
    pub fn water(density: f32, drag: f32) -> Self {
        Self { density, drag, ..Self::default() }
    }

    /// Sets [`flow`](Self::flow).
    #[must_use]
    pub fn with_flow(self, flow: Vec2) -> Self {
        Self { flow, ..self }
    }

    /// Finds the first value that cannot be simulated.
    pub fn validate(&self) -> Result<(), Invalid> {
        invalid::vector("acceleration", self.acceleration)?;
        invalid::within("drag", self.drag, 0.0, 1e6)?;
        invalid::vector("flow", self.flow)?;
        invalid::non_negative("density", self.density)
    }
}
