//! Contacts in lanes. A contact's two points are solved together, so that a box lands flat.

use fearless_simd::{Simd, prelude::*};
use limpet2d_collision::lanes::{Column, LANES, Wide, WideVec, gather, max, min};

use super::access::{Axis, BodyPair, Masses};
use super::stage::{Bundle, Context, Pass, Timing};
use super::traction::Traction;
use crate::engine::bodies::Parts;
use crate::engine::contacts::{Contact, NO_POINT, News};

#[derive(Clone, Default)]
#[repr(C, align(64))]
pub struct ContactBundle {
    masses: Masses,
    normal: [Column; 2],
    /// For each point, the normal's lever on each body.
    levers: [[Column; 2]; 2],
    impulses: [Column; 2],
    /// Both points lie on one tangent, so one friction impulse serves them.
    tangent_levers: [Column; 2],
    grip: Column,
    /// How each point's speed responds to its own impulse, and to the other's.
    responses: [Column; 2],
    coupling: Column,
    gaps: [Column; 2],
    start_gaps: [Column; 2],
    tangent_mass: Column,
    friction: Column,
    total: Column,
    rebounds: [Column; 2],
    /// What the gaps leave out, in a boosted island.
    slack: [Column; 2],
    /// Set if any lane is on a belt, or has rolling resistance. Its memory is kept for the next that is.
    tractive: bool,
    traction: Option<Box<Traction>>,
}

impl Bundle for ContactBundle {
    type Source = Contact;

    #[inline(always)]
    fn prepare<'a, S: Simd>(
        &mut self,
        context: Context<'_, S>,
        source: impl Fn(usize) -> &'a Contact,
    ) -> bool {
        let (simd, h) = (context.simd, context.timing.h);
        let terms: [_; 8] = std::array::from_fn(|lane| &source(lane).terms);
        let [x, y, tangent_a, tangent_b] = gather(simd, |lane| terms[lane].frame);
        let [friction, grip, rebound_0, rebound_1] = gather(simd, |lane| terms[lane].friction);
        self.masses = context.rows.masses(simd, context.lanes);
        self.normal = [x.into(), y.into()];
        self.tangent_levers = [tangent_a.into(), tangent_b.into()];
        (self.friction, self.grip, self.total) =
            (friction.into(), (grip * h).into(), Column::default());
        (self.rebounds, self.tractive) = ([rebound_0.into(), rebound_1.into()], false);
        for point in 0..2 {
            let [lever_a, lever_b, gap, force] = gather(simd, |lane| terms[lane].points[point]);
            self.levers[point] = [lever_a.into(), lever_b.into()];
            (self.gaps[point], self.start_gaps[point]) = (gap.into(), gap.into());
            self.impulses[point] = (force * h).into();
        }

        let pair = BodyPair::at_rest(simd, &self.masses);
        let (first, second, tangent) = (self.axis(simd, 0), self.axis(simd, 1), self.tangent(simd));
        let floor = context.splat(1e-18);
        self.responses = [
            max(pair.response(first, first), floor).into(),
            max(pair.response(second, second), floor).into(),
        ];
        let paired = self.gaps[1].load(simd).simd_lt(NO_POINT / 2.0);
        self.coupling = paired.select(pair.response(first, second), context.splat(0.0)).into();
        self.tangent_mass = context.invert(pair.response(tangent, tangent)).into();
        if context.timing.boosted {
            self.find_slack(context, &pair);
        }
        (rebound_0 + rebound_1).simd_gt(0.0).any_true()
    }

    #[inline(never)]
    fn prepare_traction<'a>(&mut self, parts: &Parts, source: impl Fn(usize) -> &'a Contact) {
        self.tractive = (0..LANES).any(|lane| source(lane).has_traction());
        if self.tractive {
            let traction = self.traction.get_or_insert_default();
            for lane in 0..LANES {
                let levers = self.tangent_levers.each_ref().map(|lever| lever.0[lane]);
                let pressure = self.impulses[0].0[lane] + self.impulses[1].0[lane];
                traction.set(lane, (source(lane), parts), levers, [pressure, self.grip.0[lane]]);
            }
        }
    }

    #[inline(always)]
    fn solve<S: Simd>(&mut self, context: Context<'_, S>, pass: Pass) {
        let mut pair = context.rows.gather(context.simd, context.lanes, &self.masses);
        match pass {
            Pass::Warm => self.warm(context.simd, &mut pair),
            Pass::Push => self.push(context, &mut pair),
            Pass::Relax => self.relax(context, &mut pair),
            Pass::Bounce => self.bounce(context, &mut pair),
        }
        context.rows.scatter(context.simd, context.lanes, &pair);
    }

    #[inline]
    fn store(&self, lane: usize, contact: &mut Contact, timing: &Timing) -> News {
        // Read first: a load waits for any store to a neighbouring byte.
        let (total, was_touching, depth) =
            (self.total.0[lane], contact.touching, contact.safe_depth());
        // Whether it has pushed is a toss-up, so nothing here branches on that.
        let kept = u32::from((total > 0.0) & (total < f32::MAX)).wrapping_neg();
        let keep =
            |impulse: &Column| f32::from_bits((impulse.0[lane] * timing.rate).to_bits() & kept);
        contact.terms.points[0][3] = keep(&self.impulses[0]);
        contact.terms.points[1][3] = keep(&self.impulses[1]);
        contact.terms.friction[1] = keep(&self.grip);
        let mut gaps = [self.gaps[0].0[lane], self.gaps[1].0[lane]];
        if timing.boosted {
            gaps = [gaps[0] + self.slack[0].0[lane], gaps[1] + self.slack[1].0[lane]];
        }
        [contact.terms.points[0][2], contact.terms.points[1][2]] = gaps;
        (contact.loaded, contact.impulse) = (total > 0.0, total);
        let gap = gaps[0].min(gaps[1]);
        let began = !was_touching & ((total > 0.0) | (gap < timing.touch));
        contact.touching = was_touching | began;
        News { began, sunk: gap < -depth }
    }
}

