//! Joints and ropes as rows of [`Impulses`], so that a blow on one body is felt by those tied to it.

use std::ops::Range;

use glam::{DVec2, DVec3};
use limpet2d_core::math::wrap_angle;
use rustc_hash::FxHashMap;

use crate::engine::bodies::Bodies;
use crate::engine::impulses::{Effort, HOLD, Impulses, PUSH, SLACK, push_at};
use crate::engine::joints::{Joints, Link};
use crate::engine::ropes::{Rope, Ropes};
use crate::engine::tuning::Tuning;

/// A blow is passed on through no more ties than this. The solver passes on the rest.
const MAX_TIES: usize = 48;

/// A joint or rope, by its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tie {
    Joint(u32),
    Rope(u32),
}

/// What a blow has done to a tie.
#[derive(Clone, Copy, Debug)]
pub struct Shock {
    tie: Tie,
    /// The impulse and the angular impulse that it passed on.
    load: [f64; 2],
    broken: bool,
}

/// The sum of the shocks to each tie.
#[derive(Debug, Default)]
pub struct Shocks(FxHashMap<Tie, Shock>);

#[derive(Debug)]
struct Entry {
    shock: Shock,
    /// What more it can take in this step.
    strength: [f64; 2],
    /// Its stretch of `Linkage::rows`.
    rows: Range<usize>,
}

#[derive(Clone, Copy, Debug)]
struct TieRow {
    index: usize,
    /// 0 and 1 for forces at right angles, and 2 for a torque. The sign turns it to that direction.
    direction: (usize, f64),
    bounds: [f64; 2],
    /// How far it is from its limit as the step ends, or 0 if it is there.
    room: f64,
    /// It is a motor's, which keeps the speed that it has.
    driven: bool,
}

/// The ties of one moment.
#[derive(Debug, Default)]
pub struct Linkage {
    entries: Vec<Entry>,
    rows: Vec<TieRow>,
}

impl Shock {
    /// Adds it to its tie's readings for the step.
    pub fn record(&self, joints: &mut Joints, ropes: &mut Ropes, tuning: &Tuning) {
        let [force, torque] = self.load.map(|load| load as f32 / tuning.dt);
        match self.tie {
            Tie::Joint(id) => {
                let link = &mut joints.table.values_mut()[id as usize];
                (link.force, link.torque) = (link.force + force, link.torque + torque);
                let joint = &link.detail.joint;
                link.broken |= self.broken
                    || link.force > joint.break_force
                    || link.torque > joint.break_torque;
            }
            Tie::Rope(id) => ropes.table.values_mut()[id as usize].tension += force,
        }
    }
}

impl Shocks {
    pub fn add(&mut self, new: Shock) {
        let sum = self.0.entry(new.tie).or_insert(Shock { load: [0.0; 2], ..new });
        (sum.load, sum.broken) =
            ([0, 1].map(|i| sum.load[i] + new.load[i]), sum.broken | new.broken);
    }

    /// In no fixed order.
    pub fn drain(&mut self) -> impl Iterator<Item = Shock> {
        self.0.drain().map(|(_, shock)| shock)
    }
}

