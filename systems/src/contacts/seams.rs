//! Recognises contacts with the hidden sides of parts that lie flush against others.
//!
//! Tiles, the links of a chain and the pieces of a concave polygon each have faces and corners that
//! are not on the surface of their union. A body sliding over them would catch on those.

use glam::{DVec2, Vec2};
use limpet2d_collision::{Aabb, Convex, Manifold};
use limpet2d_core::BodyKind;
use limpet2d_core::math::{Pose, unrotate};

use crate::bodies::{Bodies, Part};
use crate::tuning::Tuning;

/// Whether the manifold pushes on a hidden feature of either part. `poses` are those of its moment.
pub fn is_hidden(
    parts: [u32; 2],
    manifold: &Manifold,
    poses: [Pose; 2],
    bodies: &Bodies,
    tuning: &Tuning,
) -> bool {
    // A body that is buried needs every push that it can get.
    if manifold.distance < -2.5 * tuning.speculative {
        return false;
    }
    let to_second = poses[1].relative(poses[0]);
    let on_second =
        |i: usize| to_second.apply(manifold.points[i] + manifold.normal * manifold.gaps[i]);
    let second_normal = -to_second.rotation.rotate(manifold.normal);
    let [first, second] = parts;
    let nearest = manifold.gaps[0].min(manifold.gaps[1]);
    let mut near =
        (0..manifold.count as usize).filter(|&i| manifold.gaps[i] < nearest + tuning.slop);
    near.clone().all(|i| hides(first, second, manifold.points[i], manifold.normal, bodies, tuning))
        || near.all(|i| hides(second, first, on_second(i), second_normal, bodies, tuning))
}

/// Whether a neighbour of part `id` hides its surface at `point` from `visitor`, in the direction
/// `normal`. Both are local to the part's body.
fn hides(
    id: u32,
    visitor: u32,
    point: Vec2,
    normal: Vec2,
    bodies: &Bodies,
    tuning: &Tuning,
) -> bool {
    let (part, piece, body) = bodies.part(id);
    if !part.seamed {
        return false;
    }
    let face = (piece.normals().iter().position(|face| face.dot(normal) > 0.99999))
        .filter(|_| !piece.is_disc());
    // The middle of a long face is hidden only by what covers it, which the visitor meets first.
    let near_corner =
        |corner: &Vec2| corner.distance(point) < piece.radius + 4.0 * tuning.speculative;
    if face.is_some() && !piece.points().iter().any(near_corner) {
        return false;
    }
    let probe = face.map(|face| just_outside(piece, face, point, tuning));

    let spot = body.pose.apply(point);
    let tolerance = tuning.allowance + Aabb::at(spot).rounding();
    let visitor = &bodies.parts.info[visitor as usize];
    let tree = if body.awake { &bodies.parts.moving } else { &bodies.parts.resting };
    let mut found = Default::default();
    tree.overlapping(&Aabb::at(spot).grown(tolerance), &mut found);
    found.into_iter().any(|other_id| {
        let (other, other_piece, other_body) = bodies.part(other_id);
        if other_id == id || !continues(part, other, visitor) {
            return false;
        }
        let frame = if other.body == part.body {
            Pose::IDENTITY
        } else {
            other_body.pose.relative(body.pose)
        };
        let distance =
            |local: Vec2| other_piece.nearest(DVec2::from(frame.apply(local))).distance as f32;
        distance(point) < tolerance
            && match probe {
                Some(probe) => distance(probe) < -tuning.touch,
                None => rises_above(
                    other_piece,
                    frame.apply(point),
                    frame.rotation.rotate(normal),
                    tolerance,
                ),
            }
    })
}

/// Whether `other` moves with `part`, and stops `visitor` wherever that would.
fn continues(part: &Part, other: &Part, visitor: &Part) -> bool {
    let rigid =
        other.body == part.body || (part.kind, other.kind) == (BodyKind::Static, BodyKind::Static);
    let as_solid = other.one_way == Vec2::ZERO || part.one_way != Vec2::ZERO;
    rigid && as_solid && other.is_hull() && other.filter.meets(visitor.filter)
}

/// A point just off a face, near `point` but clear of the face's ends.
fn just_outside(piece: &Convex, face: usize, point: Vec2, tuning: &Tuning) -> Vec2 {
    let (points, normal) = (piece.points(), piece.normals()[face]);
    let (start, end) = (points[face], points[(face + 1) % points.len()]);
    let length = start.distance(end);
    let inset = tuning.speculative.min(length / 2.0);
    let along = unrotate(normal, point - start).y.max(inset).min(length - inset);
    start + normal.rotate(Vec2::new(piece.radius + 2.0 * tuning.allowance, along))
}

/// Whether a piece that passes through `point` reaches beyond the plane there.
fn rises_above(piece: &Convex, point: Vec2, normal: Vec2, tolerance: f32) -> bool {
    piece.points().iter().any(|&corner| {
        let offset = corner - point;
        let (height, distance) = (offset.dot(normal) + piece.radius, offset.length());
        distance > piece.radius + 2.0 * tolerance && height > 0.001 * distance + tolerance * 0.1
    })
}
