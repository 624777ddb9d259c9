//! Limits on what the maps of one scene may ask for, all together.

use crate::SceneError;
use crate::build::Built;

pub const MAX_BYTES: u64 = 256 << 20;

pub struct Allowance {
    limit: u64,
    spent: u64,
    unit: &'static str,
}

impl Allowance {
    pub fn spent(&self) -> u64 {
        self.spent
    }

    pub fn spend(&mut self, amount: u64) -> Built<()> {
        self.spent = self.spent.saturating_add(amount);
        if self.spent <= self.limit {
            return Ok(());
        }
        Err(SceneError::new("", format!("goes past the limit of {} {}", self.limit, self.unit)))
    }
}

pub struct Budget {
    pub files: Allowance,
    /// A template counts at each use, since it is copied.
    pub bytes: Allowance,
    pub tiles: Allowance,
    pub cells: Allowance,
    /// Each point of a polygon or a chain counts as one.
    pub shapes: Allowance,
}

impl Default for Budget {
    fn default() -> Self {
        let allow = |limit, unit| Allowance { limit, spent: 0, unit };
        Self {
            files: allow(10_000, "files"),
            bytes: allow(MAX_BYTES, "bytes of maps, tilesets and templates"),
            tiles: allow(1_000_000, "tiles in tilesets"),
            cells: allow(1 << 25, "cells in tile layers"),
            shapes: allow(4_000_000, "shapes and their points"),
        }
    }
}
