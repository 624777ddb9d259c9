//! Makes parts that lie flush against each other act as one.
//!
//! Tiles, the links of a chain and the pieces of a concave polygon each have faces and corners that
//! are not on the surface of their union. A manifold that pushes on one of those is made again on a
//! face that is, or is left to the neighbour that hides it.

use std::ops::Range;

use glam::Vec2;
use limpet2d_collision::{Aabb, Convex, Face, Found, Manifold};
use limpet2d_core::BodyKind;
use limpet2d_core::math::Pose;

use crate::engine::bodies::{Bodies, Part};
use crate::engine::tuning::{ONE_WAY_COSINE, Tuning};

/// The cosine of the widest angle between two normals that count as the same: 0.08°.
pub const PARALLEL: f32 = 0.999_999;

/// A buried body looks for a way out through at most this many parts.
const MAX_DEPTH: usize = 16;

/// A part among its neighbours, as another part meets them. Points are local to its body.
struct Surface<'a> {
    id: u32,
    visitor: &'a Part,
    bodies: &'a Bodies,
    tuning: &'a Tuning,
    /// Parts this close are flush.
    tolerance: f32,
}

/// The manifold of two parts as their unions would have it, if these two have any share in that.
/// The second's body is at `relative` in the frame of the first's. Only the seams of the parts on `sides` count.
pub fn on_surface(
    (parts, sides): ([u32; 2], Range<usize>),
    manifold: &Manifold,
    relative: Pose,
    bodies: &Bodies,
    tuning: &Tuning,
) -> Option<Manifold> {
    for side in sides.filter(|&side| bodies.parts.info[parts[side] as usize].seamed) {
        let (visitor, piece, _) = bodies.part(parts[1 - side]);
        let (seen, pose) = match side {
            0 => (*manifold, relative),
            _ => (manifold.reversed(relative), relative.inverse()),
        };
        let spot = bodies.part(parts[side]).2.pose.apply(seen.points[0]);
        let tolerance = tuning.allowance + Aabb::at(spot).rounding();
        let surface = Surface { id: parts[side], visitor, bodies, tuning, tolerance };
        if surface.hides(&seen) {
            let mended = surface.mend(&seen, &piece.moved(pose))?;
            return Some(if side == 0 { mended } else { mended.reversed(pose) });
        }
    }
    Some(*manifold)
}

/// Whether a manifold's point lies in the middle of a face on both sides, where only a seam has clipped
/// it. The corners of that face are among the points of the neighbours.
pub fn is_seam_point(
    parts: [u32; 2],
    (manifold, index): (&Manifold, usize),
    relative: Pose,
    bodies: &Bodies,
    tuning: &Tuning,
) -> bool {
    let views = [(*manifold, relative), (manifold.reversed(relative), relative.inverse())];
    (0..2).filter(|&side| bodies.parts.info[parts[side] as usize].seamed).any(|side| {
        let ((seen, pose), (visitor, piece, _)) = (&views[side], bodies.part(parts[1 - side]));
        let (point, tolerance) = (seen.points[index ^ side], tuning.allowance);
        let along = |corner: &Vec2| seen.normal.perp_dot(pose.apply(*corner) - point).abs();
        let surface = Surface { id: parts[side], visitor, bodies, tuning, tolerance };
        piece.points().iter().all(|corner| along(corner) > tolerance)
            && [-1.0, 1.0]
                .into_iter()
                .all(|way| surface.reaches(point + seen.normal.perp() * (way * tuning.slop)))
    })
}

/// Whether `other` moves with `part`, and stops `visitor` wherever that would.
pub fn continues(part: &Part, other: &Part, visitor: &Part, bodies: &Bodies) -> bool {
    let rigid =
        other.body == part.body || (part.kind, other.kind) == (BodyKind::Static, BodyKind::Static);
    let solid_side =
        |part: &Part| bodies.state[part.body as usize].pose.rotation.rotate(part.one_way);
    let as_solid =
        other.one_way == Vec2::ZERO || solid_side(part).dot(solid_side(other)) > ONE_WAY_COSINE;
    rigid && as_solid && other.is_hull() && other.filter.meets(visitor.filter)
}

