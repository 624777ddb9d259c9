//! A lane for each thing that a projectile can do, against targets that are hard to hit.

use limpet2d::prelude::*;

use super::set::{Set, heading};
use crate::Scene;

/// The thickness of a target: a shot at 900 m/s goes 750 times as far in a step.
const THIN: f32 = 0.02;

pub fn build() -> Scene {
    let mut set = Set::room(56.0, 31.0);
    for y in [7.0, 13.0, 19.0, 25.0] {
        set.block(vec2(-28.0, y - 0.2), vec2(22.0, y + 0.2));
    }
    spinning_blades(&mut set, 28.0);
    hanging_sheets(&mut set, 22.0);
    mirrors(&mut set, 16.0);
    darts(&mut set, 10.0);
    set.player(vec2(-24.0, 0.0), 0);
    for x in [-10.0, -6.0, -2.0, 2.0] {
        set.loose(vec2(x, 1.5), Shape::rect(0.25, 3.0).with_density(2.0));
    }
    let blade = set.loose(vec2(8.0, 3.4), Shape::rect(THIN, 5.0).with_density(10.0));
    set.add(Joint::revolute(vec2(8.0, 3.4), blade));
    set.pyramid(vec2(16.0, 0.0), 6, 0.9, 0);
    set.finish()
}

fn lane(set: &mut Set, y: f32, rate: f32, spread: f32, shot: Projectile) {
    let shot = shot.with_gravity_scale(0.0);
    set.cannon(vec2(-26.5, y), 0, |cannon| Emitter::new(cannon, rate, shot).with_spread(spread));
}

fn spinning_blades(set: &mut Set, y: f32) {
    lane(set, y, 240.0, 0.07, Projectile::new(vec2(900.0, 0.0)));
    for (x, length, spin) in [(-4.0, 1.2, 25.0), (6.0, 2.6, -9.0), (16.0, 5.0, 3.0)] {
        set.body(vec2(x, y), RigidBody::kinematic().with_spin(spin), Shape::rect(THIN, length));
    }
    set.fixed(vec2(21.8, y), Shape::segment(vec2(0.0, -2.8), vec2(0.0, 3.0)));
}

fn hanging_sheets(set: &mut Set, y: f32) {
    let shot = Projectile::new(vec2(70.0, 0.0)).pierce(0.82).with_radius(0.06);
    lane(set, y, 20.0, 0.05, shot.with_max_hits(10));
    for index in 0..9 {
        let top = vec2(-14.0 + 4.0 * index as f32, y + 2.5);
        let body = RigidBody::dynamic().with_damping(0.2, 0.2);
        let sheet = set.body(top - vec2(0.0, 2.2), body, Shape::rect(0.12, 4.4).with_density(3.0));
        set.add(Joint::revolute(top, set.anchor(sheet, top)));
    }
}

fn mirrors(set: &mut Set, y: f32) {
    let shot = Projectile::new(heading(0.5) * 30.0).ricochet(1.0).with_radius(0.05);
    lane(set, y, 90.0, 0.004, shot.with_mass(0.0001).with_lifetime(2.2));
    set.body(vec2(15.0, y), RigidBody::kinematic().with_spin(0.8), Shape::rect(THIN, 4.5));
}

fn darts(set: &mut Set, y: f32) {
    let shot = Projectile::new(vec2(45.0, 0.0)).stick().with_radius(0.12);
    lane(set, y, 12.0, 0.09, shot.with_lifetime(9.0));
    set.rotor(vec2(0.0, y), 2, 2.2, 1.5);
    set.body(vec2(14.0, y), RigidBody::kinematic().with_spin(-0.8), Shape::circle(2.2));
}
