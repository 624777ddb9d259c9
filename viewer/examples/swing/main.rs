//! The game of the tutorial, whose blocks of Rust are `game.rs`.

include!("game.rs");
