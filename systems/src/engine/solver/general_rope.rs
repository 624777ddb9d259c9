//! Ropes in the solver: one pull-only constraint on the length of each whole path.
//!
//! Each sub-step pulls along the path as it stands, just hard enough that the length is right after
//! the bodies have moved, curvature included. That is the SHAKE integrator, which conserves energy;
//! removing the outward velocity instead costs a pendulum a fifth of its energy in ten seconds.

use std::ops::{Add, Div, Range};

use glam::{Vec2, Vec3};
use limpet2d_core::BodyKind;

use super::Rows;
use super::capstan::{Capstan, Strand};
use super::stage::Timing;
use crate::engine::bodies::Body;
use crate::engine::ropes::{Rope, Span, angle_between};

use crate::engine::storage::NONE;
use crate::engine::tuning::spring_resistance;

/// The share of a stretch that is taken back in each sub-step.
pub const RECOVERY: f32 = 0.25;
/// A taut rope is a stiff spring across its length, which a sub-step of h follows only while its
/// (ωh)² is under 4. The pull is capped to keep that at this, so a rope gives way before it explodes.
const MAX_STIFFNESS: f32 = 2.0;
/// A shorter span is taken to be this long when that is worked out, in metres.
const MIN_SPAN: f32 = 0.05;
/// The winch's default strength, as an acceleration in m/s².
const WINCH_ACCELERATION: f32 = 98.1;

/// The ω² that each newton of tension gives a span of this `length` across itself, from the inverse
/// mass of each end and its inverse inertia times its arm. `T` is a number, or one for each lane.
#[inline(always)]
pub fn stiffness<T: Copy + Add<Output = T> + Div<Output = T>>([a, b]: [[T; 2]; 2], length: T) -> T {
    (a[0] + b[0]) / length + a[1] + b[1]
}

/// The shortest that a span counts as in its [`stiffness`], and the most that its stiffness times its
/// impulse in a sub-step of `h` may be.
#[inline(always)]
pub fn pull_limits(h: f32, metre: f32) -> (f32, f32) {
    (MIN_SPAN * metre, MAX_STIFFNESS / h)
}

/// A body that a rope pulls or presses on.
#[derive(Clone, Copy, Debug)]
pub struct Load {
    pub row: u32,
    pub slot: u32,
    pub inv_mass: f32,
    pub inv_inertia: f32,
    /// How fast the path lengthens with the body's velocity and spin. With friction, each span counts by
    /// its share.
    pub linear: Vec2,
    pub angular: f32,
}

/// A span that has a moving end.
#[derive(Clone, Copy, Debug)]
struct MovingSpan {
    /// For each end, its load, or `NONE` if it is still.
    loads: [u32; 2],
    arms: [Vec2; 2],
    /// From centre to centre as the step starts.
    apart: Vec2,
    /// The radius of each end, times its side.
    bends: [f32; 2],
    /// Its strand, or `NONE`.
    strand: u32,
    /// As it was when the path was last measured.
    direction: Vec2,
    length: f32,
}

#[derive(Clone, Debug)]
struct Constraint {
    loads: Range<usize>,
    spans: Range<usize>,
    /// Empty unless it has friction.
    strands: Range<usize>,
    /// In N/m, and the damping ratio, if it is elastic.
    spring: Option<(f32, f32)>,
    /// The allowed length, less the path's when it was last measured.
    slack: f32,
    /// How much more may be paid out.
    spare: f32,
    /// The change of length that the winch tries in each sub-step, and its greatest impulse.
    reel: f32,
    reel_impulse: f32,
    mass: f32,
    least_response: f32,
    max_impulse: f32,
    /// What it may pass on in the whole step before it breaks.
    strength: f32,
    /// How many times tighter than any strand its winch's own span is while that draws it in, and the most
    /// that the winch pulls with.
    lead: f32,
    winch: f32,
    /// The path's length, less the allowed one.
    stretch: f32,
    /// The speed at which the curvature of the bodies' ways lengthens the path.
    drift: f32,
    impulse: f32,
    total: f32,
}

/// The ropes of one batch.
#[derive(Debug, Default)]
pub struct GeneralRopes {
    ropes: Vec<Constraint>,
    loads: Vec<Load>,
    spans: Vec<MovingSpan>,
    strands: Vec<Strand>,
    passes: usize,
    h: f32,
    dt: f32,
    max_push: f32,
    metre: f32,
    bearable: f32,
    has_arms: bool,
    started: bool,
}

impl GeneralRopes {
    pub fn clear(&mut self, timing: &Timing) {
        self.ropes.clear();
        self.loads.clear();
        self.spans.clear();
        self.strands.clear();
        self.passes = 0;
        (self.h, self.dt, self.max_push) = (timing.h, timing.dt, timing.max_push);
        (self.metre, self.bearable) = (timing.metre, timing.bearable);
        (self.has_arms, self.started) = (false, false);
    }

