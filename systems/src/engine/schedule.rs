//! The schedule: what happens in one step, and in which order.

use hecs::{Component, Entity, Or, World};
use limpet2d_core::{MineState, Projectile, RigidBody};
use serde::{Deserialize, Serialize};

use crate::api::simulation::Mechanics;
use crate::engine::bodies::{Bodies, BodyScratch};
use crate::engine::contacts::{ContactScratch, Contacts};
use crate::engine::emitters;
use crate::engine::events::{BreakCause, Broke, Events};
use crate::engine::faults::Faults;
use crate::engine::joints::{Joints, Reader, Ties};
use crate::engine::mines::{MineScratch, Mines, Patrol};
use crate::engine::projectiles::{
    Airfield, Battlefield, FlightScratch, Launcher, Passages, Settler, Sky,
};
use crate::engine::riders::Riders;
use crate::engine::ropes::{RopeNote, Ropes};
use crate::engine::solver::Solver;
use crate::engine::storage::Table;
use crate::engine::tuning::Tuning;
use crate::exec::Profile;
use crate::exec::{Crew, Pages};
use crate::sync::scan::count;

/// Everything outside the user's world that later steps depend on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct State {
    pub steps: u64,
    /// Simulated seconds.
    pub clock: f64,
    pub bodies: Bodies,
    pub contacts: Contacts,
    pub joints: Joints,
    pub ropes: Ropes,
    pub riders: Riders,
    pub passages: Table<Passages>,
    pub mines: Mines,
}

impl State {
    pub fn new(tuning: &Tuning) -> Self {
        Self {
            steps: 0,
            clock: 0.0,
            bodies: Bodies::new(tuning.level),
            contacts: Contacts::default(),
            joints: Joints::default(),
            ropes: Ropes::default(),
            riders: Riders::default(),
            passages: Table::default(),
            mines: Mines::default(),
        }
    }
}

/// Buffers and caches. No result depends on what they hold between steps.
#[derive(Default)]
pub struct Scratch {
    bodies: BodyScratch,
    contacts: ContactScratch,
    solver: Solver,
    flights: FlightScratch,
    mines: MineScratch,
    ties: Pages<Ties>,
    rope_notes: Pages<Vec<RopeNote>>,
    entities: Pages<Vec<Entity>>,
    shots: Vec<emitters::Shot>,
}

impl Scratch {
    /// Drops what it knows of the state, which has been replaced.
    pub fn forget(&mut self) {
        self.mines.forget();
        self.flights.grid.forget();
    }
}

type Remover = fn(&mut World, Entity);

/// What a step tells the user, and what it leaves to be removed from their world.
#[derive(Default)]
pub struct Report {
    pub events: Events,
    pub faults: Faults,
    pub doomed: Vec<Entity>,
    snapped: Vec<(Entity, Remover)>,
}

impl Report {
    /// Breaks the joint or rope `T` of an entity.
    pub fn snap<T: Component>(&mut self, entity: Entity, cause: BreakCause) {
        self.events.broken.push(Broke { entity, cause });
        self.snapped.push((entity, |world, entity| {
            let is_more = world.satisfies::<Or<&RigidBody, &Projectile>>(entity);
            if !(is_more && world.remove_one::<T>(entity).is_ok()) && world.satisfies::<&T>(entity)
            {
                _ = world.despawn(entity);
            }
        }));
    }

    /// Removes what was spent, blown up or broken. Returns how much that was.
    pub fn clean_up(&mut self, world: &mut World) -> usize {
        let count = self.doomed.len() + self.snapped.len();
        self.snapped.drain(..).for_each(|(entity, remove)| remove(world, entity));
        // A user's system may have despawned it first.
        self.doomed.drain(..).for_each(|entity| _ = world.despawn(entity));
        count
    }
}

pub struct Step<'a> {
    pub world: &'a mut World,
    pub state: &'a mut State,
    pub scratch: &'a mut Scratch,
    pub report: &'a mut Report,
    pub tuning: &'a Tuning,
    pub mechanics: Mechanics,
}

