//! Projectiles against closed forms and conservation laws.

mod common;

use common::*;
use fastrand::Rng;
use limpet2d::SpentCause;
use limpet2d::prelude::*;

fn shot(x: f32, y: f32) -> Projectile {
    Projectile::new(vec2(x, y))
}

#[test]
fn a_thin_wall_is_hit_on_its_surface_at_the_right_time() {
    for (speed, radius, approach) in
        [(10.0, 0.02, 0.0), (1e5, 0.02, 0.0), (1e5, 0.0, 0.0), (60.0, 0.02, 300.0)]
    {
        let mut lab = Lab::space();
        let wall = lab.add(
            [5.0, 0.0],
            RigidBody::kinematic().with_velocity(Vec2::NEG_X * approach),
            Shape::rect(0.01, 1000.0),
        );
        let bullet = lab.shoot([0.0, 0.0], shot(speed, 0.0).with_radius(radius));
        let [hit] = lab.hits(60)[..] else { panic!() };
        let time = (4.995 - radius) / (speed + approach);
        assert!((hit.projectile, hit.body) == (bullet, wall) && !lab.world.contains(bullet));
        assert_near(hit.point, Vec2::X * (4.995 - approach * time), 1e-3);
        assert_near(hit.time as f32 / time, 1.0, 2e-4);
        assert_near(hit.impulse.x / (0.01 * (speed + approach)), 1.0, 1e-4);
    }
}

#[test]
fn a_spinning_blade_strikes_a_projectile_at_rest() {
    let mut lab = Lab::space();
    lab.add([0.0, 0.0], RigidBody::kinematic().with_spin(30.0), Shape::rect(4.0, 0.02));
    lab.shoot(Vec2::from_angle(0.25) * 1.5, shot(0.0, 0.0));
    assert_near(lab.hits(1)[0].time as f32, (0.25 - (0.03_f32 / 1.5).asin()) / 30.0, 1e-6);
}

#[test]
fn ricochets_lose_no_time() {
    let mut lab = Lab::space();
    [-0.5, 0.5].into_iter().for_each(|x| _ = lab.wall([x, 0.0], 0.02, 4.0));
    let bullet = lab.shoot([0.0, 0.0], shot(600.0, 0.0).ricochet(1.0));
    assert_eq!(lab.hits(6).len(), 64);
    assert_near(lab.position(bullet), vec2(-0.16, 0.0), 1e-3);
}

/// There are enough of them for the grid and the threads to be used.
#[test]
fn nothing_escapes_a_sharp_cage_whether_it_is_still_or_moving() {
    let cages = [
        RigidBody::fixed(),
        RigidBody::kinematic().with_velocity(vec2(30.0, 7.0)),
        RigidBody::kinematic().with_spin(0.5),
    ];
    for (cage, speed) in cages.into_iter().flat_map(|cage| [(cage.clone(), 40.0), (cage, 20_000.0)])
    {
        let (mut lab, rng) = (Lab::earth(), &mut Rng::with_seed(1));
        let cage = lab.add(
            [0.0, 0.0],
            cage,
            Shape::chain([(0.0, 0.0), (20.0, -1.0), (20.0, 1.0), (0.0, 0.0)].map(Vec2::from)),
        );
        for i in 0..600 {
            let bullet = Projectile::new(heading(rng) * speed).ricochet([1.0, 0.5, 0.0][i % 3]);
            lab.shoot([15.0, 0.0], bullet.with_radius([0.0, 0.02][i % 2]));
        }
        let crushed = lab.gather(60, |events| events.spent()).len();
        let pose = lab.get::<Transform>(cage);
        let places: Vec<_> = lab
            .world
            .query_mut::<(&Transform, &Projectile)>()
            .into_iter()
            .map(|(at, _)| pose.to_local(at.position))
            .collect();
        assert_eq!((crushed, places.len()), (0, 600));
        let escaped =
            places.iter().find(|place| place.x > 20.0001 || place.y.abs() > place.x / 20.0 + 1e-4);
        assert_eq!(escaped, None, "{speed} m/s, in a cage at {pose:?}");
    }
}

