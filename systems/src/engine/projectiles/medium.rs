//! The fields that a projectile flies through. Its legs end where its centre crosses their surfaces.

use glam::{DVec2, Vec2};
use limpet2d_collision::{Found, Path, sweep_disc};
use limpet2d_core::Field;

use super::flight::{Flight, FlightContext};
use super::scenery::Scenery;
use crate::engine::storage::NONE;

/// After this many crossings in a step, a leg keeps the medium that it starts in.
const MAX_CROSSINGS: u32 = 64;

/// The most that drag times time may be on one leg, if that is to be flown at an even pace.
pub const MAX_DECAY: f64 = 0.1;

/// The sum of the fields at a point. In it, the acceleration is this less `drag` times the velocity.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Medium {
    pub acceleration: Vec2,
    pub drag: f32,
}

impl Medium {
    /// They must come in the order of their parts, for the same bits.
    pub fn of<'a>(fields: impl Iterator<Item = &'a Field>) -> Self {
        fields.fold(Self::default(), |sum, field| Self {
            acceleration: sum.acceleration + (field.acceleration + field.flow * field.drag),
            drag: sum.drag + field.drag,
        })
    }
}

/// Under linear drag, with `decay` its rate times the time, a steady acceleration moves a thing by this times
/// the square of the time. It is (e^-x - 1 + x)/x², or a half with no drag.
#[inline]
pub fn drift(decay: f64) -> f64 {
    if decay > 1.25 * MAX_DECAY {
        return (libm::expm1(-decay) + decay) / (decay * decay);
    }
    0.5 - decay * (1.0 / 6.0 - decay * (1.0 / 24.0 - decay * (1.0 / 120.0)))
}

impl Flight {
    #[inline]
    pub fn enter_medium(&mut self, medium: Medium) {
        (self.medium, self.leaving, self.braking) = (medium, NONE, DVec2::ZERO);
        self.gravity = (self.weight
            + (self.ballistics.unwrap_or_default().acceleration + medium.acceleration))
            .as_dvec2();
    }

    /// Takes on the medium that it is in, and returns its next leg in that.
    #[inline(never)]
    pub(super) fn leg_among_fields<S: Scenery>(&mut self, context: &FlightContext<S>) -> Path {
        let (scenery, tuning, filter) = (context.scenery, context.tuning, self.filter);
        let allowance = f64::from(tuning.allowance);
        let near = |from: DVec2, to: DVec2| {
            let mut found = Found::new();
            scenery.fields_along(from.as_vec2(), to.as_vec2(), tuning.allowance, &mut found);
            found.retain(|id| filter.meets(scenery.part(*id).0.filter));
            found
        };
        // Off to one side, so that a flight along the seam of two fields is in just one.
        let here = self.position + DVec2::new(0.7e-4, 0.3e-4) * allowance;
        let mut inside = near(here, here);
        inside.retain(|&mut id| {
            scenery
                .part(id)
                .1
                .nearest_at(scenery.motion(id).pose_at(self.time as f32), here)
                .distance
                < 0.0
        });
        inside.sort_unstable();
        // The rounded pieces of one shape overlap.
        let shape =
            |id: u32| (scenery.part(id).0.entity, scenery.shape_point(id, Vec2::ZERO).index);
        let distinct = (0..inside.len()).filter(|&place| {
            inside[..place].iter().all(|&other| shape(other) != shape(inside[place]))
        });
        let medium = Medium::of(distinct.filter_map(|place| scenery.field(inside[place])));
        if medium != self.medium {
            self.enter_medium(medium);
        }

        let leg = self.leg(self.leg_span(tuning), tuning);
        let forwards = Path { from: here, radius: 0.0, ..leg };
        let backwards = Path {
            from: here + leg.travel,
            travel: -leg.travel,
            radius: 0.0,
            start: leg.start + leg.span,
            span: -leg.span,
        };
        let crossings = near(here, backwards.from).into_iter().filter_map(|id| {
            let (piece, motion) = (scenery.part(id).1, scenery.motion(id));
            let along = match inside.contains(&id) {
                true => 1.0 - sweep_disc(piece, &motion, &backwards, allowance)?.along,
                false => sweep_disc(piece, &motion, &forwards, allowance)?.along,
            };
            // A little further, so that the next leg starts on the other side.
            let length = (leg.travel - motion.shift.as_dvec2() * leg.span).length();
            Some(along + (0.05 * allowance / length).min(1e-3))
        });
        let along = crossings.fold(1.0, f64::min);
        if along >= 1.0 || self.crossings >= MAX_CROSSINGS {
            return leg;
        }
        self.crossings += 1;
        // Drag makes the first part of a leg the quicker.
        let decay = (f64::from(medium.drag * tuning.dt) * leg.span).min(1.0);
        self.leg(leg.span * along * (1.0 - decay / 2.0 * (1.0 - along)), tuning)
    }
}
