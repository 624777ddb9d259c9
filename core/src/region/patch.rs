//! Polygons on the grid, and the boolean operations on them, which are `i_overlay`'s.

use glam::{DVec2, IVec2, Vec2};
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay::{Overlay, ShapeType};
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::i_float::int::point::IntPoint;

use super::Region;
use crate::decompose::convex_outlines;

/// A closed outline, in grains.
pub type Ring = Vec<IVec2>;

/// An outline that runs counter-clockwise, and then its holes.
pub type Polygon = Vec<Ring>;

const GRAIN: f64 = Region::GRAIN as f64;

/// A connected area within one chunk.
#[derive(Clone, Debug, PartialEq)]
pub struct Patch {
    rings: Polygon,
    pieces: Vec<Vec<Vec2>>,
}

impl Patch {
    pub(super) fn new(rings: Polygon) -> Self {
        let exact = |ring: &Ring| ring.iter().map(|point| point.as_dvec2() * GRAIN).collect();
        // The rings of a boolean operation never cross.
        let pieces = convex_outlines(&Vec::from_iter(rings.iter().map(exact))).unwrap_or_default();
        Self { rings, pieces }
    }

    pub(super) fn rings(&self) -> &[Ring] {
        &self.rings
    }

    /// Counter-clockwise convex outlines that cover it. They may have straight corners.
    pub fn pieces(&self) -> &[Vec<Vec2>] {
        &self.pieces
    }

    pub(super) fn doubled_area(&self) -> i64 {
        self.rings.iter().map(|ring| doubled_area(ring)).sum()
    }
}

pub fn snap(point: DVec2) -> IVec2 {
    (point / GRAIN).round().as_ivec2()
}

pub fn unsnap(point: IVec2) -> Vec2 {
    point.as_vec2() * Region::GRAIN
}

/// In length units, from twice an area in grains.
pub fn area_of(doubled: i64) -> f32 {
    (doubled as f64 * (GRAIN * GRAIN / 2.0)) as f32
}

pub fn edges<T: Copy>(ring: &[T]) -> impl Iterator<Item = [T; 2]> {
    ring.last().into_iter().chain(ring).zip(ring).map(|(&from, &to)| [from, to])
}

/// Negative if it runs clockwise.
pub fn doubled_area(ring: &[IVec2]) -> i64 {
    edges(ring).fold(0, |sum, [a, b]| sum.wrapping_add(a.as_i64vec2().perp_dot(b.as_i64vec2())))
}

/// The least and the greatest corner.
pub fn bounds<'a>(points: impl IntoIterator<Item = &'a IVec2>) -> [IVec2; 2] {
    points
        .into_iter()
        .fold([IVec2::MAX, IVec2::MIN], |[min, max], &point| [min.min(point), max.max(point)])
}

pub fn combine<'a>(
    subject: impl IntoIterator<Item = &'a Ring>,
    clip: impl IntoIterator<Item = &'a Ring>,
    operation: OverlayRule,
    rule: FillRule,
) -> Vec<Polygon> {
    let mut overlay = Overlay::<i32>::new(96);
    let mut add = |ring: &Ring, role| {
        overlay.add_path_iter(ring.iter().map(|point| IntPoint::new(point.x, point.y)), role)
    };
    subject.into_iter().for_each(|ring| add(ring, ShapeType::Subject));
    clip.into_iter().for_each(|ring| add(ring, ShapeType::Clip));
    let ring = |ring: Vec<IntPoint<i32>>| {
        ring.into_iter().map(|point| IVec2::new(point.x, point.y)).collect()
    };
    overlay
        .overlay(operation, rule)
        .into_iter()
        .map(|polygon| polygon.into_iter().map(ring).collect())
        .collect()
}
