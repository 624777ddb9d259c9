//! Projectiles: flown in parallel, in place in the user's world, over the bodies' motion.
//!
//! `launch` moves those that meet nothing, a `wide_batch` flies plain ricochets as `simple` flights, and
//! any other is a `flight` of its own. Either pauses at a dynamic body, and `waiting` takes it up from
//! there. `commands` then does what the threads could not.

mod commands;
mod flight;
mod friction;
mod grid;
mod intercept;
mod land;
mod launch;
mod medium;
mod passage;
mod prefetcher;
mod pushes;
mod queue;
mod recoil;
mod ricochet;
mod rows;
mod scenery;
mod simple;
mod strike;
mod targets;
mod waiting;
mod wide_batch;
mod zones;

pub use flight::{Flight, FlightContext, Halt, Strike};
use glam::{DVec2, Vec2};
pub use grid::Grid;
use hecs::Entity;
use limpet2d_core::internal::{Course, Internal, ProjectileState};
use simple::SimpleFlight;

pub use commands::Commands;
pub use land::Landing;
pub use launch::Workspace;
use limpet2d_core::{Projectile, SpentCause, Transform};
pub use passage::{Passage, Passages};
use pushes::Pushes;
use queue::{Queue, WaitList};
pub use rows::{GROUP, chunk_length};
pub use scenery::{CollisionWorld, Scenery};

use crate::engine::bodies::Bodies;
use crate::engine::bodies::GROUND;
use crate::engine::events::{Fault, Hit, ShapePoint, Spent};
use crate::engine::linkage::Shocks;
use crate::engine::report::blame;
use crate::engine::riders::{Riders, carry};
use crate::engine::storage::NONE;
use crate::engine::store::Chunk;
use crate::exec::{Executor, Padded, Page, Pages, clear_with_room};

/// A straight stretch of a flight, between two shares of the step.
#[derive(Clone, Copy, Debug)]
pub struct Leg {
    pub from: DVec2,
    pub travel: DVec2,
    pub start: f64,
    pub end: f64,
}

/// A flight that has been taken out of the parallel pass.
#[derive(Clone, Debug)]
pub struct Pending {
    pub flight: Flight,
    /// The dynamic body that it has reached, or `None` if it was held before it set out.
    pub strike: Option<Strike>,
}

/// Something that a flight cannot do from its own thread.
#[derive(Debug)]
pub enum Note {
    Spent(Spent),
    /// A rider no longer holds on.
    LetGo(Entity),
    /// What its host feels of a rider has been changed.
    Refit(Entity),
    Crossed {
        sensor: Entity,
        entity: Entity,
        shape: ShapePoint,
        entered: bool,
    },
    /// What a projectile is inside at the end of the step, and whether it began that inside anything.
    Passing(Entity, Passages, bool),
    /// A mine was hit, which sets it off if it is shootable.
    Shot(Entity),
    Fault(Fault),
}

/// One task's results.
#[derive(Debug, Default)]
pub struct Log {
    pub hits: Vec<Hit>,
    pub notes: Vec<Note>,
    pub landings: Vec<Landing>,
    /// What its hits did to joints.
    pub shocks: Shocks,
    /// What waits its turn at a dynamic body.
    simples: WaitList<SimpleFlight>,
    pending: WaitList<Pending>,
    /// Flights that have not set out, because they may meet other projectiles.
    held: Vec<Flight>,
    /// The slots of the bodies that it was the first to hit.
    pushed: Vec<u32>,
    /// How many riders were seen.
    pub riders: usize,
    /// And how many projectiles with passages.
    passing: usize,
    /// The new positions and velocities of stuck projectiles.
    carried: Vec<(Entity, [Vec2; 2])>,
    /// The flight is a trial: it pushes nothing, and its legs are recorded.
    pub is_trial: bool,
    pub legs: Vec<Leg>,
    leg_owners: Vec<u32>,
}

