//! Rigid bodies.

use std::mem::MaybeUninit;

use limpet2d::prelude::*;
use limpet2d_core::exhaustive::{self, Exhaustive};

use crate::memory;
use crate::shape::{L2dShape, read_collider};
use crate::status::*;
use crate::values::*;
use crate::world::*;

/// What moves a body.
pub type L2dBodyKind = u32;
/// Gravity, forces, contacts, joints and ropes.
pub const L2D_BODY_DYNAMIC: L2dBodyKind = 0;
/// Nothing: it is scenery.
pub const L2D_BODY_STATIC: L2dBodyKind = 1;
/// Only its own velocity and spin.
pub const L2D_BODY_KINEMATIC: L2dBodyKind = 2;

/// A rigid body, without its pose and shapes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct L2dBody {
    /// Set by `l2d_body_init`.
    pub size: usize,
    /// What moves it. Dynamic by default.
    pub kind: L2dBodyKind,
    /// Of its centre of mass, in m/s.
    pub velocity: L2dVec2,
    /// Radians a second, counter-clockwise.
    pub spin: f32,
    /// The rate at which velocity decays, per second.
    pub linear_damping: f32,
    /// The rate at which spin decays, per second.
    pub angular_damping: f32,
    /// Multiplies gravity.
    pub gravity_scale: f32,
    /// Mines of the same team ignore it. 0 is no team.
    pub team: u32,
    /// Read only: kilograms as of the last step, or 0 unless it is dynamic.
    pub mass: f32,
    /// Keeps it from turning.
    pub lock_rotation: bool,
    /// Read only: whether it was being moved at the end of the last step.
    pub awake: bool,
}

impl memory::Growable for L2dBody {}

impl L2dBody {
    fn of(body: &RigidBody) -> Self {
        let RigidBody {
            spin,
            linear_damping,
            angular_damping,
            gravity_scale,
            team,
            lock_rotation,
            ..
        } = *body;
        let kind = match body.kind.exhaustive() {
            exhaustive::BodyKind::Static => L2D_BODY_STATIC,
            exhaustive::BodyKind::Kinematic => L2D_BODY_KINEMATIC,
            exhaustive::BodyKind::Dynamic => L2D_BODY_DYNAMIC,
        };
        Self {
            size: size_of::<Self>(),
            kind,
            velocity: body.velocity.into(),
            spin,
            linear_damping,
            angular_damping,
            gravity_scale,
            team,
            mass: body.mass(),
            lock_rotation,
            awake: body.is_awake(),
        }
    }

    fn apply(self, body: &mut RigidBody) -> Outcome {
        body.kind = body_kind(self.kind)?;
        body.velocity = self.velocity.into();
        body.spin = self.spin;
        body.linear_damping = self.linear_damping;
        body.angular_damping = self.angular_damping;
        body.gravity_scale = self.gravity_scale;
        body.team = self.team;
        body.lock_rotation = self.lock_rotation;
        Ok(body.validate()?)
    }
}

pub(crate) fn body_kind(kind: L2dBodyKind) -> Outcome<BodyKind> {
    match kind {
        L2D_BODY_DYNAMIC => Ok(BodyKind::Dynamic),
        L2D_BODY_STATIC => Ok(BodyKind::Static),
        L2D_BODY_KINEMATIC => Ok(BodyKind::Kinematic),
        other => Err(Failure::unknown("kind", other)),
    }
}

/// Fills in the defaults: a dynamic body at rest. `size` is `sizeof *body`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_body_init(body: *mut L2dBody, size: usize) -> L2dStatus {
    // SAFETY: the crate's contract.
    status_of(unsafe { memory::initialise("body", body, size, L2dBody::of(&RigidBody::default())) })
}

/// Adds a body made of one or more shapes. `out` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_body_add(
    world: Option<&mut L2dWorld>,
    pose: L2dPose,
    body: *const L2dBody,
    shapes: *const L2dShape,
    shape_count: usize,
    out: Option<&mut MaybeUninit<L2dEntity>>,
) -> L2dStatus {
    writing(world, |engine| {
        // SAFETY: the crate's contract.
        let (from, collider) =
            unsafe { (memory::read("body", body)?, read_collider(shapes, shape_count)?) };
        let mut body = RigidBody::default();
        from.apply(&mut body)?;
        engine.spawn((pose.checked()?, body, collider), out);
        Ok(())
    })
}

