//! A batch's bodies while they are being solved, and the way that lanes read and write them.

#![allow(unsafe_code)]

use fearless_simd::{Simd, dispatch, prelude::*};
use glam::{Vec2, Vec4};
use limpet2d_collision::lanes::{self, Column, LANES, Quad, Wide, WideVec, set_bits};
use limpet2d_core::math::direction_f64;

use super::colouring::Lanes;
use super::stage::Pace;
use crate::bodies::Body;
use crate::parallel::{Crew, Shared};

const GRAIN: usize = 512;

#[derive(Default)]
pub struct Rows {
    /// Velocity, spin, and the angle turned in this step.
    pub velocity: Vec<Quad>,
    /// The distance moved in this step, and the cosine and sine of the angle turned.
    pub pose: Vec<Quad>,
    pub constants: Vec<Constants>,
    /// Each velocity row as it was before the constraints of this sub-step.
    unconstrained: Vec<Quad>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Constants {
    /// The inverse mass and the inverse inertia.
    pub inverse: [f32; 2],
    /// What a sub-step adds to the velocity row, and then multiplies it by.
    gain: Quad,
    keep: Quad,
}

/// What becomes of the change that the constraints made to each velocity in the last sub-step.
///
/// A contact's directions hold for the whole step, so where there are only contacts, making that
/// change again is the same as a warm pass over them, for a fraction of the work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Repeat {
    Never,
    Later,
    Now,
}

/// The unit vector at each angle.
#[inline(always)]
fn direction<S: Simd>(angle: Wide<S>) -> WideVec<S> {
    let square = angle * angle;
    let cos = square * (square * (square * (-1.0 / 720.0) + 1.0 / 24.0) - 0.5) + 1.0;
    let sin = square * (square * (square * (-1.0 / 5040.0) + 1.0 / 120.0) - 1.0 / 6.0) + 1.0;
    // The series is good to single precision this far.
    let far = angle.abs().simd_gt(0.35).to_bitmask();
    if far == 0 {
        return WideVec::new(cos, angle * sin);
    }
    let [mut cos, mut sin] = WideVec::new(cos, angle * sin).store();
    for lane in set_bits(far) {
        (cos.0[lane], sin.0[lane]) = direction_f64(angle[lane].into()).as_vec2().into();
    }
    WideVec::load(angle.simd, &[cos, sin])
}

