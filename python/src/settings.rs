//! What can be changed in a scene that has been made, besides its things.

use limpet2d::Emitter;
use limpet2d_binding::Result;
use limpet2d_scene::Scene;
use serde::Deserialize;

/// Keys of the scene format's `world`. One that is missing stays as it is.
#[derive(Deserialize)]
pub struct Changes {
    gravity: Option<[f32; 2]>,
    hz: Option<f32>,
    substeps: Option<u32>,
    sleep: Option<bool>,
    max_speed: Option<f32>,
}

impl Changes {
    pub fn apply(self, scene: &mut Scene) -> Result<()> {
        let mut settings = scene.simulation.settings();
        settings.gravity = self.gravity.map_or(settings.gravity, Into::into);
        settings.hz = self.hz.unwrap_or(settings.hz);
        settings.substeps = self.substeps.unwrap_or(settings.substeps);
        settings.sleep = self.sleep.unwrap_or(settings.sleep);
        settings.max_speed = self.max_speed.unwrap_or(settings.max_speed);
        Ok(scene.simulation.set_settings(settings)?)
    }
}

pub fn add_to_seeds(scene: &mut Scene, offset: u64) {
    for emitter in scene.world.query_mut::<&mut Emitter>() {
        emitter.seed = emitter.seed.wrapping_add(offset);
    }
}
