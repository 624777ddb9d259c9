//! The spring, motor and limits on a joint's free direction, in lanes.

use std::f32::consts::TAU;

use fearless_simd::{Simd, prelude::*};
use limpet2d_collision::lanes::strips::{Column, Strip, Wide, max, min};

use super::access::{Axis, BodyPair};
use super::stage::{Context, Pass, Timing};
use crate::engine::joints::DriveSettings;
use crate::engine::tuning::spring_resistance;

#[derive(Clone, Default)]
pub struct Drive {
    /// Whether any lane has a spring, a motor or limits.
    pub used: bool,
    /// For each of `impulses`, whether any lane has that part or still carries its force.
    acting: [bool; 4],
    /// Of the spring, the motor, the lower limit and the upper one, each along the axis.
    impulses: [Column; 4],
    /// The speed that the spring gives in a sub-step for each unit of its stretch, and the share of
    /// a rigid constraint's impulse that its damping gives. Both are 0 if there is none.
    spring_rate: Column,
    spring_share: Column,
    motor_speed: Column,
    motor_impulse: Column,
    limits: [Column; 2],
}

impl Drive {
    /// Forgets which parts act, before its lanes are loaded.
    pub fn clear(&mut self) {
        (self.used, self.acting) = (false, [false; 4]);
    }

    /// `forces` are those that the lane's parts carry over, and `motor_limit` is its motor's most.
    pub fn load(
        &mut self,
        lane: usize,
        (settings, forces, motor_limit): (DriveSettings, [f32; 4], f32),
        h: f32,
    ) {
        let DriveSettings { spring, motor, limits } = settings;
        let present = [spring.is_some(), motor.is_some(), limits.is_some(), limits.is_some()];
        self.used |= present.contains(&true);
        for (part, force) in forces.into_iter().enumerate() {
            self.impulses[part].0[lane] = force * h;
            self.acting[part] |= present[part] | (force != 0.0);
        }
        let (omega, damping) =
            spring.map_or((0.0, 0.0), |spring| (TAU * spring.hz, spring.damping));
        let resistance = spring_resistance(h * omega, damping);
        self.spring_rate.0[lane] = h * omega * omega / (1.0 + resistance);
        self.spring_share.0[lane] = resistance / (1.0 + resistance);
        self.motor_speed.0[lane] = motor.map_or(0.0, |motor| motor.speed);
        self.motor_impulse.0[lane] = motor.map_or(0.0, |_| motor_limit * h);
        [self.limits[0].0[lane], self.limits[1].0[lane]] = limits.unwrap_or([-1e24, 1e24]);
    }

    /// The impulse of all its parts along the axis.
    #[inline(always)]
    pub fn impulse<S: Simd>(&self, strip: Strip<S>) -> Wide<S> {
        let [spring, motor, lower, upper] = &self.impulses;
        (spring.load(strip) + motor.load(strip)) + (lower.load(strip) + upper.load(strip))
    }

    /// Keeps this share of each impulse.
    #[inline(always)]
    pub fn scale<S: Simd>(&mut self, strip: Strip<S>, share: Wide<S>) {
        for impulse in &mut self.impulses {
            impulse.store(strip, impulse.load(strip) * share);
        }
    }

    pub fn forces(&self, lane: usize, timing: &Timing) -> [f32; 4] {
        std::array::from_fn(|part| self.impulses[part].0[lane] / timing.h)
    }

    /// How far `position` is past its limits, and the impulse of those.
    #[inline(always)]
    pub fn overrun<S: Simd>(&self, strip: Strip<S>, position: Wide<S>) -> (Wide<S>, Wide<S>) {
        let ([low, high], [.., lower, upper]) = (&self.limits, &self.impulses);
        (
            position - max(min(position, high.load(strip)), low.load(strip)),
            lower.load(strip) + upper.load(strip),
        )
    }

    /// `position` is how far the joint is from its rest along `axis`. Its limits give way by `slack`.
    #[inline(always)]
    pub fn solve<S: Simd>(
        &mut self,
        context: Context<'_, S>,
        pass: Pass,
        pair: &mut BodyPair<S>,
        axis: Axis<S>,
        (position, slack): (Wide<S>, Wide<S>),
    ) {
        let (strip, timing, zero, one) =
            (context.strip, context.timing, context.splat(0.0), context.splat(1.0));
        if pass == Pass::Warm {
            return pair.push(axis, self.impulse(strip));
        }
        let response = pair.response(axis, axis);
        let mass = context.invert(response);
        let (mut speed, mut change) = (pair.speed(axis), zero);
        for part in 0..4 {
            if !self.acting[part] {
                continue;
            }
            let old = self.impulses[part].load(strip);
            let new = match part {
                // A spring is a real force, which the relaxing pass must leave alone.
                0 if pass == Pass::Relax => old,
                0 => {
                    (old - mass * speed) * self.spring_share.load(strip)
                        - mass * position * self.spring_rate.load(strip)
                }
                1 => {
                    // It aims no further than a limit, so the two never fight.
                    let room = |limit: &Column| (limit.load(strip) - position) * timing.rate;
                    let (low, high) =
                        (min(room(&self.limits[0]), zero), max(room(&self.limits[1]), zero));
                    let aim = min(max(self.motor_speed.load(strip), low), high);
                    let most = self.motor_impulse.load(strip);
                    max(min(old - mass * (speed - aim), most), -most)
                }
                _ => {
                    let excess = position - slack - self.limits[part - 2].load(strip);
                    let within = if part == 2 { excess.simd_gt(0.0) } else { excess.simd_lt(0.0) };
                    let (rate, give) = if pass == Pass::Push {
                        (timing.joint.rate, timing.joint.give)
                    } else {
                        (0.0, 0.0)
                    };
                    let bias =
                        excess * within.select(context.splat(timing.rate), context.splat(rate));
                    let free = (old - mass * (speed + bias))
                        * within.select(one, context.splat(1.0 / (1.0 + give)));
                    if part == 2 { max(free, zero) } else { min(free, zero) }
                }
            };
            self.impulses[part].store(strip, new);
            speed += (new - old) * response;
            change += new - old;
        }
        pair.push(axis, change);
    }
}
