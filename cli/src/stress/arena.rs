//! What `stress` fills, refills and inspects.

use std::f32::consts::TAU;

use anyhow::Result;
use fastrand::Rng;
use limpet2d::Snapshot;
use limpet2d::hecs::Without;
use limpet2d::prelude::*;
use limpet2d_scene::Scene;

use super::ground::{Ground, between};
use super::population::Population;
use super::trial::Setup;
use crate::source::{self, MapFlags, ThreadCount};

/// A mine that rides on a body can poke through the fence by its own width.
const FENCE_TOLERANCE: f32 = 0.3;
const ROPE_LENGTH: f32 = 2.5;
const MINE_TEAM: u32 = 1;
/// One body in this many is on another team, and sets mines off.
const RAIDER_SPACING: u32 = 5;
/// Each body is sent a new way once in this many steps, so that the arena never calms down.
const STIR_PERIOD: u64 = 240;

/// A weight on a rope, over a peg.
#[derive(Clone)]
struct Swing {
    hook: Vec2,
    weight: Entity,
    rope: Entity,
}

pub struct Arena {
    pub scene: Scene,
    population: Population,
    ground: Ground,
    rng: Rng,
    swings: Vec<Swing>,
    /// Each moving body, with the speed that stirring gives it.
    movers: Vec<(Entity, f32)>,
}

/// All that later steps of an arena depend on.
pub struct Saved {
    snapshot: Snapshot,
    rng: Rng,
    swings: Vec<Swing>,
}

impl Arena {
    pub fn new(setup: &Setup, maps: &MapFlags) -> Result<Self> {
        let (population, mut rng) = (setup.population, Rng::with_seed(setup.seed));
        let mut scene = match &setup.scene {
            Some(path) => source::load(path, maps)?,
            None => {
                Scene::new(World::new(), Simulation::new(Settings::default().with_sleep(false))?)
            }
        };
        scene.simulation.set_threads(ThreadCount { threads: Some(setup.threads) }.start()?);
        scene.simulation.set_settings(scene.simulation.settings().with_hz(setup.hz))?;
        let ground = match setup.scene {
            Some(_) => Ground::of_scene(&mut scene, population, &mut rng)?,
            None => Ground::square(&mut scene.world, population, &mut rng),
        };
        let (hooks, berths) = (ground.hooks.clone(), ground.berths.clone());
        let mut arena =
            Self { scene, population, ground, rng, swings: Vec::new(), movers: Vec::new() };
        hooks.into_iter().for_each(|at| arena.add_swing(at));
        (0..).zip(berths).for_each(|(number, at)| arena.add_body(at, number));
        Ok(arena)
    }

    pub fn save(&self) -> Result<Saved> {
        let snapshot = self.scene.simulation.snapshot(&self.scene.world)?;
        Ok(Saved { snapshot, rng: self.rng.clone(), swings: self.swings.clone() })
    }

    pub fn restore(&mut self, saved: &Saved) {
        self.scene.simulation.restore(&mut self.scene.world, &saved.snapshot);
        (self.rng, self.swings) = (saved.rng.clone(), saved.swings.clone());
    }

    pub fn hash(&self) -> u64 {
        self.scene.simulation.hash(&self.scene.world)
    }

    /// `speed` is in m/s.
    fn any_way(&mut self, speed: f32) -> Vec2 {
        // Unlike the platform's sine, this is the same on every machine.
        Transform::new(Vec2::ZERO, self.rng.f32() * TAU)
            .to_world(Vec2::X * speed * self.ground.unit)
    }

    fn add_mover(&mut self, at: Vec2, body: RigidBody, mut shape: Shape, speed: f32) -> Entity {
        let body = body.with_velocity(self.any_way(speed));
        shape.density /= self.ground.unit * self.ground.unit;
        let entity = self.scene.world.spawn((Transform::new(at, 0.0), body, Collider::from(shape)));
        self.movers.push((entity, speed));
        entity
    }

    fn add_body(&mut self, at: Vec2, number: u32) {
        let unit = self.ground.unit;
        let (shape, team, speed) = if number.is_multiple_of(RAIDER_SPACING) {
            (
                Shape::circle(0.4 * unit).with_density(100.0).with_restitution(0.9),
                MINE_TEAM + 1,
                8.0,
            )
        } else {
            (Shape::rect(unit, unit).with_density(50.0).with_restitution(0.5), MINE_TEAM, 3.0)
        };
        let body = RigidBody::dynamic().with_gravity_scale(0.0).with_team(team);
        self.add_mover(at, body, shape, speed);
    }

