//! Projectiles and mines are stepped where they lie in the user's columns, which `sync` lends.

use hecs::Entity;
use limpet2d_core::{Ballistics, Collider, Explosive, MineState, Projectile, RigidBody, Transform};

use crate::exec::Entities;

/// The entities that have a `Transform`, and a `Projectile` or a `MineState`.
pub trait Store {
    /// Calls `work` once, with a chunk for each archetype. No result may depend on their order, or on
    /// that of their rows.
    fn lend(&mut self, work: &mut dyn FnMut(&mut [Chunk]));
    fn get(&mut self, entity: Entity) -> Option<Row<'_>>;
    fn contains(&self, entity: Entity) -> bool;
    fn explosive(&mut self, entity: Entity) -> Option<&Explosive>;
}

/// One entity's components.
pub struct Row<'a> {
    pub transform: &'a mut Transform,
    pub projectile: Option<&'a mut Projectile>,
    pub mine: Option<&'a mut MineState>,
    pub rigid: Option<&'a mut RigidBody>,
    pub collider: Option<&'a Collider>,
}

/// A run of an archetype's rows. A column that it does not have is empty.
pub struct Chunk<'a> {
    /// The number of its first row. Rows are numbered through all the archetypes.
    pub first: u32,
    pub entities: Entities<'a>,
    pub transforms: &'a mut [Transform],
    pub projectiles: &'a mut [Projectile],
    pub mines: &'a mut [MineState],
    pub rigids: &'a mut [RigidBody],
    pub colliders: &'a [Collider],
    pub ballistics: &'a [Ballistics],
}

impl Chunk<'_> {
    pub fn len(&self) -> usize {
        self.transforms.len()
    }

    /// In runs of `grain` rows.
    pub fn runs(&mut self, grain: usize) -> impl ExactSizeIterator<Item = Chunk<'_>> {
        let mut projectiles = self.projectiles.chunks_mut(grain);
        let mut mines = self.mines.chunks_mut(grain);
        let mut rigids = self.rigids.chunks_mut(grain);
        let mut colliders = self.colliders.chunks(grain);
        let (first, mut ballistics) = (self.first, self.ballistics.chunks(grain));
        let runs = self.entities.runs(grain).zip(self.transforms.chunks_mut(grain));
        runs.enumerate().map(move |(run, (entities, transforms))| Chunk {
            first: first + (run * grain) as u32,
            entities,
            transforms,
            projectiles: projectiles.next().unwrap_or_default(),
            mines: mines.next().unwrap_or_default(),
            rigids: rigids.next().unwrap_or_default(),
            colliders: colliders.next().unwrap_or_default(),
            ballistics: ballistics.next().unwrap_or_default(),
        })
    }
}
