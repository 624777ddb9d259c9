use serde::{Deserialize, Serialize};
use std::sync::Arc;

use crate::{Invalid, Shape};

/// The shapes of a body. Clones share their storage until one is changed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Collider {
    // The simulation keeps a clone, so any change moves this pointer and is spotted at once.
    pub(crate) shapes: Arc<Vec<Shape>>,
}

impl Collider {
    /// A body made of several shapes.
    pub fn new(shapes: impl IntoIterator<Item = Shape>) -> Self {
        Self { shapes: Arc::new(shapes.into_iter().collect()) }
    }

    /// One [`Shape::circle`].
    pub fn circle(radius: f32) -> Self {
        Shape::circle(radius).into()
    }

    /// One [`Shape::rect`].
    pub fn rect(width: f32, height: f32) -> Self {
        Shape::rect(width, height).into()
    }

    /// Its shapes.
    pub fn shapes(&self) -> &[Shape] {
        &self.shapes
    }

    /// Its shapes, to change. The next step rebuilds those that then differ, and no others.
    pub fn shapes_mut(&mut self) -> &mut Vec<Shape> {
        Arc::make_mut(&mut self.shapes)
    }

    /// Finds the first field that cannot be simulated.
    pub fn validate(&self) -> Result<(), Invalid> {
        if self.shapes.is_empty() {
            return Err(Invalid::new("shapes", "is empty, but a body needs a shape"));
        }
        self.shapes.iter().enumerate().try_for_each(|(index, shape)| {
            shape.validate().map_err(|error| error.within(format_args!("shapes[{index}]")))
        })
    }
}

impl crate::internal::Internal for Collider {
    type State = Arc<Vec<Shape>>;

    #[inline]
    fn state(&self) -> &Self::State {
        &self.shapes
    }

    fn state_mut(&mut self) -> &mut Self::State {
        &mut self.shapes
    }
}

impl PartialEq for Collider {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shapes, &other.shapes) || self.shapes == other.shapes
    }
}

impl From<Shape> for Collider {
    fn from(shape: Shape) -> Self {
        Self::new([shape])
    }
}
