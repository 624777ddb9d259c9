//! A game in which every mechanic is at work, and whose input depends only on its state.

use limpet2d::prelude::*;
use serde::{Deserialize, Serialize};

use crate::common::describe;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Health(pub i32);

#[derive(Clone, Serialize, Deserialize)]
struct Burning;

/// Everything that can be seen of one step.
#[derive(Debug, PartialEq)]
pub struct Record {
    pub events: String,
    hash: u64,
    /// In the order of storage, which a user's systems can depend on.
    entities: Vec<(Entity, Option<Health>)>,
}

pub struct Game {
    pub world: World,
    pub sim: Simulation,
}

/// Spawns, despawns, and moves entities between archetypes.
fn wound(SystemContext { world, events, .. }: SystemContext) {
    for body in
        events.hits().map(|hit| hit.body).chain(events.blast_hits().iter().map(|hit| hit.body))
    {
        let Ok((health, at)) = world.query_one_mut::<(&mut Health, &Transform)>(body) else {
            continue;
        };
        health.0 -= 1;
        let at = *at;
        if health.0 > 0 {
            world.insert_one(body, Burning).unwrap();
        } else {
            world.despawn(body).unwrap();
            world.spawn((at, RigidBody::dynamic(), Collider::circle(0.2)));
        }
    }
}

fn block(world: &mut World, x: f32, y: f32, shape: Shape) -> Entity {
    world.spawn((Transform::at(x, y), RigidBody::fixed(), Collider::from(shape)))
}

fn crates(world: &mut World) {
    for index in 0..440 {
        let at = Transform::at((index / 4) as f32 * 1.5 - 60.0, (index % 4) as f32 + 0.5);
        world.spawn((at, RigidBody::dynamic(), Collider::rect(1.0, 1.0), Health(3)));
    }
    let lumpy = Shape::polygon(
        [(-1.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 0.4), (-1.0, 1.0)].map(Vec2::from),
    );
    let handle = Shape::capsule(Vec2::ZERO, vec2(0.0, -1.0), 0.2);
    world.spawn((
        Transform::at(30.0, 9.0),
        RigidBody::dynamic().with_spin(2.0),
        Collider::new([lumpy, handle]),
    ));
    let lift = RigidBody::kinematic().with_velocity(vec2(-0.5, 0.0)).with_spin(1.0);
    world.spawn((Transform::at(0.0, 8.0), lift, Collider::rect(3.0, 0.3)));
    block(world, 50.0, 6.0, Shape::rect(4.0, 0.2).one_way(Vec2::Y));
    world.spawn((
        Transform::at(50.0, 5.0),
        RigidBody::dynamic().with_velocity(vec2(0.0, 8.0)),
        Collider::circle(0.3),
    ));
}

fn guns(world: &mut World) {
    let bullet = Projectile::new(vec2(-10.0, -40.0)).with_lifetime(1.0);
    let kinds =
        [bullet.clone().ricochet(0.7), bullet.clone().pierce(0.9), bullet.clone().stick(), bullet];
    for (shot, x) in kinds.into_iter().zip([-6.0, -2.0, 2.0, 6.0]) {
        world.spawn((Emitter::new(vec2(x, 14.0), 45.0, shot).with_spread(0.8).with_seed(7),));
    }
    for side in [-1.0, 1.0] {
        let shot = Projectile::new(vec2(-30.0 * side, 0.0)).intercepting();
        world.spawn((Emitter::new(vec2(5.0 * side, 30.0), 10.0, shot),));
    }
    block(world, 0.0, 11.0, Shape::rect(12.0, 2.0).sensor());
    block(world, 30.0, 6.0, Shape::circle(1.0).sensor());
}

