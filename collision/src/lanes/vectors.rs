//! A vector in each lane.

use fearless_simd::{Simd, f64x2, prelude::*};
use glam::{DVec2, Vec2};

use super::{Column, LANES, Precise, Wide, gather, max, min, scatter};
use crate::each_lane;

macro_rules! vectors {
    ($(#[$doc:meta])* $name:ident of $number:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name<S: Simd> {
            /// The x components.
            pub x: $number<S>,
            /// The y components.
            pub y: $number<S>,
        }

        impl<S: Simd> $name<S> {
            /// From its components.
            #[inline(always)]
            pub fn new(x: $number<S>, y: $number<S>) -> Self {
                Self { x, y }
            }

            /// The dot product.
            #[inline(always)]
            pub fn dot(self, other: Self) -> $number<S> {
                self.x * other.x + self.y * other.y
            }

            /// The cross product.
            #[inline(always)]
            pub fn cross(self, other: Self) -> $number<S> {
                self.x * other.y - self.y * other.x
            }

            /// Turned a quarter counter-clockwise.
            #[inline(always)]
            #[must_use]
            pub fn perp(self) -> Self {
                Self::new(-self.y, self.x)
            }

            /// `other`, turned by this unit vector.
            #[inline(always)]
            #[must_use]
            pub fn rotate(self, other: Self) -> Self {
                Self::new(self.x * other.x - self.y * other.y, self.y * other.x + self.x * other.y)
            }

            /// `other`, turned back by this unit vector.
            #[inline(always)]
            #[must_use]
            pub fn unrotate(self, other: Self) -> Self {
                Self::new(self.dot(other), self.cross(other))
            }

            /// Each component without its sign.
            #[inline(always)]
            #[must_use]
            pub fn abs(self) -> Self {
                Self::new(self.x.abs(), self.y.abs())
            }

            /// The sum of the components' sizes, which is no less than the length.
            #[inline(always)]
            pub fn taxicab(self) -> $number<S> {
                self.x.abs() + self.y.abs()
            }

            /// This in the lanes where `mask` is set, and `other` in the rest.
            #[inline(always)]
            #[must_use]
            pub fn when(self, mask: <$number<S> as SimdBase<S>>::Mask, other: Self) -> Self {
                Self::new(mask.select(self.x, other.x), mask.select(self.y, other.y))
            }
        }

        impl<S: Simd> std::ops::Add for $name<S> {
            type Output = Self;

            #[inline(always)]
            fn add(self, other: Self) -> Self {
                Self::new(self.x + other.x, self.y + other.y)
            }
        }

        impl<S: Simd> std::ops::Sub for $name<S> {
            type Output = Self;

            #[inline(always)]
            fn sub(self, other: Self) -> Self {
                Self::new(self.x - other.x, self.y - other.y)
            }
        }

        impl<S: Simd> std::ops::Neg for $name<S> {
            type Output = Self;

            #[inline(always)]
            fn neg(self) -> Self {
                Self::new(-self.x, -self.y)
            }
        }

        impl<S: Simd> std::ops::Mul<$number<S>> for $name<S> {
            type Output = Self;

            #[inline(always)]
            fn mul(self, factor: $number<S>) -> Self {
                Self::new(self.x * factor, self.y * factor)
            }
        }
    };
}

pub(super) use vectors;

vectors! {
    /// One vector in each lane.
    WideVec of Wide
}

vectors! {
    /// One vector of double precision in each lane.
    PreciseVec of Precise
}

impl<S: Simd> WideVec<S> {
    /// The same vector in each lane.
    #[inline(always)]
    pub fn splat(simd: S, vector: Vec2) -> Self {
        Self::new(Wide::splat(simd, vector.x), Wide::splat(simd, vector.y))
    }

    /// Reads one vector for each lane.
    #[inline(always)]
    pub fn gather(simd: S, read: impl Fn(usize) -> Vec2) -> Self {
        let words: [f64; LANES] = each_lane!(|lane| bytemuck::cast(read(lane).to_array()));
        let (low, high) = Precise::load_array(simd, words).split();
        let (x, y) = low.bitcast::<Wide<S>>().deinterleave(high.bitcast::<Wide<S>>());
        Self::new(x, y)
    }

