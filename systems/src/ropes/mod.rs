//! Ropes: a path of pivots that is swept after the bodies have moved, and one constraint on it.

mod lay;
mod path;
mod read;
mod redirect;
mod surroundings;
mod tackle;
mod wrap;

use glam::Vec2;
use hecs::{Entity, World};
use limpet2d_collision::{Found, prefetch};
use limpet2d_core::{BodyKind, Projectile, RopeAnchors, Transform};
use path::Path;
use redirect::{Redirection, gradient};
use serde::{Deserialize, Serialize};
use surroundings::Surroundings;
pub use tackle::{MAX_STIFFNESS, MIN_SPAN, RECOVERY, Tackle};
use wrap::{Change, Changes, Obstacles};

use crate::bodies::Bodies;
use crate::events::{BreakCause, RopeEvent};
use crate::joints::Ties;
use crate::parallel::{Crew, Pages};
use crate::riders::Mount;
use crate::solver::{Edge, EdgeKind};
use crate::step::Report;
use crate::storage::Table;
use crate::tuning::Tuning;

/// A step's sweep is cut into at most this many stretches where a span turns fast.
const SLICES: u32 = 16;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct End {
    mount: Mount,
    /// It is on a projectile in flight, and `mount` is where that now is.
    flying: bool,
    /// The slot of the body whose shapes the rope passes through.
    ignored: u32,
}

/// The one moving span of a rope, as the step starts.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Tether {
    /// From each body's centre of mass to its end of the span.
    pub arms: [Vec2; 2],
    pub apart: Vec2,
    /// How long the span may be.
    pub length: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[repr(C, align(64))]
pub struct Rope {
    pub tether: Tether,
    /// The force of the last sub-step, to start the next from.
    pub carried: f32,
    pub tension: f32,
    /// The allowed length. Wide, so that slow reeling adds up.
    pub length: f64,
    pub path: Path,
    #[serde(skip)]
    surroundings: Surroundings,
    ends: [End; 2],
    /// The component as it was last read or written.
    anchors: RopeAnchors,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ropes {
    pub table: Table<Rope>,
    /// Those with an end in flight, which are swept after the projectiles.
    hooks: Vec<Entity>,
    /// `Parts::upheavals` when the ropes last checked their pivots.
    upheavals: u64,
}

/// What a rope's sweep leaves to be done.
pub enum RopeNote {
    Changed(u32, Change),
    Redirected(Redirection),
    Tangled(u32),
}

impl Change {
    fn event(&self, rope: Entity, bodies: &Bodies) -> RopeEvent {
        RopeEvent {
            kind: self.kind,
            rope,
            body: bodies.parts.info[self.part as usize].entity,
            point: self.point,
        }
    }
}

impl Ropes {
    /// Lists the edges of the ropes that have an awake body.
    pub fn offer(&mut self, crew: &Crew, bodies: &Bodies, tuning: &Tuning, ties: &mut Pages<Ties>) {
        crew.chunks_into((self.table.values_mut(), 256), ties, |start, ropes, ties| {
            for index in 0..ropes.len() {
                ropes.get(index + 4).inspect(|rope| rope.prefetch());
                ropes[index].offer((start + index) as u32, bodies, tuning, ties);
            }
        });
    }

    /// Sweeps each rope over the motion that the bodies have made.
    pub fn wrap(
        &mut self,
        crew: &Crew,
        bodies: &mut Bodies,
        tuning: &Tuning,
        report: &mut Report,
        notes: &mut Pages<Vec<RopeNote>>,
    ) {
        let shared = &*bodies;
        crew.chunks_into((self.table.values_mut(), 64), notes, |start, ropes, notes| {
            for index in 0..ropes.len() {
                ropes.get(index + 5).inspect(|rope| prefetch(*rope, size_of::<Rope>() / 64));
                if let Some(next) = ropes.get(index + 2) {
                    next.prefetch();
                    next.surroundings.prefetch();
                }
                if !ropes[index].is_hook() {
                    ropes[index].wrap((start + index) as u32, shared, tuning, notes);
                }
            }
        });
        self.act_on(notes, bodies, tuning, report);
    }

    /// Sweeps the ropes of grappling hooks over their flight, and pays them out.
    pub fn trail_hooks(
        &mut self,
        world: &mut World,
        bodies: &mut Bodies,
        tuning: &Tuning,
        report: &mut Report,
        notes: &mut Pages<Vec<RopeNote>>,
    ) {
        let page = notes.push();
        for id in self
            .hooks
            .iter()
            .filter_map(|&entity| self.table.index_of(entity))
            .collect::<smallvec::SmallVec<[usize; 8]>>()
        {
            self.table.values_mut()[id].trail(id as u32, world, (bodies, tuning), page);
        }
        self.act_on(notes, bodies, tuning, report);
    }

