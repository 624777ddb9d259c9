//! Ropes that wrap, pulleys, and islands to swing between.

use limpet2d::prelude::*;

use super::set::{Set, regular};
use crate::Scene;

pub fn build() -> Scene {
    let mut set = Set::room(56.0, 31.0);
    tetherball(&mut set, vec2(-21.5, 24.0));
    pegged_pendulum(&mut set, vec2(-4.0, 28.5));
    lift(&mut set, vec2(7.0, 27.0));
    tackle(&mut set, vec2(20.0, 27.0));
    set.block(vec2(-28.0, 0.0), vec2(-22.0, 5.0));
    set.player(vec2(-24.0, 5.0), 0);
    set.block(vec2(23.0, 0.0), vec2(28.0, 5.0));
    set.pyramid(vec2(25.5, 5.0), 4, 0.8, 0);
    for x in [-15.0, -2.0, 11.0] {
        set.island(vec2(x, 12.0), 4.5);
        hanging_plank(&mut set, vec2(x, 10.4));
    }
    set.finish()
}

fn weight(set: &mut Set, at: Vec2, team: u32, shape: Shape) -> Entity {
    set.body(at, RigidBody::dynamic().with_team(team), shape.with_density(3.0))
}

/// A ball that winds itself round a post, bounces off it, and unwinds.
fn tetherball(set: &mut Set, post: Vec2) {
    set.fixed(post, regular(5, 0.8).with_restitution(1.0).with_friction(0.0));
    let body = RigidBody::dynamic().with_team(2).with_velocity(vec2(0.0, -6.0));
    let ball = set.body(post + vec2(6.0, 0.0), body.with_gravity_scale(0.0), Shape::circle(0.5));
    set.add(RopeAnchors::hook(post + vec2(0.8, 0.0), ball));
}

fn pegged_pendulum(set: &mut Set, hub: Vec2) {
    set.pendulum(hub, 12.0, -0.75, Shape::circle(0.8).with_density(3.0));
    set.fixed(hub + vec2(0.9, -5.0), regular(4, 0.8));
    set.fixed(hub + vec2(3.2, -7.4), Shape::circle(0.6));
}

/// A crank that raises and lowers a load over two pulleys.
fn lift(set: &mut Set, first: Vec2) {
    let second = first + vec2(5.0, 1.0);
    set.fixed(first, Shape::circle(1.0));
    set.fixed(second, Shape::circle(1.0));
    let hub = first + vec2(-1.0, -9.0);
    let crank = set.body(hub, RigidBody::kinematic().with_spin(1.2), Shape::circle(1.8));
    let load = weight(set, second + vec2(1.0, -8.0), 1, Shape::rect(1.8, 1.8));
    let rope = RopeAnchors::new(Anchor::on(crank, vec2(0.0, 1.5)), Anchor::on(load, Vec2::Y * 0.9));
    set.add(rope.via([first + vec2(-1.5, 1.6), second + vec2(1.5, 1.6)]));
}

/// A free pulley that rides in a loop of rope, against a counterweight of half its mass.
fn tackle(set: &mut Set, at: Vec2) {
    let (free, fixed) = (at + vec2(-1.0, -8.0), at + vec2(1.6, 0.0));
    set.fixed(fixed, Shape::circle(1.2));
    let rising = RigidBody::dynamic().with_team(3).with_velocity(vec2(0.0, -0.4));
    set.body(free, rising.clone(), Shape::circle(1.4).with_density(2.0 / std::f32::consts::PI));
    let body = rising.with_velocity(vec2(0.0, 0.8));
    let counterweight = set.body(fixed + vec2(1.2, -13.0), body, Shape::rect(1.4, 1.4));
    let via = [
        free + vec2(-1.7, -1.7),
        free + vec2(1.7, -1.7),
        fixed + vec2(-1.5, 1.5),
        fixed + vec2(1.5, 1.5),
    ];
    let top = Anchor::on(counterweight, vec2(0.0, 0.7));
    set.add(RopeAnchors::new(vec2(free.x - 1.4, 31.0), top).via(via));
}

fn hanging_plank(set: &mut Set, under: Vec2) {
    let center = under - vec2(0.0, 6.5);
    let body = RigidBody::dynamic().with_velocity(vec2(2.5, 0.0));
    let plank = set.body(center, body, Shape::rect(4.5, 0.4).with_density(8.0));
    for side in [-1.0, 1.0] {
        set.add(RopeAnchors::new(
            under + vec2(side, 0.0),
            Anchor::on(plank, vec2(side * 2.0, 0.2)),
        ));
    }
}
