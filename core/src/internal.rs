//! The part of each component that only the simulation writes. `limpet2d` does not re-export it.

use glam::Vec2;
use hecs::Entity;
use serde::{Deserialize, Serialize};

use crate::{MinePhase, Transform};

/// Opens a component's private state to the systems.
pub trait Internal {
    /// What the simulation keeps in the component.
    type State;

    /// Reads the state.
    fn state(&self) -> &Self::State;

    /// Writes the state.
    fn state_mut(&mut self) -> &mut Self::State;
}

macro_rules! expose_state {
    ($component:ty, $state:ty) => {
        impl $crate::internal::Internal for $component {
            type State = $state;

            #[inline]
            fn state(&self) -> &$state {
                &self.state
            }

            #[inline]
            fn state_mut(&mut self) -> &mut $state {
                &mut self.state
            }
        }
    };
}
pub(crate) use expose_state;

/// Forces or impulses, summed before the centre of mass is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Load {
    /// The sum of all of them.
    pub linear: Vec2,
    /// The sum of those that were given a point.
    pub placed: Vec2,
    /// Their moment about the world's origin, plus pure torques. Wide, because it is a small
    /// difference of large numbers far from the origin.
    pub moment: f64,
}

impl Load {
    pub(crate) fn add_at(&mut self, value: Vec2, point: Vec2) {
        self.linear += value;
        self.placed += value;
        self.moment += point.as_dvec2().perp_dot(value.as_dvec2());
    }

    /// The moment about `center`.
    pub fn about(&self, center: Vec2) -> f32 {
        (self.moment - center.as_dvec2().perp_dot(self.placed.as_dvec2())) as f32
    }
}

/// What was applied to a body since the last step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Loads {
    /// Acts through the next step.
    pub force: Load,
    /// Acts at its start.
    pub impulse: Load,
}

/// The private part of a `RigidBody`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BodyState {
    /// Boxed, because every step reads every body and few of them are pushed.
    pub loads: Option<Box<Loads>>,
    /// Kilograms, with whatever is stuck to it.
    pub mass: f32,
    /// Whether it rests.
    pub asleep: bool,
    /// Whether `loads` holds something, or the user asked to wake it.
    pub nudged: bool,
}

/// How a stuck projectile or mine holds on to its host.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[repr(C)]
pub struct Grip {
    /// The body that it rides on.
    pub host: Entity,
    /// Where the simulation keeps that body.
    pub slot: u32,
    /// Its pose on the host.
    pub local: Transform,
    /// The position last written to it. Another value means that the user moved it.
    pub placed: Vec2,
    /// The velocity last written to it, likewise.
    pub carried: Vec2,
}

/// What a stuck projectile knows of its host. The simulation keeps the rest, as most never stick.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Perch {
    /// The body that it rides on.
    pub host: Entity,
    /// Of the position and velocity last written to it. Another means that the user moved it.
    pub print: u32,
}

/// The private part of a `Projectile`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[repr(C)]
pub struct ProjectileState {
    /// Whether it is inside a sensor, or a body that it pierces.
    pub passing: bool,
    /// How far it went in the last step.
    pub travel: Vec2,
    /// How many hits it has made.
    pub hits: u32,
    /// Seconds of its first step that pass before it leaves an emitter.
    pub delay: f32,
    /// Set while it is stuck.
    pub perch: Option<Perch>,
}

/// The private part of a `MineState`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MineProgress {
    /// How far it has got.
    pub phase: MinePhase,
    /// Set while it is stuck.
    pub grip: Option<Grip>,
    /// Seconds in this phase.
    pub elapsed: f64,
    /// Whether it was solid, and whether shootable, when its host was last given its casing.
    pub casing: [bool; 2],
    /// The user asked to set it off.
    pub detonate: bool,
    /// The user asked it to let go.
    pub release: bool,
}

/// The private part of a `Joint` or `RopeAnchors`.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct LinkState {
    /// Newtons carried in the last step.
    pub force: f32,
    /// The user asked to cut it.
    pub cut: bool,
}

/// The force is a reading, and no part of what the component asks for.
impl PartialEq for LinkState {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.cut == other.cut
    }
}

/// The private part of an `Emitter`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EmitterState {
    /// How many it has fired.
    pub fired: u64,
    /// The share of an interval that must pass before the next shot.
    pub wait: f64,
}
