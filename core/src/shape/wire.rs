//! The `serde` form of a shape.
//!
//! Formats that go by position cannot tell that a field is missing. So the fields stay as they were
//! released, and later ones travel in a variant of `geometry` that is used only when one is set.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Filter, Geometry};
use crate::Field;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Geometry")]
enum Outline {
    Circle(f32),
    Rect(Vec2),
    Capsule { a: Vec2, b: Vec2, radius: f32 },
    Polygon(Vec<Vec2>),
    Segment(Vec2, Vec2),
    Chain(Vec<Vec2>),
    With(Geometry, Later),
}

macro_rules! wire {
    ($($field:ident: $type:ty),+; $($later:ident: $later_type:ty),+) => {
        #[derive(Serialize, Deserialize)]
        pub struct Shape {
            geometry: Outline,
            $($field: $type),+
        }

        #[derive(Default, PartialEq, Serialize, Deserialize)]
        struct Later {
            $($later: $later_type),+
        }

        impl From<super::Shape> for Shape {
            fn from(super::Shape { geometry, $($field,)+ $($later),+ }: super::Shape) -> Self {
                let later = Later { $($later),+ };
                let geometry = match geometry {
                    _ if later != Later::default() => Outline::With(geometry, later),
                    Geometry::Region(_) => Outline::With(geometry, later),
                    Geometry::Circle(radius) => Outline::Circle(radius),
                    Geometry::Rect(size) => Outline::Rect(size),
                    Geometry::Capsule { a, b, radius } => Outline::Capsule { a, b, radius },
                    Geometry::Polygon(points) => Outline::Polygon(points),
                    Geometry::Segment(a, b) => Outline::Segment(a, b),
                    Geometry::Chain(points) => Outline::Chain(points),
                };
                Self { geometry, $($field),+ }
            }
        }

        impl From<Shape> for super::Shape {
            fn from(Shape { geometry, $($field),+ }: Shape) -> Self {
                let plain = |geometry: Geometry| (geometry, Later::default());
                let (geometry, Later { $($later),+ }) = match geometry {
                    Outline::With(geometry, later) => (geometry, later),
                    Outline::Circle(radius) => plain(Geometry::Circle(radius)),
                    Outline::Rect(size) => plain(Geometry::Rect(size)),
                    Outline::Capsule { a, b, radius } => plain(Geometry::Capsule { a, b, radius }),
                    Outline::Polygon(points) => plain(Geometry::Polygon(points)),
                    Outline::Segment(a, b) => plain(Geometry::Segment(a, b)),
                    Outline::Chain(points) => plain(Geometry::Chain(points)),
                };
                Self { geometry, $($field,)+ $($later),+ }
            }
        }
    };
}

wire! {
    offset: Vec2, angle: f32, rounding: f32, density: f32, friction: f32, restitution: f32,
    sensor: bool, one_way: Option<Vec2>, filter: Filter;
    tag: u32, surface_speed: f32, rolling_resistance: f32, field: Option<Field>, destructible: bool
}
