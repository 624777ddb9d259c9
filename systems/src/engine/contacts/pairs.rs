//! The broad phase: finds new pairs for the parts whose padded boxes have changed.

use glam::Vec2;
use limpet2d_collision::{Aabb, Manifold, Pairing, Sieve, Survey};
use limpet2d_core::BodyKind;
use rustc_hash::FxHashSet;

use super::overcrowding::{MAX_CROWD, is_overcrowded, relieve};
use super::{Contact, ContactScratch, Contacts, Pair, Terms};
use crate::engine::bodies::{Bodies, Part, Parts, Role};
use crate::engine::storage::occupy;
use crate::engine::tuning::Tuning;
use crate::exec::{Executor, Page};

#[inline]
pub fn can_pair(a: &Part, b: &Part) -> bool {
    let (dynamic, fixed) = (BodyKind::Dynamic, BodyKind::Static);
    (a.body != b.body) & a.filter.meets(b.filter)
        && match (a.role, b.role) {
            (Role::Solid, Role::Solid) => {
                (a.kind == dynamic || b.kind == dynamic) && !a.passes_through(b)
            }
            (Role::Sensor, Role::Solid | Role::Sticky) => {
                !b.casing && (a.kind, b.kind) != (fixed, fixed)
            }
            (Role::Solid | Role::Sticky, Role::Sensor) => can_pair(b, a),
            _ => false,
        }
}

fn sorted([a, b]: [u32; 2]) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

/// The new pairs that one task has found.
#[derive(Debug, Default)]
pub struct NewPairs {
    solid: Vec<Pair>,
    /// The sensor is first.
    sensed: Vec<[u32; 2]>,
    /// Parts that have become overcrowded. If there are any, the pairs are not all there.
    overcrowded: Vec<u32>,
}

/// Parts to a task.
const GRAIN: usize = 64;

/// A thread's memory for finding pairs.
#[derive(Default)]
pub struct Search {
    survey: Survey,
    /// The place of a part among its task's, in the high half, and a part that it had no pair with.
    unpaired: Vec<u64>,
}

impl Page for NewPairs {
    fn clear(&mut self) {
        Page::clear(&mut self.solid);
        self.sensed.clear();
        self.overcrowded.clear();
    }
}

impl Contacts {
    /// Whether two parts can collide.
    #[inline]
    pub fn can_meet(&self, parts: [u32; 2], bodies: &Bodies) -> bool {
        let [a, b] = parts.map(|id| &bodies.parts.info[id as usize]);
        (a.body != b.body)
            & (a.role == Role::Solid)
            & (b.role == Role::Solid)
            & a.filter.meets(b.filter)
            & !a.passes_through(b)
            && !self.is_muted(bodies, a.body, b.body)
    }

    pub fn find_pairs(
        &mut self,
        exec: &Executor,
        bodies: &mut Bodies,
        tuning: &Tuning,
        scratch: &mut ContactScratch,
    ) {
        self.index.forget(!bodies.woken_islands.is_empty());
        for island in bodies.woken_islands.drain(..) {
            for contact in self.parked[island as usize].drain(..) {
                let spare = (self.pairs.len() < self.list.len()).then_some(self.pairs.len() as u32);
                occupy(&mut self.list, spare, contact);
                self.pairs.push(Pair {
                    parts: contact.parts,
                    made: true,
                    live: true,
                    ended: false,
                });
            }
            bodies.free_islands.push(island);
        }
        let known = self.pairs.len();
        relieve(exec, &mut bodies.parts, &mut scratch.relieved);
        loop {
            self.list_pairs_of_fresh_parts(exec, bodies, scratch);
            let (moved, existing) = (bodies.parts.moved.members(), &scratch.existing);
            scratch.new_pairs.clear();
            let outputs = (&mut scratch.new_pairs, &mut scratch.searches);
            exec.each_into(moved.chunks(GRAIN), outputs, |ids, search, new_pairs| {
                self.find_pairs_of(ids, (bodies, existing), search, new_pairs);
            });
            let mut overcrowded =
                scratch.new_pairs.iter().flat_map(|new| &new.overcrowded).peekable();
            if overcrowded.peek().is_none() {
                break;
            }
            overcrowded.for_each(|&id| bodies.parts.set_overcrowded(id, true));
            bodies.parts.commit();
        }
        for new_pairs in scratch.new_pairs.iter() {
            self.pairs.extend_from_slice(&new_pairs.solid);
            new_pairs.sensed.iter().for_each(|&pair| self.sensors.add_pair(pair, bodies));
        }
        if self.list.len() < self.pairs.len() || self.list.len() > 2 * self.pairs.len() + 64 {
            self.list.resize(self.pairs.len(), Contact::default());
        }
        self.hand_over(known, bodies, tuning, scratch);
        let parts = &mut bodies.parts;
        for &id in parts.moved.members() {
            let bounds = &mut parts.bounds[id as usize];
            bounds.paired = bounds.padded;
        }
        parts.moved.clear();
        parts.fresh.clear();
    }

    /// Keeps fresh a part of each pair that no longer overlaps, which only a step can end. It could
    /// otherwise be found again.
    pub fn mark_stale_pairs(&self, parts: &mut Parts) {
        for pair in self.pairs.iter().map(|pair| pair.parts).chain(self.sensors.pairs()) {
            if !parts.are_paired(pair)
                && pair.iter().all(|&id| parts.info[id as usize].role != Role::Retired)
            {
                parts.refresh(pair[0]);
            }
        }
    }

