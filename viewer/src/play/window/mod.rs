//! The window, and the playground in it.

mod keyboard;

use std::path::PathBuf;
use std::time::Instant;

use keyboard::Keyboard;
use limpet2d_scene::Scene;
use minifb::{ScaleMode, Window, WindowOptions};

use super::session::Session;
use super::watch::Watch;
use super::{Game, Key};

/// Why the window could not be opened, or could not be drawn in.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WindowError {
    /// There is no display, or it refused.
    #[error("cannot open a window: {0}")]
    Open(String),
    /// The window was open, and then failed.
    #[error("cannot draw in the window: {0}")]
    Draw(String),
}

/// A scene to watch and play in.
pub struct Playground {
    name: String,
    scene: Scene,
    watch: Option<Watch>,
    game: Option<Box<dyn Game>>,
}

impl Playground {
    /// `name` is shown in the window. The built-in scenes will run on the same threads as `scene`.
    pub fn new(name: impl Into<String>, scene: Scene) -> Self {
        Self { name: name.into(), scene, watch: None, game: None }
    }

    /// Replaces the scene with what `load` returns whenever the file at `path` changes. An error is
    /// shown in the window, and the old scene goes on.
    #[must_use]
    pub fn reloading(
        self,
        path: impl Into<PathBuf>,
        load: impl FnMut() -> Result<Scene, String> + 'static,
    ) -> Self {
        Self { watch: Some(Watch::new(path.into(), Box::new(load))), ..self }
    }

    /// Has `game` take the input for the scene, and draw over it.
    #[must_use]
    pub fn with_game(self, game: impl Game + 'static) -> Self {
        Self { game: Some(Box::new(game)), ..self }
    }

    /// Opens a window of this many pixels, and returns when it is closed. On macOS, call it from
    /// the main thread.
    pub fn run(self, width: u16, height: u16) -> Result<(), WindowError> {
        let options =
            WindowOptions { resize: true, scale_mode: ScaleMode::UpperLeft, ..Default::default() };
        let mut window =
            Window::new("Limpet2D", width.max(1).into(), height.max(1).into(), options)
                .map_err(|error| WindowError::Open(reason(error)))?;
        window.set_target_fps(60);
        let mut keyboard = Keyboard::attach(&mut window);
        let mut session = Session::new(self.name, self.scene, self.watch);
        session.stage.game = self.game.or(session.stage.game.take());
        let (mut title, mut last_frame) = (String::new(), Instant::now());
        while window.is_open() {
            let input = keyboard.read(&window);
            if input.pressed(Key::Escape) {
                break;
            }
            let elapsed = std::mem::replace(&mut last_frame, Instant::now()).elapsed();
            session.resize(window.get_size());
            session.frame(&input, elapsed);
            let canvas = &session.renderer.canvas;
            window
                .update_with_buffer(&canvas.pixels, canvas.width, canvas.height)
                .map_err(|error| WindowError::Draw(reason(error)))?;
            if title != session.title() {
                title = session.title();
                window.set_title(&title);
            }
        }
        Ok(())
    }
}

/// minifb displays its errors without their causes.
fn reason(error: minifb::Error) -> String {
    match error {
        minifb::Error::WindowCreate(cause) | minifb::Error::UpdateFailed(cause) => cause,
        other => other.to_string(),
    }
}
