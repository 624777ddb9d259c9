//! A rope is a stack of pivots at static corners, with a distance joint on its last span.

use limpet2d_benches::Plan;
use rayon::prelude::*;

use super::surface::Surface;
use crate::engine::{Engine, Vec2, corners};

/// Metres between a pivot and its corner, so that a ray from it starts outside the peg.
const CLEARANCE: f32 = 0.002;
const SHORTEST_SPAN: f32 = 0.01;
const MAX_WRAPS_PER_STEP: usize = 4;

#[derive(Clone, Copy)]
struct Pivot {
    point: Vec2,
    /// How much rope lies beyond it.
    remaining: f32,
    /// Positive if the rope turns left at it.
    side: f32,
}

pub struct Rope {
    body: usize,
    /// Where the body was a step ago.
    trail: Vec2,
    last: Pivot,
    earlier: Vec<Pivot>,
}

pub fn lay(plan: &Plan) -> Vec<Rope> {
    let ropes = plan.ropes.iter().map(|rope| {
        let trail = plan.bodies[rope.body].position;
        let last = Pivot { point: rope.hook, remaining: rope.hook.distance(trail), side: 0.0 };
        Rope { body: rope.body, trail, last, earlier: Vec::new() }
    });
    ropes.collect()
}

/// Returns how many pivots were added.
pub fn wrap(ropes: &mut [Rope], engine: &mut impl Engine, plan: &Plan) -> usize {
    let changed: Vec<_> = (ropes.par_iter_mut().enumerate().with_min_len(128))
        .filter_map(|(index, rope)| {
            let before = rope.last.point;
            let wraps = rope.follow(engine, plan);
            (wraps > 0 || rope.last.point != before).then_some((index, rope.last, wraps))
        })
        .collect();
    for &(index, pivot, _) in &changed {
        engine.rehang(index, pivot.point, pivot.remaining.max(SHORTEST_SPAN));
    }
    changed.iter().map(|(_, _, wraps)| wraps).sum()
}

impl Rope {
    fn follow(&mut self, engine: &impl Engine, plan: &Plan) -> usize {
        let end = engine.pose(self.body).translation;
        let has_straightened = |before: Vec2, Pivot { point, side, .. }| {
            (point - before).perp_dot(end - point) * side < 0.0
        };
        while let Some(pivot) =
            self.earlier.pop_if(|pivot| has_straightened(pivot.point, self.last))
        {
            self.last = pivot;
        }
        let kept = self.earlier.len();
        for _ in 0..MAX_WRAPS_PER_STEP {
            let Some(peg) = engine.obstacle(self.last.point, end) else { break };
            let pivot = self.first_corner(&Surface::of(peg, engine, plan));
            self.earlier.push(std::mem::replace(&mut self.last, pivot));
        }
        self.trail = end;
        self.earlier.len() - kept
    }

    /// The corner of `peg` that the last span reached first as it swung.
    fn first_corner(&self, peg: &Surface) -> Pivot {
        let from = self.last.point;
        let middle = peg.pose.translation - from;
        let side = (self.trail - from).perp_dot(middle).signum();
        let lateness = |corner: Vec2| match corner - from {
            Vec2::ZERO => f32::INFINITY,
            way => middle.angle_to(way) * side,
        };
        let points =
            corners(peg.half_size() + CLEARANCE).map(|corner| peg.pose.transform_point(corner));
        let point =
            points.into_iter().fold(from, |a, b| if lateness(b) < lateness(a) { b } else { a });
        Pivot { point, remaining: self.last.remaining - point.distance(from), side }
    }
}
