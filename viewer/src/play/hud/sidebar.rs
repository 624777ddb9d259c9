//! Counts, timings, the legend of mines and the toggles.

use limpet2d::prelude::*;

use super::{MARGIN, SIDEBAR_WIDTH, hint};
use crate::camera::Area;
use crate::canvas::{Canvas, Font, LINE_HEIGHT};
use crate::paint::mine_glyph;
use crate::palette::{self, Color, Style};
use crate::play::controls::TOGGLES;
use crate::play::session::Session;

const WIDTH: f32 = SIDEBAR_WIDTH - 2.0 * MARGIN;
const GRAPH_HEIGHT: f32 = 76.0;
const SECTION_GAP: f32 = 10.0;
const PHASES: [(MinePhase, &str); 4] = [
    (MinePhase::Flying, "flying"),
    (MinePhase::Stuck, "stuck"),
    (MinePhase::Armed, "armed"),
    (MinePhase::Triggered, "triggered"),
];

/// Writes rows downwards.
struct Column<'a> {
    canvas: &'a mut Canvas,
    at: Vec2,
}

impl Column<'_> {
    fn row(&mut self, label: &str, value: &str) {
        self.write(label, value, Font::Bold, palette::TEXT);
    }

    /// An indented row. Returns where its symbol goes.
    fn detail(&mut self, label: &str, value: &str) -> Vec2 {
        let symbol = self.at + vec2(7.0, 8.0);
        self.write(&format!("   {label}"), value, Font::Regular, palette::FAINT_TEXT);
        symbol
    }

    fn write(&mut self, label: &str, value: &str, font: Font, color: Color) {
        self.canvas.text(self.at, label, font, color);
        self.canvas.text(self.at + vec2(WIDTH - font.measure(value), 0.0), value, font, color);
        self.at.y += LINE_HEIGHT;
    }
}

pub fn draw(canvas: &mut Canvas, session: &Session, at: Vec2) {
    let mut column = Column { canvas, at };
    counts(&mut column, &session.stage.scene.world);
    column.at.y += SECTION_GAP;
    timings(&mut column, session);
    column.at.y += SECTION_GAP;
    for (overlay, _, key, name) in TOGGLES {
        hint(column.canvas, column.at, key, name, session.renderer.shows(overlay));
        column.at.y += LINE_HEIGHT;
    }
}

fn counts(column: &mut Column, world: &World) {
    let mut bodies = world.query::<&RigidBody>();
    let awake = bodies.iter().filter(|body| body.is_awake()).count();
    column.row("bodies", &grouped(world.query::<&RigidBody>().iter().len()));
    column.detail("awake", &grouped(awake));
    let projectiles = world.query::<&Projectile>().without::<&MineState>().iter().len();
    column.row("projectiles", &grouped(projectiles));
    column.row("ropes", &grouped(world.query::<&RopeAnchors>().iter().len()));
    let phases: Vec<MinePhase> = world.query::<&MineState>().iter().map(MineState::phase).collect();
    column.row("mines", &grouped(phases.len()));
    for (phase, name) in PHASES {
        let count = phases.iter().filter(|&&other| other == phase).count();
        let symbol = column.detail(name, &grouped(count));
        mine_glyph(column.canvas, symbol, 3.2, phase, palette::AMBER);
    }
}

fn timings(column: &mut Column, session: &Session) {
    let (graph, simulation) = (&session.stage.graph, &session.stage.scene.simulation);
    column.row("frames a second", &format!("{:.0}", session.frame_seconds.recip()));
    column.row("threads", &simulation.threads().count().to_string());
    let total = graph.systems().fold(0.0, |total, (.., time)| total + time);
    column.row("step", &format!("{total:.2} ms"));
    let top = column.at + vec2(0.0, 3.0);
    graph.draw(column.canvas, Area { min: top, max: top + vec2(WIDTH, GRAPH_HEIGHT) });
    column.at.y += GRAPH_HEIGHT + 8.0;
    for (name, color, time) in graph.systems() {
        let symbol = column.detail(name, &format!("{time:.2}"));
        column.canvas.disc(symbol, 3.5, Style::flat(color), 1.0);
    }
}

/// A count with commas between its thousands.
fn grouped(count: usize) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}
