//! The simulation inside someone else's engine: their systems, threads, frame rate and renderer.

use std::collections::BTreeSet;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use limpet2d::prelude::*;
use limpet2d::rayon::ThreadPoolBuilder;
use limpet2d::{Draw, DrawOptions, DrawnShape, Mechanic};

fn weightless() -> Simulation {
    Simulation::new(Settings::default().with_gravity(Vec2::ZERO)).unwrap()
}

fn run(sim: &mut Simulation, world: &mut World, steps: u32) {
    (0..steps).for_each(|_| sim.step(world));
}

fn position(world: &World, entity: Entity) -> Vec2 {
    world.get::<&Transform>(entity).unwrap().position
}

fn ball(world: &mut World, x: f32, y: f32, velocity: Vec2) -> Entity {
    world.spawn((
        Transform::at(x, y),
        RigidBody::dynamic().with_velocity(velocity),
        Collider::circle(0.5),
    ))
}

/// Its left face is at x = 10.
fn wall(world: &mut World) -> Entity {
    world.spawn((Transform::at(10.5, 0.0), RigidBody::fixed(), Collider::rect(1.0, 20.0)))
}

/// A frame that lasts `steps` steps at 60 Hz.
fn frame(steps: f64) -> Duration {
    Duration::from_secs_f64(steps / 60.0)
}

/// Enough tumbling balls for the step to be shared between threads.
fn crowd() -> World {
    let (mut world, mut random) = (World::new(), fastrand::Rng::with_seed(1));
    world.spawn((Transform::at(0.0, -1.0), RigidBody::fixed(), Collider::rect(200.0, 1.0)));
    for index in 0..600 {
        let velocity = vec2(random.f32(), random.f32()) * 4.0 - 2.0;
        ball(&mut world, (index % 60) as f32 * 1.05, (index / 60) as f32 * 1.05, velocity);
    }
    world
}

fn crowd_hash(mut sim: Simulation) -> u64 {
    let mut world = crowd();
    run(&mut sim, &mut world, 20);
    sim.hash(&world)
}

#[test]
fn each_stage_sees_what_it_promises() {
    let (mut world, mut sim) = (World::new(), weightless());
    wall(&mut world);
    let shot = world.spawn((Transform::at(0.0, 0.0), Projectile::new(vec2(900.0, 0.0))));
    let (log, seen) = mpsc::channel();
    for (stage, name) in [
        (Stage::End, "end"),
        (Stage::Start, "first"),
        (Stage::BeforeCleanup, "before"),
        (Stage::Start, "second"),
    ] {
        let log = log.clone();
        sim.add_system(stage, name, move |context| {
            assert_eq!(context.dt, 1.0 / 60.0);
            log.send((name, context.events.hit_count(), context.world.contains(shot))).unwrap();
        });
    }
    run(&mut sim, &mut world, 2);
    let seen: Vec<_> = seen.try_iter().collect();
    assert_eq!(
        seen[..4],
        [("first", 0, true), ("second", 0, true), ("before", 1, true), ("end", 1, false)]
    );
    assert_eq!(
        seen[4..],
        [("first", 0, false), ("second", 0, false), ("before", 0, false), ("end", 0, false)]
    );

    let names: Vec<_> = sim.profile().systems().iter().map(|system| system.name).collect();
    assert!(names.starts_with(&["first", "second"]), "{names:?}");
    assert!(names.ends_with(&["before", "cleanup", "end"]), "{names:?}");
    assert!(names.contains(&"solver"));
}

#[test]
fn a_force_from_a_system_acts_in_every_step_of_a_frame() {
    let (mut world, mut sim) = (World::new(), weightless());
    let pushed = ball(&mut world, 0.0, 0.0, Vec2::ZERO);
    sim.add_system(Stage::Start, "thrust", move |context| {
        context.world.get::<&mut RigidBody>(pushed).unwrap().apply_force(vec2(3.0, 0.0));
    });
    sim.advance(&mut world, frame(6.0));
    let body = world.get::<&RigidBody>(pushed).unwrap();
    assert!((body.velocity.x * body.mass() - 3.0 * 0.1).abs() < 1e-5);
}

#[test]
fn a_system_may_despawn_what_the_step_was_about_to() {
    let (mut world, mut sim) = (World::new(), weightless());
    wall(&mut world);
    world.spawn((Transform::at(0.0, 0.0), Projectile::new(vec2(900.0, 0.0))));
    sim.add_system(Stage::BeforeCleanup, "scorch", |context| {
        for hit in context.events.hits() {
            context.world.despawn(hit.projectile).unwrap();
            context.world.spawn((hit.point,));
        }
    });
    run(&mut sim, &mut world, 2);
    assert_eq!(world.query_mut::<&Vec2>().into_iter().count(), 1);
}

