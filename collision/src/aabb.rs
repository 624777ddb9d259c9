use glam::{Vec2, Vec4};
use serde::{Deserialize, Serialize};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[repr(C)]
pub struct Aabb {
    /// The lowest corner.
    pub min: Vec2,
    /// The highest corner.
    pub max: Vec2,
}

impl Aabb {
    /// Overlaps nothing, and changes no union.
    pub const EMPTY: Self = Self { min: Vec2::INFINITY, max: Vec2::NEG_INFINITY };

    /// Reaches `half` to each side of `center`.
    #[inline]
    pub fn around(center: Vec2, half: Vec2) -> Self {
        Self { min: center - half, max: center + half }
    }

    /// The smallest box that holds both points.
    #[inline]
    pub fn between(a: Vec2, b: Vec2) -> Self {
        Self { min: a.min(b), max: a.max(b) }
    }

    /// A single point.
    #[inline]
    pub fn at(point: Vec2) -> Self {
        Self { min: point, max: point }
    }

    /// Larger by `margin` on every side.
    #[inline]
    #[must_use]
    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// Everything that it covers as it moves by `shift`.
    #[inline]
    #[must_use]
    pub fn swept(self, shift: Vec2) -> Self {
        Self { min: self.min + shift.min(Vec2::ZERO), max: self.max + shift.max(Vec2::ZERO) }
    }

    /// The smallest box that holds both.
    #[inline]
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Whether they share a point.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        Vec4::from((self.min, other.min)).cmple(Vec4::from((other.max, self.max))).all()
    }

    /// Whether all of `other` is in it.
    #[inline]
    pub fn contains(&self, other: &Self) -> bool {
        Vec4::from((self.min, other.max)).cmple(Vec4::from((other.min, self.max))).all()
    }

    /// Its middle.
    #[inline]
    pub fn center(&self) -> Vec2 {
        (self.min + self.max) * 0.5
    }

    /// Its width and height.
    #[inline]
    pub fn size(&self) -> Vec2 {
        self.max - self.min
    }

    /// Its width plus its height, or 0 if it is empty.
    #[inline]
    pub fn girth(&self) -> f32 {
        self.size().element_sum().max(0.0)
    }

    /// A few times the rounding error of its coordinates. Culling by this much more loses nothing.
    #[inline]
    pub fn rounding(&self) -> f32 {
        self.min.abs().max(self.max.abs()).max_element() * 1e-6
    }
}
