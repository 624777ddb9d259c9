//! Makes up for a pivot that was gained or lost part-way through a step.
//!
//! The solver has swung the bodies about the old pivot for the whole step. Left to itself, it would
//! jerk them onto the new circle and lose energy. A taut rope really wraps smoothly, so the bodies
//! are moved onto the new circle and their velocity is turned with the rope.

use glam::{DVec2, DVec3};
use limpet2d_collision::collide;
use smallvec::SmallVec;

use super::Rope;
use super::obstacles::Tugs;
use super::path::{Path, Span};
use crate::engine::bodies::{Bodies, Role};
use crate::engine::tuning::Tuning;

/// For each body that moves, how fast a path lengthens with its velocity and spin.
pub type Gradient = SmallVec<[(u32, DVec3); 2]>;

/// At the end of the sweep.
pub fn gradient(path: &Path, bodies: &Bodies) -> Gradient {
    let mut gradient = Gradient::new();
    for index in path.live_spans() {
        let direction = path.span(index, 1.0).direction;
        for (node, pull) in [(&path.nodes[index], -direction), (&path.nodes[index + 1], direction)]
        {
            let body = &bodies.state[node.slot as usize];
            if body.awake {
                let share = pull.extend((node.goal - body.center.as_dvec2()).perp_dot(pull));
                add_share(&mut gradient, node.slot, share);
            }
        }
    }
    gradient
}

impl Rope {
    /// Whether a blow that would lengthen it is passed on.
    pub fn is_taut(&self, tuning: &Tuning) -> bool {
        self.holds_its_length() && (self.tension > 0.0 || self.slack(tuning) == 0.0)
    }

    /// How much longer its path may get, or 0 if it is as good as taut.
    pub fn slack(&self, tuning: &Tuning) -> f32 {
        let slack = (self.length - self.path.length) as f32;
        if slack < tuning.allowance || self.tension > 0.0 && slack < tuning.slop {
            0.0
        } else {
            slack
        }
    }

    /// Its [`gradient`] at `time`, before it has been swept.
    pub fn pulls(&self, time: f32, bodies: &Bodies) -> Gradient {
        let mut gradient = Gradient::new();
        for index in self.path.live_spans() {
            let nodes = [&self.path.nodes[index], &self.path.nodes[index + 1]];
            let motions = nodes.map(|node| *bodies.last_motion(node.slot));
            let points =
                [0, 1].map(|end| motions[end].pose_at(time).apply(nodes[end].local).as_dvec2());
            let direction =
                Span::new(points[1] - points[0], nodes[1].bend - nodes[0].bend).direction;
            for (end, pull) in [-direction, direction].into_iter().enumerate() {
                let arm = points[end] - motions[end].center_at(time).as_dvec2();
                add_share(&mut gradient, nodes[end].slot, pull.extend(arm.perp_dot(pull)));
            }
        }
        gradient
    }
}

fn add_share(gradient: &mut Gradient, slot: u32, share: DVec3) {
    match gradient.iter_mut().find(|entry| entry.0 == slot) {
        Some((_, sum)) => *sum += share,
        None => gradient.push((slot, share)),
    }
}

/// A taut rope whose static pivots changed in this step.
#[derive(Debug)]
pub struct Redirection {
    before: Gradient,
    pub after: Gradient,
    /// The path's length, less the allowed one.
    stretch: f64,
}

impl Redirection {
    /// `None` unless the same dynamic bodies swing on, with nothing in their way.
    pub fn new(
        before: Gradient,
        path: &Path,
        stretch: f64,
        bodies: &Bodies,
        tuning: &Tuning,
    ) -> Option<Self> {
        let (after, margin) = (gradient(path, bodies), tuning.slop + stretch.abs() as f32);
        let is_free =
            |slot: u32| bodies.state[slot as usize].is_dynamic() && is_clear(slot, margin, bodies);
        let alike = before.iter().map(|entry| entry.0).eq(after.iter().map(|entry| entry.0));
        (alike && after.iter().all(|&(slot, _)| is_free(slot))).then_some(Self {
            before,
            after,
            stretch,
        })
    }

