//! Every other joint in lanes.
//!
//! A joint has three directions: along its axis, across it, and turning. Its kind locks some, which
//! are solved as one block. Springs, motors and limits act on the others.

use fearless_simd::{Simd, prelude::*};
use glam::Vec2;
use limpet2d_collision::lanes::strips::{Column, LANES, Strip, Wide, WideVec, max, min};
use limpet2d_core::exhaustive::JointKind;

use super::access::{Axis, BodyPair, Masses};
use super::drive::Drive;
use super::stage::{Bundle, Context, Pass, Timing};
use crate::engine::contacts::News;
use crate::engine::joints::Link;
use crate::engine::tuning::Softness;

#[derive(Clone, Default)]
pub struct JointBundle {
    masses: Masses,
    start: Shape,
    now: Shape,
    /// 1 where the axis runs from anchor to anchor.
    radial: Column,
    rest_length: Column,
    /// 1 for each locked direction.
    locks: [Column; 3],
    impulses: [Column; 3],
    /// In each direction, of its lock or its limits.
    slack: [Column; 3],
    rate: Column,
    give: Column,
    /// 1 where the block is a spring of bounded force, as in a drag joint.
    elastic: Column,
    max_impulse: Column,
    slide: Drive,
    turn: Drive,
    /// What it has passed on in this step, in each direction.
    total: [Column; 3],
    /// Whether any lane can break.
    breakable: bool,
    /// The impulse and the angular impulse that it may pass on in a step. 0 once it has broken.
    strength: [Column; 2],
    /// 1 where it has broken.
    broken: Column,
}

#[derive(Clone, Copy, Default)]
struct Shape {
    /// From each body's centre of mass to its anchor.
    arms: [[Column; 2]; 2],
    /// From the first anchor to the second.
    offset: [Column; 2],
    axis: [Column; 2],
    /// From its rest.
    angle: Column,
}

impl Bundle for JointBundle {
    type Source = Link;

    fn begin<'a>(&mut self, links: impl Iterator<Item = &'a Link>, timing: &Timing) {
        self.breakable = false;
        self.slide.clear();
        self.turn.clear();
        for (lane, link) in (0..LANES).zip(links) {
            self.load(lane, link, timing);
        }
        (self.now, self.total, self.broken) = (self.start, Default::default(), Column::default());
    }

    #[inline(always)]
    fn prepare<'a, S: Simd>(
        &mut self,
        context: Context<'_, S>,
        _source: impl Fn(usize) -> &'a Link,
    ) -> bool {
        context.rows.load_masses(context.strip, context.lanes, &mut self.masses);
        self.find_slack(context);
        true
    }

    #[inline(always)]
    fn solve<S: Simd>(&mut self, context: Context<'_, S>, pass: Pass) {
        let strip = context.strip;
        let mut pair = context.rows.gather(strip, context.lanes, &self.masses);
        if pass == Pass::Relax {
            self.measure(context, &pair);
        }
        let ((axes, errors), zero) = (self.directions(context), context.splat(0.0));
        let slack =
            [self.slack[0].load(strip), self.slack[1].load(strip), self.slack[2].load(strip)];

        if self.turn.used {
            self.turn.solve(context, pass, &mut pair, axes[2], (errors[2], slack[2]));
        }
        if self.slide.used {
            self.slide.solve(context, pass, &mut pair, axes[0], (errors[0], slack[0]));
        }
        let old = [
            self.impulses[0].load(strip),
            self.impulses[1].load(strip),
            self.impulses[2].load(strip),
        ];
        let new = match pass {
            Pass::Warm => old,
            Pass::Push => {
                let errors = [errors[0] - slack[0], errors[1] - slack[1], errors[2] - slack[2]];
                self.lock(context, pass, &pair, &axes, self.bias(context, &pair, &axes, errors))
            }
            Pass::Relax | Pass::Bounce => self.lock(context, pass, &pair, &axes, [zero; 3]),
        };
        for i in 0..3 {
            pair.push(axes[i], if pass == Pass::Warm { old[i] } else { new[i] - old[i] });
            self.impulses[i].store(strip, new[i]);
        }
        if self.breakable {
            self.yield_past_strength(context, pass, &mut pair, &axes);
        }
        if pass == Pass::Relax {
            let carried = self.carried(strip);
            for (total, carried) in self.total.iter_mut().zip(carried) {
                total.store(strip, total.load(strip) + carried);
            }
        }
        context.rows.scatter(strip, context.lanes, &pair);
    }

    fn store(&self, lane: usize, link: &mut Link, timing: &Timing) -> News {
        link.lock_forces = std::array::from_fn(|i| self.impulses[i].0[lane] / timing.h);
        link.detail.slide_forces = self.slide.forces(lane, timing);
        link.detail.turn_forces = self.turn.forces(lane, timing);
        link.detail.angle = self.now.angle.0[lane];
        link.carry(Vec2::new(self.total[0].0[lane], self.total[1].0[lane]).length() / timing.dt);
        link.torque = self.total[2].0[lane].abs() / timing.dt;
        link.broken = self.broken.0[lane] > 0.0;
        News::default()
    }
}

