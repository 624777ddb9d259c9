//! Ropes among moving bodies.

use std::f32::consts::TAU;

use limpet2d::prelude::*;
use limpet2d_benches::{Plan, Session};

use crate::record::{percentile, threads, timed};
use crate::row::Row;
use crate::row::Target::AtMost;

/// Metres from one thing to the next as they start.
const PITCH: f32 = 2.5;

/// Every fifth thing in a closed square is a weight on 8 m of rope. All set out at 6 m/s, with no gravity.
pub fn measure(scale: f32) -> Row {
    let (side, mut rng) = ((50.0 * scale.sqrt()).max(3.0) as usize, fastrand::Rng::with_seed(1));
    let mut session = Session::new(&Plan::default(), &threads(2));
    let corners = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0), (0.0, 0.0)];
    let walls = Shape::chain(corners.map(|corner| Vec2::from(corner) * PITCH * side as f32));
    session.world.spawn((Transform::default(), RigidBody::fixed(), Collider::from(walls)));
    let mut ropes = Vec::new();
    for index in 0..side * side {
        let at = (vec2((index % side) as f32, (index / side) as f32) + 0.5) * PITCH;
        let body = RigidBody::dynamic().with_velocity(Vec2::from_angle(TAU * rng.f32()) * 6.0);
        let shape = if index % 2 == 0 { Shape::circle(0.3) } else { Shape::rect(0.6, 0.4) };
        let thing = session.world.spawn((
            Transform::new(at, 0.0),
            body,
            Collider::from(shape.with_restitution(0.9)),
        ));
        if index % 5 == 0 {
            ropes.push(
                session.world.spawn((RopeAnchors::hook(at + Vec2::X, thing).with_length(8.0),)),
            );
        }
    }
    (0..120).for_each(|_| session.step());
    let times = Vec::from_iter((0..480).map(|_| timed(|| session.step()).0));
    let bends: usize = ropes
        .iter()
        .map(|&rope| session.simulation.rope_tensions(rope).len().saturating_sub(1))
        .sum();
    let what = format!("p99 against the median, {} ropes with {bends} pivots", ropes.len());
    Row::ratio(what, AtMost(3.0), percentile(&times, 99), percentile(&times, 50))
}
