//! Finds what a cut has parted from a body.
//!
//! Floods start from each side of the cut and take turns, so the work is that of the smaller pieces.

use std::collections::VecDeque;

use limpet2d_collision::{Aabb, Mass, collide};
use limpet2d_core::Region;
use limpet2d_core::math::Pose;
use rustc_hash::FxHashMap;

use crate::engine::bodies::{Bodies, Role};
use crate::exec::Executor;

/// Parts this close are one solid. Rounding to a region's grid leaves less between them.
const BOND: f32 = 4.0 * Region::GRAIN;

/// Parts that are known to be connected.
#[derive(Default)]
struct Flood {
    parts: Vec<u32>,
    /// Those whose neighbours have not been looked at.
    front: VecDeque<u32>,
    area: f64,
    /// The flood that it has run into.
    joined: Option<usize>,
}

struct Search<'a> {
    bodies: &'a Bodies,
    slot: u32,
    floods: Vec<Flood>,
    flood_of: FxHashMap<u32, usize>,
}

/// The parts of each piece that has come loose, sorted. Of what was one solid, the largest piece stays.
///
/// The cuts lay within `places`, and replaced the parts `retired`.
pub fn loose_pieces(
    exec: &Executor,
    (bodies, slot): (&Bodies, u32),
    places: &[Aabb],
    retired: &[u32],
) -> Vec<Vec<u32>> {
    let fresh = || Search { bodies, slot, floods: Vec::new(), flood_of: FxHashMap::default() };
    // Most cuts part nothing, which each can tell by itself.
    let mut places = Vec::from_iter(merged(places).into_iter().map(|place| (place, Vec::new())));
    exec.each(places.iter_mut(), |(place, sides)| {
        let mut search = fresh();
        let near = search.parts_in(place);
        if search.spread(&near).len() > 1 {
            *sides = near;
        }
    });
    let (mut search, mut seeds, mut lost) = (fresh(), Vec::new(), Vec::new());
    for (place, sides) in places.into_iter().filter(|(_, sides)| !sides.is_empty()) {
        search.spread(&sides);
        seeds.extend(sides);
        lost.extend(
            retired.iter().filter(|&&id| bodies.parts.bounds[id as usize].tight.overlaps(&place)),
        );
    }
    lost.sort_unstable();
    lost.dedup();

    // Telling two floods apart can join others, and with them their families.
    let (mut loose, mut count) = (Vec::new(), 0);
    while std::mem::replace(&mut count, search.roots(&seeds).len()) != count {
        loose.clear();
        for family in search.families(&seeds, &lost) {
            let mut pieces = search.spread(&family);
            pieces.sort_by(|&a, &b| search.floods[b].area.total_cmp(&search.floods[a].area));
            loose.extend(pieces.into_iter().skip(1));
        }
    }
    let sorted = |flood: usize| {
        let mut parts = search.floods[flood].parts.clone();
        parts.sort_unstable();
        parts
    };
    loose.into_iter().map(sorted).collect()
}

/// Boxes round the groups of `places` that overlap.
fn merged(places: &[Aabb]) -> Vec<Aabb> {
    let mut groups: Vec<Aabb> = Vec::new();
    for mut place in places.iter().map(|place| place.grown(BOND + place.rounding())) {
        while let Some(index) = groups.iter().position(|group| group.overlaps(&place)) {
            place = place.union(groups.swap_remove(index));
        }
        groups.push(place);
    }
    groups
}

