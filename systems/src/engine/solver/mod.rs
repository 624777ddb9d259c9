//! Solves contacts, joints and ropes together, in sub-steps.
//!
//! The method is Box2D's soft step: each sub-step applies the last one's impulses, solves with a
//! push-out bias, moves the bodies, and solves again without the bias. Small islands are packed in
//! batches that one thread takes through every sub-step while they are in its cache. A large island
//! is coloured, and a heap divided into regions, so that all threads can work on it. Both give the same bits.

mod access;
mod batch;
mod capstan;
mod colouring;
mod contact;
mod drive;
mod forest;
mod general_rope;
mod joint;
mod pin;
mod plan;
mod prefetcher;
mod regions;
mod rows;
mod stage;
mod traction;
mod wide_rope;

use batch::{Batch, Job, Workspace};
use limpet2d_collision::Aabb;
use plan::Plan;
use rows::Rows;

use crate::engine::bodies::Bodies;
use crate::engine::contacts::{ContactScratch, Contacts, News};
use crate::engine::edge::{EASING_PERIOD, Edge, EdgeKind, MAX_BOOST};
use crate::engine::joints::Joints;
use crate::engine::ropes::Ropes;
use crate::engine::tuning::Tuning;
use crate::exec::{Executor, Padded, Shared};

/// Holds nothing that a later step depends on: its plan is a function of this step's edges.
#[derive(Default)]
pub struct Solver {
    plan: Plan,
    workspaces: Vec<Padded<Workspace>>,
    shared_workspace: Workspace,
    news: Vec<(u32, News)>,
}

impl Solver {
    /// Groups the edges into islands and batches, unless they are those of the last step.
    pub fn plan<'a>(
        &mut self,
        edges: impl Iterator<Item = &'a [Edge]> + Clone,
        bodies: &Bodies,
        step: u64,
    ) {
        self.plan.update(edges, bodies.state.len(), step.is_multiple_of(EASING_PERIOD));
    }

    /// Lets each strong motor and winch bear three times the weight of its island, at the longest lever.
    pub fn weigh_burdens(
        &self,
        bodies: &Bodies,
        (joints, ropes): (&mut Joints, &mut Ropes),
        tuning: &Tuning,
    ) {
        for (members, edges) in self.plan.driven_islands() {
            let (mut weight, mut bounds) = (0.0, Aabb::EMPTY);
            for body in members.iter().map(|&slot| &bodies.state[slot as usize]) {
                weight += 3.0 * body.acceleration.length().max(10.0 * tuning.metre) / body.inv_mass;
                bounds = bounds.union(Aabb::at(body.center).grown(body.reach));
            }
            for edge in edges.iter().filter(|edge| edge.demand.is_driving()) {
                if edge.kind == EdgeKind::Rope {
                    ropes.table.values_mut()[edge.id as usize].burden = weight;
                } else {
                    let link = &mut joints.table.values_mut()[edge.id as usize];
                    let lever =
                        if link.turn().motor.is_some() { bounds.size().max_element() } else { 1.0 };
                    link.detail.burden = weight * lever;
                }
            }
        }
    }

    /// # Safety
    /// The plan's edges must be those of these constraints: each once, with its own bodies, and with the
    /// right ones marked as dynamic. Threads share out the arrays by that.
    #[allow(unsafe_code)]
    pub unsafe fn solve(
        &mut self,
        exec: &Executor,
        bodies: &mut Bodies,
        contacts: &mut Contacts,
        (joints, ropes): (&mut Joints, &mut Ropes),
        tuning: &Tuning,
    ) {
        let job = Job {
            tuning,
            parts: &bodies.parts,
            row_of: &self.plan.row_of,
            bodies: Shared::new(&mut bodies.state),
            contacts: Shared::new(&mut contacts.list),
            joints: Shared::new(joints.table.values_mut()),
            ropes: Shared::new(ropes.table.values_mut()),
        };
        let (large, small) = self.plan.batches[..self.plan.used].split_at_mut(self.plan.large);
        let (lists, first) = (&self.plan.lists[..self.plan.used], large.len());
        for (batch, edges) in large.iter_mut().zip(lists) {
            // SAFETY: the batch and its edges are the plan's, and no other batch is being solved.
            unsafe { batch.solve(exec, &job, [edges, &[]], &mut self.shared_workspace) };
        }
        exec.each_with(small, &mut self.workspaces, |index, batch, workspace| {
            let edges =
                [0, 1].map(|ahead| lists.get(first + index + ahead).map_or(&[][..], Vec::as_slice));
            // SAFETY: the plan puts each island in one batch, and each batch is in one task.
            unsafe { batch.solve(&Executor::solo(), &job, edges, workspace) };
        });
        self.news.clear();
        self.news.extend(self.plan.batches[..self.plan.used].iter().flat_map(Batch::news));
        // The order of a batch's lanes depends on the threads.
        self.news.sort_unstable_by_key(|(id, _)| *id);
    }

    /// The contacts that began to touch in this step, or sank deep.
    pub fn news(&self) -> impl Iterator<Item = (u32, News)> {
        self.news.iter().copied()
    }

    pub fn put_islands_to_sleep(
        &self,
        bodies: &mut Bodies,
        contacts: &mut Contacts,
        scratch: &mut ContactScratch,
    ) {
        for (members, edges) in self.plan.islands() {
            if members.iter().all(|&slot| bodies.is_ready_to_sleep(slot))
                && !edges.iter().any(|edge| edge.demand.is_restless())
            {
                let ids =
                    edges.iter().filter(|edge| edge.kind == EdgeKind::Contact).map(|edge| edge.id);
                contacts.put_to_sleep((members, ids), bodies, scratch);
            }
        }
    }
}
