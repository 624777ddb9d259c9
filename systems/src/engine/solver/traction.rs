//! Belts, characters' feet and rolling resistance, for the bundles of contacts that have any.

use fearless_simd::{Simd, prelude::*};
use limpet2d_collision::lanes::strips::{Column, Strip, Wide, max, min};
use limpet2d_core::BodyKind;

use super::access::{Axis, BodyPair};
use super::stage::Context;
use crate::engine::bodies::{Part, Parts};
use crate::engine::contacts::Contact;

#[derive(Clone, Default)]
pub struct Traction {
    /// How fast the surfaces slip along the tangent while the bodies do not.
    speed: Column,
    /// The most torque against rolling, for each newton along the normal.
    arm: Column,
    /// The angular impulse against rolling in a sub-step.
    impulse: Column,
}

impl Traction {
    /// `pressure` and `grip` are the impulses that the lane's contact starts with, and `levers` its tangent's.
    pub fn set(
        &mut self,
        lane: usize,
        (contact, parts): (&Contact, &Parts),
        levers: [f32; 2],
        [pressure, grip]: [f32; 2],
    ) {
        let ids = contact.parts;
        let [a, b] = ids.map(|id| &parts.info[id as usize]);
        let speed = |side: usize, part: &Part| {
            if contact.is_treading(side) { part.surface_speed } else { part.belt_speed() }
        };
        let radii = ids.map(|id| match parts.info[id as usize].kind {
            BodyKind::Dynamic => parts.pieces[id as usize].radius,
            _ => 0.0,
        });
        let rounder = usize::from(radii[1] >= radii[0]);
        let arm = a.rolling_resistance.max(b.rolling_resistance) * radii[rounder];
        (self.speed.0[lane], self.arm.0[lane]) = (speed(0, a) + speed(1, b), arm);
        // What rests has a torque that cancels friction's, so none need be carried between steps.
        self.impulse.0[lane] = (-grip * levers[rounder]).max(-arm * pressure).min(arm * pressure);
    }

    #[inline(always)]
    pub fn warm<S: Simd>(&self, strip: Strip<S>, pair: &mut BodyPair<S>) {
        twist(pair, self.impulse.load(strip));
    }

    /// Resists rolling as far as `pressure` allows, and returns the speed of slip along the `tangent`. Friction
    /// can still add an impulse within `spare`.
    #[inline(always)]
    pub fn relax<S: Simd>(
        &mut self,
        context: Context<'_, S>,
        pair: &mut BodyPair<S>,
        (tangent, tangent_mass): (Axis<S>, Wide<S>),
        (pressure, spare): (Wide<S>, [Wide<S>; 2]),
    ) -> Wide<S> {
        let (speed, old) = (self.speed.load(context.strip), self.impulse.load(context.strip));
        // It allows for what friction is about to do, or the two would take many sub-steps to agree.
        let coupling =
            tangent.levers[0] * pair.a.inv_inertia + tangent.levers[1] * pair.b.inv_inertia;
        let wanted = -(pair.speed(tangent) + speed) * tangent_mass;
        let grips = wanted.simd_gt(spare[0]) & wanted.simd_lt(spare[1]);
        let response = pair.a.inv_inertia + pair.b.inv_inertia
            - grips.select(coupling * coupling * tangent_mass, context.splat(0.0));
        let rolling = pair.b.spin - pair.a.spin + coupling * max(min(wanted, spare[1]), spare[0]);
        let most = pressure * self.arm.load(context.strip);
        let impulse = max(min(old - rolling * context.invert(response), most), -most);
        twist(pair, impulse - old);
        self.impulse.store(context.strip, impulse);
        pair.speed(tangent) + speed
    }
}

/// Gives an angular impulse to the second body, and its opposite to the first.
#[inline(always)]
fn twist<S: Simd>(pair: &mut BodyPair<S>, impulse: Wide<S>) {
    pair.a.spin -= impulse * pair.a.inv_inertia;
    pair.b.spin += impulse * pair.b.inv_inertia;
}
