//! A flight with nothing to it but straight legs and clean ricochets, which is most of a crowd.
//!
//! Its results are those of a [`Flight`], which it becomes as soon as there is more to it.

use fearless_simd::{Simd, prelude::*};
use glam::{DVec2, Vec2};
use hecs::Entity;
use limpet2d_collision::lanes::{LANES, Precise, PreciseVec, Quad, Wide, WideVec, gather, widen};
use limpet2d_collision::{Aabb, Paths, each_lane, prefetch};
use limpet2d_core::internal::{Course, Internal};
use limpet2d_core::{Projectile, Transform};

use super::pushes::Pusher;
use super::rows::RowView;
use super::targets::TargetId;
use super::{CollisionWorld, Flight, FlightContext, Log, Strike};
use crate::engine::tuning::Tuning;

#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub struct SimpleFlight {
    /// At the start of its leg, which goes from the share `time` of the step to the end.
    pub from: DVec2,
    pub velocity: DVec2,
    pub time: f64,
    /// The share of the leg before the first thing found on it.
    pub along: f64,
    /// Its radius, its mass and its acceleration.
    traits: Quad,
    /// The position and the velocity that the leg ends with, if nothing is on it.
    pub end: Quad,
    /// The first thing found, and the normal there.
    pub normal: DVec2,
    pub target: TargetId,
    /// How many times it has been stopped in this step.
    pub stops: u32,
    /// The number of its row.
    pub row: u32,
    pub entity: Entity,
    /// The set of [zones](super::zones) that it is in.
    pub zones: u32,
}

impl SimpleFlight {
    pub const IDLE: Self = Self {
        from: DVec2::ZERO,
        velocity: DVec2::ZERO,
        time: 0.0,
        along: f64::INFINITY,
        traits: [0.0; 4],
        end: [0.0; 4],
        normal: DVec2::ZERO,
        target: TargetId::NONE,
        stops: 0,
        row: 0,
        entity: Entity::DANGLING,
        zones: 0,
    };

    /// Makes it the first leg of a projectile's step.
    #[inline(always)]
    pub fn set_out(
        &mut self,
        (row, entity): (u32, Entity),
        (position, projectile): (Vec2, &Projectile),
        (gravity, zones): (Vec2, u32),
        end: Quad,
    ) {
        let Projectile { velocity, radius, mass, .. } = *projectile;
        (self.from, self.velocity) = (position.as_dvec2(), velocity.as_dvec2());
        (self.time, self.along, self.target) = (0.0, f64::INFINITY, TargetId::NONE);
        (self.traits, self.zones, self.end) = ([radius, mass, gravity.x, gravity.y], zones, end);
        (self.stops, self.row, self.entity) = (0, row, entity);
    }

    /// Round its leg.
    #[inline]
    pub fn bounds(&self, tuning: &Tuning) -> Aabb {
        let bounds = Aabb::between(self.from.as_vec2(), Vec2::new(self.end[0], self.end[1]));
        bounds.grown(self.traits[0] + tuning.allowance + bounds.rounding())
    }

    /// Starts to load what its hit on a dynamic body needs.
    #[inline(always)]
    pub fn prefetch_hit(
        &self,
        view: &RowView,
        pusher: &Pusher,
        context: &FlightContext<CollisionWorld>,
    ) {
        let slot = context.scenery.grid.targets.get(self.target).loose;
        view.prefetch(self.row);
        pusher.prefetch(slot);
        prefetch(context.scenery.bodies.state.as_ptr().wrapping_add(slot as usize), 1);
    }

    /// Flies the rest of its step as a [`Flight`].
    #[inline(never)]
    pub fn fly_alone(
        &self,
        view: &mut RowView,
        context: &FlightContext<CollisionWorld>,
        log: &mut Log,
    ) {
        let (mine, ballistics) = (view.mine(self.row), view.ballistics(self.row));
        let (transform, projectile) = view.get_mut(self.row);
        let mut flight = Flight::new(
            (self.entity, self.row),
            transform.position,
            (projectile, ballistics),
            context.tuning,
        );
        if self.zones != 0 {
            flight.passing = context.scenery.passages.get(self.entity).cloned().unwrap_or_default();
            flight.enter_medium(context.scenery.grid.zones.medium(self.zones));
        }
        mine.inspect(|mine| flight.carry_mine(mine));
        (flight.position, flight.velocity) = (self.from, self.velocity);
        (flight.time, flight.stops) = (self.time, self.stops);
        let halt = context.scenery.grid.targets.plain(self.target).and_then(|target| {
            let path = flight.leg(1.0 - self.time, context.tuning);
            let strike =
                Strike { part: target.part, normal: self.normal, depth: 0.0, radius: path.radius };
            flight.fly_leg(&path, Some((strike, self.along)), context, log)
        });
        flight.conclude(halt, (transform, projectile), context, log);
    }
}

