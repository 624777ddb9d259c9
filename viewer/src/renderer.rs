//! Draws a world into pixels.

use limpet2d::DrawOptions;
use limpet2d::hecs::Without;
use limpet2d::prelude::*;

use crate::camera::{Area, Camera};
use crate::canvas::Canvas;
use crate::paint::{CROWD, Effects, Flock, Liveries, Painter, TRAILS};
use crate::parallel;

/// Projectiles to a thread's task.
const BATCH: u32 = 8192;

type Shots<'a> = Without<(&'a Transform, &'a Projectile), &'a MineState>;

/// A piece of a frame that one thread does.
enum Task<'a, B> {
    /// Everything but a crowd of projectiles.
    Paint(Painter<'a>),
    Gather(B, &'a mut Flock),
}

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
    flocks: Vec<Flock>,
    overlays: Vec<Overlay>,
    player: Option<Entity>,
}

impl Renderer {
    /// A picture of this many pixels, and at least one each way, that looks at the origin.
    pub fn new(width: u16, height: u16) -> Self {
        let mut canvas = Canvas::default();
        canvas.resize(width.max(1).into(), height.max(1).into());
        let camera = Camera::new(canvas.size());
        Self {
            canvas,
            camera,
            effects: Effects::default(),
            flocks: Vec::new(),
            overlays: Vec::new(),
            player: None,
        }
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

    /// Replaces the picture with one of `world` as it is now. A crowd of projectiles is drawn on the
    /// simulation's threads, and the picture is the same with any number.
    pub fn draw(&mut self, world: &World, simulation: &Simulation) {
        let mut options = DrawOptions::default();
        options.sag = true;
        options.contacts = self.shows(Overlay::Contacts);
        options.bounds = self.shows(Overlay::Bounds);
        options.pivots = self.shows(Overlay::Pivots);
        let (in_view, liveries) = (self.projectiles_in_view(world), &Liveries::of(world));
        let mut shots = world.query::<Shots>();
        let batches = Vec::from_iter(shots.iter_batched(BATCH).take_while(|_| in_view == CROWD));
        self.flocks.resize_with(batches.len(), Flock::default);
        self.flocks
            .iter_mut()
            .for_each(|flock| flock.specks.reset(self.canvas.width, self.canvas.height));
        let painter = Painter {
            show_radii: self.shows(Overlay::Radii),
            show_sleep: self.shows(Overlay::Sleep),
            trail: (in_view < CROWD).then(|| TRAILS / in_view.max(1) as f32),
            canvas: &mut self.canvas,
            camera: self.camera,
            player: self.player,
            liveries,
            points: Vec::new(),
        };
        let gathering = batches
            .into_iter()
            .zip(&mut self.flocks)
            .map(|(batch, flock)| Task::Gather(batch, flock));
        let tasks = [Task::Paint(painter)].into_iter().chain(gathering).collect();
        parallel::each(simulation.threads(), tasks, |task| match task {
            Task::Paint(mut painter) => {
                painter.backdrop();
                simulation.draw(world, options, &mut painter);
            }
            Task::Gather(batch, flock) => flock.gather(batch, self.camera, liveries),
        });
        self.flocks.iter_mut().for_each(|flock| flock.draw_discs(&mut self.canvas));
        let specks = Vec::from_iter(self.flocks.iter().map(|flock| &flock.specks));
        self.canvas.draw_specks(&specks, simulation.threads());
        self.effects.paint(&mut self.canvas, self.camera, simulation.time());
    }

    /// It stops counting at a [`CROWD`].
    fn projectiles_in_view(&self, world: &World) -> usize {
        let corners = [Vec2::ZERO, self.canvas.size()].map(|pixel| self.camera.to_world(pixel));
        let view = Area::of(&corners, 0.0);
        let mut shots = world.query::<Shots>();
        shots.iter().filter(|(transform, _)| view.contains(transform.position)).take(CROWD).count()
    }

    /// The picture, row by row from the top, as `0xRRGGBB`.
    pub fn pixels(&self) -> &[u32] {
        &self.canvas.pixels
    }
}
