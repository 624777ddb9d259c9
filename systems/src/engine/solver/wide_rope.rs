//! Ropes with a single moving span, in lanes: swings, hanging loads and grappling hooks.
//!
//! The method is that of `general_rope`, which takes every other rope.

use fearless_simd::{Simd, prelude::*};
use limpet2d_collision::lanes::{Column, WideVec, gather, max, min};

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
        let ropes: [_; 8] = std::array::from_fn(source);
        let [ax, ay, bx, by] = gather(context.simd, |lane| {
            bytemuck::cast(ropes[lane].terms.arms.map(<[f32; 2]>::from))
        });
        let [x, y, length, force] = gather(context.simd, |lane| {
            let terms = &ropes[lane].terms;
            [terms.apart.x, terms.apart.y, terms.length, ropes[lane].carried]
        });
        self.masses = context.rows.masses(context.simd, context.lanes);
        self.arms = [[ax.into(), ay.into()], [bx.into(), by.into()]];
        (self.apart, self.length) = ([x.into(), y.into()], length.into());
        (self.impulse, self.total) = ((force * context.timing.h).into(), Column::default());

        self.strength = Column(ropes.map(|rope| rope.terms.strength * context.timing.dt));
        let pair = BodyPair::at_rest(context.simd, &self.masses);
        let (shortest, most) = pull_limits(context.timing.h, context.timing.metre);
        let ends = [
            [pair.a.inv_mass, pair.a.inv_inertia * (ax * ax + ay * ay).sqrt()],
            [pair.b.inv_mass, pair.b.inv_inertia * (bx * bx + by * by).sqrt()],
        ];
        self.max_impulse =
            (context.invert(stiffness(ends, max(length, context.splat(shortest)))) * most).into();
        (ax.abs() + ay.abs() + bx.abs() + by.abs()).simd_gt(0.0).any_true()
    }

    #[inline(always)]
    fn solve<S: Simd>(&mut self, context: Context<'_, S>, pass: Pass) {
        let (simd, timing, zero) = (context.simd, context.timing, context.splat(0.0));
        let mut pair = context.rows.gather(simd, context.lanes, &self.masses);
        if pass == Pass::Warm {
            self.measure(context, &pair);
        }
        let (axis, old) = (self.axis(simd), self.impulse.load(simd));
        let mut change = old;
        if pass != Pass::Warm {
            let rate = self.stretch.load(simd) * timing.rate;
            let recovery = if pass == Pass::Push {
                min(rate * RECOVERY, context.splat(timing.max_push))
            } else {
                zero
            };
            let speed =
                pair.speed(axis) + self.drift.load(simd) + rate.simd_gt(0.0).select(recovery, rate);
            let most =
                min(self.max_impulse.load(simd), self.strength.load(simd) - self.total.load(simd));
            let impulse = max(min(old + speed * self.mass.load(simd), most), zero);
            (self.impulse, change) = (impulse.into(), impulse - old);
            if pass == Pass::Relax {
                self.total = (self.total.load(simd) + impulse).into();
            }
        }
        pair.push(axis, -change);
        context.rows.scatter(simd, context.lanes, &pair);
    }

    #[inline]
    fn store(&self, lane: usize, rope: &mut Rope, timing: &Timing) -> News {
        rope.carry(self.impulse.0[lane] * timing.rate, self.total.0[lane] * (1.0 / timing.dt));
        News::default()
    }
}

impl RopeBundle {
    #[inline(always)]
    fn axis<S: Simd>(&self, simd: S) -> Axis<S> {
        Axis {
            direction: WideVec::load(simd, &self.direction),
            levers: [self.levers[0].load(simd), self.levers[1].load(simd)],
        }
    }

    #[inline(always)]
    fn measure<S: Simd>(&mut self, context: Context<'_, S>, pair: &BodyPair<S>) {
        let (simd, h) = (context.simd, context.timing.h);
        let (shift_a, rotation_a) = context.rows.poses(simd, &context.lanes.rows[0]);
        let (shift_b, rotation_b) = context.rows.poses(simd, &context.lanes.rows[1]);
        let (start_a, start_b) =
            (WideVec::load(simd, &self.arms[0]), WideVec::load(simd, &self.arms[1]));
        let (arm_a, arm_b) = (rotation_a.rotate(start_a), rotation_b.rotate(start_b));
        let apart = WideVec::load(simd, &self.apart)
            + ((shift_b + (arm_b - start_b)) - (shift_a + (arm_a - start_a)));
        let length = apart.dot(apart).sqrt();
        let curvature = context.invert(length);
        let direction = apart * curvature;
        self.direction = direction.store();
        self.levers = [arm_a.cross(direction).into(), arm_b.cross(direction).into()];
        self.mass = context.invert(pair.response(self.axis(simd), self.axis(simd))).into();
        self.stretch = (length - self.length.load(simd)).into();

        let (a, b) = (&pair.a, &pair.b);
        let across = direction
            .cross((b.velocity + arm_b.perp() * b.spin) - (a.velocity + arm_a.perp() * a.spin))
            .abs();
        let one = context.splat(1.0);
        let (spin_a, spin_b) = (a.spin.abs(), b.spin.abs());
        let inward = arm_a * (spin_a * min(spin_a * (h / 2.0), one))
            - arm_b * (spin_b * min(spin_b * (h / 2.0), one));
        self.drift =
            (across * min(across * curvature * (h / 2.0), one) + direction.dot(inward)).into();
    }
}
