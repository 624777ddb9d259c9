//! What can be added to a projectile or a mine.

use limpet2d::hecs::Component;
use limpet2d::prelude::*;
use limpet2d::{Ballistics, Crater, Explosive, MineTimer};

use crate::memory;
use crate::status::*;
use crate::values::*;
use crate::world::*;

/// The extras of a projectile or a mine, or of each that an emitter fires. By default there are none.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct L2dOrdnance {
    /// Set by `l2d_ordnance_init`.
    pub size: usize,
    /// Added to a projectile's gravity.
    pub acceleration: L2dVec2,
    /// For a ricochet.
    pub friction: f32,
    /// Unless this is 0, a projectile blows up where it is spent, and reaches this far.
    pub blast_radius: f32,
    /// What that gives a body at no distance, in N s.
    pub blast_impulse: f32,
    /// Seconds left until a mine goes off by itself. Infinite by default.
    pub timer: f32,
    /// Unless this is 0, the blast takes a disc of this radius from every destructible shape.
    pub crater: f32,
    /// Static shapes block the projectile's blast.
    pub blast_occlusion: bool,
    /// The timer does not count while the mine flies.
    pub timer_waits_to_stick: bool,
}

impl memory::Growable for L2dOrdnance {}

type Extras = (Option<Ballistics>, Option<Explosive>, Option<MineTimer>, Option<Crater>);

impl L2dOrdnance {
    fn of((ballistics, explosive, timer, crater): Extras) -> Self {
        let (ballistics, explosive) =
            (ballistics.unwrap_or_default(), explosive.unwrap_or(Explosive::new(0.0, 0.0)));
        let timer = timer.unwrap_or(MineTimer::new(f32::INFINITY));
        Self {
            size: size_of::<Self>(),
            acceleration: ballistics.acceleration.into(),
            friction: ballistics.friction,
            blast_radius: explosive.radius,
            blast_impulse: explosive.impulse,
            timer: timer.seconds,
            crater: crater.map_or(0.0, |crater| crater.radius),
            blast_occlusion: explosive.occlusion,
            timer_waits_to_stick: timer.waits_to_stick,
        }
    }

    pub(crate) fn build(self) -> Outcome<Extras> {
        let ballistics = Ballistics::default()
            .with_acceleration(self.acceleration.into())
            .with_friction(self.friction);
        let (mut explosive, mut timer) =
            (Explosive::new(self.blast_radius, self.blast_impulse), MineTimer::new(self.timer));
        (explosive.occlusion, timer.waits_to_stick) =
            (self.blast_occlusion, self.timer_waits_to_stick);
        ballistics.validate()?;
        explosive.validate().map_err(|error| error.within("blast"))?;
        timer.validate().map_err(|error| error.within("timer"))?;
        Crater::new(self.crater).validate().map_err(|error| error.within("crater"))?;
        Ok((
            (ballistics != Ballistics::default()).then_some(ballistics),
            (explosive.radius > 0.0).then_some(explosive),
            timer.seconds.is_finite().then_some(timer),
            (self.crater > 0.0).then_some(Crater::new(self.crater)),
        ))
    }
}

/// Fills in the defaults. `size` is `sizeof *ordnance`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_ordnance_init(ordnance: *mut L2dOrdnance, size: usize) -> L2dStatus {
    // SAFETY: the crate's contract.
    status_of(unsafe {
        memory::initialise("ordnance", ordnance, size, L2dOrdnance::of(Extras::default()))
    })
}

/// Reads the extras of a projectile, a mine or an emitter into `out`, which must have been initialised.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_ordnance_get(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
    out: *mut L2dOrdnance,
) -> L2dStatus {
    fn copy<T: Component + Clone>(engine: &Engine, entity: L2dEntity) -> Option<T> {
        engine.get("entity", entity).ok().map(|(_, component)| component)
    }
    reading(world, |engine| {
        let extras = match copy::<Emitter>(engine, entity) {
            Some(emitter) => (emitter.ballistics, emitter.explosive, emitter.timer, emitter.crater),
            None => {
                engine
                    .get::<MineState>("entity", entity)
                    .map(drop)
                    .or_else(|_| engine.get::<Projectile>("entity", entity).map(drop))?;
                (
                    copy(engine, entity),
                    copy(engine, entity),
                    copy(engine, entity),
                    copy(engine, entity),
                )
            }
        };
        // SAFETY: the crate's contract.
        unsafe { memory::write("out", out, L2dOrdnance::of(extras)) }
    })
}

/// Replaces the extras of a projectile, a mine or an emitter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_ordnance_set(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
    ordnance: *const L2dOrdnance,
) -> L2dStatus {
    fn replace<T: Component>(world: &mut World, entity: Entity, component: Option<T>) {
        match component {
            Some(component) => _ = world.insert_one(entity, component),
            None => _ = world.remove_one::<T>(entity),
        }
    }
    writing(world, |engine| {
        // SAFETY: the crate's contract.
        let (ballistics, explosive, timer, crater) =
            unsafe { memory::read("ordnance", ordnance) }?.build()?;
        let found = engine.find("entity", entity)?;
        if engine.world.satisfies::<&Emitter>(found) {
            return engine.change(entity, |_, emitter: &mut Emitter| {
                (emitter.ballistics, emitter.explosive, emitter.timer, emitter.crater) =
                    (ballistics, explosive, timer, crater);
                Ok(emitter.validate()?)
            });
        }
        if timer.is_some() || crater.is_some() && explosive.is_none() {
            engine.get::<MineState>("entity", entity)?;
        }
        if ballistics.is_some()
            || explosive.is_some()
            || !engine.world.satisfies::<&MineState>(found)
        {
            engine.get::<Projectile>("entity", entity)?;
        }
        replace(&mut engine.world, found, ballistics);
        replace(&mut engine.world, found, explosive);
        replace(&mut engine.world, found, timer);
        replace(&mut engine.world, found, crater);
        Ok(())
    })
}
