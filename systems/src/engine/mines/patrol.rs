//! The parallel pass over mines. Most are [steady](super::steady) or in flight, and are taken in
//! groups. The rest are [tended](super::tend) one by one.

use fearless_simd::{Simd, dispatch};

use limpet2d_collision::lanes::set_bits;
use limpet2d_core::internal::Internal;
use limpet2d_core::{MinePhase, MineState};

use super::radar::Band;
use super::steady::{Group, Senses, Sorting};
use super::tend::{Mine, is_over};
use super::trigger::{Demand, Lookout};
use super::{MineLog, Output};
use crate::engine::projectiles::{Airfield, GROUP, Launcher, Volley, rank_length};
use crate::engine::store::Rank;
use crate::exec::{Crew, Page, Pages};

pub struct Patrol<'a> {
    pub launcher: &'a Launcher<'a>,
    pub lookout: &'a Lookout,
    /// As [`MineScratch::tended`](super::MineScratch::tended).
    pub tended: bool,
}

impl Patrol<'_> {
    pub fn tend_all(
        &self,
        crew: &Crew,
        ranks: &mut [Rank],
        Airfield { volleys, logs }: &mut Airfield,
        mine_logs: &mut Pages<MineLog>,
    ) {
        for rank in ranks.iter_mut().filter(|rank| !rank.mines.is_empty()) {
            let runs =
                rank.runs(if rank.rigids.is_empty() { rank_length(rank.len()) } else { 256 });
            let pages = mine_logs.open(runs.len());
            crew.each_into(
                runs.zip(pages),
                (logs, volleys),
                |(mut rank, mines), volley, flights| {
                    mines.clear();
                    let log = &mut Output { flights, mines };
                    if rank.rigids.is_empty() && !rank.projectiles.is_empty() {
                        return self.tend_rank(&mut rank, volley, log);
                    }
                    for row in 0..rank.len() {
                        let (mine, transform) = (&rank.mines[row], &rank.transforms[row]);
                        let placed = rank.rigids.is_empty()
                            && mine.host().is_none()
                            && mine.validate().is_ok()
                            && transform.validate().is_ok();
                        if placed
                            && is_on_watch(mine)
                            && self.lookout.is_clear(
                                transform.position,
                                mine,
                                &mut log.mines.demand,
                            )
                        {
                            log.mines.chained |= mine.chain;
                        } else {
                            rank.mine(row).tend(self, log);
                        }
                    }
                },
            );
        }
    }

    fn tend_rank(&self, rank: &mut Rank, volley: &mut Volley, log: &mut Output) {
        let (count, level) = (rank.mines.len(), self.launcher.sky.tuning.level);
        let (mut flying, mut waiting) = ([0; 2 * GROUP], 0);
        for first in (0..count).step_by(GROUP) {
            let all = u64::MAX >> (GROUP - GROUP.min(count - first));
            let Errands { alert, still, mut airborne, seen } = match rank.group(first) {
                Some(mut group) => dispatch!(level, simd => self.tend_group(simd, &mut group, log)),
                None => Errands::default(),
            };
            for index in set_bits(alert) {
                rank.mine(first + index).watch(self, (still >> index & 1 != 0, 0.0), log);
            }
            for index in set_bits(all & !seen) {
                airborne |= u64::from(rank.mine(first + index).tend(self, log)) << index;
            }
            for index in set_bits(airborne) {
                flying[waiting % (2 * GROUP)] = (first + index) as u16;
                waiting += 1;
            }
            while waiting >= GROUP || waiting > 0 && first + GROUP >= count {
                volley.launch(
                    (rank, &flying[..waiting.min(GROUP)]),
                    false,
                    self.launcher,
                    log.flights,
                );
                flying.copy_within(GROUP.., 0);
                waiting = waiting.saturating_sub(GROUP);
            }
        }
        volley.finish(rank, self.launcher, log.flights);
    }

    /// Does all that lanes can for the steady mines of a group.
    #[inline(always)]
    fn tend_group<S: Simd>(&self, simd: S, group: &mut Group, log: &mut Output) -> Errands {
        let mut senses = Senses { reaches: [0.0; GROUP], hosts: [0; GROUP] };
        let Sorting { mut steady, arming, still, airborne, unserved, chained, team } =
            self.sort_out(simd, group, &mut senses);
        let dt = f64::from(self.launcher.sky.tuning.dt);
        for index in set_bits(steady & arming) {
            let mine = &mut group.mines[index % GROUP];
            let elapsed = mine.state().elapsed + dt;
            if is_over(elapsed, mine.arm_delay, dt) {
                steady &= !(1 << index);
            } else {
                mine.state_mut().elapsed = elapsed;
            }
        }
        let swift = self.carry(simd, group, steady & !still, &mut senses);
        log.flights.riders += steady.count_ones() as usize;
        log.mines.chained |= chained;
        let (armed, unserved) = (steady & !arming, unserved | swift);
        let alert = armed & unserved
            | self.lookout.find_alert(simd, (group.transforms, &senses), armed & !unserved);
        if let Some(first) = set_bits(armed & !unserved).next() {
            // One that is carried reaches furthest, so that is the one to stand for the rest.
            let sample = set_bits(armed & !unserved & !still).next().unwrap_or(first) % GROUP;
            let band = Band { reach: senses.reaches[sample], team };
            log.mines.demand.merge(Demand::of(band, (armed & !unserved).count_ones()));
        }
        Errands { alert, still, airborne, seen: steady | airborne }
    }
}

/// What lanes leave to be done, as a bit for each mine of a group.
#[derive(Default)]
struct Errands {
    /// It must look for a target, and whether it stands still.
    alert: u64,
    still: u64,
    /// It must be flown.
    airborne: u64,
    /// It need not be tended on its own.
    seen: u64,
}

/// Whether it is armed, and has been asked for nothing.
#[inline(always)]
fn is_on_watch(mine: &MineState) -> bool {
    let state = mine.state();
    (state.phase == MinePhase::Armed) & !state.detonate & !state.release
}

impl Rank<'_> {
    /// The group from the row `first` on, if that is a whole one.
    #[inline(always)]
    fn group(&mut self, first: usize) -> Option<Group<'_>> {
        Some(Group {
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
