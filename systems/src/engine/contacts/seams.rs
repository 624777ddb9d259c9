//! Recognises contacts with the hidden sides of parts that lie flush against others.
//!
//! Tiles, the links of a chain and the pieces of a concave polygon each have faces and corners that
//! are not on the surface of their union. A body sliding over them would catch on those.

use glam::{DVec2, Vec2};
use limpet2d_collision::{Aabb, Convex, Found, Manifold};
use limpet2d_core::BodyKind;
use limpet2d_core::math::{Pose, unrotate};

use crate::engine::bodies::{Bodies, Part};
use crate::engine::tuning::Tuning;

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
    let spot = Aabb::at(body.pose.apply(point));
    let tolerance = tuning.allowance + spot.rounding();
    let visitor = &bodies.parts.info[visitor as usize];
    let tree = if body.awake { &bodies.parts.moving } else { &bodies.parts.resting };
    let mut found = Found::new();
    tree.overlapping(&spot.grown(tolerance + 2.0 * tuning.speculative), &mut found);
    found.retain(|&mut other| {
        other != id && continues(part, &bodies.parts.info[other as usize], visitor)
    });
    // Each neighbour, with the pose that takes the part's points to its own body's frame.
    let neighbours = found.iter().map(|&other| {
        let (other, piece, other_body) = bodies.part(other);
        (
            piece,
            if other.body == part.body {
                Pose::IDENTITY
            } else {
                other_body.pose.relative(body.pose)
            },
        )
    });
    let within = |point: Vec2, reach: f32| {
        neighbours.clone().filter(move |(piece, frame)| {
            piece.nearest(DVec2::from(frame.apply(point))).distance < reach.into()
        })
    };
    match face {
        // A wall that is sunk into a floor is covered on one side of the point, and bare on the other.
        Some(face) => {
            let is_covered = |side: f32| {
                within(just_outside(piece, face, point, side, tuning), tuning.touch)
                    .next()
                    .is_some()
            };
            within(point, tolerance).next().is_some() && is_covered(-1.0) && is_covered(1.0)
        }
        None => within(point, tolerance).any(|(piece, frame)| {
            rises_above(piece, frame.apply(point), frame.rotation.rotate(normal), tolerance)
        }),
    }
}

/// Whether `other` moves with `part`, and stops `visitor` wherever that would.
fn continues(part: &Part, other: &Part, visitor: &Part) -> bool {
    let rigid =
        other.body == part.body || (part.kind, other.kind) == (BodyKind::Static, BodyKind::Static);
    let as_solid = other.one_way == Vec2::ZERO || part.one_way != Vec2::ZERO;
    rigid && as_solid && other.is_hull() && other.filter.meets(visitor.filter)
}

/// A point just off a face, a little to one `side` of `point` but clear of the face's ends.
fn just_outside(piece: &Convex, face: usize, point: Vec2, side: f32, tuning: &Tuning) -> Vec2 {
    let (points, normal) = (piece.points(), piece.normals()[face]);
    let (start, end) = (points[face], points[(face + 1) % points.len()]);
    let length = start.distance(end);
    let inset = tuning.speculative.min(length / 2.0);
    let along = (unrotate(normal, point - start).y + side * inset).max(inset).min(length - inset);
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
