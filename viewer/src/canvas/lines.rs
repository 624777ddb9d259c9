//! Thin lines, walked along their longer axis.

use limpet2d::glam::Vec2Swizzles;
use limpet2d::prelude::*;

use super::{Canvas, share};
use crate::palette::Color;

impl Canvas {
    /// A line a few pixels wide at most, whose opacity runs from one value at `a` to another at `b`.
    pub fn line(&mut self, a: Vec2, b: Vec2, width: f32, color: Color, opacity: [f32; 2]) {
        let steep = (b.y - a.y).abs() > (b.x - a.x).abs();
        let (a, b, size) =
            if steep { (a.yx(), b.yx(), self.size().yx()) } else { (a, b, self.size()) };
        let run = b - a;
        if run.x == 0.0 || !run.is_finite() {
            return;
        }
        let (slope, fade) = (run.y / run.x, (opacity[1] - opacity[0]) / run.x);
        let half = 0.5 * width * (1.0 + slope * slope).sqrt();
        let column = |x: f32| (x + 0.5).clamp(0.0, size.x) as i32;
        for major in column(a.x.min(b.x))..column(a.x.max(b.x)) {
            let along = major as f32 + 0.5 - a.x;
            let (middle, opacity) = (a.y + slope * along, opacity[0] + fade * along);
            let (low, high) = ((middle - half).max(0.0), (middle + half).min(size.y));
            let mut minor = low as i32;
            while (minor as f32) < high {
                let covered = high.min(minor as f32 + 1.0) - low.max(minor as f32);
                let (x, y) = if steep { (minor, major) } else { (major, minor) };
                self.blend(x, y, color, share(covered * opacity));
                minor += 1;
            }
        }
    }

    /// Lines from each point to the next.
    pub fn path(&mut self, points: impl IntoIterator<Item = Vec2>, width: f32, color: Color) {
        points.into_iter().reduce(|a, b| {
            self.line(a, b, width, color, [1.0; 2]);
            b
        });
    }
}
