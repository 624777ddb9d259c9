//! Plays a scene, in a window or on a screen that another program shows.

mod controls;
mod game;
mod graph;
mod hand;
mod hills;
mod history;
mod hud;
mod input;
mod player;
mod screen;
mod session;
mod stage;
#[cfg_attr(target_family = "wasm", allow(dead_code, reason = "a browser has no files"))]
mod watch;
#[cfg(not(target_family = "wasm"))]
mod window;

pub use game::{Controls, Game, Pen};
pub use input::{Input, Key};
pub use screen::Screen;
#[cfg(not(target_family = "wasm"))]
pub use window::{Playground, WindowError};
