//! Finds the bodies that the user has spawned, changed or removed, and writes their motion back.
#![allow(unsafe_code)]

use hecs::{Archetype, Entity, Query, Satisfies, Without, World};
use limpet2d_collision::prefetch;
use limpet2d_core::internal::Internal;
use limpet2d_core::{BodyKind, Character, Collider, MineState, Projectile, RigidBody, Transform};

use super::scan::ScanPage;
use super::{Differ, Exchange, Scan};
use crate::engine::bodies::{Bodies, Change, Mirror};
use crate::engine::report::blame;
use crate::exec::{Entities, Executor, Pages, Shared, grain_for};

/// A body's components.
pub type Components<'a> =
    (&'a Transform, &'a RigidBody, &'a Collider, Option<&'a MineState>, Satisfies<&'a Character>);

/// Those, as a query gives them.
pub type Found<'a> = <Components<'a> as Query>::Item<'a>;

fn archetypes(world: &World) -> impl Iterator<Item = &Archetype> {
    world.archetypes().filter(|archetype| archetype.satisfies::<Without<Components, &Projectile>>())
}

/// A mine that is stuck rides on its host, and is no body of its own.
#[inline(always)]
fn is_riding(mine: Option<&MineState>) -> bool {
    mine.is_some_and(|mine| mine.host().is_some())
}

#[inline(always)]
pub fn mirror_of(entity: Entity, (transform, rigid, _, mine, walks): Found) -> Mirror {
    let dynamic = rigid.kind == BodyKind::Dynamic;
    let mut mirror = Mirror::new(Some(entity), *transform, rigid, mine.is_some() && dynamic);
    mirror.walker = walks & dynamic;
    mirror
}

/// Compares every body's components with its mirror.
pub fn scan_bodies(exec: &Executor, world: &World, bodies: &Bodies, scan: &mut Scan) {
    for archetype in archetypes(world) {
        let (Some(transforms), Some(rigids), Some(colliders)) = (
            archetype.get::<&Transform>(),
            archetype.get::<&RigidBody>(),
            archetype.get::<&Collider>(),
        ) else {
            continue;
        };
        let (mines, entities) = (archetype.get::<&MineState>(), Entities::of(world, archetype));
        let (transforms, rigids, colliders) = (&transforms[..], &rigids[..], &colliders[..]);
        let walks = archetype.has::<Character>();
        let (mines, grain) =
            (mines.as_deref().unwrap_or_default(), grain_for(rigids.len()) as usize);
        exec.ranges_into((rigids.len(), grain), &mut scan.pages, |rows, page| {
            for row in rows.filter(|&row| !is_riding(mines.get(row))) {
                compare(
                    entities.get(row),
                    (&transforms[row], &rigids[row], &colliders[row], mines.get(row), walks),
                    bodies,
                    page,
                );
            }
        });
    }
    scan.gather();
}

#[inline(always)]
fn compare(
    entity: Entity,
    components @ (_, rigid, collider, ..): Found,
    bodies: &Bodies,
    page: &mut ScanPage,
) {
    // Slots mostly follow the order of the rows.
    let slot = bodies.slot_of.get(entity.id()) as usize;
    prefetch(bodies.mirrors.as_ptr().wrapping_add(slot.wrapping_add(16)), 1);
    match bodies.mirrors.get(slot).filter(|mirror| mirror.entity == Some(entity)) {
        Some(mirror) => {
            page.known += 1;
            if !(bodies.has_read(slot, collider) && mirror.agrees(&mirror_of(entity, components)))
                || rigid.state().nudged | (rigid.state().asleep != mirror.asleep)
            {
                page.changed.push(entity);
            }
        }
        None if rigid.kind == BodyKind::Static => page.scenery.push(entity),
        None => page.changed.push(entity),
    }
}

/// Finds the slots whose entities are bodies no more, given how many the scan knew.
pub fn find_missing(
    exec: &Executor,
    world: &World,
    (bodies, known): (&Bodies, usize),
    missing: &mut Pages<Vec<u32>>,
) {
    missing.clear();
    // Nearly always they were despawned, which is much quicker to tell.
    for thorough in [false, true] {
        if known + missing.iter().map(Vec::len).sum::<usize>() == bodies.len() {
            return;
        }
        let is_body = |entity| match thorough {
            false => world.contains(entity),
            true => world
                .query_one::<Without<Components, &Projectile>>(entity)
                .get()
                .is_ok_and(|found| !is_riding(found.3)),
        };
        missing.clear();
        exec.ranges_into((bodies.mirrors.len(), 4096), missing, |slots, page| {
            let gone = slots
                .filter(|&slot| bodies.mirrors[slot].entity.is_some_and(|entity| !is_body(entity)));
            page.extend(gone.map(|slot| slot as u32));
        });
    }
}

/// Says how a body's components differ from what the engine has.
pub fn describe<'a>(
    entity: Entity,
    components @ (_, rigid, collider, ..): Found<'a>,
    bodies: &Bodies,
    differ: &'a mut Differ,
) -> Change<'a> {
    let (mirror, new) = (mirror_of(entity, components), collider.shapes());
    let known = bodies.slot(entity).map(|slot| (&bodies.mirrors[slot as usize], slot as usize));
    let old = known.and_then(|(old, _)| old.shapes.as_deref()).map_or(&[][..], Vec::as_slice);
    // A dynamic body's only shape has no seams, so it is built again when it gains or loses company.
    let reseamed = mirror.kind == BodyKind::Dynamic && (old.len() == 1) != (new.len() == 1);
    let splice = match known.filter(|(old, _)| {
        (old.kind, old.sticky, old.walker) == (mirror.kind, mirror.sticky, mirror.walker)
            && !reseamed
    }) {
        Some((_, slot)) if bodies.has_read(slot, collider) => differ.replace(&[], &[]),
        Some(_) => differ.compare(old, new),
        None => differ.replace(old, new),
    };
    Change { entity, mirror, collider, splice, nudged: rigid.state().nudged }
}

