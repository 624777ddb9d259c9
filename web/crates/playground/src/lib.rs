//! The viewer's screen, for the playground's page. What is not a number goes as JSON.

use std::time::Duration;

use limpet2d::hecs::Without;
use limpet2d::prelude::*;
use limpet2d_scene::{Scene, built_in_scenes};
use limpet2d_viewer::{Input, Key, Screen};
use serde_json::json;
use wasm_bindgen::prelude::*;

/// How many named things the page lists.
const MAX_NAMES: usize = 40;

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}

/// The name and summary of each built-in scene.
#[wasm_bindgen]
pub fn built_ins() -> String {
    let scenes = built_in_scenes().iter().map(|scene| [scene.name(), scene.summary()]);
    json!(Vec::from_iter(scenes)).to_string()
}

/// The JSON Schema of scene files.
#[wasm_bindgen]
pub fn schema() -> String {
    Scene::schema()
}

/// From a `KeyboardEvent.code`.
fn key(code: &str) -> Option<Key> {
    Some(match code {
        "ArrowLeft" => Key::Left,
        "ArrowRight" => Key::Right,
        "ArrowUp" => Key::Up,
        "ArrowDown" => Key::Down,
        "Enter" => Key::Enter,
        "ShiftLeft" | "ShiftRight" => Key::Shift,
        "Space" => Key::Char(' '),
        _ => Key::Char(code.strip_prefix("Key")?.parse::<char>().ok()?.to_ascii_lowercase()),
    })
}

#[wasm_bindgen]
pub struct Player {
    screen: Screen,
    input: Input,
    /// The picture as a canvas takes it.
    rgba: Vec<u32>,
}

#[wasm_bindgen]
impl Player {
    /// Plays an empty scene.
    pub fn empty() -> Self {
        let scene = Scene::new(World::new(), Simulation::default()).with_threads(Threads::None);
        Self { screen: Screen::new(scene), input: Input::default(), rgba: Vec::new() }
    }

    /// Plays a built-in scene, if there is one of this name.
    pub fn load_built_in(&mut self, name: &str) {
        if let Some(scene) = built_in_scenes().iter().find(|scene| scene.name() == name) {
            self.screen.load(scene.build().with_threads(Threads::None));
        }
    }

    /// Plays a scene file. If that has a fault, returns it and goes on with the old scene.
    pub fn load_text(&mut self, text: &str, is_json: bool) -> Option<String> {
        match if is_json { Scene::from_json(text) } else { Scene::from_toml(text) } {
            Ok(scene) => {
                self.screen.load(scene.with_threads(Threads::None));
                None
            }
            Err(mut error) => {
                let position = error.position.take();
                Some(json!({"message": error.to_string(), "position": position}).to_string())
            }
        }
    }

    /// A key goes down or up.
    pub fn key(&mut self, code: &str, down: bool) {
        let Some(key) = key(code) else { return };
        if !down {
            self.input.held.retain(|&other| other != key);
        } else if !self.input.held.contains(&key) {
            self.input.held.push(key);
            self.input.presses.push(key);
        }
    }

    pub fn release_keys(&mut self) {
        self.input.held.clear();
    }

    /// The cursor in pixels, and the bits of `MouseEvent.buttons`.
    pub fn point(&mut self, x: f32, y: f32, buttons: u8) {
        self.input.cursor = vec2(x, y);
        [self.input.left, self.input.right, self.input.middle] =
            [1, 2, 4].map(|button| buttons & button != 0);
    }

    /// Moves the picture by `dx, dy`, and magnifies it about `x, y`.
    pub fn move_camera(&mut self, dx: f32, dy: f32, x: f32, y: f32, zoom: f32) {
        self.screen.move_camera(vec2(dx, dy), vec2(x, y), zoom);
    }

    /// Plays a frame, and returns the address of its pixels.
    pub fn frame(&mut self, width: u16, height: u16, seconds: f64) -> *const u32 {
        let elapsed = Duration::try_from_secs_f64(seconds).unwrap_or_default();
        self.screen.frame((width, height), &self.input, elapsed);
        self.input.presses.clear();
        let opaque = |pixel: &u32| (pixel << 8 | 0xff).swap_bytes();
        self.rgba.clear();
        self.rgba.extend(self.screen.renderer().pixels().iter().map(opaque));
        self.rgba.as_ptr()
    }

    /// What the panels show.
    pub fn status(&self) -> String {
        let (screen, scene) = (&self.screen, self.screen.scene());
        let (world, (paused, slow)) = (&scene.world, screen.clock());
        let named = scene.named().take(MAX_NAMES).map(|(name, entity)| {
            let place = world.get::<&Transform>(entity).ok().map(|at| at.position.to_array());
            (name, world.contains(entity), place)
        });
        json!({
            "step": scene.simulation.steps(),
            "paused": paused,
            "slow": slow,
            "game": screen.is_game(),
            "player": screen.player().is_some(),
            "help": screen.help(),
            "overlays": Vec::from_iter(screen.overlays()),
            "systems": Vec::from_iter(screen.systems()),
            "counts": [
                ("bodies", world.query::<&RigidBody>().iter().len()),
                ("projectiles", world.query::<Without<&Projectile, &MineState>>().iter().len()),
                ("mines", world.query::<&MineState>().iter().len()),
                ("ropes", world.query::<&RopeAnchors>().iter().len()),
            ],
            "named": Vec::from_iter(named),
            "warnings": scene.warnings,
        })
        .to_string()
    }
}
