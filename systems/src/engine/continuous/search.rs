//! Finds when two parts next need an impulse between them.
//!
//! That is when they meet hard, or else only if they would sink deep. A gentle touch is left to the
//! contacts of the next step.

use glam::Vec2;
use limpet2d_collision::{Convex, Manifold, Motion, Path, Sweep, sweep_disc};
use limpet2d_core::math::unrotate;

use crate::engine::bodies::{Body, Company, Progress, Role};
use crate::engine::contacts::{ContactWorld, Contacts};

/// A moment at which two parts need an impulse.
#[derive(Clone, Copy, Debug)]
pub struct Collision {
    pub time: f32,
    /// The first is on the body that reaches further.
    pub parts: [u32; 2],
    pub manifold: Manifold,
    /// They would sink deep without it.
    pub is_deep: bool,
}

pub struct Search<'a> {
    pub world: ContactWorld<'a>,
    pub contacts: &'a Contacts,
    pub all_crowded: bool,
}

/// Two parts on their present legs.
struct Encounter<'a> {
    parts: [u32; 2],
    pieces: [&'a Convex; 2],
    bodies: [&'a Body; 2],
    motions: [Motion; 2],
    sweep: Sweep<'a>,
}

impl Search<'_> {
    pub fn is_crowded(&self, slots: [u32; 2]) -> bool {
        let state = &self.world.bodies.state;
        self.all_crowded || slots.iter().any(|&slot| state[slot as usize].island.is_at_least(Company::Crowd))
    }

    /// Whether two parts of different bodies can collide.
    pub fn can_meet(&self, parts: [u32; 2]) -> bool {
        let [a, b] = parts.map(|id| &self.world.bodies.parts.info[id as usize]);
        (a.body != b.body) & (a.role == Role::Solid) & (b.role == Role::Solid) & a.filter.meets(b.filter)
            && !self.contacts.is_muted(self.world.bodies, a.body, b.body)
    }

    /// Puts the part on the body that reaches further first.
    pub fn in_order(&self, [a, b]: [u32; 2]) -> [u32; 2] {
        let key = |id: u32| (self.world.bodies.part(id).2.reach, id);
        if key(a) < key(b) { [b, a] } else { [a, b] }
    }

    fn has_strayed(&self, slot: u32) -> bool {
        let body = &self.world.bodies.state[slot as usize];
        body.awake && body.progress == Progress::Strayed
    }

    /// Sweeps a pair, unless [`round_strayed`](Self::round_strayed) does.
    pub fn unless_strayed(&self, parts: [u32; 2]) -> Option<Collision> {
        let is_covered = parts.iter().any(|&id| self.has_strayed(self.world.bodies.parts.owners[id as usize]));
        if is_covered { None } else { self.next(parts, 0.0) }
    }

    /// If both bodies of a pair have strayed, the lower one sweeps it.
    pub fn round_strayed(&self, slot: u32, found: &mut Vec<Collision>) {
        self.round(slot, 0.0, |other| other < slot && self.has_strayed(other), found);
    }

    /// Sweeps a dynamic body from `time` on, against every other that is not `done`.
    pub fn round(&self, slot: u32, time: f32, done: impl Fn(u32) -> bool, found: &mut Vec<Collision>) {
        let (bodies, parts) = (self.world.bodies, &self.world.bodies.parts);
        let (first, motion) = (found.len(), bodies.last_leg(slot).motion);
        for &id in &bodies.records[slot as usize].parts {
            let bounds = parts.pieces[id as usize].swept_bounds(&motion, time).grown(self.world.tuning.touch);
            for other in parts.overlapping(&bounds) {
                if parts.bounds[other as usize].swept.overlaps(&bounds)
                    && !done(parts.owners[other as usize])
                    && self.can_meet([id, other])
                {
                    found.extend(self.next([id, other], time));
                }
            }
        }
        found[first..].sort_unstable_by_key(|collision| collision.parts);
    }

    /// The first collision of two parts from `since` on.
    fn next(&self, parts: [u32; 2], since: f32) -> Option<Collision> {
        let (bodies, tuning, parts) = (self.world.bodies, self.world.tuning, self.in_order(parts));
        let slots = parts.map(|id| bodies.parts.owners[id as usize]);
        let (pieces, motions) = (
            parts.map(|id| &bodies.parts.pieces[id as usize]),
            slots.map(|slot| bodies.last_leg(slot).motion),
        );
        let sweep = Sweep::new((pieces[0], &motions[0]), (pieces[1], &motions[1]));
        let encounter = &Encounter { parts, pieces, bodies: slots.map(|slot| &bodies.state[slot as usize]), motions, sweep };
        let ([a, b], crowded) = (encounter.bodies, self.is_crowded(slots));

        // Within a crowd it is enough that nothing passes through anything.
        let jostling = crowded && a.is_dynamic() && b.is_dynamic();
        let crossing = if jostling { Some(self.crossing(encounter, since)?) } else { None };
        let first = sweep.reach(since, 0.0, tuning.touch)?;
        let bare = self.effective(encounter, first.time, &first.manifold, false);
        let at_first = |manifold: Manifold, is_deep| Collision { time: first.time, parts, manifold, is_deep };
        let one_way = parts.iter().any(|&id| bodies.parts.info[id as usize].one_way != Vec2::ZERO);
        if bare.is_none() && one_way {
            return None;
        }

        let thinnest = |side: usize| if encounter.bodies[side].is_dynamic() { pieces[side].inner_radius } else { f32::MAX };
        let depth = (0.5 * thinnest(0).min(thinnest(1))).max(2.0 * tuning.touch);
        let depth = if crowded { depth } else { depth.min(tuning.slop) };
        let deep = crossing.or_else(|| {
            let sunk = sweep.reach(first.time, first.manifold.distance.min(0.0) - depth, depth / 4.0);
            let sunk = sunk.and_then(|sunk| Some((sunk.time, self.effective(encounter, sunk.time, &sunk.manifold, true)?)));
            match (sunk, self.crossing(encounter, since)) {
                (Some(sunk), Some(crossing)) if crossing.0 < sunk.0 => Some(crossing),
                (sunk, crossing) => sunk.or(crossing),
            }
        });

        if let Some(manifold) = bare.filter(|_| deep.is_none_or(|deep| deep.0 >= first.time)) {
            let (along_leg, at_end) = self.closing_speeds(encounter, first.time, &manifold);
            let restitution = parts.map(|id| bodies.parts.info[id as usize].restitution);
            let hard = at_end > tuning.impact_speed(restitution[0].max(restitution[1])) && along_leg > 0.0;
            // One that only sinks as it turns is better caught where it does.
            let straight_in = along_leg * (1.0 - first.time) * tuning.dt > 0.5 * depth;
            if hard || deep.is_some() && straight_in {
                return Some(at_first(manifold, deep.is_some()));
            }
        }
        deep.map(|(time, manifold)| Collision { time, parts, manifold, is_deep: true })
    }

    fn effective(&self, encounter: &Encounter, time: f32, manifold: &Manifold, held: bool) -> Option<Manifold> {
        self.world.effective(encounter.parts, manifold, encounter.sweep.poses(time), held)
    }

    /// How fast the touching points close: on the bodies' legs, and by the velocities that they end with.
    fn closing_speeds(&self, encounter: &Encounter, time: f32, manifold: &Manifold) -> (f32, f32) {
        let (tuning, [from, to]) = (self.world.tuning, encounter.motions);
        let (pose, [a, b]) = (from.pose_at(time), encounter.bodies);
        let normal = pose.rotation.rotate(manifold.normal);
        let touching = manifold.within(manifold.distance.max(0.0) + 2.0 * tuning.touch);
        touching.fold((f32::MIN, f32::MIN), |(along_leg, at_end), (point, _)| {
            let point = pose.apply(point);
            let ending = a.velocity_at(point - from.center_at(time)) - b.velocity_at(point - to.center_at(time));
            let flow = from.flow_at(point, time) - to.flow_at(point, time);
            (along_leg.max(normal.dot(flow) / tuning.dt), at_end.max(normal.dot(ending)))
        })
    }

    /// When the middle of one part would come to the other's surface. Shapes that overlap deeply no longer
    /// tell which way is out, but this does, so it is what keeps a body on its side of a wall.
    fn crossing(&self, encounter: &Encounter, since: f32) -> Option<(f32, Manifold)> {
        let (tuning, side) = (self.world.tuning, usize::from(encounter.bodies[1].is_dynamic()));
        let (piece, own) = (encounter.pieces[side], &encounter.motions[side]);
        let (wall, other) = (encounter.pieces[1 - side], &encounter.motions[1 - side]);
        let core = (piece.inner_radius * 0.25).max(tuning.touch);

        // The middle of an outlying part goes along an arc, which is taken in chords.
        let arc = (own.turn * (1.0 - since)).abs() * (piece.centroid - own.pivot()).abs().element_sum();
        let chords = if arc < core { 1.0 } else { (own.turn.abs() * (1.0 - since) / 0.25).ceil().clamp(1.0, 64.0) };
        let (span, at) = ((1.0 - since) / chords, |time: f32| own.pose_at(time).apply(piece.centroid).as_dvec2());
        let (time, normal) = (0..chords as u32).find_map(|chord| {
            let start = since + span * chord as f32;
            let (from, radius) = (at(start), f64::from(core));
            let path = Path { from, travel: at(start + span) - from, radius, start: start.into(), span: span.into() };
            let touch = sweep_disc(wall, other, &path, radius).filter(|touch| touch.depth < radius)?;
            Some((start + span * touch.along as f32, touch.normal.as_vec2()))
        })?;

        let poses = encounter.sweep.poses(time);
        let relative = poses[1 - side].relative(poses[side]);
        let normal = unrotate(poses[1 - side].rotation, normal);
        let bare = Manifold::single(normal, relative.apply(piece.centroid) - normal * core, -tuning.slop, 0.0);
        let manifold = if side == 1 { bare } else { bare.reversed(relative) };
        // A buried body passes from part to part on its way out.
        let bare = self.effective(encounter, time, &manifold, true).filter(|bare| bare.normal.dot(manifold.normal) > 0.5);
        bare.map(|_| (time, manifold))
    }
}
