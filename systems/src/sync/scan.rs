//! Parallel passes over hecs queries.

use hecs::{Batch, Query, World};

use crate::exec::{Crew, Page, Pages};

/// How many entities match `Q`.
pub fn count<Q: Query>(world: &World) -> usize {
    let matching = world.archetypes().filter(|archetype| archetype.satisfies::<Q>());
    matching.map(|archetype| archetype.len() as usize).sum()
}

impl Crew<'_> {
    /// Calls `work` on each batch of up to `grain` entities that match `Q`, with a new page.
    pub fn scan<Q: Query, P: Page>(
        &self,
        (world, grain): (&World, u32),
        pages: &mut Pages<P>,
        work: impl Fn(Batch<'_, Q>, &mut P) + Sync,
    ) where
        for<'q> Q::Item<'q>: Send,
    {
        let matching = world.archetypes().filter(|archetype| archetype.satisfies::<Q>());
        let count: u32 = matching.map(|archetype| archetype.len().div_ceil(grain)).sum();
        if count == 0 {
            return;
        }
        let mut query = world.query::<Q>();
        let batches = query.iter_batched(grain).zip(pages.open(count as usize));
        self.deal((batches, count as usize), |(batch, page), _| {
            page.clear();
            work(batch, page);
        });
    }
}
