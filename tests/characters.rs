//! Bodies that walk, and move-and-slide.

mod common;

use common::*;
use fastrand::Rng;
use limpet2d::prelude::*;
use limpet2d::{Character, Field, Region, Surface};

/// Each is 1.8 m tall, 0.6 m wide and 70 kg.
fn figures() -> [Shape; 2] {
    let capsule = Shape::capsule(Vec2::Y * -0.6, Vec2::Y * 0.6, 0.3);
    [capsule.with_density(70.0 / 1.002_743), block(0.6, 1.8, 70.0)]
}

fn spawn(lab: &mut Lab, shape: Shape, feet: [f32; 2], walk: f32) -> Entity {
    let hero = lab.resting(Vec2::from(feet) + Vec2::Y * 0.9, shape);
    lab.world.insert_one(hero, Character::default().walking(walk)).unwrap();
    hero
}

fn hero(lab: &mut Lab, feet: [f32; 2], walk: f32) -> Entity {
    spawn(lab, figures()[0].clone(), feet, walk)
}

fn ground(lab: &Lab, hero: Entity) -> Option<Surface> {
    lab.get::<Character>(hero).ground()
}

/// Solid under a line through the points.
fn land(lab: &mut Lab, points: &[(f32, f32)]) -> Entity {
    let under = [(points[points.len() - 1].0, -99.0), (points[0].0, -99.0)];
    let outline = Vec::from_iter(points.iter().chain(&under).map(|&point| Vec2::from(point)));
    lab.add([0.0, 0.0], RigidBody::fixed(), Shape::region(Region::new(&[outline]).unwrap()))
}

/// Eight steps from x = 2, between two landings.
fn stairs(rise: f32, tread: f32) -> Vec<(f32, f32)> {
    let steps = (0..8_u8)
        .map(f32::from)
        .flat_map(|i| [(2.0 + i * tread, i * rise), (2.0 + i * tread, (i + 1.0) * rise)]);
    [(-50.0, 0.0)].into_iter().chain(steps).chain([(90.0, 8.0 * rise)]).collect()
}

#[test]
fn it_takes_stairs_up_and_down_at_its_pace_with_its_feet_on_them() {
    for seed in 0..120 {
        let (rng, mut lab) = (&mut Rng::with_seed(seed), Lab::earth());
        let (rise, tread) = (
            between(rng, 0.01, 0.295) * if rng.bool() { 1.0 } else { -1.0 },
            between(rng, 0.35, 1.0),
        );
        let (shape, walk) = (rng.choice(figures()).unwrap(), between(rng, 0.5, 9.0));
        land(&mut lab, &stairs(rise, tread));
        let (hero, steps) = (spawn(&mut lab, shape, [0.0, 0.0], walk), (12.0 / walk / DT) as usize);
        for step in 0..steps {
            lab.run(1);
            assert!(
                ground(&lab, hero).is_some(),
                "seed {seed}, step {step}: {rise} m at {walk} m/s"
            );
        }
        // Its pace is along the ground, which is longer round the edges, and it starts in the air. A stride
        // on to a step is at least 1 cm.
        let (expected, lag) = (
            walk * (steps as f32 * DT) - walk * (walk - 1.0).max(0.0) / 120.0,
            4.0 * rise.abs() + 2.0 * walk * DT,
        );
        let end = lab.position(hero);
        assert!(
            (-0.08..lag).contains(&(expected - end.x)) && (end.y - 0.9 - 8.0 * rise).abs() < 0.005,
            "seed {seed}: {end}, {rise} m at {walk} m/s"
        );
    }
}

#[test]
fn a_high_step_or_a_steep_slope_is_a_wall_at_any_speed() {
    for seed in 0..60 {
        let (rng, mut lab) = (&mut Rng::with_seed(seed), Lab::earth());
        let top = if rng.bool() {
            (2.0, between(rng, 0.32, 0.6))
        } else {
            (2.0 + 9.0 / between(rng, 0.85, 1.5).tan(), 9.0)
        };
        let wall = land(&mut lab, &[(-9.0, 0.0), (2.0, 0.0), top, (30.0, top.1)]);
        let hero =
            spawn(&mut lab, rng.choice(figures()).unwrap(), [0.0, 0.0], between(rng, 1.0, 9.0));
        for _ in 0..180 {
            lab.run(1);
            assert!(lab.position(hero).y < 0.9 + 0.3, "seed {seed}");
        }
        assert_near(lab.position(hero).y, 0.9, 0.02);
        let walls = lab.get::<Character>(hero).walls().map(|wall| wall.map(|wall| wall.body));
        assert!(
            ground(&lab, hero).is_some() && walls == [None, Some(wall)],
            "seed {seed}: {walls:?}"
        );
    }
}

