//! Random scenes of all kinds of things in a closed arena keep what must always hold.

mod common;

use std::f32::consts::TAU;

use common::*;
use fastrand::Rng;
use limpet2d::JointKind;
use limpet2d::prelude::*;

/// The arena is the square from minus this to this.
const HALF: f32 = 10.0;

/// A scene in which nothing supplies energy, unless it is `active`.
struct Arena {
    lab: Lab,
    rng: Rng,
    active: bool,
    /// The free cells, each 2.5 m wide.
    cells: Vec<Vec2>,
    /// Each dynamic body, with its inertia for each kilogram.
    bodies: Vec<(Entity, f32)>,
    joints: Vec<Entity>,
    specks: Vec<Entity>,
}

impl Arena {
    fn new(seed: u64) -> Self {
        let (mut lab, mut rng) = (
            if seed.is_multiple_of(5) { Lab::space() } else { Lab::earth() },
            Rng::with_seed(seed),
        );
        let corners = [(-1., -1.), (1., -1.), (1., 1.), (-1., 1.), (-1., -1.)];
        lab.add(
            Vec2::ZERO,
            RigidBody::fixed(),
            Shape::chain(corners.map(|at| Vec2::from(at) * HALF)),
        );
        let mut cells =
            Vec::from_iter((0..64).map(|i| (vec2((i % 8) as f32, (i / 8) as f32) - 3.5) * 2.5));
        rng.shuffle(&mut cells);
        let (bodies, joints, specks) = Default::default();
        let mut arena = Self { lab, rng, active: seed % 2 == 1, cells, bodies, joints, specks };
        (0..3).for_each(|_| arena.add_linkage());
        for i in 0..24 {
            let (at, size) = (arena.cells.pop().unwrap(), arena.scale(0.1, 1.1));
            let body = RigidBody::dynamic()
                .with_velocity(heading(&mut arena.rng) * arena.scale(1.0, 40.0));
            let spin = between(&mut arena.rng, -10.0, 10.0);
            arena.add_body(at, size, if i < 6 { RigidBody::fixed() } else { body.with_spin(spin) });
        }
        (0..if arena.active { 12 } else { 0 }).for_each(|i| arena.add_speck(i % 3 == 0));
        arena
    }

    /// Evenly spread over the orders of size.
    fn scale(&mut self, low: f32, high: f32) -> f32 {
        let halvings = (high / low).log2() as u32;
        (high * between(&mut self.rng, 0.5, 1.0) / (1 << self.rng.u32(..=halvings)) as f32).max(low)
    }

    /// Its centre of mass is at its origin, and its inertia has a closed form.
    fn add_body(&mut self, at: Vec2, size: f32, body: RigidBody) -> Entity {
        let (slim, corners) = (size * self.scale(0.1, 0.6), self.rng.u8(3..8));
        let spoke = |i: u8, of: u8| {
            Transform::new(Vec2::ZERO, TAU * f32::from(i) / f32::from(of)).to_world(Vec2::X * size)
        };
        let (shape, gyration) = match self.rng.u8(..4) {
            0 => (Shape::circle(size), size * size / 2.0),
            1 => (Shape::rect(1.6 * size, slim), (2.56 * size * size + slim * slim) / 12.0),
            kind => {
                // A regular polygon or a star, which is a fan of like triangles.
                let (count, inner) = if kind == 2 { (corners, 1.0) } else { (2 * corners, 0.45) };
                let outline = Vec::from_iter(
                    (0..count).map(|i| spoke(i, count) * if i % 2 == 1 { inner } else { 1.0 }),
                );
                let (a, b) = (outline[0], outline[1]);
                (Shape::polygon(outline), (a.dot(a) + a.dot(b) + b.dot(b)) / 6.0)
            }
        };
        let restitution =
            if self.rng.u8(..3) == 0 { between(&mut self.rng, 0.0, 0.9) } else { 0.0 };
        let shape = shape
            .with_restitution(restitution)
            .with_friction(self.rng.f32())
            .with_density(self.scale(1.0, 20.0));
        let entity = self.lab.add(at, body.clone(), shape);
        self.bodies.extend((body.kind == BodyKind::Dynamic).then_some((entity, gyration)));
        entity
    }

