//! Sticks a mine to its host, and gives the host the mine's casing.

use glam::Vec2;
use hecs::Entity;
use limpet2d_collision::{Convex, time_of_impact};
use limpet2d_core::internal::{Course, Internal, MineProgress, casing_of};
use limpet2d_core::math::Pose;
use limpet2d_core::{BodyKind, Collider, MinePhase, MineState, Projectile, RigidBody, Transform};

use crate::engine::bodies::{Blueprint, Bodies, Part, Role};
use crate::engine::events::{MineEvent, MineEventKind};
use crate::engine::projectiles::Settler;
use crate::engine::riders::{Arrival, carry};
use crate::engine::tuning::Tuning;

/// Where a mine that is a rigid body first touched something in this step.
pub fn find_landing(
    entity: Entity,
    owner: Option<Entity>,
    bodies: &Bodies,
    tuning: &Tuning,
) -> Option<Arrival> {
    let slot = bodies.slot(entity)?;
    let (body, record) = (&bodies.state[slot as usize], &bodies.records[slot as usize]);
    let mut first: Option<(f32, u32)> = None;
    for &id in
        record.parts.iter().filter(|&&id| bodies.parts.info[id as usize].role == Role::Sticky)
    {
        let (part, piece, _) = bodies.part(id);
        for other_id in bodies.parts.overlapping(&bodies.parts.bounds[id as usize].swept) {
            let (other, other_piece, host) = bodies.part(other_id);
            if other.role != Role::Solid
                || !other.filter.meets(part.filter)
                || owner == Some(bodies.entity(other.body))
            {
                continue;
            }
            let impact =
                time_of_impact((other_piece, &host.motion), (piece, &body.motion), tuning.touch)
                    .filter(|impact| {
                        let from_outside =
                            other.one_way == Vec2::ZERO || impact.manifold.distance > -tuning.slop;
                        from_outside
                            && other.blocks(Vec2::X, impact.manifold.normal)
                            && impact.manifold.distance <= tuning.slop
                    });
            if let Some(impact) =
                impact.filter(|impact| first.is_none_or(|first| (impact.time, other_id) < first))
            {
                first = Some((impact.time, other_id));
            }
        }
    }
    let (time, id) = first?;
    let (part, _, host) = bodies.part(id);
    let angle_then = |angle: f32, turn: f32| angle - turn * (1.0 - time);
    let position = host.motion.pose_at(time).relative(body.motion.pose_at(time)).position;
    let local = Transform::new(
        position,
        angle_then(body.angle, body.motion.turn) - angle_then(host.angle, host.motion.turn),
    );
    Some(Arrival {
        slot: part.body,
        local,
        mass: record.own_mass,
        velocity: body.velocity,
        spin: body.spin,
        time,
    })
}

impl Settler<'_> {
    pub fn stick_mine(&mut self, entity: Entity, arrival: &Arrival) {
        type Components<'a> = (
            &'a mut Transform,
            &'a mut MineState,
            Option<&'a mut Projectile>,
            Option<&'a mut RigidBody>,
        );
        let Ok((transform, mine, projectile, rigid)) =
            self.world.query_one_mut::<Components>(entity)
        else {
            return;
        };
        let mut grip = self.riders.attach(entity, arrival, self.bodies, self.tuning).0.grip();
        let host = &self.bodies.state[arrival.slot as usize];
        let velocity = carry(&mut grip, host, transform);
        *mine.state_mut() = MineProgress {
            phase: MinePhase::Stuck,
            hold: grip,
            facing: transform.angle,
            ..MineProgress::default()
        };
        mine.state_mut().set_rooted(host.kind == BodyKind::Static);
        if let Some(projectile) = projectile {
            (projectile.velocity, projectile.state_mut().course) = (velocity, Course::default());
        }
        if let Some(rigid) = rigid {
            (rigid.velocity, rigid.spin) = (velocity, host.spin);
            self.bodies.slot(entity).inspect(|&slot| self.bodies.remove(slot, self.tuning));
        }
        let (kind, body) = (MineEventKind::Stuck, Some(grip.host));
        self.report.events.mines.push(MineEvent {
            kind,
            mine: entity,
            body,
            position: transform.position,
        });
        if mine.solid || mine.shootable {
            self.recase(entity);
        }
    }

    /// Gives a stuck mine's host the parts through which the mine is met, or takes them away.
    pub fn recase(&mut self, entity: Entity) {
        let found = self
            .world
            .query_one_mut::<(&mut MineState, Option<&Projectile>, Option<&Collider>)>(entity);
        let (Ok((mine, projectile, collider)), Some(rider)) =
            (found, self.riders.table.get_mut(entity))
        else {
            return;
        };
        self.bodies.detach_parts(rider.slot, Some(entity), self.tuning);
        let casing = casing_of(mine);
        mine.state_mut().set_casing(casing);
        rider.cased = mine.solid || mine.shootable;
        if !rider.cased {
            return;
        }
        self.riders.felt.insert(entity, ());
        let role = if mine.solid { Role::Solid } else { Role::Target };
        let pose = Pose::new(rider.local.position, rider.local.angle);
        let mut attach = |part: Part, piece: &Convex| {
            self.bodies.attach_part(
                rider.slot,
                Part { role, casing: true, seamed: false, ..part },
                piece.moved(pose),
                self.tuning,
            );
        };
        let mut blueprint = Blueprint::default();
        if let Some(projectile) = projectile.filter(|projectile| projectile.validate().is_ok()) {
            attach(
                Part::plain(entity, projectile.filter),
                &Convex::disc(Vec2::ZERO, projectile.radius),
            );
        } else if collider.is_some_and(|collider| {
            blueprint.draw(entity, BodyKind::Static, collider, self.tuning.metre).is_ok()
        }) {
            let solid = blueprint
                .parts
                .iter()
                .zip(&blueprint.pieces)
                .filter(|(part, _)| part.role == Role::Solid);
            solid.for_each(|(part, piece)| attach(*part, piece));
        }
        self.bodies.wake(rider.slot);
    }
}
