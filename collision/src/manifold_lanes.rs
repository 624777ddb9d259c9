//! `collide` for eight pairs at once. The two commonest kinds have shorter routines of their own.

use fearless_simd::{Simd, mask32x8, prelude::*};

use crate::lanes::{Cores, Frames, LANES, Wide, WideVec, max, min, scatter, scatter_vectors};
use crate::{Convex, Manifold};

/// Which routine can collide two pieces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Pairing {
    /// The second is a disc, and the first no general polygon.
    Disc,
    /// Both are rectangles with sharp corners.
    Boxes,
    /// Any others, but for two discs.
    #[default]
    General,
}

impl Pairing {
    /// That of two pieces, in this order.
    pub fn of(a: &Convex, b: &Convex) -> Self {
        let is_box =
            |piece: &Convex| piece.boxy && piece.points().len() == 4 && piece.radius == 0.0;
        if a.boxy && b.is_disc() {
            Self::Disc
        } else if is_box(a) && is_box(b) {
            Self::Boxes
        } else {
            Self::General
        }
    }
}

/// A [`Manifold`] in each lane, whose points mean something only within the margin.
#[derive(Clone, Copy, Debug)]
pub struct Manifolds<S: Simd> {
    /// As in [`Manifold`].
    pub normal: WideVec<S>,
    /// As in [`Manifold`].
    pub distance: Wide<S>,
    /// The lanes of boxes in which corner faces corner, and whose points only the general routine can find.
    pub general: mask32x8<S>,
    points: [WideVec<S>; 2],
    gaps: [Wide<S>; 2],
    /// The lanes with one point.
    single: mask32x8<S>,
}

impl<S: Simd> Frames<S> {
    #[inline(always)]
    fn when(self, mask: mask32x8<S>, other: Self) -> Self {
        let (center, axis) =
            (self.center.when(mask, other.center), self.axis.when(mask, other.axis));
        Self { center, axis, half: self.half.when(mask, other.half), ..self }
    }

    /// How far `other` lies beyond its sides, along each of its own axes.
    #[inline(always)]
    fn gaps(self, other: Self) -> WideVec<S> {
        let turn = self.axis.unrotate(other.axis).abs();
        let extent = turn * other.half.x + WideVec::new(turn.y, turn.x) * other.half.y;
        self.axis.unrotate(other.center - self.center).abs() - self.half - extent
    }

    /// Its own axis, or the one across that, whichever `along` says, turned to face `way`. Then its
    /// half sides, along that and across it.
    #[inline(always)]
    fn face(self, along: mask32x8<S>, way: WideVec<S>) -> (WideVec<S>, WideVec<S>) {
        let normal = self.axis.when(along, self.axis.perp());
        let half = self.half.when(along, WideVec::new(self.half.y, self.half.x));
        (normal.when(normal.dot(way).simd_ge(0.0), -normal), half)
    }
}

impl<S: Simd> Manifolds<S> {
    /// Collides pairs that are all of one `pairing`. The second body is at `position` and `rotation` in the
    /// frame of the first.
    #[inline(always)]
    pub fn new(
        simd: S,
        pairing: Pairing,
        pieces: &[[&Convex; LANES]; 2],
        [position, rotation]: [WideVec<S>; 2],
        margin: f32,
    ) -> Self {
        if pairing == Pairing::General {
            let (a, mut b) = (Cores::gather(simd, &pieces[0]), Cores::gather(simd, &pieces[1]));
            b.place([position, rotation]);
            return Self::of_cores(simd, &a, &b, margin);
        }
        let (a, b) = (Frames::gather(simd, &pieces[0]), Frames::gather(simd, &pieces[1]));
        let b = Frames {
            center: position + rotation.rotate(b.center),
            axis: rotation.rotate(b.axis),
            ..b
        };
        if pairing == Pairing::Disc {
            Self::of_disc(simd, a, b)
        } else {
            Self::of_boxes(simd, a, b, margin)
        }
    }

