//! Decides whether a one-way part is solid to a body. The body is judged as a whole.

use glam::Vec2;
use limpet2d_collision::{Manifold, collide};
use limpet2d_core::math::{Pose, unrotate};

use super::{ContactWorld, seams};
use crate::engine::bodies::Role;

impl ContactWorld<'_> {
    /// Whether two parts stop each other. The `poses` are those of the manifold's moment, from any origin.
    /// One that is `held` already need not have come from outside.
    pub fn is_solid(
        &self,
        parts: [u32; 2],
        manifold: &Manifold,
        poses: [Pose; 2],
        held: bool,
    ) -> bool {
        let normal = poses[0].rotation.rotate(manifold.normal);
        [(0, normal), (1, -normal)].into_iter().all(|(side, normal)| {
            let platform = &self.bodies.parts.info[parts[side] as usize];
            let (parts, poses) = ([parts[side], parts[1 - side]], [poses[side], poses[1 - side]]);
            platform.one_way == Vec2::ZERO
                || !self.bodies.parts.info[parts[1] as usize].dropping
                    && platform.blocks(poses[0].rotation, normal)
                    && (held || self.is_outside(parts, manifold.distance, poses, normal))
        })
    }

    /// Whether no part of the second body is on its way through the first part, or through another
    /// one-way part at that level.
    fn is_outside(&self, parts: [u32; 2], distance: f32, poses: [Pose; 2], normal: Vec2) -> bool {
        let (bodies, tuning) = (self.bodies, self.tuning);
        let [(platform, top, host), (visitor, piece, _)] = parts.map(|id| bodies.part(id));
        // What stands on one link may have sunk a little by the time that it reaches the next.
        let standing = self.touches.contains(platform.entity, visitor.entity);
        let sunk = (0.5 * piece.inner_radius).min(2.0 * tuning.speculative);
        let depth = (2.0 * tuning.slop).max(if standing { sunk } else { 0.0 });
        if distance < -depth {
            return false;
        }

        // The visitor is put where it will be, relative to the platform as that now stands.
        let relative = poses[0].relative(poses[1]);
        let pose = Pose {
            position: host.pose.apply(relative.position),
            rotation: host.pose.rotation.rotate(relative.rotation),
        };
        let normal = host.pose.rotation.rotate(unrotate(poses[0].rotation, normal));
        let level = top.support(host.pose.rotation, normal);
        let others =
            bodies.records[visitor.body as usize].parts.iter().filter(|&&id| id != parts[1]);
        !others.map(|&id| bodies.part(id)).any(|(limb, piece, _)| {
            let is_crossed = |id: u32| {
                let (part, slab, body) = bodies.part(id);
                let rise = normal.dot(body.pose.position - host.pose.position) - level;
                part.one_way != Vec2::ZERO
                    && seams::continues(platform, part, limb, bodies)
                    && rise + slab.support(body.pose.rotation, normal) > -tuning.speculative
                    && rise - slab.support(body.pose.rotation, -normal) < tuning.speculative
                    && collide(slab, piece, body.pose.relative(pose), 0.0).distance < -depth
            };
            limb.role == Role::Solid
                && bodies.parts.overlapping(&piece.bounds(pose)).into_iter().any(is_crossed)
        })
    }
}
