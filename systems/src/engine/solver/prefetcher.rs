//! Loads the next batch into the cache while this one is being solved.
//!
//! A batch's passes need no memory and its loading needs little else, so the two overlap well.

use limpet2d_collision::prefetch;

use super::batch::Job;
use super::{Edge, EdgeKind};

/// The edges that are asked for in each pass over a bundle.
const SHARE: usize = 2;

/// The edges of a later batch that have not been asked for yet.
#[derive(Clone, Copy)]
pub struct BatchPrefetcher<'a> {
    pub edges: &'a [Edge],
    pub job: &'a Job<'a>,
}

impl BatchPrefetcher<'_> {
    /// Splits off the share of so many `bundles`, or as many as there are.
    #[inline]
    pub fn take(&mut self, bundles: usize) -> Self {
        let (edges, rest) = self.edges.split_at((bundles * SHARE).min(self.edges.len()));
        self.edges = rest;
        Self { edges, job: self.job }
    }

    /// Asks for one bundle's share.
    #[inline(always)]
    pub fn load_share(&mut self) {
        (0..SHARE).for_each(|_| self.load_one());
    }

    /// Asks for one edge's constraint and second body. Most first bodies are some edge's second.
    #[inline(always)]
    fn load_one(&mut self) {
        let Some(edge) = self.edges.split_off_first() else { return };
        let (job, id) = (self.job, edge.id as usize);
        let source: *const u8 = match edge.kind {
            EdgeKind::Contact => job.contacts.address(id).cast(),
            EdgeKind::Pin | EdgeKind::Joint => job.joints.address(id).cast(),
            EdgeKind::WideRope | EdgeKind::Rope | EdgeKind::Tie => job.ropes.address(id).cast(),
        };
        prefetch(source, 2);
        prefetch(job.bodies.address(edge.bodies[1] as usize), 2);
    }
}
