//! Tells whether a component has been written to, by comparing it with a copy bit for bit.

use std::sync::Arc;

use glam::Vec2;
use hecs::Entity;

use crate::internal::LinkState;
use crate::{
    Anchor, Collider, Field, Filter, Geometry, Joint, JointKind, Motor, RopeAnchors, Shape, Spring,
    Transform,
};

/// Equality under which a NaN is itself, so that a bad value is no new write in every step.
pub trait Exact {
    /// Whether the two ask for exactly the same.
    fn same(&self, other: &Self) -> bool;
}

macro_rules! exact {
    ($($type:ty),+: |$a:ident, $b:ident| $same:expr) => {$(
        impl Exact for $type {
            #[inline(always)]
            fn same(&self, other: &Self) -> bool {
                let ($a, $b) = (self, other);
                $same
            }
        }
    )+};
    ($($type:ident { $($field:ident),+ })+) => {$(
        exact!($type: |a, b| {
            let $type { $($field),+ } = a;
            $($field.same(&b.$field))&+
        });
    )+};
}

exact!(bool, u32, Entity, Filter, JointKind, LinkState: |a, b| a == b);
exact!(f32: |a, b| a.to_bits() == b.to_bits());
exact!(Vec2: |a, b| a.to_array().same(&b.to_array()));
exact!([f32; 2]: |a, b| a.map(f32::to_bits) == b.map(f32::to_bits));
exact!(Collider: |a, b| Arc::ptr_eq(&a.shapes, &b.shapes) || a.shapes.same(&b.shapes));
exact!(Geometry: |a, b| match a {
    Geometry::Circle(x) => matches!(b, Geometry::Circle(y) if x.same(y)),
    Geometry::Rect(x) => matches!(b, Geometry::Rect(y) if x.same(y)),
    Geometry::Capsule { a: p, b: q, radius: r } => {
        matches!(b, Geometry::Capsule { a, b, radius } if p.same(a) & q.same(b) & r.same(radius))
    }
    Geometry::Polygon(x) => matches!(b, Geometry::Polygon(y) if x.same(y)),
    Geometry::Segment(p, q) => matches!(b, Geometry::Segment(a, b) if p.same(a) & q.same(b)),
    Geometry::Chain(x) => matches!(b, Geometry::Chain(y) if x.same(y)),
    Geometry::Region(x) => matches!(b, Geometry::Region(y) if x == y),
});
exact! {
    Anchor { entity, point }
    Field { acceleration, drag, flow, density }
    Joint { kind, a, b, axis, rest_angle, length, limits, motor, spring, max_force, collide, break_force, break_torque, state }
    Motor { speed, max_force }
    RopeAnchors { from, to, via, length, max_length, reel, reel_force, break_force, mask, friction, stiffness, damping, shootable, wraps_ends, state }
    Shape { geometry, offset, angle, rounding, density, friction, restitution, sensor, one_way, filter, tag, surface_speed, rolling_resistance, field, destructible }
    Spring { hz, damping }
    Transform { position, angle }
}

impl<T: Exact> Exact for Option<T> {
    #[inline(always)]
    fn same(&self, other: &Self) -> bool {
        match (self, other) {
            (Some(a), Some(b)) => a.same(b),
            (a, b) => a.is_none() & b.is_none(),
        }
    }
}

impl<T: Exact> Exact for Vec<T> {
    #[inline]
    fn same(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().zip(other).all(|(a, b)| a.same(b))
    }
}
