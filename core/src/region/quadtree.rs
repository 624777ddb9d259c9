//! A persistent quadtree, whose leaves are split until each has few points.

use std::sync::Arc;

use glam::IVec2;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use serde::{Deserialize, Serialize};

use super::Region;
use super::patch::{Patch, Polygon, Ring, bounds, combine};

/// A leaf with more points is split, and four with no more than half as many in all are joined.
const MAX_POINTS: usize = 40;

/// The side of the smallest cell, in grains.
const MIN_SIDE: i32 = 64;

/// A square of the tree, in grains.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cell {
    pub(super) min: IVec2,
    pub(super) side: i32,
}

/// Names a patch for as long as its chunk does not change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PatchId {
    pub(super) cell: Cell,
    pub(super) index: u32,
}

#[derive(Clone, Debug)]
pub enum Node {
    Leaf(Arc<[Patch]>),
    Branch(Arc<[Node; 4]>),
}

pub type Leaves<'a> = Vec<(Cell, &'a [Patch])>;

impl Cell {
    pub const ROOT: Self = Self { min: IVec2::splat(-1 << 29), side: 1 << 30 };

    pub fn max(self) -> IVec2 {
        self.min + self.side
    }

    pub fn can_split(self) -> bool {
        self.side > MIN_SIDE
    }

    pub fn children(self) -> [Self; 4] {
        let side = self.side / 2;
        [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE]
            .map(|place| Self { min: self.min + place * side, side })
    }

    /// No two cells have the same centre.
    pub fn id(self) -> u64 {
        let center = (self.min + self.side / 2).as_uvec2();
        u64::from(center.x) << 32 | u64::from(center.y)
    }

    pub fn ring(self) -> Ring {
        [IVec2::ZERO, IVec2::X, IVec2::ONE, IVec2::Y]
            .map(|corner| self.min + corner * self.side)
            .into()
    }

    /// Whether it shares any area with a box.
    pub fn overlaps(self, [min, max]: [IVec2; 2]) -> bool {
        min.cmplt(self.max()).all() && max.cmpgt(self.min).all()
    }

    pub fn contains(self, [min, max]: [IVec2; 2]) -> bool {
        min.cmpge(self.min).all() && max.cmple(self.max()).all()
    }

    pub fn number(self, patches: &[Patch]) -> impl Iterator<Item = (PatchId, &Patch)> {
        patches.iter().zip(0..).map(move |(patch, index)| (PatchId { cell: self, index }, patch))
    }

    /// What lies within it.
    pub fn clip(self, polygons: &[Polygon]) -> Vec<Polygon> {
        let near = polygons.iter().filter(|polygon| self.overlaps(bounds(&polygon[0])));
        let (inside, across): (Vec<_>, Vec<_>) =
            near.partition(|polygon| self.contains(bounds(&polygon[0])));
        let mut clipped = Vec::new();
        if !across.is_empty() {
            let rings = across.into_iter().flatten().filter(|ring| self.overlaps(bounds(*ring)));
            clipped = combine(rings, [&self.ring()], OverlayRule::Intersect, FillRule::NonZero);
        }
        clipped.extend(inside.into_iter().cloned());
        clipped
    }
}

impl Default for Node {
    fn default() -> Self {
        Self::Leaf(Arc::default())
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Leaf(a), Self::Leaf(b)) => Arc::ptr_eq(a, b) || a == b,
            (Self::Branch(a), Self::Branch(b)) => Arc::ptr_eq(a, b) || a == b,
            _ => false,
        }
    }
}

impl Node {
    /// The polygons lie within `cell`.
    pub fn of(polygons: Vec<Polygon>, cell: Cell) -> Self {
        if polygons.iter().flatten().map(Vec::len).sum::<usize>() > MAX_POINTS && cell.can_split() {
            return Self::Branch(Arc::new(
                cell.children().map(|child| Self::of(child.clip(&polygons), child)),
            ));
        }
        Self::Leaf(polygons.into_iter().map(Patch::new).collect())
    }

    /// The same, with the node of each of some cells replaced. Those do not overlap.
    pub fn grafted(&self, cell: Cell, grafts: &mut [(Cell, Self)]) -> Self {
        let mut children = match (&*grafts, self) {
            ([], _) => return self.clone(),
            ([(only, node)], _) if *only == cell => return node.clone(),
            (_, Self::Branch(children)) => (**children).clone(),
            (_, Self::Leaf(_)) => Default::default(),
        };
        let center = cell.min + cell.side / 2;
        let quadrant = |(graft, _): &(Cell, Self)| graft.min.cmpge(center).bitmask() as usize;
        grafts.sort_by_key(quadrant);
        for grafts in grafts.chunk_by_mut(|a, b| quadrant(a) == quadrant(b)) {
            let place = quadrant(&grafts[0]);
            children[place] = children[place].grafted(cell.children()[place], grafts);
        }
        Self::joined(children, cell)
    }

