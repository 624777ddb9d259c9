//! Cuts in destructible shapes.

use hecs::Entity;
use limpet2d_core::{Invalid, Shape};

use super::simulation::Simulation;
use crate::engine::cuts::Cut;

impl Simulation {
    /// As the next step starts, takes the area of `shape` from the destructible shapes of `body`, or of every body
    /// for `None`. The shape's `offset` and `angle` are in the world, and its material does not matter.
    pub fn carve(&mut self, body: impl Into<Option<Entity>>, shape: &Shape) -> Result<(), Invalid> {
        Cut::new(body.into(), shape, false).map(|cut| self.state.cuts.push(cut))
    }

    /// As [`carve`](Self::carve), but adds the area to the body's first destructible shape that is there, or else to
    /// its first of all.
    pub fn fill(&mut self, body: Entity, shape: &Shape) -> Result<(), Invalid> {
        Cut::new(Some(body), shape, true).map(|cut| self.state.cuts.push(cut))
    }
}
