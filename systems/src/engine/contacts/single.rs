//! The narrow phase for one contact of any kind.
//!
//! Parts that are apart but closing are swept along their predicted motion. Only a real impact
//! makes a contact, with the normal that it will have then, so fast bodies neither pass through
//! things nor bounce off corners that they would have missed. A hard impact is mostly not for the
//! solver at all: it is left to `continuous`, which resolves it at its own moment.

use glam::Vec2;
use limpet2d_collision::{Manifold, collide, time_of_impact};
use limpet2d_core::math::{Pose, direction, unrotate};

use super::seams::PARALLEL;
use super::{Contact, ContactWorld, NO_POINT, Terms};
use crate::engine::bodies::{Body, Company};
use crate::engine::tuning::Tuning;

/// What is to be done with a contact in this step.
pub enum Verdict {
    Apart,
    /// Its terms hold at this share of the step.
    Solve(f32),
    /// Its parts are to be swept once the bodies have moved.
    Sweep,
}

/// Whether the first body is far the larger, and turns too fast for one normal to serve a whole step.
#[inline(always)]
pub fn is_whirling((a, b): (&Body, &Body)) -> bool {
    (a.motion.turn.abs() > 0.03) & (a.reach > 2.0 * b.reach)
}

impl Contact {
    /// Brings the terms up to date, and the manifold unless it is `reusable`.
    #[inline(never)]
    pub(super) fn refresh(&mut self, reusable: bool, world: &ContactWorld) -> Verdict {
        let [a, b] = self.bodies.map(|slot| &world.bodies.state[slot as usize]);
        let verdict = if reusable { Verdict::Solve(0.0) } else { self.collide((a, b), world) };
        let Verdict::Solve(time) = verdict else { return verdict };
        self.set_terms((a, b), time, world.tuning);

        let whirling =
            is_whirling((a, b)) && !world.bodies.parts.pieces[self.parts[0] as usize].is_disc();
        if (!self.loaded || self.restitution > 0.0 && !whirling)
            && self.is_hard((a, b), world.tuning)
        {
            return Verdict::Sweep;
        }
        let (from, to) = (&a.motion, &b.motion);
        let apart = (to.start.position - from.start.position) + (to.arm - from.arm);
        self.stance = [apart, from.start.rotation, to.start.rotation];
        if time > 0.0 || whirling {
            self.stance = [Vec2::ZERO; 3];
        }
        if time == 0.0 && whirling {
            self.aim_half_way((a, b));
        }
        verdict
    }

    /// Whether it is an impact that the solver would get wrong. That stops a bounce until the step
    /// ends, springs back from a heavy body on a light one, and knows only the first course of each.
    /// In a crowd that is too little to be worth the time, and joints and ropes need the sub-steps.
    fn is_hard(&self, (a, b): (&Body, &Body), tuning: &Tuning) -> bool {
        let any_is =
            |company: Company| a.island.is_at_least(company) || b.island.is_at_least(company);
        let (normal, slide) =
            (Vec2::from_slice(&self.terms.frame), b.motion.shift - a.motion.shift);
        let least = tuning.impact_speed(self.restitution) * tuning.dt;
        let strikes = self.terms.points.iter().any(|&[lever_a, lever_b, gap, _]| {
            let closing = lever_a * a.motion.turn - lever_b * b.motion.turn - normal.dot(slide);
            // What has sunk is bearing on something, which impacts one at a time would not stop.
            closing > least && closing > gap - tuning.touch && gap > -tuning.slop
        });
        strikes && !any_is(Company::Crowd) && (self.restitution > 0.0 || !any_is(Company::Linked))
    }

    /// Turns the terms to where the first body will be half-way through the step. What it carries round
    /// then goes along the chord, and not off the tangent into its wall.
    fn aim_half_way(&mut self, (a, b): (&Body, &Body)) {
        let (turned, old) = (
            direction((a.motion.turn / 2.0).clamp(-0.5, 0.5)),
            Vec2::from_slice(&self.terms.frame),
        );
        let (normal, slide) = (turned.rotate(old), (b.motion.shift - a.motion.shift) / 2.0);
        let height = self.terms.frame[2];
        let arm = |lever: f32| old * height - old.perp() * lever + slide;
        let middle = arm(self.terms.points[0][0].midpoint(self.terms.points[1][0]));
        self.terms.points.iter_mut().for_each(|point| point[0] = arm(point[0]).perp_dot(normal));
        self.terms.frame[..3].copy_from_slice(&[normal.x, normal.y, middle.dot(normal)]);
        if self.loaded {
            self.terms.friction[2..].fill(0.0);
        }
    }

