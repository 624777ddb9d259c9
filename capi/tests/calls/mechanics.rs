//! Each mechanic, and each kind of event, through the interface.

use std::f32::consts::PI;
use std::ptr::null;

use crate::*;

#[track_caller]
fn first(events: &[L2dEvent], kind: L2dEventKind) -> L2dEvent {
    *events.iter().find(|event| event.kind == kind).expect("there is no such event")
}

#[track_caller]
fn parties(events: &[L2dEvent], kind: L2dEventKind) -> [L2dEntity; 2] {
    let event = first(events, kind);
    [event.entity, event.other]
}

#[test]
fn loads_move_a_body_by_newtons_laws() {
    let mut space = Space::new();
    let ball = space.add(
        L2D_BODY_DYNAMIC,
        pose(0.0, 0.0),
        L2dShape { radius: 1.0, density: 2.0 / PI, ..circle() },
    );
    ok(l2d_body_apply_force(space.ptr(), ball, at(120.0, 0.0), None));
    ok(l2d_body_apply_impulse(space.ptr(), ball, at(0.0, 4.0), Some(&at(1.0, 0.0))));
    ok(l2d_body_apply_torque(space.ptr(), ball, 60.0));
    ok(l2d_body_apply_angular_impulse(space.ptr(), ball, 2.0));
    space.run(1);
    // Its mass is 2, and its moment of inertia 1.
    let body = space.body(ball);
    for (value, expected) in
        [(body.mass, 2.0), (body.velocity.x, 1.0), (body.velocity.y, 2.0), (body.spin, 7.0)]
    {
        near(value, expected, 1e-3);
    }
}

#[test]
fn advance_caps_its_steps_and_interpolates() {
    let mut space = Space::new();
    let shot = space.fire(at(0.0, 0.0), bullet(60.0, 0.0));
    assert_eq!(output(|steps| l2d_advance(space.ptr(), 10.25 / 60.0, 3, steps)), 3);
    assert_eq!(output(|out| l2d_step_count(space.ptr(), out)), 3);
    for (interpolate, x) in [(false, 3.0), (true, 2.25)] {
        let mut pose = L2dPose::default();
        ok(unsafe { l2d_poses(space.ptr(), &shot, 1, interpolate, &mut pose) });
        near(pose.position.x, x, 1e-4);
    }
}

#[test]
fn bodies_report_sensors_contacts_and_the_speed_limit() {
    let mut space = Space::new();
    let mut settings = defaults(l2d_settings_init);
    ok(unsafe { l2d_settings_get(space.ptr(), &mut settings) });
    ok(unsafe { l2d_settings_set(space.ptr(), &L2dSettings { max_speed: 6.0, ..settings }) });
    let ball =
        space.add(L2D_BODY_DYNAMIC, pose(0.0, 0.0), L2dShape { restitution: 1.0, ..circle() });
    let gate = space.add(L2D_BODY_STATIC, pose(2.0, 0.0), L2dShape { sensor: true, ..circle() });
    let wall = space.add(L2D_BODY_STATIC, pose(5.0, 0.0), rect(1.0, 4.0));
    let body = L2dBody { velocity: at(9.0, 0.0), ..space.body(ball) };
    ok(unsafe { l2d_body_set(space.ptr(), ball, &body) });

    let events = space.run(20);
    assert_eq!(first(&events, L2D_EVENT_SPEED_LIMITED).entity, ball);
    assert_eq!(parties(&events, L2D_EVENT_SENSOR_ENTERED), [gate, ball]);
    assert_eq!(
        list(|out, room, count| unsafe {
            l2d_sensor_contents(space.ptr(), gate, out, room, count)
        }),
        [ball]
    );
    let events = space.run(30);
    assert_eq!(parties(&events, L2D_EVENT_SENSOR_LEFT), [gate, ball]);
    let touch = first(&events, L2D_EVENT_CONTACT_BEGAN);
    assert_eq!(touch.impulse.x > 0.0, touch.other == wall);
    near(touch.value, 12.0 * space.body(ball).mass, 0.1);
    near(first(&events, L2D_EVENT_CONTACT_ENDED).point.x, 4.5, 0.15);
}

