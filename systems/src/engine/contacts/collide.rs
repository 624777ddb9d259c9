//! Finds where and when the parts of a group of contacts meet, in lanes.
//!
//! Parts that are apart but closing are swept along their predicted motion. Only a real impact makes a contact,
//! with the normal that it will have then, so fast bodies neither pass through things nor bounce off corners that
//! they would have missed. Each round takes every sweep one advance further, and packs those that go on.

use fearless_simd::{Simd, prelude::*};
use limpet2d_collision::lanes::{BitOctet, LANES, Wide, max, octets, scatter_vectors, set_bits};
use limpet2d_collision::{MAX_ADVANCES, Manifold, Manifolds, Pairing, each_lane};
use limpet2d_core::math::Pose;

use super::group::{ContactGroup, flags, motions};

/// Where two parts touch, or nearly do.
#[derive(Clone, Copy)]
pub struct Meeting {
    pub manifold: Manifold,
    /// The second body in the frame of the first.
    pub relative: Pose,
}

/// A bit for each contact of a group.
#[derive(Default)]
struct Outcome {
    /// It has a meeting.
    met: u64,
    /// That is an impact within the step.
    struck: u64,
    /// Its sweep goes on.
    closing: u64,
    /// It needs the general routine.
    cornered: u64,
}

impl<S: Simd> ContactGroup<'_, S> {
    /// Finds the `meetings` and `times` of the contacts of each pairing. Returns those that meet, and those of them
    /// that do so later than the step starts.
    #[inline(always)]
    pub fn collide(&mut self, [mut discs, mut boxes, mut general]: [u64; 3]) -> (u64, u64) {
        let (mut met, mut struck) = (0, 0);
        for round in 1..=MAX_ADVANCES {
            if discs | boxes | general == 0 {
                break;
            }
            let mut found = Outcome::default();
            for pairing in [Pairing::Disc, Pairing::Boxes, Pairing::General] {
                let due = match pairing {
                    Pairing::Disc => discs,
                    Pairing::Boxes => boxes,
                    Pairing::General => general | found.cornered,
                };
                for octet in octets(due) {
                    self.advance(&octet, (pairing, round), &mut found);
                }
            }
            (met, struck) = (met | found.met, struck | found.struck);
            // Few go on, and they fill more lanes together.
            (discs, boxes, general) = (found.closing & discs, 0, found.closing & !discs);
        }
        set_bits(met & !struck).for_each(|index| self.times[index] = 0.0);
        (met, struck)
    }

    #[inline(always)]
    fn advance(&mut self, octet: &BitOctet, (pairing, round): (Pairing, u32), found: &mut Outcome) {
        let (simd, tuning, pieces) = (self.simd, self.tuning, &self.bodies.parts.pieces[..]);
        let (contacts, sides) = self.pick(octet.indices);
        let pieces = [
            each_lane!(|lane| &pieces[contacts[lane].parts[0] as usize]),
            each_lane!(|lane| &pieces[contacts[lane].parts[1] as usize]),
        ];
        let ([mut from, mut to], mut time) = (motions(simd, &sides), Wide::splat(simd, 0.0));
        if round > 1 {
            time = self.times_of(octet);
            (from, to) = (from.at(time), to.at(time));
        }
        let margin = match round {
            1 => tuning.speculative,
            MAX_ADVANCES => f32::MAX,
            _ => tuning.touch,
        };
        let relative = from.relative(&to);
        let new = Manifolds::new(simd, pairing, &pieces, relative, margin);
        let (normal, within) = (from.rotation.rotate(new.normal), new.distance.simd_le(margin));
        let cornered = within & new.general;

        let (mut met, mut swept) = (within & !cornered, !within);
        if round == 1 {
            let reach = Wide::load_array(simd, each_lane!(|lane| sides[1][lane].reach));
            let (apart, slide, turn) = (from.apart(&to), to.shift - from.shift, from.turn.abs());
            let (flow, swing) =
                (slide - apart.perp() * from.turn, (to.turn - from.turn).abs() * reach);
            let (straight, bend) =
                (-normal.dot(flow), turn * (slide.taxicab() + turn * apart.taxicab()));
            let loaded = flags(simd, &contacts, |contact| contact.loaded);
            let touch =
                loaded.select(Wide::splat(simd, tuning.slop), Wide::splat(simd, tuning.touch));
            // Sliding this little cannot take the parts past a corner of each other.
            let creeping = (flow.taxicab() + swing).simd_lt(tuning.slop);
            swept = new.distance.simd_gt(touch)
                & (straight + swing + bend).simd_gt(new.distance - tuning.touch)
                & !(creeping | cornered);
            // If the sweep finds nothing, this manifold stands, unless its plane would stop what goes past.
            met &= !(swept & straight.simd_gt(new.distance));
        } else {
            found.struck |= octet.spread(met.to_bitmask());
        }

        let (met, mut closing) = (met.to_bitmask() & octet.used, swept.to_bitmask() & octet.used);
        if closing != 0 {
            // The plane between them may turn with either piece, and the better choice is as safe.
            let (room, left) = (new.distance - 0.25 * tuning.touch, Wide::splat(simd, 1.0) - time);
            let mut free = Wide::splat(simd, 0.0);
            for (own, other, pieces, normal) in
                [(&from, &to, &pieces[1], normal), (&to, &from, &pieces[0], -normal)]
            {
                if closing != 0 {
                    free = max(own.free_time((other, pieces), (normal, room), left), free);
                    closing &= free.simd_le(left).to_bitmask();
                }
            }
            let time = *(time + free);
            set_bits(closing)
                .for_each(|lane| self.times[octet.indices[lane % LANES]] = time[lane % LANES]);
        }
        if met != 0 {
            let (manifolds, mut poses) = (new.split(simd), [Pose::IDENTITY; LANES]);
            scatter_vectors(simd, relative, |lane, [position, rotation]| {
                poses[lane] = Pose { position, rotation }
            });
            for lane in set_bits(met).map(|lane| lane % LANES) {
                self.meetings[octet.indices[lane]] =
                    Meeting { manifold: manifolds[lane], relative: poses[lane] };
            }
        }
        found.met |= octet.spread(met);
        found.closing |= octet.spread(closing);
        found.cornered |= octet.spread(cornered.to_bitmask());
    }
}
