//! The schedule: what happens between reading the world and writing it, and in which order.

use hecs::Entity;
use limpet2d_core::Blast;
use serde::{Deserialize, Serialize};

use crate::engine::bodies::{Bodies, BodyScratch};
use crate::engine::characters::{self, Characters};
use crate::engine::contacts::{ContactScratch, Contacts, overcrowding};
use crate::engine::continuous::{Continuous, Scene};
use crate::engine::cuts::Cut;
use crate::engine::edge::EdgeList;
use crate::engine::fields::Fields;
use crate::engine::joints::Joints;
use crate::engine::mines::{MinePass, MineScratch};
use crate::engine::projectiles::{
    CollisionWorld, Commands, FlightContext, FlightPass, FlightScratch, Grid, Passages,
};
use crate::engine::report::Report;
use crate::engine::riders::Riders;
use crate::engine::ropes::{RopeScratch, Ropes, Shooting};
use crate::engine::solver::Solver;
use crate::engine::storage::Table;
use crate::engine::store::Store;
use crate::engine::tighten::Tightener;
use crate::engine::tuning::Tuning;
use crate::exec::{Executor, Pages, Profile};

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
    pub cuts: Vec<Cut>,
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
            cuts: Vec::new(),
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
            cuts: _,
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

    fn flight_pass<'a>(
        &'a self,
        scenery: &'a CollisionWorld,
        tuning: &'a Tuning,
    ) -> FlightPass<'a> {
        FlightPass {
            context: FlightContext { scenery, tuning, clock: self.clock },
            riders: &self.riders,
        }
    }

    fn scenery<'a>(&'a self, grid: &'a Grid, fields: &'a Fields) -> CollisionWorld<'a> {
        CollisionWorld {
            bodies: &self.bodies,
            joints: &self.joints,
            passages: &self.passages,
            grid,
            fields,
        }
    }

    fn commands<'a>(
        &'a mut self,
        store: &'a mut dyn Store,
        report: &'a mut Report,
        tuning: &'a Tuning,
    ) -> Commands<'a> {
        let Self { bodies, contacts, joints, riders, passages, clock, .. } = self;
        Commands {
            store,
            bodies,
            joints,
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
    pub bodies: BodyScratch,
    pub contacts: ContactScratch,
    pub characters: Characters,
    pub continuous: Continuous,
    pub solver: Solver,
    pub fields: Fields,
    pub flights: FlightScratch,
    pub mines: MineScratch,
    pub offers: Pages<EdgeList>,
    pub ropes: RopeScratch,
    pub tightener: Tightener,
    pub shooting: Shooting,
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
    pub fn run(&mut self, exec: &Executor, store: &mut dyn Store, profile: &mut Profile) {
        profile.time(exec, "read", || self.follow_edits(store));

        let walking = !self.scratch.characters.walkers.is_empty();
        if walking {
            profile.time(exec, "characters", || {
                self.scratch.characters.steer(&mut self.state.bodies, self.tuning)
            });
        }

        // A touch can wake an island, whose own pairs are then needed too.
        let (mut predicted, mut updated) = ((0, 0), 0);
        self.scratch.contacts.findings.clear();
        loop {
            if !self.scratch.fields.is_empty() {
                let (bodies, fields) = (&mut self.state.bodies, &mut self.scratch.fields);
                profile.time(exec, "fields", || fields.act(exec, bodies, predicted.0, self.tuning));
            }
            profile.time(exec, "broad_phase", || self.find_pairs(exec, &mut predicted));
            profile.time(exec, "contacts", || self.find_constraints(exec, &mut updated));
            if predicted.0 == self.state.bodies.awake.len() {
                break;
            }
        }
        if walking {
            profile.time(exec, "characters", || self.grip_ground());
        }
        profile.time(exec, "solver", || self.solve(exec));
        profile.time(exec, "integrate", || self.move_bodies(exec));
        if walking {
            profile.time(exec, "characters", || self.settle_characters());
        }
        profile.time(exec, "ropes", || self.wrap_ropes(exec));
        profile.time(exec, "contacts", || self.report_touches(exec));

        profile.time(exec, "projectiles", || self.prepare_flights(exec, store));
        profile.time(exec, "mines", || self.update_mines(exec, store));
        profile.time(exec, "projectiles", || self.fly_projectiles(exec, store));
        profile.time(exec, "mines", || self.blow_up(exec, store));
        profile.time(exec, "ropes", || self.trail_and_cut_ropes(exec, store));
        profile.time(exec, "write", || self.put_to_sleep());

        self.state.steps += 1;
        self.state.clock += f64::from(self.tuning.dt);
    }

    /// Finds the pairs of what has been read, without advancing time.
    pub fn prepare(&mut self, exec: &Executor) {
        self.state.bodies.wake_disturbed(self.tuning);
        let State { bodies, contacts, .. } = self.state;
        // No box may shrink: a pair that it left would stand until a step, and could be found again.
        bodies.predict(exec, (0, 0), true, self.tuning, &mut self.scratch.bodies);
        contacts.find_pairs(exec, bodies, self.tuning, &mut self.scratch.contacts);
        contacts.mark_stale_pairs(&mut bodies.parts);
    }

    fn follow_edits(&mut self, store: &mut dyn Store) -> usize {
        self.state.bodies.wake_disturbed(self.tuning);
        self.state.commands(store, self.report, self.tuning).follow_passages();
        self.state.ropes.follow_edits(&self.state.bodies);
        self.state.bodies.parts.dirty.clear_edits();
        self.scratch.fields.look_ahead(&mut self.state.bodies, self.tuning);
        0
    }

    fn find_pairs(&mut self, exec: &Executor, predicted: &mut (usize, usize)) -> usize {
        let State { bodies, contacts, .. } = self.state;
        bodies.predict(exec, *predicted, predicted.1 > 0, self.tuning, &mut self.scratch.bodies);
        *predicted = (bodies.awake.len(), bodies.parts.active.len());
        contacts.find_pairs(exec, bodies, self.tuning, &mut self.scratch.contacts);
        predicted.1
    }

    fn find_constraints(&mut self, exec: &Executor, updated: &mut usize) -> usize {
        let State { bodies, contacts, joints, ropes, steps, .. } = self.state;
        let offers = &mut self.scratch.offers;
        offers.clear();
        joints.offer(exec, bodies, self.tuning, offers);
        ropes.offer(exec, bodies, self.tuning, offers);
        contacts.update(exec, (*updated, *steps), bodies, self.tuning, &mut self.scratch.contacts);
        offers.iter().flat_map(|offers| &offers.woken).for_each(|&slot| bodies.wake(slot));
        *updated = contacts.len();
        *updated
    }

    fn grip_ground(&mut self) -> usize {
        let edges = self.scratch.contacts.findings.iter().flat_map(|found| &found.edges);
        self.scratch.characters.tread(
            edges,
            (&mut self.state.bodies, &mut self.state.contacts),
            self.tuning,
        );
        0
    }

    fn settle_characters(&mut self) -> usize {
        let State { bodies, contacts, joints, ropes, .. } = self.state;
        self.scratch.characters.settle(&mut characters::Scene {
            bodies,
            contacts,
            joints,
            ropes,
            tuning: self.tuning,
        });
        0
    }

    #[allow(unsafe_code)]
    fn solve(&mut self, exec: &Executor) -> usize {
        let State { bodies, contacts, joints, ropes, steps, .. } = self.state;
        let Scratch { contacts: found, solver, offers, .. } = self.scratch;
        contacts.newly_muted = false;
        contacts.drop_later_impacts(bodies, found);
        let edges = offers
            .iter()
            .map(|offers| &offers.edges[..])
            .chain(found.findings.iter().map(|found| &found.edges[..]));
        solver.plan(edges.clone(), bodies, *steps);
        solver.weigh_burdens(bodies, (joints, ropes), self.tuning);

        // SAFETY: these constraints have just offered those edges, once each.
        unsafe { solver.solve(exec, bodies, contacts, (joints, ropes), self.tuning) };
        edges.map(<[_]>::len).sum()
    }

    fn move_bodies(&mut self, exec: &Executor) -> usize {
        let State { bodies, contacts, joints, ropes, .. } = self.state;
        let Scratch { bodies: moved, contacts: found, continuous, solver, .. } = self.scratch;
        bodies.finish(exec, self.tuning, self.report, moved);

        continuous.pairs.clear();
        continuous.pairs.extend(found.findings.iter().flat_map(|found| &found.unsolved));
        let sunk = solver.news().filter(|(_, news)| news.sunk);
        continuous.pairs.extend(sunk.map(|(id, _)| contacts.list[id as usize].parts));
        let scene = &mut Scene { bodies, contacts, joints, ropes, tuning: self.tuning };
        continuous.run(exec, &moved.strayed, scene);
        bodies.awake.len()
    }

    fn wrap_ropes(&mut self, exec: &Executor) -> usize {
        let State { bodies, contacts, joints, ropes, .. } = self.state;
        ropes.wrap(exec, bodies, self.tuning, self.report, &mut self.scratch.ropes);
        let scene = &mut Scene { bodies, contacts, joints, ropes, tuning: self.tuning };
        self.scratch.tightener.run(exec, scene, self.report, &mut self.scratch.ropes);
        ropes.table.len()
    }

    fn report_touches(&mut self, exec: &Executor) -> usize {
        let State { bodies, contacts, .. } = self.state;
        let began = self.scratch.solver.news().filter_map(|(id, news)| news.began.then_some(id));
        let (events, impacts) = (&mut self.report.events, &self.scratch.continuous.touches[..]);
        contacts.report_touches(exec, (impacts, began), bodies, events, &mut self.scratch.contacts);
        self.report.faults.extend(overcrowding::faults(&bodies.parts));
        contacts.sensors.update(exec, bodies, self.tuning, events, &mut self.scratch.contacts);
        bodies.parts.recycle();
        0
    }

    fn prepare_flights(&mut self, exec: &Executor, store: &mut dyn Store) -> usize {
        let FlightScratch { grid, outputs, .. } = &mut self.scratch.flights;
        // The last step's hits were lent to its events.
        for (log, hits) in outputs.logs.iter_mut().zip(self.report.events.hits.spares()) {
            std::mem::swap(&mut log.hits, hits);
        }
        outputs.logs.clear();
        self.scratch.fields.look_back(&self.state.bodies, self.tuning);
        self.scratch.shooting.prepare(&self.state.ropes, store);
        store.lend(&mut |chunks| {
            grid.lay(exec, (chunks, &self.state.riders), &self.state.bodies, self.tuning)
        });
        0
    }

    fn update_mines(&mut self, exec: &Executor, store: &mut dyn Store) -> usize {
        let (Scratch { fields, flights, mines, .. }, mut count) = (&mut *self.scratch, 0);
        mines.logs.clear();
        mines.targets.rebuild(mines.demand, &mut self.state.bodies, self.tuning);
        let updated = std::mem::replace(&mut mines.updated, self.mechanics.mines);
        if self.mechanics.mines {
            let scenery = &self.state.scenery(&flights.grid, fields);
            let pass = MinePass {
                flight_pass: &self.state.flight_pass(scenery, self.tuning),
                targets: &mines.targets,
                updated,
            };
            store.lend(&mut |chunks| {
                pass.update_all(exec, chunks, &mut flights.outputs, &mut mines.logs);
                count = chunks.iter().map(|chunk| chunk.mines.len()).sum();
            });
        }
        count
    }

    #[allow(unsafe_code)]
    fn fly_projectiles(&mut self, exec: &Executor, store: &mut dyn Store) -> usize {
        let (Scratch { fields, flights, .. }, mut count) = (&mut *self.scratch, 0);
        if self.mechanics.projectiles {
            let scenery = &self.state.scenery(&flights.grid, fields);
            store.lend(&mut |chunks| {
                self.state.flight_pass(scenery, self.tuning).fly_all(
                    exec,
                    chunks,
                    &mut flights.outputs,
                );
                count = chunks
                    .iter()
                    .filter(|chunk| chunk.mines.is_empty())
                    .map(|chunk| chunk.len())
                    .sum();
            });
        }
        // SAFETY: the logs were cleared before the passes over mines and projectiles, which share no row.
        unsafe {
            self.state
                .commands(store, self.report, self.tuning)
                .finish_flights(exec, fields, flights)
        };
        let State { joints, ropes, .. } = self.state;
        for shock in flights.outputs.logs.iter_mut().flat_map(|log| log.shocks.drain()) {
            shock.record(joints, ropes, self.tuning);
        }
        count
    }

    fn blow_up(&mut self, exec: &Executor, store: &mut dyn Store) -> usize {
        let (Scratch { flights, mines, .. }, mut blasts) =
            (&mut *self.scratch, std::mem::take(&mut self.state.blasts));
        let mut commands = self.state.commands(store, self.report, self.tuning);
        commands.announce_mines(mines);
        commands.act(flights, &mut mines.due);
        commands.blow_up(exec, &mut blasts, mines);
        self.state.blasts = blasts;
        0
    }

    fn trail_and_cut_ropes(&mut self, exec: &Executor, store: &mut dyn Store) -> usize {
        let State { bodies, ropes, clock, .. } = self.state;
        ropes.trail_hooks(store, bodies, self.tuning, self.report, &mut self.scratch.ropes);
        self.scratch.shooting.cut(exec, (ropes, bodies), store, (*clock, self.tuning), self.report);
        0
    }

    fn put_to_sleep(&mut self) -> usize {
        let (State { bodies, contacts, .. }, scratch) = (&mut *self.state, &mut *self.scratch);
        if self.tuning.sleep {
            scratch.solver.put_islands_to_sleep(bodies, contacts, &mut scratch.contacts);
        }
        bodies.put_untouched_to_sleep(&scratch.bodies);
        bodies.parts.commit();
        contacts.compact(&mut scratch.contacts);
        bodies.drop_forces(self.tuning);
        0
    }
}
