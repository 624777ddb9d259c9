use glam::{DVec2, Vec2};
use limpet2d_core::math::{Pose, unrotate, unrotate_f64};
use serde::{Deserialize, Serialize};

use crate::{Aabb, Motion, Obb};

/// The one primitive: a convex core of up to 8 points, grown by a radius. A disc has one point,
/// and a capsule or segment two. Coordinates are local to the body.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[repr(C, align(64))]
pub struct Convex {
    /// A box round the core.
    pub(crate) frame: Obb,
    /// How far the surface lies outside the core.
    pub radius: f32,
    /// The distance from `centroid` to the surface.
    pub inner_radius: f32,
    count: u8,
    /// Whether the core is exactly `frame`, as it is for everything but general polygons.
    pub(crate) boxy: bool,
    /// A point well inside.
    pub centroid: Vec2,

    /// Counter-clockwise. The last point and normal repeat, so that loops can have a fixed length.
    pub(crate) points: [Vec2; Self::MAX_POINTS],
    /// Of the edge from each point to the next.
    pub(crate) normals: [Vec2; Self::MAX_POINTS],
}

/// The part of a surface that is closest to a point.
#[derive(Clone, Copy, Debug)]
pub struct Nearest {
    /// Negative inside.
    pub distance: f64,
    /// Out of the surface.
    pub normal: DVec2,
}

impl Convex {
    /// The most points that a core has.
    pub const MAX_POINTS: usize = 8;

    /// A disc.
    pub fn disc(center: Vec2, radius: f32) -> Self {
        let frame = Obb { center, axis: Vec2::X, half: Vec2::ZERO };
        Self::from_core(&[center], &[Vec2::Y], radius, frame, true)
    }

    /// A capsule, or a segment if `radius` is 0.
    pub fn capsule(a: Vec2, b: Vec2, radius: f32) -> Self {
        let Some(axis) = (b - a).try_normalize() else { return Self::disc(a, radius) };
        let frame = Obb { center: a.midpoint(b), axis, half: Vec2::new(a.distance(b) / 2.0, 0.0) };
        Self::from_core(&[a, b], &[-axis.perp(), axis.perp()], radius, frame, true)
    }

