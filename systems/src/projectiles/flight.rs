//! One projectile's way through one step: straight legs from hit to hit.

use glam::{DVec2, Vec2};
use hecs::Entity;
use limpet2d_collision::{Found, Path, Touch, sweep_disc};
use limpet2d_core::internal::Internal;
use limpet2d_core::{BodyKind, Filter, OnHit, Projectile, Transform};
use smallvec::SmallVec;

use super::passage::Passages;
use super::scenery::Scenery;
use super::strike::Struck;
use super::{Leg, Log};
use crate::bodies::Role;
use crate::events::SpentCause;
use crate::storage::NONE;
use crate::tuning::Tuning;

/// A leg strays from the true parabola by at most this, in metres.
const MAX_SAGITTA: f64 = 0.0004;
const MAX_LEGS: f64 = 16.0;

/// What a flight is flown in.
pub struct Sky<'a, S> {
    pub scenery: &'a S,
    pub tuning: &'a Tuning,
    /// Simulated seconds at the start of the step.
    pub clock: f64,
}

/// A solid part that a projectile has reached.
#[derive(Clone, Copy, Debug)]
pub struct Strike {
    pub part: u32,
    pub normal: DVec2,
    /// How far the projectile overlaps it.
    pub depth: f64,
    /// The radius that it was swept with.
    pub radius: f64,
}

/// Why a flight has stopped.
#[derive(Clone, Copy, Debug)]
pub enum Halt {
    /// It has flown the whole step.
    Arrived,
    /// It has reached a dynamic body, and must wait its turn to push it.
    Waiting(Strike),
    /// It sticks here.
    Landed(Strike),
    Spent(SpentCause),
}

#[derive(Clone, Debug)]
pub struct Flight {
    pub entity: Entity,
    pub position: DVec2,
    pub velocity: DVec2,
    /// The share of the step that has passed, and the share at which the flight ends.
    pub time: f64,
    pub end: f64,
    /// What becomes of it at `end`, if it does not fly on.
    pub fate: Option<SpentCause>,
    pub gravity: DVec2,
    pub radius: f32,
    pub mass: f32,
    drag: f32,
    pub owner: Option<Entity>,
    pub filter: Filter,
    pub on_hit: OnHit,
    pub hits: u32,
    pub max_hits: u32,
    /// How many times it has been stopped in this step.
    pub stops: u32,
    /// A part that it is leaving and cannot meet again on its next leg, or `NONE`.
    pub leaving: u32,
    pub is_mine: bool,
    pub intercepts: bool,
    /// It is a mine that a projectile's hit sets off.
    pub shootable: bool,
    /// It meets another projectile at `end`.
    pub met: bool,
    pub passing: Passages,
}

/// Whether a projectile's step, if it meets nothing, is one leg of [`fall`] and no more.
#[inline(always)]
pub fn is_plain(transform: &Transform, projectile: &Projectile, tuning: &Tuning) -> bool {
    let (state, dt) = (projectile.state(), f64::from(tuning.dt));
    let weight = tuning.gravity.abs().element_sum() * projectile.gravity_scale.abs();
    // The margin covers rounding: a projectile that is refused here is only flown more slowly.
    let flat = f64::from(weight) * (dt * dt / 8.0) < 0.999 * MAX_SAGITTA * f64::from(tuning.metre);
    let plain = state.grip.is_none()
        & !state.passing
        & !projectile.intercept
        & (state.delay == 0.0)
        & (projectile.drag == 0.0)
        & (projectile.lifetime > tuning.dt * 1.01);
    plain & flat && transform.validate().is_ok() && projectile.validate().is_ok()
}

/// The displacement and the final velocity along one axis, after `seconds` without drag.
#[inline(always)]
pub fn fall(velocity: f64, gravity: f64, seconds: f64) -> (f64, f64) {
    let gain = gravity * seconds;
    ((velocity + gain * 0.5) * seconds, velocity + gain)
}

