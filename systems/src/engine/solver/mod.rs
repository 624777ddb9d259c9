//! Solves contacts, joints and ropes together, in sub-steps.
//!
//! The method is Box2D's soft step: each sub-step applies the last one's impulses, solves with a
//! push-out bias, moves the bodies, and solves again without the bias. Small islands are packed in
//! batches that one thread takes through every sub-step while they are in its cache. A large island
//! is coloured so that all threads can work on it. Both give the same bits.

mod access;
mod batch;
mod colouring;
mod contact;
mod drive;
mod forecast;
mod forest;
mod joint;
mod pin;
mod plan;
mod rows;
mod stage;
mod tether;

use batch::{Batch, Job, Workspace};
use plan::Plan;
pub use rows::Rows;

use crate::engine::bodies::{Bodies, Body};
use crate::engine::contacts::{ContactScratch, Contacts};
use crate::engine::joints::Joints;
use crate::engine::ropes::Ropes;
use crate::engine::tuning::Tuning;
use crate::exec::{Crew, Padded, Shared};

/// The most by which an island's sub-steps are multiplied.
const MAX_BOOST: u8 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::NoUninit)]
#[repr(u8)]
pub enum EdgeKind {
    Contact,
    /// A revolute joint with no limits, motor or spring, which has a quicker path.
    Pin,
    Joint,
    /// A rope with one moving span and no winch, which has a quicker path.
    Tether,
    Rope,
    /// Only puts a further body of a rope in the same island.
    Tie,
}

/// A constraint, as the planner sees it.
#[derive(Clone, Copy, Debug, bytemuck::NoUninit)]
#[repr(C)]
pub struct Edge {
    /// Its index among those of its kind.
    pub id: u32,
    pub bodies: [u32; 2],
    pub kind: EdgeKind,
    /// Bit 0 and bit 1: whether the first body and the second are dynamic.
    dynamic: u8,
    /// Its island needs 2 to the power of this times the sub-steps.
    pub boost: u8,
    /// It is driven, so its island must not sleep.
    pub restless: bool,
}

impl Edge {
    #[inline]
    pub fn new(kind: EdgeKind, id: u32, bodies: [u32; 2], (a, b): (&Body, &Body)) -> Self {
        let (a, b) = (a.traits(), b.traits());
        let dynamic = (a >> 1 | b & Body::DYNAMIC) as u8;
        Self {
            id,
            bodies,
            kind,
            dynamic,
            boost: 0,
            restless: (a == Body::AWAKE) | (b == Body::AWAKE),
        }
    }

    /// For a joint or rope, which is four times as stiff as a contact.
    #[inline]
    pub fn tie(kind: EdgeKind, id: u32, bodies: [u32; 2], (a, b): (&Body, &Body)) -> Self {
        let (heavy, light) = inverse_masses((a, b));
        let boost =
            if (heavy > 0.0) & (light > 64.0 * heavy) { boost_for(light / heavy / 4.0) } else { 0 };
        Self { boost, ..Self::new(kind, id, bodies, (a, b)) }
    }

    #[inline]
    fn is_dynamic(&self, side: usize) -> bool {
        self.dynamic >> side & 1 != 0
    }

    /// One of its dynamic bodies.
    #[inline]
    fn anchor(&self) -> u32 {
        self.bodies[usize::from(!self.is_dynamic(0))]
    }

    /// Its dynamic bodies, or the only one twice.
    #[inline]
    fn link(&self) -> [u32; 2] {
        [self.anchor(), self.bodies[usize::from(self.is_dynamic(1))]]
    }
}

/// That of the heavier body, then that of the lighter.
#[inline(always)]
pub fn inverse_masses((a, b): (&Body, &Body)) -> (f32, f32) {
    let (a, b) = (a.inv_mass, b.inv_mass);
    (if a < b { a } else { b }, if a > b { a } else { b })
}

/// The [`Edge::boost`] for a light body under one that is `ratio` times as heavy. A soft
/// constraint's give is in proportion to the ratio, and falls with the square of the sub-steps.
pub fn boost_for(ratio: f32) -> u8 {
    let most = MAX_BOOST.ilog2() as u8;
    (0..most).find(|&boost| ratio <= 16.0 * f32::from(1_u16 << (2 * boost))).unwrap_or(most)
}

/// Holds nothing that a later step depends on: its plan is a function of this step's edges.
#[derive(Default)]
pub struct Solver {
    plan: Plan,
    workspaces: Vec<Padded<Workspace>>,
    shared_workspace: Workspace,
}

impl Solver {
    /// Groups the edges into islands and batches, unless they are those of the last step.
    pub fn plan<'a>(&mut self, edges: impl Iterator<Item = &'a [Edge]> + Clone, bodies: &Bodies) {
        self.plan.update(edges, bodies.state.len());
    }

    pub fn solve(
        &mut self,
        crew: &Crew,
        bodies: &mut Bodies,
        contacts: &mut Contacts,
        (joints, ropes): (&mut Joints, &mut Ropes),
        tuning: &Tuning,
    ) {
        let job = Job {
            tuning,
            row_of: &self.plan.row_of,
            bodies: Shared::new(&mut bodies.state),
            contacts: Shared::new(&mut contacts.list),
            joints: Shared::new(joints.table.values_mut()),
            ropes: Shared::new(ropes.table.values_mut()),
        };
        let (large, small) = self.plan.batches[..self.plan.used].split_at_mut(self.plan.large);
        let (lists, first) = (&self.plan.lists[..self.plan.used], large.len());
        for (batch, edges) in large.iter_mut().zip(lists) {
            batch.solve(crew, &job, [edges, &[]], &mut self.shared_workspace);
        }
        crew.each_with(small, &mut self.workspaces, |index, batch, workspace| {
            let edges =
                [0, 1].map(|ahead| lists.get(first + index + ahead).map_or(&[][..], Vec::as_slice));
            batch.solve(&Crew::solo(), &job, edges, workspace);
        });
    }

    /// The contacts that began to touch in this step.
    pub fn began(&self) -> impl Iterator<Item = u32> {
        self.plan.batches[..self.plan.used].iter().flat_map(Batch::began)
    }

    pub fn put_islands_to_sleep(
        &self,
        bodies: &mut Bodies,
        contacts: &Contacts,
        scratch: &mut ContactScratch,
    ) {
        for (members, edges) in self.plan.islands() {
            if members.iter().all(|&slot| bodies.is_drowsy(slot))
                && !edges.iter().any(|edge| edge.restless)
            {
                let ids =
                    edges.iter().filter(|edge| edge.kind == EdgeKind::Contact).map(|edge| edge.id);
                scratch.doomed.extend(ids.clone());
                bodies.put_island_to_sleep(members, ids.map(|id| contacts.list[id as usize]));
            }
        }
    }
}
