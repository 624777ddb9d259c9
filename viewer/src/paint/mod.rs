//! How each thing in a world looks.

mod bodies;
mod currents;
mod effects;
mod flyers;
mod ties;

pub use effects::Effects;
pub use flyers::{CROWD, Flock, Liveries, TRAILS, mine_glyph};
use limpet2d::prelude::*;
use limpet2d::{Draw, DrawnRegion, DrawnShape};

use crate::camera::{Area, Camera};
use crate::canvas::Canvas;
use crate::palette::{self, Style};

/// Draws one frame.
pub struct Painter<'a> {
    pub canvas: &'a mut Canvas,
    pub camera: Camera,
    pub player: Option<Entity>,
    pub show_radii: bool,
    pub show_sleep: bool,
    /// The longest trail of a projectile, in pixels. A crowd has none, and is drawn by its [`Flock`]s.
    pub trail: Option<f32>,
    pub liveries: &'a Liveries,
    /// Room for one outline.
    pub points: Vec<Vec2>,
}

impl Painter<'_> {
    /// Clears the picture to a grid, in which a square is a power of ten, or five times one.
    pub fn backdrop(&mut self) {
        self.canvas.pixels.fill(palette::BACKGROUND);
        let (size, scale) = (self.canvas.size(), self.camera.scale);
        let decade = 10_f32.powf((40.0 / scale).log10().ceil()) * scale;
        let gap = if decade >= 80.0 { decade * 0.5 } else { decade }.max(40.0);
        let first = self.camera.to_screen(Vec2::ZERO).rem_euclid(Vec2::splat(gap));
        for index in 0..=(size.max_element() / gap) as u32 {
            let Vec2 { x, y } = first + gap * index as f32;
            let column = Area { min: vec2(x, 0.0), max: vec2(x + 1.0, size.y) };
            let row = Area { min: vec2(0.0, y), max: vec2(size.x, y + 1.0) };
            self.canvas.fill(column, palette::GRID, 1.0);
            self.canvas.fill(row, palette::GRID, 1.0);
        }
    }
}

impl Draw for Painter<'_> {
    fn shape(&mut self, shape: &DrawnShape) {
        self.paint_shape(shape);
    }

    fn region(&mut self, region: &DrawnRegion) {
        self.paint_region(region);
    }

    #[inline]
    fn projectile(&mut self, _: Entity, projectile: &Projectile, position: Vec2, travel: Vec2) {
        if let Some(longest) = self.trail {
            self.paint_streak(projectile, position, travel, longest);
        }
    }

    fn mine(&mut self, _: Entity, mine: &MineState, position: Vec2, radius: f32) {
        self.paint_mine(mine, position, radius);
    }

    fn rope(&mut self, _: Entity, rope: &RopeAnchors, path: &[Vec2]) {
        self.paint_rope(rope, path);
    }

    fn rope_span(&mut self, _: Entity, rope: &RopeAnchors, path: &[Vec2], tension: f32) {
        self.paint_tension(rope, path, tension);
    }

    fn joint(&mut self, _: Entity, joint: &Joint, anchors: [Vec2; 2]) {
        self.paint_joint(joint, anchors);
    }

    fn pivot(&mut self, point: Vec2) {
        let pixel = self.camera.to_screen(point);
        self.canvas.disc(pixel, 3.5, Style { fill: palette::PINK, rim: palette::WHITE }, 1.0);
    }

    fn contact(&mut self, point: Vec2, normal: Vec2) {
        let pixel = self.camera.to_screen(point);
        self.canvas.line(pixel, pixel + normal * vec2(9.0, -9.0), 1.0, palette::LIME, [1.0; 2]);
        self.canvas.disc(pixel, 1.8, Style::flat(palette::LIME), 1.0);
    }

    fn bounds(&mut self, min: Vec2, max: Vec2) {
        let corners = [min, vec2(max.x, min.y), max, vec2(min.x, max.y), min];
        let pixels = corners.map(|corner| self.camera.to_screen(corner).floor() + 0.5);
        self.canvas.path(pixels, 0.6, palette::SKY);
    }
}
