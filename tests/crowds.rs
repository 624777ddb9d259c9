//! Crowds take quicker paths than a few things do, and must end up with the very same results.

mod common;

use common::*;
use fastrand::Rng;
use limpet2d::prelude::*;
use limpet2d::{Ballistics, Field, SimdLevel};

fn spot(rng: &mut Rng) -> Vec2 {
    vec2(rng.f32(), rng.f32()) * 80.0
}

/// Obstacles of every kind that nothing can push, so that no shot affects another.
fn field(rng: &mut Rng) -> Lab {
    let mut lab = Lab::earth();
    for i in 0..200 {
        let body = match i % 4 {
            0 => RigidBody::kinematic()
                .with_spin(between(rng, -9.0, 9.0))
                .with_velocity(heading(rng) * 5.0),
            _ => RigidBody::fixed(),
        };
        let shape = match i % 9 {
            0 => Shape::circle(0.7),
            1 => Shape::polygon([vec2(0.0, 0.0), vec2(2.0, 0.0), vec2(0.5, 1.5)]),
            2 => Shape::circle(1.5).sensor(),
            3 => Shape::rect(3.0, 0.1).one_way(Vec2::Y),
            4 => Shape::rect(2.0, 1.0).with_filter(Filter::new(2, 1)),
            _ => Shape::rect(between(rng, 1.0, 4.0), 0.05).with_angle(rng.f32() * 3.0),
        };
        lab.add(spot(rng), body, shape);
    }
    lab
}

/// Runs a crowd of `count`, and then groups too small for lanes or a grid. `spawn` makes one from a
/// seed, and `story` tells what has just happened to it.
fn compare(
    count: u64,
    steps: usize,
    zones: &[Shape],
    spawn: fn(&mut Lab, &mut Rng) -> Entity,
    story: fn(&Lab, Entity) -> String,
) -> String {
    let run = |seeds: &[u64], watched: usize| {
        let mut lab = field(&mut Rng::with_seed(0));
        zones.iter().for_each(|zone| _ = lab.add([40.0, 40.0], RigidBody::fixed(), zone.clone()));
        let entities: Vec<_> =
            seeds.iter().map(|&seed| spawn(&mut lab, &mut Rng::with_seed(seed))).collect();
        let mut stories = vec![String::new(); watched];
        for _ in 0..steps {
            lab.run(1);
            for (text, &entity) in stories.iter_mut().zip(&entities) {
                let state =
                    lab.world.get::<&Transform>(entity).ok().map(|at| (*at, lab.velocity(entity)));
                *text += &format!("{state:?} {}\n", story(&lab, entity));
            }
        }
        stories
    };
    let seeds: Vec<u64> = (1..=count).collect();
    let crowd = run(&seeds, 280);
    for (seeds, crowd) in seeds.chunks(7).zip(crowd.chunks(7)) {
        assert_eq!(run(seeds, 7), crowd, "seeds {seeds:?}");
    }
    crowd.concat()
}

