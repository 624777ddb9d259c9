//! Bad calls get a status and a message, and change nothing.

use std::ptr::null;

use crate::*;

#[test]
fn null_is_refused() {
    let mut space = Space::new();
    let (body, shape) = (defaults(l2d_body_init), circle());
    let origin = pose(0.0, 0.0);
    assert_eq!(l2d_world_new(None), L2D_NULL);
    assert_eq!(l2d_hash(space.ptr(), None), L2D_NULL);
    assert_eq!(l2d_restore(space.ptr(), None), L2D_NULL);
    assert_eq!(l2d_remove(space.ptr(), L2D_NO_ENTITY), L2D_NULL);
    unsafe {
        assert_eq!(l2d_body_init(null_mut(), size_of::<L2dBody>()), L2D_NULL);
        assert_eq!(l2d_load(space.ptr(), null(), 100), L2D_NULL);
        assert_eq!(l2d_body_add(space.ptr(), origin, null(), &shape, 1, None), L2D_NULL);
        assert_eq!(l2d_body_add(space.ptr(), origin, &body, null(), 1, None), L2D_NULL);
        let chain = L2dShape { kind: L2D_SHAPE_CHAIN, point_count: 3, ..shape };
        assert_eq!(l2d_body_add(space.ptr(), origin, &body, &chain, 1, None), L2D_NULL);
    }
    assert_eq!(space.message(), "`points` is null");

    l2d_world_free(Some(&mut space.0));
    assert_eq!(l2d_step(space.ptr()), L2D_NULL);
    assert_eq!(space.message(), "`world` is null");
}

#[test]
fn a_stale_handle_is_refused_even_when_its_index_is_reused() {
    let mut space = Space::new();
    let old = space.add(L2D_BODY_DYNAMIC, pose(0.0, 0.0), circle());
    ok(l2d_remove(space.ptr(), old));
    let new = space.add(L2D_BODY_DYNAMIC, pose(1.0, 0.0), circle());
    assert_eq!(old as u32, new as u32);
    for stale in [old, new + 1, 7, u64::MAX] {
        assert!(!l2d_exists(space.0.as_deref(), stale));
        assert_eq!(l2d_remove(space.ptr(), stale), L2D_STALE);
        assert_eq!(l2d_body_wake(space.ptr(), stale), L2D_STALE);
        let joint = L2dJoint { a: on(new), b: on(stale), ..defaults(l2d_joint_init) };
        assert_eq!(unsafe { l2d_joint_add(space.ptr(), &joint, None) }, L2D_STALE);
        let mut poses = [L2dPose::default(); 2];
        let status =
            unsafe { l2d_poses(space.ptr(), [new, stale].as_ptr(), 2, false, poses.as_mut_ptr()) };
        assert_eq!(status, L2D_STALE);
        assert!(space.message().starts_with("`entities[1]`"));
    }
    assert_eq!(l2d_rope_cut(space.ptr(), new), L2D_WRONG_KIND);
    assert!(space.message().ends_with("has no RopeAnchors"));
}

