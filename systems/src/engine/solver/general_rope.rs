//! Ropes in the solver: one pull-only constraint on the length of each whole path.
//!
//! Each sub-step pulls along the path as it stands, just hard enough that the length is right after
//! the bodies have moved, curvature included. That is the SHAKE integrator, which conserves energy;
//! removing the outward velocity instead costs a pendulum a fifth of its energy in ten seconds.

use std::ops::{Add, Div, Range};

use glam::Vec2;
use limpet2d_core::BodyKind;

use super::Rows;
use super::stage::Timing;
use crate::engine::bodies::Body;
use crate::engine::ropes::{Rope, Span, angle_between};

use crate::engine::storage::NONE;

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
struct Load {
    row: u32,
    slot: u32,
    inv_mass: f32,
    inv_inertia: f32,
    /// How fast the path lengthens with the body's velocity and spin.
    linear: Vec2,
    angular: f32,
}

/// A span that has a moving end.
#[derive(Clone, Copy, Debug)]
struct MovingSpan {
    /// For each end, its load, or `NONE` if it is still.
    loads: [u32; 2],
    arms: [Vec2; 2],
    /// From centre to centre as the step starts.
    apart: Vec2,
    step: f32,
    /// As it was when the path was last measured.
    direction: Vec2,
    length: f32,
}

#[derive(Clone, Debug)]
struct Constraint {
    loads: Range<usize>,
    spans: Range<usize>,
    /// The allowed length, less the path's when it was last measured.
    slack: f32,
    /// How much more may be paid out.
    spare: f32,
    /// The change of length that the winch tries in each sub-step, and its greatest impulse.
    reel: f32,
    reel_impulse: f32,
    mass: f32,
    max_impulse: f32,
    /// What it may pass on in the whole step before it breaks.
    strength: f32,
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
        let (first_load, first_span) = (self.loads.len(), self.spans.len());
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
                let (apart, step) =
                    ((centers[1] - centers[0]).as_vec2(), (nodes[1].bend - nodes[0].bend) as f32);
                self.spans.push(MovingSpan {
                    loads,
                    arms,
                    apart,
                    step,
                    direction: direction.as_vec2(),
                    length: length as f32,
                });
            }
        }
        let settings = &rope.anchors;
        let lightest =
            self.loads[first_load..].iter().map(|load| load.inv_mass).fold(0.0, f32::max);
        self.ropes.push(Constraint {
            loads: first_load..self.loads.len(),
            spans: first_span..self.spans.len(),
            slack,
            spare: (f64::from(settings.max_length) - rope.length).max(0.0) as f32,
            reel: settings.reel * self.h,
            reel_impulse: settings
                .reel_force
                .map_or(weight, |force| force.min(self.bearable / lightest + rope.burden))
                * self.h,
            mass: 0.0,
            max_impulse: most / stiffest,
            strength: settings.break_force * self.dt,
            stretch: 0.0,
            drift: 0.0,
            impulse: rope.carried * self.h,
            total: 0.0,
        });
    }

    /// Measures each path as it now stands, and applies the last sub-step's pull along it.
    pub fn warm(&mut self, rows: &mut Rows) {
        for rope in &mut self.ropes {
            self.loads[rope.loads.clone()]
                .iter_mut()
                .for_each(|load| (load.linear, load.angular) = (Vec2::ZERO, 0.0));
            let (mut growth, mut drift) = (0.0, 0.0);
            for span in &self.spans[rope.spans.clone()] {
                let (longer, curving) = span.measure(&mut self.loads, rows, self.h, self.has_arms);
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

            let (mut response, mut heaviest) = (0.0, f32::MAX);
            for load in &self.loads[rope.loads.clone()] {
                response += load.linear.length_squared() * load.inv_mass
                    + load.angular * load.angular * load.inv_inertia;
                heaviest = if load.inv_mass > 0.0 { heaviest.min(load.inv_mass) } else { heaviest };
                load.pull(rope.impulse, rows);
            }
            // A body that barely bends a straight rope has almost no effect on its length.
            rope.mass = 1.0 / f32::max(response, heaviest * 1e-3);
        }
        self.started = true;
    }

    /// Solves each rope once. With `recover`, any stretch is taken back too.
    pub fn pull(&mut self, rows: &mut Rows, recover: bool) {
        let inverse_h = 1.0 / self.h;
        for rope in &mut self.ropes {
            let loads = &self.loads[rope.loads.clone()];
            let mut speed = rope.drift;
            for load in loads {
                let [x, y, spin, _] = rows.velocity[load.row as usize];
                speed += load.linear.dot(Vec2::new(x, y)) + load.angular * spin;
            }
            let recovery = if recover {
                (rope.stretch * RECOVERY * inverse_h).min(self.max_push)
            } else {
                0.0
            };
            speed += if rope.stretch > 0.0 { recovery } else { rope.stretch * inverse_h };
            let holding = rope.impulse + rope.mass * speed;
            let winding =
                (holding - rope.mass * rope.reel.min(0.0) * inverse_h).min(rope.reel_impulse);
            let impulse =
                holding.max(winding).min(rope.max_impulse).min(rope.strength - rope.total).max(0.0);
            loads.iter().for_each(|load| load.pull(impulse - rope.impulse, rows));
            rope.impulse = impulse;
            rope.total += if recover { 0.0 } else { impulse };
        }
    }

    pub fn store(&self, index: usize, rope: &mut Rope, dt: f32) {
        let Constraint { impulse, total, .. } = self.ropes[index];
        rope.carry(impulse / self.h, total / dt);
    }
}

impl Load {
    #[inline]
    fn pull(&self, impulse: f32, rows: &mut Rows) {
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
    fn measure(&self, loads: &mut [Load], rows: &Rows, h: f32, turning: bool) -> (f32, f32) {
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
        let span = Span::new(apart.as_dvec2(), self.step.into());
        let (direction, length) = (span.direction.as_vec2(), span.length as f32);
        for (end, sign) in [(0, -1.0), (1, 1.0)] {
            if let Some(load) = loads.get_mut(self.loads[end] as usize) {
                load.linear += direction * sign;
                load.angular += arms[end].perp_dot(direction) * sign;
            }
        }
        let mut longer = (span.length - f64::from(self.length)) as f32;
        if self.step != 0.0 {
            longer -= self.step * angle_between(self.direction.as_dvec2(), span.direction) as f32;
        }
        let across = direction.perp_dot(relative).abs();
        let swing = across * (across * h / (2.0 * length + 1e-12)).min(1.0);
        (longer, swing + direction.dot(inward))
    }
}