impl Log {
    pub fn trial() -> Self {
        Self { is_trial: true, ..Self::default() }
    }
}

impl Note {
    fn entity(&self) -> Entity {
        match *self {
            Self::Spent(Spent { projectile: entity, .. })
            | Self::LetGo(entity)
            | Self::Refit(entity)
            | Self::Crossed { entity, .. }
            | Self::Passing(entity, ..)
            | Self::Shot(entity)
            | Self::Fault(Fault { entity, .. }) => entity,
        }
    }
}

impl Page for Log {
    fn clear(&mut self) {
        // Any log may go to any task of a round, whatever it held in the last step.
        clear_with_room(&mut self.hits, 2 * queue::GRAIN);
        clear_with_room(&mut self.pushed, 2 * queue::GRAIN);
        self.simples.clear(queue::GRAIN);
        self.pending.clear(16);
        Page::clear(&mut self.notes);
        clear_with_room(&mut self.landings, 8);
        self.held.clear();
        self.carried.clear();
        self.legs.clear();
        self.leg_owners.clear();
        (self.riders, self.passing, self.is_trial) = (0, 0, false);
    }
}

/// Memory that the projectile systems reuse from step to step.
#[derive(Default)]
pub struct FlightScratch {
    pub grid: Grid,
    pub outputs: Outputs,
    simples: Queue<SimpleFlight>,
    pending: Queue<Pending>,
    pushes: Pushes,
    /// Flights that wait for no body, but may meet other projectiles.
    held: Vec<Flight>,
    gathered: commands::Gathered,
    interceptor: intercept::Interceptor,
}

/// What the parallel pass over projectiles or mines writes.
#[derive(Default)]
pub struct Outputs {
    pub workspaces: Vec<Padded<Workspace>>,
    pub logs: Pages<Log>,
}

/// What the parallel pass over projectiles or mines reads.
pub struct FlightPass<'a> {
    pub context: FlightContext<'a, CollisionWorld<'a>>,
    pub riders: &'a Riders,
}

impl FlightPass<'_> {
    pub fn bodies(&self) -> &Bodies {
        self.context.scenery.bodies
    }

    /// Flies every projectile that is not a mine, until it must wait.
    pub fn fly_all(
        &self,
        exec: &Executor,
        chunks: &mut [Chunk],
        Outputs { workspaces, logs }: &mut Outputs,
    ) {
        // Any of them may meet a shootable mine in flight.
        let hold_all = logs.iter().flat_map(|log| &log.held).any(|flight| flight.shootable);
        for chunk in
            chunks.iter_mut().filter(|chunk| chunk.mines.is_empty() && chunk.rigids.is_empty())
        {
            exec.each_into(
                chunk.runs(chunk_length(chunk.len())),
                (logs, workspaces),
                |mut chunk, workspace, log| {
                    let count = chunk.len();
                    for first in (0..count).step_by(GROUP) {
                        if count - first >= GROUP {
                            workspace.launch((&mut chunk, rows::Dense(first)), hold_all, self, log);
                        } else {
                            let rows: [u16; GROUP] =
                                std::array::from_fn(|index| (first + index) as u16);
                            workspace.launch(
                                (&mut chunk, &rows[..count - first]),
                                hold_all,
                                self,
                                log,
                            );
                        }
                    }
                    workspace.finish(&mut chunk, self, log);
                },
            );
        }
    }

    /// Carries a stuck projectile, and says whether it still is one.
    fn ride(
        &self,
        entity: Entity,
        transform: &mut Transform,
        projectile: &mut Projectile,
        log: &mut Log,
    ) -> bool {
        let motion = |transform: &Transform, projectile: &Projectile| {
            [transform.position, projectile.velocity]
        };
        let rider = projectile
            .state()
            .perch()
            .and_then(|perch| self.riders.find(entity, perch.serial, perch.host));
        let Some(rider) = rider
            .filter(|rider| rider.slot != NONE && rider.written == motion(transform, projectile))
        else {
            if let Some(rider) = rider.filter(|rider| rider.written[0] == transform.position) {
                self.recall(rider, transform);
            }
            projectile.state_mut().course = Course::default();
            log.notes.push(Note::LetGo(entity));
            return false;
        };
        projectile.velocity =
            carry(rider.local, &self.bodies().state[rider.slot as usize], transform);
        if rider.written != motion(transform, projectile) {
            log.carried.push((entity, motion(transform, projectile)));
        }
        log.riders += 1;
        if is_sound(entity, transform, projectile, log) {
            if !rider.build.fits(Some(projectile), None, None) {
                log.notes.push(Note::Refit(entity));
            }
            age(entity, transform.position, projectile, self.context.tuning.dt, log);
        }
        true
    }
}

