//! The schedule: what happens between reading the world and writing it, and in which order.

use hecs::Entity;
use limpet2d_core::Blast;
use serde::{Deserialize, Serialize};

use crate::engine::bodies::{Bodies, BodyScratch};
use crate::engine::contacts::{ContactScratch, Contacts};
use crate::engine::continuous::Stops;
use crate::engine::edge::Ties;
use crate::engine::joints::Joints;
use crate::engine::mines::{MineScratch, Patrol};
use crate::engine::projectiles::{
    Battlefield, FlightScratch, Grid, Launcher, Passages, Settler, Sky,
};
use crate::engine::report::Report;
use crate::engine::riders::Riders;
use crate::engine::ropes::{RopeNote, Ropes};
use crate::engine::solver::Solver;
use crate::engine::storage::Table;
use crate::engine::store::Store;
use crate::engine::tuning::Tuning;
use crate::exec::{Crew, Pages, Profile};

/// Which mechanics are switched on.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Mechanics {
    pub projectiles: bool,
    pub mines: bool,
    pub ropes: bool,
    pub emitters: bool,
}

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
    /// Those that the user has asked for.
    pub blasts: Vec<Blast>,
    /// The entity and field of each fault of the last step, sorted.
    pub faults: Vec<(Entity, String)>,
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
            blasts: Vec::new(),
            faults: Vec::new(),
        }
    }

    /// Panics unless every structure is as it should be between steps.
    pub fn validate(&self) {
        let Self {
            steps: _,
            clock: _,
            bodies,
            contacts,
            joints,
            ropes,
            riders,
            passages,
            blasts: _,
            faults,
        } = self;
        bodies.validate();
        contacts.validate(bodies);
        joints.validate(bodies, contacts);
        ropes.validate(bodies);
        riders.validate(bodies);
        passages.validate();
        contacts.sensors.validate(passages.iter().flat_map(|(entity, passages)| {
            passages
                .iter()
                .filter(|passage| passage.sensor)
                .map(move |passage| [passage.entity, entity])
        }));
        assert!(faults.is_sorted());
    }

    fn launcher<'a>(&'a self, scenery: &'a Battlefield, tuning: &'a Tuning) -> Launcher<'a> {
        Launcher {
            sky: Sky { scenery, tuning, clock: self.clock },
            riders: &self.riders,
            passages: &self.passages,
        }
    }

    fn scenery<'a>(&'a self, grid: &'a Grid) -> Battlefield<'a> {
        Battlefield { bodies: &self.bodies, grid }
    }

    fn settler<'a>(
        &'a mut self,
        store: &'a mut dyn Store,
        report: &'a mut Report,
        tuning: &'a Tuning,
    ) -> Settler<'a> {
        let Self { bodies, contacts, riders, passages, clock, .. } = self;
        Settler {
            store,
            bodies,
            riders,
            sensors: &mut contacts.sensors,
            passages,
            report,
            tuning,
            clock: *clock,
        }
    }
}

/// Buffers and caches. No result depends on what they hold between steps.
#[derive(Default)]
pub struct Scratch {
    bodies: BodyScratch,
    pub contacts: ContactScratch,
    stops: Stops,
    solver: Solver,
    flights: FlightScratch,
    mines: MineScratch,
    ties: Pages<Ties>,
    rope_notes: Pages<Vec<RopeNote>>,
}

impl Scratch {
    /// Drops what it knows of the state, which has been replaced.
    pub fn forget(&mut self) {
        self.mines.forget();
        self.flights.grid.forget();
    }
}

/// What a step works on. Each of its stages returns how many items it had.
pub struct Step<'a> {
    pub state: &'a mut State,
    pub scratch: &'a mut Scratch,
    pub report: &'a mut Report,
    pub tuning: &'a Tuning,
    pub mechanics: Mechanics,
}

