//! Draws a world into pixels, and plays it in a window.
//!
//! ```
//! use limpet2d::prelude::*;
//! use limpet2d_viewer::Renderer;
//!
//! let (mut world, mut simulation) = (World::new(), Simulation::default());
//! world.spawn((Transform::at(0.0, 2.0), RigidBody::dynamic(), Collider::circle(0.5)));
//!
//! let mut renderer = Renderer::new(320, 180);
//! renderer.fit(&world, &simulation);
//! simulation.step(&mut world);
//! renderer.observe(&simulation);
//! renderer.draw(&world, &simulation);
//! assert!(renderer.png()?.starts_with(b"\x89PNG"));
//! # Ok::<(), std::io::Error>(())
//! ```

mod camera;
mod canvas;
mod encode;
mod paint;
mod palette;
mod parallel;
mod play;
mod renderer;

pub use encode::Gif;
pub use play::{Controls, Game, Pen};
#[doc(hidden)]
pub use play::{Input, Key, Screen};
#[cfg(not(target_family = "wasm"))]
pub use play::{Playground, WindowError};
pub use renderer::{Overlay, Renderer};
