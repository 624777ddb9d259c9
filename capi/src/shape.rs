//! Outlines and their materials.

use limpet2d::prelude::*;
use limpet2d::{Field, Geometry, Region};

use crate::memory;
use crate::status::*;
use crate::values::*;

/// The outline of a shape.
pub type L2dShapeKind = u32;
/// A disc of `radius`.
pub const L2D_SHAPE_CIRCLE: L2dShapeKind = 0;
/// A rectangle whose full width and height are `extent`.
pub const L2D_SHAPE_RECT: L2dShapeKind = 1;
/// Everything within `radius` of the line from `a` to `b`.
pub const L2D_SHAPE_CAPSULE: L2dShapeKind = 2;
/// Up to 1024 `points`, convex or not, in either winding.
pub const L2D_SHAPE_POLYGON: L2dShapeKind = 3;
/// The line from `a` to `b`.
pub const L2D_SHAPE_SEGMENT: L2dShapeKind = 4;
/// Segments from each of `points` to the next.
pub const L2D_SHAPE_CHAIN: L2dShapeKind = 5;

/// What lies inside an odd number of outlines of any size, whose `points` follow each other.
pub const L2D_SHAPE_REGION: L2dShapeKind = 6;
/// The pixels of `alpha` that are 128 or more. `extent` is its columns and rows, each `radius` wide, and its top
/// left corner is the origin.
pub const L2D_SHAPE_MASK: L2dShapeKind = 7;

/// One outline of a body, with its material.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct L2dShape {
    /// Set by `l2d_shape_init`.
    pub size: usize,
    /// Of a polygon or chain. They are copied.
    pub points: *const L2dVec2,
    /// How many `points` there are.
    pub point_count: usize,
    /// Says which of the fields are its outline. A circle by default.
    pub kind: L2dShapeKind,
    /// Of a circle or capsule. 0.5 by default.
    pub radius: f32,
    /// Of a rectangle. (1, 1) by default.
    pub extent: L2dVec2,
    /// One end of a capsule or segment.
    pub a: L2dVec2,
    /// The other.
    pub b: L2dVec2,
    /// Where it sits on the body.
    pub offset: L2dVec2,
    /// How it is turned on the body, in radians.
    pub angle: f32,
    /// Grows the outline by this much on every side.
    pub rounding: f32,
    /// Kilograms per square metre. 1 by default.
    pub density: f32,
    /// A pair's friction is the geometric mean of the two. 0.6 by default.
    pub friction: f32,
    /// From 0 to 1. A pair's restitution is the larger of the two.
    pub restitution: f32,
    /// Unless this is zero, it is solid only to what arrives from this side.
    pub one_way: L2dVec2,
    /// The layers that it is on, one to a bit. 1 by default.
    pub layers: u32,
    /// The layers that it meets. All by default.
    pub mask: u32,
    /// Reports what enters and leaves, and stops nothing.
    pub sensor: bool,
    /// A number of yours, which events and queries give back.
    pub tag: u32,
    /// m/s at which its surface runs clockwise, as a belt does.
    pub surface_speed: f32,
    /// Resists a round shape's rolling by at most this times the normal force times its radius.
    pub rolling_resistance: f32,
    /// Of a sensor's field: added to gravity, in the world's axes.
    pub field_acceleration: L2dVec2,
    /// Of its field: the rate, per second, at which velocity is drawn towards `field_flow`.
    pub field_drag: f32,
    /// Of its field: the velocity of the air or water.
    pub field_flow: L2dVec2,
    /// Of its field: kilograms per square metre. It buoys bodies.
    pub field_density: f32,
    /// Craters and `l2d_carve` take area from it.
    pub destructible: bool,
    /// Of a region: how many of the `points` each of its outlines has. They are copied.
    pub outline_sizes: *const usize,
    /// How many outlines there are.
    pub outline_count: usize,
    /// Of a mask: a byte for each pixel, row by row from the top. It is not kept.
    pub alpha: *const u8,
}

impl memory::Growable for L2dShape {
    const EARLIER_SIZES: &[usize] = &[std::mem::offset_of!(Self, tag)];
}

impl L2dShape {
    fn standard() -> Self {
        let Shape { angle, rounding, density, friction, restitution, sensor, filter, .. } =
            Shape::circle(0.5);
        let zero = L2dVec2::default();
        Self {
            size: size_of::<Self>(),
            points: std::ptr::null(),
            point_count: 0,
            kind: L2D_SHAPE_CIRCLE,
            radius: 0.5,
            extent: Vec2::ONE.into(),
            a: zero,
            b: zero,
            offset: zero,
            angle,
            rounding,
            density,
            friction,
            restitution,
            one_way: zero,
            layers: filter.layers,
            mask: filter.mask,
            sensor,
            tag: 0,
            surface_speed: 0.0,
            rolling_resistance: 0.0,
            field_acceleration: zero,
            field_drag: 0.0,
            field_flow: zero,
            field_density: 0.0,
            destructible: false,
            outline_sizes: std::ptr::null(),
            outline_count: 0,
            alpha: std::ptr::null(),
        }
    }

