//! Mines: they fly as projectiles or bodies, ride on what they hit, watch for targets, and blow up.

mod blast;
mod pass;
mod spatial_hash;
mod steady;
mod stick;
mod trigger;
mod update;

use hecs::Entity;
use limpet2d_core::{Blast, MineEventKind};
pub use pass::MinePass;

pub use trigger::{Demand, TargetIndex};

use crate::engine::events::{BlastHit, Explosion, MineEvent};
use crate::engine::projectiles::{Commands, Log};

use crate::exec::{Executor, Page, Pages};

/// What one task's mines leave to be done.
#[derive(Debug, Default)]
pub struct MineLog {
    events: Vec<MineEvent>,
    due: Vec<Entity>,

    /// Some mine can be set off by another.
    chained: bool,
    demand: Demand,
}

impl Page for MineLog {
    fn clear(&mut self) {
        Page::clear(&mut self.events);
        Page::clear(&mut self.due);

        (self.chained, self.demand) = (false, Demand::default());
    }
}

/// Where one task writes.
struct Output<'a> {
    flights: &'a mut Log,
    mines: &'a mut MineLog,
}

/// Memory that the mine systems reuse from step to step.
#[derive(Default)]
pub struct MineScratch {
    pub targets: TargetIndex,
    /// That of the last step.
    pub demand: Demand,
    /// The mines were updated in the last step, so those on still hosts are in place.
    pub updated: bool,
    pub logs: Pages<MineLog>,
    /// Mines that go off in this step.
    pub due: Vec<Entity>,

    explosions: Vec<Explosion>,
    victims: Pages<Vec<(u32, BlastHit)>>,
    chain: blast::Chain,
}

impl MineScratch {
    /// Drops what it knows of the last step.
    pub fn forget(&mut self) {
        (self.demand, self.updated) = (Demand::default(), false);
    }
}

impl Commands<'_> {
    /// Passes on the mines' events. It comes before landings, so that a release is reported first.
    pub fn announce_mines(&mut self, scratch: &mut MineScratch) {
        let events = &mut self.report.events.mines;
        scratch.logs.iter_mut().for_each(|log| events.append(&mut log.events));
        events.sort_unstable_by_key(|event| (event.mine.id(), event.kind as u8));
    }

    /// Sets off every blast of this step.
    pub fn blow_up(
        &mut self,
        exec: &Executor,
        ordered: &mut Vec<Blast>,
        scratch: &mut MineScratch,
    ) {
        let MineScratch { demand, logs, due, explosions, .. } = scratch;
        let mut chained = false;
        *demand = Demand::default();
        for log in logs.iter_mut() {
            due.append(&mut log.due);
            demand.merge(log.demand);
            chained |= log.chained;
        }

        due.sort_unstable();
        due.dedup();
        explosions.extend(ordered.drain(..).map(|blast| Explosion {
            mine: None,
            projectile: None,
            blast,
        }));
        explosions.extend(self.report.events.spent.iter().filter_map(|spent| {
            let blast = self.store.explosive(spent.projectile)?.blast_at(spent.position);
            blast.validate().is_ok().then_some(Explosion {
                mine: None,
                projectile: Some(spent.projectile),
                blast,
            })
        }));
        explosions.extend(due.iter().filter_map(|&entity| {
            let row = self.store.get(entity)?;
            let mine =
                row.mine.filter(|mine| mine.validate().and(row.transform.validate()).is_ok())?;
            Some(blast::explosion_of(entity, mine, row.transform, self.bodies))
        }));
        if chained && !explosions.is_empty() {
            self.bodies.parts.commit();
            self.store.lend(&mut |chunks| {
                scratch.chain.react(exec, chunks, (self.bodies, self.tuning), due, explosions)
            });
        }
        due.clear();

        for explosion in explosions.iter() {
            let Some(mine) = explosion.mine else { continue };
            self.riders.detach(mine, self.bodies, self.tuning);
            self.report.removals.push(mine);
            let (kind, position) = (MineEventKind::Detonated, explosion.blast.center);
            self.report.events.mines.push(MineEvent {
                kind,
                mine,
                body: None,
                position,
                shape: None,
            });
        }
        self.bodies.parts.commit();
        let (bodies, tuning) = (&*self.bodies, self.tuning);
        exec.ranges_into((explosions.len(), 4), &mut scratch.victims, |range, victims| {
            explosions[range]
                .iter()
                .for_each(|explosion| blast::find_victims(explosion, bodies, tuning, victims));
        });
        for (slot, hit) in scratch.victims.drain() {
            self.bodies.kick(
                slot,
                hit.impulse,
                hit.point - self.bodies.state[slot as usize].center,
            );
            self.report.events.blast_hits.push(hit);
        }
        self.report.events.explosions.append(explosions);
        self.riders.follow_edits(self.bodies, self.tuning);
        self.bodies.parts.commit();
    }
}
