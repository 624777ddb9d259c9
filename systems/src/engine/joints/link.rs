//! One joint, as the systems keep it.

use glam::Vec2;
use limpet2d_core::math::{direction, wrap_angle};
use limpet2d_core::{Anchor, Joint, JointKind, Motor, Spring};
use serde::{Deserialize, Serialize};

use crate::engine::bodies::{Bodies, Body};
use crate::engine::fingerprint::{self, pair, vector};
use crate::engine::riders::Mount;
use crate::engine::solver::{Edge, EdgeKind};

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
    /// Of the component as it was last read.
    pub print: u64,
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

/// A fingerprint of all that a joint asks for.
#[inline]
pub fn print_of(joint: &Joint) -> u64 {
    let Joint { kind, a, b, axis, rest_angle, length, limits, motor, spring, collide, .. } = *joint;
    let given = [
        rest_angle.is_some(),
        length.is_some(),
        limits.is_some(),
        motor.is_some(),
        spring.is_some(),
    ];
    let flags = given
        .into_iter()
        .chain([collide])
        .fold(kind as u64, |flags, flag| flags << 1 | u64::from(flag));
    fingerprint::take([
        [fingerprint::entity(a.entity), vector(a.point)],
        [fingerprint::entity(b.entity), vector(b.point)],
        [vector(axis), pair(rest_angle.unwrap_or(0.0), length.unwrap_or(0.0))],
        [
            limits.map_or(0, |[low, high]| pair(low, high)),
            motor.map_or(0, |motor| pair(motor.speed, motor.max_force)),
        ],
        [
            spring.map_or(0, |spring| pair(spring.hz, spring.damping)),
            pair(joint.max_force, joint.break_force),
        ],
        [flags, 0],
    ])
}

impl Link {
    /// Fills in what `joint` leaves to be taken from where its bodies stand.
    pub fn new(joint: &mut Joint, mounts: [Mount; 2], bodies: &Bodies) -> Self {
        let [a, b] = mounts.map(|mount| &bodies.state[mount.slot as usize]);
        let (arms, offset) = geometry(&mounts, (a, b));
        joint.rest_angle.get_or_insert_with(|| wrap_angle(relative_angle(&mounts, (a, b))));
        if joint.kind == JointKind::Distance {
            joint.length.get_or_insert(offset.length());
        }
        let plain = joint.spring.is_none() && joint.motor.is_none() && joint.limits.is_none();
        let on_rider = |mount: Mount, anchor: Anchor| {
            anchor.entity.is_some_and(|entity| !bodies.holds(mount.slot, entity))
        };
        let (slide_forces, turn_forces) = Default::default();
        Self {
            arms,
            offset,
            lock_forces: [0.0; 3],
            force: 0.0,
            mounts,
            print: print_of(joint),
            is_pin: plain && joint.kind == JointKind::Revolute,
            on_rider: on_rider(mounts[0], joint.a) || on_rider(mounts[1], joint.b),
            detail: Box::new(Detail {
                slide_forces,
                turn_forces,
                axis: Vec2::X,
                angle: 0.0,
                joint: joint.clone(),
            }),
        }
    }

    /// Whether it is locked along its axis, across it, and in turning.
    pub fn locks(&self) -> [bool; 3] {
        let joint = &self.detail.joint;
        match joint.kind {
            JointKind::Weld => [true; 3],
            JointKind::Prismatic => [false, true, true],
            JointKind::Wheel => [false, true, false],
            JointKind::Distance => [self.slide() == DriveSettings::default(), false, false],
            _ => [true, true, false],
        }
    }

    pub fn rest_length(&self) -> f32 {
        self.detail
            .joint
            .length
            .filter(|_| self.detail.joint.kind == JointKind::Distance)
            .unwrap_or(0.0)
    }

    pub fn slide(&self) -> DriveSettings {
        let Joint { spring, motor, limits, .. } = self.detail.joint;
        let limits = limits.map(|limits| limits.map(|limit| limit - self.rest_length()));
        match self.detail.joint.kind {
            JointKind::Prismatic | JointKind::Distance => DriveSettings { spring, motor, limits },
            JointKind::Wheel => DriveSettings { spring, motor: None, limits },
            _ => DriveSettings::default(),
        }
    }

    pub fn turn(&self) -> DriveSettings {
        let Joint { spring, motor, limits, .. } = self.detail.joint;
        match self.detail.joint.kind {
            JointKind::Revolute => DriveSettings { spring, motor, limits },
            JointKind::Wheel => DriveSettings { motor, ..DriveSettings::default() },
            _ => DriveSettings::default(),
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
        if joint.kind == JointKind::Distance {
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
