//! Lines of text in a fixed-width font.

use limpet2d::prelude::*;
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

use super::{Canvas, share};
use crate::palette::Color;

/// Pixels from one line of text to the next.
pub const LINE_HEIGHT: f32 = 17.0;

#[derive(Clone, Copy)]
pub enum Font {
    Regular,
    Bold,
    Heading,
}

impl Font {
    fn face(self) -> (FontWeight, RasterHeight) {
        match self {
            Self::Regular => (FontWeight::Regular, RasterHeight::Size16),
            Self::Bold => (FontWeight::Bold, RasterHeight::Size16),
            Self::Heading => (FontWeight::Bold, RasterHeight::Size20),
        }
    }

    /// The width of `text`, in pixels.
    pub fn measure(self, text: &str) -> f32 {
        let (weight, height) = self.face();
        (get_raster_width(weight, height) * text.chars().count()) as f32
    }
}

impl Canvas {
    /// Writes from the top left `corner`, and returns the next one. Beyond Latin-1, it writes `?`.
    pub fn text(&mut self, mut corner: Vec2, text: &str, font: Font, color: Color) -> Vec2 {
        let (weight, height) = font.face();
        let glyphs = text.chars().filter_map(|letter| {
            get_raster(letter, weight, height).or_else(|| get_raster('?', weight, height))
        });
        for glyph in glyphs {
            for (y, row) in glyph.raster().iter().enumerate() {
                for (x, &ink) in row.iter().enumerate().filter(|(_, ink)| **ink > 0) {
                    // Light strokes on a dark ground look too thin at their true coverage.
                    let opacity = (f32::from(ink) / 255.0).sqrt().midpoint(f32::from(ink) / 255.0);
                    let pixel = (corner + vec2(x as f32, y as f32)).floor().as_ivec2();
                    self.blend(pixel.x, pixel.y, color, share(opacity));
                }
            }
            corner.x += glyph.width() as f32;
        }
        corner
    }
}