    #[inline(always)]
    fn of_disc(simd: S, a: Frames<S>, disc: Frames<S>) -> Self {
        let (zero, one) = (Wide::splat(simd, 0.0), Wide::splat(simd, 1.0));
        let local = a.axis.unrotate(disc.center - a.center);
        let beyond = local.abs() - a.half;
        let (cornered, length) =
            (min(beyond.x, beyond.y).simd_gt(1e-15), beyond.dot(beyond).sqrt());
        let face =
            WideVec::new(one, zero).when(beyond.x.simd_gt(beyond.y), WideVec::new(zero, one));
        let normal = WideVec::new(beyond.x / length, beyond.y / length).when(cornered, face);
        let normal =
            a.axis.rotate(WideVec::new(normal.x.copysign(local.x), normal.y.copysign(local.y)));
        let height = cornered.select(length, max(beyond.x, beyond.y)) - a.radius;
        let (point, distance) = (disc.center - normal * height, height - disc.radius);
        let general = mask32x8::splat(simd, false);
        Self {
            normal,
            distance,
            general,
            points: [point; 2],
            gaps: [distance; 2],
            single: !general,
        }
    }

    #[inline(always)]
    fn of_boxes(simd: S, a: Frames<S>, b: Frames<S>, margin: f32) -> Self {
        let (gaps_a, gaps_b, zero) = (a.gaps(b), b.gaps(a), Wide::splat(simd, 0.0));
        let (gap_a, gap_b) = (max(gaps_a.x, gaps_a.y), max(gaps_b.x, gaps_b.y));
        // The bias keeps two parallel faces from trading places from step to step.
        let flipped = gap_b.simd_gt(gap_a + min(gap_a.abs(), Wide::splat(simd, margin)) * 0.005);
        let (reference, incident, gaps) =
            (b.when(flipped, a), a.when(flipped, b), gaps_b.when(flipped, gaps_a));
        let apart = incident.center - reference.center;
        let (outward, half) = reference.face(gaps.x.simd_gt(gaps.y), apart);
        let facing = outward.unrotate(incident.axis).abs();
        let (inward, depth) = incident.face(facing.x.simd_gt(facing.y), -outward);

        // In the face's frame x is the height above it, and y runs along it from its middle.
        let middle = outward.unrotate(apart + inward * depth.x) - WideVec::new(half.x, zero);
        let side = outward.unrotate(inward.perp()) * depth.y;
        let (low, high) = (middle + side, middle - side);
        let slope = side.y.simd_lt(-1e-12).select(side.x / side.y, zero);
        let (mut points, mut gaps) =
            ([high.when(flipped, low), low.when(flipped, high)], [zero; 2]);
        for (end, gap) in points.iter_mut().zip(&mut gaps) {
            let along = max(min(end.y, half.y), -half.y);
            *gap = end.x + (along - end.y) * slope;
            *end = reference.center
                + outward.rotate(WideVec::new(half.x + flipped.select(*gap, zero), along));
        }
        let general = high.y.simd_lt(-half.y) | low.y.simd_gt(half.y);
        let (normal, distance) = ((-outward).when(flipped, outward), flipped.select(gap_b, gap_a));
        Self { normal, distance, general, points, gaps, single: mask32x8::splat(simd, false) }
    }

