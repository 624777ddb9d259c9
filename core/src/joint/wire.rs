//! The `serde` form of a joint.
//!
//! Formats that go by position cannot tell that a field is missing. So the fields stay as they were
//! released, and a later one travels in a variant of `kind` that is used only when it is set.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{JointKind, Motor, Spring};
use crate::Anchor;
use crate::internal::LinkState;

#[derive(Serialize, Deserialize)]
#[serde(rename = "JointKind")]
enum Kind {
    Weld,
    Revolute,
    Prismatic,
    Wheel,
    Distance,
    Drag,
    WithBreakTorque(JointKind, f32),
}

macro_rules! wire {
    ($($kind:ident)+; $($field:ident: $type:ty),+) => {
        #[derive(Serialize, Deserialize)]
        pub struct Joint {
            kind: Kind,
            $($field: $type),+
        }

        impl From<super::Joint> for Joint {
            fn from(super::Joint { kind, break_torque, $($field),+ }: super::Joint) -> Self {
                let kind = match kind {
                    _ if break_torque != f32::INFINITY => Kind::WithBreakTorque(kind, break_torque),
                    $(JointKind::$kind => Kind::$kind),+
                };
                Self { kind, $($field),+ }
            }
        }

        impl From<Joint> for super::Joint {
            fn from(Joint { kind, $($field),+ }: Joint) -> Self {
                let (kind, break_torque) = match kind {
                    Kind::WithBreakTorque(kind, break_torque) => (kind, break_torque),
                    $(Kind::$kind => (JointKind::$kind, f32::INFINITY)),+
                };
                Self { kind, break_torque, $($field),+ }
            }
        }
    };
}

wire! {
    Weld Revolute Prismatic Wheel Distance Drag;
    a: Anchor, b: Anchor, axis: Vec2, rest_angle: Option<f32>, length: Option<f32>,
    limits: Option<[f32; 2]>, motor: Option<Motor>, spring: Option<Spring>, max_force: f32,
    collide: bool, break_force: f32, state: LinkState
}
