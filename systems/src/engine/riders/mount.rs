//! Where a joint or rope takes hold.

use glam::Vec2;
use limpet2d_core::Anchor;
use serde::{Deserialize, Serialize};

use super::{Rider, Riders};
use crate::engine::bodies::{Bodies, GROUND};
use crate::engine::storage::NONE;

/// The body that an anchor acts on: its own entity, or the host that that rides on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mount {
    pub slot: u32,
    /// Local to that body.
    pub point: Vec2,
    /// Of the anchor's entity on that body.
    pub angle: f32,
}

impl Mount {
    #[inline]
    pub fn resolve(anchor: Anchor, bodies: &Bodies, riders: &Riders) -> Option<Self> {
        let own = |slot| Self { slot, point: anchor.point, angle: 0.0 };
        let Some(entity) = anchor.entity else { return Some(own(GROUND)) };
        bodies.slot(entity).map(own).or_else(|| {
            let Rider { slot, local, .. } =
                *riders.table.get(entity).filter(|rider| rider.slot != NONE)?;
            Some(Self { slot, point: local.to_world(anchor.point), angle: local.angle })
        })
    }

    /// Whether it is that of a rider, which can come and go with no change to any body.
    pub fn is_indirect(&self, anchor: Anchor, bodies: &Bodies) -> bool {
        anchor.entity.is_some_and(|entity| !bodies.holds(self.slot, entity))
    }
}
