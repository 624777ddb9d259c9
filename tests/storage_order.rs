//! Results depend on the physics components alone, and not on where hecs stores an entity.

#[path = "snapshots/battle.rs"]
#[allow(dead_code)]
mod battle;
mod common;

use battle::Game;
use common::*;
use fastrand::Rng;
use limpet2d::hecs::Component;
use limpet2d::prelude::*;

#[derive(Clone)]
struct Sprite;

#[derive(Clone)]
struct Flash;

/// It topples, which magnifies any difference.
fn tower(lab: &mut Lab) -> Vec<Entity> {
    let place = |i: u32| [(i % 3) as f32 * 0.3, 0.5 + i as f32 * 1.1];
    (0..12).map(|i| lab.resting(place(i), Shape::rect(1.0, 1.0))).collect()
}

fn outcome(lab: &mut Lab, bodies: &[Entity]) -> (Vec<Transform>, u64) {
    lab.run(300);
    (bodies.iter().map(|&body| lab.get(body)).collect(), lab.hash())
}

#[test]
fn a_sprite_on_one_peer_keeps_lockstep() {
    let [server, client] = [0, 6].map(|sprites| {
        let mut lab = Lab::earth();
        lab.floor();
        let bodies = tower(&mut lab);
        for &body in bodies.iter().step_by(2).take(sprites) {
            lab.world.insert_one(body, Sprite).unwrap();
        }
        outcome(&mut lab, &bodies)
    });
    assert_eq!(server, client);
}

#[test]
fn a_tag_that_nothing_holds_at_the_snapshot_does_not_change_the_replay() {
    let mut lab = Lab::earth();
    lab.sim.register::<Sprite>();
    lab.floor();
    // This leaves an empty archetype, which a restored world lacks.
    let passing = lab.resting([0.0, 50.0], Shape::rect(1.0, 1.0));
    lab.world.insert_one(passing, Flash).unwrap();
    lab.world.despawn(passing).unwrap();
    let snapshot = lab.sim.snapshot(&lab.world).unwrap();
    let [original, replay] = [(); 2].map(|()| {
        let bodies = tower(&mut lab);
        for pair in bodies.chunks(2) {
            lab.world.insert_one(pair[0], Sprite).unwrap();
            lab.world.insert_one(pair[1], Flash).unwrap();
        }
        lab.run(1);
        bodies.iter().for_each(|&body| _ = lab.world.remove_one::<Flash>(body));
        let outcome = outcome(&mut lab, &bodies);
        lab.sim.restore(&mut lab.world, &snapshot);
        outcome
    });
    assert_eq!(original, replay);
}

fn by_id(world: &World) -> Vec<Entity> {
    let mut entities: Vec<_> = world.iter().map(|entry| entry.entity()).collect();
    entities.sort_by_key(|entity| entity.id());
    entities
}

