//! Wraps and unwraps a path as its nodes and the obstacles move.
//!
//! Nodes and corners move in straight lines through the sweep. The earliest moment at which a corner
//! crosses a span, or a pivot's turn falls to nothing, is found and acted on, and the search goes on
//! from there. So thin pegs are never skipped, and corners wrap in the order that they are met.

use std::f64::consts::{PI, TAU};
use std::ops::Range;

use glam::{DVec2, Vec2};
use limpet2d_collision::{Aabb, Found};
use limpet2d_core::{RopeAnchors, RopeEventKind};
use smallvec::SmallVec;

use super::obstacles::Obstacles;
use super::path::{Node, Path, Span};

/// Bounds the work of one sweep. Whatever is left is caught up with in the next.
pub const MAX_CHANGES: usize = 128;

/// A pivot was gained or lost.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub kind: RopeEventKind,
    pub part: u32,
    pub point: Vec2,
}

impl Change {
    /// One that happens at a pivot's corner.
    pub fn at(node: &Node, kind: RopeEventKind) -> Self {
        Self { kind, part: node.part, point: node.at.as_vec2() }
    }
}

pub type Changes = SmallVec<[Change; 4]>;

#[derive(Clone, Copy)]
enum Event {
    /// The span, and the corner that meets it.
    Wrap(usize, Node),
    Unwrap(usize),
}

struct Sweep<'a> {
    path: &'a mut Path,
    obstacles: Obstacles<'a>,
    now: f64,
    horizon: f64,
    earliest: Option<(f64, Event)>,
    handled: SmallVec<[Handled; 4]>,
}

/// A corner that has been taken up or let go. Among overlapping obstacles it could otherwise be taken up again
/// and again, with no time passing.
struct Handled {
    corner: (u32, u8),
    when: f64,
    /// The first and last of the spans that have come of those beside it. Another turn of a coil may still take it.
    spans: [usize; 2],
}

impl Path {
    /// Takes the live nodes from `at` to `goal`, in at most `slices` stretches. `before_change` sees
    /// the path before it is first changed. Returns false if it would have too many pivots.
    pub fn sweep(
        &mut self,
        obstacles: Obstacles,
        slices: u32,
        changes: &mut Changes,
        before_change: impl FnOnce(&Path),
    ) -> bool {
        let mut before_change = Some(before_change);
        let mut sweep = Sweep {
            path: self,
            obstacles,
            now: 0.0,
            horizon: 0.0,
            earliest: None,
            handled: SmallVec::new(),
        };
        let mut budget = MAX_CHANGES;
        while sweep.now < 1.0 {
            sweep.look_ahead(1.0 / f64::from(slices));
            let next = sweep.earliest.take().filter(|_| budget > 0);
            sweep.advance(next.map_or(sweep.horizon, |(time, _)| time));
            let next = next.map(|(_, event)| sweep.sparing_pinch(event));
            if let Some(event) = next.or_else(|| sweep.pinched().filter(|_| budget > 0)) {
                if let Some(before_change) = before_change.take() {
                    before_change(sweep.path);
                }
                sweep.obstacles.corner_cache = None;
                changes.push(sweep.apply(event));
                budget -= 1;
                // An event at the very end may bring on others.
                sweep.now = sweep.now.min(1.0 - 1e-9);
            }
        }
        for index in self.live_nodes() {
            self.nodes[index].at = self.nodes[index].goal;
        }
        self.nodes.len() <= RopeAnchors::MAX_PIVOTS + 2
    }
}

