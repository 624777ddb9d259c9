//! Wind, drag, current and buoyancy, belts and rolling resistance.

mod common;

use common::*;
use fastrand::Rng;
use limpet2d::prelude::*;
use limpet2d::{Ballistics, Field};

fn fill(lab: &mut Lab, at: [f32; 2], [width, height]: [f32; 2], field: Field) -> Entity {
    lab.add(at, RigidBody::fixed(), Shape::rect(width, height).with_field(field))
}

/// Its surface is at y = 0.
fn sea(field: Field) -> Lab {
    let mut lab = Lab::earth();
    fill(&mut lab, [0.0, -20.0], [200.0, 40.0], field);
    lab
}

#[test]
fn a_raft_floats_level_at_its_waterline_and_sleeps() {
    for density in [200.0, 500.0, 900.0] {
        let mut lab = sea(Field::water(1000.0, 3.0));
        let shape = Shape::rect(4.0, 1.0).with_density(density);
        let raft = lab.add([0.0, 1.5], RigidBody::dynamic().with_spin(0.5), shape);
        lab.run(1800);
        assert_near(lab.position(raft).y, 0.5 - density / 1000.0, 0.01);
        assert_near(lab.get::<Transform>(raft).angle, 0.0, 0.01);
        assert!(!lab.body(raft).is_awake());
    }
}

#[test]
fn a_very_light_floater_comes_to_rest_on_the_surface() {
    let mut lab = sea(Field::water(1000.0, 1.0));
    let cork = lab.resting([0.0, 0.3], Shape::rect(0.4, 0.1).with_density(1.0));
    lab.run(300);
    assert_near(lab.position(cork).y, 0.05, 0.01);
    // Its waterline is 0.1 mm deep, which is less than it falls in a step.
    assert_near(lab.velocity(cork), Vec2::ZERO, G * DT);
}

#[test]
fn what_sinks_reaches_its_terminal_velocity_in_the_current() {
    let mut lab = sea(Field::water(1000.0, 4.0).with_flow(Vec2::X * 2.0));
    let stone = lab.resting([0.0, -2.0], Shape::circle(0.3).with_density(2000.0));
    let shot = lab.shoot([9.0, -2.0], Projectile::new(Vec2::ZERO).with_gravity_scale(1.0));
    lab.run(180);
    assert_near(lab.velocity(stone), vec2(2.0, -G / 2.0 / 4.0), 0.01);
    assert_near(lab.velocity(shot), vec2(2.0, -G / 4.0), 0.01);
}

/// Across a slab, drag takes `drag × width` of the speed, and wind adds `acceleration × width / speed`.
#[test]
fn a_field_acts_for_the_time_inside_however_brief() {
    for seed in 0..100 {
        let rng = &mut Rng::with_seed(seed);
        let (speed, width) = (between(rng, 20.0, 900.0), between(rng, 0.3, 3.0));
        let cases = [
            (Field::wind(Vec2::Y * 50.0), vec2(0.0, 50.0 * width / speed)),
            (Field::water(0.0, 2.0), vec2(-2.0 * width, 0.0)),
        ];
        for (field, change) in cases {
            let (mut lab, velocity) = (Lab::space(), Vec2::X * speed);
            fill(&mut lab, [between(rng, 3.0, 5.0), 0.0], [width, 40.0], field);
            let body = lab.moving([0.0, 5.0], velocity, Shape::circle(0.2));
            let shot = lab.shoot([0.0, -5.0], Projectile::new(velocity));
            lab.run(40);
            assert_near(lab.velocity(shot) - velocity, change, 0.005 * change.length());
            assert_near(lab.velocity(body) - velocity, change, 0.03 * change.length());
        }
    }
}

#[test]
fn overlapping_fields_add_and_a_filter_leaves_a_body_out() {
    let mut lab = Lab::space();
    fill(&mut lab, [0.0, 0.0], [90.0, 90.0], Field::wind(Vec2::X));
    let choosy = Shape::circle(40.0).with_field(Field::wind(Vec2::Y * 2.0));
    lab.add([0.0, 0.0], RigidBody::fixed(), choosy.with_filter(Filter::new(1, 1)));
    let both = lab.resting([0.0, 0.0], Shape::circle(0.3));
    let one = lab.resting([5.0, 0.0], Shape::circle(0.3).with_filter(Filter::new(2, 1)));
    lab.run(60);
    assert_near(lab.velocity(both), vec2(1.0, 2.0), 1e-3);
    assert_near(lab.velocity(one), Vec2::X, 1e-3);
}

#[test]
fn wind_lets_a_crate_sleep_and_a_mine_stay_until_it_is_made_stronger() {
    let mut lab = Lab::earth();
    lab.floor();
    let wind = fill(&mut lab, [0.0, 0.0], [190.0, 20.0], Field::wind(Vec2::X * 2.0));
    let held = lab.resting([0.0, 0.25], Shape::rect(2.0, 0.5).with_friction(0.6));
    let mine = lab.throw([-20.0, 0.5], [0.0, -9.0], MineState::default());
    lab.run(90);
    let stuck = lab.position(mine);
    assert!(!lab.body(held).is_awake());
    assert_near(lab.position(held).x, 0.0, 0.002);

    lab.edit::<Collider>(wind).shapes_mut()[0].field = Some(Field::wind(Vec2::X * 10.0));
    lab.run(60);
    assert_near(lab.velocity(held).x, 10.0 - 0.6 * G, 0.1);
    assert_eq!(lab.position(mine), stuck);
}

