//! Turns a user's shape into convex pieces, and those into a mass with parry2d's help.

use glam::{DVec2, Vec2};
use limpet2d_core::decompose::convex_outlines;
use limpet2d_core::exhaustive::{Exhaustive, Geometry};
use limpet2d_core::math::Pose;
use limpet2d_core::region::Patch;
use limpet2d_core::{Invalid, Region, Shape};
use parry2d::mass_properties::MassProperties;

use serde::{Deserialize, Serialize};

use crate::Convex;

/// Appends the convex pieces of a shape that has passed [`Shape::validate`].
pub fn convex_pieces(shape: &Shape, pieces: &mut Vec<Convex>) -> Result<(), Invalid> {
    let pose = Pose::new(shape.offset, shape.angle);
    let capsule = |a: Vec2, b: Vec2, radius: f32| {
        Convex::capsule(pose.apply(a), pose.apply(b), radius + shape.rounding)
    };
    match shape.geometry.exhaustive() {
        Geometry::Circle(radius) => {
            pieces.push(Convex::disc(shape.offset, radius + shape.rounding))
        }
        Geometry::Rect(size) => pieces.push(Convex::rect(pose, size / 2.0, shape.rounding)),
        Geometry::Capsule { a, b, radius } => pieces.push(capsule(a, b, radius)),
        Geometry::Segment(a, b) => pieces.push(capsule(a, b, 0.0)),
        Geometry::Chain(points) => {
            let links = points.windows(2).filter(|ends| ends[0] != ends[1]);
            pieces.extend(links.map(|ends| capsule(ends[0], ends[1], 0.0)));
        }
        Geometry::Polygon(points) => {
            let unsplittable = || Invalid::new("polygon", "touches itself");
            for outline in split(points).ok_or_else(unsplittable)? {
                let outline: Vec<Vec2> = outline.iter().map(|&point| pose.apply(point)).collect();
                push_in_eights(without_straight_corners(outline), shape.rounding, pieces);
            }
        }
        Geometry::Region(region) => {
            region.patches().for_each(|(_, patch)| patch_pieces(shape, patch, pieces))
        }
    }
    Ok(())
}

/// Appends the convex pieces of one patch of a shape's region.
pub fn patch_pieces(shape: &Shape, patch: &Patch, pieces: &mut Vec<Convex>) {
    let pose = Pose::new(shape.offset, shape.angle);
    for piece in patch.pieces() {
        let mut ring = Vec::from_iter(piece.iter().map(|&point| pose.apply(point)));
        // The grid leaves an edge this short with no true normal, and rounding can dent a corner.
        let is_flawed = |ring: &[Vec2], i: usize| {
            turn_at(ring, i) < 1e-7
                || ring[i].distance(ring[(i + 1) % ring.len()]) < 3.0 * Region::GRAIN
        };
        while let Some(i) = (0..ring.len()).find(|&i| is_flawed(&ring, i)) {
            ring.remove(i);
        }
        push_in_eights(ring, shape.rounding, pieces);
    }
}

fn turn_at(ring: &[Vec2], i: usize) -> f64 {
    let at = |offset: usize| ring[(i + offset) % ring.len()].as_dvec2();
    (at(0) - at(ring.len() - 1)).normalize_or_zero().perp_dot((at(1) - at(0)).normalize_or_zero())
}

fn without_straight_corners(mut ring: Vec<Vec2>) -> Vec<Vec2> {
    while let Some(i) = (0..ring.len()).find(|&i| turn_at(&ring, i).abs() < 1e-7) {
        ring.remove(i);
    }
    ring
}

fn split(points: &[Vec2]) -> Option<Vec<Vec<Vec2>>> {
    let mut ring = without_straight_corners(points.to_vec());
    let first = *ring.first()?;
    let area: f64 = (ring.windows(2))
        .map(|edge| (edge[0] - first).as_dvec2().perp_dot((edge[1] - first).as_dvec2()))
        .sum();
    if area < 0.0 {
        ring.reverse();
    }
    if (0..ring.len()).all(|i| turn_at(&ring, i) > 0.0) {
        return Some(vec![ring]);
    }
    convex_outlines(&[ring.iter().map(|point| point.as_dvec2()).collect()])
}

