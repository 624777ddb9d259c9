use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::{Aabb, Obb};

/// The space between two parallel lines. It rules out the empty corners of a long, slanted shape's box.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Slab {
    /// Zero if it is all of space, which is the default.
    normal: Vec2,
    middle: f32,
    half: f32,
}

impl Slab {
    /// One that holds `obb` and a `margin`, if that is over `waste` narrower than an upright box is.
    pub fn around(obb: Obb, margin: f32, waste: f32) -> Self {
        let normal = if obb.half.x > obb.half.y { obb.axis.perp() } else { obb.axis };
        let (bounds, half) = (obb.bounds(), obb.half.min_element());
        if bounds.size().dot(normal.abs()) - 2.0 * half <= waste {
            return Self::default();
        }
        Self {
            normal,
            middle: normal.dot(obb.center),
            half: half + margin + 2.0 * bounds.rounding(),
        }
    }

    /// Whether it rules anything out.
    pub fn is_narrow(&self) -> bool {
        self.normal != Vec2::ZERO
    }

    /// Whether any of `bounds` is in it. A larger box never fails where a smaller one passes.
    #[inline]
    pub fn reaches(&self, bounds: &Aabb) -> bool {
        let (low, high) = (bounds.min * self.normal, bounds.max * self.normal);
        let beyond = low.min(high).element_sum() > self.middle + self.half;
        !(beyond | (low.max(high).element_sum() < self.middle - self.half))
    }
}