impl Step<'_> {
    /// The user's changes must have been read.
    pub fn run(&mut self, crew: &Crew, store: &mut dyn Store, profile: &mut Profile) {
        profile.time(crew, "read", || self.follow_edits(store));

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

        profile.time(crew, "projectiles", || self.prepare_flights(crew, store));
        profile.time(crew, "mines", || self.tend_mines(crew, store));
        profile.time(crew, "projectiles", || self.fly_projectiles(crew, store));
        profile.time(crew, "mines", || self.blow_up(crew, store));
        profile.time(crew, "ropes", || self.trail_hooks(store));
        profile.time(crew, "write", || self.put_to_sleep());

        self.state.steps += 1;
        self.state.clock += f64::from(self.tuning.dt);
    }

    /// Finds the pairs of what has been read, without advancing time.
    pub fn prepare(&mut self, crew: &Crew) {
        self.state.bodies.wake_disturbed(self.tuning);
        self.find_pairs(crew, &mut (0, 0));
    }

    fn follow_edits(&mut self, store: &mut dyn Store) -> usize {
        self.state.bodies.wake_disturbed(self.tuning);
        self.state.settler(store, self.report, self.tuning).follow_passages();
        self.state.bodies.parts.dirty.clear_edits();
        0
    }

    fn find_pairs(&mut self, crew: &Crew, predicted: &mut (usize, usize)) -> usize {
        let State { bodies, contacts, .. } = self.state;
        bodies.predict(crew, *predicted, self.tuning, &mut self.scratch.bodies);
        *predicted = (bodies.awake.len(), bodies.parts.active.len());
        contacts.find_pairs(crew, bodies, self.tuning, &mut self.scratch.contacts);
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

    #[allow(unsafe_code)]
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
        // SAFETY: these constraints have just offered those edges, once each.
        unsafe { solver.solve(crew, bodies, contacts, (joints, ropes), self.tuning) };
        edges.map(<[_]>::len).sum()
    }

    fn move_bodies(&mut self, crew: &Crew) -> usize {
        let (State { bodies, contacts, .. }, scratch) = (&mut *self.state, &mut *self.scratch);
        bodies.finish(crew, self.tuning, self.report, &mut scratch.bodies);
        bodies.hold_back(
            crew,
            self.tuning,
            &contacts.muted,
            (&mut scratch.bodies.suspects, &mut scratch.stops),
        );
        bodies.awake.len()
    }

    fn wrap_ropes(&mut self, crew: &Crew) -> usize {
        let State { bodies, ropes, .. } = self.state;
        ropes.wrap(crew, bodies, self.tuning, self.report, &mut self.scratch.rope_notes);
        ropes.table.len()
    }

    fn report_touches(&mut self, crew: &Crew) -> usize {
        let State { bodies, contacts, .. } = self.state;
        let (events, began) = (&mut self.report.events, self.scratch.solver.began());
        contacts.report_touches(crew, began, bodies, events, &mut self.scratch.contacts);
        contacts.sensors.update(crew, bodies, self.tuning, events, &mut self.scratch.contacts);
        bodies.parts.recycle();
        0
    }

    fn prepare_flights(&mut self, crew: &Crew, store: &mut dyn Store) -> usize {
        let FlightScratch { grid, airfield, .. } = &mut self.scratch.flights;
        // The last step's hits were lent to its events.
        for (log, hits) in airfield.logs.iter_mut().zip(self.report.events.hits.spares()) {
            std::mem::swap(&mut log.hits, hits);
        }
        airfield.logs.clear();
        store.lend(&mut |ranks| {
            grid.lay(crew, (ranks, &self.state.riders), &self.state.bodies, self.tuning)
        });
        0
    }

    fn tend_mines(&mut self, crew: &Crew, store: &mut dyn Store) -> usize {
        let (Scratch { flights, mines, .. }, mut count) = (&mut *self.scratch, 0);
        mines.logs.clear();
        mines.lookout.sweep(mines.demand, &mut self.state.bodies, self.tuning);
        let tended = std::mem::replace(&mut mines.tended, self.mechanics.mines);
        if self.mechanics.mines {
            let scenery = &self.state.scenery(&flights.grid);
            let patrol = Patrol {
                launcher: &self.state.launcher(scenery, self.tuning),
                lookout: &mines.lookout,
                tended,
            };
            store.lend(&mut |ranks| {
                patrol.tend_all(crew, ranks, &mut flights.airfield, &mut mines.logs);
                count = ranks.iter().map(|rank| rank.mines.len()).sum();
            });
        }
        count
    }

    #[allow(unsafe_code)]
    fn fly_projectiles(&mut self, crew: &Crew, store: &mut dyn Store) -> usize {
        let (flights, mut count) = (&mut self.scratch.flights, 0);
        if self.mechanics.projectiles {
            let scenery = &self.state.scenery(&flights.grid);
            store.lend(&mut |ranks| {
                self.state.launcher(scenery, self.tuning).fly_all(
                    crew,
                    ranks,
                    &mut flights.airfield,
                );
                count =
                    ranks.iter().filter(|rank| rank.mines.is_empty()).map(|rank| rank.len()).sum();
            });
        }
        // SAFETY: the logs were cleared before the passes over mines and projectiles, which share no row.
        unsafe {
            self.state.settler(store, self.report, self.tuning).finish_flights(crew, flights)
        };
        count
    }

    fn blow_up(&mut self, crew: &Crew, store: &mut dyn Store) -> usize {
        let (Scratch { flights, mines, .. }, mut blasts) =
            (&mut *self.scratch, std::mem::take(&mut self.state.blasts));
        let mut settler = self.state.settler(store, self.report, self.tuning);
        settler.announce_mines(mines);
        settler.act(flights, &mut mines.due);
        settler.blow_up(crew, &mut blasts, mines);
        self.state.blasts = blasts;
        0
    }

    fn trail_hooks(&mut self, store: &mut dyn Store) -> usize {
        let State { bodies, ropes, .. } = self.state;
        ropes.trail_hooks(store, bodies, self.tuning, self.report, &mut self.scratch.rope_notes);
        0
    }

    fn put_to_sleep(&mut self) -> usize {
        let (State { bodies, contacts, .. }, scratch) = (&mut *self.state, &mut *self.scratch);
        if self.tuning.sleep {
            scratch.solver.put_islands_to_sleep(bodies, contacts, &mut scratch.contacts);
        }
        bodies.put_loners_to_sleep(&scratch.bodies);
        bodies.parts.commit();
        contacts.compact(&mut scratch.contacts);
        bodies.drop_forces(self.tuning);
        0
    }
}