/// Several things of each kind in one step, so that there is an order to get wrong.
fn play(lab: &mut Lab, rng: &mut Rng) {
    let first = lab.sim.steps() == 0;
    for _ in 0..if first { 300 } else { 4 } {
        let mut place = || vec2(between(rng, -60.0, 60.0), between(rng, 5.0, 25.0));
        let (from, other) = (place(), place());
        let shot = Projectile::new(heading(rng) * 25.0).with_lifetime(rng.u8(1..5) as f32 / 2.0);
        let shot = match rng.u8(..5) {
            0 => shot.ricochet(0.8),
            1 => shot.pierce(0.7),
            2 => shot.stick(),
            3 => shot.with_radius(0.3).intercepting(),
            _ => shot,
        };
        lab.shoot(from, shot);
        let mut mine = MineState::default().with_arm_delay(0.3).with_trigger_radius(0.3);
        [mine.solid, mine.chain, mine.shootable] = [(); 3].map(|()| rng.u8(..4) == 0);
        lab.throw(other, heading(rng) * 10.0, mine);
    }
    for _ in 0..if first { 20 } else { 0 } {
        let at = vec2(between(rng, -60.0, 60.0), between(rng, 6.0, 12.0));
        let [a, b] = [2.0, 3.0].map(|x| lab.resting(at + Vec2::X * x, ball(0.3, 1.0)));
        lab.wall(at + vec2(0.5, -0.7), 0.2, 0.2);
        lab.world.spawn((RopeAnchors::hook(at, a).with_break_force(between(rng, 20.0, 200.0)),));
        lab.world.spawn((Joint::distance(a, b).with_break_force(between(rng, 10.0, 100.0)),));
    }
    let entities = by_id(&lab.world);
    for _ in 0..8 {
        let (entity, world) = (entities[rng.usize(1..entities.len())], &mut lab.world);
        match rng.u8(..8) {
            0 => _ = world.despawn(entity),
            1 => _ = world.query_one_mut::<&mut MineState>(entity).map(MineState::release),
            2 => _ = world.query_one_mut::<&mut MineState>(entity).map(MineState::detonate),
            3 => _ = world.query_one_mut::<&mut RopeAnchors>(entity).map(RopeAnchors::cut),
            4 => _ = world.query_one_mut::<&mut Transform>(entity).map(|at| at.position.y += 1.0),
            5 => _ = world.query_one_mut::<&mut RigidBody>(entity).map(|body| body.spin = 5.0),
            6 => {
                _ = world.query_one_mut::<&mut Collider>(entity).map(|c| *c = Collider::circle(0.4))
            }
            _ => _ = world.query_one_mut::<&mut Projectile>(entity).map(|shot| shot.mass = -1.0),
        }
    }
}

fn decorate(world: &mut World, rng: &mut Rng) {
    fn toggle<T: Component>(world: &mut World, entity: Entity, component: T) {
        if world.remove_one::<T>(entity).is_err() {
            world.insert_one(entity, component).unwrap();
        }
    }
    // At times nothing moves, so that the step's caches come into use.
    let share = [0.0, 0.0, 0.01, 0.5][rng.usize(..4)];
    for entity in by_id(world) {
        match (rng.f32() < share).then(|| rng.u8(..3)) {
            Some(0) => toggle(world, entity, Sprite),
            Some(1) => toggle(world, entity, Flash),
            Some(_) => toggle(world, entity, String::from("label")),
            None => {}
        }
    }
}

fn compare(seeds: std::ops::Range<u64>) {
    for seed in seeds {
        let [mut server, mut client] = [1, 1 + seed as usize % 3].map(|threads| {
            let Game { world, sim } = Game::battle(threads);
            (Lab { world, sim }, Rng::with_seed(seed))
        });
        let mut rng = Rng::with_seed(!seed);
        // Cleanup then meets another order than the rest of the step did.
        let mut late = rng.fork();
        client.0.sim.add_system(Stage::BeforeCleanup, "decorate", move |context| {
            decorate(context.world, &mut late);
        });
        let mut unseen = vec![
            "[Hit",
            "[Intercept",
            "Expired",
            "[Fired",
            "Stuck",
            "Released",
            "Triggered",
            "BlastHit",
            "Wrapped",
            "Overloaded",
            "began: false",
            "entered: false",
            "[Fault",
        ];
        for step in 0..120 {
            [&mut server, &mut client].into_iter().for_each(|(lab, rng)| play(lab, rng));
            decorate(&mut client.0.world, &mut rng);
            let [expected, found] = [&mut server, &mut client].map(|(lab, _)| describe(lab.step()));
            for (expected, found) in expected.lines().zip(found.lines()) {
                assert_eq!(found, expected, "seed {seed}, step {step}");
            }
            assert_eq!(client.0.hash(), server.0.hash(), "seed {seed}, step {step}");
            unseen.retain(|kind| !expected.contains(kind));
        }
        assert!(unseen.is_empty(), "seed {seed} has no {unseen:?}");
    }
}

#[test]
fn cosmetic_components_change_no_hash_and_no_event_of_a_battle() {
    compare(0..3);
}

#[test]
#[ignore = "the long run; use --release"]
fn they_change_none_for_many_seeds() {
    compare(3..100);
}
