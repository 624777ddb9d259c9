//! The entities of the rows that a task is given.
#![allow(unsafe_code)]

use hecs::{Archetype, Entity, World};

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
