//! Sixteen outlines in two cache lines, and the test of another against them.
//!
//! An outline is an octagon: a byte for each of eight directions, counted from a cell's middle. A
//! box keeps how far it starts along each, and a line how far it reaches, so that they are apart if
//! any byte of the box is the greater. Both are rounded down, which keeps that order. They are kept
//! inverted, which lets the test subtract the boxes straight from memory.

use fearless_simd::{Simd, i32x8, prelude::*, u8x64, u32x8, u32x16};
use glam::Vec2;

use crate::lanes::{Wide, WideVec, max, min};
use crate::{Obb, each_lane};

/// How many boxes a bucket holds.
pub const PLACES: usize = 16;
/// The byte of a cell's middle, and how far from that a line's may be.
pub const MIDDLE: f32 = 128.0;
pub const RANGE: f32 = 126.0;

/// Four directions, and their opposites.
pub type Outline = [u32; 2];

/// That of a box that every line touches.
pub const EVERYWHERE: Outline = [u32::MAX; 2];

#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub struct Bucket {
    /// The first words of the outlines, and the second.
    outlines: [[u32; PLACES]; 2],
    pub ids: [u32; PLACES],
}

/// How far `vector` goes in each direction. The diagonals are short, so that they share the range.
#[inline(always)]
pub fn project<S: Simd>(simd: S, vector: Vec2) -> Wide<S> {
    Wide::load_array(simd, [1.0, 0.0, 0.5, 0.5, -1.0, 0.0, -0.5, -0.5]) * vector.x
        + Wide::load_array(simd, [0.0, 1.0, 0.5, -0.5, 0.0, -1.0, -0.5, 0.5]) * vector.y
}

/// Where a box starts in each direction, seen from `origin`.
#[inline(always)]
pub fn starts<S: Simd>(simd: S, obb: &Obb, origin: Vec2) -> Wide<S> {
    project(simd, obb.center - origin)
        - project(simd, obb.axis).abs() * obb.half.x
        - project(simd, obb.axis.perp()).abs() * obb.half.y
}

/// The outline of a box, from its [`starts`] in the units of a byte.
#[inline(always)]
pub fn outline_box<S: Simd>(starts: Wide<S>) -> Outline {
    let (least, most) = (Wide::splat(starts.simd, 0.0), Wide::splat(starts.simd, 255.0));
    let bytes: i32x8<S> = min(max(starts + MIDDLE, least), most).to_int();
    let bytes = !u64::from_le_bytes(each_lane!(|lane| bytes[lane] as u8));
    [bytes as u32, (bytes >> 32) as u32]
}

/// The outlines of eight lines, from numbers in the units of a byte.
#[inline(always)]
pub fn outline_lines<S: Simd>(
    middle: WideVec<S>,
    half: WideVec<S>,
    margin: Wide<S>,
) -> [u32x8<S>; 2] {
    let (straight, slanted) = (margin + MIDDLE, margin * 0.71 + MIDDLE);
    let (middle_slant, half_slant) = (diagonals(middle), diagonals(half));
    let reach = [
        half.x.abs() + straight,
        half.y.abs() + straight,
        half_slant.x.abs() + slanted,
        half_slant.y.abs() + slanted,
    ];
    let [a, b, c, d] = [middle.x, middle.y, middle_slant.x, middle_slant.y];
    let forwards = word([reach[0] + a, reach[1] + b, reach[2] + c, reach[3] + d]);
    let backwards = word([reach[0] - a, reach[1] - b, reach[2] - c, reach[3] - d]);
    [!forwards, !backwards]
}

#[inline(always)]
fn diagonals<S: Simd>(vector: WideVec<S>) -> WideVec<S> {
    WideVec::new((vector.x + vector.y) * 0.5, (vector.x - vector.y) * 0.5)
}

#[inline(always)]
fn word<S: Simd>([a, b, c, d]: [Wide<S>; 4]) -> u32x8<S> {
    let [a, b, c, d]: [i32x8<S>; 4] = [a.to_int(), b.to_int(), c.to_int(), d.to_int()];
    (a | b << 8 | c << 16 | d << 24).bitcast()
}

impl Bucket {
    /// Its boxes start beyond any line's reach.
    pub const EMPTY: Self = Self { outlines: [[0; PLACES]; 2], ids: [0; PLACES] };

    #[inline(always)]
    pub fn set(&mut self, place: usize, id: u32, outline: Outline) {
        [self.outlines[0][place], self.outlines[1][place]] = outline;
        self.ids[place] = id;
    }

    /// A bit for each box that no direction separates from the line.
    #[inline(always)]
    pub fn test<S: Simd>(&self, simd: S, line: Outline) -> u16 {
        let beyond =
            excess(simd, line[0], &self.outlines[0]) | excess(simd, line[1], &self.outlines[1]);
        find(beyond, 0)
    }
}

/// How far each byte of `word` is above the same one of each of `words`.
#[inline(always)]
fn excess<S: Simd>(simd: S, word: u32, words: &[u32; PLACES]) -> u32x16<S> {
    let word: u8x64<S> = u32x16::splat(simd, word).bitcast();
    word.saturating_sub(u32x16::load_array_ref(simd, words).bitcast::<u8x64<S>>()).bitcast()
}

/// A bit for each of the `words` that is `wanted`.
#[inline(always)]
pub fn find<S: Simd>(words: u32x16<S>, wanted: u32) -> u16 {
    #[cfg(target_arch = "x86_64")]
    if words.simd.level().as_avx512().is_some() {
        return words.simd_eq(wanted).to_bitmask() as u16;
    }
    // On narrower registers the whole mask compiles to three times the instructions.
    let (low, high) = words.split();
    (low.simd_eq(wanted).to_bitmask() | high.simd_eq(wanted).to_bitmask() << 8) as u16
}
