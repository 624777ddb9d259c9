//! Reads the window's keyboard and mouse.

use std::sync::mpsc::{Receiver, Sender, channel};

use minifb::{InputCallback, MouseButton, MouseMode, Window};
use raw_window_handle::{HasWindowHandle, RawWindowHandle};

use crate::play::{Input, Key};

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

    fn set_key_state(&mut self, key: minifb::Key, down: bool) {
        if down && let Some(key) = translate(key) {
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
        self.held = window.get_keys().into_iter().filter_map(translate).collect();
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

fn translate(key: minifb::Key) -> Option<Key> {
    use minifb::Key as Raw;
    Some(match key {
        Raw::Left => Key::Left,
        Raw::Right => Key::Right,
        Raw::Up => Key::Up,
        Raw::Down => Key::Down,
        Raw::Enter => Key::Enter,
        Raw::Escape => Key::Escape,
        Raw::LeftShift | Raw::RightShift => Key::Shift,
        Raw::Space => Key::Char(' '),
        // minifb numbers the digits and then the letters from 0.
        _ => Key::Char(char::from_digit(key as u32, 36)?),
    })
}
