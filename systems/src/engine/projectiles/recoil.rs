//! How a struck body gives way: on its own, or with all that is jointed to it.

use glam::{DMat2, DVec2, DVec3};
use limpet2d_collision::Motion;

use super::pushes::{Push, Pusher};
use super::{CollisionWorld, FlightContext, Log};
use crate::engine::bodies::Body;
use crate::engine::impulses::{Effort, HOLD, Impulses, Member, PUSH, SLACK, push_at};
use crate::engine::linkage::{Linkage, Tie};
use crate::engine::storage::NONE;
use crate::engine::tuning::Tuning;

/// No more bodies than this have their joints looked for.
const MAX_MEMBERS: usize = 32;

/// From the body's centre of mass to a hit, and the projectile's velocity relative to that point.
type Blow = (DVec2, DVec2);

/// Takes the blow of a projectile of some mass, and returns the velocity that that loses.
pub trait Recoil {
    fn velocity_at(&self, arm: DVec2) -> DVec2;

    /// Stops it along the unit vector `inward`, and sends it back.
    fn repel(&mut self, mass: f64, blow: Blow, inward: DVec2, restitution: f64) -> DVec2;

    /// Takes `slowing` from it, unless a light body is brought up to its speed first.
    fn drag(&mut self, mass: f64, blow: Blow, slowing: DVec2) -> DVec2;

    /// Brings it to rest on the body.
    fn absorb(&mut self, mass: f64, blow: Blow) -> DVec2;
}

/// A body on its own.
#[derive(Clone, Copy, Debug)]
pub struct Struck {
    pub velocity: DVec2,
    pub spin: f64,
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
    pub fn live(body: &Body, push: &Push) -> Self {
        let (inv_mass, inv_inertia) = (body.inv_mass.into(), body.inv_inertia.into());
        let (velocity, spin) =
            (body.velocity.as_dvec2() + push.velocity, f64::from(body.spin) + push.spin);
        Self { velocity, spin, inv_mass, inv_inertia }
    }

    /// The speed along the unit vector `direction` that a unit impulse along it gives.
    #[inline]
    fn response(&self, arm: DVec2, direction: DVec2) -> f64 {
        self.inv_mass + arm.perp_dot(direction) * arm.perp_dot(direction) * self.inv_inertia
    }

    #[inline]
    fn take(&mut self, mass: f64, arm: DVec2, loss: DVec2) -> DVec2 {
        self.velocity += loss * (mass * self.inv_mass);
        self.spin += arm.perp_dot(loss) * (mass * self.inv_inertia);
        loss
    }
}

impl Recoil for Struck {
    #[inline]
    fn velocity_at(&self, arm: DVec2) -> DVec2 {
        self.velocity + arm.perp() * self.spin
    }

    #[inline]
    fn repel(
        &mut self,
        mass: f64,
        (arm, relative): Blow,
        inward: DVec2,
        restitution: f64,
    ) -> DVec2 {
        let closing = relative.dot(inward).max(0.0);
        self.take(
            mass,
            arm,
            inward * ((1.0 + restitution) * closing / (1.0 + mass * self.response(arm, inward))),
        )
    }

    #[inline]
    fn drag(&mut self, mass: f64, (arm, relative): Blow, slowing: DVec2) -> DVec2 {
        let (heading, mut speed) = (slowing.normalize_or_zero(), slowing.length());
        if self.inv_mass > 0.0 {
            speed = speed
                .min(relative.dot(heading).max(0.0) / (1.0 + mass * self.response(arm, heading)));
        }
        self.take(mass, arm, heading * speed)
    }

    #[inline]
    fn absorb(&mut self, mass: f64, (arm, relative): Blow) -> DVec2 {
        let lever = arm.perp() * (mass * self.inv_inertia).sqrt();
        let linear = DMat2::from_diagonal(DVec2::splat(1.0 + mass * self.inv_mass));
        let response = linear + DMat2::from_cols(lever * lever.x, lever * lever.y);
        self.take(mass, arm, response.inverse() * relative)
    }
}

/// A body, which is the first member, and those that are jointed to it.
pub struct Assembly {
    impulses: Impulses,
    linkage: Linkage,
    before: Vec<DVec3>,
}

