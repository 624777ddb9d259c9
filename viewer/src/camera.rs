//! Maps the world to pixels, and finds what there is to look at.

use limpet2d::prelude::*;
use limpet2d::{Draw, DrawOptions, DrawnShape};

/// The fewest and most pixels to a length unit.
const SCALES: (f32, f32) = (1e-7, 1e6);

/// A rectangle of the world or of the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    pub min: Vec2,
    pub max: Vec2,
}

impl Area {
    const EMPTY: Self = Self { min: Vec2::INFINITY, max: Vec2::NEG_INFINITY };

    #[inline]
    pub fn around(center: Vec2, reach: Vec2) -> Self {
        Self { min: center - reach, max: center + reach }
    }

    /// What holds everything within `margin` of `points`.
    #[inline]
    pub fn of(points: &[Vec2], margin: f32) -> Self {
        points.iter().fold(Self::EMPTY, |area, &point| area.with(point, margin))
    }

    #[inline]
    fn with(self, point: Vec2, margin: f32) -> Self {
        Self { min: self.min.min(point - margin), max: self.max.max(point + margin) }
    }

    pub fn center(self) -> Vec2 {
        self.min.midpoint(self.max)
    }

    pub fn size(self) -> Vec2 {
        self.max - self.min
    }

    pub fn contains(self, point: Vec2) -> bool {
        point.cmpge(self.min).all() && point.cmplt(self.max).all()
    }

    /// What holds everything in a world, and is at least 4 m each way.
    pub fn of_world(world: &World, simulation: &Simulation) -> Self {
        let mut extent = Extent(Self::EMPTY);
        simulation.draw(world, DrawOptions::default(), &mut extent);
        for emitter in world.query::<&Emitter>().iter().filter(|gun| gun.muzzle.entity.is_none()) {
            extent.add(&[emitter.muzzle.point], 0.0);
        }
        let center = if extent.0 == Self::EMPTY { Vec2::ZERO } else { extent.0.center() };
        let least = Vec2::splat(4.0 * simulation.settings().length_unit);
        Self::around(center, extent.0.size().max(least) * 0.5)
    }
}

struct Extent(Area);

impl Extent {
    fn add(&mut self, points: &[Vec2], margin: f32) {
        for &point in points.iter().filter(|&&point| (point + margin).is_finite()) {
            self.0 = self.0.with(point, margin);
        }
    }
}

impl Draw for Extent {
    fn shape(&mut self, shape: &DrawnShape) {
        self.add(shape.points, shape.radius);
    }

    fn projectile(&mut self, _: Entity, projectile: &Projectile, position: Vec2, _: Vec2) {
        self.add(&[position], projectile.radius);
    }

    fn mine(&mut self, _: Entity, _: &MineState, position: Vec2, radius: f32) {
        self.add(&[position], radius);
    }

    fn rope(&mut self, _: Entity, _: &RopeAnchors, path: &[Vec2]) {
        self.add(path, 0.0);
    }

    fn joint(&mut self, _: Entity, _: &Joint, anchors: [Vec2; 2]) {
        self.add(&anchors, 0.0);
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Camera {
    /// The point of the world in the middle of the viewport.
    pub center: Vec2,
    /// Pixels to a length unit.
    pub scale: f32,
    /// The pixels that no panel covers.
    pub viewport: Area,
}

impl Camera {
    pub fn new(size: Vec2) -> Self {
        Self { center: Vec2::ZERO, scale: 20.0, viewport: Area { min: Vec2::ZERO, max: size } }
    }

    #[inline]
    pub fn vector_to_screen(&self, vector: Vec2) -> Vec2 {
        vector * vec2(self.scale, -self.scale)
    }

    #[inline]
    pub fn to_screen(self, point: Vec2) -> Vec2 {
        self.viewport.center() + self.vector_to_screen(point - self.center)
    }

    pub fn to_world(self, pixel: Vec2) -> Vec2 {
        self.center + (pixel - self.viewport.center()) / vec2(self.scale, -self.scale)
    }

    pub fn set_scale(&mut self, scale: f32) {
        self.scale = scale.max(SCALES.0).min(SCALES.1);
    }

    pub fn fit(&mut self, area: Area) {
        self.center = area.center();
        self.set_scale((self.viewport.size() / area.size()).min_element() * 0.97);
    }

    /// Moves the picture by `pixels`.
    pub fn pan(&mut self, pixels: Vec2) {
        self.center = self.to_world(self.viewport.center() - pixels);
    }

    /// Magnifies the picture, leaving what is at `pixel` where it is.
    pub fn zoom(&mut self, pixel: Vec2, factor: f32) {
        let held = self.to_world(pixel);
        self.set_scale(self.scale * factor);
        self.center += held - self.to_world(pixel);
    }

    /// Goes `share` of the way to having `point` in the middle half of the viewport.
    pub fn follow(&mut self, point: Vec2, share: f32) {
        let (offset, slack) = (point - self.center, self.viewport.size() * 0.25 / self.scale);
        if offset.is_finite() {
            self.center += (offset - offset.clamp(-slack, slack)) * share;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zooming_holds_the_point_under_the_cursor() {
        let mut camera = Camera::new(vec2(800.0, 600.0));
        let cursor = vec2(650.0, 120.0);
        let held = camera.to_world(cursor);
        assert_eq!(held, vec2(12.5, 9.0));
        camera.zoom(cursor, 3.0);
        assert_eq!(camera.scale, 60.0);
        assert!(camera.to_screen(held).distance(cursor) < 1e-3);
        camera.pan(vec2(10.0, 20.0));
        assert!(camera.to_screen(held).distance(vec2(660.0, 140.0)) < 1e-3);
    }
}
