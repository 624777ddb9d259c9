//! The few largest static sensors that a crowd flies through, such as a wind over the whole level.
//!
//! They are kept off the grid. A flight stays simple while it is deep in those that it is known to be in, and
//! clear of the others.

use fearless_simd::{Simd, prelude::*, u32x8};
use limpet2d_collision::lanes::{Wide, WideVec, max, min};
use limpet2d_collision::{Aabb, Obb, Segments};
use smallvec::SmallVec;

use super::Passage;
use super::medium::Medium;
use crate::engine::bodies::Bodies;
use crate::engine::tuning::Tuning;

const MAX_ZONES: usize = 4;

#[derive(Clone, Copy, Debug)]
struct Zone {
    part: u32,
    /// In the world.
    core: Obb,
    radius: f32,
    /// How deep a point must be to be surely inside.
    margin: f32,
}

#[derive(Debug, Default)]
pub struct Zones {
    /// In the order of their parts.
    list: SmallVec<[Zone; MAX_ZONES]>,
    /// For each set of them, as bits.
    media: [Medium; 1 << MAX_ZONES],
    pub has_drag: bool,
}

impl Zones {
    /// Picks those of the `sensors`, which are static, that cover most of `area`.
    pub fn choose(
        &mut self,
        sensors: impl Iterator<Item = u32>,
        area: Aabb,
        bodies: &Bodies,
        tuning: &Tuning,
    ) {
        let mut ranked: SmallVec<[(f32, Zone); 8]> = SmallVec::new();
        for id in sensors {
            let ((_, piece, body), bounds) =
                (bodies.part(id), bodies.parts.bounds[id as usize].tight);
            let covered = (bounds.max.min(area.max) - bounds.min.max(area.min))
                .max(glam::Vec2::ZERO)
                .element_product();
            if let Some(core) =
                piece.core_box().filter(|_| covered * 64.0 > area.size().element_product())
            {
                let (core, margin) =
                    (core.moved(body.pose), 2.0 * tuning.allowance + bounds.rounding());
                ranked.push((covered, Zone { part: id, core, radius: piece.radius, margin }));
            }
        }
        ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.part.cmp(&b.1.part)));
        self.list = ranked.iter().take(MAX_ZONES).map(|entry| entry.1).collect();
        self.list.sort_unstable_by_key(|zone| zone.part);
        for (set, medium) in self.media.iter_mut().enumerate() {
            let members = self.list.iter().enumerate().filter(|(bit, _)| set >> bit & 1 != 0);
            *medium =
                Medium::of(members.filter_map(|(_, zone)| bodies.parts.fields.get(&zone.part)));
        }
        self.has_drag = self.media.iter().any(|medium| medium.drag > 0.0);
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn parts(&self) -> impl Iterator<Item = u32> {
        self.list.iter().map(|zone| zone.part)
    }

    /// The set that a projectile is in, unless it is inside anything else.
    #[inline(always)]
    pub fn set_of(&self, passages: &[Passage]) -> Option<u32> {
        passages.iter().try_fold(0, |set, passage| {
            Some(set | 1 << self.parts().position(|part| part == passage.part)?)
        })
    }

    #[inline(always)]
    pub fn medium(&self, set: u32) -> Medium {
        self.media[set as usize % self.media.len()]
    }

    /// A bit for each leg that stays in just its own set.
    #[inline(always)]
    pub fn admit<S: Simd>(&self, (from, to, reach): Segments<S>, sets: u32x8<S>) -> u64 {
        let (simd, mut admitted) = (reach.simd, 0xFF);
        let zero = Wide::splat(simd, 0.0);
        for (zone, bit) in self.list.iter().zip(0..) {
            let (center, axis) =
                (WideVec::splat(simd, zone.core.center), WideVec::splat(simd, zone.core.axis));
            let (a, b, half) = (
                axis.unrotate(from - center),
                axis.unrotate(to - center),
                WideVec::splat(simd, zone.core.half),
            );
            // This corner of the leg's box is the furthest out.
            let beyond = a.abs().max(b.abs()) - half;
            let outside = beyond.max(WideVec::new(zero, zero));
            let distance = outside.dot(outside).sqrt() + min(max(beyond.x, beyond.y), zero);
            let apart = a.min(b).max(-a.max(b)) - half;
            let (deep, clear) = (
                distance.simd_lt(zone.radius - zone.margin),
                max(apart.x, apart.y).simd_gt(reach + (zone.radius + zone.margin)),
            );
            let member = (sets & (1_u32 << bit)).simd_gt(0);
            admitted &= (member & deep | !member & clear).to_bitmask();
        }
        admitted
    }
}
