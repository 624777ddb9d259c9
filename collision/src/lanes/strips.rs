//! Sixteen lanes for the solver, taken in strips that each fill one of the processor's registers.
//!
//! A constraint is one long chain of dependent operations, so it gains from the widest registers. The number of lanes is
//! fixed all the same, so that the same constraints share a bundle on every machine.

use std::ops::Range;

use fearless_simd::{Simd, f32x4, f32x8, prelude::*};

use super::Quad;
use super::vectors::vectors;
pub use super::{max, min};

/// How many lanes there are, whatever the width of the hardware.
pub const LANES: usize = 16;

/// One number in each lane of a strip: 4, 8 or 16.
pub type Wide<S> = <S as Simd>::f32s;

/// Some neighbouring lanes, with the instructions to use on them.
#[derive(Clone, Copy, Debug)]
pub struct Strip<S> {
    /// The instructions.
    pub simd: S,
    index: usize,
}

impl<S: Simd> Strip<S> {
    /// How many lanes it has.
    pub const WIDTH: usize = Wide::<S>::LEN;

    /// Those that hold the first `count` lanes, and at least one.
    #[inline(always)]
    pub fn covering(simd: S, count: usize) -> impl Iterator<Item = Self> {
        let strips = count.div_ceil(Self::WIDTH).clamp(1, LANES / Self::WIDTH);
        (0..strips).map(move |index| Self { simd, index })
    }

    /// Its lanes.
    #[inline(always)]
    pub fn lanes(self) -> Range<usize> {
        let first = self.index * Self::WIDTH % LANES;
        first..first + Self::WIDTH
    }

    /// Puts each of `values` in its lanes of one of `columns`.
    #[inline(always)]
    pub fn store<const N: usize>(self, columns: &mut [Column; N], values: [Wide<S>; N]) {
        for (column, value) in columns.iter_mut().zip(values) {
            column.store(self, value);
        }
    }

    /// `value` in each lane.
    #[inline(always)]
    pub fn splat(self, value: f32) -> Wide<S> {
        Wide::<S>::splat(self.simd, value)
    }

    /// Whether `mask` is set in any of its lanes that is among the first `count`.
    #[inline(always)]
    pub fn any_within(self, mask: S::mask32s, count: usize) -> bool {
        (mask.to_bitmask() << self.lanes().start) & ((1 << count) - 1) != 0
    }
}

/// One number for each lane, at rest in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(64))]
pub struct Column(pub [f32; LANES]);

impl Column {
    /// Brings a strip of it into a register.
    #[inline(always)]
    pub fn load<S: Simd>(&self, strip: Strip<S>) -> Wide<S> {
        Wide::<S>::from_slice(strip.simd, &self.0[strip.lanes()])
    }

    /// Replaces a strip of it.
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, strip: Strip<S>, value: Wide<S>) {
        value.store_slice(&mut self.0[strip.lanes()]);
    }
}

vectors! {
    /// One vector in each lane of a strip.
    WideVec of Wide
}

impl<S: Simd> WideVec<S> {
    /// Brings a strip of two columns into registers.
    #[inline(always)]
    pub fn load(strip: Strip<S>, [x, y]: &[Column; 2]) -> Self {
        Self::new(x.load(strip), y.load(strip))
    }

    /// Puts it in a strip of two columns.
    #[inline(always)]
    pub fn store(self, strip: Strip<S>, columns: &mut [Column; 2]) {
        strip.store(columns, [self.x, self.y]);
    }
}

