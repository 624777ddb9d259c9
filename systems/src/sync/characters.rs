//! Lends the engine the world's characters for a step.

use hecs::Entity;
use limpet2d_core::internal::Internal;
use limpet2d_core::math::direction;
use limpet2d_core::{BodyKind, Character, RigidBody, Transform};

use super::Exchange;
use crate::engine::characters::{Walker, up_of};
use crate::engine::report::blame;

impl Exchange<'_> {
    /// Turns each character's body so that its y axis is up. It comes before the bodies are read.
    pub(super) fn right_characters(&mut self) {
        let (gravity, mut last) = (self.step.tuning.gravity, None);
        for (character, rigid, transform) in
            self.world.query_mut::<(&Character, &RigidBody, &mut Transform)>()
        {
            let Some(up) = up_of(character, gravity * rigid.gravity_scale)
                .filter(|_| rigid.kind == BodyKind::Dynamic)
            else {
                continue;
            };
            // Nearly all have the same.
            let (_, angle) = *last.insert(
                last.filter(|&(known, _)| known == up)
                    .unwrap_or_else(|| (up, libm::atan2f(-up.x, up.y) + 0.0)),
            );
            if transform.angle != angle && direction(transform.angle).perp().distance(up) > 1e-4 {
                transform.angle = angle;
            }
        }
    }

    pub(super) fn read_characters(&mut self) {
        let (bodies, walkers) =
            (&self.step.state.bodies, &mut self.step.scratch.characters.walkers);
        walkers.clear();
        for (entity, character) in self.world.query_mut::<(Entity, &Character)>() {
            let Some(slot) =
                bodies.slot(entity).filter(|&slot| bodies.mirrors[slot as usize].walker)
            else {
                continue;
            };
            // One with a bad value stands as any other would.
            let checked = blame(entity, "Character", character.validate())
                .map_err(|fault| self.step.report.faults.push(fault));
            walkers.push(Walker::new(
                slot,
                if checked.is_ok() { character.clone() } else { Character::default() },
                checked.is_ok(),
            ));
        }
        walkers.sort_unstable_by_key(|walker| walker.slot);
    }

    pub(super) fn write_characters(&mut self) {
        let (bodies, characters) = (&self.step.state.bodies, &self.step.scratch.characters);
        for (entity, character) in self.world.query_mut::<(Entity, &mut Character)>() {
            let walker = bodies
                .slot(entity)
                .and_then(|slot| characters.of(slot))
                .filter(|walker| walker.valid);
            walker
                .into_iter()
                .for_each(|walker| *character.state_mut() = *walker.character.state());
        }
    }
}
