//! Finds when two parts next need an impulse between them.
//!
//! That is when they meet hard, or else only if they would sink deep. A gentle touch is left to the
//! contacts of the next step.

use glam::Vec2;
use limpet2d_collision::{
    Aabb, Convex, Found, Impact, Manifold, Motion, Path, Sieve, Sweep, sweep_disc,
};
use limpet2d_core::math::unrotate;

use super::{MAX_IMPACTS, Tallies};
use crate::engine::bodies::{Body, Company, Progress};
use crate::engine::contacts::{ContactWorld, Contacts};
use crate::engine::storage::sift;

/// A moment at which two parts need an impulse.
#[derive(Clone, Copy, Debug)]
pub struct Collision {
    pub time: f32,
    /// The first is on the body that reaches further.
    pub parts: [u32; 2],
    pub manifold: Manifold,
}

pub struct Search<'a> {
    pub world: ContactWorld<'a>,
    pub contacts: &'a Contacts,
    pub all_crowded: bool,
    pub tallies: &'a Tallies,
}

/// Two parts on their present legs.
struct Encounter<'a> {
    parts: [u32; 2],
    pieces: [&'a Convex; 2],
    bodies: [&'a Body; 2],
    motions: [&'a Motion; 2],
    sweep: Sweep<'a>,
}

fn earlier(a: &Impact, b: &Impact) -> std::cmp::Ordering {
    a.time.total_cmp(&b.time)
}

impl Search<'_> {
    pub fn is_crowded(&self, slots: [u32; 2]) -> bool {
        let state = &self.world.bodies.state;
        self.all_crowded
            || slots.iter().any(|&slot| state[slot as usize].island.is_at_least(Company::Crowd))
    }

    /// Puts the part on the body that reaches further first.
    pub fn in_order(&self, [a, b]: [u32; 2]) -> [u32; 2] {
        let key = |id: u32| (self.world.bodies.part(id).2.reach, id);
        if key(a) < key(b) { [b, a] } else { [a, b] }
    }

    /// At least the parts that `sieve` wants and that one of a dynamic body touches between two shares of the
    /// step, while it stays in `bounds`. They are in no fixed order.
    pub fn near(&self, id: u32, (bounds, span): (&Aabb, [f32; 2]), sieve: Sieve) -> Found {
        let (bodies, parts) = (self.world.bodies, &self.world.bodies.parts);
        let (slot, slop) = (parts.owners[id as usize], self.world.tuning.slop);
        let (own, reach) = (bodies.last_motion(slot), bodies.state[slot as usize].reach + slop);
        let mut found = parts.matching(bounds, sieve);
        let count = sift(&mut found, |other| parts.bounds[*other as usize].swept.overlaps(bounds));
        let count = sift(&mut found[..count], |other| {
            let slot = parts.owners[*other as usize];
            let body = &bodies.state[slot as usize];
            !(body.is_dynamic()
                & own.keeps_clear(bodies.last_motion(slot), reach + body.reach, span))
        });
        found.truncate(count);
        found
    }

    fn has_strayed(&self, slot: u32) -> bool {
        let body = &self.world.bodies.state[slot as usize];
        body.awake && body.progress == Progress::Strayed
    }

    /// Sweeps a pair, unless [`round_strayed`](Self::round_strayed) does.
    pub fn unless_strayed(&self, parts: [u32; 2]) -> Option<Collision> {
        let is_covered =
            parts.iter().any(|&id| self.has_strayed(self.world.bodies.parts.owners[id as usize]));
        if is_covered { None } else { self.next(parts, 0.0) }
    }

    /// If both bodies of a pair have strayed, the lower one sweeps it.
    pub fn round_strayed(&self, slot: u32, found: &mut Vec<Collision>) {
        self.round(slot, 0.0, |other| other < slot && self.has_strayed(other), found);
    }

    /// Sweeps a dynamic body from `time` on, against every other that is not `done`.
    pub fn round(
        &self,
        slot: u32,
        time: f32,
        done: impl Fn(u32) -> bool,
        found: &mut Vec<Collision>,
    ) {
        let (bodies, parts) = (self.world.bodies, &self.world.bodies.parts);
        let (first, motion) = (found.len(), bodies.last_motion(slot));
        for &id in &bodies.records[slot as usize].parts {
            let bounds =
                parts.pieces[id as usize].swept_bounds(motion, time).grown(self.world.tuning.touch);
            for &other in
                &self.near(id, (&bounds, [time, 1.0]), parts.info[id as usize].obstacles())
            {
                if !done(parts.owners[other as usize])
                    && self.contacts.can_meet([id, other], bodies)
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
            [bodies.last_motion(slots[0]), bodies.last_motion(slots[1])],
        );
        let sweep = Sweep::new((pieces[0], motions[0]), (pieces[1], motions[1]));
        let encounter = &Encounter {
            parts,
            pieces,
            bodies: slots.map(|slot| &bodies.state[slot as usize]),
            motions,
            sweep,
        };
        let ([a, b], crowded) = (encounter.bodies, self.is_crowded(slots));

        // A body that has had all its impacts is only kept from sinking.
        let spent = || {
            slots.iter().any(|slot| {
                self.tallies.get(slot).is_some_and(|tally| tally.impacts >= MAX_IMPACTS)
            })
        };

        // In a crowd it is enough that nothing passes through anything.
        let crossing = || {
            let sides = (0..2).filter(|&side| side == 1 || !b.is_dynamic());
            sides.filter_map(|side| self.crossing(encounter, side, since)).min_by(earlier)
        };
        let crossed = if crowded { Some(crossing()?) } else { None };
        let first = sweep.reach(since, 0.0, tuning.touch)?;
        let bare = self.effective(encounter, first, false);
        let infos = parts.map(|id| &bodies.parts.info[id as usize]);
        if bare.is_none() && infos.iter().any(|part| part.one_way != Vec2::ZERO) {
            return None;
        }

        let sunk = |depth: f32| {
            let gap = first.manifold.distance.min(0.0) - depth;
            self.effective(encounter, sweep.reach(first.time, gap, depth / 4.0)?, true)
        };
        let least = tuning.impact_speed(infos[0].restitution.max(infos[1].restitution));
        let is_hard = |impact: &Impact| {
            let (along_leg, at_end) = self.closing_speeds(encounter, impact);
            !crowded && at_end > least && along_leg > 0.0
        };
        let collision = |Impact { time, manifold }| Collision { time, parts, manifold };
        if let Some(hard) = bare.filter(|bare| is_hard(bare) && !spent()) {
            return Some(collision(hard));
        }

        let thickness = |body: &Body, piece: &Convex| {
            if body.is_dynamic() { piece.inner_radius } else { f32::MAX }
        };
        let depth =
            (0.5 * thickness(a, pieces[0]).min(thickness(b, pieces[1]))).max(2.0 * tuning.touch);
        let deep = crossed.or_else(|| {
            // What rests on one corner may come down hard on the next.
            let dent = sunk(tuning.slop.min(depth));
            let as_it_touched = |dent: Impact| {
                let way = first.manifold.distance.min(0.0) - dent.manifold.distance;
                let time = dent.time - way / (self.closing_speeds(encounter, &dent).0 * tuning.dt);
                let touch = sweep.reach(time.max(first.time), 0.0, tuning.touch);
                touch
                    .and_then(|touch| self.effective(encounter, touch, false))
                    .filter(is_hard)
                    .unwrap_or(dent)
            };
            let hard = dent.filter(|dent| is_hard(dent) && !spent()).map(as_it_touched);
            let deep = hard.or_else(|| dent.and_then(|_| sunk(depth)));
            deep.into_iter().chain(crossing()).min_by(earlier)
        })?;
        // One that goes straight in is caught as it touches, and one that sinks as it turns where it does.
        let goes_in = |bare: &Impact| {
            let way = self.closing_speeds(encounter, bare).0 * (deep.time - bare.time) * tuning.dt;
            way > 0.5 * (bare.manifold.distance - deep.manifold.distance).max(tuning.slop)
        };
        Some(collision(bare.filter(goes_in).unwrap_or(deep)))
    }

    fn effective(
        &self,
        encounter: &Encounter,
        Impact { time, manifold }: Impact,
        held: bool,
    ) -> Option<Impact> {
        let (parts, poses) = (encounter.parts, encounter.sweep.poses(time));
        let manifold = self.world.effective(parts, &manifold, poses, held)?;
        // A hard impact at a seam is the neighbour's, but what has sunk must be stopped wherever it is.
        let manifold = if held {
            manifold
        } else {
            self.world.without_seam_points(parts, &manifold, poses)?
        };
        Some(Impact { time, manifold })
    }

    /// How fast the touching points close: on the bodies' legs, and by the velocities that they end with.
    fn closing_speeds(
        &self,
        encounter: &Encounter,
        &Impact { time, manifold }: &Impact,
    ) -> (f32, f32) {
        let (tuning, [from, to]) = (self.world.tuning, encounter.motions);
        let (pose, [a, b]) = (from.pose_at(time), encounter.bodies);
        let normal = pose.rotation.rotate(manifold.normal);
        let touching = manifold.within(manifold.distance.max(0.0) + 2.0 * tuning.touch);
        touching.fold((f32::MIN, f32::MIN), |(along_leg, at_end), (point, _)| {
            let point = pose.apply(point);
            let ending = a.velocity_at(point - from.center_at(time))
                - b.velocity_at(point - to.center_at(time));
            let flow = from.flow_at(point, time) - to.flow_at(point, time);
            (along_leg.max(normal.dot(flow) / tuning.dt), at_end.max(normal.dot(ending)))
        })
    }

    /// When the middle of the part on `side` would come to the other's surface. Shapes that overlap deeply no longer
    /// tell which way is out, but this does, so it is what keeps a body on its side of a wall.
    fn crossing(&self, encounter: &Encounter, side: usize, since: f32) -> Option<Impact> {
        let tuning = self.world.tuning;
        let (piece, own) = (encounter.pieces[side], encounter.motions[side]);
        let (wall, other) = (encounter.pieces[1 - side], encounter.motions[1 - side]);
        let core = (piece.inner_radius * 0.25).max(tuning.touch);

        let (outlying, body) =
            ((piece.centroid - own.pivot()).abs().element_sum(), encounter.bodies[1 - side]);
        let reach = body.reach + outlying + core + tuning.slop;
        if body.is_dynamic() && own.keeps_clear(other, reach, [since, 1.0]) {
            return None;
        }

        // The middle of an outlying part goes along an arc, which is taken in chords.
        let arc = (own.turn * (1.0 - since)).abs() * outlying;
        let chords = if arc < core {
            1.0
        } else {
            (own.turn.abs() * (1.0 - since) / 0.25).ceil().clamp(1.0, 64.0)
        };
        let (span, at) = ((1.0 - since) / chords, |time: f32| {
            own.pose_at(time).apply(piece.centroid).as_dvec2()
        });
        let (time, normal) = (0..chords as u32).find_map(|chord| {
            let start = since + span * chord as f32;
            let (from, radius) = (at(start), f64::from(core));
            let path = Path {
                from,
                travel: at(start + span) - from,
                radius,
                start: start.into(),
                span: span.into(),
            };
            let touch =
                sweep_disc(wall, other, &path, radius).filter(|touch| touch.depth < radius)?;
            Some((start + span * touch.along as f32, touch.normal.as_vec2()))
        })?;

        let poses = encounter.sweep.poses(time);
        let relative = poses[1 - side].relative(poses[side]);
        let middle = relative.apply(piece.centroid);
        let on_surface = |normal: Vec2| {
            let bare = Manifold::single(normal, middle - normal * core, -tuning.slop, 0.0);
            let manifold = if side == 1 { bare } else { bare.reversed(relative) };
            // A buried body passes from part to part on its way out. Its own seams excuse nothing, as a middle is on no surface.
            let bare = self.world.effective_on((encounter.parts, 1 - side), &manifold, poses)?;
            (bare.normal.dot(manifold.normal) > 0.5).then_some(Impact { time, manifold })
        };
        // One that skims along the parts meets each by a hidden corner, and is then stopped by the face that it dives at.
        on_surface(unrotate(poses[1 - side].rotation, normal)).or_else(|| {
            let end = encounter.sweep.poses(1.0);
            let end = end[1 - side].relative(end[side]).apply(piece.centroid);
            let face = wall
                .faces()
                .max_by(|a, b| a.localize(middle).x.total_cmp(&b.localize(middle).x))?;
            let [now, then] = [middle, end].map(|point| face.localize(point).x);
            (now > 0.0 && then < 0.5 * now.min(core)).then(|| on_surface(face.normal))?
        })
    }
}
