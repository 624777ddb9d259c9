//! Finds the islands, and packs them into batches.

use std::ops::Range;
use std::sync::atomic::AtomicU32;

use bytemuck::cast_slice;

use super::batch::can_jam;
use super::forest::Forest;
use super::{Batch, Edge, EdgeKind, MAX_BOOST};
use crate::engine::bodies::{Company, LastIsland};
use crate::engine::edge::Demand;
use crate::engine::storage::NONE;
use crate::exec::Page;

/// A batch is closed at this many edges, so that it fits in a core's cache.
const BATCH_EDGES: u32 = 512;
/// A smaller island is never shared between threads.
const LARGE_EDGES: u32 = 2048;
/// An island with more edges than this is a crowd.
const CROWD_EDGES: u32 = 128;

/// A wish for sub-steps is granted while an island's edges times its sub-steps' factor stay within
/// the least of these, or [`MAX_BOOST`] times its joints and ropes, but never past the most.
const WORK: [u32; 2] = [512, 4096];

const BOOSTS: usize = MAX_BOOST.ilog2() as usize + 1;

#[derive(Clone, Debug, Default)]
struct Island {
    batch: u32,
    boost: u8,
    demand: Demand,
    /// How many of its edges are no contacts.
    ties: u32,
    kept: LastIsland,
    /// A bit for each kind of edge that it has.
    kinds: u8,
    /// It has an edge to a body that is not dynamic.
    grounded: bool,
    /// Its stretch of its batch's lists. While planning, the ends are counts and then cursors.
    bodies: Range<u32>,
    edges: Range<u32>,
}

impl Island {
    /// Chooses its boost, once its bodies and edges have been counted.
    fn grant(&mut self, easing: bool) {
        let ([needed, wished, had], edges) = (self.demand.boosts(easing), self.edges.end);
        // An island that grows by an edge or two keeps what it has.
        let lenient = |limit: u32, kept: bool| if kept { limit + limit / 2 } else { limit };
        let work = (self.ties * u32::from(MAX_BOOST)).clamp(WORK[0], WORK[1]);
        let fits = |&boost: &u8| edges << boost <= lenient(work, boost <= had);
        self.boost = needed.max((0..=wished).rfind(fits).unwrap_or(0));
        let company = match edges {
            _ if edges > WORK[1] => Company::Vast,
            _ if edges > lenient(CROWD_EDGES, had > 0) => Company::Crowd,
            _ if self.ties > 0 => Company::Linked,
            _ if self.bodies.end > 1 => Company::Few,
            _ => Company::Alone,
        };
        self.kept = LastIsland::new(company, self.boost);
    }
}

#[derive(Default)]
pub struct Plan {
    /// The large islands first, one to a batch.
    pub batches: Vec<Batch>,
    /// The edges of each batch.
    pub lists: Vec<Vec<Edge>>,
    pub large: usize,
    pub used: usize,
    /// For each dynamic body with an edge, its row in its batch, which a batch of single-constraint bodies writes itself.
    pub row_of: Vec<AtomicU32>,
    islands: Vec<Island>,
    edges: Vec<Edge>,
    /// Whether boosts could fall in the step that it was made for.
    easing: bool,
    /// Whether the plan depends on that.
    can_ease: bool,
    /// The bodies, edges and boost of each batch.
    sizes: Vec<(usize, usize, u8)>,
    forest: Forest,
    island_of: Vec<u32>,
    /// The island and the length of each stretch of `linked` that lies in one.
    runs: Vec<(u32, u32)>,
    /// The edges that are not the only one of their island.
    linked: Vec<Edge>,
    /// Those that are, by boost, and the first of the batches that they fill.
    singles: [Vec<Edge>; BOOSTS],
    first_of_singles: usize,
    /// For each body, 1 if its only edge is to the scenery. 0 between plans.
    degrees: Vec<u8>,
}

