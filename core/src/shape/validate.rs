//! Finds what is wrong with a shape before any geometry is built from it.

use glam::{DVec2, Vec2};

use super::{Geometry, Shape};
use crate::Region;
use crate::invalid::{self, Checked, Invalid};

/// Splitting a concave polygon takes time that grows with the square of this, or worse.
const MAX_POLYGON_POINTS: usize = 1024;
const MIN_SIZE: f32 = 1e-4;

impl Shape {
    /// Finds the first field that cannot be simulated.
    pub fn validate(&self) -> Result<(), Invalid> {
        invalid::vector("offset", self.offset)?;
        invalid::finite("angle", self.angle)?;
        invalid::non_negative("rounding", self.rounding)?;
        invalid::non_negative("density", self.density)?;
        invalid::non_negative("friction", self.friction)?;
        invalid::within("restitution", self.restitution, 0.0, 1.0)?;
        self.one_way.map_or(Ok(()), |side| invalid::heading("one_way", side))?;
        invalid::finite("surface_speed", self.surface_speed)?;
        invalid::non_negative("rolling_resistance", self.rolling_resistance)?;
        match self.field {
            Some(field) if self.sensor => {
                field.validate().map_err(|error| error.within("field"))?
            }
            Some(_) => return Err(Invalid::new("field", "is set, but the shape is no `sensor`")),
            None => {}
        }
        match &self.geometry {
            Geometry::Circle(radius) => size("circle", *radius),
            Geometry::Rect(extent) => size("box", extent.x).and(size("box", extent.y)),
            Geometry::Capsule { a, b, radius } => {
                invalid::vector("capsule.a", *a)?;
                invalid::vector("capsule.b", *b)?;
                size("capsule.radius", *radius)
            }
            Geometry::Polygon(points) => polygon(points),
            Geometry::Segment(a, b) => line("segment", &[*a, *b]),
            Geometry::Chain(points) => line("chain", points),
            Geometry::Region(_) => Ok(()),
        }?;
        if self.destructible {
            self.validate_area("destructible")?;
            self.validate_reach()
        } else {
            Ok(())
        }
    }

    /// Refuses a line of no thickness, under the name `field`.
    #[doc(hidden)]
    pub fn validate_area(&self, field: &str) -> Result<(), Invalid> {
        match self.geometry {
            Geometry::Segment(..) | Geometry::Chain(_) if self.rounding == 0.0 => {
                Err(Invalid::new(
                    field,
                    "needs an area, and a segment or chain has none without `rounding`",
                ))
            }
            _ => Ok(()),
        }
    }

    /// Whether it would fit in a region.
    fn validate_reach(&self) -> Checked {
        let furthest = |points: &[Vec2]| {
            points.iter().fold(0.0, |most, point| point.abs().max_element().max(most))
        };
        let reach = match &self.geometry {
            Geometry::Circle(radius) => *radius,
            Geometry::Rect(extent) => extent.max_element() / 2.0,
            Geometry::Capsule { a, b, radius } => furthest(&[*a, *b]) + radius,
            Geometry::Segment(a, b) => furthest(&[*a, *b]),
            Geometry::Polygon(points) | Geometry::Chain(points) => furthest(points),
            Geometry::Region(_) => 0.0,
        } + self.rounding;
        let reason = || {
            format!(
                "is set, but the shape reaches {reach} from its `offset`; the limit is {}",
                Region::REACH
            )
        };
        if reach > Region::REACH { Err(Invalid::new("destructible", reason())) } else { Ok(()) }
    }
}

fn size(field: &str, value: f32) -> Checked {
    invalid::within(field, value, MIN_SIZE, invalid::MAX_MAGNITUDE)
}

fn line(field: &str, points: &[Vec2]) -> Checked {
    points.iter().try_for_each(|&point| invalid::vector(field, point))?;
    if points.windows(2).any(|ends| ends[0].distance(ends[1]) >= MIN_SIZE) {
        return Ok(());
    }
    Err(Invalid::new(field, "needs two points that are apart"))
}

fn polygon(points: &[Vec2]) -> Checked {
    let wrong = |reason: String| Err(Invalid::new("polygon", reason));
    if points.len() > MAX_POLYGON_POINTS {
        let count = points.len();
        return wrong(format!(
            "has {count} points; the limit is {MAX_POLYGON_POINTS} (use a chain)"
        ));
    }
    points.iter().try_for_each(|&point| invalid::vector("polygon", point))?;
    let mut ring: Vec<DVec2> = points.iter().map(|point| point.as_dvec2()).collect();
    ring.dedup();
    if ring.len() > 1 && ring.first() == ring.last() {
        ring.pop();
    }
    let count = ring.len();
    if count < 3 {
        return wrong(format!("has {count} distinct points, but needs at least 3"));
    }
    let edge = |i: usize| [ring[i], ring[(i + 1) % count]];
    for i in 0..count {
        let last = if i == 0 { count - 1 } else { count };
        if let Some(j) = (i + 2..last).find(|&j| edges_meet(edge(i), edge(j))) {
            return wrong(format!(
                "crosses itself: see the edges from {} and {}",
                ring[i], ring[j]
            ));
        }
    }
    let edges = (0..count).map(edge);
    let area: f64 = edges.clone().map(|[a, b]| (a - ring[0]).perp_dot(b - ring[0]) / 2.0).sum();
    let perimeter: f64 = edges.map(|[a, b]| a.distance(b)).sum();
    if area.abs() < perimeter * f64::from(MIN_SIZE) / 4.0 {
        return wrong("has no area: its points lie on a line".into());
    }
    Ok(())
}

fn edges_meet([a, b]: [DVec2; 2], [c, d]: [DVec2; 2]) -> bool {
    let straddles = |from: DVec2, to: DVec2, p: DVec2, q: DVec2| {
        (to - from).perp_dot(p - from) * (to - from).perp_dot(q - from) <= 0.0
    };
    a.min(b).cmple(c.max(d)).all()
        && c.min(d).cmple(a.max(b)).all()
        && straddles(a, b, c, d)
        && straddles(c, d, a, b)
}
