//! Scenes that are made by code.

use crate::Scene;

/// A scene that needs no file.
#[derive(Clone, Copy, Debug)]
pub struct BuiltIn {
    name: &'static str,
    summary: &'static str,
    build: fn() -> Scene,
}

impl BuiltIn {
    /// What the program calls it.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// One line on what it shows.
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    /// Makes it, the same each time.
    pub fn build(&self) -> Scene {
        (self.build)()
    }
}

/// All of them, the battle first.
pub fn built_in_scenes() -> &'static [BuiltIn] {
    &[]
}
