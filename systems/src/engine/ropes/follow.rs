//! Takes a rope over the motion that its ends and the obstacles have made.

use crate::engine::store::{Row, Store};
use limpet2d_collision::{Aabb, Found};
use limpet2d_core::BodyKind;

use super::clearance::{Clearance, Wedge};
use super::inspect::Scrutiny;
use super::obstacles::{Movement, Obstacles, Tugs};
use super::path::Path;
use super::redirect::{Redirection, gradient};
use super::single_span::SingleSpan;
use super::wrap::{Change, Changes, MAX_CHANGES};
use super::{Rope, RopeNote, Strain};
use crate::engine::bodies::{Bodies, GROUND};
use crate::engine::tuning::Tuning;
use glam::Vec2;
use smallvec::SmallVec;

/// A step's sweep is cut into at most this many stretches where a span turns fast.
const SLICES: u32 = 16;

/// Corners are followed along chords of at most this many radians, and at most this many chords.
const MAX_TURN: f32 = 0.5;
const MAX_CHORDS: usize = 64;

/// The shares of the step at which chords end.
type Chords = SmallVec<[f32; 4]>;

/// The chords along which these points of bodies can be followed.
fn chords(points: impl Iterator<Item = (u32, Vec2)>, bodies: &Bodies, tuning: &Tuning) -> Chords {
    let (mut ends, mut most) = (Chords::new(), 0.0_f32);
    for (slot, local) in points.filter(|&(slot, _)| bodies.state[slot as usize].awake) {
        let swings =
            (local - bodies.state[slot as usize].local_center).abs().max_element() > tuning.slop;
        for leg in bodies.legs(slot) {
            most = most.max(if swings { leg.motion.turn.abs() } else { 0.0 });
            if leg.since > 0.0 && ends.len() < MAX_CHORDS / 2 && !ends.contains(&leg.since) {
                ends.push(leg.since);
            }
        }
    }
    let count = ((most / MAX_TURN).ceil() as usize).clamp(1, MAX_CHORDS);
    ends.extend((1..=count).map(|end| end as f32 / count as f32));
    ends.sort_unstable_by(f32::total_cmp);
    ends.dedup();
    ends
}

impl Rope {
    /// Moves the free end on if nothing can have come in the way, and says whether it did. The
    /// result is that of [`wrap`](Self::wrap).
    #[inline(always)]
    pub(super) fn swing(&mut self, bodies: &Bodies, tuning: &Tuning) -> bool {
        let (Some(single), Some(wedge)) = (&self.single, &self.wedge) else { return false };
        let (parts, goal) = (&bodies.parts, single.locate(bodies));
        let (point, length) = (goal.as_vec2(), single.rest + (goal - single.fixed).length());
        if !wedge.admits(point) | (self.excess(length, tuning) > 0.0) | (self.overstretch > 0.0) {
            return false;
        }
        let bounds = Aabb::between(single.at.as_vec2(), point);
        if !self.clearance.holds(bounds, tuning.speculative, parts) {
            let whole = bounds.union(Aabb::at(single.fixed.as_vec2()));
            self.clearance = Clearance::find(
                whole.union(self.path.quiet_bounds),
                &self.obstacles(bodies, tuning, Movement::Still),
            );
            if !self.clearance.holds(bounds, tuning.speculative, parts) {
                return false;
            }
        }
        self.single.iter_mut().for_each(|single| single.at = goal);
        self.path.length = length;
        true
    }

    /// Whether a sweep over `tugs` could change it. They all lie in `area`.
    #[inline]
    pub(super) fn feels(
        &self,
        (tugs, area): (&Tugs, &Aabb),
        bodies: &Bodies,
        tuning: &Tuning,
    ) -> bool {
        let is_near = || {
            let (bounds, parts, mut found) = (self.bounds(), &bodies.parts, Found::new());
            if bounds.overlaps(area) {
                parts.moving.overlapping(&bounds, &mut found);
            }
            found.iter().any(|&id| {
                tugs.has(parts.owners[id as usize])
                    && parts.bounds[id as usize].swept.overlaps(&bounds)
            })
        };
        match &self.single {
            Some(single) => {
                tugs.has(single.slot)
                    || !self.clearance.holds(
                        Aabb::at(single.at.as_vec2()),
                        tuning.speculative,
                        &bodies.parts,
                    ) && is_near()
            }
            None => !self.is_hook() && (self.live_slots().any(|slot| tugs.has(slot)) || is_near()),
        }
    }