#[test]
fn projectiles_fly_as_each_would_alone() {
    let spawn = |lab: &mut Lab, rng: &mut Rng| {
        let shot = Projectile::new(heading(rng) * between(rng, 5.0, 150.0));
        let shot = match rng.u8(..12) {
            0 => shot,
            1 => shot.stick(),
            2 => shot.pierce(0.8),
            3 => shot.ricochet(0.0),
            4 => shot.ricochet(0.9).with_radius(0.0),
            5 => shot.ricochet(0.9).with_drag(0.01).with_lifetime(0.21),
            6 => shot.ricochet(1.0).with_max_hits(2).with_filter(Filter::new(1, 1)),
            7 => shot.ricochet(0.5).with_gravity_scale(8.0),
            _ => shot.ricochet(0.9).with_gravity_scale(f32::from(rng.u8(..2))),
        };
        let shot = lab.shoot(spot(rng), shot);
        if rng.u8(..10) == 0 {
            let own =
                Ballistics::default().with_acceleration(heading(rng) * 9.0).with_friction(0.3);
            lab.world.insert_one(shot, own).unwrap();
        }
        shot
    };
    let story = |lab: &Lab, entity| {
        let hits = lab.sim.events().hits().filter(|hit| hit.projectile == entity);
        hits.map(|hit| {
            format!(
                "hit {:?}",
                (
                    hit.body,
                    hit.point + 0.0,
                    hit.normal + 0.0,
                    hit.impulse + 0.0,
                    hit.time,
                    hit.shape.local + 0.0
                )
            )
        })
        .collect()
    };
    let weather = [
        Shape::rect(70.0, 60.0).with_field(Field::wind(vec2(6.0, 2.0))),
        Shape::rect(90.0, 30.0)
            .with_offset(Vec2::Y * -25.0)
            .with_field(Field::water(1.0, 2.0).with_flow(Vec2::X)),
        Shape::circle(9.0).with_field(Field::wind(Vec2::Y * 90.0)),
    ];
    for zones in [&[], &weather[..1], &weather[..]] {
        assert!(compare(3000, 30, zones, spawn, story).matches("hit").count() > 200);
    }
}

#[test]
fn mines_stick_ride_and_trigger_as_each_would_alone() {
    let spawn = |lab: &mut Lab, rng: &mut Rng| {
        let mine = MineState::default().with_arm_delay(rng.f32() * 0.5).with_fuse(rng.f32() * 0.1);
        let mine = mine.with_trigger_radius(between(rng, 1.0, 2.5)).with_team(rng.u32(..2));
        lab.throw(spot(rng), heading(rng) * 40.0, mine)
    };
    let story = |lab: &Lab, entity| {
        let events = lab.sim.events().mines().iter().filter(|event| event.mine == entity);
        events.map(|event| format!("{:?}", (event.kind, event.body, event.position))).collect()
    };
    let stories = compare(2000, 100, &[], spawn, story);
    assert!(stories.matches("Armed").count() > 100 && stories.matches("Detonated").count() > 20);
}

#[test]
fn a_bad_value_in_a_crowd_is_reported_and_harms_no_other() {
    type Spoil = fn(&mut Transform, &mut Projectile, &mut MineState);
    let spoilers: [Spoil; 14] = [
        |at, _, _| at.position.x = f32::NAN,
        |at, _, _| at.angle = f32::INFINITY,
        |_, shot, _| shot.velocity.y = 2e9,
        |_, shot, _| shot.radius = -0.1,
        |_, shot, _| shot.mass = f32::NAN,
        |_, shot, _| shot.gravity_scale = f32::NAN,
        |_, shot, _| shot.lifetime = f32::NAN,
        |_, shot, _| shot.max_hits = 0,
        |_, shot, _| *shot = shot.clone().ricochet(1.5),
        |_, _, mine| mine.arm_delay = f32::NAN,
        |_, _, mine| mine.trigger_radius = -1.0,
        |_, _, mine| mine.fuse = -1.0,
        |_, _, mine| mine.blast_radius = f32::INFINITY,
        |_, _, mine| mine.blast_impulse = f32::NAN,
    ];
    let [clean, spoilt] = [0, spoilers.len()].map(|count| {
        let rng = &mut Rng::with_seed(4);
        let mut lab = field(rng);
        let mines: Vec<_> = (0..2000)
            .map(|_| lab.throw(spot(rng), heading(rng) * 40.0, MineState::default()))
            .collect();
        for (spoil, &mine) in spoilers[..count].iter().zip(&mines) {
            let (at, shot, state) = lab
                .world
                .query_one_mut::<(&mut Transform, &mut Projectile, &mut MineState)>(mine)
                .unwrap();
            spoil(at, shot, state);
        }
        let faults = lab.gather(20, |events| events.faults());
        assert!(faults.iter().map(|fault| fault.entity).eq(mines[..count].iter().copied()));
        mines[spoilers.len()..].iter().map(|&mine| lab.position(mine)).collect::<Vec<_>>()
    });
    assert_eq!(clean, spoilt);
}

