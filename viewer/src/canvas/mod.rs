//! Pixels, and smooth-edged marks on them. Everything is clipped, and any number is safe to pass.

mod lines;
mod shapes;
mod specks;
mod stamps;
mod text;

use std::ops::Range;

use limpet2d::prelude::*;
pub use specks::Specks;
pub use text::{Font, LINE_HEIGHT};

use crate::camera::Area;
use crate::palette::{Color, mix};

/// A pixel's centre is at half-integer coordinates, and y is down.
#[derive(Clone, Default)]
pub struct Canvas {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<Color>,
    specks: Specks,
}

impl Canvas {
    pub fn resize(&mut self, width: usize, height: usize) {
        (self.width, self.height) = (width, height);
        self.pixels.resize(width * height, 0);
        self.specks.reset(width, height);
    }

    #[inline]
    pub fn size(&self) -> Vec2 {
        vec2(self.width as f32, self.height as f32)
    }

    /// The columns and rows whose pixel centres lie in `area`.
    #[inline]
    fn clip(&self, area: Area) -> (Range<usize>, Range<usize>) {
        let index = |edge: f32, count: usize| ((edge + 0.5) as u32 as usize).min(count);
        let range = |low: f32, high: f32, count: usize| {
            let end = index(high, count);
            index(low, count).min(end)..end
        };
        (range(area.min.x, area.max.x, self.width), range(area.min.y, area.max.y, self.height))
    }

    /// Covers whole pixels.
    pub fn fill(&mut self, area: Area, color: Color, opacity: f32) {
        let (columns, rows) = self.clip(area);
        for row in rows {
            cover(&mut self.pixels[row * self.width..][columns.clone()], color, share(opacity));
        }
    }

    /// Covers one pixel by `share` 256ths.
    #[inline]
    fn blend(&mut self, x: i32, y: i32, color: Color, share: u32) {
        if (x as usize) < self.width && (y as usize) < self.height {
            let pixel = &mut self.pixels[y as usize * self.width + x as usize];
            *pixel = mix(*pixel, color, share);
        }
    }
}

/// An opacity from 0 to 1, in 256ths.
#[inline(always)]
fn share(opacity: f32) -> u32 {
    ((opacity * 256.0) as u32).min(256)
}

#[inline]
fn cover(pixels: &mut [Color], color: Color, share: u32) {
    match share {
        0 => {}
        256 => pixels.fill(color),
        _ => pixels.iter_mut().for_each(|pixel| *pixel = mix(*pixel, color, share)),
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::PI;

    use super::*;
    use crate::palette::{Style, WHITE};

    /// The area that `draw` covers on a black canvas.
    fn ink(draw: impl FnOnce(&mut Canvas)) -> f32 {
        let mut canvas = Canvas::default();
        canvas.resize(200, 160);
        draw(&mut canvas);
        canvas.pixels.iter().map(|pixel| (pixel & 255) as f32 / 255.0).sum()
    }

    #[test]
    fn marks_cover_their_true_area() {
        let (mut random, white) = (fastrand::Rng::with_seed(2), Style::flat(WHITE));
        for _ in 0..50 {
            let center = vec2(100.0 + random.f32(), 80.0 + random.f32());
            let (size, axis) = (3.0 + 30.0 * random.f32(), Vec2::from_angle(random.f32() * 7.0));
            let (a, b) = (center - axis * size, center + axis * size);
            let corners = [a, center + axis.perp() * size, b, center - axis.perp() * size];
            let cases = [
                (ink(|on| on.disc(center, size, white, 1.0)), PI * size * size),
                (ink(|on| on.ring(center, size, 2.0, WHITE, 1.0)), 4.0 * PI * size),
                (ink(|on| on.capsule(a, b, 5.0, white, 1.0)), 20.0 * size + 25.0 * PI),
                (ink(|on| on.rectangle(corners, 0.0, white, 1.0)), 2.0 * size * size),
                (ink(|on| on.polygon(&corners, 0.0, white, 1.0)), 2.0 * size * size),
                (ink(|on| on.line(a, b, 1.5, WHITE, [1.0; 2])), 3.0 * size),
            ];
            for (case, (found, exact)) in cases.into_iter().enumerate() {
                assert!((found - exact).abs() < 2.5 + 0.02 * exact, "{case}: {found} of {exact}");
            }
        }
    }

    #[test]
    fn text_shows_at_once() {
        let written = |text| ink(|on| _ = on.text(vec2(5.0, 5.0), text, Font::Regular, WHITE));
        assert!(written("H") > 10.0 && written("HH") > 1.9 * written("H"));
    }

    #[test]
    fn a_speck_covers_the_pixel_that_holds_it() {
        for (point, index) in
            [(vec2(0.0, 0.9), 0), (vec2(7.1, 2.0), 607), (vec2(299.9999, 159.9), 47_999)]
        {
            let mut canvas = Canvas::default();
            canvas.resize(300, 160);
            canvas.speck(point, WHITE, 1.0);
            canvas.draw_specks(&[], &Threads::None);
            assert_eq!(canvas.pixels.iter().position(|&pixel| pixel == WHITE), Some(index));
        }
    }

    #[test]
    fn a_concave_outline_of_many_corners_leaves_its_notches_empty() {
        let corner = |index| {
            let radius = if index % 2 == 0 { 75.0 } else { 45.0 };
            vec2(100.0, 80.0) + Vec2::from_angle(index as f32 * PI / 10.0) * radius
        };
        let star: Vec<Vec2> = (0..20).map(corner).collect();
        let exact = 10.0 * 75.0 * 45.0 * (PI / 10.0).sin();
        let found = ink(|on| on.polygon(&star, 0.0, Style::flat(WHITE), 1.0));
        assert!((found / exact - 1.0).abs() < 0.06, "{found} of {exact}");
    }

    #[test]
    fn any_number_can_be_drawn() {
        let numbers = [0.0, -3.0, 40.5, 1e9, -1e30, 1e-30, f32::INFINITY, f32::NAN];
        let (mut random, mut canvas) = (fastrand::Rng::with_seed(3), Canvas::default());
        canvas.resize(48, 32);
        let mut number = || numbers[random.usize(..numbers.len())];
        for _ in 0..3000 {
            let points: [Vec2; 14] = std::array::from_fn(|_| vec2(number(), number()));
            let ([a, b, c, d, ..], size, style) = (points, number(), Style::tinted(WHITE));
            canvas.disc(a, size, style, 1.0);
            canvas.ring(a, size, 1.0, WHITE, 0.5);
            canvas.capsule(a, b, size, style, 1.0);
            canvas.rectangle([a, b, c, d], size, style, 1.0);
            canvas.polygon(&points[..3], size, style, 1.0);
            canvas.polygon(&points, size, style, 1.0);
            canvas.line(a, b, 1.5, WHITE, [0.0, 1.0]);
            canvas.speck(a, WHITE, size);
            canvas.draw_specks(&[], &Threads::None);
            canvas.fill(Area { min: a, max: b }, WHITE, 0.5);
            canvas.text(a, "é→x", Font::Regular, WHITE);
        }
        assert!(canvas.pixels.iter().all(|&pixel| pixel <= WHITE));
    }
}
