//! The workloads under gravity, in which nothing may sleep.

use fastrand::Rng;
use glam::{Vec2, vec2};

use crate::arena::between;
use crate::{Body, Hinge, Kind, Outline, Part, Plan, Rope};

fn under_gravity(bodies: Vec<Body>) -> Plan {
    Plan { gravity: vec2(0.0, -10.0), bodies, ..Plan::default() }
}

/// Every (column, row) of a square, a column at a time.
fn grid(side: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..side * side).map(move |index| (index / side, index % side))
}

fn point((column, row): (usize, usize)) -> Vec2 {
    vec2(column as f32, row as f32)
}

/// Weights that are let go level with their hooks, each over three pegs.
pub fn swings(count: usize, rng: &mut Rng) -> Plan {
    let mut plan = Plan { gravity: vec2(0.0, -9.81), ..Plan::default() };
    for (row, column) in grid((count as f32).sqrt().ceil() as usize).take(count) {
        let hook = point((column, row)) * 14.0;
        plan.bodies.extend([vec2(1.0, -1.0), vec2(0.0, -2.2), vec2(-1.0, -2.8)].map(|peg| Body {
            angle: between(0.0, 1.5, rng),
            ..Body::new(Kind::Static, hook + peg, Outline::rect(0.3, 0.3))
        }));
        plan.ropes.push(Rope { hook, body: plan.bodies.len() });
        let at = hook + Vec2::X * between(5.5, 6.5, rng);
        plan.bodies
            .push(Body { density: 300.0, ..Body::new(Kind::Dynamic, at, Outline::Disc(0.25)) });
    }
    plan
}

/// Unit boxes, with the topmost last.
fn heap(foot: Vec2, rows: usize) -> impl Iterator<Item = Body> {
    (0..rows).flat_map(move |row| {
        let left = foot + vec2((rows - row) as f32 / -2.0, 0.5);
        (0..rows - row).map(move |column| {
            Body::new(Kind::Dynamic, left + point((column, row)), Outline::Rect(Vec2::ONE))
        })
    })
}

fn watching_last(bodies: Vec<Body>) -> Plan {
    Plan { watched: Some(bodies.len() - 1), ..under_gravity(bodies) }
}

pub fn pyramid(rows: usize) -> Plan {
    let ground = Body::new(Kind::Static, Vec2::NEG_Y, Outline::rect(2.0 * rows as f32, 2.0));
    watching_last([ground].into_iter().chain(heap(Vec2::ZERO, rows)).collect())
}

/// `side` shelves, each with `side` pyramids of ten rows.
pub fn pyramids(side: usize) -> Plan {
    const PITCH: f32 = 12.0;
    let width = side as f32 * PITCH;
    let mut bodies = Vec::new();
    for (shelf, place) in grid(side) {
        let foot = (point((place, shelf)) + vec2(0.5, 0.0)) * PITCH;
        if place == 0 {
            let outline = Outline::rect(width + PITCH, 0.5);
            bodies.push(Body::new(Kind::Static, vec2(width / 2.0, foot.y - 0.25), outline));
        }
        bodies.extend(heap(foot, 10));
    }
    watching_last(bodies)
}

/// A square of boxes and discs in a turning drum.
pub fn tumbler(side: usize, rng: &mut Rng) -> Plan {
    // Any smaller, and the walls of a tiny drum would start among the grains.
    let half = (side as f32 * 0.22).max(side as f32 * 0.18 + 0.5);
    let walls = [Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y].map(|out| Part {
        outline: Outline::Rect(out.perp().abs() * 2.0 * half + 1.0),
        offset: out * half,
    });
    let hub = Body::new(Kind::Kinematic, Vec2::ZERO, walls[0].outline);
    let drum = Body { spin: 0.45, parts: walls.into(), ..hub };
    let grains = grid(side).map(|(column, row)| {
        let at = (point((column, row)) - (side - 1) as f32 / 2.0) * 0.36;
        let round = (column + row) % 3 == 0;
        let outline = if round { Outline::Disc(0.125) } else { Outline::rect(0.25, 0.25) };
        Body::new(Kind::Dynamic, at + Vec2::X * between(-0.02, 0.02, rng), outline)
    });
    under_gravity([drum].into_iter().chain(grains).collect())
}

/// Discs that are hinged to their neighbours, and hang from every fourth one of the top row.
pub fn net(side: usize) -> Plan {
    let mut plan = under_gravity(Vec::new());
    for (index, (column, row)) in grid(side).enumerate() {
        let at = vec2(column as f32, -(row as f32));
        let kind = if row == 0 && column % 4 == 0 { Kind::Static } else { Kind::Dynamic };
        plan.bodies.push(Body { ghost: true, ..Body::new(kind, at, Outline::Disc(0.4)) });
        let neighbours = [(column > 0).then(|| index - side), (row > 0).then(|| index - 1)];
        for other in neighbours.into_iter().flatten() {
            let anchor = at.midpoint(plan.bodies[other].position);
            plan.hinges.push(Hinge { bodies: [other, index], anchor, swing: None });
        }
    }
    Plan { watched: Some(side / 2 * side + side - 1), ..plan }
}
