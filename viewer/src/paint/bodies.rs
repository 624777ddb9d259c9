//! Bodies.

use limpet2d::prelude::*;
use limpet2d::{DrawnRegion, DrawnShape, Geometry};
use limpet2d_core::exhaustive::{BodyKind, Exhaustive};

use super::{Painter, currents};
use crate::camera::Area;
use crate::palette::{self, Style};

/// A circle needs this radius, in pixels, to have a spoke that shows it turning.
const MIN_SPOKED_RADIUS: f32 = 6.0;

fn opacity(shape: &DrawnShape) -> f32 {
    match shape.shape.field {
        _ if shape.set_aside => 0.6,
        // Air that only pushes shows by its arrows.
        Some(field) if field.drag == 0.0 && field.density == 0.0 => 0.08,
        _ if shape.shape.sensor => 0.25,
        _ => 1.0,
    }
}

impl Painter<'_> {
    pub(super) fn paint_shape(&mut self, shape: &DrawnShape) {
        let (style, opacity) = (self.style(shape), opacity(shape));
        let (camera, radius) = (self.camera, shape.radius * self.camera.scale);
        self.points.clear();
        self.points.extend(shape.points.iter().map(|&point| camera.to_screen(point)));
        let (area, canvas) = (Area::of(&self.points, radius), &mut *self.canvas);
        if area.max.min_element() < -2.0 || (area.min - canvas.size()).max_element() > 2.0 {
            return;
        }
        if area.size().max_element() < 1.5 {
            return canvas.speck(area.center(), style.rim, opacity);
        }
        match self.points[..] {
            [center] => {
                canvas.disc(center, radius, style, opacity);
                if radius >= MIN_SPOKED_RADIUS && shape.body.kind.exhaustive() != BodyKind::Static {
                    let spoke = Vec2::from_angle(-shape.transform.angle) * (radius - 1.0);
                    canvas.line(
                        center + spoke * 0.4,
                        center + spoke,
                        1.25,
                        style.rim,
                        [opacity; 2],
                    );
                }
            }
            [a, b, c, d] if matches!(shape.shape.geometry, Geometry::Rect(_)) => {
                canvas.rectangle([a, b, c, d], radius, style, opacity);
            }
            _ if shape.closed => canvas.polygon(&self.points, radius, style, opacity),
            _ => {
                for &[a, b] in self.points.array_windows() {
                    if radius < 1.0 {
                        let color = palette::mix(style.rim, palette::WHITE, 50);
                        canvas.line(a, b, 2.0, color, [opacity; 2]);
                    } else {
                        canvas.capsule(a, b, radius, style, opacity);
                    }
                }
            }
        }
        if let Some(field) = &shape.shape.field {
            self.paint_field(shape, field);
        } else if shape.shape.surface_speed != 0.0 && !shape.shape.sensor {
            self.paint_belt(shape);
        }
        if let [a, b] = self.points[..]
            && style == palette::PLAYER
        {
            self.paint_visor(if a.y < b.y { a } else { b }, radius, shape.body.velocity.x < -0.1);
        }
    }

    pub(super) fn paint_region(&mut self, DrawnRegion { shape, region, frame, .. }: &DrawnRegion) {
        let (style, opacity, camera, turn) =
            (self.style(shape), opacity(shape), self.camera, Vec2::from_angle(frame.angle));
        let ends = region.chunks().flat_map(|chunk| chunk.edges()).flatten();
        self.points.clear();
        self.points.extend(ends.map(|point| camera.to_screen(frame.position + turn.rotate(point))));
        let (edges, radius) =
            (self.points.as_chunks().0.iter().map(|&[a, b]| (a, b)), shape.radius * camera.scale);
        edges
            .clone()
            .filter(|_| radius > 1.0)
            .for_each(|(a, b)| self.canvas.capsule(a, b, radius, style, opacity));
        self.canvas.fill_within(edges.clone(), style.fill, opacity);
        for (a, b) in edges.filter(|_| radius <= 1.0) {
            // The solid is on its left in the world, so what runs leftwards faces up.
            let (width, color) = if style == palette::EARTH && a.x - b.x > 0.6 * a.distance(b) {
                (2.0, palette::TURF)
            } else {
                (1.25, style.rim)
            };
            self.canvas.line(a, b, width, color, [opacity; 2]);
        }
    }

    fn paint_visor(&mut self, head: Vec2, radius: f32, leftwards: bool) {
        let ahead = vec2(if leftwards { -radius } else { radius }, 0.0);
        let style = Style::flat(palette::SCENERY.fill);
        self.canvas.capsule(head - ahead * 0.1, head + ahead * 0.55, radius * 0.27, style, 1.0);
    }

    fn style(&self, shape: &DrawnShape) -> Style {
        let (body, id) = (shape.body, shape.entity.id() as usize);
        let livery = palette::team(body.team);
        match (body.kind.exhaustive(), livery) {
            _ if shape.set_aside => palette::SET_ASIDE,
            _ if shape.shape.sensor => Style::tinted(
                livery.unwrap_or(shape.shape.field.as_ref().map_or(palette::LIME, currents::tint)),
            ),
            (BodyKind::Dynamic, _) if self.show_sleep && !body.is_awake() => palette::ASLEEP,
            _ if self.player == Some(shape.entity) => palette::PLAYER,
            (_, Some(color)) => Style::tinted(color),
            _ if shape.shape.destructible => palette::EARTH,
            (BodyKind::Static, _) => palette::SCENERY,
            (BodyKind::Kinematic, _) => palette::MACHINE,
            (BodyKind::Dynamic, _) => Style::tinted(palette::CARGO[id % palette::CARGO.len()]),
        }
    }
}