#[test]
fn it_follows_rough_hills_at_its_pace() {
    for seed in 0..60 {
        let (rng, mut lab) = (&mut Rng::with_seed(seed), Lab::earth());
        let mut points = vec![(-9.0, 0.0), (1.0, 0.0)];
        for _ in 0..200 {
            let way = Vec2::from_angle(between(rng, -0.75, 0.75)) * between(rng, 0.05, 2.0);
            points.push((Vec2::from(points[points.len() - 1]) + way).into());
        }
        land(&mut lab, &points);
        let walk = between(rng, 1.0, 9.0);
        let (hero, mut way) =
            (spawn(&mut lab, rng.choice(figures()).unwrap(), [0.0, 0.0], walk), 0.0);
        for step in 0..300 {
            let before = lab.position(hero);
            lab.run(1);
            way += lab.position(hero).distance(before);
            assert!(ground(&lab, hero).is_some(), "seed {seed}, step {step}");
        }
        assert!((way / (5.0 * walk) - 1.0).abs() < 0.08, "seed {seed}: {way} m at {walk} m/s");
    }
}

#[test]
fn it_runs_level_off_a_cliff_and_can_jump_only_just_after() {
    for (late, jumps) in [(4, true), (9, false)] {
        let mut lab = Lab::earth();
        land(&mut lab, &[(-9.0, 0.0), (3.0, 0.0)]);
        let hero = hero(&mut lab, [0.0, 0.0], 5.0);
        lab.run(2);
        while ground(&lab, hero).is_some() {
            lab.run(1);
        }
        assert_near(lab.velocity(hero), vec2(5.0, -0.2), 0.2);
        lab.run(late);
        lab.edit::<Character>(hero).jump(6.0);
        lab.run(1);
        assert_eq!(lab.velocity(hero).y > 5.0, jumps);
    }
}

#[test]
fn a_jump_waits_briefly_for_a_landing_which_does_not_slide() {
    // It falls for 27 steps.
    for (asked, jumps) in [(24, true), (15, false)] {
        let mut lab = Lab::earth();
        land(&mut lab, &[(-9.0, -6.0), (9.0, 6.0)]);
        let hero = hero(&mut lab, [0.0, 1.06], 0.0);
        lab.run(asked);
        lab.edit::<Character>(hero).jump(6.0);
        lab.run(35 - asked);
        assert_eq!(lab.velocity(hero).y > 4.0, jumps);
        assert_near(lab.position(hero).x, 0.0, 0.04);
    }
}

#[test]
fn it_stands_on_a_step_or_a_slope_in_a_gale_and_sleeps() {
    for (points, feet) in
        [(stairs(0.25, 1.0), [1.8, 0.2]), (vec![(-9.0, -8.0), (9.0, 8.0)], [0.0, 0.11])]
    {
        let mut lab = Lab::earth();
        land(&mut lab, &points);
        lab.add(
            [0.0, 0.0],
            RigidBody::fixed(),
            Shape::circle(9.0).with_field(Field::wind(Vec2::NEG_X * 3.0)),
        );
        let hero = hero(&mut lab, feet, 0.0);
        lab.run(90);
        assert!(!lab.body(hero).is_awake() && ground(&lab, hero).is_some());
        assert_near(lab.position(hero).x, feet[0], 0.02);
    }
}

#[test]
fn it_rides_belts_and_turning_platforms() {
    let mut lab = Lab::earth();
    lab.add([0.0, -0.5], RigidBody::fixed(), Shape::rect(90.0, 1.0).with_surface_speed(2.0));
    let walker = hero(&mut lab, [0.0, 0.0], -5.0);
    let seesaw =
        lab.add([0.0, 20.0], RigidBody::kinematic().with_spin(-0.25), Shape::rect(12.0, 0.2));
    let rider = hero(&mut lab, [4.0, 20.1], 0.0);
    lab.run(120);
    assert_near(lab.velocity(walker).x, -3.0, 0.01);
    // Its round foot can roll by its radius for each radian.
    let foot = lab.get::<Transform>(seesaw).to_local(lab.position(rider) - Vec2::Y * 0.6);
    assert_near(foot, vec2(4.0, 0.4), 0.3 * 0.5);
    assert_eq!(
        (ground(&lab, rider).unwrap().body, lab.get::<Transform>(rider).angle),
        (seesaw, 0.0)
    );
}

