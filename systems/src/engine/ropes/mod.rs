//! Ropes: a path of pivots that is swept after the bodies have moved, and one constraint on it.

mod clearance;
mod edit;
mod follow;
mod lay;
mod offer;
mod path;
mod single_span;

mod corner_cache;
mod redirect;

mod wrap;

use clearance::{Clearance, Wedge};
use corner_cache::CornerCache;
pub use edit::Bend;
use glam::Vec2;
use hecs::Entity;
use limpet2d_collision::{Aabb, prefetch};
use limpet2d_core::{BreakCause, RopeAnchors};
use path::Path;
pub use path::{Span, angle_between};
use redirect::Redirection;
use serde::{Deserialize, Serialize};
use single_span::SingleSpan;

use wrap::{Change, Obstacles};

use crate::engine::bodies::Bodies;
use crate::engine::edge::EdgeList;
use crate::engine::events::RopeEvent;
use crate::engine::report::{Breakable, Report};
use crate::engine::riders::Mount;
use crate::engine::storage::Table;
use crate::engine::store::Store;
use crate::engine::tuning::Tuning;
use crate::exec::{Executor, Pages};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct End {
    mount: Mount,
    /// It is on a projectile in flight, and `mount` is where that now is.
    flying: bool,
    /// The slot of the body whose shapes the rope passes through.
    ignored: u32,
}

/// The one moving span of a rope, as the step starts.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct SpanTerms {
    /// From each body's centre of mass to its end of the span.
    pub arms: [Vec2; 2],
    pub apart: Vec2,
    /// How long the span may be.
    pub length: f32,
    /// The rope's `break_force`.
    pub strength: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[repr(C, align(64))]
pub struct Rope {
    pub terms: SpanTerms,
    /// The force of the last sub-step, to start the next from.
    pub carried: f32,
    pub tension: f32,
    /// The allowed length. Wide, so that slow reeling adds up.
    pub length: f64,

    /// The rope is wound in or out, or an end is in flight.
    busy: bool,

    single: Option<SingleSpan>,
    /// Set only while it has a `single` span.
    #[serde(skip)]
    wedge: Option<Wedge>,
    #[serde(skip, default = "Clearance::none")]
    clearance: Clearance,
    pub path: Path,
    #[serde(skip)]
    corner_cache: CornerCache,
    ends: [End; 2],
    /// The component as it was last read, with its length as that is written.
    pub anchors: RopeAnchors,
    /// An end is on a projectile or a stuck mine, which can come and go at any time.
    indirect: bool,
    /// What its winch may pull with beyond what its own bodies bear.
    pub burden: f32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ropes {
    pub table: Table<Rope>,
    /// The components of those that are neither busy nor indirect again, side by side, which is quicker to
    /// compare with.
    pub copies: Table<RopeAnchors>,
    /// Those with an end in flight, which are swept after the projectiles.
    pub hooks: Vec<Entity>,
}

/// What a rope's sweep leaves to be done.
pub enum RopeNote {
    /// With the entity of its part, and whether any of the bodies is coming to rest.
    Changed(u32, Change, Entity, bool),
    Redirected(Redirection),
    Tangled(u32),
}

// A single-span rope is stepped within its first four cache lines, unless a feature of glam pads it.
const _: () = assert!(
    align_of::<glam::DVec2>() > 8 || std::mem::offset_of!(Rope, path) + size_of::<f64>() <= 256
);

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
    pub fn offer(
        &mut self,
        exec: &Executor,
        bodies: &Bodies,
        tuning: &Tuning,
        offers: &mut Pages<EdgeList>,
    ) {
        exec.chunks_into((self.table.values_mut(), 256), offers, |start, ropes, offers| {
            for index in 0..ropes.len() {
                prefetch(ropes.as_ptr().wrapping_add(index + 20), 2);
                Rope::load_ahead(&ropes[index..], bodies);
                ropes[index].offer((start + index) as u32, bodies, tuning, offers);
            }
        });
    }

