//! Draws the simulation with macroquad, whose `Vec2` is of another version of glam.

use limpet2d::prelude::*;
use limpet2d::{Draw, DrawnShape};
use macroquad::prelude::{self as quad, Color};

use crate::game::{ARENA, Flash, Game, Target};

fn pixels_per_metre() -> f32 {
    (quad::screen_width() / ARENA.x).min(quad::screen_height() / (ARENA.y + 4.0))
}

fn middle() -> Vec2 {
    vec2(quad::screen_width(), quad::screen_height()) / 2.0
}

fn to_screen(point: Vec2) -> quad::Vec2 {
    (middle() + vec2(point.x, -point.y) * pixels_per_metre()).to_array().into()
}

pub fn to_world(pixel: (f32, f32)) -> Vec2 {
    (Vec2::from(pixel) - middle()) * vec2(1.0, -1.0) / pixels_per_metre()
}

fn disc(center: Vec2, radius: f32, colour: Color) {
    let center = to_screen(center);
    quad::draw_circle(center.x, center.y, (radius * pixels_per_metre()).max(2.0), colour);
}

fn line(points: &[Vec2], colour: Color) {
    for ends in points.windows(2) {
        let (a, b) = (to_screen(ends[0]), to_screen(ends[1]));
        quad::draw_line(a.x, a.y, b.x, b.y, 2.0, colour);
    }
}

pub fn flash(flash: &Flash) {
    disc(flash.blast.center, flash.blast.radius, quad::ORANGE.with_alpha(0.6 * flash.life));
}

pub struct Screen<'a> {
    pub game: &'a Game,
}

impl Draw for Screen<'_> {
    // The level has only circles and rectangles.
    fn shape(&mut self, shape: &DrawnShape) {
        let colour = match shape.body.kind {
            BodyKind::Static => quad::DARKGRAY,
            _ if shape.entity == self.game.player => quad::SKYBLUE,
            _ if self.game.world.satisfies::<&Target>(shape.entity) => quad::RED,
            _ => quad::BROWN,
        };
        match *shape.points {
            [center] => disc(center, shape.radius, colour),
            [first, ref rest @ ..] => rest.windows(2).for_each(|edge| {
                quad::draw_triangle(
                    to_screen(first),
                    to_screen(edge[0]),
                    to_screen(edge[1]),
                    colour,
                );
            }),
            [] => {}
        }
        if let (BodyKind::Dynamic, &[first, .., last]) = (shape.body.kind, shape.points) {
            line(shape.points, quad::BLACK);
            line(&[last, first], quad::BLACK);
        }
    }

    fn projectile(&mut self, _: Entity, projectile: &Projectile, position: Vec2, travel: Vec2) {
        line(&[position - travel / 2.0, position], quad::YELLOW);
        disc(position, projectile.radius, quad::YELLOW);
    }

    fn mine(&mut self, _: Entity, mine: &MineState, position: Vec2, radius: f32) {
        if mine.phase() == MinePhase::Armed {
            disc(position, mine.trigger_radius, quad::GREEN.with_alpha(0.15));
        }
        disc(position, radius, quad::GREEN);
    }

    fn rope(&mut self, _: Entity, _: &RopeAnchors, path: &[Vec2]) {
        line(path, quad::BEIGE);
    }
}
