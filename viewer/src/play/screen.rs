//! The playground without its window or its panels, for the web page to show.

use std::time::Duration;

use limpet2d::prelude::*;
use limpet2d_scene::Scene;

use super::controls::TOGGLES;
use super::input::Input;
use super::player::Player;
use super::session::Session;
use crate::Renderer;

/// A scene that is played frame by frame, with the window's keys. It changes without notice.
pub struct Screen(Session);

impl Screen {
    /// Starts to play `scene`.
    pub fn new(scene: Scene) -> Self {
        let mut session = Session::new(String::new(), scene, None);
        session.panels = false;
        Self(session)
    }

    /// Plays another scene, with the same overlays.
    pub fn load(&mut self, scene: Scene) {
        let old = std::mem::replace(self, Self::new(scene));
        for (overlay, ..) in TOGGLES {
            self.0.renderer.show(overlay, old.0.renderer.shows(overlay));
        }
    }

    /// Takes the steps that are due after `elapsed`, and draws a picture of `size` pixels.
    pub fn frame(&mut self, size: (u16, u16), input: &Input, elapsed: Duration) {
        self.0.resize((size.0.into(), size.1.into()));
        self.0.frame(input, elapsed);
    }

    /// Moves the picture by `pixels`, and magnifies it about the pixel `center`.
    pub fn move_camera(&mut self, pixels: Vec2, center: Vec2, zoom: f32) {
        self.0.move_camera(pixels, center, zoom);
    }

    /// What holds the picture.
    pub fn renderer(&self) -> &Renderer {
        &self.0.renderer
    }

    /// What is being played.
    pub fn scene(&self) -> &Scene {
        &self.0.stage.scene
    }

    /// Where the player is in the world, if there is one.
    pub fn player(&self) -> Option<Vec2> {
        Player::find(self.scene()).map(|player| player.position)
    }

    /// Whether a game takes the place of the viewer's own player.
    pub fn is_game(&self) -> bool {
        self.0.stage.game.is_some()
    }

    /// Whether it is paused, and whether it is in slow motion.
    pub fn clock(&self) -> (bool, bool) {
        (self.0.paused, self.0.slow)
    }

    /// Each of the player's keys, with what it does.
    pub fn help(&self) -> &'static [(&'static str, &'static str)] {
        self.0.player_help()
    }

    /// Each overlay's key and name, and whether it is shown.
    pub fn overlays(&self) -> impl Iterator<Item = (&'static str, &'static str, bool)> {
        TOGGLES.iter().map(|&(overlay, _, key, name)| (key, name, self.0.renderer.shows(overlay)))
    }

    /// Each system's name, colour and mean milliseconds over the last steps.
    pub fn systems(&self) -> impl Iterator<Item = (&'static str, u32, f32)> {
        self.0.stage.graph.systems()
    }
}
