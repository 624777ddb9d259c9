//! Scene files, Tiled maps and built-in scenes for Limpet2D.
//!
//! ```
//! use limpet2d_scene::Scene;
//!
//! let text = r#"{"bodies": [{"name": "ball", "position": [0, 5], "shapes": [{"circle": 0.5}]}]}"#;
//! let mut scene = Scene::from_json(text)?;
//! scene.step();
//! let ball = scene.entity("ball").unwrap();
//! assert!(scene.world.get::<&limpet2d::Transform>(ball).unwrap().position.y < 5.0);
//! # Ok::<(), limpet2d_scene::SceneError>(())
//! ```

mod build;
mod builtin;
mod error;
mod format;
mod level;
mod locate;
mod parse;
mod scene;
mod script;
mod text;
mod warnings;

#[doc(hidden)]
pub use builtin::hills;
pub use builtin::{BuiltIn, built_in_scenes};
pub use error::SceneError;
pub use level::MapOptions;
pub use scene::Scene;
