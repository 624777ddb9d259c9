//! Systems, drawing, the profile, shapes' tags, fields and ordnance.

use std::ffi::c_void;
use std::ptr::from_mut;

use crate::*;

#[test]
fn a_system_reads_and_writes_its_world_but_cannot_step_it() {
    unsafe extern "C" fn push(world: *mut L2dWorld, user: *mut c_void) {
        let (body, calls) = unsafe { &mut *user.cast::<(L2dEntity, u64)>() };
        let world = || unsafe { world.as_mut() };
        assert_eq!(l2d_step(world()), L2D_BUSY);
        assert_eq!(output(|out| l2d_step_count(world(), out)), *calls);
        ok(l2d_body_apply_impulse(world(), *body, at(2.0, 0.0), None));
        *calls += 1;
    }
    let mut space = Space::new();
    let mut state = (space.add(L2D_BODY_DYNAMIC, pose(0.0, 0.0), rect(2.0, 2.0)), 0_u64);
    let (body, user) = (state.0, from_mut(&mut state).cast());
    let mut add = |stage, name: &CStr| unsafe {
        l2d_system_add(space.ptr(), stage, name.as_ptr(), Some(push), user)
    };
    assert_eq!(add(9, c"push"), L2D_INVALID);
    assert_eq!(add(L2D_STAGE_END, c"a name that is far too long to keep"), L2D_INVALID);
    ok(add(L2D_STAGE_START, c"push"));
    space.run(4);
    near(space.body(body).velocity.x, 2.0, 1e-5);

    let times = list(|out, room, count| unsafe { l2d_profile(space.ptr(), out, room, count) });
    assert!(times.iter().any(|time| unsafe { CStr::from_ptr(time.name.as_ptr()) } == c"push"));
    let total = output(|total| l2d_profile_totals(space.ptr(), total, None));
    assert!(times.iter().all(|time| time.seconds <= total));
}

#[test]
fn a_renderer_gets_each_shape_in_the_world() {
    unsafe extern "C" fn note(user: *mut c_void, shape: *const L2dDrawnShape) {
        let (seen, shape) = unsafe { (&mut *user.cast::<Vec<(u32, f32)>>(), &*shape) };
        let points = unsafe { std::slice::from_raw_parts(shape.points, shape.point_count) };
        seen.push((
            shape.tag,
            points.iter().map(|point| point.x + shape.radius).fold(0.0, f32::max),
        ));
    }
    let (mut space, mut seen) = (Space::new(), Vec::<(u32, f32)>::new());
    space.add(L2D_BODY_STATIC, pose(5.0, 0.0), L2dShape { tag: 1, ..rect(2.0, 1.0) });
    space.add(L2D_BODY_STATIC, pose(9.0, 0.0), L2dShape { tag: 2, ..circle() });
    space.fire(at(0.0, 0.0), bullet(1.0, 0.0));
    let draw =
        L2dDraw { user: from_mut(&mut seen).cast(), shape: Some(note), ..defaults(l2d_draw_init) };
    ok(unsafe { l2d_draw(space.ptr(), &draw) });
    assert_eq!(seen, [(1, 6.0), (2, 9.5)]);
}

#[test]
fn a_rocket_names_what_it_hits_and_blows_up() {
    let mut space = Space::new();
    let wall = space.add(L2D_BODY_STATIC, pose(5.0, 0.0), L2dShape { tag: 7, ..rect(1.0, 1.0) });
    let bystander = space.add(L2D_BODY_DYNAMIC, pose(4.0, 2.0), rect(1.0, 1.0));
    let rocket = space.fire(at(0.0, 0.0), bullet(0.0, 0.0));
    let none = defaults(l2d_ordnance_init);
    let extras =
        L2dOrdnance { acceleration: at(50.0, 0.0), blast_radius: 3.0, blast_impulse: 2.0, ..none };
    for (bad, status) in [
        (L2dOrdnance { blast_radius: -1.0, ..extras }, L2D_INVALID),
        (L2dOrdnance { timer: 1.0, ..extras }, L2D_WRONG_KIND),
    ] {
        assert_eq!(unsafe { l2d_ordnance_set(space.ptr(), rocket, &bad) }, status);
    }
    let mut read = none;
    ok(unsafe { l2d_ordnance_set(space.ptr(), rocket, &extras) });
    ok(unsafe { l2d_ordnance_get(space.ptr(), rocket, &mut read) });
    assert_eq!(read, extras);
    let hit = space.run(30).into_iter().find(|event| event.kind == L2D_EVENT_HIT).unwrap().on_other;
    assert_eq!((hit.entity, hit.tag), (wall, 7));
    near(hit.local.x, -0.5, 1e-3);
    near(space.body(bystander).velocity.y, 1.0, 0.01);
}

#[test]
fn wind_presses_a_body_on_a_wall_that_queries_tell_by_its_tag() {
    unsafe extern "C" fn tagged(_: *mut c_void, shape: L2dShapePoint) -> bool {
        shape.tag == 7
    }
    let mut space = Space::new();
    let air = L2dShape { sensor: true, field_acceleration: at(6.0, 0.0), ..rect(40.0, 40.0) };
    space.add(L2D_BODY_STATIC, pose(0.0, 0.0), air);
    let wall = space.add(L2D_BODY_STATIC, pose(2.0, 0.0), L2dShape { tag: 7, ..rect(1.0, 9.0) });
    let load = space.add(L2D_BODY_DYNAMIC, pose(0.9, 0.0), rect(1.0, 1.0));
    space.run(120);
    let contacts =
        list(|out, room, count| unsafe { l2d_body_contacts(space.ptr(), load, out, room, count) });
    assert_eq!((contacts.len(), contacts[0].other.tag), (1, 7));
    near(contacts[0].impulse, 0.1, 0.002);

    let filter =
        L2dQueryFilter { predicate: Some(tagged), stepped: true, ..defaults(l2d_filter_init) };
    let hits = list(|out, room, count| unsafe {
        l2d_query_near(space.ptr(), &circle(), pose(-1.0, 0.0), 9.0, &filter, out, room, count)
    });
    let shapes =
        list(|out, room, count| unsafe { l2d_query_shapes(space.ptr(), out, room, count) });
    assert_eq!((hits.len(), hits[0].entity, shapes[0].tag), (1, wall, 7));
    near(hits[0].distance, 2.0, 1e-5);
    let apart = output(|out| unsafe {
        l2d_query_separation(
            space.ptr(),
            &circle(),
            pose(0.0, 0.0),
            &rect(1.0, 1.0),
            pose(0.8, 0.0),
            out,
        )
    });
    near(apart.distance, -0.2, 1e-5);
}
