//! Contacts in lanes. A contact's two points are solved together, so that a box lands flat.

use fearless_simd::{Simd, prelude::*};
use limpet2d_collision::lanes::strips::{Column, LANES, Strip, Wide, WideVec, gather, max, min};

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
    fn begin<'a>(&mut self, _sources: impl Iterator<Item = &'a Contact>, _timing: &Timing) {
        (self.total, self.tractive) = (Column::default(), false);
    }

    #[inline(always)]
    fn prepare<'a, S: Simd>(
        &mut self,
        context: Context<'_, S>,
        source: impl Fn(usize) -> &'a Contact,
    ) -> bool {
        let (strip, h) = (context.strip, context.timing.h);
        let [x, y, tangent_a, tangent_b] = gather(strip, |lane| source(lane).terms.frame);
        let [friction, grip, rebound_0, rebound_1] =
            gather(strip, |lane| source(lane).terms.friction);
        context.rows.load_masses(strip, context.lanes, &mut self.masses);
        strip.store(&mut self.normal, [x, y]);
        strip.store(&mut self.tangent_levers, [tangent_a, tangent_b]);
        strip.store(&mut self.rebounds, [rebound_0, rebound_1]);
        self.friction.store(strip, friction);
        self.grip.store(strip, grip * h);
        for point in 0..2 {
            let [lever_a, lever_b, gap, force] =
                gather(strip, |lane| source(lane).terms.points[point]);
            strip.store(&mut self.levers[point], [lever_a, lever_b]);
            self.gaps[point].store(strip, gap);
            self.start_gaps[point].store(strip, gap);
            self.impulses[point].store(strip, force * h);
        }

        let pair = BodyPair::at_rest(strip, &self.masses);
        let (first, second, tangent) =
            (self.axis(strip, 0), self.axis(strip, 1), self.tangent(strip));
        let floor = context.splat(1e-18);
        self.responses[0].store(strip, max(pair.response(first, first), floor));
        self.responses[1].store(strip, max(pair.response(second, second), floor));
        let paired = self.gaps[1].load(strip).simd_lt(NO_POINT / 2.0);
        self.coupling.store(strip, paired.select(pair.response(first, second), context.splat(0.0)));
        self.tangent_mass.store(strip, context.invert(pair.response(tangent, tangent)));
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
        let mut pair = context.rows.gather(context.strip, context.lanes, &self.masses);
        match pass {
            Pass::Warm => self.warm(context.strip, &mut pair),
            Pass::Push => self.push(context, &mut pair),
            Pass::Relax => self.relax(context, &mut pair),
            Pass::Bounce => self.bounce(context, &mut pair),
        }
        context.rows.scatter(context.strip, context.lanes, &pair);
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
    fn axis<S: Simd>(&self, strip: Strip<S>, point: usize) -> Axis<S> {
        let levers = [self.levers[point][0].load(strip), self.levers[point][1].load(strip)];
        Axis { direction: WideVec::load(strip, &self.normal), levers }
    }

    #[inline(always)]
    fn tangent<S: Simd>(&self, strip: Strip<S>) -> Axis<S> {
        let levers = [self.tangent_levers[0].load(strip), self.tangent_levers[1].load(strip)];
        Axis { direction: WideVec::load(strip, &self.normal).perp(), levers }
    }

    #[inline(always)]
    fn find_slack<S: Simd>(&mut self, context: Context<'_, S>, pair: &BodyPair<S>) {
        let (strip, timing) = (context.strip, context.timing);
        let firm = min(pair.a.inv_mass, pair.b.inv_mass).simd_eq(0.0);
        let compliance = firm.select(
            context.splat(timing.firm_contact.compliance()),
            context.splat(timing.contact.compliance()),
        );
        for point in 0..2 {
            let (gap, load) = (
                self.gaps[point].load(strip),
                self.responses[point].load(strip) * self.impulses[point].load(strip),
            );
            let slack =
                min(context.slack(gap, load * compliance, timing.metre), context.splat(0.0));
            self.slack[point].store(strip, slack);
            self.gaps[point].store(strip, gap - slack);
            self.start_gaps[point].store(strip, gap - slack);
        }
    }

    #[inline(always)]
    fn apply<S: Simd>(&self, strip: Strip<S>, pair: &mut BodyPair<S>, impulses: [Wide<S>; 2]) {
        let (first, second) = (self.axis(strip, 0), self.axis(strip, 1));
        let moment_a = first.levers[0] * impulses[0] + second.levers[0] * impulses[1];
        let moment_b = first.levers[1] * impulses[0] + second.levers[1] * impulses[1];
        pair.exchange(first.direction * (impulses[0] + impulses[1]), [moment_a, moment_b]);
    }

    #[inline(always)]
    fn warm<S: Simd>(&self, strip: Strip<S>, pair: &mut BodyPair<S>) {
        self.apply(strip, pair, [self.impulses[0].load(strip), self.impulses[1].load(strip)]);
        pair.push(self.tangent(strip), self.grip.load(strip));
        if self.tractive
            && let Some(traction) = &self.traction
        {
            traction.warm(strip, pair);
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
        let (strip, zero) = (context.strip, context.splat(0.0));
        let mut own = [self.responses[0].load(strip), self.responses[1].load(strip)];
        let mut offset = bias;
        if let Some(give) = give {
            for point in 0..2 {
                offset[point] += own[point] * give[point] * old[point];
                own[point] += own[point] * give[point];
            }
        }
        let (mass_0, mass_1) = (context.splat(1.0) / own[0], context.splat(1.0) / own[1]);
        let coupling = self.coupling.load(strip);
        let (share_0, share_1) = (coupling * mass_0, coupling * mass_1);
        // Two points that nearly coincide act as one, and the floor keeps the guess bounded.
        let sharpen =
            context.splat(1.0) / max(context.splat(1.0) - share_0 * share_1, context.splat(1e-3));

        // Guess the first impulse as if both points pushed, then give each its best answer in turn.
        let alone_0 = (pair.speed(self.axis(strip, 0)) + offset[0]) * mass_0;
        let alone_1 = (pair.speed(self.axis(strip, 1)) + offset[1]) * mass_1;
        let guess = max((share_0 * alone_1 - alone_0) * sharpen, -old[0]);
        let second = max(old[1] - alone_1 - share_1 * guess, zero);
        let first = max(old[0] - alone_0 - share_0 * (second - old[1]), zero);
        self.apply(strip, pair, [first - old[0], second - old[1]]);
        [first, second]
    }

    #[inline(always)]
    fn push<S: Simd>(&mut self, context: Context<'_, S>, pair: &mut BodyPair<S>) {
        let (strip, timing) = (context.strip, context.timing);
        let firm = min(pair.a.inv_mass, pair.b.inv_mass).simd_eq(0.0);
        let rate = firm
            .select(context.splat(timing.firm_contact.rate), context.splat(timing.contact.rate));
        let soft = firm
            .select(context.splat(timing.firm_contact.give), context.splat(timing.contact.give));
        let (mut bias, mut give) = ([rate; 2], [soft; 2]);
        for point in 0..2 {
            // Across a gap, a point may close just fast enough to land in this sub-step.
            let gap = self.gaps[point].load(strip);
            let apart = gap.simd_gt(0.0);
            bias[point] =
                apart.select(gap * timing.rate, max(gap * rate, context.splat(-timing.max_push)));
            give[point] = apart.select(context.splat(0.0), soft);
        }
        let old = [self.impulses[0].load(strip), self.impulses[1].load(strip)];
        let [first, second] = self.settle(context, pair, old, bias, Some(give));
        strip.store(&mut self.impulses, [first, second]);
    }

    #[inline(always)]
    fn relax<S: Simd>(&mut self, context: Context<'_, S>, pair: &mut BodyPair<S>) {
        let (strip, zero) = (context.strip, context.splat(0.0));
        let shift = context.rows.poses(strip, &context.lanes.rows[1]).0
            - context.rows.poses(strip, &context.lanes.rows[0]).0;
        let mut bias = [zero; 2];
        for (point, bias) in bias.iter_mut().enumerate() {
            if context.timing.boosted {
                let slack = self.slack[point].load(strip);
                // A push that is opposed moves nothing, and would store the overlap as energy.
                let load = self.responses[point].load(strip) * self.impulses[point].load(strip);
                let jammed = load.simd_gt(context.timing.max_push);
                let kept = jammed.select(slack, slack * context.timing.slack_kept);
                self.start_gaps[point]
                    .store(strip, self.start_gaps[point].load(strip) + (slack - kept));
                self.slack[point].store(strip, kept);
            }
            let axis = self.axis(strip, point);
            let turned = axis.levers[1] * pair.b.turn - axis.levers[0] * pair.a.turn;
            let gap = self.start_gaps[point].load(strip) + (axis.direction.dot(shift) + turned);
            self.gaps[point].store(strip, gap);
            *bias = max(gap, zero) * context.timing.rate;
        }
        let old = [self.impulses[0].load(strip), self.impulses[1].load(strip)];
        let [first, second] = self.settle(context, pair, old, bias, None);
        strip.store(&mut self.impulses, [first, second]);
        self.total.store(strip, self.total.load(strip) + (first + second));

        let (tangent, old) = (self.tangent(strip), self.grip.load(strip));
        let most = (first + second) * self.friction.load(strip);
        let slip = match (self.tractive, &mut self.traction) {
            (true, Some(traction)) => traction.relax(
                context,
                pair,
                (tangent, self.tangent_mass.load(strip)),
                (first + second, [-most - old, most - old]),
            ),
            _ => pair.speed(tangent),
        };
        let grip = max(min(old - slip * self.tangent_mass.load(strip), most), -most);
        pair.push(tangent, grip - old);
        self.grip.store(strip, grip);
    }

    #[inline(always)]
    fn bounce<S: Simd>(&mut self, context: Context<'_, S>, pair: &mut BodyPair<S>) {
        let (strip, zero) = (context.strip, context.splat(0.0));
        let struck = self.total.load(strip).simd_gt(0.0);
        let mut bias = [zero; 2];
        for (point, bias) in bias.iter_mut().enumerate() {
            let rebound = self.rebounds[point].load(strip);
            // The raised end of a face that landed on its other end has struck nothing.
            let raised = self.gaps[point].load(strip) - self.gaps[1 - point].load(strip);
            let due = struck & rebound.simd_gt(0.0) & raised.simd_lt(10.0 * context.timing.touch);
            *bias = due.select(-rebound, context.splat(NO_POINT));
        }
        let [first, second] = self.settle(context, pair, [zero; 2], bias, None);
        self.total.store(strip, self.total.load(strip) + (first + second));
        // A contact that has bounced carries no force into the next step.
        let bounced = (first + second).simd_gt(0.0);
        let [impulse_0, impulse_1] = &mut self.impulses;
        for impulse in [impulse_0, impulse_1, &mut self.grip] {
            impulse.store(strip, bounced.select(zero, impulse.load(strip)));
        }
    }
}
