//! Contact points between two convex pieces, by separating axes and clipping.

use glam::Vec2;
use limpet2d_core::math::{Pose, unrotate};
use serde::{Deserialize, Serialize};

use crate::Convex;

/// Where two pieces touch or nearly do, in the frame of the first one's body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifold {
    /// From the first piece towards the second.
    pub normal: Vec2,
    /// The gap along `normal`, negative in overlap. The true distance is no less.
    pub distance: f32,
    /// How many of the points are in use. 0 if the pieces are further apart than was asked for.
    pub count: u32,
    /// On the first piece's surface, in order along `normal.perp()`.
    pub points: [Vec2; 2],
    /// From each point to the second piece, along `normal`.
    pub gaps: [f32; 2],
}

impl Manifold {
    /// The same, from the second piece towards the first and in its body's frame, which is at `pose`.
    #[must_use]
    pub fn reversed(&self, pose: Pose) -> Self {
        Self {
            normal: -unrotate(pose.rotation, self.normal),
            points: [1, 0].map(|i| pose.localize(self.points[i] + self.normal * self.gaps[i])),
            gaps: [self.gaps[1], self.gaps[0]],
            ..*self
        }
    }

    /// The points whose gaps are at most `gap`, each with its own.
    pub fn within(&self, gap: f32) -> impl Iterator<Item = (Vec2, f32)> + Clone + use<> {
        let points = self.points.into_iter().zip(self.gaps).take(self.count as usize);
        points.filter(move |point| point.1 <= gap)
    }

    /// One of a single point, which counts if it is within `margin`.
    #[inline]
    pub fn single(normal: Vec2, point: Vec2, gap: f32, margin: f32) -> Self {
        let count = u32::from(gap <= margin);
        Self { normal, distance: gap, count, points: [point; 2], gaps: [gap; 2] }
    }
}

/// Collides `a` with `b`, whose body is at `pose` in the frame of `a`'s. Points are found only if
/// the pieces are within `margin`.
#[inline]
pub fn collide(a: &Convex, b: &Convex, pose: Pose, margin: f32) -> Manifold {
    if b.is_disc() {
        let center = pose.apply(b.centroid);
        let nearest = a.nearest(center.as_dvec2());
        let (normal, distance) = (nearest.normal.as_vec2(), nearest.distance as f32);
        Manifold::single(normal, center - normal * distance, distance - b.radius, margin)
    } else if a.is_disc() {
        let nearest = b.nearest(pose.localize(a.centroid).as_dvec2());
        let normal = -pose.rotation.rotate(nearest.normal.as_vec2());
        let gap = nearest.distance as f32 - a.radius;
        Manifold::single(normal, a.centroid + normal * a.radius, gap, margin)
    } else if a.points().len().max(b.points().len()) <= 4 {
        collide_cores::<4>(a, b, pose, margin)
    } else {
        collide_cores::<8>(a, b, pose, margin)
    }
}

/// A core in columns, which the compiler turns into vector code.
struct Core<const N: usize> {
    x: [f32; N],
    y: [f32; N],
    normal_x: [f32; N],
    normal_y: [f32; N],
    count: usize,
    radius: f32,
}

impl<const N: usize> Core<N> {
    #[inline(always)]
    fn new(piece: &Convex) -> Self {
        Self {
            x: std::array::from_fn(|i| piece.points[i].x),
            y: std::array::from_fn(|i| piece.points[i].y),
            normal_x: std::array::from_fn(|i| piece.normals[i].x),
            normal_y: std::array::from_fn(|i| piece.normals[i].y),
            count: piece.points().len(),
            radius: piece.radius,
        }
    }

    #[inline(always)]
    fn moved(self, pose: Pose) -> Self {
        let (cos, sin) = (pose.rotation.x, pose.rotation.y);
        Self {
            x: std::array::from_fn(|i| cos * self.x[i] - sin * self.y[i] + pose.position.x),
            y: std::array::from_fn(|i| sin * self.x[i] + cos * self.y[i] + pose.position.y),
            normal_x: std::array::from_fn(|i| cos * self.normal_x[i] - sin * self.normal_y[i]),
            normal_y: std::array::from_fn(|i| sin * self.normal_x[i] + cos * self.normal_y[i]),
            ..self
        }
    }

    #[inline(always)]
    fn normal(&self, i: usize) -> Vec2 {
        Vec2::new(self.normal_x[i % N], self.normal_y[i % N])
    }

    #[inline(always)]
    fn edge(&self, i: usize) -> [Vec2; 2] {
        let next = if i + 1 >= self.count { 0 } else { i + 1 };
        [i, next].map(|i| Vec2::new(self.x[i % N], self.y[i % N]))
    }

