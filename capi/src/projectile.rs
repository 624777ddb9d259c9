//! Swept projectiles.

use std::mem::MaybeUninit;

use limpet2d::prelude::*;
use limpet2d_core::exhaustive::{self, Exhaustive};

use crate::memory;
use crate::status::*;
use crate::values::*;
use crate::world::*;

/// What a projectile does when it hits a solid shape.
pub type L2dOnHit = u32;
/// Gives its momentum to the body, and is removed.
pub const L2D_ON_HIT_DESTROY: L2dOnHit = 0;
/// Gives its momentum to the body, and rides on it.
pub const L2D_ON_HIT_STICK: L2dOnHit = 1;
/// Bounces with `restitution`.
pub const L2D_ON_HIT_RICOCHET: L2dOnHit = 2;
/// Passes through, and keeps the share `retain` of its speed.
pub const L2D_ON_HIT_PIERCE: L2dOnHit = 3;

/// A disc that is swept along its whole path, so that it never tunnels.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct L2dProjectile {
    /// Set by `l2d_projectile_init`.
    pub size: usize,
    /// A body that it never hits, or `L2D_NO_ENTITY`.
    pub owner: L2dEntity,
    /// Read only: the body that it is stuck to. For a mine, see `L2dMine`.
    pub host: L2dEntity,
    /// m/s.
    pub velocity: L2dVec2,
    /// 0 makes it a ray.
    pub radius: f32,
    /// Kilograms.
    pub mass: f32,
    /// Multiplies gravity.
    pub gravity_scale: f32,
    /// Quadratic drag, per metre.
    pub drag: f32,
    /// Seconds left until it is removed. Infinite by default.
    pub lifetime: f32,
    /// The layers that it is on, one to a bit. 1 by default.
    pub layers: u32,
    /// The layers that it meets. All by default.
    pub mask: u32,
    /// What it does at a hit. A mine always sticks.
    pub on_hit: L2dOnHit,
    /// For a ricochet, from 0 to 1. 1 by default.
    pub restitution: f32,
    /// For piercing, from 0 to 1. 1 by default.
    pub retain: f32,
    /// It is removed at this hit. `UINT32_MAX`, the default, is no limit.
    pub max_hits: u32,
    /// Read only: how many hits it has made.
    pub hits: u32,
    /// Two projectiles that both set this destroy each other when they meet.
    pub intercept: bool,
}

impl memory::Growable for L2dProjectile {}

impl L2dProjectile {
    fn of(shot: &Projectile) -> Self {
        let Projectile { radius, mass, gravity_scale, drag, lifetime, max_hits, intercept, .. } =
            *shot;
        let (on_hit, restitution, retain) = match shot.on_hit.exhaustive() {
            exhaustive::OnHit::Destroy => (L2D_ON_HIT_DESTROY, 1.0, 1.0),
            exhaustive::OnHit::Stick => (L2D_ON_HIT_STICK, 1.0, 1.0),
            exhaustive::OnHit::Ricochet { restitution } => (L2D_ON_HIT_RICOCHET, restitution, 1.0),
            exhaustive::OnHit::Pierce { retain } => (L2D_ON_HIT_PIERCE, 1.0, retain),
        };
        Self {
            size: size_of::<Self>(),
            owner: handle(shot.owner),
            host: handle(shot.host()),
            velocity: shot.velocity.into(),
            radius,
            mass,
            gravity_scale,
            drag,
            lifetime,
            layers: shot.filter.layers,
            mask: shot.filter.mask,
            on_hit,
            restitution,
            retain,
            max_hits,
            hits: shot.hits(),
            intercept,
        }
    }

    fn apply(self, engine: &Engine, shot: &mut Projectile) -> Outcome {
        engine.refer("owner", self.owner, &mut shot.owner)?;
        shot.velocity = self.velocity.into();
        shot.radius = self.radius;
        shot.mass = self.mass;
        shot.gravity_scale = self.gravity_scale;
        shot.drag = self.drag;
        shot.lifetime = self.lifetime;
        shot.filter = Filter::new(self.layers, self.mask);
        shot.max_hits = self.max_hits;
        shot.intercept = self.intercept;
        shot.on_hit = match self.on_hit {
            L2D_ON_HIT_DESTROY => OnHit::Destroy,
            L2D_ON_HIT_STICK => OnHit::Stick,
            L2D_ON_HIT_RICOCHET => OnHit::Ricochet { restitution: self.restitution },
            L2D_ON_HIT_PIERCE => OnHit::Pierce { retain: self.retain },
            other => return Err(Failure::unknown("on_hit", other)),
        };
        Ok(shot.validate()?)
    }

    pub(crate) fn build(self, engine: &Engine) -> Outcome<Projectile> {
        let mut shot = Projectile::new(Vec2::ZERO);
        self.apply(engine, &mut shot).map(|()| shot)
    }
}

/// Fills in a bullet of 10 g with a radius of 2 cm. `size` is `sizeof *projectile`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_projectile_init(
    projectile: *mut L2dProjectile,
    size: usize,
) -> L2dStatus {
    // SAFETY: the crate's contract.
    status_of(unsafe {
        memory::initialise(
            "projectile",
            projectile,
            size,
            L2dProjectile::of(&Projectile::new(Vec2::ZERO)),
        )
    })
}

/// Fills in a mine's casing, of 100 g with a radius of 12 cm. `size` is `sizeof *projectile`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_projectile_init_casing(
    projectile: *mut L2dProjectile,
    size: usize,
) -> L2dStatus {
    // SAFETY: the crate's contract.
    status_of(unsafe {
        memory::initialise(
            "projectile",
            projectile,
            size,
            L2dProjectile::of(&Projectile::mine(Vec2::ZERO)),
        )
    })
}

/// Fires a projectile from `position`. `out` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_projectile_add(
    world: Option<&mut L2dWorld>,
    position: L2dVec2,
    projectile: *const L2dProjectile,
    out: Option<&mut MaybeUninit<L2dEntity>>,
) -> L2dStatus {
    writing(world, |engine| {
        // SAFETY: the crate's contract.
        let shot = unsafe { memory::read("projectile", projectile) }?.build(engine)?;
        engine.spawn((L2dPose { position, angle: 0.0 }.checked()?, shot), out);
        Ok(())
    })
}

/// Reads a projectile into `out`, which must have been initialised.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_projectile_get(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
    out: *mut L2dProjectile,
) -> L2dStatus {
    reading(world, |engine| {
        let (_, projectile) = engine.get::<Projectile>("entity", entity)?;
        // SAFETY: the crate's contract.
        unsafe { memory::write("out", out, L2dProjectile::of(&projectile)) }
    })
}

/// Changes a projectile. A new velocity frees one that is stuck.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_projectile_set(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
    projectile: *const L2dProjectile,
) -> L2dStatus {
    writing(world, |engine| {
        // SAFETY: the crate's contract.
        let projectile = unsafe { memory::read("projectile", projectile) }?;
        engine.change(entity, |engine, target| projectile.apply(engine, target))
    })
}
