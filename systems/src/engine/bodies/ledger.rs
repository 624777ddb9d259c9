//! Fingerprints of the bodies' components, a block of rows at a time.
//!
//! Spotting a user's writes means reading every body in every step. A block whose bytes are as the
//! last step left them needs no look at its mirrors.

#![allow(unsafe_code)]

use fearless_simd::{Level, Simd, dispatch, prelude::*, u64x8};
use hecs::{Archetype, World};
use limpet2d_collision::{each_lane, prefetch};
use limpet2d_core::{Collider, Projectile, RigidBody, Transform};

use crate::exec::Entities;

/// Rows to a block.
pub const BLOCK: usize = 64;
/// Of a block's rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Print {
    /// Of the entities and their colliders, which no step writes.
    pub identity: u64,
    /// Of the rest.
    pub state: u64,
}

/// The print of a block that is not known to match its mirrors.
pub const UNKNOWN: Print = Print { identity: 0, state: 0 };

/// For each of the world's archetypes, the print of each block. The mirrors of a block that has one
/// hold its very colliders, so that their addresses are not used again.
#[derive(Clone, Debug, Default)]
pub struct Ledger(Vec<Vec<Print>>);

impl Ledger {
    #[inline]
    pub fn get(&self, archetype: usize, block: usize) -> Print {
        self.0.get(archetype).and_then(|prints| prints.get(block)).map_or(UNKNOWN, |&print| print)
    }

    /// Those of an archetype that now has so many `rows`.
    pub fn prints(&mut self, archetype: usize, rows: u32) -> &mut [Print] {
        self.0.resize(self.0.len().max(archetype + 1), Vec::new());
        self.0[archetype].resize((rows as usize).div_ceil(BLOCK), UNKNOWN);
        &mut self.0[archetype]
    }
}

/// The archetypes that hold bodies, each with its index.
pub fn archetypes(world: &World) -> impl Iterator<Item = (usize, &Archetype)> {
    world.archetypes().enumerate().filter(|(_, archetype)| {
        archetype.satisfies::<(&Transform, &RigidBody, &Collider)>()
            && !archetype.has::<Projectile>()
    })
}

/// A component that has no padding.
trait Packed: Sized {
    fn bytes(items: &[Self]) -> &[u8] {
        // SAFETY: every byte is initialised, as the assertions below show.
        unsafe { std::slice::from_raw_parts(items.as_ptr().cast(), size_of_val(items)) }
    }
}

impl Packed for Transform {}
impl Packed for RigidBody {}
impl Packed for Collider {}

const _: () = assert!(size_of::<Transform>() == 12 && size_of::<Collider>() == size_of::<usize>());
const _: () = assert!(size_of::<RigidBody>() == 40 + size_of::<usize>());

/// The [`Print::identity`] of up to a block of rows.
pub fn identity(level: Level, entities: Entities, colliders: &[Collider]) -> u64 {
    let mut handles = [0; BLOCK];
    for (handle, entity) in handles[..colliders.len()].iter_mut().zip(entities.iter()) {
        *handle = entity.to_bits().get();
    }
    hash(level, [bytemuck::cast_slice(&handles), Packed::bytes(colliders)])
}

/// The [`Print::state`] of up to a block of rows.
pub fn state(level: Level, transforms: &[Transform], rigids: &[RigidBody]) -> u64 {
    hash(level, [Packed::bytes(transforms), Packed::bytes(rigids)])
}

/// It is never 0. Meanwhile, the bytes that follow each column start to load.
fn hash(level: Level, columns: [&[u8]; 2]) -> u64 {
    dispatch!(level, simd => {
        let mut sums = Sums::new(simd);
        for bytes in columns {
            let (stripes, rest) = bytes.as_chunks();
            for stripe in stripes {
                prefetch(stripe.as_ptr().wrapping_add(bytes.len()), 1);
                sums.add(stripe);
            }
            if !rest.is_empty() {
                let mut stripe = [0; 64];
                stripe[..rest.len()].copy_from_slice(rest);
                sums.add(&stripe);
            }
        }
        sums.total()
    })
}

/// The inner loop of XXH3, whose crate chooses its instructions only at compile time. A write goes
/// unseen with a chance of about 2⁻³² at the worst.
struct Sums<S: Simd> {
    sums: u64x8<S>,
    keys: u64x8<S>,
}

const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;

impl<S: Simd> Sums<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let keys = each_lane!(|lane| 0x243F_6A88_85A3_08D3_u64.wrapping_mul(lane as u64 + 1));
        Self { sums: u64x8::splat(simd, 0), keys: u64x8::load_array(simd, keys) }
    }

    #[inline(always)]
    fn add(&mut self, stripe: &[u8; 64]) {
        let words = u64x8::load_array(self.sums.simd, bytemuck::cast(*stripe));
        let keyed = words ^ self.keys;
        self.sums += (keyed & 0xFFFF_FFFF) * (keyed >> 32) + words;
        self.keys += GOLDEN;
    }

    #[inline(always)]
    fn total(&self) -> u64 {
        let mix = |total: u64, &sum: &u64| (total ^ sum).wrapping_mul(GOLDEN).rotate_left(29);
        self.sums.iter().fold(0, mix).max(1)
    }
}