impl Exchange<'_> {
    /// Forces and impulses are taken only if a step is `underway`.
    pub(super) fn read_bodies(&mut self, exec: &Executor, underway: bool) {
        let (bodies, tuning, scratch) =
            (&mut self.step.state.bodies, self.step.tuning, &mut *self.scratch);
        scan_bodies(exec, self.world, bodies, &mut scratch.scan);
        find_missing(exec, self.world, (bodies, scratch.scan.known), &mut scratch.missing);
        scratch.missing.drain().for_each(|slot| bodies.remove(slot, tuning));
        bodies.reserve(
            scratch.scan.changed.iter().filter(|&&entity| bodies.slot(entity).is_none()).count(),
        );

        for &entity in &scratch.scan.changed {
            let found = self.world.query_one_mut::<(
                &Transform,
                &mut RigidBody,
                &Collider,
                Option<&MineState>,
                Satisfies<&Character>,
            )>(entity);
            let Ok((transform, rigid, collider, mine, walks)) = found else { continue };
            let taken = blame(entity, "Transform", transform.validate())
                .and(blame(entity, "RigidBody", rigid.validate()))
                .and_then(|()| {
                    let change = describe(
                        entity,
                        (transform, rigid, collider, mine, walks),
                        bodies,
                        &mut scratch.differ,
                    );
                    let applied = bodies.apply(change, &mut scratch.builder, tuning);
                    blame(entity, "Collider", applied)
                });
            match (taken, &rigid.state().loads) {
                (Ok(slot), Some(loads)) if underway => bodies.apply_loads(slot, loads),
                (Ok(_), _) => {}
                (Err(fault), _) => {
                    bodies.slot(entity).inspect(|&slot| bodies.remove(slot, tuning));
                    self.step.report.faults.push(fault);
                }
            }
            if underway {
                let state = rigid.state_mut();
                state.nudged = false;
                state.loads.iter_mut().for_each(|loads| **loads = Default::default());
            }
        }
    }
}

/// Copies the bodies that are awake or unwritten into their components and mirrors.
pub(super) fn write(exec: &Executor, world: &World, bodies: &mut Bodies) {
    let Bodies { state, mirrors, awake, unwritten, slot_of, .. } = bodies;
    let (state, mirrors, slot_of) = (&state[..], Shared::new(mirrors), slot_of.reader());
    let (is_awake, is_unwritten) = (awake.reader(), unwritten.reader());
    for archetype in archetypes(world).filter(|_| awake.len() + unwritten.len() > 0) {
        let (Some(mut transforms), Some(mut rigids)) =
            (archetype.get::<&mut Transform>(), archetype.get::<&mut RigidBody>())
        else {
            continue;
        };
        let grain = grain_for(rigids.len()) as usize;
        let runs = archetype
            .ids()
            .chunks(grain)
            .zip(transforms.chunks_mut(grain).zip(rigids.chunks_mut(grain)));
        exec.each(runs, |(ids, (transforms, rigids))| {
            for ((&id, transform), rigid) in ids.iter().zip(transforms).zip(rigids) {
                // The bodies have been read in this step, so a slot is that of its id's entity.
                let slot = slot_of(id);
                if !(is_awake(slot) || is_unwritten(slot)) {
                    continue;
                }
                prefetch(state.as_ptr().wrapping_add(slot as usize + 32), 2);
                prefetch(mirrors.address(slot as usize + 32), 1);
                // SAFETY: only one id has this slot, and only one row has that id.
                let mirror = unsafe { mirrors.get(slot as usize) };
                let body = &state[slot as usize];
                if body.kind != BodyKind::Static {
                    (*transform, rigid.velocity, rigid.spin) =
                        (body.transform(), body.velocity, body.spin);
                    mirror.set_motion(*transform, body.velocity, body.spin);
                }
                let readings = rigid.state_mut();
                (readings.asleep, mirror.asleep) = (!body.awake, !body.awake);
                readings.mass = if body.inv_mass > 0.0 { 1.0 / body.inv_mass } else { 0.0 };
            }
        });
    }
    bodies.unwritten.clear();
}
