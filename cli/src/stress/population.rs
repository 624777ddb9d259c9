//! How many of each thing a stress run holds.

use std::fmt;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Population {
    pub mines: u32,
    pub projectiles: u32,
    pub ropes: u32,
    pub bodies: u32,
}

impl From<[u32; 4]> for Population {
    fn from([mines, projectiles, ropes, bodies]: [u32; 4]) -> Self {
        Self { mines, projectiles, ropes, bodies }
    }
}

impl Population {
    const NAMES: [&str; 4] = ["mines", "projectiles", "ropes", "bodies"];
    pub const DEFAULT: Self = Self { mines: 2000, projectiles: 10_000, ropes: 200, bodies: 1000 };
    /// These keep the arena within 5 km of the origin, where an `f32` resolves 0.5 mm.
    pub const LIMIT: Self =
        Self { mines: 2_000_000, projectiles: 10_000_000, ropes: 500_000, bodies: 1_000_000 };

    pub fn counts(&self) -> [u32; 4] {
        [self.mines, self.projectiles, self.ropes, self.bodies]
    }

    pub fn total(&self) -> u64 {
        self.counts().into_iter().map(u64::from).sum()
    }

    pub fn times(&self, factor: f64) -> Self {
        self.counts().map(|count| (f64::from(count) * factor).round() as u32).into()
    }

    /// The largest factor that keeps it within the limits.
    pub fn headroom(&self) -> f64 {
        let pairs = Self::LIMIT.counts().into_iter().zip(self.counts());
        pairs.map(|(limit, count)| f64::from(limit) / f64::from(count)).fold(f64::MAX, f64::min)
    }

    pub fn validate(&self) -> Result<()> {
        let limits = Self::NAMES.into_iter().zip(Self::LIMIT.counts());
        for ((name, limit), count) in limits.zip(self.counts()) {
            ensure!(count <= limit, "a run would have {count} {name}, and the limit is {limit}");
        }

        Ok(())
    }
}

impl fmt::Display for Population {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let present = Self::NAMES.into_iter().zip(self.counts()).filter(|(_, count)| *count > 0);
        let parts: Vec<_> = present.map(|(name, count)| format!("{count} {name}")).collect();
        if parts.is_empty() { f.write_str("nothing added") } else { f.write_str(&parts.join(", ")) }
    }
}
