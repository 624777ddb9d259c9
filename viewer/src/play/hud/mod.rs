//! The panels around the scene, and the marks over it.

mod sidebar;
mod sights;

use limpet2d::prelude::*;
use limpet2d_scene::built_in_scenes;

use super::controls::HELP;
use super::game::Pen;
use super::player::Player;
use super::session::Session;
use crate::camera::Area;
use crate::canvas::{Canvas, Font, LINE_HEIGHT};
use crate::palette;

const MARGIN: f32 = 12.0;
const HEADER_HEIGHT: f32 = 32.0;
const SIDEBAR_WIDTH: f32 = 216.0;
/// A smaller window has no panels.
const MIN_SIZE: Vec2 = vec2(400.0, 300.0);
const MIN_WIDTH_FOR_SIDEBAR: f32 = 720.0;
const MAX_BANNER_LINES: usize = 12;

/// The pixels that the panels leave to the scene.
pub fn viewport(session: &Session) -> Area {
    let size = session.renderer.canvas.size();
    if !(session.show_hud && session.panels) || size.cmplt(MIN_SIZE).any() {
        return Area { min: Vec2::ZERO, max: size };
    }
    let sidebar = if size.x >= MIN_WIDTH_FOR_SIDEBAR { SIDEBAR_WIDTH } else { 0.0 };
    let footer =
        lay_out_help(session, size.x).last().map_or(0.0, |(at, ..)| at.y) + LINE_HEIGHT + 5.0;
    Area { min: vec2(0.0, HEADER_HEIGHT), max: size - vec2(sidebar, footer) }
}

pub fn draw(session: &mut Session, player: Option<Player>) {
    let (mut canvas, view) =
        (std::mem::take(&mut session.renderer.canvas), session.renderer.camera.viewport);
    if let Some(game) = &mut session.stage.game {
        game.draw(&session.stage.scene, &mut Pen::new(&mut canvas, session.renderer.camera));
    } else if let Some(player) = player {
        sights::draw(&mut canvas, session, player);
    }
    let size = canvas.size();
    if view.max.x < size.x {
        let area = Area { min: vec2(view.max.x, view.min.y), max: vec2(size.x, view.max.y) };
        panel(&mut canvas, area);
        sidebar::draw(&mut canvas, session, area.min + vec2(MARGIN, 8.0));
    }
    if view.min.y > 0.0 {
        panel(&mut canvas, Area { min: Vec2::ZERO, max: vec2(size.x, view.min.y - 1.0) });
        header(&mut canvas, session);
        panel(&mut canvas, Area { min: vec2(0.0, view.max.y), max: size });
        for (at, key, action) in lay_out_help(session, size.x) {
            hint(&mut canvas, at + vec2(0.0, view.max.y), key, action, false);
        }
    }
    let messages = Vec::from_iter(
        session.load_error.iter().chain(&session.stage.warnings).map(String::as_str),
    );
    if !messages.is_empty() {
        banner(&mut canvas, view, &messages.join("\n"));
    }
    session.renderer.canvas = canvas;
}

fn panel(canvas: &mut Canvas, area: Area) {
    canvas.fill(Area { min: area.min - 1.0, max: area.max + 1.0 }, palette::RULE, 1.0);
    canvas.fill(area, palette::PANEL, 1.0);
}

/// Writes a key and what it does, and returns where the next one goes.
fn hint(canvas: &mut Canvas, at: Vec2, key: &str, action: &str, active: bool) -> Vec2 {
    let (key_color, color) =
        if active { (palette::TEAL, palette::TEAL) } else { (palette::TEXT, palette::FAINT_TEXT) };
    let at = canvas.text(at, key, Font::Bold, key_color);
    canvas.text(at, &format!(" {action}   "), Font::Regular, color)
}

/// Where each hint goes in the footer. Each group starts a line, and long lines wrap.
fn lay_out_help(session: &Session, width: f32) -> Vec<(Vec2, &'static str, &'static str)> {
    let (mut hints, mut at) = (Vec::new(), vec2(MARGIN, 6.0));
    for group in [session.player_help(), HELP[1]] {
        for &(key, action) in group {
            let length = Font::Regular.measure(&format!("{key} {action}"));
            if at.x + length > width - MARGIN {
                at = vec2(MARGIN, at.y + LINE_HEIGHT);
            }
            hints.push((at, key, action));
            at.x += length + Font::Regular.measure("   ");
        }
        at = vec2(MARGIN, at.y + LINE_HEIGHT);
    }
    hints
}

fn header(canvas: &mut Canvas, session: &Session) {
    let title = canvas.text(vec2(MARGIN, 6.0), "Limpet2D", Font::Heading, palette::TEXT);
    let mut at = vec2(title.x + 24.0, 8.0);
    for (index, scene) in built_in_scenes().iter().enumerate() {
        let active = session.built_in == Some(index);
        at = hint(canvas, at, &(index + 1).to_string(), scene.name(), active);
    }
    let on_stage = session.built_in.is_none().then_some(&session.stage);
    if let Some(own) = on_stage.or(session.shelved.as_ref()) {
        hint(canvas, at, "0", &own.name, on_stage.is_some());
    }
    if let Some(status) = session.status() {
        let right = canvas.size().x;
        let left = right - Font::Bold.measure(&status) - 2.0 * MARGIN;
        let plate = Area { min: vec2(left, 0.0), max: vec2(right, HEADER_HEIGHT - 1.0) };
        canvas.fill(plate, palette::AMBER, 1.0);
        canvas.text(vec2(left + MARGIN, 8.0), &status, Font::Bold, palette::PANEL);
    }
}

/// Errors and warnings, across the top of the scene.
fn banner(canvas: &mut Canvas, view: Area, message: &str) {
    let columns = ((view.size().x - 2.0 * MARGIN) / Font::Regular.measure(" ")).max(1.0) as usize;
    let wrap = |line: &str| {
        let letters: Vec<char> = line.chars().take(columns * MAX_BANNER_LINES).collect();
        letters.chunks(columns).map(String::from_iter).collect::<Vec<_>>()
    };
    let lines: Vec<String> = message.lines().flat_map(wrap).take(MAX_BANNER_LINES).collect();
    let bottom = view.min.y + lines.len() as f32 * LINE_HEIGHT + 16.0;
    let area = Area { min: view.min, max: vec2(view.max.x, bottom) };
    canvas.fill(area, palette::mix(palette::PANEL, palette::CORAL, 70), 1.0);
    canvas.fill(Area { min: vec2(area.min.x, bottom - 2.0), ..area }, palette::CORAL, 1.0);
    for (index, line) in lines.iter().enumerate() {
        let at = view.min + vec2(MARGIN, 7.0 + index as f32 * LINE_HEIGHT);
        canvas.text(at, line, Font::Regular, palette::TEXT);
    }
}
