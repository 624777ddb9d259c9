use glam::Vec2;
use hecs::Entity;
use serde::{Deserialize, Serialize};

use crate::Filter;
use crate::internal::{ProjectileState, expose_state};
use crate::invalid::{self, Invalid};

/// What a projectile does when it hits a solid shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum OnHit {
    /// Gives its momentum to the body, as in a plastic collision, and is despawned.
    #[default]
    Destroy,
    /// Gives its momentum to the body and rides on it.
    Stick,
    /// Bounces and flies the rest of the step, with no friction unless it has [`Ballistics`](crate::Ballistics).
    Ricochet {
        /// The share of its closing speed that it leaves with, from 0 to 1.
        restitution: f32,
    },
    /// Passes through, reporting each body once per passage.
    Pierce {
        /// The share of its speed that it keeps, from 0 to 1. The body gets what it loses.
        retain: f32,
    },
}

/// Makes an entity with a [`Transform`](crate::Transform) a disc that is swept along its whole
/// path, so that it never tunnels. It is not a body: it has no contacts and pushes only by hitting.
///
/// Writing the position or velocity of a stuck projectile frees it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
// The numbers lie together, so that a step can load them into lanes.
#[repr(C)]
pub struct Projectile {
    /// m/s.
    pub velocity: Vec2,
    /// 0 makes it a ray.
    pub radius: f32,
    /// Kilograms.
    pub mass: f32,
    /// Multiplies gravity.
    pub gravity_scale: f32,
    /// Quadratic drag, per metre: the acceleration is `-drag·|v|·v`.
    pub drag: f32,
    /// Seconds left until it is despawned. Counts down; infinite by default.
    pub lifetime: f32,
    /// It is despawned at this hit. `u32::MAX`, the default, is no limit.
    pub max_hits: u32,
    /// A body that it never hits.
    pub owner: Option<Entity>,
    /// What it meets.
    pub filter: Filter,
    /// What it does at a hit. A mine always sticks.
    pub on_hit: OnHit,
    /// Two projectiles that both set this destroy each other when they meet.
    pub intercept: bool,
    pub(crate) state: ProjectileState,
}

expose_state!(Projectile, ProjectileState);

impl Projectile {
    /// A bullet of 10 g with a radius of 2 cm, which is destroyed by its first hit.
    pub fn new(velocity: Vec2) -> Self {
        Self {
            velocity,
            radius: 0.02,
            mass: 0.01,
            gravity_scale: 1.0,
            drag: 0.0,
            lifetime: f32::INFINITY,
            owner: None,
            filter: Filter::default(),
            max_hits: u32::MAX,
            on_hit: OnHit::Destroy,
            intercept: false,
            state: ProjectileState::default(),
        }
    }

    /// The casing of a mine, of 100 g with a radius of 12 cm. Spawn it with a
    /// [`MineState`](crate::MineState).
    pub fn mine(velocity: Vec2) -> Self {
        Self::new(velocity).with_radius(0.12).with_mass(0.1).stick()
    }

    /// Makes it [`OnHit::Stick`].
    #[must_use]
    pub fn stick(self) -> Self {
        Self { on_hit: OnHit::Stick, ..self }
    }

    /// Makes it [`OnHit::Ricochet`].
    #[must_use]
    pub fn ricochet(self, restitution: f32) -> Self {
        Self { on_hit: OnHit::Ricochet { restitution }, ..self }
    }

    /// Makes it [`OnHit::Pierce`].
    #[must_use]
    pub fn pierce(self, retain: f32) -> Self {
        Self { on_hit: OnHit::Pierce { retain }, ..self }
    }

    /// Turns on [`intercept`](Self::intercept).
    #[must_use]
    pub fn intercepting(self) -> Self {
        Self { intercept: true, ..self }
    }

    /// Sets [`radius`](Self::radius).
    #[must_use]
    pub fn with_radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// Sets [`mass`](Self::mass).
    #[must_use]
    pub fn with_mass(self, mass: f32) -> Self {
        Self { mass, ..self }
    }

    /// Sets [`gravity_scale`](Self::gravity_scale).
    #[must_use]
    pub fn with_gravity_scale(self, gravity_scale: f32) -> Self {
        Self { gravity_scale, ..self }
    }

    /// Sets [`drag`](Self::drag).
    #[must_use]
    pub fn with_drag(self, drag: f32) -> Self {
        Self { drag, ..self }
    }

    /// Sets [`lifetime`](Self::lifetime).
    #[must_use]
    pub fn with_lifetime(self, lifetime: f32) -> Self {
        Self { lifetime, ..self }
    }

    /// Sets [`owner`](Self::owner).
    #[must_use]
    pub fn with_owner(self, owner: Entity) -> Self {
        Self { owner: Some(owner), ..self }
    }

    /// Sets [`filter`](Self::filter).
    #[must_use]
    pub fn with_filter(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }

    /// Sets [`max_hits`](Self::max_hits).
    #[must_use]
    pub fn with_max_hits(self, max_hits: u32) -> Self {
        Self { max_hits, ..self }
    }

    /// The body that it is stuck to. For a mine, ask its [`MineState`](crate::MineState).
    pub fn host(&self) -> Option<Entity> {
        self.state.perch().map(|perch| perch.host)
    }

    /// How many hits it has made.
    pub fn hits(&self) -> u32 {
        self.state.hits
    }

    /// Finds the first field that cannot be simulated.
    #[inline(always)]
    pub fn validate(&self) -> Result<(), Invalid> {
        invalid::vector("velocity", self.velocity)?;
        invalid::non_negative("radius", self.radius)?;
        invalid::non_negative("mass", self.mass)?;
        invalid::finite("gravity_scale", self.gravity_scale)?;
        invalid::non_negative("drag", self.drag)?;
        invalid::limit("lifetime", self.lifetime)?;
        if self.max_hits == 0 {
            return Err(Invalid::new("max_hits", "is 0, but must be at least 1"));
        }
        match self.on_hit {
            OnHit::Ricochet { restitution } => {
                invalid::within("restitution", restitution, 0.0, 1.0)
            }
            OnHit::Pierce { retain } => invalid::within("retain", retain, 0.0, 1.0),
            OnHit::Destroy | OnHit::Stick => Ok(()),
        }
    }
}
