//! Fingerprints of the components of resting bodies.
//!
//! Spotting a user's writes means reading every body in every step, and for a large level the time
//! is that of moving the memory. A print is an eighth of a mirror.

use hecs::Entity;
use limpet2d_core::internal::Internal;
use limpet2d_core::{Collider, RigidBody, Transform};

use crate::fingerprint::{self, pair, vector};

/// One for each entity id, or 0 where there is none.
#[derive(Clone, Debug, Default)]
pub struct Prints(Vec<u64>);

impl Prints {
    /// Whether these are the components that were last recorded.
    #[inline]
    pub fn matches(&self, entity: Entity, components: (&Transform, &RigidBody, &Collider)) -> bool {
        self.0
            .get(entity.id() as usize)
            .is_some_and(|&print| print != 0 && print == take(entity, components))
    }

    /// The body's mirror must hold this very collider, so that its address is not used again.
    pub fn record(&mut self, entity: Entity, components: (&Transform, &RigidBody, &Collider)) {
        let id = entity.id() as usize;
        self.0.resize(self.0.len().max(id + 1), 0);
        self.0[id] = take(entity, components);
    }

    pub fn forget(&mut self, entity: Entity) {
        self.0.get_mut(entity.id() as usize).into_iter().for_each(|print| *print = 0);
    }
}

#[inline]
fn take(entity: Entity, (transform, rigid, collider): (&Transform, &RigidBody, &Collider)) -> u64 {
    let flags =
        rigid.kind as u64 | u64::from(rigid.lock_rotation) << 8 | u64::from(rigid.team) << 32;
    fingerprint::take([
        [vector(transform.position), pair(transform.angle, rigid.spin)],
        [vector(rigid.velocity), pair(rigid.linear_damping, rigid.angular_damping)],
        [pair(rigid.gravity_scale, 0.0), flags],
        [entity.to_bits().get(), std::sync::Arc::as_ptr(collider.state()).addr() as u64],
    ])
}
