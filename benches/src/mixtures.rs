//! The workloads of mixed shapes, and those that are laid out as a game's level is.

use fastrand::Rng;
use glam::{Vec2, vec2};

use crate::arena::between;
use crate::{Body, Hinge, Kind, Outline, Plan};

/// Metres between the middles of loose bodies, none of which reaches further than half of it.
const PITCH: f32 = 0.8;

/// Three to eight sides.
pub fn stone(rng: &mut Rng) -> Outline {
    Outline::Polygon {
        sides: rng.u8(3..=8),
        radii: vec2(between(0.28, 0.38, rng), between(0.2, 0.3, rng)),
    }
}

fn oddment(rng: &mut Rng) -> Outline {
    match rng.u8(..4) {
        0 => Outline::Disc(between(0.15, 0.3, rng)),
        1 => Outline::rect(between(0.3, 0.55, rng), between(0.3, 0.55, rng)),
        2 => Outline::Capsule { reach: 0.2, radius: between(0.1, 0.18, rng) },
        _ => stone(rng),
    }
}

/// A floor at y = 0 from `-half` to `half`, with a wall at each end.
fn trough(half: f32, height: f32) -> Plan {
    let floor = Body::new(Kind::Static, Vec2::NEG_Y / 2.0, Outline::rect(2.0 * half + 2.0, 1.0));
    let wall = |side: f32| {
        Body::new(Kind::Static, vec2(side * (half + 0.5), height / 2.0), Outline::rect(1.0, height))
    };
    Plan {
        gravity: vec2(0.0, -10.0),
        bodies: vec![floor, wall(-1.0), wall(1.0)],
        ..Plan::default()
    }
}

/// The places of a grid that is centred on x = 0, row by row upwards from `base`.
fn rows(columns: usize, pitch: Vec2, base: f32) -> impl Iterator<Item = Vec2> {
    let middle = (columns - 1) as f32 / 2.0;
    (0..).map(move |index| {
        vec2((index % columns) as f32 - middle, (index / columns) as f32) * pitch + Vec2::Y * base
    })
}

fn loose(at: Vec2, outline: fn(&mut Rng) -> Outline, rng: &mut Rng) -> Body {
    Body { angle: between(0.0, 6.3, rng), ..Body::new(Kind::Dynamic, at, outline(rng)) }
}

/// A bin that is twice as wide as the block of bodies in it is high, which starts at `base`.
fn filled(count: usize, base: f32, outline: fn(&mut Rng) -> Outline, rng: &mut Rng) -> Plan {
    let columns = (2 * count).isqrt();
    let half = columns as f32 * PITCH / 2.0;
    let mut plan = trough(half, 6.0 * half + base);
    let places = rows(columns, Vec2::splat(PITCH), base).take(count);
    plan.bodies.extend(places.map(|at| loose(at, outline, rng)));
    plan
}

pub fn bin(count: usize, outline: fn(&mut Rng) -> Outline, rng: &mut Rng) -> Plan {
    filled(count, 1.0, outline, rng)
}

/// The paddle's tips move at 12 m/s, and clear the floor by a metre.
pub fn mixer(count: usize, rng: &mut Rng) -> Plan {
    let reach = (count as f32).sqrt() * PITCH / 6.0;
    let mut plan = filled(count, reach + 2.0, oddment, rng);
    let paddle =
        Body::new(Kind::Kinematic, Vec2::Y * (reach + 1.0), Outline::rect(2.0 * reach, 0.4));
    plan.bodies.push(Body { spin: 12.0 / reach, ..paddle });
    plan
}

