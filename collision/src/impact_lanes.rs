//! The steps of conservative advancement for eight pairs at once. The method is that of [`Sweep`](crate::Sweep).

use std::f32::consts::{PI, TAU};

use fearless_simd::{Simd, prelude::*};

use crate::lanes::{LANES, Wide, WideVec, corners_in, direction, gather_vectors, max, min};
use crate::{Convex, Motion, each_lane};

/// Adding this and taking it away again leaves the nearest whole number.
const ROUNDER: f32 = 12_582_912.0;

/// A [`Motion`] in each lane.
#[derive(Clone, Copy, Debug)]
pub struct Motions<S: Simd> {
    /// Of the body's origin.
    pub position: WideVec<S>,
    /// As a unit vector.
    pub rotation: WideVec<S>,
    /// As in [`Motion`].
    pub arm: WideVec<S>,
    /// As in [`Motion`].
    pub shift: WideVec<S>,
    /// As in [`Motion`].
    pub turn: Wide<S>,
}

impl<S: Simd> Motions<S> {
    #[inline(always)]
    fn gather(simd: S, motions: [&Motion; LANES]) -> Self {
        let [position, rotation] = gather_vectors(simd, |lane| {
            [motions[lane].start.position, motions[lane].start.rotation]
        });
        let [arm, shift] = gather_vectors(simd, |lane| [motions[lane].arm, motions[lane].shift]);
        Self {
            position,
            rotation,
            arm,
            shift,
            turn: Wide::load_array(simd, each_lane!(|lane| motions[lane].turn)),
        }
    }

    /// Both sides of eight pairs, measured from where each first body starts, to keep precision far from the
    /// world's origin.
    #[inline(always)]
    pub fn pair(simd: S, [from, to]: [[&Motion; LANES]; 2]) -> [Self; 2] {
        let (from, to) = (Self::gather(simd, from), Self::gather(simd, to));
        let origin = WideVec::splat(simd, glam::Vec2::ZERO);
        [Self { position: origin, ..from }, Self { position: to.position - from.position, ..to }]
    }

    /// The same motions, starting from where they are after the share `time` of the step.
    #[inline(always)]
    #[must_use]
    pub fn at(self, time: Wide<S>) -> Self {
        let (angle, most) = (self.turn * time, Wide::splat(time.simd, PI));
        let angle = angle - (angle * (1.0 / TAU) + ROUNDER - ROUNDER) * TAU;
        let turned = direction(max(min(angle, most), -most));
        let arm = turned.rotate(self.arm);
        let position = self.position + (self.shift * time + (self.arm - arm));
        Self { position, rotation: turned.rotate(self.rotation), arm, ..self }
    }

    /// From its centre of mass to that of `other`.
    #[inline(always)]
    pub fn apart(&self, other: &Self) -> WideVec<S> {
        (other.position - self.position) + (other.arm - self.arm)
    }

    /// The position and rotation of `other` in its frame.
    #[inline(always)]
    pub fn relative(&self, other: &Self) -> [WideVec<S>; 2] {
        [
            self.rotation.unrotate(other.position - self.position),
            self.rotation.unrotate(other.rotation),
        ]
    }

    /// The share of a step that must pass before the `pieces` of `other` can come `room` nearer to a plane that
    /// turns with these. `normal` is in the world's axes, and the share `left` of the step remains.
    #[inline(always)]
    pub fn free_time(
        &self,
        (other, pieces): (&Self, &[&Convex; LANES]),
        (normal, room): (WideVec<S>, Wide<S>),
        left: Wide<S>,
    ) -> Wide<S> {
        let (simd, travel, apart) = (room.simd, other.shift - self.shift, self.apart(other));
        let (turn, twist, speed) = (self.turn.abs(), other.turn - self.turn, travel.taxicab());
        let bend = turn * (turn * (apart.taxicab() + speed * left) + speed * 2.0);
        let closing = -normal.dot(travel - apart.perp() * self.turn);

        let (normal, pivot) = (other.rotation.unrotate(normal), other.rotation.unrotate(other.arm));
        let (mut arms, len) = ([pivot; Convex::MAX_POINTS], corners_in(pieces));
        let (mut lowest, mut pace) = (Wide::splat(simd, f32::MAX), Wide::splat(simd, 0.0));
        for i in (0..len / 2).map(|pair| 2 * pair) {
            let [first, second] =
                gather_vectors(simd, |lane| [pieces[lane].points[i], pieces[lane].points[i + 1]]);
            (arms[i], arms[i + 1]) = (first - pivot, second - pivot);
            lowest = min(lowest, min(normal.dot(arms[i]), normal.dot(arms[i + 1])));
        }
        for arm in &arms[..len] {
            let room = (room + (normal.dot(*arm) - lowest)) * 2.0;
            let closing = closing - arm.cross(normal) * twist;
            let bend = bend + twist * twist * arm.taxicab();
            pace = max((closing + (closing * closing + bend * room).sqrt()) / room, pace);
        }
        Wide::splat(simd, 1.0) / pace
    }
}
