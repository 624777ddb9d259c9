//! Takes area from a region, or adds to it, in jobs that can run side by side.

use glam::{DVec2, IVec2};
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;

use super::patch::{self, Patch, Polygon, Ring, combine, doubled_area};
use super::quadtree::{Cell, Node};
use super::{PatchId, Region};

/// A leaf that more cutters reach is split first, so that they are shared out.
const MAX_CUTTERS: usize = 8;

/// An area to take or add, in a region's frame.
pub struct Cutter {
    rings: Vec<Ring>,
    bounds: [IVec2; 2],
}

/// The cutting of one cell.
pub struct Job {
    cell: Cell,
    polygons: Vec<Polygon>,
    cutters: Vec<usize>,
    /// The cell is part of a leaf, so it needs a node even if it does not change.
    split: bool,
    /// Its new node, and twice the area that it has gained.
    outcome: Option<(Node, i64)>,
}

/// The patches that a change has taken from a region, and those that it has added.
pub type Difference<'a> = [Vec<(PatchId, &'a Patch)>; 2];

impl Cutter {
    /// What `outlines` wind round counter-clockwise, as far as a region reaches.
    pub fn new(outlines: impl Iterator<Item = Vec<DVec2>>) -> Self {
        let rings = Vec::from_iter(
            outlines
                .map(|outline| Vec::from_iter(within_reach(outline).into_iter().map(patch::snap))),
        );
        Self { bounds: patch::bounds(rings.iter().flatten()), rings }
    }

    /// The same area.
    pub fn to_region(&self) -> Region {
        Region::of(&self.rings, FillRule::NonZero)
    }
}

/// Clips an outline to the square that a region can fill, as Sutherland and Hodgman do.
fn within_reach(mut outline: Vec<DVec2>) -> Vec<DVec2> {
    for outwards in [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y] {
        let beyond = |point: DVec2| point.dot(outwards) - f64::from(Region::REACH);
        if outline.iter().any(|&point| beyond(point) > 0.0) {
            let kept = patch::edges(&outline).flat_map(|[from, to]| {
                let (a, b) = (beyond(from), beyond(to));
                ((a > 0.0) != (b > 0.0))
                    .then(|| from.lerp(to, a / (a - b)))
                    .into_iter()
                    .chain((b <= 0.0).then_some(to))
            });
            outline = kept.collect();
        }
    }
    outline
}

/// The jobs that take `cutters` from a region, or `fill` it with them.
pub fn plan(region: &Region, cutters: &[Cutter], fill: bool) -> Vec<Job> {
    let (mut jobs, mut due) =
        (Vec::new(), vec![(&region.root, Cell::ROOT, Vec::from_iter(0..cutters.len()))]);
    while let Some((node, cell, near)) = due.pop() {
        match node {
            Node::Leaf(patches) if patches.is_empty() && !fill => {}
            Node::Leaf(patches) => {
                let polygons = patches.iter().map(|patch| patch.rings().to_vec()).collect();
                Job { cell, polygons, cutters: near, split: false, outcome: None }
                    .share(cutters, &mut jobs);
            }
            Node::Branch(children) => {
                let children = children
                    .iter()
                    .zip(cell.children())
                    .map(|(child, cell)| (child, cell, reaching(cell, &near, cutters)));
                due.extend(children.filter(|(.., near)| !near.is_empty()));
            }
        }
    }
    jobs
}

fn reaching(cell: Cell, near: &[usize], cutters: &[Cutter]) -> Vec<usize> {
    near.iter().copied().filter(|&index| cell.overlaps(cutters[index].bounds)).collect()
}

impl Job {
    fn share(self, cutters: &[Cutter], jobs: &mut Vec<Self>) {
        let is_small = |&&index: &&usize| {
            (cutters[index].bounds[1] - cutters[index].bounds[0]).max_element() < self.cell.side / 2
        };
        if self.cutters.iter().filter(is_small).count() <= MAX_CUTTERS || !self.cell.can_split() {
            return jobs.push(self);
        }
        for cell in self.cell.children() {
            let (polygons, near) =
                (cell.clip(&self.polygons), reaching(cell, &self.cutters, cutters));
            Self { cell, polygons, cutters: near, split: true, outcome: None }.share(cutters, jobs);
        }
    }

    /// Does it, with what [`plan`] was given.
    pub fn run(&mut self, cutters: &[Cutter], fill: bool) {
        let (own, cuts) = (
            self.polygons.iter().flatten(),
            self.cutters.iter().flat_map(|&index| &cutters[index].rings),
        );
        let result = match fill {
            true => combine(
                own.chain(cuts),
                [&self.cell.ring()],
                OverlayRule::Intersect,
                FillRule::NonZero,
            ),
            false => combine(own, cuts, OverlayRule::Difference, FillRule::NonZero),
        };
        let area = |polygons: &[Polygon]| {
            polygons.iter().flatten().map(|ring| doubled_area(ring)).sum::<i64>()
        };
        let gain = area(&result) - area(&self.polygons);
        // Rounding alone can tip it the other way.
        if gain.signum() == if fill { 1 } else { -1 } {
            self.outcome = Some((Node::of(result, self.cell), gain));
        } else if self.split {
            self.outcome = Some((Node::of(std::mem::take(&mut self.polygons), self.cell), 0));
        }
    }
}

/// What the `jobs` have made of a region, and the area that that has gained. `None` if they have changed nothing.
pub fn assemble(region: &Region, jobs: Vec<Job>) -> Option<(Region, f32)> {
    let gain: i64 =
        jobs.iter().filter_map(|job| job.outcome.as_ref()).map(|outcome| outcome.1).sum();
    let mut grafts =
        Vec::from_iter(jobs.into_iter().filter_map(|job| Some((job.cell, job.outcome?.0))));
    (gain != 0).then(|| {
        (Region { root: region.root.grafted(Cell::ROOT, &mut grafts) }, patch::area_of(gain))
    })
}

/// A region without some of its patches, and one of only those.
pub fn partition(region: &Region, ids: &[PatchId]) -> [Region; 2] {
    let mut ids = ids.to_vec();
    ids.sort_unstable_by_key(|id| id.cell.id());
    [(false, &region.root), (true, &Node::default())].map(|(chosen, base)| {
        let grafts = ids.chunk_by(|a, b| a.cell == b.cell).flat_map(|ids| {
            let (cell, mut leaves) = (ids[0].cell, Vec::new());
            region.root.find(Cell::ROOT, [cell.min, cell.max()], &mut leaves);
            leaves.into_iter().map(move |(cell, patches)| {
                let kept = cell.number(patches).filter(|(id, _)| ids.contains(id) == chosen);
                (cell, Node::Leaf(kept.map(|(_, patch)| patch.clone()).collect()))
            })
        });
        Region { root: base.grafted(Cell::ROOT, &mut Vec::from_iter(grafts)) }
    })
}

/// It looks only at what the two do not share.
pub fn difference<'a>(old: &'a Region, new: &'a Region) -> Difference<'a> {
    let mut lists = Default::default();
    Node::differ(&old.root, &new.root, Cell::ROOT, &mut lists);
    [lists.0, lists.1]
        .map(|leaves| leaves.into_iter().flat_map(|(cell, patches)| cell.number(patches)).collect())
}
