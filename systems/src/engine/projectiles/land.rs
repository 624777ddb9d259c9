//! Sticks a projectile or a mine to its host.

use hecs::Entity;
use limpet2d_core::internal::{Course, Grip, Internal, MineProgress, Perch};
use limpet2d_core::{MineEventKind, MinePhase, SpentCause, Transform};

use super::{CollisionWorld, Commands, Flight, FlightContext, Grid, Log, Note, Strike};
use crate::engine::bodies::Role;
use crate::engine::events::{MineEvent, Spent};
use crate::engine::riders::{Arrival, Build, Rider, carry};

impl Commands<'_> {
    pub(super) fn land(&mut self, mut flight: Flight, strike: &Strike, grid: &Grid, log: &mut Log) {
        let (host, entity) = (self.bodies.part(strike.part).2, flight.entity);
        let (origin, time) = (host.motion.start.position, flight.time as f32);
        let position = host
            .motion
            .seen_from(origin)
            .pose_at(time)
            .localize((flight.position - origin.as_dvec2()).as_vec2());
        let local = Transform::new(position, host.motion.turn * (1.0 - time) - host.angle);
        let arrival = Arrival {
            part: strike.part,
            local,
            velocity: flight.velocity.as_vec2(),
            spin: 0.0,
            time,
        };
        let Some(impulse) = self.stick(entity, arrival).filter(|_| !flight.is_mine) else { return };

        let scenery = &CollisionWorld { bodies: self.bodies, grid };
        flight.report(
            strike,
            impulse.as_dvec2(),
            &FlightContext { scenery, tuning: self.tuning, clock: self.clock },
            log,
        );
        let Some(row) = self.store.get(entity) else { return };
        row.projectile.into_iter().for_each(|projectile| projectile.state_mut().hits = flight.hits);
        if flight.hits >= flight.max_hits {
            log.notes.push(Note::Spent(Spent {
                projectile: entity,
                cause: SpentCause::Hit,
                position: row.transform.position,
            }));
        }
    }

    /// Returns the host's impulse. A projectile's own angle is added to that of its `arrival`.
    pub fn stick(&mut self, entity: Entity, mut arrival: Arrival) -> Option<glam::Vec2> {
        let row = self.store.get(entity)?;
        arrival.local.angle += if row.projectile.is_some() { row.transform.angle } else { 0.0 };
        // What it struck may have gone since: the casing of a mine that let go.
        self.bodies.parts.dirty.shed |=
            self.bodies.parts.info[arrival.part as usize].role == Role::Retired;
        let (rider, impulse) =
            self.riders.attach((entity, Build::of(&row)), &arrival, self.bodies, self.tuning);
        let Rider { host, slot, serial, local, .. } = *rider;
        let body = &self.bodies.state[slot as usize];
        let velocity = carry(local, body, row.transform);
        let (position, is_mine) = (row.transform.position, row.mine.is_some());
        rider.written = [position, velocity];

        if let Some(mine) = row.mine {
            let hold = Grip { placed: position, carried: velocity, host, local, serial };
            let (casing, facing) = (rider.build.casing, row.transform.angle);
            *mine.state_mut() = MineProgress {
                phase: MinePhase::Stuck,
                hold,
                casing,
                facing,
                ..MineProgress::default()
            };
            self.report.events.mines.push(MineEvent {
                kind: MineEventKind::Stuck,
                mine: entity,
                body: Some(host),
                position,
            });
        }
        if let Some(projectile) = row.projectile {
            projectile.velocity = velocity;
            projectile.state_mut().course =
                if is_mine { Course::default() } else { Course::Stuck(Perch { host, serial }) };
        }
        if let Some(rigid) = row.rigid {
            (rigid.velocity, rigid.spin) = (velocity, body.spin);
            self.bodies.slot(entity).inspect(|&slot| self.bodies.remove(slot, self.tuning));
        }
        Some(impulse)
    }

    /// Gives a rider's host its new mass and casing.
    pub(super) fn refit(&mut self, entity: Entity) {
        let Some(build) = self.store.get(entity).as_ref().map(Build::of) else { return };
        if let Some(rider) = self.riders.detach(entity, self.bodies, self.tuning) {
            self.riders.insert(entity, Rider { build, ..rider }, self.bodies, self.tuning);
        }
    }
}
