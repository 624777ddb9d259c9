//! Finds which bodies are linked, by hooking trees onto lower ones in rounds.
//!
//! Union-find does less work, but mispredicts a branch on nearly every edge. No loop here branches on
//! what it reads. The method is Shiloach and Vishkin's.

use limpet2d_collision::lanes::set_bits;

use crate::engine::storage::{NONE, sift};

#[derive(Default)]
pub struct Forest {
    /// Every slot that has a link, in order.
    pub members: Vec<u32>,
    /// For each member, a lower slot of its tree, or its own at the root. `NONE` between uses.
    parent: Vec<u32>,
    /// A bit for each member. Clear between uses.
    present: Vec<u64>,
    roots: Vec<u32>,
    /// The links that still join two trees, by their roots.
    links: Vec<[u32; 2]>,
}

impl Forest {
    /// Numbers the trees that `links` make, in the order of their lowest slots.
    /// Writes each member's number in `tree_of`, and returns how many trees there are.
    pub fn number(&mut self, links: impl Iterator<Item = [u32; 2]>, tree_of: &mut [u32]) -> usize {
        self.parent.resize(tree_of.len(), NONE);
        self.present.resize(tree_of.len().div_ceil(64), 0);
        self.links.clear();
        self.links.extend(links);
        self.find_members();
        self.roots.clone_from(&self.members);
        let parent = &mut self.parent[..];
        while !self.links.is_empty() {
            for &[a, b] in &self.links {
                let high = &mut parent[a.max(b) as usize];
                *high = a.min(b).min(*high);
            }
            let roots = sift(&mut self.roots, |&mut slot| {
                parent[slot as usize] = parent[parent[slot as usize] as usize];
                parent[slot as usize] == slot
            });
            self.roots.truncate(roots);
            let links = sift(&mut self.links, |link| {
                *link = [parent[link[0] as usize], parent[link[1] as usize]];
                link[0] != link[1]
            });
            self.links.truncate(links);
        }
        let mut count = 0;
        for &slot in &self.members {
            let parent = std::mem::replace(&mut parent[slot as usize], NONE);
            tree_of[slot as usize] = count;
            tree_of[slot as usize] = tree_of[parent as usize];
            count += u32::from(parent == slot);
        }
        count as usize
    }

    /// Makes each of them a tree of its own.
    fn find_members(&mut self) {
        let present = &mut self.present[..];
        for &slot in self.links.as_flattened() {
            present[slot as usize / 64] |= 1 << (slot % 64);
        }
        self.members.clear();
        for (word, first) in present.iter_mut().zip((0..).step_by(64)) {
            for slot in set_bits(std::mem::take(word)).map(|bit| first + bit as u32) {
                self.parent[slot as usize] = slot;
                self.members.push(slot);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_the_trees_that_relabelling_does() {
        let (mut forest, mut rng) = (Forest::default(), fastrand::Rng::with_seed(1));
        for count in 0..300 {
            let links: Vec<_> = (0..count).map(|_| [rng.u32(..200), rng.u32(..200)]).collect();
            let mut lowest: Vec<u32> = (0..200).collect();
            for link in &links {
                let [a, b] = link.map(|slot| lowest[slot as usize]);
                lowest.iter_mut().filter(|low| **low == a.max(b)).for_each(|low| *low = a.min(b));
            }
            let members: Vec<_> =
                (0..200).filter(|slot| links.as_flattened().contains(slot)).collect();
            let roots: Vec<_> =
                members.iter().copied().filter(|&slot| lowest[slot as usize] == slot).collect();

            let mut tree_of = [NONE; 200];
            assert_eq!(forest.number(links.into_iter(), &mut tree_of), roots.len());
            assert_eq!(forest.members, members);
            for slot in members.into_iter().map(|slot| slot as usize) {
                assert_eq!(roots[tree_of[slot] as usize], lowest[slot]);
            }
        }
    }
}
