//! Asks for memory ahead of its use. Large scenes spend more time waiting for it than computing.

#![allow(unsafe_code)]

/// Starts to load the first `lines` cache lines at `value`, which may be any address.
#[inline(always)]
pub fn prefetch<T>(value: *const T, lines: usize) {
    for line in 0..lines {
        let address = value.cast::<i8>().wrapping_add(64 * line);
        #[cfg(target_arch = "x86_64")]
        #[allow(unused_unsafe)]
        // SAFETY: every x86-64 has this instruction, and it is only a hint, whatever the address.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address);
        }
        _ = address;
    }
}
