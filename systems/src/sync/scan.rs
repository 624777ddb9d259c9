//! Parallel passes over the world, and what they find.

use hecs::{Batch, Entity, Query, World};

use crate::exec::{Executor, Page, Pages};

/// One task's findings when it compares components with their copies.
#[derive(Debug, Default)]
pub struct ScanPage {
    /// New, or different.
    pub changed: Vec<Entity>,
    /// New static bodies. They get their slots last, so that those that move lie close together.
    pub scenery: Vec<Entity>,
    /// How many the engine knew, changed or not.
    pub known: usize,
}

impl Page for ScanPage {
    fn clear(&mut self) {
        self.changed.clear();
        self.scenery.clear();
        self.known = 0;
    }
}

/// The findings of a whole pass.
#[derive(Default)]
pub struct Scan {
    pub(super) pages: Pages<ScanPage>,
    /// By id, and then the scenery by id.
    pub changed: Vec<Entity>,
    pub known: usize,
}

impl Scan {
    /// Calls `work` on each batch of up to `grain` entities that match `Q`.
    pub(super) fn take<Q: Query>(
        &mut self,
        exec: &Executor,
        (world, grain): (&World, u32),
        work: impl Fn(Batch<'_, Q>, &mut ScanPage) + Sync,
    ) where
        for<'q> Q::Item<'q>: Send,
    {
        let matching = world.archetypes().filter(|archetype| archetype.satisfies::<Q>());
        let count = matching.map(|archetype| archetype.len().div_ceil(grain) as usize).sum();
        if count > 0 {
            let mut query = world.query::<Q>();
            exec.deal(
                (query.iter_batched(grain).zip(self.pages.open(count)), count),
                |(batch, page), _| {
                    page.clear();
                    work(batch, page);
                },
            );
        }
        self.gather();
    }

    /// Sums up the pages, and empties them.
    pub(super) fn gather(&mut self) {
        self.changed.clear();
        self.known = self.pages.iter().map(|page| page.known).sum();
        for scenery in [false, true] {
            let first = self.changed.len();
            self.changed.extend(
                self.pages
                    .iter()
                    .flat_map(|page| if scenery { &page.scenery } else { &page.changed }),
            );
            self.changed[first..].sort_unstable_by_key(|entity| entity.id());
        }
        self.pages.clear();
    }
}
