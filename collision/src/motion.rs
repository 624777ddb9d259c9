use glam::Vec2;
use limpet2d_core::math::{Pose, direction, direction_f64, unrotate};
use serde::{Deserialize, Serialize};

/// A body's way through one step: its centre of mass moves in a line while it turns evenly.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[repr(C)]
pub struct Motion {
    /// The pose of its origin as the step starts.
    pub start: Pose,
    /// From the origin to the centre of mass at the start, in the world's axes.
    pub arm: Vec2,
    /// How far the centre of mass goes.
    pub shift: Vec2,
    /// How far it turns, in radians.
    pub turn: f32,
}

impl Motion {
    /// Stays at `pose`.
    #[inline]
    pub fn still(pose: Pose) -> Self {
        Self { start: pose, arm: Vec2::ZERO, shift: Vec2::ZERO, turn: 0.0 }
    }

    /// Whether it goes nowhere.
    #[inline]
    pub fn is_still(&self) -> bool {
        (self.shift == Vec2::ZERO) & (self.turn == 0.0)
    }

    /// The centre of mass, local to the body.
    #[inline]
    pub fn pivot(&self) -> Vec2 {
        unrotate(self.start.rotation, self.arm)
    }

    /// The centre of mass after the share `time` of the step.
    #[inline]
    pub fn center_at(&self, time: f32) -> Vec2 {
        self.start.position + (self.arm + self.shift * time)
    }

    /// The pose after the share `time` of the step.
    #[inline]
    pub fn pose_at(&self, time: f32) -> Pose {
        let turned = direction_f64((self.turn * time).into()).as_vec2();
        Pose {
            position: self.start.position
                + (self.shift * time + (self.arm - turned.rotate(self.arm))),
            rotation: turned.rotate(self.start.rotation),
        }
    }

    /// The point of the body that is at the world's `point` after the share `time` of the step.
    #[inline]
    pub fn localize_at(&self, point: Vec2, time: f32) -> Vec2 {
        let offset = (point - self.start.position) - (self.arm + self.shift * time);
        let turned =
            if self.turn == 0.0 { offset } else { unrotate(direction(self.turn * time), offset) };
        unrotate(self.start.rotation, turned + self.arm)
    }

    /// How far the body's point at `point` would go in a whole step, at its speed at `time`.
    #[inline]
    pub fn flow_at(&self, point: Vec2, time: f32) -> Vec2 {
        self.shift + (point - self.center_at(time)).perp() * self.turn
    }

    /// Whether its centre of mass keeps further than `reach` from that of `other`, between two shares of the step.
    #[inline]
    pub fn keeps_clear(&self, other: &Self, reach: f32, [since, until]: [f32; 2]) -> bool {
        let apart = (other.start.position - self.start.position) + (other.arm - self.arm);
        let travel = other.shift - self.shift;
        let nearest = (-apart.dot(travel) / travel.length_squared()).max(since).min(until);
        let rounding = 1e-5 * (apart.abs() + travel.abs()).element_sum();
        (apart + travel * nearest).length_squared() > (reach + rounding) * (reach + rounding)
    }

    /// The same motion, seen from axes whose origin is at `origin`.
    #[inline]
    #[must_use]
    pub fn seen_from(&self, origin: Vec2) -> Self {
        Self { start: Pose { position: self.start.position - origin, ..self.start }, ..*self }
    }
}