/// Writes the end of a step, a position and a velocity, into a projectile that flies on.
#[inline(always)]
pub fn arrive((transform, projectile): (&mut Transform, &mut Projectile), end: Quad, dt: f32) {
    let (position, velocity) = (Vec2::new(end[0], end[1]), Vec2::new(end[2], end[3]));
    if let Course::Free(travel) | Course::Passing(travel) = &mut projectile.state_mut().course {
        *travel = position - transform.position;
    }
    (transform.position, projectile.velocity) = (position, velocity);
    projectile.lifetime -= dt;
}

/// A simple flight in each lane.
#[derive(Clone, Copy)]
pub struct WideFlights<S: Simd> {
    pub from: PreciseVec<S>,
    pub velocity: PreciseVec<S>,
    pub gravity: PreciseVec<S>,
    /// That of their zones, if any has some.
    pub drag: Option<Precise<S>>,
    pub time: Precise<S>,
    pub along: Precise<S>,
    pub radius: Wide<S>,
    pub mass: Wide<S>,
    pub dt: Precise<S>,
}

impl<S: Simd> WideFlights<S> {
    #[inline(always)]
    pub fn gather(
        simd: S,
        simples: [&SimpleFlight; LANES],
        context: &FlightContext<CollisionWorld>,
    ) -> Self {
        let (tuning, zones) = (context.tuning, &context.scenery.grid.zones);
        let drag = if zones.has_drag {
            Some(widen(Wide::load_array(
                simd,
                each_lane!(|lane| zones.medium(simples[lane].zones).drag),
            )))
        } else {
            None
        };
        let [radius, mass, x, y] = gather(
            simd,
            #[inline(always)]
            |lane| simples[lane].traits,
        );
        let shares = PreciseVec::gather(
            simd,
            #[inline(always)]
            |lane| DVec2::new(simples[lane].time, simples[lane].along),
        );
        Self {
            from: PreciseVec::gather(
                simd,
                #[inline(always)]
                |lane| simples[lane].from,
            ),
            velocity: PreciseVec::gather(
                simd,
                #[inline(always)]
                |lane| simples[lane].velocity,
            ),
            gravity: WideVec::new(x, y).widen(),
            drag,
            time: shares.x,
            along: shares.y,
            radius,
            mass,
            dt: Precise::splat(simd, tuning.dt.into()),
        }
    }

    /// Their legs.
    #[inline(always)]
    pub fn paths(&self) -> Paths<S> {
        let span = -self.time + 1.0;
        let (travel, _) = coast([self.velocity, self.gravity], self.drag, span * self.dt);
        Paths { from: self.from, travel, radius: widen(self.radius), start: self.time, span }
    }

    /// After the share `span` of the step.
    #[inline(always)]
    pub fn velocity_after(&self, span: Precise<S>) -> PreciseVec<S> {
        coast([self.velocity, self.gravity], self.drag, span * self.dt).1
    }
}

/// [`Flight::coast`] in lanes, for no drag but a field's, of at most `MAX_DECAY`.
#[inline(always)]
pub fn coast<S: Simd>(
    [velocity, gravity]: [PreciseVec<S>; 2],
    drag: Option<Precise<S>>,
    seconds: Precise<S>,
) -> (PreciseVec<S>, PreciseVec<S>) {
    let fall = gravity * seconds;
    let Some(drag) = drag else {
        return ((velocity + fall * Precise::splat(seconds.simd, 0.5)) * seconds, velocity + fall);
    };
    let decay = drag * seconds;
    let drift = -decay * (-decay * (-decay * (1.0 / 120.0) + 1.0 / 24.0) + 1.0 / 6.0) + 0.5;
    let kept = -decay * drift + 1.0;
    ((velocity * kept + fall * drift) * seconds, velocity * (-decay * kept + 1.0) + fall * kept)
}
