//! The fenced square that `stress` fills, refills and inspects.

use std::f32::consts::TAU;

use anyhow::Result;
use fastrand::Rng;
use limpet2d::hecs::Without;
use limpet2d::prelude::*;

use super::population::Population;
use super::trial::Setup;
use crate::source::ThreadCount;

/// Metres. Each cell starts with at most one wall, body or swing, and its borders are clear.
const CELL: f32 = 7.0;
const WALL_THICKNESS: f32 = 0.05;
/// A mine that rides on a body can poke through the fence by its own width.
const FENCE_TOLERANCE: f32 = 0.3;
const ROPE_LENGTH: f32 = 2.5;
const MINE_TEAM: u32 = 1;
/// One body in this many is on another team, and sets mines off.
const RAIDER_SPACING: u32 = 5;
/// Each body is sent a new way once in this many steps, so that the arena never calms down.
const STIR_PERIOD: u64 = 240;

/// A weight on a rope, over a peg.
struct Swing {
    hook: Vec2,
    weight: Entity,
    rope: Entity,
}

pub struct Arena {
    pub world: World,
    pub simulation: Simulation,
    population: Population,
    /// How many cells wide it is. Its middle is the origin.
    side: u32,
    rng: Rng,
    swings: Vec<Swing>,
    /// Each moving body, with the speed that stirring gives it.
    movers: Vec<(Entity, f32)>,
}

impl Arena {
    /// Its area grows with the population, so that it is always about as crowded.
    pub fn new(setup: &Setup) -> Result<Self> {
        let Population { mines, projectiles, ropes, bodies } = setup.population;
        let walls = (bodies / 2).max(mines / 10).max(projectiles / 50).max(16);
        let threads = ThreadCount { threads: Some(setup.threads) }.start()?;
        let mut arena = Self {
            world: World::new(),
            simulation: Simulation::new(Settings::default().with_sleep(false))?
                .with_threads(threads),
            population: setup.population,
            side: (walls + bodies + ropes).isqrt() + 1,
            rng: Rng::with_seed(setup.seed),
            swings: Vec::new(),
            movers: Vec::new(),
        };
        arena.add_fence();
        let mut cells = arena.shuffled_cells().into_iter();
        cells.by_ref().take(walls as usize).for_each(|at| arena.add_wall(at));
        cells.by_ref().take(ropes as usize).for_each(|at| arena.add_swing(at));
        (0..bodies).zip(cells).for_each(|(number, at)| arena.add_body(at, number));
        Ok(arena)
    }

