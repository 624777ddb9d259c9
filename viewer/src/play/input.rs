//! The keyboard and the mouse, as of one frame.

#![allow(missing_docs, reason = "it is public only for the web playground")]

use limpet2d::prelude::*;

/// A key that means something to the viewer or to a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    /// A lower-case letter, a digit or a space.
    Char(char),
    Left,
    Right,
    Up,
    Down,
    Enter,
    Escape,
    Shift,
}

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
