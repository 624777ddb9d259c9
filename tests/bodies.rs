//! Rigid bodies against closed forms, and the faults that other engines are known for.

mod common;

use common::*;
use fastrand::Rng;
use limpet2d::prelude::*;

type Edit = fn(&mut Lab, Entity);

#[test]
fn friction_stops_a_box_where_coulomb_says() {
    let mut lab = Lab::earth();
    lab.floor();
    let slider = lab.moving([0.0, 0.25], [6.0, 0.0], Shape::rect(2.0, 0.5));
    lab.run(180);
    assert_near(lab.position(slider), vec2(36.0 / (1.2 * G), 0.25), 0.04);
}

#[test]
fn forces_impulses_and_damping_follow_their_laws() {
    let mut lab = Lab::space();
    let pushed = lab.resting([1000.0, 0.0], block(1.0, 1.0, 2.0));
    let damped = lab.add(
        [0.0, 9.0],
        RigidBody::dynamic().with_velocity(Vec2::X).with_spin(1.0).with_damping(1.0, 2.0),
        ball(1.0, 1.0),
    );
    lab.edit::<RigidBody>(pushed).apply_impulse_at(vec2(0.0, 4.0), vec2(1000.5, 0.0));
    for _ in 0..30 {
        lab.edit::<RigidBody>(pushed).apply_force(vec2(8.0, 0.0));
        lab.run(1);
    }
    lab.run(30);
    assert_near(lab.velocity(pushed), vec2(2.0, 2.0), 1e-3);
    assert_near(lab.body(pushed).spin, 2.0 / (1.0 / 3.0), 1e-3);
    assert_near(lab.velocity(damped).x, (-1.0_f32).exp(), 2e-3);
    assert_near(lab.body(damped).spin, (-2.0_f32).exp(), 2e-3);
}

fn stack(lab: &mut Lab, origin: Vec2, rows: i32, unit: f32) -> (Entity, Vec2) {
    lab.wall(origin - Vec2::Y * 0.5 * unit, 100.0 * unit, unit);
    let cells = (0..rows).flat_map(|row| {
        (0..rows - row).map(move |column| vec2(column as f32 + row as f32 / 2.0, row as f32 + 0.5))
    });
    cells
        .map(|cell| origin + cell * unit)
        .map(|at| (lab.resting(at, Shape::rect(unit, unit)), at))
        .last()
        .unwrap()
}

#[test]
fn a_stack_stands_and_sleeps_far_from_the_origin_and_in_pixels() {
    for (origin, unit) in [(Vec2::ZERO, 1.0), (Vec2::splat(2000.0), 1.0), (Vec2::ZERO, 64.0)] {
        let mut lab = Lab::new(Settings::default().with_length_unit(unit));
        let (top, start) = stack(&mut lab, origin, 15, unit);
        lab.run(400);
        assert_near(lab.position(top), start, 0.04 * unit);
        assert!(!lab.body(top).is_awake());
    }
}

#[test]
fn a_column_of_thirty_crates_sinks_under_five_centimetres() {
    let mut lab = Lab::earth();
    lab.floor();
    let upright = RigidBody::dynamic().with_locked_rotation();
    let crates = Vec::from_iter(
        (0..30)
            .map(|i| lab.add([0.0, 0.25 + 0.5 * i as f32], upright.clone(), block(0.5, 0.5, 1.0))),
    );
    lab.run(600);
    assert_near(lab.position(crates[29]).y, 14.75, 0.05);
    assert!(!lab.body(crates[29]).is_awake());
}

#[test]
fn a_pyramid_of_a_hundred_rows_does_not_lean() {
    let mut lab = Lab::earth();
    let (top, start) = stack(&mut lab, Vec2::ZERO, 100, 1.0);
    lab.wall([100.0, -0.5], 100.0, 1.0);
    for _ in 0..240 {
        lab.sim.step(&mut lab.world);
        assert_near(lab.position(top).x, start.x, 0.1);
    }
}

/// Corners on an ellipse at random angles are often blunt, and deep in a pile they sink in.
#[test]
fn a_deep_pile_of_random_polygons_sleeps_within_twenty_seconds() {
    let (rng, mut lab) = (&mut Rng::with_seed(1), Lab::earth());
    lab.floor();
    _ = [-16.0, 16.0].map(|x| lab.wall([x, 60.0], 2.0, 120.0));
    let pile = Vec::from_iter((0..600).map(|i| {
        let angles = Vec::from_iter((0..7).map(|k| 0.89 * (k as f32 + between(rng, 0.0, 0.9))));
        let size = vec2(1.0, between(rng, 0.3, 1.0));
        let corner = |angle| Transform::new(Vec2::ZERO, angle).to_world(Vec2::X) * size;
        let at = vec2((i % 14) as f32, (i / 14) as f32) * 2.1 + vec2(-13.65, 1.5);
        lab.resting(at, Shape::polygon(angles.into_iter().map(corner)))
    }));
    (0..1200).for_each(|_| lab.sim.step(&mut lab.world));
    assert!(pile.iter().all(|&body| !lab.body(body).is_awake()));
}

