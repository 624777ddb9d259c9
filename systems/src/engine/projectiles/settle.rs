//! Acts on what the flights left to be done.

use glam::DVec2;
use hecs::World;
use limpet2d_collision::{Mass, prefetch};
use limpet2d_core::internal::Internal;
use limpet2d_core::{MineState, Projectile, Transform};

use super::{Battlefield, Flight, Grid, Log, Note, Passages, Sky, Strike};
use crate::engine::bodies::Bodies;
use crate::engine::contacts::Sensors;
use crate::engine::events::{Spent, SpentCause};
use crate::engine::mines::Mines;
use crate::engine::riders::{Arrival, Riders};
use crate::engine::schedule::Report;
use crate::engine::storage::Table;
use crate::engine::tuning::Tuning;
use crate::exec::Pages;

/// Everything that flights can change.
pub struct Settler<'a> {
    pub world: &'a mut World,
    pub bodies: &'a mut Bodies,
    pub riders: &'a mut Riders,
    pub sensors: &'a mut Sensors,
    pub passages: &'a mut Table<Passages>,
    pub mines: &'a mut Mines,
    pub report: &'a mut Report,
    pub tuning: &'a Tuning,
    pub clock: f64,
}

impl Settler<'_> {
    /// Takes the projectiles that the user has removed or replaced out of their sensors.
    pub fn forget_passages(&mut self) {
        let is_passing = |entity| {
            self.world
                .get::<&Projectile>(entity)
                .is_ok_and(|projectile| projectile.state().is_passing())
        };
        let mut cursor = usize::MAX;
        while let Some(entity) =
            self.passages.next_back(&mut cursor, |entity, _| !is_passing(entity))
        {
            for passage in
                self.passages.remove(entity).into_iter().flatten().filter(|passage| passage.sensor)
            {
                self.sensors.cross(passage.entity, entity, false, &mut self.report.events);
            }
        }
    }

    fn with_sky<R>(&self, grid: &Grid, work: impl FnOnce(&Sky<Battlefield>) -> R) -> R {
        let scenery = &Battlefield { bodies: self.bodies, grid };
        work(&Sky { scenery, tuning: self.tuning, clock: self.clock })
    }

    /// Acts on the flights' notes, and hands their hits to the events.
    pub fn act(&mut self, grid: &Grid, logs: &mut Pages<Log>) {
        let mut riders = 0;
        for log in logs.iter_mut() {
            log.pushed.iter().for_each(|&slot| self.bodies.wake(slot));
            for note in &log.notes {
                if let Note::LetGo(entity) = note {
                    self.riders.detach(*entity, self.bodies, self.tuning);
                }
            }
            riders += log.riders;
        }
        if riders != self.riders.table.len() {
            self.riders.drop_despawned(self.world, self.bodies, self.tuning);
        }
        if riders != self.riders.table.len() {
            self.riders.audit(self.world, self.bodies, self.tuning);
        }
        for log in logs.iter_mut() {
            let mut landings = std::mem::take(&mut log.landings);
            landings.iter().for_each(|(flight, strike)| self.prefetch_landing(flight, strike));
            landings.drain(..).for_each(|(flight, strike)| self.land(flight, &strike, grid, log));
            log.landings = landings;
            log.notes.drain(..).for_each(|note| self.note(note));
            std::mem::swap(self.report.events.hits.push(), &mut log.hits);
        }
    }

    fn note(&mut self, note: Note) {
        match note {
            Note::Spent(spent) => {
                self.riders.detach(spent.projectile, self.bodies, self.tuning);
                self.report.events.spent.push(spent);
                self.report.doomed.push(spent.projectile);
            }
            Note::Crossed { sensor, entity, entered } => {
                self.sensors.cross(sensor, entity, entered, &mut self.report.events)
            }
            Note::Passing(entity, passages) if passages.is_empty() => {
                drop(self.passages.remove(entity))
            }
            Note::Passing(entity, passages) => self.passages.insert(entity, passages),
            Note::Shot(entity) => {
                if self.world.get::<&MineState>(entity).is_ok_and(|mine| mine.shootable) {
                    self.mines.set_off(entity);
                }
            }
            Note::Fault(fault) => self.report.faults.add(fault),
            Note::LetGo(_) => {}
        }
    }

    fn prefetch_landing(&mut self, flight: &Flight, strike: &Strike) {
        let slot = self.bodies.parts.owners[strike.part as usize] as usize;
        prefetch(&self.bodies.state[slot], 2);
        prefetch(&self.bodies.records[slot], 2);
        prefetch(&self.bodies.mirrors[slot], 1);
        self.riders.table.prefetch(flight.entity);
        self.riders.felt.prefetch(flight.entity);
        _ = std::hint::black_box(self.world.contains(flight.entity));
    }

    fn land(&mut self, mut flight: Flight, strike: &Strike, grid: &Grid, log: &mut Log) {
        let (slot, entity) = (self.bodies.parts.owners[strike.part as usize], flight.entity);
        let host = &self.bodies.state[slot as usize];
        let Ok(&mut Transform { angle, .. }) = self.world.query_one_mut::<&mut Transform>(entity)
        else {
            return;
        };
        let (origin, time) = (host.motion.start.position, flight.time as f32);
        let position = host
            .motion
            .seen_from(origin)
            .pose_at(time)
            .localize((flight.position - origin.as_dvec2()).as_vec2());
        let local =
            Transform::new(position, angle - (host.angle - host.motion.turn * (1.0 - time)));
        let (mass, radius) = (f64::from(flight.mass), f64::from(flight.radius));
        let mass = Mass::lump(mass, DVec2::ZERO, mass * radius * radius / 2.0);
        let arrival =
            Arrival { slot, local, mass, velocity: flight.velocity.as_vec2(), spin: 0.0, time };
        if flight.is_mine {
            return self.stick_mine(entity, &arrival);
        }

        let (rider, impulse) = self.riders.attach(entity, &arrival, self.bodies, self.tuning);
        self.with_sky(grid, |sky| flight.report(strike, impulse.as_dvec2(), sky, log));
        let Ok((transform, projectile)) =
            self.world.query_one_mut::<(&mut Transform, &mut Projectile)>(entity)
        else {
            return;
        };
        rider.carry_projectile(self.bodies, transform, projectile);
        projectile.state_mut().hits = flight.hits;
        if flight.hits >= flight.max_hits {
            log.notes.push(Note::Spent(Spent {
                projectile: entity,
                cause: SpentCause::Hit,
                position: transform.position,
            }));
        }
    }
}
