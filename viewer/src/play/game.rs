//! Lets a program take over the playground's input, and draw in it.

use limpet2d::prelude::*;
use limpet2d_scene::Scene;

use super::input::{Input, Key};
use crate::camera::Camera;
use crate::canvas::{Canvas, Font, LINE_HEIGHT};
use crate::palette::Style;

/// A game in a [`Playground`](super::Playground). It takes the place of the viewer's own player.
///
/// Keep its state in the world, in registered components, so that rewinding and restarting reach it.
#[allow(unused_variables)]
pub trait Game {
    /// Called before each step.
    fn control(&mut self, scene: &mut Scene, controls: &Controls) {}

    /// Called in each frame, once the world has been drawn.
    fn draw(&mut self, scene: &Scene, pen: &mut Pen) {}

    /// Each of its keys and what that does, to list under the picture.
    fn help(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }
}

/// The keyboard and the mouse, for one step. A key is a lower-case letter, a digit or a space.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Controls {
    /// Where the cursor is in the world.
    pub cursor: Vec2,
    /// Whether the left button is down, and is not dragging a body.
    pub left: bool,
    /// Whether the right button is down.
    pub right: bool,
    held: Vec<char>,
    presses: Vec<char>,
}

/// Draws over the world. Points are in the world, and colours are `0xRRGGBB`.
pub struct Pen<'a> {
    canvas: &'a mut Canvas,
    camera: Camera,
    notes: f32,
}

fn letter(key: Key) -> Option<char> {
    if let Key::Char(letter) = key { Some(letter) } else { None }
}

impl Controls {
    /// Whether a key is down, or has been since the last step.
    pub fn down(&self, key: char) -> bool {
        self.held.contains(&key) || self.pressed(key)
    }

    /// Whether a key has gone down since the last step.
    pub fn pressed(&self, key: char) -> bool {
        self.presses.contains(&key)
    }

    /// -1, 0 or 1.
    pub fn axis(&self, negative: char, positive: char) -> f32 {
        f32::from(self.down(positive)) - f32::from(self.down(negative))
    }

    pub(super) fn update(&mut self, input: &Input, cursor: Vec2, dragging: bool) {
        (self.cursor, self.left, self.right) = (cursor, input.left && !dragging, input.right);
        self.held = input.held.iter().copied().filter_map(letter).collect();
        self.presses.extend(input.presses.iter().copied().filter_map(letter));
    }

    /// Once a step has had them.
    pub(super) fn forget_presses(&mut self) {
        self.presses.clear();
    }
}

impl<'a> Pen<'a> {
    pub(super) fn new(canvas: &'a mut Canvas, camera: Camera) -> Self {
        Self { canvas, camera, notes: 0.0 }
    }

    /// A line that is so many pixels wide.
    pub fn line(&mut self, from: Vec2, to: Vec2, pixels: f32, color: u32) {
        self.canvas.line(
            self.camera.to_screen(from),
            self.camera.to_screen(to),
            pixels,
            color,
            [1.0; 2],
        );
    }

    /// A disc, whose radius is in the world's units.
    pub fn disc(&mut self, center: Vec2, radius: f32, color: u32) {
        self.canvas.disc(
            self.camera.to_screen(center),
            radius * self.camera.scale,
            Style::flat(color),
            1.0,
        );
    }

    /// Text, centred above a point.
    pub fn label(&mut self, at: Vec2, text: &str, color: u32) {
        let corner = self.camera.to_screen(at) - vec2(Font::Bold.measure(text) / 2.0, LINE_HEIGHT);
        self.canvas.text(corner, text, Font::Bold, color);
    }

    /// The next line of text in the picture's top left corner.
    pub fn note(&mut self, text: &str, color: u32) {
        self.canvas.text(
            self.camera.viewport.min + vec2(12.0, 8.0 + self.notes * LINE_HEIGHT),
            text,
            Font::Bold,
            color,
        );
        self.notes += 1.0;
    }
}
