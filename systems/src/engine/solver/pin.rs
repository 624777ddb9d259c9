//! Plain revolute joints in lanes: the links of chains, nets and ragdolls.

use fearless_simd::{Simd, prelude::*};
use glam::Vec2;
use limpet2d_collision::lanes::strips::{Column, WideVec, gather};

use super::access::{BodyPair, Masses};
use super::stage::{Bundle, Context, Pass, Timing};
use crate::engine::contacts::News;
use crate::engine::joints::Link;

#[derive(Clone, Default)]
#[repr(C, align(64))]
pub struct PinBundle {
    masses: Masses,
    /// From each body's centre of mass to its anchor.
    arms: [[Column; 2]; 2],
    impulse: [Column; 2],
    /// From the first anchor to the second.
    error: [Column; 2],
    /// The symmetric 2×2 matrix that turns a relative velocity into an impulse: xx, xy and yy.
    mass: [Column; 3],
    start_arms: [[Column; 2]; 2],
    start_error: [Column; 2],
    total: [Column; 2],
    /// Whether any lane has slack, which `start_error` then leaves out.
    is_slack: bool,
    slack: [Column; 2],
}

impl Bundle for PinBundle {
    type Source = Link;

    #[inline(always)]
    fn begin<'a>(&mut self, _links: impl Iterator<Item = &'a Link>, _timing: &Timing) {
        (self.total, self.is_slack) = Default::default();
    }

    #[inline(always)]
    fn prepare<'a, S: Simd>(
        &mut self,
        context: Context<'_, S>,
        source: impl Fn(usize) -> &'a Link,
    ) -> bool {
        let (strip, h) = (context.strip, context.timing.h);
        let [ax, ay, bx, by] =
            gather(strip, |lane| bytemuck::cast(source(lane).arms.map(<[f32; 2]>::from)));
        let [x, y, force_x, force_y] = gather(strip, |lane| {
            let link = source(lane);
            [link.offset.x, link.offset.y, link.lock_forces[0], link.lock_forces[1]]
        });
        context.rows.load_masses(strip, context.lanes, &mut self.masses);
        for [a, b] in [&mut self.start_arms, &mut self.arms] {
            strip.store(a, [ax, ay]);
            strip.store(b, [bx, by]);
        }
        strip.store(&mut self.impulse, [force_x * h, force_y * h]);
        let mut pair = BodyPair::at_rest(strip, &self.masses);
        self.weigh(context, &pair);

        let (arm_a, arm_b, impulse) =
            (WideVec::new(ax, ay), WideVec::new(bx, by), WideVec::load(strip, &self.impulse));
        pair.exchange(impulse, [arm_a.cross(impulse), arm_b.cross(impulse)]);
        let (speed, metre) = (parting(&pair, arm_a, arm_b), context.timing.metre);
        let slack = WideVec::<S>::new(
            context.joint_slack(x, speed.x, metre),
            context.joint_slack(y, speed.y, metre),
        );
        let has_slack = (slack.x.abs() + slack.y.abs()).simd_gt(0.0);
        self.is_slack |= strip.any_within(has_slack, context.lanes.count as usize);
        let error = WideVec::new(x, y) - slack;
        slack.store(strip, &mut self.slack);
        error.store(strip, &mut self.start_error);
        error.store(strip, &mut self.error);
        true
    }

    #[inline(always)]
    fn solve<S: Simd>(&mut self, context: Context<'_, S>, pass: Pass) {
        let strip = context.strip;
        let mut pair = context.rows.gather(strip, context.lanes, &self.masses);
        if pass == Pass::Relax {
            self.measure(context);
            self.weigh(context, &pair);
        }
        let (arm_a, arm_b) =
            (WideVec::load(strip, &self.arms[0]), WideVec::load(strip, &self.arms[1]));
        let old = WideVec::load(strip, &self.impulse);
        let mut change = old;
        if pass != Pass::Warm {
            let softness = context.timing.joint;
            let mut speed = parting(&pair, arm_a, arm_b);
            if pass == Pass::Push {
                let bias = WideVec::load(strip, &self.error) * context.splat(softness.rate);
                let drift =
                    context.curving(arm_a, pair.a.spin) - context.curving(arm_b, pair.b.spin);
                speed =
                    speed + drift + WideVec::new(context.mending(bias.x), context.mending(bias.y));
            }
            let (xx, xy, yy) =
                (self.mass[0].load(strip), self.mass[1].load(strip), self.mass[2].load(strip));
            change = -WideVec::new(xx * speed.x + xy * speed.y, xy * speed.x + yy * speed.y);
            if pass == Pass::Push {
                change = (change - old * context.splat(softness.give))
                    * context.splat(1.0 / (1.0 + softness.give));
            } else {
                (WideVec::load(strip, &self.total) + old + change).store(strip, &mut self.total);
            }
            (old + change).store(strip, &mut self.impulse);
        }
        pair.exchange(change, [arm_a.cross(change), arm_b.cross(change)]);
        context.rows.scatter(strip, context.lanes, &pair);
    }

    #[inline]
    fn store(&self, lane: usize, link: &mut Link, timing: &Timing) -> News {
        let lane_of = |[x, y]: &[Column; 2]| Vec2::new(x.0[lane], y.0[lane]);
        let force = lane_of(&self.impulse) * timing.rate;
        link.lock_forces = [force.x, force.y, 0.0];
        link.carry(lane_of(&self.total).length() * (1.0 / timing.dt));
        News::default()
    }
}

/// The velocity of the second anchor less that of the first.
#[inline(always)]
fn parting<S: Simd>(pair: &BodyPair<S>, arm_a: WideVec<S>, arm_b: WideVec<S>) -> WideVec<S> {
    (pair.b.velocity + arm_b.perp() * pair.b.spin) - (pair.a.velocity + arm_a.perp() * pair.a.spin)
}

impl PinBundle {
    #[inline(always)]
    fn measure<S: Simd>(&mut self, context: Context<'_, S>) {
        let strip = context.strip;
        let mut error = WideVec::load(strip, &self.start_error);
        if self.is_slack {
            let slack = WideVec::load(strip, &self.slack);
            let kept = slack * context.splat(context.timing.slack_kept);
            error = error + (slack - kept);
            kept.store(strip, &mut self.slack);
            error.store(strip, &mut self.start_error);
        }
        for side in 0..2 {
            let (shift, rotation) = context.rows.poses(strip, &context.lanes.rows[side]);
            let start = WideVec::load(strip, &self.start_arms[side]);
            let arm = rotation.rotate(start);
            arm.store(strip, &mut self.arms[side]);
            let moved = shift + (arm - start);
            error = if side == 0 { error - moved } else { error + moved };
        }
        error.store(strip, &mut self.error);
    }

    #[inline(always)]
    fn weigh<S: Simd>(&mut self, context: Context<'_, S>, pair: &BodyPair<S>) {
        let strip = context.strip;
        let (a, b) = (WideVec::load(strip, &self.arms[0]), WideVec::load(strip, &self.arms[1]));
        let (linear, turn_a, turn_b) =
            (pair.a.inv_mass + pair.b.inv_mass, pair.a.inv_inertia, pair.b.inv_inertia);
        let xx = linear + a.y * a.y * turn_a + b.y * b.y * turn_b;
        let yy = linear + a.x * a.x * turn_a + b.x * b.x * turn_b;
        let xy = a.x * a.y * turn_a + b.x * b.y * turn_b;
        let scale = context.invert(xx * yy - xy * xy);
        strip.store(&mut self.mass, [yy * scale, xy * scale, xx * scale]);
    }
}
