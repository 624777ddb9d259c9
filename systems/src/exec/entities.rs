//! Quick ways for tasks to find the entities of their rows, and whether one is alive.
#![allow(unsafe_code)]

use hecs::{Archetype, Entity, PreparedQuery, World};

/// The entities of a run of an archetype's rows.
#[derive(Clone, Copy)]
pub struct Entities<'a> {
    world: &'a World,
    ids: &'a [u32],
}

impl<'a> Entities<'a> {
    /// Those of one of `world`'s archetypes.
    pub fn of(world: &'a World, archetype: &'a Archetype) -> Self {
        assert!(world.archetypes().any(|own| std::ptr::eq(own, archetype)));
        Self { world, ids: archetype.ids() }
    }

    /// In runs of `grain`.
    pub fn runs(self, grain: usize) -> impl ExactSizeIterator<Item = Self> {
        self.ids.chunks(grain).map(move |ids| Self { ids, ..self })
    }

    /// From the row `first` on.
    pub fn skip(self, first: usize) -> Self {
        Self { ids: &self.ids[first..], ..self }
    }

    pub fn ids(self) -> &'a [u32] {
        self.ids
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> Entity {
        // SAFETY: the id is in an archetype of this world, which is borrowed, so it is alive.
        unsafe { self.world.find_entity_from_id(self.ids[row]) }
    }
}

/// `World::contains` for a loop, into which that is not inlined. It is kept so that it need not allocate.
#[derive(Default)]
pub struct Liveness(PreparedQuery<()>);

// SAFETY: the query fetches no component, so it holds no pointer.
unsafe impl Send for Liveness {}
// SAFETY: nothing can be done through a shared reference to it.
unsafe impl Sync for Liveness {}

impl Liveness {
    pub fn of<'a>(&'a mut self, world: &'a mut World) -> impl Fn(Entity) -> bool + Sync {
        let view = self.0.view_mut(world);
        move |entity| view.contains(entity)
    }
}