#[test]
fn a_rising_tide_wakes_and_lifts_what_lies_on_the_bed() {
    let mut lab = Lab::earth();
    lab.floor();
    let tide = Shape::rect(20.0, 10.0).with_field(Field::water(1000.0, 5.0));
    let tide = lab.add([0.0, -6.0], RigidBody::kinematic().with_velocity(Vec2::Y * 0.5), tide);
    let raft = lab.resting([0.0, 0.25], Shape::rect(2.0, 0.5).with_density(500.0));
    lab.run(90);
    assert!(!lab.body(raft).is_awake());
    lab.run(300);
    assert_near(lab.position(raft).y, lab.position(tide).y + 5.0, 0.1);
}

#[test]
fn a_preview_flies_through_fields_as_the_shot_does() {
    let mut lab = Lab::earth();
    lab.floor();
    fill(&mut lab, [8.0, 5.0], [4.0, 20.0], Field::wind(vec2(-6.0, 9.0)));
    fill(&mut lab, [14.0, 1.0], [9.0, 2.0], Field::water(1000.0, 2.0));
    let shot = Projectile::new(vec2(12.0, 6.0)).with_gravity_scale(1.0).ricochet(0.7);
    let own = Ballistics::default().with_acceleration(Vec2::X).with_friction(0.2);
    let preview =
        lab.sim.queries(&lab.world).preview_with(Vec2::Y, &shot, Some(&own), 3.0).unwrap();
    let real = lab.world.spawn((Transform::at(0.0, 1.0), shot, own));
    let hits = lab.hits(180);
    assert!(!hits.is_empty() && hits.len() == preview.hits.len());
    assert_near(lab.position(real), *preview.path.last().unwrap(), 1e-3);
}

#[test]
fn a_bad_value_sets_its_shape_aside_by_name() {
    let circle = || Shape::circle(1.0);
    let mut solid = circle().with_field(Field::default());
    solid.sensor = false;
    let cases = [
        (circle().with_field(Field::wind(Vec2::NAN)), "field.acceleration"),
        (circle().with_field(Field::water(-1.0, 0.0)), "field.density"),
        (circle().with_field(Field::water(1.0, -1.0)), "field.drag"),
        (circle().with_field(Field::default().with_flow(Vec2::INFINITY)), "field.flow"),
        (solid, "field"),
        (circle().with_surface_speed(f32::NAN), "surface_speed"),
        (circle().with_rolling_resistance(-1.0), "rolling_resistance"),
    ];
    for (shape, name) in cases {
        let mut lab = Lab::space();
        lab.add([0.0, 0.0], RigidBody::fixed(), shape);
        let other = lab.moving([0.0, 0.0], Vec2::X, Shape::circle(0.1));
        let faults = lab.gather(3, |events| events.faults());
        assert!(faults.len() == 1 && faults[0].error.field.ends_with(name), "{faults:?}");
        assert_eq!(lab.velocity(other), Vec2::X);
    }
}

#[test]
fn a_belt_speeds_a_crate_up_by_friction_and_then_carries_it() {
    let mut lab = Lab::earth();
    let belt = lab.floor();
    let load = lab.resting([0.0, 0.25], Shape::rect(1.0, 0.5));
    lab.run(60);
    assert!(!lab.body(load).is_awake());
    lab.edit::<Collider>(belt).shapes_mut()[0].surface_speed = -3.0;
    lab.run(15);
    assert_near(lab.velocity(load).x, -0.6 * G * 0.25, 0.1);
    lab.run(120);
    assert_near(lab.velocity(load).x, -3.0, 0.005);
}

#[test]
fn a_tread_drives_its_own_body() {
    let mut lab = Lab::earth();
    lab.floor();
    let tank = lab.resting([0.0, 0.25], Shape::rect(2.0, 0.5).with_surface_speed(2.0));
    lab.run(120);
    assert_near(lab.velocity(tank).x, 2.0, 0.005);
}

/// A torque of μ m g r slows a rolling disc at ⅔ μ g.
#[test]
fn rolling_resistance_stops_a_disc_where_it_should() {
    let mut lab = Lab::earth();
    lab.floor();
    let rolling = RigidBody::dynamic().with_velocity(Vec2::X * 2.0).with_spin(-4.0);
    let disc = lab.add([0.0, 0.5], rolling, Shape::circle(0.5).with_rolling_resistance(0.1));
    lab.run(300);
    assert_near(lab.position(disc).x, 2.0 * 2.0 / (2.0 * 2.0 / 3.0 * 0.1 * G), 0.05);
    assert!(!lab.body(disc).is_awake());
}