    unsafe fn geometry(&self) -> Outcome<Geometry> {
        let points = || -> Outcome<Vec<Vec2>> {
            // SAFETY: the crate's contract.
            let points = unsafe { memory::slice("points", self.points, self.point_count) }?;
            Ok(points.iter().map(|&point| point.into()).collect())
        };
        let (a, b) = (self.a.into(), self.b.into());
        Ok(match self.kind {
            L2D_SHAPE_CIRCLE => Geometry::Circle(self.radius),
            L2D_SHAPE_RECT => Geometry::Rect(self.extent.into()),
            L2D_SHAPE_CAPSULE => Geometry::Capsule { a, b, radius: self.radius },
            L2D_SHAPE_POLYGON => Geometry::Polygon(points()?),
            L2D_SHAPE_SEGMENT => Geometry::Segment(a, b),
            L2D_SHAPE_CHAIN => Geometry::Chain(points()?),
            L2D_SHAPE_REGION => {
                // SAFETY: the crate's contract.
                let (sizes, points) = (
                    unsafe {
                        memory::slice("outline_sizes", self.outline_sizes, self.outline_count)
                    }?,
                    points()?,
                );
                let mut rest = &points[..];
                let outlines: Option<Vec<_>> =
                    sizes.iter().map(|&size| rest.split_off(..size)).collect();
                let outlines = outlines.filter(|_| rest.is_empty()).ok_or_else(|| {
                    Failure::new(L2D_INVALID, "`outline_sizes` must add up to `point_count`")
                })?;
                Geometry::Region(Region::new(&outlines)?)
            }
            L2D_SHAPE_MASK => {
                let size = [self.extent.x as u16, self.extent.y as u16];
                if size.map(f32::from) != [self.extent.x, self.extent.y] {
                    return Err(Failure::new(
                        L2D_INVALID,
                        "the `extent` of a mask must be whole numbers up to 65535",
                    ));
                }
                let [columns, rows] = size.map(usize::from);
                // SAFETY: the crate's contract.
                let alpha = unsafe { memory::slice("alpha", self.alpha, columns * rows) }?;
                Geometry::Region(Region::from_mask(size, self.radius, |x, y| {
                    alpha[usize::from(y) * columns + usize::from(x)] >= 128
                })?)
            }
            other => return Err(Failure::unknown("kind", other)),
        })
    }
}

pub(crate) unsafe fn read_shape(name: &str, shape: *const L2dShape) -> Outcome<Shape> {
    // SAFETY: the crate's contract.
    let from = unsafe { memory::read_over(name, shape, L2dShape::standard()) }?;
    // SAFETY: the contract covers the pointers inside a struct too.
    let mut shape = Shape::new(unsafe { from.geometry() }?)
        .with_offset(from.offset.into())
        .with_angle(from.angle)
        .with_rounding(from.rounding)
        .with_density(from.density)
        .with_friction(from.friction)
        .with_restitution(from.restitution)
        .with_filter(Filter::new(from.layers, from.mask))
        .with_tag(from.tag)
        .with_surface_speed(from.surface_speed)
        .with_rolling_resistance(from.rolling_resistance);
    let mut field =
        Field::water(from.field_density, from.field_drag).with_flow(from.field_flow.into());
    field.acceleration = from.field_acceleration.into();
    shape.field = Some(field).filter(|field| *field != Field::default());
    (shape.sensor, shape.destructible) = (from.sensor, from.destructible);
    shape.one_way = Some(from.one_way.into()).filter(|&side| side != Vec2::ZERO);
    Ok(shape)
}

pub(crate) unsafe fn read_collider(shapes: *const L2dShape, count: usize) -> Outcome<Collider> {
    // SAFETY: the crate's contract.
    let size = if count == 0 { 0 } else { unsafe { memory::size_at("shapes", shapes) }? };
    // SAFETY: the shapes of an array are all of one size, which each is checked for.
    let read = |index: usize| unsafe { read_shape("shapes", shapes.byte_add(index * size)) };
    let collider = Collider::new((0..count).map(read).collect::<Outcome<Vec<_>>>()?);
    collider.validate()?;
    Ok(collider)
}

/// Fills in the defaults: a circle. `size` is `sizeof *shape`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_shape_init(shape: *mut L2dShape, size: usize) -> L2dStatus {
    // SAFETY: the crate's contract.
    status_of(unsafe { memory::initialise("shape", shape, size, L2dShape::standard()) })
}
