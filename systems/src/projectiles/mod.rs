//! Projectiles: flown in parallel, in place in the user's world, over the bodies' motion.
//!
//! A flight that reaches a dynamic body pauses there. `volley` moves those that meet nothing,
//! `squadron` flies the rest, and `waiting` takes up those that paused.

mod flight;
mod grid;
mod intercept;
mod passage;
mod pilot;
mod rank;
mod scenery;
mod settle;
mod squadron;
mod strike;
mod volley;
mod waiting;

pub use flight::{Flight, Halt, Sky, Strike};
use glam::{DVec2, Vec2};
pub use grid::Grid;
use hecs::{Archetype, Entity, World};
use limpet2d_core::internal::Internal;
use limpet2d_core::{MineState, Projectile, RigidBody, Transform};
pub use passage::Passages;
pub use rank::{GROUP, Rank};
pub use scenery::{Battlefield, Scenery};
pub use settle::Settler;
pub use volley::Volley;

use crate::bodies::Bodies;
use crate::events::{Fault, Hit, Spent, SpentCause};
use crate::faults::blame;
use crate::mines::MineLog;
use crate::parallel::{Crew, Padded, Page, Pages};
use crate::riders::{Rider, Riders};
use crate::storage::Table;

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
    Crossed {
        sensor: Entity,
        entity: Entity,
        entered: bool,
    },
    /// What a projectile is inside at the end of the step.
    Passing(Entity, Passages),
    /// A mine was hit, which sets it off if it is shootable.
    Shot(Entity),
    Fault(Fault),
}

/// One task's results.
#[derive(Debug, Default)]
pub struct Log {
    pub hits: Vec<Hit>,
    pub notes: Vec<Note>,
    pub landings: Vec<(Flight, Strike)>,
    /// Flights that wait their turn, and the slot of the body that each waits at.
    pending: Vec<Pending>,
    waits: Vec<u32>,
    /// Flights that have not set out, because they may meet other projectiles.
    held: Vec<Flight>,
    /// Bodies whose velocity and spin hits have changed.
    pushed: Vec<(u32, Vec2, f32)>,
    /// How many riders were seen.
    pub riders: usize,
    pub mines: MineLog,
    /// The flight is a trial: it pushes nothing, and its legs are recorded.
    pub rehearsing: bool,
    pub legs: Vec<Leg>,
    leg_owners: Vec<u32>,
}

impl Log {
    pub fn rehearsal() -> Self {
        Self { rehearsing: true, ..Self::default() }
    }
}

impl Page for Log {
    fn clear(&mut self) {
        Page::clear(&mut self.hits);
        self.notes.clear();
        self.landings.clear();
        Page::clear(&mut self.pending);
        Page::clear(&mut self.waits);
        self.held.clear();
        Page::clear(&mut self.pushed);
        self.mines.clear();
        self.legs.clear();
        self.leg_owners.clear();
        (self.riders, self.rehearsing) = (0, false);
    }
}

/// Memory that the projectile systems reuse from step to step.
#[derive(Default)]
pub struct FlightScratch {
    pub grid: Grid,
    pub volleys: Vec<Padded<Volley>>,
    pub logs: Pages<Log>,
    waiting: waiting::Queue,
    interceptor: intercept::Interceptor,
}

/// What the parallel pass over projectiles or mines reads.
pub struct Launcher<'a> {
    pub sky: Sky<'a, Battlefield<'a>>,
    pub riders: &'a Riders,
    pub passages: &'a Table<Passages>,
}

impl Launcher<'_> {
    pub fn bodies(&self) -> &Bodies {
        self.sky.scenery.bodies
    }

    /// Flies every projectile that is not a mine. With `hold_all`, each may meet a mine in flight.
    pub fn fly_all(
        &self,
        crew: &Crew,
        world: &World,
        hold_all: bool,
        (logs, volleys): (&mut Pages<Log>, &mut Vec<Padded<Volley>>),
    ) {
        let is_plain = |archetype: &&Archetype| {
            !(archetype.has::<MineState>() || archetype.has::<RigidBody>())
        };
        for archetype in world.archetypes().filter(is_plain) {
            Rank::scan(crew, (world, archetype), (logs, volleys), |rank, volley, log| {
                let count = rank.projectiles.len();
                rank.entities.load();
                for first in (0..count).step_by(GROUP) {
                    if count - first >= GROUP {
                        volley.launch((rank, rank::Dense(first)), hold_all, self, log);
                    } else {
                        let rows: [u16; GROUP] =
                            std::array::from_fn(|index| (first + index) as u16);
                        volley.launch((rank, &rows[..count - first]), hold_all, self, log);
                    }
                    if volley.squadron.is_full() {
                        volley.finish(rank, self, log);
                    }
                }
                volley.finish(rank, self, log);
            });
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
        let (bodies, dt, before) = (self.bodies(), self.sky.tuning.dt, transform.position);
        let untouched = |rider: &&Rider| {
            projectile.state().perch == Some(rider.perch(before, projectile.velocity))
        };
        let rider = self.riders.table.get(entity).filter(untouched);
        let Some(rider) = rider.filter(|rider| bodies.holds(rider.slot, rider.host)) else {
            projectile.state_mut().perch = None;
            log.notes.push(Note::LetGo(entity));
            return false;
        };
        rider.carry_projectile(bodies, transform, projectile);
        projectile.state_mut().travel = transform.position - before;
        log.riders += 1;
        if is_sound(entity, transform, projectile, log) {
            age(entity, transform.position, projectile, dt, log);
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
    /// Writes the end of the flight into its components.
    #[inline(always)]
    fn finish(
        &mut self,
        halt: Halt,
        transform: &mut Transform,
        projectile: &mut Projectile,
        dt: f32,
        log: &mut Log,
    ) {
        let position = self.position.as_vec2();
        (projectile.velocity, projectile.lifetime) =
            (self.velocity.as_vec2(), projectile.lifetime - dt.min(projectile.lifetime));
        let state = projectile.state_mut();
        (state.hits, state.delay, state.travel) = (self.hits, 0.0, position - transform.position);
        transform.position = position;
        if matches!(halt, Halt::Arrived) & self.passing.is_empty() & !state.passing {
            return;
        }
        self.finish_eventfully(halt, position, projectile, log);
    }

    #[inline(never)]
    fn finish_eventfully(
        &mut self,
        halt: Halt,
        position: Vec2,
        projectile: &mut Projectile,
        log: &mut Log,
    ) {
        let state = projectile.state_mut();
        if !matches!(halt, Halt::Arrived) {
            self.leave_all(log);
        }
        if state.passing || !self.passing.is_empty() {
            state.passing = !self.passing.is_empty();
            log.notes.push(Note::Passing(self.entity, std::mem::take(&mut self.passing)));
        }
        match halt {
            Halt::Spent(SpentCause::Hit) if self.shootable => {
                log.notes.push(Note::Shot(self.entity))
            }
            Halt::Spent(cause) => {
                log.notes.push(Note::Spent(Spent { projectile: self.entity, cause, position }))
            }
            Halt::Landed(strike) => log.landings.push((self.clone(), strike)),
            Halt::Arrived | Halt::Waiting(_) => {}
        }
    }
}
