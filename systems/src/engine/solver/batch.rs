//! Takes some islands through all the sub-steps of a step.

#![allow(unsafe_code)]

use std::sync::atomic::{AtomicU32, Ordering};

use limpet2d_collision::lanes::LANES;

use super::colouring::{Colouring, Palette, Seating};
use super::contact::ContactBundle;
use super::forecast::Forecast;
use super::joint::JointBundle;
use super::pin::PinBundle;
use super::rows::Repeat;
use super::stage::{Pace, Pass, Stage};
use super::tackle::Tackle;
use super::tether::TetherBundle;
use super::{Edge, EdgeKind, Rows};
use crate::engine::bodies::{Body, GROUND};
use crate::engine::contacts::Contact;
use crate::engine::joints::Link;
use crate::engine::ropes::Rope;
use crate::engine::tuning::Tuning;
use crate::exec::{Crew, Pages, Shared};

/// What all batches share. Each writes only its own islands' bodies and constraints, and reads
/// besides only bodies that are not dynamic, which none writes.
pub struct Job<'a> {
    pub tuning: &'a Tuning,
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
    palette: Palette,
    tethers: Stage<TetherBundle>,
    joints: Stage<JointBundle>,
    pins: Stage<PinBundle>,
    contacts: Stage<ContactBundle>,
    tackle: Tackle,
}

/// Whole islands that take the same number of sub-steps.
#[derive(Default)]
pub struct Batch {
    /// The slots of its dynamic bodies, in the order of their rows.
    pub bodies: Vec<u32>,

    /// The rows of the islands whose energy must be kept from growing.
    pub jams: Vec<std::ops::Range<usize>>,
    boost: u8,
    /// Whether the fields below match its edges, which the plan keeps.
    dealt: bool,
    /// Each of its edges is an island.
    loners: bool,
    extras: Vec<u32>,
    /// How many of `extras` the colourings use. Ropes take theirs afresh in each step.
    dealt_extras: usize,
    tethers: Colouring,
    joints: Colouring,
    pins: Colouring,
    contacts: Colouring,
    ropes: Vec<u32>,
    began: Pages<Vec<u32>>,
}

/// Whether ropes can wedge the bodies of an island or whip them round, with no joint to supply
/// energy. `kinds` has a bit for each kind of edge that it has.
pub fn can_jam(kinds: u8, boost: u8) -> bool {
    let has = |kind: EdgeKind| kinds >> kind as u8 & 1 != 0;
    (has(EdgeKind::Tether) || has(EdgeKind::Rope))
        && (has(EdgeKind::Contact) || boost > 0)
        && !has(EdgeKind::Joint)
}

impl Batch {
    /// Takes islands of one body and one edge. Their rows are given when it is dealt.
    pub fn fill_with_loners(&mut self, boost: u8) {
        (self.boost, self.dealt, self.loners) = (boost, false, true);
    }

    pub fn resize(&mut self, bodies: usize, boost: u8) {
        self.bodies.resize(bodies, 0);
        self.jams.clear();
        (self.boost, self.dealt, self.loners) = (boost, false, false);
    }

    pub fn began(&self) -> impl Iterator<Item = u32> {
        self.began.iter().flatten().copied()
    }

    fn deal(&mut self, edges: &[Edge], job: &Job, palette: &mut Palette) {
        self.extras.clear();
        if self.loners {
            self.seat_loners(edges, job);
        }
        let kinds = edges.iter().fold(0, |kinds, edge| kinds | 1 << edge.kind as u8);
        let mut seating =
            Seating { row_of: job.row_of, dynamic: self.bodies.len(), extras: &mut self.extras };
        for (kind, colouring) in [
            (EdgeKind::Tether, &mut self.tethers),
            (EdgeKind::Joint, &mut self.joints),
            (EdgeKind::Pin, &mut self.pins),
            (EdgeKind::Contact, &mut self.contacts),
        ] {
            match 1_u8 << kind as u8 {
                bit if kinds & bit == 0 => colouring.clear(),
                bit if kinds == bit && self.loners => colouring.deal_in_turn(edges, &mut seating),
                _ => colouring.deal(kind, edges, &mut seating, palette),
            }
        }
        self.ropes.clear();
        self.ropes
            .extend(edges.iter().filter(|edge| edge.kind == EdgeKind::Rope).map(|edge| edge.id));
        (self.dealt, self.dealt_extras) = (true, self.extras.len());
    }

    fn seat_loners(&mut self, edges: &[Edge], job: &Job) {
        self.bodies.clear();
        self.bodies.extend(edges.iter().map(Edge::anchor));
        for (&slot, row) in self.bodies.iter().zip(0..) {
            job.row_of[slot as usize].store(row, Ordering::Relaxed);
        }
        self.jams.clear();
        let edges = edges.iter().enumerate().take_while(|_| self.boost > 0);
        let jams =
            edges.filter(|(_, edge)| can_jam(1 << edge.kind as u8, edge.boost) && !edge.restless);
        self.jams.extend(jams.map(|(row, _)| row..row + 1));
    }

