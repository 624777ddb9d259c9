//! The exact first touch of a moving disc and a moving, turning piece.
//!
//! It works in double precision, which costs no more in scalar code and keeps a path of
//! kilometres accurate to micrometres. `benches/benches/geometry.rs` compares it with parry2d.

use glam::DVec2;
use limpet2d_core::math::{direction_f64, unrotate_f64};

use crate::{Convex, Motion};

/// Enough for a disc that hovers a hair's breadth from a piece that turns several times a step.
const MAX_ADVANCES: u32 = 4096;

/// A disc's straight way through all or part of a step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Path {
    /// Where its centre starts.
    pub from: DVec2,
    /// How far it goes.
    pub travel: DVec2,
    /// Its radius.
    pub radius: f64,
    /// The share of the step that has passed when it starts.
    pub start: f64,
    /// The share of the step that it takes.
    pub span: f64,
}

/// Where a disc meets a piece.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Touch {
    /// The share of the path that lies before it.
    pub along: f64,
    /// Out of the piece, in the world's axes.
    pub normal: DVec2,
    /// How far the disc overlaps the piece: 0 unless it started so.
    pub depth: f64,
}

/// Finds where `path` first touches `piece`. A disc that starts deeper than `allowance` touches at
/// once; one that starts less deep does so only if it is moving inwards.
#[inline]
pub fn sweep_disc(piece: &Convex, motion: &Motion, path: &Path, allowance: f64) -> Option<Touch> {
    // Work in the axes that the body has when the path starts, about its centre of mass.
    let (shift, arm) = (motion.shift.as_dvec2(), motion.arm.as_dvec2());
    let mut rotation = motion.start.rotation.as_dvec2();
    let pivot = unrotate_f64(rotation, arm);
    let mut turn = f64::from(motion.turn);
    let mut swing = 0.0;
    if turn != 0.0 {
        rotation = rotation.rotate(direction_f64(turn * path.start));
        let reach = (piece.frame.center.as_dvec2() - pivot).abs().element_sum()
            + f64::from(piece.frame.half.element_sum());
        turn = if reach < allowance * 1e-4 { 0.0 } else { turn * path.span };
        swing = turn.abs().min(2.0) * reach;
    }
    let center = motion.start.position.as_dvec2() + arm + shift * path.start;
    let from = unrotate_f64(rotation, path.from - center);
    let travel = unrotate_f64(rotation, path.travel - shift * path.span);

    let Crossing { enter, leave, face } =
        cross_frame(piece, from + pivot, travel, path.radius + swing)?;
    if let Some(normal) = face.filter(|_| piece.boxy & (turn == 0.0)) {
        return Some(Touch { along: enter, normal: rotation.rotate(normal), depth: 0.0 });
    }
    // In the turning frame the disc follows a curve that bends by at most this.
    let bend = if turn == 0.0 {
        0.0
    } else {
        let at = |along: f64| (from + travel * along).abs().element_sum();
        turn * turn * at(enter).max(at(leave)) + 2.0 * turn.abs() * travel.abs().element_sum()
    };

    let mut along = enter;
    for advances in 1.. {
        let turned = if turn == 0.0 { DVec2::X } else { direction_f64(turn * along) };
        let offset = from + travel * along;
        let nearest = piece.nearest(unrotate_f64(turned, offset) + pivot);
        let gap = nearest.distance - path.radius;
        let normal = turned.rotate(nearest.normal);
        let closing = -normal.dot(travel - offset.perp() * turn);
        let touching = gap <= allowance * 1e-6 && closing > 0.0;
        if touching || gap < -allowance || advances == MAX_ADVANCES {
            let depth = if gap < -allowance * 1e-6 { -gap } else { 0.0 };
            return Some(Touch { along, normal: rotation.rotate(normal), depth });
        }
        // The piece lies behind its tangent here, so the disc is free until it can reach that.
        let free = if closing > 0.0 { gap } else { gap.max(allowance * 0.005) };
        let pace = closing + (closing * closing + 2.0 * bend * free).sqrt();
        if pace * (leave - along) < 2.0 * free || pace.is_nan() {
            break;
        }
        along += 2.0 * free / pace;
    }
    None
}

/// The stretch of a line that lies within some margin of the box round a piece.
struct Crossing {
    enter: f64,
    leave: f64,
    /// The normal of the face that it comes in over, unless it starts within or comes in by a corner.
    face: Option<DVec2>,
}

#[inline]
fn cross_frame(piece: &Convex, from: DVec2, travel: DVec2, margin: f64) -> Option<Crossing> {
    let axis = piece.frame.axis.as_dvec2();
    let from = unrotate_f64(axis, from - piece.frame.center.as_dvec2());
    let travel = unrotate_f64(axis, travel);
    let half = piece.frame.half.as_dvec2() + (margin + f64::from(piece.radius));
    // Mirrored so that the line runs up both axes. The floor stands in for a division by zero.
    let mirror = DVec2::ONE.copysign(travel);
    let (from, travel) = (from * mirror, travel.abs());
    let pace = travel.max(DVec2::splat(1e-200)).recip();
    let entries = (-half - from) * pace;
    let enter = if entries.max_element() > 0.0 { entries.max_element() } else { 0.0 };
    let leave = ((half - from) * pace).min_element() + 1e-12;
    let leave = if leave < 1.0 { leave } else { 1.0 };
    if enter > leave {
        return None;
    }
    let across = f64::from(u8::from(entries.x > entries.y));
    let side = DVec2::new(across, 1.0 - across);
    let beyond =
        ((from + travel * enter).abs() - piece.frame.half.as_dvec2()).dot(DVec2::ONE - side);
    let face = ((enter > 0.0) & (beyond <= 0.0)).then(|| axis.rotate(-side * mirror));
    Some(Crossing { enter, leave, face })
}
