//! Each system's time over the last steps.

use std::collections::VecDeque;

use limpet2d::Profile;
use limpet2d::prelude::*;

use crate::camera::Area;
use crate::canvas::{Canvas, Font};
use crate::palette::{self, Color};

/// One to a pixel of the graph's width.
const STEPS: usize = 192;
/// The figures are means over this many steps.
const AVERAGED: usize = 30;

#[derive(Default)]
pub struct Graph {
    names: Vec<&'static str>,
    /// Milliseconds in the order of `names`, the latest step first.
    steps: VecDeque<Vec<f32>>,
}

impl Graph {
    pub fn add(&mut self, profile: &Profile) {
        let mut times = Vec::new();
        for system in profile.systems() {
            let index = self.names.iter().position(|&name| name == system.name);
            let index = index.unwrap_or_else(|| {
                self.names.push(system.name);
                self.names.len() - 1
            });
            times.resize(self.names.len(), 0.0);
            times[index] = system.time.as_secs_f32() * 1e3;
        }
        self.steps.push_front(times);
        self.steps.truncate(STEPS);
    }

    /// Each system's name, colour and mean milliseconds.
    pub fn systems(&self) -> impl Iterator<Item = (&'static str, Color, f32)> {
        self.names.iter().zip(colors()).enumerate().map(|(index, (&name, color))| {
            let recent = self.steps.iter().take(AVERAGED);
            let total: f32 = recent.clone().filter_map(|times| times.get(index)).sum();
            (name, color, total / recent.len() as f32)
        })
    }

    /// Stacks the systems in a column for each step, the latest on the right.
    pub fn draw(&self, canvas: &mut Canvas, area: Area) {
        let mean = self.steps.iter().flatten().sum::<f32>() / self.steps.len().max(1) as f32;
        let top = (mean * 1.6).max(0.25).log2().ceil().exp2();
        canvas.fill(area, palette::GRID, 1.0);
        for (age, times) in self.steps.iter().enumerate() {
            let (right, mut base) = (area.max.x - age as f32, area.max.y);
            for (time, color) in times.iter().zip(colors()) {
                let peak = (base - time / top * area.size().y).max(area.min.y);
                let bar = Area { min: vec2(right - 1.0, peak), max: vec2(right, base) };
                canvas.fill(bar, color, 0.9);
                base = peak;
            }
        }
        let label = format!("{top} ms");
        let plate = vec2(Font::Regular.measure(&label) + 6.0, 16.0);
        canvas.fill(Area { min: area.min, max: area.min + plate }, palette::GRID, 0.85);
        canvas.text(area.min + vec2(3.0, 0.0), &label, Font::Regular, palette::FAINT_TEXT);
    }
}

fn colors() -> impl Iterator<Item = Color> {
    palette::SERIES.into_iter().cycle()
}
