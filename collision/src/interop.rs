//! Conversions between our shapes and parry2d's.

use glam::Vec2;
use limpet2d_core::exhaustive::{Exhaustive, Geometry};
use limpet2d_core::math::Pose;
use limpet2d_core::{Collider, Invalid, Shape};
use parry2d::math::{Pose as ParryPose, Rotation};
use parry2d::shape::{Segment, Shape as ParryShape, SharedShape, TypedShape};

use crate::{Convex, convex_pieces};

fn parry_pose(Pose { position, rotation }: Pose) -> ParryPose {
    ParryPose::from_parts(position, Rotation::from_cos_sin_unchecked(rotation.x, rotation.y))
}

/// A shape's outline as parry2d's, with its offset, angle and rounding, or the reason that it is invalid.
///
/// A sharp chain becomes a polyline. A polygon that is concave or has over 8 points, a rounded chain, and a
/// circle or rectangle that is off its body's origin become compounds.
pub fn shape_to_parry(shape: &Shape) -> Result<SharedShape, Invalid> {
    shape.validate()?;
    match shape.geometry.exhaustive() {
        Geometry::Chain(points) if shape.rounding == 0.0 => {
            let pose = Pose::new(shape.offset, shape.angle);
            Ok(SharedShape::polyline(points.iter().map(|&point| pose.apply(point)).collect(), None))
        }
        _ => to_compound(std::slice::from_ref(shape)),
    }
}

/// All of a collider's outlines, sensors too, as one of parry2d's: a compound, unless it has one shape.
pub fn collider_to_parry(collider: &Collider) -> Result<SharedShape, Invalid> {
    collider.validate()?;
    match collider.shapes() {
        [shape] => shape_to_parry(shape),
        shapes => to_compound(shapes),
    }
}

fn to_compound(shapes: &[Shape]) -> Result<SharedShape, Invalid> {
    let mut pieces = Vec::new();
    shapes.iter().try_for_each(|shape| convex_pieces(shape, &mut pieces))?;
    let parts: Vec<_> = pieces.iter().filter_map(to_part).collect();
    match &parts[..] {
        [] => Err(Invalid::new("polygon", "has no area")),
        [(pose, only)] if *pose == ParryPose::IDENTITY => Ok(only.clone()),
        _ => Ok(SharedShape::compound(parts)),
    }
}

fn to_part(piece: &Convex) -> Option<(ParryPose, SharedShape)> {
    let (frame, radius) = (piece.frame, piece.radius);
    let (placed, unmoved) =
        (parry_pose(Pose { position: frame.center, rotation: frame.axis }), ParryPose::IDENTITY);
    Some(match (piece.points(), radius > 0.0) {
        ([_], _) => (placed, SharedShape::ball(radius)),
        (&[a, b], true) => (unmoved, SharedShape::capsule(a, b, radius)),
        (&[a, b], false) => (unmoved, SharedShape::segment(a, b)),
        (&[a, b, c], true) => (unmoved, SharedShape::round_triangle(a, b, c, radius)),
        (&[a, b, c], false) => (unmoved, SharedShape::triangle(a, b, c)),
        (_, true) if piece.boxy => {
            (placed, SharedShape::round_cuboid(frame.half.x, frame.half.y, radius))
        }
        (_, false) if piece.boxy => (placed, SharedShape::cuboid(frame.half.x, frame.half.y)),
        (points, true) => (unmoved, SharedShape::round_convex_polyline(points.to_vec(), radius)?),
        (points, false) => (unmoved, SharedShape::convex_polyline(points.to_vec())?),
    })
}

/// The outlines of one of parry2d's shapes, with the default material. Pass a `SharedShape` as `&*shape`.
///
/// Polylines and heightfields become chains, which are solid from both sides. Triangle meshes and voxels
/// become a shape for each cell. It refuses half-spaces, custom shapes, and whatever [`Collider::validate`] does.
pub fn collider_from_parry(shape: &dyn ParryShape) -> Result<Collider, Invalid> {
    let mut shapes = Vec::new();
    append(shape, &mut shapes)?;
    let collider = Collider::new(shapes);
    collider.validate().map(|()| collider)
}

fn append(shape: &dyn ParryShape, shapes: &mut Vec<Shape>) -> Result<(), Invalid> {
    let rect = |half: Vec2| Shape::rect(2.0 * half.x, 2.0 * half.y);
    let polygon = |points: &[Vec2]| Shape::polygon(points.iter().copied());
    match shape.as_typed_shape() {
        TypedShape::Ball(ball) => shapes.push(Shape::circle(ball.radius)),
        TypedShape::Cuboid(cuboid) => shapes.push(rect(cuboid.half_extents)),
        TypedShape::Capsule(capsule) => {
            shapes.push(Shape::capsule(capsule.segment.a, capsule.segment.b, capsule.radius))
        }
        TypedShape::Segment(segment) => shapes.push(Shape::segment(segment.a, segment.b)),
        TypedShape::Triangle(triangle) => shapes.push(polygon(&triangle.vertices()[..])),
        TypedShape::ConvexPolygon(convex) => shapes.push(polygon(convex.points())),
        TypedShape::RoundCuboid(round) => {
            shapes.push(rect(round.inner_shape.half_extents).with_rounding(round.border_radius))
        }
        TypedShape::RoundTriangle(round) => shapes
            .push(polygon(&round.inner_shape.vertices()[..]).with_rounding(round.border_radius)),
        TypedShape::RoundConvexPolygon(round) => {
            shapes.push(polygon(round.inner_shape.points()).with_rounding(round.border_radius))
        }
        TypedShape::Polyline(line) => shapes.extend(chains(line.segments())),
        TypedShape::HeightField(ground) => shapes.extend(chains(ground.segments())),
        TypedShape::TriMesh(mesh) => {
            shapes.extend(mesh.triangles().map(|triangle| polygon(&triangle.vertices()[..])))
        }
        TypedShape::Voxels(voxels) => {
            let cells = voxels.voxels().filter(|cell| !cell.state.is_empty());
            shapes
                .extend(cells.map(|cell| rect(voxels.voxel_size() / 2.0).with_offset(cell.center)));
        }
        TypedShape::Compound(compound) => {
            for (pose, part) in compound.shapes() {
                let first = shapes.len();
                append(&**part, shapes)?;
                for shape in &mut shapes[first..] {
                    shape.offset = *pose * shape.offset;
                    shape.angle += libm::atan2f(pose.rotation.im, pose.rotation.re);
                }
            }
        }
        TypedShape::HalfSpace(_) => {
            return Err(Invalid::new(
                "shape",
                "is a half-space, which has no bounds: use a cuboid",
            ));
        }
        TypedShape::Custom(_) => {
            return Err(Invalid::new("shape", "is of a custom type, whose outline is unknown"));
        }
    }
    Ok(())
}

/// Joins each run of segments that follow on from each other.
fn chains(segments: impl Iterator<Item = Segment>) -> impl Iterator<Item = Shape> {
    let mut runs = Vec::<Vec<Vec2>>::new();
    for Segment { a, b } in segments.filter(|segment| segment.a != segment.b) {
        match runs.last_mut() {
            // A heightfield works each point out twice.
            Some(run) if run[run.len() - 1].abs_diff_eq(a, 1e-4 * a.distance(b)) => run.push(b),
            _ => runs.push(vec![a, b]),
        }
    }
    runs.into_iter().map(Shape::chain)
}