impl Flight {
    #[inline]
    pub fn new(entity: Entity, position: Vec2, projectile: &Projectile, tuning: &Tuning) -> Self {
        let (state, dt) = (projectile.state(), tuning.dt);
        // The slack absorbs the rounding of a lifetime that has been counted down.
        let expires = projectile.lifetime <= dt * 1.01;
        Self {
            entity,
            position: position.as_dvec2(),
            velocity: projectile.velocity.as_dvec2(),
            time: if state.delay > 0.0 { f64::from(state.delay / dt) } else { 0.0 },
            end: if expires { f64::from(projectile.lifetime / dt).min(1.0) } else { 1.0 },
            fate: expires.then_some(SpentCause::Expired),
            gravity: (tuning.gravity * projectile.gravity_scale).as_dvec2(),
            radius: projectile.radius,
            mass: projectile.mass,
            drag: projectile.drag,
            owner: projectile.owner,
            filter: projectile.filter,
            on_hit: projectile.on_hit,
            hits: state.hits,
            max_hits: projectile.max_hits,
            stops: 0,
            leaving: NONE,
            is_mine: false,
            intercepts: projectile.intercept,
            shootable: false,
            met: false,
            passing: Passages::new(),
        }
    }

    /// Flies until the step ends, or until something that cannot be settled on this thread.
    #[inline]
    pub fn fly<S: Scenery>(&mut self, sky: &Sky<S>, log: &mut Log) -> Halt {
        while let Some(strike) = self.next_strike(sky, log) {
            let dynamic = sky.scenery.part(strike.part).0.kind == BodyKind::Dynamic;
            if self.on_hit == OnHit::Stick {
                return Halt::Landed(strike);
            } else if dynamic && !log.rehearsing {
                return Halt::Waiting(strike);
            }
            let mut struck = Struck::unmoved(&sky.scenery.motion(strike.part), sky.tuning);
            if let Some(halt) = self.strike(&strike, &mut struck, sky, log) {
                return halt;
            }
        }
        self.fate.map_or(Halt::Arrived, Halt::Spent)
    }

    /// The displacement and the final velocity after `seconds` of free flight.
    #[inline]
    fn coast(&self, seconds: f64) -> (DVec2, DVec2) {
        if self.drag == 0.0 {
            let (x, y) = (
                fall(self.velocity.x, self.gravity.x, seconds),
                fall(self.velocity.y, self.gravity.y, seconds),
            );
            return (DVec2::new(x.0, y.0), DVec2::new(x.1, y.1));
        }
        let fall = self.gravity * seconds;
        let slowing = f64::from(self.drag) * self.velocity.length() * seconds;
        let mean = if slowing > 1e-9 { libm::log1p(slowing) / slowing } else { 1.0 };
        ((self.velocity * mean + fall * 0.5) * seconds, self.velocity / (1.0 + slowing) + fall)
    }

    /// The share of the step that the next leg takes.
    #[inline]
    fn leg_span(&self, tuning: &Tuning) -> f64 {
        let (left, dt) = (self.end - self.time, f64::from(tuning.dt));
        let sagitta = self.gravity.abs().element_sum() * (left * dt) * (left * dt) / 8.0;
        let most = MAX_SAGITTA * f64::from(tuning.metre);
        if sagitta <= most {
            left
        } else {
            (left / (sagitta / most).sqrt().ceil()).max(left.min(1.0 / MAX_LEGS))
        }
    }

    #[inline]
    fn next_strike<S: Scenery>(&mut self, sky: &Sky<S>, log: &mut Log) -> Option<Strike> {
        let dt = f64::from(sky.tuning.dt);
        while self.end - self.time > 1e-12 {
            let span = self.leg_span(sky.tuning);
            let (travel, velocity) = self.coast(span * dt);
            let path = Path {
                from: self.position,
                travel,
                radius: self.radius.into(),
                start: self.time,
                span,
            };
            let Some((strike, along)) = self.search(&path, None, sky, log) else {
                (self.position, self.velocity, self.time) =
                    (path.from + travel, velocity, self.time + span);
                continue;
            };
            self.velocity = self.coast(span * along * dt).1;
            (self.position, self.time) = (path.from + travel * along, self.time + span * along);
            return Some(strike);
        }
        None
    }

