//! The user's systems, and the profile.

use std::ffi::{CStr, c_char, c_void};
use std::mem::MaybeUninit;

use limpet2d::SimulationView;
use limpet2d::prelude::*;

use crate::memory;
use crate::status::*;
use crate::world::*;

/// A point of the step at which a system can run.
pub type L2dStage = u32;
/// Before anything is read: the place to apply forces and input. There are no events yet.
pub const L2D_STAGE_START: L2dStage = 0;
/// Events are ready, and what was spent, blown up or broken is still there.
pub const L2D_STAGE_BEFORE_CLEANUP: L2dStage = 1;
/// After everything else.
pub const L2D_STAGE_END: L2dStage = 2;

/// A system. It must use the `world` that it is given, not your own pointer, and not keep that. Calls that
/// step, restore or set up the world return `L2D_BUSY`.
pub type L2dSystem = Option<unsafe extern "C" fn(world: *mut L2dWorld, user: *mut c_void)>;

/// One system's share of a step. It never grows.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct L2dSystemTime {
    /// UTF-8, ending in a zero.
    pub name: [c_char; 32],
    /// How long it took.
    pub seconds: f64,
    /// How many things it worked on.
    pub items: usize,
}

/// Runs `system` at `stage` of every step, after those added earlier, on the thread that calls the step.
/// `name` is UTF-8 of up to 31 bytes, for the profile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_system_add(
    world: Option<&mut L2dWorld>,
    stage: L2dStage,
    name: *const c_char,
    system: L2dSystem,
    user: *mut c_void,
) -> L2dStatus {
    writing(world, |engine| {
        let stage = match stage {
            L2D_STAGE_START => Stage::Start,
            L2D_STAGE_BEFORE_CLEANUP => Stage::BeforeCleanup,
            L2D_STAGE_END => Stage::End,
            other => return Err(Failure::unknown("stage", other)),
        };
        let (system, user) =
            (system.ok_or_else(|| Failure::null("system"))?, user.expose_provenance());
        // SAFETY: the crate's contract.
        let name = (!name.is_null())
            .then(|| unsafe { CStr::from_ptr(name) })
            .ok_or_else(|| Failure::null("name"))?;
        let name = name.to_str().ok().filter(|name| name.len() < 32).map(String::from);
        let name = name
            .ok_or_else(|| Failure::new(L2D_INVALID, "`name` must be UTF-8 of up to 31 bytes"))?;
        // SAFETY: the engine keeps the text, unchanged, for longer than the simulation.
        let lasting = unsafe { &*std::ptr::from_ref(name.as_str()) };
        engine.simulation.owned()?.add_system(stage, lasting, move |context| {
            // SAFETY: the handle that holds the view is dropped before this returns.
            let view = unsafe {
                std::mem::transmute::<SimulationView<'_>, SimulationView<'static>>(context.sim)
            };
            // SAFETY: the caller vouches for the function and its data.
            L2dWorld::lend(view, context.world, |world| unsafe {
                system(world, std::ptr::with_exposed_provenance_mut(user))
            });
        });
        engine.names.push(name);
        Ok(())
    })
}

/// Lists how long each system took in the last step, in the order that they first ran.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_profile(
    world: Option<&mut L2dWorld>,
    out: *mut L2dSystemTime,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> L2dStatus {
    reading(world, |engine| {
        let times = engine.simulation.profile().systems().iter().map(|system| {
            let mut name = [0; 32];
            name[..31]
                .iter_mut()
                .zip(system.name.bytes())
                .for_each(|(place, byte)| *place = byte as c_char);
            L2dSystemTime { name, seconds: system.time.as_secs_f64(), items: system.items }
        });
        // SAFETY: the crate's contract.
        unsafe { memory::list(times, out, capacity, count) }
    })
}

/// The seconds that the whole of the last step took, and those that only one thread could work on. Either
/// pointer may be null.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_profile_totals(
    world: Option<&mut L2dWorld>,
    total: Option<&mut MaybeUninit<f64>>,
    serial: Option<&mut MaybeUninit<f64>>,
) -> L2dStatus {
    reading(world, |engine| {
        memory::put_if_wanted(total, engine.simulation.profile().total().as_secs_f64());
        memory::put_if_wanted(serial, engine.simulation.profile().serial().as_secs_f64());
        Ok(())
    })
}