    #[inline]
    fn collide(&mut self, (a, b): (&Body, &Body), world: &ContactWorld) -> Verdict {
        let (bodies, tuning) = (world.bodies, world.tuning);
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
                    None if closing - swing - bend > manifold.distance => return Verdict::Apart,
                    None => {}
                }
            }
        }
        if manifold.count == 0 {
            return Verdict::Apart;
        }
        if self.is_one_way() || self.seamed && !self.is_steady(&manifold, poses[0].rotation) {
            match world.effective(self.parts, &manifold, poses, self.active) {
                Some(effective) => manifold = effective,
                // A surface that is hidden where they first meet may be bare further on.
                None if (time > 0.0 || manifold.distance < -tuning.speculative)
                    && !self.is_one_way() =>
                {
                    return Verdict::Sweep;
                }
                None => return Verdict::Apart,
            }
        }
        self.adopt(&manifold, poses[0].relative(poses[1]), time, tuning);
        Verdict::Solve(time)
    }

    /// Whether it goes on pushing just the same way, and so is on no hidden face. The first body is at
    /// `rotation`.
    #[inline(always)]
    pub(super) fn is_steady(&self, manifold: &Manifold, rotation: Vec2) -> bool {
        let in_world = || rotation.rotate(manifold.normal).dot(Vec2::from_slice(&self.terms.frame));
        self.loaded && (manifold.normal == self.manifold.normal || in_world() > PARALLEL)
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
        let ([old_0, old_1], [new_0, new_1]) = (self.manifold.points, manifold.points);
        let (span, moved) = (new_1 - new_0, (new_0 - old_0).abs() + (new_1 - old_1).abs());
        if self.loaded
            & (manifold.count + self.manifold.count > 2)
            & (moved.element_sum() > 0.25 * span.abs().element_sum())
        {
            if time == 0.0 && self.still_bears(&manifold, relative, tuning) {
                return;
            }
            self.move_forces(&manifold);
        }
        self.flat = (manifold.count == 2) & (time == 0.0) & (manifold.distance < tuning.slop);
        self.loaded &= manifold.normal.dot(self.manifold.normal) > 0.7;
        self.far_points = [0, 1]
            .map(|i| relative.localize(manifold.points[i] + manifold.normal * manifold.gaps[i]));
        (self.manifold, self.seen_position, self.seen_rotation) =
            (manifold, relative.position, relative.rotation);
    }

    /// Whether its points serve about as well as those of a `new` manifold. Where shapes are sunk at a blunt
    /// corner, the edges beside that would otherwise take turns, each rocking them over to the other.
    fn still_bears(&self, new: &Manifold, relative: Pose, tuning: &Tuning) -> bool {
        let Manifold { normal, points, count, .. } = self.manifold;
        let [first, second] =
            [0, 1].map(|i| unrotate(normal, relative.apply(self.far_points[i]) - points[i]));
        let (depth, slid) = (-first.x.min(second.x), first.y.abs().max(second.y.abs()));
        (count == 2 && normal.dot(new.normal) > 0.98 && new.distance < -tuning.slop)
            && (-new.distance < 1.5 * depth && slid < 0.5 * depth)
    }

    /// Gives the points of a `new` manifold the same force, with the same centre of pressure.
    fn move_forces(&mut self, new: &Manifold) {
        let ([start, end], [[.., first], [.., second]]) = (new.points, &mut self.terms.points);
        let [arm_0, arm_1] = self.manifold.points.map(|point| point - start);
        let (total, moment) = (*first + *second, arm_0 * *first + arm_1 * *second);
        let share = moment.dot(end - start) / end.distance_squared(start);
        *second = if new.count == 2 { share.max(0.0).min(total) } else { 0.0 };
        *first = total - *second;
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