/// Reads a body into `out`, which must have been initialised.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_body_get(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
    out: *mut L2dBody,
) -> L2dStatus {
    reading(world, |engine| {
        let (_, body) = engine.get::<RigidBody>("entity", entity)?;
        // SAFETY: the crate's contract.
        unsafe { memory::write("out", out, L2dBody::of(&body)) }
    })
}

/// Changes a body.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_body_set(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
    body: *const L2dBody,
) -> L2dStatus {
    writing(world, |engine| {
        // SAFETY: the crate's contract.
        let body = unsafe { memory::read("body", body) }?;
        engine.change(entity, |_, target| body.apply(target))
    })
}

/// Replaces a body's shapes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_body_set_shapes(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
    shapes: *const L2dShape,
    shape_count: usize,
) -> L2dStatus {
    writing(world, |engine| {
        engine.change(entity, |_, collider| {
            // SAFETY: the crate's contract.
            *collider = unsafe { read_collider(shapes, shape_count) }?;
            Ok(())
        })
    })
}

fn push(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
    load: impl FnOnce(&mut RigidBody),
) -> L2dStatus {
    writing(world, |engine| {
        engine.change(entity, |_, body| {
            load(body);
            Ok(body.validate()?)
        })
    })
}

/// Pushes the world point `point` through the next step, in newtons. Null is the centre of mass.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_body_apply_force(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
    force: L2dVec2,
    point: Option<&L2dVec2>,
) -> L2dStatus {
    push(world, entity, |body| match point {
        Some(&point) => body.apply_force_at(force.into(), point.into()),
        None => body.apply_force(force.into()),
    })
}

/// Strikes the world point `point` at the next step, in N s. Null is the centre of mass.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_body_apply_impulse(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
    impulse: L2dVec2,
    point: Option<&L2dVec2>,
) -> L2dStatus {
    push(world, entity, |body| match point {
        Some(&point) => body.apply_impulse_at(impulse.into(), point.into()),
        None => body.apply_impulse(impulse.into()),
    })
}

/// Twists a body through the next step, in N m.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_body_apply_torque(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
    torque: f32,
) -> L2dStatus {
    push(world, entity, |body| body.apply_torque(torque))
}

/// Twists a body at the start of the next step, in N m s.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_body_apply_angular_impulse(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
    impulse: f32,
) -> L2dStatus {
    push(world, entity, |body| body.apply_angular_impulse(impulse))
}

/// Wakes a body, and its island, at the next step.
#[unsafe(no_mangle)]
pub extern "C" fn l2d_body_wake(world: Option<&mut L2dWorld>, entity: L2dEntity) -> L2dStatus {
    push(world, entity, RigidBody::wake)
}

/// Lists the bodies and flying projectiles that are inside a body's sensor shapes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_sensor_contents(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
    out: *mut L2dEntity,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> L2dStatus {
    reading(world, |engine| {
        let (sensor, _) = engine.get::<RigidBody>("entity", entity)?;
        // SAFETY: the crate's contract.
        unsafe { memory::list(engine.simulation.inside(sensor).map(handle), out, capacity, count) }
    })
}

/// A place at which a body touches another. It never grows.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct L2dContact {
    /// Where on the body that was asked about.
    pub own: L2dShapePoint,
    /// Where on the other.
    pub other: L2dShapePoint,
    /// In the world.
    pub point: L2dVec2,
    /// Out of the other, so that of the ground points up.
    pub normal: L2dVec2,
    /// Along the normal in the last step that they were awake, in N s.
    pub impulse: f32,
}

/// Lists where a body touches others, asleep or not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_body_contacts(
    world: Option<&mut L2dWorld>,
    entity: L2dEntity,
    out: *mut L2dContact,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> L2dStatus {
    reading(world, |engine| {
        let (body, _) = engine.get::<RigidBody>("entity", entity)?;
        let contacts = engine.simulation.contacts(body).into_iter().map(|contact| L2dContact {
            own: L2dShapePoint::of(body, contact.shape),
            other: L2dShapePoint::of(contact.other, contact.other_shape),
            point: contact.point.into(),
            normal: contact.normal.into(),
            impulse: contact.impulse,
        });
        // SAFETY: the crate's contract.
        unsafe { memory::list(contacts, out, capacity, count) }
    })
}
