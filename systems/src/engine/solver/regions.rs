//! Divides a large island among threads, so that they meet once in a pass instead of after each colour.
//!
//! Each thread gets a stretch of the rows, and all the edges that wait for nothing outside it. The edges
//! across a border, and all that come after those on a body, are solved afterwards. Every body still meets
//! its edges in the order of their colours, so the result is the same for any number of regions.

use super::colouring::{COLOURS, Coloured};

/// A region has at least about this many edges. In a smaller one, most would be near a border.
const LEAST_EDGES: usize = 768;

/// The memory for dividing an island.
#[derive(Default)]
pub struct Regions {
    region_of: Vec<u8>,
    sorted: Vec<Coloured>,
    counts: Vec<[usize; COLOURS]>,
}

impl Regions {
    /// How many to make of so many edges, which is 0 if one thread would take them all.
    pub fn count(edges: usize, workers: usize) -> usize {
        Some(workers.min(edges / LEAST_EDGES)).filter(|&count| count > 1).unwrap_or(0)
    }

    /// Gives the `edges` their regions. `totals` counts those of each colour, and `taken` has a bit for each
    /// colour on each row. Returns those counts for each region, and then for the edges that are in none.
    pub fn divide(
        &mut self,
        regions: usize,
        totals: [usize; COLOURS],
        taken: &[u64],
        edges: &mut Vec<Coloured>,
    ) -> &mut [[usize; COLOURS]] {
        self.counts.clear();
        if regions == 0 {
            self.counts.push(totals);
            return &mut self.counts;
        }
        self.counts.resize(regions + 1, [0; COLOURS]);
        self.share_rows(regions, taken);
        self.sort_by_colour(totals, edges);
        let region_of = &mut self.region_of[..];
        for edge in edges {
            let [a, b] = edge.rows.map(|row| row as usize);
            edge.region = if region_of[a] == region_of[b] { region_of[a] } else { regions as u8 };
            (region_of[a], region_of[b]) = (edge.region, edge.region);
            self.counts[usize::from(edge.region)][usize::from(edge.colour)] += 1;
        }
        &mut self.counts
    }

    /// Cuts the rows into stretches with equally many edges.
    fn share_rows(&mut self, regions: usize, taken: &[u64]) {
        let degrees = taken.iter().map(|colours| u64::from(colours.count_ones()));
        let (scale, mut sum) = (((regions as u64) << 32) / (degrees.clone().sum::<u64>() + 1), 0);
        self.region_of.clear();
        self.region_of.extend(degrees.map(|degree| {
            sum += degree;
            ((sum * scale) >> 32) as u8
        }));
    }

    /// It is stable, as the last colour's result depends on its order.
    fn sort_by_colour(&mut self, mut cursors: [usize; COLOURS], edges: &mut Vec<Coloured>) {
        cursors.iter_mut().fold(0, |first, cursor| first + std::mem::replace(cursor, first));
        self.sorted.resize(edges.len(), Coloured::default());
        for edge in &*edges {
            let cursor = &mut cursors[usize::from(edge.colour)];
            self.sorted[*cursor] = *edge;
            *cursor += 1;
        }
        std::mem::swap(&mut self.sorted, edges);
    }
}
