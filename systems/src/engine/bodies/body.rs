//! One body's state, as the systems keep it.

use glam::Vec2;
use std::sync::Weak;

use limpet2d_collision::{Mass, Motion};
use limpet2d_core::math::{Pose, wrap_angle};
use limpet2d_core::{BodyKind, Shape, Transform};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::engine::storage::NONE;
use crate::engine::tuning::Tuning;

/// What every step needs of a body. Contacts and sweeps read only its first cache line.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[repr(C, align(64))]
pub struct Body {
    /// Predicted before the solver runs, and actual after it.
    pub motion: Motion,
    pub velocity: Vec2,
    pub spin: f32,
    pub inv_mass: f32,
    pub inv_inertia: f32,
    /// How far its surface reaches from its centre of mass.
    pub reach: f32,
    pub kind: BodyKind,
    pub awake: bool,
    pub progress: Progress,
    pub island: LastIsland,
    /// Of its origin, now.
    pub pose: Pose,
    pub center: Vec2,
    pub local_center: Vec2,
    pub angle: f32,
    /// Gravity, fields and the user's force.
    pub acceleration: Vec2,
    pub angular_acceleration: f32,
    pub linear_damping: f32,
    pub angular_damping: f32,
    /// Seconds for which it has been slower than the sleep speed.
    pub still_time: f32,
    /// The thinnest of its parts, from the middle to the surface.
    pub inner_radius: f32,
}

/// What fields add to a body for one step.
pub struct Exposure {
    pub acceleration: Vec2,
    pub angular_acceleration: f32,
    /// Linear and angular.
    pub damping: [f32; 2],
}

/// What has become of a body's motion in this step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Progress {
    Predicted,
    /// The solver has moved it.
    Solved,
    /// The same, and it must be swept.
    Strayed,
}

/// The kind of island that a body is in. Each is more than the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Company {
    /// It touches nothing but scenery.
    Alone,
    Few,
    /// A few, with a joint or rope.
    Linked,
    Crowd,
    /// A crowd that is too large ever to be granted more sub-steps.
    Vast,
}

/// The [`Company`] and the boost of the island that a body was last solved in.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct LastIsland(u8);

impl LastIsland {
    pub fn new(company: Company, boost: u8) -> Self {
        Self((company as u8) << 4 | boost)
    }

    #[inline(always)]
    pub fn is_at_least(self, company: Company) -> bool {
        self.0 >> 4 >= company as u8
    }

    #[inline(always)]
    pub fn boost(self) -> u8 {
        self.0 & 15
    }
}

impl Body {
    pub fn new(transform: Transform) -> Self {
        let pose = Pose::new(transform.position, transform.angle);
        Self {
            motion: Motion::still(pose),
            velocity: Vec2::ZERO,
            spin: 0.0,
            inv_mass: 0.0,
            inv_inertia: 0.0,
            reach: 0.0,
            kind: BodyKind::Static,
            awake: false,
            progress: Progress::Predicted,
            island: LastIsland::default(),
            pose,
            center: pose.position,
            local_center: Vec2::ZERO,
            angle: transform.angle,
            acceleration: Vec2::ZERO,
            angular_acceleration: 0.0,
            linear_damping: 0.0,
            angular_damping: 0.0,
            still_time: 0.0,
            inner_radius: 0.0,
        }
    }

    /// Bits of [`traits`](Self::traits).
    pub const AWAKE: u32 = 1;
    pub const DYNAMIC: u32 = 2;

    #[inline(always)]
    pub fn traits(&self) -> u32 {
        // Only the third kind has the second bit set.
        const _: () = assert!(BodyKind::Dynamic as u32 == Body::DYNAMIC);
        u32::from(self.awake) | self.kind as u32 & Self::DYNAMIC
    }

    #[inline]
    pub fn is_dynamic(&self) -> bool {
        self.kind == BodyKind::Dynamic
    }

    /// Whether it is a kinematic body on the move, which keeps what it touches awake.
    #[inline]
    pub fn is_driven(&self) -> bool {
        self.awake & (self.kind == BodyKind::Kinematic)
    }

    /// The velocity of the point that lies `arm` from its centre of mass.
    #[inline]
    pub fn velocity_at(&self, arm: Vec2) -> Vec2 {
        self.velocity + arm.perp() * self.spin
    }

    /// Applies an impulse at the point that lies `arm` from its centre of mass.
    #[inline]
    pub fn push(&mut self, impulse: Vec2, arm: Vec2) {
        self.velocity += impulse * self.inv_mass;
        self.spin += arm.perp_dot(impulse) * self.inv_inertia;
    }

    /// Makes its motion start from where it is, and go nowhere.
    #[inline]
    pub fn hold_still(&mut self) {
        let arm = self.pose.rotation.rotate(self.local_center);
        self.motion = Motion { start: self.pose, arm, shift: Vec2::ZERO, turn: 0.0 };
    }

