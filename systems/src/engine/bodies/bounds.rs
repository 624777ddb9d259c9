//! Keeps the boxes of awake parts round their motion, eight parts at a time.

use fearless_simd::{Simd, dispatch, prelude::*, u32x8};
use glam::Vec2;
use limpet2d_collision::lanes::{
    Column, LANES, Wide, WideBox, WideVec, gather, gather_vectors, max, min, set_bits,
};
use limpet2d_collision::{Aabb, Convex, each_lane, prefetch};

use super::parts::Bounds;
use super::{Bodies, Body, Parts};
use crate::engine::tuning::Tuning;
use crate::exec::{Executor, Octet, Page, Pages, pick};

/// What the boxes are put round.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stretch {
    /// The motion that is predicted. No box shrinks if contacts have been `checked` in this step.
    Ahead { checked: bool },
    /// The motion that has just been made.
    Behind,
}

/// One task's results.
#[derive(Default)]
pub struct Changes {
    /// The parts that have a new padded box.
    padded: Vec<u32>,
    strides: Column,
}

impl Page for Changes {
    fn clear(&mut self) {
        Page::clear(&mut self.padded);
        self.strides = Column::default();
    }
}

impl Bodies {
    /// Updates the boxes of the active parts from the `first` on.
    pub(super) fn update_bounds(
        &mut self,
        exec: &Executor,
        (first, stretch): (usize, Stretch),
        tuning: &Tuning,
        changes: &mut Pages<Changes>,
    ) {
        let Parts { owners, pieces, bounds, active, moving, moved, odometer, .. } = &mut self.parts;
        let (owners, pieces, state) = (&owners[..], &pieces[..], &self.state[..]);
        changes.clear();
        exec.members_into((active, first), bounds, changes, |mut members, changes| {
            dispatch!(tuning.level, simd => while let Some(mut bounds) = members.next_octet() {
                let ids = bounds.slots();
                if let Some(&ahead) = members.ahead().first_chunk::<LANES>() {
                    let slots = pick(owners, u32x8::load_array(simd, ahead));
                    each_lane!(|lane| prefetch(state.as_ptr().wrapping_add(*slots[lane] as usize), 2));
                    each_lane!(|lane| prefetch(pieces.as_ptr().wrapping_add(ahead[lane] as usize), 1));
                }
                let (outgrown, strides) = update(simd, &mut bounds, (owners, pieces, state), stretch, tuning);
                changes.strides = max(changes.strides.load(simd), strides).into();
                for lane in set_bits(outgrown) {
                    let bounds = bounds.get_mut(lane);
                    bounds.pad(state[owners[ids[lane % LANES] as usize] as usize].motion.shift, tuning);
                    if stretch == (Stretch::Ahead { checked: true }) {
                        bounds.padded = bounds.padded.union(bounds.paired);
                    }
                    changes.padded.push(ids[lane]);
                }
            });
        });
        if stretch == Stretch::Behind {
            odometer.past += f64::from(odometer.stride);
            odometer.stride =
                changes.iter().flat_map(|changes| changes.strides.0).fold(0.0, f32::max);
        }
        for &id in changes.iter().flat_map(|changes| &changes.padded) {
            moving.set(id, bounds[id as usize].padded);
            moved.insert(id);
        }
        self.parts.commit();
    }

    /// Grows the boxes of one body's parts to take in the motion that it has now made.
    pub(super) fn refit(&mut self, slot: u32, tuning: &Tuning) {
        let body = &self.state[slot as usize];
        for &id in &self.records[slot as usize].parts {
            let (bounds, piece) =
                (&mut self.parts.bounds[id as usize], &self.parts.pieces[id as usize]);
            bounds.tight = piece.bounds(body.pose);
            let before = piece.bounds(body.motion.start);
            bounds.swept = bounds.swept.union(piece.swept_bounds(&body.motion, 0.0));
            if let Some(leg) = self.routes.legs(slot).last() {
                bounds.swept = bounds.swept.union(piece.swept_bounds(&leg.motion, leg.since));
            }
            let growth = (before.min - bounds.swept.min).max(bounds.swept.max - before.max);
            self.parts.odometer.stride = self.parts.odometer.stride.max(growth.max_element());
            if !bounds.padded.contains(&bounds.swept) {
                bounds.pad(body.motion.shift, tuning);
                self.parts.moving.set(id, bounds.padded);
                self.parts.moved.insert(id);
            }
        }
    }
}

