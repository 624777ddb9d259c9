//! Two forts across a valley. Everything that is fired has a lifetime, so the numbers hold steady,
//! and cranks and rotors keep the rest moving.

use std::f32::consts::TAU;

use limpet2d::prelude::*;

use super::set::{Set, heading, regular};
use crate::Scene;

const MINE_SECONDS: f32 = 16.0;

pub fn build() -> Scene {
    let mut set = Set::room(80.0, 44.0);
    for (side, team) in [(-1.0, 1), (1.0, 2)] {
        let mut half = Half { set: &mut set, side, team };
        half.fort();
        half.guns();
        half.mortars();
        half.wrecking_balls();
    }
    set.rotor(vec2(0.0, 5.9), 3, 4.4, 1.3);
    set.island(vec2(0.0, 17.0), 8.0);
    set.player(vec2(0.0, 17.0), 0);
    set.finish()
}

/// One team's side of the valley. Its x runs outwards from the middle.
struct Half<'a> {
    set: &'a mut Set,
    side: f32,
    team: u32,
}

impl Half<'_> {
    fn at(&self, x: f32, y: f32) -> Vec2 {
        vec2(x * self.side, y)
    }

    /// A velocity towards the enemy, `angle` radians above the level.
    fn aim(&self, angle: f32, speed: f32) -> Vec2 {
        heading(angle) * vec2(-self.side, 1.0) * speed
    }

    fn fort(&mut self) {
        let outline = [
            (6.0, 0.0),
            (40.0, 0.0),
            (40.0, 13.0),
            (34.0, 13.0),
            (32.0, 8.0),
            (25.0, 8.0),
            (23.0, 5.5),
        ];
        // Slippery, so that the rubble slides back to the rotor.
        let slope = Shape::polygon(outline.map(|(x, y)| self.at(x, y))).with_friction(0.03);
        self.set.fixed(Vec2::ZERO, slope);
        self.set.island(self.at(34.0, 24.0), 7.0);
        self.set.island(self.at(17.0, 15.0), 7.0);
        self.set.pyramid(self.at(17.0, 15.0), 5, 0.9, self.team);
        self.set.pyramid(self.at(34.5, 24.0), 4, 0.9, self.team);
        for index in 0..36 {
            let (column, row) = ((index % 12) as f32, (index / 12) as f32);
            let at = self.at(7.0 + column * 1.2, 1.4 + column * 0.4 + row * 1.2);
            let shape = match index % 3 {
                0 => Shape::circle(0.45).with_restitution(0.4),
                1 => Shape::rect(0.85, 0.85),
                _ => regular(6, 0.52),
            };
            self.set.loose(at, shape);
        }
    }

    fn guns(&mut self) {
        let bullet = |velocity| Projectile::new(velocity).with_mass(0.0005).with_radius(0.04);
        let spinner = RigidBody::kinematic().with_spin(0.9 * self.side).with_team(self.team);
        let spinner = self.set.body(self.at(29.0, 34.0), spinner, regular(5, 1.2));
        for arm in 0..5 {
            let out = heading(TAU * arm as f32 / 5.0);
            let shot = bullet(out * 8.0).with_gravity_scale(0.0).with_lifetime(5.0);
            self.set.gun(Emitter::new(Anchor::on(spinner, out * 1.2), 60.0, shot));
        }
        for (x, y, angle, speed) in [(37.5, 13.4, 0.5, 31.0), (26.0, 8.4, 0.2, 24.0)] {
            let shot = bullet(self.aim(angle, speed)).ricochet(0.45).with_max_hits(2);
            self.set.cannon(self.at(x, y), self.team, |cannon| {
                Emitter::new(cannon, 170.0, shot.with_lifetime(4.0)).with_spread(0.035)
            });
        }
    }

    fn mortars(&mut self) {
        let mine = MineState::default()
            .with_team(self.team)
            .with_arm_delay(1.5)
            .with_trigger_radius(0.6)
            .with_fuse(0.3)
            .with_blast(1.5, 1.6);
        for (x, y, angle, speed, rate) in
            [(30.0, 8.4, 1.0, [21.0, 29.0], 45.0), (31.2, 24.4, 0.45, [19.0, 32.0], 45.0)]
        {
            let casing = Projectile::mine(self.aim(angle, 1.0)).with_mass(0.004);
            self.set.cannon(self.at(x, y), self.team, |cannon| {
                Emitter::new(cannon, rate, casing.with_lifetime(MINE_SECONDS))
                    .with_speed(speed[0], speed[1])
                    .with_spread(0.06)
                    .with_mine(mine.clone())
            });
        }
        // An opening salvo makes up the numbers until the mortars have.
        let casing = Projectile::mine(self.aim(0.0, 13.0)).with_mass(0.004);
        let salvo =
            Emitter::new(self.at(27.0, 29.0), 600.0, casing.with_lifetime(MINE_SECONDS * 0.7));
        self.set.gun(salvo.with_spread(TAU).with_count(500).with_mine(mine));
    }

    fn wrecking_balls(&mut self) {
        let ball = |radius| Shape::circle(radius).with_density(8.0).with_restitution(0.9);
        self.set.pendulum(self.at(6.0, 41.5), 17.0, 0.6 * self.side, ball(1.2));
        self.set.pendulum(self.at(18.0, 41.5), 12.0, 0.7 * self.side, ball(0.9));
        self.set.fixed(self.at(4.6, 33.0), Shape::circle(0.8));
        self.set.fixed(self.at(16.2, 35.5), regular(4, 0.9));
    }
}
