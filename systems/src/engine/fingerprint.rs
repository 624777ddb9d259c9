//! Fingerprints, which tell whether a component has changed without a copy to compare it with.
//!
//! A print has 64 bits, so the chance that a write leaves it the same is negligible.

use glam::Vec2;
use hecs::Entity;

/// Two 32-bit values as one word.
#[inline(always)]
pub fn pair(a: f32, b: f32) -> u64 {
    u64::from(a.to_bits()) | u64::from(b.to_bits()) << 32
}

#[inline(always)]
pub fn vector(value: Vec2) -> u64 {
    pair(value.x, value.y)
}

#[inline(always)]
pub fn entity(entity: Option<Entity>) -> u64 {
    entity.map_or(0, |entity| entity.to_bits().get())
}

/// Each pair of words is masked, multiplied out to 128 bits and folded.
#[inline(always)]
pub fn take<const N: usize>(words: [[u64; 2]; N]) -> u64 {
    let (mut sum, mut mask) = (0_u64, 0x243F_6A88_85A3_08D3_u64);
    let mut masked = |word: u64| {
        mask = mask.wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29);
        u128::from(word ^ mask)
    };
    for [a, b] in words {
        let (a, b) = (masked(a), masked(b));
        sum = sum.wrapping_add((a * b) as u64 ^ ((a * b) >> 64) as u64);
    }
    sum
}
