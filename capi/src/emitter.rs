//! Emitters.

use std::mem::MaybeUninit;

use limpet2d::prelude::*;

use crate::memory;
use crate::mine::L2dMine;
use crate::projectile::L2dProjectile;
use crate::status::*;
use crate::values::*;
use crate::world::*;

/// Fires projectiles or mines at a steady rate, from a point or a body.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct L2dEmitter {
    /// Set by `l2d_emitter_init`.
    pub size: usize,
    /// Where shots start.
    pub muzzle: L2dAnchor,
    /// Picks the sequence of angles and speeds.
    pub seed: u64,
    /// It stops once it has fired this many. `UINT64_MAX` by default.
    pub count: u64,
    /// Read only: how many it has fired.
    pub fired: u64,
    /// The middle of the fan of shots, in radians from the x axis of the body or the world.
    pub angle: f32,
    /// The whole width of the fan, in radians.
    pub spread: f32,
    /// The lowest speed of a shot, in m/s.
    pub min_speed: f32,
    /// The highest.
    pub max_speed: f32,
    /// How many times a second it fires, for up to a million shots. 0, the default, holds fire.
    pub rate: f32,
    /// How many shots it fires at a time, up to 65536. 1 by default.
    pub pellets: u64,
    /// Radians that the fan turns by after each firing.
    pub turn: f32,
    /// How many times it fires before each `pause`. 1 by default.
    pub burst: u32,
    /// Seconds that it waits after each burst, on top of the usual interval.
    pub pause: f32,
    /// Spaces the pellets evenly across the fan. Over a full turn, that makes a ring.
    pub even: bool,
}

impl memory::Growable for L2dEmitter {
    const EARLIER_SIZES: &[usize] = &[std::mem::offset_of!(Self, pellets)];
}

fn standard(shot: Projectile) -> Emitter {
    Emitter::new(Vec2::ZERO, 0.0, shot)
}

impl L2dEmitter {
    fn of(emitter: &Emitter) -> Self {
        let Emitter { seed, count, angle, spread, speed: [min_speed, max_speed], rate, .. } =
            *emitter;
        Self {
            size: size_of::<Self>(),
            muzzle: emitter.muzzle.into(),
            seed,
            count,
            fired: emitter.fired(),
            angle,
            spread,
            min_speed,
            max_speed,
            rate,
            pellets: emitter.pellets.into(),
            turn: emitter.turn,
            burst: emitter.burst,
            pause: emitter.pause,
            even: emitter.even,
        }
    }

    fn apply(self, engine: &Engine, emitter: &mut Emitter) -> Outcome {
        self.muzzle.apply("muzzle", engine, &mut emitter.muzzle)?;
        emitter.seed = self.seed;
        emitter.count = self.count;
        emitter.angle = self.angle;
        emitter.spread = self.spread;
        emitter.speed = [self.min_speed, self.max_speed];
        emitter.rate = self.rate;
        emitter.pellets = self.pellets.try_into().unwrap_or(u32::MAX);
        (emitter.turn, emitter.burst, emitter.pause, emitter.even) =
            (self.turn, self.burst, self.pause, self.even);
        Ok(emitter.validate()?)
    }
}

/// Fills in the defaults. `size` is `sizeof *emitter`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_emitter_init(emitter: *mut L2dEmitter, size: usize) -> L2dStatus {
    // SAFETY: the crate's contract.
    status_of(unsafe {
        memory::initialise(
            "emitter",
            emitter,
            size,
            L2dEmitter::of(&standard(Projectile::new(Vec2::ZERO))),
        )
    })
}

/// Adds an emitter of copies of `projectile`, whose velocity is ignored. They are mines unless
/// `mine` is null. `out` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_emitter_add(
    world: Option<&mut L2dWorld>,
    emitter: *const L2dEmitter,
    projectile: *const L2dProjectile,
    mine: *const L2dMine,
    out: Option<&mut MaybeUninit<L2dEntity>>,
) -> L2dStatus {
    writing(world, |engine| {
        // SAFETY: the crate's contract.
        let (from, shot, mine) = unsafe {
            (
                memory::read_over(
                    "emitter",
                    emitter,
                    L2dEmitter::of(&standard(Projectile::new(Vec2::ZERO))),
                )?,
                memory::read("projectile", projectile)?,
                memory::read_optional("mine", mine)?,
            )
        };
        let mut emitter = standard(shot.build(engine)?);
        emitter.mine = mine.map(|mine| mine.build(engine)).transpose()?;
        from.apply(engine, &mut emitter)?;
        engine.spawn((emitter,), out);
        Ok(())
    })
}

/// Reads an emitter into `out`, which must have been initialised.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_emitter_get(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
    out: *mut L2dEmitter,
) -> L2dStatus {
    reading(world, |engine| {
        let (_, emitter) = engine.get::<Emitter>("entity", entity)?;
        // SAFETY: the crate's contract.
        unsafe { memory::write("out", out, L2dEmitter::of(&emitter)) }
    })
}

/// Changes an emitter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_emitter_set(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
    emitter: *const L2dEmitter,
) -> L2dStatus {
    writing(world, |engine| {
        engine.change(entity, |engine, target| {
            // SAFETY: the crate's contract.
            unsafe { memory::read_over("emitter", emitter, L2dEmitter::of(target)) }?
                .apply(engine, target)
        })
    })
}
