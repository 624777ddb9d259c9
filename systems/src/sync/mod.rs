//! The boundary with the user's world. Before a step it finds what has changed, by comparing each
//! component with a copy, and tells the engine. After it, it writes the results back.
//!
//! The world's order of storage stops here: whatever is found is passed on in the order of its entities.

pub mod bodies;
mod diff;
mod emitters;
mod incomplete;
mod links;
mod scan;
mod store;

use hecs::{Component, Entity, Or, World};
use limpet2d_core::{Joint, Projectile, RigidBody, RopeAnchors};

pub use diff::Differ;
pub use scan::Census;

use crate::engine::bodies::Blueprint;
use crate::engine::events::Fault;
use crate::engine::report::{Breakable, Report};
use crate::engine::schedule::Step;
use crate::exec::{Crew, Pages, Profile};

/// Memory that is reused from step to step.
#[derive(Default)]
pub struct SyncScratch {
    census: Census,
    differ: Differ,
    blueprint: Blueprint,
    missing: Pages<Vec<u32>>,
    gone: Pages<Vec<Entity>>,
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
    pub fn run(&mut self, crew: &Crew, profile: &mut Profile) {
        profile.time(crew, "emitters", || self.fire_emitters());
        profile.time(crew, "read", || self.read(crew));
        self.step.run(crew, self.world, profile);
        profile.time(crew, "write", || self.write(crew));
    }

    /// Takes in bodies and joints, and finds their pairs. What is wrong is left for a step to report.
    pub fn prepare(&mut self, crew: &Crew) {
        let unheard = &mut Report::default();
        std::mem::swap(self.step.report, unheard);
        self.read_bodies(crew, false);
        self.read_riders(crew);
        self.read_joints(crew);
        std::mem::swap(self.step.report, unheard);
        self.step.prepare(crew);
    }

    fn read(&mut self, crew: &Crew) -> usize {
        incomplete::find(self.world, &mut self.step.report.faults);
        self.read_bodies(crew, true);
        self.read_riders(crew);
        self.read_joints(crew);
        self.read_ropes(crew);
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
    fn read_riders(&mut self, crew: &Crew) {
        let (world, state, gone) = (&*self.world, &mut *self.step.state, &mut self.scratch.gone);
        let entities = state.riders.table.entities();
        crew.ranges_into((entities.len(), 2048), gone, |range, gone| {
            gone.extend(entities[range].iter().filter(|&&entity| !world.contains(entity)));
        });
        gone.drain().for_each(|entity| {
            _ = state.riders.detach(entity, &mut state.bodies, self.step.tuning)
        });
        state.riders.follow_edits(&mut state.bodies, self.step.tuning);
    }

    fn write(&mut self, crew: &Crew) -> usize {
        bodies::write(crew, self.world, &mut self.step.state.bodies);
        self.write_joints(crew);
        self.write_ropes(crew);
        self.step.report.publish_faults(&mut self.step.state.faults);
        self.step.state.bodies.awake.len()
    }
}

/// Removes what was spent, blown up or broken. Returns how much that was.
pub fn clean_up(world: &mut World, report: &mut Report) -> usize {
    let count = report.doomed.len() + report.snapped.len();
    for (entity, component) in report.snapped.drain(..) {
        match component {
            Breakable::Joint => remove::<Joint>(world, entity),
            Breakable::Rope => remove::<RopeAnchors>(world, entity),
        }
    }
    // A user's system may have despawned it first.
    report.doomed.drain(..).for_each(|entity| _ = world.despawn(entity));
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
