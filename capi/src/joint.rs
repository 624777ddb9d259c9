//! Joints.

use std::mem::MaybeUninit;

use limpet2d::prelude::*;
use limpet2d::{JointKind, Motor, Spring};

use crate::memory;
use crate::status::*;
use crate::values::*;
use crate::world::*;

/// What a joint leaves free, and so what its limits, motor and spring act on.
pub type L2dJointKind = u32;
/// Nothing is free.
pub const L2D_JOINT_WELD: L2dJointKind = 0;
/// `b` turns about the anchor.
pub const L2D_JOINT_REVOLUTE: L2dJointKind = 1;
/// `b` slides along the axis.
pub const L2D_JOINT_PRISMATIC: L2dJointKind = 2;
/// `b` slides and turns. Limits and spring act on the slide, and the motor on the turn.
pub const L2D_JOINT_WHEEL: L2dJointKind = 3;
/// A rod between the anchors. Limits or a spring free its length.
pub const L2D_JOINT_DISTANCE: L2dJointKind = 4;
/// A spring of at most `max_force` that draws `b` to `a`, as a mouse does.
pub const L2D_JOINT_DRAG: L2dJointKind = 5;

/// In the order of their codes.
const KINDS: [JointKind; 6] = [
    JointKind::Weld,
    JointKind::Revolute,
    JointKind::Prismatic,
    JointKind::Wheel,
    JointKind::Distance,
    JointKind::Drag,
];

/// Ties two bodies together, or one to the world. It breaks when either is removed.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct L2dJoint {
    /// Set by `l2d_joint_init`.
    pub size: usize,
    /// One side.
    pub a: L2dAnchor,
    /// The other.
    pub b: L2dAnchor,
    /// What it leaves free. A weld by default.
    pub kind: L2dJointKind,
    /// The direction of a slide, local to `a`. (1, 0) by default.
    pub axis: L2dVec2,
    /// The angle of `b` less that of `a`, at rest.
    pub rest_angle: f32,
    /// The length of a distance joint at rest.
    pub length: f32,
    /// The lowest angle, slide or length.
    pub lower: f32,
    /// The highest.
    pub upper: f32,
    /// rad/s or m/s of `b` relative to `a`.
    pub motor_speed: f32,
    /// The most that the motor exerts, in N m or N.
    pub motor_max_force: f32,
    /// The spring's natural frequency.
    pub spring_hz: f32,
    /// Its damping ratio.
    pub spring_damping: f32,
    /// The most that a drag joint pulls, in newtons. Infinite by default.
    pub max_force: f32,
    /// It breaks under a greater force than this, in newtons. Infinite by default.
    pub break_force: f32,
    /// Read only: the mean force over the last step, in newtons.
    pub force: f32,
    /// Whether `rest_angle` counts. If not, it becomes the angle as placed.
    pub has_rest_angle: bool,
    /// Whether `length` counts. If not, it becomes the length as placed.
    pub has_length: bool,
    /// Whether `lower` and `upper` count.
    pub has_limits: bool,
    /// Whether the motor's fields count.
    pub has_motor: bool,
    /// Whether the spring's fields count.
    pub has_spring: bool,
    /// Whether the two bodies still collide.
    pub collide: bool,
    /// It breaks under a greater torque than this, in N m. Infinite by default.
    pub break_torque: f32,
}

impl memory::Growable for L2dJoint {
    const EARLIER_SIZES: &[usize] = &[std::mem::offset_of!(Self, break_torque)];
}

fn standard() -> Joint {
    Joint::weld(Vec2::ZERO, Vec2::ZERO)
}

impl L2dJoint {
    fn of(joint: &Joint) -> Self {
        let [lower, upper] = joint.limits.unwrap_or_default();
        let motor = joint.motor.unwrap_or(Motor::new(0.0, 0.0));
        let spring = joint.spring.unwrap_or(Spring::new(0.0, 0.0));
        Self {
            size: size_of::<Self>(),
            a: joint.a.into(),
            b: joint.b.into(),
            kind: KINDS.iter().take_while(|&&kind| kind != joint.kind).count() as u32,
            axis: joint.axis.into(),
            rest_angle: joint.rest_angle.unwrap_or(0.0),
            length: joint.length.unwrap_or(0.0),
            lower,
            upper,
            motor_speed: motor.speed,
            motor_max_force: motor.max_force,
            spring_hz: spring.hz,
            spring_damping: spring.damping,
            max_force: joint.max_force,
            break_force: joint.break_force,
            force: joint.force(),
            has_rest_angle: joint.rest_angle.is_some(),
            has_length: joint.length.is_some(),
            has_limits: joint.limits.is_some(),
            has_motor: joint.motor.is_some(),
            has_spring: joint.spring.is_some(),
            collide: joint.collide,
            break_torque: joint.break_torque,
        }
    }

    fn apply(self, engine: &Engine, joint: &mut Joint) -> Outcome {
        let kind = KINDS.get(self.kind as usize);
        joint.kind = *kind.ok_or_else(|| Failure::unknown("kind", self.kind))?;
        self.a.apply("a", engine, &mut joint.a)?;
        self.b.apply("b", engine, &mut joint.b)?;
        joint.axis = self.axis.into();
        joint.rest_angle = self.has_rest_angle.then_some(self.rest_angle);
        joint.length = self.has_length.then_some(self.length);
        joint.limits = self.has_limits.then_some([self.lower, self.upper]);
        joint.motor = self.has_motor.then_some(Motor::new(self.motor_speed, self.motor_max_force));
        joint.spring = self.has_spring.then_some(Spring::new(self.spring_hz, self.spring_damping));
        joint.max_force = self.max_force;
        joint.break_force = self.break_force;
        joint.collide = self.collide;
        joint.break_torque = self.break_torque;
        Ok(joint.validate()?)
    }
}

/// Fills in the defaults: a weld with no limits, motor or spring. `size` is `sizeof *joint`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_joint_init(joint: *mut L2dJoint, size: usize) -> L2dStatus {
    // SAFETY: the crate's contract.
    status_of(unsafe { memory::initialise("joint", joint, size, L2dJoint::of(&standard())) })
}

/// Adds a joint. `out` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_joint_add(
    world: Option<&mut L2dWorld>,
    joint: *const L2dJoint,
    out: Option<&mut MaybeUninit<L2dEntity>>,
) -> L2dStatus {
    writing(world, |engine| {
        let mut new = standard();
        // SAFETY: the crate's contract.
        unsafe { memory::read_over("joint", joint, L2dJoint::of(&new)) }?
            .apply(engine, &mut new)?;
        engine.spawn((new,), out);
        Ok(())
    })
}

/// Reads a joint into `out`, which must have been initialised.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_joint_get(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
    out: *mut L2dJoint,
) -> L2dStatus {
    reading(world, |engine| {
        let (_, joint) = engine.get::<Joint>("entity", entity)?;
        // SAFETY: the crate's contract.
        unsafe { memory::write("out", out, L2dJoint::of(&joint)) }
    })
}

/// Changes a joint.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_joint_set(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
    joint: *const L2dJoint,
) -> L2dStatus {
    writing(world, |engine| {
        engine.change(entity, |engine, target| {
            // SAFETY: the crate's contract.
            unsafe { memory::read_over("joint", joint, L2dJoint::of(target)) }?
                .apply(engine, target)
        })
    })
}
