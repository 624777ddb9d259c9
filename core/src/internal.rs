//! The part of each component that only the simulation writes. `limpet2d` does not re-export it.
//!
//! Users serialise components too, so serde keeps the released names and order.

use glam::Vec2;
use hecs::Entity;
use serde::{Deserialize, Serialize};

use crate::{MinePhase, MineState, Surface, Transform};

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

/// How a stuck mine holds on to its host.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[repr(C)]
pub struct Grip {
    /// The position last written to it. Another value means that the user moved it.
    pub placed: Vec2,
    /// The velocity last written to it, likewise.
    pub carried: Vec2,
    /// The body that it rides on.
    pub host: Entity,
    /// Its pose on the host.
    pub local: Transform,
    /// The number that the simulation gave this attachment, or 0. In a copy on another entity, or in
    /// another simulation, it matches nothing.
    #[serde(rename = "slot")]
    pub serial: u32,
}

/// On nothing.
impl Default for Grip {
    fn default() -> Self {
        let (zero, local) = (Vec2::ZERO, Transform::default());
        Self { placed: zero, carried: zero, host: Entity::DANGLING, local, serial: 0 }
    }
}

/// What a stuck projectile knows of its host. The simulation keeps the rest, as most never stick.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Perch {
    /// The body that it rides on.
    pub host: Entity,
    /// As [`Grip::serial`].
    #[serde(rename = "print")]
    pub serial: u32,
}

/// What a projectile is about. Each kind keeps only what it needs, as a step reads every byte.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Course {
    /// In flight, having gone so far in the last step.
    Free(Vec2),
    /// The same, but inside a sensor or a body that it pierces.
    Passing(Vec2),
    /// So many seconds of its first step pass before it leaves an emitter.
    Delayed(f32),
    /// Riding on a body. A mine keeps that in its own state instead.
    Stuck(Perch),
}

impl Default for Course {
    fn default() -> Self {
        Self::Free(Vec2::ZERO)
    }
}

/// The private part of a `Projectile`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ProjectileState {
    /// How many hits it has made.
    pub hits: u32,
    /// What it is about.
    pub course: Course,
}

impl ProjectileState {
    /// How far it flew in the last step.
    #[inline]
    pub fn travel(&self) -> Vec2 {
        match self.course {
            Course::Free(travel) | Course::Passing(travel) => travel,
            Course::Delayed(_) | Course::Stuck(_) => Vec2::ZERO,
        }
    }

    /// Whether it is [`Course::Passing`].
    #[inline]
    pub fn is_passing(&self) -> bool {
        matches!(self.course, Course::Passing(_))
    }

    /// Set while it is stuck.
    #[inline]
    pub fn perch(&self) -> Option<Perch> {
        if let Course::Stuck(perch) = self.course { Some(perch) } else { None }
    }
}

/// The private part of a `MineState`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
// In the order that a step loads it into lanes.
#[repr(C)]
pub struct MineProgress {
    /// Seconds in this phase.
    pub elapsed: f64,
    /// Its [grip](Self::grip), or the default. Lanes could not load an `Option`.
    pub hold: Grip,
    /// How far it has got.
    pub phase: MinePhase,
    /// The user asked to set it off.
    pub detonate: bool,
    /// The user asked it to let go.
    pub release: bool,
    /// The [`casing_of`] it when its host was last given that.
    #[serde(rename = "marks")]
    pub casing: u8,
    /// The angle last written to it.
    pub facing: f32,
}

impl MineProgress {
    /// Set while it is stuck.
    #[inline]
    pub fn grip(&self) -> Option<&Grip> {
        (self.hold.serial != 0).then_some(&self.hold)
    }
}

/// A bit for whether a mine is solid, and above it one for whether it is shootable.
#[inline]
pub fn casing_of(mine: &MineState) -> u8 {
    u8::from(mine.solid) | u8::from(mine.shootable) << 1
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

/// The private part of a `Character`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CharacterState {
    /// What it stands on.
    pub ground: Option<Surface>,
    /// What it leans on, to its left and its right.
    pub walls: [Option<Surface>; 2],
    /// It stands on the edge of a step, which its round foot meets at a slant.
    pub perched: bool,
    /// As the last step left it, to tell an impulse by.
    pub velocity: Vec2,
    /// The speed of a jump that was asked for, and the seconds that that will still wait.
    pub jump: Option<[f32; 2]>,
    /// Seconds for which it can still jump in the air.
    pub coyote: f32,
    /// The velocity of the ground that it last stood on.
    pub ground_velocity: Vec2,
    /// The user asked it to drop through its ground.
    pub drop: bool,
    /// Seconds for which it still ignores one-way shapes.
    pub dropping: f32,
}

impl Surface {
    /// A public type that only the simulation makes.
    #[doc(hidden)]
    pub fn new(
        body: Entity,
        [point, normal, velocity]: [Vec2; 3],
        tag: u32,
        one_way: bool,
    ) -> Self {
        Self { body, point, normal, velocity, tag, one_way }
    }
}
