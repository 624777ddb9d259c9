//! Turns Tiled's outlines into shapes, through any flip, turn and stretch.

use std::f32::consts::TAU;

use limpet2d::glam::{Affine2, Mat2};
use limpet2d::prelude::*;

use super::tiled::{Object, Outline};

/// The corners of the polygon that stands for a stretched curve.
pub const CURVE_POINTS: usize = 24;
/// Relative differences below this are rounding errors.
const TOLERANCE: f32 = 1e-4;

/// The same on every platform, which the standard library's sine is not.
fn heading(angle: f32) -> Vec2 {
    vec2(libm::cosf(angle), libm::sinf(angle))
}

pub fn angle_of(direction: Vec2) -> f32 {
    libm::atan2f(direction.y, direction.x)
}

/// From an object's own pixels to those of its layer.
pub fn frame(object: &Object) -> Affine2 {
    let x = heading(object.rotation.to_radians());
    Affine2::from_mat2_translation(Mat2::from_cols(x, x.perp()), object.position)
}

pub fn place(points: &[Vec2], to: Affine2) -> impl Iterator<Item = Vec2> {
    points.iter().map(move |&point| to.transform_point2(point))
}

/// The shape that `to` makes of an outline. Points and text have none.
pub fn shape(outline: &Outline, to: Affine2) -> Option<Shape> {
    let size = outline.size();
    let centre = to.transform_point2(size / 2.0);
    let (u, v) = (to.matrix2.x_axis * size.x, to.matrix2.y_axis * size.y);
    Some(match outline {
        Outline::Polygon(points) => Shape::polygon(place(points, to)),
        Outline::Polyline(points) => Shape::chain(place(points, to)),
        _ if size == Vec2::ZERO => return None,
        _ if size.x == 0.0 || size.y == 0.0 => {
            Shape::segment(to.translation, to.transform_point2(size))
        }
        Outline::Ellipse(_) if is_square(u, v) => {
            Shape::circle(u.length() / 2.0).with_offset(centre)
        }
        Outline::Ellipse(_) => {
            Shape::polygon(ring().map(|at| centre + (u * at.x + v * at.y) / 2.0))
        }
        Outline::Capsule(_) => capsule(size, to),
        _ => rectangle(centre, u, v),
    })
}

/// Whether `shape` is a polygon that only comes near to `outline`.
pub fn is_approximate(outline: &Outline, shape: &Shape) -> bool {
    matches!(outline, Outline::Ellipse(_) | Outline::Capsule(_))
        && matches!(shape.geometry, limpet2d::Geometry::Polygon(_))
}

fn ring() -> impl Iterator<Item = Vec2> {
    (0..CURVE_POINTS).map(|index| heading(index as f32 * TAU / CURVE_POINTS as f32))
}

fn is_perpendicular(u: Vec2, v: Vec2) -> bool {
    u.dot(v).abs() <= TOLERANCE * u.length() * v.length()
}

fn is_square(u: Vec2, v: Vec2) -> bool {
    is_perpendicular(u, v) && (u.length() - v.length()).abs() <= TOLERANCE * u.length()
}

/// The parallelogram with sides `u` and `v`.
fn rectangle(centre: Vec2, u: Vec2, v: Vec2) -> Shape {
    if !is_perpendicular(u, v) {
        return Shape::polygon([u + v, v - u, -u - v, u - v].map(|corner| centre + corner / 2.0));
    }
    if u.x == 0.0 || u.y == 0.0 {
        let extent = u.abs() + v.abs();
        return Shape::rect(extent.x, extent.y).with_offset(centre);
    }
    Shape::rect(u.length(), v.length()).with_offset(centre).with_angle(angle_of(u))
}

fn capsule(size: Vec2, to: Affine2) -> Shape {
    let radius = size.abs().min_element() / 2.0;
    let reach = size.abs() / 2.0 - radius;
    let at = |from_centre: Vec2| to.transform_point2(size / 2.0 + from_centre);
    if is_square(to.matrix2.x_axis, to.matrix2.y_axis) {
        return Shape::capsule(at(-reach), at(reach), radius * to.matrix2.x_axis.length());
    }
    // Half a notch round, so that each point is clearly on one cap.
    let sides = ring().map(|side| side.rotate(heading(TAU / 2.0 / CURVE_POINTS as f32)));
    Shape::polygon(sides.map(|side| at(reach * side.signum() + radius * side)))
}