#[inline]
pub fn is_sound(
    entity: Entity,
    transform: &Transform,
    projectile: &Projectile,
    log: &mut Log,
) -> bool {
    let checked = blame(entity, "Transform", transform.validate())
        .and_then(|()| blame(entity, "Projectile", projectile.validate()));
    checked.map_err(|fault| log.notes.push(Note::Fault(fault))).is_ok()
}

/// Counts down the lifetime of a projectile that is stuck.
#[inline]
pub fn age(entity: Entity, position: Vec2, projectile: &mut Projectile, dt: f32, log: &mut Log) {
    if projectile.lifetime <= dt * 1.01 {
        log.notes.push(Note::Spent(Spent {
            projectile: entity,
            cause: SpentCause::Expired,
            position,
        }));
    }
    projectile.lifetime = (projectile.lifetime - dt).max(0.0);
}

impl Flight {
    /// Flies on, unless it has come to a `halt`. Then it is left waiting, or its end is written into
    /// its components.
    #[inline]
    fn conclude(
        mut self,
        halt: Option<Halt>,
        (transform, projectile): (&mut Transform, &mut Projectile),
        context: &FlightContext<CollisionWorld>,
        log: &mut Log,
    ) {
        let (halt, dt) = (halt.unwrap_or_else(|| self.fly(context, log)), context.tuning.dt);
        if let Halt::Waiting(strike) = halt {
            let slot = context.scenery.bodies.parts.owners[strike.part as usize];
            let slot = if context.scenery.is_jointed(slot) { GROUND } else { slot };
            log.pending.push(slot, Pending { flight: self, strike: Some(strike) });
            return;
        }
        if let Halt::Landed(strike) = halt {
            self.land(&strike, transform.angle, context, log);
        }
        let position = self.position.as_vec2();
        (projectile.velocity, projectile.lifetime) =
            (self.velocity.as_vec2(), projectile.lifetime - dt.min(projectile.lifetime));
        let travel = position - std::mem::replace(&mut transform.position, position);
        let was_passing = projectile.state().is_passing();
        *projectile.state_mut() = ProjectileState { hits: self.hits, course: Course::Free(travel) };
        if matches!(halt, Halt::Arrived) & self.passing.is_empty() & !was_passing {
            return;
        }
        if !matches!(halt, Halt::Arrived) {
            self.leave_all(context, log);
        }
        if !self.passing.is_empty() {
            projectile.state_mut().course = Course::Passing(travel);
        }
        if was_passing || !self.passing.is_empty() {
            log.notes.push(Note::Passing(
                self.entity,
                std::mem::take(&mut self.passing),
                was_passing,
            ));
        }
        match halt {
            Halt::Spent(SpentCause::Hit) if self.shootable => {
                log.notes.push(Note::Shot(self.entity))
            }
            Halt::Spent(cause) => {
                log.notes.push(Note::Spent(Spent { projectile: self.entity, cause, position }))
            }
            Halt::Landed(_) | Halt::Arrived | Halt::Waiting(_) => {}
        }
    }
}
