//! The world handle, and the guard that every call on it goes through.

use std::any::Any;
use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use limpet2d::Queries;
use limpet2d::hecs::{Component, DynamicBundle};
use limpet2d::prelude::*;

use crate::memory::{put, put_if_wanted};
use crate::pool::Workers;
use crate::status::*;
use crate::values::{L2D_NO_ENTITY, L2dEntity, handle};

const MAX_THREADS: u32 = 256;

pub(crate) struct Engine {
    pub simulation: Simulation,
    pub world: World,
    /// After `simulation`, which holds their pool, so that it is dropped later.
    workers: Workers,
}

impl Engine {
    pub fn find(&self, name: &str, handle: L2dEntity) -> Outcome<Entity> {
        if handle == L2D_NO_ENTITY {
            return Err(Failure::null(name));
        }
        Entity::from_bits(handle).filter(|&entity| self.world.contains(entity)).ok_or_else(|| {
            Failure::new(
                L2D_STALE,
                format_args!("`{name}` is {handle:#x}, which is not in the world"),
            )
        })
    }

    /// Finds an entity that has a `T`, and copies that.
    pub fn get<T: Component + Clone>(&self, name: &str, handle: L2dEntity) -> Outcome<(Entity, T)> {
        let entity = self.find(name, handle)?;
        let component = self.world.get::<&T>(entity).map_err(|_| {
            let kind = std::any::type_name::<T>().rsplit("::").next().unwrap_or_default();
            Failure::new(
                L2D_WRONG_KIND,
                format_args!("`{name}` is {handle:#x}, which has no {kind}"),
            )
        })?;
        Ok((entity, T::clone(&component)))
    }

    /// Changes a copy of a component, so that a failure leaves the real one as it was.
    pub fn change<T: Component + Clone>(
        &mut self,
        handle: L2dEntity,
        change: impl FnOnce(&Self, &mut T) -> Outcome,
    ) -> Outcome {
        let (entity, mut copy) = self.get::<T>("entity", handle)?;
        change(self, &mut copy)?;
        if let Ok(component) = self.world.query_one_mut::<&mut T>(entity) {
            *component = copy;
        }
        Ok(())
    }

    /// Points an optional field at an entity with a pose. What it already names may be gone, so
    /// that whatever was read can be written back.
    pub fn refer(&self, name: &str, new: L2dEntity, field: &mut Option<Entity>) -> Outcome {
        if new == L2D_NO_ENTITY {
            *field = None;
        } else if new != handle(*field) {
            *field = Some(self.get::<Transform>(name, new)?.0);
        }
        Ok(())
    }

    pub fn spawn(&mut self, bundle: impl DynamicBundle, out: Option<&mut MaybeUninit<L2dEntity>>) {
        put_if_wanted(out, handle(self.world.spawn(bundle)));
    }
}

self_cell::self_cell!(
    struct Surveyed {
        owner: Box<Engine>,
        #[not_covariant]
        dependent: Queries,
    }
);

/// Making `Queries` takes a pass over the bodies, so they are kept until something is written.
enum Held {
    Plain(Box<Engine>),
    Surveyed(Surveyed),
    /// A panic may have left the engine half changed.
    Lost,
}

/// A simulation with its entities.
pub struct L2dWorld {
    held: Held,
    message: CString,
    /// What the last list of events points into.
    pub(crate) fault_messages: Vec<CString>,
}

fn lost() -> Failure {
    Failure::new(L2D_PANIC, "the world was lost to an earlier fault in Limpet2D; free it")
}

impl L2dWorld {
    pub(crate) fn engine(&self) -> Outcome<&Engine> {
        match &self.held {
            Held::Plain(engine) => Ok(engine),
            Held::Surveyed(surveyed) => Ok(surveyed.borrow_owner()),
            Held::Lost => Err(lost()),
        }
    }

    fn take(&mut self) -> Outcome<Box<Engine>> {
        match std::mem::replace(&mut self.held, Held::Lost) {
            Held::Plain(engine) => Ok(engine),
            Held::Surveyed(surveyed) => Ok(surveyed.into_owner()),
            Held::Lost => Err(lost()),
        }
    }
}

pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

fn panic_failure(payload: &(dyn Any + Send)) -> Failure {
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    let text = formatted.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
    Failure::new(L2D_PANIC, format_args!("a fault in Limpet2D: {text}"))
}

/// Refuses a null world, stops a panic, and keeps the message of a failure.
pub(crate) fn guard(
    world: Option<&mut L2dWorld>,
    call: impl FnOnce(&mut L2dWorld) -> Outcome,
) -> L2dStatus {
    let Some(world) = world else { return L2D_NULL };
    let outcome = catch_unwind(AssertUnwindSafe(|| call(world))).unwrap_or_else(|payload| {
        _ = catch_unwind(AssertUnwindSafe(|| drop(world.take())));
        Err(panic_failure(&*payload))
    });
    if let Err(failure) = &outcome {
        world.message = c_string(&failure.message);
    }
    status_of(outcome)
}

pub(crate) fn reading(
    world: Option<&mut L2dWorld>,
    call: impl FnOnce(&Engine) -> Outcome,
) -> L2dStatus {
    guard(world, |world| call(world.engine()?))
}

pub(crate) fn writing(
    world: Option<&mut L2dWorld>,
    call: impl FnOnce(&mut Engine) -> Outcome,
) -> L2dStatus {
    guard(world, |world| {
        let mut engine = world.take()?;
        let outcome = call(&mut engine);
        world.held = Held::Plain(engine);
        outcome
    })
}

