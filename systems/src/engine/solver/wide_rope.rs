//! Ropes with a single moving span, in lanes: swings, hanging loads and grappling hooks.
//!
//! The method is that of `general_rope`, which takes every other rope.

use fearless_simd::{Simd, prelude::*};
use limpet2d_collision::lanes::strips::{Column, Strip, WideVec, gather, max, min};

use super::access::{Axis, BodyPair, Masses};
use super::general_rope::{RECOVERY, pull_limits, stiffness};
use super::stage::{Bundle, Context, Pass, Timing};
use crate::engine::contacts::News;
use crate::engine::ropes::Rope;

#[derive(Clone, Default)]
#[repr(C, align(64))]
pub struct RopeBundle {
    masses: Masses,
    /// From each body's centre of mass to its end of the span, as the step starts.
    arms: [[Column; 2]; 2],
    apart: [Column; 2],
    length: Column,
    direction: [Column; 2],
    levers: [Column; 2],
    mass: Column,
    max_impulse: Column,
    /// What it may pass on in the whole step before it breaks.
    strength: Column,
    stretch: Column,
    drift: Column,
    impulse: Column,
    total: Column,
}

impl Bundle for RopeBundle {
    type Source = Rope;

    #[inline(always)]
    fn prepare<'a, S: Simd>(
        &mut self,
        context: Context<'_, S>,
        source: impl Fn(usize) -> &'a Rope,
    ) -> bool {
        let (strip, timing) = (context.strip, context.timing);
        let [ax, ay, bx, by] =
            gather(strip, |lane| bytemuck::cast(source(lane).terms.arms.map(<[f32; 2]>::from)));
        let [x, y, length, force] = gather(strip, |lane| {
            let Rope { terms, carried, .. } = source(lane);
            [terms.apart.x, terms.apart.y, terms.length, *carried]
        });
        context.rows.load_masses(strip, context.lanes, &mut self.masses);
        strip.store(&mut self.arms[0], [ax, ay]);
        strip.store(&mut self.arms[1], [bx, by]);
        strip.store(&mut self.apart, [x, y]);
        self.length.store(strip, length);
        self.impulse.store(strip, force * timing.h);
        self.total.store(strip, context.splat(0.0));
        for lane in strip.lanes() {
            self.strength.0[lane] = source(lane).terms.strength * timing.dt;
        }

        let pair = BodyPair::at_rest(strip, &self.masses);
        let (shortest, most) = pull_limits(timing.h, timing.metre);
        let ends = [
            [pair.a.inv_mass, pair.a.inv_inertia * (ax * ax + ay * ay).sqrt()],
            [pair.b.inv_mass, pair.b.inv_inertia * (bx * bx + by * by).sqrt()],
        ];
        self.max_impulse.store(
            strip,
            context.invert(stiffness(ends, max(length, context.splat(shortest)))) * most,
        );
        (ax.abs() + ay.abs() + bx.abs() + by.abs()).simd_gt(0.0).any_true()
    }

    #[inline(always)]
    fn solve<S: Simd>(&mut self, context: Context<'_, S>, pass: Pass) {
        let (strip, timing, zero) = (context.strip, context.timing, context.splat(0.0));
        let mut pair = context.rows.gather(strip, context.lanes, &self.masses);
        if pass == Pass::Warm {
            self.measure(context, &pair);
        }
        let (axis, old) = (self.axis(strip), self.impulse.load(strip));
        let mut change = old;
        if pass != Pass::Warm {
            let rate = self.stretch.load(strip) * timing.rate;
            let recovery = if pass == Pass::Push {
                min(rate * RECOVERY, context.splat(timing.max_push))
            } else {
                zero
            };
            let speed = pair.speed(axis)
                + self.drift.load(strip)
                + rate.simd_gt(0.0).select(recovery, rate);
            let most = min(
                self.max_impulse.load(strip),
                self.strength.load(strip) - self.total.load(strip),
            );
            let impulse = max(min(old + speed * self.mass.load(strip), most), zero);
            self.impulse.store(strip, impulse);
            change = impulse - old;
            if pass == Pass::Relax {
                self.total.store(strip, self.total.load(strip) + impulse);
            }
        }
        pair.push(axis, -change);
        context.rows.scatter(strip, context.lanes, &pair);
    }

    #[inline]
    fn store(&self, lane: usize, rope: &mut Rope, timing: &Timing) -> News {
        rope.carry(self.impulse.0[lane] * timing.rate, self.total.0[lane] * (1.0 / timing.dt));
        News::default()
    }
}

impl RopeBundle {
    #[inline(always)]
    fn axis<S: Simd>(&self, strip: Strip<S>) -> Axis<S> {
        Axis {
            direction: WideVec::load(strip, &self.direction),
            levers: [self.levers[0].load(strip), self.levers[1].load(strip)],
        }
    }

    #[inline(always)]
    fn measure<S: Simd>(&mut self, context: Context<'_, S>, pair: &BodyPair<S>) {
        let (strip, h) = (context.strip, context.timing.h);
        let (shift_a, rotation_a) = context.rows.poses(strip, &context.lanes.rows[0]);
        let (shift_b, rotation_b) = context.rows.poses(strip, &context.lanes.rows[1]);
        let (start_a, start_b) =
            (WideVec::load(strip, &self.arms[0]), WideVec::load(strip, &self.arms[1]));
        let (arm_a, arm_b) = (rotation_a.rotate(start_a), rotation_b.rotate(start_b));
        let apart = WideVec::load(strip, &self.apart)
            + ((shift_b + (arm_b - start_b)) - (shift_a + (arm_a - start_a)));
        let length = apart.dot(apart).sqrt();
        let curvature = context.invert(length);
        let direction = apart * curvature;
        direction.store(strip, &mut self.direction);
        strip.store(&mut self.levers, [arm_a.cross(direction), arm_b.cross(direction)]);
        self.mass.store(strip, context.invert(pair.response(self.axis(strip), self.axis(strip))));
        self.stretch.store(strip, length - self.length.load(strip));

        let (a, b) = (&pair.a, &pair.b);
        let across = direction
            .cross((b.velocity + arm_b.perp() * b.spin) - (a.velocity + arm_a.perp() * a.spin))
            .abs();
        let one = context.splat(1.0);
        let (spin_a, spin_b) = (a.spin.abs(), b.spin.abs());
        let inward = arm_a * (spin_a * min(spin_a * (h / 2.0), one))
            - arm_b * (spin_b * min(spin_b * (h / 2.0), one));
        self.drift.store(
            strip,
            across * min(across * curvature * (h / 2.0), one) + direction.dot(inward),
        );
    }
}