    /// Sweeps each rope over the motion that the bodies have made.
    pub fn wrap(
        &mut self,
        exec: &Executor,
        bodies: &mut Bodies,
        tuning: &Tuning,
        report: &mut Report,
        notes: &mut Pages<Vec<RopeNote>>,
    ) {
        let shared = &*bodies;
        exec.chunks_into((self.table.values_mut(), 256), notes, |start, ropes, notes| {
            // Those that need sweeping wait while their memory loads.
            let mut unsure = smallvec::SmallVec::<[u8; 256]>::new();
            for index in 0..ropes.len() {
                prefetch(ropes.as_ptr().wrapping_add(index + 20), 4);
                Rope::load_ahead(&ropes[index..], shared);
                ropes[index].forget_corners(&shared.parts.dirty.regions);
                if !ropes[index].swing(shared, tuning) {
                    prefetch(&ropes[index], size_of::<Rope>() / 64);
                    unsure.push(index as u8);
                }
            }
            let rope_at = |place: usize| unsure.get(place).map(|&index| usize::from(index));
            for (place, index) in unsure.iter().map(|&index| usize::from(index)).enumerate() {
                if let Some(far) = rope_at(place + 4).map(|far| &ropes[far]) {
                    far.corner_cache.prefetch();
                    prefetch(
                        far.path
                            .nodes
                            .as_ptr()
                            .wrapping_add(far.path.nodes.len().saturating_sub(4)),
                        5,
                    );
                }
                if let Some(near) = rope_at(place + 2) {
                    ropes[near].corner_cache.prefetch_parts(shared);
                }
                if !ropes[index].is_hook() {
                    ropes[index].wrap((start + index) as u32, shared, tuning, notes);
                }
            }
        });
        bodies.parts.dirty.regions.clear();
        self.act_on(notes, bodies, tuning, report);
    }

    /// Sweeps the ropes of grappling hooks over their flight, and pays them out.
    pub fn trail_hooks(
        &mut self,
        store: &mut dyn Store,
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
            self.table.values_mut()[id].trail(id as u32, store, (bodies, tuning), page);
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
        for note in notes.iter().flatten() {
            if let RopeNote::Redirected(redirection) = note {
                redirection.after.iter().for_each(|&(slot, _)| bodies.prefetch(slot));
            }
        }
        for note in notes.drain() {
            match note {
                RopeNote::Changed(id, Change { kind, part, point }, body, resting) => {
                    let rope = self.table.entities()[id as usize];
                    report.events.ropes.push(RopeEvent { kind, rope, body, point });
                    if resting {
                        bodies.wake(bodies.parts.owners[part as usize]);
                        self.table.values()[id as usize].wake(bodies);
                    }
                }
                RopeNote::Redirected(redirection) => redirection.apply(bodies, tuning),
                RopeNote::Tangled(id) => report.snap(
                    self.table.entities()[id as usize],
                    Breakable::Rope,
                    BreakCause::TooManyPivots,
                ),
            }
        }
        bodies.parts.commit();
    }
}

impl Rope {
    fn new(anchors: RopeAnchors, ends: [End; 2], path: Path) -> Self {
        let (terms, corner_cache) = Default::default();
        Self {
            terms,
            carried: 0.0,
            tension: 0.0,
            length: f64::NAN,

            busy: true,
            indirect: true,
            burden: 0.0,
            path,
            single: None,
            wedge: None,
            clearance: Clearance::none(),
            corner_cache,
            ends,
            anchors,
        }
    }

    /// Records the forces of a step. One that has overflowed is not carried over.
    #[inline]
    pub fn carry(&mut self, last: f32, mean: f32) {
        (self.carried, self.tension) = if mean.is_finite() { (last, mean) } else { (0.0, 0.0) };
    }

    /// Whether it has passed on all that it can in this step, but for rounding.
    #[inline]
    pub fn is_overloaded(&self) -> bool {
        self.tension > self.terms.strength * 0.9999
    }

    /// Starts to load the body, or else the last nodes, of a rope that is some way ahead.
    #[inline(always)]
    fn load_ahead(ropes: &[Self], bodies: &Bodies) {
        match ropes.get(8) {
            Some(Self { single: Some(single), .. }) => {
                prefetch(bodies.state.as_ptr().wrapping_add(single.slot as usize), 2)
            }
            Some(Self { path, .. }) => {
                prefetch(path.nodes.as_ptr().wrapping_add(path.nodes.len() - 2), 3)
            }
            None => {}
        }
    }

    /// Drops what it knows of the corners round it, if anything has come to rest among them.
    #[inline(always)]
    fn forget_corners(&mut self, regions: &[Aabb]) {
        if !regions.is_empty() && self.corner_cache.forget_within(regions) {
            self.wedge = None;
        }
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
            corner_cache: None,
        }
    }

    pub fn live_slots(&self) -> impl Iterator<Item = u32> + Clone {
        self.path.live_nodes().map(|index| self.path.nodes[index].slot)
    }

    fn wake(&self, bodies: &mut Bodies) {
        for slot in self.live_slots() {
            if bodies.is_sleeping(slot) || bodies.state[slot as usize].still_time > 0.0 {
                bodies.wake(slot);
            }
        }
    }
}
