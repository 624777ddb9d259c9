//! How much of one piece lies inside another.

use std::f64::consts::TAU;

use glam::Vec2;
use limpet2d_core::math::{direction_f64, unrotate};
use smallvec::SmallVec;

use crate::{Convex, Mass};

/// A full turn of a round surface counts as this many straight stretches.
const FACETS: u32 = 32;

type Ring = SmallVec<[Vec2; 48]>;

/// The part of `piece` that is inside `region`, as a mass of unit density with no inertia. The two are in one
/// frame. A segment counts as a rod that is `rod_width` wide.
pub fn immersion(piece: &Convex, region: &Convex, rod_width: f32) -> Mass {
    let (origin, nearest) = (piece.centroid, region.nearest(piece.centroid.as_dvec2()));
    let reach = f64::from(piece.surface_reach_from(origin));
    if nearest.distance >= reach {
        return Mass::default();
    } else if nearest.distance <= -reach {
        return Mass::of(piece, 1.0, rod_width);
    }
    // One tangent is at the nearest point, which suits a small piece at the rim of a large disc.
    let facets = (0..if region.radius > 0.0 { FACETS } else { 0 }).map(|facet| {
        direction_f64(TAU * f64::from(facet) / f64::from(FACETS)).rotate(nearest.normal).as_vec2()
    });
    let mut ring = outline(piece, rod_width);
    for normal in region.normals().iter().copied().chain(facets) {
        let level = region.support(Vec2::X, normal) - normal.dot(origin);
        if ring.iter().any(|point| normal.dot(*point) > level) {
            ring = clip(&ring, normal, level);
        }
    }
    let triangles = edges(&ring).map(|[a, b]| {
        let (a, b) = (a.as_dvec2(), b.as_dvec2());
        Mass::lump(a.perp_dot(b) / 2.0, origin.as_dvec2() + (a + b) / 3.0, 0.0)
    });
    triangles.fold(Mass::default(), |sum, triangle| sum + triangle)
}

fn edges(ring: &[Vec2]) -> impl Iterator<Item = [Vec2; 2]> {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&a, &b)| [a, b])
}

/// A polygon with the piece's area, about its centroid.
fn outline(piece: &Convex, rod_width: f32) -> Ring {
    let (normals, mut ring) = (piece.normals(), Ring::new());
    for (index, point) in piece.points().iter().map(|&point| point - piece.centroid).enumerate() {
        let (from, to) = (normals[(index + normals.len() - 1) % normals.len()], normals[index]);
        if piece.radius == 0.0 {
            let rod = [from, to].map(|normal| point + normal * (rod_width / 2.0));
            if normals.len() == 2 {
                ring.extend(rod)
            } else {
                ring.push(point)
            }
            continue;
        }
        let turned = unrotate(from, to).as_dvec2();
        let angle = if piece.is_disc() { TAU } else { libm::atan2(turned.y.abs(), turned.x) };
        let count = (angle / TAU * f64::from(FACETS)).ceil().max(1.0);
        let facet = direction_f64(angle / count);
        let growth = if facet.y > 1e-6 { (angle / count / facet.y).sqrt() } else { 1.0 };
        let mut arm = from.as_dvec2() * (f64::from(piece.radius) * growth);
        for _ in 0..=count as u32 {
            ring.push(point + arm.as_vec2());
            arm = facet.rotate(arm);
        }
    }
    ring
}

/// What is left of a convex ring up to `level` along `normal`.
fn clip(ring: &[Vec2], normal: Vec2, level: f32) -> Ring {
    let mut kept = Ring::new();
    for [a, b] in edges(ring) {
        let (first, second) = (normal.dot(a) - level, normal.dot(b) - level);
        kept.extend((first <= 0.0).then_some(a));
        kept.extend(
            ((first <= 0.0) != (second <= 0.0)).then(|| a.lerp(b, first / (first - second))),
        );
    }
    kept
}