    fn add_linkage(&mut self) {
        let (middle, stride) = (self.cells.pop().unwrap(), heading(&mut self.rng) * 0.6);
        let links = [-1.5, -0.5, 0.5, 1.5].map(|place| {
            let body = if place < -1.0 && self.rng.bool() {
                RigidBody::fixed()
            } else {
                RigidBody::dynamic()
            };
            self.add_body(middle + stride * place, 0.27, body)
        });
        for pair in links.windows(2) {
            let (a, b) = (Anchor::on(pair[0], stride / 2.0), Anchor::on(pair[1], stride / -2.0));
            let mut joint = match self.rng.u8(..6) {
                0 => Joint::weld(a, b),
                1 => Joint::distance(pair[0], pair[1]),
                2 => Joint::prismatic(a, b, heading(&mut self.rng)).with_limits(-0.3, 0.3),
                3 => Joint::revolute(a, b).with_limits(-0.8, 0.8),
                4 if self.active => Joint::revolute(a, b).with_motor(4.0, self.scale(1.0, 50.0)),
                _ => Joint::revolute(a, b),
            };
            joint.collide = self.rng.u8(..6) == 0;
            self.joints.push(self.lab.world.spawn((joint,)));
        }
    }

    fn add_speck(&mut self, mine: bool) {
        let (at, way) = (self.cells.pop().unwrap(), heading(&mut self.rng));
        let (speed, mass) = (self.scale(2.0, 400.0), self.scale(0.002, 0.2));
        self.specks.push(if mine {
            self.lab.throw(at, way * speed / 10.0, MineState::default().solid().with_arm_delay(2.0))
        } else {
            self.lab.shoot(at, Projectile::new(way * speed).with_mass(mass).ricochet(0.9))
        });
    }

    /// The bodies' energy and their weight.
    fn energy(&self) -> (f32, f32) {
        let gravity = -self.lab.sim.settings().gravity.y;
        self.bodies.iter().fold((0.0, 0.0), |(energy, weight), &(entity, gyration)| {
            let (body, height) = (self.lab.body(entity), self.lab.position(entity).y + HALF);
            let own = (body.velocity.length_squared() + gyration * body.spin * body.spin) / 2.0
                + gravity * height;
            (energy + body.mass() * own, weight + body.mass() * gravity)
        })
    }

    fn gape(&self, joint: Entity) -> f32 {
        let joint = self.lab.get::<Joint>(joint);
        let [a, b] = [joint.a, joint.b]
            .map(|end| self.lab.get::<Transform>(end.entity.unwrap()).to_world(end.point));
        let free = if joint.kind == JointKind::Prismatic { 0.3 } else { 0.0 };
        (a.distance(b) - joint.length.unwrap_or(0.0)).abs() - free
    }
}

fn play(seed: u64) {
    let mut arena = Arena::new(seed);
    let (mut energies, mut lowest, mut gaping) =
        (Vec::new(), f32::MAX, vec![0; arena.joints.len()]);
    for step in 0..300 {
        assert!(arena.lab.step().faults().is_empty(), "seed {seed}");
        let things = arena.bodies.iter().map(|body| &body.0).chain(&arena.specks);
        for &thing in things.filter(|&&thing| arena.lab.world.contains(thing)) {
            let at = arena.lab.position(thing);
            assert!(
                at.abs().max_element() < HALF + 0.3,
                "seed {seed}, step {step}: {at} is outside"
            );
        }
        for (&joint, steps) in arena.joints.iter().zip(&mut gaping) {
            *steps = if arena.gape(joint) > 0.05 { *steps + 1 } else { 0 };
            assert!(*steps < 20, "seed {seed}, step {step}: a joint gapes");
        }
        // Soft contacts store a blow for a few steps, and push a body up to 2 cm out of an overlap.
        let (energy, weight) = arena.energy();
        energies.push(energy);
        lowest = lowest.min(energies.iter().rev().take(15).copied().fold(0.0, f32::max));
        let most = 1.05 * lowest + 0.02 * weight + 1.0;
        assert!(
            arena.active || energy < most,
            "seed {seed}, step {step}: {lowest} J became {energy} J"
        );
    }
}

#[test]
fn nothing_escapes_gapes_or_gains_energy() {
    (0..60).for_each(play);
}

#[test]
#[ignore = "takes minutes"]
fn nothing_escapes_gapes_or_gains_energy_in_thousands_of_scenes() {
    (60..3000).for_each(play);
}
