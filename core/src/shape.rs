mod validate;
mod wire;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::{Field, Region};

/// Decides what meets what: two things meet when each one's `layers` overlap the other's `mask`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Filter {
    /// The layers that it is on, one to a bit.
    pub layers: u32,
    /// The layers that it meets.
    pub mask: u32,
}

/// On layer 1, and meeting every layer.
impl Default for Filter {
    fn default() -> Self {
        Self::new(1, u32::MAX)
    }
}

impl Filter {
    /// On `layers`, and meeting `mask`.
    pub const fn new(layers: u32, mask: u32) -> Self {
        Self { layers, mask }
    }

    /// Whether the two meet.
    #[inline]
    pub const fn meets(self, other: Self) -> bool {
        (self.layers & other.mask != 0) & (other.layers & self.mask != 0)
    }
}

/// The outline of a [`Shape`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Geometry {
    /// A disc of this radius.
    Circle(f32),
    /// A rectangle of this full width and height.
    Rect(Vec2),
    /// Everything within `radius` of the line from `a` to `b`.
    Capsule {
        /// The centre of one cap.
        a: Vec2,
        /// The centre of the other.
        b: Vec2,
        /// Half of its thickness.
        radius: f32,
    },
    /// A polygon that does not cross itself, convex or not, in either winding.
    Polygon(Vec<Vec2>),
    /// A line of no thickness, solid from both sides.
    Segment(Vec2, Vec2),
    /// Segments from each point to the next.
    Chain(Vec<Vec2>),
    /// An area of any size, which may have holes and islands.
    Region(Region),
}

/// One outline of a body, with its material.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "wire::Shape", into = "wire::Shape")]
#[non_exhaustive]
pub struct Shape {
    /// The outline.
    pub geometry: Geometry,
    /// Where it sits on the body.
    pub offset: Vec2,
    /// How it is turned on the body, in radians.
    pub angle: f32,
    /// Grows the outline by this much on every side, which rounds its corners.
    pub rounding: f32,
    /// kg/m².
    pub density: f32,
    /// A pair's friction is the geometric mean of the two.
    pub friction: f32,
    /// From 0 to 1. A pair's restitution is the larger of the two.
    pub restitution: f32,
    /// Reports what enters and leaves, stops nothing, and adds no mass to solid shapes.
    pub sensor: bool,
    /// Solid only to what arrives from this side. It turns with the shape and the body.
    pub one_way: Option<Vec2>,
    /// What it meets.
    pub filter: Filter,
    /// A number of yours, which events and queries give back.
    pub tag: u32,
    /// m/s at which its surface runs clockwise, as a belt does. A top face carries things to +x.
    pub surface_speed: f32,
    /// Resists a round shape's rolling by at most this × the normal force × its radius. A pair uses the larger.
    pub rolling_resistance: f32,
    /// What a sensor does to the things in it.
    pub field: Option<Field>,
    /// Craters and cuts take area from it. The first makes its `geometry` a [`Region`].
    pub destructible: bool,
}

impl Shape {
    /// A solid shape with a density of 1, a friction of 0.6 and no bounce.
    pub fn new(geometry: Geometry) -> Self {
        Self {
            geometry,
            offset: Vec2::ZERO,
            angle: 0.0,
            rounding: 0.0,
            density: 1.0,
            friction: 0.6,
            restitution: 0.0,
            sensor: false,
            one_way: None,
            filter: Filter::default(),
            tag: 0,
            surface_speed: 0.0,
            rolling_resistance: 0.0,
            field: None,
            destructible: false,
        }
    }

    /// A [`Geometry::Circle`].
    pub fn circle(radius: f32) -> Self {
        Self::new(Geometry::Circle(radius))
    }

    /// A [`Geometry::Rect`].
    pub fn rect(width: f32, height: f32) -> Self {
        Self::new(Geometry::Rect(Vec2::new(width, height)))
    }

    /// A [`Geometry::Capsule`].
    pub fn capsule(a: Vec2, b: Vec2, radius: f32) -> Self {
        Self::new(Geometry::Capsule { a, b, radius })
    }

    /// A [`Geometry::Polygon`].
    pub fn polygon(points: impl IntoIterator<Item = Vec2>) -> Self {
        Self::new(Geometry::Polygon(points.into_iter().collect()))
    }

    /// A [`Geometry::Segment`].
    pub fn segment(a: Vec2, b: Vec2) -> Self {
        Self::new(Geometry::Segment(a, b))
    }

    /// A [`Geometry::Chain`].
    pub fn chain(points: impl IntoIterator<Item = Vec2>) -> Self {
        Self::new(Geometry::Chain(points.into_iter().collect()))
    }

    /// A [`Geometry::Region`].
    pub fn region(region: Region) -> Self {
        Self::new(Geometry::Region(region))
    }

    /// Makes it [`destructible`](Self::destructible).
    #[must_use]
    pub fn destructible(self) -> Self {
        Self { destructible: true, ..self }
    }

    /// Sets [`offset`](Self::offset).
    #[must_use]
    pub fn with_offset(self, offset: Vec2) -> Self {
        Self { offset, ..self }
    }

    /// Sets [`angle`](Self::angle).
    #[must_use]
    pub fn with_angle(self, angle: f32) -> Self {
        Self { angle, ..self }
    }

    /// Sets [`rounding`](Self::rounding).
    #[must_use]
    pub fn with_rounding(self, rounding: f32) -> Self {
        Self { rounding, ..self }
    }

    /// Sets [`density`](Self::density).
    #[must_use]
    pub fn with_density(self, density: f32) -> Self {
        Self { density, ..self }
    }

    /// Sets [`friction`](Self::friction).
    #[must_use]
    pub fn with_friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// Sets [`restitution`](Self::restitution).
    #[must_use]
    pub fn with_restitution(self, restitution: f32) -> Self {
        Self { restitution, ..self }
    }

    /// Sets [`filter`](Self::filter).
    #[must_use]
    pub fn with_filter(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }

    /// Sets [`tag`](Self::tag).
    #[must_use]
    pub fn with_tag(self, tag: u32) -> Self {
        Self { tag, ..self }
    }

    /// Sets [`surface_speed`](Self::surface_speed).
    #[must_use]
    pub fn with_surface_speed(self, surface_speed: f32) -> Self {
        Self { surface_speed, ..self }
    }

    /// Sets [`rolling_resistance`](Self::rolling_resistance).
    #[must_use]
    pub fn with_rolling_resistance(self, rolling_resistance: f32) -> Self {
        Self { rolling_resistance, ..self }
    }

    /// Makes it a sensor with a [`field`](Self::field).
    #[must_use]
    pub fn with_field(self, field: Field) -> Self {
        Self { field: Some(field), sensor: true, ..self }
    }

    /// Makes it a [`sensor`](Self::sensor).
    #[must_use]
    pub fn sensor(self) -> Self {
        Self { sensor: true, ..self }
    }

    /// Makes it [`one_way`](Self::one_way).
    #[must_use]
    pub fn one_way(self, solid_side: Vec2) -> Self {
        Self { one_way: Some(solid_side), ..self }
    }
}
