//! Builds the engine's state from its durable form, for a file that another build wrote.
//!
//! It takes in what the last step left, as if the user had spawned that, and then puts back what
//! happened since. Any later writes by the user are left for the next step to find.

use std::collections::BTreeMap;

use glam::Vec2;
use hecs::{Entity, World};
use limpet2d_collision::{Aabb, Mass};
use limpet2d_core::{Collider, Joint, RigidBody, RopeAnchors, Transform};

use super::durable::{self, Durable};
use super::records::Stored;
use crate::engine::bodies::PartBuilder;
use crate::engine::contacts::SavedContact;
use crate::engine::cuts::Cut;
use crate::engine::events::ShapePoint;
use crate::engine::projectiles::Passage;
use crate::engine::report::Report;
use crate::engine::riders::{Build, Mount, Rider, find_footing};
use crate::engine::ropes::{Bend, End};
use crate::engine::schedule::{Mechanics, Scratch, State, Step};
use crate::engine::storage::NONE;
use crate::engine::store::Store;
use crate::engine::tuning::Tuning;
use crate::exec::Executor;
use crate::sync::Differ;
use crate::sync::bodies::describe;

/// Whatever no longer holds together is left out, for the next step to take in afresh or report.
pub fn rebuild(
    mut durable: Durable,
    world: &mut World,
    mechanics: Mechanics,
    tuning: &Tuning,
) -> State {
    let (mut state, mut scratch) = (State::new(tuning), Scratch::default());
    let (mut differ, mut builder) = (Differ::default(), PartBuilder::default());
    for body in &mut durable.bodies {
        put_body(body, world, &mut state, (&mut differ, &mut builder), tuning);
    }
    put_riders(durable.riders, world, &mut state, tuning);
    durable.joints.into_iter().for_each(|joint| _ = put_joint(joint, world, &mut state));
    durable.ropes.into_iter().for_each(|rope| _ = put_rope(rope, world, &mut state, tuning));

    let saved = |durable::Contact {
                     entities,
                     points,
                     normal,
                     forces,
                     friction,
                     touching,
                     shapes,
                     impulse,
                 }| SavedContact {
        impulse,
        shapes: shapes.map(|(index, tag, local)| ShapePoint { index, tag, local: local.into() }),
        entities,
        points: Stored::load(points),
        normal: normal.into(),
        forces,
        friction,
        touching,
    };
    state.contacts.expect(durable.contacts.into_iter().map(saved), &mut scratch.contacts);
    Step {
        state: &mut state,
        scratch: &mut scratch,
        report: &mut Report::default(),
        tuning,
        mechanics,
    }
    .prepare(&Executor::solo());
    state.contacts.sensors.resume(&durable.sensed, &state.bodies, tuning);
    put_to_sleep(&durable.bodies, &mut state, &mut scratch);

    for durable::Passage { projectile, body, sensor } in durable.passages {
        // The next step finds the part, as it does when one has been replaced.
        let mut passages = state.passages.remove(projectile).unwrap_or_default();
        passages.push(Passage { entity: body, part: NONE, sensor });
        state.passages.insert(projectile, passages);
        if sensor {
            state.contacts.sensors.count([body, projectile], true);
        }
    }
    state.bodies.parts.dirty.clear_edits();
    state.bodies.parts.dirty.retired = true;
    state.bodies.disturbed = durable
        .disturbed
        .iter()
        .map(|&[min, max]| Aabb { min: min.into(), max: max.into() })
        .collect();
    (state.bodies.flaws, state.riders.serial) = (durable.flaws, durable.serial);
    State {
        steps: durable.steps,
        clock: durable.clock,
        blasts: Stored::load(durable.blasts),
        cuts: durable
            .cuts
            .into_iter()
            .filter_map(|cut| Cut::new(cut.body, &Stored::load(cut.shape), cut.fill).ok())
            .collect(),
        faults: durable.faults,
        ..state
    }
}

fn put_body(
    body: &mut durable::Body,
    world: &mut World,
    state: &mut State,
    (differ, builder): (&mut Differ, &mut PartBuilder),
    tuning: &Tuning,
) -> Option<u32> {
    let seen = body.seen.take().map(|(transform, rigid, collider)| {
        (Transform::load(transform), RigidBody::load(rigid), Collider::load(collider))
    });
    let (transform, rigid, collider) = match &seen {
        Some((transform, rigid, collider)) => (transform, rigid, collider),
        None => world.query_one_mut::<(&Transform, &RigidBody, &Collider)>(body.entity).ok()?,
    };
    let mut change = describe(
        body.entity,
        (transform, rigid, collider, None, body.walker),
        &state.bodies,
        differ,
    );
    change.mirror.sticky = body.sticky;
    transform.validate().and(change.mirror.rigid().validate()).ok()?;
    state.bodies.apply(change, builder, tuning).ok()
}

