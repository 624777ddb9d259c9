//! Limpet2D's geometry beside the parry2d queries that it replaces, on the same inputs.

use std::f32::consts::TAU;
use std::hint::black_box;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, Throughput};
use fastrand::Rng;
use glam::{Vec2, vec2};
use limpet2d_collision::lanes::level_for;
use limpet2d_collision::{
    Aabb, Convex, Found, Motion, Path, Tree, collide, sweep_disc, time_of_impact,
};
use limpet2d_core::SimdLevel;
use limpet2d_core::math::Pose;
use parry2d::bounding_volume::Aabb as ParryAabb;
use parry2d::math::Pose as ParryPose;
use parry2d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};
use parry2d::query::sweep_toi::{Sweep, SweepToiStatus, ToiProxy, sweep_time_of_impact};
use parry2d::query::{
    ContactManifold, DefaultQueryDispatcher, NonlinearRigidMotion, PersistentQueryDispatcher, Ray,
    ShapeCastOptions, cast_shapes, cast_shapes_nonlinear,
};
use parry2d::shape::SharedShape;

const CASES: usize = 1000;
/// Metres.
const SLOP: f32 = 0.005;
const MARGIN: f32 = 0.02;

/// One shape, as each side holds it.
struct Twin(Convex, SharedShape);

impl Twin {
    fn disc(radius: f32) -> Self {
        Self(Convex::disc(Vec2::ZERO, radius), SharedShape::ball(radius))
    }

    fn rect(half: Vec2) -> Self {
        Self(Convex::rect(Pose::IDENTITY, half, 0.0), SharedShape::cuboid(half.x, half.y))
    }

    fn hexagon() -> Self {
        let corner = |index| Vec2::from_angle(index as f32 * TAU / 6.0) * 0.6;
        let points: Vec<_> = (0..6).map(corner).collect();
        Self(Convex::polygon(&points, 0.0), SharedShape::convex_polyline(points).expect("convex"))
    }
}

/// A shape's way through a step, as each query wants it.
struct Flight {
    motion: Motion,
    curve: NonlinearRigidMotion,
    sweep: Sweep,
}

impl Flight {
    fn new(from: Vec2, angle: f32, shift: Vec2, turn: f32) -> Self {
        let (start, end) =
            (ParryPose::new(from, angle), ParryPose::new(from + shift, angle + turn));
        Self {
            motion: Motion { start: Pose::new(from, angle), arm: Vec2::ZERO, shift, turn },
            curve: NonlinearRigidMotion::new(start, Vec2::ZERO, shift, turn),
            sweep: Sweep::from_poses(&start, &end, Vec2::ZERO),
        }
    }

    /// Starts 4 m from the origin, and passes near it.
    fn incoming(rng: &mut Rng, turn: f32) -> Self {
        let from = any_way(rng) * 4.0;
        Self::new(from, rng.f32() * TAU, (any_way(rng) * 1.5 - from) * 1.5, turn)
    }
}

fn any_way(rng: &mut Rng) -> Vec2 {
    Vec2::from_angle(rng.f32() * TAU)
}

fn cases<T>(mut make: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    let mut rng = Rng::with_seed(1);
    (0..CASES).map(|_| make(&mut rng)).collect()
}

/// Times rival queries, having checked that they find about as much as the first one.
struct Contest<'a, T> {
    group: BenchmarkGroup<'a, WallTime>,
    cases: &'a [T],
    expected: Option<usize>,
}

impl<'a, T> Contest<'a, T> {
    fn new(criterion: &'a mut Criterion, name: &str, cases: &'a [T]) -> Self {
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(cases.len() as u64));
        Self { group, cases, expected: None }
    }

    fn enter<N: Into<usize>>(&mut self, name: &str, mut query: impl FnMut(&T) -> N) {
        let mut all = || black_box(self.cases).iter().map(|case| query(case).into()).sum::<usize>();
        let found = all();
        let expected = *self.expected.get_or_insert(found);
        assert!(found.abs_diff(expected) * 10 < expected, "{name} found {found}, not {expected}");
        self.group.bench_function(name, |bencher| bencher.iter(&mut all));
    }
}

