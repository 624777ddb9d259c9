//! What happens when a projectile reaches a solid part.

use glam::{DVec2, Vec2};
use limpet2d_collision::{Found, Path, sweep_disc};
use limpet2d_core::BodyKind;

use limpet2d_core::SpentCause;
use limpet2d_core::exhaustive::OnHit;

use super::flight::{Flight, FlightContext, Halt, Strike};
use super::pushes::Pusher;
use super::recoil::{Assembly, Recoil, Struck};
use super::scenery::{CollisionWorld, Scenery};
use super::{Log, Note};
use crate::engine::bodies::Role;
use crate::engine::events::Hit;
use crate::engine::tuning::Tuning;

/// After this many bounces in a step, a projectile waits out the rest of it.
pub const MAX_BOUNCES: u32 = 64;
/// The same for the parts that it pierces.
const MAX_PIERCINGS: u32 = 1024;
/// A waiting projectile that is passed between this many bodies is being crushed.
const MAX_HANDOVERS: u32 = 6;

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
        if context.scenery.is_jointed(part.body) {
            let mut assembly = Assembly::round(part.body, (pusher, log), context);
            let halt = self.strike(strike, &mut assembly, context, log);
            assembly.hand_over(pusher, log);
            return halt;
        }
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
        struck: &mut impl Recoil,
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
                loss = struck.repel(mass, (arm, relative), -normal, restitution.into());
                if self.ballistics.is_some() {
                    self.gravity -= std::mem::take(&mut self.braking);
                    loss +=
                        self.rub((context.scenery.part(strike.part).0, normal), struck, arm, loss);
                }
                reported = strike.depth > f64::from(context.tuning.allowance)
                    || !self.is_resting(normal, surface, context.tuning);
            }
            OnHit::Pierce { retain } => {
                reported = self.enter(strike.part, self.position, self.time, context, log);
                if reported {
                    let slowing = self.velocity * (1.0 - f64::from(retain));
                    loss = struck.drag(mass, (arm, relative), slowing);
                }
            }
            OnHit::Destroy | OnHit::Stick => loss = struck.absorb(mass, (arm, relative)),
        }
        self.velocity -= loss;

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
        let (part, point) = (context.scenery.part(strike.part).0, self.point_of(strike).as_vec2());
        let local = context.scenery.motion(strike.part).localize_at(point, self.time as f32);
        self.hits = self.hits.saturating_add(1);
        log.hits.push(Hit {
            projectile: self.entity,
            body: part.entity,
            point,
            shape: context.scenery.shape_point(strike.part, local),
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
    pub(super) fn creep(&self, tuning: &Tuning) -> f64 {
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
        if strike.depth > f64::from(context.tuning.allowance) && self.is_hemmed_in(strike, context)
        {
            return Some(Halt::Spent(SpentCause::Crushed));
        }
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
            if self.friction_on(context.scenery.part(strike.part).0) > 0.0 {
                self.slide(strike, surface, pressing, context);
            }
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

    /// Whether the way out of a body or a mine that has come over it leads into something else.
    #[inline(never)]
    fn is_hemmed_in<S: Scenery>(&self, strike: &Strike, context: &FlightContext<S>) -> bool {
        let (scenery, allowance) = (context.scenery, f64::from(context.tuning.allowance));
        let (cover, travel, mut found) =
            (scenery.part(strike.part).0, strike.normal * strike.depth, Found::new());
        if cover.casing || cover.kind != BodyKind::Static {
            scenery.along(
                self.position.as_vec2(),
                (self.position + travel).as_vec2(),
                context.tuning.allowance,
                &mut found,
            );
        }
        let path = Path {
            from: self.position,
            travel,
            radius: allowance * 1e-3,
            start: self.time,
            span: 0.0,
        };
        found.into_iter().any(|id| {
            let (part, piece) = scenery.part(id);
            part.entity != cover.entity
                && part.is_hull()
                && part.one_way == Vec2::ZERO
                && self.meets(id, None, context)
                && sweep_disc(piece, &scenery.motion(id), &path, allowance)
                    .is_some_and(|touch| touch.depth == 0.0)
        })
    }
}
