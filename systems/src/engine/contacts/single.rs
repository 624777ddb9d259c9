//! The parts of the narrow phase that take one contact at a time: seams, carried forces and hard impacts.
//!
//! A hard impact is mostly not for the solver at all: it is left to `continuous`, which resolves it at its own
//! moment.

use glam::Vec2;
use limpet2d_collision::Manifold;
use limpet2d_core::math::{Pose, direction, unrotate};

use super::collide::Meeting;
use super::seams::PARALLEL;
use super::{Contact, ContactWorld};
use crate::engine::bodies::{Body, Company};
use crate::engine::tuning::Tuning;

/// What is to be done with a contact in this step.
pub enum Verdict {
    Apart,
    Solve,
    /// Its parts are to be swept once the bodies have moved.
    Sweep,
}

/// Whether the first body is far the larger, and turns too fast for one normal to serve a whole step.
#[inline(always)]
pub fn is_whirling((a, b): (&Body, &Body)) -> bool {
    (a.motion.turn.abs() > 0.03) & (a.reach > 2.0 * b.reach)
}

impl Contact {
    /// Takes the manifold of a meeting at the share `time` of the step, as far as seams and one-way sides let it act.
    #[inline(always)]
    pub(super) fn meet(
        &mut self,
        (meeting, time): (&Meeting, f32),
        sides: [&Body; 2],
        world: &ContactWorld,
    ) -> Verdict {
        let rotation = sides[0].motion.start.rotation;
        if self.is_one_way()
            || self.seamed && (time > 0.0 || !self.is_steady(&meeting.manifold, rotation))
        {
            return self.meet_surface((meeting, time), sides, world);
        }
        self.adopt(&meeting.manifold, meeting.relative, time, world.tuning);
        Verdict::Solve
    }

    #[inline(never)]
    fn meet_surface(
        &mut self,
        (Meeting { manifold, relative }, time): (&Meeting, f32),
        [a, b]: [&Body; 2],
        world: &ContactWorld,
    ) -> Verdict {
        let poses = if time > 0.0 {
            [a.motion.pose_at(time), b.motion.pose_at(time)]
        } else {
            [a.motion.start, b.motion.start]
        };
        let bare = !self.is_one_way() && self.is_steady(manifold, poses[0].rotation);
        match if bare {
            Some(*manifold)
        } else {
            world.effective(self.parts, manifold, poses, self.active)
        } {
            Some(effective) => {
                self.adopt(&effective, *relative, time, world.tuning);
                Verdict::Solve
            }
            // A surface that is hidden where they first meet may be bare further on.
            None if (time > 0.0 || manifold.distance < -world.tuning.speculative)
                && !self.is_one_way() =>
            {
                Verdict::Sweep
            }
            None => Verdict::Apart,
        }
    }

    /// Judges it by its terms, which hold at the share `time` of the step, and says whether the solver is to have it.
    #[inline]
    pub(super) fn admit(&mut self, time: f32, [a, b]: [&Body; 2], world: &ContactWorld) -> bool {
        let whirling =
            is_whirling((a, b)) && !world.bodies.parts.pieces[self.parts[0] as usize].is_disc();
        if time > 0.0 || whirling {
            self.stance = [Vec2::ZERO; 3];
        }
        if (!self.loaded || self.restitution > 0.0 && !whirling)
            && self.is_hard((a, b), world.tuning)
        {
            return false;
        }
        if time == 0.0 && whirling {
            self.aim_half_way((a, b));
        }
        true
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

    /// Whether it goes on pushing just the same way, and so is on no hidden face. The first body is at
    /// `rotation`.
    #[inline(always)]
    fn is_steady(&self, manifold: &Manifold, rotation: Vec2) -> bool {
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
}
