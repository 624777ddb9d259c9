//! The boundary with the user's world. Before a step it finds what has changed, by comparing each
//! component with a copy, and tells the engine. After it, it writes the results back.
//!
//! The world's order of storage stops here: whatever is found is passed on in the order of its entities.

pub mod bodies;
mod characters;
mod debris;
mod diff;
mod emitters;
mod incomplete;
mod links;
mod ordnance;
mod scan;
mod store;
mod terrain;

use hecs::{Component, Entity, Or, World};
use limpet2d_core::{Joint, Projectile, RigidBody, RopeAnchors};

pub use diff::Differ;
pub use scan::Scan;

use crate::engine::bodies::PartBuilder;
use crate::engine::events::Fault;
use crate::engine::report::{Breakable, Report};
use crate::engine::schedule::Step;
use crate::exec::{Executor, Liveness, Pages, Profile};

/// Memory that is reused from step to step.
#[derive(Default)]
pub struct SyncScratch {
    scan: Scan,
    differ: Differ,
    builder: PartBuilder,
    missing: Pages<Vec<u32>>,
    gone: Pages<Vec<Entity>>,
    liveness: Liveness,
    shots: Vec<emitters::Shot>,
}

/// A step of the engine, with the world that it is taken in.
pub struct Exchange<'a> {
    pub world: &'a mut World,
    pub step: Step<'a>,
    pub scratch: &'a mut SyncScratch,
}

impl Exchange<'_> {
    /// Takes a whole step.
    pub fn run(&mut self, exec: &Executor, profile: &mut Profile) {
        profile.time(exec, "emitters", || self.fire_emitters());
        profile.time(exec, "read", || self.read_solids(exec));
        if !self.step.state.cuts.is_empty() {
            profile.time(exec, "terrain", || self.make_cuts(exec));
        }
        profile.time(exec, "read", || self.read_rest(exec));
        self.step.run(exec, self.world, profile);
        profile.time(exec, "write", || self.write_readings(exec));
        let craters = self.craters();
        if !craters.is_empty() {
            profile.time(exec, "terrain", || {
                self.cut(exec, &craters);
                craters.len()
            });
        }
        profile.time(exec, "write", || self.write_bodies(exec));
    }

    /// Takes in bodies and joints, and finds their pairs. What is wrong is left for a step to report.
    pub fn prepare(&mut self, exec: &Executor) {
        let unheard = &mut Report::default();
        std::mem::swap(self.step.report, unheard);
        self.read_bodies(exec, false);
        self.read_riders(exec);
        self.read_joints(exec);
        std::mem::swap(self.step.report, unheard);
        self.step.prepare(exec);
    }

    fn read_solids(&mut self, exec: &Executor) -> usize {
        incomplete::find(self.world, &mut self.step.report.faults);
        self.right_characters();
        self.read_bodies(exec, true);
        self.read_riders(exec);
        0
    }

    fn read_rest(&mut self, exec: &Executor) -> usize {
        self.read_characters();
        self.read_joints(exec);
        self.read_ropes(exec);
        self.read_ordnance();
        let state = &mut *self.step.state;
        self.step.report.faults.extend(state.bodies.flaws.drain(..).map(
            |(entity, field, reason)| Fault {
                entity,
                component: "Collider",
                error: limpet2d_core::Invalid::new(field, reason),
            },
        ));
        state.bodies.len() + state.joints.table.len() + state.ropes.table.len()
    }

    /// Detaches the riders that have been despawned, and moves those whose parts have gone.
    fn read_riders(&mut self, exec: &Executor) {
        let (state, gone) = (&mut *self.step.state, &mut self.scratch.gone);
        let is_alive = self.scratch.liveness.of(self.world);
        let entities = state.riders.table.entities();
        exec.ranges_into((entities.len(), 2048), gone, |range, gone| {
            gone.extend(entities[range].iter().filter(|&&entity| !is_alive(entity)));
        });
        gone.drain().for_each(|entity| {
            _ = state.riders.detach(entity, &mut state.bodies, self.step.tuning)
        });
        state.riders.follow_edits(&mut state.bodies, self.step.tuning);
    }

    fn write_readings(&mut self, exec: &Executor) -> usize {
        self.write_characters();
        self.write_joints(exec);
        self.write_ropes(exec);
        0
    }

    fn write_bodies(&mut self, exec: &Executor) -> usize {
        bodies::write(exec, self.world, &mut self.step.state.bodies);
        self.step.report.publish_faults(&mut self.step.state.faults);
        self.step.state.bodies.awake.len()
    }
}

/// Removes what was spent, blown up or broken. Returns how much that was.
pub fn clean_up(world: &mut World, report: &mut Report) -> usize {
    let count = report.removals.len() + report.snapped.len();
    for (entity, component) in report.snapped.drain(..) {
        match component {
            Breakable::Joint => remove::<Joint>(world, entity),
            Breakable::Rope => remove::<RopeAnchors>(world, entity),
        }
    }
    // A user's system may have despawned it first.
    report.removals.drain(..).for_each(|entity| _ = world.despawn(entity));
    count
}

/// Despawns a broken joint or rope, or takes it off the body or projectile that it is on.
fn remove<T: Component>(world: &mut World, entity: Entity) {
    if world.satisfies::<Or<&RigidBody, &Projectile>>(entity) {
        _ = world.remove_one::<T>(entity);
    } else if world.satisfies::<&T>(entity) {
        _ = world.despawn(entity);
    }
}