    fn find_pairs_of(
        &self,
        ids: &[u32],
        (bodies, existing): (&Bodies, &FxHashSet<[u32; 2]>),
        Search { survey, unpaired }: &mut Search,
        new_pairs: &mut NewPairs,
    ) {
        let (parts, mut padded, mut sieves) =
            (&bodies.parts, [Aabb::EMPTY; GRAIN], [Sieve::default(); GRAIN]);
        for ((padded, sieve), &id) in padded.iter_mut().zip(&mut sieves).zip(ids) {
            (*padded, *sieve) =
                (parts.bounds[id as usize].padded, parts.info[id as usize].partners());
        }
        let (any_fresh, mut kept) = (parts.fresh.len() > 0, 0);
        let is_new = |pair @ [id, other]: [u32; 2]| {
            let known = match any_fresh && (parts.fresh.contains(id) || parts.fresh.contains(other))
            {
                true => existing.contains(&sorted(pair)),
                false => parts.are_paired(pair),
            };
            !known & (parts.slanted == 0 || parts.are_in_slabs(pair, |bounds| &bounds.padded))
        };
        for tree in [&parts.moving, &parts.resting] {
            if let Some(found) = tree.survey((&padded[..ids.len()], &sieves), MAX_CROWD / 2, survey)
            {
                unpaired.resize(unpaired.len().max((kept + found.len()).next_power_of_two()), 0);
                // Most are known, and which is a toss-up, so they are dropped without a branch.
                for (index, other) in found {
                    unpaired[kept] = (index as u64) << 32 | u64::from(other);
                    kept += usize::from(is_new([ids[index], other]));
                }
                continue;
            }
            let is_due = |&&id: &&u32| {
                !parts.info[id as usize].overcrowded && is_overcrowded(id, parts, MAX_CROWD)
            };
            new_pairs.overcrowded.extend(ids.iter().filter(is_due));
            if !new_pairs.overcrowded.is_empty() {
                return;
            }
            unpaired.truncate(kept);
            for (index, &id) in ids.iter().enumerate() {
                tree.visit_matching(&padded[index], sieves[index], &mut |other| {
                    unpaired.extend(
                        is_new([id, other]).then_some((index as u64) << 32 | u64::from(other)),
                    );
                    true
                });
            }
            kept = unpaired.len();
        }
        unpaired[..kept].sort_unstable();
        let unpaired =
            unpaired[..kept].iter().map(|&pair| (ids[(pair >> 32) as usize], pair as u32));
        // If both have moved, the lower one finds the pair.
        for (id, other_id) in
            unpaired.filter(|&(id, other)| (other > id) | !parts.moved.contains(other))
        {
            let (part, other) = (&parts.info[id as usize], &parts.info[other_id as usize]);
            if !can_pair(part, other) {
                continue;
            }
            if part.role == Role::Sensor {
                new_pairs.sensed.push([id, other_id]);
            } else if other.role == Role::Sensor {
                new_pairs.sensed.push([other_id, id]);
            } else if !self.is_muted(bodies, part.body, other.body) {
                new_pairs.solid.push(Pair {
                    parts: [id, other_id],
                    made: false,
                    live: false,
                    ended: false,
                });
            }
        }
    }

    fn list_pairs_of_fresh_parts(
        &self,
        exec: &Executor,
        bodies: &Bodies,
        scratch: &mut ContactScratch,
    ) {
        let fresh = &bodies.parts.fresh;
        scratch.existing.clear();
        if fresh.len() == 0 {
            return;
        }
        let is_fresh = |pair: &[u32; 2]| fresh.contains(pair[0]) || fresh.contains(pair[1]);
        exec.ranges_into((self.pairs.len(), 4096), &mut scratch.pairs, |range, pairs| {
            let standing = self.pairs[range].iter().filter(|pair| !pair.ended);
            pairs.extend(standing.map(|pair| pair.parts).filter(is_fresh));
        });
        let sensed = self.sensors.pairs().filter(is_fresh);
        scratch.existing.extend(scratch.pairs.drain().chain(sensed).map(sorted));
    }
}

impl Contact {
    pub(super) fn new(mut parts: [u32; 2], bodies: &Bodies) -> Self {
        if bodies.part(parts[0]).2.reach < bodies.part(parts[1]).2.reach {
            parts.reverse();
        }
        let [a, b] = parts.map(|id| &bodies.parts.info[id as usize]);
        let (restitution, one_way) =
            (a.restitution.max(b.restitution), a.one_way != Vec2::ZERO || b.one_way != Vec2::ZERO);
        let surfaces = (u8::from(one_way) * Self::ONE_WAY)
            | (u8::from(a.belt_speed() + b.belt_speed() != 0.0) * Self::BELT)
            | (u8::from(a.rolling_resistance + b.rolling_resistance > 0.0) * Self::ROLLING);
        let [first, second] = parts.map(|id| &bodies.parts.pieces[id as usize]);
        // A power of two, from a third to two thirds of the way to the thinner dynamic part's middle.
        let depths = [(a, first), (b, second)].map(|(part, piece)| match part.kind {
            BodyKind::Dynamic => {
                piece.inner_radius.max(bodies.state[part.body as usize].inner_radius)
            }
            _ => f32::MAX,
        });
        Self {
            depth_exponent: ((depths[0].min(depths[1]) / 1.5).to_bits() >> 23) as u8,
            pairing: Pairing::of(first, second),
            parts,
            bodies: [a.body, b.body],
            flat: false,
            stance: [Vec2::ZERO; 3],
            seen_position: Vec2::ZERO,
            seen_rotation: Vec2::X,
            restitution,
            active: false,
            loaded: false,
            touching: false,
            surfaces,
            seamed: a.seamed || b.seamed,
            impulse: 0.0,
            terms: Terms {
                friction: [a.root_friction * b.root_friction, 0.0, 0.0, 0.0],
                ..Terms::default()
            },
            manifold: Manifold::default(),
            far_points: [Vec2::ZERO; 2],
        }
    }
}
