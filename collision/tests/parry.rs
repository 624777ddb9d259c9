//! Our sweeps, manifolds and gaps beside parry2d's own queries, and shapes converted to its and back.

mod reference;

use fastrand::Rng;
use glam::{Vec2, vec2};
use limpet2d_collision::*;
use limpet2d_core::math::Pose;
use limpet2d_core::{Collider, Geometry, Shape};
use parry2d::math::{Pose as ParryPose, Rotation};
use parry2d::query::{self, ShapeCastOptions};
use parry2d::shape::{ShapeType, SharedShape};
use reference::{corners, heading, magnitude, ring_distance};

fn theirs(Pose { position, rotation }: Pose) -> ParryPose {
    ParryPose::from_parts(position, Rotation::from_cos_sin_unchecked(rotation.x, rotation.y))
}

fn twin(piece: &Convex) -> SharedShape {
    match *piece.points() {
        [center] => SharedShape::capsule(center, center, piece.radius),
        [a, b] => SharedShape::capsule(a, b, piece.radius),
        ref points => {
            let core =
                parry2d::shape::ConvexPolygon::from_convex_polyline_unmodified(points.to_vec())
                    .unwrap();
            SharedShape::new(parry2d::shape::RoundShape {
                inner_shape: core,
                border_radius: piece.radius,
            })
        }
    }
}

/// A piece up to `longest` long, and a small one near an edge of it.
fn pair(seed: u64, longest: f64) -> (Convex, Convex, Pose) {
    let rng = &mut Rng::with_seed(seed);
    let (a, b) = (reference::piece(rng, longest), reference::piece(rng, 4.0));
    let on_edge = a.points()[0].lerp(a.points()[1 % a.points().len()], rng.f32());
    let position = on_edge + (heading(rng) * magnitude(rng, 1e-4, 3.0)).as_vec2();
    (a, b, Pose { position, rotation: heading(rng).as_vec2() })
}

fn true_gap(a: &Convex, b: &Convex, pose: Pose) -> f32 {
    let rings = [(a, Pose::IDENTITY), (b, pose)]
        .map(|(piece, pose)| corners(piece, &Motion::still(pose), 0.0));
    ring_distance(&rings[0], &rings[1]) as f32 - a.radius - b.radius
}

/// GJK stops within 0.11% of the distance, or of the size where cores nearly touch: 5 mm here.
const GJK_ERROR: f32 = 0.005;

#[test]
fn gaps_and_manifolds_agree_with_its_contacts() {
    let (mut overlaps, mut unanswered) = (0, 0);
    for seed in 0..20_000 {
        let (a, b, pose) = pair(seed, 4.0);
        let (gap, manifold) =
            (gap_between(&a, &b, pose, f32::MAX).unwrap(), collide(&a, &b, pose, 0.0));
        assert!(
            (gap.distance.max(-a.radius - b.radius) - true_gap(&a, &b, pose)).abs() < 1e-5,
            "seed {seed}"
        );
        if gap.distance > 0.0 {
            let far = pose.localize(gap.point + gap.normal * gap.distance);
            assert!(
                a.nearest(gap.point.as_dvec2()).distance.abs()
                    + b.nearest(far.as_dvec2()).distance.abs()
                    < 1e-5,
                "seed {seed}"
            );
        }
        match query::contact(&ParryPose::IDENTITY, &*twin(&a), &theirs(pose), &*twin(&b), 99.0)
            .unwrap()
        {
            Some(contact) if contact.dist > 0.0 => assert!(
                (contact.dist - gap.distance).abs() < GJK_ERROR,
                "seed {seed}: {contact:?} against {gap:?}"
            ),
            // EPA stops short of the depth, so its normal is judged: moving that way must take no less than ours.
            Some(contact) => {
                let depth_along = |way: Vec2| {
                    a.support(Vec2::X, way) + b.support(pose.rotation, -way)
                        - way.dot(pose.position)
                };
                assert!(
                    (depth_along(gap.normal) + gap.distance).abs() < 1e-4,
                    "seed {seed}: {gap:?}"
                );
                assert!(
                    -gap.distance < depth_along(contact.normal1) + 1e-4
                        && gap.distance < contact.dist + GJK_ERROR,
                    "seed {seed}: {contact:?} against {gap:?}"
                );
                assert!((manifold.distance - gap.distance).abs() < GJK_ERROR, "seed {seed}");
                overlaps += 1;
            }
            None => unanswered += 1,
        }
    }
    assert!(overlaps > 2000 && unanswered < 100, "{overlaps} overlaps, {unanswered} unanswered");
}