/// The parry2d casts of `mover` at `target`. Its linear cast is fair only if nothing turns.
fn enter_casts(contest: &mut Contest<Flight>, target: &Twin, way: &Flight, mover: &Twin) {
    let (target, mover) = (&*target.1, &*mover.1);
    if way.motion.turn == 0.0 && contest.cases[0].motion.turn == 0.0 {
        contest.enter("parry2d cast_shapes", |Flight { curve, .. }| {
            let (still, options) =
                (&way.curve.start, ShapeCastOptions::with_max_time_of_impact(1.0));
            cast_shapes(still, Vec2::ZERO, target, &curve.start, curve.linvel, mover, options)
                .is_ok_and(|hit| hit.is_some())
        });
    }
    let [a, b] = [target, mover].map(|shape| ToiProxy::from_shape(shape).expect("convex"));
    contest.enter("parry2d sweep_time_of_impact", |flight| {
        let impact = sweep_time_of_impact(&a, &way.sweep, &b, &flight.sweep, 1.0, SLOP);
        !matches!(impact.status, SweepToiStatus::Separated)
    });
    contest.enter("parry2d cast_shapes_nonlinear", |flight| {
        cast_shapes_nonlinear(&way.curve, target, &flight.curve, mover, 0.0, 1.0, true)
            .is_ok_and(|hit| hit.is_some())
    });
}

fn sweeps(criterion: &mut Criterion) {
    let (wall, bullet) = (Twin::rect(vec2(2.0, 0.025)), Twin::disc(0.02));
    let flights = cases(|rng| Flight::incoming(rng, 0.0));
    for (name, shift, turn) in [("still", Vec2::ZERO, 0.0), ("turning", vec2(0.05, 0.0), 0.1)] {
        let way = Flight::new(Vec2::ZERO, 0.3, shift, turn);
        let mut contest = Contest::new(criterion, &format!("disc at a {name} wall"), &flights);
        contest.enter("sweep_disc", |Flight { motion, .. }| {
            let (from, travel) = (motion.start.position.as_dvec2(), motion.shift.as_dvec2());
            let path = Path { from, travel, radius: bullet.0.radius.into(), start: 0.0, span: 1.0 };
            black_box(sweep_disc(&wall.0, &way.motion, &path, 1e-3)).is_some()
        });
        enter_casts(&mut contest, &wall, &way, &bullet);
    }
}

fn impacts(criterion: &mut Criterion) {
    let (wall, brick) = (Twin::rect(vec2(2.0, 0.025)), Twin::rect(Vec2::splat(0.25)));
    let flights = cases(|rng| Flight::incoming(rng, 0.5));
    let way = Flight::new(Vec2::ZERO, 0.3, Vec2::ZERO, 0.0);
    let mut contest = Contest::new(criterion, "tumbling box at a wall", &flights);
    contest.enter("time_of_impact", |flight| {
        black_box(time_of_impact((&wall.0, &way.motion), (&brick.0, &flight.motion), SLOP))
            .is_some()
    });
    enter_casts(&mut contest, &wall, &way, &brick);
}