    /// Of what is added, gravity pulls only on the weights.
    fn add_swing(&mut self, hook: Vec2) {
        let (unit, length) = (self.ground.unit, ROPE_LENGTH * self.ground.unit);
        let peg = Transform::new(hook - Vec2::Y * length / 2.0, between(&mut self.rng, 0.0, TAU));
        self.scene.world.spawn((peg, RigidBody::fixed(), Collider::rect(0.3 * unit, 0.3 * unit)));
        let (body, shape) = (RigidBody::dynamic(), Shape::circle(0.25 * unit).with_density(300.0));
        let weight = self.add_mover(hook + Vec2::X * length, body.with_team(MINE_TEAM), shape, 5.0);
        let rope = self.scene.world.spawn((RopeAnchors::hook(hook, weight),));
        self.swings.push(Swing { hook, weight, rope });
    }

    /// Replaces what the last step used up, and stirs the bodies. Returns how many things it added.
    pub fn refill(&mut self) -> u64 {
        let mines = self.scene.world.query_mut::<&MineState>().into_iter().len() as u32;
        let flying =
            self.scene.world.query_mut::<Without<&Projectile, &MineState>>().into_iter().len();
        let (before, unit) = (self.scene.world.len(), self.ground.unit);
        for _ in flying as u32..self.population.projectiles {
            let mut shot = Projectile::new(self.any_way(300.0)).with_mass(0.001).ricochet(1.0);
            shot.radius *= unit;
            let shot = shot.with_gravity_scale(0.0).with_lifetime(between(&mut self.rng, 0.5, 5.0));
            let site = self.ground.launch_site(&mut self.rng);
            self.scene.world.spawn((site, shot));
        }
        for _ in mines..self.population.mines {
            let mut casing = Projectile::mine(self.any_way(30.0)).with_gravity_scale(0.0);
            casing.radius *= unit;
            let casing = casing.with_lifetime(between(&mut self.rng, 1.0, 10.0));
            let mut charge =
                MineState::default().with_team(MINE_TEAM).with_blast(1.8 * unit, 100.0 * unit);
            charge.trigger_radius *= unit;
            let site = self.ground.launch_site(&mut self.rng);
            self.scene.world.spawn((site, casing, charge));
        }
        self.mend_ropes();
        self.stir();
        u64::from(self.scene.world.len() - before)
    }

    fn mend_ropes(&mut self) {
        for swing in &mut self.swings {
            if self.scene.world.contains(swing.rope) {
                continue;
            }
            if let Ok(place) = self.scene.world.query_one_mut::<&mut Transform>(swing.weight) {
                place.position = swing.hook + Vec2::X * ROPE_LENGTH * self.ground.unit;
            }
            swing.rope = self.scene.world.spawn((RopeAnchors::hook(swing.hook, swing.weight),));
        }
    }

    fn stir(&mut self) {
        let first = (self.scene.simulation.steps() % STIR_PERIOD) as usize;
        for index in (first..self.movers.len()).step_by(STIR_PERIOD as usize) {
            let (entity, speed) = self.movers[index];
            let velocity = self.any_way(speed);
            if let Ok(body) = self.scene.world.query_one_mut::<&mut RigidBody>(entity) {
                body.velocity = velocity;
            }
        }
    }

    /// Describes the first thing that has escaped, is not finite, or was set aside.
    pub fn find_failure(&self) -> Option<String> {
        // A scene's own things may pass through the fence, or push others through it.
        let reach = if self.ground.is_square() {
            self.ground.fence[1].x + FENCE_TOLERANCE
        } else {
            f32::INFINITY
        };
        let mut things =
            self.scene
                .world
                .query::<(Entity, &Transform, Option<&RigidBody>, Option<&Projectile>)>();
        let stray = things.iter().find_map(|(entity, place, body, shot)| {
            let finite = place.position.is_finite()
                && place.angle.is_finite()
                && body.is_none_or(|body| body.velocity.is_finite() && body.spin.is_finite())
                && shot.is_none_or(|shot| shot.velocity.is_finite());
            let inside = place.position.abs().max_element() <= reach;
            let fate = if finite { "escaped" } else { "is not finite" };
            (!finite || !inside).then(|| {
                format!("{} {entity:?} {fate}, at {}", self.kind_of(entity), place.position)
            })
        });
        let rope = || {
            let mut ropes = self.scene.world.query::<(Entity, &RopeAnchors)>();
            let (entity, _) = ropes.iter().find(|(_, rope)| !rope.tension().is_finite())?;
            Some(format!("the tension of rope {entity:?} is not finite"))
        };
        let fault = || self.scene.simulation.events().faults().first().map(ToString::to_string);
        stray.or_else(rope).or_else(fault)
    }

    fn kind_of(&self, entity: Entity) -> &'static str {
        if self.scene.world.satisfies::<&MineState>(entity) {
            "mine"
        } else if self.scene.world.satisfies::<&Projectile>(entity) {
            "projectile"
        } else {
            "body"
        }
    }
}
