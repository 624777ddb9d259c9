//! Deals constraints into colours, within which no two share a body, and colours into lanes.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

use limpet2d_collision::lanes::Quad;
use limpet2d_collision::lanes::strips::LANES;

use super::regions::Regions;
use super::{Edge, EdgeKind};
use crate::engine::bodies::GROUND;
use crate::exec::Executor;

/// The last colour takes what fits in no other, one constraint to a bundle and in order.
pub const COLOURS: usize = 64;

/// Bundles to a task. A pass over one takes some 30 ns, and claiming a task about as long.
const GRAIN: usize = 12;

/// Up to sixteen constraints that are solved at once. No row appears twice, except the one that the
/// unused lanes share.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lanes {
    pub rows: [[Offset; LANES]; 2],
    /// The unused lanes repeat the first.
    pub ids: [u32; LANES],
    pub count: u32,
    /// Every first body is the ground. Its row is shared with others, and must not be written.
    pub grounded: bool,
}

/// A row, as the place of its quad in bytes. That saves an instruction on every use.
#[derive(Clone, Copy, Debug, Default)]
pub struct Offset(u32);

impl Offset {
    #[inline(always)]
    fn of(row: u32) -> Self {
        Self(row.wrapping_mul(size_of::<Quad>() as u32))
    }

    #[inline(always)]
    pub fn bytes(self) -> usize {
        self.0 as usize
    }

    #[inline(always)]
    pub fn row(self) -> usize {
        self.bytes() / size_of::<Quad>()
    }
}

/// The constraints of one kind in one batch.
#[derive(Debug, Default)]
pub struct Colouring {
    pub lanes: Vec<Lanes>,
    /// Stretches of `lanes` that one thread solves in order.
    tasks: Vec<Range<usize>>,
    /// Stretches of `tasks` that share no row. Each must finish before the next begins.
    jobs: Vec<Range<usize>>,
}

/// Gives a batch's bodies their rows. A body that is not dynamic gets a row for each use, so that
/// no two lanes ever write the same one.
pub struct RowAllocator<'a> {
    pub row_of: &'a [AtomicU32],
    pub dynamic: usize,
    /// The slots of the rows that follow the dynamic ones.
    pub extras: &'a mut Vec<u32>,
}

impl RowAllocator<'_> {
    #[inline]
    fn row_of(&self, slot: u32) -> u32 {
        self.row_of[slot as usize].load(Ordering::Relaxed)
    }

    #[inline]
    pub fn row(&mut self, slot: u32, dynamic: bool) -> u32 {
        if dynamic {
            return self.row_of(slot);
        }
        self.extras.push(slot);
        (self.dynamic + self.extras.len() - 1) as u32
    }
}

#[derive(Default)]
pub struct ColourScratch {
    /// For each row, a bit for each colour that uses it.
    taken: Vec<u64>,
    /// The edges of one kind.
    coloured: Vec<Coloured>,
    regions: Regions,
}

/// An edge that has its colour.
#[derive(Clone, Copy, Default)]
pub struct Coloured {
    /// Among the batch's edges.
    pub index: u32,
    /// Those of its dynamic bodies, or the only one twice.
    pub rows: [u32; 2],
    pub colour: u8,
    /// The region that it is in, or the number of regions if it is in none.
    pub region: u8,
}

impl Colouring {
    pub fn clear(&mut self) {
        self.lanes.clear();
        self.tasks.clear();
        self.jobs.clear();
    }

    /// The tasks of each job.
    pub fn jobs(&self) -> impl DoubleEndedIterator<Item = &[Range<usize>]> {
        self.jobs.iter().map(|job| &self.tasks[job.clone()])
    }

    /// Adds a job of these tasks. Jobs of one task join up, which saves their overhead.
    fn add_job(&mut self, mut tasks: impl ExactSizeIterator<Item = Range<usize>>) {
        let first = self.tasks.len();
        if tasks.len() == 1 && self.jobs.last().is_some_and(|job| job.len() == 1) {
            self.tasks[first - 1].end = tasks.next().map_or(0, |task| task.end);
        } else if tasks.len() > 0 {
            self.tasks.extend(tasks);
            self.jobs.push(first..self.tasks.len());
        }
    }

    /// Adds the job of one colour's `lanes`.
    fn add_colour(&mut self, exec: &Executor, colour: usize, lanes: Range<usize>) {
        let grain = if colour == COLOURS - 1 {
            usize::MAX / 2
        } else {
            exec.even_grain(lanes.len(), GRAIN)
        };
        self.add_job(lanes.clone().step_by(grain).map(|first| first..lanes.end.min(first + grain)));
    }

    /// Deals edges that share no body, which need only one colour.
    pub fn deal_in_turn(&mut self, exec: &Executor, edges: &[Edge], allocator: &mut RowAllocator) {
        self.clear();
        self.lanes.extend((0..edges.len() as u32).step_by(LANES).map(|first| {
            let count = (LANES as u32).min(edges.len() as u32 - first);
            let ids = std::array::from_fn(|lane| first + (count - 1).min(lane as u32));
            Lanes { ids, count, ..Lanes::default() }
        }));
        self.add_colour(exec, 0, 0..self.lanes.len());
        self.assign_rows(edges, allocator);
    }

