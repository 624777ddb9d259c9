//! The larger and the smaller of two numbers in each lane.
//!
//! Hardware differs over NaN and zeros of either sign. These give the second number unless the first
//! is strictly beyond it, which takes one instruction on x86-64 and in WebAssembly.

use fearless_simd::{Simd, prelude::*};

use super::{Precise, Wide};

/// Applies one of WebAssembly's instructions to each 128 bits. It favours its first operand.
#[cfg(target_feature = "simd128")]
macro_rules! in_wasm {
    ($instruction:ident, $a:expr, $b:expr) => {
        std::arch::wasm32::$instruction($b.into(), $a.into()).simd_into($a.simd)
    };
    ($instruction:ident, $a:expr, $b:expr, $half:ident $(, $quarter:ident)?) => {{
        let (a, b) = ($a.split(), $b.split());
        let low: fearless_simd::$half<S> = in_wasm!($instruction, a.0, b.0 $(, $quarter)?);
        let high: fearless_simd::$half<S> = in_wasm!($instruction, a.1, b.1 $(, $quarter)?);
        low.combine(high)
    }};
}

/// The larger in each lane.
#[inline(always)]
pub fn max<S: Simd>(a: Wide<S>, b: Wide<S>) -> Wide<S> {
    #[cfg(target_feature = "simd128")]
    return in_wasm!(f32x4_pmax, a, b, f32x4);
    #[cfg(not(target_feature = "simd128"))]
    if cfg!(target_arch = "x86_64") { a.max(b) } else { a.simd_gt(b).select(a, b) }
}

/// The smaller in each lane.
#[inline(always)]
pub fn min<S: Simd>(a: Wide<S>, b: Wide<S>) -> Wide<S> {
    #[cfg(target_feature = "simd128")]
    return in_wasm!(f32x4_pmin, a, b, f32x4);
    #[cfg(not(target_feature = "simd128"))]
    if cfg!(target_arch = "x86_64") { a.min(b) } else { a.simd_lt(b).select(a, b) }
}

/// [`max`] in double precision.
#[inline(always)]
pub fn larger<S: Simd>(a: Precise<S>, b: Precise<S>) -> Precise<S> {
    #[cfg(target_feature = "simd128")]
    return in_wasm!(f64x2_pmax, a, b, f64x4, f64x2);
    #[cfg(not(target_feature = "simd128"))]
    if cfg!(target_arch = "x86_64") { a.max(b) } else { a.simd_gt(b).select(a, b) }
}

/// [`min`] in double precision.
#[inline(always)]
pub fn smaller<S: Simd>(a: Precise<S>, b: Precise<S>) -> Precise<S> {
    #[cfg(target_feature = "simd128")]
    return in_wasm!(f64x2_pmin, a, b, f64x4, f64x2);
    #[cfg(not(target_feature = "simd128"))]
    if cfg!(target_arch = "x86_64") { a.min(b) } else { a.simd_lt(b).select(a, b) }
}
