//! Single pixels, sorted into bands before they are drawn. Drawn as they came, nearly each would miss
//! the cache; and threads can share the bands.

use limpet2d::prelude::*;

use super::{Canvas, share};
use crate::palette::{Color, mix};
use crate::parallel;

/// Pixels to a band.
const BAND: usize = 1 << 15;

/// Specks that wait to be drawn.
#[derive(Clone, Default)]
pub struct Specks {
    width: usize,
    size: Vec2,
    /// For each band: a pixel's place in it and its share, then the colour.
    bands: Vec<Vec<([u16; 2], Color)>>,
}

impl Specks {
    /// Empties it, for a canvas of this size.
    pub fn reset(&mut self, width: usize, height: usize) {
        (self.width, self.size) = (width, vec2(width as f32, height as f32));
        self.bands.resize((width * height).div_ceil(BAND), Vec::new());
        self.bands.iter_mut().for_each(Vec::clear);
    }

    #[inline(always)]
    pub fn add(&mut self, point: Vec2, color: Color, opacity: f32) {
        if point.cmpge(Vec2::ZERO).all() & point.cmplt(self.size).all() {
            // Floats near 1.5 × 2²³ are whole numbers, so adding that rounds faster than a cast does.
            let [x, y] = (point - 0.499 + 12_582_912.0).to_array().map(|sum| sum.to_bits() as u16);
            let index = usize::from(y) * self.width + usize::from(x).min(self.width - 1);
            if let Some(band) = self.bands.get_mut(index / BAND) {
                band.push(([(index % BAND) as u16, share(opacity) as u16], color));
            }
        }
    }
}

impl Canvas {
    /// Covers the pixel that holds `point`, once [`draw_specks`](Self::draw_specks) is called.
    #[inline(always)]
    pub fn speck(&mut self, point: Vec2, color: Color, opacity: f32) {
        self.specks.add(point, color, opacity);
    }

    /// Draws its own specks, and then each of `others` in turn.
    pub fn draw_specks(&mut self, others: &[&Specks], threads: &Threads) {
        let (own, crowded) = (&self.specks, !others.is_empty());
        let bands = self.pixels.chunks_mut(BAND).enumerate().collect();
        parallel::each(
            if crowded { threads } else { &Threads::None },
            bands,
            |(band, pixels): (usize, &mut [Color])| {
                if crowded {
                    // Read in order, the band loads far sooner than the specks would load it.
                    std::hint::black_box(
                        pixels.iter().step_by(16).fold(0, |all, pixel| all | pixel),
                    );
                }
                for specks in [own].iter().chain(others) {
                    for &([place, share], color) in &specks.bands[band] {
                        if let Some(pixel) = pixels.get_mut(usize::from(place)) {
                            *pixel = mix(*pixel, color, share.into());
                        }
                    }
                }
            },
        );
        self.specks.reset(self.width, self.height);
    }
}