#[test]
fn own_components_that_come_and_go_do_not_disturb_a_run() {
    struct Selected;
    let (mut world, mut sim) = (crowd(), Simulation::default());
    let entities: Vec<_> = world.query_mut::<Entity>().into_iter().collect();
    for step in 0..20 {
        sim.step(&mut world);
        for &entity in entities.iter().skip(step).step_by(7) {
            if world.remove_one::<Selected>(entity).is_err() {
                world.insert_one(entity, Selected).unwrap();
            }
        }
    }
    assert_eq!(sim.hash(&world), crowd_hash(Simulation::default()));
}

#[test]
fn each_mechanic_can_be_switched_off_alone_and_on_again() {
    let mechanics = [Mechanic::Projectiles, Mechanic::Mines, Mechanic::Ropes, Mechanic::Emitters];
    for off in mechanics {
        let (mut world, mut sim) = (World::new(), Simulation::default());
        let shot = world.spawn((Transform::at(0.0, 0.0), Projectile::new(Vec2::X)));
        let mine = world.spawn((
            Transform::at(10.0, 0.0),
            Projectile::mine(Vec2::X),
            MineState::default(),
        ));
        let weight = ball(&mut world, 20.0, 0.0, Vec2::ZERO);
        world.spawn((RopeAnchors::hook(vec2(20.0, 3.0), weight),));
        let gun = world.spawn((Emitter::new(vec2(30.0, 0.0), 60.0, Projectile::new(Vec2::X)),));
        let working = |world: &World| {
            [
                position(world, shot).x > 0.0,
                position(world, mine).x > 10.0,
                world.get::<&RigidBody>(weight).unwrap().velocity.y > -0.1,
                world.get::<&Emitter>(gun).unwrap().fired() > 0,
            ]
        };
        sim.set_enabled(off, false);
        run(&mut sim, &mut world, 5);
        assert_eq!(working(&world), mechanics.map(|mechanic| mechanic != off), "{off:?}");
        sim.set_enabled(off, true);
        run(&mut sim, &mut world, 5);
        assert_eq!(working(&world), [true; 4], "{off:?}");
    }
}

#[test]
fn every_choice_of_threads_gives_the_same_run() {
    let on = |threads| Simulation::default().with_threads(threads);
    let expected = crowd_hash(on(Threads::None));
    let pool = Arc::new(ThreadPoolBuilder::new().num_threads(2).build().unwrap());
    for (threads, count) in [
        (Threads::new(0).unwrap(), 1),
        (Threads::new(3).unwrap(), 3),
        (Threads::Pool(pool.clone()), 2),
    ] {
        assert_eq!(threads.count(), count);
        assert_eq!(crowd_hash(on(threads)), expected);
    }
    assert_eq!(
        pool.install(|| (Threads::Rayon.count(), crowd_hash(on(Threads::Rayon)))),
        (2, expected)
    );
}

#[test]
fn preparing_changes_no_result_and_swallows_no_push_or_fault() {
    let [plain, prepared] = [false, true].map(|prepare| {
        let (mut sim, mut world) = (Simulation::default(), crowd());
        let pushed = ball(&mut world, 0.0, 500.0, Vec2::ZERO);
        world.get::<&mut RigidBody>(pushed).unwrap().apply_impulse(vec2(3.0, 0.0));
        let bad = ball(&mut world, f32::NAN, 0.0, Vec2::ZERO);
        if prepare {
            sim.prepare(&mut world);
            assert_eq!((sim.steps(), position(&world, pushed)), (0, vec2(0.0, 500.0)));
        }
        world.get::<&mut RigidBody>(pushed).unwrap().spin = 1.0;
        sim.step(&mut world);
        assert!(sim.events().faults().iter().map(|fault| fault.entity).eq([bad]));
        run(&mut sim, &mut world, 30);
        assert!(position(&world, pushed).x > 1.0);
        sim.hash(&world)
    });
    assert_eq!(plain, prepared);
}

#[test]
fn a_reset_simulation_on_other_threads_repeats_its_run() {
    let mut sim = Simulation::default();
    let [first, second] = [3, 1].map(|threads| {
        let mut world = crowd();
        sim.reset();
        sim.set_threads(Threads::new(threads).unwrap());
        run(&mut sim, &mut world, 20);
        (sim.steps(), sim.hash(&world))
    });
    assert_eq!(first, second);
}

#[test]
fn systems_run_on_the_calling_thread() {
    let mut sim = Simulation::default().with_threads(Threads::new(2).unwrap());
    let (log, seen) = mpsc::channel();
    sim.add_system(Stage::BeforeCleanup, "where", move |_| {
        log.send(std::thread::current().id()).unwrap()
    });
    sim.step(&mut crowd());
    assert_eq!(seen.try_recv(), Ok(std::thread::current().id()));
}