    /// Sweeps it over the bodies' motion in this step, or else over `tugs`.
    #[inline(never)]
    pub(super) fn wrap(
        &mut self,
        id: u32,
        tugs: Option<&Tugs>,
        bodies: &Bodies,
        tuning: &Tuning,
        notes: &mut Vec<RopeNote>,
    ) {
        let was_single = self.single.is_some();
        self.update_nodes();
        let movement = tugs.map_or(Movement::Step([0.0, 1.0]), Movement::Tugs);
        let mut obstacles =
            Obstacles { crossings: &self.crossings, ..self.obstacles(bodies, tuning, movement) };
        let mut live = Aabb::EMPTY;
        for index in self.path.live_nodes() {
            let node = &mut self.path.nodes[index];
            node.goal = node.locate(bodies);
            live = live.union(node.bounds());
        }
        let live = live.grown(live.rounding() + tuning.speculative);
        let (whole, mut movers) = (live.union(self.path.quiet_bounds), Found::new());
        let swept = |part: u32| &bodies.parts.bounds[part as usize].swept;
        if !self.clearance.holds(whole, 0.0, &bodies.parts) {
            bodies.parts.moving.overlapping(&whole, &mut movers);
            movers.retain(|part| obstacles.includes(*part) && swept(*part).overlaps(&whole));
            movers.sort_unstable();
        }
        let stirred = self.suspect
            || movers.iter().any(|&part| swept(part).overlaps(&self.path.quiet_bounds));
        let quiet = if stirred { std::mem::replace(&mut self.path.quiet, 0..0) } else { 0..0 };

        let nodes = self
            .path
            .live_nodes()
            .map(|index| (self.path.nodes[index].slot, self.path.nodes[index].local));
        let corners = movers.iter().map(|&part| {
            (bodies.parts.owners[part as usize], bodies.parts.pieces[part as usize].points()[0])
        });
        let chords = chords(nodes.chain(corners).filter(|_| tugs.is_none()), bodies, tuning);
        let covered = movers.is_empty()
            && chords.len() == 1
            && self.corner_cache.cover(&live, bodies, tuning.speculative);
        obstacles.corner_cache = covered.then_some(&self.corner_cache);

        let (mut changes, mut before) = (Changes::new(), None);
        let fits = match chords.len() {
            1 => self.path.sweep(obstacles, SLICES, &mut changes, |path| {
                before = Some(gradient(path, bodies))
            }),
            _ => self.path.sweep_along(&chords, obstacles, &mut changes),
        };
        notes.extend((!fits).then_some(RopeNote::Tangled(id)));
        let simple = was_single && chords.len() == 1 && tugs.is_none();
        let pinches = match (simple, movers.is_empty()) {
            (true, true) => SmallVec::new(),
            (true, false) => self.inspect(Scrutiny::Moving, bodies, tuning, &mut changes),
            (false, _) => self.inspect(Scrutiny::All, bodies, tuning, &mut changes),
        };
        if changes.is_empty() {
            self.path.quiet = if stirred { quiet } else { self.path.quiet.clone() };
            self.path.measure();
        } else {
            self.path.find_quiet(bodies, self.ends.map(|end| !end.flying));
            self.clearance.extend(whole.union(self.path.quiet_bounds));
        }
        if tugs.is_none() {
            self.reel(bodies, tuning);
        }
        let stretch = self.path.length - self.length;
        (self.overstretch, self.suspect) = (self.overstretch.min(stretch as f32).max(0.0), false);
        self.single =
            SingleSpan::of(&self.path, bodies).filter(|_| !self.busy && self.crossings.is_empty());
        if let Some(single) = self.single.as_ref().filter(|_| covered) {
            let obstacles = self.obstacles(bodies, tuning, Movement::Still);
            self.wedge = Wedge::find((&self.path, single.forwards), &self.corner_cache, &obstacles);
        }

        let is_fixed =
            |change: &Change| bodies.parts.info[change.part as usize].kind == BodyKind::Static;
        let smooth = tugs.is_none()
            && self.carried > 0.0
            && self.holds_its_length()
            && changes.iter().all(is_fixed);
        let redirection = before.filter(|_| smooth).and_then(|before| {
            Redirection::new(
                before,
                &self.path,
                stretch - f64::from(self.overstretch),
                bodies,
                tuning,
            )
        });
        if let Some(redirection) = redirection {
            notes.push(RopeNote::Redirected(redirection));
        } else if self.excess(self.path.length, tuning) > 0.0 && self.holds_its_length()
            || !pinches.is_empty()
        {
            notes.push(RopeNote::Strained(Strain { rope: id, pinches }));
        }
        for change in changes {
            let part = &bodies.parts.info[change.part as usize];
            let resting =
                self.live_slots().chain([part.body]).any(|slot| bodies.is_coming_to_rest(slot));
            notes.push(RopeNote::Changed(id, change, part.entity, resting));
        }
    }