#[test]
fn a_crowd_of_ricochets_on_loose_bodies_keeps_momentum_and_adds_no_energy() {
    let (mut lab, rng) = (Lab::space(), &mut Rng::with_seed(8));
    let place = |i: u16| vec2(f32::from(i % 10), f32::from(i / 10)) * 8.0;
    let discs: Vec<_> = (0..100).map(|i| lab.resting(place(i), ball(1.0, 2.0))).collect();
    let shots: Vec<_> = (0..4000)
        .map(|i| {
            let (aim, from) = (heading(rng) * 0.9, heading(rng) * between(rng, 1.5, 3.0));
            let shot = Projectile::new((aim - from) * 40.0).with_mass(0.02).ricochet(1.0);
            lab.shoot(place(i % 100) + from, shot)
        })
        .collect();
    let totals = |lab: &Lab| {
        let things =
            discs.iter().map(|disc| (disc, 2.0)).chain(shots.iter().map(|shot| (shot, 0.02)));
        things.fold((Vec2::ZERO, 0.0), |(momentum, energy), (&thing, mass)| {
            let velocity = lab.velocity(thing);
            (momentum + velocity * mass, energy + f64::from(velocity.length_squared() * mass) / 2.0)
        })
    };
    let before = totals(&lab);
    assert!(lab.hits(3).len() >= 3900);
    let after = totals(&lab);
    assert_near(after.0, before.0, 0.01);
    assert!((0.99..1.000_01).contains(&(after.1 / before.1)), "{after:?} from {before:?}");
}

#[test]
fn bodies_that_each_lie_alone_sleep_and_wake_one_by_one() {
    let mut lab = Lab::earth();
    lab.wall([600.0, -0.5], 1300.0, 1.0);
    let boxes: Vec<_> =
        (0..600).map(|i| lab.resting([i as f32 * 2.0, 0.5], block(1.0, 1.0, 1.0))).collect();
    let awake = |lab: &Lab| -> Vec<_> {
        boxes.iter().copied().filter(|&body| lab.body(body).is_awake()).collect()
    };
    for _ in 0..60 {
        lab.edit::<RigidBody>(boxes[550]).velocity.x = 0.5;
        lab.run(1);
    }
    assert_eq!(awake(&lab), [boxes[550]]);
    lab.run(60);
    lab.edit::<RigidBody>(boxes[7]).velocity.y = 3.0;
    lab.run(2);
    assert_eq!(awake(&lab), [boxes[7]]);
}

/// Loading a file drops what ropes and mines remember of their surroundings.
#[test]
fn ropes_that_remember_nothing_swing_the_same() {
    let [mut steady, mut forgetful] = [(); 2].map(|()| {
        let (mut lab, rng) = (Lab::earth(), &mut Rng::with_seed(5));
        for i in 0..40 {
            let hook = vec2(i as f32 * 12.0, 0.0);
            for _ in 0..4 {
                let peg = Shape::rect(0.3, 0.2).with_angle(rng.f32() * 3.0);
                lab.add(
                    hook + vec2(between(rng, -2.5, 2.5), between(rng, -3.5, -0.5)),
                    RigidBody::fixed(),
                    peg,
                );
            }
            let bob = lab.resting(hook + vec2(between(rng, 3.0, 5.0), 0.0), ball(0.2, 5.0));
            let rope =
                if i % 2 == 0 { RopeAnchors::new(hook, bob) } else { RopeAnchors::new(bob, hook) };
            lab.world.spawn((rope,));
        }
        lab.add(
            [-20.0, -1.5],
            RigidBody::kinematic().with_velocity(vec2(12.0, 0.0)),
            Shape::rect(0.2, 0.2),
        );
        lab
    });
    let mut wraps = 0;
    for step in 0..300 {
        for lab in [&mut steady, &mut forgetful] {
            if step % 50 == 49 {
                let body = if step % 100 == 49 { RigidBody::fixed() } else { RigidBody::dynamic() };
                lab.add([step as f32 * 1.2 + 1.5, -2.0], body, Shape::rect(0.2, 0.2));
            }
            lab.run(1);
        }
        assert_eq!(steady.sim.events().ropes(), forgetful.sim.events().ropes(), "step {step}");
        assert_eq!(
            steady.sim.hash(&steady.world),
            forgetful.sim.hash(&forgetful.world),
            "step {step}"
        );
        wraps += steady.sim.events().ropes().len();
        let file = forgetful.sim.save(&forgetful.world).unwrap();
        forgetful.sim.load(&mut forgetful.world, &file).unwrap();
    }
    assert!(wraps > 150, "{wraps}");
}