/// The same numbers as another type of that width.
#[inline(always)]
fn retype<S: Simd, T: Simd, V: SimdBase<T, Element = f32>>(
    simd: T,
    value: impl SimdBase<S, Element = f32>,
) -> V {
    V::from_slice(simd, value.as_slice())
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn transpose_avx512(
        avx512: Avx512,
        rows: [Wide<fearless_simd::Avx512>; 4],
    ) -> [Wide<fearless_simd::Avx512>; 4] {
        use std::arch::x86_64::{_mm512_shuffle_ps, _mm512_unpackhi_ps, _mm512_unpacklo_ps};
        let [a, b, c, d] = [rows[0].into(), rows[1].into(), rows[2].into(), rows[3].into()];
        let (ab_low, ab_high) = (_mm512_unpacklo_ps(a, b), _mm512_unpackhi_ps(a, b));
        let (cd_low, cd_high) = (_mm512_unpacklo_ps(c, d), _mm512_unpackhi_ps(c, d));
        [
            _mm512_shuffle_ps::<0x44>(ab_low, cd_low).simd_into(avx512),
            _mm512_shuffle_ps::<0xEE>(ab_low, cd_low).simd_into(avx512),
            _mm512_shuffle_ps::<0x44>(ab_high, cd_high).simd_into(avx512),
            _mm512_shuffle_ps::<0xEE>(ab_high, cd_high).simd_into(avx512),
        ]
    }
);

/// [`retype`] for four.
#[inline(always)]
fn retype_all<S: Simd, T: Simd, V: SimdBase<T, Element = f32>>(
    simd: T,
    [a, b, c, d]: [impl SimdBase<S, Element = f32>; 4],
) -> [V; 4] {
    [retype(simd, a), retype(simd, b), retype(simd, c), retype(simd, d)]
}

/// Transposes the 4×4 block in each four lanes.
#[inline(always)]
pub fn transpose<S: Simd>(simd: S, rows: [Wide<S>; 4]) -> [Wide<S>; 4] {
    #[cfg(target_arch = "x86_64")]
    if const { Strip::<S>::WIDTH == 16 }
        && let Some(avx512) = simd.level().as_avx512()
    {
        return retype_all(simd, transpose_avx512(avx512, retype_all(avx512, rows)));
    }
    if const { Strip::<S>::WIDTH == 8 } {
        retype_all(simd, super::transpose_halves(simd, retype_all(simd, rows)))
    } else {
        retype_all(simd, super::transpose::<S>(retype_all(simd, rows)))
    }
}

/// The quads of every fourth lane from `lane` on, side by side.
#[inline(always)]
fn side_by_side<S: Simd>(simd: S, lane: usize, read: &impl Fn(usize) -> Quad) -> Wide<S> {
    let first = f32x4::load_array(simd, read(lane));
    if const { Strip::<S>::WIDTH == 4 } {
        return retype(simd, first);
    }
    let low: f32x8<S> = first.combine(f32x4::load_array(simd, read(lane + 4)));
    if const { Strip::<S>::WIDTH == 8 } {
        return retype(simd, low);
    }
    let third = f32x4::load_array(simd, read(lane + 8));
    retype(simd, low.combine(third.combine(f32x4::load_array(simd, read(lane + 12)))))
}

/// Reads one quad for each lane of a strip, and returns their four fields as columns.
#[inline(always)]
pub fn gather<S: Simd>(strip: Strip<S>, read: impl Fn(usize) -> Quad) -> [Wide<S>; 4] {
    let (simd, first) = (strip.simd, strip.lanes().start);
    let rows = [
        side_by_side(simd, first, &read),
        side_by_side(simd, first + 1, &read),
        side_by_side(simd, first + 2, &read),
        side_by_side(simd, first + 3, &read),
    ];
    transpose(simd, rows)
}

/// Undoes [`gather`]: writes one quad for each lane.
#[inline(always)]
pub fn scatter<S: Simd>(
    strip: Strip<S>,
    columns: [Wide<S>; 4],
    mut write: impl FnMut(usize, Quad),
) {
    for (lane, row) in strip.lanes().zip(&transpose(strip.simd, columns)) {
        for (block, &quad) in row.as_slice().as_chunks::<4>().0.iter().enumerate() {
            write(lane + 4 * block, quad);
        }
    }
}
