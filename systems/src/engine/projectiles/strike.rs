//! What happens when a projectile reaches a solid part.

use glam::{DMat2, DVec2};
use limpet2d_collision::{Motion, Path};
use limpet2d_core::SpentCause;
use limpet2d_core::exhaustive::OnHit;

use super::flight::{Flight, FlightContext, Halt, Strike};
use super::pushes::{Push, Pusher};
use super::scenery::{CollisionWorld, Scenery};
use super::{Log, Note};
use crate::engine::bodies::{Body, Role};
use crate::engine::events::Hit;
use crate::engine::tuning::Tuning;

/// After this many bounces in a step, a projectile waits out the rest of it.
pub const MAX_BOUNCES: u32 = 64;
/// The same for the parts that it pierces.
const MAX_PIERCINGS: u32 = 1024;
/// A waiting projectile that is passed between this many bodies is being crushed.
const MAX_HANDOVERS: u32 = 6;

/// A body as a projectile feels it.
#[derive(Clone, Copy, Debug)]
pub struct Struck {
    velocity: DVec2,
    spin: f64,
    inv_mass: f64,
    inv_inertia: f64,
}

impl Struck {
    /// One that carries on whatever hits it.
    #[inline]
    pub fn unmoved(motion: &Motion, tuning: &Tuning) -> Self {
        let rate = 1.0 / f64::from(tuning.dt);
        Self {
            velocity: motion.shift.as_dvec2() * rate,
            spin: f64::from(motion.turn) * rate,
            inv_mass: 0.0,
            inv_inertia: 0.0,
        }
    }

    /// A dynamic body, with the `push` that earlier hits have given it.
    #[inline]
    fn live(body: &Body, push: &Push) -> Self {
        let (inv_mass, inv_inertia) = (body.inv_mass.into(), body.inv_inertia.into());
        let (velocity, spin) =
            (body.velocity.as_dvec2() + push.velocity, f64::from(body.spin) + push.spin);
        Self { velocity, spin, inv_mass, inv_inertia }
    }

    #[inline]
    fn velocity_at(&self, arm: DVec2) -> DVec2 {
        self.velocity + arm.perp() * self.spin
    }

    /// The speed along the unit vector `direction` that a unit impulse along it gives.
    #[inline]
    fn response(&self, arm: DVec2, direction: DVec2) -> f64 {
        self.inv_mass + arm.perp_dot(direction) * arm.perp_dot(direction) * self.inv_inertia
    }
}

impl Flight {
    /// [Strikes](Self::strike) the dynamic body that it has waited at.
    pub fn push(
        &mut self,
        strike: &Strike,
        pusher: &mut Pusher,
        context: &FlightContext<CollisionWorld>,
        log: &mut Log,
    ) -> Option<Halt> {
        let (part, _, body) = context.scenery.bodies.part(strike.part);
        let push = pusher.of(part.body, log);
        let before = Struck::live(body, push);
        let mut struck = before;
        let halt = self.strike(strike, &mut struck, context, log);
        push.velocity += struck.velocity - before.velocity;
        push.spin += struck.spin - before.spin;
        halt
    }

    /// Exchanges momentum with the struck body and reports the hit. Returns why the flight stops, if
    /// it does.
    #[inline]
    pub fn strike<S: Scenery>(
        &mut self,
        strike: &Strike,
        struck: &mut Struck,
        context: &FlightContext<S>,
        log: &mut Log,
    ) -> Option<Halt> {
        let motion = context.scenery.motion(strike.part);
        let (normal, mass) = (strike.normal, f64::from(self.mass));
        let point = self.point_of(strike);
        let center = motion.start.position.as_dvec2()
            + motion.arm.as_dvec2()
            + motion.shift.as_dvec2() * self.time;
        let arm = point - center;
        let relative = self.velocity - struck.velocity_at(arm);
        let surface = Struck::unmoved(&motion, context.tuning).velocity_at(arm);
        self.stops += 1;

        // What the projectile loses, and whether that is a hit to report.
        let (mut loss, mut reported) = (DVec2::ZERO, true);
        match self.on_hit {
            OnHit::Ricochet { restitution } => {
                let closing = (-relative.dot(normal)).max(0.0);
                loss = -normal
                    * ((1.0 + f64::from(restitution)) * closing
                        / (1.0 + mass * struck.response(arm, normal)));
                reported = strike.depth > f64::from(context.tuning.allowance)
                    || !self.is_resting(normal, surface, context.tuning);
            }
            OnHit::Pierce { retain } => {
                reported = self.enter(strike.part, self.position, self.time, context, log);
                let heading = self.velocity.normalize_or_zero();
                let mut slowing = self.velocity.length() * (1.0 - f64::from(retain));
                if struck.inv_mass > 0.0 {
                    // A light body can be brought up to the projectile's speed, and no further.
                    slowing = slowing.min(
                        relative.dot(heading).max(0.0)
                            / (1.0 + mass * struck.response(arm, heading)),
                    );
                }
                loss = if reported { heading * slowing } else { loss };
            }
            OnHit::Destroy | OnHit::Stick => {
                let lever = arm.perp() * (mass * struck.inv_inertia).sqrt();
                let linear = DMat2::from_diagonal(DVec2::splat(1.0 + mass * struck.inv_mass));
                loss = (linear + DMat2::from_cols(lever * lever.x, lever * lever.y)).inverse()
                    * relative;
            }
        }
        self.velocity -= loss;
        struck.velocity += loss * (mass * struck.inv_mass);
        struck.spin += arm.perp_dot(loss) * (mass * struck.inv_inertia);
        if reported {
            self.report(strike, loss * mass, context, log);
        }

        match self.on_hit {
            _ if reported && self.hits >= self.max_hits && self.max_hits != u32::MAX => {
                Some(Halt::Spent(SpentCause::Hit))
            }
            OnHit::Ricochet { .. } => self.rebound(strike, surface, context, log),
            OnHit::Pierce { .. } => (self.stops >= MAX_PIERCINGS).then_some(Halt::Arrived),
            OnHit::Destroy | OnHit::Stick => Some(Halt::Spent(SpentCause::Hit)),
        }
    }