    /// Whether any rope acts off a body's centre of mass, so that its turning matters.
    pub fn has_arms(&self) -> bool {
        self.has_arms
    }

    pub fn add<'a>(
        &mut self,
        rope: &Rope,
        body: impl Fn(u32) -> &'a Body,
        mut row: impl FnMut(u32) -> u32,
    ) {
        let (first_load, first_span, first_strand) =
            (self.loads.len(), self.spans.len(), self.strands.len());
        let (shortest, most) = pull_limits(self.h, self.metre);
        let slack = (rope.length - rope.path.length) as f32;
        // A pivot is swung by the spans on both its sides.
        let (mut weight, mut stiffest, mut last) = (0.0, 0.0_f32, (0, 0.0));
        for index in rope.path.live_spans() {
            let nodes = [&rope.path.nodes[index], &rope.path.nodes[index + 1]];
            let (mut loads, mut arms, mut centers) =
                ([NONE; 2], [Vec2::ZERO; 2], [nodes[0].at, nodes[1].at]);
            for (end, node) in nodes.iter().enumerate() {
                let body = body(node.slot);
                if body.kind == BodyKind::Static {
                    continue;
                }
                arms[end] = body.pose.rotation.rotate(node.local - body.local_center);
                centers[end] = body.center.as_dvec2() + arms[end].as_dvec2();
                self.has_arms |= arms[end] != Vec2::ZERO;
                let known =
                    self.loads[first_load..].iter().rposition(|load| load.slot == node.slot);
                loads[end] = known.map_or(self.loads.len(), |known| first_load + known) as u32;
                if known.is_none() {
                    let (inv_mass, inv_inertia) = (body.inv_mass, body.inv_inertia);
                    self.loads.push(Load {
                        row: row(node.slot),
                        slot: node.slot,
                        inv_mass,
                        inv_inertia,
                        linear: Vec2::ZERO,
                        angular: 0.0,
                    });
                    weight += if inv_mass > 0.0 {
                        WINCH_ACCELERATION * self.metre / inv_mass
                    } else {
                        0.0
                    };
                }
            }
            if loads != [NONE; 2] {
                let Span { direction, length } = rope.path.span(index, 0.0);
                let ends = [0, 1].map(|end| {
                    let load = self.loads.get(loads[end] as usize).filter(|_| loads[0] != loads[1]);
                    load.map_or([0.0; 2], |load| {
                        [load.inv_mass, load.inv_inertia * arms[end].length()]
                    })
                });
                let own = stiffness(ends, (length as f32 + slack.min(0.0)).max(shortest));
                stiffest = stiffest.max(own + if last.0 == index { last.1 } else { 0.0 });
                last = (index + 1, own);
                let (apart, bends) =
                    ((centers[1] - centers[0]).as_vec2(), nodes.map(|node| node.bend as f32));
                let gripped = rope.anchors.friction > 0.0 && loads[0] != loads[1];
                let strand = if gripped {
                    self.add_strand(rope, (index, first_strand), loads, length as f32)
                } else {
                    NONE
                };
                self.spans.push(MovingSpan {
                    loads,
                    arms,
                    apart,
                    bends,
                    strand,
                    direction: direction.as_vec2(),
                    length: length as f32,
                });
            }
        }
        let (settings, strands) = (&rope.anchors, &mut self.strands[first_strand..]);
        // A winch is at the first end, and pulls against the friction of any bends before the first strand.
        let whole: f32 = strands.iter().map(|strand| strand.portion).sum();
        for (place, strand) in strands.iter_mut().enumerate() {
            strand.portion = if settings.reel == 0.0 {
                strand.portion / whole
            } else {
                f32::from(u8::from(place == 0))
            };
        }
        let lead = strands.first().map_or(1.0, |first| rope.grip(0, first.index));
        let lightest =
            self.loads[first_load..].iter().map(|load| load.inv_mass).fold(0.0, f32::max);
        let winch = settings
            .reel_force
            .map_or(weight, |force| force.min(self.bearable / lightest + rope.burden));
        let sliding = self
            .strands
            .get(first_strand)
            .filter(|_| settings.reel < 0.0)
            .map_or(1.0, |first| first.share * lead);
        self.ropes.push(Constraint {
            loads: first_load..self.loads.len(),
            spans: first_span..self.spans.len(),
            strands: first_strand..self.strands.len(),
            spring: rope.is_elastic().then_some((settings.stiffness, settings.damping)),
            slack,
            spare: (f64::from(settings.max_length) - rope.length).max(0.0) as f32,
            // A bungee is wound in between steps.
            reel: if rope.is_elastic() { settings.reel.max(0.0) } else { settings.reel } * self.h,
            reel_impulse: winch * self.h / lead,
            lead: sliding.max(1.0),
            winch,
            mass: 0.0,
            least_response: 0.0,
            max_impulse: most / stiffest,
            strength: settings.break_force * self.dt
                / if winch > settings.break_force { sliding.max(1.0) } else { 1.0 },
            stretch: 0.0,
            drift: 0.0,
            impulse: rope.carried * self.h,
            total: 0.0,
        });
    }

    /// Adds the span at `index` to the strands of its rope, which start at `first`.
    fn add_strand(
        &mut self,
        rope: &Rope,
        (index, first): (usize, usize),
        loads: [u32; 2],
        length: f32,
    ) -> u32 {
        let (mut grip, mut share) =
            (1.0, if rope.carried > 0.0 { rope.path.nodes[index].share } else { 1.0 });
        if let Some(last) = self.strands[first..].last() {
            grip = rope.grip(last.index, index);
            share = share.max(last.share / grip).min(last.share * grip);
        }
        let portion = length.max(1e-6 * self.metre);
        self.strands.push(Strand {
            index,
            loads,
            terms: [Vec3::ZERO; 2],
            drift: 0.0,
            portion,
            grip,
            share,
        });
        self.strands.len() as u32 - 1
    }

    /// Measures each path as it now stands, and applies the last sub-step's pull along it.
    pub fn warm(&mut self, rows: &mut Rows) {
        for rope in &mut self.ropes {
            self.loads[rope.loads.clone()]
                .iter_mut()
                .for_each(|load| (load.linear, load.angular) = (Vec2::ZERO, 0.0));
            let (mut growth, mut drift) = (0.0, 0.0);
            for span in &self.spans[rope.spans.clone()] {
                let strand = self.strands.get_mut(span.strand as usize);
                let (longer, curving) =
                    span.measure((&mut self.loads, strand), rows, self.h, self.has_arms);
                (growth, drift) = (growth + longer, drift + curving);
            }
            if rope.reel > 0.0 {
                let paid = rope.reel.min(rope.spare);
                (rope.slack, rope.spare) = (rope.slack + paid, rope.spare - paid);
            } else if self.started {
                // The winch keeps whatever it won in the last sub-step.
                rope.slack = growth.max(rope.slack + rope.reel).min(rope.slack);
            }
            (rope.stretch, rope.drift) = (growth - rope.slack, drift);

            let strands = &self.strands[rope.strands.clone()];
            let gripped = (!strands.is_empty())
                .then(|| Capstan { loads: &mut self.loads, rows }.aim(strands));
            let (mut response, mut heaviest) = (0.0, f32::MAX);
            for load in &self.loads[rope.loads.clone()] {
                response += load.linear.length_squared() * load.inv_mass
                    + load.angular * load.angular * load.inv_inertia;
                heaviest = if load.inv_mass > 0.0 { heaviest.min(load.inv_mass) } else { heaviest };
                load.pull(rope.impulse, rows);
            }
            // A body that barely bends a straight rope has almost no effect on its length.
            rope.least_response = heaviest * 1e-3;
            rope.mass = 1.0 / gripped.unwrap_or(response).max(rope.least_response);
        }
        self.started = true;
    }

    /// Solves each rope once. With `recover`, any stretch is taken back too.
    pub fn pull(&mut self, rows: &mut Rows, recover: bool) {
        self.passes += 1;
        let limits = (self.h, if recover { self.max_push } else { 0.0 });
        for rope in &mut self.ropes {
            let strands = &mut self.strands[rope.strands.clone()];
            if strands.is_empty() {
                let (loads, mut speed) = (&self.loads[rope.loads.clone()], rope.drift);
                for load in loads {
                    let [x, y, spin, _] = rows.velocity[load.row as usize];
                    speed += load.linear.dot(Vec2::new(x, y)) + load.angular * spin;
                }
                let change = rope.settle(speed, [1.0; 2], limits);
                loads.iter().for_each(|load| load.pull(change, rows));
            } else {
                let mut capstan = Capstan { loads: &mut self.loads, rows };
                rope.settle_gripped(strands, &mut capstan, limits);
                if rope.impulse > 0.0 && strands.len() > 1 {
                    rope.impulse = capstan.grip(strands, rope.impulse, self.passes);
                    rope.settle_gripped(strands, &mut capstan, limits);
                }
            }
            rope.total += if recover { 0.0 } else { rope.impulse };
        }
    }

    pub fn store(&self, index: usize, rope: &mut Rope, dt: f32) {
        let Constraint { impulse, total, lead, winch, reel_impulse, ref strands, .. } =
            self.ropes[index];
        let lead = lead.min(winch * dt / total).max(1.0);
        rope.carry(impulse / self.h, total * lead / dt);
        (rope.stalled, rope.lead) = (impulse >= reel_impulse, lead);
        for strand in self.strands[strands.clone()].iter().filter(|strand| strand.share > 0.0) {
            rope.path.nodes[strand.index].share = strand.share;
        }
    }
}

