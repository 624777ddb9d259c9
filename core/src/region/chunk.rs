//! A region as a renderer sees it.

use std::collections::BTreeMap;

use glam::{IVec2, Vec2};

use super::Region;
use super::patch::{self, Patch};
use super::quadtree::{Cell, Node};

/// One square's share of a [`Region`], in the region's frame.
#[derive(Clone, Copy, Debug)]
pub struct Chunk<'a> {
    region: &'a Region,
    cell: Cell,
    patches: &'a [Patch],
}

impl Region {
    /// Its chunks, which do not overlap.
    pub fn chunks(&self) -> impl Iterator<Item = Chunk<'_>> {
        self.root.leaves(Cell::ROOT).into_iter().map(|(cell, patches)| Chunk {
            region: self,
            cell,
            patches,
        })
    }

    /// The chunks to draw again, if you last drew a clone that is now `earlier`. One that has gone is empty.
    /// The time that this takes is in proportion to what has changed.
    pub fn changed_since(&self, earlier: &Self) -> impl Iterator<Item = Chunk<'_>> + use<'_> {
        let mut lists = Default::default();
        Node::differ(&earlier.root, &self.root, Cell::ROOT, &mut lists);
        let chunk = |(cell, patches)| (Cell::id(cell), Chunk { region: self, cell, patches });
        let gone = lists.0.iter().map(|&(cell, _)| (cell, &[][..]));
        let mut changed = BTreeMap::from_iter(gone.chain(lists.1).map(chunk));

        // A cut that ends on a border bares the face of the chunk beyond it.
        let mut neighbours = Vec::new();
        changed.values().for_each(|near| {
            self.root.find(Cell::ROOT, [near.cell.min - 1, near.cell.max() + 1], &mut neighbours)
        });
        for (id, now) in BTreeMap::from_iter(neighbours.into_iter().map(chunk)) {
            if !changed.contains_key(&id)
                && now.edges().ne(Chunk { region: earlier, ..now }.edges())
            {
                changed.insert(id, now);
            }
        }
        changed.into_values()
    }
}

impl<'a> Chunk<'a> {
    /// Tells it from the other chunks of its region, to keep its mesh under.
    pub fn id(&self) -> u64 {
        self.cell.id()
    }

    /// Whether it has no area.
    pub fn is_empty(&self) -> bool {
        self.patches.is_empty()
    }

    /// Counter-clockwise convex polygons that cover it.
    pub fn pieces(&self) -> impl Iterator<Item = &'a [Vec2]> + use<'a> {
        self.patches.iter().flat_map(Patch::pieces).map(Vec::as_slice)
    }

    /// Counter-clockwise triangles that cover it.
    pub fn triangles(&self) -> impl Iterator<Item = [Vec2; 3]> + use<'a> {
        self.pieces().flat_map(|piece| piece[1..].array_windows().map(|&[b, c]| [piece[0], b, c]))
    }

    /// Its share of the region's outline, with the solid on the left. There are none between chunks.
    pub fn edges(&self) -> impl Iterator<Item = [Vec2; 2]> + use<'a> {
        let chunk = *self;
        all_edges(self.patches)
            .flat_map(move |edge| chunk.bare(edge))
            .map(|edge| edge.map(patch::unsnap))
    }

    /// The stretches of an edge that no other chunk lies against.
    fn bare(self, [from, to]: [IVec2; 2]) -> Vec<[IVec2; 2]> {
        let (way, outwards) = ((to - from).signum(), -(to - from).signum().perp());
        let beyond = patch::bounds(&[from, to + outwards]);
        if way.abs().element_sum() != 1 || self.cell.overlaps(beyond) {
            return vec![[from, to]];
        }
        let mut neighbours = Vec::new();
        self.region.root.find(Cell::ROOT, beyond, &mut neighbours);
        let opposed = neighbours.iter().flat_map(|(_, patches)| all_edges(patches));
        let opposed =
            opposed.filter(|&[a, b]| (a - b).signum() == way && (a - from).dot(outwards) == 0);
        let length = (to - from).dot(way);
        let mut covered = Vec::from_iter(
            opposed.map(|[a, b]| [b, a].map(|end| (end - from).dot(way).clamp(0, length))),
        );
        covered.sort_unstable();
        covered.push([length; 2]);
        let mut reached = 0;
        let gaps =
            covered.into_iter().map(|[start, end]| [std::mem::replace(&mut reached, end), start]);
        gaps.filter(|[start, end]| start < end)
            .map(|gap| gap.map(|along| from + way * along))
            .collect()
    }
}

fn all_edges(patches: &[Patch]) -> impl Iterator<Item = [IVec2; 2]> {
    patches.iter().flat_map(Patch::rings).flat_map(|ring| patch::edges(ring))
}
