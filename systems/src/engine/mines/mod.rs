//! Mines: they fly as projectiles or bodies, ride on what they hit, watch for targets, and blow up.

mod blast;
mod patrol;
mod radar;
mod steady;
mod stick;
mod tend;
mod trigger;

use hecs::Entity;
use limpet2d_core::{Blast, MineState, Transform};
pub use patrol::Patrol;
use serde::{Deserialize, Serialize};
pub use trigger::{Demand, Lookout};

use crate::engine::events::{BlastHit, Explosion, MineEvent, MineEventKind};
use crate::engine::projectiles::{Log, Settler};
use crate::engine::riders::Arrival;
use crate::exec::{Crew, Page, Pages};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Mines {
    /// Blasts that the user has asked for.
    pub ordered: Vec<Blast>,
    /// Mines that go off in this step.
    due: Vec<Entity>,
}

/// What one task's mines leave to be done.
#[derive(Debug, Default)]
pub struct MineLog {
    events: Vec<MineEvent>,
    due: Vec<Entity>,
    /// Mines whose casing on their host is out of date.
    recase: Vec<Entity>,
    /// Of mines that are rigid bodies.
    landings: Vec<(Entity, Arrival)>,
    /// Some mine can be set off by another.
    chained: bool,
    demand: Demand,
    pub shootable_in_flight: bool,
}

impl MineLog {
    pub fn clear(&mut self) {
        Page::clear(&mut self.events);
        Page::clear(&mut self.due);
        self.recase.clear();
        self.landings.clear();
        (self.chained, self.demand, self.shootable_in_flight) = (false, Demand::default(), false);
    }
}

/// Memory that the mine systems reuse from step to step.
#[derive(Default)]
pub struct MineScratch {
    pub lookout: Lookout,
    /// That of the last step.
    pub demand: Demand,
    /// `Parts::upheavals` when the mines were tended in the last step, if they were.
    pub upheavals: Option<u64>,
    explosions: Vec<Explosion>,
    victims: Pages<Vec<(u32, BlastHit)>>,
    chain: blast::Chain,
}

impl MineScratch {
    /// Drops what it knows of the last step.
    pub fn forget(&mut self) {
        (self.demand, self.upheavals) = (Demand::default(), None);
    }
}

impl Mines {
    pub fn set_off(&mut self, mine: Entity) {
        self.due.push(mine);
    }
}

impl Settler<'_> {
    /// Passes on the mines' events. It comes before landings, so that a release is reported first.
    pub fn announce_mines(&mut self, logs: &mut Pages<Log>) {
        logs.iter_mut().for_each(|log| self.report.events.mines.append(&mut log.mines.events));
    }

    /// Sticks the mines that are bodies, and sets off every blast of this step.
    pub fn blow_up(&mut self, crew: &Crew, logs: &mut Pages<Log>, scratch: &mut MineScratch) {
        let mut chained = false;
        scratch.demand = Demand::default();
        for log in logs.iter_mut().map(|log| &mut log.mines) {
            log.landings.iter().for_each(|(entity, arrival)| self.stick_mine(*entity, arrival));
            log.recase.iter().for_each(|&entity| self.recase(entity));
            self.mines.due.append(&mut log.due);
            scratch.demand.merge(log.demand);
            chained |= log.chained;
        }
        self.mines.due.sort_unstable();
        self.mines.due.dedup();
        let explosions = &mut scratch.explosions;
        explosions
            .extend(self.mines.ordered.drain(..).map(|blast| Explosion { mine: None, blast }));
        for &entity in &self.mines.due {
            let found = self.world.query_one_mut::<(&MineState, &Transform)>(entity).ok();
            let found = found.filter(|(mine, _)| mine.validate().is_ok());
            explosions.extend(found.map(|(mine, transform)| {
                blast::explosion_of(entity, mine, transform, self.bodies)
            }));
        }
        if chained && !explosions.is_empty() {
            self.bodies.parts.commit();
            scratch.chain.react(
                crew,
                self.world,
                (self.bodies, self.tuning),
                &self.mines.due,
                explosions,
            );
        }
        self.mines.due.clear();

        for explosion in explosions.iter() {
            let Some(mine) = explosion.mine else { continue };
            self.riders.detach(mine, self.bodies, self.tuning);
            self.report.doomed.push(mine);
            let (kind, position) = (MineEventKind::Detonated, explosion.blast.center);
            self.report.events.mines.push(MineEvent { kind, mine, body: None, position });
        }
        self.bodies.parts.commit();
        let (bodies, tuning) = (&*self.bodies, self.tuning);
        crew.ranges_into((explosions.len(), 4), &mut scratch.victims, |range, victims| {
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
        self.bodies.parts.commit();
    }
}
