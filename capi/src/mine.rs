//! Sticky proximity mines, and blasts.

use std::mem::MaybeUninit;

use limpet2d::prelude::*;
use limpet2d_core::exhaustive::{Exhaustive, MinePhase};

use crate::memory;
use crate::projectile::L2dProjectile;
use crate::status::*;
use crate::values::*;
use crate::world::*;

/// How far a mine has got.
pub type L2dMinePhase = u32;
/// It has not stuck to anything.
pub const L2D_MINE_FLYING: L2dMinePhase = 0;
/// It waits out its arming delay.
pub const L2D_MINE_STUCK: L2dMinePhase = 1;
/// It watches for a target.
pub const L2D_MINE_ARMED: L2dMinePhase = 2;
/// Its fuse burns.
pub const L2D_MINE_TRIGGERED: L2dMinePhase = 3;

/// A sticky proximity mine. Its entity is removed when it blows up.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct L2dMine {
    /// Set by `l2d_mine_init`.
    pub size: usize,
    /// A body that it neither sticks to nor is triggered by, or `L2D_NO_ENTITY`.
    pub owner: L2dEntity,
    /// Read only: the body that it is stuck to.
    pub host: L2dEntity,
    /// It ignores bodies of this team, unless that is 0.
    pub team: u32,
    /// Seconds from sticking to being armed. 0.5 by default.
    pub arm_delay: f32,
    /// It triggers when a target's surface comes this near. 1.2 by default.
    pub trigger_radius: f32,
    /// The layers that targets are on. All by default.
    pub trigger_mask: u32,
    /// Seconds from trigger to blast.
    pub fuse: f32,
    /// How far the blast reaches. 1.8 by default.
    pub blast_radius: f32,
    /// What the blast gives a body at no distance, in N s. 1.33 by default.
    pub blast_impulse: f32,
    /// Read only: how far it has got.
    pub phase: L2dMinePhase,
    /// Bodies and projectiles collide with it once it is stuck.
    pub solid: bool,
    /// Static shapes block its trigger and its blast.
    pub occlusion: bool,
    /// Another blast that reaches its centre sets it off.
    pub chain: bool,
    /// A projectile's hit sets it off.
    pub shootable: bool,
}

impl memory::Growable for L2dMine {}

pub(crate) fn phase_of(mine: &MineState) -> L2dMinePhase {
    match mine.phase().exhaustive() {
        MinePhase::Stuck => L2D_MINE_STUCK,
        MinePhase::Armed => L2D_MINE_ARMED,
        MinePhase::Triggered => L2D_MINE_TRIGGERED,
        MinePhase::Flying => L2D_MINE_FLYING,
    }
}

impl L2dMine {
    fn of(mine: &MineState) -> Self {
        Self {
            size: size_of::<Self>(),
            owner: handle(mine.owner),
            host: handle(mine.host()),
            phase: phase_of(mine),
            team: mine.team,
            arm_delay: mine.arm_delay,
            trigger_radius: mine.trigger_radius,
            trigger_mask: mine.trigger_mask,
            fuse: mine.fuse,
            blast_radius: mine.blast_radius,
            blast_impulse: mine.blast_impulse,
            solid: mine.solid,
            occlusion: mine.occlusion,
            chain: mine.chain,
            shootable: mine.shootable,
        }
    }

    fn apply(self, engine: &Engine, mine: &mut MineState) -> Outcome {
        engine.refer("owner", self.owner, &mut mine.owner)?;
        mine.team = self.team;
        mine.arm_delay = self.arm_delay;
        mine.trigger_radius = self.trigger_radius;
        mine.trigger_mask = self.trigger_mask;
        mine.fuse = self.fuse;
        mine.blast_radius = self.blast_radius;
        mine.blast_impulse = self.blast_impulse;
        mine.solid = self.solid;
        mine.occlusion = self.occlusion;
        mine.chain = self.chain;
        mine.shootable = self.shootable;
        Ok(mine.validate()?)
    }

    pub(crate) fn build(self, engine: &Engine) -> Outcome<MineState> {
        let mut mine = MineState::default();
        self.apply(engine, &mut mine).map(|()| mine)
    }
}

/// Fills in the defaults. `size` is `sizeof *mine`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_mine_init(mine: *mut L2dMine, size: usize) -> L2dStatus {
    // SAFETY: the crate's contract.
    status_of(unsafe { memory::initialise("mine", mine, size, L2dMine::of(&MineState::default())) })
}

/// Adds a mine that flies as the projectile `casing`, or stays at `position` if that is null.
/// `out` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_mine_add(
    world: Option<&mut L2dWorld>,
    position: L2dVec2,
    mine: *const L2dMine,
    casing: *const L2dProjectile,
    out: Option<&mut MaybeUninit<L2dEntity>>,
) -> L2dStatus {
    writing(world, |engine| {
        // SAFETY: the crate's contract.
        let (mine, casing) =
            unsafe { (memory::read("mine", mine)?, memory::read_optional("casing", casing)?) };
        let (transform, mine) = (L2dPose { position, angle: 0.0 }.checked()?, mine.build(engine)?);
        match casing {
            Some(casing) => engine.spawn((transform, mine, casing.build(engine)?), out),
            None => engine.spawn((transform, mine), out),
        }
        Ok(())
    })
}

/// Reads a mine into `out`, which must have been initialised.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_mine_get(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
    out: *mut L2dMine,
) -> L2dStatus {
    reading(world, |engine| {
        let (_, mine) = engine.get::<MineState>("entity", entity)?;
        // SAFETY: the crate's contract.
        unsafe { memory::write("out", out, L2dMine::of(&mine)) }
    })
}

/// Changes a mine, or makes one of a body or a projectile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_mine_set(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
    mine: *const L2dMine,
) -> L2dStatus {
    writing(world, |engine| {
        // SAFETY: the crate's contract.
        let from = unsafe { memory::read("mine", mine) }?;
        let (found, _) = engine.get::<Transform>("entity", entity)?;
        let (_, mut mine) = engine.get("entity", entity).unwrap_or((found, MineState::default()));
        from.apply(engine, &mut mine)?;
        engine.world.insert_one(found, mine).map_err(|error| Failure::new(L2D_STALE, error))
    })
}

/// Sets a mine off in the next step, in any phase and without its fuse.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_mine_detonate(world: Option<&mut L2dWorld>, entity: L2dEntity) -> L2dStatus {
    writing(world, |engine| {
        engine.change::<MineState>(entity, |_, target| {
            target.detonate();
            Ok(())
        })
    })
}

/// Makes a mine let go of its host in the next step.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_mine_release(world: Option<&mut L2dWorld>, entity: L2dEntity) -> L2dStatus {
    writing(world, |engine| {
        engine.change::<MineState>(entity, |_, target| {
            target.release();
            Ok(())
        })
    })
}

/// Sets off a blast in the next step. A dynamic body at the distance d gets
/// `impulse * (1 - d / radius)` N s. With `occlusion`, static shapes block it.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_blast(
    world: Option<&mut L2dWorld>,
    center: L2dVec2,
    radius: f32,
    impulse: f32,
    occlusion: bool,
) -> L2dStatus {
    let mut blast = Blast::new(center.into(), radius, impulse);
    blast.occlusion = occlusion;
    writing(world, |engine| Ok(engine.simulation.blast(blast)?))
}
