//! One projectile's way through one step: straight legs from hit to hit.

use glam::{DVec2, Vec2};
use hecs::Entity;
use limpet2d_collision::{Found, Path, Touch, sweep_disc};
use limpet2d_core::exhaustive::{self, Exhaustive, OnHit};
use limpet2d_core::internal::Course;
use limpet2d_core::{Ballistics, BodyKind, Filter, MineState, Projectile, SpentCause};
use smallvec::SmallVec;

use super::medium::{MAX_DECAY, Medium, drift};
use super::passage::Passages;
use super::recoil::Struck;
use super::scenery::Scenery;
use super::{Leg, Log};
use crate::engine::bodies::Role;

use crate::engine::storage::NONE;
use crate::engine::tuning::Tuning;

/// A leg strays from the true parabola by at most this, in metres: under gravity alone, and with ballistics or
/// in a field.
const MAX_SAGITTA: [f64; 2] = [0.0004, 0.001];
/// The most legs that a step is cut into for that, and for a field's drag.
const MAX_LEGS: f64 = 16.0;
const MAX_DRAGGED_LEGS: f64 = 64.0;

/// What a flight is flown in.
pub struct FlightContext<'a, S> {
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
    /// The number of its row.
    pub row: u32,
    pub position: DVec2,
    pub velocity: DVec2,
    /// The share of the step that has passed, and the share at which the flight ends.
    pub time: f64,
    pub end: f64,
    /// What becomes of it at `end`, if it does not fly on.
    pub fate: Option<SpentCause>,
    /// Where it was as the step began.
    pub start: Vec2,
    /// Its whole acceleration but for drag: its `weight`, its ballistics' and its medium's, and what a
    /// surface that it slides on adds.
    pub gravity: DVec2,
    pub weight: Vec2,
    pub ballistics: Option<Ballistics>,
    pub medium: Medium,
    /// The part of `gravity` that is friction.
    pub braking: DVec2,
    /// How many surfaces of fields it has crossed in this step.
    pub crossings: u32,
    pub radius: f32,
    pub mass: f32,
    pub drag: f32,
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

/// The largest acceleration, summed over the axes, under which a whole step is one leg. It is more for a
/// flight that is `pushed`, by its ballistics or a field. The margin covers rounding.
pub fn flat_acceleration(pushed: bool, tuning: &Tuning) -> f32 {
    0.999 * MAX_SAGITTA[usize::from(pushed)] as f32 * tuning.metre * 8.0 / (tuning.dt * tuning.dt)
}

impl Flight {
    pub fn new(
        (entity, row): (Entity, u32),
        position: Vec2,
        (projectile, ballistics): (&Projectile, Option<&Ballistics>),
        tuning: &Tuning,
    ) -> Self {
        let exhaustive::Projectile {
            velocity,
            radius: &radius,
            mass: &mass,
            gravity_scale,
            drag: &drag,
            lifetime,
            max_hits: &max_hits,
            owner: &owner,
            filter: &filter,
            on_hit,
            intercept,
            state,
        } = projectile.exhaustive();
        let delay = if let Course::Delayed(delay) = state.course { delay } else { 0.0 };
        let (dt, weight) = (tuning.dt, tuning.gravity * gravity_scale);
        // The slack absorbs the rounding of a lifetime that has been counted down.
        let expires = *lifetime <= dt * 1.01;
        Self {
            entity,
            row,
            position: position.as_dvec2(),
            velocity: velocity.as_dvec2(),
            time: if delay > 0.0 { f64::from(delay / dt) } else { 0.0 },
            end: if expires { f64::from(lifetime / dt).min(1.0) } else { 1.0 },
            fate: expires.then_some(SpentCause::Expired),
            start: position,
            gravity: ballistics.map_or(weight, |own| weight + own.acceleration).as_dvec2(),
            weight,
            ballistics: ballistics.copied(),
            medium: Medium::default(),
            braking: DVec2::ZERO,
            crossings: 0,
            radius,
            mass,
            drag,
            owner,
            filter,
            on_hit: on_hit.exhaustive(),
            hits: state.hits,
            max_hits,
            stops: 0,
            leaving: NONE,
            is_mine: false,
            intercepts: *intercept,
            shootable: false,
            met: false,
            passing: Passages::new(),
        }
    }

    /// Makes it the flight of a mine.
    #[inline]
    pub fn carry_mine(&mut self, mine: &MineState) {
        (self.is_mine, self.on_hit, self.shootable) = (true, OnHit::Stick, mine.shootable);
        self.owner = mine.owner.or(self.owner);
    }

