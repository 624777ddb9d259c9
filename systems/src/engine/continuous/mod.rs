//! Resolves the impacts that the solver has not, in order of time, each at its own moment.
//!
//! The solver has moved every body through the whole step. The pairs that it was not given, those that
//! sank deep, and every part of a body that strayed are now swept over that motion. At each impact
//! the bodies change course for the rest of the step, and are swept again.

mod cluster;
mod search;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cluster::Cluster;
use glam::Vec2;
use limpet2d_core::BodyKind;
use rustc_hash::FxHashMap;
use search::{Collision, Search};

use crate::engine::bodies::{Bodies, Company};
use crate::engine::contacts::{ContactWorld, Contacts, Touch};

use crate::engine::joints::Joints;
use crate::engine::ropes::Ropes;
use crate::engine::tuning::Tuning;
use crate::exec::{Executor, Pages};

/// After this many impacts in a step, a body is only carried along by what it meets.
const MAX_IMPACTS: u32 = 256;
const MAX_IMPACTS_IN_CROWD: u32 = 4;

/// An impact counts as one more for each so many rows of its cluster.
const ROWS_PER_IMPACT: usize = 5;

/// After this many, what it touches takes its blows with it rather than in turn, which ends a rattle.
const RATTLE: u32 = 24;

/// Once this many more bodies have changed course than there were impacts at first, all are treated
/// as a crowd.
const MAX_CHANGES: usize = 8192;

/// What has happened to a body in this step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    impacts: u32,
    /// The number of collisions that had been found when it last changed course.
    changed_at: usize,
    /// The [`firmness`] of what carries it.
    carrier: Option<f32>,
}

type Tallies = FxHashMap<u32, Tally>;

/// Memory that is reused from step to step.
#[derive(Default)]
pub struct Continuous {
    /// The pairs of parts to sweep.
    pub pairs: Vec<[u32; 2]>,
    /// What came of them.
    pub touches: Vec<Touch>,
    pages: Pages<Vec<Collision>>,
    collisions: Vec<Collision>,
    /// The bits of each one's time, its parts and its index, earliest first.
    queue: BinaryHeap<Reverse<(u32, [u32; 2], usize)>>,
    tallies: Tallies,
    /// Each body of each rope, with that rope's index, sorted.
    ropes: Vec<(u32, u32)>,
    cluster: Cluster,
    changed: Vec<u32>,
}

/// What impacts act on.
pub struct Scene<'a> {
    pub bodies: &'a mut Bodies,
    pub contacts: &'a Contacts,
    pub joints: &'a mut Joints,
    pub ropes: &'a mut Ropes,

    pub tuning: &'a Tuning,
}

impl Scene<'_> {
    fn search<'a>(&'a self, tallies: &'a Tallies, all_crowded: bool) -> Search<'a> {
        let world = ContactWorld {
            bodies: self.bodies,
            touches: &self.contacts.touches,
            tuning: self.tuning,
        };
        Search { world, contacts: self.contacts, all_crowded, tallies }
    }
}

/// Of two bodies that can only be carried along, the firmer carries the other.
fn firmness(slot: u32, bodies: &Bodies) -> f32 {
    let body = &bodies.state[slot as usize];
    match body.kind {
        BodyKind::Dynamic => -body.inv_mass,
        BodyKind::Kinematic => 1.0,
        _ => 2.0,
    }
}

