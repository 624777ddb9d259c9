//! Belts, fields, explosives and patterns of fire.

use limpet2d::prelude::*;
use limpet2d::{Ballistics, Explosive, Field, MineTimer};

use super::set::{Set, regular};
use crate::Scene;

pub fn build() -> Scene {
    let mut set = Set::room(48.0, 27.0);
    belt(&mut set);
    pool(&mut set);
    updraught(&mut set, 7.0);
    mortars(&mut set);
    spiral(&mut set, vec2(-12.0, 21.0));
    set.player(vec2(2.0, 0.0), 0);
    set.finish()
}

/// It tips its cargo into the pool.
fn belt(set: &mut Set) {
    set.fixed(
        vec2(-16.0, 10.0),
        Shape::capsule(Vec2::X * -6.0, Vec2::X * 6.0, 0.5).with_surface_speed(1.5),
    );
    for i in 0..6 {
        let shapes = [
            Shape::rect(1.6, 0.8),
            regular(5, 0.7),
            Shape::circle(0.6).with_rolling_resistance(0.2),
        ];
        let density = [1.0, 1.6, 3.0][i / 2];
        set.loose(vec2(-21.0 + 2.0 * i as f32, 11.3), shapes[i % 3].clone().with_density(density));
    }
}

/// A current drifts a raft, and whatever else floats, to the left.
fn pool(set: &mut Set) {
    set.block(vec2(-3.0, 0.0), vec2(-2.0, 6.0));
    set.fixed(
        vec2(-13.5, 2.5),
        Shape::rect(21.0, 5.0).with_field(Field::water(2.5, 1.5).with_flow(Vec2::X * -0.6)),
    );
    set.loose(vec2(-7.0, 6.0), Shape::rect(5.0, 0.8));
}

/// Balls hover at its top.
fn updraught(set: &mut Set, x: f32) {
    let mut air = Field::wind(Vec2::Y * 16.0);
    air.drag = 0.4;
    set.fixed(vec2(x, 7.0), Shape::rect(5.0, 14.0).with_field(air));
    (0..3).for_each(|i| {
        _ = set.loose(vec2(x - 1.3 + 1.3 * i as f32, 1.0 + 3.0 * i as f32), Shape::circle(0.5))
    });
}

/// Grenades that slide to rest before they go off, and bursts of timed mines.
fn mortars(set: &mut Set) {
    set.pyramid(vec2(15.0, 0.0), 4, 1.0, 1);
    let grenade =
        Projectile::new(vec2(-3.0, 7.0)).with_radius(0.15).ricochet(0.35).with_lifetime(4.0);
    let launcher = Emitter::new(vec2(23.0, 2.0), 0.3, grenade)
        .with_spread(0.3)
        .with_explosive(Explosive::new(3.0, 6.0));
    set.gun(launcher.with_ballistics(Ballistics::default().with_friction(0.8)));
    let layer =
        Emitter::new(vec2(23.0, 18.0), 8.0, Projectile::mine(vec2(-14.0, 9.0))).with_spread(0.2);
    set.gun(
        layer.with_mine(MineState::default()).with_bursts(3, 4.0).with_timer(MineTimer::new(1.5)),
    );
}

fn spiral(set: &mut Set, at: Vec2) {
    let shot =
        Projectile::new(Vec2::X * 4.0).with_radius(0.08).with_gravity_scale(0.0).with_lifetime(1.3);
    set.gun(Emitter::new(at, 10.0, shot).with_ring(8).with_turn(0.12));
}
