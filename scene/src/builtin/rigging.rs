//! Ropes with friction, stretch and cuts.

use limpet2d::prelude::*;

use super::set::{Set, heading};
use crate::Scene;

pub fn build() -> Scene {
    let mut set = Set::room(48.0, 27.0);
    capstan(&mut set, vec2(-19.0, 21.0));
    pulley(&mut set, vec2(-9.0, 23.0));
    yo_yo(&mut set, vec2(-1.0, 23.0));
    bungees(&mut set, vec2(4.0, 27.0));
    gallery(&mut set, vec2(15.0, 27.0));
    set.player(vec2(-4.0, 0.0), 0);
    set.finish()
}

fn weight(set: &mut Set, at: Vec2, size: f32) -> Anchor {
    let body = set.body(at, RigidBody::dynamic().with_team(1), Shape::rect(size, size));
    Anchor::on(body, Vec2::Y * size / 2.0)
}

/// A turn and a half round a post let a small weight hold one of nine times its mass.
fn capstan(set: &mut Set, post: Vec2) {
    set.fixed(post, Shape::circle(1.6));
    let (light, heavy) =
        (weight(set, post + vec2(-1.6, -6.0), 0.8), weight(set, post + vec2(1.6, -9.0), 2.4));
    let turns =
        (0..=12).map(|i| post + heading(std::f32::consts::PI * (1.0 - i as f32 / 4.0)) * 2.0);
    set.add(RopeAnchors::new(light, heavy).via(turns).with_friction(0.3));
}

/// Two weights turn a heavy wheel by friction alone.
fn pulley(set: &mut Set, axle: Vec2) {
    let wheel =
        set.body(axle, RigidBody::dynamic().with_team(3), Shape::circle(2.0).with_density(3.0));
    set.add(Joint::revolute(axle, wheel));
    let (light, heavy) =
        (weight(set, axle + vec2(-2.0, -19.0), 1.2), weight(set, axle + vec2(2.0, -5.0), 1.6));
    let over = [axle + vec2(-2.4, 2.4), axle + vec2(2.4, 2.4)];
    set.add(RopeAnchors::new(light, heavy).via(over).with_friction(0.6));
}

/// Its string is tied to its rim, and wound round it.
fn yo_yo(set: &mut Set, at: Vec2) {
    let disc = set.body(at, RigidBody::dynamic().with_team(2), Shape::circle(1.0));
    let turns = (1..=16).map(|i| at + heading(std::f32::consts::FRAC_PI_4 * i as f32) * 1.3);
    set.add(
        RopeAnchors::new(Anchor::on(disc, Vec2::X), vec2(at.x + 1.0, 27.0))
            .via(turns)
            .wrapping_ends(),
    );
}

/// With no damping, a little, and enough not to bounce.
fn bungees(set: &mut Set, first: Vec2) {
    for (damping, i) in [0.0, 0.1, 1.0].into_iter().zip(0..) {
        let hook = first + Vec2::X * 3.0 * i as f32;
        let jumper = weight(set, hook - Vec2::Y * 2.0, 1.2);
        set.add(
            RopeAnchors::new(hook, jumper)
                .with_length(6.0)
                .with_stiffness(6.0, damping)
                .with_break_force(80.0),
        );
    }
}

/// A gun shoots down crates that hang from ropes.
fn gallery(set: &mut Set, first: Vec2) {
    for i in 0..3 {
        let hook = first + Vec2::X * 2.5 * i as f32;
        let target = weight(set, hook - Vec2::Y * (6.0 + 3.0 * i as f32), 1.4);
        set.add(RopeAnchors::new(hook, target).shootable());
    }
    let shot = Projectile::new(Vec2::ZERO).with_lifetime(0.8);
    let mut gun = Emitter::new(vec2(23.0, 14.0), 0.4, shot).with_spread(0.5);
    (gun.angle, gun.speed) = (2.1, [20.0, 30.0]);
    set.gun(gun);
}