impl Search<'_> {
    /// The body's own solid parts whose boxes overlap `bounds`, sorted.
    fn parts_in(&self, bounds: &Aabb) -> Vec<u32> {
        let parts = &self.bodies.parts;
        let is_own = |&id: &u32| {
            let part = &parts.info[id as usize];
            part.body == self.slot
                && !part.casing
                && part.role != Role::Sensor
                && parts.bounds[id as usize].tight.overlaps(bounds)
        };
        let mut found = Vec::from_iter(parts.overlapping(bounds).into_iter().filter(is_own));
        found.sort_unstable();
        found
    }

    fn surroundings(&self, id: u32) -> Aabb {
        let tight = self.bodies.parts.bounds[id as usize].tight;
        tight.grown(BOND + tight.rounding())
    }

    fn touch(&self, a: u32, b: u32) -> bool {
        let (parts, room) = (&self.bodies.parts, self.surroundings(a));
        let [first, second] = [a, b].map(|id| &parts.pieces[id as usize]);
        room.overlaps(&parts.bounds[b as usize].tight)
            && collide(first, second, Pose::IDENTITY, 0.0).distance < BOND + 0.1 * room.rounding()
    }

    fn root(&self, mut flood: usize) -> usize {
        while let Some(next) = self.floods[flood].joined {
            flood = next;
        }
        flood
    }

    fn root_of(&self, id: u32) -> Option<usize> {
        self.flood_of.get(&id).map(|&flood| self.root(flood))
    }

    fn roots(&self, parts: &[u32]) -> Vec<usize> {
        let mut roots = Vec::from_iter(parts.iter().filter_map(|&id| self.root_of(id)));
        roots.sort_unstable();
        roots.dedup();
        roots
    }

    fn add(&mut self, id: u32, flood: usize) {
        self.flood_of.insert(id, flood);
        let flood = &mut self.floods[flood];
        flood.parts.push(id);
        flood.front.push_back(id);
        flood.area += Mass::of(&self.bodies.parts.pieces[id as usize], 1.0, 0.0).total;
    }

    /// Floods from `seeds` until each flood is whole, but for one that is the largest. Returns those that are left.
    fn spread(&mut self, seeds: &[u32]) -> Vec<usize> {
        for &id in seeds {
            if !self.flood_of.contains_key(&id) {
                self.floods.push(Flood::default());
                self.add(id, self.floods.len() - 1);
            }
        }
        let mut roots = self.roots(seeds);
        loop {
            let (open, whole): (Vec<usize>, Vec<usize>) =
                roots.iter().partition(|&&root| !self.floods[root].front.is_empty());
            let is_largest = |open: usize| {
                whole.iter().all(|&whole| self.floods[whole].area < self.floods[open].area)
            };
            if open.is_empty() || open.len() == 1 && is_largest(open[0]) {
                return roots;
            }
            open.into_iter().for_each(|flood| self.advance(flood));
            roots.iter_mut().for_each(|root| *root = self.root(*root));
            roots.sort_unstable();
            roots.dedup();
        }
    }

    fn advance(&mut self, flood: usize) {
        let Some(id) = self.floods[flood].front.pop_front() else { return };
        for other in self.parts_in(&self.surroundings(id)) {
            let (own, theirs) = (self.root(flood), self.root_of(other));
            if theirs == Some(own) || !self.touch(id, other) {
                continue;
            }
            let Some(theirs) = theirs else {
                self.add(other, own);
                continue;
            };
            let [small, large] = if self.floods[own].parts.len() < self.floods[theirs].parts.len() {
                [own, theirs]
            } else {
                [theirs, own]
            };
            let taken = std::mem::replace(
                &mut self.floods[small],
                Flood { joined: Some(large), ..Flood::default() },
            );
            let large = &mut self.floods[large];
            large.parts.extend(taken.parts);
            large.front.extend(taken.front);
            large.area += taken.area;
        }
    }

    /// The `seeds`, grouped by the solid that they were part of while the `lost` parts were there.
    fn families(&self, seeds: &[u32], lost: &[u32]) -> Vec<Vec<u32>> {
        let (mut seeds, mut lost, mut families) = (seeds.to_vec(), lost.to_vec(), Vec::new());
        while let Some(first) = seeds.pop() {
            let (mut family, mut due) = (vec![first], vec![first]);
            while let Some(id) = due.pop() {
                let (flood, known) = (self.root_of(id), family.len());
                family.extend(seeds.extract_if(.., |&mut seed| {
                    if flood.is_some() { self.root_of(seed) == flood } else { self.touch(id, seed) }
                }));
                due.extend(&family[known..]);
                due.extend(lost.extract_if(.., |&mut part| self.touch(id, part)));
            }
            families.push(family);
        }
        families
    }
}
