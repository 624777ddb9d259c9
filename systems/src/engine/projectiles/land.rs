//! Sticks a projectile or a mine to its host.

use glam::{DVec2, Vec2};
use hecs::Entity;
use limpet2d_collision::{Found, Motion, Path, sweep_disc};
use limpet2d_core::internal::{Course, Grip, Internal, MineProgress, Perch};
use limpet2d_core::math::direction;
use limpet2d_core::{BodyKind, MineEventKind, MinePhase, SpentCause, Transform};

use super::{CollisionWorld, Commands, Flight, FlightContext, FlightPass, Log, Note, Strike};
use crate::engine::bodies::Role;
use crate::engine::events::{Hit, MineEvent, Spent};
use crate::engine::riders::{Arrival, Build, Rider, carry};

/// A projectile or mine that is about to be stuck.
#[derive(Clone, Copy, Debug)]
pub struct Landing {
    pub entity: Entity,
    pub arrival: Arrival,
    /// That of a projectile that is no mine, still without its impulse, and whether it is its last.
    pub hit: Option<(Hit, bool)>,
}

impl Flight {
    /// Leaves it to be stuck to the part that it has reached, turned by `angle` in the world.
    pub(super) fn land(
        &mut self,
        strike: &Strike,
        angle: f32,
        context: &FlightContext<CollisionWorld>,
        log: &mut Log,
    ) {
        let ((_, piece, host), time) = (context.scenery.bodies.part(strike.part), self.time as f32);
        let origin = host.motion.start.position;
        let position = host
            .motion
            .seen_from(origin)
            .pose_at(time)
            .localize((self.position - origin.as_dvec2()).as_vec2());
        let local =
            Transform::new(position, angle - (host.angle - host.motion.turn * (1.0 - time)));
        let (foot, velocity) = (piece.clamp(position), self.velocity.as_vec2());
        let arrival = Arrival { part: strike.part, local, foot, velocity, spin: 0.0, time };
        let hit = (!self.is_mine)
            .then(|| self.report(strike, DVec2::ZERO, context, log))
            .and_then(|()| log.hits.pop());
        log.landings.push(Landing {
            entity: self.entity,
            arrival,
            hit: hit.map(|hit| (hit, self.hits >= self.max_hits)),
        });
    }
}

impl FlightPass<'_> {
    /// A rider is no obstacle, so its host can press it through thin scenery. This brings one that lets go back.
    pub fn recall(&self, rider: &Rider, transform: &mut Transform) {
        let (bodies, tuning) = (self.bodies(), self.context.tuning);
        let inward = direction(transform.angle - rider.local.angle)
            .rotate(rider.foot - rider.local.position);
        let from = transform.position + inward + inward.normalize_or_zero() * tuning.speculative;
        let (travel, radius) =
            ((transform.position - from).as_dvec2(), f64::from(tuning.allowance));
        let (path, mut found) =
            (Path { from: from.as_dvec2(), travel, radius, start: 0.0, span: 0.0 }, Found::new());
        if (from - transform.position).is_finite() {
            bodies.parts.resting.along(from, transform.position, tuning.allowance, &mut found);
        }
        let touches =
            found.into_iter().map(|id| bodies.part(id)).filter_map(|(part, piece, body)| {
                let blocks = part.kind == BodyKind::Static
                    && part.is_hull()
                    && part.entity != rider.host
                    && part.one_way == Vec2::ZERO;
                sweep_disc(piece, &Motion::still(body.pose), &path, radius)
                    .filter(|touch| blocks && touch.depth == 0.0)
            });
        if let Some(along) = touches.map(|touch| touch.along).reduce(f64::min) {
            transform.position = (path.from + travel * along).as_vec2();
        }
    }
}

impl Commands<'_> {
    pub(super) fn stick(&mut self, &Landing { entity, arrival, hit }: &Landing, log: &mut Log) {
        let Some(row) = self.store.get(entity) else { return };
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
                shape: Some(self.bodies.parts.shape_point(arrival.part, arrival.foot)),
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
        if let Some((hit, is_last)) = hit {
            log.hits.push(Hit { impulse, ..hit });
            log.notes.extend(is_last.then_some(Note::Spent(Spent {
                projectile: entity,
                cause: SpentCause::Hit,
                position,
            })));
        }
    }

    /// Gives a rider's host its new mass and casing.
    pub(super) fn refit(&mut self, entity: Entity) {
        let Some(build) = self.store.get(entity).as_ref().map(Build::of) else { return };
        if let Some(rider) = self.riders.detach(entity, self.bodies, self.tuning) {
            self.riders.insert(entity, Rider { build, ..rider }, self.bodies, self.tuning);
        }
    }
}
