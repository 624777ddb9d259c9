//! Moves awake bodies.

use std::f32::consts::PI;

use fearless_simd::{Simd, dispatch, prelude::*};
use glam::Vec2;
use limpet2d_collision::lanes::{
    LANES, Wide, WideVec, direction, gather, gather_vectors, max, scatter, scatter_vectors,
    set_bits,
};
use limpet2d_core::{BodyKind, Invalid, MAX_MAGNITUDE};

use super::bounds::Stretch;
use super::{Bodies, Body, BodyScratch, Progress};
use crate::engine::events::Fault;
use crate::engine::report::Report;
use crate::engine::tuning::{SLEEP_DELAY, Tuning};
use crate::exec::{Executor, Octet};

pub enum Note {
    Strayed(u32),
    ReadyToSleep(u32),
    SpeedLimited(u32),
    Overflowed(u32),
}

impl Bodies {
    /// Predicts the motion of the awake bodies and parts, skipping the first so many of each.
    /// If `checked`, no padded box shrinks.
    pub fn predict(
        &mut self,
        exec: &Executor,
        (bodies, parts): (usize, usize),
        checked: bool,
        tuning: &Tuning,
        scratch: &mut BodyScratch,
    ) {
        scratch.slots.clear();
        exec.members_into(
            (&self.awake, bodies),
            &mut self.state,
            &mut scratch.slots,
            |bodies, _| bodies.for_each(|(_, body)| body.predict(tuning)),
        );
        let stretch = Stretch::Ahead { checked };
        self.update_bounds(exec, (parts, stretch), tuning, &mut scratch.changes);
    }

    /// Takes every awake body to the end of its motion, integrating those that the solver has not.
    pub fn finish(
        &mut self,
        exec: &Executor,
        tuning: &Tuning,
        report: &mut Report,
        scratch: &mut BodyScratch,
    ) {
        self.routes.clear();
        let notes = &mut scratch.notes;
        exec.members_into((&self.awake, 0), &mut self.state, notes, |mut bodies, notes| {
            dispatch!(tuning.level, simd => while let Some(mut bodies) = bodies.next_octet() {
                finish_octet(simd, &mut bodies, tuning, notes);
            });
        });
        scratch.strayed.clear();
        scratch.ready_to_sleep.clear();
        for note in scratch.notes.drain() {
            match note {
                Note::Strayed(slot) => scratch.strayed.push(slot),
                Note::ReadyToSleep(slot) => scratch.ready_to_sleep.push(slot),
                Note::SpeedLimited(slot) => report.events.speed_limited.push(self.entity(slot)),
                Note::Overflowed(slot) => {
                    let error = Invalid::new("velocity", "grew past 1e9, so the body was stopped");
                    report.faults.push(Fault {
                        entity: self.entity(slot),
                        component: "RigidBody",
                        error,
                    });
                }
            }
        }
        self.update_bounds(exec, (0, Stretch::Behind), tuning, &mut scratch.changes);
    }

    /// Adds a correction to the motion that a body has already made in this step.
    pub fn nudge(&mut self, slot: u32, shift: Vec2, turn: f32, tuning: &Tuning) {
        let body = &mut self.state[slot as usize];
        let shift = body.displace(shift, turn);
        body.motion.shift += shift;
        body.motion.turn += turn;
        self.refit(slot, tuning);
    }
}

