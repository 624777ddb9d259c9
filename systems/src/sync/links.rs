//! Finds the joints and ropes that the user has spawned, changed or removed, and writes their readings.

use hecs::{Component, Entity, World};
use limpet2d_core::exact::Exact;
use limpet2d_core::internal::Internal;
use limpet2d_core::{Anchor, BreakCause, Invalid, Joint, Projectile, RopeAnchors, Transform};

use super::{Exchange, Scan};
use crate::engine::events::Fault;
use crate::engine::joints::Link;
use crate::engine::report::{Breakable, Report};
use crate::engine::riders::Mount;
use crate::engine::ropes::{End, Rope};
use crate::engine::schedule::State;
use crate::engine::storage::Table;
use crate::exec::Executor;

/// Why a joint or rope cannot be taken in.
enum Refusal {
    Broke(BreakCause),
    Invalid(Invalid),
}

impl Refusal {
    /// That of the anchor in `field`, which acts on no body. The `spent` are about to be despawned.
    fn unmounted(anchor: Anchor, field: &str, (world, spent): (&World, &[Entity])) -> Self {
        match anchor.entity.filter(|entity| world.contains(*entity) && !spent.contains(entity)) {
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

/// Finds the components `C` that `table` is not up to date with. One that is among the `copies` is.
fn compare<C: Component + Exact, T: Sync>(
    exec: &Executor,
    world: &World,
    (table, copies): (&Table<T>, Option<&Table<C>>),
    is_current: impl Fn(&T, &C) -> bool + Sync,
    scan: &mut Scan,
) {
    scan.take::<(Entity, &C)>(exec, (world, 512), |batch, page| {
        for (entity, component) in batch {
            let copy = copies.and_then(|copies| copies.get_in_turn(entity, 2));
            let found = if copy.is_some_and(|copy| copy.same(component)) {
                Some(true)
            } else {
                table.get(entity).map(|known| is_current(known, component))
            };
            page.known += usize::from(found.is_some());
            if found != Some(true) {
                page.changed.push(entity);
            }
        }
    });
}

/// The entities of `table` that have no `C` any more, given how many are `known` to have one.
fn find_missing<C: Component, T>(world: &World, table: &Table<T>, known: usize) -> Vec<Entity> {
    let missing = table.entities().iter().rev().filter(|&&entity| !world.satisfies::<&C>(entity));
    missing.take(table.len() - known).copied().collect()
}

fn mounts_of(
    joint: &Joint,
    (world, spent): (&World, &[Entity]),
    state: &State,
) -> Result<[Mount; 2], Refusal> {
    joint.validate().map_err(Refusal::Invalid)?;
    let find = |anchor, field| {
        Mount::resolve(anchor, &state.bodies, &state.riders)
            .ok_or_else(|| Refusal::unmounted(anchor, field, (world, spent)))
    };
    match (find(joint.a, "a"), find(joint.b, "b")) {
        (_, Err(broke @ Refusal::Broke(_))) => Err(broke),
        (a, b) => Ok([a?, b?]),
    }
}

fn ends_of(
    rope: &RopeAnchors,
    (world, spent): (&World, &[Entity]),
    state: &State,
) -> Result<[End; 2], Refusal> {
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
        mounted.or_else(flying).ok_or_else(|| Refusal::unmounted(anchor, field, (world, spent)))
    };
    Ok([find(rope.from, "from")?, find(rope.to, "to")?])
}

impl Exchange<'_> {
    pub(super) fn read_joints(&mut self, exec: &Executor) {
        let (world, state, scan) = (&*self.world, &mut *self.step.state, &mut self.scratch.scan);
        let State { joints, bodies, riders, .. } = &*state;
        let is_current = |link: &Link, joint: &Joint| link.is_current(joint, bodies, riders);
        compare(
            exec,
            world,
            (&joints.table, bodies.parts.dirty.is_clean().then_some(&joints.copies)),
            is_current,
            scan,
        );
        for entity in find_missing::<Joint, _>(world, &state.joints.table, scan.known) {
            state.joints.remove(entity, &mut state.bodies, &mut state.contacts);
        }
        for &entity in &scan.changed {
            let Ok(mut joint) = world.get::<&mut Joint>(entity) else { continue };
            match mounts_of(&joint, (world, &self.step.report.removals), state) {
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
        let State { ropes, bodies, riders, .. } = &*state;
        let is_current =
            |rope: &Rope, anchors: &RopeAnchors| rope.is_current(anchors, bodies, riders);
        compare(
            exec,
            world,
            (&ropes.table, bodies.parts.dirty.is_clean().then_some(&ropes.copies)),
            is_current,
            scan,
        );
        for entity in find_missing::<RopeAnchors, _>(world, &state.ropes.table, scan.known) {
            state.ropes.remove(entity, &mut state.bodies);
        }
        state.ropes.hooks.clear();
        for &entity in &scan.changed {
            let Ok(mut anchors) = world.get::<&mut RopeAnchors>(entity) else { continue };
            match ends_of(&anchors, (world, &self.step.report.removals), state) {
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
                let link = table.get_in_turn(entity, 1);
                joint.state_mut().force = link.map_or(0.0, |link| link.force);
                if link.is_some_and(|link| link.broken) {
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
                let Some(rope) = table.get_in_turn(entity, 1) else { continue };
                (anchors.length, anchors.state_mut().force) =
                    (Some(rope.length as f32), rope.tension);
                // Bodies that nothing can slow pull with unbounded force.
                let torn = || {
                    let stretch = rope.path.length - rope.length;
                    match rope.is_elastic() {
                        true => stretch as f32 * anchors.stiffness > anchors.break_force,
                        false => stretch > most_stretch && rope.tension == 0.0,
                    }
                };
                if rope.is_overloaded() || anchors.break_force.is_finite() && torn() {
                    page.changed.push(entity);
                }
            }
        });
        overloaded.changed.iter().for_each(|&entity| {
            self.step.report.snap(entity, Breakable::Rope, BreakCause::Overloaded)
        });
    }
}
