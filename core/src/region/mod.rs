//! Areas of any size and shape, in chunks that are shared until they are cut.

mod chunk;
pub mod cutting;
mod mask;
mod patch;
mod quadtree;

pub use chunk::Chunk;
use glam::{DVec2, Vec2};
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
pub use patch::Patch;
use patch::{Ring, combine};
use quadtree::{Cell, Node};
pub use quadtree::{PatchId, Tree};
use serde::{Deserialize, Serialize};

use crate::invalid::{self, Invalid};

/// An area with any number of outlines, holes and islands. A destructible shape becomes one when it is first cut.
///
/// Its points lie on a grid of [`Region::GRAIN`], so cuts are exact and the same everywhere. Cloning it copies
/// nothing, and a cut copies only the chunks that it changes.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Tree", into = "Tree")]
pub struct Region {
    root: Node,
}

/// Makes the parts that are cut loose from a static or kinematic body fall, as dynamic bodies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Debris {}

impl Region {
    /// The pitch of its grid, in length units.
    pub const GRAIN: f32 = 1.0 / 8192.0;

    /// No coordinate may be larger than this.
    pub const REACH: f32 = 65_536.0;

    /// What lies inside an odd number of `outlines`. They may have either winding, and cross.
    pub fn new(outlines: &[impl AsRef<[Vec2]>]) -> Result<Self, Invalid> {
        Ok(Self::of(&rings_of("outlines", outlines)?, FillRule::EvenOdd))
    }

    /// What lies inside `outline` and in none of the `holes`.
    pub fn with_holes(outline: &[Vec2], holes: &[impl AsRef<[Vec2]>]) -> Result<Self, Invalid> {
        let (outline, mut holes) = (rings_of("outline", &[outline])?, rings_of("holes", holes)?);
        holes
            .iter_mut()
            .filter(|hole| patch::doubled_area(hole) < 0)
            .for_each(|hole| hole.reverse());
        let left = combine(&outline, &holes, OverlayRule::Difference, FillRule::NonZero);
        Ok(Self { root: Node::of(left, Cell::ROOT) })
    }

    fn of(rings: &[Ring], rule: FillRule) -> Self {
        Self { root: Node::of(combine(rings, &[], OverlayRule::Subject, rule), Cell::ROOT) }
    }

    /// Its area. This takes a pass over it.
    pub fn area(&self) -> f32 {
        patch::area_of(self.patches().map(|(_, patch)| patch.doubled_area()).sum())
    }

    /// Each whole outline, with the solid on its left, so that holes run clockwise. This takes a pass over it.
    pub fn outlines(&self) -> Vec<Vec<Vec2>> {
        let rings = self.patches().flat_map(|(_, patch)| patch.rings());
        let joined = combine(rings, &[], OverlayRule::Subject, FillRule::NonZero);
        joined
            .iter()
            .flatten()
            .map(|ring| ring.iter().copied().map(patch::unsnap).collect())
            .collect()
    }

    /// The connected areas within each chunk.
    #[doc(hidden)]
    pub fn patches(&self) -> impl Iterator<Item = (PatchId, &Patch)> {
        self.root.leaves(Cell::ROOT).into_iter().flat_map(|(cell, patches)| cell.number(patches))
    }
}

impl std::fmt::Debug for Region {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Region").field("area", &self.area()).finish_non_exhaustive()
    }
}

fn rings_of(field: &str, outlines: &[impl AsRef<[Vec2]>]) -> Result<Vec<Ring>, Invalid> {
    let snap = |point: &Vec2| {
        let within = |value| invalid::within(field, value, -Region::REACH, Region::REACH);
        within(point.x).and(within(point.y)).map(|()| patch::snap(DVec2::from(*point)))
    };
    outlines.iter().map(|outline| outline.as_ref().iter().map(snap).collect()).collect()
}