impl Linkage {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.rows.clear();
    }

    /// Whether it lacks this tie, and has room for it.
    pub fn admits(&self, tie: Tie) -> bool {
        self.entries.len() < MAX_TIES && self.entries.iter().all(|entry| entry.shock.tie != tie)
    }

    /// Takes what each tie has borne `earlier` in the step off its strength.
    pub fn weaken(&mut self, earlier: &Shocks) {
        for Entry { shock, strength, .. } in &mut self.entries {
            if let Some(Shock { load, broken, .. }) = earlier.0.get(&shock.tie) {
                *strength =
                    [0, 1].map(|i| if *broken { 0.0 } else { (strength[i] - load[i]).max(0.0) });
            }
        }
    }

    pub fn shocks(&self) -> impl Iterator<Item = Shock> {
        self.entries
            .iter()
            .map(|entry| entry.shock)
            .filter(|shock| shock.broken || shock.load != [0.0; 2])
    }

    fn open(&mut self, tie: Tie, first: usize, strength: [f32; 2], tuning: &Tuning) {
        let (shock, rows) = (Shock { tie, load: [0.0; 2], broken: false }, first..self.rows.len());
        self.entries.push(Entry {
            shock,
            rows,
            strength: strength.map(|left| (left.max(0.0) * tuning.dt).into()),
        });
    }

    /// Adds a joint as it stands at `time`, with its bodies.
    pub fn add_joint(
        &mut self,
        (id, link): (u32, &Link),
        time: f32,
        impulses: &mut Impulses,
        bodies: &Bodies,
        tuning: &Tuning,
    ) {
        let (joint, first) = (&link.detail.joint, self.rows.len());
        let [a, b] = link.mounts.map(|mount| &bodies.state[mount.slot as usize]);
        let members =
            link.mounts.map(|mount| impulses.enrol(mount.slot, &bodies.state[mount.slot as usize]));
        let motions = link.mounts.map(|mount| *bodies.last_motion(mount.slot));
        let poses = motions.map(|motion| motion.pose_at(time));
        let [from, to] = [0, 1].map(|side| poses[side].apply(link.mounts[side].point));
        let arms = motions.map(|motion| (to - motion.center_at(time)).as_dvec2());
        let axis = link.axis(poses[0].rotation, to - from);

        let slide = |way: DVec2| [push_at(arms[0], -way), push_at(arms[1], way)];
        let terms =
            [slide(axis.as_dvec2()), slide(axis.as_dvec2().perp()), [DVec3::NEG_Z, DVec3::Z]];
        let mut add = |direction: (usize, f64), bounds: [f64; 2], room: f32, driven: bool| {
            let terms = members.into_iter().zip(terms[direction.0].map(|term| term * direction.1));
            self.rows.push(TieRow {
                index: impulses.add(terms, SLACK),
                direction,
                bounds,
                room: room.into(),
                driven,
            });
        };
        for (direction, locked) in link.locks().into_iter().enumerate() {
            if locked {
                add((direction, 1.0), HOLD, 0.0, false);
            }
        }

        let offset = b.pose.apply(link.mounts[1].point) - a.pose.apply(link.mounts[0].point);
        let travel = link.axis(a.pose.rotation, offset).dot(offset) - link.rest_length();
        let angle = link.detail.angle + wrap_angle(link.turned((a, b)) - link.detail.angle);
        for (direction, drive, position, near) in
            [(0, link.slide(), travel, tuning.slop), (2, link.turn(), angle, 0.01)]
        {
            for (sign, limit) in [1.0, -1.0].into_iter().zip(drive.limits.into_iter().flatten()) {
                let room = (position - limit) * sign;
                add((direction, sign.into()), PUSH, if room > near { room } else { 0.0 }, false);
            }
            // A motor can resist a blow with what it exerts in a step.
            if let Some(motor) = drive.motor {
                let most = f64::from(motor.max_force * tuning.dt);
                add((direction, 1.0), [-most, most], 0.0, true);
            }
        }
        let strength = [joint.break_force - link.force, joint.break_torque - link.torque];
        self.open(Tie::Joint(id), first, strength, tuning);
    }

    /// Adds a rope as it stands at `time`, with its bodies. It has `room` to lengthen.
    pub fn add_rope(
        &mut self,
        (id, rope): (u32, &Rope),
        (time, room): (f32, f32),
        impulses: &mut Impulses,
        bodies: &Bodies,
        tuning: &Tuning,
    ) {
        let pulls = rope.pulls(time, bodies);
        let terms = pulls
            .iter()
            .map(|&(slot, pull)| (impulses.enrol(slot, &bodies.state[slot as usize]), -pull));
        let terms: smallvec::SmallVec<[_; 4]> = terms.collect();
        self.rows.push(TieRow {
            index: impulses.add(terms, SLACK),
            direction: (0, 1.0),
            bounds: PUSH,
            room: room.into(),
            driven: false,
        });
        self.open(
            Tie::Rope(id),
            self.rows.len() - 1,
            [rope.anchors.break_force - rope.tension, f32::INFINITY],
            tuning,
        );
    }

    /// Has each row stop its bodies, which can add no energy, unless a motor is driving them.
    pub fn hold(&self, impulses: &mut Impulses) {
        for &TieRow { index, bounds, room, driven, .. } in &self.rows {
            let target = if driven { impulses.speed(index) } else { 0.0 };
            let row = &mut impulses.rows[index];
            (row.bounds, row.target) = (if room > 0.0 { SLACK } else { bounds }, target);
        }
    }

    /// Has each row keep the speed that it has, for the `seconds` that are left of the step, and pass
    /// no limit by then.
    pub fn keep_pace(&self, impulses: &mut Impulses, seconds: f64) {
        for entry in &self.entries {
            for &TieRow { index, bounds, room, .. } in &self.rows[entry.rows.clone()] {
                let (speed, row) = (impulses.speed(index), &mut impulses.rows[index]);
                row.bounds = if entry.shock.broken { SLACK } else { bounds };
                row.target = if bounds == PUSH { (speed - room / seconds).min(0.0) } else { speed };
            }
        }
    }

    /// Solves and spends the impulses. A tie that would take more than its strength takes just that, and breaks.
    pub fn solve(&mut self, impulses: &mut Impulses, effort: Effort) {
        loop {
            impulses.solve(effort);
            let mut worst: Option<(f64, usize)> = None;
            for (place, entry) in self.entries.iter_mut().enumerate() {
                let mut sum = [0.0; 3];
                for &TieRow { index, direction: (direction, sign), .. } in
                    &self.rows[entry.rows.clone()]
                {
                    sum[direction] +=
                        sign * (impulses.rows[index].impulse + impulses.rows[index].spent);
                }
                entry.shock.load = [DVec2::new(sum[0], sum[1]).length(), sum[2].abs()];
                let loads = entry.shock.load.into_iter().zip(entry.strength);
                let share = loads
                    .filter(|(load, most)| load > most)
                    .map(|(load, most)| most / load)
                    .fold(1.0, f64::min);
                if !entry.shock.broken && share < worst.map_or(1.0, |worst| worst.0) {
                    worst = Some((share, place));
                }
            }
            let Some((share, place)) = worst else { break };
            self.entries[place].shock.broken = true;
            for tie in &self.rows[self.entries[place].rows.clone()] {
                let row = &mut impulses.rows[tie.index];
                row.bounds = [(row.impulse + row.spent) * share - row.spent; 2];
            }
        }
        impulses.spend();
        self.slacken_broken(impulses);
    }

    pub fn can_break(&self) -> bool {
        self.entries.iter().any(|entry| entry.strength[0].min(entry.strength[1]).is_finite())
    }

    pub fn has_broken(&self) -> bool {
        self.entries.iter().any(|entry| entry.shock.broken)
    }

    pub fn slacken_broken(&self, impulses: &mut Impulses) {
        for entry in self.entries.iter().filter(|entry| entry.shock.broken) {
            self.rows[entry.rows.clone()]
                .iter()
                .for_each(|tie| impulses.rows[tie.index].bounds = SLACK);
        }
    }
}
