//! The keyboard and the mouse, as of one frame.

use std::sync::mpsc::{Receiver, Sender, channel};

use limpet2d::prelude::*;
use minifb::{InputCallback, Key, MouseButton, MouseMode, Window};
use raw_window_handle::{HasWindowHandle, RawWindowHandle};

#[derive(Clone, Default)]
pub struct Input {
    pub held: Vec<Key>,
    /// The keys that went down since the last frame, in order, even if they are up again.
    pub presses: Vec<Key>,
    /// In pixels.
    pub cursor: Vec2,
    pub left: bool,
    pub middle: bool,
    pub right: bool,
    /// Positive is away from the user.
    pub scroll: f32,
}

impl Input {
    pub fn pressed(&self, key: Key) -> bool {
        self.presses.contains(&key)
    }

    /// A tap that is shorter than a frame counts for one frame.
    pub fn down(&self, key: Key) -> bool {
        self.held.contains(&key) || self.pressed(key)
    }

    /// -1, 0 or 1.
    pub fn axis(&self, negative: Key, positive: Key) -> f32 {
        f32::from(self.down(positive)) - f32::from(self.down(negative))
    }
}

/// Listens to key events, since polling misses taps when frames are slow.
pub struct Keyboard {
    presses: Receiver<Key>,
    held: Vec<Key>,
    /// Takes the window's scrolling to that of [`Input`].
    scroll_sign: f32,
}

struct Listener(Sender<Key>);

impl InputCallback for Listener {
    fn add_char(&mut self, _: u32) {}

    fn set_key_state(&mut self, key: Key, down: bool) {
        if down {
            _ = self.0.send(key);
        }
    }
}

impl Keyboard {
    pub fn attach(window: &mut Window) -> Self {
        let (sender, presses) = channel();
        window.set_input_callback(Box::new(Listener(sender)));
        // minifb passes on Wayland's axis, which points towards the user.
        let wayland = window
            .window_handle()
            .is_ok_and(|handle| matches!(handle.as_raw(), RawWindowHandle::Wayland(_)));
        Self { presses, held: Vec::new(), scroll_sign: if wayland { -1.0 } else { 1.0 } }
    }

    pub fn read(&mut self, window: &Window) -> Input {
        // A key that was already down is only repeating.
        let presses = self.presses.try_iter().filter(|key| !self.held.contains(key)).collect();
        self.held = window.get_keys();
        Input {
            held: self.held.clone(),
            presses,
            cursor: window.get_mouse_pos(MouseMode::Pass).unwrap_or_default().into(),
            left: window.get_mouse_down(MouseButton::Left),
            middle: window.get_mouse_down(MouseButton::Middle),
            right: window.get_mouse_down(MouseButton::Right),
            scroll: window.get_scroll_wheel().map_or(0.0, |(_, y)| y * self.scroll_sign),
        }
    }
}
