//! Asks for memory ahead of its use. Large scenes spend more time waiting for it than computing.

#![allow(unsafe_code)]

/// Starts to load the first `lines` cache lines at `value`, which may be any address.
#[inline(always)]
pub fn prefetch<T>(value: *const T, lines: usize) {
    (0..lines).for_each(|line| hint::<true>(value.cast::<i8>().wrapping_add(64 * line)));
}

/// As [`prefetch`], for what is needed too late to be worth room in the fastest cache.
#[inline(always)]
pub fn prefetch_far<T>(value: *const T, lines: usize) {
    (0..lines).for_each(|line| hint::<false>(value.cast::<i8>().wrapping_add(64 * line)));
}

#[inline(always)]
fn hint<const NEAR: bool>(address: *const i8) {
    #[cfg(target_arch = "x86_64")]
    #[allow(unused_unsafe)]
    // SAFETY: every x86-64 has this instruction, and it is only a hint, whatever the address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _MM_HINT_T1, _mm_prefetch};
        if NEAR {
            _mm_prefetch::<_MM_HINT_T0>(address)
        } else {
            _mm_prefetch::<_MM_HINT_T1>(address)
        }
    }
    _ = address;
}