impl Continuous {
    /// Sweeps its `pairs` and the bodies that have `strayed`.
    pub fn run(&mut self, exec: &Executor, strayed: &[u32], scene: &mut Scene) {
        self.tallies.clear();
        let (search, pairs) = (&scene.search(&self.tallies, false), &self.pairs);
        exec.ranges_into((pairs.len(), 32), &mut self.pages, |range, found| {
            found.extend(pairs[range].iter().filter_map(|&parts| search.unless_strayed(parts)));
        });
        exec.ranges_into((strayed.len(), 16), &mut self.pages, |range, found| {
            strayed[range].iter().for_each(|&slot| search.round_strayed(slot, found));
        });
        self.touches.clear();
        self.ropes.clear();
        self.collisions.clear();
        self.collisions.extend(self.pages.drain());
        self.enqueue(0);

        let mut changes_left = MAX_CHANGES + 2 * self.collisions.len();
        while let Some(Reverse((_, parts, index))) = self.queue.pop() {
            let (collision, all_crowded) = (self.collisions[index], changes_left == 0);
            let slots = parts.map(|id| scene.bodies.parts.owners[id as usize]);
            let tallies = slots.map(|slot| self.tallies.get(&slot).copied().unwrap_or_default());
            if tallies.iter().any(|tally| tally.changed_at > index) {
                continue;
            }

            let crowded = scene.search(&self.tallies, all_crowded).is_crowded(slots);
            let most = if crowded { MAX_IMPACTS_IN_CROWD } else { MAX_IMPACTS };
            let lighter = slots
                [usize::from(firmness(slots[0], scene.bodies) >= firmness(slots[1], scene.bodies))];
            let tally = self.tallies.entry(lighter).or_default();
            tally.impacts += 1;
            let impacts = tally.impacts;
            self.changed.clear();
            if impacts <= most {
                self.list_ropes(slots, scene);
                let search = &scene.search(&self.tallies, crowded);
                self.cluster.gather(&collision, impacts > RATTLE, &self.ropes, (search, scene));
                self.cluster.resolve(scene, &mut self.touches, &mut self.changed);
                // What was being carried has a course of its own again, and must be caught afresh.
                for slot in &self.changed {
                    self.tallies.entry(*slot).or_default().carrier = None;
                }
                // A jam of many bodies would otherwise take as many impacts as a lone one.
                let extra = self.cluster.rows() / ROWS_PER_IMPACT;
                self.tallies.entry(lighter).or_default().impacts =
                    (impacts + extra as u32).min(most);
                changes_left = changes_left.saturating_sub(4 * extra);
            } else {
                self.carry_along(collision.time, (slots, tallies), impacts <= most + 4, scene);
            }
            changes_left = changes_left.saturating_sub(self.changed.len());
            self.sweep_again(collision.time, scene, all_crowded);
        }
    }

    fn enqueue(&mut self, first: usize) {
        let new = self.collisions.iter().enumerate().skip(first);
        self.queue.extend(new.map(|(index, new)| Reverse((new.time.to_bits(), new.parts, index))));
    }

    /// Lists the ropes the first time that a body with ties is struck.
    fn list_ropes(&mut self, slots: [u32; 2], scene: &Scene) {
        let is_linked =
            |slot: u32| scene.bodies.state[slot as usize].island.is_at_least(Company::Linked);
        if self.ropes.is_empty() && scene.ropes.table.len() > 0 && slots.into_iter().any(is_linked)
        {
            scene.ropes.list_by_body(scene.bodies, &mut self.ropes);
        }
    }

    /// The last resort, which needs no solving and always ends: the less firm body rides on the other
    /// for the rest of the step, and keeps its velocity for the next. Only a firmer one takes it over,
    /// or an equal if `lenient`.
    fn carry_along(
        &mut self,
        time: f32,
        (slots, tallies): ([u32; 2], [Tally; 2]),
        lenient: bool,
        scene: &mut Scene,
    ) {
        let bodies = &mut *scene.bodies;
        let firm = [0, 1].map(|side| firmness(slots[side], bodies));
        let (carrier, rider) = if firm[0] < firm[1] { (1, 0) } else { (0, 1) };
        let held = tallies[rider].carrier.unwrap_or(f32::MIN);
        if firm[carrier] > held || firm[carrier] == held && lenient {
            let (lead, own) =
                (*bodies.last_motion(slots[carrier]), *bodies.last_motion(slots[rider]));
            let (lead, left) = (lead.seen_from(own.center_at(time)), (1.0 - time).max(1e-6));
            let way = lead.pose_at(1.0).apply(lead.pose_at(time).localize(Vec2::ZERO));
            let shift = if lead.is_still() { Vec2::ZERO } else { way / left };
            bodies.wake(slots[rider]);
            bodies.change_course(slots[rider], time, (shift, lead.turn), scene.tuning);
            bodies.parts.commit();
            self.tallies.entry(slots[rider]).or_default().carrier = Some(firm[carrier]);
            self.changed.push(slots[rider]);
        }
    }

    /// Forgets what was found for the bodies that have changed course, and sweeps their new legs.
    fn sweep_again(&mut self, time: f32, scene: &Scene, all_crowded: bool) {
        let first = self.collisions.len();
        for (place, &slot) in self.changed.iter().enumerate() {
            self.tallies.entry(slot).or_default().changed_at = first;
            let is_done = |other: u32| self.changed[..place].contains(&other);
            scene.search(&self.tallies, all_crowded).round(
                slot,
                time,
                is_done,
                &mut self.collisions,
            );
        }
        self.enqueue(first);
    }
}
