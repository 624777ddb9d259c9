//! What the game needs from a peer. Bodies and ropes go by their index in the plan.

use limpet2d_benches::{Outline, Plan};
pub use rapier2d::math::{Pose, Vector as Vec2};
pub use rapier2d::parry::bounding_volume::{Aabb, BoundingVolume};

pub const DT: f32 = 1.0 / 60.0;
pub const SUBSTEPS: u8 = 4;
pub const NO_SHOTS: &str = "workloads with shots or ropes have only discs and rectangles";

pub trait Engine: Sync {
    /// Builds the bodies, hinges and rope joints for the current rayon pool's number of threads,
    /// and takes a step of no length, so that no timed step builds trees or first contacts.
    fn load(plan: &Plan) -> Self;
    fn step(&mut self);
    fn pose(&self, body: usize) -> Pose;
    fn velocity_at(&self, body: usize, point: Vec2) -> Vec2;
    fn push(&mut self, body: usize, impulse: Vec2, point: Vec2);
    /// Moves the fixed end of a rope's joint.
    fn rehang(&mut self, rope: usize, pivot: Vec2, length: f32);
    /// Visits the bodies that the broad phase has in `bounds`.
    fn near<F: FnMut(usize)>(&self, bounds: Aabb, visit: F);
    /// The first static body on a line.
    fn obstacle(&self, from: Vec2, to: Vec2) -> Option<usize>;
    /// The share of `travel` at which a disc meets an outline, in the outline's frame.
    fn cast(outline: Outline, from: Vec2, travel: Vec2, radius: f32) -> Option<f32>;
}

/// Counter-clockwise.
pub fn corners(half: Vec2) -> [Vec2; 4] {
    [-half, Vec2::new(half.x, -half.y), half, Vec2::new(-half.x, half.y)]
}

/// Whether a line meets a box round the origin. `pace` is the reciprocal of its travel.
pub fn crosses(half: Vec2, from: Vec2, pace: Vec2) -> bool {
    let (middle, spread) = (-from * pace, half * pace.abs());
    (middle - spread).max_element().max(0.0) <= (middle + spread).min_element().min(1.0)
}

pub fn pace_of(travel: Vec2) -> Vec2 {
    travel.abs().max(Vec2::splat(1e-12)).copysign(travel).recip()
}
