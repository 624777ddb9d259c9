//! Plans, loaded into Limpet2D.

use std::f32::consts::TAU;

use limpet2d::prelude::*;

use crate::plan::MINE_TEAM;
use crate::{Arena, Body, Kind, Outline, Plan, bullet, mine, parse_scale};

/// A world and its simulation.
pub struct Session {
    /// The entities.
    pub world: World,
    /// What steps them.
    pub simulation: Simulation,
}

impl Session {
    /// Spawns everything in `plan`.
    pub fn new(plan: &Plan, threads: &Threads) -> Self {
        let settings = Settings::default().with_gravity(plan.gravity).with_sleep(plan.sleep);
        let simulation = Simulation::new(settings).expect("a plan's gravity is finite");
        let mut world = World::new();
        let bodies: Vec<_> = plan.bodies.iter().map(|body| world.spawn(components(body))).collect();
        for hinge in &plan.hinges {
            let [a, b] = (hinge.bodies)
                .map(|index| Anchor::on(bodies[index], hinge.anchor - plan.bodies[index].position));
            let mut joint = Joint::revolute(a, b);
            if let Some(swing) = hinge.swing {
                joint = joint.with_limits(-swing, swing);
            }
            world.spawn((joint,));
        }
        for shot in &plan.bullets {
            world.spawn((Transform::new(shot.position, 0.0), ricochet(shot.velocity)));
        }
        for shot in &plan.mines {
            world.spawn((Transform::new(shot.position, 0.0), casing(shot.velocity), charge()));
        }
        for rope in &plan.ropes {
            world.spawn((RopeAnchors::hook(rope.hook, bodies[rope.body]),));
        }
        Self { world, simulation: simulation.with_threads(threads.clone()) }
    }

    /// An arena whose emitters never stop. Its shots last two seconds, so at scale 1 about 10,000
    /// bullets and 2,000 mines are alive at once.
    pub fn fountain(scale: f32, threads: &Threads) -> Self {
        const LIFETIME: f32 = 2.0;
        let count = |full: f32| (full * scale).ceil() as usize;
        let bodies = Arena { walls: count(200.0), raiders: count(100.0), ..Arena::default() };
        let mut plan = Arena { bullets: count(20.0), ..bodies }.plan(1);
        let muzzles = std::mem::take(&mut plan.bullets);
        let mut session = Self::new(&plan, threads);
        for (seed, muzzle) in (0..).zip(muzzles) {
            let emitter = |rate: f32, shot: Projectile| {
                let shot = shot.with_lifetime(LIFETIME);
                Emitter::new(muzzle.position, rate, shot).with_spread(TAU).with_seed(seed)
            };
            session.world.spawn((emitter(250.0, ricochet(muzzle.velocity)),));
            session.world.spawn((emitter(50.0, casing(Vec2::X * 30.0)).with_mine(charge()),));
        }
        session
    }

    /// Takes one step.
    pub fn step(&mut self) {
        self.simulation.step(&mut self.world);
    }
}

/// The scale of the criterion benchmarks: `LIMPET2D_BENCH_SCALE`, or else 1.
///
/// # Panics
///
/// If that variable is not a scale.
pub fn bench_scale() -> f32 {
    std::env::var("LIMPET2D_BENCH_SCALE")
        .map_or(1.0, |text| parse_scale(&text).expect("LIMPET2D_BENCH_SCALE"))
}

fn components(body: &Body) -> (Transform, RigidBody, Collider) {
    let kind = match body.kind {
        Kind::Static => BodyKind::Static,
        Kind::Kinematic => BodyKind::Kinematic,
        Kind::Dynamic => BodyKind::Dynamic,
    };
    let (layers, mask) = body.filter();
    let shapes = body.parts.iter().map(|part| {
        let shape = match part.outline {
            Outline::Disc(radius) => Shape::circle(radius),
            Outline::Rect(size) => Shape::rect(size.x, size.y),
            Outline::Capsule { reach, radius } => {
                Shape::capsule(Vec2::NEG_X * reach, Vec2::X * reach, radius)
            }
            Outline::Polygon { sides, radii } => Shape::polygon(Outline::corners(sides, radii)),
        };
        shape
            .with_offset(part.offset)
            .with_density(body.density)
            .with_friction(Body::FRICTION)
            .with_restitution(body.restitution)
            .with_filter(Filter::new(layers, mask))
    });
    let moving = RigidBody::new(kind).with_velocity(body.velocity).with_spin(body.spin);
    (
        Transform::new(body.position, body.angle),
        moving.with_team(body.team()),
        Collider::new(shapes),
    )
}

fn ricochet(velocity: Vec2) -> Projectile {
    Projectile::new(velocity).with_radius(bullet::RADIUS).with_mass(bullet::MASS).ricochet(1.0)
}

fn casing(velocity: Vec2) -> Projectile {
    Projectile::mine(velocity).with_radius(mine::RADIUS).with_mass(mine::MASS)
}

fn charge() -> MineState {
    MineState::default()
        .with_team(MINE_TEAM)
        .with_arm_delay(mine::ARM_DELAY)
        .with_trigger_radius(mine::TRIGGER_RADIUS)
        .with_blast(mine::BLAST_RADIUS, mine::BLAST_IMPULSE)
}