impl Rows {
    /// `count` must be a multiple of the number of lanes.
    pub fn load<'a>(
        &mut self,
        crew: &Crew,
        count: usize,
        h: f32,
        body_at: impl Fn(usize) -> &'a Body + Sync,
    ) {
        self.velocity.resize(count, Quad::default());
        self.pose.resize(count, Quad::default());
        self.constants.resize(count, Constants::default());
        let (velocity, pose) = (Shared::new(&mut self.velocity), Shared::new(&mut self.pose));
        crew.chunks(&mut self.constants, GRAIN, |start, constants| {
            for (row, constants) in (start..).zip(constants) {
                let body = body_at(row);
                let (gain, linear) = (body.acceleration * h, 1.0 / (1.0 + h * body.linear_damping));
                *constants = Constants {
                    inverse: [body.inv_mass, body.inv_inertia],
                    gain: [gain.x, gain.y, body.angular_acceleration * h, 0.0],
                    keep: [linear, linear, 1.0 / (1.0 + h * body.angular_damping), 1.0],
                };
                // SAFETY: only this task has this row.
                unsafe {
                    *velocity.get(row) = [body.velocity.x, body.velocity.y, body.spin, 0.0];
                    *pose.get(row) = [0.0, 0.0, 1.0, 0.0];
                }
            }
        });
    }

    /// Applies a sub-step of gravity, forces and damping.
    pub fn accelerate(&mut self, crew: &Crew, repeat: Repeat) {
        self.unconstrained.resize(self.velocity.len(), Quad::default());
        let before = Shared::new(&mut self.unconstrained);
        crew.chunks(&mut self.velocity, 2 * GRAIN, |start, rows| {
            // SAFETY: only this task has these rows.
            let before = unsafe { before.slice(start..start + rows.len()) };
            for ((row, before), constants) in rows.iter_mut().zip(before).zip(&self.constants[start..]) {
                let old = Vec4::from(*row);
                let mut new = (old + Vec4::from(constants.gain)) * Vec4::from(constants.keep);
                if repeat != Repeat::Never {
                    let pushed = old - Vec4::from(std::mem::replace(before, new.into()));
                    if repeat == Repeat::Now {
                        new += pushed * Vec4::new(1.0, 1.0, 1.0, 0.0);
                    }
                }
                *row = new.into();
            }
        });
    }

    /// Moves each body by a sub-step. Only joints and ropes need the `rotation`.
    pub fn advance(&mut self, crew: &Crew, pace: &Pace, rotation: bool) {
        let (poses, h) = (Shared::new(&mut self.pose), pace.h);
        crew.chunks(&mut self.velocity, 2 * GRAIN, |start, rows| {
            // SAFETY: only this task has these rows.
            let poses = unsafe { poses.slice(start..start + rows.len()) };
            let octets = rows.as_chunks_mut::<LANES>().0.iter_mut().zip(poses.as_chunks_mut::<LANES>().0);
            dispatch!(pace.level, simd => for (rows, poses) in octets {
                let [vx, vy, spin, turn] = lanes::gather(simd, |lane| rows[lane]);
                let [x, y, cos, sin] = lanes::gather(simd, |lane| poses[lane]);
                let turn = turn + spin * h;
                let turned = if rotation { direction(turn) } else { WideVec::new(cos, sin) };
                lanes::scatter(simd, [x + vx * h, y + vy * h, turned.x, turned.y], |lane, pose| poses[lane] = pose);
                rows.iter_mut().zip(*turn).for_each(|(row, turn)| row[3] = turn);
            });
        });
    }

    /// Slows an island that has gained more energy than its forces gave it.
    ///
    /// A rope that pulls a body against an obstacle makes a wedge. That multiplies the speed at
    /// which both are pushed apart, by more than one relaxing pass takes back.
    pub fn cap_energy<'a>(
        &mut self,
        rows: std::ops::Range<usize>,
        h: f32,
        body_at: impl Fn(usize) -> &'a Body,
    ) {
        let (mut allowed, mut found) = (0.0, 0.0);
        for row in rows.clone() {
            let (body, [x, y, spin, turn], [dx, dy, ..]) =
                (body_at(row), self.velocity[row], self.pose[row]);
            let (mass, inertia) = (
                1.0 / body.inv_mass,
                if body.inv_inertia > 0.0 { 1.0 / body.inv_inertia } else { 0.0 },
            );
            let velocity = Vec2::new(x, y);
            // Velocities lie half a sub-step behind positions.
            let way = Vec2::new(dx, dy) - (velocity - body.velocity) * (h / 2.0);
            allowed += mass * (body.velocity.length_squared() + 2.0 * body.acceleration.dot(way))
                + inertia * (body.spin * body.spin + 2.0 * body.angular_acceleration * turn);
            found += mass * velocity.length_squared() + inertia * spin * spin;
        }
        if found > allowed.max(0.0) {
            let scale = (allowed.max(0.0) / found).sqrt();
            self.velocity[rows]
                .iter_mut()
                .for_each(|row| row[..3].iter_mut().for_each(|speed| *speed *= scale));
        }
    }

    /// Hands a row's result to its body.
    #[inline]
    pub fn store(&self, row: usize, body: &mut Body) {
        let ([x, y, spin, turn], pose) = (self.velocity[row], self.pose[row]);
        (body.velocity, body.spin, body.solved) = (Vec2::new(x, y), spin, true);
        body.redirect(Vec2::new(pose[0], pose[1]), turn);
    }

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
    fn side<S: Simd>(self, simd: S, rows: &[u32; LANES], inverse: &[Column; 2]) -> Side<S> {
        // SAFETY: promised when this access was made.
        let [x, y, spin, turn] = lanes::gather(simd, |lane| unsafe {
            *self.velocity.get_unchecked(rows[lane] as usize)
        });
        Side {
            velocity: WideVec::new(x, y),
            spin,
            turn,
            inv_mass: inverse[0].load(simd),
            inv_inertia: inverse[1].load(simd),
        }
    }

    #[inline(always)]
    pub fn gather<S: Simd>(self, simd: S, lanes: &Lanes, masses: &Masses) -> Pair<S> {
        Pair {
            a: self.side(simd, &lanes.rows[0], &masses[0]),
            b: self.side(simd, &lanes.rows[1], &masses[1]),
        }
    }

    #[inline(always)]
    pub fn scatter<S: Simd>(self, simd: S, lanes: &Lanes, pair: &Pair<S>) {
        for (side, rows) in [(&pair.a, &lanes.rows[0]), (&pair.b, &lanes.rows[1])] {
            lanes::scatter(
                simd,
                [side.velocity.x, side.velocity.y, side.spin, side.turn],
                |lane, quad| {
                    // SAFETY: promised when this access was made.
                    unsafe { *self.velocity.get_unchecked(rows[lane] as usize) = quad };
                },
            );
        }
    }

    /// How far one side's bodies have moved in this step, and their turn as unit vectors.
    #[inline(always)]
    pub fn poses<S: Simd>(self, simd: S, rows: &[u32; LANES]) -> (WideVec<S>, WideVec<S>) {
        // SAFETY: the rows exist, as promised when this access was made.
        let [x, y, cos, sin] =
            lanes::gather(simd, |lane| unsafe { *self.pose.get_unchecked(rows[lane] as usize) });
        (WideVec::new(x, y), WideVec::new(cos, sin))
    }

    #[inline(always)]
    pub fn masses<S: Simd>(self, simd: S, lanes: &Lanes) -> Masses {
        let [ma, ia, mb, ib] = lanes::gather(
            simd,
            #[inline(always)]
            |lane| {
                let inverse = |side: usize| self.constants[lanes.rows[side][lane] as usize].inverse;
                bytemuck::cast([inverse(0), inverse(1)])
            },
        );
        [[ma.into(), ia.into()], [mb.into(), ib.into()]]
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
pub struct Pair<S: Simd> {
    pub a: Side<S>,
    pub b: Side<S>,
}

/// One direction that a constraint acts in, with its lever on each body.
#[derive(Clone, Copy)]
pub struct Axis<S: Simd> {
    pub direction: WideVec<S>,
    pub levers: [Wide<S>; 2],
}

impl<S: Simd> Pair<S> {
    #[inline(always)]
    pub fn at_rest(simd: S, [a, b]: &Masses) -> Self {
        let zero = Column::default().load(simd);
        let (velocity, spin, turn) = (WideVec::new(zero, zero), zero, zero);
        let a =
            Side { velocity, spin, turn, inv_mass: a[0].load(simd), inv_inertia: a[1].load(simd) };
        Self { a, b: Side { inv_mass: b[0].load(simd), inv_inertia: b[1].load(simd), ..a } }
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
