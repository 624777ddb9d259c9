//! Traces the solid pixels of an image.

use glam::{IVec2, Vec2};
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;

use super::patch::{Ring, combine, edges};
use super::{Region, rings_of};
use crate::invalid::{self, Invalid};

/// A corner between runs of this many pixels is meant, and is no step of a slope.
const SHARP_RUN: i32 = 3;

/// How far, in pixels, an outline may be moved to save points.
const TOLERANCE: f32 = 0.5;

impl Region {
    /// The pixels of an image that are `solid`, by their column and their row from the top. The image's top left
    /// corner is the origin, and each pixel is `pixel` wide. Steps of a pixel or two are smoothed into slopes.
    pub fn from_mask(
        [width, height]: [u16; 2],
        pixel: f32,
        solid: impl Fn(u16, u16) -> bool,
    ) -> Result<Self, Invalid> {
        invalid::within(
            "pixel",
            pixel,
            8.0 * Self::GRAIN,
            Self::REACH / f32::from(width.max(height).max(1)),
        )?;
        let mut runs = Vec::new();
        for row in 0..height {
            let (mut start, top) = (None, -i32::from(row));
            for column in 0..=width {
                let right = i32::from(column);
                if column < width && solid(column, row) {
                    start.get_or_insert(right);
                } else if let Some(left) = start.take() {
                    runs.push(Vec::from(
                        [(left, top - 1), (right, top - 1), (right, top), (left, top)]
                            .map(IVec2::from),
                    ));
                }
            }
        }
        let stairs = combine(&runs, &[], OverlayRule::Subject, FillRule::NonZero);
        let outlines = stairs
            .iter()
            .flatten()
            .map(|ring| Vec::from_iter(smoothed(ring).into_iter().map(|point| point * pixel)));
        Ok(Self::of(&rings_of("pixel", &Vec::from_iter(outlines))?, FillRule::Positive))
    }
}

/// Leads an outline through the middles of its steps, and keeps its sharp corners.
fn smoothed(ring: &Ring) -> Vec<Vec2> {
    let (sides, mut points) = (Vec::from_iter(edges(ring)), Vec::new());
    let way = |index: usize| sides[index % sides.len()][1] - sides[index % sides.len()][0];
    let is_long = |index: usize| way(index).abs().max_element() >= SHARP_RUN;
    // A side that the outline turns back round is the end of a thin line, and no step.
    let is_step = |index: usize| {
        !is_long(index) && way(index + sides.len() - 1).signum() == way(index + 1).signum()
    };
    for (index, [from, to]) in sides.iter().enumerate() {
        if is_step(index) {
            points.push((*from + *to).as_vec2() / 2.0);
        } else if !is_step(index + 1) {
            points.push(to.as_vec2());
        }
    }
    points.extend(points.first().copied());
    let kept = simplified(&points);
    if kept.len() > 3 { kept } else { ring.iter().map(|point| point.as_vec2()).collect() }
}

/// Drops the points of a path that lie within the tolerance of the rest, as Douglas and Peucker do.
fn simplified(points: &[Vec2]) -> Vec<Vec2> {
    let (mut kept, mut due, mut start) =
        (Vec::from_iter(points.first().copied()), Vec::from_iter(points.len().checked_sub(1)), 0);
    while let Some(&end) = due.last() {
        let (from, way) = (points[start], points[end] - points[start]);
        let error = |index: usize| {
            let along =
                ((points[index] - from).dot(way) / way.length_squared().max(1e-6)).clamp(0.0, 1.0);
            points[index].distance(from + way * along)
        };
        match (start + 1..end).max_by(|&a, &b| error(a).total_cmp(&error(b))) {
            Some(worst) if error(worst) >= TOLERANCE => due.push(worst),
            _ => {
                kept.push(points[end]);
                start = end;
                due.pop();
            }
        }
    }
    kept
}