/// [`finish_body`] for eight, which leaves to it the bodies that are out of the ordinary.
#[inline(always)]
fn finish_octet<S: Simd>(
    simd: S,
    bodies: &mut Octet<Body>,
    tuning: &Tuning,
    notes: &mut Vec<Note>,
) {
    let (mut solved, mut strayed, mut driven) = (0, 0, 0);
    for lane in 0..LANES {
        let body = bodies.get(lane);
        solved |= u64::from(body.progress != Progress::Predicted) << lane;
        strayed |= u64::from(body.progress == Progress::Strayed) << lane;
        driven |= u64::from(!body.is_dynamic()) << lane;
    }
    macro_rules! fields {
        ($($($field:ident).+),+) => { gather(simd, |lane| [$(bodies.get(lane).$($field).+),+]) };
    }
    let [arm, shift] =
        gather_vectors(simd, |lane| [bodies.get(lane).motion.arm, bodies.get(lane).motion.shift]);
    let [position, rotation] = gather_vectors(simd, |lane| {
        [bodies.get(lane).pose.position, bodies.get(lane).pose.rotation]
    });
    let [before, local_center] =
        gather_vectors(simd, |lane| [bodies.get(lane).center, bodies.get(lane).local_center]);
    let [turn, vx, vy, spin] = fields!(motion.turn, velocity.x, velocity.y, spin);
    let [angle, ax, ay, angular] =
        fields!(angle, acceleration.x, acceleration.y, angular_acceleration);
    let [damping, spin_damping, still_time, _] =
        fields!(linear_damping, angular_damping, still_time, inner_radius);
    let reach = Wide::from_fn(simd, |lane| bodies.get(lane).reach);

    let (zero, dt) = (Wide::splat(simd, 0.0), Wide::splat(simd, tuning.dt));
    let coasting = !<Wide<S> as SimdBase<S>>::Mask::from_bitmask(simd, solved);
    let velocity =
        (WideVec::new(vx, vy) + WideVec::new(ax, ay) * dt).when(coasting, WideVec::new(vx, vy));
    let spin = coasting.select(spin + angular * dt, spin);
    let (speed, moved) =
        (velocity.dot(velocity).sqrt(), shift.dot(shift).sqrt() + reach * turn.abs());
    let still = max(speed + reach * spin.abs(), moved * 0.5 / dt).simd_lt(tuning.sleep_speed);
    let still_time = still.select(still_time + dt, zero);

    let (center, turning) = (before + shift, !turn.simd_eq(0.0));
    let angle = turning.select(angle + turn, angle);
    let rotation =
        if turning.any_true() { direction(angle).when(turning, rotation) } else { rotation };
    let stays = !turning & center.x.simd_eq(before.x) & center.y.simd_eq(before.y);
    let position = position.when(stays, center - rotation.rotate(local_center));

    let ordinary = (speed + spin.abs() + moved + turn.abs()).simd_lt(MAX_MAGNITUDE)
        & speed.simd_lt(0.999 * tuning.max_speed)
        & angle.abs().simd_le(PI)
        & !(coasting & (damping + spin_damping).simd_gt(0.0));
    let (odd, slots) = (!ordinary.to_bitmask() | driven, bodies.slots());
    let ready_to_sleep = (coasting & still_time.simd_ge(SLEEP_DELAY)).to_bitmask();
    let noted = (odd | strayed | if tuning.sleep { ready_to_sleep } else { 0 }) & bodies.used();
    let mut finished = smallvec::SmallVec::<[(usize, Body); LANES]>::new();
    for lane in set_bits(noted) {
        let mut body = *bodies.get(lane);
        finish_body(slots[lane], &mut body, tuning, notes);
        finished.push((lane, body));
    }

    scatter_vectors(simd, [arm, center - before], |lane, [arm, shift]| {
        let motion = &mut bodies.get_mut(lane).motion;
        (motion.arm, motion.shift) = (arm, shift);
    });
    scatter_vectors(simd, [position, rotation], |lane, [position, rotation]| {
        bodies.get_mut(lane).pose = limpet2d_core::math::Pose { position, rotation };
    });
    scatter(simd, [center.x, center.y, angle, still_time], |lane, [x, y, angle, still_time]| {
        let body = bodies.get_mut(lane);
        (body.center, body.angle, body.still_time) = (Vec2::new(x, y), angle, still_time);
    });
    if coasting.any_true() {
        scatter(simd, [turn, velocity.x, velocity.y, spin], |lane, [turn, x, y, spin]| {
            let body = bodies.get_mut(lane);
            (body.motion.turn, body.velocity, body.spin) = (turn, Vec2::new(x, y), spin);
        });
    }
    finished.iter().for_each(|(lane, body)| *bodies.get_mut(*lane) = *body);
}

#[inline(never)]
fn finish_body(slot: u32, body: &mut Body, tuning: &Tuning, notes: &mut Vec<Note>) {
    let solved = body.progress != Progress::Predicted;
    let mut strayed = if solved { body.progress == Progress::Strayed } else { body.coast(tuning) };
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
        strayed = true;
    }

    // Being pushed out of an overlap moves a body without giving it speed, and counts too.
    let swing = body.reach * body.spin.abs();
    let moved = body.motion.shift.length_squared().sqrt() + body.reach * body.motion.turn.abs();
    let still = (speed_squared.sqrt() + swing).max(0.5 * moved / tuning.dt) < tuning.sleep_speed;
    body.still_time = if still { body.still_time + tuning.dt } else { 0.0 };
    body.motion.shift = body.displace(body.motion.shift, body.motion.turn);

    if body.kind == BodyKind::Kinematic {
        if body.velocity == Vec2::ZERO && body.spin == 0.0 {
            notes.push(Note::ReadyToSleep(slot));
        }
    } else if strayed {
        body.progress = Progress::Strayed;
        notes.push(Note::Strayed(slot));
    } else if body.still_time >= SLEEP_DELAY && !solved && tuning.sleep {
        notes.push(Note::ReadyToSleep(slot));
    }
}
