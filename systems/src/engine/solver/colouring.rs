//! Deals constraints into colours, within which no two share a body, and colours into lanes.

use std::sync::atomic::{AtomicU32, Ordering};

use limpet2d_collision::lanes::{LANES, Quad};

use super::{Edge, EdgeKind};
use crate::engine::bodies::GROUND;

/// The last colour takes what fits in no other, one constraint to a bundle and in order.
const COLOURS: usize = 64;

/// Up to eight constraints that are solved at once. No row appears twice, except the one that the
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
    /// Where each colour ends in `lanes`, and whether its bundles may be solved in any order.
    pub colours: Vec<(usize, bool)>,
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
    colour_of: Vec<u8>,
}

impl Colouring {
    pub fn clear(&mut self) {
        self.lanes.clear();
        self.colours.clear();
    }

    /// Deals edges that share no body, which need only one colour.
    pub fn deal_in_turn(&mut self, edges: &[Edge], allocator: &mut RowAllocator) {
        self.clear();
        self.lanes.extend((0..edges.len() as u32).step_by(LANES).map(|first| {
            let count = (LANES as u32).min(edges.len() as u32 - first);
            let ids = std::array::from_fn(|lane| first + (count - 1).min(lane as u32));
            Lanes { ids, count, ..Lanes::default() }
        }));
        self.colours.push((self.lanes.len(), true));
        self.assign_rows(edges, allocator);
    }

    pub fn deal(
        &mut self,
        kind: EdgeKind,
        edges: &[Edge],
        allocator: &mut RowAllocator,
        scratch: &mut ColourScratch,
    ) {
        self.clear();
        let counts = scratch.choose(kind, edges, allocator);
        let mut cursors = [0; COLOURS];
        let mut end = 0;
        for (colour, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0) {
            let overflow = colour == COLOURS - 1;
            cursors[colour] = end * LANES;
            end += if overflow { count } else { count.div_ceil(LANES) };
            self.colours.push((end, !overflow));
        }
        self.lanes.resize(end, Lanes::default());

        for ((_, &colour), index) in
            edges.iter().zip(&scratch.colour_of).zip(0..).filter(|((edge, _), _)| edge.kind == kind)
        {
            let cursor = &mut cursors[usize::from(colour)];
            let (lanes, lane) = (&mut self.lanes[*cursor / LANES], *cursor % LANES);
            *cursor += if usize::from(colour) == COLOURS - 1 { LANES } else { 1 };
            (lanes.ids[lane], lanes.count) = (index, lanes.count + 1);
        }
        self.assign_rows(edges, allocator);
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

impl ColourScratch {
    /// Colours greedily, and returns how many edges got each colour.
    fn choose(
        &mut self,
        kind: EdgeKind,
        edges: &[Edge],
        allocator: &RowAllocator,
    ) -> [usize; COLOURS] {
        self.taken.clear();
        self.taken.resize(allocator.dynamic, 0);
        self.colour_of.resize(edges.len(), 0);
        let mut counts = [0; COLOURS];
        // A body's constraints with the scenery come after its others, so they have the last word.
        for mutual in [true, false] {
            let is_due = |edge: &Edge| edge.kind == kind && (edge.dynamic == 3) == mutual;
            for (edge, colour_of) in
                edges.iter().zip(&mut self.colour_of).filter(|(edge, _)| is_due(edge))
            {
                let a = allocator.row_of(edge.anchor()) as usize;
                let b = if mutual { allocator.row_of(edge.bodies[1]) as usize } else { a };
                let taken = self.taken[a] | self.taken[b];
                let free =
                    if mutual { taken.trailing_ones() } else { u64::BITS - taken.leading_zeros() };
                let colour = (free as usize).min(COLOURS - 1);
                self.taken[a] |= 1 << colour;
                self.taken[b] |= 1 << colour;
                *colour_of = colour as u8;
                counts[colour] += 1;
            }
        }
        counts
    }
}
