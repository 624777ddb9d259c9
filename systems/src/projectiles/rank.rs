//! Projectiles where they lie in the world's columns, and the groups that they are taken in.

use hecs::{Archetype, World};
use limpet2d_collision::Lines;
use limpet2d_core::{MineState, Projectile, Transform};

use super::{Log, Volley};
use crate::parallel::{Crew, Entities, Padded, Pages, grain_for};

pub const GROUP: usize = Lines::COUNT;

/// A run of rows of an archetype with projectiles.
pub struct Rank<'a> {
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
        scratch: (&mut Pages<Log>, &mut Vec<Padded<Volley>>),
        work: impl Fn(&mut Rank, &mut Volley, &mut Log) + Sync,
    ) {
        let grain = (grain_for(archetype.len() as usize) as usize).clamp(256, 1024);
        let (Some(mut transforms), Some(mut projectiles)) =
            (archetype.get::<&mut Transform>(), archetype.get::<&mut Projectile>())
        else {
            return;
        };
        let mut mines = archetype.get::<&mut MineState>();
        let mut mines = mines.as_deref_mut().unwrap_or_default().chunks_mut(grain);
        let columns = transforms.chunks_mut(grain).zip(projectiles.chunks_mut(grain));
        let ranks = Entities::runs(world, archetype, grain).zip(columns).map(
            |(entities, (transforms, projectiles))| Rank {
                entities,
                transforms,
                projectiles,
                mines: mines.next().unwrap_or_default(),
            },
        );
        crew.each_into(ranks, scratch, |mut rank, volley, log| work(&mut rank, volley, log));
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
