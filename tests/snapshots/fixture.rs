//! Every later version must read `tests/fixtures/v1.snapshot`.
//!
//! Release 0.1.0 wrote it from [`scene`]. Later code cannot write version 1, so never replace it.

use limpet2d::hecs::Component;
use limpet2d::prelude::*;

use crate::battle::Health;

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/v1.snapshot");

fn simulation() -> Simulation {
    let mut sim = Simulation::default();
    sim.register_named::<Health>("Health");
    sim.register_named::<String>("Name");
    sim
}

/// Some of everything, after one second.
pub fn scene() -> (World, Simulation) {
    let (mut world, mut sim) = (World::new(), simulation());
    let name = String::from;
    let (fixed, dynamic, cube) =
        (RigidBody::fixed, RigidBody::dynamic, || Collider::rect(1.0, 1.0));
    world.spawn((Transform::at(0.0, -0.5), fixed(), Collider::rect(60.0, 1.0), name("floor")));
    world.spawn((Transform::at(0.0, 0.5), dynamic(), cube(), Health(42), name("crate")));
    world.spawn((
        Transform::at(0.0, 0.5),
        fixed(),
        Collider::from(Shape::circle(0.2).sensor()),
        name("sensor"),
    ));
    world.spawn((
        Transform::at(5.0, 1.0),
        Projectile::mine(vec2(0.0, -9.0)),
        MineState::default(),
        name("mine"),
    ));
    world.spawn((Transform::at(0.0, 50.0), Projectile::new(vec2(10.0, 0.0)), name("bullet")));
    world.spawn((Transform::at(10.0, 5.0), fixed(), cube()));
    let weight = world.spawn((Transform::at(10.5, 2.0), dynamic(), cube()));
    world.spawn((RopeAnchors::hook(vec2(7.0, 5.0), weight).via([vec2(11.0, 7.0)]), name("rope")));
    let wheel = world.spawn((Transform::at(-5.0, 3.0), dynamic(), cube(), name("wheel")));
    world.spawn((Joint::revolute(vec2(-5.0, 3.0), wheel).with_motor(2.0, 100.0),));
    let arrow = Projectile::new(vec2(0.0, -30.0)).stick().with_lifetime(0.6);
    world.spawn((Emitter::new(vec2(-10.0, 3.0), 5.5, arrow), name("gun")));
    (0..60).for_each(|_| sim.step(&mut world));
    (world, sim)
}

fn named(world: &World, name: &str) -> Entity {
    world.query::<(Entity, &String)>().iter().find(|entry| entry.1 == name).unwrap().0
}

fn part<T: Component + Clone>(world: &World, name: &str) -> T {
    T::clone(&world.get::<&T>(named(world, name)).unwrap())
}

/// By closed forms, so that tuning the solver does not invalidate the file.
fn check(world: &World, sim: &Simulation, time: f32) {
    let place = |name| part::<Transform>(world, name).position;
    assert!((sim.time() as f32 - time).abs() < 1e-4);
    assert_eq!(part::<Health>(world, "crate"), Health(42));
    assert!(place("crate").distance(vec2(0.0, 0.5)) < 0.01);
    assert!(!part::<RigidBody>(world, "crate").is_awake());
    assert!(sim.inside(named(world, "sensor")).eq([named(world, "crate")]));
    assert!(place("bullet").distance(vec2(10.0 * time, 50.0 - 9.81 / 2.0 * time * time)) < 0.01);
    let mine = part::<MineState>(world, "mine");
    assert_eq!((mine.phase(), mine.host()), (MinePhase::Armed, Some(named(world, "floor"))));
    assert_eq!(sim.rope_path(named(world, "rope")).len(), 4);
    assert!((part::<RopeAnchors>(world, "rope").tension() - 9.81).abs() < 0.2);
    assert!((part::<RigidBody>(world, "wheel").spin - 2.0).abs() < 0.01);
    assert!((part::<Emitter>(world, "gun").fired() as f32 - 5.5 * time).abs() < 1.0);
}

#[test]
fn a_version_1_file_loads_and_goes_on() {
    let bytes = std::fs::read(PATH).unwrap();
    assert!(bytes.starts_with(b"LIMPET2D\x01\0\0\0"));
    let (mut world, mut sim) = (World::new(), simulation());
    sim.load(&mut world, &bytes).unwrap();
    check(&world, &sim, 1.0);
    (0..30).for_each(|_| sim.step(&mut world));
    check(&world, &sim, 1.5);
}