    /// Brings two columns into registers.
    #[inline(always)]
    pub fn load(simd: S, [x, y]: &[Column; 2]) -> Self {
        Self::new(x.load(simd), y.load(simd))
    }

    /// As two columns.
    #[inline(always)]
    pub fn store(self) -> [Column; 2] {
        [self.x.into(), self.y.into()]
    }

    /// The larger of each component.
    #[inline(always)]
    #[must_use]
    pub fn max(self, other: Self) -> Self {
        Self::new(max(self.x, other.x), max(self.y, other.y))
    }

    /// The smaller of each component.
    #[inline(always)]
    #[must_use]
    pub fn min(self, other: Self) -> Self {
        Self::new(min(self.x, other.x), min(self.y, other.y))
    }

    /// In double precision.
    #[inline(always)]
    pub fn widen(self) -> PreciseVec<S> {
        PreciseVec::new(widen(self.x), widen(self.y))
    }
}

impl<S: Simd> PreciseVec<S> {
    /// Reads one vector for each lane.
    #[inline(always)]
    pub fn gather(simd: S, read: impl Fn(usize) -> DVec2) -> Self {
        let [a, b, c, d, e, f, g, h] =
            each_lane!(|lane| f64x2::load_array(simd, read(lane).into()));
        let (low, high) = (a.combine(b).combine(c.combine(d)), e.combine(f).combine(g.combine(h)));
        let (x, y) = low.deinterleave(high);
        Self::new(x, y)
    }

    /// Undoes [`gather`](Self::gather).
    #[inline(always)]
    pub fn scatter(self, mut write: impl FnMut(usize, DVec2)) {
        let (low, high) = self.x.interleave(self.y);
        let vectors: [[f64; 2]; LANES] = bytemuck::cast([*low, *high]);
        each_lane!(|lane| write(lane, vectors[lane].into()));
    }

    /// Rounded to single precision.
    #[inline(always)]
    pub fn narrow(self) -> WideVec<S> {
        WideVec::new(narrow(self.x), narrow(self.y))
    }
}

/// In double precision.
#[inline(always)]
pub fn widen<S: Simd>(wide: Wide<S>) -> Precise<S> {
    let (low, high) = wide.simd.widen_f32x8(wide);
    low.combine(high)
}

/// Rounded to single precision.
#[inline(always)]
pub fn narrow<S: Simd>(precise: Precise<S>) -> Wide<S> {
    let (low, high) = precise.split();
    precise.simd.narrow_f64x4(low, high)
}

/// Reads two vectors for each lane.
#[inline(always)]
pub fn gather_vectors<S: Simd>(simd: S, read: impl Fn(usize) -> [Vec2; 2]) -> [WideVec<S>; 2] {
    let [ax, ay, bx, by] = gather(
        simd,
        #[inline(always)]
        |lane| {
            let [a, b] = read(lane);
            [a.x, a.y, b.x, b.y]
        },
    );
    [WideVec::new(ax, ay), WideVec::new(bx, by)]
}

/// Undoes [`gather_vectors`].
#[inline(always)]
pub fn scatter_vectors<S: Simd>(
    simd: S,
    [a, b]: [WideVec<S>; 2],
    mut write: impl FnMut(usize, [Vec2; 2]),
) {
    scatter(
        simd,
        [a.x, a.y, b.x, b.y],
        #[inline(always)]
        |lane, [ax, ay, bx, by]| write(lane, [Vec2::new(ax, ay), Vec2::new(bx, by)]),
    );
}

/// `math::direction`, for angles between -π and π.
#[inline(always)]
pub fn direction<S: Simd>(angle: Wide<S>) -> WideVec<S> {
    let quarter = widen(angle) * 0.25;
    let x2 = quarter * quarter;
    let x4 = x2 * x2;
    let cos = (x2 * -0.5 + 1.0)
        + x4 * ((x2 * (-1.0 / 720.0) + 1.0 / 24.0)
            + x4 * (x2 * (-1.0 / 3628800.0) + 1.0 / 40320.0));
    let sin = (x2 * (-1.0 / 6.0) + 1.0)
        + x4 * ((x2 * (-1.0 / 5040.0) + 1.0 / 120.0) + x4 * (1.0 / 362880.0));
    let turn = PreciseVec::new(cos, sin * quarter);
    let half = turn.rotate(turn);
    half.rotate(half).narrow()
}
