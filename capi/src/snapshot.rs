//! Snapshots, in memory and as bytes.

use std::mem::MaybeUninit;

use limpet2d::Snapshot;

use crate::memory;
use crate::status::*;
use crate::world::*;

/// A copy of a world. It can be restored any number of times, into any world.
pub struct L2dSnapshot(Snapshot);

/// Copies the world. Free the copy with `l2d_snapshot_free`.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_snapshot_new(
    world: Option<&mut L2dWorld>,
    out: Option<&mut MaybeUninit<*mut L2dSnapshot>>,
) -> L2dStatus {
    reading(world, |engine| {
        let out = out.ok_or_else(|| Failure::null("out"))?;
        let snapshot = engine.simulation.snapshot(&engine.world)?;
        out.write(Box::into_raw(Box::new(L2dSnapshot(snapshot))));
        Ok(())
    })
}

/// Frees `*snapshot` and sets it to null. Null is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_snapshot_free(snapshot: Option<&mut Option<Box<L2dSnapshot>>>) {
    drop(snapshot.and_then(Option::take));
}

/// Puts the world back as it was. Entities, events and hashes then go on exactly as they did.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_restore(
    world: Option<&mut L2dWorld>,
    snapshot: Option<&L2dSnapshot>,
) -> L2dStatus {
    writing(world, |engine| {
        let snapshot = snapshot.ok_or_else(|| Failure::null("snapshot"))?;
        engine.simulation.owned()?.restore(&mut engine.world, &snapshot.0);
        Ok(())
    })
}

/// Lists the bytes of a versioned snapshot file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_save(
    world: Option<&mut L2dWorld>,
    out: *mut u8,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> L2dStatus {
    reading(world, |engine| {
        let bytes = engine.simulation.save(&engine.world)?;
        // SAFETY: the crate's contract.
        unsafe { memory::list(bytes, out, capacity, count) }
    })
}

/// Restores what `l2d_save` wrote. Damage is caught, but not forgery: load only what you trust.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_load(
    world: Option<&mut L2dWorld>,
    bytes: *const u8,
    count: usize,
) -> L2dStatus {
    writing(world, |engine| {
        // SAFETY: the crate's contract.
        let bytes = unsafe { memory::slice("bytes", bytes, count) }?;
        Ok(engine.simulation.owned()?.load(&mut engine.world, bytes)?)
    })
}