#[test]
fn speed_is_kept_unless_a_limit_is_set_and_then_it_is_reported() {
    let mut lab = Lab::space();
    let rocket = lab.moving([0.0, 0.0], [2000.0, 0.0], Shape::circle(0.5));
    lab.run(60);
    assert_near(lab.position(rocket), vec2(2000.0, 0.0), 0.01);
    lab.sim.set_settings(lab.sim.settings().with_max_speed(400.0)).unwrap();
    assert_eq!(lab.gather(3, |events| events.speed_limited()), [rocket]);
    assert_near(lab.velocity(rocket).x, 400.0, 0.01);
}

#[test]
fn a_tonne_rests_on_a_kilogram() {
    for drop in [0.0, 0.5] {
        let mut lab = Lab::earth();
        lab.floor();
        let light = lab.resting([0.0, 0.5], block(1.0, 1.0, 1.0));
        let heavy = lab.resting([0.1, 1.5 + drop], block(1.0, 1.0, 1000.0));
        lab.run(400);
        assert_near(lab.position(light), vec2(0.0, 0.5), 0.03);
        assert_near(lab.position(heavy), vec2(0.1, 1.5), 0.03);
    }
}

#[test]
fn a_sleeper_falls_when_its_support_is_removed_moved_or_resized() {
    let changes: [Edit; 4] = [
        |lab, shelf| lab.world.despawn(shelf).unwrap(),
        |lab, shelf| lab.edit::<Transform>(shelf).position.x = 9.0,
        |lab, shelf| lab.edit::<Collider>(shelf).shapes_mut()[0] = Shape::rect(0.2, 0.2),
        |lab, shelf| drop(lab.world.remove_one::<Collider>(shelf)),
    ];
    for (change, kind) in changes
        .into_iter()
        .flat_map(|change| [(change, BodyKind::Static), (change, BodyKind::Kinematic)])
    {
        let mut lab = Lab::earth();
        lab.floor();
        let shelf = lab.add([0.0, 2.0], RigidBody::new(kind), Shape::rect(6.0, 0.2));
        let sleeper = lab.resting([2.0, 2.6], Shape::rect(1.0, 1.0));
        lab.run(90);
        assert!(!lab.body(sleeper).is_awake());
        change(&mut lab, shelf);
        lab.run(120);
        assert_near(lab.position(sleeper).y, 0.5, 0.01);
    }
}

#[test]
fn a_one_way_lift_carries_its_rider_and_ignores_the_rest() {
    let mut lab = Lab::earth();
    let lift = lab.add([0.0, 2.0], RigidBody::kinematic(), Shape::rect(8.0, 0.4).one_way(Vec2::Y));
    let jumper = lab.moving([0.0, 0.0], [0.0, 9.0], Shape::rect(0.5, 0.5));
    let inside = lab.resting([2.0, 2.1], Shape::rect(0.5, 0.5));
    let sideways = lab.add(
        [-6.0, 2.0],
        RigidBody::dynamic().with_velocity(Vec2::X).with_gravity_scale(0.0),
        Shape::circle(0.1),
    );
    lab.run(200);
    assert!(
        lab.position(inside).y < -10.0
            && lab.velocity(sideways) == Vec2::X
            && !lab.body(jumper).is_awake()
    );
    lab.edit::<RigidBody>(lift).velocity.y = 0.02;
    lab.run(600);
    assert_near(lab.position(jumper).y, 2.65, 0.01);
}

#[test]
fn a_concave_body_keeps_its_hollow_in_either_winding() {
    let mut outline =
        [(-2., 0.), (2., 0.), (2., 2.), (1., 2.), (1., 0.5), (-1., 0.5), (-1., 2.), (-2., 2.)]
            .map(Vec2::from);
    for _ in 0..2 {
        outline.reverse();
        let mut lab = Lab::earth();
        lab.floor();
        let (cup, pea) = (
            lab.resting([0.0, 0.0], Shape::polygon(outline)),
            lab.resting([0.0, 3.0], ball(0.25, 1.0)),
        );
        lab.run(180);
        assert_near(lab.body(cup).mass(), 5.0, 1e-3);
        assert_near(lab.position(pea).y, 0.75, 0.02);
    }
}

