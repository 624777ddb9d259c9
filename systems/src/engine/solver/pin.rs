//! Plain revolute joints in lanes: the links of chains, nets and ragdolls.

use fearless_simd::{Simd, prelude::*};
use glam::Vec2;
use limpet2d_collision::lanes::{Column, WideVec, gather};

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
    fn prepare<'a, S: Simd>(
        &mut self,
        context: Context<'_, S>,
        source: impl Fn(usize) -> &'a Link,
    ) -> bool {
        let (simd, h) = (context.simd, context.timing.h);
        let links: [_; 8] = std::array::from_fn(source);
        let [ax, ay, bx, by] =
            gather(simd, |lane| bytemuck::cast(links[lane].arms.map(<[f32; 2]>::from)));
        let [x, y, force_x, force_y] = gather(simd, |lane| {
            let link = links[lane];
            [link.offset.x, link.offset.y, link.lock_forces[0], link.lock_forces[1]]
        });
        self.masses = context.rows.masses(simd, context.lanes);
        self.start_arms = [[ax.into(), ay.into()], [bx.into(), by.into()]];
        self.start_error = [x.into(), y.into()];
        self.arms = self.start_arms;
        self.impulse = [(force_x * h).into(), (force_y * h).into()];
        self.total = Default::default();
        let mut pair = BodyPair::at_rest(simd, &self.masses);
        self.weigh(context, &pair);

        let (arm_a, arm_b, impulse) =
            (WideVec::new(ax, ay), WideVec::new(bx, by), WideVec::load(simd, &self.impulse));
        pair.exchange(impulse, [arm_a.cross(impulse), arm_b.cross(impulse)]);
        let (speed, metre) = (parting(&pair, arm_a, arm_b), context.timing.metre);
        let slack = WideVec::new(
            context.joint_slack(x, speed.x, metre),
            context.joint_slack(y, speed.y, metre),
        );
        self.is_slack = (slack.x.abs() + slack.y.abs()).simd_gt(0.0).any_true();
        if self.is_slack {
            (self.slack, self.start_error) = (slack.store(), (WideVec::new(x, y) - slack).store());
        }
        self.error = self.start_error;
        true
    }

    #[inline(always)]
    fn solve<S: Simd>(&mut self, context: Context<'_, S>, pass: Pass) {
        let simd = context.simd;
        let mut pair = context.rows.gather(simd, context.lanes, &self.masses);
        if pass == Pass::Relax {
            self.measure(context);
            self.weigh(context, &pair);
        }
        let (arm_a, arm_b) =
            (WideVec::load(simd, &self.arms[0]), WideVec::load(simd, &self.arms[1]));
        let old = WideVec::load(simd, &self.impulse);
        let mut change = old;
        if pass != Pass::Warm {
            let softness = context.timing.joint;
            let mut speed = parting(&pair, arm_a, arm_b);
            if pass == Pass::Push {
                let bias = WideVec::load(simd, &self.error) * context.splat(softness.rate);
                let drift =
                    context.curving(arm_a, pair.a.spin) - context.curving(arm_b, pair.b.spin);
                speed =
                    speed + drift + WideVec::new(context.mending(bias.x), context.mending(bias.y));
            }
            let (xx, xy, yy) =
                (self.mass[0].load(simd), self.mass[1].load(simd), self.mass[2].load(simd));
            change = -WideVec::new(xx * speed.x + xy * speed.y, xy * speed.x + yy * speed.y);
            if pass == Pass::Push {
                change = (change - old * context.splat(softness.give))
                    * context.splat(1.0 / (1.0 + softness.give));
            } else {
                self.total = (WideVec::load(simd, &self.total) + old + change).store();
            }
            self.impulse = (old + change).store();
        }
        pair.exchange(change, [arm_a.cross(change), arm_b.cross(change)]);
        context.rows.scatter(simd, context.lanes, &pair);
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
        let mut error = WideVec::load(context.simd, &self.start_error);
        if self.is_slack {
            let slack = WideVec::load(context.simd, &self.slack);
            let kept = slack * context.splat(context.timing.slack_kept);
            error = error + (slack - kept);
            (self.slack, self.start_error) = (kept.store(), error.store());
        }
        for side in 0..2 {
            let (shift, rotation) = context.rows.poses(context.simd, &context.lanes.rows[side]);
            let start = WideVec::load(context.simd, &self.start_arms[side]);
            let arm = rotation.rotate(start);
            self.arms[side] = arm.store();
            let moved = shift + (arm - start);
            error = if side == 0 { error - moved } else { error + moved };
        }
        self.error = error.store();
    }

    #[inline(always)]
    fn weigh<S: Simd>(&mut self, context: Context<'_, S>, pair: &BodyPair<S>) {
        let (a, b) = (
            WideVec::load(context.simd, &self.arms[0]),
            WideVec::load(context.simd, &self.arms[1]),
        );
        let (linear, turn_a, turn_b) =
            (pair.a.inv_mass + pair.b.inv_mass, pair.a.inv_inertia, pair.b.inv_inertia);
        let xx = linear + a.y * a.y * turn_a + b.y * b.y * turn_b;
        let yy = linear + a.x * a.x * turn_a + b.x * b.x * turn_b;
        let xy = a.x * a.y * turn_a + b.x * b.y * turn_b;
        let scale = context.invert(xx * yy - xy * xy);
        self.mass = [(yy * scale).into(), (xy * scale).into(), (xx * scale).into()];
    }
}