impl Step<'_> {
    pub fn run(&mut self, crew: &Crew, profile: &mut Profile) {
        profile.time(crew, "emitters", || self.fire_emitters());
        profile.time(crew, "read", || self.read(crew));
        // A touch can wake an island, whose own pairs are then needed too.
        let (mut predicted, mut updated) = ((0, 0), 0);
        self.scratch.contacts.findings.clear();
        loop {
            profile.time(crew, "broad_phase", || self.find_pairs(crew, &mut predicted));
            profile.time(crew, "contacts", || self.find_constraints(crew, &mut updated));
            if predicted.0 == self.state.bodies.awake.len() {
                break;
            }
        }
        profile.time(crew, "solver", || self.solve(crew));
        profile.time(crew, "integrate", || self.move_bodies(crew));
        profile.time(crew, "ropes", || self.wrap_ropes(crew));
        profile.time(crew, "contacts", || self.report_touches(crew));
        profile.time(crew, "projectiles", || self.prepare_flights(crew));
        profile.time(crew, "mines", || self.tend_mines(crew));
        profile.time(crew, "projectiles", || self.fly_projectiles(crew));
        profile.time(crew, "mines", || self.blow_up(crew));
        profile.time(crew, "ropes", || self.trail_hooks());
        profile.time(crew, "write", || self.write(crew));
        self.state.steps += 1;
        self.state.clock += f64::from(self.tuning.dt);
    }

    /// Takes in bodies and joints, and finds their pairs. What is wrong is left for a step to report.
    pub fn prepare(&mut self, crew: &Crew) {
        let Self { world, state, scratch, tuning, .. } = self;
        let (State { bodies, contacts, joints, riders, .. }, unheard) =
            (state, &mut Report::default());
        bodies.read(crew, (world, false), tuning, &mut unheard.faults, &mut scratch.bodies);
        joints.read(
            crew,
            &mut Reader { world, bodies, riders },
            contacts,
            unheard,
            &mut scratch.bodies.census,
        );
        bodies.wake_disturbed(tuning);
        self.find_pairs(crew, &mut (0, 0));
    }

    fn fire_emitters(&mut self) -> usize {
        let before = self.report.events.fired.len();
        if self.mechanics.emitters {
            emitters::fire(
                self.world,
                &self.state.bodies,
                self.tuning.dt,
                self.report,
                &mut self.scratch.shots,
            );
        }
        self.report.events.fired.len() - before
    }

    fn read(&mut self, crew: &Crew) -> usize {
        let Self { world, state, scratch, report, tuning, mechanics } = self;
        report.faults.find_incomplete(world);
        state.bodies.read(crew, (world, true), tuning, &mut report.faults, &mut scratch.bodies);
        state.riders.read(crew, world, &mut state.bodies, tuning, &mut scratch.entities);
        let mut reader = Reader { world, bodies: &mut state.bodies, riders: &state.riders };
        state.joints.read(
            crew,
            &mut reader,
            &mut state.contacts,
            report,
            &mut scratch.bodies.census,
        );
        if mechanics.ropes {
            state.ropes.read(crew, &mut reader, tuning, report, &mut scratch.bodies.census);
        } else {
            state.ropes.clear(&mut state.bodies);
        }
        state.bodies.wake_disturbed(tuning);
        state.bodies.len() + state.joints.table.len() + state.ropes.table.len()
    }

    fn find_pairs(&mut self, crew: &Crew, predicted: &mut (usize, usize)) -> usize {
        let State { bodies, contacts, .. } = self.state;
        bodies.predict(crew, *predicted, self.tuning, &mut self.scratch.bodies);
        *predicted = (bodies.awake.len(), bodies.parts.active.len());
        contacts.find_pairs(crew, bodies, &mut self.scratch.contacts);
        predicted.1
    }

    fn find_constraints(&mut self, crew: &Crew, updated: &mut usize) -> usize {
        let State { bodies, contacts, joints, ropes, steps, .. } = self.state;
        let ties = &mut self.scratch.ties;
        ties.clear();
        joints.offer(crew, bodies, ties);
        ropes.offer(crew, bodies, self.tuning, ties);
        contacts.update(crew, (*updated, *steps), bodies, self.tuning, &mut self.scratch.contacts);
        ties.iter().flat_map(|ties| &ties.woken).for_each(|&slot| bodies.wake(slot));
        *updated = contacts.len();
        *updated
    }

    fn solve(&mut self, crew: &Crew) -> usize {
        let State { bodies, contacts, joints, ropes, .. } = self.state;
        let Scratch { contacts: found, solver, ties, .. } = self.scratch;
        contacts.newly_muted = false;
        contacts.drop_later_impacts(bodies, found);
        let edges = ties
            .iter()
            .map(|ties| &ties.edges[..])
            .chain(found.findings.iter().map(|found| &found.edges[..]));
        solver.plan(edges.clone(), bodies);
        solver.solve(crew, bodies, contacts, (joints, ropes), self.tuning);
        edges.map(<[_]>::len).sum()
    }

    fn move_bodies(&mut self, crew: &Crew) -> usize {
        let State { bodies, contacts, .. } = self.state;
        bodies.finish(
            crew,
            self.tuning,
            &mut self.report.events,
            &mut self.report.faults,
            &mut self.scratch.bodies,
        );
        bodies.guard(crew, self.tuning, &contacts.muted, &mut self.scratch.bodies);
        bodies.awake.len()
    }

    fn wrap_ropes(&mut self, crew: &Crew) -> usize {
        let State { bodies, ropes, .. } = self.state;
        ropes.wrap(crew, bodies, self.tuning, self.report, &mut self.scratch.rope_notes);
        ropes.table.len()
    }

    fn report_touches(&mut self, crew: &Crew) -> usize {
        let State { bodies, contacts, .. } = self.state;
        let events = &mut self.report.events;
        let began = self.scratch.solver.began();
        contacts.report_touches(crew, began, bodies, events, &mut self.scratch.contacts);
        contacts.sensors.update(crew, bodies, self.tuning, events, &mut self.scratch.contacts);
        bodies.parts.recycle();
        0
    }

    fn prepare_flights(&mut self, crew: &Crew) -> usize {
        self.settler().0.forget_passages();
        let FlightScratch { grid, airfield: Airfield { logs, .. }, .. } = &mut self.scratch.flights;
        // The last step's hits were lent to its events.
        for (log, hits) in logs.iter_mut().zip(self.report.events.hits.spares()) {
            std::mem::swap(&mut log.hits, hits);
        }
        logs.clear();
        grid.lay(crew, (self.world, &self.state.riders), &self.state.bodies, self.tuning);
        0
    }

    fn tend_mines(&mut self, crew: &Crew) -> usize {
        let Scratch { flights, mines, .. } = self.scratch;
        mines.lookout.sweep(mines.demand, &mut self.state.bodies, self.tuning);
        if !self.mechanics.mines {
            mines.forget();
            return 0;
        }
        let upheavals = self.state.bodies.parts.upheavals;
        let upheaval = mines.upheavals.replace(upheavals) != Some(upheavals);
        let scenery = &Battlefield { bodies: &self.state.bodies, grid: &flights.grid };
        let sky = Sky { scenery, tuning: self.tuning, clock: self.state.clock };
        let launcher =
            &Launcher { sky, riders: &self.state.riders, passages: &self.state.passages };
        Patrol { launcher, lookout: &mines.lookout, upheaval }.tend_all(
            crew,
            self.world,
            &mut flights.airfield,
        );
        count::<&MineState>(self.world)
    }

    fn fly_projectiles(&mut self, crew: &Crew) -> usize {
        let FlightScratch { grid, airfield, .. } = &mut self.scratch.flights;
        if self.mechanics.projectiles {
            let scenery = &Battlefield { bodies: &self.state.bodies, grid };
            let sky = Sky { scenery, tuning: self.tuning, clock: self.state.clock };
            let hold_all = airfield.logs.iter().any(|log| log.mines.shootable_in_flight);
            Launcher { sky, riders: &self.state.riders, passages: &self.state.passages }
                .fly_all(crew, self.world, hold_all, airfield);
        }
        let (mut settler, scratch) = self.settler();
        settler.finish_flights(crew, &mut scratch.flights);
        count::<hecs::Without<&Projectile, &MineState>>(self.world)
    }

    fn blow_up(&mut self, crew: &Crew) -> usize {
        let (mut settler, Scratch { flights, mines, .. }) = self.settler();
        settler.announce_mines(&mut flights.airfield.logs);
        settler.act(&flights.grid, &mut flights.airfield.logs);
        settler.blow_up(crew, &mut flights.airfield.logs, mines);
        0
    }

    fn trail_hooks(&mut self) -> usize {
        let State { bodies, ropes, .. } = self.state;
        ropes.trail_hooks(
            self.world,
            bodies,
            self.tuning,
            self.report,
            &mut self.scratch.rope_notes,
        );
        0
    }

    fn write(&mut self, crew: &Crew) -> usize {
        let Self { world, state, scratch, report, tuning, .. } = self;
        if tuning.sleep {
            scratch.solver.put_islands_to_sleep(
                &mut state.bodies,
                &state.contacts,
                &mut scratch.contacts,
            );
        }
        state.bodies.put_loners_to_sleep(&scratch.bodies);
        state.bodies.parts.commit();
        state.contacts.compact(&mut scratch.contacts);
        state.bodies.drop_forces(tuning);
        state.bodies.write(crew, world, tuning);
        state.joints.write(crew, world, report, &mut scratch.bodies.census);
        state.ropes.write(crew, world, tuning, report, &mut scratch.bodies.census);
        report.faults.publish(&mut report.events);
        state.bodies.awake.len()
    }

    fn settler(&mut self) -> (Settler<'_>, &mut Scratch) {
        let State { bodies, contacts, riders, passages, mines, clock, .. } = self.state;
        let (world, report, sensors) = (&mut *self.world, &mut *self.report, &mut contacts.sensors);
        (
            Settler {
                world,
                bodies,
                riders,
                sensors,
                passages,
                mines,
                report,
                tuning: self.tuning,
                clock: *clock,
            },
            self.scratch,
        )
    }
}
