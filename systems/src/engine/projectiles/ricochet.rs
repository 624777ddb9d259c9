//! Clean ricochets of eight simple flights at once.

use fearless_simd::{Simd, mask64x8, prelude::*};
use glam::{DVec2, Vec2};
use limpet2d_collision::lanes::{
    LANES, Precise, PreciseVec, WideVec, direction, gather, gather_vectors, narrow, scatter,
    scatter_vectors, set_bits, widen,
};
use limpet2d_collision::{Segments, each_lane};
use limpet2d_core::exhaustive::{Exhaustive, OnHit};
use limpet2d_core::internal::Internal;

use super::pushes::Pusher;
use super::rows::RowView;
use super::simple::{SimpleFlight, WideFlights};
use super::strike::MAX_BOUNCES;
use super::targets::TargetId;
use super::{CollisionWorld, FlightContext, Log};
use crate::engine::bodies::Body;
use crate::engine::events::{Hit, ShapePoint};

/// Simple flights that have reached their first targets, which are all walls or all dynamic bodies.
pub struct Ricochets<S: Simd> {
    /// A bit for each lane whose ricochet is clean. Nothing has been done for the others.
    pub clean: u64,
    /// As they leave.
    simples: WideFlights<S>,
    point: PreciseVec<S>,
    /// The same, on its body.
    local: WideVec<S>,
    normal: PreciseVec<S>,
    /// The speed that each gains along the normal.
    gain: Precise<S>,
    surface: Surface<S>,
}

/// How what is struck moves, in a whole step.
struct Surface<S: Simd> {
    /// Along the normal.
    approach: Precise<S>,
    /// How far it turns, and how far its centre of mass is from the hit and goes.
    turn: Precise<S>,
    reach: Precise<S>,
    shift: Precise<S>,
}

impl<S: Simd> Ricochets<S> {
    /// Works out those of the `used` lanes. With a `pusher`, their targets are dynamic, and are pushed.
    #[inline(always)]
    pub fn new(
        simd: S,
        (members, used): ([&SimpleFlight; LANES], u64),
        (view, pusher): (&RowView, Option<&mut Pusher>),
        context: &FlightContext<CollisionWorld>,
        log: &mut Log,
    ) -> Self {
        let restitution = widen(limpet2d_collision::lanes::Wide::load_array(
            simd,
            each_lane!(|lane| {
                let (shot, stops) = (view.get(members[lane].row), members[lane].stops);
                let lasts = (stops + 1 < MAX_BOUNCES) & (shot.hits() < shot.max_hits - 1);
                match shot.on_hit.exhaustive() {
                    OnHit::Ricochet { restitution } if lasts => restitution,
                    OnHit::Ricochet { .. }
                    | OnHit::Pierce { .. }
                    | OnHit::Destroy
                    | OnHit::Stick => f32::NAN,
                }
            }),
        ));
        let mut simples = WideFlights::gather(simd, members, context);
        let normal = PreciseVec::gather(
            simd,
            #[inline(always)]
            |lane| members[lane].normal,
        );
        let (paths, dt, zero) = (simples.paths(), simples.dt, Precise::splat(simd, 0.0));
        let span = paths.span * simples.along;
        (simples.from, simples.velocity) =
            (paths.from + paths.travel * simples.along, simples.velocity_after(span));
        simples.time += span;
        let (point, speed) = (simples.from - normal * paths.radius, -simples.velocity.dot(normal));
        let (gain, surface) = (
            (restitution + 1.0) * speed,
            Surface { approach: zero, turn: zero, reach: zero, shift: zero },
        );
        let targets = &context.scenery.grid.targets;
        let [origin, rotation] = gather_vectors(
            simd,
            #[inline(always)]
            |lane| {
                let start = targets.get(members[lane].target).start;
                [start.position, start.rotation]
            },
        );
        // A wall's only lacks its rotation.
        let local = point.narrow() - origin;
        let mut ricochets = Self { clean: used, simples, point, local, normal, gain, surface };

        // Well over the distances in a step at which it would rest, creep or slide.
        let brisk = simples.from.taxicab() * 2.4e-7
            + simples.gravity.taxicab() * (dt * dt)
            + f64::from(context.tuning.allowance) * 0.02;
        ricochets.keep(simples.time.simd_lt(1.0 - 1e-9));
        match pusher {
            None => ricochets.keep((speed * restitution * dt).simd_gt(brisk)),
            Some(pusher) => {
                let slots =
                    each_lane!(|lane| context.scenery.grid.targets.get(members[lane].target).loose);
                let bodies = each_lane!(|lane| &context.scenery.bodies.state[slots[lane] as usize]);
                ricochets.push((slots, bodies), [restitution, speed, brisk], pusher, log);
            }
        }
        ricochets.simples.velocity = simples.velocity + normal * ricochets.gain;
        ricochets.local = rotation.unrotate(ricochets.local);
        ricochets
    }

    #[inline(always)]
    fn keep(&mut self, clean: mask64x8<S>) {
        self.clean &= clean.to_bitmask();
    }

