//! Projectiles: flown in parallel, in place in the user's world, over the bodies' motion.
//!
//! `volley` moves those that meet nothing, a `squadron` flies plain ricochets as darts, and any other
//! is a `flight` of its own. Either pauses at a dynamic body, and `waiting` takes it up from there.

mod dart;
mod flight;
mod grid;
mod inflow;
mod intercept;
mod passage;
mod pushes;
mod queue;
mod rank;
mod ricochet;
mod scenery;
mod settle;
mod squadron;
mod strike;
mod targets;
mod volley;
mod waiting;

use dart::Dart;
pub use flight::{Flight, Halt, Sky, Strike};
use glam::{DVec2, Vec2};
pub use grid::Grid;
use hecs::{Archetype, Entity, World};
use limpet2d_core::internal::{Course, Internal, ProjectileState};
use limpet2d_core::{MineState, Projectile, RigidBody, Transform};
pub use passage::Passages;
use pushes::Pushes;
use queue::{Queue, Shelf};
pub use rank::{GROUP, Rank};
pub use scenery::{Battlefield, Scenery};
pub use settle::Settler;
pub use volley::Volley;

use crate::engine::bodies::Bodies;
use crate::engine::events::{Fault, Hit, Spent, SpentCause};
use crate::engine::faults::blame;
use crate::engine::mines::MineLog;
use crate::engine::riders::{Rider, Riders};
use crate::engine::storage::Table;
use crate::exec::{Crew, Padded, Page, Pages, clear_with_room};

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
    /// What waits its turn at a dynamic body.
    darts: Shelf<Dart>,
    pending: Shelf<Pending>,
    /// Flights that have not set out, because they may meet other projectiles.
    held: Vec<Flight>,
    /// The slots of the bodies that it was the first to hit.
    pushed: Vec<u32>,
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

    /// Puts what it holds in the order of the entities, keeping that of each one's own notes.
    pub fn sort(&mut self) {
        self.landings.sort_unstable_by_key(|(flight, _)| flight.entity);
        self.notes.sort_by_key(|note| match *note {
            Note::Spent(Spent { projectile: entity, .. })
            | Note::LetGo(entity)
            | Note::Crossed { entity, .. }
            | Note::Passing(entity, _)
            | Note::Shot(entity)
            | Note::Fault(Fault { entity, .. }) => entity,
        });
    }
}

impl Page for Log {
    fn clear(&mut self) {
        // Any log may go to any task of a round, whatever it held in the last step.
        clear_with_room(&mut self.hits, 2 * queue::GRAIN);
        clear_with_room(&mut self.pushed, 2 * queue::GRAIN);
        self.darts.clear(queue::GRAIN);
        self.pending.clear(16);
        Page::clear(&mut self.notes);
        clear_with_room(&mut self.landings, 8);
        self.held.clear();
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
    pub airfield: Airfield,
    stragglers: waiting::Stragglers,
    interceptor: intercept::Interceptor,
}

/// What the parallel pass over projectiles or mines writes.
#[derive(Default)]
pub struct Airfield {
    pub volleys: Vec<Padded<Volley>>,
    pub logs: Pages<Log>,
    darts: Queue<Dart>,
    pushes: Pushes,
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
    pub fn fly_all(&self, crew: &Crew, world: &World, hold_all: bool, airfield: &mut Airfield) {
        let is_plain = |archetype: &&Archetype| {
            !(archetype.has::<MineState>() || archetype.has::<RigidBody>())
        };
        for archetype in world.archetypes().filter(is_plain) {
            let first_log = airfield.logs.len();
            Rank::scan(crew, (world, archetype), airfield, |rank, volley, log| {
                let count = rank.projectiles.len();
                for first in (0..count).step_by(GROUP) {
                    if count - first >= GROUP {
                        volley.launch((rank, rank::Dense(first)), hold_all, self, log);
                    } else {
                        let rows: [u16; GROUP] =
                            std::array::from_fn(|index| (first + index) as u16);
                        volley.launch((rank, &rows[..count - first]), hold_all, self, log);
                    }
                }
                volley.finish(rank, self, log);
            });
            airfield.finish_darts(crew, (archetype, first_log), &self.sky);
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
            projectile.state().perch() == Some(rider.perch(before, projectile.velocity))
        };
        let rider = self.riders.table.get(entity).filter(untouched);
        let Some(rider) = rider.filter(|rider| bodies.holds(rider.slot, rider.host)) else {
            projectile.state_mut().course = Course::default();
            log.notes.push(Note::LetGo(entity));
            return false;
        };
        rider.carry_projectile(bodies, transform, projectile);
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
    /// Flies on, unless it has come to a `halt`. Then it is left waiting, or its end is written into
    /// its components.
    #[inline]
    fn conclude(
        mut self,
        halt: Option<Halt>,
        (transform, projectile): (&mut Transform, &mut Projectile),
        sky: &Sky<Battlefield>,
        log: &mut Log,
    ) {
        let (halt, dt) = (halt.unwrap_or_else(|| self.fly(sky, log)), sky.tuning.dt);
        if let Halt::Waiting(strike) = halt {
            let slot = sky.scenery.bodies.parts.owners[strike.part as usize];
            log.pending.push(slot, Pending { flight: self, strike: Some(strike) });
            return;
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
            self.leave_all(log);
        }
        if !self.passing.is_empty() {
            projectile.state_mut().course = Course::Passing(travel);
        }
        if was_passing || !self.passing.is_empty() {
            log.notes.push(Note::Passing(self.entity, std::mem::take(&mut self.passing)));
        }
        match halt {
            Halt::Spent(SpentCause::Hit) if self.shootable => {
                log.notes.push(Note::Shot(self.entity))
            }
            Halt::Spent(cause) => {
                log.notes.push(Note::Spent(Spent { projectile: self.entity, cause, position }))
            }
            Halt::Landed(strike) => log.landings.push((self, strike)),
            Halt::Arrived | Halt::Waiting(_) => {}
        }
    }
}
