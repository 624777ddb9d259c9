//! Takes some islands through all the sub-steps of a step.

#![allow(unsafe_code)]

use std::sync::atomic::{AtomicU32, Ordering};

use limpet2d_collision::lanes::strips::LANES;

use super::colouring::{ColourScratch, Colouring, RowAllocator};
use super::contact::ContactBundle;
use super::general_rope::GeneralRopes;
use super::joint::JointBundle;
use super::pin::PinBundle;
use super::prefetcher::BatchPrefetcher;
use super::regions::Regions;
use super::rows::{Repeat, grain};
use super::stage::{Pass, Stage, Sweep, Timing};
use super::wide_rope::RopeBundle;
use super::{Edge, EdgeKind, Rows};
use crate::engine::bodies::{Body, Company, GROUND, LastIsland, Parts};
use crate::engine::contacts::{Contact, News};
use crate::engine::joints::Link;
use crate::engine::ropes::Rope;
use crate::engine::storage::NONE;
use crate::engine::tuning::Tuning;
use crate::exec::{Executor, Pages, Shared};

/// What all batches share. Each writes only its own islands' bodies and constraints, and reads
/// besides only bodies that are not dynamic, which none writes.
pub struct Job<'a> {
    pub tuning: &'a Tuning,
    pub parts: &'a Parts,
    pub row_of: &'a [AtomicU32],
    pub bodies: Shared<'a, Body>,
    pub contacts: Shared<'a, Contact>,
    pub joints: Shared<'a, Link>,
    pub ropes: Shared<'a, Rope>,
}

/// A thread's memory for one batch at a time.
#[derive(Default)]
pub struct Workspace {
    rows: Rows,
    scratch: ColourScratch,
    wide_ropes: Stage<RopeBundle>,
    joints: Stage<JointBundle>,
    pins: Stage<PinBundle>,
    contacts: Stage<ContactBundle>,
    general_ropes: GeneralRopes,
}

/// Whole islands that take the same number of sub-steps.
#[derive(Default)]
pub struct Batch {
    /// The slots of its dynamic bodies.
    pub bodies: Vec<u32>,
    /// The same, in the order of their rows.
    slots: Vec<u32>,
    /// What each of them is to remember of its island.
    pub islands: Vec<LastIsland>,

    /// The rows of the islands whose energy must be kept from growing.
    pub jams: Vec<std::ops::Range<usize>>,
    boost: u8,
    /// Whether the fields below match its edges, which the plan keeps.
    dealt: bool,
    /// Each of its edges is an island.
    singles: bool,
    extras: Vec<u32>,
    /// How many of `extras` the colourings use. Ropes take theirs afresh in each step.
    dealt_extras: usize,
    wide_ropes: Colouring,
    joints: Colouring,
    pins: Colouring,
    contacts: Colouring,
    ropes: Vec<u32>,
    news: Pages<Vec<(u32, News)>>,
}

/// Whether ropes can wedge the bodies of an island or whip them round, with no joint to supply
/// energy. `kinds` has a bit for each kind of edge that it has.
pub fn can_jam(kinds: u8, boost: u8) -> bool {
    let has = |kind: EdgeKind| kinds >> kind as u8 & 1 != 0;
    (has(EdgeKind::WideRope) || has(EdgeKind::Rope))
        && (has(EdgeKind::Contact) || boost > 0 && !has(EdgeKind::Pin))
        && !has(EdgeKind::Joint)
}

impl Batch {
    /// Takes islands of one body and one edge. Their rows are given when it is dealt.
    pub fn fill_with_singles(&mut self, boost: u8) {
        (self.boost, self.dealt, self.singles) = (boost, false, true);
    }

    pub fn resize(&mut self, bodies: usize, boost: u8) {
        self.bodies.resize(bodies, 0);
        self.islands.resize(bodies, LastIsland::default());
        self.jams.clear();
        (self.boost, self.dealt, self.singles) = (boost, false, false);
    }

    pub fn news(&self) -> impl Iterator<Item = (u32, News)> {
        self.news.iter().flatten().copied()
    }

