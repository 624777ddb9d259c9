//! The user's systems, and what they can reach.

use std::panic::{AssertUnwindSafe, RefUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError};

use hecs::{Entity, Query, World};
use limpet2d_core::{Blast, Invalid, Shape};

use super::deferred::{Command, Deferred};
use super::simulation::Simulation;
use crate::engine::cuts::Cut;
use crate::engine::events::Events;
use crate::exec::{Pages, SharedWork, timed};

/// Entities to a task of a user's loop.
const GRAIN: u32 = 128;

/// A point of the step at which a user's system can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Before anything is read: the place to apply forces and input. There are no events yet.
    Start,
    /// Components and events are up to date, but what was spent, blown up or broken has not been
    /// despawned: the place to read a projectile's own components and deal damage.
    BeforeCleanup,
    /// After everything else.
    End,
}

/// What a user's system is given.
#[non_exhaustive]
pub struct SystemContext<'a> {
    /// The world that is being stepped.
    pub world: &'a mut World,
    /// The events of one step, even within [`Simulation::advance`].
    pub events: &'a Events,
    /// Seconds per step.
    pub dt: f32,
    /// Queries, contacts, sensors, settings, the step's number, blasts and parallel loops.
    pub sim: SimulationView<'a>,
}

/// A simulation in the middle of a step. It has every method of [`Simulation`] that only reads.
#[derive(Clone, Copy)]
pub struct SimulationView<'a> {
    simulation: &'a Simulation,
    output: &'a Mutex<Output>,
}

// Nothing that a panic could leave half done can be reached through it.
impl RefUnwindSafe for SimulationView<'_> {}

/// What one run of a system leaves.
#[derive(Default)]
struct Output {
    blasts: Vec<Blast>,
    cuts: Vec<Cut>,
    work: SharedWork,
}

pub struct UserSystem {
    stage: Stage,
    name: &'static str,
    run: Box<dyn FnMut(SystemContext) + Send + Sync>,
}

impl std::ops::Deref for SimulationView<'_> {
    type Target = Simulation;

    fn deref(&self) -> &Simulation {
        self.simulation
    }
}

impl SimulationView<'_> {
    fn output(&self) -> MutexGuard<'_, Output> {
        self.output.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Sets off a blast as a mine would: in this step from a [`Stage::Start`] system, and else in the next.
    /// Any thread may call it, as a system's blasts go off in the order of their values.
    pub fn blast(&self, blast: Blast) -> Result<(), Invalid> {
        blast.validate().map(|()| self.output().blasts.push(blast))
    }

    /// As [`Simulation::carve`], in the same step as a [`blast`](Self::blast). A system's carves come before its fills.
    pub fn carve(&self, body: impl Into<Option<Entity>>, shape: &Shape) -> Result<(), Invalid> {
        Cut::new(body.into(), shape, false).map(|cut| self.output().cuts.push(cut))
    }

    /// As [`Simulation::fill`], in the same step as a [`blast`](Self::blast).
    pub fn fill(&self, body: Entity, shape: &Shape) -> Result<(), Invalid> {
        Cut::new(Some(body), shape, true).map(|cut| self.output().cuts.push(cut))
    }

    /// Calls `work` on each entity that matches `Q`, on the simulation's threads. What it defers is then done, in
    /// the order of those entities, so the result is the same for any threads and any order of storage.
    ///
    /// It panics, as hecs does, if `Q` borrows a component both mutably and otherwise.
    pub fn par_for_each<Q: Query>(
        &self,
        world: &mut World,
        work: impl Fn(Q::Item<'_>, &mut Deferred) + Sync,
    ) where
        for<'q> Q::Item<'q>: Send,
    {
        let (shared, mut pages) = (&*world, Pages::<Vec<(Entity, Command)>>::default());
        let sizes = || {
            shared
                .archetypes()
                .filter(|archetype| archetype.satisfies::<Q>())
                .map(|archetype| archetype.len())
        };
        let (items, tasks) =
            (sizes().sum::<u32>(), sizes().map(|size| size.div_ceil(GRAIN) as usize).sum());
        self.threads.with_brief_executor(items > 2 * GRAIN, self.profile().recording, |exec| {
            let mut query = shared.query::<(Entity, Q)>();
            exec.deal(
                (query.iter_batched(GRAIN).zip(pages.open(tasks)), tasks),
                |(batch, commands), _| {
                    for (source, item) in batch {
                        work(item, &mut Deferred { world: shared, source, commands });
                    }
                },
            );
            let done = &mut self.output().work;
            (done.items, done.divisible) =
                (done.items + items as usize, done.divisible + exec.take_divisible_time());
            done.spans.extend(exec.take_spans());
        });
        let mut commands: Vec<_> = pages.drain().collect();
        commands.sort_by_key(|(source, _)| source.id());
        commands.into_iter().for_each(|(_, command)| command(world));
    }
}

impl Simulation {
    /// Runs `system` at `stage` of every step, after those added earlier, on the thread that calls
    /// the step. It shows in the [`profile`](Self::profile) under `name`.
    pub fn add_system(
        &mut self,
        stage: Stage,
        name: &'static str,
        system: impl FnMut(SystemContext) + Send + Sync + 'static,
    ) {
        self.systems.push(UserSystem { stage, name, run: Box::new(system) });
    }

    pub(super) fn run_systems(&mut self, stage: Stage, world: &mut World) {
        let mut systems = std::mem::take(&mut self.systems);
        let due = systems.iter_mut().filter(|system| system.stage == stage);
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            due.for_each(|system| self.run_system(system, world))
        }));
        self.systems = systems;
        outcome.unwrap_or_else(|payload| resume_unwind(payload));
    }

    fn run_system(&mut self, system: &mut UserSystem, world: &mut World) {
        let output = Mutex::default();
        let sim = SimulationView { simulation: self, output: &output };
        let context = SystemContext { world, events: &self.report.events, dt: self.tuning.dt, sim };
        let (times, ()) = timed(system.name, || (system.run)(context));
        let Output { mut blasts, mut cuts, work } =
            output.into_inner().unwrap_or_else(PoisonError::into_inner);
        blasts.sort_unstable_by_key(|blast| {
            (
                [blast.center.x, blast.center.y, blast.radius, blast.impulse].map(f32::to_bits),
                blast.occlusion,
            )
        });
        self.state.blasts.append(&mut blasts);
        cuts.sort_by_cached_key(|cut| (cut.fill, postcard::to_io(cut, Vec::new()).ok()));
        self.state.cuts.append(&mut cuts);
        self.profile.add(system.name, times, work);
    }
}