#[test]
fn a_volley_on_a_light_body_keeps_momentum_and_adds_no_energy() {
    for (make, seed) in [
        Projectile::stick as fn(Projectile) -> Projectile,
        |shot| shot.ricochet(1.0),
        |shot| shot.pierce(0.2),
    ]
    .into_iter()
    .zip(0..)
    {
        let (mut lab, rng) = (Lab::space(), &mut Rng::with_seed(seed));
        let target = lab.resting([2.0, 0.0], block(1.0, 1.0, 0.05));
        let volley: Vec<_> = (0..200)
            .map(|_| lab.shoot([rng.f32(), between(rng, -0.45, 0.45)], make(shot(300.0, 0.0))))
            .collect();
        lab.run(1);
        let (body, flying) = (
            lab.body(target),
            volley.iter().filter(|&&bullet| lab.get::<Projectile>(bullet).host().is_none()),
        );
        let (mut momentum, mut energy) = (
            body.velocity * body.mass(),
            body.mass() * body.velocity.length_squared() + 0.05 / 6.0 * body.spin.powi(2),
        );
        for velocity in flying.map(|&bullet| lab.velocity(bullet)) {
            (momentum, energy) =
                (momentum + velocity * 0.01, energy + 0.01 * velocity.length_squared());
        }
        assert_near(momentum, vec2(600.0, 0.0), 0.1);
        assert!(energy <= 2.0 * 300.0 * 300.0 * 1.0001, "{energy}");
    }
}

#[test]
fn one_that_is_crushed_is_reported() {
    let mut lab = Lab::space();
    lab.wall([0.0, 0.0], 0.01, 4.0);
    lab.add(
        [1.0, 0.0],
        RigidBody::kinematic().with_velocity(vec2(-5.0, 0.0)),
        Shape::rect(0.01, 4.0),
    );
    lab.shoot([0.5, 0.0], shot(1.0, 0.0).ricochet(0.5));
    let [spent] = lab.gather(30, |events| events.spent())[..] else { panic!() };
    assert_eq!(spent.cause, SpentCause::Crushed);
    assert_near(spent.position, vec2(0.025, 0.0), 0.03);
}

#[test]
fn piercing_reports_each_body_once_per_passage() {
    for speed in [3.0, 500.0] {
        let mut lab = Lab::space();
        let two_parts =
            Collider::new([-0.2, 0.2].map(|x| Shape::rect(0.4, 2.0).with_offset(Vec2::X * x)));
        let planks = [1.0, 3.0].map(|x| {
            lab.world.spawn((Transform::at(x, 0.0), RigidBody::fixed(), two_parts.clone()))
        });
        let bullet = lab.shoot([0.0, 0.0], shot(speed, 0.0).pierce(0.5));
        assert!(lab.hits(300).iter().map(|hit| hit.body).eq(planks));
        assert_near(lab.velocity(bullet).x, speed / 4.0, 1e-3);
    }
}

#[test]
fn a_stuck_one_rides_its_host_until_that_goes() {
    let mut lab = Lab::space();
    let lift =
        lab.add([5.0, 0.0], RigidBody::kinematic().with_velocity(Vec2::Y), Shape::rect(1.0, 4.0));
    let arrow = lab.shoot([0.0, 0.0], shot(600.0, 0.0).stick());
    lab.run(60);
    assert_near(lab.position(arrow), vec2(4.48, 1.0 - 4.48 / 600.0), 1e-3);
    lab.world.despawn(lift).unwrap();
    lab.run(1);
    assert_eq!((lab.get::<Projectile>(arrow).host(), lab.velocity(arrow)), (None, Vec2::Y));
}

#[test]
fn starts_owners_filters_and_one_way_shapes_decide_the_first_hit() {
    let first_hit = |from: f32, make: &dyn Fn(Entity) -> Projectile| {
        let mut lab = Lab::space();
        let gunner = lab.wall([0.0, 0.0], 1.0, 1.0);
        lab.add([2.0, 0.0], RigidBody::fixed(), Shape::rect(1.0, 1.0).one_way(Vec2::X));
        lab.add(
            [4.0, 0.0],
            RigidBody::fixed(),
            Shape::rect(1.0, 1.0).with_filter(Filter::new(2, u32::MAX)),
        );
        lab.shoot([from, 0.0], make(gunner));
        lab.hits(1).first().map(|hit| (hit.body.id(), hit.time == 0.0))
    };
    assert_eq!(first_hit(0.0, &|_| shot(600.0, 0.0)), Some((0, true)));
    assert_eq!(first_hit(0.0, &|gunner| shot(600.0, 0.0).with_owner(gunner)), Some((2, false)));
    assert_eq!(first_hit(0.5195, &|_| shot(600.0, 0.0).with_filter(Filter::new(1, 1))), None);
    assert_eq!(first_hit(3.0, &|_| shot(-600.0, 0.0)), Some((1, false)));
}

#[test]
fn sensors_are_met_only_on_the_path_really_flown() {
    let mut lab = Lab::space();
    let [near, _behind] =
        [2.0, 6.0].map(|x| lab.add([x, 0.0], RigidBody::fixed(), Shape::rect(0.05, 4.0).sensor()));
    lab.wall([4.0, 0.0], 0.1, 4.0);
    lab.shoot([0.0, 0.0], shot(600.0, 0.0).ricochet(1.0));
    let crossings = lab.gather(2, |events| events.sensors());
    assert!(
        crossings
            .iter()
            .map(|event| (event.sensor, event.entered))
            .eq([true, false, true, false].map(|entered| (near, entered)))
    );
}

