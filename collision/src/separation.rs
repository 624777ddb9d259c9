//! Distances and nearest points, from parry2d's projection of a point on a segment.
//!
//! Its general GJK and EPA are not used, as they miss overlaps beside long shapes: see `tests/parry.rs`.

use glam::Vec2;
use limpet2d_core::math::Pose;
use parry2d::query::PointQueryWithLocation;
use parry2d::shape::{Segment, SegmentPointLocation};

use crate::{Convex, collide};

/// How a piece and another, or a point, lie to each other. It is in the frame of the first one's body.
#[derive(Clone, Copy, Debug)]
pub struct Gap {
    /// Negative in overlap: then it is the shortest move that parts them.
    pub distance: f32,
    /// From the first towards the second.
    pub normal: Vec2,
    /// On the surface of the first. That on the second is `distance` along `normal` from it.
    pub point: Vec2,
}

/// The gap from a piece to a point.
pub fn gap_to_point(piece: &Convex, point: Vec2) -> Gap {
    let (corners, normals) = (piece.points(), piece.normals());
    let height = |edge: usize| normals[edge].dot(point - corners[edge]);
    let inside = corners.len() > 2 && (0..corners.len()).all(|edge| height(edge) < 0.0);
    let gap_to = |edge: usize| {
        let segment = Segment::new(corners[edge], corners[(edge + 1) % corners.len()]);
        match segment.project_local_point_and_get_location(point, true) {
            (corner, SegmentPointLocation::OnVertex(_)) if !inside => {
                let way = point - corner.point;
                Gap {
                    distance: way.length(),
                    normal: way.normalize_or(normals[edge]),
                    point: corner.point,
                }
            }
            _ => Gap {
                distance: height(edge),
                normal: normals[edge],
                point: point - normals[edge] * height(edge),
            },
        }
    };
    let facing = (0..corners.len()).filter(|&edge| inside || height(edge) >= 0.0);
    let core = facing
        .map(gap_to)
        .min_by(|a, b| a.distance.abs().total_cmp(&b.distance.abs()))
        .unwrap_or_else(|| gap_to(0));
    Gap {
        distance: core.distance - piece.radius,
        point: core.point + core.normal * piece.radius,
        ..core
    }
}

/// The gap from `a` to `b`, whose body is at `pose` in the frame of `a`'s, unless that is over `margin`.
pub fn gap_between(a: &Convex, b: &Convex, pose: Pose, margin: f32) -> Option<Gap> {
    let manifold = collide(a, b, pose, 0.0);
    if manifold.distance > margin {
        return None;
    } else if manifold.distance + a.radius + b.radius < 0.0 {
        let point = manifold.points[usize::from(manifold.gaps[1] < manifold.gaps[0])];
        return Some(Gap { distance: manifold.distance, normal: manifold.normal, point });
    }
    // Cores that are apart are nearest at a corner of one of them.
    let b = &b.moved(pose);
    let to_b = b.points().iter().map(|&corner| {
        let gap = gap_to_point(a, corner);
        Gap { distance: gap.distance - b.radius, ..gap }
    });
    let from_a = a.points().iter().map(|&corner| {
        let Gap { distance, normal, .. } = gap_to_point(b, corner);
        Gap { distance: distance - a.radius, normal: -normal, point: corner - normal * a.radius }
    });
    to_b.chain(from_a)
        .min_by(|a, b| a.distance.total_cmp(&b.distance))
        .filter(|gap| gap.distance <= margin)
}
