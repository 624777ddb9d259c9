//! Projectiles where they lie in the world's columns, and the groups that they are taken in.

#![allow(unsafe_code)]

use limpet2d_collision::{Lines, prefetch, prefetch_far};
use limpet2d_core::{Ballistics, MineState, OnHit, Projectile, Transform};
use smallvec::SmallVec;

use super::targets::Target;
use crate::engine::store::Chunk;
use crate::exec::{Shared, grain_for};

pub const GROUP: usize = Lines::COUNT;

/// A chunk's length, for an archetype of `count` rows. It ends with its lanes part empty, so a large
/// crowd gets long ones.
pub fn chunk_length(count: usize) -> usize {
    let most = (count / 64).clamp(1024, 2048).next_multiple_of(GROUP);
    (grain_for(count) as usize).clamp(256, most)
}

/// The columns of a chunk, for threads to share.
#[derive(Clone, Copy)]
pub struct Columns<'a> {
    first: u32,
    transforms: Shared<'a, Transform>,
    projectiles: Shared<'a, Projectile>,
    ballistics: &'a [Ballistics],
}

impl<'a> Columns<'a> {
    /// Those of the `chunks` that have projectiles, the longest first.
    pub fn of_all(chunks: &'a mut [Chunk]) -> SmallVec<[Self; 8]> {
        let flying = chunks.iter_mut().filter(|chunk| !chunk.projectiles.is_empty());
        let mut all: SmallVec<[Self; 8]> = flying.map(|chunk| RowView::of(chunk).main).collect();
        all.sort_unstable_by_key(|columns| std::cmp::Reverse(columns.projectiles.len()));
        all
    }
}

/// The components of projectiles, by the numbers of their rows.
pub struct RowView<'a> {
    /// Most rows are in these.
    main: Columns<'a>,
    others: &'a [Columns<'a>],
    /// Those of `main`, or none.
    mines: &'a [MineState],
}

impl<'a> RowView<'a> {
    pub fn of(chunk: &'a mut Chunk) -> Self {
        assert!(chunk.projectiles.len() <= chunk.transforms.len());
        let (transforms, projectiles) =
            (Shared::new(chunk.transforms), Shared::new(chunk.projectiles));
        Self {
            main: Columns {
                first: chunk.first,
                transforms,
                projectiles,
                ballistics: chunk.ballistics,
            },
            others: &[],
            mines: chunk.mines,
        }
    }

    /// It knows of no mines.
    ///
    /// # Safety
    /// It must be used only with rows that nothing else uses meanwhile.
    pub unsafe fn shared(all: &'a [Columns<'a>]) -> Self {
        Self { main: all[0], others: &all[1..], mines: &[] }
    }

    /// The columns that hold a row, and its place in them, which is in bounds.
    #[inline(always)]
    fn locate(&self, row: u32) -> (&Columns<'a>, usize) {
        let place = row.wrapping_sub(self.main.first) as usize;
        if place < self.main.projectiles.len() {
            (&self.main, place)
        } else {
            Self::search(self.others, row)
        }
    }

    #[cold]
    fn search(all: &'a [Columns<'a>], row: u32) -> (&'a Columns<'a>, usize) {
        let mut places =
            all.iter().map(|columns| (columns, row.wrapping_sub(columns.first) as usize));
        places
            .find(|(columns, place)| *place < columns.projectiles.len())
            .expect("a flight keeps its row")
    }

    pub fn has_mines(&self) -> bool {
        !self.mines.is_empty()
    }

    #[inline(always)]
    pub fn mine(&self, row: u32) -> Option<&'a MineState> {
        self.mines.get(row.wrapping_sub(self.main.first) as usize)
    }

    #[inline(always)]
    pub fn ballistics(&self, row: u32) -> Option<&'a Ballistics> {
        let (columns, place) = self.locate(row);
        columns.ballistics.get(place)
    }

    #[inline(always)]
    pub fn prefetch(&self, row: u32) {
        let place = row.wrapping_sub(self.main.first) as usize;
        prefetch(self.main.transforms.address(place), 1);
        prefetch(self.main.projectiles.address(place), 2);
    }

    /// Starts to load some rows from the place `first` in its chunk, which may be past the end.
    #[inline(always)]
    pub fn prefetch_far<const ROWS: usize>(&self, first: usize) {
        prefetch_far(
            self.main.transforms.address(first),
            size_of::<[Transform; ROWS]>().div_ceil(64),
        );
        prefetch_far(
            self.main.projectiles.address(first),
            size_of::<[Projectile; ROWS]>().div_ceil(64),
        );
    }

    #[inline(always)]
    pub fn get_mut(&mut self, row: u32) -> (&mut Transform, &mut Projectile) {
        let (columns, place) = self.locate(row);
        // SAFETY: the row is in bounds and is this view's alone, and the result borrows that.
        unsafe {
            (columns.transforms.get_unchecked(place), columns.projectiles.get_unchecked(place))
        }
    }

    #[inline(always)]
    pub fn get(&self, row: u32) -> &Projectile {
        let (columns, place) = self.locate(row);
        // SAFETY: as above.
        unsafe { columns.projectiles.read_unchecked(place) }
    }

    #[inline(always)]
    pub fn ricochets(&self, row: u32) -> bool {
        matches!(self.get(row).on_hit, OnHit::Ricochet { .. })
    }

    /// Whether a plain target can stop the projectile in `row`.
    #[inline(always)]
    pub fn meets(&self, row: u32, target: &Target) -> bool {
        let projectile = self.get(row);
        let owner = self.mine(row).and_then(|mine| mine.owner).or(projectile.owner);
        projectile.filter.meets(target.filter) & (owner != Some(target.entity))
    }
}

/// The rows of a chunk that make up a group.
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
