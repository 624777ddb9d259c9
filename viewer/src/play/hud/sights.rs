//! The player's label, aim and throwing arc.

use limpet2d::prelude::*;

use crate::canvas::{Canvas, Font};
use crate::palette::{self, Style};
use crate::play::controls::THROW;
use crate::play::player::Player;
use crate::play::session::Session;

const PREVIEW_SECONDS: f32 = 6.0;
/// Pixels between the dots of the arc.
const DOT_GAP: f32 = 9.0;

pub fn draw(canvas: &mut Canvas, session: &Session, player: Player) {
    let (camera, cursor) = (session.renderer.camera, session.last.cursor);
    let metre = camera.scale * session.stage.scene.simulation.settings().length_unit;
    let center = camera.to_screen(player.position);
    if session.last.down(THROW) {
        arc(canvas, session, player);
    }
    if session.stage.engaged {
        let (aim, near) = ((cursor - center).normalize_or(Vec2::X), metre.max(8.0));
        canvas.line(center + aim * near, center + aim * near * 1.7, 2.0, palette::TEXT, [0.9, 0.3]);
        canvas.ring(cursor, 6.0, 1.2, palette::TEXT, 0.8);
    } else if session.show_hud {
        let tip = center - vec2(0.0, metre + 3.0);
        let pointer = [tip, tip + vec2(-5.0, -7.0), tip + vec2(5.0, -7.0)];
        canvas.polygon(&pointer, 0.0, Style::flat(palette::TEXT), 1.0);
        let corner = tip - vec2(Font::Bold.measure("you") * 0.5, 25.0);
        canvas.text(corner, "you", Font::Bold, palette::TEXT);
    }
}

fn arc(canvas: &mut Canvas, session: &Session, player: Player) {
    let (scene, camera) = (&session.stage.scene, session.renderer.camera);
    let casing = player.casing(session.stage.orders.aim, scene.simulation.settings().gravity);
    let queries = scene.simulation.queries(&scene.world);
    let Ok(preview) = queries.preview(player.position, &casing, PREVIEW_SECONDS) else { return };
    let mut last = camera.to_screen(player.position);
    for pixel in preview.path.iter().map(|&point| camera.to_screen(point)) {
        if pixel.distance(last) >= DOT_GAP {
            canvas.disc(pixel, 1.7, Style::flat(palette::TEXT), 0.9);
            last = pixel;
        }
    }
    if let Some(hit) = preview.hits.first() {
        canvas.ring(camera.to_screen(hit.point), 8.0, 2.0, palette::AMBER, 1.0);
    }
}
