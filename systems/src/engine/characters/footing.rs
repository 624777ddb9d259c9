//! Finds ground to step up or down to. Characters and `move_and_slide` share it.

use glam::Vec2;
use limpet2d_collision::Convex;
use limpet2d_core::math::Pose;

/// Where a cast first meets something.
#[derive(Clone, Copy, Debug)]
pub struct Meeting<T> {
    pub distance: f32,
    pub point: Vec2,
    /// Out of the surface.
    pub normal: Vec2,
    pub what: T,
}

/// The surroundings of a shape, which stands at some starting place.
pub trait Surroundings {
    type What: Copy;

    /// The shape, from `shift` off that place, along a unit vector.
    fn cast(&self, shift: Vec2, way: Vec2, length: f32) -> Option<Meeting<Self::What>>;

    /// A ray. One that starts inside something meets that at no distance.
    fn ray(&self, from: Vec2, way: Vec2, length: f32) -> Option<Meeting<Self::What>>;
}

/// What a shape can walk on.
#[derive(Clone, Copy, Debug)]
pub struct Gait {
    pub up: Vec2,
    /// The cosine of the steepest slope.
    pub min_rise: f32,
    pub step_height: f32,
    /// The lowest level of the shape, under its middle, at the starting place.
    pub sole: Vec2,
    pub half_width: f32,
    /// How far beside an edge its faces are looked for: 2 cm.
    pub margin: f32,
}

/// A place to stand.
#[derive(Clone, Copy, Debug)]
pub struct Foothold<T> {
    /// The way there from the starting place.
    pub shift: Vec2,
    /// Its normal is that of the tread.
    pub ground: Meeting<T>,
    /// A round foot meets the edge of the tread at a slant.
    pub perched: bool,
}

impl Gait {
    /// That of a shape of these `pieces` at `pose`.
    pub fn new<'a>(
        (pieces, pose): (impl Iterator<Item = &'a Convex> + Clone, Pose),
        up: Vec2,
        [min_rise, step_height, margin]: [f32; 3],
    ) -> Self {
        let reach = |way: Vec2| {
            pieces
                .clone()
                .map(|piece| piece.support(pose.rotation, way))
                .reduce(f32::max)
                .unwrap_or(0.0)
        };
        let [down, left, right] = [-up, up.perp(), -up.perp()].map(reach);
        let sole = pose.position - up * down + up.perp() * ((left - right) / 2.0);
        Self { up, min_rise, step_height, sole, half_width: left.midpoint(right), margin }
    }

    pub fn is_walkable(&self, normal: Vec2) -> bool {
        normal.dot(self.up) >= self.min_rise
    }

    /// The ground within `depth` under the shape, when that is `shift` off its place.
    pub fn descend<S: Surroundings>(
        &self,
        around: &S,
        shift: Vec2,
        depth: f32,
    ) -> Option<Foothold<S::What>> {
        let hit =
            around.cast(shift, -self.up, depth).filter(|hit| hit.normal.dot(self.up) > 0.02)?;
        let (shift, outwards) = (
            shift - self.up * hit.distance,
            hit.normal.reject_from_normalized(self.up).normalize_or_zero(),
        );
        let face = |from: Vec2, length: f32| {
            around
                .ray(from, -self.up, length)
                .filter(|face| face.distance > 0.0 && self.is_walkable(face.normal))
        };
        if hit.normal.dot(self.up) > self.min_rise.max(0.9999) {
            return Some(Foothold { shift, ground: hit, perched: false });
        }

        // An edge is a step only if there is ground below it, and the brink of a drop if not.
        let (margin, sole) = (self.margin, self.sole + shift);
        let below =
            face(hit.point + (outwards + self.up * 2.0) * margin, self.step_height + 2.25 * margin)
                .or_else(|| face(sole + self.up * margin, self.step_height + margin))?;
        let tread =
            face(hit.point + (self.up * 2.0 - outwards) * margin, 4.0 * margin).or_else(|| {
                // A low bank is climbed as a step is, however steep.
                let level = (below.point - sole).dot(self.up) + self.step_height + 0.25 * margin;
                face(
                    sole - outwards * (self.half_width + margin) + self.up * level,
                    self.step_height,
                )
            });
        let normal = tread
            .map(|tread| tread.normal)
            .or(self.is_walkable(hit.normal).then_some(hit.normal))?;
        Some(Foothold {
            shift,
            ground: Meeting { normal, ..hit },
            perched: normal.dot(hit.normal) < 0.999,
        })
    }

    /// Goes up, on by `forward`, and down, from ground that has `point` and `normal`.
    pub fn climb<S: Surroundings>(
        &self,
        around: &S,
        forward: Vec2,
        [point, normal]: [Vec2; 2],
    ) -> Option<Foothold<S::What>> {
        let (height, length) = (self.step_height + 0.25 * self.margin, forward.length());
        let lift =
            around.cast(Vec2::ZERO, self.up, height).map_or(height, |ceiling| ceiling.distance);
        let gone = around
            .cast(self.up * lift, forward / length, length)
            .map_or(length, |wall| wall.distance);
        let foothold = self.descend(
            around,
            self.up * lift + forward * (gone / length),
            lift + self.step_height,
        );
        foothold.filter(|foothold| {
            gone > 0.25 * length && (foothold.ground.point - point).dot(normal) <= height
        })
    }
}
