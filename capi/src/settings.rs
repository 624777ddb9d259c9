//! How a world steps.

use limpet2d::prelude::*;

use crate::memory;
use crate::status::*;
use crate::values::*;
use crate::world::*;

/// How a world steps.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct L2dSettings {
    /// Set by `l2d_settings_init`.
    pub size: usize,
    /// Length units per second squared. (0, -9.81) by default.
    pub gravity: L2dVec2,
    /// Steps per simulated second. 60 by default.
    pub hz: f32,
    /// Solver passes per step. 4 by default.
    pub substeps: u32,
    /// How many of your units make a metre. It scales tolerances, but not `gravity`.
    pub length_unit: f32,
    /// A faster dynamic body is slowed to this. Infinite by default.
    pub max_speed: f32,
    /// Whether still bodies stop being simulated. On by default.
    pub sleep: bool,
}

impl memory::Growable for L2dSettings {}

impl L2dSettings {
    fn of(settings: Settings) -> Self {
        let Settings { gravity, hz, substeps, length_unit, max_speed, sleep, .. } = settings;
        let (size, gravity) = (size_of::<Self>(), gravity.into());
        Self { size, gravity, hz, substeps, length_unit, max_speed, sleep }
    }
}

/// Fills in the defaults. `size` is `sizeof *settings`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_settings_init(settings: *mut L2dSettings, size: usize) -> L2dStatus {
    // SAFETY: the crate's contract.
    status_of(unsafe {
        memory::initialise("settings", settings, size, L2dSettings::of(Settings::default()))
    })
}

/// Reads the settings into `out`, which must have been initialised.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_settings_get(
    world: Option<&mut L2dWorld>,
    out: *mut L2dSettings,
) -> L2dStatus {
    reading(world, |engine| {
        // SAFETY: the crate's contract.
        unsafe { memory::write("out", out, L2dSettings::of(engine.simulation.settings())) }
    })
}

/// Changes the settings from the next step on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_settings_set(
    world: Option<&mut L2dWorld>,
    settings: *const L2dSettings,
) -> L2dStatus {
    writing(world, |engine| {
        // SAFETY: the crate's contract.
        let new = unsafe { memory::read("settings", settings) }?;
        let mut settings = engine
            .simulation
            .settings()
            .with_gravity(new.gravity.into())
            .with_hz(new.hz)
            .with_substeps(new.substeps)
            .with_max_speed(new.max_speed)
            .with_sleep(new.sleep);
        settings.length_unit = new.length_unit;
        Ok(engine.simulation.owned()?.set_settings(settings)?)
    })
}
