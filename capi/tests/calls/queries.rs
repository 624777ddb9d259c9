//! Queries, against shapes whose answers are known.

use std::ptr::null;

use crate::*;

fn ray(space: &mut Space, filter: *const L2dQueryFilter) -> L2dQueryHit {
    output(|out| unsafe { l2d_query_ray(space.ptr(), at(0.0, 0.0), at(20.0, 0.0), filter, out) })
}

#[test]
fn every_kind_of_shape_has_its_outline() {
    let points = [at(-1.0, -1.0), at(-3.0, 1.0), at(1.0, 1.0)];
    let line = L2dShape {
        a: points[0],
        b: points[1],
        points: points.as_ptr(),
        point_count: 3,
        ..circle()
    };
    for (shape, distance) in [
        (circle(), 9.5),
        (rect(4.0, 1.0), 8.0),
        (
            L2dShape {
                angle: std::f32::consts::FRAC_PI_2,
                offset: at(1.0, 0.0),
                rounding: 0.25,
                ..rect(4.0, 1.0)
            },
            10.25,
        ),
        (L2dShape { kind: L2D_SHAPE_CAPSULE, ..line }, 8.0 - 0.5f32.sqrt()),
        (L2dShape { kind: L2D_SHAPE_SEGMENT, ..line }, 8.0),
        (L2dShape { kind: L2D_SHAPE_POLYGON, ..line }, 8.0),
        (L2dShape { kind: L2D_SHAPE_CHAIN, ..line }, 8.0),
    ] {
        let mut space = Space::new();
        space.add(L2D_BODY_STATIC, pose(10.0, 0.0), shape);
        near(ray(&mut space, null()).distance, distance, 1e-3);
    }
}

#[test]
fn filters_apply_and_writes_are_seen_at_once() {
    let mut space = Space::new();
    let sensor = space.add(L2D_BODY_STATIC, pose(2.0, 0.0), L2dShape { sensor: true, ..circle() });
    let ball = space.add(L2D_BODY_DYNAMIC, pose(4.0, 0.0), circle());
    let wall = space.add(L2D_BODY_STATIC, pose(6.0, 0.0), L2dShape { layers: 2, ..circle() });
    let all = defaults(l2d_filter_init);
    for (filter, expected) in [
        (all, ball),
        (L2dQueryFilter { sensors: true, ..all }, sensor),
        (L2dQueryFilter { exclude: ball, ..all }, wall),
        (L2dQueryFilter { mask: 2, ..all }, wall),
        (L2dQueryFilter { mask: 4, ..all }, L2D_NO_ENTITY),
        (L2dQueryFilter { has_kind: true, kind: L2D_BODY_STATIC, ..all }, wall),
    ] {
        assert_eq!(ray(&mut space, &filter).entity, expected);
    }
    ok(l2d_pose_set(space.ptr(), ball, pose(4.0, 5.0)));
    assert_eq!(ray(&mut space, null()).entity, wall);
}

#[test]
fn each_query_finds_the_right_bodies() {
    let mut space = Space::new();
    let [a, b] = [4.0, 8.0].map(|x| space.add(L2D_BODY_STATIC, pose(x, 0.0), rect(2.0, 2.0)));
    let (origin, far) = (at(0.0, 0.0), at(20.0, 0.0));
    unsafe {
        let hits = list(|out, room, count| {
            l2d_query_ray_all(space.ptr(), far, origin, null(), out, room, count)
        });
        assert_eq!(hits.iter().map(|hit| hit.entity).collect::<Vec<_>>(), [b, a]);
        let cast =
            output(|out| l2d_query_cast(space.ptr(), &circle(), pose(0.0, 0.0), far, null(), out));
        near(cast.distance, 2.5, 0.01);
        let nearest = output(|out| l2d_query_nearest(space.ptr(), far, f32::INFINITY, null(), out));
        assert_eq!(
            (nearest.entity, nearest.point, nearest.normal),
            (b, at(9.0, 0.0), at(1.0, 0.0))
        );
        let inside = list(|out, room, count| {
            l2d_query_point(space.ptr(), at(8.5, 0.5), null(), out, room, count)
        });
        assert_eq!(inside, [b]);
        let (bar, middle) = (rect(3.0, 1.0), pose(6.0, 0.0));
        let overlapped = list(|out, room, count| {
            l2d_query_overlap(space.ptr(), &bar, middle, null(), out, room, count)
        });
        assert_eq!(overlapped, [a, b]);
        let shot = bullet(30.0, 0.0);
        let path = list(|out, room, count| {
            l2d_query_preview(space.ptr(), origin, &shot, 1.0, out, room, count)
        });
        near(path.last().unwrap().x, 3.0 - shot.radius, 0.005);
    }
}