/// Neither side gets to reuse an earlier manifold.
fn manifolds(criterion: &mut Criterion) {
    let poses = cases(|rng| {
        let (position, angle) = (any_way(rng) * (0.9 + 0.4 * rng.f32()), rng.f32() * TAU);
        (Pose::new(position, angle), ParryPose::new(position, angle))
    });
    let square = || Twin::rect(Vec2::splat(0.5));
    for (name, a, b) in [
        ("box and disc", square(), Twin::disc(0.5)),
        ("two boxes", square(), square()),
        ("two hexagons", Twin::hexagon(), Twin::hexagon()),
    ] {
        let mut contest = Contest::new(criterion, &format!("manifold of {name}"), &poses);
        contest.enter("collide", |pose| black_box(collide(&a.0, &b.0, pose.0, MARGIN)).count > 0);
        let mut manifold = ContactManifold::<(), ()>::new();
        contest.enter("parry2d contact_manifold", |(_, pose)| {
            manifold.clear();
            DefaultQueryDispatcher
                .contact_manifold_convex_convex(
                    pose,
                    &*a.1,
                    &*b.1,
                    None,
                    None,
                    MARGIN,
                    &mut manifold,
                )
                .expect("convex shapes");
            manifold.points.iter().any(|point| point.dist <= MARGIN)
        });
    }
}

fn for_parry(bounds: Aabb) -> ParryAabb {
    ParryAabb::new(bounds.min, bounds.max)
}

/// 10,000 unit boxes, scattered over 200 m.
fn trees(criterion: &mut Criterion) {
    let spot = |rng: &mut Rng| vec2(rng.f32(), rng.f32()) * 200.0;
    let mut rng = Rng::with_seed(2);
    let boxes: Vec<_> =
        (0..10_000).map(|_| Aabb::around(spot(&mut rng), Vec2::splat(0.5))).collect();
    let mut tree = Tree::new(level_for(SimdLevel::Best));
    tree.refill(boxes.iter().copied());
    let leaves = boxes.iter().copied().map(for_parry).enumerate();
    let mut bvh = Bvh::from_iter(BvhBuildStrategy::default(), leaves);
    let (probes, mut found) = (cases(|rng| (spot(rng), any_way(rng) * 5.0)), Found::new());

    let mut contest = Contest::new(criterion, "boxes in a 4 m square", &probes);
    let square = |center| Aabb::around(center, Vec2::splat(2.0));
    contest.enter("Tree", |&(center, _)| {
        found.clear();
        tree.overlapping(&square(center), &mut found);
        found.len()
    });
    contest.enter("parry2d Bvh", |&(center, _)| {
        bvh.intersect_aabb(&for_parry(square(center))).count()
    });
    drop(contest);

    let mut contest = Contest::new(criterion, "boxes on a 5 m line", &probes);
    contest.enter("Tree", |&(from, travel)| {
        found.clear();
        tree.along(from, from + travel, 0.0, &mut found);
        found.len()
    });
    contest.enter("parry2d Bvh", |&(from, travel)| {
        bvh.leaves(|node| node.cast_ray(&Ray::new(from, travel), 1.0) <= 1.0).count()
    });
    drop(contest);
    moves(criterion, &boxes, tree, &mut bvh);
}

/// Every box goes to and fro by 10 cm, and the tree is brought up to date.
fn moves(criterion: &mut Criterion, boxes: &[Aabb], mut tree: Tree, bvh: &mut Bvh) {
    let mut group = criterion.benchmark_group("moving every box");
    group.throughput(Throughput::Elements(boxes.len() as u64));
    let mut shift = vec2(0.05, 0.0);
    let mut moved = || {
        shift = -shift;
        let by = shift;
        (0..).zip(boxes.iter().map(move |old| Aabb { min: old.min + by, max: old.max + by }))
    };
    group.bench_function("Tree", |bencher| {
        bencher.iter(|| {
            moved().for_each(|(id, bounds)| tree.set(id, bounds));
            tree.commit();
        });
    });
    let mut workspace = BvhWorkspace::default();
    group.bench_function("parry2d Bvh", |bencher| {
        bencher.iter(|| {
            moved().for_each(|(id, to)| _ = bvh.insert_or_update_partially(for_parry(to), id, 0.0));
            bvh.refit(&mut workspace);
        });
    });
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    [sweeps, impacts, manifolds, trees].iter().for_each(|contests| contests(&mut criterion));
    criterion.final_summary();
}
