//! Editing one shape of a collider affects what is on that shape, and nothing else.

mod common;

use common::*;
use limpet2d::prelude::*;
use limpet2d::{MineEventKind, RopeEventKind};

fn tile(x: f32) -> Shape {
    Shape::rect(1.0, 1.0).with_offset(vec2(x, 0.0))
}

fn level(lab: &mut Lab, shapes: impl IntoIterator<Item = Shape>) -> Entity {
    lab.world.spawn((Transform::default(), RigidBody::fixed(), Collider::new(shapes)))
}

/// Everything in these tests happens on the middle one.
fn tiles(lab: &mut Lab) -> Entity {
    level(lab, [-20.0, 0.0, 20.0].map(tile))
}

fn shapes(lab: &mut Lab, level: Entity) -> &mut Vec<Shape> {
    lab.edit::<Collider>(level).shapes_mut()
}

type Edit = (&'static str, fn(&mut Vec<Shape>));

/// Each leaves the outline of the middle tile as it is.
const HARMLESS: [Edit; 8] = [
    ("its friction set", |shapes| shapes[1].friction = 0.1),
    ("an earlier shape removed", |shapes| _ = shapes.remove(0)),
    ("a later shape removed", |shapes| _ = shapes.pop()),
    ("an earlier shape swapped out", |shapes| _ = shapes.swap_remove(0)),
    ("a shape pushed", |shapes| shapes.push(tile(40.0))),
    ("a shape inserted", |shapes| shapes.insert(0, tile(40.0))),
    ("another shape moved", |shapes| shapes[0].offset.y = 3.0),
    ("the shapes reordered", |shapes| shapes.rotate_left(1)),
];

fn remove_middle(lab: &mut Lab, level: Entity) {
    shapes(lab, level).retain(|shape| shape.offset != Vec2::ZERO);
}

/// Hangs a weight over the corner at (0.5, 0.5), and returns the weight and the rope.
fn drape(lab: &mut Lab, steps: usize) -> (Entity, Entity) {
    let weight = lab.resting([0.5, -3.0], ball(0.2, 1.0));
    let rope = lab.world.spawn((RopeAnchors::hook(vec2(-4.0, 1.0), weight).via([vec2(0.8, 0.8)]),));
    lab.run(steps);
    assert_eq!(lab.sim.rope_path(rope).len(), 3);
    (weight, rope)
}

#[track_caller]
fn assert_draped(lab: &Lab, rope: Entity, edit: &str) {
    let path = lab.sim.rope_path(rope);
    let expected = [vec2(-4.0, 1.0), vec2(0.5, 0.5), vec2(0.5, -3.0)];
    let near = path.iter().zip(expected).all(|(point, expected)| point.distance(expected) < 0.02);
    assert!(near && path.len() == 3, "{edit}: {path:?}");
}

#[test]
fn a_rope_stays_on_its_corner_until_that_shape_is_removed() {
    // The weight is awake after 10 steps, and asleep after 90.
    for ((name, edit), steps) in HARMLESS.into_iter().flat_map(|edit| [(edit, 10), (edit, 90)]) {
        let mut lab = Lab::earth();
        let level = tiles(&mut lab);
        let (weight, rope) = drape(&mut lab, steps);
        edit(shapes(&mut lab, level));
        let events = lab.gather(90, |events| events.ropes());
        assert_draped(&lab, rope, name);
        assert_eq!(events, [], "{name}");

        remove_middle(&mut lab, level);
        lab.run(15);
        assert_eq!(lab.sim.rope_path(rope).len(), 2, "{name}");
        assert_near(lab.velocity(weight).y, -G / 4.0, 0.01);
    }
}

#[test]
fn a_rope_stays_on_a_polygon_that_is_notched_elsewhere() {
    let ledge = |notch: &[Vec2]| {
        let rest = [vec2(0.5, -0.5), vec2(0.5, 0.5), vec2(-30.0, 0.5)];
        Shape::polygon([&[vec2(-30.0, -0.5)], notch, &rest].concat())
    };
    let mut lab = Lab::earth();
    let level = level(&mut lab, [ledge(&[])]);
    let (_, rope) = drape(&mut lab, 10);
    shapes(&mut lab, level)[0] = ledge(&[vec2(-25.0, -0.5), vec2(-24.0, 0.0), vec2(-23.0, -0.5)]);
    let events = lab.gather(90, |events| events.ropes());
    assert_draped(&lab, rope, "notched");
    assert!(events.iter().all(|event| event.kind != RopeEventKind::Crossed), "{events:?}");
}

/// Sticks mines to the underside of the middle tile, and waits until they are armed.
fn mine(lab: &mut Lab, count: usize) -> Vec<Entity> {
    let throw = |i| lab.throw([i as f32 / 500.0, -1.0], [0.0, 9.0], MineState::default());
    let mines = (0..count).map(throw).collect();
    lab.run(60);
    mines
}

/// Hangs a player from the underside of the middle tile, and returns the hook and the player.
fn grapple(lab: &mut Lab) -> (Entity, Entity) {
    let player = lab.resting([0.0, -5.0], ball(0.4, 1.0));
    let hook = lab.shoot([0.0, -5.0], Projectile::new(Vec2::Y * 60.0).stick().with_owner(player));
    lab.world.spawn((RopeAnchors::new(hook, player),));
    lab.run(90);
    (hook, player)
}

#[test]
fn mines_let_go_when_their_shape_is_removed() {
    // Crowds take another path through the step.
    for count in [1, 200] {
        let mut lab = Lab::earth();
        let level = tiles(&mut lab);
        let mines = mine(&mut lab, count);
        remove_middle(&mut lab, level);
        let events = lab.gather(30, |events| events.mines());
        assert_eq!(events.len(), count, "not one event for each mine");
        for mine in mines {
            let event = events.iter().find(|event| event.mine == mine).unwrap();
            assert_eq!((event.kind, event.body), (MineEventKind::Released, Some(level)));
            let state = lab.get::<MineState>(mine);
            assert_eq!((state.phase(), state.host()), (MinePhase::Flying, None));
            assert_near(lab.position(mine).y, -0.62 - G / 8.0, 0.01);
        }
    }
}

#[test]
fn a_hook_lets_go_when_its_shape_is_removed() {
    let mut lab = Lab::earth();
    let level = tiles(&mut lab);
    let (hook, player) = grapple(&mut lab);
    assert_eq!(lab.get::<Projectile>(hook).host(), Some(level));
    remove_middle(&mut lab, level);
    lab.run(30);
    assert_eq!(lab.get::<Projectile>(hook).host(), None);
    assert_near(lab.velocity(hook).y, -G / 2.0, 0.2);
    assert_near(lab.velocity(player).y, -G / 2.0, 0.2);
}

#[test]
fn mines_and_hooks_stay_on_through_other_edits() {
    for ((name, edit), count) in HARMLESS.into_iter().flat_map(|edit| [(edit, 1), (edit, 200)]) {
        let mut lab = Lab::earth();
        let level = tiles(&mut lab);
        let (hook, player) = grapple(&mut lab);
        let mines = mine(&mut lab, count);
        let hosts = |lab: &Lab| {
            let mines = mines.iter().map(|&mine| lab.get::<MineState>(mine).host());
            mines.chain([lab.get::<Projectile>(hook).host()]).collect::<Vec<_>>()
        };
        let before = [mines[0], hook, player].map(|entity| (entity, lab.position(entity)));
        edit(shapes(&mut lab, level));
        assert_eq!(lab.gather(30, |events| events.mines()), [], "{name}");
        assert_eq!(hosts(&lab), vec![Some(level); count + 1], "{name}");
        before.iter().for_each(|&(entity, at)| assert_near(lab.position(entity), at, 0.005));

        // Their shape may have another index by now.
        remove_middle(&mut lab, level);
        lab.run(2);
        assert_eq!(hosts(&lab), vec![None; count + 1], "{name}, and then their shape removed");
    }
}

#[test]
fn a_sliver_is_set_aside_alone_and_reported_once() {
    let wedge =
        |height: f32| Shape::polygon([vec2(9.0, 0.5), vec2(10.0, 0.5), vec2(9.0, 0.5 + height)]);
    for steps_before in [0, 10] {
        let mut lab = Lab::earth();
        let level = tiles(&mut lab);
        let crates = [-20.0, 0.0, 20.0].map(|x| lab.resting([x, 0.75], block(0.5, 0.5, 1.0)));
        let seen = |lab: &Lab, x| {
            let queries = lab.sim.queries(&lab.world);
            queries.ray(vec2(x, 5.0), vec2(x, -5.0), QueryFilter::default()).map(|hit| hit.entity)
        };
        lab.run(steps_before);
        shapes(&mut lab, level).insert(1, wedge(1e-5));
        assert_eq!([seen(&lab, 0.4), seen(&lab, 9.2)], [Some(level), None], "before a step");

        let faults = lab.gather(60, |events| events.faults());
        let blamed: Vec<_> =
            faults.iter().map(|f| (f.entity, f.component, &*f.error.field)).collect();
        assert_eq!(blamed, [(level, "Collider", "shapes[1].polygon")]);
        crates.iter().for_each(|&body| assert_near(lab.position(body).y, 0.75, 0.01));
        assert_eq!([seen(&lab, 0.4), seen(&lab, 9.2)], [Some(level), None]);

        shapes(&mut lab, level)[1] = wedge(1.0);
        assert_eq!(lab.gather(2, |events| events.faults()), []);
        assert_eq!(seen(&lab, 9.2), Some(level));
    }
}

#[test]
fn a_growing_platform_lifts_its_rider_whether_one_way_or_not() {
    for one_way in [None, Some(Vec2::Y)] {
        let mut lab = Lab::earth();
        let platform = lab.wall([0.0, 0.0], 4.0, 1.0);
        let rider = lab.resting([0.0, 0.75], Shape::rect(0.5, 0.5));
        for step in 0..=120 {
            let mut shape = Shape::rect(4.0, 1.0 + 0.008 * step as f32);
            shape.one_way = one_way;
            *lab.edit(platform) = Collider::from(shape);
            lab.run(1);
        }
        // It lags by what the contact has yet to push out.
        assert_near(lab.position(rider).y, 1.23, 0.04);
    }
}

/// A crate that rests on the middle tile, inside a sensor shape of the same level.
fn occupied(sleep: bool) -> (Lab, Entity, Entity) {
    let mut lab = Lab::new(Settings::default().with_sleep(sleep));
    let level = tiles(&mut lab);
    shapes(&mut lab, level).insert(2, Shape::circle(0.1).with_offset(vec2(0.0, 0.8)).sensor());
    let body = lab.resting([0.0, 0.75], block(0.5, 0.5, 1.0));
    lab.run(60);
    assert_eq!(lab.body(body).is_awake(), !sleep);
    (lab, level, body)
}

#[test]
fn an_edit_wakes_no_sleeper_on_another_shape() {
    for (name, edit) in &HARMLESS[1..] {
        let (mut lab, level, body) = occupied(true);
        edit(shapes(&mut lab, level));
        for _ in 0..5 {
            lab.run(1);
            assert!(!lab.body(body).is_awake(), "{name}");
        }
    }
}

#[test]
fn contacts_and_sensors_report_nothing_until_their_own_shape_is_removed() {
    for ((name, edit), sleep) in HARMLESS.into_iter().flat_map(|edit| [(edit, true), (edit, false)])
    {
        let (mut lab, level, body) = occupied(sleep);
        edit(shapes(&mut lab, level));
        for _ in 0..5 {
            let events = lab.step();
            assert_eq!((events.contacts(), events.sensors()), (&[][..], &[][..]), "{name}");
            assert!(lab.sim.inside(level).eq([body]), "{name}");
        }

        remove_middle(&mut lab, level);
        let (mut began, mut entered) = (Vec::new(), Vec::new());
        for _ in 0..30 {
            let events = lab.step();
            began.extend(events.contacts().iter().map(|event| event.began));
            entered.extend(events.sensors().iter().map(|event| event.entered));
        }
        assert_eq!((began, entered), (vec![false], vec![false]), "{name}");
        assert_near(lab.velocity(body).y, -G / 2.0, 0.01);
    }
}

#[test]
fn a_rope_follows_the_corner_of_a_shape_that_grows_or_shrinks() {
    for growth in [0.002, -0.002] {
        let mut lab = Lab::earth();
        let ledge = tiles(&mut lab);
        let (_, rope) = drape(&mut lab, 120);
        for step in 1..=100 {
            let size = 1.0 + growth * step as f32;
            shapes(&mut lab, ledge)[1] = Shape::rect(size, size);
            lab.run(1);
            // As it grows, its lower corner pushes on the rope too.
            let path = lab.sim.rope_path(rope);
            assert_near(path[1], Vec2::splat(size / 2.0), 1e-4);
            assert!(path.len() == 3 || path.len() == 4 && path[2].y < 0.0, "step {step}: {path:?}");
        }
    }
}

#[test]
fn a_projectile_stays_inside_a_shape_that_is_edited_round_it() {
    for sensor in [false, true] {
        let mut lab = Lab::space();
        let mut slab = Shape::rect(10.0, 1.0);
        slab.sensor = sensor;
        let wall = level(&mut lab, [slab]);
        lab.shoot([-6.0, 0.0], Projectile::new(vec2(12.0, 0.0)).pierce(1.0));
        let (mut hits, mut crossings) = (0, Vec::new());
        for _ in 0..70 {
            shapes(&mut lab, wall)[0].friction += 0.01;
            let events = lab.step();
            hits += events.hit_count();
            crossings.extend(events.sensors().iter().map(|crossing| crossing.entered));
        }
        assert_eq!((hits, crossings), if sensor { (0, vec![true, false]) } else { (1, vec![]) });
    }
}

#[test]
fn mines_in_one_spot_do_not_hold_each_other_up() {
    let mut lab = Lab::earth();
    let level = tiles(&mut lab);
    let mines =
        [(); 2].map(|()| lab.throw([0.0, -1.0], [0.0, 9.0], MineState::default().shootable()));
    lab.run(20);
    let hosts = |lab: &Lab| mines.map(|mine| lab.get::<MineState>(mine).host());
    assert_eq!(hosts(&lab), [Some(level); 2]);
    remove_middle(&mut lab, level);
    lab.run(1);
    assert_eq!(hosts(&lab), [None; 2]);
}

/// There are enough mines for the spatial hash to be used.
#[test]
fn a_resting_kinematic_body_that_grows_towards_a_mine_triggers_it() {
    let mut lab = Lab::earth();
    let place =
        |x| lab.world.spawn((Transform::at(10.0 + 10.0 * x as f32, 0.0), MineState::default()));
    let mines: Vec<_> = (0..100).map(place).collect();
    let door = lab.add([0.0, 0.0], RigidBody::kinematic(), tile(0.0));
    lab.run(60);
    shapes(&mut lab, door).push(tile(9.0));
    let first = lab.step().mines()[0];
    assert_eq!(
        (first.kind, first.mine, first.body),
        (MineEventKind::Triggered, mines[0], Some(door))
    );
}
