//! Where things can be put: in a square of thin walls, or in the user's own scene.

use std::collections::HashSet;
use std::f32::consts::TAU;
use std::fmt;

use anyhow::{Result, ensure};
use fastrand::Rng;
use limpet2d::prelude::*;
use limpet2d::{Draw, DrawOptions, DrawnShape};
use limpet2d_scene::Scene;

use super::population::Population;

/// Metres. Each cell starts with at most one wall, body or swing, and its borders are clear.
const CELL: f32 = 7.0;
const WALL_THICKNESS: f32 = 0.05;
/// Metres of clear space that a body needs round it in a scene, and that a swing does.
const ROOM: [f32; 2] = [0.75, 3.0];
const LAUNCH_SITES: usize = 4096;
/// The places that are tried in a scene, for each that is wanted.
const TRIES: usize = 100;

pub struct Ground {
    /// The lowest and the highest corner of the fence.
    pub fence: [Vec2; 2],
    /// Length units to a metre.
    pub unit: f32,
    pub hooks: Vec<Vec2>,
    pub berths: Vec<Vec2>,
    launches: Launches,
}

enum Launches {
    /// Anywhere on the borders of a square's cells, which are this many across.
    Borders(u32),
    Listed(Vec<Vec2>),
}

/// A scene is too small for the population.
#[derive(Debug)]
pub struct NoRoom(String);

impl fmt::Display for NoRoom {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "the scene has room for only {}", self.0)
    }
}

pub fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * rng.f32()
}

impl Ground {
    /// Its area grows with the population, so that it is always about as crowded.
    pub fn square(world: &mut World, population: Population, rng: &mut Rng) -> Self {
        let Population { mines, projectiles, ropes, bodies } = population;
        let walls = (bodies / 2).max(mines / 10).max(projectiles / 50).max(16);
        let side = (walls + bodies + ropes).isqrt() + 1;
        let half = Vec2::splat(side as f32 * CELL / 2.0);
        add_fence(world, [-half, half], 1.0);
        let center =
            |cell: u32| (vec2((cell % side) as f32, (cell / side) as f32) + 0.5) * CELL - half;
        let mut cells = Vec::from_iter((0..side * side).map(center));
        rng.shuffle(&mut cells);
        let mut cells = cells.into_iter();
        for at in cells.by_ref().take(walls as usize) {
            let place = Transform::new(at, between(rng, 0.0, TAU));
            let wall = Collider::rect(between(rng, 2.0, 6.0), WALL_THICKNESS);
            world.spawn((place, RigidBody::fixed(), wall));
        }
        let [hooks, berths] =
            [ropes, bodies].map(|count| cells.by_ref().take(count as usize).collect());
        Self { fence: [-half, half], unit: 1.0, hooks, berths, launches: Launches::Borders(side) }
    }

    /// Fences a scene's bodies in, and finds clear places among them.
    pub fn of_scene(scene: &mut Scene, population: Population, rng: &mut Rng) -> Result<Self> {
        let Scene { world, simulation, .. } = scene;
        let (unit, mut extent) =
            (simulation.settings().length_unit, Extent([Vec2::MAX, Vec2::MIN]));
        simulation.draw(world, DrawOptions::default(), &mut extent);
        let Extent([low, high]) = extent;
        ensure!(low.x <= high.x, "the scene has no body, so it cannot be an arena");
        let fence = [low - unit, high + unit];
        add_fence(world, fence, unit);
        simulation.prepare(world);
        let queries = simulation.stepped_queries();
        let is_clear = |at: Vec2, room: f32| {
            queries
                .overlapping(&Shape::circle(room), Transform::new(at, 0.0), QueryFilter::default())
                .is_ok_and(|found| found.is_empty())
        };
        let anywhere = |rng: &mut Rng| low + (high - low) * vec2(rng.f32(), rng.f32());
        // Things are put on a grid, each in cells of its own: one for a body, and four by four for a swing.
        let (pitch, mut taken) = (2.0 * ROOM[0] * unit, HashSet::new());
        let mut places = |count: u32, room: f32, noun: &str| {
            let span = (room / ROOM[0]) as i32;
            let tried = (0..(count as usize * TRIES).min(1 << 24)).filter_map(|_| {
                let corner = ((anywhere(rng) - low) / pitch).as_ivec2();
                let at = low + corner.as_vec2() * pitch + room * unit;
                let cells =
                    (0..span * span).map(|cell| [corner.x + cell % span, corner.y + cell / span]);
                let free =
                    cells.clone().all(|cell| !taken.contains(&cell)) && is_clear(at, room * unit);
                free.then(|| taken.extend(cells)).map(|()| at)
            });
            let found = Vec::from_iter(tried.take(count as usize));
            ensure!(
                found.len() == count as usize,
                NoRoom(format!("{} of the {count} {noun}", found.len()))
            );
            Ok(found)
        };
        let hooks = places(population.ropes, ROOM[1], "ropes")?;
        let berths = places(population.bodies, ROOM[0], "bodies")?;
        let tried = (0..LAUNCH_SITES * TRIES).map(|_| anywhere(rng));
        let sites = Vec::from_iter(tried.filter(|&at| is_clear(at, 0.2 * unit)).take(LAUNCH_SITES));
        ensure!(!sites.is_empty(), "the scene has no clear space among its bodies to fire from");
        Ok(Self { fence, unit, hooks, berths, launches: Launches::Listed(sites) })
    }

    /// Whether it is the square, which nothing has reason to leave.
    pub fn is_square(&self) -> bool {
        matches!(self.launches, Launches::Borders(_))
    }

    pub fn launch_site(&self, rng: &mut Rng) -> Transform {
        match &self.launches {
            Launches::Listed(sites) => {
                Transform::new(sites[rng.u32(..sites.len() as u32) as usize], 0.0)
            }
            &Launches::Borders(side) => {
                let half = self.fence[1].x;
                let (along, across) = (between(rng, 0.5 - half, half - 0.5), rng.u32(1..side));
                let across = across as f32 * CELL - half;
                if rng.bool() { Transform::at(along, across) } else { Transform::at(across, along) }
            }
        }
    }
}

fn add_fence(world: &mut World, [low, high]: [Vec2; 2], unit: f32) {
    for out in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
        let size = out.abs() * WALL_THICKNESS * unit + out.perp().abs() * (high - low + unit);
        let place = Transform::new(low.midpoint(high) + out * (high - low) / 2.0, 0.0);
        world.spawn((place, RigidBody::fixed(), Collider::rect(size.x, size.y)));
    }
}

/// The lowest and the highest corner of all that is drawn.
struct Extent([Vec2; 2]);

impl Draw for Extent {
    fn shape(&mut self, shape: &DrawnShape) {
        for &point in shape.points {
            self.0 = [self.0[0].min(point - shape.radius), self.0[1].max(point + shape.radius)];
        }
    }
}