    fn half_width(&self) -> f32 {
        self.side as f32 * CELL / 2.0
    }

    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.rng.f32()
    }

    fn any_way(&mut self, speed: f32) -> Vec2 {
        // Unlike the platform's sine, this is the same on every machine.
        Transform::new(Vec2::ZERO, self.rng.f32() * TAU).to_world(Vec2::X * speed)
    }

    fn shuffled_cells(&mut self) -> Vec<Vec2> {
        let corner = |cell: u32| vec2((cell % self.side) as f32, (cell / self.side) as f32);
        let center = |cell| (corner(cell) + 0.5) * CELL - self.half_width();
        let mut cells: Vec<_> = (0..self.side * self.side).map(center).collect();
        self.rng.shuffle(&mut cells);
        cells
    }

    fn add_fence(&mut self) {
        let half = self.half_width();
        for out in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
            let size = out.abs() * WALL_THICKNESS + out.perp().abs() * (2.0 * half + 1.0);
            let wall = Collider::rect(size.x, size.y);
            self.world.spawn((Transform::new(out * half, 0.0), RigidBody::fixed(), wall));
        }
    }

    fn add_wall(&mut self, at: Vec2) {
        let place = Transform::new(at, self.between(0.0, TAU));
        let wall = Collider::rect(self.between(2.0, 6.0), WALL_THICKNESS);
        self.world.spawn((place, RigidBody::fixed(), wall));
    }

    fn add_mover(&mut self, at: Vec2, body: RigidBody, shape: Shape, speed: f32) -> Entity {
        let body = body.with_velocity(self.any_way(speed));
        let entity = self.world.spawn((Transform::new(at, 0.0), body, Collider::from(shape)));
        self.movers.push((entity, speed));
        entity
    }

    fn add_body(&mut self, at: Vec2, number: u32) {
        let (shape, team, speed) = if number.is_multiple_of(RAIDER_SPACING) {
            (Shape::circle(0.4).with_density(100.0).with_restitution(0.9), MINE_TEAM + 1, 8.0)
        } else {
            (Shape::rect(1.0, 1.0).with_density(50.0).with_restitution(0.5), MINE_TEAM, 3.0)
        };
        let body = RigidBody::dynamic().with_gravity_scale(0.0).with_team(team);
        self.add_mover(at, body, shape, speed);
    }

    /// The weights are all that gravity pulls on.
    fn add_swing(&mut self, hook: Vec2) {
        let peg = Transform::new(hook - Vec2::Y * ROPE_LENGTH / 2.0, self.between(0.0, TAU));
        self.world.spawn((peg, RigidBody::fixed(), Collider::rect(0.3, 0.3)));
        let (body, shape) = (RigidBody::dynamic(), Shape::circle(0.25).with_density(300.0));
        let weight =
            self.add_mover(hook + Vec2::X * ROPE_LENGTH, body.with_team(MINE_TEAM), shape, 5.0);
        let rope = self.world.spawn((RopeAnchors::hook(hook, weight),));
        self.swings.push(Swing { hook, weight, rope });
    }

    /// A point on a border between cells.
    fn launch_site(&mut self) -> Transform {
        let half = self.half_width();
        let (along, across) = (self.between(0.5 - half, half - 0.5), self.rng.u32(1..self.side));
        let across = across as f32 * CELL - half;
        if self.rng.bool() { Transform::at(along, across) } else { Transform::at(across, along) }
    }

    /// Replaces what the last step used up, and stirs the bodies. Returns how many things it added.
    pub fn refill(&mut self) -> u64 {
        let mines = self.world.query_mut::<&MineState>().into_iter().len() as u32;
        let flying = self.world.query_mut::<Without<&Projectile, &MineState>>().into_iter().len();
        let before = self.world.len();
        for _ in flying as u32..self.population.projectiles {
            let shot = Projectile::new(self.any_way(300.0)).with_mass(0.001).ricochet(1.0);
            let shot = shot.with_gravity_scale(0.0).with_lifetime(self.between(0.5, 5.0));
            let site = self.launch_site();
            self.world.spawn((site, shot));
        }
        for _ in mines..self.population.mines {
            let casing = Projectile::mine(self.any_way(30.0)).with_gravity_scale(0.0);
            let casing = casing.with_lifetime(self.between(1.0, 10.0));
            let charge = MineState::default().with_team(MINE_TEAM).with_blast(1.8, 100.0);
            let site = self.launch_site();
            self.world.spawn((site, casing, charge));
        }
        self.mend_ropes();
        self.stir();
        u64::from(self.world.len() - before)
    }

    fn mend_ropes(&mut self) {
        for swing in &mut self.swings {
            if self.world.contains(swing.rope) {
                continue;
            }
            if let Ok(place) = self.world.query_one_mut::<&mut Transform>(swing.weight) {
                place.position = swing.hook + Vec2::X * ROPE_LENGTH;
            }
            swing.rope = self.world.spawn((RopeAnchors::hook(swing.hook, swing.weight),));
        }
    }

    fn stir(&mut self) {
        let first = (self.simulation.steps() % STIR_PERIOD) as usize;
        for index in (first..self.movers.len()).step_by(STIR_PERIOD as usize) {
            let (entity, speed) = self.movers[index];
            let velocity = self.any_way(speed);
            if let Ok(body) = self.world.query_one_mut::<&mut RigidBody>(entity) {
                body.velocity = velocity;
            }
        }
    }

    /// Describes the first thing that has escaped, is not finite, or was set aside.
    pub fn find_failure(&self) -> Option<String> {
        let reach = self.half_width() + FENCE_TOLERANCE;
        let mut things =
            self.world.query::<(Entity, &Transform, Option<&RigidBody>, Option<&Projectile>)>();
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
            let mut ropes = self.world.query::<(Entity, &RopeAnchors)>();
            let (entity, _) = ropes.iter().find(|(_, rope)| !rope.tension().is_finite())?;
            Some(format!("the tension of rope {entity:?} is not finite"))
        };
        let fault = || self.simulation.events().faults().first().map(ToString::to_string);
        stray.or_else(rope).or_else(fault)
    }

    fn kind_of(&self, entity: Entity) -> &'static str {
        if self.world.satisfies::<&MineState>(entity) {
            "mine"
        } else if self.world.satisfies::<&Projectile>(entity) {
            "projectile"
        } else {
            "body"
        }
    }
}
