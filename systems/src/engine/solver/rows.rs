//! A batch's bodies while they are being solved.

#![allow(unsafe_code)]

use fearless_simd::{Simd, dispatch, prelude::*};
use glam::{Vec2, Vec4};
use limpet2d_collision::lanes::strips::{LANES, Strip, Wide, WideVec, transpose};
use limpet2d_collision::lanes::{Quad, set_bits};
use limpet2d_collision::prefetch;
use limpet2d_core::math::direction_f64;

use super::stage::Timing;
use crate::engine::bodies::{Body, LastIsland, Progress};
use crate::exec::{Executor, Shared};

/// Rows to a task, of `count`.
pub fn grain(exec: &Executor, count: usize) -> usize {
    exec.even_grain(count, 768).next_multiple_of(LANES)
}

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
    let mut turned = WideVec::<S>::new(cos, angle * sin);
    for lane in set_bits(far) {
        (turned.x[lane], turned.y[lane]) = direction_f64(angle[lane].into()).as_vec2().into();
    }
    turned
}

/// The four fields of a strip's width of rows. Their lanes are in an order that only [`join`] knows.
#[inline(always)]
fn split<S: Simd>(simd: S, rows: &[Quad]) -> [Wide<S>; 4] {
    let (numbers, width) = (rows.as_flattened(), Strip::<S>::WIDTH);
    let mut registers = [Wide::<S>::splat(simd, 0.0); 4];
    for (index, register) in registers.iter_mut().enumerate() {
        *register = Wide::<S>::from_slice(simd, &numbers[index * width..][..width]);
    }
    transpose(simd, registers)
}

/// Undoes [`split`].
#[inline(always)]
fn join<S: Simd>(simd: S, fields: [Wide<S>; 4], rows: &mut [Quad]) {
    let (numbers, width) = (rows.as_flattened_mut(), Strip::<S>::WIDTH);
    for (index, register) in transpose(simd, fields).iter().enumerate() {
        register.store_slice(&mut numbers[index * width..][..width]);
    }
}

/// Moves rows by their velocities for `h` seconds.
#[inline(always)]
fn advance<S: Simd>(simd: S, (rows, poses): (&mut [Quad], &mut [Quad]), h: f32, rotation: bool) {
    let width = Strip::<S>::WIDTH;
    for (rows, poses) in rows.chunks_exact_mut(width).zip(poses.chunks_exact_mut(width)) {
        let ([vx, vy, spin, turn], [x, y, cos, sin]) = (split(simd, rows), split(simd, poses));
        let turn = turn + spin * h;
        let turned = if rotation { direction::<S>(turn) } else { WideVec::new(cos, sin) };
        join(simd, [x + vx * h, y + vy * h, turned.x, turned.y], poses);
        join(simd, [vx, vy, spin, turn], rows);
    }
}

impl Rows {
    /// `count` must be a multiple of the number of lanes.
    pub fn load<'a>(
        &mut self,
        exec: &Executor,
        count: usize,
        h: f32,
        body_at: impl Fn(usize) -> &'a Body + Sync,
    ) {
        self.velocity.resize(count, Quad::default());
        self.pose.resize(count, Quad::default());
        self.constants.resize(count, Constants::default());
        let (velocity, pose) = (Shared::new(&mut self.velocity), Shared::new(&mut self.pose));
        exec.chunks(&mut self.constants, grain(exec, count), |start, constants| {
            for (row, constants) in (start..).zip(constants) {
                prefetch(body_at((row + 12).min(count - 1)), 2);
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
    pub fn accelerate(&mut self, exec: &Executor, repeat: Repeat) {
        self.unconstrained.resize(self.velocity.len(), Quad::default());
        let before = Shared::new(&mut self.unconstrained);
        let grain = grain(exec, self.velocity.len());
        exec.chunks(&mut self.velocity, grain, |start, rows| {
            // SAFETY: only this task has these rows.
            let before = unsafe { before.slice(start..start + rows.len()) };
            let rows = rows.iter_mut().zip(before).zip(&self.constants[start..]);
            let step = |row: Quad, constants: &Constants| {
                (Vec4::from(row) + Vec4::from(constants.gain)) * Vec4::from(constants.keep)
            };
            match repeat {
                Repeat::Never => {
                    rows.for_each(|((row, _), constants)| *row = step(*row, constants).into())
                }
                Repeat::Later => rows.for_each(|((row, before), constants)| {
                    *row = step(*row, constants).into();
                    *before = *row;
                }),
                Repeat::Now => rows.for_each(|((row, before), constants)| {
                    let (new, pushed) =
                        (step(*row, constants), Vec4::from(*row) - Vec4::from(*before));
                    (*before, *row) =
                        (new.into(), (new + pushed * Vec4::new(1.0, 1.0, 1.0, 0.0)).into());
                }),
            }
        });
    }

    /// Moves each body by a sub-step. Only joints and ropes need the `rotation`.
    pub fn advance(&mut self, exec: &Executor, timing: &Timing, rotation: bool) {
        let (poses, h) = (Shared::new(&mut self.pose), timing.h);
        let grain = grain(exec, self.velocity.len());
        exec.chunks(&mut self.velocity, grain, |start, rows| {
            // SAFETY: only this task has these rows.
            let poses = unsafe { poses.slice(start..start + rows.len()) };
            dispatch!(timing.level, simd => advance(simd, (rows, poses), h, rotation));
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
    pub fn store(&self, row: usize, island: LastIsland, body: &mut Body) {
        let ([x, y, spin, turn], pose) = (self.velocity[row], self.pose[row]);
        (body.velocity, body.spin, body.island) = (Vec2::new(x, y), spin, island);
        let strayed = body.redirect(Vec2::new(pose[0], pose[1]), turn);
        body.progress = if strayed { Progress::Strayed } else { Progress::Solved };
    }
}