fn put_riders(riders: Vec<durable::Rider>, world: &mut World, state: &mut State, tuning: &Tuning) {
    let State { bodies, riders: table, .. } = state;
    let mut waiting = Vec::new();
    for durable::Rider { entity, host, serial, local, foot, written } in riders {
        let (local, row) = (Transform::load(local), Store::get(world, entity));
        // With no foot to go by, the host is looked for within a disc's radius, or a body's likely size.
        let size = row
            .as_ref()
            .and_then(|row| row.projectile.as_ref())
            .map_or(10.0 * tuning.metre, |disc| disc.radius);
        let reach = if foot.is_some() { tuning.slop } else { size + tuning.speculative };
        let (foot, build) = (
            foot.map_or(local.position, Vec2::from),
            row.as_ref().map(Build::of).unwrap_or_default(),
        );
        let written = Stored::load(written);
        waiting.push((
            entity,
            reach,
            Rider {
                host,
                slot: NONE,
                serial,
                local,
                part: NONE,
                foot,
                written,
                mass: Mass::default(),
                build,
            },
        ));
    }
    // One that is stuck to the casing of another waits for that.
    let mut before = 0;
    while std::mem::replace(&mut before, waiting.len()) != waiting.len() {
        bodies.parts.commit();
        let footings: Vec<_> = waiting
            .iter()
            .map(|(_, reach, rider)| {
                find_footing((rider.host, rider.foot), *reach, |_| true, bodies)
            })
            .collect();
        for ((entity, reach, rider), footing) in
            std::mem::take(&mut waiting).into_iter().zip(footings)
        {
            let Some(part) = footing else {
                waiting.push((entity, reach, rider));
                continue;
            };
            let (slot, piece) =
                (bodies.parts.owners[part as usize], &bodies.parts.pieces[part as usize]);
            let foot = if reach == tuning.slop { rider.foot } else { piece.clamp(rider.foot) };
            table.insert(entity, Rider { slot, part, foot, ..rider }, bodies, tuning);
            // The velocity that was saved is that of the centre of mass with every rider on.
            bodies.set_fields(slot, tuning);
        }
    }
    waiting
        .into_iter()
        .for_each(|(entity, _, rider)| _ = table.insert(entity, rider, bodies, tuning));
}

/// What was `seen` of an entity's component, or else what the world has.
fn component<T: Stored + Clone + hecs::Component>(
    entity: Entity,
    seen: Option<T::Record>,
    world: &World,
) -> Option<T> {
    seen.map(T::load).or_else(|| world.get::<&T>(entity).ok().map(|component| T::clone(&component)))
}

fn put_joint(saved: durable::Joint, world: &World, state: &mut State) -> Option<()> {
    let durable::Joint { entity, seen, angle, force, lock_forces, slide_forces, turn_forces } =
        saved;
    let mut joint =
        component::<Joint>(entity, seen, world).filter(|joint| joint.validate().is_ok())?;
    let [a, b] =
        [joint.a, joint.b].map(|anchor| Mount::resolve(anchor, &state.bodies, &state.riders));
    let link =
        state.joints.set(entity, (&mut joint, [a?, b?]), &mut state.bodies, &mut state.contacts);
    (link.force, link.lock_forces, link.detail.angle) = (force, lock_forces, angle);
    (link.detail.slide_forces, link.detail.turn_forces) = (slide_forces, turn_forces);
    Some(())
}

fn put_rope(saved: durable::Rope, world: &World, state: &mut State, tuning: &Tuning) -> Option<()> {
    let durable::Rope { entity, seen, length, tension, carried, ends, pivots, shares } = saved;
    let (mut anchors, points) =
        (component::<RopeAnchors>(entity, seen, world)?, <[Vec2; 2]>::load(ends));
    anchors.length = Some(length as f32);
    anchors.validate().ok()?;
    state.bodies.parts.commit();
    let bend = |durable::Pivot { entity, corner, side, turn }| Bend {
        entity,
        corner: corner.into(),
        side,
        turn,
    };
    let rope = state.ropes.resume(
        (entity, &anchors),
        points,
        pivots.into_iter().map(bend),
        &state.bodies,
        tuning,
    );
    (rope.length, rope.tension, rope.carried) = (length, tension, carried);
    rope.path
        .nodes
        .iter_mut()
        .zip(shares)
        .for_each(|(node, share)| node.share = if share > 1e-20 { share.min(1.0) } else { 1e-20 });
    let ends = [(anchors.from, points[0]), (anchors.to, points[1])].map(|(anchor, point)| {
        let mount = Mount::resolve(anchor, &state.bodies, &state.riders);
        mount.map_or(End::flying(point), |mount| End::on(mount, anchor, &state.bodies))
    });
    state.ropes.set(
        entity,
        (&mut anchors, ends),
        &mut state.bodies,
        tuning,
        &mut Report::default(),
    );
    state.ropes.find_crossings(entity, &state.bodies, tuning);
    Some(())
}

fn put_to_sleep(
    saved: &[durable::Body],
    State { bodies, contacts, .. }: &mut State,
    scratch: &mut Scratch,
) {
    // The bodies and the contacts of each.
    let mut islands = BTreeMap::<u32, [Vec<u32>; 2]>::new();
    let mut island_of = vec![None; bodies.state.len()];
    for body in saved {
        let Some(slot) = bodies.slot(body.entity) else { continue };
        bodies.state[slot as usize].still_time = body.still_time;
        bodies.state[slot as usize].hold_still();
        island_of[slot as usize] = body.island;
        match body.island {
            Some(island) => islands.entry(island).or_default()[0].push(slot),
            None if body.asleep => bodies.put_to_sleep(slot, NONE),
            None => {}
        }
    }
    for (id, contact) in contacts.active() {
        let mut dynamic = contact
            .bodies
            .into_iter()
            .filter(|&slot| bodies.state[slot as usize].is_dynamic())
            .map(|slot| island_of[slot as usize]);
        if let Some(island) =
            dynamic.next().flatten().filter(|&first| dynamic.all(|other| other == Some(first)))
        {
            islands.entry(island).or_default()[1].push(id);
        }
    }
    for [members, ids] in islands.into_values() {
        contacts.put_to_sleep((&members, ids.into_iter()), bodies, &mut scratch.contacts);
    }
    bodies.parts.commit();
    contacts.compact(&mut scratch.contacts);
}