/// Cuts a convex outline into caps round its rim, and then what is left of it in the same way.
fn push_in_eights(mut ring: Vec<Vec2>, radius: f32, pieces: &mut Vec<Convex>) {
    const STRIDE: usize = Convex::MAX_POINTS - 1;
    while ring.len() > Convex::MAX_POINTS {
        let stride = STRIDE.min(ring.len().div_ceil(3));
        ring.push(ring[0]);
        for start in (0..ring.len() - 2).step_by(stride) {
            let cap = &ring[start..ring.len().min(start + stride + 1)];
            pieces.push(Convex::polygon(cap, radius));
        }
        ring.pop();
        ring = ring.into_iter().step_by(stride).collect();
    }
    if ring.len() >= 3 {
        pieces.push(Convex::polygon(&ring, radius));
    }
}

/// Sums over a body's matter, about the body's origin. Wide, so that taking a share away again
/// leaves what was there before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mass {
    /// Kilograms.
    pub total: f64,
    /// Mass times position.
    pub moment: DVec2,
    /// Mass times squared distance.
    pub polar: f64,
}

impl Mass {
    /// `total` kilograms at `center`, with the moment of inertia `inertia` about that point.
    pub fn lump(total: f64, center: DVec2, inertia: f64) -> Self {
        Self { total, moment: center * total, polar: inertia + total * center.length_squared() }
    }

    /// The mass of a piece. A segment counts as a rod that is `rod_width` wide.
    pub fn of(piece: &Convex, density: f32, rod_width: f32) -> Self {
        // Unit density and a nearby origin keep parry's single precision from running out.
        let (origin, radius) = (piece.centroid, piece.radius);
        let mut core = [Vec2::ZERO; Convex::MAX_POINTS];
        core.iter_mut().zip(piece.points()).for_each(|(local, &point)| *local = point - origin);
        let placed = |unit: MassProperties, offset: Vec2| {
            let center = origin.as_dvec2() + (unit.local_com + offset).as_dvec2();
            Self::lump(unit.mass().into(), center, unit.principal_inertia().into())
        };
        let strip = |a: Vec2, b: Vec2, width: f32, offset: Vec2| {
            let half = Vec2::new(a.distance(b), width) / 2.0;
            placed(MassProperties::from_cuboid(1.0, half), a.midpoint(b) + offset)
        };
        let unit = match &core[..piece.points().len()] {
            [_] => placed(MassProperties::from_ball(1.0, radius), Vec2::ZERO),
            &[a, b] if radius == 0.0 => strip(a, b, rod_width, Vec2::ZERO),
            ring => {
                let mut sum = Self::default();
                if ring.len() > 2 {
                    sum = placed(MassProperties::from_convex_polygon(1.0, ring), Vec2::ZERO);
                }
                for i in (0..ring.len()).filter(|_| radius > 0.0) {
                    let (next, normals) = ((i + 1) % ring.len(), piece.normals());
                    let corner = (origin + ring[next]).as_dvec2();
                    sum = sum
                        + strip(ring[i], ring[next], radius, normals[i] * (radius / 2.0))
                        + Self::sector(corner, normals[i], normals[next], radius.into());
                }
                sum
            }
        };
        unit.scaled(density.into())
    }

    /// The rounding at one corner, from the normal `from` round to the normal `to`.
    fn sector(corner: DVec2, from: Vec2, to: Vec2, radius: f64) -> Self {
        let (from, to) = (from.as_dvec2(), to.as_dvec2());
        let angle = libm::atan2(from.perp_dot(to).abs(), from.dot(to));
        let total = angle * radius * radius / 2.0;
        let moment = (from - to).perp() * (radius * radius * radius / 3.0);
        let polar = total * (radius * radius / 2.0 + corner.length_squared());
        Self { total, moment: moment + corner * total, polar: polar + 2.0 * corner.dot(moment) }
    }

    /// Every sum times `factor`.
    #[must_use]
    pub fn scaled(self, factor: f64) -> Self {
        Self {
            total: self.total * factor,
            moment: self.moment * factor,
            polar: self.polar * factor,
        }
    }

    /// The centre of mass, or the origin if there is no mass.
    pub fn center(&self) -> DVec2 {
        if self.total > 0.0 { self.moment / self.total } else { DVec2::ZERO }
    }

    /// The moment of inertia about the centre of mass.
    pub fn inertia(&self) -> f64 {
        (self.polar - self.moment.dot(self.center())).max(0.0)
    }
}

impl std::ops::Add for Mass {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            total: self.total + other.total,
            moment: self.moment + other.moment,
            polar: self.polar + other.polar,
        }
    }
}