    /// Forgets every rope.
    pub fn clear(&mut self, bodies: &mut Bodies) {
        self.table.values().iter().for_each(|rope| rope.wake(bodies));
        *self = Self::default();
    }

    /// Fills `points` with a rope's path. With `sag`, its slack hangs in that direction.
    pub fn trace(
        &self,
        entity: Entity,
        bodies: &Bodies,
        sag: Option<Vec2>,
        points: &mut Vec<Vec2>,
    ) {
        points.clear();
        let Some(rope) = self.table.get(entity) else { return };
        let slack = (rope.length / rope.path.length - 1.0).min(1e3) as f32;
        let down = sag.and_then(Vec2::try_normalize).filter(|_| slack > 1e-3);
        rope.path.trace(bodies, |point, straight| {
            if let (Some(down), Some(&last), true) = (down, points.last(), straight) {
                // A shallow parabola of depth d is longer than its chord by 8d²/3L.
                let depth = down * last.distance(point) * (0.375 * slack).sqrt().max(0.5 * slack);
                let shares = (1..12).map(|step| step as f32 / 12.0);
                points.extend(
                    shares.map(|share| {
                        last.lerp(point, share) + depth * (4.0 * share * (1.0 - share))
                    }),
                );
            }
            points.push(point);
        });
    }

    fn act_on(
        &self,
        notes: &mut Pages<Vec<RopeNote>>,
        bodies: &mut Bodies,
        tuning: &Tuning,
        report: &mut Report,
    ) {
        for note in notes.drain() {
            match note {
                RopeNote::Changed(id, change) => {
                    report
                        .events
                        .ropes
                        .push(change.event(self.table.entities()[id as usize], bodies));
                    bodies.wake(bodies.parts.info[change.part as usize].body);
                    self.table.values()[id as usize].wake(bodies);
                }
                RopeNote::Redirected(redirection) => redirection.apply(bodies, tuning),
                RopeNote::Tangled(id) => report.snap::<RopeAnchors>(
                    self.table.entities()[id as usize],
                    BreakCause::TooManyPivots,
                ),
            }
        }
        bodies.parts.commit();
    }
}

impl Rope {
    fn new(anchors: RopeAnchors, ends: [End; 2], path: Path) -> Self {
        let (tether, surroundings) = Default::default();
        Self {
            tether,
            carried: 0.0,
            tension: 0.0,
            length: f64::NAN,
            path,
            surroundings,
            ends,
            anchors,
        }
    }

    /// Records the forces of a step. One that has overflowed is not carried over.
    #[inline]
    pub fn carry(&mut self, last: f32, mean: f32) {
        (self.carried, self.tension) = if mean.is_finite() { (last, mean) } else { (0.0, 0.0) };
    }

    /// Starts to load the nodes at the ends of the path.
    #[inline]
    fn prefetch(&self) {
        let nodes = &self.path.nodes;
        prefetch(&nodes[nodes.len().saturating_sub(3)], 4);
    }

    fn is_hook(&self) -> bool {
        self.ends[0].flying | self.ends[1].flying
    }

    fn obstacles<'a>(&self, bodies: &'a Bodies, tuning: &'a Tuning, moving: bool) -> Obstacles<'a> {
        Obstacles {
            bodies,
            tuning,
            mask: self.anchors.mask,
            ignored: self.ends.map(|end| end.ignored),
            moving,
            surroundings: None,
        }
    }

    fn live_slots(&self) -> impl Iterator<Item = u32> + Clone {
        self.path.live_nodes().map(|index| self.path.nodes[index].slot)
    }

    fn wake(&self, bodies: &mut Bodies) {
        for slot in self.live_slots() {
            if bodies.is_sleeping(slot) || bodies.state[slot as usize].still_time > 0.0 {
                bodies.wake(slot);
            }
        }
    }

    /// The [`Edge::boost`] that keeps a taut span from turning by over 0.05 rad in a sub-step.
    #[inline]
    fn whip(&self, span: Vec2, travel: Vec2, tuning: &Tuning) -> u8 {
        let (swing, room) =
            (span.perp_dot(travel).abs(), span.length_squared() * 0.05 * tuning.substeps as f32);
        if self.carried > 0.0 {
            [1.0, 2.0, 4.0].map(|times| u8::from(swing > room * times)).iter().sum()
        } else {
            0
        }
    }