#[test]
fn a_brief_touch_has_a_beginning_with_its_impulse_and_an_end() {
    let mut lab = Lab::space();
    let wall = lab.wall([5.0, 0.0], 0.2, 4.0);
    let ball = lab.moving([0.0, 1.0], [200.0, 0.0], ball(0.1, 2.0).with_restitution(1.0));
    let [began, ended] = lab.gather(5, |events| events.contacts())[..] else { panic!() };
    assert!(began.began && !ended.began && (began.a, began.b) == (wall, ball));
    assert_near(began.point, vec2(4.9, 1.0), 0.002);
    assert_near(began.normal, Vec2::NEG_X, 1e-4);
    assert_near(began.impulse, 800.0, 1.0);
}

#[test]
fn sensors_list_what_is_inside_and_see_fast_bodies() {
    let mut lab = Lab::earth();
    lab.floor();
    let zone = lab.add([0.0, 2.0], RigidBody::fixed(), Shape::rect(1.0, 4.0).sensor());
    let sleeper = lab.resting([0.0, 0.25], Shape::rect(0.5, 0.5));
    let fast = lab.moving([-8.0, 3.0], [300.0, 0.0], Shape::circle(0.1));
    let seen = |lab: &mut Lab, steps| {
        lab.gather(steps, |events| events.sensors())
            .iter()
            .map(|event| (event.entity, event.entered))
            .collect::<Vec<_>>()
    };
    assert_eq!(seen(&mut lab, 90), [(sleeper, true), (fast, true), (fast, false)]);
    assert_eq!(lab.sim.inside(zone).collect::<Vec<_>>(), [sleeper]);
    lab.world.despawn(sleeper).unwrap();
    assert_eq!(seen(&mut lab, 5), [(sleeper, false)]);
}

#[test]
fn a_bad_value_sets_only_its_own_entity_aside_until_it_is_put_right() {
    let spoilers: [(&str, Edit); 5] = [
        ("position", |lab, victim| lab.edit::<Transform>(victim).position.x = f32::NAN),
        ("velocity", |lab, victim| lab.edit::<RigidBody>(victim).velocity.y = f32::INFINITY),
        ("shapes[0].circle", |lab, victim| *lab.edit::<Collider>(victim) = Collider::circle(0.0)),
        ("density", |lab, victim| lab.edit::<Collider>(victim).shapes_mut()[0].density = 0.0),
        ("Collider", |lab, victim| drop(lab.world.remove_one::<Collider>(victim))),
    ];
    let run = |spoil: Edit| {
        let mut lab = Lab::earth();
        let (top, _) = stack(&mut lab, Vec2::ZERO, 4, 1.0);
        let victim = lab.resting([20.0, 0.5], Shape::circle(0.5));
        lab.run(5);
        spoil(&mut lab, victim);
        let faults: Vec<_> = lab
            .gather(20, |events| events.faults())
            .into_iter()
            .map(|fault| (fault.entity == victim, fault.error.field))
            .collect();
        lab.world
            .insert(victim, (Transform::at(20.0, 3.0), RigidBody::dynamic(), Collider::circle(0.5)))
            .unwrap();
        lab.run(90);
        assert_near(lab.position(victim).y, 0.5, 0.01);
        (faults, lab.position(top))
    };
    let untouched = run(|lab, victim| drop(lab.world.remove::<(RigidBody, Collider)>(victim))).1;
    for (field, spoil) in spoilers {
        assert_eq!(run(spoil), (vec![(true, field.into())], untouched));
    }
}

#[test]
fn every_write_to_a_sleeping_body_is_noticed() {
    let writes: [Edit; 9] = [
        |lab, body| lab.edit::<Transform>(body).position.x = 1e-20,
        |lab, body| lab.edit::<Transform>(body).angle = 1.0,
        |lab, body| lab.edit::<RigidBody>(body).velocity.y = 1e-3,
        |lab, body| lab.edit::<RigidBody>(body).spin = 1e-3,
        |lab, body| lab.edit::<RigidBody>(body).linear_damping = 1.0,
        |lab, body| lab.edit::<RigidBody>(body).gravity_scale = 2.0,
        |lab, body| lab.edit::<RigidBody>(body).lock_rotation = true,
        |lab, body| lab.edit::<RigidBody>(body).apply_torque(1e-6),
        |lab, body| lab.edit::<Collider>(body).shapes_mut()[0].friction = 0.1,
    ];
    let mut lab = Lab::new(Settings::default().with_gravity(Vec2::ZERO));
    let body = lab.resting([0.0, 0.0], Shape::circle(1.0));
    for write in writes {
        lab.run(40);
        assert!(!lab.body(body).is_awake());
        write(&mut lab, body);
        lab.run(1);
        assert!(lab.body(body).is_awake());
    }
}
