//! Finds the joints and ropes that the user has spawned, changed or removed, and writes their readings.

use hecs::{Component, Entity, World};
use limpet2d_collision::prefetch;
use limpet2d_core::internal::Internal;
use limpet2d_core::{Anchor, BreakCause, Invalid, Joint, Projectile, RopeAnchors, Transform};

use super::Exchange;
use crate::engine::events::Fault;
use crate::engine::report::{Breakable, Report};
use crate::engine::riders::Mount;
use crate::engine::ropes::End;
use crate::engine::schedule::State;
use crate::engine::storage::Table;
use crate::exec::Executor;

/// Why a joint or rope cannot be taken in.
enum Refusal {
    Broke(BreakCause),
    Invalid(Invalid),
}

impl Refusal {
    /// That of the anchor in `field`, which acts on no body.
    fn unmounted(anchor: Anchor, field: &str, world: &World) -> Self {
        match anchor.entity.filter(|&entity| world.contains(entity)) {
            Some(_) => {
                Self::Invalid(Invalid::new(field, "is on an entity that is not a working body"))
            }
            None => Self::Broke(BreakCause::EndRemoved),
        }
    }

    fn report(
        self,
        entity: Entity,
        (kind, component): (Breakable, &'static str),
        report: &mut Report,
    ) {
        match self {
            Self::Broke(cause) => report.snap(entity, kind, cause),
            Self::Invalid(error) => report.faults.push(Fault { entity, component, error }),
        }
    }
}

/// The entities of `table` that have no `C` any more, given how many are `known` to have one.
fn find_missing<C: Component, T>(world: &World, table: &Table<T>, known: usize) -> Vec<Entity> {
    let missing = table.entities().iter().rev().filter(|&&entity| !world.satisfies::<&C>(entity));
    missing.take(table.len() - known).copied().collect()
}

fn mounts_of(joint: &Joint, world: &World, state: &State) -> Result<[Mount; 2], Refusal> {
    joint.validate().map_err(Refusal::Invalid)?;
    let find = |anchor, field| {
        Mount::resolve(anchor, &state.bodies, &state.riders)
            .ok_or_else(|| Refusal::unmounted(anchor, field, world))
    };
    match (find(joint.a, "a"), find(joint.b, "b")) {
        (_, Err(broke @ Refusal::Broke(_))) => Err(broke),
        (a, b) => Ok([a?, b?]),
    }
}

fn ends_of(rope: &RopeAnchors, world: &World, state: &State) -> Result<[End; 2], Refusal> {
    rope.validate().map_err(Refusal::Invalid)?;
    if rope.state().cut {
        return Err(Refusal::Broke(BreakCause::Cut));
    }
    let find = |anchor: Anchor, field| {
        let flying = || {
            let hook = anchor.entity.filter(|&entity| world.satisfies::<&Projectile>(entity))?;
            let transform = world
                .get::<&Transform>(hook)
                .ok()
                .filter(|transform| transform.validate().is_ok())?;
            Some(End::flying(transform.to_world(anchor.point)))
        };
        let mounted = Mount::resolve(anchor, &state.bodies, &state.riders)
            .map(|mount| End::on(mount, anchor, &state.bodies));
        mounted.or_else(flying).ok_or_else(|| Refusal::unmounted(anchor, field, world))
    };
    Ok([find(rope.from, "from")?, find(rope.to, "to")?])
}

impl Exchange<'_> {
    pub(super) fn read_joints(&mut self, exec: &Executor) {
        let (world, state, scan) = (&*self.world, &mut *self.step.state, &mut self.scratch.scan);
        scan.take::<(Entity, &Joint)>(exec, (world, 512), |batch, page| {
            for (entity, joint) in batch {
                let found = state.joints.table.get_with_later(entity, 8);
                if let Some((_, Some(later))) = found {
                    prefetch(&later.detail.joint, 3);
                    prefetch(std::ptr::from_ref(later).wrapping_add(16), 2);
                }
                page.known += usize::from(found.is_some());
                if !found
                    .is_some_and(|(link, _)| link.is_current(joint, &state.bodies, &state.riders))
                {
                    page.changed.push(entity);
                }
            }
        });
        for entity in find_missing::<Joint, _>(world, &state.joints.table, scan.known) {
            state.joints.remove(entity, &mut state.bodies, &mut state.contacts);
        }
        for &entity in &scan.changed {
            let Ok(mut joint) = world.get::<&mut Joint>(entity) else { continue };
            match mounts_of(&joint, world, state) {
                Ok(mounts) => {
                    _ = state.joints.set(
                        entity,
                        (&mut joint, mounts),
                        &mut state.bodies,
                        &mut state.contacts,
                    )
                }
                Err(refusal) => {
                    refusal.report(entity, (Breakable::Joint, "Joint"), self.step.report);
                    state.joints.remove(entity, &mut state.bodies, &mut state.contacts);
                }
            }
        }
    }