/// Its casts miss some hits on thin shapes, so only those that it finds are compared.
#[test]
fn sweeps_find_each_hit_that_its_casts_do() {
    let mut hits = 0;
    for seed in 0..20_000 {
        let (rng, (a, b, pose)) = (&mut Rng::with_seed(!seed), pair(seed, 4.0));
        let (travel, still) = ((heading(rng) * 6.0).as_vec2(), Motion::still(Pose::IDENTITY));
        let start = Pose { position: pose.position - travel * 0.8, ..pose };
        let cast = query::cast_shapes(
            &ParryPose::IDENTITY,
            Vec2::ZERO,
            &*twin(&a),
            &theirs(start),
            travel,
            &*twin(&b),
            ShapeCastOptions::with_max_time_of_impact(1.0),
        );
        let Some(time) = cast.unwrap().map(|hit| hit.time_of_impact).filter(|&time| time > 0.0)
        else {
            continue;
        };
        let gap_at = |time: f32| {
            gap_between(&a, &b, Pose { position: start.position + travel * time, ..pose }, f32::MAX)
                .unwrap()
                .distance
        };
        let ours = match b.is_disc() {
            true => {
                let (from, radius) = (start.apply(b.centroid).as_dvec2(), b.radius.into());
                let path = Path { from, travel: travel.as_dvec2(), radius, start: 0.0, span: 1.0 };
                sweep_disc(&a, &still, &path, 0.001).map(|touch| touch.along as f32)
            }
            false => time_of_impact(
                (&a, &still),
                (&b, &Motion { shift: travel, ..Motion::still(start) }),
                0.0005,
            )
            .map(|impact| impact.time),
        };
        // A graze may go either way, and a slanting hit may differ in time by more than it does in distance.
        let Some(deep) = (0..=40)
            .map(|step| time + (1.0 - time) * step as f32 / 40.0)
            .find(|&time| gap_at(time) < -GJK_ERROR)
        else {
            continue;
        };
        let ours = ours.unwrap_or_else(|| panic!("seed {seed}: no hit"));
        assert!(
            ours < deep && gap_at(ours) > -0.001 && gap_at(ours.midpoint(time)).abs() < GJK_ERROR,
            "seed {seed}: {ours} against {time}"
        );
        hits += 1;
    }
    assert!(hits > 5000, "{hits}");
}

/// Prints how often its general query finds no contact between shapes that overlap by over 1 mm.
#[test]
fn gaps_hold_beside_long_shapes() {
    let (mut overlaps, mut missed) = (0, 0);
    for seed in 0..20_000 {
        let (a, b, pose) = pair(seed, 200.0);
        let distance = gap_between(&a, &b, pose, f32::MAX).unwrap().distance;
        assert!(
            (distance.max(-a.radius - b.radius) - true_gap(&a, &b, pose)).abs() < 1e-4,
            "seed {seed}"
        );
        if distance < -0.001 {
            let contact =
                query::contact(&ParryPose::IDENTITY, &*twin(&a), &theirs(pose), &*twin(&b), 0.0)
                    .unwrap();
            (overlaps, missed) = (overlaps + 1, missed + u32::from(contact.is_none()));
        }
    }
    println!("parry2d missed {missed} of {overlaps} overlaps");
}

fn distance_to(collider: &Collider, point: Vec2) -> f32 {
    let mut pieces = Vec::new();
    collider.shapes().iter().for_each(|shape| convex_pieces(shape, &mut pieces).unwrap());
    pieces.iter().map(|piece| gap_to_point(piece, point).distance.max(0.0)).fold(f32::MAX, f32::min)
}