    fn deal(&mut self, exec: &Executor, edges: &[Edge], job: &Job, scratch: &mut ColourScratch) {
        self.extras.clear();
        if self.singles {
            self.assign_single_rows(edges, job);
        }
        let kinds = edges.iter().fold(0, |kinds, edge| kinds | 1 << edge.kind as u8);
        // Only plain contacts give the same bits whichever others share their bundle.
        let is_heap = exec.workers() > 1
            && self.jams.is_empty()
            && job.parts.tractive == 0
            && edges.iter().filter(|edge| edge.kind == EdgeKind::Contact).count() > edges.len() / 2;
        let regions = if is_heap { Regions::count(edges.len(), exec.workers()) } else { 0 };
        if regions > 0 {
            self.assign_rows_by_place(job);
        } else {
            self.slots.clone_from(&self.bodies);
        }
        let mut allocator = RowAllocator {
            row_of: job.row_of,
            dynamic: self.bodies.len(),
            extras: &mut self.extras,
        };
        for (kind, colouring) in [
            (EdgeKind::WideRope, &mut self.wide_ropes),
            (EdgeKind::Joint, &mut self.joints),
            (EdgeKind::Pin, &mut self.pins),
            (EdgeKind::Contact, &mut self.contacts),
        ] {
            match 1_u8 << kind as u8 {
                bit if kinds & bit == 0 => colouring.clear(),
                bit if kinds == bit && self.singles => {
                    colouring.deal_in_turn(exec, edges, &mut allocator)
                }
                _ => {
                    let regions = if kind == EdgeKind::Contact { regions } else { 0 };
                    colouring.deal(exec, (kind, regions), edges, &mut allocator, scratch)
                }
            }
        }
        self.ropes.clear();
        self.ropes
            .extend(edges.iter().filter(|edge| edge.kind == EdgeKind::Rope).map(|edge| edge.id));
        (self.dealt, self.dealt_extras) = (true, self.extras.len());
    }

    /// Puts the rows of one large island in the tree's order, which keeps neighbours together. Each
    /// thread then has a region of its own, and rows seldom pass between their caches.
    fn assign_rows_by_place(&mut self, job: &Job) {
        self.slots.clear();
        let in_tree = job.parts.moving.ids().map(|id| job.parts.owners[id as usize]);
        for slot in in_tree.chain(self.bodies.iter().copied()) {
            let row = &job.row_of[slot as usize];
            if self.bodies.get(row.load(Ordering::Relaxed) as usize) == Some(&slot) {
                row.store(NONE, Ordering::Relaxed);
                self.slots.push(slot);
            }
        }
        for (&slot, row) in self.slots.iter().zip(0..) {
            job.row_of[slot as usize].store(row, Ordering::Relaxed);
        }
    }

    fn assign_single_rows(&mut self, edges: &[Edge], job: &Job) {
        self.bodies.clear();
        self.bodies.extend(edges.iter().map(Edge::anchor));
        self.islands.clear();
        self.islands.extend(edges.iter().map(|edge| {
            let linked = edge.kind != EdgeKind::Contact;
            LastIsland::new(if linked { Company::Linked } else { Company::Alone }, self.boost)
        }));
        for (&slot, row) in self.bodies.iter().zip(0..) {
            job.row_of[slot as usize].store(row, Ordering::Relaxed);
        }
        self.jams.clear();
        let edges = edges.iter().enumerate().take_while(|_| self.boost > 0);
        let jams = edges.filter(|(_, edge)| {
            can_jam(1 << edge.kind as u8, self.boost) && !edge.demand.supplies_energy()
        });
        self.jams.extend(jams.map(|(row, _)| row..row + 1));
    }

    /// `next` holds the edges of the batch that this thread is likely to take after it.
    ///
    /// # Safety
    /// `edges` must be those that it was planned with, and whole islands of `job` that no other thread uses.
    pub unsafe fn solve(
        &mut self,
        exec: &Executor,
        job: &Job,
        [edges, next]: [&[Edge]; 2],
        work: &mut Workspace,
    ) {
        let prefetcher = &mut BatchPrefetcher { edges: next, job };
        if !self.dealt {
            self.deal(exec, edges, job, &mut work.scratch);
        }
        let substeps = job.tuning.substeps << self.boost;
        let timing = &Timing::new(job.tuning, substeps);

        let (turning, bouncy) = self.load(exec, job, timing, work);

        let only_contacts = self.ropes.is_empty()
            && [&self.wide_ropes, &self.joints, &self.pins]
                .iter()
                .all(|kind| kind.lanes.is_empty());
        for substep in 0..substeps {
            let repeat = match (only_contacts, substep) {
                (false, _) => Repeat::Never,
                (true, 0) => Repeat::Later,
                (true, _) => Repeat::Now,
            };
            work.rows.accelerate(exec, repeat);
            if repeat != Repeat::Now {
                work.general_ropes.warm(&mut work.rows);
                self.pass(exec, Pass::Warm.forwards(), prefetcher, timing, work);
            }
            work.general_ropes.pull(&mut work.rows, true);
            self.pass(exec, Pass::Push.forwards(), prefetcher, timing, work);
            work.rows.advance(exec, timing, turning);
            work.general_ropes.pull(&mut work.rows, false);
            // In one order, friction would favour one side of every body, and a pyramid would lean.
            let backwards = (substeps - substep).is_multiple_of(2);
            self.pass(exec, Sweep { pass: Pass::Relax, backwards }, prefetcher, timing, work);
        }
        if bouncy {
            // SAFETY: the colouring was dealt for these rows.
            unsafe {
                work.contacts.solve(
                    exec,
                    &self.contacts,
                    Pass::Bounce.forwards(),
                    prefetcher,
                    &mut work.rows,
                    timing,
                )
            };
        }
        for rows in &self.jams {
            // SAFETY: the body belongs to this batch.
            work.rows.cap_energy(rows.clone(), timing.h, |row| unsafe {
                job.bodies.read(self.bodies[row] as usize)
            });
        }
        self.store(exec, job, timing, work);
    }

