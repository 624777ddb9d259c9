//! Fingerprints of the components of resting bodies.
//!
//! Spotting a user's writes means reading every body in every step, and for a large level the time
//! is that of moving the memory. A print is an eighth of a mirror. It has 64 bits, so the chance
//! that a write leaves it the same is negligible.

use glam::Vec2;
use hecs::Entity;
use limpet2d_core::internal::Internal;
use limpet2d_core::{Collider, RigidBody, Transform};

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
    let pair = |a: f32, b: u32| u64::from(a.to_bits()) | u64::from(b) << 32;
    let vector = |value: Vec2| pair(value.x, value.y.to_bits());
    let flags = rigid.kind as u32 | u32::from(rigid.lock_rotation) << 8;
    let words = [
        [vector(transform.position), pair(transform.angle, rigid.team)],
        [vector(rigid.velocity), pair(rigid.spin, rigid.linear_damping.to_bits())],
        [pair(rigid.angular_damping, rigid.gravity_scale.to_bits()), u64::from(flags)],
        [entity.to_bits().get(), std::sync::Arc::as_ptr(collider.state()).addr() as u64],
    ];
    // Each pair is multiplied out to 128 bits and folded. The masks are digits of π.
    let masks = [
        [0x243F_6A88_85A3_08D3, 0x1319_8A2E_0370_7344],
        [0xA409_3822_299F_31D0, 0x082E_FA98_EC4E_6C89],
        [0x4528_21E6_38D0_1377, 0xBE54_66CF_34E9_0C6C],
        [0xC0AC_29B7_C97C_50DD, 0x3F84_D5B5_B547_0917_u64],
    ];
    words.iter().zip(masks).fold(0, |sum, (words, masks)| {
        let product = u128::from(words[0] ^ masks[0]) * u128::from(words[1] ^ masks[1]);
        sum.wrapping_add(product as u64 ^ (product >> 64) as u64)
    })
}