#[track_caller]
fn assert_same_outline(collider: &Collider, shape: &SharedShape) {
    let rng = &mut Rng::with_seed(1);
    for point in (0..200).map(|_| vec2(rng.f32(), rng.f32()) * 8.0 - 4.0) {
        let (ours, theirs) =
            (distance_to(collider, point), shape.distance_to_local_point(point, true));
        assert!(
            (ours - theirs).abs() < GJK_ERROR,
            "{collider:?} at {point}: {ours} against {theirs}"
        );
    }
}

#[test]
fn each_of_its_shapes_keeps_its_outline_and_its_type() {
    let (a, b, c, d) = (vec2(-1.0, -1.0), vec2(2.0, -0.5), vec2(1.5, 1.0), vec2(-0.5, 2.0));
    let turned = |x: f32, shape: SharedShape| (ParryPose::new(vec2(x, 1.0), x), shape);
    let simple = [
        SharedShape::ball(1.5),
        SharedShape::cuboid(2.0, 0.5),
        SharedShape::round_cuboid(2.0, 0.5, 0.3),
        SharedShape::capsule(a, b, 0.4),
        SharedShape::segment(a, b),
        SharedShape::triangle(a, c, b),
        SharedShape::round_triangle(a, b, c, 0.2),
        SharedShape::convex_polyline(vec![a, b, c, d]).unwrap(),
        SharedShape::round_convex_polyline(vec![a, b, c, d], 0.2).unwrap(),
        SharedShape::polyline(vec![a, b, c, d], None),
        SharedShape::compound(vec![
            turned(-2.0, SharedShape::cuboid(1.0, 0.2)),
            turned(1.0, SharedShape::capsule(a, b, 0.1)),
        ]),
    ];
    let composite = [
        SharedShape::heightfield(vec![0.0, 1.0, -0.5, 0.25], vec2(7.0, 2.0)),
        SharedShape::polyline(vec![a, b, c, d], Some(vec![[0, 1], [2, 3]])),
        SharedShape::trimesh(vec![a, b, c, d], vec![[0, 1, 2], [0, 2, 3]]).unwrap(),
    ];
    for (index, shape) in simple.iter().chain(&composite).enumerate() {
        let collider = collider_from_parry(&**shape).unwrap();
        let back = collider_to_parry(&collider).unwrap();
        [shape, &back].into_iter().for_each(|shape| assert_same_outline(&collider, shape));
        assert!(index >= simple.len() || back.shape_type() == shape.shape_type(), "{index}");
    }
    let ground = collider_from_parry(&*composite[0]).unwrap();
    assert!(
        matches!(ground.shapes(), [Shape { geometry: Geometry::Chain(points), .. }] if points.len() == 4)
    );
    assert!(
        collider_from_parry(&*SharedShape::halfspace(Vec2::Y))
            .unwrap_err()
            .reason
            .contains("half-space")
    );
    assert_eq!(
        collider_from_parry(&*SharedShape::ball(f32::NAN)).unwrap_err().field,
        "shapes[0].circle"
    );
}

#[test]
fn our_concave_and_placed_shapes_become_compounds() {
    let notched = [(0.0, 0.0), (3.0, 0.0), (3.0, 2.0), (1.5, 0.5), (0.0, 2.0)].map(Vec2::from);
    for shape in [
        Shape::polygon(notched),
        Shape::chain(notched).with_rounding(0.2),
        Shape::rect(2.0, 1.0),
        Shape::circle(1.0),
    ] {
        let shape = shape.with_offset(vec2(-1.0, 0.5)).with_angle(0.7);
        let converted = shape_to_parry(&shape).unwrap();
        assert_eq!(converted.shape_type(), ShapeType::Compound);
        assert_same_outline(&shape.into(), &converted);
    }
    assert_eq!(shape_to_parry(&Shape::circle(-1.0)).unwrap_err().field, "circle");
}
