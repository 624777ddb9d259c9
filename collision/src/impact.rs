//! When two moving convex pieces first touch, by conservative advancement.

use limpet2d_core::math::unrotate;

use crate::{Convex, Manifold, Motion, collide};

const MAX_ADVANCES: u32 = 40;

/// The first touch of two pieces.
#[derive(Clone, Copy, Debug)]
pub struct Impact {
    /// The share of the step that has passed.
    pub time: f32,
    /// In the frame of the first piece's body at that time.
    pub manifold: Manifold,
}

/// Finds when the gap between two pieces first falls to `tolerance`. It converges soonest if `a`
/// is the larger. If it does not converge, the impact is early and never late.
pub fn time_of_impact(
    (a, motion_a): (&Convex, &Motion),
    (b, motion_b): (&Convex, &Motion),
    tolerance: f32,
) -> Option<Impact> {
    let origin = motion_a.start.position;
    let (motion_a, motion_b) = (motion_a.seen_from(origin), motion_b.seen_from(origin));
    // A disc's turn about its own centre moves nothing.
    let centred = a.is_disc() && a.centroid.distance(motion_a.pivot()) < tolerance * 0.01;
    let turn = if centred { 0.0 } else { motion_a.turn };

    // In `a`'s frame, `b`'s centre of mass follows a curve that bends by at most `bend`, and its
    // surface swings about that by at most `swing`.
    let travel = motion_b.shift - motion_a.shift;
    let apart = motion_b.center_at(0.0) - motion_a.center_at(0.0);
    let furthest = apart.length().max((apart + travel).length());
    let bend = turn * turn * furthest + 2.0 * turn.abs() * travel.length();
    let swing = (motion_b.turn - turn).abs() * b.reach_from(motion_b.pivot());

    let mut time = 0.0;
    for advances in 1.. {
        let pose = motion_a.pose_at(time);
        let last = advances == MAX_ADVANCES;
        let margin = if last { f32::MAX } else { tolerance };
        let manifold = collide(a, b, pose.relative(motion_b.pose_at(time)), margin);
        if manifold.count > 0 {
            return Some(Impact { time, manifold });
        }
        let flow = unrotate(pose.rotation, travel - (apart + travel * time).perp() * turn);
        let closing = swing - manifold.normal.dot(flow);
        let gap = manifold.distance - tolerance * 0.25;
        let pace = closing + (closing * closing + 2.0 * bend * gap).sqrt();
        if last || pace * (1.0 - time) < 2.0 * gap || pace.is_nan() {
            break;
        }
        time += 2.0 * gap / pace;
    }
    None
}