impl Plan {
    pub fn update<'a>(
        &mut self,
        pages: impl Iterator<Item = &'a [Edge]> + Clone,
        slots: usize,
        easing: bool,
    ) {
        let mut rest = Some(cast_slice::<_, u8>(&self.edges));
        for page in pages.clone() {
            rest = rest.and_then(|rest| rest.strip_prefix(cast_slice(page)));
        }
        if rest.is_some_and(<[u8]>::is_empty) && !(self.can_ease && easing != self.easing) {
            return;
        }
        (self.easing, self.can_ease) = (easing, false);
        self.edges.clear();
        pages.for_each(|page| self.edges.extend_from_slice(page));
        self.island_of.resize(slots.max(self.island_of.len()), NONE);
        self.row_of.resize_with(slots.max(self.row_of.len()), AtomicU32::default);
        self.degrees.resize(slots.max(self.degrees.len()), 0);
        self.find_singles();
        self.find_islands();
        self.assign_batches();
        self.fill_batches();
        self.batch_singles();
    }

    /// A body that hangs from the scenery or lies on it is an island that needs no looking for.
    fn find_singles(&mut self) {
        self.linked.clear();
        self.singles.iter_mut().for_each(Page::clear);
        if self.edges.iter().filter(|edge| edge.dynamic != 3).count() < self.edges.len() / 2 {
            return self.linked.extend_from_slice(&self.edges);
        }
        let degrees = &mut self.degrees[..];
        for edge in &self.edges {
            let ([a, b], mark) = (edge.link(), if edge.dynamic == 3 { 3 } else { 1 });
            degrees[a as usize] = degrees[a as usize] << 1 | mark;
            degrees[b as usize] |= mark;
        }
        for edge in &self.edges {
            let [a, b] = edge.link();
            let alone = std::mem::take(&mut degrees[a as usize]) == 1;
            degrees[b as usize] = 0;
            let [needed, wished, _] = edge.demand.boosts(self.easing);
            self.can_ease |= edge.demand.can_ease();
            let lists = [&mut self.linked, &mut self.singles[usize::from(needed.max(wished))]];
            lists[usize::from(alone)].push(*edge);
        }
    }

    fn batch_singles(&mut self) {
        self.first_of_singles = self.used;
        for (singles, boost) in self.singles.iter().zip(0..) {
            for edges in singles.chunks(BATCH_EDGES as usize >> (boost / 2)) {
                self.batches.resize_with(self.batches.len().max(self.used + 1), Batch::default);
                self.lists.resize_with(self.batches.len(), Vec::new);
                self.batches[self.used].fill_with_singles(boost);
                edges.clone_into(&mut self.lists[self.used]);
                self.used += 1;
            }
        }
    }

    fn contents(&self, Island { batch, bodies, edges, .. }: &Island) -> (&[u32], &[Edge]) {
        let wide = |range: &Range<u32>| range.start as usize..range.end as usize;
        (
            &self.batches[*batch as usize].bodies[wide(bodies)],
            &self.lists[*batch as usize][wide(edges)],
        )
    }

    /// The bodies and edges of each island of more than one edge that has a strong motor or winch.
    pub fn driven_islands(&self) -> impl Iterator<Item = (&[u32], &[Edge])> {
        self.islands
            .iter()
            .filter(|island| island.demand.is_driving())
            .map(|island| self.contents(island))
    }

    /// Each island's bodies and edges.
    pub fn islands(&self) -> impl Iterator<Item = (&[u32], &[Edge])> {
        let linked = self.islands.iter().map(|island| self.contents(island));
        linked.chain((self.first_of_singles..self.used).flat_map(|batch| {
            self.batches[batch].bodies.chunks(1).zip(self.lists[batch].chunks(1))
        }))
    }

    fn find_islands(&mut self) {
        let count = self.forest.number(self.linked.iter().map(Edge::link), &mut self.island_of);
        self.islands.clear();
        self.islands.resize(count, Island::default());
        for &slot in &self.forest.members {
            self.islands[self.island_of[slot as usize] as usize].bodies.end += 1;
        }
        self.runs.clear();
        let (island_of, mut rest) = (&self.island_of[..], &self.linked[..]);
        while let Some(first) = rest.first() {
            let number = island_of[first.anchor() as usize];
            // A copy stays in registers for the whole run.
            let (mut island, mut len) = (self.islands[number as usize].clone(), 0);
            for edge in rest.iter().take_while(|edge| island_of[edge.anchor() as usize] == number) {
                island.demand |= edge.demand;
                island.ties += u32::from(edge.kind != EdgeKind::Contact);
                island.kinds |= 1 << edge.kind as u8;
                island.grounded |= edge.dynamic != 3;

                len += 1;
            }
            island.edges.end += len;
            (self.islands[number as usize], rest) = (island, &rest[len as usize..]);
            self.runs.push((number, len));
        }
    }

    fn assign_batches(&mut self) {
        let threshold = LARGE_EDGES.max(self.edges.len() as u32 / 16);
        self.large = self.islands.iter().filter(|island| island.edges.end >= threshold).count();
        self.used = self.large;
        let mut next_large = 0;
        // The batch that is being filled for each boost, and its bodies and edges so far.
        let mut open = [(NONE, 0, BATCH_EDGES); BOOSTS];
        for island in &mut self.islands {
            island.grant(self.easing);
            self.can_ease |= island.demand.can_ease();
            let mut own = (next_large, 0, 0);
            let (batch, bodies, edges) = if island.edges.end >= threshold {
                next_large += 1;
                &mut own
            } else {
                let open = &mut open[usize::from(island.boost)];
                if open.2 >= BATCH_EDGES {
                    *open = (self.used as u32, 0, 0);
                    self.used += 1;
                }
                open
            };
            let counts = (island.bodies.end, island.edges.end);
            (island.batch, island.bodies, island.edges) =
                (*batch, *bodies..*bodies, *edges..*edges);
            (*bodies, *edges) = (*bodies + counts.0, *edges + counts.1);
            self.sizes.resize(self.used, (0, 0, 0));
            self.sizes[*batch as usize] = (*bodies as usize, *edges as usize, island.boost);
        }
        self.batches.resize_with(self.used.max(self.batches.len()), Batch::default);
        self.lists.resize_with(self.batches.len(), Vec::new);
        for (batch, &(bodies, edges, boost)) in self.sizes.iter().enumerate().take(self.used) {
            self.batches[batch].resize(bodies, boost);
            self.lists[batch].resize(edges, self.edges[0]);
        }
    }

    fn fill_batches(&mut self) {
        for &slot in &self.forest.members {
            let island = &mut self.islands[self.island_of[slot as usize] as usize];
            let (batch, row) =
                (&mut self.batches[island.batch as usize], island.bodies.end as usize);
            (batch.bodies[row], batch.islands[row]) = (slot, island.kept);
            *self.row_of[slot as usize].get_mut() = island.bodies.end;
            island.bodies.end += 1;
        }
        let mut edges = self.linked.iter();
        for &(island, len) in &self.runs {
            let island = &mut self.islands[island as usize];
            let room = &mut self.lists[island.batch as usize][island.edges.end as usize..];
            room[..len as usize].iter_mut().zip(&mut edges).for_each(|(room, edge)| *room = *edge);
            island.edges.end += len;
        }
        for island in self.islands.iter().filter(|island| {
            can_jam(island.kinds, island.boost)
                && island.grounded
                && !island.demand.supplies_energy()
        }) {
            self.batches[island.batch as usize]
                .jams
                .push(island.bodies.start as usize..island.bodies.end as usize);
        }
    }
}
