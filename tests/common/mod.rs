//! A world with its simulation, and short ways to fill and read it.

#![allow(dead_code)]

use std::f32::consts::PI;

use fastrand::Rng;
use limpet2d::hecs::Component;
use limpet2d::prelude::*;
use limpet2d::{Events, Hit, RopeEventKind};
use limpet2d_systems::testing;

pub const G: f32 = 9.81;
pub const DT: f32 = 1.0 / 60.0;

pub struct Lab {
    pub world: World,
    pub sim: Simulation,
}

impl Lab {
    pub fn new(settings: Settings) -> Self {
        Self {
            world: World::new(),
            sim: Simulation::new(settings).unwrap().with_threads(Threads::None),
        }
    }

    pub fn earth() -> Self {
        Self::new(Settings::default())
    }

    /// No gravity and no sleep.
    pub fn space() -> Self {
        Self::new(Settings::default().with_gravity(Vec2::ZERO).with_sleep(false))
    }

    pub fn add(&mut self, at: impl Into<Vec2>, body: RigidBody, shape: Shape) -> Entity {
        self.world.spawn((Transform::new(at.into(), 0.0), body, Collider::from(shape)))
    }

    pub fn wall(&mut self, at: impl Into<Vec2>, width: f32, height: f32) -> Entity {
        self.add(at, RigidBody::fixed(), Shape::rect(width, height))
    }

    /// Its top is at y = 0.
    pub fn floor(&mut self) -> Entity {
        self.wall([0.0, -0.5], 200.0, 1.0)
    }

    pub fn moving(
        &mut self,
        at: impl Into<Vec2>,
        velocity: impl Into<Vec2>,
        shape: Shape,
    ) -> Entity {
        self.add(at, RigidBody::dynamic().with_velocity(velocity.into()), shape)
    }

    pub fn resting(&mut self, at: impl Into<Vec2>, shape: Shape) -> Entity {
        self.moving(at, Vec2::ZERO, shape)
    }

    pub fn shoot(&mut self, at: impl Into<Vec2>, projectile: Projectile) -> Entity {
        self.world.spawn((Transform::new(at.into(), 0.0), projectile))
    }

    pub fn throw(
        &mut self,
        at: impl Into<Vec2>,
        velocity: impl Into<Vec2>,
        mine: MineState,
    ) -> Entity {
        self.world.spawn((Transform::new(at.into(), 0.0), Projectile::mine(velocity.into()), mine))
    }

    /// Checks the engine's structures after each step.
    pub fn run(&mut self, steps: usize) {
        for _ in 0..steps {
            self.sim.step(&mut self.world);
            testing::validate(&self.sim);
        }
    }

    /// Saves, and loads as a later build would.
    pub fn rebuild(&mut self) {
        let bytes = self.sim.save(&self.world).unwrap();
        testing::load_as_later_build(&mut self.sim, &mut self.world, &bytes).unwrap();
        testing::validate(&self.sim);
    }

    /// Runs, and gathers one list of events.
    pub fn gather<T: Clone>(&mut self, steps: usize, list: impl Fn(&Events) -> &[T]) -> Vec<T> {
        (0..steps).flat_map(|_| list(self.step()).to_vec()).collect()
    }

    pub fn hits(&mut self, steps: usize) -> Vec<Hit> {
        (0..steps).flat_map(|_| self.step().hits().copied().collect::<Vec<_>>()).collect()
    }

    pub fn step(&mut self) -> &Events {
        self.run(1);
        self.sim.events()
    }

    pub fn hash(&self) -> u64 {
        self.sim.hash(&self.world)
    }

    pub fn get<T: Component + Clone>(&self, entity: Entity) -> T {
        T::clone(&self.world.get::<&T>(entity).unwrap())
    }

    pub fn edit<T: Component>(&mut self, entity: Entity) -> &mut T {
        self.world.query_one_mut::<&mut T>(entity).unwrap()
    }

    pub fn position(&self, entity: Entity) -> Vec2 {
        self.get::<Transform>(entity).position
    }

    pub fn body(&self, entity: Entity) -> RigidBody {
        self.get(entity)
    }

    pub fn velocity(&self, entity: Entity) -> Vec2 {
        self.world
            .get::<&Projectile>(entity)
            .map_or_else(|_| self.body(entity).velocity, |shot| shot.velocity)
    }
}

/// Every event in its order, with a line for each list.
pub fn describe(events: &Events) -> String {
    let lists: [&dyn std::fmt::Debug; 15] = [
        &Vec::from_iter(events.hits()),
        &events.intercepts(),
        &events.spent(),
        &events.fired(),
        &events.mines(),
        &events.explosions(),
        &events.blast_hits(),
        &events.ropes(),
        &events.broken(),
        &events.contacts(),
        &events.sensors(),
        &events.speed_limited(),
        &events.carved(),
        &events.splits(),
        &events.faults(),
    ];
    lists.map(|list| format!("{list:?}\n")).concat()
}

pub fn block(width: f32, height: f32, mass: f32) -> Shape {
    Shape::rect(width, height).with_density(mass / (width * height))
}

pub fn ball(radius: f32, mass: f32) -> Shape {
    Shape::circle(radius).with_density(mass / (PI * radius * radius))
}

pub fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * rng.f32()
}

/// Without the platform's trigonometry, so that seeded scenes are the same everywhere.
pub fn heading(rng: &mut Rng) -> Vec2 {
    Transform::default().with_angle(between(rng, -PI, PI)).to_world(Vec2::X)
}

pub trait Distance: Copy + std::fmt::Debug {
    fn to(self, other: Self) -> f32;
}

impl Distance for f32 {
    fn to(self, other: Self) -> f32 {
        (self - other).abs()
    }
}

impl Distance for Vec2 {
    fn to(self, other: Self) -> f32 {
        self.distance(other)
    }
}

#[track_caller]
pub fn assert_near<T: Distance>(found: T, expected: T, tolerance: f32) {
    assert!(found.to(expected) <= tolerance, "{found:?} is not within {tolerance} of {expected:?}");
}

/// The length of a polyline.
pub fn length(path: &[Vec2]) -> f32 {
    path.windows(2).map(|ends| ends[0].distance(ends[1])).sum()
}

/// Runs, and checks that no rope comes to run through a solid.
pub fn run_uncrossed(lab: &mut Lab, steps: usize) {
    let events = lab.gather(steps, |events| events.ropes());
    assert!(events.iter().all(|event| event.kind != RopeEventKind::Crossed), "{events:?}");
}