/// Each limb of a figure that lies along x: its middle, reach and radius; then the limb that it
/// hangs from, and where.
const LIMBS: [(Vec2, f32, f32, usize, Vec2); 10] = [
    (vec2(0.0, 0.0), 0.2, 0.14, 0, Vec2::ZERO),
    (vec2(0.48, 0.0), 0.02, 0.11, 0, vec2(0.35, 0.0)),
    (vec2(0.12, 0.22), 0.1, 0.05, 0, vec2(0.24, 0.2)),
    (vec2(-0.18, 0.22), 0.1, 0.05, 2, vec2(-0.03, 0.22)),
    (vec2(0.12, -0.22), 0.1, 0.05, 0, vec2(0.24, -0.2)),
    (vec2(-0.18, -0.22), 0.1, 0.05, 4, vec2(-0.03, -0.22)),
    (vec2(-0.52, 0.09), 0.13, 0.07, 0, vec2(-0.32, 0.09)),
    (vec2(-0.92, 0.09), 0.13, 0.07, 6, vec2(-0.72, 0.09)),
    (vec2(-0.52, -0.09), 0.13, 0.07, 0, vec2(-0.32, -0.09)),
    (vec2(-0.92, -0.09), 0.13, 0.07, 8, vec2(-0.72, -0.09)),
];

pub fn ragdolls(count: usize, rng: &mut Rng) -> Plan {
    let (columns, pitch) = (count.isqrt(), vec2(2.4, 1.0));
    let mut plan = trough(columns as f32 * pitch.x / 2.0 + 0.5, 3.0 * columns as f32);
    for at in rows(columns, pitch, 1.0).take(count) {
        let (at, trunk) = (at + Vec2::X * between(-0.3, 0.3, rng), plan.bodies.len());
        for (limb, (middle, reach, radius, parent, anchor)) in LIMBS.into_iter().enumerate() {
            plan.bodies.push(Body::new(
                Kind::Dynamic,
                at + middle,
                Outline::Capsule { reach, radius },
            ));
            if limb > 0 {
                plan.hinges.push(Hinge {
                    bodies: [trunk + parent, trunk + limb],
                    anchor: at + anchor,
                    swing: Some(0.8),
                });
            }
        }
    }
    plan
}

/// Bodies fall on a bridge of planks, and on the floor beside it, where a paddle keeps them awake.
pub fn courtyard(count: usize, rng: &mut Rng) -> Plan {
    const PLANKS: usize = 16;
    let mut plan = Plan { sleep: true, ..trough(16.0, 30.0) };
    let first = plan.bodies.len();
    for plank in 0..PLANKS + 2 {
        let at = vec2(2.0 + 0.6 * plank as f32, 4.0);
        let kind = if (1..=PLANKS).contains(&plank) { Kind::Dynamic } else { Kind::Static };
        plan.bodies.push(Body { density: 4.0, ..Body::new(kind, at, Outline::rect(0.6, 0.2)) });
        if plank > 0 {
            plan.hinges.push(Hinge {
                bodies: [first + plank - 1, first + plank],
                anchor: at - Vec2::X * 0.3,
                swing: None,
            });
        }
    }
    plan.bodies.push(Body {
        spin: 1.5,
        ..Body::new(Kind::Kinematic, vec2(-8.0, 2.3), Outline::rect(3.0, 0.3))
    });
    plan.bodies
        .extend(rows(36, Vec2::splat(PITCH), 6.0).take(count).map(|at| loose(at, oddment, rng)));
    plan
}

/// Each lot has a floor of 20 tiles and a stack of 5 crates. Every fifth has a ball that bounces for good.
pub fn town(lots: usize, rng: &mut Rng) -> Plan {
    let mut plan = Plan { gravity: vec2(0.0, -10.0), sleep: true, ..Plan::default() };
    for (lot, corner) in rows(lots.isqrt(), vec2(20.0, 10.0), 0.0).take(lots).enumerate() {
        let block =
            |kind, x: f32, y: f32| Body::new(kind, corner + vec2(x, y), Outline::rect(1.0, 1.0));
        plan.bodies.extend((0..20).map(|x| block(Kind::Static, x as f32, -0.5)));
        plan.bodies.extend((0..5).map(|y| block(Kind::Dynamic, 3.0, y as f32 + 0.5)));
        if lot % 5 == 0 {
            let at = corner + vec2(12.0, between(2.0, 5.0, rng));
            plan.bodies.push(Body {
                restitution: 1.0,
                ..Body::new(Kind::Dynamic, at, Outline::Disc(0.3))
            });
        }
    }
    plan
}
