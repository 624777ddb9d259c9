//! Eight boxes in two cache lines, and the test of a line against them.
//!
//! Coordinates are 16-bit shares of a cell's range, from its middle. Boxes are rounded outwards.

use fearless_simd::{Simd, i32x8, prelude::*};
use glam::{Vec2, Vec4};

use crate::lanes::{LANES, Wide};

/// What a share of 1 reads as, once it is in the high half of a word.
pub const SCALE: f32 = 32767.0 * 65536.0;
/// Covers the rounding of a box's numbers, and the low half of a word being read with the high.
const SLOP: f32 = 10.0 / 32767.0;
/// Boxes are clipped to this share of the range. No line of the cell goes so far.
const CLIP: f32 = 0.99;

#[derive(Clone, Copy, Debug)]
#[repr(C, align(128))]
pub struct Packet {
    /// Each holds an x in its high half and a y in its low half.
    axis: [i32; LANES],
    /// Along the box's own axes.
    center: [i32; LANES],
    half: [i32; LANES],
    pub ids: [u32; LANES],
}

/// A line in shares of a cell's range. Its margin is times [`SCALE`].
#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub middle: Vec2,
    pub half: Vec2,
    pub margin: f32,
}

/// Two pairs of shares, as two words.
#[inline(always)]
fn pack(shares: Vec4) -> [i32; 2] {
    // Adding 1.5 × 2²³ leaves the nearest whole number in the low bits.
    let [a, b, c, d] = (shares * 32767.0 + 12_582_912.0).to_array().map(f32::to_bits);
    [a << 16 | b & 0xFFFF, c << 16 | d & 0xFFFF].map(u32::cast_signed)
}

impl Packet {
    /// Its boxes have negative sizes, so that nothing touches them.
    pub const EMPTY: Self = Self {
        axis: [0x7FFF << 16; LANES],
        center: [0; LANES],
        half: [0x8000_8000_u32.cast_signed(); LANES],
        ids: [0; LANES],
    };

    /// A box's axis, as [`set`](Self::set) takes it.
    #[inline(always)]
    pub fn pack_axis(axis: Vec2) -> i32 {
        pack(Vec4::new(axis.x, axis.y, 0.0, 0.0))[0]
    }

    /// Puts a box in a lane, given its lowest and highest corners along its own axes.
    #[inline(always)]
    pub fn set(&mut self, lane: usize, id: u32, axis: i32, corners: Vec4) {
        let corners = corners.max(Vec4::splat(-CLIP)).min(Vec4::splat(CLIP));
        let (low, high) = (
            Vec4::new(corners.x, corners.y, -corners.x, -corners.y),
            Vec4::new(corners.z, corners.w, corners.z, corners.w),
        );
        [self.center[lane], self.half[lane]] =
            pack((low + high) * 0.5 + Vec4::new(0.0, 0.0, SLOP, SLOP));
        (self.axis[lane], self.ids[lane]) = (axis, id);
    }

    /// Puts a box that every line touches in the first lane.
    pub fn set_marker(&mut self, id: u32) {
        self.set(0, id, Self::pack_axis(Vec2::X), Vec4::new(-1.0, -1.0, 1.0, 1.0));
    }

    /// A bit for each box that no axis separates from the line.
    #[inline(always)]
    pub fn test<S: Simd>(&self, simd: S, Line { middle, half, margin }: Line) -> u8 {
        macro_rules! unpack {
            ($words:expr) => {{
                let words = i32x8::load_array_ref(simd, &$words);
                (words.to_float::<Wide<S>>(), (words << 16).to_float::<Wide<S>>())
            }};
        }
        let ((axis_x, axis_y), (x, y), (wide, tall)) =
            (unpack!(self.axis), unpack!(self.center), unpack!(self.half));
        let (x, y) = (
            x - (axis_x * middle.x + axis_y * middle.y),
            y - (axis_x * middle.y - axis_y * middle.x),
        );
        let (run, rise) = (axis_x * half.x + axis_y * half.y, axis_x * half.y - axis_y * half.x);
        let (wide, tall) = (wide + margin, tall + margin);
        let hit = x.abs().simd_le(wide + run.abs())
            & y.abs().simd_le(tall + rise.abs())
            & (x * rise - y * run).abs().simd_le(wide * rise.abs() + tall * run.abs());
        hit.to_bitmask() as u8
    }
}