pub(crate) fn querying(
    world: Option<&mut L2dWorld>,
    call: impl FnOnce(&Engine, &Queries) -> Outcome,
) -> L2dStatus {
    guard(world, |world| {
        let surveyed = match std::mem::replace(&mut world.held, Held::Lost) {
            Held::Plain(engine) => {
                Surveyed::new(engine, |engine| engine.simulation.queries(&engine.world))
            }
            Held::Surveyed(surveyed) => surveyed,
            Held::Lost => return Err(lost()),
        };
        let outcome = surveyed.with_dependent(|engine, queries| call(engine, queries));
        world.held = Held::Surveyed(surveyed);
        outcome
    })
}

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn l2d_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Makes an empty world with the default settings, which runs on the calling thread alone.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_world_new(out: Option<&mut MaybeUninit<*mut L2dWorld>>) -> L2dStatus {
    let Some(out) = out else { return L2D_NULL };
    let made = catch_unwind(|| {
        let simulation = Simulation::default().with_threads(Threads::None);
        let held = Held::Plain(Box::new(Engine {
            simulation,
            world: World::new(),
            workers: Workers::default(),
        }));
        Box::new(L2dWorld { held, message: CString::default(), fault_messages: Vec::new() })
    });
    let world = out.write(made.map_or(std::ptr::null_mut(), Box::into_raw));
    if world.is_null() { L2D_PANIC } else { L2D_OK }
}

/// Frees `*world` and sets it to null, so that a later use is refused. Its threads have ended when
/// this returns. Null is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_world_free(world: Option<&mut Option<Box<L2dWorld>>>) {
    _ = catch_unwind(AssertUnwindSafe(|| drop(world.and_then(Option::take))));
}

/// Why the last call that failed on this world did so, in UTF-8. It is never null, and lasts until
/// the next failure or until the world is freed.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_error_message(world: Option<&L2dWorld>) -> *const c_char {
    world.map_or(c"`world` is null", |world| &world.message).as_ptr()
}

/// Gives the world its own pool of up to 256 threads. With 0 or 1 it runs on the calling thread.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_set_threads(world: Option<&mut L2dWorld>, count: u32) -> L2dStatus {
    writing(world, |engine| {
        if count > MAX_THREADS {
            let message = format!("`count` is {count}, but must be at most {MAX_THREADS}");
            return Err(Failure::new(L2D_INVALID, message));
        }
        let mut workers = Workers::default();
        let threads =
            workers.start(count as usize).map_err(|error| Failure::new(L2D_SYSTEM, error))?;
        engine.simulation.set_threads(threads);
        engine.workers = workers;
        Ok(())
    })
}

/// Takes one step.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_step(world: Option<&mut L2dWorld>) -> L2dStatus {
    writing(world, |engine| {
        engine.simulation.step(&mut engine.world);
        Ok(())
    })
}

/// Takes in the bodies and joints that were added or changed, without advancing time. A step does
/// this itself: call it after loading a large level, so that the first frame does not pay for it.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_prepare(world: Option<&mut L2dWorld>) -> L2dStatus {
    writing(world, |engine| {
        engine.simulation.prepare(&mut engine.world);
        Ok(())
    })
}

/// Takes as many steps as fit in a frame of `seconds`, up to `max_steps` (at least 1), and gathers
/// their events. Part of a step is carried over; time beyond the cap is dropped.
/// `steps` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_advance(
    world: Option<&mut L2dWorld>,
    seconds: f64,
    max_steps: u32,
    steps: Option<&mut MaybeUninit<u32>>,
) -> L2dStatus {
    writing(world, |engine| {
        let elapsed = Duration::try_from_secs_f64(seconds).map_err(|_| {
            Failure::new(
                L2D_INVALID,
                format_args!("`seconds` is {seconds:?}, which is no duration"),
            )
        })?;
        if max_steps == 0 {
            return Err(Failure::new(L2D_INVALID, "`max_steps` is 0, but must be at least 1"));
        }
        engine.simulation.set_max_catch_up(max_steps);
        put_if_wanted(steps, engine.simulation.advance(&mut engine.world, elapsed));
        Ok(())
    })
}

/// How many steps have been taken.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_step_count(
    world: Option<&mut L2dWorld>,
    out: Option<&mut MaybeUninit<u64>>,
) -> L2dStatus {
    reading(world, |engine| put("out", out, engine.simulation.steps()))
}

/// A hash of the simulated state. Runs that agree bit for bit have the same hash.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_hash(
    world: Option<&mut L2dWorld>,
    out: Option<&mut MaybeUninit<u64>>,
) -> L2dStatus {
    reading(world, |engine| put("out", out, engine.simulation.hash(&engine.world)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_loses_only_its_own_world() {
        let [mut broken, mut sound] = [(); 2].map(|()| {
            let mut out = MaybeUninit::uninit();
            assert_eq!(l2d_world_new(Some(&mut out)), L2D_OK);
            // SAFETY: it was just made from a box.
            unsafe { Box::from_raw(out.assume_init()) }
        });
        writing(Some(&mut broken), |engine| {
            engine.simulation.add_system(Stage::End, "faulty", |_| panic!("out of\0range"));
            Ok(())
        });
        assert_eq!(l2d_step(Some(&mut broken)), L2D_PANIC);
        assert_eq!(broken.message.to_str(), Ok("a fault in Limpet2D: out of\u{fffd}range"));
        assert_eq!(l2d_step(Some(&mut broken)), L2D_PANIC);
        assert_eq!(l2d_hash(Some(&mut broken), Some(&mut MaybeUninit::uninit())), L2D_PANIC);
        assert_eq!(l2d_step(Some(&mut sound)), L2D_OK);
    }
}