#[test]
fn it_pushes_what_its_legs_can() {
    for (mass, speed) in [(20.0, 2.0), (1000.0, 0.0)] {
        let mut lab = Lab::earth();
        lab.floor();
        let load = lab.resting([2.0, 0.5], block(2.0, 1.0, mass));
        hero(&mut lab, [0.0, 0.0], 2.0);
        lab.run(120);
        assert_near(lab.velocity(load).x, speed, 0.03);
    }
}

#[test]
fn walking_on_a_free_raft_keeps_momentum() {
    let mut lab = Lab::earth();
    lab.add([0.0, -1.0], RigidBody::fixed(), Shape::rect(90.0, 1.0).with_friction(0.0));
    let raft = lab.resting([0.0, -0.25], block(20.0, 0.5, 210.0));
    let hero = hero(&mut lab, [0.0, 0.0], 0.0);
    lab.run(5);
    lab.edit::<Character>(hero).walk = 4.0;
    lab.run(60);
    assert_near(lab.velocity(hero).x, 3.0, 0.01);
    assert_near(lab.velocity(raft).x, -1.0, 0.01);
}

#[test]
fn it_jumps_up_through_a_one_way_platform_and_drops_down_again() {
    for shape in figures() {
        let mut lab = Lab::earth();
        let (floor, ledge) = (
            lab.floor(),
            lab.add([0.0, 2.0], RigidBody::fixed(), Shape::rect(9.0, 0.1).one_way(Vec2::Y)),
        );
        let hero = spawn(&mut lab, shape, [0.0, 0.0], 0.0);
        lab.edit::<Character>(hero).jump(7.0);
        for expected in [ledge, floor, floor] {
            lab.run(150);
            assert_eq!(ground(&lab, hero).unwrap().body, expected);
            lab.edit::<Character>(hero).drop_through();
        }
        assert_near(lab.position(hero).y, 0.9, 0.005);
    }
}

#[test]
fn a_winch_or_a_jet_lifts_it_however_gently() {
    for winch in [true, false] {
        let mut lab = Lab::earth();
        lab.floor();
        let hero = hero(&mut lab, [0.0, 0.0], 0.0);
        lab.run(5);
        if winch {
            lab.world.spawn((RopeAnchors::hook(Vec2::Y * 9.0, hero).with_reel(-0.5),));
        }
        for _ in 0..60 {
            lab.edit::<RigidBody>(hero)
                .apply_force(Vec2::Y * if winch { 0.0 } else { 70.0 * (G + 1.0) });
            lab.run(1);
        }
        assert_near(lab.position(hero).y, 1.4, 0.02);
        assert_eq!(ground(&lab, hero), None);
    }
}

#[test]
fn it_follows_gravity_sideways_and_round_a_planet() {
    let mut lab = Lab::new(Settings::default().with_gravity(Vec2::X * G));
    lab.wall([1.5, 0.0], 1.0, 90.0);
    let hero = hero(&mut lab, [0.0, -0.9], 3.0);
    lab.run(60);
    assert_near(lab.velocity(hero), Vec2::Y * 3.0, 0.01);
    assert_near(lab.position(hero).x, 0.1, 0.005);

    let mut lab = Lab::space();
    lab.add([0.0, 0.0], RigidBody::fixed(), Shape::circle(5.0));
    let hero = spawn(&mut lab, figures()[0].clone(), [0.0, 5.0], 3.0);
    for _ in 0..600 {
        let up = lab.position(hero).normalize();
        lab.edit::<Character>(hero).up = Some(up);
        lab.edit::<RigidBody>(hero).apply_force(up * -70.0 * G);
        lab.run(1);
        assert_near(lab.position(hero).length(), 5.9, 0.01);
    }
    assert_near(lab.position(hero), Vec2::from_angle(-30.0 / 5.9).perp() * 5.9, 0.5);
}

#[test]
fn one_stands_on_anothers_head_and_is_carried() {
    let mut lab = Lab::earth();
    lab.floor();
    let [lower, upper] = [(0.0, 2.0), (1.8, 0.0)]
        .map(|(feet, walk)| spawn(&mut lab, figures()[1].clone(), [0.0, feet], walk));
    lab.run(120);
    assert_near(lab.velocity(upper).x, 2.0, 0.02);
    assert_eq!(ground(&lab, upper).unwrap().body, lower);
}

