//! Finds the impulses that settle one moment among a few bodies, to convergence.
//!
//! It sweeps projected Gauss-Seidel, and speeds that up with Silcowitz-Hansen, Niebe and Erleben's
//! nonsmooth conjugate gradients, so that a heavy body on a light one takes no more sweeps than any.

use std::ops::Range;

use glam::{DVec2, DVec3};

use crate::engine::bodies::Body;

/// The fewest and the most sweeps that a solve is allowed.
const SWEEPS: [usize; 2] = [6, 128];

/// Each row gives way by this share of its impulse, so that a crush takes a bounded one.
const GIVE: f64 = 1e-7;

/// A body that takes part. Its vectors hold x, y and turning.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub slot: u32,
    /// Of its mass and its inertia.
    pub inverse: DVec3,
    pub velocity: DVec3,
}

/// One direction in which some members push on each other.
#[derive(Clone, Debug)]
pub struct Row {
    terms: Range<usize>,
    /// The least and the most impulse.
    pub bounds: [f64; 2],
    /// If it is friction: the row that presses, and the coefficient.
    pub grip: Option<(usize, f64)>,
    /// The speed that it aims at.
    pub target: f64,
    pub impulse: f64,
    /// The impulse of the earlier solves of this moment.
    pub spent: f64,
    /// The speed that a unit impulse gives, and the inverse of that.
    response: f64,
    mass: f64,
    /// The change of its impulse in the last sweep, and the direction of the search.
    step: f64,
    heading: f64,
}

/// The bounds of a row that only pushes.
pub const PUSH: [f64; 2] = [0.0, f64::INFINITY];
/// Those of one that holds both ways.
pub const HOLD: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
/// Those of one that does nothing.
pub const SLACK: [f64; 2] = [0.0; 2];

/// When a solve stops.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// Once no row changes its speed by more than this.
    pub tolerance: f64,
    /// Or once it has visited about this many rows.
    pub rows: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Impulses {
    pub members: Vec<Member>,
    pub rows: Vec<Row>,
    /// A member, and how the row's speed grows with its velocity.
    terms: Vec<(usize, DVec3)>,
}

/// The term of a push in `direction` at the end of `arm`.
#[inline]
pub fn push_at(arm: DVec2, direction: DVec2) -> DVec3 {
    direction.extend(arm.perp_dot(direction))
}

impl Member {
    /// A body as it now moves.
    pub fn of(slot: u32, body: &Body) -> Self {
        Self {
            slot,
            inverse: DVec2::splat(body.inv_mass.into()).extend(body.inv_inertia.into()),
            velocity: body.velocity.extend(body.spin).as_dvec3(),
        }
    }
}

impl Impulses {
    pub fn clear(&mut self) {
        self.members.clear();
        self.rows.clear();
        self.terms.clear();
    }

    pub fn find(&self, slot: u32) -> Option<usize> {
        self.members.iter().position(|member| member.slot == slot)
    }

    /// The index of a body's member, which is added if it is new.
    pub fn enrol(&mut self, slot: u32, body: &Body) -> usize {
        self.find(slot).unwrap_or_else(|| {
            self.members.push(Member::of(slot, body));
            self.members.len() - 1
        })
    }

    /// Adds a row that aims at 0, and returns its index.
    pub fn add(
        &mut self,
        terms: impl IntoIterator<Item = (usize, DVec3)>,
        bounds: [f64; 2],
    ) -> usize {
        let first = self.terms.len();
        self.terms.extend(terms);
        let terms = first..self.terms.len();
        let [target, impulse, spent, response, mass, step, heading] = [0.0; 7];
        self.rows.push(Row {
            terms,
            bounds,
            grip: None,
            target,
            impulse,
            spent,
            response,
            mass,
            step,
            heading,
        });
        self.rows.len() - 1
    }

    #[inline]
    pub fn speed(&self, row: usize) -> f64 {
        let terms = self.terms[self.rows[row].terms.clone()].iter();
        terms.map(|&(member, term)| term.dot(self.members[member].velocity)).sum()
    }

    /// Adds to a row's impulse.
    #[inline]
    pub fn push(&mut self, row: usize, impulse: f64) {
        self.rows[row].impulse += impulse;
        for &(member, term) in &self.terms[self.rows[row].terms.clone()] {
            let member = &mut self.members[member];
            member.velocity += term * member.inverse * impulse;
        }
    }

    /// The kinetic energy of the members that can be moved, and their mass.
    pub fn energy(&self) -> (f64, f64) {
        self.members.iter().fold((0.0, 0.0), |(energy, total), member| {
            let mass = DVec3::select(
                member.inverse.cmpgt(DVec3::ZERO),
                member.inverse.recip(),
                DVec3::ZERO,
            );
            (energy + mass.dot(member.velocity * member.velocity) / 2.0, total + mass.x)
        })
    }

    /// Takes back the last solve, and has every row aim at 0.
    pub fn retract(&mut self) {
        for row in 0..self.rows.len() {
            self.push(row, -self.rows[row].impulse);
            self.rows[row].target = 0.0;
        }
    }

    /// Counts each row's impulse as spent, so that the next solve cannot take it back.
    pub fn spend(&mut self) {
        self.rows.iter_mut().for_each(|row| row.spent += std::mem::take(&mut row.impulse));
    }

    /// Brings each row to its target as far as its bounds allow.
    pub fn solve(&mut self, Effort { tolerance, rows }: Effort) {
        for row in &mut self.rows {
            let terms = self.terms[row.terms.clone()].iter();
            let response =
                terms.map(|&(member, term)| term.dot(term * self.members[member].inverse));
            (row.response, row.heading) = (response.sum(), 0.0);
            row.mass = if row.response > 0.0 { 1.0 / row.response } else { 0.0 };
        }
        let (mut last, most) =
            (f64::INFINITY, (rows / self.rows.len().max(1)).clamp(SWEEPS[0], SWEEPS[1]));
        for sweeps in 0..most {
            let (size, worst) = self.sweep();
            if worst <= tolerance || worst.is_nan() {
                return;
            }
            // The last sweeps are plain, which leaves no row worse off for a leap that missed.
            let momentum = if size < last && sweeps + 4 < most { size / last } else { 0.0 };
            for index in 0..self.rows.len() {
                let row = &mut self.rows[index];
                let leap = momentum * row.heading;
                row.heading = leap + if size < last { row.step } else { 0.0 };
                if leap != 0.0 {
                    self.push(index, leap);
                }
            }
            last = size;
        }
    }

    /// Returns the squared size of the changes, by energy, and the largest change of speed.
    fn sweep(&mut self) -> (f64, f64) {
        let (mut size, mut worst) = (0.0, 0.0_f64);
        for index in 0..self.rows.len() {
            let row = &self.rows[index];
            let [low, high] = row.grip.map_or(row.bounds, |(pressing, friction)| {
                let most = (self.rows[pressing].impulse * friction).max(0.0).min(row.bounds[1]);
                [-most, most]
            });
            let free = if low == high {
                low
            } else {
                row.impulse + (row.target - self.speed(index)) * row.mass
            };
            let step = (free * (1.0 - GIVE)).max(low).min(high) - row.impulse;
            (size, worst) =
                (size + step * step * row.response, worst.max(step.abs() * row.response));
            self.rows[index].step = step;
            if step != 0.0 {
                self.push(index, step);
            }
        }
        (size, worst)
    }
}
