//! Casts against the bodies that one search of the engine's tree found.

use limpet2d_benches::{Outline, Plan, Shot};

use crate::engine::{Aabb, BoundingVolume, Engine, NO_SHOTS, Pose, Vec2, crosses, pace_of};

/// Metres. From nearer than this, the engines' casts are unreliable, so it counts as a touch.
const CONTACT: f32 = 0.002;

/// A body where it is now. Those that shots, blasts and ropes meet have one centred shape.
pub struct Surface {
    pub body: usize,
    pub outline: Outline,
    pub pose: Pose,
}

pub struct Touch {
    pub body: usize,
    /// Seconds until it.
    pub time: f32,
    /// Out of the body.
    pub normal: Vec2,
}

impl Surface {
    pub fn of(body: usize, engine: &impl Engine, plan: &Plan) -> Self {
        Self { body, outline: plan.bodies[body].parts[0].outline, pose: engine.pose(body) }
    }

    pub fn half_size(&self) -> Vec2 {
        match self.outline {
            Outline::Disc(radius) => Vec2::splat(radius),
            Outline::Rect(size) => size / 2.0,
            Outline::Capsule { .. } | Outline::Polygon { .. } => unreachable!("{NO_SHOTS}"),
        }
    }

    /// How far `point` is outside it, and the way out.
    pub fn distance(&self, point: Vec2) -> (f32, Vec2) {
        let local = self.pose.inverse_transform_point(point);
        let beyond = local.abs() - self.half_size();
        let (distance, way) = match self.outline {
            Outline::Disc(radius) => (local.length() - radius, local.abs()),
            _ if beyond.min_element() > 0.0 => (beyond.length(), beyond),
            _ if beyond.x > beyond.y => (beyond.x, Vec2::X),
            _ => (beyond.y, Vec2::Y),
        };
        (distance, self.pose.transform_vector(way.normalize_or(Vec2::X).copysign(local)))
    }

    fn touch<E: Engine>(&self, shot: &Shot, radius: f32, within: f32) -> Option<Touch> {
        let from = self.pose.inverse_transform_point(shot.position);
        let travel = self.pose.inverse_transform_vector(shot.velocity * within);
        if !crosses(self.half_size() + radius, from, pace_of(travel)) {
            return None;
        }
        let clear = self.distance(shot.position).0 > radius + CONTACT;
        let time = if clear { E::cast(self.outline, from, travel, radius)? * within } else { 0.0 };
        let normal = self.distance(shot.position + shot.velocity * time).1;
        (normal.dot(shot.velocity) < 0.0).then_some(Touch { body: self.body, time, normal })
    }
}

pub fn path_of(shot: &Shot, radius: f32, time: f32) -> Aabb {
    let end = shot.position + shot.velocity * time;
    Aabb::new(shot.position.min(end), shot.position.max(end)).loosened(radius)
}

#[derive(Default)]
pub struct Nearby(Vec<Surface>);

impl Nearby {
    pub fn search(&mut self, bounds: Aabb, engine: &impl Engine, plan: &Plan) -> &Self {
        self.0.clear();
        engine.near(bounds, |body| self.0.push(Surface::of(body, engine, plan)));
        self
    }

    pub fn iter(&self) -> impl Iterator<Item = &Surface> {
        self.0.iter()
    }

    /// The first touch within some seconds, leaving out the body that the shot has just left.
    pub fn first<E: Engine>(
        &self,
        shot: &Shot,
        radius: f32,
        within: f32,
        left: Option<usize>,
    ) -> Option<Touch> {
        self.iter().filter(|surface| Some(surface.body) != left).fold(None, |first, surface| {
            let within = first.as_ref().map_or(within, |first: &Touch| first.time);
            surface.touch::<E>(shot, radius, within).or(first)
        })
    }
}