    /// Where it touches the surface.
    #[inline]
    pub fn point_of(&self, strike: &Strike) -> DVec2 {
        self.position - strike.normal * (strike.radius - strike.depth)
    }

    #[inline]
    pub fn report<S: Scenery>(
        &mut self,
        strike: &Strike,
        impulse: DVec2,
        context: &FlightContext<S>,
        log: &mut Log,
    ) {
        let part = context.scenery.part(strike.part).0;
        self.hits = self.hits.saturating_add(1);
        log.hits.push(Hit {
            projectile: self.entity,
            body: part.entity,
            point: self.point_of(strike).as_vec2(),
            normal: strike.normal.as_vec2(),
            impulse: impulse.as_vec2(),
            time: context.clock + self.time * f64::from(context.tuning.dt),
        });
        if part.casing || part.role == Role::Sticky {
            log.notes.push(Note::Shot(part.entity));
        }
    }

    /// The speed at which a projectile leaves a surface however dead the bounce: enough that it
    /// gains more in a step than rounding can take away.
    #[inline]
    fn creep(&self, tuning: &Tuning) -> f64 {
        (f64::from(tuning.allowance) * 0.01 + self.position.abs().max_element() * 1.2e-7)
            / f64::from(tuning.dt)
    }

    /// Whether it only settles against a surface, which is no hit.
    #[inline]
    fn is_resting(&self, normal: DVec2, surface: DVec2, tuning: &Tuning) -> bool {
        let pressing = (-self.gravity.dot(normal)).max(0.0) * f64::from(tuning.dt);
        (surface - self.velocity).dot(normal) < pressing + self.creep(tuning)
    }

    /// Sends it on from a surface that it has bounced off.
    #[inline]
    fn rebound<S: Scenery>(
        &mut self,
        strike: &Strike,
        surface: DVec2,
        context: &FlightContext<S>,
        log: &mut Log,
    ) -> Option<Halt> {
        let (normal, creep) = (strike.normal, self.creep(context.tuning));
        self.position += normal * strike.depth;
        let leaving = (self.velocity - surface).dot(normal);
        // A body that it has knocked away moves off only in the next step.
        if self.stops >= MAX_BOUNCES || leaving < -creep {
            let buried =
                strike.depth > f64::from(context.tuning.allowance) && self.stops >= MAX_BOUNCES;
            return Some(if buried {
                Halt::Spent(SpentCause::Crushed)
            } else {
                self.wait(strike.part, context, log)
            });
        }
        self.velocity += normal * (creep - leaving).max(0.0);
        // Parts are convex, so a straight line that leaves a still one does not come back to it.
        if surface == DVec2::ZERO
            && self.gravity == DVec2::ZERO
            && context.scenery.motion(strike.part).is_still()
        {
            self.leaving = strike.part;
        }
        // Too slow to stay up for the rest of the step, it slides instead.
        let pressing = -self.gravity.dot(normal);
        if leaving < pressing * (self.end - self.time) * f64::from(context.tuning.dt) * 0.5 {
            self.gravity += normal * pressing;
            self.velocity -= normal * (leaving - creep).max(0.0);
        }
        None
    }

    /// Rides on a part until the step ends, keeping its velocity.
    #[cold]
    fn wait<S: Scenery>(
        &mut self,
        mut part: u32,
        context: &FlightContext<S>,
        log: &mut Log,
    ) -> Halt {
        for _ in 0..MAX_HANDOVERS {
            let motion = context.scenery.motion(part).seen_from(self.position.as_vec2());
            let local = motion.pose_at(self.time as f32).localize(glam::Vec2::ZERO);
            let travel = if motion.is_still() {
                DVec2::ZERO
            } else {
                motion.pose_at(self.end as f32).apply(local).as_dvec2()
            };
            let span = self.end - self.time;
            let path = Path {
                from: self.position,
                travel,
                radius: self.radius.into(),
                start: self.time,
                span,
            };
            let Some((strike, along)) =
                self.search(&path, Some(context.scenery.body_of(part)), context, log)
            else {
                (self.position, self.time) = (self.position + travel, self.end);
                return self.fate.map_or(Halt::Arrived, Halt::Spent);
            };
            (self.position, self.time, part) =
                (self.position + travel * along, self.time + span * along, strike.part);
        }
        Halt::Spent(SpentCause::Crushed)
    }
}
