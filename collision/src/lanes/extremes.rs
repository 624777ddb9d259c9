//! The larger and the smaller of two numbers in each lane.
//!
//! Hardware differs over NaN and zeros of either sign. These give the second number unless the first
//! is strictly beyond it, which takes one instruction on x86-64 and in WebAssembly.

use fearless_simd::{Simd, prelude::*};

use super::Precise;

/// Applies one of WebAssembly's instructions to each 128 bits. It favours its first operand.
#[cfg(target_feature = "simd128")]
macro_rules! in_wasm {
    ($instruction:ident, $register:ident, $a:expr, $b:expr) => {{
        use fearless_simd::$register as Register;
        let (simd, width, mut result) = ($a.token(), Register::<S>::LEN, $a);
        let others = $b.as_slice().chunks_exact(width);
        for (part, other) in result.as_mut_slice().chunks_exact_mut(width).zip(others) {
            let (a, b) = (Register::from_slice(simd, part), Register::from_slice(simd, other));
            let chosen: Register<S> =
                std::arch::wasm32::$instruction(b.into(), a.into()).simd_into(simd);
            chosen.store_slice(part);
        }
        result
    }};
}

/// The larger in each lane.
#[inline(always)]
pub fn max<S: Simd, V: SimdFloat<S, Element = f32>>(a: V, b: V) -> V {
    #[cfg(target_feature = "simd128")]
    return in_wasm!(f32x4_pmax, f32x4, a, b);
    #[cfg(not(target_feature = "simd128"))]
    if cfg!(target_arch = "x86_64") { a.max(b) } else { a.simd_gt(b).select(a, b) }
}

/// The smaller in each lane.
#[inline(always)]
pub fn min<S: Simd, V: SimdFloat<S, Element = f32>>(a: V, b: V) -> V {
    #[cfg(target_feature = "simd128")]
    return in_wasm!(f32x4_pmin, f32x4, a, b);
    #[cfg(not(target_feature = "simd128"))]
    if cfg!(target_arch = "x86_64") { a.min(b) } else { a.simd_lt(b).select(a, b) }
}

/// [`max`] in double precision.
#[inline(always)]
pub fn larger<S: Simd>(a: Precise<S>, b: Precise<S>) -> Precise<S> {
    #[cfg(target_feature = "simd128")]
    return in_wasm!(f64x2_pmax, f64x2, a, b);
    #[cfg(not(target_feature = "simd128"))]
    if cfg!(target_arch = "x86_64") { a.max(b) } else { a.simd_gt(b).select(a, b) }
}

/// [`min`] in double precision.
#[inline(always)]
pub fn smaller<S: Simd>(a: Precise<S>, b: Precise<S>) -> Precise<S> {
    #[cfg(target_feature = "simd128")]
    return in_wasm!(f64x2_pmin, f64x2, a, b);
    #[cfg(not(target_feature = "simd128"))]
    if cfg!(target_arch = "x86_64") { a.min(b) } else { a.simd_lt(b).select(a, b) }
}