impl Constraint {
    /// Finds its impulse for a path that lengthens at `speed`, and returns the change. The winch bears the
    /// share `first` of it, and the rope as a whole `mean`. Stretch is taken back at up to `max_push`.
    #[inline]
    fn settle(&mut self, speed: f32, [first, mean]: [f32; 2], (h, max_push): (f32, f32)) -> f32 {
        let (old, stretch) = (self.impulse, self.stretch);
        let wanted = match self.spring {
            // A spring is a real force, which the relaxing pass must leave alone.
            Some(_) if max_push == 0.0 => old,
            Some(_) if stretch + speed.max(0.0) * h <= 0.0 => 0.0,
            Some((stiffness, damping)) => {
                let stiffness = stiffness / mean;
                let resistance = spring_resistance(h * (stiffness / self.mass).sqrt(), damping);
                ((old + self.mass * speed) * resistance + stiffness * h * stretch)
                    / (1.0 + resistance)
            }
            None => {
                let rate = stretch / h;
                let holding = old
                    + self.mass
                        * (speed + if rate > 0.0 { (rate * RECOVERY).min(max_push) } else { rate });
                holding.max(
                    (holding - self.mass * self.reel.min(0.0) / h).min(self.reel_impulse / first),
                )
            }
        };
        self.impulse = wanted.min(self.max_impulse).min(self.strength - self.total).max(0.0);
        self.impulse - old
    }

