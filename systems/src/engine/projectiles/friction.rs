//! The friction of a ricochet: at a bounce, and as it slides.

use glam::DVec2;

use super::flight::{Flight, FlightContext, Strike};
use super::recoil::Recoil;
use super::scenery::Scenery;
use crate::engine::bodies::Part;

impl Flight {
    /// The coefficient against a part.
    #[inline]
    pub(super) fn friction_on(&self, part: &Part) -> f64 {
        self.ballistics.map_or(0.0, |own| (own.friction.sqrt() * part.root_friction).into())
    }

    /// The velocity that friction takes at `arm` on the body, once a bounce has taken `loss`.
    #[inline(never)]
    pub(super) fn rub(
        &self,
        (part, normal): (&Part, DVec2),
        struck: &mut impl Recoil,
        arm: DVec2,
        loss: DVec2,
    ) -> DVec2 {
        let (tangent, most) = (normal.perp(), self.friction_on(part) * loss.dot(normal).abs());
        let relative = self.velocity - loss - struck.velocity_at(arm)
            + tangent * f64::from(part.surface_speed);
        match relative.dot(tangent).min(most).max(-most) {
            0.0 => DVec2::ZERO,
            slowing => struck.drag(self.mass.into(), (arm, relative), tangent * slowing),
        }
    }

    /// Brakes it for the rest of the step on a `surface`, which moves so, that it is `pressing` on.
    #[inline(never)]
    pub(super) fn slide<S: Scenery>(
        &mut self,
        strike: &Strike,
        surface: DVec2,
        pressing: f64,
        context: &FlightContext<S>,
    ) {
        let (part, tangent, dt) = (
            context.scenery.part(strike.part).0,
            strike.normal.perp(),
            f64::from(context.tuning.dt),
        );
        let slip = (self.velocity - surface).dot(tangent) + f64::from(part.surface_speed);
        let needed = slip / ((self.end - self.time) * dt) + self.gravity.dot(tangent);
        let (most, hair) =
            (self.friction_on(part) * pressing, 4.0 * self.creep(context.tuning) * dt);
        let is_still = part.surface_speed == 0.0 && context.scenery.motion(strike.part).is_still();
        if is_still
            && needed.abs() <= most
            && self.position.distance(self.start.as_dvec2()) + slip.abs() * dt < hair
        {
            // It hovers by a hair between steps, and would creep downhill with each fall.
            (self.position, self.velocity, self.time) =
                (self.start.as_dvec2(), DVec2::ZERO, self.end);
        } else {
            self.braking = tangent * -needed.min(most).max(-most);
            self.gravity += self.braking;
        }
    }
}
