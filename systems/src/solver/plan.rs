//! Finds the islands, and packs them into batches.

use std::ops::Range;

use bytemuck::cast_slice;

use super::{Batch, Edge, EdgeKind, MAX_BOOST};
use crate::storage::NONE;

/// A batch is closed at this many edges, so that it fits in a core's cache.
const BATCH_EDGES: u32 = 512;
/// A smaller island is never shared between threads.
const LARGE_EDGES: u32 = 2048;

#[derive(Clone, Debug, Default)]
struct Island {
    batch: u32,
    boost: u8,
    /// A bit for each kind of edge that it has.
    kinds: u8,
    /// It has an edge to a body that is not dynamic.
    grounded: bool,
    driven: bool,
    /// Its stretch of its batch's lists. While planning, the ends are counts and then cursors.
    bodies: Range<u32>,
    edges: Range<u32>,
}

#[derive(Default)]
pub struct Plan {
    /// The large islands first, one to a batch.
    pub batches: Vec<Batch>,
    pub large: usize,
    pub used: usize,
    /// For each dynamic body with an edge, its row in its batch.
    pub row_of: Vec<u32>,
    islands: Vec<Island>,
    edges: Vec<Edge>,
    /// The bodies, edges and boost of each batch.
    sizes: Vec<(usize, usize, u8)>,
    /// A union-find forest over body slots, and later each body's island. `NONE` between plans.
    parent: Vec<u32>,
    members: Vec<u32>,
    island_of: Vec<u32>,
}

impl Plan {
    pub fn update<'a>(&mut self, pages: impl Iterator<Item = &'a [Edge]> + Clone, slots: usize) {
        let mut rest = Some(cast_slice::<_, u8>(&self.edges));
        for page in pages.clone() {
            rest = rest.and_then(|rest| rest.strip_prefix(cast_slice(page)));
        }
        if rest.is_some_and(<[u8]>::is_empty) {
            return;
        }
        self.edges.clear();
        pages.for_each(|page| self.edges.extend_from_slice(page));
        for list in [&mut self.parent, &mut self.island_of, &mut self.row_of] {
            list.resize(slots.max(list.len()), NONE);
        }
        self.find_islands();
        self.assign_batches();
        self.fill_batches();
    }

    /// Each island's bodies and edges.
    pub fn islands(&self) -> impl Iterator<Item = (&[u32], &[Edge])> {
        let wide = |range: &Range<u32>| range.start as usize..range.end as usize;
        self.islands.iter().map(move |island| {
            let batch = &self.batches[island.batch as usize];
            (&batch.bodies[wide(&island.bodies)], &batch.edges[wide(&island.edges)])
        })
    }

    fn find_islands(&mut self) {
        let (parent, members) = (&mut self.parent[..], &mut self.members);
        members.clear();
        for edge in &self.edges {
            let other = edge.bodies[usize::from(edge.is_dynamic(1))];
            let [a, b] = [edge.anchor(), other].map(|slot| {
                if parent[slot as usize] == NONE {
                    parent[slot as usize] = slot;
                    members.push(slot);
                }
                root(parent, slot)
            });
            parent[a.max(b) as usize] = a.min(b);
        }

        self.islands.clear();
        members.iter().for_each(|&slot| self.island_of[slot as usize] = NONE);
        for &slot in members.iter() {
            let island = &mut self.island_of[root(parent, slot) as usize];
            if *island == NONE {
                *island = self.islands.len() as u32;
                self.islands.push(Island::default());
            }
            let island = *island;
            self.island_of[slot as usize] = island;
            self.islands[island as usize].bodies.end += 1;
        }
        members.iter().for_each(|&slot| parent[slot as usize] = NONE);
        for edge in &self.edges {
            let island = &mut self.islands[self.island_of[edge.anchor() as usize] as usize];
            island.edges.end += 1;
            island.boost = island.boost.max(edge.boost);
            island.kinds |= 1 << edge.kind as u8;
            island.grounded |= edge.dynamic != 3;
            island.driven |= edge.restless;
        }
    }

    fn assign_batches(&mut self) {
        let threshold = LARGE_EDGES.max(self.edges.len() as u32 / 16);
        self.large = self.islands.iter().filter(|island| island.edges.end >= threshold).count();
        self.used = self.large;
        let mut next_large = 0;
        // The batch that is being filled for each boost, and its bodies and edges so far.
        let mut open = [(NONE, 0, BATCH_EDGES); MAX_BOOST.ilog2() as usize + 1];
        for island in &mut self.islands {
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
        for (batch, &(bodies, edges, boost)) in
            self.batches[..self.used].iter_mut().zip(&self.sizes)
        {
            batch.resize((bodies, edges), self.edges[0], boost);
        }
    }

    fn fill_batches(&mut self) {
        for &slot in &self.members {
            let island = &mut self.islands[self.island_of[slot as usize] as usize];
            self.batches[island.batch as usize].bodies[island.bodies.end as usize] = slot;
            self.row_of[slot as usize] = island.bodies.end;
            island.bodies.end += 1;
        }
        for edge in &self.edges {
            let island = &mut self.islands[self.island_of[edge.anchor() as usize] as usize];
            self.batches[island.batch as usize].edges[island.edges.end as usize] = *edge;
            island.edges.end += 1;
        }
        for island in self.islands.iter().filter(|island| island.can_jam()) {
            self.batches[island.batch as usize]
                .jams
                .push(island.bodies.start as usize..island.bodies.end as usize);
        }
    }
}

impl Island {
    /// Whether ropes can wedge its bodies or whip them round, with nothing to supply energy.
    fn can_jam(&self) -> bool {
        let has = |kind: EdgeKind| self.kinds >> kind as u8 & 1 != 0;
        let powered = self.driven || has(EdgeKind::Joint);
        (has(EdgeKind::Tether) || has(EdgeKind::Rope))
            && (has(EdgeKind::Contact) || self.boost > 0)
            && self.grounded
            && !powered
    }
}

#[inline]
fn root(parent: &mut [u32], mut slot: u32) -> u32 {
    while parent[slot as usize] != slot {
        let grandparent = parent[parent[slot as usize] as usize];
        parent[slot as usize] = grandparent;
        slot = grandparent;
    }
    slot
}