    /// Shares each hit with its body, one after another, since two may be at the same one.
    #[inline(always)]
    fn push(
        &mut self,
        (slots, bodies): ([u32; LANES], [&Body; LANES]),
        [restitution, speed, brisk]: [Precise<S>; 3],
        pusher: &mut Pusher,
        log: &mut Log,
    ) {
        let (simd, simples, normal) = (speed.simd, self.simples, self.normal);
        let [origin, _] = gather_vectors(simd, |lane| {
            [bodies[lane].motion.start.position, bodies[lane].motion.start.rotation]
        });
        let [offset, shift] =
            gather_vectors(simd, |lane| [bodies[lane].motion.arm, bodies[lane].motion.shift]);
        let [_, inv_mass, inv_inertia, turn] = gather(simd, |lane| {
            let body = bodies[lane];
            [body.spin, body.inv_mass, body.inv_inertia, body.motion.turn]
        });
        // As `Motion::localize_at`.
        let time = narrow(simples.time);
        self.local = direction(turn * time).unrotate(self.local - (offset + shift * time)) + offset;
        self.clean &= turn.abs().simd_le(std::f32::consts::PI).to_bitmask();
        let (shift, turn, mass) = (shift.widen(), widen(turn), widen(simples.mass));
        let arm = self.point - (origin.widen() + offset.widen() + shift * simples.time);
        let lever = arm.cross(normal);
        let approach = shift.dot(normal) + turn * lever;
        self.surface = Surface { approach, turn, reach: arm.taxicab(), shift: shift.taxicab() };
        let meeting = speed * simples.dt + approach;
        self.keep(meeting.simd_gt(brisk));

        // What the body's velocity and spin lose for each unit of the simple flight's gain.
        let (linear, angular) = (mass * widen(inv_mass), mass * widen(inv_inertia) * lever);
        let share = (restitution + 1.0) / (linear + angular * lever + 1.0);
        let (least, mut gains) = ((meeting + brisk) / simples.dt, [0.0; LANES]);
        let [x, y, lever, speed, linear, angular, share, least] =
            [*normal.x, *normal.y, *lever, *speed, *linear, *angular, *share, *least];
        for lane in set_bits(self.clean).map(|lane| lane % LANES) {
            let (push, body, normal) =
                (pusher.of(slots[lane], log), bodies[lane], DVec2::new(x[lane], y[lane]));
            let closing = (body.velocity.as_dvec2() + push.velocity).dot(normal)
                + (f64::from(body.spin) + push.spin) * lever[lane]
                + speed[lane];
            gains[lane] = share[lane] * closing;
            if gains[lane] > least[lane] {
                push.velocity -= normal * (gains[lane] * linear[lane]);
                push.spin -= gains[lane] * angular[lane];
            } else {
                self.clean &= !(1 << lane);
            }
        }
        self.gain = Precise::load_array(simd, gains);
    }

    /// Reports the clean ones.
    #[inline(always)]
    pub fn report(
        &self,
        members: [&SimpleFlight; LANES],
        view: &mut RowView,
        context: &FlightContext<CollisionWorld>,
        log: &mut Log,
    ) {
        let (simd, simples) = (self.gain.simd, &self.simples);
        let impulse = (-self.normal * self.gain * widen(simples.mass)).narrow();
        let (mut places, mut impulses) = ([[Vec2::ZERO; 2]; LANES], [[Vec2::ZERO; 2]; LANES]);
        scatter_vectors(simd, [self.point.narrow(), self.normal.narrow()], |lane, pair| {
            places[lane] = pair
        });
        scatter_vectors(simd, [impulse, self.local], |lane, pair| impulses[lane] = pair);
        let times = *(simples.time * simples.dt + context.clock);
        for lane in set_bits(self.clean).map(|lane| lane % LANES) {
            let (simple, [point, normal]) = (members[lane], places[lane]);
            let (target, [impulse, local]) =
                (context.scenery.grid.targets.get(simple.target), impulses[lane]);
            log.hits.push(Hit {
                projectile: simple.entity,
                body: target.entity,
                point,
                normal,
                impulse,
                shape: ShapePoint { index: target.shape[0], tag: target.shape[1], local },
                time: times[lane],
            });
            view.get_mut(simple.row).1.state_mut().hits += 1;
        }
    }

    /// Writes the next legs into `simples`, and returns them with a bit for each that cannot meet its
    /// last target again.
    #[inline(always)]
    pub fn set_out(
        &self,
        simples: &mut [SimpleFlight; 256],
        numbers: [u8; LANES],
        allowance: f32,
    ) -> (Segments<S>, u64) {
        let (simd, paths) = (self.gain.simd, self.simples.paths());
        let end = (paths.from + paths.travel).narrow();
        let velocity: WideVec<S> = self.simples.velocity_after(paths.span).narrow();
        let numbers = each_lane!(|lane| usize::from(numbers[lane]));
        paths.from.scatter(
            #[inline(always)]
            |lane, from| simples[numbers[lane]].from = from,
        );
        self.simples.velocity.scatter(
            #[inline(always)]
            |lane, velocity| simples[numbers[lane]].velocity = velocity,
        );
        scatter(
            simd,
            [end.x, end.y, velocity.x, velocity.y],
            #[inline(always)]
            |lane, end| {
                let simple = &mut simples[numbers[lane]];
                (simple.end, simple.time, simple.along) = (end, paths.start[lane], f64::INFINITY);
                (simple.target, simple.stops) = (TargetId::NONE, simple.stops + 1);
            },
        );

        // A piece is convex, so it lies behind its tangent. Seen from it, the leg bends by at most this.
        let Surface { approach, turn, reach, shift } = self.surface;
        let (turn, length) = (turn.abs() * paths.span, paths.travel.taxicab() + shift);
        let bend = turn * (turn * (reach + length + paths.radius * 2.0) + length * 2.0) * 1.5;
        let escapes = (paths.travel.dot(self.normal) - approach * paths.span)
            .simd_gt(bend + turn * paths.radius);
        ((paths.from.narrow(), end, self.simples.radius + allowance), escapes.to_bitmask())
    }
}
