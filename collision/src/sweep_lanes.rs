//! `sweep_disc` for eight discs at once, with the same results.
//!
//! It follows that function step for step, for pieces that are boxes, capsules or discs.

use fearless_simd::{Simd, mask64x8, prelude::*};
use glam::{DVec2, Vec2};
use limpet2d_core::math::Pose;

use crate::lanes::{
    LANES, Precise, PreciseVec, gather, gather_vectors, larger, set_bits, smaller, widen,
};
use crate::{Convex, Motion, Obb, Touch};

/// The largest turn for which `direction_f64` uses its series.
const MAX_TURN: f32 = 0.125;
const MAX_ADVANCES: u32 = 7;

/// A piece and its motion, in one cache line.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub struct Obstacle {
    start: Pose,
    arm: Vec2,
    shift: Vec2,
    frame: Obb,
    radius: f32,
    turn: f32,
}

impl Obstacle {
    /// Also says whether [`sweep_discs`] can take it: a general polygon or a fast turn it cannot.
    #[inline]
    pub fn new(piece: &Convex, &Motion { start, arm, shift, turn }: &Motion) -> (Self, bool) {
        let obstacle = Self { start, arm, shift, frame: piece.frame, radius: piece.radius, turn };
        (obstacle, piece.boxy & (turn.abs() <= MAX_TURN))
    }
}

/// A [`Path`](crate::Path) for each lane.
#[derive(Clone, Copy, Debug)]
pub struct Paths<S: Simd> {
    /// Where each starts.
    pub from: PreciseVec<S>,
    /// From there to its end.
    pub travel: PreciseVec<S>,
    /// That of its disc.
    pub radius: Precise<S>,
    /// The share of the step at which it starts.
    pub start: Precise<S>,
    /// The share of the step that it takes.
    pub span: Precise<S>,
}

/// The box round each piece's core, and the radius by which its surface lies outside that.
struct Frame<S: Simd> {
    center: PreciseVec<S>,
    axis: PreciseVec<S>,
    half: PreciseVec<S>,
    radius: Precise<S>,
}

/// Each path in the axes that the body has when it starts, about the centre of mass.
struct RelativePath<S: Simd> {
    rotation: PreciseVec<S>,
    pivot: PreciseVec<S>,
    from: PreciseVec<S>,
    travel: PreciseVec<S>,
    turn: Precise<S>,
    radius: Precise<S>,
    /// How far the turn can move the piece's surface.
    swing: Precise<S>,
}

struct Touches<S: Simd> {
    found: mask64x8<S>,
    /// The lanes that are still undecided.
    open: mask64x8<S>,
    along: Precise<S>,
    /// In the axes of the course.
    normal: PreciseVec<S>,
    depth: Precise<S>,
}

/// Calls `found` with the lane and the touch of each of the first `count` paths that meets its
/// obstacle. Returns a bit for each that is slow to converge, and is left to `sweep_disc`.
#[inline(always)]
pub fn sweep_discs<S: Simd>(
    simd: S,
    (obstacles, paths, count): (&[&Obstacle; LANES], &Paths<S>, usize),
    allowance: f64,
    mut found: impl FnMut(usize, Touch),
) -> u64 {
    let [center, axis] =
        gather_vectors(simd, |lane| [obstacles[lane].frame.center, obstacles[lane].frame.axis]);
    let [half_x, half_y, radius, turn] = gather(simd, |lane| {
        let Obstacle { frame, radius, turn, .. } = *obstacles[lane];
        [frame.half.x, frame.half.y, radius, turn]
    });
    let (half, turn) = (PreciseVec::new(widen(half_x), widen(half_y)), widen(turn));
    let frame = Frame { center: center.widen(), axis: axis.widen(), half, radius: widen(radius) };
    let relative = RelativePath::new(
        simd,
        (obstacles, paths),
        &frame,
        (turn, widen(half_x + half_y)),
        allowance,
    );

    let (mut touches, leave) = relative.cross_frame(&frame);
    let used = mask64x8::from_bitmask(simd, (1 << count) - 1);
    (touches.found, touches.open) = (touches.found & used, touches.open & used);
    if touches.open.any_true() {
        relative.advance(&frame, &mut touches, leave, allowance);
    }

    let normal = relative.rotation.rotate(touches.normal);
    let (x, y, along, depth) = (*normal.x, *normal.y, *touches.along, *touches.depth);
    for lane in set_bits(touches.found.to_bitmask()).map(|lane| lane % LANES) {
        let normal = DVec2::new(x[lane], y[lane]);
        found(lane, Touch { along: along[lane], normal, depth: depth[lane] });
    }
    touches.open.to_bitmask()
}

/// `direction_f64`, up to [`MAX_TURN`].
#[inline(always)]
fn direction<S: Simd>(angle: Precise<S>) -> PreciseVec<S> {
    let square = angle * angle;
    let cos = square * (square * (square * (-1.0 / 720.0) + 1.0 / 24.0) - 0.5) + 1.0;
    let sin = square * (square * (square * (-1.0 / 5040.0) + 1.0 / 120.0) - 1.0 / 6.0) + 1.0;
    PreciseVec::new(cos, angle * sin)
}