    pub(super) fn read_ropes(&mut self, exec: &Executor) {
        let (world, state, scan) = (&*self.world, &mut *self.step.state, &mut self.scratch.scan);
        if !self.step.mechanics.ropes {
            return state.ropes.clear(&mut state.bodies);
        }
        scan.take::<(Entity, &RopeAnchors)>(exec, (world, 512), |batch, page| {
            for (entity, anchors) in batch {
                let found = state.ropes.table.get_with_later(entity, 16);
                found.and_then(|(_, later)| later).inspect(|later| prefetch(&later.anchors, 2));
                page.known += usize::from(found.is_some());
                if !found
                    .is_some_and(|(rope, _)| rope.is_current(anchors, &state.bodies, &state.riders))
                {
                    page.changed.push(entity);
                }
            }
        });
        for entity in find_missing::<RopeAnchors, _>(world, &state.ropes.table, scan.known) {
            state.ropes.remove(entity, &mut state.bodies);
        }
        state.ropes.hooks.clear();
        for &entity in &scan.changed {
            let Ok(mut anchors) = world.get::<&mut RopeAnchors>(entity) else { continue };
            match ends_of(&anchors, world, state) {
                Ok(ends) => state.ropes.set(
                    entity,
                    (&mut anchors, ends),
                    &mut state.bodies,
                    self.step.tuning,
                    self.step.report,
                ),
                Err(refusal) => {
                    refusal.report(entity, (Breakable::Rope, "RopeAnchors"), self.step.report);
                    state.ropes.remove(entity, &mut state.bodies);
                }
            }
        }
    }

    /// Writes each joint's force, and breaks those that carry too much.
    pub(super) fn write_joints(&mut self, exec: &Executor) {
        let (table, overloaded) = (&self.step.state.joints.table, &mut self.scratch.scan);
        overloaded.take::<(Entity, &mut Joint)>(exec, (self.world, 1024), |batch, page| {
            for (entity, joint) in batch {
                let found = table.get_with_later(entity, 16);
                found.and_then(|(_, later)| later).inspect(|later| prefetch(&later.force, 1));
                joint.state_mut().force = found.map_or(0.0, |(link, _)| link.force);
                if joint.force() > joint.break_force {
                    page.changed.push(entity);
                }
            }
        });
        overloaded.changed.iter().for_each(|&entity| {
            self.step.report.snap(entity, Breakable::Joint, BreakCause::Overloaded)
        });
    }

    /// Writes each rope's length and tension, and breaks those that carry too much.
    pub(super) fn write_ropes(&mut self, exec: &Executor) {
        let (table, overloaded) = (&self.step.state.ropes.table, &mut self.scratch.scan);
        let most_stretch = f64::from(2.5 * self.step.tuning.speculative);
        overloaded.take::<(Entity, &mut RopeAnchors)>(exec, (self.world, 1024), |batch, page| {
            for (entity, anchors) in batch {
                let Some((rope, later)) = table.get_with_later(entity, 16) else { continue };
                later.inspect(|&later| prefetch(later, 1));
                (anchors.length, anchors.state_mut().force) =
                    (Some(rope.length as f32), rope.tension);
                // Bodies that nothing can slow pull with unbounded force.
                let torn = || rope.path.length - rope.length > most_stretch && rope.tension == 0.0;
                if rope.tension > anchors.break_force || anchors.break_force.is_finite() && torn() {
                    page.changed.push(entity);
                }
            }
        });
        overloaded.changed.iter().for_each(|&entity| {
            self.step.report.snap(entity, Breakable::Rope, BreakCause::Overloaded)
        });
    }
}
