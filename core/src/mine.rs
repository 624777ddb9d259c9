use glam::Vec2;
use hecs::Entity;
use serde::{Deserialize, Serialize};

use crate::internal::{MineProgress, expose_state};
use crate::invalid::{self, Invalid};

/// How far a mine has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum MinePhase {
    /// It has not stuck to anything.
    #[default]
    Flying,
    /// It waits out its arming delay.
    Stuck,
    /// It watches for a target.
    Armed,
    /// Its fuse burns.
    Triggered,
}

/// Makes an entity a sticky proximity mine.
///
/// With a [`Projectile`](crate::Projectile) it flies as a swept disc. With a dynamic
/// [`RigidBody`](crate::RigidBody) it flies as that body. With neither, it stays where it is put.
/// The entity is despawned when it blows up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
// The numbers lie together, so that a step can load them into lanes.
#[repr(C)]
pub struct MineState {
    /// Simulated seconds from sticking to being armed.
    pub arm_delay: f32,
    /// It triggers when a target's surface comes this near to its centre.
    pub trigger_radius: f32,
    /// Seconds from trigger to blast.
    pub fuse: f32,
    /// How far the blast reaches.
    pub blast_radius: f32,
    /// What the blast gives a body at no distance, in N·s.
    pub blast_impulse: f32,
    /// It ignores bodies of this team, unless that is 0.
    pub team: u32,
    /// The layers that targets are on.
    pub trigger_mask: u32,
    /// Bodies and projectiles collide with it once it is stuck.
    pub solid: bool,
    /// A projectile's hit sets it off.
    pub shootable: bool,
    /// Another blast that reaches its centre sets it off.
    pub chain: bool,
    /// Static shapes block its trigger and its blast.
    pub occlusion: bool,
    /// A body that it neither sticks to nor is triggered by. Defaults to its projectile's owner.
    pub owner: Option<Entity>,
    pub(crate) state: MineProgress,
}

expose_state!(MineState, MineProgress);

/// Arms in 0.5 s, triggers at 1.2 m, and blasts at once with 1.33 N·s out to 1.8 m.
impl Default for MineState {
    fn default() -> Self {
        Self {
            team: 0,
            owner: None,
            arm_delay: 0.5,
            trigger_radius: 1.2,
            trigger_mask: u32::MAX,
            fuse: 0.0,
            blast_radius: 1.8,
            blast_impulse: 1.33,
            solid: false,
            occlusion: false,
            chain: false,
            shootable: false,
            state: MineProgress::default(),
        }
    }
}

impl MineState {
    /// Sets [`team`](Self::team).
    #[must_use]
    pub fn with_team(self, team: u32) -> Self {
        Self { team, ..self }
    }

    /// Sets [`owner`](Self::owner).
    #[must_use]
    pub fn with_owner(self, owner: Entity) -> Self {
        Self { owner: Some(owner), ..self }
    }

    /// Sets [`arm_delay`](Self::arm_delay).
    #[must_use]
    pub fn with_arm_delay(self, arm_delay: f32) -> Self {
        Self { arm_delay, ..self }
    }

    /// Sets [`trigger_radius`](Self::trigger_radius).
    #[must_use]
    pub fn with_trigger_radius(self, trigger_radius: f32) -> Self {
        Self { trigger_radius, ..self }
    }

    /// Sets [`fuse`](Self::fuse).
    #[must_use]
    pub fn with_fuse(self, fuse: f32) -> Self {
        Self { fuse, ..self }
    }

    /// Sets [`blast_radius`](Self::blast_radius) and [`blast_impulse`](Self::blast_impulse).
    #[must_use]
    pub fn with_blast(self, blast_radius: f32, blast_impulse: f32) -> Self {
        Self { blast_radius, blast_impulse, ..self }
    }

    /// Turns on [`solid`](Self::solid).
    #[must_use]
    pub fn solid(self) -> Self {
        Self { solid: true, ..self }
    }

    /// Turns on [`occlusion`](Self::occlusion).
    #[must_use]
    pub fn occluded(self) -> Self {
        Self { occlusion: true, ..self }
    }

    /// Turns on [`chain`](Self::chain).
    #[must_use]
    pub fn chained(self) -> Self {
        Self { chain: true, ..self }
    }

    /// Turns on [`shootable`](Self::shootable).
    #[must_use]
    pub fn shootable(self) -> Self {
        Self { shootable: true, ..self }
    }

    /// How far it has got.
    pub fn phase(&self) -> MinePhase {
        self.state.phase
    }

    /// The body that it is stuck to.
    pub fn host(&self) -> Option<Entity> {
        self.state.grip().map(|grip| grip.host)
    }

    /// Sets it off in the next step, in any phase and without its fuse.
    pub fn detonate(&mut self) {
        self.state.detonate = true;
    }

    /// Makes it let go in the next step. It flies on unarmed from 2 mm off the surface, and sticks
    /// to whatever it touches next.
    pub fn release(&mut self) {
        self.state.release = true;
    }

    /// Finds the first field that cannot be simulated.
    #[inline(always)]
    pub fn validate(&self) -> Result<(), Invalid> {
        invalid::limit("arm_delay", self.arm_delay)?;
        invalid::non_negative("trigger_radius", self.trigger_radius)?;
        invalid::limit("fuse", self.fuse)?;
        invalid::non_negative("blast_radius", self.blast_radius)?;
        invalid::load("blast_impulse", self.blast_impulse)
    }
}

/// An explosion. Each dynamic body in reach gets one impulse of `impulse × (1 − d/radius)` at its
/// nearest point, away from the centre; `d` is the distance to that point.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Blast {
    /// Where it goes off.
    pub center: Vec2,
    /// How far it reaches.
    pub radius: f32,
    /// N·s at no distance. A negative one pulls.
    pub impulse: f32,
    /// Static shapes block it.
    pub occlusion: bool,
}

impl Blast {
    /// A blast that nothing blocks.
    pub const fn new(center: Vec2, radius: f32, impulse: f32) -> Self {
        Self { center, radius, impulse, occlusion: false }
    }

    /// Turns on [`occlusion`](Self::occlusion).
    #[must_use]
    pub const fn occluded(self) -> Self {
        Self { occlusion: true, ..self }
    }

    /// Finds the first field that cannot be simulated.
    pub fn validate(&self) -> Result<(), Invalid> {
        invalid::vector("center", self.center)?;
        invalid::non_negative("radius", self.radius)?;
        invalid::load("impulse", self.impulse)
    }
}
