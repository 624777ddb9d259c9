//! Copies the results of a step into the user's components.

#![allow(unsafe_code)]

use std::sync::Arc;

use hecs::World;
use limpet2d_collision::lanes::set_bits;
use limpet2d_collision::prefetch;
use limpet2d_core::internal::Internal;
use limpet2d_core::{BodyKind, Collider, MineState, RigidBody, Transform};

use super::ledger::{self, BLOCK, UNKNOWN};
use super::{Bodies, Body, Mirror};
use crate::engine::storage::{NONE, SlotSet};
use crate::engine::tuning::Tuning;
use crate::exec::{Crew, Entities, Shared, grain_for};

#[inline(always)]
fn copy(body: &Body, mirror: &mut Mirror, (transform, rigid): (&mut Transform, &mut RigidBody)) {
    if body.kind != BodyKind::Static {
        (mirror.transform, mirror.velocity, mirror.spin) =
            (body.transform(), body.velocity, body.spin);
        (*transform, rigid.velocity, rigid.spin) = (body.transform(), body.velocity, body.spin);
    }
    let state = rigid.state_mut();
    state.asleep = !body.awake;
    state.mass = if body.inv_mass > 0.0 { 1.0 / body.inv_mass } else { 0.0 };
}

/// Has a mirror hold the very collider that it equals.
#[inline]
fn share(mirror: &mut Mirror, collider: &Collider) {
    if !mirror.collider.as_ref().is_some_and(|own| Arc::ptr_eq(own.state(), collider.state())) {
        mirror.collider = Some(collider.clone());
    }
}

/// A bit for each of up to 64 slots that is in `set`.
#[inline(always)]
fn find_members(slots: &[u32], set: &SlotSet) -> u64 {
    let (contains, slots) = (set.reader(), if set.len() == 0 { &[] } else { slots });
    slots.iter().rfold(0, |members, &slot| members << 1 | u64::from(contains(slot)))
}

impl Bodies {
    /// The bodies must have been read in this step, so that each slot is that of its id's entity.
    pub fn write(&mut self, crew: &Crew, world: &World, tuning: &Tuning) {
        let Self { state, mirrors, awake, unwritten, slot_of, ledger, .. } = self;
        let (state, mirrors) = (&state[..], Shared::new(mirrors));
        for (index, archetype) in ledger::archetypes(world) {
            let (Some(mut transforms), Some(mut rigids), Some(colliders)) = (
                archetype.get::<&mut Transform>(),
                archetype.get::<&mut RigidBody>(),
                archetype.get::<&Collider>(),
            ) else {
                continue;
            };
            let (grain, printed) =
                (grain_for(colliders.len()) as usize, !archetype.has::<MineState>());
            let runs = (Entities::of(world, archetype).runs(grain).zip(colliders.chunks(grain)))
                .zip(transforms.chunks_mut(grain).zip(rigids.chunks_mut(grain)))
                .zip(ledger.prints(index, archetype.len()).chunks_mut(grain / BLOCK));
            crew.each(runs, |(((entities, colliders), (transforms, rigids)), prints)| {
                let blocks = (entities.runs(BLOCK).zip(colliders.chunks(BLOCK)))
                    .zip(transforms.chunks_mut(BLOCK).zip(rigids.chunks_mut(BLOCK)));
                for (((entities, colliders), (transforms, rigids)), print) in blocks.zip(prints) {
                    let mut slots = [NONE; BLOCK];
                    let slots = &mut slots[..colliders.len()];
                    let slot_of = slot_of.reader();
                    slots
                        .iter_mut()
                        .zip(entities.ids())
                        .for_each(|(slot, &id)| *slot = slot_of(id));
                    let due = find_members(slots, awake) | find_members(slots, unwritten);
                    // SAFETY: only one id has this slot, and only one row has that id.
                    let mirror = |slot: u32| unsafe { mirrors.get(slot as usize) };
                    for row in set_bits(due) {
                        // Slots mostly follow the order of the rows.
                        let slot = slots[row];
                        prefetch(state.as_ptr().wrapping_add(slot as usize + BLOCK / 2), 2);
                        prefetch(mirrors.address(slot as usize + BLOCK / 2), 1);
                        copy(
                            &state[slot as usize],
                            mirror(slot),
                            (&mut transforms[row], &mut rigids[row]),
                        );
                    }

                    if *print == UNKNOWN {
                        // One that has been set aside must be looked at again.
                        if !printed || slots.contains(&NONE) {
                            continue;
                        }
                        slots
                            .iter()
                            .zip(colliders)
                            .for_each(|(&slot, collider)| share(mirror(slot), collider));
                        print.identity = ledger::identity(tuning.level, entities, colliders);
                    } else if due == 0 {
                        continue;
                    }
                    print.state = ledger::state(tuning.level, transforms, rigids);
                }
            });
        }
        self.unwritten.clear();
    }
}
