//! One scene as it is played: its past, its player, and its steps.

use std::time::Duration;

use limpet2d::Snapshot;
use limpet2d_scene::Scene;
use web_time::Instant;

use super::game::{Controls, Game};
use super::graph::Graph;
use super::hand::{self, Grip};
use super::hills::Hills;
use super::history::History;
use super::player::{self, Orders, Player};
use crate::Renderer;
use crate::camera::Area;

/// A frame takes no more steps after this long, so that a heavy scene slows and stays responsive.
const STEP_BUDGET: Duration = Duration::from_millis(25);
const REWIND_SPEED: f64 = 2.0;
const MAX_WARNINGS: usize = 6;

pub struct Stage {
    pub name: String,
    pub scene: Scene,
    /// What held everything at the start.
    pub home: Area,
    pub graph: Graph,
    pub orders: Orders,
    /// Whether the user has taken control of the player. Until then, the scene runs as written.
    pub engaged: bool,
    /// What plays it, in place of the viewer's own player, and the input for that.
    pub game: Option<Box<dyn Game>>,
    pub controls: Controls,
    /// The latest faults, and whatever stops a rewind.
    pub warnings: Vec<String>,
    start: Result<Snapshot, limpet2d::SnapshotError>,
    history: History,
    last_shot: Option<f64>,
    /// The steps that are due, or to be undone if it is negative.
    owed: f64,
}

impl Stage {
    pub fn new(name: String, mut scene: Scene) -> Self {
        player::register(&mut scene.simulation);
        scene.simulation.register::<Grip>();
        let start = scene.simulation.snapshot(&scene.world);
        Self {
            name,
            home: Area::of_world(&scene.world, &scene.simulation),
            game: Hills::of(&scene),
            controls: Controls::default(),
            scene,
            graph: Graph::default(),
            orders: Orders::default(),
            engaged: false,
            warnings: Vec::from_iter(
                start.as_ref().err().map(|error| format!("no restart: {error}")),
            ),
            start,
            history: History::default(),
            last_shot: None,
            owed: 0.0,
        }
    }

    pub fn restart(&mut self) {
        if let Ok(start) = &self.start {
            self.scene.simulation.restore(&mut self.scene.world, start);
            (self.history, self.orders) = Default::default();
            (self.engaged, self.warnings, self.owed) = (false, Vec::new(), 0.0);
        }
    }

    fn steps_in(&self, seconds: f64) -> f64 {
        seconds * f64::from(self.scene.simulation.settings().hz)
    }

    pub fn advance(&mut self, seconds: f64, renderer: &mut Renderer) {
        let (began, due) = (Instant::now(), self.steps_in(seconds));
        // Frames that take about a step take exactly one, or their jitter would show as stutter.
        self.owed = self.owed.max(0.0) + if (due - 1.0).abs() < 0.1 { 1.0 } else { due };
        while self.owed >= 1.0 {
            self.step(renderer);
            self.owed = if began.elapsed() < STEP_BUDGET { self.owed - 1.0 } else { 0.0 };
        }
    }

    pub fn step(&mut self, renderer: &mut Renderer) {
        if let Err(error) = self.history.record(&self.scene) {
            // The entity that it names can differ each time.
            self.warnings.retain(|warning| !warning.starts_with("no rewind"));
            self.warn(format!("no rewind from here: {error}"));
        }
        if let Some(game) = &mut self.game {
            game.control(&mut self.scene, &self.controls);
        } else if let Some(player) = Player::find(&self.scene).filter(|_| self.engaged)
            && player.obey(&mut self.scene, &self.orders, self.last_shot)
        {
            self.last_shot = Some(self.scene.simulation.time());
        }
        self.orders = Orders { throw: false, detonate: false, fire_hook: false, ..self.orders };
        self.controls.forget_presses();
        self.scene.step();
        let simulation = &self.scene.simulation;
        renderer.observe(simulation);
        self.graph.add(simulation.profile());
        let faults = simulation.events().faults();
        let latest = Vec::from_iter(
            faults[faults.len().saturating_sub(MAX_WARNINGS)..].iter().map(ToString::to_string),
        );
        latest.into_iter().for_each(|fault| self.warn(fault));
    }

    fn warn(&mut self, warning: String) {
        self.warnings.retain(|known| *known != warning);
        self.warnings.push(warning);
        self.warnings.drain(..self.warnings.len().saturating_sub(MAX_WARNINGS));
    }

    pub fn rewind(&mut self, seconds: f64) {
        self.owed -= self.steps_in(seconds) * REWIND_SPEED;
        if self.owed < 0.0 {
            let from = self.scene.simulation.steps();
            self.history.rewind(&mut self.scene, from.saturating_sub(-self.owed.floor() as u64));
            // Going back further than was asked is made up for by waiting.
            let undone = from - self.scene.simulation.steps();
            self.owed = if undone == 0 { 0.0 } else { self.owed + undone as f64 };
            hand::release(&mut self.scene.world);
        }
    }

    /// Forgets the steps that are owed, when the clock changes direction.
    pub fn settle(&mut self) {
        self.owed = 0.0;
    }
}