impl ContactBundle {
    #[inline(always)]
    fn axis<S: Simd>(&self, simd: S, point: usize) -> Axis<S> {
        let levers = [self.levers[point][0].load(simd), self.levers[point][1].load(simd)];
        Axis { direction: WideVec::load(simd, &self.normal), levers }
    }

    #[inline(always)]
    fn tangent<S: Simd>(&self, simd: S) -> Axis<S> {
        let levers = [self.tangent_levers[0].load(simd), self.tangent_levers[1].load(simd)];
        Axis { direction: WideVec::load(simd, &self.normal).perp(), levers }
    }

    #[inline(always)]
    fn find_slack<S: Simd>(&mut self, context: Context<'_, S>, pair: &BodyPair<S>) {
        let (simd, timing) = (context.simd, context.timing);
        let firm = min(pair.a.inv_mass, pair.b.inv_mass).simd_eq(0.0);
        let compliance = firm.select(
            context.splat(timing.firm_contact.compliance()),
            context.splat(timing.contact.compliance()),
        );
        for point in 0..2 {
            let (gap, load) = (
                self.gaps[point].load(simd),
                self.responses[point].load(simd) * self.impulses[point].load(simd),
            );
            let slack =
                min(context.slack(gap, load * compliance, timing.metre), context.splat(0.0));
            (self.slack[point], self.gaps[point], self.start_gaps[point]) =
                (slack.into(), (gap - slack).into(), (gap - slack).into());
        }
    }

    #[inline(always)]
    fn apply<S: Simd>(&self, simd: S, pair: &mut BodyPair<S>, impulses: [Wide<S>; 2]) {
        let (first, second) = (self.axis(simd, 0), self.axis(simd, 1));
        let moment_a = first.levers[0] * impulses[0] + second.levers[0] * impulses[1];
        let moment_b = first.levers[1] * impulses[0] + second.levers[1] * impulses[1];
        pair.exchange(first.direction * (impulses[0] + impulses[1]), [moment_a, moment_b]);
    }

    #[inline(always)]
    fn warm<S: Simd>(&self, simd: S, pair: &mut BodyPair<S>) {
        self.apply(simd, pair, [self.impulses[0].load(simd), self.impulses[1].load(simd)]);
        pair.push(self.tangent(simd), self.grip.load(simd));
        if self.tractive
            && let Some(traction) = &self.traction
        {
            traction.warm(simd, pair);
        }
    }

    /// Finds the impulses, no less than 0, that leave each point's speed plus its `bias` plus its
    /// `give` times its impulse at 0 or more. Applies the change from `old`.
    #[inline(always)]
    fn settle<S: Simd>(
        &self,
        context: Context<'_, S>,
        pair: &mut BodyPair<S>,
        old: [Wide<S>; 2],
        bias: [Wide<S>; 2],
        give: Option<[Wide<S>; 2]>,
    ) -> [Wide<S>; 2] {
        let (simd, zero) = (context.simd, context.splat(0.0));
        let mut own = [self.responses[0].load(simd), self.responses[1].load(simd)];
        let mut offset = bias;
        if let Some(give) = give {
            for point in 0..2 {
                offset[point] += own[point] * give[point] * old[point];
                own[point] += own[point] * give[point];
            }
        }
        let (mass_0, mass_1) = (context.splat(1.0) / own[0], context.splat(1.0) / own[1]);
        let coupling = self.coupling.load(simd);
        let (share_0, share_1) = (coupling * mass_0, coupling * mass_1);
        // Two points that nearly coincide act as one, and the floor keeps the guess bounded.
        let sharpen =
            context.splat(1.0) / max(context.splat(1.0) - share_0 * share_1, context.splat(1e-3));

        // Guess the first impulse as if both points pushed, then give each its best answer in turn.
        let alone_0 = (pair.speed(self.axis(simd, 0)) + offset[0]) * mass_0;
        let alone_1 = (pair.speed(self.axis(simd, 1)) + offset[1]) * mass_1;
        let guess = max((share_0 * alone_1 - alone_0) * sharpen, -old[0]);
        let second = max(old[1] - alone_1 - share_1 * guess, zero);
        let first = max(old[0] - alone_0 - share_0 * (second - old[1]), zero);
        self.apply(simd, pair, [first - old[0], second - old[1]]);
        [first, second]
    }

