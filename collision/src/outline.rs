//! Any shape's area as polygons.

use std::f64::consts::TAU;

use glam::{DVec2, Vec2};
use limpet2d_core::math::direction_f64;
use limpet2d_core::{Geometry, Shape};

use crate::{Convex, convex_pieces};

/// With this many sides to a turn, a polygon is within 1% of its circle's radius.
const MIN_SIDES: f64 = 24.0;
const MAX_SIDES: f64 = 4096.0;

/// How closely a polygon follows an arc.
#[derive(Clone, Copy, Debug)]
pub enum Fineness {
    /// To 1% of its radius.
    Relative,
    /// To that, and to this distance.
    Within(f32),
}

/// Outlines that wind counter-clockwise round the area of a valid shape, and may overlap. They are in its own frame,
/// without its `offset` and `angle`.
pub fn outlines_of(shape: &Shape, fineness: Fineness) -> Vec<Vec<DVec2>> {
    let widen = |points: &[Vec2]| Vec::from_iter(points.iter().map(|point| point.as_dvec2()));
    match &shape.geometry {
        // Its convex pieces would part by a hair when their corners are rounded off to a grid.
        Geometry::Polygon(points) if shape.rounding == 0.0 => {
            let mut ring = widen(points);
            if ring
                .windows(2)
                .map(|edge| (edge[0] - ring[0]).perp_dot(edge[1] - ring[0]))
                .sum::<f64>()
                < 0.0
            {
                ring.reverse();
            }
            vec![ring]
        }
        Geometry::Region(region) if shape.rounding == 0.0 => {
            region.outlines().iter().map(|ring| widen(ring)).collect()
        }
        _ => {
            let mut pieces = Vec::new();
            _ = convex_pieces(&shape.clone().with_offset(Vec2::ZERO).with_angle(0.0), &mut pieces);
            pieces
                .iter()
                .map(|piece| {
                    if piece.radius > 0.0 {
                        rounded(piece, fineness)
                    } else {
                        widen(piece.points())
                    }
                })
                .collect()
        }
    }
}

fn rounded(piece: &Convex, fineness: Fineness) -> Vec<DVec2> {
    let radius = f64::from(piece.radius);
    let sides = match fineness {
        Fineness::Relative => MIN_SIDES,
        Fineness::Within(error) => {
            (TAU * (radius / (8.0 * f64::from(error))).sqrt()).clamp(MIN_SIDES, MAX_SIDES).ceil()
        }
    };
    let (points, normals, step) = (piece.points(), piece.normals(), TAU / sides);
    if let [center] = points {
        // The polygon of the same area.
        let radius = radius * (step / libm::sin(step)).sqrt();
        return (0..sides as u32)
            .map(|side| center.as_dvec2() + direction_f64(step * f64::from(side)) * radius)
            .collect();
    }
    let corners = (0..points.len()).flat_map(|index| {
        let [from, to] =
            [index + points.len() - 1, index].map(|edge| normals[edge % points.len()].as_dvec2());
        let turn = libm::atan2(from.perp_dot(to).abs(), from.dot(to));
        let count = (turn / step).ceil().max(1.0);
        (0..=count as u32).map(move |side| {
            points[index].as_dvec2()
                + from.rotate(direction_f64(turn * f64::from(side) / count)) * radius
        })
    });
    corners.collect()
}
