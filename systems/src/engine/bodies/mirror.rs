//! A body's components as they were last read or written. A difference is a write by the user.

use std::sync::Arc;

use glam::Vec2;
use hecs::Entity;
use limpet2d_core::exact::Exact;
use limpet2d_core::exhaustive::{self, Exhaustive};
use limpet2d_core::{BodyKind, RigidBody, Shape, Transform};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[repr(C, align(64))]
pub struct Mirror {
    /// `None` for the ground, and in a free slot.
    pub entity: Option<Entity>,
    /// Shapes that are shared with this are copied when the user changes them. So the same address means
    /// the same shapes.
    pub shapes: Option<Arc<Vec<Shape>>>,
    pub transform: Transform,
    /// It is a flying mine, which sticks instead of colliding.
    pub sticky: bool,
    /// It is a character.
    pub walker: bool,
    pub kind: BodyKind,
    pub lock_rotation: bool,
    /// The reading. It differs once the component has been replaced, and then all are written again.
    pub asleep: bool,
    /// Its velocity, spin and linear damping.
    rates: [f32; 4],
    pub angular_damping: f32,
    pub gravity_scale: f32,
    pub team: u32,
}

impl Mirror {
    /// It has no shapes.
    #[inline(always)]
    pub fn new(
        entity: Option<Entity>,
        transform: Transform,
        rigid: &RigidBody,
        sticky: bool,
    ) -> Self {
        // The rest of the state is the mass, and loads that `nudged` announces.
        let exhaustive::RigidBody {
            velocity,
            spin,
            linear_damping,
            angular_damping,
            gravity_scale,
            team,
            kind,
            lock_rotation,
            state,
        } = rigid.exhaustive();
        Self {
            entity,
            shapes: None,
            transform,
            sticky,
            walker: false,
            kind: *kind,
            lock_rotation: *lock_rotation,
            asleep: state.asleep,
            rates: [velocity.x, velocity.y, *spin, *linear_damping],
            angular_damping: *angular_damping,
            gravity_scale: *gravity_scale,
            team: *team,
        }
    }

    /// Whether the two agree in every bit but those of their entities, shapes and readings.
    #[inline(always)]
    pub fn agrees(&self, other: &Self) -> bool {
        let Self {
            entity: _,
            shapes: _,
            asleep: _,
            transform,
            sticky,
            walker,
            kind,
            lock_rotation,
            rates,
            angular_damping,
            gravity_scale,
            team,
        } = self;
        let bits = bytemuck::cast::<[f32; 4], u128>;
        transform.same(&other.transform)
            && bits(*rates) == bits(other.rates)
            && angular_damping.same(&other.angular_damping)
            && gravity_scale.same(&other.gravity_scale)
            && (*team, *sticky, *walker, *kind, *lock_rotation)
                == (other.team, other.sticky, other.walker, other.kind, other.lock_rotation)
    }

    #[inline(always)]
    pub fn set_motion(&mut self, transform: Transform, velocity: Vec2, spin: f32) {
        (self.transform, self.rates) = (transform, [velocity.x, velocity.y, spin, self.rates[3]]);
    }

    /// Whether it keeps from turning, if it is dynamic.
    #[inline]
    pub fn is_locked(&self) -> bool {
        self.lock_rotation | self.walker
    }

    /// Linear and angular.
    #[inline]
    pub fn damping(&self) -> [f32; 2] {
        [self.rates[3], self.angular_damping]
    }

    /// The component that it stands for, with no readings.
    pub fn rigid(&self) -> RigidBody {
        let [x, y, spin, damping] = self.rates;
        let mut rigid = RigidBody::new(self.kind).with_velocity(Vec2::new(x, y)).with_spin(spin);
        (rigid.gravity_scale, rigid.team, rigid.lock_rotation) =
            (self.gravity_scale, self.team, self.lock_rotation);
        rigid.with_damping(damping, self.angular_damping)
    }
}