impl Surface<'_> {
    fn piece(&self) -> &Convex {
        &self.bodies.parts.pieces[self.id as usize]
    }

    /// The other parts within `reach` of `point`, each with the pose of this body in the frame of its own.
    fn neighbours(&self, point: Vec2, reach: f32) -> impl Iterator<Item = (&Convex, Pose)> {
        let ((part, _, body), parts) = (self.bodies.part(self.id), &self.bodies.parts);
        let (own, mut found) = (&self.bodies.records[part.body as usize].parts, Found::new());
        if part.kind != BodyKind::Static && own.len() <= 8 {
            found.extend_from_slice(own);
        } else {
            let tree = if body.awake { &parts.moving } else { &parts.resting };
            tree.overlapping(&Aabb::at(body.pose.apply(point)).grown(reach), &mut found);
        }
        found.into_iter().filter(|&id| id != self.id).filter_map(move |id| {
            let (other, piece, host) = self.bodies.part(id);
            let pose = if other.body == part.body {
                Pose::IDENTITY
            } else {
                host.pose.relative(body.pose)
            };
            let is_near = || piece.nearest(pose.apply(point).as_dvec2()).distance < reach.into();
            (continues(part, other, self.visitor, self.bodies) && is_near())
                .then_some((piece, pose))
        })
    }

    /// Whether a manifold pushes on a place, or in a direction, that the union does not offer.
    fn hides(&self, manifold: &Manifold) -> bool {
        let deepest = manifold.gaps[0].min(manifold.gaps[1]);
        match self.piece().faces().find(|face| face.normal.dot(manifold.normal) > PARALLEL) {
            Some(face) => manifold.within(deepest + self.tuning.slop).all(|(point, _)| {
                self.neighbours(point, self.tolerance).next().is_some() && self.covers(&face, point)
            }),
            None => {
                // Any other normal is that of a corner, wherever the points have been clipped to.
                let (piece, normal) = (self.piece(), manifold.normal);
                let corners = piece.points().iter().map(|&corner| corner + normal * piece.radius);
                corners.max_by(|a, b| a.dot(normal).total_cmp(&b.dot(normal))).is_some_and(
                    |start| {
                        let plane = Face { start, normal, length: 0.0 };
                        self.has_corner(&plane, |corner| corner.x > self.slack(corner))
                    },
                )
            }
        }
    }

    /// Whether neighbours lie on a face to both sides of `point`. A wall that is sunk into a floor is
    /// covered on one side of where they meet, and bare on the other.
    fn covers(&self, face: &Face, point: Vec2) -> bool {
        let inset = self.tuning.speculative.min(face.length / 2.0);
        [-inset, inset].into_iter().all(|offset| {
            let along = (face.localize(point).y + offset).max(inset).min(face.length - inset);
            let outside = face.point(2.0 * self.tolerance, along);
            // A thin wedge may not reach that far, but it has a face against this one.
            let lies_on = |piece: &Convex, pose: Pose| {
                let (point, normal) =
                    (pose.apply(face.point(0.0, along)), pose.rotation.rotate(face.normal));
                let is_opposed = |other: Face| {
                    other.normal.dot(normal) < -0.999
                        && other.localize(point).x.abs() < self.tolerance
                        && (0.0..other.length).contains(&other.localize(point).y)
                };
                piece.points().len() > 2 && piece.faces().any(is_opposed)
            };
            self.neighbours(outside, 3.0 * self.tolerance).any(|(piece, pose)| {
                piece.nearest(pose.apply(outside).as_dvec2()).distance < self.tuning.touch.into()
                    || lies_on(piece, pose)
            })
        })
    }

    /// Whether a neighbour through the start of `plane` has a corner elsewhere that passes a test.
    /// That is given its surface's height above the plane, and its way along it.
    fn has_corner(&self, plane: &Face, test: impl Fn(Vec2) -> bool) -> bool {
        self.neighbours(plane.start, self.tolerance).any(|(piece, pose)| {
            let corners =
                piece.points().iter().map(|&corner| plane.localize(pose.localize(corner)));
            corners
                .filter(|corner| corner.length() > piece.radius + 2.0 * self.tolerance)
                .any(|corner| test(corner + Vec2::X * piece.radius))
        })
    }

    /// How far from a plane a corner may be, and still be in it.
    fn slack(&self, corner: Vec2) -> f32 {
        0.001 * corner.y.abs() + 0.1 * self.tolerance
    }

    /// Replaces a hidden manifold with `visitor`, which is in this body's frame.
    fn mend(&self, hidden: &Manifold, visitor: &Convex) -> Option<Manifold> {
        let (piece, tuning) = (self.piece(), self.tuning);
        if self.holds(visitor.centroid) {
            return self.dig_out(visitor).or(Some(*hidden));
        }
        let overhang = visitor.radius + 2.0 * tuning.speculative;
        let on_face = |face: Face| {
            // Past an end, its plane holds only where the surface goes on level or rises.
            let overhangs = [(0.0, -1.0), (face.length, 1.0)].map(|(along, outwards)| {
                let end = Face { start: face.point(0.0, along), ..face };
                let goes_on = |corner: Vec2| {
                    corner.x > self.tolerance
                        || corner.y * outwards > self.tolerance && corner.x > -self.slack(corner)
                };
                self.has_corner(&end, goes_on).then_some(overhang)
            });
            face.collide(visitor, overhangs)
        };
        let depths = hidden.distance.min(0.0) - 2.0 * tuning.speculative..=tuning.speculative;
        (piece.faces())
            .filter(|face| face.localize(visitor.centroid).x > 0.0)
            .filter(|face| !self.covers(face, hidden.points[0]))
            .filter_map(on_face)
            .filter(|manifold| depths.contains(&manifold.distance))
            .max_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    /// Whether `point` is on the union, or in it.
    fn reaches(&self, point: Vec2) -> bool {
        self.piece().nearest(point.as_dvec2()).distance < self.tuning.touch.into()
            || self.neighbours(point, self.tuning.touch).next().is_some()
    }

    /// Whether `point` is inside the union.
    fn holds(&self, point: Vec2) -> bool {
        let own = [(self.piece(), Pose::IDENTITY)].into_iter();
        own.chain(self.neighbours(point, self.tolerance)).any(|(piece, pose)| {
            let distance = piece.nearest(pose.apply(point).as_dvec2()).distance;
            piece.points().len() > 2 && distance < (0.1 * self.tolerance).into()
        })
    }

    /// Pushes a visitor whose middle is inside the union out of it, the shortest way that a face points.
    fn dig_out(&self, visitor: &Convex) -> Option<Manifold> {
        let exits = self.piece().faces().filter_map(|Face { normal, .. }| {
            let start = visitor.centroid + normal * self.way_out(visitor.centroid, normal)?;
            Face { start, normal, length: 0.0 }.collide(visitor, [Some(f32::MAX); 2])
        });
        exits.max_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    /// How far the union goes on from `point` in a direction, unless that is through too many parts.
    fn way_out(&self, point: Vec2, direction: Vec2) -> Option<f32> {
        let mut way = 0.0;
        for _ in 0..MAX_DEPTH {
            let here = point + direction * way;
            let own = [(self.piece(), Pose::IDENTITY)].into_iter();
            let solids = own.chain(self.neighbours(here, self.tolerance));
            let chords =
                solids.filter(|(piece, _)| piece.points().len() > 2).map(|(piece, pose)| {
                    let (here, direction) = (pose.apply(here), pose.rotation.rotate(direction));
                    let exit =
                        |face: Face| match (face.localize(here).x, face.normal.dot(direction)) {
                            (height, _) if height > self.tolerance => 0.0,
                            (height, rise) if rise > 1e-3 => -height / rise,
                            _ => f32::MAX,
                        };
                    piece.faces().map(exit).fold(f32::MAX, f32::min)
                });
            match chords.fold(0.0, f32::max) {
                chord if chord > self.tolerance => way += chord,
                _ => return Some(way),
            }
        }
        None
    }
}