fn mines(world: &mut World) {
    let mine =
        MineState::default().with_arm_delay(0.2).with_fuse(0.1).with_blast(2.0, 3.0).chained();
    let thrower = Emitter::new(vec2(-25.0, 9.0), 12.0, Projectile::mine(vec2(0.0, -9.0)));
    world.spawn((thrower.with_spread(1.5).with_mine(mine.clone().solid().shootable()),));
    // The blast of step 45 starts down this row.
    for index in 0..30 {
        world.spawn((
            Transform::at(60.0 + 1.5 * index as f32, 5.5),
            mine.clone().with_trigger_radius(0.1),
        ));
    }
    world.spawn((Transform::at(-40.0, 6.0), RigidBody::dynamic(), Collider::rect(0.4, 0.2), mine));
}

fn ties(world: &mut World) {
    let bob = |world: &mut World, x, y, velocity| {
        world.spawn((
            Transform::at(x, y),
            RigidBody::dynamic().with_velocity(velocity),
            Collider::circle(0.3),
        ))
    };
    for (x, post) in [(-50.0, Shape::rect(0.6, 0.6)), (-35.0, Shape::circle(0.4))] {
        block(world, x + 0.5, 18.5, post);
        let weight = bob(world, x - 3.0, 20.0, vec2(0.0, -2.0));
        world.spawn((RopeAnchors::hook(vec2(x, 20.0), weight),));
    }
    block(world, 20.0, 30.0, Shape::segment(vec2(-5.0, 0.0), vec2(5.0, 0.0)));
    let climber = bob(world, 16.0, 20.0, Vec2::ZERO);
    let hook = world.spawn((
        Transform::at(16.0, 20.0),
        Projectile::new(vec2(8.0, 25.0)).stick().with_owner(climber),
    ));
    world.spawn((RopeAnchors::new(hook, climber).with_reel(-1.0),));
    let mut held = Anchor::world(vec2(40.0, 20.0));
    for link in 0..5 {
        let next = bob(world, 41.0 + link as f32, 20.0, Vec2::ZERO);
        world.spawn((Joint::revolute(held, Anchor::on(next, -Vec2::X)).with_break_force(20.0),));
        held = next.into();
    }
}

impl Game {
    pub fn empty(threads: usize) -> Self {
        let mut sim = Simulation::default().with_threads(Threads::new(threads).unwrap());
        sim.register_named::<Health>("Health");
        sim.register_named::<Burning>("Burning");
        sim.add_system(Stage::BeforeCleanup, "wound", wound);
        Self { world: World::new(), sim }
    }

    pub fn battle(threads: usize) -> Self {
        let mut game = Self::empty(threads);
        block(&mut game.world, 0.0, -0.5, Shape::rect(400.0, 1.0));
        // A fault is reported once, and a restore must not report it again.
        game.world.spawn((RigidBody::dynamic(),));
        [crates, guns, mines, ties].iter().for_each(|add| add(&mut game.world));
        game
    }

    /// Steps, and then gives input, so that a snapshot has some that is yet to be read.
    pub fn step(&mut self) -> Record {
        let Self { world, sim } = self;
        sim.step(world);
        let mut random = fastrand::Rng::with_seed(sim.steps());
        let crates: Vec<_> = world.query_mut::<Entity>().with::<&Health>().into_iter().collect();
        let chosen = crates[random.usize(..crates.len())];
        match sim.steps() % 15 {
            0 => sim.blast(Blast::new(vec2(sim.steps() as f32 + 15.0, 5.0), 1.5, 2.0)).unwrap(),
            4 => world.despawn(chosen).unwrap(),
            6 => {
                let mines = world.query_mut::<&mut MineState>().into_iter();
                mines.filter(|mine| mine.host().is_some()).take(1).for_each(MineState::release);
            }
            8 => world.get::<&mut RigidBody>(chosen).unwrap().apply_impulse(vec2(1.0, 3.0)),
            12 => world.get::<&mut Collider>(chosen).unwrap().shapes_mut()[0].density = 2.0,
            _ => {}
        }
        let entities = world.query_mut::<(Entity, Option<&Health>)>().into_iter();
        let entities = entities.map(|(entity, health)| (entity, health.cloned())).collect();
        Record { events: describe(sim.events()), hash: sim.hash(world), entities }
    }
}
