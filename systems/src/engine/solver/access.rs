//! The way that lanes read and write the rows of their bodies.

#![allow(unsafe_code)]

use fearless_simd::Simd;
use limpet2d_collision::lanes::Quad;
use limpet2d_collision::lanes::strips::{self, Column, LANES, Strip, Wide, WideVec};

use super::colouring::{Lanes, Offset};
use super::rows::{Constants, Rows};
use crate::exec::Shared;

impl Rows {
    /// # Safety
    /// Every row named by the `Lanes` that the access is used with must exist, and no two threads
    /// may use the same row at once.
    pub unsafe fn access(&mut self) -> Access<'_> {
        Access {
            velocity: Shared::new(&mut self.velocity),
            pose: &self.pose,
            constants: &self.constants,
        }
    }
}

/// Lets bundles read and write their own rows.
#[derive(Clone, Copy)]
pub struct Access<'a> {
    velocity: Shared<'a, Quad>,
    pose: &'a [Quad],
    constants: &'a [Constants],
}

impl Access<'_> {
    #[inline(always)]
    fn side<S: Simd>(
        self,
        strip: Strip<S>,
        rows: &[Offset; LANES],
        inverse: &[Column; 2],
    ) -> Side<S> {
        // SAFETY: promised when this access was made.
        let [x, y, spin, turn] =
            strips::gather(strip, |lane| unsafe { *self.velocity.at_bytes(rows[lane].bytes()) });
        Side {
            velocity: WideVec::new(x, y),
            spin,
            turn,
            inv_mass: inverse[0].load(strip),
            inv_inertia: inverse[1].load(strip),
        }
    }

    #[inline(always)]
    pub fn gather<S: Simd>(self, strip: Strip<S>, lanes: &Lanes, masses: &Masses) -> BodyPair<S> {
        BodyPair {
            a: if lanes.grounded {
                BodyPair::at_rest(strip, masses).a
            } else {
                self.side(strip, &lanes.rows[0], &masses[0])
            },
            b: self.side(strip, &lanes.rows[1], &masses[1]),
        }
    }

    #[inline(always)]
    pub fn scatter<S: Simd>(self, strip: Strip<S>, lanes: &Lanes, pair: &BodyPair<S>) {
        if !lanes.grounded {
            self.scatter_side(strip, &lanes.rows[0], &pair.a);
        }
        self.scatter_side(strip, &lanes.rows[1], &pair.b);
    }

    #[inline(always)]
    fn scatter_side<S: Simd>(self, strip: Strip<S>, rows: &[Offset; LANES], side: &Side<S>) {
        strips::scatter(
            strip,
            [side.velocity.x, side.velocity.y, side.spin, side.turn],
            |lane, quad| {
                // SAFETY: promised when this access was made.
                unsafe { *self.velocity.at_bytes(rows[lane].bytes()) = quad };
            },
        );
    }

    /// How far one side's bodies have moved in this step, and their turn as unit vectors.
    #[inline(always)]
    pub fn poses<S: Simd>(
        self,
        strip: Strip<S>,
        rows: &[Offset; LANES],
    ) -> (WideVec<S>, WideVec<S>) {
        // SAFETY: the rows exist, as promised when this access was made.
        let [x, y, cos, sin] = strips::gather(strip, |lane| unsafe {
            *self.pose.as_ptr().byte_add(rows[lane].bytes())
        });
        (WideVec::new(x, y), WideVec::new(cos, sin))
    }

    #[inline(always)]
    pub fn load_masses<S: Simd>(self, strip: Strip<S>, lanes: &Lanes, [a, b]: &mut Masses) {
        let [ma, ia, mb, ib] = strips::gather(
            strip,
            #[inline(always)]
            |lane| {
                let inverse = |side: usize| self.constants[lanes.rows[side][lane].row()].inverse;
                bytemuck::cast([inverse(0), inverse(1)])
            },
        );
        strip.store(a, [ma, ia]);
        strip.store(b, [mb, ib]);
    }
}

/// For each side, the inverse mass and the inverse inertia.
pub type Masses = [[Column; 2]; 2];

/// One body in each lane.
#[derive(Clone, Copy)]
pub struct Side<S: Simd> {
    pub velocity: WideVec<S>,
    pub spin: Wide<S>,
    pub turn: Wide<S>,
    pub inv_mass: Wide<S>,
    pub inv_inertia: Wide<S>,
}

/// The two bodies of a constraint in each lane.
#[derive(Clone, Copy)]
pub struct BodyPair<S: Simd> {
    pub a: Side<S>,
    pub b: Side<S>,
}

/// One direction that a constraint acts in, with its lever on each body.
#[derive(Clone, Copy)]
pub struct Axis<S: Simd> {
    pub direction: WideVec<S>,
    pub levers: [Wide<S>; 2],
}

impl<S: Simd> BodyPair<S> {
    #[inline(always)]
    pub fn at_rest(strip: Strip<S>, [a, b]: &Masses) -> Self {
        let zero = strip.splat(0.0);
        let (velocity, spin, turn) = (WideVec::new(zero, zero), zero, zero);
        let a = Side {
            velocity,
            spin,
            turn,
            inv_mass: a[0].load(strip),
            inv_inertia: a[1].load(strip),
        };
        Self { a, b: Side { inv_mass: b[0].load(strip), inv_inertia: b[1].load(strip), ..a } }
    }

    /// How fast the bodies part along an axis.
    #[inline(always)]
    pub fn speed(&self, axis: Axis<S>) -> Wide<S> {
        axis.direction.dot(self.b.velocity - self.a.velocity)
            + (axis.levers[1] * self.b.spin - axis.levers[0] * self.a.spin)
    }

    /// The speed along `second` that a unit impulse along `first` gives.
    #[inline(always)]
    pub fn response(&self, first: Axis<S>, second: Axis<S>) -> Wide<S> {
        first.direction.dot(second.direction) * (self.a.inv_mass + self.b.inv_mass)
            + first.levers[0] * second.levers[0] * self.a.inv_inertia
            + first.levers[1] * second.levers[1] * self.b.inv_inertia
    }

    /// Gives `impulse` to the second body and its opposite to the first, with these moments.
    #[inline(always)]
    pub fn exchange(&mut self, impulse: WideVec<S>, moments: [Wide<S>; 2]) {
        self.a.velocity = self.a.velocity - impulse * self.a.inv_mass;
        self.b.velocity = self.b.velocity + impulse * self.b.inv_mass;
        self.a.spin -= moments[0] * self.a.inv_inertia;
        self.b.spin += moments[1] * self.b.inv_inertia;
    }

    #[inline(always)]
    pub fn push(&mut self, axis: Axis<S>, impulse: Wide<S>) {
        self.exchange(
            axis.direction * impulse,
            [axis.levers[0] * impulse, axis.levers[1] * impulse],
        );
    }
}
