//! Searches a tree for many boxes at once.
//!
//! One search waits for each level's node before it can ask for the next. Many, taken a level at a
//! time, wait together.

use fearless_simd::{dispatch, prelude::*, u32x8};

use super::{Sieve, Tree};
use crate::Aabb;
use crate::lanes::LANES;

/// The memory for such a search.
#[derive(Debug, Default)]
pub struct Survey {
    /// The boxes and the nodes that they overlap, on this level and the next.
    levels: [Frontier; 2],
}

#[derive(Debug, Default)]
struct Frontier {
    boxes: Vec<u32>,
    nodes: Vec<u32>,
}

impl Frontier {
    /// Makes room for `count`, without emptying it.
    #[inline(always)]
    fn room_for(&mut self, count: usize) -> (&mut [u32], &mut [u32]) {
        if self.boxes.len() < count {
            self.boxes.resize(count.next_power_of_two(), 0);
            self.nodes.resize(count.next_power_of_two(), 0);
        }
        (&mut self.boxes[..count], &mut self.nodes[..count])
    }
}

impl Tree {
    /// The index of each of `boxes` with each item that it overlaps and wants. It gives up if one has more
    /// than `most`, and may if one has half as many.
    pub fn survey<'a>(
        &'a self,
        (boxes, sieves): (&[Aabb], &[Sieve]),
        most: usize,
        survey: &'a mut Survey,
    ) -> Option<impl ExactSizeIterator<Item = (usize, u32)> + use<'a>> {
        let [mut here, mut below] = survey.levels.each_mut();
        let mut count = if self.live > 0 && !self.levels[0].is_empty() { boxes.len() } else { 0 };
        let (indices, nodes) = here.room_for(count);
        nodes.fill(0);
        indices.iter_mut().zip(0..).for_each(|(index, number)| *index = number);
        for (level, labels) in self.levels.iter().zip(&self.labels).rev() {
            let (indices, nodes) = below.room_for(count * LANES);
            let visits = here.boxes[..count].iter().zip(&here.nodes[..count]);
            count = dispatch!(self.level, simd => {
                let (lanes, mut kept) = (u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]), 0);
                for (&index, &node) in visits {
                    let hit = level[node as usize].overlapping(simd, &boxes[index as usize])
                        & labels[node as usize].wanted(simd, &sieves[index as usize]);
                    let children = lanes + node * LANES as u32;
                    children.compress(hit).store_slice(&mut nodes[kept..kept + LANES]);
                    indices[kept..kept + LANES].fill(index);
                    kept += hit.to_bitmask().count_ones() as usize;
                }
                kept
            });
            (here, below) = (below, here);
            // They are in the order of their boxes.
            let samples = here.boxes[..count].iter().step_by(most / 2);
            if samples.clone().zip(samples.skip(1)).any(|(a, b)| a == b) {
                return None;
            }
        }
        let found = here.boxes[..count].iter().zip(&here.nodes[..count]);
        Some(found.map(|(&index, &slot)| (index as usize, self.ids[slot as usize])))
    }
}