    fn joined(children: [Self; 4], cell: Cell) -> Self {
        let rings = children
            .iter()
            .flat_map(|child| child.patches().unwrap_or_default())
            .flat_map(Patch::rings);
        let mut filled = children.iter().filter(|child| child.patches() != Some(&[]));
        if children.iter().any(|child| child.patches().is_none())
            || rings.clone().map(Vec::len).sum::<usize>() > MAX_POINTS / 2
        {
            Self::Branch(Arc::new(children))
        } else if filled.clone().count() <= 1 {
            filled.next().cloned().unwrap_or_default()
        } else {
            Self::of(combine(rings, &[], OverlayRule::Subject, FillRule::NonZero), cell)
        }
    }

    fn patches(&self) -> Option<&[Patch]> {
        if let Self::Leaf(patches) = self { Some(patches) } else { None }
    }

    /// Those that are not empty.
    pub fn leaves(&self, cell: Cell) -> Leaves<'_> {
        let mut leaves = Vec::new();
        self.find(cell, [cell.min, cell.max()], &mut leaves);
        leaves
    }

    /// Appends the leaves that are not empty and overlap a box.
    pub fn find<'a>(&'a self, cell: Cell, area: [IVec2; 2], found: &mut Leaves<'a>) {
        match self {
            Self::Leaf(patches) => {
                found.extend((!patches.is_empty()).then_some((cell, &patches[..])))
            }
            Self::Branch(children) => {
                let near =
                    children.iter().zip(cell.children()).filter(|(_, cell)| cell.overlaps(area));
                near.for_each(|(child, cell)| child.find(cell, area, found));
            }
        }
    }

    /// Appends the leaves that only one of two nodes has, to its own list.
    pub fn differ<'a, 'b>(
        old: &'a Self,
        new: &'b Self,
        cell: Cell,
        lists: &mut (Leaves<'a>, Leaves<'b>),
    ) {
        match (old, new) {
            (Self::Branch(old), Self::Branch(new)) if Arc::ptr_eq(old, new) => {}
            (Self::Branch(old), Self::Branch(new)) => {
                (0..4).for_each(|place| {
                    Self::differ(&old[place], &new[place], cell.children()[place], lists)
                });
            }
            _ if old == new => {}
            _ => {
                lists.0.extend(old.leaves(cell));
                lists.1.extend(new.leaves(cell));
            }
        }
    }
}

/// A region as it is stored: each node in depth-first order, `None` for a branch. Points are in grains.
#[derive(Serialize, Deserialize)]
pub struct Tree(Vec<Option<Vec<Polygon>>>);

impl From<Region> for Tree {
    fn from(region: Region) -> Self {
        let (mut nodes, mut due) = (Vec::new(), vec![&region.root]);
        while let Some(node) = due.pop() {
            nodes.push(
                node.patches()
                    .map(|patches| patches.iter().map(|patch| patch.rings().to_vec()).collect()),
            );
            if let Node::Branch(children) = node {
                due.extend(children.iter().rev());
            }
        }
        Self(nodes)
    }
}

impl TryFrom<Tree> for Region {
    type Error = &'static str;

    fn try_from(tree: Tree) -> Result<Self, Self::Error> {
        fn read(
            nodes: &mut impl Iterator<Item = Option<Vec<Polygon>>>,
            cell: Cell,
        ) -> Option<Node> {
            let Some(polygons) = nodes.next()? else {
                let [a, b, c, d] =
                    cell.can_split().then_some(cell)?.children().map(|child| read(nodes, child));
                return Some(Node::Branch(Arc::new([a?, b?, c?, d?])));
            };
            let fits = |polygon: &Polygon| {
                !polygon.is_empty()
                    && polygon.iter().all(|ring| ring.len() > 2 && cell.contains(bounds(ring)))
            };
            polygons
                .iter()
                .all(fits)
                .then(|| Node::Leaf(polygons.into_iter().map(Patch::new).collect()))
        }
        let mut nodes = tree.0.into_iter();
        let root = read(&mut nodes, Cell::ROOT).filter(|_| nodes.len() == 0);
        root.map(|root| Self { root }).ok_or("the chunks of a region do not fit together")
    }
}
