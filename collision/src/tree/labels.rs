//! Labels on the items of a tree, by which a search passes over whole nodes.
//!
//! Thousands of things in one spot that cannot meet each other then cost no more than if they were apart.

use fearless_simd::{Simd, mask32x8, prelude::*, u32x8};

use super::{ABSENT, Tree};
use crate::lanes::LANES;

/// What an item is. A node's has the layers and kinds of all below it, and their owner if they share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label {
    /// Its collision layers.
    pub layers: u32,
    /// Bits that mean what the caller chooses. There must be one.
    pub kinds: u32,
    /// Whose it is, or `u32::MAX`.
    pub owner: u32,
}

/// Which items a search wants.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sieve {
    /// They are in one of these layers, if it is set.
    pub mask: Option<u32>,
    /// They are of one of these kinds.
    pub kinds: u32,
    /// They are not this owner's.
    pub not_of: Option<u32>,
}

/// Those of a node's children.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(super) struct Labels {
    layers: [u32; LANES],
    kinds: [u32; LANES],
    owners: [u32; LANES],
}

impl Label {
    /// That of an item that has been given none.
    pub const ANY: Self = Self { layers: u32::MAX, kinds: u32::MAX, owner: u32::MAX };
}

impl Labels {
    fn set(&mut self, lane: usize, label: Label) {
        (self.layers[lane], self.kinds[lane], self.owners[lane]) =
            (label.layers, label.kinds, label.owner);
    }

    fn merged(&self) -> Label {
        let union = |bits: &[u32; LANES]| bits.iter().fold(0, |all, bits| all | bits);
        let mut owners =
            (0..LANES).filter(|&lane| self.kinds[lane] != 0).map(|lane| self.owners[lane]);
        let owner = owners.next().filter(|&first| owners.all(|owner| owner == first));
        Label {
            layers: union(&self.layers),
            kinds: union(&self.kinds),
            owner: owner.unwrap_or(u32::MAX),
        }
    }

    /// The children that may hold what `sieve` wants.
    #[inline(always)]
    pub(super) fn wanted<S: Simd>(&self, simd: S, sieve: &Sieve) -> mask32x8<S> {
        let load = |column| u32x8::load_array_ref(simd, column);
        let layers = load(&self.layers) & sieve.mask.unwrap_or(0) | u32::from(sieve.mask.is_none());
        let own = load(&self.owners).simd_eq(sieve.not_of.unwrap_or(u32::MAX - 1));
        !(layers.simd_eq(0) | (load(&self.kinds) & sieve.kinds).simd_eq(0) | own)
    }
}

impl Tree {
    /// As [`set`](Self::set), with a label.
    pub fn set_labelled(&mut self, id: u32, bounds: crate::Aabb, label: Label) {
        if self.label_of.get(id as usize).is_none_or(|old| *old != label) {
            self.remove(id);
            self.label_of.resize(self.label_of.len().max(id as usize + 1), Label::ANY);
            self.label_of[id as usize] = label;
        }
        self.set(id, bounds);
    }

    /// Brings up to date the labels of the slots from `labelled` on, and those above them. The label of an item
    /// that has gone may linger, which only rules less out.
    pub(super) fn relabel(&mut self) {
        let (mut first, mut count) = (self.labelled.min(self.ids.len()), self.ids.len());
        if first == count && self.labels.len() == self.levels.len() {
            return;
        }
        self.labels.resize_with(self.levels.len(), Vec::new);
        for level in 0..self.levels.len() {
            let (below, here) = self.labels.split_at_mut(level);
            // A level that is new has no labels yet.
            first = first.min(here[0].len() * LANES) / LANES * LANES;
            here[0].truncate(first / LANES);
            here[0].resize(self.levels[level].len(), Labels::default());
            for child in first..count {
                let label = match below.last() {
                    Some(below) => below[child].merged(),
                    None if self.ids[child] == ABSENT => continue,
                    None => {
                        self.label_of.get(self.ids[child] as usize).copied().unwrap_or(Label::ANY)
                    }
                };
                here[0][child / LANES].set(child % LANES, label);
            }
            (first, count) = (first / LANES, here[0].len());
        }
        self.labelled = self.ids.len();
    }
}