    /// A move that is too long for the next step's sweeps to catch up with is added to `tugs`.
    pub fn apply(&self, bodies: &mut Bodies, tugs: &mut Tugs, tuning: &Tuning) {
        let inverse = |slot: u32| {
            let body = &bodies.state[slot as usize];
            DVec2::splat(body.inv_mass.into()).extend(body.inv_inertia.into())
        };
        let inverses: SmallVec<[DVec3; 2]> =
            self.after.iter().map(|&(slot, _)| inverse(slot)).collect();
        let product = |a: &Gradient, b: &Gradient| -> f64 {
            a.iter().zip(b).zip(&inverses).map(|((a, b), inverse)| (a.1 * b.1).dot(*inverse)).sum()
        };
        let response = product(&self.after, &self.after);
        let (before, stretch) = (&self.before, self.stretch);
        if response <= 1e-30 {
            return;
        }

        // A body that barely bends the rope would otherwise go far.
        let moves = self
            .after
            .iter()
            .zip(&inverses)
            .map(|(&(slot, pull), &inverse)| (slot, pull * inverse * (-stretch / response)));
        let allowed = moves.clone().fold(1.0_f64, |allowed, (slot, step)| {
            let body = &bodies.state[slot as usize];
            let distance = step.truncate().length() + step.z.abs() * f64::from(body.reach);
            allowed.min(stretch.abs() / distance)
        });
        let mut work = 0.0;
        for ((slot, step), inverse) in moves.zip(&inverses).filter(|(_, inverse)| inverse.x > 0.0) {
            let step = step * allowed;
            work += bodies.state[slot as usize].acceleration.as_dvec2().dot(step.truncate())
                / inverse.x;
            let (shift, turn) = (step.truncate().as_vec2(), step.z as f32);
            if stretch.abs() > (2.0 * tuning.slop).into() || allowed < 0.9 {
                tugs.tug(slot, (shift, turn), bodies, tuning);
            } else {
                bodies.amend_route(slot, shift, turn, tuning);
            }
        }

        // In the metric of kinetic energy, rotate from the old pull to the new one.

        let (old_size, new_size) = (product(before, before).sqrt(), response.sqrt());
        let cosine = product(before, &self.after) / (old_size * new_size);
        let sine = (1.0 - cosine * cosine).sqrt();
        if !(cosine > 0.3 && sine > 1e-5) {
            return;
        }
        let speed = |gradient: &Gradient| -> f64 {
            let velocity = |slot: u32| {
                bodies.state[slot as usize].velocity.extend(bodies.state[slot as usize].spin)
            };
            gradient.iter().map(|&(slot, pull)| pull.dot(velocity(slot).as_dvec3())).sum()
        };
        let (old_outward, outward) = (speed(before) / old_size, speed(&self.after) / new_size);
        let sideways = (old_outward - cosine * outward) / sine;
        let energy =
            sideways * sideways + outward * outward - old_outward * old_outward + 2.0 * work;
        let gain = (energy.max(0.0).sqrt().copysign(sideways) - sideways) / sine;
        for (((slot, old), (_, new)), inverse) in before.iter().zip(&self.after).zip(&inverses) {
            let change = (*old * (gain / old_size)
                + *new * ((old_outward - outward - gain * cosine) / new_size))
                * *inverse;
            let body = &mut bodies.state[*slot as usize];
            body.velocity += change.truncate().as_vec2();
            body.spin += change.z as f32;
        }
    }
}

/// Whether nothing that could stop a body is within `margin` of it.
fn is_clear(slot: u32, margin: f32, bodies: &Bodies) -> bool {
    bodies.records[slot as usize].parts.iter().all(|&id| {
        let (part, piece, body) = bodies.part(id);
        let near =
            || bodies.parts.overlapping(&bodies.parts.bounds[id as usize].tight.grown(margin));
        near().into_iter().map(|other| bodies.part(other)).all(
            |(other, other_piece, other_body)| {
                let meets = other.role == Role::Solid
                    && other.body != slot
                    && other.filter.meets(part.filter);
                !meets
                    || collide(piece, other_piece, body.pose.relative(other_body.pose), margin)
                        .count
                        == 0
            },
        )
    })
}