/// Sets the tight and swept boxes. Returns a bit for each padded one that no longer fits, and how
/// far each swept one reaches beyond the old tight one.
#[inline(always)]
fn update<S: Simd>(
    simd: S,
    bounds: &mut Octet<Bounds>,
    (owners, pieces, state): (&[u32], &[Convex], &[Body]),
    stretch: Stretch,
    tuning: &Tuning,
) -> (u64, Wide<S>) {
    // One array at a time, as the addresses in all three would not fit in registers.
    let ids = u32x8::load_array(simd, bounds.slots());
    let slots = pick(owners, ids);
    let bodies = pick(state, u32x8::load_array(simd, each_lane!(|lane| *slots[lane])));
    let [_, x, y, turn] = gather(
        simd,
        #[inline(always)]
        |lane| {
            let motion = &bodies[lane].motion;
            [motion.arm.y, motion.shift.x, motion.shift.y, motion.turn]
        },
    );
    let center = WideVec::gather(
        simd,
        #[inline(always)]
        |lane| bodies[lane].center,
    );
    let (shift, most) = (WideVec::new(x, y), Wide::splat(simd, 2.0));
    let (before, tight);
    let swept = if stretch == Stretch::Behind {
        let poses = gather_vectors(
            simd,
            #[inline(always)]
            |lane| [bodies[lane].pose.position, bodies[lane].pose.rotation],
        );
        let radius;
        (tight, radius) = Convex::bounds_of(simd, &pick(pieces, ids), poses);
        before = WideBox::gather(simd, |lane| bounds.get(lane).tight);
        tight.scatter(simd, |lane, tight| bounds.get_mut(lane).tight = tight);
        let bulge = min(turn * turn * 0.125, most) * swing_radius(tight, radius, center);
        let swept = before.union(tight);
        swept.grown(bulge + swept.rounding())
    } else {
        let pieces = pick(pieces, ids);
        let radius = Wide::load_array(simd, each_lane!(|lane| pieces[lane].radius));
        tight = WideBox::gather(simd, |lane| bounds.get(lane).tight);
        before = tight;
        let swing = min(turn.abs(), most) * swing_radius(tight, radius, center);
        let swept = tight.swept(shift).grown(swing + tuning.speculative / 2.0);
        swept.grown(swept.rounding())
    };
    swept.scatter(simd, |lane, swept| bounds.get_mut(lane).swept = swept);

    let growth = (before.min - swept.min).max(swept.max - before.max);
    let (padded, girth) = (WideBox::gather(simd, |lane| bounds.get(lane).padded), tight.girth());
    let margin = min(girth * 0.1, Wide::splat(simd, 0.1 * tuning.metre)) + tuning.speculative / 2.0;
    let roomy =
        padded.girth().simd_gt(swept.girth() + margin * 6.0 + girth + shift.taxicab() * 4.0);
    ((roomy | !padded.contains(swept)).to_bitmask() & bounds.used(), max(growth.x, growth.y))
}

/// How far each part's core can be from its body's centre of mass.
#[inline(always)]
fn swing_radius<S: Simd>(tight: WideBox<S>, radius: Wide<S>, center: WideVec<S>) -> Wide<S> {
    let furthest = (tight.max - center).max(center - tight.min) - WideVec::new(radius, radius);
    furthest.dot(furthest).sqrt()
}

impl Bounds {
    /// Round a part that stands still in `tight`.
    pub fn still(tight: Aabb, paired: Aabb, tuning: &Tuning) -> Self {
        let swept = tight.grown(tuning.speculative / 2.0 + tight.rounding());
        Self { tight, swept, padded: swept, paired }
    }

    /// Puts a new padded box round the swept one.
    #[inline]
    fn pad(&mut self, shift: Vec2, tuning: &Tuning) {
        let girth = self.tight.girth();
        let margin = (girth * 0.1).min(0.1 * tuning.metre) + tuning.speculative / 2.0;
        // Leave room for some more steps, but not for many lengths of the part.
        let steps = (girth * 0.5 / shift.abs().element_sum()).clamp(1.0, 12.0);
        self.padded = self.swept.grown(margin).swept(shift * steps);
    }
}