impl<S: Simd> RelativePath<S> {
    /// `girth` is the sum of each frame's half sides.
    #[inline(always)]
    fn new(
        simd: S,
        (obstacles, paths): (&[&Obstacle; LANES], &Paths<S>),
        frame: &Frame<S>,
        (mut turn, girth): (Precise<S>, Precise<S>),
        allowance: f64,
    ) -> Self {
        let [position, rotation] = gather_vectors(simd, |lane| {
            [obstacles[lane].start.position, obstacles[lane].start.rotation]
        });
        let [arm, shift] =
            gather_vectors(simd, |lane| [obstacles[lane].arm, obstacles[lane].shift]);
        let (mut rotation, arm, shift) = (rotation.widen(), arm.widen(), shift.widen());
        let (Paths { start, span, radius, .. }, zero) = (*paths, Precise::splat(simd, 0.0));
        let (pivot, mut swing) = (rotation.unrotate(arm), zero);
        if !turn.simd_eq(0.0).all_true() {
            rotation = rotation.rotate(direction(turn * start));
            let reach = (frame.center - pivot).taxicab() + girth;
            turn = reach.simd_lt(allowance * 1e-4).select(zero, turn * span);
            swing = turn.abs() * reach;
        }
        let center = position.widen() + arm + shift * start;
        let from = rotation.unrotate(paths.from - center);
        let travel = rotation.unrotate(paths.travel - shift * span);
        Self { rotation, pivot, from, travel, turn, radius, swing }
    }

    /// Settles the lanes that miss the frame or come in over a face that does not turn. The others
    /// are left open where they enter it. Also returns where each leaves it.
    #[inline(always)]
    fn cross_frame(&self, frame: &Frame<S>) -> (Touches<S>, Precise<S>) {
        let simd = self.turn.simd;
        let (zero, one) = (Precise::splat(simd, 0.0), Precise::splat(simd, 1.0));
        let from = frame.axis.unrotate(self.from + self.pivot - frame.center);
        let travel = frame.axis.unrotate(self.travel);
        let margin = self.radius + self.swing + frame.radius;
        let half = frame.half + PreciseVec::new(margin, margin);
        let mirror = PreciseVec::new(one.copysign(travel.x), one.copysign(travel.y));
        let (from, travel) = (PreciseVec::new(from.x * mirror.x, from.y * mirror.y), travel.abs());
        let floor = Precise::splat(simd, 1e-200);
        let pace = PreciseVec::new(one / larger(travel.x, floor), one / larger(travel.y, floor));
        let (near, far) = (-half - from, half - from);
        let entries = PreciseVec::new(near.x * pace.x, near.y * pace.y);
        let enter = larger(larger(entries.x, entries.y), zero);
        let leave = smaller(smaller(far.x * pace.x, far.y * pace.y) + 1e-12, one);

        let (crosses, across) = (!enter.simd_gt(leave), entries.x.simd_gt(entries.y));
        let beyond = (from + travel * enter).abs() - frame.half;
        let over_face = across.select(beyond.y, beyond.x).simd_le(0.0);
        let found = crosses & over_face & enter.simd_gt(0.0) & self.turn.simd_eq(0.0);
        let side = PreciseVec::new(-mirror.x, zero).when(across, PreciseVec::new(zero, -mirror.y));
        let normal = frame.axis.rotate(side);
        (Touches { found, open: crosses & !found, along: enter, normal, depth: zero }, leave)
    }

    /// Takes the open lanes on by conservative advancement.
    #[inline(always)]
    fn advance(
        &self,
        frame: &Frame<S>,
        touches: &mut Touches<S>,
        leave: Precise<S>,
        allowance: f64,
    ) {
        let Self { from, travel, turn, .. } = *self;
        let furthest =
            larger((from + travel * touches.along).taxicab(), (from + travel * leave).taxicab());
        let bend = turn * turn * furthest + turn.abs() * 2.0 * travel.taxicab();
        for _ in 0..MAX_ADVANCES {
            let (turned, offset) = (direction(turn * touches.along), from + travel * touches.along);
            let (distance, normal) = frame.nearest(turned.unrotate(offset) + self.pivot);
            let (gap, normal) = (distance - self.radius, turned.rotate(normal));
            let closing = -normal.dot(travel - offset.perp() * turn);
            let touching = gap.simd_le(allowance * 1e-6) & closing.simd_gt(0.0);
            let found = touches.open & (touching | gap.simd_lt(-allowance));
            touches.found |= found;
            touches.normal = normal.when(found, touches.normal);
            touches.depth = (found & gap.simd_lt(-allowance * 1e-6)).select(-gap, touches.depth);

            let hover = Precise::splat(turn.simd, allowance * 0.005);
            let free = closing.simd_gt(0.0).select(gap, larger(gap, hover));
            let pace = closing + (closing * closing + bend * 2.0 * free).sqrt();
            touches.open &= !found & (pace * (leave - touches.along)).simd_ge(free * 2.0);
            if !touches.open.any_true() {
                return;
            }
            touches.along = touches.open.select(touches.along + free * 2.0 / pace, touches.along);
        }
    }
}

impl<S: Simd> Frame<S> {
    /// The distance from the surface to `point`, and the normal there.
    #[inline(always)]
    fn nearest(&self, point: PreciseVec<S>) -> (Precise<S>, PreciseVec<S>) {
        let (zero, one) = (Precise::splat(point.x.simd, 0.0), Precise::splat(point.x.simd, 1.0));
        let local = self.axis.unrotate(point - self.center);
        let beyond = local.abs() - self.half;
        let along_x = beyond.x.simd_gt(beyond.y);
        let mut distance = along_x.select(beyond.x, beyond.y);
        let mut normal = PreciseVec::new(one, zero).when(along_x, PreciseVec::new(zero, one));
        let cornered = beyond.x.simd_gt(1e-30) & beyond.y.simd_gt(1e-30);
        if cornered.any_true() {
            let length = beyond.dot(beyond).sqrt();
            distance = cornered.select(length, distance);
            normal = PreciseVec::new(beyond.x / length, beyond.y / length).when(cornered, normal);
        }
        let normal = PreciseVec::new(normal.x.copysign(local.x), normal.y.copysign(local.y));
        (distance - self.radius, self.axis.rotate(normal))
    }
}
