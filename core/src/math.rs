//! Rotations and poses, computed without the platform's maths library so that every machine gets
//! the same bits.

use std::f32::consts::PI;
use std::f64::consts::TAU;

use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};

/// The unit vector at `angle` radians from the x axis.
#[inline]
pub fn direction_f64(angle: f64) -> DVec2 {
    if angle.abs() > 0.125 {
        let (sin, cos) = libm::sincos(angle);
        return DVec2::new(cos, sin);
    }
    // Taylor series, good to 2e-12 here. Nearly every turn within a step is this small.
    let square = angle * angle;
    let cos = 1.0 + square * (-0.5 + square * (1.0 / 24.0 - square * (1.0 / 720.0)));
    let sin = 1.0 + square * (-1.0 / 6.0 + square * (1.0 / 120.0 - square * (1.0 / 5040.0)));
    DVec2::new(cos, angle * sin)
}

/// The unit vector at `angle` radians from the x axis.
#[inline]
pub fn direction(angle: f32) -> Vec2 {
    // Series at a quarter of the angle, doubled twice: no branch depends on the quadrant.
    let quarter = f64::from(wrap_angle(angle)) * 0.25;
    let (x2, x4) = (quarter * quarter, quarter * quarter * (quarter * quarter));
    let cos = (1.0 - x2 * 0.5)
        + x4 * ((1.0 / 24.0 - x2 * (1.0 / 720.0)) + x4 * (1.0 / 40320.0 - x2 * (1.0 / 3628800.0)));
    let sin = (1.0 - x2 * (1.0 / 6.0))
        + x4 * ((1.0 / 120.0 - x2 * (1.0 / 5040.0)) + x4 * (1.0 / 362880.0));
    let turn = DVec2::new(cos, sin * quarter);
    let half = turn.rotate(turn);
    half.rotate(half).as_vec2()
}

/// The same angle, between -π and π.
#[inline]
pub fn wrap_angle(angle: f32) -> f32 {
    if angle.abs() <= PI { angle } else { libm::remainder(f64::from(angle), TAU) as f32 }
}

/// Turns `vector` back by the unit vector `rotation`.
#[inline]
pub fn unrotate(rotation: Vec2, vector: Vec2) -> Vec2 {
    Vec2::new(rotation.dot(vector), rotation.perp_dot(vector))
}

/// Turns `vector` back by the unit vector `rotation`.
#[inline]
pub fn unrotate_f64(rotation: DVec2, vector: DVec2) -> DVec2 {
    DVec2::new(rotation.dot(vector), rotation.perp_dot(vector))
}

/// A rotation followed by a translation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// Where the local origin lies.
    pub position: Vec2,
    /// Where the local x axis points, as a unit vector.
    pub rotation: Vec2,
}

impl Pose {
    /// Moves nothing.
    pub const IDENTITY: Self = Self { position: Vec2::ZERO, rotation: Vec2::X };

    /// A pose turned by `angle` radians.
    #[inline]
    pub fn new(position: Vec2, angle: f32) -> Self {
        Self { position, rotation: direction(angle) }
    }

    /// Takes a local point to the outer frame.
    #[inline]
    pub fn apply(self, point: Vec2) -> Vec2 {
        self.position + self.rotation.rotate(point)
    }

    /// Takes a point of the outer frame to the local one.
    #[inline]
    pub fn localize(self, point: Vec2) -> Vec2 {
        unrotate(self.rotation, point - self.position)
    }

    /// `other` as seen from this pose.
    #[inline]
    pub fn relative(self, other: Self) -> Self {
        Self {
            position: self.localize(other.position),
            rotation: unrotate(self.rotation, other.rotation),
        }
    }

    /// The pose that undoes this one.
    #[inline]
    pub fn inverse(self) -> Self {
        self.relative(Self::IDENTITY)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directions_match_the_standard_library() {
        for i in -4000..4000 {
            let angle = i as f32 * 0.003;
            let (sin, cos) = f64::from(angle).sin_cos();
            let exact = DVec2::new(cos, sin);
            assert!(direction(angle).as_dvec2().distance(exact) < 2e-7, "{angle}");
            assert!(direction_f64(angle.into()).distance(exact) < 1e-11, "{angle}");
        }
    }
}
