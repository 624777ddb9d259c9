//! Copies the results of a step into the user's components.

use hecs::{Entity, World};
use limpet2d_core::internal::Internal;
use limpet2d_core::{BodyKind, Collider, RigidBody, Transform};

use super::{Bodies, BodyScratch};
use crate::parallel::Crew;

impl Bodies {
    pub fn write(&mut self, crew: &Crew, world: &mut World, scratch: &mut BodyScratch) {
        let state = &self.state;
        for set in [&self.awake, &self.unwritten] {
            scratch.slots.clear();
            crew.members_into(
                (set, 0),
                &mut self.mirrors,
                &mut scratch.slots,
                |mirrors, _| for (slot, mirror) in mirrors { let body = &state[slot as usize];
                    if body.kind != BodyKind::Static {
                        (mirror.transform, mirror.velocity, mirror.spin) =
                            (body.transform(), body.velocity, body.spin);
                    }
                },
            );
        }

        let write = |slot: u32, transform: &mut Transform, rigid: &mut RigidBody| {
            let (body, mirror) = (&self.state[slot as usize], &self.mirrors[slot as usize]);
            (*transform, rigid.velocity, rigid.spin) =
                (mirror.transform, mirror.velocity, mirror.spin);
            let state = rigid.state_mut();
            state.asleep = !body.awake;
            state.mass = if body.inv_mass > 0.0 { 1.0 / body.inv_mass } else { 0.0 };
        };
        let is_due = |slot: u32| self.awake.contains(slot) || self.unwritten.contains(slot);
        // Looking a few bodies up is quicker than walking past all the others.
        if (self.awake.len() + self.unwritten.len()) * 16 < self.count {
            for &slot in self.awake.members().iter().chain(self.unwritten.members()) {
                if let Ok((transform, rigid)) =
                    world.query_one_mut::<(&mut Transform, &mut RigidBody)>(self.entity(slot))
                {
                    write(slot, transform, rigid);
                }
            }
        } else {
            scratch.slots.clear();
            crew.scan::<(Entity, &mut Transform, &mut RigidBody), _>(
                (world, 1024),
                &mut scratch.slots,
                |batch, _| {
                    for (entity, transform, rigid) in batch {
                        let slot = self.slot_of.get(entity.id());
                        if is_due(slot) && self.holds(slot, entity) {
                            write(slot, transform, rigid);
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
