//! The grid that a crowd of projectiles flies through.

use fearless_simd::{Level, dispatch};
use glam::Vec2;
use smallvec::SmallVec;

use limpet2d_collision::{Aabb, CellGrid, Found, prefetch};

use super::targets::{TargetId, Targets};
use super::zones::Zones;
use crate::engine::bodies::Bodies;
use crate::engine::riders::Riders;
use crate::engine::store::Chunk;
use crate::engine::tuning::Tuning;
use crate::exec::Executor;

const SAMPLES: usize = 128;
const MIN_SAMPLES: usize = 4;
/// Fewer projectiles than this never pay for the grid.
const MIN_FLYING: usize = 128;

/// The most steps that a lasting grid is counted on to serve.
const MAX_LIFE: usize = 12;

/// For a crowd of projectiles it is laid in each step from the state alone, since it decides the
/// order of their hits. With only mines about, it is laid to last, and only rules things out.
#[derive(Debug, Default)]
pub struct Grid {
    /// Its ids are [`TargetId`]s.
    pub cell_grid: CellGrid,
    pub targets: Targets,
    pub zones: Zones,
    level: Option<Level>,
    /// How many steps it has served, if it is laid to last.
    age: Option<usize>,
    /// How many the last such one served.
    life: usize,
    surveyed: Option<(Aabb, f32)>,
}

impl Grid {
    /// Appends at least the parts that come within a margin of a line, if it can tell which.
    #[inline]
    pub fn along(&self, line: (Vec2, Vec2, f32), found: &mut Found) -> bool {
        self.level.filter(|_| self.cell_grid.is_on()).is_some_and(|level| {
            let add = |id| found.push(self.targets.get(TargetId(id)).part);
            let served = dispatch!(level, simd => self.cell_grid.along(simd, line, add));
            found.extend(self.zones.parts().filter(|_| served));
            served
        })
    }

    /// Whether projectiles that are not mines may fly through it as simple flights.
    pub fn is_fresh(&self) -> bool {
        self.age.is_none()
    }

    /// Drops what it knows of the bodies.
    pub fn forget(&mut self) {
        (self.age, self.life, self.surveyed) = (None, 0, None);
        self.targets.forget();
    }

    /// Lays it over where most projectiles are, if that pays.
    pub fn lay(
        &mut self,
        exec: &Executor,
        (chunks, riders): (&[Chunk], &Riders),
        bodies: &Bodies,
        tuning: &Tuning,
    ) {
        let count = |mines: bool| -> usize {
            chunks
                .iter()
                .filter(|chunk| chunk.mines.is_empty() != mines)
                .map(|chunk| chunk.projectiles.len())
                .sum()
        };
        let (lasting, total, stuck) =
            (count(false) < MIN_FLYING, count(false) + count(true), riders.table.len());
        if let Some(age) = self.age.take() {
            self.life = age;
            let wanted = lasting && total > stuck && age < 4 * MAX_LIFE;
            if wanted && self.targets.mend(&mut self.cell_grid, bodies, tuning) {
                self.age = Some(age + 1);
                return;
            }
        }
        self.cell_grid.turn_off();
        if total < stuck + if lasting { MIN_FLYING / 4 } else { MIN_FLYING } {
            return;
        }
        // The last few mines in flight are too few to be sampled.
        self.surveyed = survey(chunks, total, tuning).or(self.surveyed.filter(|_| lasting));
        let Some((sampled, reach)) = self.surveyed else { return };
        let flying = (total - stuck) * if lasting { self.life.clamp(1, MAX_LIFE) } else { 1 };
        let trees = [&bodies.parts.moving, &bodies.parts.resting];
        let built = trees[0].bounds().union(trees[1].bounds()).grown(reach);
        let area = Aabb { min: sampled.min.max(built.min), max: sampled.max.min(built.max) };
        // Every moving part is listed, wherever it is.
        if area.size().cmpgt(Vec2::ZERO).all() && bodies.parts.active.len() < 16 * flying {
            let boxes = trees.iter().map(|tree| tree.count_within(&area)).sum();
            self.cell_grid.lay_out(area, boxes, reach, flying);
        }
        if !self.cell_grid.is_on() {
            return;
        }
        (self.level, self.age) = (Some(tuning.level), lasting.then_some(1));
        self.targets.gather(exec, (self.cell_grid.bounds(), lasting), bodies);
        self.zones.choose(
            self.targets.sensors().filter(|_| !lasting),
            self.cell_grid.bounds(),
            bodies,
            tuning,
        );
        self.targets.withhold(|part| self.zones.parts().any(|zone| zone == part));
        let targets = &self.targets;
        exec.each(
            self.cell_grid.bands(),
            |band| dispatch!(tuning.level, simd => targets.fill(simd, band)),
        );
    }
}

/// From a sample of the projectiles in flight: where they are, and how far from its middle the step of
/// nearly any one reaches. `None` if they are too few.
fn survey(chunks: &[Chunk], total: usize, tuning: &Tuning) -> Option<(Aabb, f32)> {
    // They are picked by id, one from each block, since their rows depend on how the world is stored.
    let bits = total.div_ceil(SAMPLES).next_power_of_two().ilog2();
    let is_picked = |id: u32| (id ^ id >> bits) & ((1 << bits) - 1) == 0;
    let (mut area, mut reaches) = (Aabb::EMPTY, SmallVec::<[f32; 2 * SAMPLES]>::new());
    for Chunk { entities, transforms, projectiles, mines, .. } in
        chunks.iter().filter(|chunk| !chunk.projectiles.is_empty())
    {
        let mut rows = SmallVec::<[usize; 2 * SAMPLES]>::new();
        dispatch!(tuning.level, _simd => for (ids, first) in entities.ids().chunks(64).zip((0..).step_by(64)) {
          if ids.iter().fold(0, |picked, &id| picked | u32::from(is_picked(id))) != 0 {
            rows.extend((first..).zip(ids).filter(|(_, id)| is_picked(**id)).map(|(row, _)| row));
          }
        });
        for &row in &rows {
            prefetch(&projectiles[row], 2);
            prefetch(&transforms[row], 1);
            mines.get(row).inspect(|mine| prefetch(*mine, 2));
        }
        for row in rows {
            let (projectile, transform) = (&projectiles[row], &transforms[row]);
            let stuck = mines.get(row).map_or(projectile.host(), |mine| mine.host());
            if stuck.is_none() && projectile.validate().is_ok() && transform.validate().is_ok() {
                reaches.push(projectile.velocity.length() * tuning.dt * 0.5 + projectile.radius);
                area = area.union(Aabb::at(transform.position));
            }
        }
    }
    let (count, typical) = (reaches.len(), reaches.len() * 19 / 20);
    (count >= MIN_SAMPLES).then(|| {
        let reach =
            *reaches.select_nth_unstable_by(typical, f32::total_cmp).1 * 1.05 + tuning.speculative;
        (area.grown(area.girth() * 2.0 / count as f32 + reach), reach)
    })
}
