//! Eight lanes of arithmetic, on instructions that are chosen at run time.
//!
//! Only operations that round the same everywhere are used: no fused multiply-add, no approximate
//! reciprocal, and no sum across lanes.

mod boxes;
mod cores;
mod extremes;
pub mod strips;
mod vectors;

pub(crate) use boxes::Frames;
pub use boxes::WideBox;
pub(crate) use cores::{Cores, corners_in};
pub(crate) use extremes::{larger, smaller};
pub use extremes::{max, min};
use fearless_simd::{Level, Simd, f32x4, f32x8, f64x8, prelude::*};
use limpet2d_core::exhaustive::{Exhaustive, SimdLevel};
pub use vectors::{PreciseVec, WideVec, direction, gather_vectors, narrow, scatter_vectors, widen};

/// How many lanes there are, whatever the width of the hardware.
pub const LANES: usize = 8;

/// One number in each lane.
pub type Wide<S> = f32x8<S>;

/// One number of double precision in each lane.
pub type Precise<S> = f64x8<S>;

/// Four numbers that belong together and fill half a register.
pub type Quad = [f32; 4];

/// An array with `$value` for each `$lane`. Unlike `array::from_fn`, it is always compiled in line,
/// and so with the instructions of its surroundings.
#[macro_export]
macro_rules! each_lane {
    (|$lane:ident| $value:expr) => { $crate::each_lane!($lane, $value, 0 1 2 3 4 5 6 7) };
    ($lane:ident, $value:expr, $($number:literal)+) => { [$({ let $lane: usize = $number; $value }),+] };
}

/// One number for each lane, at rest in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(32))]
pub struct Column(pub [f32; LANES]);

impl Column {
    /// Brings it into a register.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Wide<S> {
        Wide::load_array_ref(simd, &self.0)
    }
}

impl<S: Simd> From<Wide<S>> for Column {
    #[inline(always)]
    fn from(wide: Wide<S>) -> Self {
        Self(wide.to_array())
    }
}

/// The instructions to use for a setting, on this processor.
pub fn level_for(setting: limpet2d_core::SimdLevel) -> Level {
    let best = Level::new();
    // SSE4.2 gains too little on SSE2 to be worth compiling; see `.cargo/config.toml`.
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let best = if best.as_avx2().is_some() { best } else { Level::baseline() };
    match setting.exhaustive() {
        SimdLevel::Baseline | SimdLevel::Sse4 => Level::baseline(),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        SimdLevel::Avx2 => best.as_avx2().map_or(best, Level::Avx2),
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        SimdLevel::Avx2 => best,
        SimdLevel::Best => best,
    }
}

/// The usual name of a set of instructions.
pub fn level_name(level: Level) -> &'static str {
    match level {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Sse2(_) => "SSE2",
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Sse4_2(_) => "SSE4.2",
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Avx2(_) => "AVX2",
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Avx512(_) => "AVX-512",
        #[cfg(target_arch = "aarch64")]
        Level::Neon(_) => "NEON",
        #[cfg(target_feature = "simd128")]
        Level::WasmSimd128(_) => "SIMD128",
        _ => "portable",
    }
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    /// The portable shuffles cross the register's halves, which takes three times the instructions.
    #[inline(always)]
    fn transpose_halves_avx2(avx2: Avx2, rows: [[f32; 8]; 4]) -> [[f32; 8]; 4] {
        use std::arch::x86_64::{
            __m256, _mm256_shuffle_ps, _mm256_unpackhi_ps, _mm256_unpacklo_ps,
        };
        let _ = avx2;
        let [a, b, c, d]: [__m256; 4] = bytemuck::cast(rows);
        let (ab_low, ab_high) = (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
        let (cd_low, cd_high) = (_mm256_unpacklo_ps(c, d), _mm256_unpackhi_ps(c, d));
        bytemuck::cast([
            _mm256_shuffle_ps::<0x44>(ab_low, cd_low),
            _mm256_shuffle_ps::<0xEE>(ab_low, cd_low),
            _mm256_shuffle_ps::<0x44>(ab_high, cd_high),
            _mm256_shuffle_ps::<0xEE>(ab_high, cd_high),
        ])
    }
);

#[inline(always)]
fn transpose<S: Simd>([a, b, c, d]: [f32x4<S>; 4]) -> [f32x4<S>; 4] {
    let ((ac_low, ac_high), (bd_low, bd_high)) = (a.interleave(c), b.interleave(d));
    let ((x, y), (z, w)) = (ac_low.interleave(bd_low), ac_high.interleave(bd_high));
    [x, y, z, w]
}

/// Transposes the 4×4 block in the low halves, and the one in the high halves.
#[inline(always)]
fn transpose_halves<S: Simd>(simd: S, [a, b, c, d]: [Wide<S>; 4]) -> [Wide<S>; 4] {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        let [a, b, c, d] = transpose_halves_avx2(avx2, [*a, *b, *c, *d]);
        return [a.simd_into(simd), b.simd_into(simd), c.simd_into(simd), d.simd_into(simd)];
    }
    let (a, b, c, d) = (simd.split_f32x8(a), b.split(), c.split(), d.split());
    let (low, high) = (transpose([a.0, b.0, c.0, d.0]), transpose([a.1, b.1, c.1, d.1]));
    [
        low[0].combine(high[0]),
        low[1].combine(high[1]),
        low[2].combine(high[2]),
        low[3].combine(high[3]),
    ]
}

/// Reads one quad for each lane, and returns their four fields as columns.
#[inline(always)]
pub fn gather<S: Simd>(simd: S, read: impl Fn(usize) -> Quad) -> [Wide<S>; 4] {
    macro_rules! pair {
        ($lane:expr) => {
            f32x4::load_array(simd, read($lane)).combine(f32x4::load_array(simd, read($lane + 4)))
        };
    }
    transpose_halves(simd, [pair!(0), pair!(1), pair!(2), pair!(3)])
}

/// Undoes [`gather`]: writes one quad for each lane.
#[inline(always)]
pub fn scatter<S: Simd>(simd: S, columns: [Wide<S>; 4], mut write: impl FnMut(usize, Quad)) {
    let pairs = transpose_halves(simd, columns);
    for (lane, pair) in pairs.iter().enumerate() {
        let (low, high) = pair.split();
        write(lane, *low);
        write(lane + 4, *high);
    }
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

/// Up to eight of the set bits of a word.
#[derive(Clone, Copy, Debug)]
pub struct BitOctet {
    /// Their positions. Spare lanes repeat the first.
    pub indices: [usize; LANES],
    /// A bit for each lane that is not spare.
    pub used: u64,
    bits: u64,
}

impl BitOctet {
    /// Moves a bit for each lane to that lane's position.
    #[inline(always)]
    pub fn spread(&self, lanes: u64) -> u64 {
        match lanes & self.used {
            0 => 0,
            all if all == self.used => self.bits,
            some => {
                (0..LANES).fold(0, |bits, lane| bits | (some >> lane & 1) << self.indices[lane])
            }
        }
    }
}

/// The set bits, eight at a time.
#[inline(always)]
pub fn octets(mut bits: u64) -> impl Iterator<Item = BitOctet> {
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let (before, first) = (bits, bits & bits.wrapping_neg());
            let mut indices = [0; LANES];
            for index in &mut indices {
                *index = if bits == 0 { first } else { bits }.trailing_zeros() as usize;
                bits &= bits.wrapping_sub(1);
            }
            let used = (1 << (before ^ bits).count_ones()) - 1;
            (before != 0).then_some(BitOctet { indices, used, bits: before ^ bits })
        },
    )
}
