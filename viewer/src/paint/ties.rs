//! Ropes and joints.

use limpet2d::JointKind;
use limpet2d::prelude::*;

use super::Painter;
use crate::palette::{self, Style};

impl Painter<'_> {
    pub(super) fn paint_rope(&mut self, rope: &RopeAnchors, path: &[Vec2]) {
        let color = if rope.tension() > 0.0 { palette::ROPE } else { palette::SLACK_ROPE };
        let camera = self.camera;
        self.canvas.path(path.iter().map(|&point| camera.to_screen(point)), 1.75, color);
        for &end in path.first().into_iter().chain(path.last()) {
            self.canvas.disc(camera.to_screen(end), 2.5, Style::flat(color), 1.0);
        }
    }

    /// Reddens a span by its share of the break force, or else with friction by that of the greatest tension.
    pub(super) fn paint_tension(&mut self, rope: &RopeAnchors, path: &[Vec2], tension: f32) {
        let gripping = rope.friction > 0.0 && rope.break_force.is_infinite();
        let share = tension / if gripping { rope.tension() } else { rope.break_force };
        if share > 0.01 {
            let (camera, color) = (
                self.camera,
                palette::mix(
                    palette::ROPE,
                    palette::STRAINED_ROPE,
                    (share.min(1.0) * 256.0) as u32,
                ),
            );
            self.canvas.path(
                path.iter().map(|&point| camera.to_screen(point)),
                1.75 + share.min(1.0),
                color,
            );
        }
    }

    pub(super) fn paint_joint(&mut self, joint: &Joint, anchors: [Vec2; 2]) {
        let [a, b] = anchors.map(|anchor| self.camera.to_screen(anchor));
        if joint.kind == JointKind::Distance && joint.spring.is_some() {
            let side = (b - a).normalize_or_zero().perp() * 4.0;
            let coil = (1..14).map(|turn| {
                a.lerp(b, turn as f32 / 14.0) + if turn % 2 == 0 { side } else { -side }
            });
            self.canvas.path([a].into_iter().chain(coil).chain([b]), 1.2, palette::JOINT);
        } else {
            self.canvas.line(a, b, 1.2, palette::JOINT, [0.8; 2]);
        }
        let pin = Style { fill: palette::BACKGROUND, rim: palette::JOINT };
        for end in [a, b] {
            self.canvas.disc(end, 2.6, pin, 1.0);
        }
    }
}