#[test]
fn a_bad_value_is_reported_and_without_the_component_it_is_a_plain_body() {
    let mut lab = Lab::earth();
    lab.floor();
    let hero = hero(&mut lab, [0.0, 0.0], f32::NAN);
    let faults = lab.gather(5, |events| events.faults());
    assert!(faults.len() == 1 && faults[0].error.field == "walk");
    lab.edit::<Character>(hero).walk = 3.0;
    lab.run(10);
    lab.rebuild();
    lab.run(10);
    assert_near(lab.velocity(hero).x, 3.0, 0.01);
    lab.world.remove_one::<Character>(hero).unwrap();
    lab.edit::<RigidBody>(hero).spin = -1.0;
    lab.run(120);
    assert_near(lab.position(hero).y, 0.3, 0.02);
}

#[test]
fn move_and_slide_climbs_descends_and_stops_at_walls() {
    for (shape, rise) in
        figures().into_iter().flat_map(|shape| [0.25, -0.25, 0.4].map(|rise| (shape.clone(), rise)))
    {
        let mut lab = Lab::earth();
        let level = land(&mut lab, &stairs(rise, 0.5));
        let (queries, mut at) = (lab.sim.queries(&lab.world), vec2(0.0, 0.8));
        for _ in 0..150 {
            let slide = queries
                .move_and_slide(
                    &shape,
                    Transform::new(at, 0.0),
                    vec2(0.06, -0.01),
                    &Character::default(),
                    QueryFilter::default(),
                )
                .unwrap();
            assert_eq!(slide.ground.map(|hit| hit.entity), Some(level), "{rise} at {at}");
            at = slide.position;
        }
        // A round foot goes the longer way round each edge.
        assert_near(
            at,
            if rise < 0.3 { vec2(9.0, 0.905 + 8.0 * rise) } else { vec2(1.695, 0.905) },
            if rise < 0.3 { 0.3 } else { 0.002 },
        );
    }
}

#[test]
fn move_and_slide_rests_on_ground_and_slides_down_a_wall() {
    for (slope, slides) in [(0.7_f32, false), (1.1, true)] {
        let mut lab = Lab::earth();
        land(&mut lab, &[(-9.0, -9.0 * slope.tan()), (9.0, 9.0 * slope.tan())]);
        let (queries, start) = (lab.sim.queries(&lab.world), Transform::at(0.0, 1.0));
        let slide = queries
            .move_and_slide(
                &Shape::circle(0.3),
                start,
                Vec2::NEG_Y * 2.0,
                &Character::default(),
                QueryFilter::default(),
            )
            .unwrap();
        assert_eq!(
            (slide.position.x < -0.1, slide.ground.is_none(), slide.hits.len()),
            (slides, slides, 1)
        );
        assert_near(slide.position.dot(Vec2::from_angle(slope).perp()), 0.305, 0.001);
    }
}

#[test]
fn it_does_not_wedge_itself_under_a_sloping_roof_or_at_the_foot_of_a_slope() {
    for (figure, (slope, lean)) in figures().into_iter().flat_map(|figure| {
        [(0.0, 0.3), (0.0, 1.2), (0.7, 1.2), (-0.6, 0.0)].map(|angles| (figure.clone(), angles))
    }) {
        let mut lab = Lab::earth();
        let way = Vec2::from_angle(slope);
        land(&mut lab, &[(way * -20.0).into(), (way * 20.0).into()]);
        // It stands on the ground 8 m ahead, and leans back over the walker.
        let side = Vec2::from_angle(lean).perp();
        let foot = way * 8.0;
        let roof = Shape::polygon([
            foot,
            foot + Vec2::X * 9.0,
            foot + side * 6.0 + Vec2::X * 9.0,
            foot + side * 6.0,
        ]);
        lab.add([0.0, 0.0], RigidBody::fixed(), roof);
        let hero = spawn(&mut lab, figure.clone(), [0.0, 0.3], 5.0);
        for _ in 0..240 {
            lab.step();
            let (at, others) = (lab.get::<Transform>(hero), QueryFilter::default().excluding(hero));
            let near = lab.sim.stepped_queries().near(&figure, at, 0.0, others).unwrap();
            assert!(near.iter().all(|hit| hit.distance > -0.01), "{slope} {lean}: {near:?}");
        }
        assert!(lab.get::<RigidBody>(hero).velocity.length() < 0.05, "{slope} {lean}");
        let stop = lab.get::<Transform>(hero).position;
        lab.edit::<Character>(hero).walk = -5.0;
        (0..30).for_each(|_| _ = lab.step());
        assert!(
            stop.x > 1.0 && lab.get::<Transform>(hero).position.distance(stop) > 2.0,
            "{slope} {lean}"
        );
    }
}
