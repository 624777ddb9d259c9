//! Snapshots of the recent past, within a budget of memory.

use std::collections::VecDeque;

use limpet2d::prelude::*;
use limpet2d::{Geometry, Snapshot, SnapshotError};
use limpet2d_scene::Scene;

const BUDGET_BYTES: usize = 256 << 20;
/// Snapshots are spaced so that the budget lasts about this long, which also bounds their cost.
const SECONDS: f32 = 15.0;
const MOST_PER_SECOND: f32 = 30.0;
/// Estimates of a snapshot's size. A shape brings its share of contacts and of the broad phase.
const BASE_BYTES: usize = 64 << 10;
const ENTITY_BYTES: usize = 256;
const SHAPE_BYTES: usize = 2048;
/// The pieces of a region that take as much, as few of them have contacts.
const PIECES_PER_SHAPE: usize = 4;

#[derive(Default)]
pub struct History {
    /// Each with its estimated size, the oldest first.
    snapshots: VecDeque<(Snapshot, usize)>,
    bytes: usize,
    next_step: u64,
}

impl History {
    /// Takes a snapshot, if one is due and fits.
    pub fn record(&mut self, scene: &Scene) -> Result<(), SnapshotError> {
        let (world, simulation) = (&scene.world, &scene.simulation);
        if simulation.steps() < self.next_step {
            return Ok(());
        }
        let weight = |shape: &Shape| match &shape.geometry {
            Geometry::Region(region) => {
                region.chunks().flat_map(|chunk| chunk.pieces()).count() / PIECES_PER_SHAPE + 1
            }
            _ => 1,
        };
        let shapes: usize =
            world.query::<&Collider>().iter().flat_map(Collider::shapes).map(weight).sum();
        let bytes = BASE_BYTES + world.len() as usize * ENTITY_BYTES + shapes * SHAPE_BYTES;
        let gap = (SECONDS * bytes as f32 / BUDGET_BYTES as f32).max(1.0 / MOST_PER_SECOND);
        self.next_step = simulation.steps() + (gap * simulation.settings().hz).round() as u64;
        if bytes > BUDGET_BYTES {
            return Ok(());
        }
        while self.bytes + bytes > BUDGET_BYTES
            && let Some((_, freed)) = self.snapshots.pop_front()
        {
            self.bytes -= freed;
        }
        self.snapshots.push_back((simulation.snapshot(world)?, bytes));
        self.bytes += bytes;
        Ok(())
    }

    /// Goes back to the latest snapshot that is not after `step`, or else to the oldest, and
    /// forgets the later ones.
    pub fn rewind(&mut self, scene: &mut Scene, step: u64) {
        while self.snapshots.len() > 1
            && let Some((_, freed)) = self.snapshots.pop_back_if(|(last, _)| last.steps() > step)
        {
            self.bytes -= freed;
        }
        if let Some((snapshot, _)) = self.snapshots.back()
            && snapshot.steps() < scene.simulation.steps()
        {
            scene.simulation.restore(&mut scene.world, snapshot);
            self.next_step = snapshot.steps() + 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_snapshots_make_room() {
        let mut scene = Scene::new(World::new(), Simulation::default());
        let mut history = History::default();
        for _ in 0..10_000 {
            history.record(&scene).unwrap();
            scene.step();
            assert!(history.snapshots.len() <= BUDGET_BYTES / BASE_BYTES);
        }
        history.rewind(&mut scene, 0);
        let reached = scene.simulation.steps();
        assert!(reached > 0 && 10_000 - reached >= 60 * SECONDS as u64, "{reached}");
    }
}
