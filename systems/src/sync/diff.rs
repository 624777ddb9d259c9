//! Finds which shapes of a collider are still there after an edit, wherever they now are in its list.

use std::hash::Hasher;

use limpet2d_core::Shape;
use limpet2d_core::exact::Exact;
use limpet2d_core::exhaustive::{Exhaustive, Geometry};
use rustc_hash::FxHasher;

use crate::engine::bodies::Splice;
use crate::engine::storage::NONE;

/// How many shapes in a row may have been removed or inserted for the walk to find its place again.
const LOOKAHEAD: usize = 8;

#[derive(Default)]
pub struct Differ {
    splice: Splice,
    /// The old shapes that the walk did not match, by their [`key`].
    unmatched: Vec<(u64, u32)>,
}

impl Differ {
    /// Keeps nothing of `old`.
    pub fn replace(&mut self, old: &[Shape], new: &[Shape]) -> &Splice {
        let Splice { start, new_indices, end, added } = &mut self.splice;
        (*start, *end) = (0, new.len() as u32);
        new_indices.clear();
        new_indices.resize(old.len(), NONE);
        added.clear();
        added.extend(0..*end);
        &self.splice
    }

    /// Keeps all of `count` shapes but those that are `gone`, whose indices rise.
    pub fn remove(&mut self, count: usize, gone: &[u32]) -> &Splice {
        self.replace(&[], &[]);
        let follow = |index: u32| {
            gone.binary_search(&index).map_or_else(|before| index - before as u32, |_| NONE)
        };
        self.splice.new_indices.extend((0..count as u32).map(follow));
        self.splice.end = (count - gone.len()) as u32;
        &self.splice
    }

    /// Keeps the shapes of `old` that are in `new` bit for bit.
    pub fn compare(&mut self, old: &[Shape], new: &[Shape]) -> &Splice {
        let is_same = |(old, new): &(&Shape, &Shape)| old.same(new);
        let start = old.iter().zip(new).take_while(is_same).count();
        let tail =
            old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(is_same).count();
        let (old, new) = (&old[start..old.len() - tail], &new[start..new.len() - tail]);
        self.replace(old, &[]);
        let Splice { new_indices, added, .. } = &mut self.splice;

        // Most edits leave the rest in order, so one walk matches them.
        let mut next = 0;
        for (shape, index) in new.iter().zip(start as u32..) {
            match old[next..].iter().take(LOOKAHEAD).position(|old| old.same(shape)) {
                Some(skipped) => (new_indices[next + skipped], next) = (index, next + skipped + 1),
                None => added.push(index),
            }
        }

        self.unmatched.clear();
        let unmatched =
            (0..old.len()).filter(|&place| !added.is_empty() && new_indices[place] == NONE);
        self.unmatched.extend(unmatched.map(|place| (key(&old[place]), place as u32)));
        self.unmatched.sort_unstable();
        added.retain(|&index| {
            let shape = &new[index as usize - start];
            let first = self.unmatched.partition_point(|entry| entry.0 < key(shape));
            // Missing one among many in the same spot only has it built again.
            let mut alike =
                self.unmatched[first..].iter().take(LOOKAHEAD).map(|entry| entry.1 as usize);
            let found = alike.find(|&place| new_indices[place] == NONE && old[place].same(shape));
            found.inspect(|&place| new_indices[place] = index).is_none()
        });
        (self.splice.start, self.splice.end) = (start as u32, (start + new.len()) as u32);
        &self.splice
    }
}

/// Brings shapes that may be the same together. It decides nothing.
fn key(shape: &Shape) -> u64 {
    let [a, b] = match shape.geometry.exhaustive() {
        Geometry::Circle(_) | Geometry::Rect(_) | Geometry::Region(_) => [shape.offset; 2],
        Geometry::Capsule { a, b, .. } | Geometry::Segment(a, b) => [a, b],
        Geometry::Polygon(points) | Geometry::Chain(points) => {
            [points.first(), points.last()].map(|point| point.copied().unwrap_or_default())
        }
    };
    let mut hasher = FxHasher::default();
    [shape.offset, a, b]
        .iter()
        .flat_map(|point| point.to_array())
        .for_each(|x| hasher.write_u32(x.to_bits()));
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_exactly_the_shapes_that_are_in_both_lists() {
        let (mut differ, mut rng) = (Differ::default(), fastrand::Rng::with_seed(1));
        let tile = |x: u32| Shape::rect(1.0, 1.0).with_offset(glam::Vec2::new(x as f32, 0.0));
        for _ in 0..500 {
            let old: Vec<Shape> = (0..rng.u32(..80)).map(tile).collect();
            let mut new = old.clone();
            for edit in 0..rng.u32(..6) {
                let [a, b] = [0; 2].map(|_| rng.usize(..=new.len()));
                match rng.u8(..3) {
                    0 => drop(new.drain(a.min(b)..a.max(b).min(a.min(b) + 20))),
                    1 => new.insert(a, tile(100 + edit)),
                    _ => new[a.min(b)..a.max(b)].reverse(),
                }
            }
            let splice = differ.compare(&old, &new);
            for (shape, index) in old.iter().zip(0..) {
                assert_eq!(
                    splice.follow(index),
                    new.iter().position(|new| new == shape).map_or(NONE, |place| place as u32)
                );
            }
            let added: Vec<u32> = (0..)
                .zip(&new)
                .filter(|(_, shape)| !old.contains(shape))
                .map(|(index, _)| index)
                .collect();
            assert_eq!((&splice.added, splice.is_empty()), (&added, old == new));
        }
    }
}
