//! The narrow phase in lanes, for a group of contacts at a time.
//!
//! Each stage takes a bit for each contact that is due for it, and packs those into lanes.

use fearless_simd::{Simd, mask32x8, prelude::*};
use glam::Vec2;
use limpet2d_collision::lanes::{
    BitOctet, LANES, Wide, WideVec, gather, gather_vectors, max, min, octets, scatter,
    scatter_vectors, set_bits,
};
use limpet2d_collision::{Manifold, Motions, each_lane, prefetch};
use limpet2d_core::math::Pose;

use super::collide::Meeting;
use super::{Contact, NO_POINT, Pair};
use crate::engine::bodies::{Bodies, Body};
use crate::engine::tuning::Tuning;

pub const GROUP: usize = u64::BITS as usize;

pub struct ContactGroup<'a, S> {
    pub simd: S,
    pub pairs: &'a mut [Pair],
    pub contacts: &'a mut [Contact],
    pub bodies: &'a Bodies,
    pub tuning: &'a Tuning,
    /// The bodies of each contact that is near, once it has been sifted.
    pub sides: [[&'a Body; 2]; GROUP],
    /// Where each that has been collided meets, and at which share of the step.
    pub meetings: [Meeting; GROUP],
    pub times: [f32; GROUP],
}

/// A bit for each contact of a group.
pub struct Sifting {
    /// Its parts' padded boxes have parted, or neither body can move.
    pub ended: u64,
    /// Its parts' swept boxes overlap.
    pub near: u64,
    pub live: u64,
    pub was_active: u64,
    pub touching: u64,
}

/// Those of both sides of eight contacts.
#[inline(always)]
pub fn motions<S: Simd>(simd: S, [a, b]: &[[&Body; LANES]; 2]) -> [Motions<S>; 2] {
    Motions::pair(simd, [each_lane!(|lane| &a[lane].motion), each_lane!(|lane| &b[lane].motion)])
}

/// The lanes whose contacts pass a test.
#[inline(always)]
pub fn flags<S: Simd>(
    simd: S,
    contacts: &[&Contact; LANES],
    test: impl Fn(&Contact) -> bool,
) -> mask32x8<S> {
    let flags = fearless_simd::u32x8::from_fn(
        simd,
        #[inline(always)]
        |lane| test(contacts[lane]).into(),
    );
    !flags.simd_eq(0)
}

impl<'a, S: Simd> ContactGroup<'a, S> {
    /// It has no contacts yet.
    #[inline(always)]
    pub fn new(simd: S, bodies: &'a Bodies, tuning: &'a Tuning) -> Self {
        let (sides, meeting) = (
            [[&bodies.state[0]; 2]; GROUP],
            Meeting { manifold: Manifold::default(), relative: Pose::IDENTITY },
        );
        Self {
            simd,
            pairs: &mut [],
            contacts: &mut [],
            bodies,
            tuning,
            sides,
            meetings: [meeting; GROUP],
            times: [0.0; GROUP],
        }
    }

    #[inline(always)]
    pub fn times_of(&self, octet: &BitOctet) -> Wide<S> {
        Wide::load_array(self.simd, each_lane!(|lane| self.times[octet.indices[lane] % GROUP]))
    }

    #[inline(always)]
    pub fn pick(&self, indices: [usize; LANES]) -> ([&Contact; LANES], [[&'a Body; LANES]; 2]) {
        let side = |lane: usize| self.sides[indices[lane] % GROUP];
        (
            each_lane!(|lane| &self.contacts[indices[lane]]),
            [each_lane!(|lane| side(lane)[0]), each_lane!(|lane| side(lane)[1])],
        )
    }

    /// Looks at the pairs, and makes the contacts of those that have come near. With `thorough`, those
    /// that are far apart are checked for having come to rest too.
    #[inline(always)]
    pub fn sift(&mut self, thorough: bool) -> Sifting {
        let (parts, state) = (&self.bodies.parts, &self.bodies.state[..]);
        let mut found = [0_u8; GROUP];
        for (pair, found) in self.pairs.iter().zip(&mut found) {
            let (from, to) =
                (&parts.bounds[pair.parts[0] as usize], &parts.bounds[pair.parts[1] as usize]);
            *found = u8::from(from.paired.overlaps(&to.paired))
                + 2 * u8::from(from.swept.overlaps(&to.swept))
                + 4 * u8::from(pair.live)
                + 8 * u8::from(pair.made);
        }
        if parts.slanted > 0 {
            for (pair, found) in self.pairs.iter().zip(&mut found) {
                *found &= !u8::from(!parts.are_in_slabs(pair.parts, |bounds| &bounds.paired));
            }
        }
        let found = fearless_simd::u8x64::load_array(self.simd, found);
        let [paired, near] =
            [(found & 1).simd_eq(1).to_bitmask(), (found & 3).simd_eq(3).to_bitmask()];
        let [live, made] =
            [(found & 4).simd_eq(4).to_bitmask(), (found & 8).simd_eq(8).to_bitmask()];
        set_bits(near | live)
            .for_each(|index| prefetch(self.contacts.as_ptr().wrapping_add(index), 1));

        // The pair of two resting bodies is found again when either wakes.
        let mut idle = 0;
        for index in set_bits(if thorough { paired } else { near }) {
            let [a, b] = self.pairs[index].parts;
            let sides = [
                &state[parts.owners[a as usize] as usize],
                &state[parts.owners[b as usize] as usize],
            ];
            idle |= u64::from(sides[0].traits() | sides[1].traits() != Body::AWAKE | Body::DYNAMIC)
                << index;
            self.sides[index % GROUP] = sides;
        }
        let near = near & !idle;
        for index in set_bits(near & !made) {
            let contact = Contact::new(self.pairs[index].parts, self.bodies);
            self.sides[index % GROUP] = contact.bodies.map(|slot| &state[slot as usize]);
            (self.pairs[index].parts, self.pairs[index].made, self.contacts[index]) =
                (contact.parts, true, contact);
        }
        let (mut was_active, mut touching) = (0, 0);
        for index in set_bits(live) {
            was_active |= u64::from(self.contacts[index].active) << index;
            touching |= u64::from(self.contacts[index].touching) << index;
        }
        let ended = (!paired | idle) & u64::MAX >> (GROUP - self.pairs.len());
        Sifting { ended, near, live, was_active, touching }
    }

    /// Of contacts that were active, finds those whose bodies have hardly moved, so that the gaps
    /// that the solver ended with still hold.
    #[inline(always)]
    pub fn find_calm(&self, due: u64) -> u64 {
        let (simd, tuning, mut calm) = (self.simd, self.tuning, 0);
        for octet in octets(due) {
            let (contacts, sides @ [_, b]) = self.pick(octet.indices);
            let [from, to] = motions(simd, &sides);
            let [rotation_a, rotation_b] =
                gather_vectors(simd, |lane| [contacts[lane].stance[1], contacts[lane].stance[2]]);
            let [x, y, restitution, reach] = gather(simd, |lane| {
                let contact = contacts[lane];
                [contact.stance[0].x, contact.stance[0].y, contact.restitution, b[lane].reach]
            });
            let apart = from.apart(&to);
            let moved = (apart - WideVec::new(x, y)).taxicab()
                + (from.rotation - rotation_a).taxicab() * apart.taxicab()
                + (to.rotation - rotation_b).taxicab() * reach;
            let slow = flags(simd, &contacts, |contact| contact.loaded)
                | (to.shift - from.shift).taxicab().simd_lt(tuning.touch);
            let still = moved.simd_lt(min(reach * 0.01, Wide::splat(simd, tuning.allowance)));
            calm |= octet.spread((slow & still & restitution.simd_eq(0.0)).to_bitmask());
        }
        calm
    }

    /// Of flat contacts that were active, finds those whose manifold still serves.
    #[inline(always)]
    pub fn find_reusable(&self, due: u64) -> u64 {
        let (simd, tuning, mut reusable) = (self.simd, self.tuning, 0);
        for octet in octets(due) {
            let (contacts, sides @ [_, b]) = self.pick(octet.indices);
            let [from, to] = motions(simd, &sides);
            let [seen_position, seen_rotation] = gather_vectors(simd, |lane| {
                [contacts[lane].seen_position, contacts[lane].seen_rotation]
            });
            let ([position, rotation], reach) =
                (from.relative(&to), Wide::from_fn(simd, |lane| b[lane].reach));
            let drift =
                (position - seen_position).taxicab() + (rotation - seen_rotation).taxicab() * reach;
            let slow = flags(simd, &contacts, |contact| contact.loaded)
                | (to.shift - from.shift).taxicab().simd_lt(tuning.slop);
            let close = drift.simd_lt(min(reach * 0.03, Wide::splat(simd, tuning.speculative)));
            reusable |= octet.spread((slow & close).to_bitmask());
        }
        reusable
    }

    /// Works out the terms of contacts from their manifolds. Those of the `struck` hold at their `times`.
    #[inline(always)]
    pub fn set_terms(&mut self, due: u64, (struck, bouncy): (u64, u64)) {
        let (simd, zero, half) =
            (self.simd, Wide::splat(self.simd, 0.0), Wide::splat(self.simd, 0.5));
        for octet in octets(due) {
            let (contacts, sides) = self.pick(octet.indices);
            let ([mut from, mut to], mut time) = (motions(simd, &sides), zero);
            if octet.spread(octet.used) & struck != 0 {
                time = self.times_of(&octet);
                (from, to) = (from.at(time), to.at(time));
            }
            let near = gather_vectors(simd, |lane| contacts[lane].manifold.points);
            let far = gather_vectors(simd, |lane| contacts[lane].far_points);
            let [x, y, _, count] = gather(simd, |lane| {
                let manifold = &contacts[lane].manifold;
                [
                    manifold.normal.x,
                    manifold.normal.y,
                    manifold.distance,
                    f32::from_bits(manifold.count),
                ]
            });
            let normal = from.rotation.rotate(WideVec::new(x, y));
            let (center_a, center_b, mut middle) =
                (from.position + from.arm, to.position + to.arm, WideVec::new(zero, zero));
            let mut points = [[zero; 4]; 2];
            for (i, terms) in points.iter_mut().enumerate() {
                let (on_a, on_b) = (
                    from.position + from.rotation.rotate(near[i]),
                    to.position + to.rotation.rotate(far[i]),
                );
                let point = (on_a + on_b) * half;
                let force = gather(simd, |lane| contacts[lane].terms.points[i])[3];
                let levers = [(point - center_a).cross(normal), (point - center_b).cross(normal)];
                // An impact's gap is wound back to the start of the step.
                let opening =
                    normal.dot(to.shift - from.shift) + levers[1] * to.turn - levers[0] * from.turn;
                *terms = [
                    levers[0],
                    levers[1],
                    normal.dot(on_b - on_a) - time * min(opening, zero),
                    force,
                ];
                middle = middle + point * half;
            }
            points[1][2] =
                count.to_bits().simd_eq(1).select(Wide::splat(simd, NO_POINT), points[1][2]);
            let loaded = flags(simd, &contacts, |contact| contact.loaded);
            let grip = Wide::from_fn(simd, |lane| contacts[lane].terms.friction[1]);
            (points[0][3], points[1][3]) =
                (loaded.select(points[0][3], zero), loaded.select(points[1][3], zero));

            let mut friction = [
                Wide::from_fn(simd, |lane| contacts[lane].terms.friction[0]),
                loaded.select(grip, zero),
                zero,
                zero,
            ];
            if octet.spread(octet.used) & bouncy != 0 {
                let restitution = Wide::from_fn(simd, |lane| contacts[lane].restitution);
                [friction[2], friction[3]] =
                    rebounds(simd, &sides, (normal, &points), restitution, self.tuning);
            }
            let (contacts, at) = (&mut *self.contacts, octet.indices);
            scatter(simd, friction, |lane, quad| contacts[at[lane]].terms.friction = quad);
            let frame = [
                normal.x,
                normal.y,
                (middle - center_a).dot(normal),
                (middle - center_b).dot(normal),
            ];
            scatter(simd, frame, |lane, quad| contacts[at[lane]].terms.frame = quad);
            scatter(simd, points[0], |lane, quad| contacts[at[lane]].terms.points[0] = quad);
            scatter(simd, points[1], |lane, quad| contacts[at[lane]].terms.points[1] = quad);
            scatter_vectors(simd, [from.rotation, to.rotation], |lane, [a, b]| {
                (contacts[at[lane]].stance[1], contacts[at[lane]].stance[2]) = (a, b);
            });
            let [x, y] = from.apart(&to).store();
            (0..LANES)
                .for_each(|lane| contacts[at[lane]].stance[0] = Vec2::new(x.0[lane], y.0[lane]));
        }
    }
}

/// The speed at which each point leaves if it is struck in this step. It is taken from the energy at the surface,
/// so that an elastic ball returns to its height.
#[inline(always)]
fn rebounds<S: Simd>(
    simd: S,
    [a, b]: &[[&Body; LANES]; 2],
    (normal, points): (WideVec<S>, &[[Wide<S>; 4]; 2]),
    restitution: Wide<S>,
    tuning: &Tuning,
) -> [Wide<S>; 2] {
    let [ax, ay, spin_a, _] = gather(simd, |lane| {
        [a[lane].velocity.x, a[lane].velocity.y, a[lane].spin, a[lane].inv_mass]
    });
    let [bx, by, spin_b, _] = gather(simd, |lane| {
        [b[lane].velocity.x, b[lane].velocity.y, b[lane].spin, b[lane].inv_mass]
    });
    let [from, to] = gather_vectors(simd, |lane| [a[lane].acceleration, b[lane].acceleration]);
    let (acceleration, zero) = (normal.dot(to - from), Wide::splat(simd, 0.0));
    // The integrator's velocities lie half a sub-step behind its positions.
    let lag = acceleration * (tuning.h() / 2.0);
    let mut rebounds = [zero; 2];
    for (rebound, &[lever_a, lever_b, gap, _]) in rebounds.iter_mut().zip(points) {
        let opening =
            normal.dot(WideVec::new(bx - ax, by - ay)) + lever_b * spin_b - lever_a * spin_a + lag;
        let impact = max(opening * opening - acceleration * max(gap, zero) * 2.0, zero).sqrt();
        let struck =
            opening.simd_lt(0.0) & impact.simd_gt(tuning.bounce_speed) & gap.simd_lt(NO_POINT);
        *rebound =
            (struck & restitution.simd_gt(0.0)).select(max(restitution * impact - lag, zero), zero);
    }
    rebounds
}
