//! Scenes that are made by code.

mod battle;
mod elements;
pub mod hills;
mod minefield;
mod range;
mod rigging;
mod ropes;
mod set;
mod stacks;
mod swarm;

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
    &[
        BuiltIn {
            name: "battle",
            summary: "Two teams trade thousands of mines and projectiles among swinging ropes, for ever",
            build: battle::build,
        },
        BuiltIn {
            name: "minefield",
            summary: "Boulders and a pendulum set off sticky mines and chains of blasts",
            build: minefield::build,
        },
        BuiltIn {
            name: "range",
            summary: "Fast shots at thin, spinning and hanging targets: ricochet, pierce and stick",
            build: range::build,
        },
        BuiltIn {
            name: "ropes",
            summary: "A course for the grappling hook, with pulleys and ropes that wrap",
            build: ropes::build,
        },
        BuiltIn {
            name: "stacks",
            summary: "Stacks, a bridge, a car and every kind of joint",
            build: stacks::build,
        },
        BuiltIn {
            name: "swarm",
            summary: "100,000 projectiles ricochet round an arena",
            build: swarm::build,
        },
        BuiltIn {
            name: "rigging",
            summary: "A capstan, a pulley, a yo-yo, bungees and ropes to shoot, coloured by their tension",
            build: rigging::build,
        },
        BuiltIn {
            name: "elements",
            summary: "A belt, a pool, an updraught, grenades, timed mines and a spiral of shots",
            build: elements::build,
        },
        BuiltIn {
            name: "hills",
            summary: "A game: rockets, grenades, mines and a ninja rope against three bots, on ground that can be dug",
            build: hills::build,
        },
    ]
}

#[cfg(test)]
mod tests;
