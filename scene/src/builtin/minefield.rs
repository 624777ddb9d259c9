//! Rolling ground that is sown with mines, and things that cross it.

use limpet2d::prelude::*;

use super::set::{Set, heading, regular};
use crate::Scene;

const HALF_WIDTH: f32 = 24.0;

pub fn build() -> Scene {
    let mut set = Set::room(2.0 * HALF_WIDTH, 26.0);
    let surface = (-24..=24).map(|x| vec2(x as f32, ground(x as f32)));
    let base = [vec2(HALF_WIDTH, 0.0), vec2(-HALF_WIDTH, 0.0)];
    set.fixed(Vec2::ZERO, Shape::polygon(surface.chain(base)));
    set.island(vec2(-19.0, 15.0), 7.0);
    set.player(vec2(-20.0, 15.0), 1);
    set.island(vec2(9.0, 12.0), 8.0);
    set.pyramid(vec2(9.0, 12.0), 5, 0.8, 2);
    set.island(vec2(20.0, 17.0), 5.0);
    set.rotor(vec2(-6.0, 13.0), 3, 3.0, 0.7);
    set.pendulum(vec2(1.0, 24.0), 16.5, 0.25, Shape::circle(0.9).with_density(6.0));
    sow(&mut set);
    for (index, x) in [-22.5, -20.5, -18.5, 19.0, 21.0, 22.8].into_iter().enumerate() {
        let shape = if index % 2 == 0 { Shape::circle(0.7) } else { regular(7, 0.7) };
        set.loose(vec2(x, ground(x) + 3.0 + index as f32 * 0.5), shape.with_restitution(0.3));
    }
    set.finish()
}

/// The height of a bowl with ripples.
fn ground(x: f32) -> f32 {
    2.0 + x * x * 0.009 + 0.5 * heading(x * 0.55).y
}

fn sow(set: &mut Set) {
    let mine = MineState::default().with_trigger_radius(0.9).with_fuse(0.4).with_blast(2.2, 6.0);
    let casing = |velocity| Projectile::mine(velocity).with_radius(0.16).with_mass(0.02);
    // Each row goes up as one, since each mine is within reach of the next one's blast.
    for index in (-16..=16).filter(|index: &i32| !(4..=6).contains(&index.abs())) {
        let x = index as f32;
        let chained = mine.clone().with_arm_delay(1.0).chained().shootable();
        set.world.spawn((Transform::at(x, ground(x) + 0.6), casing(Vec2::ZERO), chained));
    }
    for (at, team, angle) in [(vec2(-16.5, 15.4), 1, 0.75), (vec2(19.0, 17.4), 2, 2.55)] {
        let mine = mine.clone().with_team(team).with_arm_delay(2.0).shootable();
        set.cannon(at, team, |cannon| {
            Emitter::new(cannon, 10.0, casing(heading(angle)).with_lifetime(30.0))
                .with_speed(5.0, 18.0)
                .with_spread(0.3)
                .with_mine(mine)
        });
    }
}
