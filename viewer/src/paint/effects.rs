//! Blasts and sparks, which outlast the step that they happen in.

use std::collections::VecDeque;

use limpet2d::prelude::*;

use crate::camera::Camera;
use crate::canvas::Canvas;
use crate::palette::{self, Style};

const BLAST_SECONDS: f64 = 0.4;
const SPARK_SECONDS: f64 = 0.15;
/// Only the latest are kept, which bounds the cost of a frame.
const MAX_BLASTS: usize = 256;
const MAX_SPARKS: usize = 512;
/// A step with more hits than this has no sparks, which would only hide the projectiles.
const MAX_SPARKING_HITS: usize = 128;

/// Each has the simulated time at which it began.
#[derive(Default)]
pub struct Effects {
    blasts: VecDeque<(f64, Blast)>,
    /// A point and a normal.
    sparks: VecDeque<(f64, [Vec2; 2])>,
}

impl Effects {
    pub fn observe(&mut self, simulation: &Simulation) {
        let (events, now) = (simulation.events(), simulation.time());
        self.blasts.extend(events.explosions().iter().map(|explosion| (now, explosion.blast)));
        if events.hit_count() <= MAX_SPARKING_HITS {
            self.sparks.extend(events.hits().map(|hit| (now, [hit.point, hit.normal])));
        }
        prune(&mut self.blasts, now, BLAST_SECONDS, MAX_BLASTS);
        prune(&mut self.sparks, now, SPARK_SECONDS, MAX_SPARKS);
    }

    pub fn paint(&self, canvas: &mut Canvas, camera: Camera, now: f64) {
        for (age, [point, normal]) in living(&self.sparks, now, SPARK_SECONDS) {
            let (pixel, out) = (camera.to_screen(point), normal * vec2(1.0, -1.0));
            for ray in [out + out.perp() * 0.8, out - out.perp() * 0.8] {
                let (near, far) = (pixel + ray * 4.0 * age, pixel + ray * (2.0 + 4.0 * age));
                canvas.line(near, far, 1.0, palette::FLASH, [0.7 * (1.0 - age); 2]);
            }
        }
        for (age, blast) in living(&self.blasts, now, BLAST_SECONDS) {
            let (center, left) = (camera.to_screen(blast.center), 1.0 - age);
            let radius = blast.radius * camera.scale * (1.0 - 0.75 * left.powi(3));
            canvas.disc(center, radius, Style::flat(palette::FLAME), 0.45 * left * left);
            canvas.ring(center, radius, 1.0 + 1.5 * left, palette::FLAME, 0.9 * left);
            let core = radius * 0.6 * (1.0 - 2.0 * age);
            canvas.disc(center, core, Style::flat(palette::FLASH), 0.9 - 1.8 * age);
        }
    }
}

fn prune<T>(effects: &mut VecDeque<(f64, T)>, now: f64, seconds: f64, most: usize) {
    effects.retain(|(start, _)| (0.0..seconds).contains(&(now - start)));
    effects.drain(..effects.len().saturating_sub(most));
}

/// Those that show at `now`, with their ages from 0 to 1.
fn living<T: Copy>(
    effects: &VecDeque<(f64, T)>,
    now: f64,
    seconds: f64,
) -> impl Iterator<Item = (f32, T)> {
    let aged =
        effects.iter().map(move |&(start, effect)| (((now - start) / seconds) as f32, effect));
    aged.filter(|(age, _)| (0.0..1.0).contains(age))
}