impl JointBundle {
    fn load(&mut self, lane: usize, link: &Link, timing: &Timing) {
        let set = |[x, y]: &mut [Column; 2], value: Vec2| (x.0[lane], y.0[lane]) = value.into();
        let flag = |on: bool| f32::from(u8::from(on));
        set(&mut self.start.arms[0], link.arms[0]);
        set(&mut self.start.arms[1], link.arms[1]);
        set(&mut self.start.offset, link.offset);
        set(&mut self.start.axis, link.detail.axis);
        self.start.angle.0[lane] = link.detail.angle;
        for (i, locked) in link.locks().into_iter().enumerate() {
            self.locks[i].0[lane] = flag(locked);
            self.impulses[i].0[lane] = link.lock_forces[i] * timing.h;
        }
        let (joint, elastic) = (&link.detail.joint, link.kind() == JointKind::Drag);
        self.radial.0[lane] = flag(link.kind() == JointKind::Distance);
        self.rest_length.0[lane] = link.rest_length();
        let spring = joint.spring.filter(|spring| elastic && spring.hz > 0.0);
        let softness = spring
            .map_or(timing.joint, |spring| Softness::new(spring.hz, spring.damping, timing.h));
        (self.rate.0[lane], self.give.0[lane]) = (softness.rate, softness.give);
        self.elastic.0[lane] = flag(elastic);
        self.strength[0].0[lane] = joint.break_force * timing.dt;
        self.strength[1].0[lane] = joint.break_torque * timing.dt;
        self.max_impulse.0[lane] = if elastic { joint.max_force * timing.h } else { f32::INFINITY };
        self.breakable |= link.is_breakable();
        let motor_limit = link.motor_limit(timing.bearable);
        self.slide.load(lane, (link.slide(), link.detail.slide_forces, motor_limit), timing.h);
        self.turn.load(lane, (link.turn(), link.detail.turn_forces, motor_limit), timing.h);
    }

    /// Its three directions, and how far it is from its rest in each.
    #[inline(always)]
    fn directions<S: Simd>(&self, context: Context<'_, S>) -> ([Axis<S>; 3], [Wide<S>; 3]) {
        let strip = context.strip;
        let (offset, along) =
            (WideVec::load(strip, &self.now.offset), WideVec::load(strip, &self.now.axis));
        // Both bodies are pushed at the second anchor, so that angular momentum is conserved.
        let (arm_a, arm_b) = (
            WideVec::load(strip, &self.now.arms[0]) + offset,
            WideVec::load(strip, &self.now.arms[1]),
        );
        let (across, zero, one) = (along.perp(), context.splat(0.0), context.splat(1.0));
        let axes = [
            Axis { direction: along, levers: [arm_a.cross(along), arm_b.cross(along)] },
            Axis { direction: across, levers: [arm_a.cross(across), arm_b.cross(across)] },
            Axis { direction: WideVec::new(zero, zero), levers: [one; 2] },
        ];
        let errors = [
            along.dot(offset) - self.rest_length.load(strip),
            across.dot(offset),
            self.now.angle.load(strip),
        ];
        (axes, errors)
    }

