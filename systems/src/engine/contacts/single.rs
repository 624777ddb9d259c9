//! The narrow phase for one contact of any kind.
//!
//! Parts that are apart but closing are swept along their predicted motion. Only a real impact
//! makes a contact, with the normal that it will have then, so fast bodies neither pass through
//! things nor bounce off corners that they would have missed.

use glam::Vec2;
use limpet2d_collision::{Manifold, collide, time_of_impact};
use limpet2d_core::math::Pose;

use super::{Contact, NO_POINT, Terms, seams};
use crate::engine::bodies::{Bodies, Body};
use crate::engine::tuning::Tuning;

impl Contact {
    /// Brings the terms up to date, and the manifold unless it is `reusable`. Returns the share of
    /// the step at which they hold, or `None` if the solver need not look at this contact.
    #[inline(never)]
    pub(super) fn refresh(
        &mut self,
        reusable: bool,
        bodies: &Bodies,
        tuning: &Tuning,
    ) -> Option<f32> {
        let [a, b] = self.bodies.map(|slot| &bodies.state[slot as usize]);
        let time = if reusable { 0.0 } else { self.collide((a, b), bodies, tuning)? };
        self.set_terms((a, b), time, tuning);
        let (from, to) = (&a.motion, &b.motion);
        let apart = (to.start.position - from.start.position) + (to.arm - from.arm);
        self.stance = if time == 0.0 {
            [apart, from.start.rotation, to.start.rotation]
        } else {
            [Vec2::ZERO; 3]
        };
        Some(time)
    }

    #[inline]
    fn collide(&mut self, (a, b): (&Body, &Body), bodies: &Bodies, tuning: &Tuning) -> Option<f32> {
        let relative = a.motion.start.relative(b.motion.start);
        let slide = (b.motion.shift - a.motion.shift).abs().element_sum();
        let [piece_a, piece_b] = self.parts.map(|id| &bodies.parts.pieces[id as usize]);
        let mut manifold = collide(piece_a, piece_b, relative, tuning.speculative);
        let (mut time, mut poses) = (0.0, [a.motion.start, b.motion.start]);
        if manifold.distance > if self.loaded { tuning.slop } else { tuning.touch } {
            let apart = b.motion.center_at(0.0) - a.motion.center_at(0.0);
            let flow = b.motion.shift - a.motion.shift - apart.perp() * a.motion.turn;
            let swing = (b.motion.turn - a.motion.turn).abs() * b.reach;
            let bend =
                a.motion.turn.abs() * (slide + a.motion.turn.abs() * apart.abs().element_sum());
            let closing = swing + bend - poses[0].rotation.rotate(manifold.normal).dot(flow);
            // Sliding this little cannot take the parts past a corner of each other.
            let creeping = flow.abs().element_sum() + swing < tuning.slop;
            if closing > manifold.distance - tuning.touch && !creeping {
                match time_of_impact((piece_a, &a.motion), (piece_b, &b.motion), tuning.touch) {
                    Some(impact) => {
                        (time, manifold) = (impact.time, impact.manifold);
                        poses = [a.motion.pose_at(time), b.motion.pose_at(time)];
                    }
                    None if closing - swing - bend > manifold.distance => return None,
                    None => {}
                }
            }
        }
        if manifold.count == 0 {
            return None;
        }

        if self.one_way && !self.is_solid_side(&manifold, poses, bodies, tuning)
            || self.seamed
                && !self.is_steady(&manifold)
                && seams::is_hidden(self.parts, &manifold, poses, bodies, tuning)
        {
            return None;
        }
        self.adopt(&manifold, poses[0].relative(poses[1]), time, tuning);
        Some(time)
    }

    /// Whether it goes on pushing the same way, and so is on no hidden face.
    #[inline(always)]
    pub(super) fn is_steady(&self, manifold: &Manifold) -> bool {
        self.loaded && manifold.normal.dot(self.manifold.normal) > 0.99
    }

    fn is_solid_side(
        &self,
        manifold: &Manifold,
        poses: [Pose; 2],
        bodies: &Bodies,
        tuning: &Tuning,
    ) -> bool {
        let normal = poses[0].rotation.rotate(manifold.normal);
        let [a, b] = self.parts.map(|id| &bodies.parts.info[id as usize]);
        let from_outside = self.active || manifold.distance > -2.0 * tuning.slop;
        from_outside && a.blocks(poses[0].rotation, normal) && b.blocks(poses[1].rotation, -normal)
    }

