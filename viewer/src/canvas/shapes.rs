//! Filled shapes, shaded by each pixel's distance from their edge.

use std::hint::select_unpredictable;

use limpet2d::prelude::*;

use super::stamps::Stamp;
use super::{Canvas, cover, share};
use crate::camera::Area;
use crate::palette::{Color, Style, mix};

/// The width of a shape's rim, in pixels.
pub(super) const RIM: f32 = 1.25;
const RIM_SHARE: i32 = (RIM * 256.0) as i32;
/// A shape no wider than this many pixels is nearly all edge, so there is nothing to skip.
const SMALL: usize = 16;
/// A polygon with more corners is filled by rows, since a distance costs a look at every edge.
const MAX_SHADED_CORNERS: usize = 12;

impl Canvas {
    /// Draws where `distance` is negative. It must never overstate the way to the edge, because
    /// that many pixels are skipped or filled at once: the cost follows the outline, not the area.
    #[inline]
    pub fn shade(
        &mut self,
        area: Area,
        style: Style,
        opacity: f32,
        distance: impl Fn(Vec2) -> f32,
    ) {
        let (columns, rows) = self.clip(Area { min: area.min - 0.5, max: area.max + 0.5 });
        let (left, full) = (columns.start as f32 + 0.5, share(opacity));
        for row in rows {
            let pixels = &mut self.pixels[row * self.width..][columns.clone()];
            let (mut index, y) = (0, row as i32 as f32 + 0.5);
            if full == 256 && pixels.len() <= SMALL {
                let mut x = left;
                for pixel in pixels {
                    *pixel = shade_opaque(*pixel, style, 0.5 - distance(vec2(x, y)));
                    x += 1.0;
                }
                continue;
            }
            while index < pixels.len() {
                let depth = 0.5 - distance(vec2(left + index as i32 as f32, y));
                if depth < -3.0 {
                    index += (-depth as u32 as usize).min(pixels.len());
                } else if depth > RIM + 4.0 {
                    let run = ((depth - RIM - 1.0) as u32 as usize).min(pixels.len() - index);
                    cover(&mut pixels[index..][..run], style.fill, full);
                    index += run;
                } else {
                    let depth = (depth * 256.0) as i32;
                    let inside = depth.saturating_sub(RIM_SHARE).clamp(0, 256) as u32;
                    let covered = (depth.clamp(0, 256) as u32 * full) >> 8;
                    pixels[index] = mix(pixels[index], mix(style.rim, style.fill, inside), covered);
                    index += 1;
                }
            }
        }
    }

    pub fn disc(&mut self, center: Vec2, radius: f32, style: Style, opacity: f32) {
        if self.stamp(Stamp { center, axis: Vec2::X, half: Vec2::ZERO, radius }, style, opacity) {
            return;
        }
        let area = Area::around(center, Vec2::splat(radius));
        self.shade(area, style, opacity, |point| point.distance(center) - radius);
    }

    pub fn ring(&mut self, center: Vec2, radius: f32, width: f32, color: Color, opacity: f32) {
        let area = Area::around(center, Vec2::splat(radius + width * 0.5));
        self.shade(area, Style::flat(color), opacity, |point| {
            (point.distance(center) - radius).abs() - width * 0.5
        });
    }

    pub fn capsule(&mut self, a: Vec2, b: Vec2, radius: f32, style: Style, opacity: f32) {
        let (axis, half) = ((b - a).normalize_or(Vec2::X), vec2(a.distance(b) * 0.5, 0.0));
        if self.stamp(Stamp { center: a.midpoint(b), axis, half, radius }, style, opacity) {
            return;
        }
        self.shade(Area::of(&[a, b], radius), style, opacity, |point| {
            gap_squared(point, a, b).sqrt() - radius
        });
    }

