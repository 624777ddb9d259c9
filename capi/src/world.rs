//! The world handle, and the guard that every call on it goes through.

use std::any::Any;
use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Duration;

use limpet2d::prelude::*;
use limpet2d::{Queries, SimulationView};

pub(crate) use crate::engine::Engine;
use crate::engine::Simulated;
use crate::memory::{put, put_if_wanted};
use crate::pool::Workers;
use crate::status::*;
use crate::values::L2dShapePoint;

const MAX_THREADS: u32 = 256;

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
    /// A call that may call back is under way.
    Busy,
    /// A panic may have left the engine half changed.
    Lost,
}

/// A simulation with its entities.
pub struct L2dWorld {
    held: Held,
    message: CString,
    /// What the last list of events points into.
    pub(crate) fault_messages: Vec<CString>,
    /// Those of the hits of the last query.
    pub(crate) found: Vec<L2dShapePoint>,
    /// It is the handle that a system is given.
    lent: bool,
}

impl Held {
    fn absence(&self) -> Failure {
        match self {
            Self::Busy => Failure::new(
                L2D_BUSY,
                "the world is in the middle of a call; a system must use the handle that it is given",
            ),
            _ => Failure::new(
                L2D_PANIC,
                "the world was lost to an earlier fault in Limpet2D; free it",
            ),
        }
    }
}

impl L2dWorld {
    fn new(simulation: Simulated, world: World) -> Box<Self> {
        let (lent, held) = (
            matches!(simulation, Simulated::Lent(_)),
            Held::Plain(Box::new(Engine::new(simulation, world))),
        );
        Box::new(Self {
            held,
            message: CString::default(),
            fault_messages: Vec::new(),
            found: Vec::new(),
            lent,
        })
    }

    /// Gives `system` a handle to a world that is being stepped.
    pub(crate) fn lend(
        view: SimulationView<'static>,
        world: &mut World,
        system: impl FnOnce(*mut Self),
    ) {
        let handle = Box::into_raw(Self::new(Simulated::Lent(view), std::mem::take(world)));
        system(handle);
        // SAFETY: it was made from a box, and `l2d_world_free` leaves it alone.
        let mut handle = unsafe { Box::from_raw(handle) };
        match handle.take() {
            Ok(engine) => *world = engine.world,
            Err(_) => resume_unwind(Box::new("it came in a call that a system made")),
        }
    }

    pub(crate) fn engine(&self) -> Outcome<&Engine> {
        match &self.held {
            Held::Plain(engine) => Ok(engine),
            Held::Surveyed(surveyed) => Ok(surveyed.borrow_owner()),
            absent => Err(absent.absence()),
        }
    }

    fn take(&mut self) -> Outcome<Box<Engine>> {
        self.engine()?;
        match std::mem::replace(&mut self.held, Held::Busy) {
            Held::Plain(engine) => Ok(engine),
            Held::Surveyed(surveyed) => Ok(surveyed.into_owner()),
            absent => Err(absent.absence()),
        }
    }

    /// Answers a query. One that is `stepped` does not look at what has changed since the last step.
    pub(crate) fn ask<R>(
        &mut self,
        stepped: bool,
        call: impl FnOnce(&Engine, &Queries) -> Outcome<R>,
    ) -> Outcome<R> {
        if !stepped && !matches!(self.held, Held::Surveyed(_)) {
            self.held = Held::Surveyed(Surveyed::new(self.take()?, |engine| {
                engine.simulation.queries(&engine.world)
            }));
        }
        match &self.held {
            Held::Surveyed(surveyed) if !stepped => {
                surveyed.with_dependent(|engine, queries| call(engine, queries))
            }
            _ => {
                self.engine().and_then(|engine| call(engine, &engine.simulation.stepped_queries()))
            }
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
        _ = catch_unwind(AssertUnwindSafe(|| drop(std::mem::replace(&mut world.held, Held::Lost))));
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
        L2dWorld::new(Simulated::Owned(Box::new(simulation)), World::new())
    });
    let world = out.write(made.map_or(std::ptr::null_mut(), Box::into_raw));
    if world.is_null() { L2D_PANIC } else { L2D_OK }
}

/// Frees `*world` and sets it to null, so that a later use is refused. Its threads have ended when
/// this returns. Null is ignored, and so is the handle that a system is given.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_world_free(world: Option<&mut Option<Box<L2dWorld>>>) {
    _ = catch_unwind(AssertUnwindSafe(|| {
        drop(world.and_then(|world| world.take_if(|world| !world.lent)))
    }));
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
        let (simulation, mut workers) = (engine.simulation.owned()?, Workers::default());
        let threads =
            workers.start(count as usize).map_err(|error| Failure::new(L2D_SYSTEM, error))?;
        simulation.set_threads(threads);
        engine.workers = workers;
        Ok(())
    })
}

/// Takes one step.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_step(world: Option<&mut L2dWorld>) -> L2dStatus {
    writing(world, |engine| {
        engine.simulation.owned()?.step(&mut engine.world);
        Ok(())
    })
}

/// Takes in the bodies and joints that were added or changed, without advancing time. A step does
/// this itself: call it after loading a large level, so that the first frame does not pay for it.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_prepare(world: Option<&mut L2dWorld>) -> L2dStatus {
    writing(world, |engine| {
        engine.simulation.owned()?.prepare(&mut engine.world);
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
        engine.simulation.owned()?.set_max_catch_up(max_steps);
        put_if_wanted(steps, engine.simulation.owned()?.advance(&mut engine.world, elapsed));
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
            engine
                .simulation
                .owned()?
                .add_system(Stage::End, "faulty", |_| panic!("out of\0range"));
            Ok(())
        });
        assert_eq!(l2d_step(Some(&mut broken)), L2D_PANIC);
        assert_eq!(broken.message.to_str(), Ok("a fault in Limpet2D: out of\u{fffd}range"));
        assert_eq!(l2d_step(Some(&mut broken)), L2D_PANIC);
        assert_eq!(l2d_hash(Some(&mut broken), Some(&mut MaybeUninit::uninit())), L2D_PANIC);
        assert_eq!(l2d_step(Some(&mut sound)), L2D_OK);
    }
}
