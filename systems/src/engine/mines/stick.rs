//! Finds where a mine that flies as a rigid body lands.

use glam::Vec2;
use hecs::Entity;
use limpet2d_collision::time_of_impact;
use limpet2d_core::Transform;

use crate::engine::bodies::{Bodies, Role};
use crate::engine::riders::Arrival;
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
        for other_id in
            bodies.parts.matching(&bodies.parts.bounds[id as usize].swept, part.obstacles())
        {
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
    let (_, piece, host) = bodies.part(id);
    let angle_then = |angle: f32, turn: f32| angle - turn * (1.0 - time);
    let position = host.motion.pose_at(time).relative(body.motion.pose_at(time)).position;
    let local = Transform::new(
        position,
        angle_then(body.angle, body.motion.turn) - angle_then(host.angle, host.motion.turn),
    );
    Some(Arrival {
        part: id,
        local,
        foot: piece.clamp(position),
        velocity: body.velocity,
        spin: body.spin,
        time,
    })
}
