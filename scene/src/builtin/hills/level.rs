//! The ground, the sea, the sky and the fighters. The sea's surface is at y = 0.

use std::f32::consts::TAU;

use libm::{cosf, sinf};
use limpet2d::prelude::*;
use limpet2d::{Character, Debris, Field, Region};

use super::{FULL_HEALTH, Fighter, Wind};

pub const HALF_WIDTH: f32 = 30.0;
pub const SKY: f32 = 25.0;
const SEA_BED: f32 = -7.0;
/// kg/m². A fighter floats, and earth sinks.
const WATER_DENSITY: f32 = 110.0;
const EARTH_DENSITY: f32 = 150.0;

fn height(x: f32) -> f32 {
    let hills =
        5.6 + 2.6 * sinf(0.21 * x + 4.9) + 1.1 * sinf(0.47 * x + 1.0) + 0.25 * sinf(1.3 * x);
    let lake = 6.5 * libm::expf(-(x - 1.0) * (x - 1.0) / 22.0);
    let shore = 1.6 * (x.abs() - 24.5).max(0.0);
    (hills - lake - shore * shore / 4.0).max(SEA_BED + 2.0)
}

/// A lumpy oval, which is flatter on top.
fn blob(center: Vec2, size: Vec2) -> Vec<Vec2> {
    let point = |index: u8| {
        let angle = TAU * f32::from(index) / 40.0;
        let way = vec2(cosf(angle), sinf(angle) * if index < 20 { 0.45 } else { 1.0 });
        center + way * size * (1.0 + 0.08 * sinf(5.0 * angle + center.x))
    };
    (0..40).map(point).collect()
}

fn earth() -> Shape {
    let surface =
        (0..=120_u8).map(|index| f32::from(index) / 2.0 - HALF_WIDTH).map(|x| vec2(x, height(x)));
    let land = surface.chain([vec2(HALF_WIDTH, SEA_BED), vec2(-HALF_WIDTH, SEA_BED)]).collect();
    let caves = [(-17.0, 3.4, 3.5, 1.8), (14.0, 3.0, 3.0, 1.6)];
    let islands = [(-16.0, 17.5, 4.0, 2.2), (0.5, 15.0, 4.5, 2.8), (16.5, 18.0, 3.6, 2.0)];
    let blobs = caves
        .iter()
        .chain(&islands)
        .map(|&(x, y, width, depth)| blob(vec2(x, y), vec2(width, depth)));
    let region = Region::new(&Vec::from_iter(blobs.chain([land]))).unwrap_or_default();
    Shape::region(region).with_density(EARTH_DENSITY).destructible()
}

/// Returns what has a name.
pub fn build(world: &mut World) -> Vec<(&'static str, Entity)> {
    let mut fixed = |at: Vec2, shape: Shape| {
        world.spawn((Transform::new(at, 0.0), RigidBody::fixed(), Collider::from(shape)))
    };
    let corners = [(-1.0, SEA_BED), (1.0, SEA_BED), (1.0, SKY), (-1.0, SKY), (-1.0, SEA_BED)];
    fixed(Vec2::ZERO, Shape::chain(corners.map(|(side, y)| vec2(side * HALF_WIDTH, y))));
    let water =
        Shape::rect(2.0 * HALF_WIDTH, -SEA_BED).with_field(Field::water(WATER_DENSITY, 2.5));
    let sea = fixed(Vec2::Y * SEA_BED / 2.0, water);
    let sky =
        fixed(Vec2::Y * SKY / 2.0, Shape::rect(2.0 * HALF_WIDTH, SKY).with_field(Field::default()));
    fixed(vec2(1.0, 3.2), Shape::rect(7.0, 0.2).one_way(Vec2::Y).destructible());
    let ground = fixed(Vec2::ZERO, earth());
    _ = world.insert_one(sky, Wind(0.0));
    _ = world.insert_one(ground, Debris::default());

    let mut named = vec![("ground", ground), ("sea", sea)];
    for (team, (name, x)) in
        (1..).zip([("player", -21.0), ("coral", 21.0), ("violet", 10.0), ("amber", -9.0)])
    {
        let shape = Shape::capsule(Vec2::Y * -0.35, Vec2::Y * 0.35, 0.35).with_density(80.0);
        let mut character = Character::default();
        (character.max_slope, character.step_height) = (1.0, 0.4);
        let fighter = Fighter {
            bot: true,
            health: FULL_HEALTH,
            reload: 0.3 * team as f32,
            ..Fighter::default()
        };
        let body = RigidBody::dynamic().with_team(team);
        named.push((
            name,
            world.spawn((
                Transform::at(x, height(x) + 1.2),
                body,
                Collider::from(shape),
                character,
                fighter,
            )),
        ));
    }
    named
}