    /// Pays out, or keeps what the winch has won.
    #[inline]
    fn reel(&mut self, bodies: &Bodies, tuning: &Tuning) {
        let (reel, most) =
            (f64::from(self.anchors.reel * tuning.dt), f64::from(self.anchors.max_length));
        if self.is_hook() {
            self.length = self.length.max(self.path.length.min(most));
            (self.carried, self.tension) = (0.0, 0.0);
        } else if reel > 0.0 {
            self.length = self.length.max((self.length + reel).min(most));
        } else if reel < 0.0 {
            // Much shorter, and its direction would be lost in rounding.
            let least = f64::from(tuning.speculative);
            let won = if self.is_elastic() && !self.stalled { 0.0 } else { self.path.length };
            self.length = won.max(self.length + reel).max(least).min(self.length);
        }
        if self.busy {
            self.anchors.length = Some(self.length as f32);
            // The solver never sees a bungee with no dynamic body.
            if self.is_elastic()
                && !self.live_slots().any(|slot| bodies.state[slot as usize].is_dynamic())
            {
                self.tension =
                    self.anchors.stiffness * (self.path.length - self.length).max(0.0) as f32;
            }
        }
    }

    pub(super) fn trail(
        &mut self,
        id: u32,
        store: &mut dyn Store,
        (bodies, tuning): (&Bodies, &Tuning),
        notes: &mut Vec<RopeNote>,
    ) {
        let flying = [(self.anchors.from, self.ends[0]), (self.anchors.to, self.ends[1])]
            .map(|(anchor, end)| anchor.entity.filter(|_| end.flying));
        let node_of = |path: &Path, end: usize| end * (path.nodes.len() - 1);
        for (end, anchor) in [self.anchors.from, self.anchors.to].into_iter().enumerate() {
            if let Some(Row { transform, .. }) = flying[end].and_then(|entity| store.get(entity)) {
                let index = node_of(&self.path, end);
                self.path.nodes[index].local = transform.to_world(anchor.point);
            }
        }
        self.wrap(id, None, bodies, tuning, notes);

        // At the end of its rope a hook stops short, and swings.
        let Some(end) = flying.iter().rposition(Option::is_some) else { return };
        let hook = flying[end]
            .and_then(|entity| store.get(entity))
            .and_then(|row| Some((row.transform, row.projectile?)));
        let span = self.path.span(end * (self.path.nodes.len() - 2), 0.0);
        let excess = (self.path.length - self.length).min(span.length) as f32;
        if let Some((transform, projectile)) =
            hook.filter(|(_, projectile)| excess > 0.0 && projectile.host().is_none())
        {
            let outward = span.direction.as_vec2() * if end == 0 { -1.0 } else { 1.0 };
            transform.position -= outward * excess;
            projectile.velocity -= outward * projectile.velocity.dot(outward).max(0.0);
            let index = node_of(&self.path, end);
            self.path.nodes[index].local -= outward * excess;
        }
    }
}

impl Path {
    /// As [`sweep`](Self::sweep), a chord at a time. An end in flight goes straight.
    fn sweep_along(&mut self, chords: &[f32], obstacles: Obstacles, changes: &mut Changes) -> bool {
        let ends = [0, self.nodes.len() - 1].map(|index| self.nodes[index]);
        let (mut since, mut fits) = (0.0, true);
        for &until in chords {
            let until = if changes.len() < MAX_CHANGES { until } else { 1.0 };
            let obstacles = Obstacles { movement: Movement::Step([since, until]), ..obstacles };
            for index in self.live_nodes() {
                let node = &mut self.nodes[index];
                node.goal = match node.slot == GROUND && until < 1.0 {
                    true => ends[index.min(1)].center(until.into()),
                    false => obstacles.follow(node.slot, node.local)[1],
                };
            }
            fits &= self.sweep(obstacles, SLICES, changes, |_| {});
            since = until;
            if until == 1.0 {
                break;
            }
        }
        fits
    }
}
