//! When two moving convex pieces first come to some gap, by conservative advancement.

use glam::Vec2;
use limpet2d_core::math::{Pose, unrotate};

use crate::{Convex, Manifold, Motion, collide};

/// A sweep that has not converged after this many steps stops where it is, which is early.
pub const MAX_ADVANCES: u32 = 64;

/// A moment at which two pieces touch.
#[derive(Clone, Copy, Debug)]
pub struct Impact {
    /// The share of the step that has passed.
    pub time: f32,
    /// In the frame of the first piece's body at that time.
    pub manifold: Manifold,
}

/// Two pieces on their ways through a step.
#[derive(Clone, Copy, Debug)]
pub struct Sweep<'a> {
    pieces: [&'a Convex; 2],
    motions: [Motion; 2],
}

/// Finds when the gap between two pieces first falls to `tolerance`.
pub fn time_of_impact(
    a: (&Convex, &Motion),
    b: (&Convex, &Motion),
    tolerance: f32,
) -> Option<Impact> {
    Sweep::new(a, b).reach(0.0, 0.0, tolerance)
}

impl<'a> Sweep<'a> {
    /// Each piece with its body's motion.
    #[inline]
    pub fn new((a, motion_a): (&'a Convex, &Motion), (b, motion_b): (&'a Convex, &Motion)) -> Self {
        let origin = motion_a.start.position;
        Self { pieces: [a, b], motions: [motion_a.seen_from(origin), motion_b.seen_from(origin)] }
    }

    /// The bodies' poses at `time`, measured from where the first starts.
    #[inline]
    pub fn poses(&self, time: f32) -> [Pose; 2] {
        [self.motions[0].pose_at(time), self.motions[1].pose_at(time)]
    }

    /// Finds when, from `time` on, the gap first falls to within `tolerance` of `gap`, which is 0
    /// or less. If that does not converge, the answer is early and never late.
    pub fn reach(&self, mut time: f32, gap: f32, tolerance: f32) -> Option<Impact> {
        let [a, b] = self.pieces;
        for advances in 1.. {
            let (poses, last) = (self.poses(time), advances == MAX_ADVANCES);
            let relative = poses[0].relative(poses[1]);
            let manifold = collide(a, b, relative, if last { f32::MAX } else { tolerance });
            if manifold.count > 0 && (last || manifold.distance <= gap + tolerance) {
                return Some(Impact { time, manifold });
            }

            // The plane between them may turn with either piece, and the better choice is as safe.
            let room = manifold.distance - gap - tolerance * 0.25;
            let mut free = self.free_time(0, (time, poses), manifold.normal, room);
            if time + free < 1.0 && self.motions[0].turn != self.motions[1].turn {
                let normal = -unrotate(relative.rotation, manifold.normal);
                free = free.max(self.free_time(1, (time, poses), normal, room));
            }
            time += free;
            if last || time > 1.0 || time.is_nan() {
                break;
            }
        }
        None
    }

    /// The share of a step that must pass before the other piece can come `room` nearer to a plane
    /// that is fixed to the piece on `side`. `normal` is local to that.
    #[inline]
    fn free_time(
        &self,
        side: usize,
        (time, poses): (f32, [Pose; 2]),
        normal: Vec2,
        room: f32,
    ) -> f32 {
        let (own, other) = (&self.motions[side], &self.motions[1 - side]);
        let (normal, center) = (poses[side].rotation.rotate(normal), other.center_at(time));
        let (travel, apart) = (other.shift - own.shift, center - own.center_at(time));
        let (turn, twist) = (own.turn, other.turn - own.turn);

        // Seen from the plane, the other's centre of mass follows a curve that bends by at most this.
        let (speed, left) = (travel.abs().element_sum(), 1.0 - time);
        let bend =
            turn.abs() * (turn.abs() * (apart.abs().element_sum() + speed * left) + 2.0 * speed);
        let closing = -normal.dot(travel - apart.perp() * turn);

        // Its corners are taken in its own frame, about that centre.
        let (normal, pivot) = (unrotate(poses[1 - side].rotation, normal), other.pivot());
        let arms = self.pieces[1 - side].points().iter().map(|&point| point - pivot);
        let lowest = arms.clone().map(|arm| normal.dot(arm)).fold(f32::MAX, f32::min);
        let pace = arms.fold(0.0_f32, |pace, arm| {
            let room = room + (normal.dot(arm) - lowest);
            let closing = closing - arm.perp_dot(normal) * twist;
            let bend = bend + twist * twist * arm.abs().element_sum();
            pace.max((closing + (closing * closing + 2.0 * bend * room).sqrt()) / (2.0 * room))
        });
        1.0 / pace
    }
}