    /// `next` holds the edges of the batch that this thread is likely to take after it.
    ///
    /// # Safety
    /// `edges` must be those that it was planned with, and whole islands of `job` that no other thread uses.
    pub unsafe fn solve(
        &mut self,
        crew: &Crew,
        job: &Job,
        [edges, next]: [&[Edge]; 2],
        work: &mut Workspace,
    ) {
        let forecast = &mut Forecast { edges: next, job };
        if !self.dealt {
            self.deal(edges, job, &mut work.palette);
        }
        let substeps = job.tuning.substeps << self.boost;
        let pace = &Pace::new(job.tuning, substeps);
        let (turning, bouncy) = self.load(crew, job, pace, work);

        let only_contacts = self.ropes.is_empty()
            && [&self.tethers, &self.joints, &self.pins].iter().all(|kind| kind.lanes.is_empty());
        for substep in 0..substeps {
            let repeat = match (only_contacts, substep) {
                (false, _) => Repeat::Never,
                (true, 0) => Repeat::Later,
                (true, _) => Repeat::Now,
            };
            work.rows.accelerate(crew, repeat);
            if repeat != Repeat::Now {
                work.tackle.warm(&mut work.rows);
                self.pass(crew, (Pass::Warm, forecast), pace, work);
            }
            work.tackle.pull(&mut work.rows, true);
            self.pass(crew, (Pass::Push, forecast), pace, work);
            work.rows.advance(crew, pace, turning);
            work.tackle.pull(&mut work.rows, false);
            self.pass(crew, (Pass::Relax, forecast), pace, work);
        }
        if bouncy {
            // SAFETY: the colouring was dealt for these rows.
            unsafe {
                work.contacts.solve(
                    crew,
                    &self.contacts,
                    (Pass::Bounce, forecast),
                    &mut work.rows,
                    pace,
                )
            };
        }
        for rows in &self.jams {
            // SAFETY: the body belongs to this batch.
            work.rows.cap_energy(rows.clone(), pace.h, |row| unsafe {
                job.bodies.read(self.bodies[row] as usize)
            });
        }
        self.store(crew, job, pace, work);
    }

    /// Returns whether the bodies' rotations are needed, and whether any contact bounces.
    fn load(&mut self, crew: &Crew, job: &Job, pace: &Pace, work: &mut Workspace) -> (bool, bool) {
        // SAFETY: no batch writes a body while another can read it; see `Job`.
        let body = |slot: u32| unsafe { job.bodies.read(slot as usize) };
        self.extras.truncate(self.dealt_extras);
        let mut seating =
            Seating { row_of: job.row_of, dynamic: self.bodies.len(), extras: &mut self.extras };
        work.tackle.clear(pace.h, job.tuning);
        for &id in &self.ropes {
            // SAFETY: the rope belongs to this batch.
            let rope = unsafe { job.ropes.read(id as usize) };
            work.tackle.add(rope, body, |slot| seating.row(slot, body(slot).is_dynamic()));
        }
        let rows = (self.bodies.len() + self.extras.len()).next_multiple_of(LANES);
        self.extras.resize(rows - self.bodies.len(), GROUND);
        let (own, extras) = (&self.bodies, &self.extras);
        work.rows.load(crew, rows, pace.h, |row| {
            body(own.get(row).copied().unwrap_or_else(|| extras[row - own.len()]))
        });
        // SAFETY: the colourings were dealt for these rows, from constraints of this batch.
        unsafe {
            let turning =
                work.tethers.prepare(crew, &self.tethers, job.ropes, &mut work.rows, pace)
                    | work.joints.prepare(crew, &self.joints, job.joints, &mut work.rows, pace)
                    | work.pins.prepare(crew, &self.pins, job.joints, &mut work.rows, pace)
                    | work.tackle.has_arms();
            (
                turning,
                work.contacts.prepare(crew, &self.contacts, job.contacts, &mut work.rows, pace),
            )
        }
    }

    /// Contacts come last, so that a joint does not pull a body into a wall.
    fn pass(
        &self,
        crew: &Crew,
        (pass, forecast): (Pass, &mut Forecast),
        pace: &Pace,
        work: &mut Workspace,
    ) {
        // SAFETY: the colourings were dealt for these rows.
        unsafe {
            work.tethers.solve(crew, &self.tethers, (pass, forecast), &mut work.rows, pace);
            work.joints.solve(crew, &self.joints, (pass, forecast), &mut work.rows, pace);
            work.pins.solve(crew, &self.pins, (pass, forecast), &mut work.rows, pace);
            work.contacts.solve(crew, &self.contacts, (pass, forecast), &mut work.rows, pace);
        }
    }

    fn store(&mut self, crew: &Crew, job: &Job, pace: &Pace, work: &Workspace) {
        self.began.clear();
        // SAFETY: all of these constraints and bodies belong to this batch, and each appears once.
        unsafe {
            work.tethers.store(crew, &self.tethers, job.ropes, pace, &mut self.began);
            work.joints.store(crew, &self.joints, job.joints, pace, &mut self.began);
            work.pins.store(crew, &self.pins, job.joints, pace, &mut self.began);
            work.contacts.store(crew, &self.contacts, job.contacts, pace, &mut self.began);
            for (index, &id) in self.ropes.iter().enumerate() {
                work.tackle.store(index, job.ropes.get(id as usize), pace.dt);
            }
            let (rows, slots) = (&work.rows, &self.bodies);
            crew.ranges(slots.len(), 512, |range| {
                range.for_each(|row| rows.store(row, job.bodies.get(slots[row] as usize)));
            });
        }
    }
}
