//! Random shapes and motions, and a slow double-precision model of them that shares no code with
//! the engine.

#![allow(dead_code)]

use fastrand::Rng;
use glam::{DVec2, Vec2};
use limpet2d_collision::{Convex, Motion};
use limpet2d_core::math::Pose;

pub fn between(rng: &mut Rng, low: f64, high: f64) -> f64 {
    low + (high - low) * rng.f64()
}

/// Spread evenly over the orders of magnitude.
pub fn magnitude(rng: &mut Rng, low: f64, high: f64) -> f64 {
    between(rng, low.ln(), high.ln()).exp()
}

pub fn heading(rng: &mut Rng) -> DVec2 {
    DVec2::from_angle(between(rng, 0.0, std::f64::consts::TAU))
}

/// A disc, capsule, segment, box or polygon, up to `longest` long and down to a millimetre thick.
pub fn piece(rng: &mut Rng, longest: f64) -> Convex {
    let pose =
        Pose { position: (heading(rng) * rng.f64()).as_vec2(), rotation: heading(rng).as_vec2() };
    let half =
        Vec2::new(magnitude(rng, 0.01, longest / 2.0) as f32, magnitude(rng, 0.0005, 1.0) as f32);
    let ends = [-half.x, half.x].map(|x| pose.apply(Vec2::X * x));
    let rounding = if rng.u8(..4) == 0 { magnitude(rng, 0.001, 0.3) as f32 } else { 0.0 };
    match rng.u8(..5) {
        0 => Convex::disc(pose.position, half.y),
        1 => Convex::capsule(ends[0], ends[1], half.y),
        2 => Convex::capsule(ends[0], ends[1], 0.0),
        3 => Convex::rect(pose, half, rounding),
        _ => {
            let count = rng.u32(3..=8);
            let corner = |i: u32| {
                DVec2::from_angle(
                    (f64::from(i) + rng.f64() * 0.4) * std::f64::consts::TAU / f64::from(count),
                )
            };
            let half = Vec2::new(half.x.min(20.0), half.y.max(0.005));
            let points: Vec<Vec2> =
                (0..count).map(corner).map(|point| pose.apply(point.as_vec2() * half)).collect();
            Convex::polygon(&points, rounding)
        }
    }
}

/// Still, moving, or moving and turning by up to `most_turn`.
pub fn motion(rng: &mut Rng, most_shift: f64, most_turn: f64) -> Motion {
    let start = Pose {
        position: (heading(rng) * between(rng, 0.0, 50.0)).as_vec2(),
        rotation: heading(rng).as_vec2(),
    };
    let style = rng.u8(..3);
    Motion {
        start,
        arm: (heading(rng) * rng.f64()).as_vec2(),
        shift: if style > 0 {
            (heading(rng) * magnitude(rng, 0.001, most_shift)).as_vec2()
        } else {
            Vec2::ZERO
        },
        turn: if style > 1 {
            (magnitude(rng, 0.001, most_turn) * heading(rng).x.signum()) as f32
        } else {
            0.0
        },
    }
}

pub fn to_world(motion: &Motion, time: f64, local: DVec2) -> DVec2 {
    let (arm, turned) = (motion.arm.as_dvec2(), DVec2::from_angle(f64::from(motion.turn) * time));
    let offset = motion.start.rotation.as_dvec2().rotate(local) - arm;
    motion.start.position.as_dvec2() + arm + motion.shift.as_dvec2() * time + turned.rotate(offset)
}

pub fn corners(piece: &Convex, motion: &Motion, time: f64) -> Vec<DVec2> {
    piece.points().iter().map(|point| to_world(motion, time, point.as_dvec2())).collect()
}

fn edges(ring: &[DVec2]) -> impl Iterator<Item = (DVec2, DVec2)> + Clone {
    (0..ring.len()).map(|i| (ring[i], ring[(i + 1) % ring.len()]))
}

/// From `point` to a convex ring of corners, negative inside.
pub fn distance(ring: &[DVec2], point: DVec2) -> f64 {
    let to_edge = |(a, b): (DVec2, DVec2)| {
        let along = ((point - a).dot(b - a) / a.distance_squared(b).max(1e-300)).clamp(0.0, 1.0);
        point.distance(a.lerp(b, along))
    };
    let nearest = edges(ring).map(to_edge).fold(f64::MAX, f64::min);
    let inside = ring.len() > 2 && edges(ring).all(|(a, b)| (b - a).perp_dot(point - a) > 0.0);
    if inside { -nearest } else { nearest }
}

/// Between two convex rings, or 0 if they meet.
pub fn ring_distance(first: &[DVec2], second: &[DVec2]) -> f64 {
    let straddles = |(a, b): (DVec2, DVec2), (c, d): (DVec2, DVec2)| {
        (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) < 0.0
    };
    if edges(first)
        .any(|one| edges(second).any(|other| straddles(one, other) && straddles(other, one)))
    {
        return 0.0;
    }
    let from = |a: &[DVec2], b: &[DVec2]| {
        a.iter().map(|&point| distance(b, point)).fold(f64::MAX, f64::min)
    };
    from(first, second).min(from(second, first)).max(0.0)
}

/// The first time in 0..1 at which `gap` falls to `level`, given that it changes no faster than
/// `rate`. Dips of less than `resolution` may be passed over.
pub fn first_time(gap: impl Fn(f64) -> f64, level: f64, rate: f64, resolution: f64) -> Option<f64> {
    let mut time = 0.0;
    while time <= 1.0 {
        let excess = gap(time) - level;
        if excess <= resolution {
            return Some(time);
        }
        time += excess / rate;
    }
    None
}
