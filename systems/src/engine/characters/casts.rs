//! What a character meets, as its contacts would have it.

use glam::Vec2;
use limpet2d_collision::{Found, Motion, Path, sweep_disc, time_of_impact};
use limpet2d_core::math::Pose;

use super::footing::{Meeting, Surroundings};
use crate::engine::bodies::Bodies;
use crate::engine::contacts::{ContactWorld, Contacts};
use crate::engine::tuning::Tuning;

/// The other bodies, where they now are. It meets their parts.
pub struct Neighbourhood<'a> {
    pub slot: u32,
    pub bodies: &'a Bodies,
    pub contacts: &'a Contacts,
    pub tuning: &'a Tuning,
}

impl Neighbourhood<'_> {
    pub fn hull(&self) -> impl Iterator<Item = u32> + Clone {
        self.bodies.records[self.slot as usize]
            .parts
            .iter()
            .copied()
            .filter(|&id| self.bodies.parts.info[id as usize].is_hull())
    }
}

fn first(meetings: impl Iterator<Item = Meeting<u32>>) -> Option<Meeting<u32>> {
    meetings.min_by(|a, b| a.distance.total_cmp(&b.distance).then(a.what.cmp(&b.what)))
}

impl Surroundings for Neighbourhood<'_> {
    type What = u32;

    fn cast(&self, shift: Vec2, way: Vec2, length: f32) -> Option<Meeting<u32>> {
        let (bodies, tuning, pose) =
            (self.bodies, self.tuning, self.bodies.state[self.slot as usize].pose);
        let world = ContactWorld { bodies, touches: &self.contacts.touches, tuning };
        let motion = Motion {
            shift: way * length,
            ..Motion::still(Pose { position: pose.position + shift, ..pose })
        };
        let pairs = self.hull().flat_map(|own| {
            let bounds = bodies.parts.pieces[own as usize]
                .bounds(motion.start)
                .swept(motion.shift)
                .grown(tuning.touch);
            let near = bodies.parts.overlapping(&bounds).into_iter();
            near.filter(move |&id| bodies.parts.bounds[id as usize].tight.overlaps(&bounds))
                .map(move |id| [id, own])
        });
        first(pairs.filter(|&parts| self.contacts.can_meet(parts, bodies)).filter_map(|parts| {
            let [(_, target, host), (_, piece, _)] = parts.map(|id| bodies.part(id));
            let impact = time_of_impact(
                (target, &Motion::still(host.pose)),
                (piece, &motion),
                tuning.touch,
            )?;
            let manifold = world.effective(
                parts,
                &impact.manifold,
                [host.pose, motion.pose_at(impact.time)],
                false,
            )?;
            let normal = host.pose.rotation.rotate(manifold.normal);
            let point =
                host.pose.apply(manifold.points[usize::from(manifold.gaps[1] < manifold.gaps[0])]);
            // What it only leans on does not stop it.
            (normal.dot(way) < -0.02).then_some(Meeting {
                distance: impact.time * length,
                point,
                normal,
                what: parts[0],
            })
        }))
    }

    fn ray(&self, from: Vec2, way: Vec2, length: f32) -> Option<Meeting<u32>> {
        let (bodies, allowance, mut found) =
            (self.bodies, f64::from(self.tuning.allowance), Found::new());
        bodies.parts.along(from, from + way * length, self.tuning.touch, &mut found);
        let path = Path {
            from: from.as_dvec2(),
            travel: (way * length).as_dvec2(),
            radius: allowance / 4.0,
            start: 0.0,
            span: 1.0,
        };
        let solid = found
            .into_iter()
            .filter(|&id| self.hull().any(|own| self.contacts.can_meet([id, own], bodies)));
        first(solid.filter_map(|id| {
            let (_, piece, host) = bodies.part(id);
            let touch = sweep_disc(piece, &Motion::still(host.pose), &path, allowance)?;
            let distance = touch.along as f32 * length;
            Some(Meeting {
                distance,
                point: from + way * distance,
                normal: touch.normal.as_vec2(),
                what: id,
            })
        }))
    }
}