    fn settle_gripped(&mut self, strands: &[Strand], capstan: &mut Capstan, limits: (f32, f32)) {
        self.mass = 1.0 / capstan.aim(strands).max(self.least_response);
        let mean = strands.iter().map(|strand| strand.share * strand.portion).sum();
        let change = self.settle(capstan.speed(strands), [strands[0].share, mean], limits);
        capstan.loads[self.loads.clone()].iter().for_each(|load| load.pull(change, capstan.rows));
    }
}

impl Load {
    #[inline]
    pub fn pull(&self, impulse: f32, rows: &mut Rows) {
        let row = &mut rows.velocity[self.row as usize];
        row[0] -= self.linear.x * (impulse * self.inv_mass);
        row[1] -= self.linear.y * (impulse * self.inv_mass);
        row[2] -= self.angular * (impulse * self.inv_inertia);
    }
}

impl MovingSpan {
    /// Adds its share to its loads. Returns how much longer it has become, with the arcs at its
    /// ends, and how fast curvature will lengthen it over this sub-step.
    #[inline]
    fn measure(
        &self,
        (loads, strand): (&mut [Load], Option<&mut Strand>),
        rows: &Rows,
        h: f32,
        turning: bool,
    ) -> (f32, f32) {
        let (mut apart, mut relative, mut inward) = (self.apart, Vec2::ZERO, Vec2::ZERO);
        let mut arms = self.arms;
        for (end, sign) in [(0, -1.0), (1, 1.0)] {
            let Some(load) = loads.get(self.loads[end] as usize) else { continue };
            let ([x, y, spin, _], pose) =
                (rows.velocity[load.row as usize], rows.pose[load.row as usize]);
            if turning {
                arms[end] = Vec2::new(pose[2], pose[3]).rotate(self.arms[end]);
            }
            apart += (Vec2::new(pose[0], pose[1]) + (arms[end] - self.arms[end])) * sign;
            relative += (Vec2::new(x, y) + arms[end].perp() * spin) * sign;
            inward -= arms[end] * (spin.abs() * (spin.abs() * h / 2.0).min(1.0) * sign);
        }
        let step = self.bends[1] - self.bends[0];
        let span = Span::new(apart.as_dvec2(), step.into());
        let (direction, length) = (span.direction.as_vec2(), span.length as f32);
        for (end, sign) in [(0, -1.0), (1, 1.0)] {
            if let Some(load) = loads.get_mut(self.loads[end] as usize) {
                load.linear += direction * sign;
                load.angular += arms[end].perp_dot(direction) * sign;
            }
        }
        let mut longer = (span.length - f64::from(self.length)) as f32;
        if step != 0.0 {
            longer -= step * angle_between(self.direction.as_dvec2(), span.direction) as f32;
        }
        let across = direction.perp_dot(relative).abs();
        let swing = across * (across * h / (2.0 * length + 1e-12)).min(1.0);
        let drift = swing + direction.dot(inward);
        if let Some(strand) = strand {
            // It pulls where it leaves a pivot's rim, and so can turn it.
            let term =
                |end: usize| direction.extend(arms[end].perp_dot(direction) + self.bends[end]);
            (strand.terms, strand.drift) = ([-term(0), term(1)], drift);
        }
        (longer, drift)
    }
}