#[test]
fn a_step_does_not_wait_for_the_hosts_long_job() {
    let pool = Arc::new(ThreadPoolBuilder::new().num_threads(2).build().unwrap());
    let (release, blocked) = mpsc::channel::<()>();
    pool.spawn(move || _ = blocked.recv());
    let hash = crowd_hash(Simulation::default().with_threads(Threads::Pool(pool)));
    drop(release);
    assert_eq!(hash, crowd_hash(Simulation::default()));
}

#[test]
fn simulations_that_share_a_pool_share_nothing_else() {
    let all = [-1.6, -9.81, -24.8].map(|g| Settings::default().with_gravity(vec2(0.0, g)));
    let alone = all.map(|settings| crowd_hash(Simulation::new(settings).unwrap()));
    assert_eq!(BTreeSet::from(alone).len(), 3);
    let threads = Threads::new(3).unwrap();
    let sims = all.map(|settings| Simulation::new(settings).unwrap().with_threads(threads.clone()));
    let together = std::thread::scope(|scope| {
        sims.map(|sim| scope.spawn(|| crowd_hash(sim))).map(|thread| thread.join().unwrap())
    });
    assert_eq!(together, alone);
}

#[test]
fn uneven_frames_add_up_to_the_same_run() {
    let (mut world, mut sim) = (crowd(), Simulation::default());
    let (mut random, mut left) = (fastrand::Rng::with_seed(2), frame(20.5));
    while !left.is_zero() {
        let elapsed = frame(3.0 * random.f64()).min(left);
        let before = sim.steps();
        assert_eq!(u64::from(sim.advance(&mut world, elapsed)), sim.steps() - before);
        left -= elapsed;
    }
    assert!((sim.frame_fraction() - 0.5).abs() < 1e-5);
    assert_eq!(sim.hash(&world), crowd_hash(Simulation::default()));
}

#[test]
fn a_frame_of_one_step_always_takes_one() {
    let (mut world, mut sim) = (World::new(), Simulation::default());
    assert!((0..1000).all(|_| sim.advance(&mut world, Duration::from_secs(1) / 60) == 1));
}

#[test]
fn time_beyond_the_cap_is_dropped() {
    let (mut world, mut sim) = (World::new(), Simulation::default());
    assert_eq!(sim.advance(&mut world, Duration::MAX), 8);
    sim.set_max_catch_up(3);
    assert_eq!(sim.advance(&mut world, frame(100.25)), 3);
    assert_eq!(sim.advance(&mut world, frame(0.5)), 0);
    assert_eq!(sim.advance(&mut world, frame(0.5)), 1);
}

#[test]
fn a_frame_gathers_the_events_of_its_steps_once() {
    let (mut world, mut sim) = (World::new(), weightless());
    wall(&mut world);
    let shots = [9.5, 8.5, 7.5]
        .map(|x| world.spawn((Transform::at(x, x), Projectile::new(vec2(60.0, 0.0)))));
    let (log, seen) = mpsc::channel();
    sim.add_system(Stage::End, "count", move |context| {
        log.send(context.events.hit_count()).unwrap()
    });

    assert_eq!(sim.advance(&mut world, frame(3.0)), 3);
    assert!(sim.events().hits().map(|hit| hit.projectile).eq(shots));
    assert!(sim.events().spent().iter().map(|spent| spent.projectile).eq(shots));
    assert!(seen.try_iter().eq([1, 1, 1]));
    assert_eq!(sim.advance(&mut world, frame(0.5)), 0);
    assert_eq!(sim.events().hit_count(), 0);
}

#[test]
fn interpolated_poses_move_evenly_one_step_behind() {
    let (mut world, mut sim) = (World::new(), weightless());
    let body = ball(&mut world, 0.0, 0.0, vec2(6.0, 0.0));
    world.get::<&mut RigidBody>(body).unwrap().spin = 9.0;
    let shot = world.spawn((Transform::at(0.0, 5.0), Projectile::new(vec2(50.0, 0.0))));
    sim.advance(&mut world, frame(1.0));
    for count in 1..100 {
        sim.advance(&mut world, frame(0.37));
        let time = count as f32 * 0.37 / 60.0;
        let [body, shot] = [body, shot].map(|entity| sim.interpolated(&world, entity).unwrap());
        assert!((body.position.x - 6.0 * time).abs() < 1e-3);
        assert!(Vec2::from_angle(body.angle).distance(Vec2::from_angle(9.0 * time)) < 1e-2);
        assert!((shot.position.x - 50.0 * time).abs() < 1e-3);
    }

    *world.get::<&mut Transform>(body).unwrap() = Transform::at(-7.0, 1.0);
    assert_eq!(sim.interpolated(&world, body), Some(Transform::at(-7.0, 1.0)));
    world.despawn(body).unwrap();
    assert_eq!(sim.interpolated(&world, body), None);
}