#[test]
fn projectiles_ricochet_pierce_stick_expire_and_intercept() {
    let mut space = Space::new();
    let wall = space.add(L2D_BODY_STATIC, pose(1.0, 0.0), rect(0.1, 10.0));
    let base = L2dProjectile { restitution: 0.5, retain: 0.25, ..bullet(100.0, 0.0) };
    for (on_hit, speed, host) in [
        (L2D_ON_HIT_RICOCHET, -50.0, 0),
        (L2D_ON_HIT_PIERCE, 25.0, 0),
        (L2D_ON_HIT_STICK, 0.0, wall),
    ] {
        let (shot, mut now) = (space.fire(at(0.0, 0.0), L2dProjectile { on_hit, ..base }), base);
        assert_eq!(parties(&space.run(2), L2D_EVENT_HIT), [shot, wall]);
        ok(unsafe { l2d_projectile_get(space.ptr(), shot, &mut now) });
        near(now.velocity.x, speed, 1e-3);
        assert_eq!((now.on_hit, now.hits, now.host), (on_hit, 1, host));
        ok(unsafe {
            l2d_projectile_set(space.ptr(), shot, &L2dProjectile { lifetime: 0.01, ..now })
        });
        assert_eq!(first(&space.run(1), L2D_EVENT_SPENT).cause, L2D_CAUSE_EXPIRED);
    }
    for side in [-1.0, 1.0] {
        space.fire(at(side, 20.0), L2dProjectile { intercept: true, ..bullet(-100.0 * side, 0.0) });
    }
    let events = space.run(1);
    near(first(&events, L2D_EVENT_INTERCEPT).time as f32, 9.0 / 60.0 + 0.98 / 100.0, 1e-4);
    assert_eq!(first(&events, L2D_EVENT_SPENT).cause, L2D_CAUSE_INTERCEPTED);
}

#[test]
fn an_emitted_mine_sticks_lets_go_and_blows_up() {
    let mut space = Space::new();
    let wall = space.add(L2D_BODY_STATIC, pose(2.0, 0.0), rect(1.0, 10.0));
    let mut gun = L2dEmitter {
        rate: 60.0,
        count: 1,
        min_speed: 20.0,
        max_speed: 20.0,
        ..defaults(l2d_emitter_init)
    };
    let (casing, mut mine) = (defaults(l2d_projectile_init_casing), defaults(l2d_mine_init));
    let emitter = output(|out| unsafe { l2d_emitter_add(space.ptr(), &gun, &casing, &mine, out) });
    let events = space.run(60);
    let [source, shot] = parties(&events, L2D_EVENT_FIRED);
    assert_eq!((source, parties(&events, L2D_EVENT_MINE_STUCK)), (emitter, [shot, wall]));
    ok(unsafe { l2d_emitter_get(space.ptr(), emitter, &mut gun) });
    ok(unsafe { l2d_mine_get(space.ptr(), shot, &mut mine) });
    assert_eq!((gun.fired, mine.phase, mine.host), (1, L2D_MINE_ARMED, wall));

    ok(unsafe { l2d_mine_set(space.ptr(), shot, &L2dMine { blast_radius: 3.0, ..mine }) });
    ok(l2d_mine_release(space.ptr(), shot));
    assert_eq!(parties(&space.run(1), L2D_EVENT_MINE_RELEASED), [shot, wall]);
    ok(l2d_mine_detonate(space.ptr(), shot));
    let events = space.run(1);
    assert_eq!(first(&events, L2D_EVENT_MINE_DETONATED).entity, shot);
    assert_eq!(first(&events, L2D_EVENT_EXPLOSION).value, 3.0);
    near(first(&events, L2D_EVENT_BLAST_HIT).value, 1.0 - casing.radius / 3.0, 0.01);

    ok(unsafe { l2d_emitter_set(space.ptr(), emitter, &L2dEmitter { count: 2, ..gun }) });
    assert_eq!(first(&space.run(2), L2D_EVENT_FIRED).entity, emitter);
}

