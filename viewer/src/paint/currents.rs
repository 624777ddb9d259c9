//! Marks that show which way belts run, and fields push.

use limpet2d::prelude::*;
use limpet2d::{DrawnShape, Field};

use super::Painter;
use crate::camera::Area;
use crate::palette::{self, Color};

/// Pixels from one mark to the next.
const PITCH: f32 = 36.0;

/// The colour of a sensor that has this field.
pub fn tint(field: &Field) -> Color {
    if field.density > 0.0 { palette::SKY } else { palette::TEAL }
}

impl Painter<'_> {
    /// A lattice of arrows inside a shape, whose points have been put on the screen.
    pub(super) fn paint_field(&mut self, shape: &DrawnShape, field: &Field) {
        let Some(way) = self
            .camera
            .vector_to_screen(field.acceleration + field.flow * field.drag)
            .try_normalize()
        else {
            return;
        };
        let radius = shape.radius * self.camera.scale;
        let area = Area::of(&self.points, radius);
        let (first, last) =
            (area.min.max(Vec2::ZERO) + PITCH / 2.0, area.max.min(self.canvas.size()));
        let count = ((last - first) / PITCH).ceil().as_uvec2();
        for cell in 0..count.element_product() {
            let at = first + vec2((cell % count.x) as f32, (cell / count.x) as f32) * PITCH;
            let (mut inside, mut distance) = (false, at.distance(self.points[0]));
            for [a, b] in edges(&self.points, shape.closed) {
                inside ^= shape.closed
                    && (a.y > at.y) != (b.y > at.y)
                    && ((b - a).perp_dot(at - a) > 0.0) == (b.y > a.y);
                distance = distance.min(at.distance(
                    a.lerp(b, ((at - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0)),
                ));
            }
            if inside || distance < radius {
                self.chevron(at, way, tint(field), 0.45);
            }
        }
    }

    /// Arrows round a belt's rim.
    pub(super) fn paint_belt(&mut self, shape: &DrawnShape) {
        let (radius, sense) =
            (shape.radius * self.camera.scale, shape.shape.surface_speed.signum());
        let (points, screen) = (std::mem::take(&mut self.points), self.canvas.size());
        let mut sides: Vec<_> = edges(&points, shape.closed).collect();
        if !shape.closed {
            sides.extend(edges(&points, false).map(|[a, b]| [b, a]));
        } else if sides.iter().map(|[a, b]| a.perp_dot(*b)).sum::<f32>() < 0.0 {
            sides.iter_mut().for_each(|side| side.reverse());
        }
        // The screen's y points down, so these run clockwise.
        for [a, b] in sides {
            let (way, count) =
                ((b - a).normalize_or_zero(), (a.distance(b) / PITCH).round().min(4096.0));
            for place in 0..count as u32 {
                let at = a.lerp(b, (place as f32 + 0.5) / count) - way.perp() * radius;
                if at.cmpgt(Vec2::ZERO).all() && at.cmplt(screen).all() {
                    self.chevron(at, way * sense, palette::AMBER, 0.9);
                }
            }
        }
        if let [center] = points[..] {
            [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].into_iter().for_each(|out| {
                self.chevron(center + out * radius, out.perp() * sense, palette::AMBER, 0.9)
            });
        }
        self.points = points;
    }

    fn chevron(&mut self, at: Vec2, way: Vec2, color: Color, opacity: f32) {
        for side in [-3.5, 3.5] {
            self.canvas.line(
                at + way * 2.0,
                at - way * 2.0 + way.perp() * side,
                1.4,
                color,
                [opacity; 2],
            );
        }
    }
}

fn edges(points: &[Vec2], closed: bool) -> impl Iterator<Item = [Vec2; 2]> {
    let closing =
        points.last().zip(points.first()).filter(|_| closed).map(|(&last, &first)| [last, first]);
    points.array_windows().copied().chain(closing)
}
