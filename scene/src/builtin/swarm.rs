//! 100,000 projectiles that bounce for ever, spreading as rings from four sources.

use std::f32::consts::TAU;

use limpet2d::prelude::*;

use super::set::{Set, heading, regular};
use crate::Scene;

const SOURCES: [(f32, f32); 4] = [(-22.0, 11.0), (22.0, 33.0), (-22.0, 33.0), (22.0, 11.0)];
const PER_SOURCE: u32 = 25_000;
/// Each source's projectiles cluster at this many speeds, so they spread as rings.
const RINGS: u32 = 5;

pub fn build() -> Scene {
    let mut set = Set::room(80.0, 44.0);
    set.rotor(vec2(0.0, 22.0), 3, 6.0, 0.25);
    for (x, y) in [(0.0, 6.0), (0.0, 38.0)] {
        set.fixed(vec2(x, y), Shape::circle(2.5));
    }
    for x in [-33.0, 33.0] {
        set.fixed(vec2(x, 22.0), regular(4, 2.5));
    }
    let mut random = fastrand::Rng::with_seed(1);
    for (team, source) in (1..).zip(SOURCES.map(Vec2::from)) {
        let owner = set.body(source, RigidBody::fixed().with_team(team), Shape::circle(0.8));
        for index in 0..PER_SOURCE {
            let out = heading(TAU * index as f32 / PER_SOURCE as f32);
            let speed = 3.0 + 0.7 * (index % RINGS) as f32 - 0.4 * random.f32() * random.f32();
            let shot = Projectile::new(out * speed)
                .ricochet(1.0)
                .with_mass(0.0001)
                .with_gravity_scale(0.0);
            set.world.spawn((Transform::new(source + out, 0.0), shot.with_owner(owner)));
        }
    }
    set.finish()
}