    /// Takes a new manifold, and shares the forces of the old one among its points.
    #[inline(always)]
    pub(super) fn adopt(
        &mut self,
        &manifold: &Manifold,
        relative: Pose,
        time: f32,
        tuning: &Tuning,
    ) {
        self.flat = (manifold.count == 2) & (time == 0.0) & (manifold.distance < tuning.slop);
        if manifold.count != self.manifold.count {
            let total = self.terms.points[0][3] + self.terms.points[1][3];
            let second = manifold.count == 2 && manifold.gaps[1] < manifold.gaps[0];
            self.terms.points[usize::from(second)][3] = total;
            self.terms.points[usize::from(!second)][3] = 0.0;
        }
        self.loaded &= manifold.normal.dot(self.manifold.normal) > 0.7;
        self.far_points = [0, 1]
            .map(|i| relative.localize(manifold.points[i] + manifold.normal * manifold.gaps[i]));
        (self.manifold, self.seen_position, self.seen_rotation) =
            (manifold, relative.position, relative.rotation);
    }

    #[inline]
    fn set_terms(&mut self, (a, b): (&Body, &Body), time: f32, tuning: &Tuning) {
        // Everything is measured from the first body's origin, to keep precision far from the world's.
        let (mut motion_a, mut motion_b) = (
            a.motion.seen_from(a.motion.start.position),
            b.motion.seen_from(a.motion.start.position),
        );
        if time > 0.0 {
            for motion in [&mut motion_a, &mut motion_b] {
                let (pose, center) = (motion.pose_at(time), motion.center_at(time));
                (motion.start, motion.arm) = (pose, center - pose.position);
            }
        }
        let (center_a, center_b) =
            (motion_a.start.position + motion_a.arm, motion_b.start.position + motion_b.arm);
        let normal = motion_a.start.rotation.rotate(self.manifold.normal);
        let carried = if self.loaded { 1.0 } else { 0.0 };

        let mut terms = Terms::default();
        let mut middle = Vec2::ZERO;
        for i in 0..2 {
            let (on_a, on_b) = (
                motion_a.start.apply(self.manifold.points[i]),
                motion_b.start.apply(self.far_points[i]),
            );
            let point = on_a.midpoint(on_b);
            let (lever_a, lever_b) =
                ((point - center_a).perp_dot(normal), (point - center_b).perp_dot(normal));
            // An impact's gap is wound back to the start of the step.
            let opening = normal.dot(motion_b.shift - motion_a.shift) + lever_b * motion_b.turn
                - lever_a * motion_a.turn;
            let gap = normal.dot(on_b - on_a) - time * opening.min(0.0);
            terms.points[i] = [lever_a, lever_b, gap, self.terms.points[i][3] * carried];
            middle += point * 0.5;
        }
        if self.manifold.count == 1 {
            terms.points[1][2] = NO_POINT;
        }
        terms.frame =
            [normal.x, normal.y, (middle - center_a).dot(normal), (middle - center_b).dot(normal)];
        terms.friction = [self.terms.friction[0], self.terms.friction[1] * carried, 0.0, 0.0];
        if self.restitution > 0.0 {
            for i in 0..self.manifold.count.min(2) as usize {
                terms.friction[2 + i] = self.rebound(terms.points[i], normal, (a, b), tuning);
            }
        }
        self.terms = terms;
    }

    /// The speed at which a point leaves if it is struck in this step. It is taken from the energy
    /// at the surface, so that an elastic ball returns to its height.
    fn rebound(
        &self,
        [lever_a, lever_b, gap, _]: [f32; 4],
        normal: Vec2,
        (a, b): (&Body, &Body),
        tuning: &Tuning,
    ) -> f32 {
        let acceleration = normal.dot(b.acceleration - a.acceleration);
        // The integrator's velocities lie half a sub-step behind its positions.
        let lag = acceleration * tuning.h() / 2.0;
        let opening =
            normal.dot(b.velocity - a.velocity) + lever_b * b.spin - lever_a * a.spin + lag;
        let impact = (opening * opening - 2.0 * acceleration * gap.max(0.0)).max(0.0).sqrt();
        if opening < 0.0 && impact > tuning.bounce_speed {
            (self.restitution * impact - lag).max(0.0)
        } else {
            0.0
        }
    }
}
