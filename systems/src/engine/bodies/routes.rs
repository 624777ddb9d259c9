//! The ways of bodies that change course within a step.
//!
//! A body's `motion` still runs straight from where it started to where it ended. Projectiles
//! go by that, and ropes, sensors and mines by the legs.

use glam::Vec2;
use limpet2d_collision::Motion;
use limpet2d_core::math::{Pose, direction_f64};
use smallvec::SmallVec;

use super::Bodies;
use crate::engine::storage::{NONE, Sparse};
use crate::engine::tuning::Tuning;

/// A straight stretch of a body's way.
#[derive(Clone, Copy, Debug)]
pub struct Leg {
    /// As if it lasted the whole step.
    pub motion: Motion,
    /// The shares of the step at which it begins and ends.
    pub since: f32,
    pub until: f32,
}

/// Those of the last step.
#[derive(Clone, Debug, Default)]
pub struct Routes {
    list: Vec<(u32, SmallVec<[Leg; 3]>)>,
    index_of: Sparse,
}

impl Routes {
    pub fn clear(&mut self) {
        self.list.drain(..).for_each(|(slot, _)| self.index_of.set(slot, NONE));
    }

    /// None if the body has kept its course.
    #[inline]
    pub fn legs(&self, slot: u32) -> &[Leg] {
        match self.list.is_empty() {
            true => &[],
            false => self.list.get(self.index_of.get(slot) as usize).map_or(&[], |route| &route.1),
        }
    }

    /// Each body that has changed course, with its legs.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &[Leg])> {
        self.list.iter().map(|(slot, legs)| (*slot, &legs[..]))
    }
}

impl Bodies {
    /// The leg that a body is on, or ended the step on.
    #[inline]
    pub fn last_leg(&self, slot: u32) -> Leg {
        let whole = || Leg { motion: self.state[slot as usize].motion, since: 0.0, until: 1.0 };
        self.routes.legs(slot).last().copied().unwrap_or_else(whole)
    }

    /// The motion of that leg.
    #[inline]
    pub fn last_motion(&self, slot: u32) -> &Motion {
        self.routes.legs(slot).last().map_or(&self.state[slot as usize].motion, |leg| &leg.motion)
    }

    /// Each leg of a body's way, of which there is at least one.
    pub fn legs(&self, slot: u32) -> impl Iterator<Item = Leg> {
        let earlier = self.routes.legs(slot).split_last().map_or(&[][..], |(_, earlier)| earlier);
        earlier.iter().copied().chain([self.last_leg(slot)])
    }

    /// Where an awake body was after the share `time` of the step.
    pub fn pose_on_route(&self, slot: u32, time: f32) -> Pose {
        let leg = self.legs(slot).find(|leg| time < leg.until);
        leg.map_or(self.state[slot as usize].pose, |leg| leg.motion.pose_at(time))
    }

    /// Moves the end of an awake body's way.
    pub fn amend_route(&mut self, slot: u32, shift: Vec2, turn: f32, tuning: &Tuning) {
        let Routes { list, index_of } = &mut self.routes;
        if let Some(Leg { motion, .. }) =
            list.get_mut(index_of.get(slot) as usize).and_then(|route| route.1.last_mut())
        {
            (motion.shift, motion.turn) = (motion.shift + shift, motion.turn + turn);
        }
        self.nudge(slot, shift, turn, tuning);
    }

    /// Sends an awake body on from `time`, at the pace of `shift` and `turn` in a whole step.
    pub fn change_course(
        &mut self,
        slot: u32,
        time: f32,
        (shift, turn): (Vec2, f32),
        tuning: &Tuning,
    ) {
        let old = self.last_leg(slot);
        let back = direction_f64(((old.motion.turn - turn) * time).into()).as_vec2();
        let arm = back.rotate(old.motion.arm);
        let position = old.motion.start.position
            + ((old.motion.shift - shift) * time + (old.motion.arm - arm));
        let start = Pose { position, rotation: back.rotate(old.motion.start.rotation) };

        let Routes { list, index_of } = &mut self.routes;
        if index_of.get(slot) == NONE {
            index_of.set(slot, list.len() as u32);
            list.push((slot, SmallVec::new()));
        }
        let legs = &mut list[index_of.get(slot) as usize].1;
        legs.pop();
        legs.extend((time > old.since).then_some(Leg { until: time, ..old }));
        legs.push(Leg { motion: Motion { start, arm, shift, turn }, since: time, until: 1.0 });
        let left = 1.0 - time;
        self.nudge(
            slot,
            (shift - old.motion.shift) * left,
            (turn - old.motion.turn) * left,
            tuning,
        );
    }
}
