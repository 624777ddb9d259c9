//! Moves awake bodies, and keeps their parts' boxes round their motion.

use glam::Vec2;
use limpet2d_collision::Convex;
use limpet2d_core::{BodyKind, Invalid, MAX_MAGNITUDE};

use super::parts::{Bounds, swing_radius};
use super::{Bodies, Body, BodyScratch, Parts};
use crate::events::{Events, Fault};
use crate::faults::Faults;
use crate::parallel::{Crew, Pages};
use crate::tuning::{SLEEP_DELAY, Tuning};

pub enum Note {
    Strayed(u32),
    Drowsy(u32),
    SpeedLimited(u32),
    Overflowed(u32),
}

impl Bodies {
    /// Predicts the motion of the awake bodies and parts, skipping the first so many of each.
    pub fn predict(
        &mut self,
        crew: &Crew,
        (bodies, parts): (usize, usize),
        tuning: &Tuning,
        scratch: &mut BodyScratch,
    ) {
        scratch.slots.clear();
        crew.members_into(
            (&self.awake, bodies),
            &mut self.state,
            &mut scratch.slots,
            |_, body, _| {
                body.predict(tuning);
            },
        );
        self.update_bounds(crew, parts, &mut scratch.slots, |bounds, piece, body| {
            let swing =
                body.motion.turn.abs().min(2.0) * swing_radius(&bounds.tight, piece, body.center);
            let swept =
                bounds.tight.swept(body.motion.shift).grown(swing + tuning.speculative / 2.0);
            let changed = bounds.cover(swept.grown(swept.rounding()), body.motion.shift, tuning);
            if changed && parts > 0 {
                // Its contacts have been checked in this step, so none may lose its overlap now.
                bounds.padded = bounds.padded.union(bounds.paired);
            }
            changed
        });
    }

    /// Takes every awake body to the end of its motion, integrating those that the solver has not.
    pub fn finish(
        &mut self,
        crew: &Crew,
        tuning: &Tuning,
        events: &mut Events,
        faults: &mut Faults,
        scratch: &mut BodyScratch,
    ) {
        let notes = &mut scratch.notes;
        crew.members_into((&self.awake, 0), &mut self.state, notes, |slot, body, notes| {
            finish_body(slot, body, tuning, notes);
        });
        scratch.suspects.clear();
        scratch.drowsy.clear();
        for note in scratch.notes.drain() {
            match note {
                Note::Strayed(slot) => scratch.suspects.push(slot),
                Note::Drowsy(slot) => scratch.drowsy.push(slot),
                Note::SpeedLimited(slot) => events.speed_limited.push(self.entity(slot)),
                Note::Overflowed(slot) => {
                    let error = Invalid::new("velocity", "grew past 1e9, so the body was stopped");
                    faults.add(Fault { entity: self.entity(slot), component: "RigidBody", error });
                }
            }
        }
        self.update_bounds(crew, 0, &mut scratch.slots, |bounds, piece, body| {
            follow(bounds, piece, body, tuning)
        });
    }

    /// Adds a small correction to the motion that a body has already made in this step.
    pub fn nudge(&mut self, slot: u32, shift: Vec2, turn: f32, tuning: &Tuning) {
        let body = &mut self.state[slot as usize];
        let shift = body.displace(shift, turn);
        body.motion.shift += shift;
        body.motion.turn += turn;
        for &id in &self.records[slot as usize].parts {
            let (bounds, piece) =
                (&mut self.parts.bounds[id as usize], &self.parts.pieces[id as usize]);
            bounds.tight = piece.bounds(body.motion.start);
            if follow(bounds, piece, body, tuning) {
                self.parts.moving.set(id, bounds.padded);
                self.parts.moved.insert(id);
            }
        }
    }

    /// Runs `update` on the active parts from the `first` on. It says whether a padded box changed.
    fn update_bounds(
        &mut self,
        crew: &Crew,
        first: usize,
        changed: &mut Pages<Vec<u32>>,
        update: impl Fn(&mut Bounds, &Convex, &Body) -> bool + Sync,
    ) {
        let Parts { info, pieces, bounds, active, moving, moved, .. } = &mut self.parts;
        let state = &self.state;
        changed.clear();
        crew.members_into((active, first), bounds, changed, |id, bounds, changed| {
            if update(bounds, &pieces[id as usize], &state[info[id as usize].body as usize]) {
                changed.push(id);
            }
        });
        for id in changed.drain() {
            moving.set(id, bounds[id as usize].padded);
            moved.insert(id);
        }
        self.parts.commit();
    }
}

#[inline]
fn finish_body(slot: u32, body: &mut Body, tuning: &Tuning, notes: &mut Vec<Note>) {
    if !body.solved {
        body.coast(tuning);
    }
    let speed_squared = body.velocity.length_squared();
    let travel = body.motion.shift.abs().element_sum() + body.motion.turn.abs();
    let sane = speed_squared + body.spin * body.spin + travel < 3.0 * MAX_MAGNITUDE * MAX_MAGNITUDE;
    if !sane {
        (body.velocity, body.spin) = (Vec2::ZERO, 0.0);
        body.hold_still();
        notes.push(Note::Overflowed(slot));
    } else if speed_squared > tuning.max_speed * tuning.max_speed && body.is_dynamic() {
        body.velocity = body.velocity.clamp_length_max(tuning.max_speed);
        body.motion.shift = body.motion.shift.clamp_length_max(tuning.max_speed * tuning.dt);
        notes.push(Note::SpeedLimited(slot));
    }

    // Being pushed out of an overlap moves a body without giving it speed, and counts too.
    let swing = body.reach * body.spin.abs();
    let moved = body.motion.shift.length_squared().sqrt() + body.reach * body.motion.turn.abs();
    let still = (speed_squared.sqrt() + swing).max(0.5 * moved / tuning.dt) < tuning.sleep_speed;
    body.still_time = if still { body.still_time + tuning.dt } else { 0.0 };
    body.motion.shift = body.displace(body.motion.shift, body.motion.turn);

    if body.kind == BodyKind::Kinematic {
        if body.velocity == Vec2::ZERO && body.spin == 0.0 {
            notes.push(Note::Drowsy(slot));
        }
    } else if body.strayed {
        notes.push(Note::Strayed(slot));
    } else if body.still_time >= SLEEP_DELAY && !body.solved && tuning.sleep {
        notes.push(Note::Drowsy(slot));
    }
}

/// Moves a part's boxes on from the start of its body's motion to the end.
#[inline]
fn follow(bounds: &mut Bounds, piece: &Convex, body: &Body, tuning: &Tuning) -> bool {
    let before = std::mem::replace(&mut bounds.tight, piece.bounds(body.pose));
    let turn = body.motion.turn;
    let bulge = (turn * turn / 8.0).min(2.0) * swing_radius(&bounds.tight, piece, body.center);
    let swept = before.union(bounds.tight);
    bounds.cover(swept.grown(bulge + swept.rounding()), body.motion.shift, tuning)
}