impl Sweep<'_> {
    /// Finds the earliest event, looking no further than the spans can turn by half a radian.
    #[inline]
    fn look_ahead(&mut self, least: f64) {
        let mut stretch = 1.0_f64;
        for index in self.path.live_spans() {
            let (a, b) = (&self.path.nodes[index], &self.path.nodes[index + 1]);
            let swing = ((b.goal - b.at) - (a.goal - a.at)).length_squared();
            let room = b.center(self.now).distance_squared(a.center(self.now)) * 0.25;
            if swing > room {
                stretch = stretch.min((room / swing).sqrt());
            }
        }
        self.horizon = (self.now + stretch.max(least)).min(1.0);
        let last = self.path.nodes.len() - 1;
        self.path
            .live_nodes()
            .filter(|&index| index != 0 && index != last)
            .for_each(|index| self.check_pivot(index));
        self.path.live_spans().for_each(|index| self.check_span(index));
    }

    fn advance(&mut self, time: f64) {
        for index in self.path.live_nodes() {
            if self.path.nodes[index].bend != 0.0 {
                let (turn, part) = (self.path.turn_at(index, time), self.path.nodes[index].part);
                // Only a disc can be wound round. On a corner that comes of a pinch, which leaves no true tangent.
                let false_turn =
                    turn > 1.5 * PI && !self.obstacles.bodies.parts.pieces[part as usize].is_disc();
                self.path.nodes[index].turn =
                    if false_turn { (turn + PI / 2.0) % TAU - PI / 2.0 } else { turn };
            }
        }
        self.now = time;
    }

    fn offer(&mut self, time: f64, event: Event) {
        // Ties go by the part, so that the order in which parts are found does not matter.
        let rank = |event: &Event| match event {
            Event::Wrap(span, node) => (1, *span, node.part, node.corner),
            Event::Unwrap(index) => (0, *index, 0, 0),
        };
        if self
            .earliest
            .as_ref()
            .is_none_or(|(first, other)| (time, rank(&event)) < (*first, rank(other)))
        {
            self.earliest = Some((time, event));
        }
    }

    /// When `value`, which is negative at the horizon, falls through 0.
    fn crossing(&self, value: impl Fn(f64) -> f64) -> f64 {
        let (mut low, mut high) =
            ((self.now, value(self.now)), (self.horizon, value(self.horizon)));
        if low.1 <= 0.0 {
            return self.now;
        }
        let mut time = high.0;
        for _ in 0..4 {
            time = low.0 + (high.0 - low.0) * (low.1 / (low.1 - high.1));
            let found = (time, value(time));
            *if found.1 > 0.0 { &mut low } else { &mut high } = found;
        }
        time.clamp(self.now, self.horizon)
    }

    #[inline]
    fn check_pivot(&mut self, index: usize) {
        let path = &*self.path;
        let [before, node, after] = [index - 1, index, index + 1].map(|index| &path.nodes[index]);
        let turning = |time: f64| {
            if node.bend != 0.0 {
                return path.turn_at(index, time);
            }
            let (arriving, leaving) = match before.bend == 0.0 && after.bend == 0.0 {
                true => (
                    node.center(time) - before.center(time),
                    after.center(time) - node.center(time),
                ),
                false => (path.span(index - 1, time).direction, path.span(index, time).direction),
            };
            f64::from(node.side) * arriving.perp_dot(leaving)
        };
        if turning(self.horizon) < 0.0 {
            self.offer(self.crossing(turning), Event::Unwrap(index));
        }
    }

    #[inline]
    fn check_span(&mut self, index: usize) {
        let (a, b) = (self.path.nodes[index], self.path.nodes[index + 1]);
        let spans = [Span::between(&a, &b, self.now), Span::between(&a, &b, self.horizon)];
        let (from, to, tuning) = (a.center(self.now), b.center(self.now), self.obstacles.tuning);
        let is_own =
            |corner| [a, b].iter().any(|end| (end.part, usize::from(end.corner)) == corner);
        if let Some(corner_cache) = self.obstacles.corner_cache {
            for (id, corner) in
                corner_cache.near(&a, [(from, spans[0]), (a.center(self.horizon), spans[1])])
            {
                // The id of a part that has gone may by now be that of another elsewhere.
                let parts = &self.obstacles.bodies.parts;
                let rests = || {
                    self.obstacles.includes(id)
                        && !parts.active.contains(id)
                        && corner < parts.pieces[id as usize].points().len()
                };
                if !is_own((id, corner)) && rests() {
                    self.check_corner(index, (&a, &b), &spans, (id, corner));
                }
            }
            return;
        }
        let reach = |node: &Node, start: DVec2| {
            (node.center(self.horizon) - start).abs().max_element() + node.bend.abs()
        };
        let margin = reach(&a, from).max(reach(&b, to)) as f32 + tuning.speculative;
        let mut found = Found::new();
        self.obstacles.bodies.parts.along(from.as_vec2(), to.as_vec2(), margin, &mut found);
        // A span between two corners of a body cannot meet a third.
        let owners = &self.obstacles.bodies.parts.owners;
        let is_rigid =
            |id: u32| [a, b].iter().all(|end| end.side != 0.0 && end.slot == owners[id as usize]);
        found.retain(|id| {
            self.obstacles.includes(*id)
                && !(is_rigid(*id) && self.obstacles.bodies.state[a.slot as usize].awake)
        });
        for id in found {
            for corner in 0..self.obstacles.bodies.parts.pieces[id as usize].points().len() {
                if !is_own((id, corner)) {
                    self.check_corner(index, (&a, &b), &spans, (id, corner));
                }
            }
        }
    }

    #[inline]
    fn check_corner(
        &mut self,
        index: usize,
        (a, b): (&Node, &Node),
        spans: &[Span; 2],
        (id, corner): (u32, usize),
    ) {
        let (obstacles, tuning) = (self.obstacles, self.obstacles.tuning);
        let piece = &obstacles.bodies.parts.pieces[id as usize];
        let node = obstacles.corner(id, piece.points()[corner]);
        // How far a point lies to the left of the span.
        let height = |point: &Node, span: &Span, time: f64| {
            span.direction.perp_dot(point.center(time) - a.center(time)) + a.bend
        };
        let (first, last) =
            (height(&node, &spans[0], self.now), height(&node, &spans[1], self.horizon));
        let (radius, doubt) = (node.bend, f64::from(2.0 * tuning.slop));
        if first.abs() > doubt && last * first.signum() >= radius {
            return;
        }

        // A corner that is on the rope, or a little past it, is on the side that its part is on.
        let on_rope = first.abs() <= doubt
            && first.abs() < radius * 0.5 + doubt * f64::from(u8::from(radius == 0.0));
        let side = if on_rope {
            height(&obstacles.corner(id, piece.centroid), &spans[0], self.now)
        } else {
            first
        }
        .signum();
        let tolerance =
            f64::from(tuning.touch * 0.2 + Aabb::at(node.goal.as_vec2()).rounding() * 0.25);
        let clearance = |height: f64| side * height - (radius - tolerance);
        if clearance(last) >= 0.0 || clearance(first) < -doubt - radius * 0.5 {
            return;
        }
        let time = self.crossing(|time| clearance(height(&node, &Span::between(a, b, time), time)));

        let (span, center) = (Span::between(a, b, time), node.center(time));
        let along = span.direction.dot(center - a.center(time));
        let is_clear_of = |end: &Node| {
            // The span's own end, or a disc that an end of the rope is inside.
            let distance = center.distance(end.center(time));
            distance > 2.0 * tolerance && (end.side != 0.0 || distance > radius - doubt)
        };
        if along <= 0.0 || along >= span.length || !is_clear_of(a) || !is_clear_of(b) {
            return;
        }
        let is_repeat = |old: &Handled| {
            old.corner == (id, corner as u8)
                && time < old.when + 0.01
                && (old.spans[0]..=old.spans[1]).contains(&index)
        };
        if self.handled.iter().any(is_repeat) {
            return;
        }
        // If the part reaches across the rope, the rope was already through it.
        let count = piece.points().len();
        let reaches_across = |other: usize| {
            let other = obstacles.corner(id, piece.points()[other % count]);
            let drop = side * (height(&node, &span, time) - height(&other, &span, time));
            drop > 4.0 * tolerance + 0.02 * other.goal.distance(node.goal)
        };
        let across =
            |point: &Node| side * (height(&node, &span, time) - height(point, &span, time));
        let is_hidden = || obstacles.corner_beyond(&node, across).is_some();
        if !reaches_across(corner + 1) && !reaches_across(corner + count - 1) && !is_hidden() {
            self.offer(
                time,
                Event::Wrap(
                    index,
                    Node { bend: radius * side, side: side as f32, corner: corner as u8, ..node },
                ),
            );
        }
    }

    /// Two bodies that touch can sink into each other with the rope between them. When their corners
    /// are about to pass, one is let go, or it would hook on the other.
    #[inline]
    fn pinched(&self) -> Option<Event> {
        let slop = self.obstacles.tuning.slop;
        self.path.live_spans().find_map(|span| self.outer_of_pinch(span, slop)).map(Event::Unwrap)
    }

    /// If a span of at most `length` runs between corners that press on the rope from both sides, the one that the
    /// rope as a whole bends away from.
    #[inline]
    fn outer_of_pinch(&self, span: usize, length: f32) -> Option<usize> {
        let (a, b) = (&self.path.nodes[span], &self.path.nodes[span + 1]);
        let opposed = a.side * b.side < 0.0 && a.slot != b.slot && a.bend == 0.0 && b.bend == 0.0;
        (opposed && self.path.span(span, self.now).length <= length.into()).then(|| {
            let long = |span: usize| {
                Some(self.path.span(span, self.now)).filter(|span| span.length > length.into())
            };
            let [arriving, leaving] = [
                (0..span).rev().find_map(long),
                (span + 1..self.path.nodes.len() - 1).find_map(long),
            ]
            .map(|span| span.map_or(DVec2::ZERO, |span| span.direction));
            span + usize::from(f64::from(a.side) * arriving.perp_dot(leaving) > 0.0)
        })
    }

    /// The span of a pinch swings round as its corners pass, and then seems to leave the one that holds the rope.
    fn sparing_pinch(&self, event: Event) -> Event {
        let Event::Unwrap(index) = event else { return event };
        let length = self.obstacles.tuning.speculative;
        let outer = (index - 1..=index).find_map(|span| self.outer_of_pinch(span, length));
        Event::Unwrap(outer.unwrap_or(index))
    }

    fn apply(&mut self, event: Event) -> Change {
        let path = &mut *self.path;
        let (kind, index) = match event {
            Event::Wrap(span, node) => {
                path.nodes.insert(span + 1, Node { share: path.nodes[span].share, ..node });
                if span < path.quiet.start {
                    path.quiet = path.quiet.start + 1..path.quiet.end + 1;
                }
                for Handled { spans: [first, last], .. } in &mut self.handled {
                    *first += usize::from(*first > span);
                    *last += usize::from(*last >= span);
                }
                (RopeEventKind::Wrapped, span + 1)
            }
            Event::Unwrap(index) => (RopeEventKind::Unwrapped, index),
        };
        let node = path.nodes[index];
        let (corner, spans) = ((node.part, node.corner), [index - 1, index]);
        self.handled.push(Handled { corner, when: self.now, spans });
        let point =
            node.touch(node.center(self.now), path.span(index, self.now).direction).as_vec2();
        if kind == RopeEventKind::Unwrapped {
            let count = path.nodes.len();
            path.nodes.remove(index);

            let Range { start, end } = path.quiet;
            let kept = if index <= start {
                start - usize::from(index < start)..end - 1
            } else {
                start..end.min(index - 1)
            };
            path.quiet = if kept.is_empty() { 0..0 } else { kept };
            path.merge_twins(index - 1);
            for span in self.handled.iter_mut().flat_map(|old| &mut old.spans) {
                *span = span.saturating_sub(count - path.nodes.len()).max((*span).min(index - 1));
            }
        }
        Change { kind, part: node.part, point }
    }
}