    #[inline(always)]
    fn push<S: Simd>(&mut self, context: Context<'_, S>, pair: &mut BodyPair<S>) {
        let (simd, timing) = (context.simd, context.timing);
        let firm = min(pair.a.inv_mass, pair.b.inv_mass).simd_eq(0.0);
        let rate = firm
            .select(context.splat(timing.firm_contact.rate), context.splat(timing.contact.rate));
        let soft = firm
            .select(context.splat(timing.firm_contact.give), context.splat(timing.contact.give));
        let (mut bias, mut give) = ([rate; 2], [soft; 2]);
        for point in 0..2 {
            // Across a gap, a point may close just fast enough to land in this sub-step.
            let gap = self.gaps[point].load(simd);
            let apart = gap.simd_gt(0.0);
            bias[point] =
                apart.select(gap * timing.rate, max(gap * rate, context.splat(-timing.max_push)));
            give[point] = apart.select(context.splat(0.0), soft);
        }
        let old = [self.impulses[0].load(simd), self.impulses[1].load(simd)];
        let [first, second] = self.settle(context, pair, old, bias, Some(give));
        self.impulses = [first.into(), second.into()];
    }

    #[inline(always)]
    fn relax<S: Simd>(&mut self, context: Context<'_, S>, pair: &mut BodyPair<S>) {
        let (simd, zero) = (context.simd, context.splat(0.0));
        let shift = context.rows.poses(simd, &context.lanes.rows[1]).0
            - context.rows.poses(simd, &context.lanes.rows[0]).0;
        let mut bias = [zero; 2];
        for (point, bias) in bias.iter_mut().enumerate() {
            if context.timing.boosted {
                let slack = self.slack[point].load(simd);
                // A push that is opposed moves nothing, and would store the overlap as energy.
                let load = self.responses[point].load(simd) * self.impulses[point].load(simd);
                let jammed = load.simd_gt(context.timing.max_push);
                let kept = jammed.select(slack, slack * context.timing.slack_kept);
                self.start_gaps[point] =
                    (self.start_gaps[point].load(simd) + (slack - kept)).into();
                self.slack[point] = kept.into();
            }
            let axis = self.axis(simd, point);
            let turned = axis.levers[1] * pair.b.turn - axis.levers[0] * pair.a.turn;
            let gap = self.start_gaps[point].load(simd) + (axis.direction.dot(shift) + turned);
            self.gaps[point] = gap.into();
            *bias = max(gap, zero) * context.timing.rate;
        }
        let old = [self.impulses[0].load(simd), self.impulses[1].load(simd)];
        let [first, second] = self.settle(context, pair, old, bias, None);
        self.impulses = [first.into(), second.into()];
        self.total = (self.total.load(simd) + (first + second)).into();

        let (tangent, old) = (self.tangent(simd), self.grip.load(simd));
        let most = (first + second) * self.friction.load(simd);
        let slip = match (self.tractive, &mut self.traction) {
            (true, Some(traction)) => traction.relax(
                context,
                pair,
                (tangent, self.tangent_mass.load(simd)),
                (first + second, [-most - old, most - old]),
            ),
            _ => pair.speed(tangent),
        };
        let grip = max(min(old - slip * self.tangent_mass.load(simd), most), -most);
        pair.push(tangent, grip - old);
        self.grip = grip.into();
    }

    #[inline(always)]
    fn bounce<S: Simd>(&mut self, context: Context<'_, S>, pair: &mut BodyPair<S>) {
        let (simd, zero) = (context.simd, context.splat(0.0));
        let struck = self.total.load(simd).simd_gt(0.0);
        let mut bias = [zero; 2];
        for (point, bias) in bias.iter_mut().enumerate() {
            let rebound = self.rebounds[point].load(simd);
            // The raised end of a face that landed on its other end has struck nothing.
            let raised = self.gaps[point].load(simd) - self.gaps[1 - point].load(simd);
            let due = struck & rebound.simd_gt(0.0) & raised.simd_lt(10.0 * context.timing.touch);
            *bias = due.select(-rebound, context.splat(NO_POINT));
        }
        let [first, second] = self.settle(context, pair, [zero; 2], bias, None);
        self.total = (self.total.load(simd) + (first + second)).into();
        // A contact that has bounced carries no force into the next step.
        let bounced = (first + second).simd_gt(0.0);
        let [impulse_0, impulse_1] = &mut self.impulses;
        for impulse in [impulse_0, impulse_1, &mut self.grip] {
            *impulse = bounced.select(zero, impulse.load(simd)).into();
        }
    }
}