    /// The face that `other` is furthest in front of, and how far.
    #[inline(always)]
    fn best_face(&self, other: &Self) -> (usize, f32) {
        let mut gaps = [f32::MAX; N];
        for j in 0..N {
            for (i, gap) in gaps.iter_mut().enumerate() {
                let height = self.normal_x[i] * (other.x[j] - self.x[i])
                    + self.normal_y[i] * (other.y[j] - self.y[i]);
                *gap = if height < *gap { height } else { *gap };
            }
        }
        first_largest(gaps)
    }

    #[inline(always)]
    fn edge_facing(&self, normal: Vec2) -> [Vec2; 2] {
        let against = |i: usize| -(self.normal_x[i] * normal.x + self.normal_y[i] * normal.y);
        self.edge(first_largest::<N>(std::array::from_fn(against)).0)
    }
}

#[inline(always)]
fn first_largest<const N: usize>(values: [f32; N]) -> (usize, f32) {
    let mut best = (0, values[0]);
    for (i, &value) in values.iter().enumerate().skip(1) {
        best = std::hint::select_unpredictable(value > best.1, (i, value), best);
    }
    best
}

fn collide_cores<const N: usize>(a: &Convex, b: &Convex, pose: Pose, margin: f32) -> Manifold {
    let (a, b) = (Core::<N>::new(a), Core::<N>::new(b).moved(pose));
    let ((face_a, gap_a), (face_b, gap_b)) = (a.best_face(&b), b.best_face(&a));
    // The bias keeps two parallel faces from trading places from step to step.
    let flipped = gap_b > gap_a + margin.min(gap_a.abs()) * 0.005;
    let (reference, incident, face, core_gap) =
        std::hint::select_unpredictable(flipped, (&b, &a, face_b, gap_b), (&a, &b, face_a, gap_a));
    let outward = reference.normal(face);
    let sign = if flipped { -1.0 } else { 1.0 };
    let radii = a.radius + b.radius;
    if core_gap - radii > margin {
        return Manifold {
            normal: outward * sign,
            distance: core_gap - radii,
            ..Manifold::default()
        };
    }

    // In the face's frame x is the height above it, and y runs along it from 0 to `length`. The
    // incident edge runs the other way.
    let [origin, end] = reference.edge(face);
    let length = outward.perp_dot(end - origin);
    let [high, low] = incident.edge_facing(outward).map(|point| unrotate(outward, point - origin));
    let to_body = |local: Vec2| origin + outward.rotate(local);

    let apart_sideways = high.y < 0.0 || low.y > length;
    let rounded = radii > 0.0 && core_gap >= 0.0;
    if let Some((corner, across)) = (rounded || apart_sideways && core_gap > -margin * 0.01)
        .then(|| facing_corners(length, low, high))
        .flatten()
        .filter(|(_, across)| apart_sideways || across.y.abs() > 0.02 * across.x.abs())
    {
        let distance = across.length();
        let normal = outward.rotate(across.normalize_or(Vec2::X)) * sign;
        let on_a = to_body(if flipped { corner + across } else { corner });
        return Manifold::single(normal, on_a + normal * a.radius, distance - radii, margin);
    }

    let span = high.y - low.y;
    let slope = if span > 1e-12 { (high.x - low.x) / span } else { 0.0 };
    let clip = |end: Vec2| {
        let along = end.y.max(0.0).min(length);
        let height = if apart_sideways { end.x } else { end.x + (along - end.y) * slope };
        let surface = if flipped { height - a.radius } else { a.radius };
        (to_body(Vec2::new(surface, along)), height - radii)
    };
    let [first, second] = if flipped { [high, low] } else { [low, high] }.map(clip);
    Manifold {
        normal: outward * sign,
        distance: core_gap - radii,
        count: 2,
        points: [first.0, second.0],
        gaps: [first.1, second.1],
    }
}

/// If the closest points of the face and the incident edge are an end of each: the face's end,
/// and the way from it to the other.
fn facing_corners(length: f32, low: Vec2, high: Vec2) -> Option<(Vec2, Vec2)> {
    let ends = [(Vec2::ZERO, -1.0), (Vec2::new(0.0, length), 1.0)];
    ends.into_iter().find_map(|(corner, outwards)| {
        [(low, high), (high, low)].into_iter().find_map(|(near, far)| {
            let across = near - corner;
            (across.y * outwards > 0.0 && across.dot(far - near) >= 0.0).then_some((corner, across))
        })
    })
}
