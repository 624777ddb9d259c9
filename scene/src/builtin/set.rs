//! The pieces that built-in scenes are made of.
//!
//! Scenes use only components, so that a saved one goes on as it would have. They take angles from
//! [`heading`], so that they are the same on every platform.

use std::f32::consts::TAU;

use limpet2d::prelude::*;

use crate::Scene;
use crate::scene::{DEFAULT_STEPS, SceneInfo};

/// The unit vector at `angle` radians from the x axis.
pub fn heading(angle: f32) -> Vec2 {
    Transform::default().with_angle(angle).to_world(Vec2::X)
}

/// A regular polygon with a corner on the x axis.
pub fn regular(corners: u32, radius: f32) -> Shape {
    Shape::polygon(
        (0..corners).map(|corner| heading(TAU * corner as f32 / corners as f32) * radius),
    )
}

/// A scene that is being built.
pub struct Set {
    pub world: World,
    info: SceneInfo,
}

impl Set {
    pub fn new() -> Self {
        let info = SceneInfo { steps: DEFAULT_STEPS, ..SceneInfo::default() };
        Self { world: World::new(), info }
    }

    /// A room whose inside runs from `-width / 2` to `width / 2`, and from 0 up to `height`.
    pub fn room(width: f32, height: f32) -> Self {
        let (mut set, x) = (Self::new(), width * 0.5);
        for side in [-1.0, 1.0] {
            set.block(vec2(side * x, 0.0), vec2(side * (x + 1.0), height));
        }
        set.block(vec2(-x - 1.0, -1.0), vec2(x + 1.0, 0.0));
        set.block(vec2(-x - 1.0, height), vec2(x + 1.0, height + 1.0));
        set
    }

    pub fn finish(self) -> Scene {
        Scene::assemble(self.world, Simulation::default(), self.info)
    }

    pub fn body(&mut self, at: Vec2, body: RigidBody, collider: impl Into<Collider>) -> Entity {
        self.world.spawn((Transform::new(at, 0.0), body, collider.into()))
    }

    pub fn fixed(&mut self, at: Vec2, shape: Shape) -> Entity {
        self.body(at, RigidBody::fixed(), shape)
    }

    pub fn loose(&mut self, at: Vec2, shape: Shape) -> Entity {
        self.body(at, RigidBody::dynamic(), shape)
    }

    /// Scenery between two opposite corners.
    pub fn block(&mut self, a: Vec2, b: Vec2) -> Entity {
        let size = (b - a).abs();
        self.fixed(a.midpoint(b), Shape::rect(size.x, size.y))
    }

    /// Floating scenery with a flat top, whose middle is at `top`.
    pub fn island(&mut self, top: Vec2, width: f32) -> Entity {
        let x = width * 0.5;
        let corners =
            [(-x, 0.0), (-x, -0.5), (1.2 - x, -1.6), (x - 1.2, -1.6), (x, -0.5), (x, 0.0)];
        self.fixed(top, Shape::polygon(corners.map(Vec2::from)))
    }

    /// Blades round a hub, which turn for ever.
    pub fn rotor(&mut self, at: Vec2, blades: u32, radius: f32, spin: f32) -> Entity {
        let blade = |index| {
            let tip = heading(TAU * index as f32 / blades as f32) * radius;
            Shape::capsule(Vec2::ZERO, tip, 0.25)
        };
        let shapes = (0..blades).map(blade).chain([Shape::circle(0.7)]);
        self.body(at, RigidBody::kinematic().with_spin(spin), Collider::new(shapes))
    }

    /// A pyramid of boxes of one team, standing on `base`.
    pub fn pyramid(&mut self, base: Vec2, rows: u32, size: f32, team: u32) {
        for row in 0..rows {
            for index in 0..rows - row {
                let x = (index as f32 - (rows - row - 1) as f32 * 0.5) * 1.04;
                let at = base + vec2(x, row as f32 + 0.5) * size;
                self.body(at, RigidBody::dynamic().with_team(team), Shape::rect(size, size));
            }
        }
    }

    /// The body named `player`, standing on `feet`.
    pub fn player(&mut self, feet: Vec2, team: u32) {
        let cap = vec2(0.0, 0.45);
        let shape = Shape::capsule(-cap, cap, 0.4).with_density(4.0).with_friction(0.1);
        let body = RigidBody::dynamic().with_locked_rotation().with_team(team);
        let player = self.body(feet + vec2(0.0, 0.85), body, shape);
        self.info.name("player", player);
    }

    /// The point of `body` that is now at the world's `point`.
    pub fn anchor(&self, body: Entity, point: Vec2) -> Anchor {
        let transform = self.world.get::<&Transform>(body).map(|it| *it).unwrap_or_default();
        Anchor::on(body, transform.to_local(point))
    }

    /// Adds a joint, a rope or an emitter.
    pub fn add(&mut self, component: impl limpet2d::hecs::Component) {
        self.world.spawn((component,));
    }

    /// Adds an emitter, with a sequence of shots of its own.
    pub fn gun(&mut self, emitter: Emitter) {
        self.add(emitter.with_seed(self.world.len().into()));
    }

    /// A fixed gun barrel that points along the emitter's shots, which start at `at`.
    pub fn cannon(&mut self, at: Vec2, team: u32, emitter: impl FnOnce(Entity) -> Emitter) {
        let cannon = self.world.reserve_entity();
        let mut emitter = emitter(cannon);
        let tip = heading(emitter.angle) * 1.3;
        emitter.muzzle.point = tip;
        let shapes = Collider::new([Shape::capsule(Vec2::ZERO, tip, 0.28), Shape::circle(0.7)]);
        let parts = (Transform::new(at, 0.0), RigidBody::fixed().with_team(team), shapes);
        _ = self.world.insert(cannon, parts);
        self.gun(emitter);
    }

    /// A ball that hangs `length` below a turning crank, which keeps it swinging. It starts `angle`
    /// radians from the vertical.
    pub fn pendulum(&mut self, hub: Vec2, length: f32, angle: f32, ball: Shape) {
        // At the natural rate, and a quarter of a turn ahead of the ball.
        let spin = (9.81 / length).sqrt().copysign(-angle);
        let crank = self.body(hub, RigidBody::kinematic().with_spin(spin), Shape::circle(1.1));
        let pin = hub - vec2(0.0, 0.9);
        let body = RigidBody::dynamic().with_damping(0.06, 0.5);
        let ball = self.body(pin - heading(angle).perp() * length, body, ball);
        self.add(RopeAnchors::new(self.anchor(crank, pin), ball));
    }
}