#[test]
fn a_crowd_among_loose_bodies_is_the_same_on_any_threads_and_simd_level_and_after_a_reload() {
    let runs = [
        (SimdLevel::Baseline, 1),
        (SimdLevel::Sse4, 2),
        (SimdLevel::Avx2, 3),
        (SimdLevel::Best, 7),
    ];
    let [first, others @ ..] = runs.map(|(simd, threads)| {
        let rng = &mut Rng::with_seed(6);
        let mut lab = field(rng);
        lab.sim.set_settings(Settings::default().with_gravity(Vec2::ZERO).with_simd(simd)).unwrap();
        lab.sim.set_threads(Threads::new(threads).unwrap());
        let bodies: Vec<_> = (0..300)
            .map(|_| lab.moving(spot(rng), heading(rng) * 3.0, block(1.0, 0.6, 2.0)))
            .collect();
        for _ in 0..1500 {
            lab.shoot(
                spot(rng),
                Projectile::new(heading(rng) * 90.0).ricochet(0.9).with_max_hits(5),
            );
            lab.throw(spot(rng), heading(rng) * 30.0, MineState::default().with_arm_delay(0.1));
        }
        let mut hits = Vec::new();
        for &body in &bodies[..40] {
            hits.extend(lab.hits(1));
            lab.world.despawn(body).unwrap();
            if threads == 3 {
                let file = lab.sim.save(&lab.world).unwrap();
                lab.sim.load(&mut lab.world, &file).unwrap();
            }
        }
        (lab.sim.hash(&lab.world), hits)
    });
    assert!(first.1.len() > 2000 && others.iter().all(|other| *other == first));
}

/// `count` balls within 5 cm of one spot, 3 m over a floor, which are thrown apart at 2 m/s.
fn burst_of_balls(count: u32) -> (Lab, Vec<Entity>) {
    let mut lab = Lab::earth();
    lab.floor();
    let ball = |index| {
        let way = Vec2::from_angle(index as f32);
        lab.moving(vec2(0.0, 3.0) + way * 0.05, way * 2.0, Shape::circle(0.1))
    };
    let balls = (0..count).map(ball).collect();
    (lab, balls)
}

#[test]
fn too_many_bodies_in_one_spot_are_reported_and_harm_nothing_else() {
    let (mut lab, balls) = burst_of_balls(1500);
    let bystander = lab.resting([50.0, 0.5], Shape::rect(1.0, 1.0));
    lab.sim.step(&mut lab.world);
    let faults = lab.sim.events().faults();
    assert!(faults.len() > 1500 - 513 && faults.iter().all(|fault| balls.contains(&fault.entity)));
    assert!(faults[0].to_string().contains("512"), "{}", faults[0]);
    (0..70).for_each(|_| lab.sim.step(&mut lab.world));
    let height = |body| lab.world.get::<&Transform>(body).unwrap().position.y;
    assert!(balls.iter().all(|&ball| height(ball) > 0.0));
    assert!((height(bystander) - 0.5).abs() < 0.005);

    let (mut lab, _) = burst_of_balls(400);
    lab.sim.step(&mut lab.world);
    assert!(lab.sim.events().faults().is_empty());
}
