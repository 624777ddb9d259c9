//! The narrow phase in lanes, for a group of contacts at a time.
//!
//! Each stage takes a bit for each contact that is due for it, and packs those into lanes. It
//! follows `single`, and leaves to that any contact that is out of the ordinary.

use fearless_simd::{Simd, mask32x8, prelude::*};
use glam::Vec2;
use limpet2d_collision::lanes::{
    LANES, Wide, WideVec, gather, gather_vectors, min, octets, scatter, scatter_vectors, set_bits,
};
use limpet2d_collision::{Manifolds, Pairing, each_lane, prefetch};
use limpet2d_core::math::Pose;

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

/// One side's motion in each lane.
struct Motions<S: Simd> {
    position: WideVec<S>,
    rotation: WideVec<S>,
    arm: WideVec<S>,
    shift: WideVec<S>,
}

impl<S: Simd> Motions<S> {
    #[inline(always)]
    fn gather(simd: S, bodies: &[&Body; LANES]) -> Self {
        let [position, rotation] = gather_vectors(simd, |lane| {
            [bodies[lane].motion.start.position, bodies[lane].motion.start.rotation]
        });
        let [arm, shift] =
            gather_vectors(simd, |lane| [bodies[lane].motion.arm, bodies[lane].motion.shift]);
        Self { position, rotation, arm, shift }
    }

    /// From its centre of mass to that of `other`.
    #[inline(always)]
    fn apart(&self, other: &Self) -> WideVec<S> {
        (other.position - self.position) + (other.arm - self.arm)
    }

    /// The position and rotation of `other` in its frame.
    #[inline(always)]
    fn relative(&self, other: &Self) -> [WideVec<S>; 2] {
        [
            self.rotation.unrotate(other.position - self.position),
            self.rotation.unrotate(other.rotation),
        ]
    }
}

/// The lanes whose contacts pass a test.
#[inline(always)]
fn flags<S: Simd>(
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
    #[inline(always)]
    fn pick(&self, indices: [usize; LANES]) -> ([&Contact; LANES], [[&'a Body; LANES]; 2]) {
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
            let (contacts, [a, b]) = self.pick(octet.indices);
            let (from, to) = (Motions::gather(simd, &a), Motions::gather(simd, &b));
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
            let (contacts, [a, b]) = self.pick(octet.indices);
            let (from, to) = (Motions::gather(simd, &a), Motions::gather(simd, &b));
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

    /// Collides contacts of one `pairing`. Returns those that now have a new manifold, and those
    /// that must be looked at singly. The rest are apart. Only the `uncrowded` can be hard impacts.
    #[inline(always)]
    pub fn collide(&mut self, (due, uncrowded): (u64, u64), pairing: Pairing) -> (u64, u64) {
        let (simd, tuning, pieces) = (self.simd, self.tuning, &self.bodies.parts.pieces[..]);
        let (mut found, mut odd) = (0, 0);
        for octet in octets(due) {
            let (contacts, [a, b]) = self.pick(octet.indices);
            let (from, to) = (Motions::gather(simd, &a), Motions::gather(simd, &b));
            let pieces = [
                each_lane!(|lane| &pieces[contacts[lane].parts[0] as usize]),
                each_lane!(|lane| &pieces[contacts[lane].parts[1] as usize]),
            ];
            let relative = from.relative(&to);
            let new = Manifolds::new(simd, pairing, &pieces, relative, tuning.speculative);

            let [turn_a, turn_b, reach, _] =
                gather(simd, |lane| [a[lane].motion.turn, b[lane].motion.turn, b[lane].reach, 0.0]);
            let (apart, slide) = (from.apart(&to), to.shift - from.shift);
            let (flow, swing) = (slide - apart.perp() * turn_a, (turn_b - turn_a).abs() * reach);
            let bend = turn_a.abs() * (slide.taxicab() + turn_a.abs() * apart.taxicab());
            let closing = swing + bend - from.rotation.rotate(new.normal).dot(flow);
            let loaded = flags(simd, &contacts, |contact| contact.loaded);
            let open = new.distance.simd_gt(
                loaded.select(Wide::splat(simd, tuning.slop), Wide::splat(simd, tuning.touch)),
            );
            let swept = open
                & closing.simd_gt(new.distance - tuning.touch)
                & (flow.taxicab() + swing).simd_ge(tuning.slop);
            let within = new.distance.simd_le(tuning.speculative);
            let hard = within & !loaded & closing.simd_gt(tuning.hard_speed * tuning.dt);
            odd |= octet.spread((swept | within & new.general).to_bitmask());
            odd |= octet.spread(hard.to_bitmask()) & uncrowded;

            let (manifolds, mut poses) = (new.split(simd), [Pose::IDENTITY; LANES]);
            scatter_vectors(simd, relative, |lane, [position, rotation]| {
                poses[lane] = Pose { position, rotation }
            });
            for lane in set_bits((within & !swept & !new.general).to_bitmask() & octet.used)
                .map(|lane| lane % LANES)
            {
                let (index, manifold) = (octet.indices[lane], &manifolds[lane]);
                let contact = &mut self.contacts[index];
                let rotation = a[lane].motion.start.rotation;
                if odd >> index & 1 != 0
                    || contact.restitution > 0.0
                    || contact.seamed && !contact.is_steady(manifold, rotation)
                {
                    odd |= 1 << index;
                } else {
                    contact.adopt(manifold, poses[lane], 0.0, tuning);
                    found |= 1 << index;
                }
            }
        }
        (found, odd)
    }

    /// Works out the terms of contacts that touch as the step starts, and do not bounce.
    #[inline(always)]
    pub fn set_terms(&mut self, due: u64) {
        let (simd, zero, half) =
            (self.simd, Wide::splat(self.simd, 0.0), Wide::splat(self.simd, 0.5));
        for octet in octets(due) {
            let (contacts, [a, b]) = self.pick(octet.indices);
            let (from, to) = (Motions::gather(simd, &a), Motions::gather(simd, &b));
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
            // Everything is measured from the first body's origin, to keep precision far from the world's.
            let (normal, origin) =
                (from.rotation.rotate(WideVec::new(x, y)), to.position - from.position);
            let (center_a, center_b, mut middle) =
                (from.arm, origin + to.arm, WideVec::new(zero, zero));
            let mut points = [[zero; 4]; 2];
            for (i, terms) in points.iter_mut().enumerate() {
                let (on_a, on_b) =
                    (from.rotation.rotate(near[i]), origin + to.rotation.rotate(far[i]));
                let point = (on_a + on_b) * half;
                let force = gather(simd, |lane| contacts[lane].terms.points[i])[3];
                *terms = [
                    (point - center_a).cross(normal),
                    (point - center_b).cross(normal),
                    normal.dot(on_b - on_a),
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

            let (contacts, at) = (&mut *self.contacts, octet.indices);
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
            let apart = from.apart(&to);
            scatter(
                simd,
                [apart.x, apart.y, loaded.select(grip, zero), zero],
                |lane, [x, y, grip, _]| {
                    (contacts[at[lane]].stance[0], contacts[at[lane]].terms.friction[1]) =
                        (Vec2::new(x, y), grip);
                },
            );
        }
    }
}
