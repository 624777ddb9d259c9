//! Ropes: a path of pivots that is swept after the bodies have moved, and one constraint on it.

mod clearance;
mod corner_cache;
mod edit;
mod follow;
mod free;
mod friction;
mod inspect;
mod lay;
mod obstacles;
mod offer;
mod path;
mod pinch;
mod redirect;
mod retake;
mod shooting;
mod single_span;
mod wrap;

use std::collections::BTreeSet;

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

pub use obstacles::Tugs;
use obstacles::{Crossing, Movement, Obstacles};
pub use pinch::Pinch;
pub use shooting::Shooting;
use smallvec::SmallVec;
use wrap::Change;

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

    /// How much too long the user has left its path. The solver takes that back gently.
    overstretch: f32,
    /// The rope is wound in or out, has friction, is elastic, or has an end in flight.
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
    /// Its winch could not wind in at the end of the last step.
    pub stalled: bool,
    /// How many times tighter than any other its winch's span was, through friction.
    pub lead: f32,
    crossings: Vec<Crossing>,
    /// Something may have been put across any of its spans.
    suspect: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ropes {
    pub table: Table<Rope>,
    /// The components of those that are neither busy nor indirect again, side by side, which is quicker to
    /// compare with.
    pub copies: Table<RopeAnchors>,
    /// Those with an end in flight, which are swept after the projectiles.
    pub hooks: Vec<Entity>,
    shootable: BTreeSet<Entity>,
}

/// What a rope's sweep leaves to be done.
pub enum RopeNote {
    /// With the entity of its part, and whether any of the bodies is coming to rest.
    Changed(u32, Change, Entity, bool),
    Redirected(Redirection),
    Strained(Strain),
    Tangled(u32),
}

/// A rope that a sweep has left too long, or pinched.
pub struct Strain {
    pub rope: u32,
    pub pinches: SmallVec<[Pinch; 1]>,
}

/// What the sweeps leave for the ropes' tightening.
#[derive(Default)]
pub struct RopeScratch {
    notes: Pages<Vec<RopeNote>>,
    pub strains: Vec<Strain>,
    pub tugs: Tugs,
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
        scratch: &mut RopeScratch,
    ) {
        let (shared, grain) = (&*bodies, self.grain());
        exec.chunks_into(
            (self.table.values_mut(), grain),
            &mut scratch.notes,
            |start, ropes, notes| {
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
                        ropes[index].wrap((start + index) as u32, None, shared, tuning, notes);
                    }
                }
            },
        );
        bodies.parts.dirty.regions.clear();
        self.act_on(scratch, bodies, tuning, report);
    }

    /// Sweeps the ropes over the moves that they have made bodies make.
    pub fn follow_tugs(
        &mut self,
        exec: &Executor,
        bodies: &mut Bodies,
        tuning: &Tuning,
        report: &mut Report,
        scratch: &mut RopeScratch,
    ) {
        let (shared, tugs, grain) = (&*bodies, &scratch.tugs, self.grain());
        let area = tugs.boxes(bodies).fold(Aabb::EMPTY, Aabb::union);
        exec.chunks_into(
            (self.table.values_mut(), grain),
            &mut scratch.notes,
            |start, ropes, notes| {
                for (rope, id) in ropes.iter_mut().zip(start as u32..) {
                    if rope.feels((tugs, &area), shared, tuning) {
                        rope.wrap(id, Some(tugs), shared, tuning, notes);
                    }
                }
            },
        );
        scratch.tugs.clear();
        self.act_on(scratch, bodies, tuning, report);
    }

    /// Ropes to a task. A few hundred may each be costly.
    fn grain(&self) -> usize {
        (self.table.len() / 16).clamp(8, 256)
    }

    /// Lists each dynamic body of each rope with that rope's index, sorted.
    pub fn list_by_body(&self, bodies: &Bodies, list: &mut Vec<(u32, u32)>) {
        for (rope, id) in self.table.values().iter().zip(0..) {
            match &rope.single {
                Some(single) => list.push((single.slot, id)),
                None => list.extend(
                    rope.live_slots()
                        .filter(|&slot| bodies.state[slot as usize].is_dynamic())
                        .map(|slot| (slot, id)),
                ),
            }
        }
        list.sort_unstable();
        list.dedup();
    }

    /// Sweeps the ropes of grappling hooks over their flight, and pays them out.
    pub fn trail_hooks(
        &mut self,
        store: &mut dyn Store,
        bodies: &mut Bodies,
        tuning: &Tuning,
        report: &mut Report,
        scratch: &mut RopeScratch,
    ) {
        let page = scratch.notes.push();
        for id in self
            .hooks
            .iter()
            .filter_map(|&entity| self.table.index_of(entity))
            .collect::<smallvec::SmallVec<[usize; 8]>>()
        {
            self.table.values_mut()[id].trail(id as u32, store, (bodies, tuning), page);
        }
        self.act_on(scratch, bodies, tuning, report);
    }

    /// Forgets every rope.
    pub fn clear(&mut self, bodies: &mut Bodies) {
        self.table.values().iter().for_each(|rope| rope.wake(bodies));
        *self = Self::default();
    }

    /// Fills `points` with a rope's path. With `sag`, its slack hangs in that direction.
    /// `span_ends` is given the index of the last point of each span.
    pub fn trace(
        &self,
        entity: Entity,
        bodies: &Bodies,
        sag: Option<Vec2>,
        points: &mut Vec<Vec2>,
        mut span_ends: impl FnMut(usize),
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
            if straight {
                span_ends(points.len());
            }
            points.push(point);
        });
    }

    fn act_on(
        &self,
        scratch: &mut RopeScratch,
        bodies: &mut Bodies,
        tuning: &Tuning,
        report: &mut Report,
    ) {
        let RopeScratch { notes, strains, tugs } = scratch;
        strains.clear();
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
                RopeNote::Redirected(redirection) => redirection.apply(bodies, tugs, tuning),
                RopeNote::Strained(strain) => strains.push(strain),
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
            stalled: false,
            lead: 1.0,
            crossings: Vec::new(),
            suspect: false,
            overstretch: 0.0,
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

    #[inline]
    pub fn is_elastic(&self) -> bool {
        self.anchors.stiffness.is_finite()
    }

    /// Whether its path must be no longer than its length.
    pub fn holds_its_length(&self) -> bool {
        !(self.is_hook() || self.is_elastic() || self.is_overloaded())
    }

    /// By how much a path is too long, if that is over 3 mm and 0.06%, or else 0.
    #[inline(always)]
    pub fn excess(&self, path_length: f64, tuning: &Tuning) -> f32 {
        let excess = (path_length - self.length) as f32 - self.overstretch;
        if excess > 0.6 * tuning.slop.max(0.001 * self.length as f32) { excess } else { 0.0 }
    }

    /// Round its whole path.
    fn bounds(&self) -> Aabb {
        let live = self.path.live_nodes().map(|index| self.path.nodes[index].bounds());
        live.chain(self.single.map(|single| Aabb::at(single.at.as_vec2())))
            .fold(self.path.quiet_bounds, Aabb::union)
    }

    /// With no regard to its crossings.
    fn obstacles<'a>(
        &self,
        bodies: &'a Bodies,
        tuning: &'a Tuning,
        movement: Movement<'a>,
    ) -> Obstacles<'a> {
        let (mask, ignored) = (self.anchors.mask, self.ends.map(|end| end.ignored));
        Obstacles { bodies, tuning, mask, ignored, crossings: &[], movement, corner_cache: None }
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