    /// A rectangle that reaches `half` to each side of `pose`.
    pub fn rect(pose: Pose, half: Vec2, radius: f32) -> Self {
        let signs = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];
        let points = signs.map(|(x, y)| pose.apply(half * Vec2::new(x, y)));
        let axis = pose.rotation;
        let frame = Obb { center: pose.position, axis, half };
        Self::from_core(&points, &[-axis.perp(), axis, axis.perp(), -axis], radius, frame, true)
    }

    /// A polygon from 3 to 8 distinct points that are convex and run counter-clockwise.
    pub fn polygon(points: &[Vec2], radius: f32) -> Self {
        let edge = |i: usize| points[(i + 1) % points.len()] - points[i];
        let mut normals = [Vec2::Y; Self::MAX_POINTS];
        let mut longest = 0;
        for (i, normal) in normals.iter_mut().enumerate().take(points.len()) {
            *normal = -edge(i).normalize_or(Vec2::X).perp();
            if edge(i).length_squared() > edge(longest).length_squared() {
                longest = i;
            }
        }
        let along = Pose { position: points[longest], rotation: normals[longest].perp() };
        let local = points.iter().map(|&point| Aabb::at(along.localize(point)));
        let extent = local.fold(Aabb::EMPTY, Aabb::union);
        let center = along.apply(extent.center());
        let half = extent.size() / 2.0 + (extent.rounding() + center.abs().max_element() * 2e-7);
        let frame = Obb { center, axis: along.rotation, half };
        Self::from_core(points, &normals[..points.len()], radius, frame, false)
    }

    fn from_core(points: &[Vec2], normals: &[Vec2], radius: f32, frame: Obb, boxy: bool) -> Self {
        let last = points.len() - 1;
        let offsets = points.iter().map(|&point| point - points[0]);
        let centroid = points[0] + offsets.sum::<Vec2>() / points.len() as f32;
        let depths =
            points.iter().zip(normals).map(|(&point, normal)| normal.dot(point - centroid));
        Self {
            frame,
            radius,
            count: points.len() as u8,
            boxy,
            centroid,
            inner_radius: depths.fold(f32::MAX, f32::min).max(0.0) + radius,
            points: std::array::from_fn(|i| points[i.min(last)]),
            normals: std::array::from_fn(|i| normals[i.min(last)]),
        }
    }

    /// The same shape, moved by `pose`.
    #[must_use]
    pub fn moved(&self, pose: Pose) -> Self {
        Self {
            frame: self.frame.moved(pose),
            centroid: pose.apply(self.centroid),
            points: self.points.map(|point| pose.apply(point)),
            normals: self.normals.map(|normal| pose.rotation.rotate(normal)),
            ..*self
        }
    }

    /// The points of the core, counter-clockwise.
    #[inline]
    pub fn points(&self) -> &[Vec2] {
        &self.points[..usize::from(self.count)]
    }

    /// The outward normal of the edge from each point to the next.
    #[inline]
    pub fn normals(&self) -> &[Vec2] {
        &self.normals[..usize::from(self.count)]
    }

    /// The core, if that is a rectangle, a line or a point.
    #[inline]
    pub fn core_box(&self) -> Option<Obb> {
        self.boxy.then_some(self.frame)
    }

    /// Whether the core is a single point.
    #[inline]
    pub fn is_disc(&self) -> bool {
        self.count == 1
    }

    /// A box round the whole shape, when its body is at `pose`.
    #[inline]
    pub fn obb(&self, pose: Pose) -> Obb {
        Obb { half: self.frame.half + self.radius, ..self.frame.moved(pose) }
    }

    /// Its bounds when its body is at `pose`.
    #[inline]
    pub fn bounds(&self, pose: Pose) -> Aabb {
        let core = if self.boxy {
            self.frame.moved(pose).bounds()
        } else {
            let corners = self.points().iter().map(|&point| Aabb::at(pose.apply(point)));
            corners.fold(Aabb::EMPTY, Aabb::union)
        };
        core.grown(self.radius)
    }

    /// Its bounds over its body's `motion`, from the share `since` of the step on.
    pub fn swept_bounds(&self, motion: &Motion, since: f32) -> Aabb {
        let ends = self.bounds(motion.pose_at(since)).union(self.bounds(motion.pose_at(1.0)));
        let turn = motion.turn * (1.0 - since);
        let bulge = (turn * turn / 8.0).min(2.0) * self.reach_from(motion.pivot());
        ends.grown(bulge + ends.rounding())
    }

    /// How far the core reaches from `pivot`. A turn of θ moves the surface by at most θ times this.
    pub fn reach_from(&self, pivot: Vec2) -> f32 {
        let squares = self.points().iter().map(|point| point.distance_squared(pivot));
        squares.fold(0.0, f32::max).sqrt()
    }

    /// How far the surface reaches from `pivot`.
    pub fn surface_reach_from(&self, pivot: Vec2) -> f32 {
        self.reach_from(pivot) + self.radius
    }

    /// The surface as seen from `point`.
    #[inline]
    pub fn nearest(&self, point: DVec2) -> Nearest {
        let core =
            if self.boxy { self.nearest_on_frame(point) } else { self.nearest_on_edges(point) };
        Nearest { distance: core.distance - f64::from(self.radius), ..core }
    }

    /// The surface as seen from the world point `point`, when its body is at `pose`.
    #[inline]
    pub fn nearest_at(&self, pose: Pose, point: DVec2) -> Nearest {
        let rotation = pose.rotation.as_dvec2();
        let local = self.nearest(unrotate_f64(rotation, point - pose.position.as_dvec2()));
        Nearest { normal: rotation.rotate(local.normal), ..local }
    }

    /// The point of the shape, surface or inside, that is nearest to `point`.
    pub fn clamp(&self, point: Vec2) -> Vec2 {
        let nearest = self.nearest(point.as_dvec2());
        (point.as_dvec2() - nearest.normal * nearest.distance.max(0.0)).as_vec2()
    }

    /// How far the surface reaches along the unit vector `direction`, when turned by `rotation`.
    pub fn support(&self, rotation: Vec2, direction: Vec2) -> f32 {
        let local = unrotate(rotation, direction);
        self.points().iter().map(|point| point.dot(local)).fold(f32::MIN, f32::max) + self.radius
    }

    #[inline]
    fn nearest_on_frame(&self, point: DVec2) -> Nearest {
        let axis = self.frame.axis.as_dvec2();
        let local = unrotate_f64(axis, point - self.frame.center.as_dvec2());
        let beyond = local.abs() - self.frame.half.as_dvec2();
        let (distance, normal) = if (beyond.x > 1e-30) & (beyond.y > 1e-30) {
            let distance = beyond.length();
            (distance, beyond / distance)
        } else {
            let along_x = f64::from(u8::from(beyond.x > beyond.y));
            (beyond.max_element(), DVec2::new(along_x, 1.0 - along_x))
        };
        Nearest { distance, normal: axis.rotate(normal.copysign(local)) }
    }

    fn nearest_on_edges(&self, point: DVec2) -> Nearest {
        let (points, normals) = (self.points(), self.normals());
        let mut face = Nearest { distance: f64::MIN, normal: DVec2::Y };
        let mut outside = Nearest { distance: f64::MAX, normal: DVec2::Y };
        for (i, normal) in normals.iter().map(|normal| normal.as_dvec2()).enumerate() {
            let from = point - points[i].as_dvec2();
            let height = normal.dot(from);
            if height > face.distance {
                face = Nearest { distance: height, normal };
            }
            if height <= 0.0 || height >= outside.distance {
                continue;
            }
            let to = point - points[if i + 1 == points.len() { 0 } else { i + 1 }].as_dvec2();
            let corner = match (normal.perp_dot(from) < 0.0, normal.perp_dot(to) > 0.0) {
                (false, false) => return Nearest { distance: height, normal },
                (true, _) => from,
                (false, true) => to,
            };
            let distance = corner.length();
            if distance < outside.distance {
                outside = Nearest { distance, normal: corner.normalize_or(normal) };
            }
        }
        if face.distance > 0.0 { outside } else { face }
    }
}
