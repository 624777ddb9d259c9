//! Copies the results of a step into the user's components.

#![allow(unsafe_code)]

use hecs::{Entity, World};
use limpet2d_collision::prefetch;
use limpet2d_core::internal::Internal;
use limpet2d_core::{BodyKind, Collider, RigidBody, Transform};

use super::{Bodies, Body, BodyScratch, Mirror};
use crate::parallel::{Crew, Shared, grain_for};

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

impl Bodies {
    pub fn write(&mut self, crew: &Crew, world: &mut World, scratch: &mut BodyScratch) {
        let Self { state, mirrors, awake, unwritten, slot_of, count, .. } = self;
        // Looking a few bodies up is quicker than walking past all the others.
        if (awake.len() + unwritten.len()) * 16 < *count {
            for &slot in awake.members().iter().chain(unwritten.members()) {
                let mirror = &mut mirrors[slot as usize];
                let found = mirror
                    .entity
                    .map(|entity| world.query_one_mut::<(&mut Transform, &mut RigidBody)>(entity));
                if let Some(Ok(components)) = found {
                    copy(&state[slot as usize], mirror, components);
                }
            }
        } else {
            let mirrors = Shared::new(mirrors);
            scratch.slots.clear();
            crew.scan::<(Entity, &mut Transform, &mut RigidBody), _>(
                (world, grain_for(*count)),
                &mut scratch.slots,
                |batch, _| {
                    for (entity, transform, rigid) in batch {
                        let slot = slot_of.get(entity.id());
                        if awake.contains(slot) || unwritten.contains(slot) {
                            // Slots mostly follow the order of the rows.
                            prefetch(state.as_ptr().wrapping_add(slot as usize + 16), 2);
                            prefetch(mirrors.address(slot as usize + 16), 1);
                            // SAFETY: only one id has this slot, and only one entity has that id.
                            let mirror = unsafe { mirrors.get(slot as usize) };
                            if mirror.entity == Some(entity) {
                                copy(&state[slot as usize], mirror, (transform, rigid));
                            }
                        }
                    }
                },
            );
        }
        for index in 0..self.unwritten.len() {
            self.take_print(self.unwritten.members()[index], world);
        }
        self.unwritten.clear();
    }

    /// Lets colliders that were loaded from a file be compared by address again.
    pub fn relink(&mut self, world: &mut World) {
        (0..self.mirrors.len() as u32).for_each(|slot| self.take_print(slot, world));
    }

    /// If a body's components are as its mirror has them, shares its collider and, if it rests,
    /// records their print.
    fn take_print(&mut self, slot: u32, world: &mut World) {
        let (entity, mirror) = (self.entity(slot), &mut self.mirrors[slot as usize]);
        if let Ok((transform, rigid, collider)) =
            world.query_one_mut::<(&Transform, &RigidBody, &Collider)>(entity)
            && mirror.has_place(transform, collider)
            && mirror.has_fields(rigid)
        {
            mirror.collider = Some(collider.clone());
            if !self.awake.contains(slot) && !mirror.sticky {
                self.prints.record(entity, (transform, rigid, collider));
            }
        }
    }
}
