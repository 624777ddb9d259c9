//! The narrow phase: decides which contacts the solver gets, and works out their terms.

use fearless_simd::{Simd, dispatch};
use glam::Vec2;
use limpet2d_collision::lanes::set_bits;
use limpet2d_collision::{Pairing, prefetch};

use super::group::{ContactGroup, GROUP, Sifting};
use super::single::{Verdict, is_whirling};
use super::{Contact, ContactScratch, ContactWorld, Contacts, PairCounts};
use crate::engine::bodies::{Bodies, Body, Company};
use crate::engine::edge::{Demand, Edge, EdgeKind, boost_for, inverse_masses};
use crate::engine::tuning::Tuning;
use crate::exec::{Executor, Page, clear_with_room, grain_for};

/// One task's results.
#[derive(Debug, Default)]
pub struct Findings {
    pub edges: Vec<Edge>,
    /// Contacts whose touch has ended.
    pub parted: Vec<u32>,
    /// Pairs of parts to sweep once the bodies have moved.
    pub unsolved: Vec<[u32; 2]>,
    removals: Vec<u32>,
    /// Sleeping bodies that were touched.
    woken: Vec<u32>,
    /// Impacts of fast bodies that lie later in the step: the contact, and when.
    impacts: Vec<(u32, f32)>,
}

impl Page for Findings {
    fn clear(&mut self) {
        Page::clear(&mut self.edges);
        Page::clear(&mut self.parted);
        Page::clear(&mut self.unsolved);
        clear_with_room(&mut self.removals, 128);
        self.woken.clear();
        self.impacts.clear();
    }
}

impl Contacts {
    /// Updates the contacts from the `first` on, and wakes the sleepers that are touched.
    pub fn update(
        &mut self,
        exec: &Executor,
        (first, step): (usize, u64),
        bodies: &mut Bodies,
        tuning: &Tuning,
        scratch: &mut ContactScratch,
    ) {
        let muted = Some(&self.muted).filter(|_| self.newly_muted);
        let shared = &*bodies;
        let world = &ContactWorld { bodies: shared, touches: &self.touches, tuning };
        let (grain, thorough) = (grain_for(self.pairs.len() / 2) as usize, step.is_multiple_of(8));
        let runs = self.pairs[first..]
            .chunks_mut(grain)
            .zip(self.list[first..].chunks_mut(grain))
            .enumerate();
        exec.each_with_page(runs, &mut scratch.findings, |(run, (pairs, contacts)), found| {
            dispatch!(tuning.level, simd => {
                let mut group = ContactGroup::new(simd, shared, tuning);
                let mut first = (first + run * grain) as u32;
                for next in pairs.chunks_mut(GROUP).zip(contacts.chunks_mut(GROUP)) {
                    (group.pairs, group.contacts) = next;
                    group.update(first, (muted, thorough), world, found);
                    first += GROUP as u32;
                }
            });
        });
        for found in scratch.findings.iter_mut() {
            scratch.removals.append(&mut found.removals);
            found.woken.drain(..).for_each(|slot| bodies.wake(slot));
        }
    }

    /// A body's first impact changes its course, so drops the later ones that were predicted for
    /// it. Those are swept after the solver instead.
    pub fn drop_later_impacts(&mut self, bodies: &Bodies, scratch: &mut ContactScratch) {
        let firsts = &mut scratch.first_impacts;
        firsts.clear();
        for &(index, time) in scratch.findings.iter().flat_map(|found| &found.impacts) {
            firsts.extend(self.list[index as usize].bodies.map(|slot| (slot, time)));
        }
        firsts.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        firsts.dedup_by_key(|first| first.0);
        for found in scratch.findings.iter_mut() {
            let mut dropped = false;
            for &(index, time) in &found.impacts {
                let contact = &mut self.list[index as usize];
                for slot in contact.bodies {
                    let first = firsts
                        .binary_search_by_key(&slot, |first| first.0)
                        .map_or(time, |at| firsts[at].1);
                    let body = &bodies.state[slot as usize];
                    if body.is_dynamic()
                        && (time - first) * body.motion.shift.length() > 2.0 * body.reach
                    {
                        (contact.active, dropped) = (false, true);
                        found.unsolved.push(contact.parts);
                    }
                }
            }
            if dropped {
                found.edges.retain(|edge| self.list[edge.id as usize].active);
            }
        }
    }
}

#[inline(always)]
fn is_crowded((a, b): (&Body, &Body)) -> bool {
    a.island.is_at_least(Company::Crowd) | b.island.is_at_least(Company::Crowd)
}

