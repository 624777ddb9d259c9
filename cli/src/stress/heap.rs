//! Counts the heap, to tell what each system holds.

use std::alloc::System;

use limpet2d_scene::Scene;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

use super::report::Report;

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

fn bytes_in_use() -> usize {
    let stats = HEAP.stats();
    stats.bytes_allocated.wrapping_sub(stats.bytes_deallocated)
}

/// Drops `scene` piece by piece, and notes what each piece gives back.
pub fn weigh(scene: Scene, report: &mut Report) {
    let held = scene.simulation.memory_by_system(bytes_in_use);
    for system in &mut report.systems {
        system.memory_bytes = held.iter().find(|(name, _)| *name == system.name).map(|held| held.1);
    }
    let before = bytes_in_use();
    drop(scene.world);
    report.world_memory_bytes = before.saturating_sub(bytes_in_use());
}
