//! Finds the items of a tree that a box or a line touches.

use fearless_simd::{Simd, dispatch, mask32x8, prelude::*, u32x8};
use glam::Vec2;

use super::{Found, Node, Sieve, Tree};
use crate::Aabb;
use crate::lanes::{LANES, Wide, set_bits};

/// The most nodes of one level that a quick search can keep.
const BREADTH: usize = 88;

/// A box, and a line across it that items must come near to as well.
#[derive(Clone, Copy)]
struct Probe<const LINE: bool> {
    bounds: Aabb,
    sieve: Option<Sieve>,
    from: Vec2,
    across: Vec2,
    width: f32,
}

impl Node {
    /// The children that overlap `bounds`.
    #[inline(always)]
    pub(super) fn overlapping<S: Simd>(&self, simd: S, Aabb { min, max }: &Aabb) -> mask32x8<S> {
        // An empty lane starts at infinity, and must not be found even by a box that ends there.
        let right = if max.x < f32::MAX { max.x } else { f32::MAX };
        (self.min_x.load(simd).simd_le(right) & self.min_y.load(simd).simd_le(max.y))
            & (self.max_x.load(simd).simd_ge(min.x) & self.max_y.load(simd).simd_ge(min.y))
    }
}

impl Probe<false> {
    fn within(bounds: &Aabb, sieve: Option<Sieve>) -> Self {
        Self { bounds: *bounds, sieve, from: Vec2::ZERO, across: Vec2::ZERO, width: 0.0 }
    }
}

impl<const LINE: bool> Probe<LINE> {
    #[inline(always)]
    fn test<S: Simd>(&self, simd: S, tree: &Tree, (level, index): (usize, usize)) -> mask32x8<S> {
        let node = &tree.levels[level][index];
        let (min_x, min_y) = (node.min_x.load(simd), node.min_y.load(simd));
        let (max_x, max_y) = (node.max_x.load(simd), node.max_y.load(simd));
        let hit = node.overlapping(simd, &self.bounds);
        if !LINE {
            return match &self.sieve {
                Some(sieve) => hit & tree.labels[level][index].wanted(simd, sieve),
                None => hit,
            };
        }
        // The box's corners must not all lie to one side of the line.
        let (left, right) =
            ((min_x - self.from.x) * self.across.x, (max_x - self.from.x) * self.across.x);
        let (under, over) =
            ((min_y - self.from.y) * self.across.y, (max_y - self.from.y) * self.across.y);
        let (low, high): (Wide<S>, Wide<S>) =
            (left.min(right) + under.min(over), left.max(right) + under.max(over));
        hit & low.simd_le(self.width) & high.simd_ge(-self.width)
    }
}

impl Tree {
    /// Appends the items whose boxes overlap `bounds`.
    pub fn overlapping(&self, bounds: &Aabb, found: &mut Found) {
        self.search(Probe::within(bounds, None), found);
    }

    /// Appends those of them that `sieve` wants.
    pub fn matching(&self, bounds: &Aabb, sieve: Sieve, found: &mut Found) {
        self.search(Probe::within(bounds, Some(sieve)), found);
    }

    /// Visits the same, for as long as `visit` returns true.
    pub fn visit_matching(&self, bounds: &Aabb, sieve: Sieve, visit: &mut dyn FnMut(u32) -> bool) {
        if self.live > 0 && !self.levels[0].is_empty() {
            self.search_in_depth(&Probe::within(bounds, Some(sieve)), visit);
        }
    }

    /// Appends the items whose boxes come within `margin` of the line from `from` to `to`.
    pub fn along(&self, from: Vec2, to: Vec2, margin: f32, found: &mut Found) {
        let bounds = Aabb::between(from, to);
        let (margin, across) = (margin + bounds.rounding(), (to - from).perp());
        let width = margin * across.abs().element_sum();
        self.search(
            Probe::<true> { bounds: bounds.grown(margin), sieve: None, from, across, width },
            found,
        );
    }

    #[inline(never)]
    fn search<const LINE: bool>(&self, probe: Probe<LINE>, found: &mut Found) {
        if self.live > 0
            && !self.levels[0].is_empty()
            && !dispatch!(self.level, simd => self.search_by_level(simd, &probe, found))
        {
            self.search_in_depth(&probe, &mut |id| {
                found.push(id);
                true
            });
        }
    }

    /// Keeps the children that are hit without branching on which they are, as no processor could
    /// foresee that. Returns false, having found nothing, if they are too many.
    #[inline(always)]
    fn search_by_level<S: Simd, const LINE: bool>(
        &self,
        simd: S,
        probe: &Probe<LINE>,
        found: &mut Found,
    ) -> bool {
        let mut lists = [[0_u32; BREADTH + LANES]; 2];
        let [mut nodes, mut children] = lists.each_mut();
        let (mut count, lanes) = (1, u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]));
        for level in (0..self.levels.len()).rev() {
            let mut kept = 0;
            for &index in &nodes[..count] {
                if kept > BREADTH {
                    return false;
                }
                let hit = probe.test(simd, self, (level, index as usize));
                (lanes + index * LANES as u32)
                    .compress(hit)
                    .store_slice(&mut children[kept..kept + LANES]);
                kept += hit.to_bitmask().count_ones() as usize;
            }
            (nodes, children, count) = (children, nodes, kept);
        }
        if count > 0 {
            nodes[..count].iter_mut().for_each(|slot| *slot = self.ids[*slot as usize]);
            found.extend_from_slice(&nodes[..count]);
        }
        true
    }

    #[inline(never)]
    fn search_in_depth<const LINE: bool>(
        &self,
        probe: &Probe<LINE>,
        visit: &mut dyn FnMut(u32) -> bool,
    ) {
        // Seven siblings wait on each of at most eleven levels.
        let (mut stack, mut waiting) = ([(self.levels.len() - 1, 0); 80], 1);
        dispatch!(self.level, simd => while waiting > 0 {
            waiting -= 1;
            let (level, index) = stack[waiting];
            let hit = probe.test(simd, self, (level, index)).to_bitmask();
            for child in set_bits(hit).map(|lane| index * LANES + lane) {
                if level == 0 {
                    if !visit(self.ids[child]) {
                        return;
                    }
                } else {
                    stack[waiting] = (level - 1, child);
                    waiting += 1;
                }
            }
        });
    }
}
