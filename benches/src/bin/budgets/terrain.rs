//! What craters cost.

use limpet2d::Region;
use limpet2d::prelude::*;

use crate::record::{heap_bytes, mean, threads, timed};
use crate::row::Row;
use crate::row::Target::{AtLeast, AtMost};

/// Hills that are 20 m deep, with a point in every half metre of their surface.
struct Level {
    world: World,
    simulation: Simulation,
    rng: fastrand::Rng,
}

fn height(x: f32) -> f32 {
    3.0 * (0.2 * x).sin() + (0.9 * x).sin()
}

impl Level {
    fn new(width: u16, thread_count: usize) -> Self {
        let (mut world, mut simulation) =
            (World::new(), Simulation::default().with_threads(threads(thread_count)));
        let half = f32::from(width) / 2.0;
        let surface = (0..=2 * u32::from(width))
            .map(|index| index as f32 / 2.0 - half)
            .map(|x| vec2(x, height(x)));
        let outline = Vec::from_iter(surface.chain([vec2(half, -20.0), vec2(-half, -20.0)]));
        let ground =
            Shape::region(Region::new(&[outline]).expect("it is within reach")).destructible();
        world.spawn((
            Transform::default(),
            RigidBody::fixed(),
            Collider::from(ground),
            limpet2d::Debris::default(),
        ));
        simulation.step(&mut world);
        Self { world, simulation, rng: fastrand::Rng::with_seed(1) }
    }

    /// Milliseconds for a step with `count` craters of 1 m, within so wide a stretch and so far under the surface.
    fn step(&mut self, count: usize, [width, depth]: [f32; 2]) -> f64 {
        for _ in 0..count {
            let x = (self.rng.f32() - 0.5) * width;
            let crater =
                Shape::circle(1.0).with_offset(vec2(x, height(x) - depth * self.rng.f32()));
            self.simulation.carve(None, &crater).expect("it is a circle");
        }
        timed(|| self.simulation.step(&mut self.world)).0
    }

    fn craters(&mut self, count: usize, area: [f32; 2]) -> f64 {
        mean(&Vec::from_iter((0..count).map(|_| self.step(1, area))))
    }

    fn edges(&self) -> f64 {
        let count = |shape: &Shape| match &shape.geometry {
            limpet2d::Geometry::Region(region) => region.outlines().iter().map(Vec::len).sum(),
            _ => 0,
        };
        self.world.query::<&Collider>().iter().flat_map(Collider::shapes).map(count).sum::<usize>()
            as f64
    }
}

pub fn measure(scale: f32) -> Vec<Row> {
    let (many, width) =
        ((10_000.0 * scale) as usize + 1, (4000.0 * scale).clamp(100.0, 60_000.0) as u16);
    let least = |run: &dyn Fn() -> f64| (0..5).map(|_| run()).fold(f64::MAX, f64::min);
    let [small, large] = [width / 100, width]
        .map(|level| least(&|| Level::new(level, 1).craters(20, [f32::from(width / 100), 0.0])));
    let [one, two] = [1, 2].map(|count| least(&|| Level::new(400, count).step(500, [400.0, 15.0])));

    let before = heap_bytes();
    let mut level = Level::new(width, 1);
    let area = [f32::from(width), 15.0];
    let early = level.craters(many / 10 + 1, area);
    let (first, outline) = ((heap_bytes() - before) / level.edges(), level.edges());
    level.craters(many * 8 / 10, area);
    let late = level.craters(many / 10 + 1, area);
    let last = (heap_bytes() - before) / level.edges();
    let copy = least(&|| timed(|| level.simulation.snapshot(&level.world)).0);
    vec![
        Row {
            what: "A step with a crater of 1 m".into(),
            target: AtMost(0.3),
            measured: small,
            unit: " ms",
            detail: format!("in a level of {} m", width / 100),
        },
        Row::ratio("The same in a level 100 times as wide".into(), AtMost(2.0), large, small),
        Row::ratio("500 craters in a step, 2 threads against 1".into(), AtLeast(1.7), one, two),
        Row::ratio(
            format!(
                "The last tenth of {many} craters, against the first; the aim is the outline's growth"
            ),
            AtMost((level.edges() / outline).round()),
            late,
            early,
        ),
        Row {
            what: "Heap for each edge of the outline then, against after the first tenth".into(),
            target: AtMost(2.0),
            measured: last / first,
            unit: "×",
            detail: format!(
                "{last:.0} B against {first:.0} B; a snapshot of the {} edges takes {copy:.2} ms",
                level.edges()
            ),
        },
    ]
}
