//! One joint, as the systems keep it.

use glam::Vec2;
use limpet2d_core::math::wrap_angle;
use limpet2d_core::{Joint, JointKind, Motor, Spring};
use serde::{Deserialize, Serialize};

use crate::bodies::Bodies;
use crate::riders::Mount;
use crate::solver::{Edge, EdgeKind};

/// What a joint carried in its last sub-step, to start the next from.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Forces {
    pub lock: [f32; 3],
    pub slide: [f32; 4],
    pub turn: [f32; 4],
}

/// What acts on one of a joint's free directions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DriveSettings {
    pub spring: Option<Spring>,
    pub motor: Option<Motor>,
    pub limits: Option<[f32; 2]>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[repr(C)]
pub struct Link {
    /// From each body's centre of mass to its anchor, as the step starts.
    pub arms: [Vec2; 2],
    /// From the first anchor to the second.
    pub offset: Vec2,
    /// The mean force of the last step.
    pub force: f32,
    pub forces: Forces,
    pub axis: Vec2,
    /// From its rest, counting whole turns.
    pub angle: f32,
    pub mounts: [Mount; 2],
    /// The component as it was last read.
    pub joint: Joint,
}

impl Link {
    pub fn new(joint: Joint, mounts: [Mount; 2]) -> Self {
        let zero = Vec2::ZERO;
        Self {
            arms: [zero; 2],
            offset: zero,
            force: 0.0,
            forces: Forces::default(),
            axis: Vec2::X,
            angle: 0.0,
            mounts,
            joint,
        }
    }

    /// Whether it is locked along its axis, across it, and in turning.
    pub fn locks(&self) -> [bool; 3] {
        let joint = &self.joint;
        match joint.kind {
            JointKind::Weld => [true; 3],
            JointKind::Prismatic => [false, true, true],
            JointKind::Wheel => [false, true, false],
            JointKind::Distance => [self.slide() == DriveSettings::default(), false, false],
            _ => [true, true, false],
        }
    }

    pub fn rest_length(&self) -> f32 {
        self.joint.length.filter(|_| self.joint.kind == JointKind::Distance).unwrap_or(0.0)
    }

    pub fn slide(&self) -> DriveSettings {
        let Joint { spring, motor, limits, .. } = self.joint;
        let limits = limits.map(|limits| limits.map(|limit| limit - self.rest_length()));
        match self.joint.kind {
            JointKind::Prismatic | JointKind::Distance => DriveSettings { spring, motor, limits },
            JointKind::Wheel => DriveSettings { spring, motor: None, limits },
            _ => DriveSettings::default(),
        }
    }

    pub fn turn(&self) -> DriveSettings {
        let Joint { spring, motor, limits, .. } = self.joint;
        match self.joint.kind {
            JointKind::Revolute => DriveSettings { spring, motor, limits },
            JointKind::Wheel => DriveSettings { motor, ..DriveSettings::default() },
            _ => DriveSettings::default(),
        }
    }

    #[inline]
    pub fn is_pin(&self) -> bool {
        let joint = &self.joint;
        (joint.kind == JointKind::Revolute)
            & joint.spring.is_none()
            & joint.motor.is_none()
            & joint.limits.is_none()
    }

    /// Drops what a spring, motor or limits that it no longer has were carrying.
    pub fn forget_unused_forces(&mut self) {
        let (slide, turn) = (self.slide(), self.turn());
        for (settings, forces) in [(slide, &mut self.forces.slide), (turn, &mut self.forces.turn)] {
            if settings == DriveSettings::default() {
                *forces = [0.0; 4];
            }
        }
    }

    /// Records the step's force. One that has overflowed is not carried over.
    #[inline]
    pub fn carry(&mut self, force: f32) {
        self.force = force;
        if !force.is_finite() {
            (self.force, self.forces, self.angle) = (0.0, Forces::default(), 0.0);
        }
    }

    /// The angle of the second side less that of the first.
    pub fn relative_angle(&self, bodies: &Bodies) -> f32 {
        let [a, b] = self.mounts.map(|mount| bodies.state[mount.slot as usize].angle + mount.angle);
        b - a
    }

    /// Works out its geometry from its bodies' poses.
    #[inline]
    pub fn measure(&mut self, bodies: &Bodies) {
        let [a, b] = self.mounts.map(|mount| &bodies.state[mount.slot as usize]);
        self.arms = [
            a.pose.rotation.rotate(self.mounts[0].point - a.local_center),
            b.pose.rotation.rotate(self.mounts[1].point - b.local_center),
        ];
        self.offset = (b.center - a.center) + (self.arms[1] - self.arms[0]);
        if self.is_pin() {
            return;
        }
        let angle = self.relative_angle(bodies) - self.joint.rest_angle.unwrap_or(0.0);
        self.angle += wrap_angle(angle - self.angle);
        let local = limpet2d_core::math::direction(self.mounts[0].angle)
            .rotate(self.joint.axis.normalize());
        self.axis = a.pose.rotation.rotate(local);
        if self.joint.kind == JointKind::Distance {
            self.axis = self.offset.normalize_or(self.axis);
        }
    }

    #[inline]
    pub fn edge(&self, id: u32, bodies: &Bodies) -> Edge {
        let slots = self.mounts.map(|mount| mount.slot);
        let [a, b] = slots.map(|slot| &bodies.state[slot as usize]);
        let mut edge = Edge::tie(
            if self.is_pin() { EdgeKind::Pin } else { EdgeKind::Joint },
            id,
            slots,
            (a, b),
        );
        edge.restless |= self.joint.motor.is_some_and(|motor| motor.speed != 0.0);
        edge
    }
}