    /// Sets its motion to what the sub-steps will give if nothing touches it.
    #[inline]
    pub fn predict(&mut self, tuning: &Tuning) {
        self.hold_still();
        let lead = (tuning.dt + tuning.h()) / 2.0;
        self.motion.shift = (self.velocity + self.acceleration * lead) * tuning.dt;
        self.motion.turn = (self.spin + self.angular_acceleration * lead) * tuning.dt;
        if std::mem::replace(&mut self.progress, Progress::Predicted) == Progress::Predicted {
            self.island = LastIsland::default();
        }
    }

    /// Integrates a body that nothing touches, and says whether it has strayed.
    #[inline]
    pub fn coast(&mut self, tuning: &Tuning) -> bool {
        if self.linear_damping == 0.0 && self.angular_damping == 0.0 {
            self.velocity += self.acceleration * tuning.dt;
            self.spin += self.angular_acceleration * tuning.dt;
            return false;
        }
        let h = tuning.h();
        let (mut shift, mut turn) = (Vec2::ZERO, 0.0);
        for _ in 0..tuning.substeps {
            self.velocity =
                (self.velocity + self.acceleration * h) / (1.0 + h * self.linear_damping);
            self.spin =
                (self.spin + self.angular_acceleration * h) / (1.0 + h * self.angular_damping);
            shift += self.velocity * h;
            turn += self.spin * h;
        }
        self.redirect(shift, turn)
    }

    /// Replaces its predicted motion with the actual one. Returns whether it has strayed: gone
    /// elsewhere than its contacts were made for, or turned further than they can follow.
    #[inline]
    pub fn redirect(&mut self, shift: Vec2, turn: f32) -> bool {
        let (room, error) =
            (self.inner_radius * 0.5, (shift - self.motion.shift).abs().max_element());
        // A turn changes its outline by at most this, squared, for each radian.
        let sweep = self.reach * self.reach - self.inner_radius * self.inner_radius;
        let swing = turn.abs().max((turn - self.motion.turn).abs());
        (self.motion.shift, self.motion.turn) = (shift, turn);
        (error > room) | (swing * swing * sweep > room * room)
    }

    /// Moves it on by `shift` and `turn`, and returns how far its centre went after rounding.
    #[inline]
    pub fn displace(&mut self, shift: Vec2, turn: f32) -> Vec2 {
        let before = self.center;
        self.center += shift;
        if turn != 0.0 {
            self.angle = wrap_angle(self.angle + turn);
            self.pose = Pose::new(self.pose.position, self.angle);
        }
        if turn != 0.0 || self.center != before {
            self.pose.position = self.center - self.pose.rotation.rotate(self.local_center);
        }
        self.center - before
    }

    pub fn transform(&self) -> Transform {
        Transform::new(self.pose.position, self.angle)
    }

    /// Takes on a new mass. The matter that stays keeps its velocity.
    pub fn weigh(&mut self, mass: &Mass, lock_rotation: bool) {
        let local_center = if self.is_dynamic() { mass.center().as_vec2() } else { Vec2::ZERO };
        if local_center != self.local_center {
            let moved = local_center - self.local_center;
            self.velocity = self.velocity_at(self.pose.rotation.rotate(moved));
            self.local_center = local_center;
            self.center = self.pose.apply(local_center);
        }
        let inverse = |value: f64| if value > 1e-24 { (1.0 / value) as f32 } else { 0.0 };
        self.inv_mass = if self.is_dynamic() { inverse(mass.total) } else { 0.0 };
        self.inv_inertia =
            if self.is_dynamic() && !lock_rotation { inverse(mass.inertia()) } else { 0.0 };
    }
}

/// What is needed of a body only when something about it changes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    /// Its own, and those of the mines on it.
    pub parts: SmallVec<[u32; 2]>,
    /// The user's shapes, if the mirror has its own copy of them. Changing them moves them without copying,
    /// and this keeps their old address from being used again.
    #[serde(skip)]
    pub pinned: Weak<Vec<Shape>>,
    pub own_mass: Mass,
    /// How far its parts reach from the centre of `own_mass`.
    pub own_reach: f32,
    /// The mass of what is stuck to it.
    pub cargo: Mass,
    pub riders: u32,
    /// The sleeping island that it is in, if that has other members or any contacts.
    pub island: u32,
}

impl Default for Record {
    fn default() -> Self {
        let nothing = Mass::default();
        Self {
            parts: SmallVec::new(),
            pinned: Weak::new(),
            own_mass: nothing,
            own_reach: 0.0,
            cargo: nothing,
            riders: 0,
            island: NONE,
        }
    }
}