    /// A rectangle at any angle, grown by `radius`.
    pub fn rectangle(&mut self, corners: [Vec2; 4], radius: f32, style: Style, opacity: f32) {
        let [a, b, c, _] = corners;
        let (center, axis) = (a.midpoint(c), (b - a).normalize_or(Vec2::X));
        // However thin it is, it shows.
        let half = (vec2(a.distance(b), b.distance(c)) * 0.5).max(Vec2::splat(0.5));
        if self.stamp(Stamp { center, axis, half, radius }, style, opacity) {
            return;
        }
        let beyond = |point: Vec2| {
            vec2(axis.dot(point - center), axis.perp_dot(point - center)).abs() - half
        };
        let area = Area::around(center, axis.abs() * half.x + axis.perp().abs() * half.y + radius);
        if radius > 0.0 {
            self.shade(area, style, opacity, |point| {
                let beyond = beyond(point);
                beyond.max(Vec2::ZERO).length() + beyond.max_element().min(0.0) - radius
            });
        } else {
            self.shade(area, style, opacity, |point| beyond(point).max_element());
        }
    }

    /// A polygon, convex or not, grown by `radius`.
    pub fn polygon(&mut self, corners: &[Vec2], radius: f32, style: Style, opacity: f32) {
        if corners.len() <= MAX_SHADED_CORNERS {
            return self.shade(Area::of(corners, radius), style, opacity, |point| {
                let (mut nearest, mut sign) = (f32::INFINITY, 1.0);
                for (a, b) in edges(corners) {
                    nearest = nearest.min(gap_squared(point, a, b));
                    if crossing(a, b, point.y).is_some_and(|x| x < point.x) {
                        sign = -sign;
                    }
                }
                sign * nearest.sqrt() - radius
            });
        }
        if radius > RIM {
            edges(corners).for_each(|(a, b)| self.capsule(a, b, radius, style, opacity));
        }
        self.fill_within(edges(corners), style.fill, opacity);
        if radius <= RIM {
            edges(corners).for_each(|(a, b)| self.line(a, b, RIM, style.rim, [opacity; 2]));
        }
    }

    /// Covers the pixels that closed outlines go round an odd number of times. Their edges may come in any order.
    pub fn fill_within(
        &mut self,
        edges: impl Iterator<Item = (Vec2, Vec2)>,
        color: Color,
        opacity: f32,
    ) {
        let mut crossings = Vec::new();
        for (a, b) in edges {
            let rows = self.clip(Area::of(&[a, b], 1.0)).1;
            crossings.extend(rows.filter_map(|row| Some((row, crossing(a, b, row as f32 + 0.5)?))));
        }
        crossings.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        for &[(row, left), (_, right)] in
            crossings.chunk_by(|a, b| a.0 == b.0).flat_map(|row| row.as_chunks().0)
        {
            self.fill(
                Area { min: vec2(left, row as f32), max: vec2(right, row as f32 + 1.0) },
                color,
                opacity,
            );
        }
    }
}

/// A pixel that is `depth` inside an opaque shape, with one mix and no branch.
#[inline(always)]
fn shade_opaque(pixel: Color, style: Style, depth: f32) -> Color {
    // Floats near this are a 256th apart, so adding it rounds faster than a cast does.
    const ROUNDER: f32 = 32_768.0;
    let inside = depth > RIM;
    let (under, over) = select_unpredictable(inside, (style.rim, style.fill), (pixel, style.rim));
    let bits = (depth + ROUNDER).to_bits() as i32;
    let share = bits.saturating_sub(ROUNDER.to_bits() as i32 + i32::from(inside) * RIM_SHARE);
    mix(under, over, share.clamp(0, 256) as u32)
}

fn edges(corners: &[Vec2]) -> impl Iterator<Item = (Vec2, Vec2)> {
    corners.last().into_iter().chain(corners).copied().zip(corners.iter().copied())
}

/// Where an edge crosses the row at `y`.
#[inline]
fn crossing(a: Vec2, b: Vec2, y: f32) -> Option<f32> {
    ((a.y > y) != (b.y > y)).then(|| a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y))
}

/// The square of the distance from a point to a segment.
#[inline]
fn gap_squared(point: Vec2, a: Vec2, b: Vec2) -> f32 {
    let along = (point - a).dot(b - a) * a.distance_squared(b).max(1e-12).recip();
    point.distance_squared(a + (b - a) * along.clamp(0.0, 1.0))
}