    #[inline(always)]
    fn find_slack<S: Simd>(&mut self, context: Context<'_, S>) {
        let (strip, (axes, errors)) = (context.strip, self.directions(context));
        let mut pair = BodyPair::at_rest(strip, &self.masses);
        for (axis, impulse) in axes.iter().zip(&self.impulses) {
            pair.push(*axis, impulse.load(strip));
        }
        let metre = context.timing.metre;
        for (i, drive, scale) in
            [(0, Some(&self.slide), metre), (1, None, metre), (2, Some(&self.turn), 2.0)]
        {
            let rigid = (self.locks[i].load(strip) - self.elastic.load(strip)).simd_gt(0.0);
            let mut free = context.splat(0.0);
            if let Some(drive) = drive {
                let (overrun, impulse) = drive.overrun(strip, errors[i]);
                free =
                    context.joint_slack(overrun, impulse * pair.response(axes[i], axes[i]), scale);
            }
            self.slack[i].store(
                strip,
                rigid.select(context.joint_slack(errors[i], pair.speed(axes[i]), scale), free),
            );
        }
    }

    #[inline(always)]
    fn measure<S: Simd>(&mut self, context: Context<'_, S>, pair: &BodyPair<S>) {
        let strip = context.strip;
        let mut offset = WideVec::load(strip, &self.start.offset);
        let mut axis = WideVec::load(strip, &self.start.axis);
        for side in 0..2 {
            let (shift, rotation) = context.rows.poses(strip, &context.lanes.rows[side]);
            let start = WideVec::load(strip, &self.start.arms[side]);
            let arm = rotation.rotate(start);
            arm.store(strip, &mut self.now.arms[side]);
            if side == 0 {
                (offset, axis) = (offset - (shift + (arm - start)), rotation.rotate(axis));
            } else {
                offset = offset + (shift + (arm - start));
            }
        }
        let length = offset.dot(offset).sqrt();
        let radial = self.radial.load(strip).simd_gt(0.0) & length.simd_gt(context.timing.touch);
        let outward = offset * context.invert(length);
        outward.when(radial, axis).store(strip, &mut self.now.axis);
        offset.store(strip, &mut self.now.offset);
        for slack in &mut self.slack {
            slack.store(strip, slack.load(strip) * context.timing.slack_kept);
        }
        self.now.angle.store(strip, self.start.angle.load(strip) + (pair.b.turn - pair.a.turn));
    }

    /// This sub-step's impulse in each direction, with that of the drives.
    #[inline(always)]
    fn carried<S: Simd>(&self, strip: Strip<S>) -> [Wide<S>; 3] {
        let [along, across, turn] = &self.impulses;
        [
            along.load(strip) + self.slide.impulse(strip),
            across.load(strip),
            turn.load(strip) + self.turn.impulse(strip),
        ]
    }

    /// Takes back whatever would bring the step's impulses past the strength.
    #[inline(always)]
    fn yield_past_strength<S: Simd>(
        &mut self,
        context: Context<'_, S>,
        pass: Pass,
        pair: &mut BodyPair<S>,
        axes: &[Axis<S>; 3],
    ) {
        let (strip, zero, one) = (context.strip, context.splat(0.0), context.splat(1.0));
        let (carried, [x, y, turn]) = (self.carried(strip), &self.total);
        let loads: [(WideVec<S>, WideVec<S>); 2] = [
            (WideVec::new(x.load(strip), y.load(strip)), WideVec::new(carried[0], carried[1])),
            (WideVec::new(turn.load(strip), zero), WideVec::new(carried[2], zero)),
        ];
        let mut share = one - self.broken.load(strip);
        for ((total, more), strength) in loads.into_iter().zip(&self.strength) {
            let (sum, strength) = (total + more, strength.load(strip));
            let left = max(strength - total.dot(total).sqrt(), zero)
                * context.invert(more.dot(more).sqrt());
            share = sum.dot(sum).sqrt().simd_gt(strength).select(min(left, share), share);
        }
        for i in 0..3 {
            pair.push(axes[i], carried[i] * (share - one));
            self.impulses[i].store(strip, self.impulses[i].load(strip) * share);
        }
        self.slide.scale(strip, share);
        self.turn.scale(strip, share);
        if pass == Pass::Relax {
            self.broken.store(strip, share.simd_lt(1.0).select(one, zero));
        }
    }

