//! Shots as plain data, batched by place. Walking the tree is most of the cost of an engine's own
//! world cast, so each batch shares one walk.

use limpet2d_benches::{Plan, Shot};
use rayon::prelude::*;

use super::surface::{Nearby, path_of};
use crate::engine::{Aabb, BoundingVolume, DT, Engine, Vec2};

/// Metres.
const BIN_SIZE: f32 = 8.0;

pub struct Flock {
    /// A square grid from the origin, a row at a time.
    bins: Vec<Vec<Shot>>,
    last_bins: Vec<Vec<Shot>>,
    side: usize,
    len: usize,
}

impl Flock {
    pub fn new(plan: &Plan, shots: &[Shot]) -> Self {
        let reach = plan.bodies.iter().map(|body| body.position.max_element()).fold(0.0, f32::max);
        let side = (reach / BIN_SIZE) as usize + 1;
        let empty = vec![Vec::new(); side * side];
        let mut flock = Self { bins: empty.clone(), last_bins: empty, side, len: shots.len() };
        flock.bins[0].extend_from_slice(shots);
        flock.rebin();
        flock
    }

    /// By the middle of the coming step's path.
    fn rebin(&mut self) {
        std::mem::swap(&mut self.bins, &mut self.last_bins);
        let last = Vec2::splat((self.side - 1) as f32);
        self.len = 0;
        for bin in &mut self.last_bins {
            self.len += bin.len();
            for shot in bin.drain(..) {
                let place = (shot.position + shot.velocity * (DT / 2.0)) * BIN_SIZE.recip();
                let place = place.min(last).as_uvec2();
                self.bins[place.y as usize * self.side + place.x as usize].push(shot);
            }
        }
    }

    /// In parallel, gives `fly` each shot, what lies in its way, and a log. It says whether the
    /// shot flies on.
    pub fn advance<Log: Default + Send>(
        &mut self,
        (engine, plan): (&impl Engine, &Plan),
        radius: f32,
        fly: impl Fn(&mut Shot, &Nearby, &mut Log) -> bool + Sync,
    ) -> Vec<Log> {
        if self.len == 0 {
            return Vec::new();
        }
        let rows = self.bins.par_chunks_mut(self.side).map_init(Nearby::default, |nearby, row| {
            let mut log = Log::default();
            for bin in row.iter_mut().filter(|bin| !bin.is_empty()) {
                let paths = bin.iter().map(|shot| path_of(shot, radius, DT));
                nearby.search(
                    paths.fold(Aabb::new_invalid(), |all, path| all.merged(&path)),
                    engine,
                    plan,
                );
                bin.retain_mut(|shot| fly(shot, nearby, &mut log));
            }
            log
        });
        let logs = rows.collect();
        self.rebin();
        logs
    }
}
