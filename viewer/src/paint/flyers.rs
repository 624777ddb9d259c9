//! Projectiles and mines.

use limpet2d::prelude::*;
use limpet2d_core::exhaustive::{self, Exhaustive, OnHit};

use limpet2d_core::internal::Internal;

use super::Painter;
use crate::camera::{Area, Camera};
use crate::canvas::{Canvas, Specks};
use crate::palette::{self, Color, Style};

/// Mines are drawn no smaller than this radius, in pixels, so that their phases can be told apart.
const MIN_MINE_RADIUS: f32 = 2.2;

/// With this many projectiles in view, each is a pixel and a fainter one behind it. That bounds a
/// frame's cost, and keeps a crowd from becoming a wash of colour.
pub const CROWD: usize = 12_000;
/// The most pixels of trail in a frame, which the projectiles in view share.
pub const TRAILS: f32 = 120_000.0;

/// The colours of the bodies that have a team, by entity id, for the projectiles that they own.
pub struct Liveries(Vec<Option<Color>>);

impl Liveries {
    pub fn of(world: &World) -> Self {
        let mut colors = Vec::new();
        for (entity, body) in &mut world.query::<(Entity, &RigidBody)>() {
            if let color @ Some(_) = palette::team(body.team) {
                colors.resize(colors.len().max(entity.id() as usize + 1), None);
                colors[entity.id() as usize] = color;
            }
        }
        Self(colors)
    }

    #[inline]
    fn color(&self, shot: &Projectile) -> Color {
        let livery = shot.owner.and_then(|owner| *self.0.get(owner.id() as usize)?);
        livery.unwrap_or(match shot.on_hit.exhaustive() {
            OnHit::Ricochet { .. } => palette::VIOLET,
            OnHit::Pierce { .. } => palette::LIME,
            OnHit::Stick => palette::SKY,
            OnHit::Destroy => palette::AMBER,
        })
    }
}

/// The marks of one thread's batch of a crowd of projectiles.
#[derive(Default)]
pub struct Flock {
    pub specks: Specks,
    /// The centre, radius and colour of each that is wider than a speck.
    discs: Vec<(Vec2, f32, Color)>,
}

impl Flock {
    pub fn gather<'a>(
        &mut self,
        shots: impl Iterator<Item = (&'a Transform, &'a Projectile)>,
        camera: Camera,
        liveries: &Liveries,
    ) {
        for (transform, shot) in shots {
            let (color, radius) = (liveries.color(shot), shot.radius * camera.scale);
            let (head, run) = (
                camera.to_screen(transform.position),
                camera.vector_to_screen(shot.state().travel()),
            );
            self.specks.add(head - run * run.abs().max_element().max(1.0).recip(), color, 0.25);
            self.specks.add(head, color, 0.7);
            if radius > 1.0 {
                self.discs.push((head, radius, color));
            }
        }
    }

    pub fn draw_discs(&mut self, canvas: &mut Canvas) {
        for (center, radius, color) in self.discs.drain(..) {
            canvas.disc(center, radius, Style::flat(color), 1.0);
        }
    }
}

impl Painter<'_> {
    /// A round head, and a smooth trail of at most `longest` pixels.
    pub(super) fn paint_streak(
        &mut self,
        shot: &Projectile,
        position: Vec2,
        travel: Vec2,
        longest: f32,
    ) {
        let (head, run) = (self.camera.to_screen(position), self.camera.vector_to_screen(travel));
        let (color, radius) = (self.liveries.color(shot), shot.radius * self.camera.scale);
        // A slow one's trail is stretched beyond one step's travel, so that it shows.
        let length = run.length();
        if length > 0.0 && shot.host().is_none() {
            let tail = head - run * ((length + length.min(8.0)).min(longest) / length);
            self.canvas.line(tail, head, radius.clamp(1.1, 3.0), color, [0.0, 0.85]);
        }
        let glow = Style::flat(palette::mix(color, palette::WHITE, 70));
        self.canvas.disc(head, radius.max(0.8), glow, 1.0);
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
