//! One joint, as the systems keep it.

use glam::Vec2;
use limpet2d_core::exhaustive::{self, Exhaustive, JointKind};
use limpet2d_core::math::{direction, wrap_angle};
use limpet2d_core::{Joint, Motor, Spring};
use serde::{Deserialize, Serialize};

use crate::engine::bodies::{Bodies, Body};

use crate::engine::edge::{Edge, EdgeKind};
use crate::engine::riders::Mount;

/// What acts on one of a joint's free directions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DriveSettings {
    pub spring: Option<Spring>,
    pub motor: Option<Motor>,
    pub limits: Option<[f32; 2]>,
}

/// All that a step needs of a plain revolute joint.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[repr(C)]
pub struct Link {
    /// From each body's centre of mass to its anchor, as the step starts.
    pub arms: [Vec2; 2],
    /// From the first anchor to the second.
    pub offset: Vec2,
    /// What each locked direction carried in the last sub-step, to start the next from.
    pub lock_forces: [f32; 3],
    /// The mean force of the last step.
    pub force: f32,
    pub mounts: [Mount; 2],

    /// It is a revolute joint with no limits, motor or spring.
    pub is_pin: bool,
    /// An anchor is on something that is stuck to a body.
    pub on_rider: bool,
    pub detail: Box<Detail>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Detail {
    /// As `Link::lock_forces`, for the drives of the free directions.
    pub slide_forces: [f32; 4],
    pub turn_forces: [f32; 4],
    pub axis: Vec2,
    /// From its rest, counting whole turns.
    pub angle: f32,
    /// The component as it was last read.
    pub joint: Joint,
}

impl Link {
    /// Fills in what `joint` leaves to be taken from where its bodies stand.
    pub fn new(joint: &mut Joint, mounts: [Mount; 2], bodies: &Bodies) -> Self {
        let [a, b] = mounts.map(|mount| &bodies.state[mount.slot as usize]);
        let (arms, offset) = geometry(&mounts, (a, b));
        joint.rest_angle.get_or_insert_with(|| wrap_angle(relative_angle(&mounts, (a, b))));
        if joint.kind.exhaustive() == JointKind::Distance {
            joint.length.get_or_insert(offset.length());
        }
        // What is passed over means the same to a pin as to any revolute joint.
        let exhaustive::Joint {
            kind,
            a,
            b,
            limits,
            motor,
            spring,
            axis: _,
            rest_angle: _,
            length: _,
            max_force: _,
            collide: _,
            break_force: _,
            state: _,
        } = joint.exhaustive();
        let plain = spring.is_none() && motor.is_none() && limits.is_none();
        let (slide_forces, turn_forces) = Default::default();
        Self {
            arms,
            offset,
            lock_forces: [0.0; 3],
            force: 0.0,
            mounts,

            is_pin: plain && kind.exhaustive() == JointKind::Revolute,
            on_rider: mounts[0].is_indirect(*a, bodies) || mounts[1].is_indirect(*b, bodies),
            detail: Box::new(Detail {
                slide_forces,
                turn_forces,
                axis: Vec2::X,
                angle: 0.0,
                joint: joint.clone(),
            }),
        }
    }

    #[inline]
    pub fn kind(&self) -> JointKind {
        self.detail.joint.kind.exhaustive()
    }

    /// Whether it is locked along its axis, across it, and in turning.
    pub fn locks(&self) -> [bool; 3] {
        match self.kind() {
            JointKind::Weld => [true; 3],
            JointKind::Prismatic => [false, true, true],
            JointKind::Wheel => [false, true, false],
            JointKind::Distance => [self.slide() == DriveSettings::default(), false, false],
            JointKind::Revolute | JointKind::Drag => [true, true, false],
        }
    }

    pub fn rest_length(&self) -> f32 {
        self.detail.joint.length.filter(|_| self.kind() == JointKind::Distance).unwrap_or(0.0)
    }

    pub fn slide(&self) -> DriveSettings {
        let Joint { spring, motor, limits, .. } = self.detail.joint;
        let limits = limits.map(|limits| limits.map(|limit| limit - self.rest_length()));
        match self.kind() {
            JointKind::Prismatic | JointKind::Distance => DriveSettings { spring, motor, limits },
            JointKind::Wheel => DriveSettings { spring, motor: None, limits },
            JointKind::Weld | JointKind::Revolute | JointKind::Drag => DriveSettings::default(),
        }
    }

    pub fn turn(&self) -> DriveSettings {
        let Joint { spring, motor, limits, .. } = self.detail.joint;
        match self.kind() {
            JointKind::Revolute => DriveSettings { spring, motor, limits },
            JointKind::Wheel => DriveSettings { motor, ..DriveSettings::default() },
            JointKind::Weld | JointKind::Prismatic | JointKind::Distance | JointKind::Drag => {
                DriveSettings::default()
            }
        }
    }

    /// Takes over the load of the joint that it retunes, less that of any drive that it lacks.
    pub fn inherit(&mut self, old: &Self) {
        let keep =
            |settings, forces| if settings == DriveSettings::default() { [0.0; 4] } else { forces };
        self.detail.slide_forces = keep(self.slide(), old.detail.slide_forces);
        self.detail.turn_forces = keep(self.turn(), old.detail.turn_forces);
        (self.lock_forces, self.detail.angle) = (old.lock_forces, old.detail.angle);
    }

    /// Records the step's force. One that has overflowed is not carried over.
    #[inline]
    pub fn carry(&mut self, force: f32) {
        self.force = force;
        if !force.is_finite() {
            (self.force, self.lock_forces, self.detail.angle) = Default::default();
            (self.detail.slide_forces, self.detail.turn_forces) = Default::default();
        }
    }

    /// Works out its geometry from its bodies' poses, and returns its edge.
    #[inline]
    pub fn measure(&mut self, id: u32, (a, b): (&Body, &Body)) -> Edge {
        (self.arms, self.offset) = geometry(&self.mounts, (a, b));
        let slots = self.mounts.map(|mount| mount.slot);
        if self.is_pin {
            return Edge::tie(EdgeKind::Pin, id, slots, (a, b));
        }
        let Detail { joint, angle, axis, .. } = &mut *self.detail;
        let turned = relative_angle(&self.mounts, (a, b)) - joint.rest_angle.unwrap_or(0.0);
        *angle += wrap_angle(turned - *angle);
        *axis =
            a.pose.rotation.rotate(direction(self.mounts[0].angle).rotate(joint.axis.normalize()));
        if joint.kind.exhaustive() == JointKind::Distance {
            *axis = self.offset.normalize_or(*axis);
        }
        let mut edge = Edge::tie(EdgeKind::Joint, id, slots, (a, b));
        edge.restless |= joint.motor.is_some_and(|motor| motor.speed != 0.0);
        edge
    }
}

/// A link's arms and offset.
#[inline]
fn geometry(mounts: &[Mount; 2], (a, b): (&Body, &Body)) -> ([Vec2; 2], Vec2) {
    let arms = [
        a.pose.rotation.rotate(mounts[0].point - a.local_center),
        b.pose.rotation.rotate(mounts[1].point - b.local_center),
    ];
    (arms, (b.center - a.center) + (arms[1] - arms[0]))
}

/// The angle of the second side less that of the first.
fn relative_angle(mounts: &[Mount; 2], (a, b): (&Body, &Body)) -> f32 {
    (b.angle + mounts[1].angle) - (a.angle + mounts[0].angle)
}
