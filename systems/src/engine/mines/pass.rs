//! The parallel pass over mines. Most are [steady](super::steady) or in flight, and are taken in
//! groups. The rest are [updated](super::update) one by one.

use fearless_simd::{Simd, dispatch};

use limpet2d_collision::lanes::set_bits;
use limpet2d_core::internal::Internal;
use limpet2d_core::{MinePhase, MineState};

use super::spatial_hash::Coverage;
use super::steady::{MineGroup, Senses, Sorting};
use super::trigger::{Demand, TargetIndex};
use super::update::{Mine, is_over};
use super::{MineLog, Output};
use crate::engine::projectiles::{FlightPass, GROUP, Outputs, Workspace, chunk_length};
use crate::engine::store::Chunk;
use crate::exec::{Executor, Page, Pages};

pub struct MinePass<'a> {
    pub flight_pass: &'a FlightPass<'a>,
    pub targets: &'a TargetIndex,
    /// As [`MineScratch::updated`](super::MineScratch::updated).
    pub updated: bool,
}

impl MinePass<'_> {
    pub fn update_all(
        &self,
        exec: &Executor,
        chunks: &mut [Chunk],
        Outputs { workspaces, logs }: &mut Outputs,
        mine_logs: &mut Pages<MineLog>,
    ) {
        for chunk in chunks.iter_mut().filter(|chunk| !chunk.mines.is_empty()) {
            let runs =
                chunk.runs(if chunk.rigids.is_empty() { chunk_length(chunk.len()) } else { 256 });
            let pages = mine_logs.open(runs.len());
            exec.each_into(
                runs.zip(pages),
                (logs, workspaces),
                |(mut chunk, mines), workspace, flights| {
                    mines.clear();
                    let log = &mut Output { flights, mines };
                    if chunk.rigids.is_empty() && !chunk.projectiles.is_empty() {
                        return self.update_chunk(&mut chunk, workspace, log);
                    }
                    for row in 0..chunk.len() {
                        let (mine, transform) = (&chunk.mines[row], &chunk.transforms[row]);
                        let placed = chunk.rigids.is_empty()
                            && mine.host().is_none()
                            && mine.validate().is_ok()
                            && transform.validate().is_ok();
                        if placed
                            && is_on_watch(mine)
                            && self.targets.is_clear(
                                transform.position,
                                mine,
                                &mut log.mines.demand,
                            )
                        {
                            log.mines.chained |= mine.chain;
                        } else {
                            chunk.mine(row).update(self, log);
                        }
                    }
                },
            );
        }
    }

    fn update_chunk(&self, chunk: &mut Chunk, workspace: &mut Workspace, log: &mut Output) {
        let (count, level) = (chunk.mines.len(), self.flight_pass.context.tuning.level);
        let (mut flying, mut waiting) = ([0; 2 * GROUP], 0);
        for first in (0..count).step_by(GROUP) {
            let all = u64::MAX >> (GROUP - GROUP.min(count - first));
            let Remaining { ready, alert, still, mut airborne, seen } = match chunk.group(first) {
                Some(mut group) => {
                    dispatch!(level, simd => self.update_group(simd, &mut group, log))
                }
                None => Remaining::default(),
            };
            set_bits(ready).for_each(|index| chunk.mine(first + index).count_down(self, log));
            for index in set_bits(alert) {
                chunk.mine(first + index).watch(self, (still >> index & 1 != 0, 0.0), log);
            }
            for index in set_bits(all & !seen) {
                airborne |= u64::from(chunk.mine(first + index).update(self, log)) << index;
            }
            for index in set_bits(airborne) {
                flying[waiting % (2 * GROUP)] = (first + index) as u16;
                waiting += 1;
            }
            while waiting >= GROUP || waiting > 0 && first + GROUP >= count {
                workspace.launch(
                    (chunk, &flying[..waiting.min(GROUP)]),
                    false,
                    self.flight_pass,
                    log.flights,
                );
                flying.copy_within(GROUP.., 0);
                waiting = waiting.saturating_sub(GROUP);
            }
        }
        workspace.finish(chunk, self.flight_pass, log.flights);
    }

    /// Does all that lanes can for the steady mines of a group.
    #[inline(always)]
    fn update_group<S: Simd>(&self, simd: S, group: &mut MineGroup, log: &mut Output) -> Remaining {
        let mut senses = Senses { reaches: [0.0; GROUP], hosts: [0; GROUP] };
        let Sorting { steady, arming, still, airborne, unserved, chained, team } =
            self.sort_out(simd, group, &mut senses);
        let dt = f64::from(self.flight_pass.context.tuning.dt);
        let mut ready = 0;
        for index in set_bits(steady & arming) {
            let mine = &mut group.mines[index % GROUP];
            let elapsed = mine.state().elapsed + dt;
            if is_over(elapsed, mine.arm_delay, dt) {
                ready |= 1 << index;
            } else {
                mine.state_mut().elapsed = elapsed;
            }
        }
        let swift = self.carry(simd, group, steady & !still, &mut senses);
        log.flights.riders += steady.count_ones() as usize;
        log.mines.chained |= chained;
        let (armed, unserved) = (steady & !arming, unserved | swift);
        let alert = armed & unserved
            | self.targets.find_alert(simd, (group.transforms, &senses), armed & !unserved);
        if let Some(first) = set_bits(armed & !unserved).next() {
            // One that is carried reaches furthest, so that is the one to stand for the rest.
            let sample = set_bits(armed & !unserved & !still).next().unwrap_or(first) % GROUP;
            let coverage = Coverage { reach: senses.reaches[sample], team };
            log.mines.demand.merge(Demand::of(coverage, (armed & !unserved).count_ones()));
        }
        Remaining { ready, alert, still, airborne, seen: steady | airborne }
    }
}

/// What lanes leave to be done, as a bit for each mine of a group.
#[derive(Default)]
struct Remaining {
    /// Its arming delay ends in this step.
    ready: u64,
    /// It must look for a target, and whether it stands still.
    alert: u64,
    still: u64,
    /// It must be flown.
    airborne: u64,
    /// It need not be updated on its own.
    seen: u64,
}

/// Whether it is armed, and has been asked for nothing.
#[inline(always)]
fn is_on_watch(mine: &MineState) -> bool {
    let state = mine.state();
    (state.phase == MinePhase::Armed) & !state.detonate & !state.release
}

impl Chunk<'_> {
    /// The group from the row `first` on, if that is a whole one.
    #[inline(always)]
    fn group(&mut self, first: usize) -> Option<MineGroup<'_>> {
        Some(MineGroup {
            entities: self.entities.skip(first),
            transforms: self.transforms[first..].first_chunk_mut()?,
            casings: self.projectiles[first..].first_chunk_mut()?,
            mines: self.mines[first..].first_chunk_mut()?,
        })
    }

    #[inline(always)]
    fn mine(&mut self, row: usize) -> Mine<'_> {
        let (transform, mine) = (&mut self.transforms[row], &mut self.mines[row]);
        Mine {
            entity: self.entities.get(row),
            transform,
            mine,
            projectile: self.projectiles.get_mut(row),
            rigid: self.rigids.get_mut(row),
            collider: self.colliders.get(row),
        }
    }
}
