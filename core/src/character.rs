use std::f32::consts::FRAC_PI_2;

use glam::Vec2;
use hecs::Entity;
use serde::{Deserialize, Serialize};

use crate::internal::{CharacterState, expose_state};
use crate::invalid::{self, Invalid};

/// Makes a dynamic body stay upright and walk.
///
/// It has no friction but that of its feet, which push back on what it stands on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Character {
    /// The speed that it wants along the ground and relative to it, in m/s. Positive is to its right.
    pub walk: f32,
    /// The steepest ground, in radians. Anything steeper is a wall. 0.8 by default.
    pub max_slope: f32,
    /// It climbs steps, and keeps its feet over drops, of up to this. 0.3 m by default.
    pub step_height: f32,
    /// On the ground. It pushes with at most this times its mass. 60 m/s² by default.
    pub acceleration: f32,
    /// In the air, where `walk` only adds speed in its own direction, up to itself. 15 m/s² by default.
    pub air_acceleration: f32,
    /// For how long it can still jump after it has walked off an edge. 0.1 s by default.
    pub coyote_time: f32,
    /// For how long a jump waits for it to land. 0.1 s by default.
    pub jump_buffer: f32,
    /// Which way is up, if you give it a gravity of your own. By default that is against its gravity.
    pub up: Option<Vec2>,
    pub(crate) state: CharacterState,
}

expose_state!(Character, CharacterState);

/// The ground under a [`Character`], or a wall beside it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Surface {
    /// The body, or a solid mine.
    pub body: Entity,
    /// Where they touch.
    pub point: Vec2,
    /// Out of the surface. On the edge of a step it is that of the tread.
    pub normal: Vec2,
    /// Of the surface at that point, with a belt's.
    pub velocity: Vec2,
    /// The shape's `tag`.
    pub tag: u32,
    /// Whether the shape is one-way.
    pub one_way: bool,
}

impl Default for Character {
    fn default() -> Self {
        Self {
            walk: 0.0,
            max_slope: 0.8,
            step_height: 0.3,
            acceleration: 60.0,
            air_acceleration: 15.0,
            coyote_time: 0.1,
            jump_buffer: 0.1,
            up: None,
            state: CharacterState::default(),
        }
    }
}

impl Character {
    /// Sets [`walk`](Self::walk).
    #[must_use]
    pub fn walking(self, walk: f32) -> Self {
        Self { walk, ..self }
    }

    /// Has it leave the ground at this upward speed, if it stands or lands within its `jump_buffer`.
    pub fn jump(&mut self, speed: f32) {
        self.state.jump = Some([speed, self.jump_buffer]);
    }

    /// Has it drop through what it stands on, if that is one-way.
    pub fn drop_through(&mut self) {
        self.state.drop = true;
    }

    /// What it stood on as the last step ended.
    pub fn ground(&self) -> Option<Surface> {
        self.state.ground
    }

    /// What was too steep to stand on, to its left and to its right.
    pub fn walls(&self) -> [Option<Surface>; 2] {
        self.state.walls
    }

    /// Finds the first field that cannot be simulated.
    #[inline]
    pub fn validate(&self) -> Result<(), Invalid> {
        invalid::finite("walk", self.walk)?;
        invalid::within("max_slope", self.max_slope, 0.0, FRAC_PI_2 - 0.07)?;
        invalid::non_negative("step_height", self.step_height)?;
        invalid::non_negative("acceleration", self.acceleration)?;
        invalid::non_negative("air_acceleration", self.air_acceleration)?;
        invalid::non_negative("coyote_time", self.coyote_time)?;
        invalid::non_negative("jump_buffer", self.jump_buffer)?;
        self.up.map_or(Ok(()), |up| invalid::heading("up", up))?;
        self.state.jump.map_or(Ok(()), |[speed, _]| invalid::non_negative("jump", speed))
    }
}
