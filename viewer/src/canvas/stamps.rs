//! Small discs, capsules and rectangles, which are most of what a crowded frame has. A whole row of
//! one is shaded at once.

use fearless_simd::{Level, Simd, dispatch, f32x16, prelude::*, u32x16};
use limpet2d::prelude::*;

use super::Canvas;
use super::shapes::RIM;
use crate::camera::Area;
use crate::palette::Style;

const WIDTH: usize = 16;

/// A rectangle that is grown by a radius. Either half side may be 0.
#[derive(Clone, Copy)]
pub struct Stamp {
    pub center: Vec2,
    pub axis: Vec2,
    pub half: Vec2,
    pub radius: f32,
}

impl Canvas {
    /// Draws it as [`shade`](Self::shade) would, if it is opaque and narrow. Says whether it did.
    #[inline]
    pub(super) fn stamp(&mut self, stamp: Stamp, style: Style, opacity: f32) -> bool {
        let Stamp { center, axis, half, radius } = stamp;
        let reach = axis.abs() * half.x + axis.perp().abs() * half.y + (radius + 0.5);
        let (columns, rows) = self.clip(Area::around(center, reach));
        let fits = opacity >= 1.0 && columns.len() <= WIDTH && columns.start + WIDTH <= self.width;
        if fits && !columns.is_empty() {
            let (width, pixels) = (self.width, &mut self.pixels[..]);
            dispatch!(Level::new(), simd => {
                let x = f32x16::from_fn(simd, |lane| lane as f32) + (columns.start as f32 + 0.5 - center.x);
                for row in rows {
                    let depth = -stamp.distance(x, row as i32 as f32 + 0.5 - center.y) + 0.5;
                    let pixels = &mut pixels[row * width + columns.start..][..WIDTH];
                    shade(u32x16::from_slice(simd, pixels), style, depth).store_slice(pixels);
                }
            });
        }
        fits
    }
}

impl Stamp {
    /// From its edge to points that are given from its centre.
    #[inline(always)]
    fn distance<S: Simd>(&self, x: f32x16<S>, y: f32) -> f32x16<S> {
        let along = (x * self.axis.x + y * self.axis.y).abs() - self.half.x;
        let across = (x * -self.axis.y + y * self.axis.x).abs() - self.half.y;
        let (out_along, out_across) = (along.max(0.0), across.max(0.0));
        (out_along * out_along + out_across * out_across).sqrt() + along.max(across).min(0.0)
            - self.radius
    }
}

/// Pixels that are `depth` inside an opaque shape.
#[inline(always)]
fn shade<S: Simd>(pixels: u32x16<S>, style: Style, depth: f32x16<S>) -> u32x16<S> {
    let (inside, rim) = (depth.simd_gt(RIM), u32x16::splat(pixels.simd, style.rim));
    let (under, over) =
        (inside.select(rim, pixels), inside.select(u32x16::splat(pixels.simd, style.fill), rim));
    let cover = depth
        .simd_gt(0.0)
        .select(inside.select(depth - RIM, depth).min(1.0), f32x16::splat(pixels.simd, 0.0));
    // Floats near this are a 256th apart, so adding it rounds.
    let share = (cover + 32_768.0).to_bits() & 511;
    let rest = u32x16::splat(pixels.simd, 256) - share;
    let red_and_blue = ((under & 0xff_00ff) * rest + (over & 0xff_00ff) * share) & 0xff00_ff00;
    let green = ((under & 0xff00) * rest + (over & 0xff00) * share) & 0xff_0000;
    (red_and_blue | green) >> 8
}
