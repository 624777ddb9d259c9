//! Loads the next batch into the cache while this one is being solved.
//!
//! A batch's passes need no memory and its loading needs little else, so the two overlap well.

use limpet2d_collision::prefetch;

use super::batch::Job;
use super::{Edge, EdgeKind};

/// The edges of a later batch that have not been asked for yet.
#[derive(Clone, Copy)]
pub struct BatchPrefetcher<'a> {
    pub edges: &'a [Edge],
    pub job: &'a Job<'a>,
}

impl BatchPrefetcher<'_> {
    /// Splits off the first `count`, or as many as there are.
    #[inline]
    pub fn take(&mut self, count: usize) -> Self {
        let (edges, rest) = self.edges.split_at(count.min(self.edges.len()));
        self.edges = rest;
        Self { edges, job: self.job }
    }

    /// Asks for one edge's constraint and second body. Most first bodies are some edge's second.
    #[inline(always)]
    pub fn load_one(&mut self) {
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
