//! A scene as a PNG file.

use limpet2d_binding::{Error, Result};
use limpet2d_scene::Scene;
use limpet2d_viewer::Renderer;

/// The middle of what is shown, and its width.
pub type View = ([f32; 2], f32);

pub fn png(scene: &Scene, [width, height]: [u16; 2], view: Option<View>) -> Result<Vec<u8>> {
    let mut renderer = Renderer::new(width, height);
    match view {
        Some((center, width)) => renderer.look_at(center.into(), width),
        None => renderer.fit(&scene.world, &scene.simulation),
    }
    renderer.observe(&scene.simulation);
    renderer.draw(&scene.world, &scene.simulation);
    renderer.png().map_err(|error| Error::Argument(error.to_string()))
}
