//! Destroy every target, with bullets, sticky mines and a grappling hook.

mod game;
mod screen;

use std::time::Duration;

use game::{Controls, Game};
use limpet2d::DrawOptions;
use macroquad::prelude::*;
use screen::Screen;

const HELP: &str =
    "A/D run   Space jump   click shoot   E mine   hold right click hook   W/S reel   R restart";

fn controls() -> Controls {
    let axis = |less, more| f32::from(is_key_down(more)) - f32::from(is_key_down(less));
    Controls {
        aim: screen::to_world(mouse_position()),
        run: axis(KeyCode::A, KeyCode::D),
        reel: axis(KeyCode::W, KeyCode::S),
        jump: is_key_pressed(KeyCode::Space),
        shoot: is_mouse_button_pressed(MouseButton::Left),
        mine: is_key_pressed(KeyCode::E),
        hook: is_mouse_button_pressed(MouseButton::Right),
        let_go: is_mouse_button_released(MouseButton::Right),
    }
}

#[macroquad::main("Limpet2D")]
async fn main() {
    let mut game = Game::new();
    let mut options = DrawOptions::default();
    (options.interpolate, options.sag) = (true, true);
    while !is_key_pressed(KeyCode::Escape) {
        if is_key_pressed(KeyCode::R) {
            game = Game::new();
        }
        game.play(&controls(), Duration::from_secs_f32(get_frame_time()));

        clear_background(Color::from_hex(0x14181f));
        game.sim.draw(&game.world, options, &mut Screen { game: &game });
        game.flashes.iter().for_each(screen::flash);
        let score = match game.targets_left() {
            0 => format!("Cleared in {:.1} s", game.seconds),
            left => format!("Targets left: {left}   {:.1} s", game.seconds),
        };
        draw_text(&score, 12.0, 26.0, 28.0, WHITE);
        draw_text(HELP, 12.0, screen_height() - 14.0, 16.0, LIGHTGRAY);
        next_frame().await;
    }
}
