//! Stops bodies from passing through things that their contacts did not foresee.
//!
//! Contacts are made for each body's predicted motion. One that a blow sends elsewhere within the
//! step is swept along the way that it really went, and is put back at its first touch. It keeps
//! its velocity, so the collision itself happens in the next step.

use limpet2d_collision::{Path, collide, sweep_disc, time_of_impact};

use crate::engine::bodies::{Bodies, Role};
use crate::engine::contacts::PairCounts;
use crate::engine::tuning::Tuning;
use crate::exec::{Executor, Pages};

/// A body, and the share of its motion that it may keep.
struct Stop(u32, f32);

/// Memory that is reused from step to step.
#[derive(Default)]
pub struct Stops {
    found: Pages<Vec<Stop>>,
    earliest: Vec<Stop>,
}

impl Bodies {
    /// Sweeps the `strayed`, and holds back those that have passed through something.
    pub fn hold_back(
        &mut self,
        exec: &Executor,
        tuning: &Tuning,
        muted: &PairCounts,
        (strayed, scratch): (&mut Vec<u32>, &mut Stops),
    ) {
        // Holding one body back can put it in the way of the one that struck it.
        for _ in 0..4 {
            exec.ranges_into((strayed.len(), 16), &mut scratch.found, |range, stops| {
                for &slot in &strayed[range] {
                    for &id in &self.records[slot as usize].parts {
                        self.sweep_part(id, tuning, muted, stops);
                    }
                }
            });
            let earliest = &mut scratch.earliest;
            earliest.extend(scratch.found.drain());
            earliest.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
            earliest.dedup_by_key(|stop| stop.0);
            strayed.clear();
            for Stop(slot, share) in earliest.drain(..) {
                strayed.push(slot);
                let motion = self.state[slot as usize].motion;
                self.nudge(slot, motion.shift * (share - 1.0), motion.turn * (share - 1.0), tuning);
            }
            self.parts.commit();
        }
    }

    /// Whether nothing that could stop a body is within `margin` of it.
    pub fn is_clear(&self, slot: u32, margin: f32) -> bool {
        self.records[slot as usize].parts.iter().all(|&id| {
            let (part, piece, body) = self.part(id);
            let near =
                || self.parts.overlapping(&self.parts.bounds[id as usize].tight.grown(margin));
            !body.is_dynamic()
                || near().into_iter().map(|other| self.part(other)).all(
                    |(other, other_piece, other_body)| {
                        let meets = other.role == Role::Solid
                            && other.body != slot
                            && other.filter.meets(part.filter);
                        !meets
                            || collide(
                                piece,
                                other_piece,
                                body.pose.relative(other_body.pose),
                                margin,
                            )
                            .count
                                == 0
                    },
                )
        })
    }

    fn sweep_part(&self, id: u32, tuning: &Tuning, muted: &PairCounts, stops: &mut Vec<Stop>) {
        let (part, piece, body) = self.part(id);
        if part.role != Role::Solid {
            return;
        }
        let swept = self.parts.bounds[id as usize].swept;
        for other_id in self.parts.overlapping(&swept) {
            let (other, other_piece, other_body) = self.part(other_id);
            let passing = (body.motion.shift - other_body.motion.shift).length()
                + other_body.motion.turn.abs() * other_body.reach;
            if other.role != Role::Solid
                || other.body == part.body
                || !other.filter.meets(part.filter)
                || passing < piece.inner_radius * 0.5
                || muted.contains(self.entity(part.body), self.entity(other.body))
            {
                continue;
            }
            // Any overlap short of its middle is left to the contacts, which see it next step.
            let core = f64::from(piece.inner_radius * 0.25).max(f64::from(tuning.touch));
            let from = body.motion.start.apply(piece.centroid).as_dvec2();
            let travel = body.pose.apply(piece.centroid).as_dvec2() - from;
            let path = Path { from, travel, radius: core, start: 0.0, span: 1.0 };
            let start = other_body.motion.start;
            let touch = sweep_disc(other_piece, &other_body.motion, &path, core).filter(|touch| {
                touch.depth < core
                    && other.blocks(start.rotation, touch.normal.as_vec2())
                    && part.blocks(body.pose.rotation, -touch.normal.as_vec2())
            });
            let Some(touch) = touch.filter(|touch| touch.along < 0.999) else { continue };
            let apart = collide(other_piece, piece, start.relative(body.motion.start), tuning.slop)
                .count
                == 0;
            let impact = apart
                .then(|| {
                    time_of_impact(
                        (other_piece, &other_body.motion),
                        (piece, &body.motion),
                        tuning.touch,
                    )
                })
                .flatten();
            let share = impact.map_or(touch.along as f32, |impact| impact.time);
            // Something that is itself coming this way would pass through a body held back.
            let oncoming =
                other_body.motion.shift.dot(touch.normal.as_vec2()) > piece.inner_radius * 0.5;
            let leaving = body.motion.shift.dot(touch.normal.as_vec2()) >= 0.0;
            if oncoming && other_body.is_dynamic() {
                stops.push(Stop(other.body, share));
            }
            if !leaving {
                stops.push(Stop(part.body, share));
            }
        }
    }
}
