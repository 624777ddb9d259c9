//! The shapes of every body, to draw.

use js_sys::{Array, Float32Array};
use limpet2d::{Draw, DrawOptions, DrawnShape};
use limpet2d_binding::id;
use limpet2d_scene::Scene;
use wasm_bindgen::JsValue;

struct Outlines(Array);

impl Draw for Outlines {
    fn shape(&mut self, drawn: &DrawnShape) {
        let points = Vec::from_iter(drawn.points.iter().flat_map(|point| point.to_array()));
        let fields: [JsValue; 6] = [
            id(drawn.entity).into(),
            Float32Array::from(&points[..]).into(),
            drawn.radius.into(),
            drawn.closed.into(),
            drawn.shape.sensor.into(),
            drawn.shape.tag.into(),
        ];
        self.0.push(&Array::from_iter(fields));
    }
}

/// A `[body, points, radius, closed, sensor, tag]` for each.
pub fn outlines(scene: &Scene) -> Array {
    let mut outlines = Outlines(Array::new());
    scene.simulation.draw(&scene.world, DrawOptions::default(), &mut outlines);
    outlines.0
}
