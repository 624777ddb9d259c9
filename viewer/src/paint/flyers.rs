//! Projectiles and mines.

use limpet2d::prelude::*;
use limpet2d_core::exhaustive::{self, Exhaustive, OnHit};

use super::Painter;
use crate::camera::Area;
use crate::canvas::Canvas;
use crate::palette::{self, Color, Style};

/// Mines are drawn no smaller than this radius, in pixels, so that their phases can be told apart.
const MIN_MINE_RADIUS: f32 = 2.2;

/// How much work goes into each projectile. It depends on how many are in view, so that a frame's
/// cost stays bounded and a crowd does not become a wash of colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tracer {
    /// A round head, and a smooth trail of at most this many pixels.
    Streak(f32),
    /// A pixel, and a fainter one behind it.
    Speck,
}

impl Tracer {
    pub fn for_count(projectiles: usize) -> Self {
        match projectiles {
            ..12_000 => Self::Streak(120_000.0 / projectiles.max(1) as f32),
            _ => Self::Speck,
        }
    }
}

impl Painter<'_> {
    #[inline]
    pub(super) fn paint_projectile(&mut self, shot: &Projectile, position: Vec2, travel: Vec2) {
        let livery = shot.owner.and_then(|owner| *self.liveries.get(owner.id() as usize)?);
        let color = livery.unwrap_or(match shot.on_hit.exhaustive() {
            OnHit::Ricochet { .. } => palette::VIOLET,
            OnHit::Pierce { .. } => palette::LIME,
            OnHit::Stick => palette::SKY,
            OnHit::Destroy => palette::AMBER,
        });
        let (head, run) = (self.camera.to_screen(position), self.camera.vector_to_screen(travel));
        let radius = shot.radius * self.camera.scale;
        match self.tracer {
            Tracer::Speck => {
                let behind = run * run.abs().max_element().max(1.0).recip();
                self.canvas.speck(head - behind, color, 0.25);
                self.canvas.speck(head, color, 0.7);
                if radius > 1.0 {
                    self.canvas.disc(head, radius, Style::flat(color), 1.0);
                }
            }
            Tracer::Streak(longest) => {
                // A slow one's trail is stretched beyond one step's travel, so that it shows.
                let length = run.length();
                if length > 0.0 && shot.host().is_none() {
                    let tail = head - run * ((length + length.min(8.0)).min(longest) / length);
                    self.canvas.line(tail, head, radius.clamp(1.1, 3.0), color, [0.0, 0.85]);
                }
                let glow = Style::flat(palette::mix(color, palette::WHITE, 70));
                self.canvas.disc(head, radius.max(0.8), glow, 1.0);
            }
        }
    }

    pub(super) fn paint_mine(&mut self, mine: &MineState, position: Vec2, radius: f32) {
        let (center, scale) = (self.camera.to_screen(position), self.camera.scale);
        let color = palette::team(mine.team).unwrap_or(palette::AMBER);
        if self.show_radii && mine.phase() != MinePhase::Flying {
            self.canvas.ring(center, mine.trigger_radius * scale, 1.0, color, 0.4);
            self.canvas.ring(center, mine.blast_radius * scale, 1.0, palette::FLAME, 0.16);
        }
        mine_glyph(self.canvas, center, (radius * scale).max(MIN_MINE_RADIUS), mine.phase(), color);
    }
}

/// A dot in flight, a ring when stuck, a diamond when armed and a white cross when triggered.
pub fn mine_glyph(canvas: &mut Canvas, center: Vec2, radius: f32, phase: MinePhase, color: Color) {
    match phase.exhaustive() {
        exhaustive::MinePhase::Stuck => {
            canvas.ring(center, radius, (radius * 0.35).max(1.0), color, 0.9)
        }
        exhaustive::MinePhase::Armed => {
            let reach = radius * 1.45;
            let style = Style { fill: palette::mix(color, palette::WHITE, 170), rim: color };
            canvas.shade(Area::around(center, Vec2::splat(reach)), style, 1.0, |point| {
                ((point - center).abs().element_sum() - reach) * std::f32::consts::FRAC_1_SQRT_2
            });
        }
        exhaustive::MinePhase::Triggered => {
            let (reach, style) = (radius * 2.2, Style::flat(palette::WHITE));
            canvas.disc(center, radius * 1.5, Style::flat(color), 0.55);
            canvas.shade(Area::around(center, Vec2::splat(reach)), style, 1.0, |point| {
                let offset = (point - center).abs();
                (offset.min_element() - radius * 0.35).max(offset.max_element() - reach)
            });
        }
        exhaustive::MinePhase::Flying => {
            canvas.disc(center, radius * 0.85, Style::flat(color), 1.0)
        }
    }
}
