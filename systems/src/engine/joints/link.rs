//! One joint, as the systems keep it.

use std::f32::consts::TAU;

use glam::Vec2;
use limpet2d_core::exhaustive::{self, Exhaustive, JointKind};
use limpet2d_core::math::{direction, wrap_angle};
use limpet2d_core::{Joint, Motor, Spring};
use serde::{Deserialize, Serialize};

use crate::engine::bodies::{Bodies, Body, Company};

use crate::engine::edge::{Demand, Edge, EdgeKind};
use crate::engine::riders::Mount;
use crate::engine::tuning::Tuning;

/// How far a joint's body or an undamped spring should turn in a sub-step, in radians.
const MAX_TURN: f32 = 0.06;
const MAX_SWING: f32 = 0.27;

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
    /// The mean force and torque of the last step.
    pub force: f32,
    pub torque: f32,
    pub mounts: [Mount; 2],

    /// It is a revolute joint with no limits, motor or spring, and cannot break.
    pub is_pin: bool,
    /// It has passed on all that it can.
    pub broken: bool,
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
    /// The acceleration that each unit of its motor's force gives its own bodies' surfaces.
    pub frailty: f32,
    /// What its motor may exert beyond what its own bodies bear.
    pub burden: f32,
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
            break_force,
            break_torque,
            state: _,
        } = joint.exhaustive();
        let plain = spring.is_none()
            && motor.is_none()
            && limits.is_none()
            && break_force.min(*break_torque) == f32::INFINITY;
        let (slide_forces, turn_forces) = Default::default();
        Self {
            arms,
            offset,
            lock_forces: [0.0; 3],
            force: 0.0,
            torque: 0.0,
            broken: false,
            mounts,

            is_pin: plain && kind.exhaustive() == JointKind::Revolute,
            on_rider: mounts[0].is_indirect(*a, bodies) || mounts[1].is_indirect(*b, bodies),
            detail: Box::new(Detail {
                slide_forces,
                turn_forces,
                axis: Vec2::X,
                frailty: 0.0,
                burden: 0.0,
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

    pub fn is_breakable(&self) -> bool {
        self.detail.joint.break_force.min(self.detail.joint.break_torque) < f32::INFINITY
    }

    /// Its axis, when the first body is at `rotation` and the anchors are `offset` apart.
    #[inline]
    pub fn axis(&self, rotation: Vec2, offset: Vec2) -> Vec2 {
        let axis = rotation
            .rotate(direction(self.mounts[0].angle).rotate(self.detail.joint.axis.normalize()));
        if self.kind() == JointKind::Distance { offset.normalize_or(axis) } else { axis }
    }

    /// How far its bodies are turned from its rest, give or take whole turns.
    #[inline]
    pub fn turned(&self, bodies: (&Body, &Body)) -> f32 {
        relative_angle(&self.mounts, bodies) - self.detail.joint.rest_angle.unwrap_or(0.0)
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

    /// The most that its motor may exert, if its own bodies can bear this acceleration against a wall. A
    /// brake drives nothing through anything.
    pub fn motor_limit(&self, bearable: f32) -> f32 {
        let Detail { joint, frailty, burden, .. } = &*self.detail;
        joint.motor.map_or(0.0, |motor| match motor.speed {
            0.0 => motor.max_force,
            _ => motor.max_force.min(bearable / frailty + burden),
        })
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
    pub fn measure(&mut self, id: u32, (a, b): (&Body, &Body), tuning: &Tuning) -> Edge {
        (self.arms, self.offset) = geometry(&self.mounts, (a, b));
        let kind = if self.is_pin { EdgeKind::Pin } else { EdgeKind::Joint };
        let mut edge = Edge::tie(kind, id, self.mounts.map(|mount| mount.slot), (a, b));
        if !self.is_pin {
            self.detail.angle += wrap_angle(self.turned((a, b)) - self.detail.angle);
            self.detail.axis = self.axis(a.pose.rotation, self.offset);
            self.detail.frailty = match self.turn().motor {
                Some(_) => a.inv_inertia * a.reach + b.inv_inertia * b.reach,
                None => a.inv_mass + b.inv_mass,
            };
            let motor = self.detail.joint.motor.filter(|motor| motor.speed != 0.0);
            edge.demand |= Demand::restless(motor.is_some());
            edge.demand |=
                Demand::driving(motor.is_some_and(|motor| {
                    motor.max_force * self.detail.frailty > tuning.bearable()
                }));
        }
        if !(a.island.is_at_least(Company::Vast) | b.island.is_at_least(Company::Vast)) {
            edge.demand |= Demand::wish(self.strain((a, b), tuning), (a, b));
        }
        edge
    }

    /// How many times what is tolerable it would give way, whirl or be driven, with no boost.
    #[inline]
    fn strain(&self, (a, b): (&Body, &Body), tuning: &Tuning) -> f32 {
        let reaches = self.arms.map(|arm| arm.abs().max_element());
        let tolerable =
            (0.01 * (reaches[0] + reaches[1])).clamp(0.5 * tuning.slop, 2.0 * tuning.slop);
        let [mut along, across, mut torque] = self.lock_forces;
        let whirl =
            |body: &Body, reach: f32| if reach > tuning.slop { body.spin.abs() } else { 0.0 };
        let (mut spin, mut driven) = (whirl(a, reaches[0]).max(whirl(b, reaches[1])), 0.0);
        if !self.is_pin {
            if self.kind() == JointKind::Drag {
                return 0.0;
            }
            // A spring is meant to give way.
            let Detail { slide_forces: [_, slide @ ..], turn_forces: [_, turn @ ..], .. } =
                &*self.detail;
            (along, torque) =
                (along + slide.iter().sum::<f32>(), torque + turn.iter().sum::<f32>());
            let flow = b.velocity_at(self.arms[1]) - a.velocity_at(self.arms[0]);
            if self.kind() == JointKind::Distance {
                spin = spin.max(
                    self.detail.axis.perp_dot(flow).abs()
                        / self.offset.length().max(tuning.speculative),
                );
            }
            driven = self.drive_strain((self.detail.axis.dot(flow), b.spin - a.spin), tuning);
        }
        let load = Vec2::new(along, across).length() * (a.inv_mass + b.inv_mass)
            + torque.abs() * (a.inv_inertia * a.reach + b.inv_inertia * b.reach);
        (load / (4.0 * tuning.stiffness * tolerable)).max(spin * tuning.h() / MAX_TURN).max(driven)
    }

    /// The [`strain`](Self::strain) of its motor and spring, given how fast it slides and turns.
    fn drive_strain(&self, (sliding, turning): (f32, f32), tuning: &Tuning) -> f32 {
        let (detail, slide, turn) = (&*self.detail, self.slide(), self.turn());
        let travel = detail.axis.dot(self.offset) - self.rest_length();
        let drives = [
            (slide, travel, sliding, detail.slide_forces[1]),
            (turn, detail.angle, turning, detail.turn_forces[1]),
        ];
        let strain = |(drive, position, speed, force): (DriveSettings, f32, f32, f32)| {
            let spring = drive.spring.filter(|spring| spring.damping < 0.1);
            let swing = spring.map_or(0.0, |spring| TAU * spring.hz * tuning.h() / MAX_SWING);
            let push = drive.motor.filter(|motor| motor.speed != 0.0).map_or(0.0, |motor| {
                // One that is short of its speed may need all its force.
                let [low, high] = drive.limits.unwrap_or([f32::MIN, f32::MAX]);
                let rooms = [(low - position).min(0.0), (high - position).max(0.0)]
                    .map(|room| room / tuning.dt);
                let aim = motor.speed.max(rooms[0]).min(rooms[1]);
                let short = (aim - speed).abs() > 0.1 * motor.speed.abs() + 0.01;
                if short { motor.max_force } else { motor.max_force.min(2.0 * force.abs()) }
            });
            swing.max((push * detail.frailty / tuning.bearable()).sqrt())
        };
        drives.into_iter().map(strain).fold(0.0, f32::max)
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
