//! Fenced squares with no gravity, in which bullets and mines fly.

use std::f32::consts::{PI, TAU};

use fastrand::Rng;
use glam::{Vec2, vec2};

use crate::{Body, Kind, Outline, Plan, Shot};

/// Metres. Each cell starts with at most one body, which reaches none of its borders.
const CELL: f32 = 7.0;
const WALL_THICKNESS: f32 = 0.05;

/// How many of each thing an arena holds. Its lowest corner is at the origin.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arena {
    /// Thin static walls, besides the fence.
    pub walls: usize,
    /// Slow boxes that mines ignore.
    pub crates: usize,
    /// Quick discs that set off mines.
    pub raiders: usize,
    /// Ricochets at 300 m/s.
    pub bullets: usize,
    /// Thrown at 20 to 40 m/s.
    pub mines: usize,
}

impl Arena {
    /// Scatters them.
    pub fn plan(self, seed: u64) -> Plan {
        let rng = &mut Rng::with_seed(seed);
        let side = ((self.walls + self.crates + self.raiders).max(1) as f32).sqrt().ceil() + 1.0;
        let side = side as usize;
        let mut cells: Vec<usize> = (0..side * side).collect();
        rng.shuffle(&mut cells);
        let mut centers = cells
            .iter()
            .map(|cell| (vec2((cell % side) as f32, (cell / side) as f32) + 0.5) * CELL);

        let mut bodies = fence(side as f32 * CELL).to_vec();
        bodies.extend(centers.by_ref().take(self.walls).map(|at| wall(at, rng)));
        bodies.extend(centers.by_ref().take(self.crates).map(|at| drifting_crate(at, rng)));
        bodies.extend(centers.take(self.raiders).map(|at| raider(at, rng)));
        let bullets = (0..self.bullets).map(|_| shot(side, 300.0, rng)).collect();
        let mines = (0..self.mines).map(|_| shot(side, between(20.0, 40.0, rng), rng)).collect();
        Plan { sleep: true, bodies, bullets, mines, ..Plan::default() }
    }
}

pub(crate) fn between(low: f32, high: f32, rng: &mut Rng) -> f32 {
    low + (high - low) * rng.f32()
}

fn any_way(speed: f32, rng: &mut Rng) -> Vec2 {
    Vec2::from_angle(rng.f32() * TAU) * speed
}

fn fence(size: f32) -> [Body; 4] {
    [Vec2::NEG_Y, Vec2::Y, Vec2::NEG_X, Vec2::X].map(|out| {
        let extent = out.abs() * WALL_THICKNESS + out.perp().abs() * (size + 1.0);
        Body::new(Kind::Static, (out + 1.0) * size / 2.0, Outline::Rect(extent))
    })
}

fn wall(at: Vec2, rng: &mut Rng) -> Body {
    let outline = Outline::rect(between(2.0, 6.0, rng), WALL_THICKNESS);
    Body { angle: rng.f32() * PI, ..Body::new(Kind::Static, at, outline) }
}

fn drifting_crate(at: Vec2, rng: &mut Rng) -> Body {
    Body {
        velocity: any_way(3.0, rng),
        spin: between(-2.0, 2.0, rng),
        density: 50.0,
        restitution: 0.5,
        ..Body::new(Kind::Dynamic, at, Outline::Rect(Vec2::ONE))
    }
}

fn raider(at: Vec2, rng: &mut Rng) -> Body {
    Body {
        velocity: any_way(8.0, rng),
        density: 100.0,
        restitution: 0.9,
        hostile: true,
        ..Body::new(Kind::Dynamic, at, Outline::Disc(0.4))
    }
}

/// Starts on a border between cells, clear of every body.
fn shot(side: usize, speed: f32, rng: &mut Rng) -> Shot {
    let on_row =
        vec2(between(0.5, side as f32 * CELL - 0.5, rng), rng.u32(1..side as u32) as f32 * CELL);
    let position = if rng.bool() { on_row } else { vec2(on_row.y, on_row.x) };
    Shot { position, velocity: any_way(speed, rng) }
}