    /// Flies until the step ends, or until something that cannot be settled on this thread.
    #[inline]
    pub fn fly<S: Scenery>(&mut self, context: &FlightContext<S>, log: &mut Log) -> Halt {
        while !self.is_over() {
            let path = match context.scenery.has_fields() {
                true => self.leg_among_fields(context),
                false => self.leg(self.leg_span(context.tuning), context.tuning),
            };
            let first = self.search(&path, None, context, log);
            if let Some(halt) = self.fly_leg(&path, first, context, log) {
                return halt;
            }
        }
        self.final_halt()
    }

    /// Whether it has no legs left.
    #[inline]
    fn is_over(&self) -> bool {
        self.end - self.time <= 1e-12
    }

    /// How it ends once it has no legs left.
    #[inline]
    fn final_halt(&self) -> Halt {
        self.fate.map_or(Halt::Arrived, Halt::Spent)
    }

    /// Flies along `path` as far as the `first` thing on it, and strikes that if it can.
    #[inline(always)]
    pub fn fly_leg<S: Scenery>(
        &mut self,
        path: &Path,
        first: Option<(Strike, f64)>,
        context: &FlightContext<S>,
        log: &mut Log,
    ) -> Option<Halt> {
        let along = first.map_or(1.0, |(_, along)| along);
        self.advance(path, along, context.tuning);

        let (strike, _) = first?;
        if self.on_hit == OnHit::Stick {
            Some(Halt::Landed(strike))
        } else if context.scenery.part(strike.part).0.kind == BodyKind::Dynamic && !log.is_trial {
            Some(Halt::Waiting(strike))
        } else {
            let mut struck = Struck::unmoved(&context.scenery.motion(strike.part), context.tuning);
            self.strike(&strike, &mut struck, context, log)
        }
    }

    /// Flies the share `along` of `path`.
    #[inline(always)]
    fn advance(&mut self, path: &Path, along: f64, tuning: &Tuning) {
        self.velocity = self.coast(path.span * along * f64::from(tuning.dt)).1;
        self.position = path.from + path.travel * along;
        (self.time, self.leaving) = (path.start + path.span * along, NONE);
    }

    /// The displacement and the final velocity after `seconds` of free flight.
    #[inline(always)]
    pub fn coast(&self, seconds: f64) -> (DVec2, DVec2) {
        let fall = self.gravity * seconds;
        if (self.drag == 0.0) & (self.medium.drag == 0.0) {
            return ((self.velocity + fall * 0.5) * seconds, self.velocity + fall);
        }
        let slowing = f64::from(self.drag) * self.velocity.length() * seconds;
        let mean = if slowing > 1e-9 { libm::log1p(slowing) / slowing } else { 1.0 };
        let decay = f64::from(self.medium.drag) * seconds;
        let (drift, kept) = (drift(decay), 1.0 - decay * drift(decay));
        (
            (self.velocity * (mean * kept) + fall * drift) * seconds,
            self.velocity / (1.0 + slowing) * (1.0 - decay * kept) + fall * kept,
        )
    }

    /// The share of the step that the next leg takes.
    #[inline(always)]
    pub(super) fn leg_span(&self, tuning: &Tuning) -> f64 {
        let (left, dt) = (self.end - self.time, f64::from(tuning.dt));
        let sagitta = self.gravity.abs().element_sum() * (left * dt) * (left * dt) / 8.0;
        let pushed = self.ballistics.is_some() | (self.medium != Medium::default());
        let (most, decay) = (
            MAX_SAGITTA[usize::from(pushed)] * f64::from(tuning.metre),
            f64::from(self.medium.drag) * left * dt,
        );
        if (sagitta <= most) & (decay <= MAX_DECAY) {
            return left;
        }
        let share = |legs: f64, most: f64| (left / legs.ceil().max(1.0)).max(left.min(1.0 / most));
        share((sagitta / most).sqrt(), MAX_LEGS).min(share(decay / MAX_DECAY, MAX_DRAGGED_LEGS))
    }

    /// The straight stretch that takes the next `span` of the step.
    #[inline(always)]
    pub fn leg(&self, span: f64, tuning: &Tuning) -> Path {
        let (travel, _) = self.coast(span * f64::from(tuning.dt));
        Path { from: self.position, travel, radius: self.radius.into(), start: self.time, span }
    }

