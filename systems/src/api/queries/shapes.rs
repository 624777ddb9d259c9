//! What can be placed in a query.

use limpet2d_collision::{Convex, collider_from_parry, convex_pieces};
use limpet2d_core::math::Pose;
use limpet2d_core::{Collider, Invalid, Shape, Transform};
use parry2d::shape::{Shape as ParryShape, SharedShape};

/// A [`Shape`], a whole [`Collider`], or parry2d's `SharedShape` or `dyn Shape`. Only the outline counts.
pub trait QueryShape: Sealed {}

/// It cannot be named outside the crate.
pub trait Sealed {
    #[doc(hidden)]
    fn append_pieces(&self, pieces: &mut Vec<Convex>) -> Result<(), Invalid>;
}

impl QueryShape for Shape {}
impl QueryShape for Collider {}
impl QueryShape for SharedShape {}
impl QueryShape for dyn ParryShape {}

impl Sealed for Shape {
    fn append_pieces(&self, pieces: &mut Vec<Convex>) -> Result<(), Invalid> {
        self.validate().and_then(|()| convex_pieces(self, pieces))
    }
}

impl Sealed for Collider {
    fn append_pieces(&self, pieces: &mut Vec<Convex>) -> Result<(), Invalid> {
        self.validate()?;
        self.shapes().iter().try_for_each(|shape| convex_pieces(shape, pieces))
    }
}

impl Sealed for SharedShape {
    fn append_pieces(&self, pieces: &mut Vec<Convex>) -> Result<(), Invalid> {
        (**self).append_pieces(pieces)
    }
}

impl Sealed for dyn ParryShape {
    fn append_pieces(&self, pieces: &mut Vec<Convex>) -> Result<(), Invalid> {
        collider_from_parry(self)?
            .shapes()
            .iter()
            .try_for_each(|shape| convex_pieces(shape, pieces))
    }
}

pub fn pieces_of(
    shape: &(impl QueryShape + ?Sized),
    transform: Transform,
) -> Result<(Vec<Convex>, Pose), Invalid> {
    let mut pieces = Vec::new();
    shape.append_pieces(&mut pieces)?;
    transform.validate()?;
    Ok((pieces, Pose::new(transform.position, transform.angle)))
}
