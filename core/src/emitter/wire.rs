//! The `serde` form of an emitter.
//!
//! Formats that go by position cannot tell that a field is missing. So the fields stay as they were
//! released, and later ones travel in a variant of its projectile's `on_hit` that is used only when one is set.

use glam::Vec2;
use hecs::Entity;
use serde::{Deserialize, Serialize};

use crate::internal::{EmitterState, ProjectileState};
use crate::{Anchor, Ballistics, Crater, Explosive, Filter, MineState, MineTimer};

#[derive(Serialize, Deserialize)]
enum OnHit {
    Destroy,
    Stick,
    Ricochet { restitution: f32 },
    Pierce { retain: f32 },
    With(crate::OnHit, Later),
}

#[derive(Serialize, Deserialize)]
struct Projectile {
    velocity: Vec2,
    radius: f32,
    mass: f32,
    gravity_scale: f32,
    drag: f32,
    lifetime: f32,
    max_hits: u32,
    owner: Option<Entity>,
    filter: Filter,
    on_hit: OnHit,
    intercept: bool,
    state: ProjectileState,
}

#[derive(Serialize, Deserialize)]
pub struct Emitter {
    muzzle: Anchor,
    angle: f32,
    spread: f32,
    speed: [f32; 2],
    rate: f32,
    seed: u64,
    count: u64,
    projectile: Projectile,
    mine: Option<MineState>,
    state: EmitterState,
}

macro_rules! wire {
    ($($field:ident)+; $($shot:ident)+; $($later:ident: $type:ty = $unset:expr),+) => {
        #[derive(PartialEq, Serialize, Deserialize)]
        struct Later {
            $($later: $type),+
        }

        const UNSET: Later = Later { $($later: $unset),+ };

        impl From<super::Emitter> for Emitter {
            fn from(super::Emitter { projectile, $($field,)+ $($later),+ }: super::Emitter) -> Self {
                let later = Later { $($later),+ };
                let on_hit = match projectile.on_hit {
                    on_hit if later != UNSET => OnHit::With(on_hit, later),
                    crate::OnHit::Destroy => OnHit::Destroy,
                    crate::OnHit::Stick => OnHit::Stick,
                    crate::OnHit::Ricochet { restitution } => OnHit::Ricochet { restitution },
                    crate::OnHit::Pierce { retain } => OnHit::Pierce { retain },
                };
                Self { projectile: Projectile { on_hit, $($shot: projectile.$shot),+ }, $($field),+ }
            }
        }

        impl From<Emitter> for super::Emitter {
            fn from(Emitter { projectile, $($field),+ }: Emitter) -> Self {
                let (on_hit, Later { $($later),+ }) = match projectile.on_hit {
                    OnHit::With(on_hit, later) => (on_hit, later),
                    OnHit::Destroy => (crate::OnHit::Destroy, UNSET),
                    OnHit::Stick => (crate::OnHit::Stick, UNSET),
                    OnHit::Ricochet { restitution } => (crate::OnHit::Ricochet { restitution }, UNSET),
                    OnHit::Pierce { retain } => (crate::OnHit::Pierce { retain }, UNSET),
                };
                let projectile = crate::Projectile { on_hit, $($shot: projectile.$shot),+ };
                Self { projectile, $($field,)+ $($later),+ }
            }
        }
    };
}

wire! {
    muzzle angle spread speed rate seed count mine state;
    velocity radius mass gravity_scale drag lifetime max_hits owner filter intercept state;
    pellets: u32 = 1, even: bool = false, turn: f32 = 0.0, burst: u32 = 1, pause: f32 = 0.0,
    explosive: Option<Explosive> = None, ballistics: Option<Ballistics> = None, timer: Option<MineTimer> = None,
    crater: Option<Crater> = None
}