/// Each call to the renderer, with its points.
#[derive(Default)]
struct Sketch(Vec<(&'static str, Vec<Vec2>)>);

impl Sketch {
    fn of(sim: &Simulation, world: &World, options: DrawOptions) -> Self {
        let mut sketch = Self::default();
        sim.draw(world, options, &mut sketch);
        sketch
    }

    fn kinds(&self) -> Vec<&str> {
        let mut kinds: Vec<_> = self.0.iter().map(|(kind, _)| *kind).collect();
        kinds.dedup();
        kinds
    }

    #[track_caller]
    fn shows(&self, kind: &str, expected: &[(f32, f32)]) {
        let matches = |points: &[Vec2]| {
            points.len() == expected.len()
                && points.iter().zip(expected).all(|(a, &b)| a.distance(b.into()) < 0.02)
        };
        assert!(self.0.iter().any(|call| call.0 == kind && matches(&call.1)), "{:?}", self.0);
    }
}

impl Draw for Sketch {
    fn shape(&mut self, shape: &DrawnShape) {
        self.0.push(("shape", shape.points.into()));
    }
    fn projectile(&mut self, _: Entity, _: &Projectile, position: Vec2, travel: Vec2) {
        self.0.push(("projectile", vec![position, travel]));
    }
    fn mine(&mut self, _: Entity, _: &MineState, position: Vec2, _: f32) {
        self.0.push(("mine", vec![position]));
    }
    fn rope(&mut self, _: Entity, _: &RopeAnchors, path: &[Vec2]) {
        self.0.push(("rope", path.into()));
    }
    fn joint(&mut self, _: Entity, _: &Joint, anchors: [Vec2; 2]) {
        self.0.push(("joint", anchors.into()));
    }
    fn pivot(&mut self, point: Vec2) {
        self.0.push(("pivot", vec![point]));
    }
    fn contact(&mut self, point: Vec2, _: Vec2) {
        self.0.push(("contact", vec![point]));
    }
    fn bounds(&mut self, min: Vec2, max: Vec2) {
        self.0.push(("bounds", vec![min, max]));
    }
}

#[test]
fn a_renderer_is_given_everything_in_world_coordinates() {
    let (mut world, mut sim) = (World::new(), weightless());
    wall(&mut world);
    let pressed = ball(&mut world, 9.5, 0.0, Vec2::X);
    world.spawn((Joint::distance(vec2(9.5, 3.0), pressed),));
    world.spawn((RopeAnchors::new(vec2(0.0, 0.0), vec2(20.0, 0.0)).via([vec2(10.5, 15.0)]),));
    world.spawn((Transform::at(-5.0, 0.0), MineState::default()));
    world.spawn((Transform::at(0.0, -5.0), Projectile::new(vec2(60.0, 0.0))));
    sim.advance(&mut world, frame(1.25));

    let mut options = DrawOptions::default();
    let plain = Sketch::of(&sim, &world, options);
    assert_eq!(plain.kinds(), ["shape", "joint", "rope", "mine", "projectile"]);
    plain.shows("shape", &[(10.0, -10.0), (11.0, -10.0), (11.0, 10.0), (10.0, 10.0)]);
    plain.shows("joint", &[(9.5, 3.0), (9.5, 0.0)]);
    plain.shows("rope", &[(0.0, 0.0), (10.0, 10.0), (11.0, 10.0), (20.0, 0.0)]);
    plain.shows("mine", &[(-5.0, 0.0)]);
    plain.shows("projectile", &[(1.0, -5.0), (1.0, 0.0)]);

    (options.interpolate, options.pivots, options.contacts, options.bounds) =
        (true, true, true, true);
    let full = Sketch::of(&sim, &world, options);
    assert_eq!(full.kinds()[5..], ["pivot", "contact", "bounds"]);
    full.shows("projectile", &[(0.25, -5.0), (1.0, 0.0)]);
    full.shows("pivot", &[(11.0, 10.0)]);
    full.shows("contact", &[(10.0, 0.0)]);
    let holds_wall =
        |b: &[Vec2]| b[0].cmple(vec2(10.0, -10.0)).all() && b[1].cmpge(vec2(11.0, 10.0)).all();
    assert!(full.0.iter().any(|(kind, points)| *kind == "bounds" && holds_wall(points)));
}
