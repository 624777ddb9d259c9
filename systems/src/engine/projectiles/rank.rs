//! Projectiles where they lie in the world's columns, and the groups that they are taken in.

#![allow(unsafe_code)]

use hecs::{Archetype, World};
use limpet2d_collision::{Lines, prefetch, prefetch_far};
use limpet2d_core::{MineState, OnHit, Projectile, Transform};

use super::targets::Target;
use super::{Airfield, Log, Volley};
use crate::exec::{Crew, Entities, Shared, grain_for};

pub const GROUP: usize = Lines::COUNT;

/// A run of rows of an archetype with projectiles.
pub struct Rank<'a> {
    /// The archetype's row that it starts at.
    first: u32,
    pub entities: Entities<'a>,
    pub transforms: &'a mut [Transform],
    pub projectiles: &'a mut [Projectile],
    /// Empty unless they are mines.
    pub mines: &'a mut [MineState],
}

impl Rank<'_> {
    /// Calls `work` on each run of an archetype's rows, if it has projectiles.
    pub fn scan(
        crew: &Crew,
        (world, archetype): (&World, &Archetype),
        Airfield { logs, volleys, .. }: &mut Airfield,
        work: impl Fn(&mut Rank, &mut Volley, &mut Log) + Sync,
    ) {
        // A rank ends with its lanes part empty, so a large crowd gets long ones.
        let count = archetype.len() as usize;
        let most = (count / 64).clamp(1024, 2048).next_multiple_of(GROUP);
        let grain = (grain_for(count) as usize).clamp(256, most);
        let (Some(mut transforms), Some(mut projectiles)) =
            (archetype.get::<&mut Transform>(), archetype.get::<&mut Projectile>())
        else {
            return;
        };
        let mut mines = archetype.get::<&mut MineState>();
        let mut mines = mines.as_deref_mut().unwrap_or_default().chunks_mut(grain);
        let columns = transforms.chunks_mut(grain).zip(projectiles.chunks_mut(grain));
        let ranks = Entities::of(world, archetype).runs(grain).zip(columns).enumerate().map(
            |(run, (entities, (transforms, projectiles)))| Rank {
                first: (run * grain) as u32,
                entities,
                transforms,
                projectiles,
                mines: mines.next().unwrap_or_default(),
            },
        );
        crew.each_into(ranks, (logs, volleys), |mut rank, volley, log| {
            work(&mut rank, volley, log)
        });
    }
}

/// The components of darts, by their rows.
pub struct Roster<'a> {
    /// The archetype's row that it starts at.
    pub first: u32,
    transforms: Shared<'a, Transform>,
    projectiles: Shared<'a, Projectile>,
    /// Empty unless they are mines.
    pub mines: &'a [MineState],
}

impl<'a> Roster<'a> {
    pub fn of(rank: &'a mut Rank) -> Self {
        let (transforms, projectiles) =
            (Shared::new(rank.transforms), Shared::new(rank.projectiles));
        Self { first: rank.first, transforms, projectiles, mines: rank.mines }
    }

    /// Of a whole archetype that has no mines.
    ///
    /// # Safety
    /// It must be used only with rows that nothing else uses meanwhile.
    pub unsafe fn shared(
        (transforms, projectiles): (Shared<'a, Transform>, Shared<'a, Projectile>),
    ) -> Self {
        Self { first: 0, transforms, projectiles, mines: &[] }
    }

    #[inline(always)]
    pub fn prefetch(&self, row: u32) {
        prefetch(self.transforms.address(row as usize), 1);
        prefetch(self.projectiles.address(row as usize), 2);
    }

    /// Starts to load some rows, which may be past the end.
    #[inline(always)]
    pub fn prefetch_far<const ROWS: usize>(&self, first: usize) {
        prefetch_far(self.transforms.address(first), size_of::<[Transform; ROWS]>().div_ceil(64));
        prefetch_far(self.projectiles.address(first), size_of::<[Projectile; ROWS]>().div_ceil(64));
    }

    #[inline(always)]
    pub fn get_mut(&mut self, row: u32) -> (&mut Transform, &mut Projectile) {
        // SAFETY: the row is this roster's alone, and the result borrows that.
        unsafe { (self.transforms.get(row as usize), self.projectiles.get(row as usize)) }
    }

    #[inline(always)]
    pub fn get(&self, row: u32) -> &Projectile {
        // SAFETY: the row is this roster's alone, and the result borrows that.
        unsafe { self.projectiles.read(row as usize) }
    }

    #[inline(always)]
    pub fn ricochets(&self, row: u32) -> bool {
        matches!(self.get(row).on_hit, OnHit::Ricochet { .. })
    }

    /// Whether a plain target can stop the projectile in `row`.
    #[inline(always)]
    pub fn meets(&self, row: u32, target: &Target) -> bool {
        let projectile = self.get(row);
        let owner = self.mines.get(row as usize).and_then(|mine| mine.owner).or(projectile.owner);
        projectile.filter.meets(target.filter) & (owner != Some(target.entity))
    }
}

/// The rows of a rank that make up a group.
pub trait Rows: Copy {
    /// They are a whole group, side by side.
    const DENSE: bool;

    fn count(self) -> usize;
    /// The row of a member. Past the count it is that of some other.
    fn row(self, index: usize) -> usize;
    /// The part of a column that holds them, and a member's place in that.
    fn window<T>(self, column: &mut [T]) -> &mut [T];
    fn place(self, index: usize) -> usize;
}

/// A whole group, from this row on.
#[derive(Clone, Copy)]
pub struct Dense(pub usize);

impl Rows for Dense {
    const DENSE: bool = true;

    #[inline(always)]
    fn count(self) -> usize {
        GROUP
    }

    #[inline(always)]
    fn row(self, index: usize) -> usize {
        self.0 + index
    }

    #[inline(always)]
    fn window<T>(self, column: &mut [T]) -> &mut [T] {
        &mut column[self.0..][..GROUP]
    }

    #[inline(always)]
    fn place(self, index: usize) -> usize {
        index % GROUP
    }
}

impl Rows for &[u16] {
    const DENSE: bool = false;

    #[inline(always)]
    fn count(self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn row(self, index: usize) -> usize {
        self[index.min(self.len() - 1)].into()
    }

    #[inline(always)]
    fn window<T>(self, column: &mut [T]) -> &mut [T] {
        column
    }

    #[inline(always)]
    fn place(self, index: usize) -> usize {
        self.row(index)
    }
}