    /// Finds the first solid part on `path` and the share of the path before it, and goes through the
    /// sensors up to there. The parts of the body `ridden` are left out.
    #[inline]
    pub fn search<S: Scenery>(
        &mut self,
        path: &Path,
        ridden: Option<Entity>,
        sky: &Sky<S>,
        log: &mut Log,
    ) -> Option<(Strike, f64)> {
        let metre = f64::from(sky.tuning.metre);
        let length = path.travel.abs().element_sum();
        let margin = self.radius + sky.tuning.allowance;
        let (mut first, mut sensors) = (None, SmallVec::new());
        let mut found = Found::new();
        let leaving = std::mem::replace(&mut self.leaving, NONE);
        // A long path is searched in growing stretches, since most of it may never be flown.
        let (mut from, mut stretch) = (0.0, 32.0 * metre);
        while from < 1.0 && first.is_none_or(|(_, along)| along > from) {
            let to = if stretch < length { (from + stretch / length).min(1.0) } else { 1.0 };
            let at = |along: f64| (path.from + path.travel * along).as_vec2();
            sky.scenery.along(at(from), at(to), margin, &mut found);
            while let Some(id) = found.pop() {
                if id != leaving {
                    self.test(id, path, ridden, sky, &mut first, &mut sensors);
                }
            }
            (from, stretch) = (to, stretch * 4.0);
        }
        let flown = first.map_or(1.0, |(_, along)| along);
        if !(sensors.is_empty() && self.passing.is_empty()) {
            self.pass_sensors(path, flown, &mut sensors, sky, log);
        }
        if log.rehearsing {
            let (from, travel) = (path.from, path.travel * flown);
            log.legs.push(Leg {
                from,
                travel,
                start: path.start,
                end: path.start + path.span * flown,
            });
        }
        first
    }

    #[inline]
    fn test<S: Scenery>(
        &self,
        id: u32,
        path: &Path,
        ridden: Option<Entity>,
        sky: &Sky<S>,
        first: &mut Option<(Strike, f64)>,
        sensors: &mut SmallVec<[(f64, u32); 4]>,
    ) {
        let (part, piece) = sky.scenery.part(id);
        let meets = match part.role {
            Role::Solid | Role::Sensor => true,
            Role::Sticky | Role::Target => !self.is_mine,
            Role::Retired => false,
        };
        let is_on = |body: Option<Entity>| body.is_some_and(|body| body == sky.scenery.body_of(id));
        if !(meets & self.filter.meets(part.filter))
            || part.role != Role::Sensor && (is_on(self.owner) || is_on(ridden))
            || self.passing.iter().any(|passage| passage.part == id)
        {
            return;
        }
        let motion = sky.scenery.motion(id);
        let allowance = f64::from(sky.tuning.allowance);
        // A ray keeps a skin, so that rounding its position cannot put it behind a segment.
        let mut radius = path.radius;
        if radius < 4.0 * allowance {
            let own = path.from.abs().max((path.from + path.travel).abs()).max_element();
            let bounds = piece.bounds(motion.start).swept(motion.shift);
            radius =
                radius.max(allowance * 0.05 + (own * 1e-6).min(bounds.rounding().into()) * 0.25);
        }
        let Some(Touch { along, normal, depth }) =
            sweep_disc(piece, &motion, &Path { radius, ..*path }, allowance)
        else {
            return;
        };
        if part.role == Role::Sensor {
            return sensors.push((along, id));
        }
        let rotation = || motion.pose_at((path.start + path.span * along) as f32).rotation;
        let passes = part.one_way != Vec2::ZERO
            && (depth > allowance || !part.blocks(rotation(), normal.as_vec2()));
        if !passes && first.is_none_or(|(strike, first)| (along, id) < (first, strike.part)) {
            *first = Some((Strike { part: id, normal, depth, radius }, along));
        }
    }
}