impl Assembly {
    /// The pusher must have every jointed body to itself.
    pub fn round(
        slot: u32,
        (pusher, log): (&mut Pusher, &mut Log),
        context: &FlightContext<CollisionWorld>,
    ) -> Self {
        let CollisionWorld { bodies, joints, .. } = *context.scenery;
        let (mut impulses, mut linkage) = (Impulses::default(), Linkage::default());
        impulses.enrol(slot, &bodies.state[slot as usize]);
        for place in 0..MAX_MEMBERS {
            let Some(&Member { slot, inverse, .. }) = impulses.members.get(place) else { break };
            for (id, link) in joints.on(slot).filter(|_| inverse.x > 0.0) {
                if linkage.admits(Tie::Joint(id)) {
                    linkage.add_joint((id, link), 1.0, &mut impulses, bodies, context.tuning);
                }
            }
        }
        for member in impulses.members.iter_mut().filter(|member| member.inverse.x > 0.0) {
            let push = pusher.of(member.slot, log);
            member.velocity += push.velocity.extend(push.spin);
        }
        linkage.weaken(&log.shocks);
        linkage.hold(&mut impulses);
        Self {
            before: impulses.members.iter().map(|member| member.velocity).collect(),
            impulses,
            linkage,
        }
    }

    /// Adds what the blow did to the bodies' pushes, and logs what it did to the joints.
    pub fn hand_over(self, pusher: &mut Pusher, log: &mut Log) {
        for (member, before) in self
            .impulses
            .members
            .iter()
            .zip(self.before)
            .filter(|(member, _)| member.inverse.x > 0.0)
        {
            let (push, change) = (pusher.of(member.slot, log), member.velocity - before);
            (push.velocity, push.spin) = (push.velocity + change.truncate(), push.spin + change.z);
        }
        self.linkage.shocks().for_each(|shock| log.shocks.add(shock));
    }

    /// Stops the projectile along each direction within its bounds, and gives back `restitution` of that.
    fn strike(
        &mut self,
        mass: f64,
        (arm, relative): Blow,
        rows: &[(DVec2, [f64; 2])],
        restitution: f64,
    ) -> DVec2 {
        // One with no mass is given next to none.
        let inverse =
            DVec2::splat((1.0 / mass).min(self.impulses.members[0].inverse.x * 1e9)).extend(0.0);
        let (shot, velocity) =
            (self.impulses.members.len(), (relative + self.velocity_at(arm)).extend(0.0));
        self.impulses.members.push(Member { slot: NONE, inverse, velocity });
        let first = self.impulses.rows.len();
        for &(way, bounds) in rows {
            let terms = [(0, push_at(arm, way)), (shot, -way.extend(0.0))];
            self.impulses.add(terms, bounds.map(|speed| speed / inverse.x));
        }
        let effort = Effort { tolerance: relative.length() * 1e-4, rows: 1024 };
        self.linkage.solve(&mut self.impulses, effort);
        if restitution > 0.0 {
            self.impulses.rows[first].bounds[0] = self.impulses.rows[first].spent * restitution;
            self.linkage.solve(&mut self.impulses, effort);
        }
        self.impulses.rows[first..].iter_mut().for_each(|row| row.bounds = SLACK);
        (velocity - self.impulses.members[shot].velocity).truncate()
    }
}

impl Recoil for Assembly {
    fn velocity_at(&self, arm: DVec2) -> DVec2 {
        let velocity = self.impulses.members[0].velocity;
        velocity.truncate() + arm.perp() * velocity.z
    }

    fn repel(&mut self, mass: f64, blow: Blow, inward: DVec2, restitution: f64) -> DVec2 {
        self.strike(mass, blow, &[(inward, PUSH)], restitution)
    }

    fn drag(&mut self, mass: f64, blow: Blow, slowing: DVec2) -> DVec2 {
        self.strike(mass, blow, &[(slowing.normalize_or_zero(), [0.0, slowing.length()])], 0.0)
    }

    fn absorb(&mut self, mass: f64, blow: Blow) -> DVec2 {
        self.strike(mass, blow, &[(DVec2::X, HOLD), (DVec2::Y, HOLD)], 0.0)
    }
}
