//! Stacks to knock over, and each kind of joint.

use limpet2d::prelude::*;

use super::set::{Set, regular};
use crate::Scene;

/// The height of the bridge and its two ledges.
const DECK: f32 = 17.0;

pub fn build() -> Scene {
    let mut set = Set::room(56.0, 31.0);
    set.player(vec2(-26.0, 0.0), 0);
    set.pyramid(vec2(-14.0, 0.0), 16, 0.8, 0);
    for index in 0..14 {
        let body = RigidBody::dynamic().with_team(1 + index % 2);
        set.body(vec2(-3.0, 0.45 + 0.9 * index as f32), body, Shape::rect(1.1, 0.9));
    }
    for index in 0..8 {
        set.loose(vec2(1.0 + 1.4 * index as f32, 1.2), Shape::rect(0.3, 2.4));
    }
    piston(&mut set, vec2(24.0, 4.0));
    bridge(&mut set);
    car(&mut set, vec2(-23.0, DECK + 1.3));
    hangers(&mut set);
    set.finish()
}

/// A motor, a crank and a rod that drive a slider.
fn piston(set: &mut Set, hub: Vec2) {
    let wheel = set.body(hub, RigidBody::dynamic().with_team(3), Shape::circle(2.2));
    set.add(Joint::revolute(hub, wheel).with_motor(1.5, 2000.0));
    let at = hub - vec2(6.0, 0.0);
    let slider = set.body(at, RigidBody::dynamic().with_team(3), Shape::rect(2.0, 1.4));
    set.add(Joint::prismatic(at, slider, Vec2::X));
    set.add(Joint::distance(Anchor::on(wheel, vec2(1.7, 0.0)), slider));
}

fn bridge(set: &mut Set) {
    set.block(vec2(-28.0, DECK - 1.0), vec2(-10.0, DECK));
    set.block(vec2(10.0, DECK - 1.0), vec2(28.0, DECK));
    let mut last = Anchor::world(vec2(-10.0, DECK - 0.2));
    for index in 0..16 {
        let at = vec2(-10.0 + 1.25 * (index as f32 + 0.5), DECK - 0.2);
        let plank = set.loose(at, Shape::rect(1.15, 0.35).with_density(12.0));
        set.add(Joint::revolute(last, Anchor::on(plank, vec2(-0.625, 0.0))));
        last = Anchor::on(plank, vec2(0.625, 0.0));
    }
    set.add(Joint::revolute(last, vec2(10.0, DECK - 0.2)));
    set.pyramid(vec2(19.0, DECK), 7, 0.7, 2);
}

fn car(set: &mut Set, at: Vec2) {
    let outline = [(-2.0, -0.3), (2.0, -0.3), (2.0, 0.3), (0.5, 1.1), (-1.4, 1.1), (-2.0, 0.4)];
    let shell = Shape::polygon(outline.map(Vec2::from));
    let chassis = set.body(at, RigidBody::dynamic().with_team(1), shell);
    for x in [-1.3, 1.3] {
        let axle = vec2(x, -0.65);
        let wheel = set.loose(at + axle, Shape::circle(0.65).with_friction(1.5));
        let joint = Joint::wheel(Anchor::on(chassis, axle), wheel, Vec2::Y);
        set.add(joint.with_spring(4.0, 0.7).with_motor(-8.0, 10.0));
    }
}

/// Weights on springs, and a welded beam that can be broken.
fn hangers(set: &mut Set) {
    for (index, x) in [-6.0, -2.0, 2.0, 6.0].into_iter().enumerate() {
        let body = RigidBody::dynamic().with_team(4);
        let weight = set.body(vec2(x, 28.5), body, regular(3 + index as u32, 0.9));
        set.add(Joint::distance(vec2(x, 31.0), weight).with_spring(0.4 + 0.05 * index as f32, 0.0));
    }
    let mut last = Anchor::world(vec2(28.0, 26.0));
    for index in 0..4 {
        let link = set.loose(vec2(27.0 - 2.0 * index as f32, 26.0), Shape::rect(1.9, 0.5));
        set.add(Joint::weld(last, Anchor::on(link, Vec2::X)).with_break_force(400.0));
        last = Anchor::on(link, -Vec2::X);
    }
}
