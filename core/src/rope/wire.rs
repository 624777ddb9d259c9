//! The `serde` form of a rope.
//!
//! Formats that go by position cannot tell that a field is missing. So the fields stay as they were
//! released, and later ones follow a mark in `via`, only when they are set. No valid point is that far out.

use glam::{Vec2, vec2};
use serde::{Deserialize, Serialize};

use crate::Anchor;
use crate::internal::LinkState;

const MARK: Vec2 = Vec2::MIN;

macro_rules! wire {
    ($($field:ident: $type:ty),+) => {
        #[derive(Serialize, Deserialize)]
        pub struct RopeAnchors {
            $($field: $type),+
        }

        impl From<super::RopeAnchors> for RopeAnchors {
            fn from(rope: super::RopeAnchors) -> Self {
                let super::RopeAnchors { friction, stiffness, damping, shootable, wraps_ends, $($field),+ } = rope;
                let mut wire = Self { $($field),+ };
                let switches = f32::from(u8::from(shootable) | u8::from(wraps_ends) << 1);
                let later = [vec2(friction, stiffness), vec2(damping, switches)];
                if later != UNSET {
                    wire.via.extend([MARK].iter().chain(&later));
                }
                wire
            }
        }

        impl From<RopeAnchors> for super::RopeAnchors {
            fn from(mut wire: RopeAnchors) -> Self {
                let mut later = UNSET;
                if let [.., mark, first, second] = wire.via[..] && mark == MARK {
                    later = [first, second];
                    wire.via.truncate(wire.via.len() - 3);
                }
                let [(friction, stiffness), (damping, switches)] = later.map(<(f32, f32)>::from);
                let [shootable, wraps_ends] = [1, 2].map(|bit| switches as u8 & bit != 0);
                Self { friction, stiffness, damping, shootable, wraps_ends, $($field: wire.$field),+ }
            }
        }
    };
}

const UNSET: [Vec2; 2] = [vec2(0.0, f32::INFINITY), Vec2::ZERO];

wire! {
    from: Anchor, to: Anchor, via: Vec<Vec2>, length: Option<f32>, max_length: f32, reel: f32,
    reel_force: Option<f32>, break_force: f32, mask: u32, state: LinkState
}
