//! Draws a world into pixels.

use limpet2d::DrawOptions;
use limpet2d::hecs::{With, Without};
use limpet2d::prelude::*;

use crate::camera::{Area, Camera};
use crate::canvas::Canvas;
use crate::paint::{Effects, Painter, Tracer};

/// Something that is drawn only on request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Overlay {
    /// Where awake bodies touch, with the normals.
    Contacts,
    /// The boxes of the broad phase.
    Bounds,
    /// The trigger and blast radii of mines that have stuck.
    Radii,
    /// The corners that ropes bend round.
    Pivots,
    /// Sleeping bodies, in grey.
    Sleep,
}

/// A picture of a world, and the camera that takes it.
pub struct Renderer {
    pub(crate) canvas: Canvas,
    pub(crate) camera: Camera,
    pub(crate) effects: Effects,
    overlays: Vec<Overlay>,
    player: Option<Entity>,
}

impl Renderer {
    /// A picture of this many pixels, and at least one each way, that looks at the origin.
    pub fn new(width: u16, height: u16) -> Self {
        let mut canvas = Canvas::default();
        canvas.resize(width.max(1).into(), height.max(1).into());
        let camera = Camera::new(canvas.size());
        Self { canvas, camera, effects: Effects::default(), overlays: Vec::new(), player: None }
    }

    /// Frames everything that is now in `world`.
    pub fn fit(&mut self, world: &World, simulation: &Simulation) {
        self.camera.fit(Area::of_world(world, simulation));
    }

    /// Frames `width` length units of the world, about `center`.
    pub fn look_at(&mut self, center: Vec2, width: f32) {
        self.camera.center = center;
        self.camera.set_scale(self.camera.viewport.size().x / width);
    }

    /// Turns an overlay on or off. All are off at first.
    pub fn show(&mut self, overlay: Overlay, shown: bool) {
        self.overlays.retain(|&other| other != overlay);
        self.overlays.extend(shown.then_some(overlay));
    }

    pub(crate) fn shows(&self, overlay: Overlay) -> bool {
        self.overlays.contains(&overlay)
    }

    /// Chooses a body to draw in white, as the player.
    pub fn highlight(&mut self, body: Option<Entity>) {
        self.player = body;
    }

    /// Takes note of the last step's blasts and hits. Call it once after each step.
    pub fn observe(&mut self, simulation: &Simulation) {
        self.effects.observe(simulation);
    }

    /// Replaces the picture with one of `world` as it is now.
    pub fn draw(&mut self, world: &World, simulation: &Simulation) {
        let mut options = DrawOptions::default();
        options.sag = true;
        options.contacts = self.shows(Overlay::Contacts);
        options.bounds = self.shows(Overlay::Bounds);
        options.pivots = self.shows(Overlay::Pivots);
        let mut painter = Painter {
            show_radii: self.shows(Overlay::Radii),
            show_sleep: self.shows(Overlay::Sleep),
            tracer: Tracer::for_count(self.projectiles_in_view(world)),
            canvas: &mut self.canvas,
            camera: self.camera,
            player: self.player,
            liveries: Vec::new(),
            points: Vec::new(),
        };
        painter.backdrop();
        simulation.draw(world, options, &mut painter);
        self.canvas.draw_specks();
        self.effects.paint(&mut self.canvas, self.camera, simulation.time());
    }

    fn projectiles_in_view(&self, world: &World) -> usize {
        let corners = [Vec2::ZERO, self.canvas.size()].map(|pixel| self.camera.to_world(pixel));
        let view = Area::of(&corners, 0.0);
        let mut shots = world.query::<Without<With<&Transform, &Projectile>, &MineState>>();
        shots.iter().filter(|transform| view.contains(transform.position)).count()
    }

    /// The picture, row by row from the top, as `0xRRGGBB`.
    pub fn pixels(&self) -> &[u32] {
        &self.canvas.pixels
    }
}
