//! Takes a rope over the motion that its ends and the obstacles have made.

use crate::engine::store::{Row, Store};
use limpet2d_collision::{Aabb, Found};
use limpet2d_core::BodyKind;

use super::clearance::{Clearance, Wedge};
use super::path::Path;
use super::redirect::{Redirection, gradient};
use super::single_span::SingleSpan;
use super::wrap::{Change, Changes};
use super::{Rope, RopeNote};
use crate::engine::bodies::Bodies;
use crate::engine::tuning::Tuning;

/// A step's sweep is cut into at most this many stretches where a span turns fast.
const SLICES: u32 = 16;

impl Rope {
    /// Moves the free end on if nothing can have come in the way, and says whether it did. The
    /// result is that of [`wrap`](Self::wrap).
    #[inline(always)]
    pub(super) fn swing(&mut self, bodies: &Bodies, tuning: &Tuning) -> bool {
        let (Some(single), Some(wedge)) = (&self.single, &self.wedge) else { return false };
        let (parts, goal) = (&bodies.parts, single.locate(bodies));
        let (point, length) = (goal.as_vec2(), single.rest + (goal - single.fixed).length());
        if !wedge.admits(point) | self.is_stretched(length, tuning) {
            return false;
        }
        let bounds = Aabb::between(single.at.as_vec2(), point);
        if !self.clearance.holds(bounds, tuning.speculative, parts) {
            let whole = bounds.union(Aabb::at(single.fixed.as_vec2()));
            self.clearance = Clearance::find(
                whole.union(self.path.quiet_bounds),
                &self.obstacles(bodies, tuning, true),
            );
            if !self.clearance.holds(bounds, tuning.speculative, parts) {
                return false;
            }
        }
        self.single.iter_mut().for_each(|single| single.at = goal);
        self.path.length = length;
        true
    }

    /// Where a short span whips round, the sub-steps cannot quite keep up.
    #[inline(always)]
    fn is_stretched(&self, path_length: f64, tuning: &Tuning) -> bool {
        (path_length - self.length > f64::from(tuning.allowance)) & (self.tension > 0.0)
    }

    #[inline(never)]
    pub(super) fn wrap(
        &mut self,
        id: u32,
        bodies: &Bodies,
        tuning: &Tuning,
        notes: &mut Vec<RopeNote>,
    ) {
        self.update_nodes();
        let mut obstacles = self.obstacles(bodies, tuning, true);
        let mut live = Aabb::EMPTY;
        for index in self.path.live_nodes() {
            let node = &mut self.path.nodes[index];
            node.goal = node.locate(bodies);
            live = live.union(node.bounds());
        }
        let live = live.grown(live.rounding() + tuning.speculative);
        let mut movers = Found::new();
        let whole = live.union(self.path.quiet_bounds);
        if !self.clearance.holds(whole, 0.0, &bodies.parts) {
            bodies.parts.moving.overlapping(&whole, &mut movers);
            movers.retain(|part| obstacles.includes(*part));
        }
        let stirred = movers.iter().any(|&part| {
            bodies.parts.bounds[part as usize].swept.overlaps(&self.path.quiet_bounds)
        });
        let quiet = if stirred { std::mem::replace(&mut self.path.quiet, 0..0) } else { 0..0 };
        let covered =
            movers.is_empty() && self.corner_cache.cover(&live, bodies, tuning.speculative);
        if covered {
            obstacles.corner_cache = Some(&self.corner_cache);
        }

        let (mut changes, mut before) = (Changes::new(), None);
        if !self
            .path
            .sweep(obstacles, SLICES, &mut changes, |path| before = Some(gradient(path, bodies)))
        {
            notes.push(RopeNote::Tangled(id));
        }
        if changes.is_empty() {
            self.path.quiet = if stirred { quiet } else { self.path.quiet.clone() };
            self.path.measure();
        } else {
            self.path.find_quiet(bodies, self.ends.map(|end| !end.flying));
            self.clearance.extend(whole.union(self.path.quiet_bounds));
        }
        self.reel(tuning);
        self.single = SingleSpan::of(&self.path, bodies).filter(|_| !self.busy);
        if let Some(single) = self.single.as_ref().filter(|_| covered) {
            let obstacles = self.obstacles(bodies, tuning, true);
            self.wedge = Wedge::find((&self.path, single.forwards), &self.corner_cache, &obstacles);
        }
        if (self.is_stretched(self.path.length, tuning) || !changes.is_empty())
            && !self.is_hook()
            && !self.is_overloaded()
        {
            let fixed =
                |change: &Change| bodies.parts.info[change.part as usize].kind == BodyKind::Static;
            let before = before.filter(|_| self.carried > 0.0 && changes.iter().all(fixed));
            let (after, stretch) = (gradient(&self.path, bodies), self.path.length - self.length);
            notes.push(RopeNote::Redirected(Redirection {
                before,
                after,
                stretch,
                routine: changes.is_empty(),
            }));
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
    fn reel(&mut self, tuning: &Tuning) {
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
            self.length = self.path.length.max(self.length + reel).max(least).min(self.length);
        }
        if self.busy {
            self.anchors.length = Some(self.length as f32);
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
        self.wrap(id, bodies, tuning, notes);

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