    /// Returns whether the bodies' rotations are needed, and whether any contact bounces.
    fn load(
        &mut self,
        exec: &Executor,
        job: &Job,
        timing: &Timing,
        work: &mut Workspace,
    ) -> (bool, bool) {
        // SAFETY: no batch writes a body while another can read it; see `Job`.
        let body = |slot: u32| unsafe { job.bodies.read(slot as usize) };
        self.extras.truncate(self.dealt_extras);
        let mut allocator = RowAllocator {
            row_of: job.row_of,
            dynamic: self.bodies.len(),
            extras: &mut self.extras,
        };
        work.general_ropes.clear(timing);
        for &id in &self.ropes {
            // SAFETY: the rope belongs to this batch.
            let rope = unsafe { job.ropes.read(id as usize) };
            work.general_ropes.add(rope, body, |slot| allocator.row(slot, body(slot).is_dynamic()));
        }
        let rows = (self.bodies.len() + self.extras.len()).next_multiple_of(LANES);
        self.extras.resize(rows - self.bodies.len(), GROUND);
        let (own, extras) = (&self.slots, &self.extras);
        work.rows.load(exec, rows, timing.h, |row| {
            body(own.get(row).copied().unwrap_or_else(|| extras[row - own.len()]))
        });
        // SAFETY: the colourings were dealt for these rows, from constraints of this batch.
        unsafe {
            let turning = work.wide_ropes.prepare(
                exec,
                &self.wide_ropes,
                (job.ropes, job.parts),
                &mut work.rows,
                timing,
            ) | work.joints.prepare(
                exec,
                &self.joints,
                (job.joints, job.parts),
                &mut work.rows,
                timing,
            ) | work.pins.prepare(
                exec,
                &self.pins,
                (job.joints, job.parts),
                &mut work.rows,
                timing,
            ) | work.general_ropes.has_arms();
            (
                turning,
                work.contacts.prepare(
                    exec,
                    &self.contacts,
                    (job.contacts, job.parts),
                    &mut work.rows,
                    timing,
                ),
            )
        }
    }

    /// Contacts come last, so that a joint does not pull a body into a wall.
    fn pass(
        &self,
        exec: &Executor,
        sweep: Sweep,
        prefetcher: &mut BatchPrefetcher,
        timing: &Timing,
        work: &mut Workspace,
    ) {
        // SAFETY: the colourings were dealt for these rows.
        unsafe {
            work.wide_ropes.solve(
                exec,
                &self.wide_ropes,
                sweep,
                prefetcher,
                &mut work.rows,
                timing,
            );
            work.joints.solve(exec, &self.joints, sweep, prefetcher, &mut work.rows, timing);
            work.pins.solve(exec, &self.pins, sweep, prefetcher, &mut work.rows, timing);
            work.contacts.solve(exec, &self.contacts, sweep, prefetcher, &mut work.rows, timing);
        }
    }

    fn store(&mut self, exec: &Executor, job: &Job, timing: &Timing, work: &Workspace) {
        self.news.clear();
        // SAFETY: all of these constraints and bodies belong to this batch, and each appears once.
        unsafe {
            work.wide_ropes.store(exec, &self.wide_ropes, job.ropes, timing, &mut self.news);
            work.joints.store(exec, &self.joints, job.joints, timing, &mut self.news);
            work.pins.store(exec, &self.pins, job.joints, timing, &mut self.news);
            work.contacts.store(exec, &self.contacts, job.contacts, timing, &mut self.news);
            for (index, &id) in self.ropes.iter().enumerate() {
                work.general_ropes.store(index, job.ropes.get(id as usize), timing.dt);
            }
            let (rows, slots, islands) = (&work.rows, &self.slots, &self.islands);
            exec.ranges(slots.len(), grain(exec, slots.len()), |range| {
                range.for_each(|row| {
                    rows.store(row, islands[row], job.bodies.get(slots[row] as usize))
                });
            });
        }
    }
}