    #[inline]
    fn offer(&mut self, id: u32, bodies: &Bodies, tuning: &Tuning, ties: &mut Ties) {
        let body = |slot: u32| &bodies.state[slot as usize];
        if let Some([from, to]) =
            self.path.only_live_span().filter(|_| self.anchors.reel == 0.0 && !self.is_hook())
            && from.bend == to.bend
            && from.slot != to.slot
        {
            let (slots, a, b) = ([from.slot, to.slot], body(from.slot), body(to.slot));
            if (a.awake | b.awake) & (a.is_dynamic() | b.is_dynamic()) {
                let arms = [
                    a.pose.rotation.rotate(from.local - a.local_center),
                    b.pose.rotation.rotate(to.local - b.local_center),
                ];
                let apart = (to.locate(bodies) - from.locate(bodies)).as_vec2();
                let length = (self.length - self.path.length + from.at.distance(to.at)) as f32;
                self.tether = Tether { arms, apart, length };
                let mut edge = Edge::tie(EdgeKind::Tether, id, slots, (a, b));
                edge.boost =
                    edge.boost.max(self.whip(apart, b.motion.shift - a.motion.shift, tuning));
                ties.edges.push(edge);
                slots
                    .into_iter()
                    .filter(|&slot| bodies.is_sleeping(slot))
                    .for_each(|slot| ties.woken.push(slot));
            }
            return;
        }
        let (mut first, mut awake, mut driven) = (None, false, false);
        self.live_slots().for_each(|slot| {
            first = first.or(body(slot).is_dynamic().then_some(slot));
            (awake, driven) = (awake | body(slot).awake, driven | body(slot).is_driven());
        });
        let Some(first) = first.filter(|_| awake && !self.is_hook()) else { return };
        let other = self.live_slots().find(|&slot| !body(slot).is_dynamic()).unwrap_or(first);
        let mut edge = Edge::new(EdgeKind::Rope, id, [first, other], (body(first), body(other)));
        edge.restless = driven || self.anchors.reel != 0.0;
        for index in self.path.live_spans() {
            let (from, to) = (&self.path.nodes[index], &self.path.nodes[index + 1]);
            let travel = body(to.slot).motion.shift - body(from.slot).motion.shift;
            edge.boost = edge.boost.max(self.whip((to.at - from.at).as_vec2(), travel, tuning));
        }
        ties.edges.push(edge);
        self.live_slots().filter(|&slot| body(slot).is_dynamic()).for_each(|slot| {
            if slot != first {
                ties.edges.push(Edge::tie(
                    EdgeKind::Tie,
                    id,
                    [first, slot],
                    (body(first), body(slot)),
                ));
            }
            ties.woken.extend((!body(slot).awake).then_some(slot));
        });
    }

    #[inline]
    fn wrap(&mut self, id: u32, bodies: &Bodies, tuning: &Tuning, notes: &mut Vec<RopeNote>) {
        let mut obstacles = self.obstacles(bodies, tuning, true);
        let mut live = limpet2d_collision::Aabb::EMPTY;
        for index in self.path.live_nodes() {
            let node = &mut self.path.nodes[index];
            node.goal = node.locate(bodies);
            live = live.union(node.bounds());
        }
        let live = live.grown(live.rounding() + tuning.speculative);
        let mut movers = Found::new();
        bodies.parts.moving.overlapping(&live.union(self.path.quiet_bounds), &mut movers);
        movers.retain(|part| obstacles.includes(*part));
        let stirred = movers.iter().any(|&part| {
            bodies.parts.bounds[part as usize].swept.overlaps(&self.path.quiet_bounds)
        });
        let quiet = if stirred { std::mem::replace(&mut self.path.quiet, 0..0) } else { 0..0 };
        if movers.is_empty() && self.surroundings.cover(&live, bodies, tuning.speculative) {
            obstacles.surroundings = Some(&self.surroundings);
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
        }
        self.reel(tuning);
        // Where a short span whips round, the sub-steps cannot quite keep up.
        let stretched =
            self.path.length - self.length > f64::from(tuning.allowance) && self.tension > 0.0;
        if (stretched || !changes.is_empty()) && !self.is_hook() {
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
        notes.extend(changes.into_iter().map(|change| RopeNote::Changed(id, change)));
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
        self.anchors.length = Some(self.length as f32);
    }

    fn trail(
        &mut self,
        id: u32,
        world: &mut World,
        (bodies, tuning): (&Bodies, &Tuning),
        notes: &mut Vec<RopeNote>,
    ) {
        let flying = [(self.anchors.from, self.ends[0]), (self.anchors.to, self.ends[1])]
            .map(|(anchor, end)| anchor.entity.filter(|_| end.flying));
        let node_of = |path: &Path, end: usize| end * (path.nodes.len() - 1);
        for (end, anchor) in [self.anchors.from, self.anchors.to].into_iter().enumerate() {
            if let Some(transform) =
                flying[end].and_then(|entity| world.get::<&Transform>(entity).ok())
            {
                let index = node_of(&self.path, end);
                self.path.nodes[index].local = transform.to_world(anchor.point);
            }
        }
        self.wrap(id, bodies, tuning, notes);

        // At the end of its rope a hook stops short, and swings.
        let Some(end) = flying.iter().rposition(Option::is_some) else { return };
        let hook = flying[end].and_then(|entity| {
            world.query_one_mut::<(&mut Transform, &mut Projectile)>(entity).ok()
        });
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
