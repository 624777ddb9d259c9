//! Everything that the window shows, without the window.

use std::time::Duration;

use limpet2d::prelude::*;
use limpet2d_scene::{Scene, built_in_scenes};

use super::hud;
use super::input::Input;
use super::player::Player;
use super::stage::Stage;
use super::watch::Watch;
use crate::Renderer;

const SLOW_MOTION: f64 = 0.25;
/// Time beyond this much in a frame is dropped.
const LONGEST_FRAME: Duration = Duration::from_millis(100);
/// How fast the camera closes on the player, per second.
const FOLLOW_RATE: f32 = 6.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Framing {
    /// The whole scene, whatever the size of the window.
    Fitted,
    /// Where the user put it.
    Free,
    Following,
}

pub struct Session {
    pub renderer: Renderer,
    pub stage: Stage,
    /// Which built-in scene is on the stage, if one is.
    pub built_in: Option<usize>,
    /// The user's own scene, while a built-in one is on the stage.
    pub shelved: Option<Stage>,
    pub load_error: Option<String>,
    pub framing: Framing,
    pub paused: bool,
    pub slow: bool,
    pub rewinding: bool,
    pub dragging: bool,
    pub show_hud: bool,
    /// Whether the panels are ours to draw. A web page has its own.
    pub panels: bool,
    /// Smoothed seconds from one frame to the next.
    pub frame_seconds: f32,
    /// The input of the frame before.
    pub last: Input,
    watch: Option<Watch>,
}

impl Session {
    pub fn new(name: String, scene: Scene, watch: Option<Watch>) -> Self {
        let built_in = built_in_scenes().iter().position(|scene| scene.name() == name);
        Self {
            renderer: Renderer::new(1, 1),
            stage: Stage::new(name, scene),
            built_in: built_in.filter(|_| watch.is_none()),
            shelved: None,
            load_error: None,
            framing: Framing::Fitted,
            paused: false,
            slow: false,
            rewinding: false,
            dragging: false,
            show_hud: true,
            panels: true,
            frame_seconds: 1.0 / 60.0,
            last: Input::default(),
            watch,
        }
    }

    pub fn resize(&mut self, (width, height): (usize, usize)) {
        self.renderer.canvas.resize(width.max(1), height.max(1));
    }

    pub fn frame(&mut self, input: &Input, elapsed: Duration) {
        self.frame_seconds += (elapsed.as_secs_f32() - self.frame_seconds) * 0.1;
        self.reload(elapsed);
        let seconds = elapsed.min(LONGEST_FRAME).as_secs_f64();
        self.control(input, seconds as f32);
        let simulated = if self.slow { seconds * SLOW_MOTION } else { seconds };
        if self.rewinding {
            self.stage.rewind(simulated);
        } else if !self.paused {
            self.stage.advance(simulated, &mut self.renderer);
        }
        let player = Player::find(&self.stage.scene);
        self.place_camera(player, seconds as f32);
        self.renderer.highlight(player.map(|player| player.entity));
        self.renderer.draw(&self.stage.scene.world, &self.stage.scene.simulation);
        self.last = input.clone();
        hud::draw(self, player);
    }

    fn place_camera(&mut self, player: Option<Player>, seconds: f32) {
        self.renderer.camera.viewport = hud::viewport(self);
        let camera = &mut self.renderer.camera;
        match (self.framing, player) {
            (Framing::Fitted, _) => camera.fit(self.stage.home),
            (Framing::Following, Some(player)) => {
                camera.follow(player.position, (FOLLOW_RATE * seconds).min(1.0));
            }
            (Framing::Following, None) | (Framing::Free, _) => {}
        }
    }

    fn threads(&self) -> Threads {
        self.stage.scene.simulation.threads().clone()
    }

    fn reload(&mut self, elapsed: Duration) {
        match self.watch.as_mut().and_then(|watch| watch.poll(elapsed)) {
            None => {}
            Some(Err(error)) => self.load_error = Some(error),
            Some(Ok(scene)) => {
                let scene = scene.with_threads(self.threads());
                let own = self.shelved.as_mut().unwrap_or(&mut self.stage);
                let game = own.game.take();
                *own = Stage::new(own.name.clone(), scene);
                own.game = game;
                self.load_error = None;
                self.renderer.effects = Default::default();
            }
        }
    }

    /// Puts a built-in scene on the stage, or the user's own for `None`, if there is such a scene.
    pub fn switch(&mut self, built_in: Option<usize>) {
        let next = match built_in {
            None => self.shelved.take(),
            Some(index) => built_in_scenes().get(index).map(|scene| {
                Stage::new(scene.name().into(), scene.build().with_threads(self.threads()))
            }),
        };
        let Some(next) = next else { return };
        let previous = std::mem::replace(&mut self.stage, next);
        if std::mem::replace(&mut self.built_in, built_in).is_none() {
            self.shelved = Some(previous);
        }
        self.renderer.effects = Default::default();
        self.framing = Framing::Fitted;
    }

    /// What the clock is doing, unless it simply runs.
    pub fn status(&self) -> Option<String> {
        match self {
            Self { rewinding: true, .. } => Some("rewinding".into()),
            Self { paused: true, .. } => {
                Some(format!("paused at step {}", self.stage.scene.simulation.steps()))
            }
            _ => self.slow.then(|| "slow motion".into()),
        }
    }

    #[cfg(not(target_family = "wasm"))]
    pub fn title(&self) -> String {
        let error = self.load_error.as_ref().map(|_| "reload failed".into());
        // A control character in a title would be refused by the window system.
        let name = self.stage.name.replace(char::is_control, "?");
        let parts = [Some("Limpet2D".into()), Some(name), self.status(), error];
        parts.into_iter().flatten().collect::<Vec<String>>().join(" - ")
    }
}

#[cfg(test)]
mod tests;