    #[inline(always)]
    fn of_cores(simd: S, a: &Cores<S>, b: &Cores<S>, margin: f32) -> Self {
        let (face_a, face_b, zero) = (a.best_face(b), b.best_face(a), Wide::splat(simd, 0.0));
        let bias = min(face_a.gap.abs(), Wide::splat(simd, margin.min(1e20))) * 0.005;
        let flipped = face_b.gap.simd_gt(face_a.gap + bias);
        let (outward, core_gap) =
            (face_b.normal.when(flipped, face_a.normal), flipped.select(face_b.gap, face_a.gap));
        let edge_a = a.edge(flipped.select(a.facing(outward), face_a.index));
        let edge_b = b.edge(flipped.select(face_b.index, b.facing(outward)));

        // In the face's frame x is the height above it, and y runs along it from 0 to `length`.
        let origin = edge_b[0].when(flipped, edge_a[0]);
        let length = outward.cross(edge_b[1].when(flipped, edge_a[1]) - origin);
        let high = outward.unrotate(edge_a[0].when(flipped, edge_b[0]) - origin);
        let low = outward.unrotate(edge_a[1].when(flipped, edge_b[1]) - origin);
        let (sideways, radii) = (high.y.simd_lt(0.0) | low.y.simd_gt(length), a.radius + b.radius);

        let span = high.y - low.y;
        let slope = (span.simd_gt(1e-12) & !sideways).select((high.x - low.x) / span, zero);
        let (mut points, mut gaps) =
            ([high.when(flipped, low), low.when(flipped, high)], [zero; 2]);
        for (end, gap) in points.iter_mut().zip(&mut gaps) {
            let along = min(max(end.y, zero), length);
            let height = end.x + (along - end.y) * slope;
            let surface = flipped.select(height - a.radius, a.radius);
            (*end, *gap) = (origin + outward.rotate(WideVec::new(surface, along)), height - radii);
        }
        let (discs, general) = (a.is_disc() | b.is_disc(), mask32x8::splat(simd, false));
        let (normal, distance) = ((-outward).when(flipped, outward), core_gap - radii);
        let faces = Self { normal, distance, general, points, gaps, single: discs };

        let rounded = radii.simd_gt(0.0) & core_gap.simd_ge(0.0);
        let open = (rounded | sideways & core_gap.simd_gt(-margin * 0.01))
            & (distance.simd_le(margin) | discs);
        let (facing, corner, across) = facing_corners(length, low, high);
        let cornered = open & facing & (sideways | across.y.abs().simd_gt(across.x.abs() * 0.02));
        if !cornered.any_true() {
            return faces;
        }
        let apart = across.dot(across).sqrt();
        let way = outward
            .rotate(WideVec::new(across.x / apart, across.y / apart))
            .when(apart.simd_gt(1e-15), outward);
        let (way, on_a) = ((-way).when(flipped, way), (corner + across).when(flipped, corner));
        let (point, gap) = (origin + outward.rotate(on_a) + way * a.radius, apart - radii);
        Self {
            normal: way.when(cornered, normal),
            distance: cornered.select(gap, distance),
            points: [point.when(cornered, points[0]), point.when(cornered, points[1])],
            gaps: [cornered.select(gap, gaps[0]), cornered.select(gap, gaps[1])],
            single: discs | cornered,
            general,
        }
    }

    /// Each lane's, as if it were within the margin.
    #[inline(always)]
    pub fn split(&self, simd: S) -> [Manifold; LANES] {
        let mut manifolds = [Manifold::default(); LANES];
        scatter_vectors(simd, self.points, |lane, points| manifolds[lane].points = points);
        scatter(
            simd,
            [self.normal.x, self.normal.y, self.gaps[0], self.gaps[1]],
            |lane, [x, y, first, second]| {
                (manifolds[lane].normal, manifolds[lane].gaps) = ([x, y].into(), [first, second]);
            },
        );
        let (distances, single) = (*self.distance, self.single.to_bitmask());
        for (lane, manifold) in manifolds.iter_mut().enumerate() {
            (manifold.distance, manifold.count) =
                (distances[lane], 2 - (single >> lane & 1) as u32);
        }
        manifolds
    }
}

/// The lanes in which the closest points of a face and the incident edge are an end of each. Then the face's
/// end, and the way from it to the other.
#[inline(always)]
fn facing_corners<S: Simd>(
    length: Wide<S>,
    low: WideVec<S>,
    high: WideVec<S>,
) -> (mask32x8<S>, WideVec<S>, WideVec<S>) {
    let zero = Wide::splat(length.simd, 0.0);
    let (start, end) = (WideVec::new(zero, zero), WideVec::new(zero, length));
    let mut found = (mask32x8::splat(length.simd, false), start, start);
    // The last that fits is kept.
    for (corner, outwards) in [(end, 1.0), (start, -1.0)] {
        for (near, far) in [(high, low), (low, high)] {
            let across = near - corner;
            let fits = (across.y * outwards).simd_gt(0.0) & across.dot(far - near).simd_ge(0.0);
            found = (found.0 | fits, corner.when(fits, found.1), across.when(fits, found.2));
        }
    }
    found
}
