//! What has changed about the bodies since the things that hold on to them last looked.

use limpet2d_collision::Aabb;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::engine::storage::SlotSet;

/// Further regions are merged into these, so that testing a rope against them stays quick.
const MAX_REGIONS: usize = 16;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Dirty {
    /// The slots of bodies that have gone, jumped or changed kind. For joints and ropes.
    pub moved: SlotSet,
    /// New solid parts, and whether any has gone. For the pivots of ropes.
    pub added: SlotSet,
    pub removed: bool,
    /// Any part has gone. For the projectiles that were inside it.
    pub retired: bool,
    /// A part that something is stuck to has gone. For riders.
    pub shed: bool,
    /// Round the solid parts that have come to rest. For the ropes' caches of corners.
    pub regions: SmallVec<[Aabb; MAX_REGIONS]>,
}

impl Dirty {
    pub fn add_region(&mut self, bounds: Aabb) {
        let growth = |region: &Aabb| region.union(bounds).girth() - region.girth();
        let full = self.regions.len() == MAX_REGIONS;
        match self.regions.iter_mut().min_by(|a, b| growth(a).total_cmp(&growth(b))) {
            Some(region) if full || growth(region) <= bounds.girth() => {
                *region = region.union(bounds)
            }
            _ => self.regions.push(bounds),
        }
    }

    /// Whether every body and solid part that was there is still where it was.
    pub fn is_clean(&self) -> bool {
        self.moved.len() == 0 && !self.removed
    }

    /// Once joints and ropes have been read.
    pub fn clear_edits(&mut self) {
        self.moved.clear();
        self.added.clear();
        (self.removed, self.retired) = (false, false);
    }
}