impl<S: Simd> ContactGroup<'_, S> {
    /// `first` is the index of its first contact.
    #[inline(always)]
    fn update(
        &mut self,
        first: u32,
        (muted, thorough): (Option<&PairCounts>, bool),
        world: &ContactWorld,
        found: &mut Findings,
    ) {
        let (bodies, tuning) = (self.bodies, self.tuning);
        let Sifting { mut ended, near, live, was_active, touching } = self.sift(thorough);
        if let Some(muted) = muted {
            for (index, pair) in self.pairs.iter().enumerate() {
                let [a, b] = pair.parts.map(|id| bodies.entity(bodies.parts.owners[id as usize]));
                ended |= u64::from(muted.contains(a, b)) << index;
            }
        }
        let calm = self.find_calm(near & !ended & was_active);
        let (stirred, mut flat, mut bouncy, mut doubtful) = (near & !ended & !calm, 0, 0, 0);
        let (mut discs, mut boxes) = (0, 0);
        for index in set_bits(stirred) {
            let contact = &mut self.contacts[index];
            prefetch(&contact.terms, 2);
            contact.parts.iter().for_each(|&id| {
                prefetch(bodies.parts.pieces.as_ptr().wrapping_add(id as usize), 1)
            });
            contact.loaded &= contact.active;
            flat |= u64::from(contact.flat) << index;
            bouncy |= u64::from(contact.restitution > 0.0) << index;
            let [a, b] = self.sides[index % GROUP];
            doubtful |= u64::from(is_whirling((a, b)) | !is_crowded((a, b))) << index;
            discs |= u64::from(contact.pairing == Pairing::Disc) << index;
            boxes |= u64::from(contact.pairing == Pairing::Boxes) << index;
            self.times[index % GROUP] = 0.0;
        }
        let mut ready = self.find_reusable(flat & was_active);
        let due = stirred & !ready;
        let (met, struck) = self.collide([due & discs, due & boxes, due & !discs & !boxes]);
        for index in set_bits(met).map(|index| index % GROUP) {
            let contact = &mut self.contacts[index];
            match contact.meet((&self.meetings[index], self.times[index]), self.sides[index], world)
            {
                Verdict::Solve => ready |= 1 << index,
                Verdict::Apart => {}
                Verdict::Sweep => found.unsolved.push(contact.parts),
            }
        }
        self.set_terms(ready, (struck, bouncy));

        let mut active = calm | ready;
        for index in set_bits(ready & (doubtful | struck)).map(|index| index % GROUP) {
            let (contact, time, [a, b]) =
                (&mut self.contacts[index], self.times[index], self.sides[index]);
            if !contact.admit(time, [a, b], world) {
                active &= !(1 << index);
                found.unsolved.push(contact.parts);
            } else if time > 0.0
                && !contact.touching
                && (a.motion.shift - b.motion.shift).length() > a.reach.min(b.reach)
            {
                found.impacts.push((first + index as u32, time));
            }
        }

        let (mut parted, mut asleep) = (touching & !active, 0);
        for index in set_bits(touching & active & !calm) {
            let [[_, _, first, _], [_, _, second, _]] = self.contacts[index].terms.points;
            parted |= u64::from((first > tuning.slop) & (second > tuning.slop)) << index;
        }
        for index in set_bits(active) {
            let [a, b] = self.sides[index % GROUP];
            found.edges.push(self.contacts[index].edge(first + index as u32, (a, b), tuning));
            asleep |=
                u64::from((a.traits() == Body::DYNAMIC) | (b.traits() == Body::DYNAMIC)) << index;
        }
        for slots in set_bits(asleep).map(|index| self.contacts[index].bodies) {
            found.woken.extend(slots.into_iter().filter(|&slot| bodies.is_sleeping(slot)));
        }
        set_bits(active & !was_active).for_each(|index| self.contacts[index].active = true);
        set_bits(was_active & !active).for_each(|index| self.contacts[index].active = false);
        set_bits(active ^ live).for_each(|index| self.pairs[index].live ^= true);
        for index in set_bits(parted) {
            self.contacts[index].touching = false;
            found.parted.push(first + index as u32);
        }
        for index in set_bits(ended) {
            self.pairs[index].ended = true;
            found.removals.push(first + index as u32);
        }
    }
}

impl Contact {
    #[inline(always)]
    fn edge(&self, index: u32, (a, b): (&Body, &Body), tuning: &Tuning) -> Edge {
        let mut edge = Edge::new(EdgeKind::Contact, index, self.bodies, (a, b));
        edge.demand |= Demand::restless(self.surfaces & Self::BELT != 0);
        let (heavy, light) = inverse_masses((a, b));
        let force = || self.terms.points[0][3] + self.terms.points[1][3];
        if !is_crowded((a, b)) & (heavy > 0.0) {
            edge.demand |=
                Demand::wish(force() * (heavy + light) / (tuning.stiffness * tuning.slop), (a, b));
        }
        if (heavy > 0.0) & (light > 16.0 * heavy) {
            // A light body that only rests on a heavy one needs no help.
            let normal = Vec2::new(self.terms.frame[0], self.terms.frame[1]);
            let bearing_down = if a.inv_mass < b.inv_mass {
                normal.dot(a.motion.shift)
            } else {
                -normal.dot(b.motion.shift)
            };
            if force() * light > 100.0 * tuning.metre || !self.loaded && bearing_down > 0.0 {
                edge.demand |= Demand::need(boost_for(light / heavy));
            }
        }
        edge
    }
}
