mod wire;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::Anchor;
use crate::internal::{LinkState, expose_state};
use crate::invalid::{self, Invalid};

/// What a joint leaves free, and so what its limits, motor and spring act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum JointKind {
    /// Nothing is free.
    Weld,
    /// `b` turns about the anchor. Limits, motor and spring act on the angle.
    Revolute,
    /// `b` slides along the axis. Limits, motor and spring act on the slide.
    Prismatic,
    /// `b` slides and turns. Limits and spring act on the slide, and the motor on the turn.
    Wheel,
    /// A rod between the anchors. Limits or a spring free its length, and act on it.
    Distance,
    /// A spring of bounded force that draws `b`'s anchor to `a`'s, as a mouse does.
    Drag,
}

/// Drives a joint at a speed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Motor {
    /// rad/s or m/s of `b` relative to `a`.
    pub speed: f32,
    /// The most that it exerts, in N·m or N.
    pub max_force: f32,
}

impl Motor {
    /// Aims at `speed` with at most `max_force`.
    pub const fn new(speed: f32, max_force: f32) -> Self {
        Self { speed, max_force }
    }
}

/// Draws a joint back to its rest, at the same rate whatever the masses are.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spring {
    /// Its natural frequency.
    pub hz: f32,
    /// The damping ratio: 1 settles soonest without overshoot.
    pub damping: f32,
}

impl Spring {
    /// Swings at `hz`, with the damping ratio `damping`.
    pub const fn new(hz: f32, damping: f32) -> Self {
        Self { hz, damping }
    }
}

/// Ties two bodies together, or one to the world. It breaks when either is removed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "wire::Joint", into = "wire::Joint")]
pub struct Joint {
    /// What it leaves free.
    pub kind: JointKind,
    /// One side.
    pub a: Anchor,
    /// The other.
    pub b: Anchor,
    /// The direction of a slide, local to `a`.
    pub axis: Vec2,
    /// The angle of `b` less that of `a`, at rest. `None` becomes the angle as placed.
    pub rest_angle: Option<f32>,
    /// The length of a distance joint at rest. `None` becomes the length as placed.
    pub length: Option<f32>,
    /// The lowest and highest angle, slide or length.
    pub limits: Option<[f32; 2]>,
    /// Drives it.
    pub motor: Option<Motor>,
    /// Draws it back to rest.
    pub spring: Option<Spring>,
    /// The most that a drag joint pulls, in newtons.
    pub max_force: f32,
    /// Whether the two bodies still collide.
    pub collide: bool,
    /// It breaks under a greater force than this, in newtons. Infinite by default.
    pub break_force: f32,
    /// It breaks under a greater torque than this, in N·m, that of its limits, motor and spring
    /// included. Infinite by default.
    pub break_torque: f32,
    pub(crate) state: LinkState,
}

expose_state!(Joint, LinkState);

impl Joint {
    /// A joint with no limits, motor or spring. A `Vec2` is a point of the world, and an `Entity`
    /// is that body's origin.
    pub fn new(kind: JointKind, a: impl Into<Anchor>, b: impl Into<Anchor>) -> Self {
        Self {
            kind,
            a: a.into(),
            b: b.into(),
            axis: Vec2::X,
            rest_angle: None,
            length: None,
            limits: None,
            motor: None,
            spring: None,
            max_force: f32::INFINITY,
            collide: false,
            break_force: f32::INFINITY,
            break_torque: f32::INFINITY,
            state: LinkState::default(),
        }
    }

    /// A [`JointKind::Weld`].
    pub fn weld(a: impl Into<Anchor>, b: impl Into<Anchor>) -> Self {
        Self::new(JointKind::Weld, a, b)
    }

    /// A [`JointKind::Revolute`].
    pub fn revolute(a: impl Into<Anchor>, b: impl Into<Anchor>) -> Self {
        Self::new(JointKind::Revolute, a, b)
    }

    /// A [`JointKind::Prismatic`].
    pub fn prismatic(a: impl Into<Anchor>, b: impl Into<Anchor>, axis: Vec2) -> Self {
        Self { axis, ..Self::new(JointKind::Prismatic, a, b) }
    }

    /// A [`JointKind::Wheel`].
    pub fn wheel(a: impl Into<Anchor>, b: impl Into<Anchor>, axis: Vec2) -> Self {
        Self { axis, ..Self::new(JointKind::Wheel, a, b) }
    }

    /// A [`JointKind::Distance`].
    pub fn distance(a: impl Into<Anchor>, b: impl Into<Anchor>) -> Self {
        Self::new(JointKind::Distance, a, b)
    }

    /// A [`JointKind::Drag`] towards the world point `target`. Write `a.point` to move it.
    pub fn drag(target: Vec2, held: impl Into<Anchor>, max_force: f32) -> Self {
        Self { max_force, ..Self::new(JointKind::Drag, target, held) }.with_spring(5.0, 0.7)
    }

    /// Sets [`limits`](Self::limits).
    #[must_use]
    pub fn with_limits(self, low: f32, high: f32) -> Self {
        Self { limits: Some([low, high]), ..self }
    }

    /// Sets [`motor`](Self::motor).
    #[must_use]
    pub fn with_motor(self, speed: f32, max_force: f32) -> Self {
        Self { motor: Some(Motor::new(speed, max_force)), ..self }
    }

    /// Sets [`spring`](Self::spring).
    #[must_use]
    pub fn with_spring(self, hz: f32, damping: f32) -> Self {
        Self { spring: Some(Spring::new(hz, damping)), ..self }
    }

    /// Sets [`length`](Self::length).
    #[must_use]
    pub fn with_length(self, length: f32) -> Self {
        Self { length: Some(length), ..self }
    }

    /// Sets [`break_force`](Self::break_force).
    #[must_use]
    pub fn with_break_force(self, break_force: f32) -> Self {
        Self { break_force, ..self }
    }

    /// Sets [`break_torque`](Self::break_torque).
    #[must_use]
    pub fn with_break_torque(self, break_torque: f32) -> Self {
        Self { break_torque, ..self }
    }

    /// Turns on [`collide`](Self::collide).
    #[must_use]
    pub fn colliding(self) -> Self {
        Self { collide: true, ..self }
    }

    /// The mean force that it carried over the last step, in newtons.
    pub fn force(&self) -> f32 {
        self.state.force
    }

    /// Finds the first field that cannot be simulated.
    pub fn validate(&self) -> Result<(), Invalid> {
        invalid::vector("a", self.a.point)?;
        invalid::vector("b", self.b.point)?;
        if self.a.entity == self.b.entity {
            return Err(Invalid::new("b", "is the same as `a`, but a joint ties two things"));
        }
        invalid::heading("axis", self.axis)?;
        invalid::finite("rest_angle", self.rest_angle.unwrap_or(0.0))?;
        invalid::non_negative("length", self.length.unwrap_or(0.0))?;
        invalid::ordered("limits", self.limits.unwrap_or_default())?;
        if let Some(motor) = self.motor {
            invalid::finite("motor.speed", motor.speed)?;
            invalid::limit("motor.max_force", motor.max_force)?;
        }
        if let Some(spring) = self.spring {
            invalid::within("spring.hz", spring.hz, 0.0, 1e6)?;
            invalid::within("spring.damping", spring.damping, 0.0, 1e6)?;
        }
        invalid::limit("max_force", self.max_force)?;
        invalid::limit("break_force", self.break_force)?;
        invalid::limit("break_torque", self.break_torque)
    }
}