    /// The speeds to add to the locked directions, so that their `errors` are mended and the bodies'
    /// turning adds none.
    #[inline(always)]
    fn bias<S: Simd>(
        &self,
        context: Context<'_, S>,
        pair: &BodyPair<S>,
        axes: &[Axis<S>; 3],
        errors: [Wide<S>; 3],
    ) -> [Wide<S>; 3] {
        let (strip, h, rate) = (context.strip, context.timing.h, self.rate.load(context.strip));
        let [arm_a, arm_b] =
            [WideVec::load(strip, &self.now.arms[0]), WideVec::load(strip, &self.now.arms[1])];
        let (offset, radial) =
            (WideVec::load(strip, &self.now.offset), self.radial.load(strip).simd_gt(0.0));
        let (a, b) = (&pair.a, &pair.b);
        let flow = (b.velocity + arm_b.perp() * b.spin) - (a.velocity + arm_a.perp() * a.spin);

        // A rod's axis turns as its ends go round each other, and any other with the first body.
        let swing = offset.cross(flow) * context.invert(offset.dot(offset));
        let spin = radial.select(swing, a.spin);
        let turn = max(min(spin * h, context.splat(0.5)), context.splat(-0.5));
        let drift = context.curving(arm_a, a.spin)
            - context.curving(arm_b, b.spin)
            - (flow.perp() * turn + context.curving(offset, spin));

        let elastic = self.elastic.load(strip).simd_gt(0.0);
        let mut bias = [errors[0] * rate, errors[1] * rate, errors[2] * rate];
        for i in 0..2 {
            bias[i] =
                elastic.select(bias[i], context.mending(bias[i]) + axes[i].direction.dot(drift));
        }
        bias
    }

    /// The new impulses of the locked directions, by elimination. A direction that is free, or in
    /// which nothing can move, drops out.
    #[inline(always)]
    fn lock<S: Simd>(
        &self,
        context: Context<'_, S>,
        pass: Pass,
        pair: &BodyPair<S>,
        axes: &[Axis<S>; 3],
        bias: [Wide<S>; 3],
    ) -> [Wide<S>; 3] {
        let (strip, zero) = (context.strip, context.splat(0.0));
        let speeds = [
            pair.speed(axes[0]) + bias[0],
            pair.speed(axes[1]) + bias[1],
            pair.speed(axes[2]) + bias[2],
        ];
        let (k01, k02) = (pair.response(axes[0], axes[1]), pair.response(axes[0], axes[2]));
        let mass_0 = context.invert(pair.response(axes[0], axes[0])) * self.locks[0].load(strip);
        let (l1, l2) = (k01 * mass_0, k02 * mass_0);
        let mass_1 =
            context.invert(pair.response(axes[1], axes[1]) - l1 * k01) * self.locks[1].load(strip);
        let k12 = pair.response(axes[1], axes[2]) - l1 * k02;
        let l3 = k12 * mass_1;
        let k22 = pair.response(axes[2], axes[2]);
        let mass_2 =
            context.invert(max(k22 - l2 * k02 - l3 * k12, k22 * 1e-5)) * self.locks[2].load(strip);
        let reduced = speeds[1] - l1 * speeds[0];
        let third = (speeds[2] - l2 * speeds[0] - l3 * reduced) * mass_2;
        let second = reduced * mass_1 - l3 * third;
        let excess = [speeds[0] * mass_0 - l1 * second - l2 * third, second, third];

        let mut new = [zero; 3];
        for i in 0..3 {
            let old = self.impulses[i].load(strip);
            new[i] = match pass {
                Pass::Push => (old - excess[i]) / (self.give.load(strip) + 1.0),
                Pass::Warm | Pass::Relax | Pass::Bounce => {
                    self.elastic.load(strip).simd_gt(0.0).select(old, old - excess[i])
                }
            };
        }
        let size = max((new[0] * new[0] + new[1] * new[1]).sqrt(), context.splat(1e-30));
        let scale = min(self.max_impulse.load(strip) / size, context.splat(1.0));
        [new[0] * scale, new[1] * scale, new[2]]
    }
}