#[test]
fn a_mine_can_be_placed_or_made_of_a_body() {
    let mut space = Space::new();
    let mine = L2dMine { chain: true, trigger_radius: 0.0, ..defaults(l2d_mine_init) };
    let placed =
        output(|out| unsafe { l2d_mine_add(space.ptr(), at(1.0, 0.0), &mine, null(), out) });
    let barrel = space.add(L2D_BODY_DYNAMIC, pose(0.0, 0.0), circle());
    ok(unsafe { l2d_mine_set(space.ptr(), barrel, &mine) });
    space.run(1);
    ok(l2d_mine_detonate(space.ptr(), barrel));
    let events = space.run(2);
    let blown = events.iter().filter(|event| event.kind == L2D_EVENT_MINE_DETONATED);
    assert!(blown.map(|event| event.entity).eq([barrel, placed]));
}

#[test]
fn a_joints_motor_runs_to_its_limit_and_the_joint_goes_with_its_body() {
    let mut space = Space::new();
    let slider = space.add(L2D_BODY_DYNAMIC, pose(0.0, 0.0), circle());
    let mut joint = L2dJoint {
        kind: L2D_JOINT_PRISMATIC,
        b: on(slider),
        axis: at(0.0, 1.0),
        has_limits: true,
        upper: 1.5,
        has_motor: true,
        motor_speed: 2.0,
        motor_max_force: 100.0,
        ..defaults(l2d_joint_init)
    };
    let entity = output(|out| unsafe { l2d_joint_add(space.ptr(), &joint, out) });
    space.run(30);
    near(space.body(slider).velocity.y, 2.0, 0.01);
    space.run(60);
    near(output(|out| l2d_pose_get(space.ptr(), slider, out)).position.y, 1.5, 0.02);

    ok(l2d_remove(space.ptr(), slider));
    ok(unsafe { l2d_joint_get(space.ptr(), entity, &mut joint) });
    assert_eq!((joint.kind, joint.upper, joint.has_rest_angle), (L2D_JOINT_PRISMATIC, 1.5, true));
    ok(unsafe { l2d_joint_set(space.ptr(), entity, &joint) });
    assert_eq!(first(&space.run(1), L2D_EVENT_BROKE).cause, L2D_CAUSE_END_REMOVED);
}

#[test]
fn a_rope_wraps_and_unwraps_as_its_end_is_moved() {
    let mut space = Space::new();
    let post = space.add(L2D_BODY_STATIC, pose(0.0, 0.0), rect(2.0, 2.0));
    let mut rope = L2dRope {
        from: fixed(-1.0, 5.0),
        to: fixed(5.0, 2.0),
        has_length: true,
        length: 50.0,
        ..defaults(l2d_rope_init)
    };
    let entity = output(|out| unsafe { l2d_rope_add(space.ptr(), &rope, null(), 0, out) });
    space.run(1);
    for (end, kind, points) in
        [(-8.0, L2D_EVENT_ROPE_WRAPPED, 3), (2.0, L2D_EVENT_ROPE_UNWRAPPED, 2)]
    {
        rope.to = fixed(if end < 0.0 { 2.0 } else { 5.0 }, end);
        ok(unsafe { l2d_rope_set(space.ptr(), entity, &rope) });
        assert_eq!(parties(&space.run(1), kind), [entity, post]);
        let path = list(|out, room, count| unsafe {
            l2d_rope_path(space.ptr(), entity, false, out, room, count)
        });
        assert_eq!(path.len(), points);
    }
}