#[test]
fn bad_values_are_named_and_change_nothing() {
    let mut space = Space::new();
    let ball = space.add(L2D_BODY_DYNAMIC, pose(0.0, 0.0), circle());
    let (hash, body) = (space.hash(), space.body(ball));
    let mut refused = |field: &str, call: &dyn Fn(Option<&mut L2dWorld>) -> L2dStatus| {
        assert_eq!(call(space.ptr()), L2D_INVALID, "{field}");
        assert!(space.message().contains(field), "{}", space.message());
        assert_eq!(space.hash(), hash);
    };
    let spun = L2dBody { velocity: at(1.0, 0.0), spin: f32::NAN, ..body };
    refused("spin", &|world| unsafe { l2d_body_set(world, ball, &spun) });
    refused("kind", &|world| unsafe { l2d_body_set(world, ball, &L2dBody { kind: 9, ..body }) });
    let shapes = [circle(), L2dShape { radius: -1.0, ..circle() }];
    refused("shapes[1].circle", &|world| unsafe {
        l2d_body_set_shapes(world, ball, shapes.as_ptr(), 2)
    });
    refused("shapes", &|world| unsafe { l2d_body_set_shapes(world, ball, null(), 0) });
    refused("position", &|world| l2d_pose_set(world, ball, pose(f32::INFINITY, 0.0)));
    refused("force", &|world| l2d_body_apply_force(world, ball, at(f32::NAN, 0.0), None));
    refused("radius", &|world| l2d_blast(world, at(0.0, 0.0), -1.0, 1.0, false));
    refused("seconds", &|world| l2d_advance(world, -1.0, 8, None));
    refused("seconds", &|world| l2d_advance(world, f64::NAN, 8, None));
    refused("max_steps", &|world| l2d_advance(world, 1.0, 0, None));
    refused("count", &|world| l2d_set_threads(world, u32::MAX));
    refused("bytes", &|world| unsafe { l2d_load(world, [0].as_ptr(), usize::MAX) });
    let settings = L2dSettings { hz: 0.0, ..defaults(l2d_settings_init) };
    refused("hz", &|world| unsafe { l2d_settings_set(world, &settings) });
    assert_eq!(space.run(1), []);
}

#[test]
fn a_struct_of_another_size_is_refused() {
    let mut space = Space::new();
    let ball = space.add(L2D_BODY_DYNAMIC, pose(0.0, 0.0), circle());
    for size in [0, size_of::<L2dBody>() + 8] {
        let mut body = L2dBody { size, ..space.body(ball) };
        unsafe {
            assert_eq!(l2d_body_init(&mut body, size), L2D_BAD_SIZE);
            assert_eq!(l2d_body_get(space.ptr(), ball, &mut body), L2D_BAD_SIZE);
            assert_eq!(l2d_body_set(space.ptr(), ball, &body), L2D_BAD_SIZE);
            assert_eq!(l2d_events(space.ptr(), size, null_mut(), 0, None), L2D_BAD_SIZE);
        }
    }
}

/// Programs built with an earlier header pass these sizes, so each must be accepted for good.
#[test]
#[cfg(target_pointer_width = "64")]
fn the_first_sizes_are_accepted() {
    fn accepts<T>(init: unsafe extern "C" fn(*mut T, usize) -> L2dStatus, size: usize) {
        let status = unsafe { init(MaybeUninit::uninit().as_mut_ptr(), size) };
        assert_eq!(status, L2D_OK, "{} has size {}", std::any::type_name::<T>(), size_of::<T>());
    }
    accepts(l2d_settings_init, 40);
    accepts(l2d_shape_init, 104);
    accepts(l2d_body_init, 48);
    accepts(l2d_joint_init, 104);
    accepts(l2d_projectile_init, 88);
    accepts(l2d_mine_init, 64);
    accepts(l2d_rope_init, 72);
    accepts(l2d_emitter_init, 72);
    accepts(l2d_filter_init, 32);
    assert_eq!(
        output(|count| unsafe { l2d_events(Space::new().ptr(), 72, null_mut(), 0, count) }),
        0
    );
}

#[test]
fn a_short_buffer_is_filled_and_not_overrun() {
    let mut space = Space::new();
    let balls = [0.0, 2.0, 4.0].map(|x| space.add(L2D_BODY_DYNAMIC, pose(x, 0.0), circle()));
    let (mut out, mut count) = ([0; 3], MaybeUninit::uninit());
    let status =
        unsafe { l2d_entities(space.ptr(), L2D_KIND_BODY, out.as_mut_ptr(), 2, Some(&mut count)) };
    assert_eq!((status, unsafe { count.assume_init() }), (L2D_TOO_SMALL, 3));
    assert_eq!(out, [balls[0], balls[1], 0]);
}