    /// Deals the edges of one kind. Those within each of so many [`Regions`] of the rows come first.
    pub fn deal(
        &mut self,
        exec: &Executor,
        (kind, regions): (EdgeKind, usize),
        edges: &[Edge],
        allocator: &mut RowAllocator,
        scratch: &mut ColourScratch,
    ) {
        self.clear();
        let ColourScratch { taken, coloured, regions: split } = scratch;
        let counts = choose(kind, edges, allocator, (taken, coloured));
        let cursors = split.divide(regions, counts, taken, coloured);
        self.lay_out(exec, cursors);
        for &Coloured { index, colour, region, .. } in &*coloured {
            let cursor = &mut cursors[usize::from(region)][usize::from(colour)];
            let (lanes, lane) = (&mut self.lanes[*cursor / LANES], *cursor % LANES);
            *cursor += if usize::from(colour) == COLOURS - 1 { LANES } else { 1 };
            (lanes.ids[lane], lanes.count) = (index, lanes.count + 1);
        }
        self.assign_rows(edges, allocator);
    }

    /// Makes the jobs and empty lanes for so many edges of each region and colour. Each count becomes
    /// the place of the first of its edges.
    fn lay_out(&mut self, exec: &Executor, counts: &mut [[usize; COLOURS]]) {
        let Some((border, regions)) = counts.split_last_mut() else { return };
        let mut end = 0;
        let reserve = |end: &mut usize, (colour, count): (usize, &mut usize)| {
            let (first, count) = (*end, std::mem::replace(count, *end * LANES));
            *end += if colour == COLOURS - 1 { count } else { count.div_ceil(LANES) };
            first..*end
        };
        self.add_job(regions.iter_mut().map(|counts| {
            let first = end;
            counts.iter_mut().enumerate().for_each(|count| _ = reserve(&mut end, count));
            first..end
        }));
        for (colour, count) in border.iter_mut().enumerate().filter(|(_, count)| **count > 0) {
            self.add_colour(exec, colour, reserve(&mut end, (colour, count)));
        }
        self.lanes.resize(end, Lanes::default());
    }

    /// Turns the lanes' ids, which are indices of `edges` so far, into those of their constraints,
    /// and gives them their rows.
    fn assign_rows(&mut self, edges: &[Edge], allocator: &mut RowAllocator) {
        let ground = Offset::of(allocator.row(GROUND, false));
        for lanes in &mut self.lanes {
            let used = lanes.count as usize;
            let dealt = lanes.ids.map(|index| &edges[index as usize]);
            lanes.grounded = dealt[..used].iter().all(|edge| edge.bodies[0] == GROUND);
            let spare =
                if used < LANES { Offset::of(allocator.row(GROUND, false)) } else { ground };
            (lanes.ids, lanes.rows) = ([dealt[0].id; LANES], [[spare; LANES]; 2]);
            for (lane, edge) in dealt[..used].iter().enumerate() {
                let mut assign_rows = |side: usize| {
                    Offset::of(allocator.row(edge.bodies[side], edge.is_dynamic(side)))
                };
                lanes.rows[0][lane] = if lanes.grounded { ground } else { assign_rows(0) };
                (lanes.ids[lane], lanes.rows[1][lane]) = (edge.id, assign_rows(1));
            }
        }
    }
}

/// Colours greedily, and returns how many edges got each colour.
fn choose(
    kind: EdgeKind,
    edges: &[Edge],
    allocator: &RowAllocator,
    (taken, coloured): (&mut Vec<u64>, &mut Vec<Coloured>),
) -> [usize; COLOURS] {
    taken.clear();
    taken.resize(allocator.dynamic, 0);
    coloured.clear();
    let (taken, mut counts) = (&mut taken[..], [0; COLOURS]);
    // A body's constraints with the scenery come after its others, so they have the last word.
    for mutual in [true, false] {
        let is_due = |edge: &Edge| edge.kind == kind && (edge.dynamic == 3) == mutual;
        for (edge, index) in edges.iter().zip(0..).filter(|(edge, _)| is_due(edge)) {
            let a = allocator.row_of(edge.anchor());
            let b = if mutual { allocator.row_of(edge.bodies[1]) } else { a };
            let used = taken[a as usize] | taken[b as usize];
            let free = if mutual { used.trailing_ones() } else { u64::BITS - used.leading_zeros() };
            let colour = (free as usize).min(COLOURS - 1);
            taken[a as usize] |= 1 << colour;
            taken[b as usize] |= 1 << colour;
            coloured.push(Coloured { index, rows: [a, b], colour: colour as u8, region: 0 });
            counts[colour] += 1;
        }
    }
    counts
}
