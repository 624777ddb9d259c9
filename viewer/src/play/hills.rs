//! The keys and the scoreboard of the built-in game, through the same hooks that any game has.

use limpet2d::prelude::*;
use limpet2d_scene::Scene;
use limpet2d_scene::hills::{FULL_HEALTH, Fighter, Orders, Wind, rocket};

use crate::{Controls, Game, Pen, palette};

/// How much of a rocket's flight is shown.
const SIGHT_SECONDS: f32 = 0.5;

pub struct Hills;

impl Hills {
    /// The hooks for a scene, if that is the game.
    pub fn of(scene: &Scene) -> Option<Box<dyn Game>> {
        scene.world.query::<&Fighter>().iter().next().map(|_| Box::new(Self) as _)
    }
}

impl Game for Hills {
    fn control(&mut self, scene: &mut Scene, controls: &Controls) {
        let player = scene
            .entity("player")
            .and_then(|player| scene.world.query_one_mut::<&mut Fighter>(player).ok());
        let Some(player) = player else { return };
        let orders = Orders {
            aim: controls.cursor,
            run: controls.axis('a', 'd'),
            reel: controls.axis('w', 's'),
            jump: controls.down(' '),
            rocket: controls.left,
            grenade: controls.down('q'),
            mine: controls.down('e'),
            rope: controls.right,
        };
        // A bot plays until you do.
        player.bot &= !(orders.run != 0.0
            || orders.jump
            || orders.rocket
            || orders.grenade
            || orders.mine
            || orders.rope);
        player.orders = orders;
    }

    fn draw(&mut self, scene: &Scene, pen: &mut Pen) {
        for Wind(wind) in &mut scene.world.query::<&Wind>() {
            pen.note(
                &format!(
                    "wind {}",
                    if *wind < 0.0 { "<" } else { ">" }.repeat((wind.abs() * 2.0).round() as usize)
                ),
                palette::FAINT_TEXT,
            );
        }
        for (entity, at, body, fighter) in
            &mut scene.world.query::<(Entity, &Transform, &RigidBody, &Fighter)>()
        {
            let (is_you, left) =
                (scene.entity("player") == Some(entity), at.position + vec2(-0.6, 1.1));
            let color = palette::team(body.team).filter(|_| !is_you).unwrap_or(palette::WHITE);
            pen.line(left, left + Vec2::X * 1.2, 3.0, palette::RULE);
            pen.line(left, left + Vec2::X * 1.2 * fighter.health / FULL_HEALTH, 3.0, color);
            pen.note(
                &format!(
                    "{:<7}{:>3}",
                    scene.name(entity).filter(|_| !is_you).unwrap_or("you"),
                    fighter.score
                ),
                color,
            );
            if is_you && fighter.bot {
                pen.label(at.position + Vec2::Y * 1.3, "you", color);
            } else if is_you {
                let shot = rocket(entity, (fighter.orders.aim - at.position).normalize_or(Vec2::X));
                let sight =
                    scene.simulation.stepped_queries().preview(at.position, &shot, SIGHT_SECONDS);
                sight
                    .iter()
                    .flat_map(|sight| sight.path.iter().skip(3).step_by(3))
                    .for_each(|&point| pen.disc(point, 0.07, color));
            }
        }
    }

    fn help(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("A D", "run"),
            ("Space", "jump, swim"),
            ("Click", "rocket"),
            ("Q", "grenade"),
            ("E", "mine"),
            ("Hold right button", "rope"),
            ("W S", "reel, drop"),
            ("Shift+click", "drag"),
        ]
    }
}