    /// Finds the first solid part on `path` and the share of the path before it, and goes through the
    /// sensors up to there. The parts of the body `ridden` are left out.
    #[inline]
    pub fn search<S: Scenery>(
        &mut self,
        path: &Path,
        ridden: Option<Entity>,
        context: &FlightContext<S>,
        log: &mut Log,
    ) -> Option<(Strike, f64)> {
        let metre = f64::from(context.tuning.metre);
        let length = path.travel.abs().element_sum();
        let margin = self.radius + context.tuning.allowance;
        let (mut first, mut sensors) = (None, SmallVec::<[(f64, u32); 4]>::new());
        let mut found = Found::new();
        let leaving = std::mem::replace(&mut self.leaving, NONE);
        // A long path is searched in growing stretches, since most of it may never be flown.
        let (mut from, mut stretch) = (0.0, 32.0 * metre);
        while from < 1.0 && first.is_none_or(|(_, along)| along > from) {
            let to = if stretch < length { (from + stretch / length).min(1.0) } else { 1.0 };
            let at = |along: f64| (path.from + path.travel * along).as_vec2();
            context.scenery.along(at(from), at(to), margin, &mut found);
            while let Some(id) = found.pop() {
                if id == leaving || !self.meets(id, ridden, context) {
                    continue;
                }
                let ((part, piece), motion) =
                    (context.scenery.part(id), context.scenery.motion(id));
                let path = &Path { radius: skinned_radius(path, id, context), ..*path };
                match sweep_disc(piece, &motion, path, context.tuning.allowance.into()) {
                    Some(touch) if part.role == Role::Sensor => sensors.push((touch.along, id)),
                    Some(touch) => keep_first(&mut first, (id, touch), path, context),
                    None => {}
                }
            }
            (from, stretch) = (to, stretch * 4.0);
        }
        let flown = first.map_or(1.0, |(_, along)| along);
        if !(sensors.is_empty() && self.passing.is_empty()) {
            self.pass_sensors(path, flown, &mut sensors, context, log);
        }
        if log.is_trial {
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

    /// Whether a part can stop or sense it. Those of the body `ridden` cannot stop it.
    #[inline(always)]
    pub fn meets<S: Scenery>(
        &self,
        id: u32,
        ridden: Option<Entity>,
        context: &FlightContext<S>,
    ) -> bool {
        let part = context.scenery.part(id).0;
        let meets = match part.role {
            Role::Solid | Role::Sensor => true,
            Role::Sticky | Role::Target => !self.is_mine,
            Role::Retired => false,
        };
        let is_on =
            |body: Option<Entity>| body.is_some_and(|body| body == context.scenery.body_of(id));
        // A mine that has just let go would otherwise stick to its own casing.
        meets & self.filter.meets(part.filter) & !(part.casing & (part.entity == self.entity))
            && !((is_on(self.owner) || is_on(ridden)) && part.role != Role::Sensor)
            && self.passing.iter().all(|passage| passage.part != id)
    }
}

/// The least radius that is swept as it is.
#[inline(always)]
pub fn thinnest_disc(tuning: &Tuning) -> f32 {
    4.0 * tuning.allowance
}

/// The radius to sweep against a part with. A ray keeps a skin, so that rounding its position
/// cannot put it behind a segment.
#[inline(always)]
fn skinned_radius<S: Scenery>(path: &Path, id: u32, context: &FlightContext<S>) -> f64 {
    if path.radius >= f64::from(thinnest_disc(context.tuning)) {
        return path.radius;
    }
    ray_radius(path, id, context)
}

#[inline(never)]
fn ray_radius<S: Scenery>(path: &Path, id: u32, context: &FlightContext<S>) -> f64 {
    let allowance = f64::from(context.tuning.allowance);
    let (motion, own) =
        (context.scenery.motion(id), path.from.abs().max((path.from + path.travel).abs()));
    let bounds = context.scenery.part(id).1.bounds(motion.start).swept(motion.shift);
    let rounding = (own.max_element() * 1e-6).min(bounds.rounding().into());
    path.radius.max(allowance * 0.05 + rounding * 0.25)
}

/// Makes the touch of a solid part the `first` on `path`, if it blocks and is the earliest so far.
#[inline(always)]
fn keep_first<S: Scenery>(
    first: &mut Option<(Strike, f64)>,
    (id, Touch { along, normal, depth }): (u32, Touch),
    path: &Path,
    context: &FlightContext<S>,
) {
    let part = context.scenery.part(id).0;
    let rotation =
        || context.scenery.motion(id).pose_at((path.start + path.span * along) as f32).rotation;
    let passes = part.one_way != Vec2::ZERO
        && (depth > f64::from(context.tuning.allowance)
            || !part.blocks(rotation(), normal.as_vec2()));
    if !passes && first.is_none_or(|(strike, first)| (along, id) < (first, strike.part)) {
        *first = Some((Strike { part: id, normal, depth, radius: path.radius }, along));
    }
}
