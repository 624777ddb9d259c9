//! The parallel pass over mines. Most are [steady](super::steady) or in flight, and are taken in
//! groups. The rest are [tended](super::tend) one by one.

use fearless_simd::dispatch;
use hecs::{Entity, Without, World};
use limpet2d_collision::lanes::set_bits;
use limpet2d_core::internal::Internal;
use limpet2d_core::{MinePhase, MineState, Projectile, RigidBody, Transform};

use super::steady::Sorting;
use super::tend::{Mine, is_over};
use super::trigger::Lookout;
use crate::parallel::{Crew, Padded, Pages};
use crate::projectiles::{GROUP, Launcher, Log, Rank, Volley};

pub struct Patrol<'a> {
    pub launcher: &'a Launcher<'a>,
    pub lookout: &'a Lookout,
    /// Some body has been removed or has jumped since the last pass.
    pub upheaval: bool,
}

/// Rows of a rank that need the same thing done, waiting until there is a group of them.
struct Roll {
    rows: [u16; 2 * GROUP],
    count: usize,
}

impl Roll {
    const EMPTY: Self = Self { rows: [0; 2 * GROUP], count: 0 };

    #[inline(always)]
    fn push(&mut self, row: usize) {
        self.rows[self.count % (2 * GROUP)] = row as u16;
        self.count += 1;
    }

    /// Takes out a group of rows, or fewer once the `last` have been pushed.
    #[inline(always)]
    fn take(&mut self, last: bool) -> Option<([u16; GROUP], usize)> {
        let count = self.count.min(GROUP);
        if count == 0 || count < GROUP && !last {
            return None;
        }
        let rows = std::array::from_fn(|index| self.rows[index]);
        self.rows.copy_within(GROUP.., 0);
        self.count -= count;
        Some((rows, count))
    }
}

impl Patrol<'_> {
    pub fn tend_all(
        &self,
        crew: &Crew,
        world: &World,
        (logs, volleys): (&mut Pages<Log>, &mut Vec<Padded<Volley>>),
    ) {
        let is_thrown = |archetype: &&hecs::Archetype| {
            archetype.has::<MineState>() && !archetype.has::<RigidBody>()
        };
        for archetype in world.archetypes().filter(is_thrown) {
            Rank::scan(crew, (world, archetype), (logs, volleys), |rank, volley, log| {
                self.tend_rank(rank, volley, log)
            });
        }
        type Placed<'a> = Without<
            Without<(Entity, &'a mut Transform, &'a mut MineState), &'a Projectile>,
            &'a RigidBody,
        >;
        crew.scan::<Placed, _>((world, 2048), logs, |batch, log| {
            let mut idle = 0;
            for (entity, transform, mine) in batch {
                let sound = mine.validate().is_ok() && transform.validate().is_ok();
                if sound
                    && is_on_watch(mine)
                    && mine.state().grip.is_none()
                    && self.lookout.is_clear(transform.position, mine)
                {
                    idle += 1;
                    log.mines.chained |= mine.chain;
                } else {
                    Mine { entity, transform, mine, projectile: None, rigid: None }.tend(self, log);
                }
            }
            log.mines.demand.merge(self.lookout.demand_of(idle));
        });
        type Heavy<'a> = (
            Entity,
            &'a mut Transform,
            &'a mut MineState,
            Option<&'a mut Projectile>,
            &'a mut RigidBody,
        );
        crew.scan::<Heavy, _>((world, 256), logs, |batch, log| {
            for (entity, transform, mine, projectile, rigid) in batch {
                Mine { entity, transform, mine, projectile, rigid: Some(rigid) }.tend(self, log);
            }
        });
    }

    fn tend_rank(&self, rank: &mut Rank, volley: &mut Volley, log: &mut Log) {
        let (mut moving, mut flying) = (Roll::EMPTY, Roll::EMPTY);
        let (count, level) = (rank.mines.len(), self.launcher.sky.tuning.level);
        let dt = f64::from(self.launcher.sky.tuning.dt);
        for first in (0..count).step_by(GROUP) {
            let (last, all) =
                (first + GROUP >= count, u64::MAX >> (GROUP - GROUP.min(count - first)));
            let Sorting { mut steady, arming, still, idle, airborne } =
                dispatch!(level, simd => self.sort_out(simd, rank, first, log));
            for index in set_bits(steady & arming) {
                let mine = &mut rank.mines[first + index];
                let elapsed = mine.state().elapsed + dt;
                if is_over(elapsed, mine.arm_delay, dt) {
                    steady &= !(1 << index);
                } else {
                    mine.state_mut().elapsed = elapsed;
                }
            }
            if first == 0 && idle.count_ones() < 60 {
                rank.entities.load();
            }
            log.riders += steady.count_ones() as usize;
            log.mines.demand.merge(self.lookout.demand_of(idle.count_ones() as usize));
            set_bits(steady & !still).for_each(|index| moving.push(first + index));
            set_bits(airborne).for_each(|index| flying.push(first + index));
            for row in set_bits(still & !idle & !arming).map(|index| first + index) {
                rank.mine(row).watch(self, (true, 0.0), log);
            }
            for row in set_bits(all & !steady & !airborne).map(|index| first + index) {
                if rank.mine(row).tend(self, log) {
                    flying.push(row);
                }
            }
            while let Some((rows, count)) = moving.take(last) {
                let alert = dispatch!(level, simd => self.carry(simd, rank, (&rows, count), log));
                for row in set_bits(alert).map(|index| usize::from(rows[index])) {
                    if rank.mines[row].phase() == MinePhase::Armed {
                        rank.mine(row).watch(self, (false, 0.0), log);
                    }
                }
            }
            while let Some((rows, count)) = flying.take(last) {
                volley.launch((rank, &rows[..count]), false, self.launcher, log);
            }
        }
        volley.finish(rank, self.launcher, log);
        // Which list a mine was on depends on the radar, and the order of events must not.
        log.mines.events.sort_unstable_by_key(|event| (event.mine, event.kind as u8));
    }
}

/// Whether it is armed, and has been asked for nothing.
#[inline(always)]
fn is_on_watch(mine: &MineState) -> bool {
    let state = mine.state();
    (state.phase == MinePhase::Armed) & !state.detonate & !state.release
}

impl Rank<'_> {
    #[inline(always)]
    fn mine(&mut self, row: usize) -> Mine<'_> {
        let (transform, mine) = (&mut self.transforms[row], &mut self.mines[row]);
        Mine {
            entity: self.entities.get(row),
            transform,
            mine,
            projectile: Some(&mut self.projectiles[row]),
            rigid: None,
        }
    }
}