#[test]
fn a_fault_carries_its_message() {
    let mut space = Space::new();
    let shot = space.fire(at(0.999e9, 0.0), bullet(1e9, 0.0));
    let fault = (0..3)
        .find_map(|_| space.run(1).into_iter().find(|event| event.kind == L2D_EVENT_FAULT))
        .unwrap();
    assert_eq!(fault.entity, shot);
    assert!(unsafe { CStr::from_ptr(fault.message) }.to_str().unwrap().contains("`position`"));
}

#[test]
fn a_snapshot_carries_a_run_to_a_world_with_threads() {
    let (mut original, mut copy) = (Space::new(), Space::new());
    for index in 0..420 {
        original.add(L2D_BODY_DYNAMIC, pose((index % 20) as f32, (index / 20) as f32), circle());
    }
    ok(l2d_blast(original.ptr(), at(9.3, 9.4), 5.0, 10.0, false));
    original.run(5);
    let mut snapshot =
        Some(unsafe { Box::from_raw(output(|out| l2d_snapshot_new(original.ptr(), out))) });
    ok(l2d_set_threads(copy.ptr(), 3));
    ok(l2d_restore(copy.ptr(), snapshot.as_deref()));
    l2d_snapshot_free(Some(&mut snapshot));
    assert!(snapshot.is_none());
    let events = original.run(10);
    assert!(!events.is_empty());
    assert_eq!((copy.run(10), copy.hash()), (events, original.hash()));
}

#[test]
fn preparing_advances_nothing() {
    let mut space = Space::new();
    let body = space.add(L2D_BODY_DYNAMIC, pose(0.0, 0.0), circle());
    space.fire(at(-1.0, 0.0), bullet(100.0, 0.0));
    ok(l2d_prepare(space.ptr()));
    assert!(space.events().is_empty());
    near(space.body(body).velocity.x, 0.0, 0.0);
    space.run(1);
    assert!(space.body(body).velocity.x > 0.0);
    assert_ne!(l2d_prepare(None), L2D_OK);
}

#[test]
fn a_joint_of_the_first_size_leaves_the_break_torque_alone() {
    let mut space = Space::new();
    let beam = space.add(L2D_BODY_DYNAMIC, pose(2.0, 0.0), circle());
    let mut whole = L2dJoint { b: on(beam), break_torque: 1e6, ..defaults(l2d_joint_init) };
    whole.b.point.x = -2.0;
    let entity = output(|out| unsafe { l2d_joint_add(space.ptr(), &whole, out) });

    let size = std::mem::offset_of!(L2dJoint, break_torque);
    let mut short = L2dJoint { size, break_torque: -1.0, ..whole };
    ok(unsafe { l2d_joint_get(space.ptr(), entity, &mut short) });
    assert_eq!((short.size, short.break_torque), (size, -1.0));
    ok(unsafe { l2d_joint_set(space.ptr(), entity, &short) });
    ok(unsafe { l2d_joint_get(space.ptr(), entity, &mut whole) });
    assert_eq!(whole.break_torque, 1e6);

    (whole.break_torque, whole.kind) = (0.1, L2D_JOINT_WELD);
    ok(unsafe { l2d_joint_set(space.ptr(), entity, &whole) });
    ok(l2d_body_apply_impulse(space.ptr(), beam, at(0.0, 1.0), None));
    assert_eq!(first(&space.run(1), L2D_EVENT_BROKE).cause, L2D_CAUSE_OVERLOADED);
}

#[test]
fn a_bungee_reports_the_tension_of_its_span() {
    let mut space = Space::new();
    let mut rope =
        L2dRope { length: 1.0, has_length: true, stiffness: 50.0, ..defaults(l2d_rope_init) };
    rope.to.point.x = 3.0;
    let entity =
        output(|out| unsafe { l2d_rope_add(space.ptr(), &rope, std::ptr::null(), 0, out) });
    space.run(1);
    let mut tension = 0.0;
    let count =
        output(|count| unsafe { l2d_rope_tensions(space.ptr(), entity, &mut tension, 1, count) });
    assert_eq!((count, tension), (1, 100.0));
}