#[test]
fn only_the_earliest_meeting_of_an_interceptor_counts() {
    let mut lab = Lab::space();
    let a = lab.shoot([-5.0, 0.0], shot(600.0, 0.0).intercepting());
    let late = lab.shoot([2.0, -7.0], shot(0.0, 600.0).intercepting());
    let b = lab.shoot([0.0, -5.0], shot(0.0, 600.0).intercepting());
    let aloof = lab.shoot([-2.0, -3.0], shot(0.0, 600.0));
    let [meeting] = lab.gather(2, |events| events.intercepts())[..] else { panic!() };
    assert_eq!((meeting.a, meeting.b), (a, b));
    assert_near(meeting.time as f32 * 600.0, 5.0 - 0.04 / 2.0_f32.sqrt(), 1e-4);
    assert_eq!(
        [a, b, late, aloof].map(|bullet| lab.world.contains(bullet)),
        [false, false, true, true]
    );
}

#[test]
fn gravity_drag_lifetime_and_the_hit_limit() {
    let mut lab = Lab::earth();
    [-1.0, 1.0].into_iter().for_each(|x| _ = lab.wall([x, -50.0], 0.1, 40.0));
    let lob = lab.shoot([0.0, 0.0], shot(30.0, 20.0));
    let dragged = lab.shoot([0.0, 9.0], shot(300.0, 0.0).with_drag(0.01).with_gravity_scale(0.0));
    let brief = lab.shoot([0.0, 5.0], shot(1.0, 0.0).with_lifetime(30.0 * DT));
    lab.shoot([0.0, -50.0], shot(100.0, 0.0).ricochet(1.0).with_max_hits(3));
    assert_eq!(lab.hits(29).len(), 3);
    assert_eq!(lab.step().spent()[0].projectile, brief);
    lab.run(30);
    assert_near(lab.position(lob), vec2(30.0, 20.0 - G / 2.0), 1e-3);
    assert_near(lab.velocity(dragged).x, 75.0, 0.01);
    assert_near(lab.position(dragged).x, 4.0_f32.ln() / 0.01, 0.01);
}

#[test]
fn a_dead_bounce_comes_to_rest_without_a_stream_of_hits() {
    let mut lab = Lab::earth();
    lab.floor();
    let pebble = lab.shoot([0.0, 1.0], shot(1.0, 0.0).ricochet(0.5));
    lab.run(180);
    assert_eq!(lab.hits(120), []);
    assert_near(lab.position(pebble), vec2(5.0, 0.02), 1e-3);
}

#[test]
fn a_preview_matches_the_flight_and_changes_nothing() {
    let mut lab = Lab::earth();
    lab.floor();
    lab.run(1);
    lab.wall([6.0, 2.0], 0.2, 4.0);
    let (bullet, before) = (shot(9.0, 3.0).ricochet(0.7).with_drag(0.01), lab.sim.hash(&lab.world));
    let preview = lab.sim.queries(&lab.world).preview(Vec2::Y, &bullet, 2.0).unwrap();
    assert_eq!(lab.sim.hash(&lab.world), before);
    let fired = lab.shoot(Vec2::Y, bullet);
    assert!(
        preview.hits.len() > 1
            && lab
                .hits(120)
                .iter()
                .map(|hit| hit.point)
                .eq(preview.hits.iter().map(|hit| hit.point))
    );
    assert_eq!(preview.path.last(), Some(&lab.position(fired)));
}

#[test]
fn an_emitter_fires_an_even_fan_from_its_body_and_the_population_levels_off() {
    let mut lab = Lab::space();
    let turret = lab.world.spawn((
        Transform::at(3.0, 0.0).with_angle(1.0),
        RigidBody::fixed(),
        Collider::circle(1.0),
    ));
    let emitter = Emitter::new(turret, 150.0, shot(1.0, 0.0).with_lifetime(1.0))
        .with_spread(0.4)
        .with_speed(10.0, 20.0);
    lab.world.spawn((emitter.with_seed(5),));
    assert_eq!(lab.gather(600, |events| events.fired()).len(), 1500);
    let shots: Vec<_> = lab
        .world
        .query_mut::<(Entity, &Projectile)>()
        .into_iter()
        .map(|(entity, shot)| (entity, shot.velocity))
        .collect();
    assert!(
        (148..=151).contains(&shots.len()) && shots.iter().all(|(entity, _)| entity.id() < 160)
    );
    assert!(shots.iter().all(|(_, velocity)| (10.0..=20.0).contains(&velocity.length())
        && (velocity.to_angle() - 1.0).abs() <= 0.2001));
}
