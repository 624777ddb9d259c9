//! Pairs of parts that are near each other, and the contacts between them.

mod collide;
mod group;
mod listing;
mod narrow;
mod one_way;
pub mod overcrowding;
mod pairs;
mod resume;
mod seams;
mod sensors;
mod single;
mod touches;
mod validate;

use glam::Vec2;
use limpet2d_collision::lanes::Quad;
use limpet2d_collision::{Manifold, Pairing};
use limpet2d_core::math::Pose;
pub use resume::SavedContact;
use rustc_hash::FxHashSet;
pub use sensors::Sensors;
use serde::{Deserialize, Serialize};
pub use touches::{PairCounts, Touch};

use crate::engine::bodies::Bodies;
use crate::engine::events::ShapePoint;
use crate::engine::tuning::Tuning;
use crate::exec::{Padded, Pages};

/// Two solid parts whose padded boxes overlap. Most never touch, and cost a step no more than this.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Pair {
    parts: [u32; 2],
    /// Its contact has been made. Until then, whatever lies in that place means nothing.
    made: bool,
    /// Its contact may be active or touching.
    live: bool,
    /// It leaves the list at the end of this step.
    ended: bool,
}

/// Two parts that have come close. The first is on the body that reaches further.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[repr(C, align(64))]
pub struct Contact {
    pub parts: [u32; 2],
    pub bodies: [u32; 2],
    /// The solver has it in this step.
    pub active: bool,
    /// It pushed at some time in the last step.
    pub loaded: bool,
    /// Its beginning has been reported, and its end has not.
    pub touching: bool,
    /// Bits for what is unusual about its parts' surfaces.
    surfaces: u8,
    /// A part may have hidden faces.
    seamed: bool,
    /// Its manifold is of two faces, and can be reused while the bodies drift a little.
    flat: bool,
    pairing: Pairing,
    /// The exponent's bits of [`safe_depth`](Self::safe_depth), as there is room for no more.
    depth_exponent: u8,
    /// The summed impulse along the normal in the last step.
    pub impulse: f32,
    restitution: f32,
    /// When `terms` were worked out: the way from centre to centre, and the two rotations.
    stance: [Vec2; 3],
    /// The position and rotation of the second body in the first's frame when `manifold` was found.
    seen_position: Vec2,
    pub terms: Terms,
    seen_rotation: Vec2,
    manifold: Manifold,
    /// The manifold's points on the second part, local to its body.
    far_points: [Vec2; 2],
}

// A contact at rest is handled within its first two cache lines, unless a feature of glam pads it.
const _: () = assert!(
    align_of::<Vec2>() > 4
        || size_of::<Contact>() == 192 && std::mem::offset_of!(Contact, terms) == 64
);

/// What the solver reads of a contact, in the order that it loads them.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[repr(C)]
pub struct Terms {
    /// The normal, then the tangent's lever on each body.
    pub frame: Quad,
    /// For each point: the normal's lever on each body, the gap, and the force carried over.
    pub points: [Quad; 2],
    /// The coefficient of friction, the friction force carried over, and for each point the
    /// separating speed that it bounces with, or 0.
    pub friction: Quad,
}

/// What the solver has to tell of a contact.
#[derive(Clone, Copy, Debug, Default)]
pub struct News {
    pub began: bool,
    /// It has ended the step past its safe depth.
    pub sunk: bool,
}

/// What decides where two parts meet.
#[derive(Clone, Copy)]
pub struct ContactWorld<'a> {
    pub bodies: &'a Bodies,
    pub touches: &'a PairCounts,
    pub tuning: &'a Tuning,
}

impl ContactWorld<'_> {
    /// A manifold of two parts as it acts, given seams and one-way sides. The `poses` are those of its
    /// moment. One that is `held` already need not have come from outside.
    pub fn effective(
        &self,
        parts: [u32; 2],
        manifold: &Manifold,
        poses: [Pose; 2],
        held: bool,
    ) -> Option<Manifold> {
        seams::on_surface(
            (parts, 0..2),
            manifold,
            poses[0].relative(poses[1]),
            self.bodies,
            self.tuning,
        )
        .filter(|manifold| self.is_solid(parts, manifold, poses, held))
    }

    /// As [`effective`](Self::effective) for one that is held, but blind to any seams but those of the part on `side`.
    pub fn effective_on(
        &self,
        (parts, side): ([u32; 2], usize),
        manifold: &Manifold,
        poses: [Pose; 2],
    ) -> Option<Manifold> {
        seams::on_surface(
            (parts, side..side + 1),
            manifold,
            poses[0].relative(poses[1]),
            self.bodies,
            self.tuning,
        )
        .filter(|manifold| self.is_solid(parts, manifold, poses, true))
    }

    /// An [`effective`](Self::effective) manifold with only the points that it would have with no seam.
    pub fn without_seam_points(
        &self,
        parts: [u32; 2],
        manifold: &Manifold,
        poses: [Pose; 2],
    ) -> Option<Manifold> {
        let relative = poses[0].relative(poses[1]);
        let mut kept = (0..manifold.count as usize).filter(|&index| {
            !seams::is_seam_point(parts, (manifold, index), relative, self.bodies, self.tuning)
        });
        let (first, both) = (kept.next()?, kept.next().is_some());
        Some(if both {
            *manifold
        } else {
            Manifold::single(
                manifold.normal,
                manifold.points[first],
                manifold.gaps[first],
                f32::MAX,
            )
        })
    }
}

/// The gap of the second point of a contact that has only one.
pub const NO_POINT: f32 = 1e12;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Contacts {
    /// Those with an awake body. The rest are parked.
    pairs: Vec<Pair>,
    /// That of each pair, and then spares.
    pub list: Vec<Contact>,
    /// The contacts of each sleeping island, which cost a step nothing here.
    parked: Vec<Vec<Contact>>,
    /// Touches with no contact: those of impacts within the last step, or of a rebuilt state. They end
    /// in the next step, unless others go on.
    lapsed: Vec<SavedContact>,
    pub sensors: Sensors,
    /// How many pairs of parts touch, for each pair of entities.
    pub touches: PairCounts,
    /// How many joints keep each pair of entities from colliding.
    pub muted: PairCounts,
    /// A pair was muted, and may still have contacts.
    pub newly_muted: bool,
    #[serde(skip)]
    index: listing::Index,
}

/// Memory that the contact systems reuse from step to step.
#[derive(Default)]
pub struct ContactScratch {
    pairs: Pages<Vec<[u32; 2]>>,
    new_pairs: Pages<pairs::NewPairs>,
    searches: Vec<Padded<pairs::Search>>,
    existing: FxHashSet<[u32; 2]>,
    relieved: Pages<Vec<u32>>,
    pub findings: Pages<narrow::Findings>,
    first_impacts: Vec<(u32, f32)>,
    /// Contacts that have been lost, for new ones to take over.
    saved: Vec<SavedContact>,
    /// The contacts whose touch has begun, and then those whose touch has ended.
    changed: Vec<u32>,
    crossings: Pages<Vec<sensors::Crossing>>,
    /// Contacts to take out of the list at the end of the step.
    removals: Vec<u32>,
}

impl Contacts {
    /// How many pairs have an awake body.
    pub fn len(&self) -> usize {
        self.pairs.len()
    }

    /// Those that are touching.
    pub fn touching(&self) -> impl Iterator<Item = &Contact> {
        let live = self.pairs.iter().zip(&self.list).filter(|(pair, _)| pair.live);
        live.map(|(_, contact)| contact).filter(|contact| contact.touching)
    }

    /// Whether a joint keeps the bodies in two slots from colliding.
    pub fn is_muted(&self, bodies: &Bodies, a: u32, b: u32) -> bool {
        !self.muted.is_empty() && self.muted.contains(bodies.entity(a), bodies.entity(b))
    }

    /// Puts the bodies in `members` to sleep together, and parks their contacts.
    pub fn put_to_sleep(
        &mut self,
        (members, contacts): (&[u32], impl Iterator<Item = u32>),
        bodies: &mut Bodies,
        scratch: &mut ContactScratch,
    ) {
        self.index = Default::default();
        let island = bodies.put_island_to_sleep(members) as usize;
        self.parked.resize_with(self.parked.len().max(island + 1), Vec::new);
        for id in contacts {
            scratch.removals.push(id);
            self.parked[island].push(self.list[id as usize]);
        }
    }

    /// Takes out the contacts that have ended or gone to sleep.
    pub fn compact(&mut self, scratch: &mut ContactScratch) {
        scratch.removals.sort_unstable();
        for index in scratch.removals.drain(..).rev() {
            let (index, last) = (index as usize, self.pairs.len() - 1);
            if self.pairs[last].made {
                self.list.copy_within(last..=last, index);
            }
            self.pairs.swap_remove(index);
        }
    }
}

impl Contact {
    const ONE_WAY: u8 = 1;
    const BELT: u8 = 2;
    const ROLLING: u8 = 4;
    /// This and the next bit: the first part, or the second, is a character's and stands on the other.
    const TREADING: u8 = 8;

    #[inline(always)]
    fn is_one_way(&self) -> bool {
        self.surfaces & Self::ONE_WAY != 0
    }

    /// Whether a part is a belt, or resists rolling.
    #[inline(always)]
    pub fn has_traction(&self) -> bool {
        self.surfaces & (Self::BELT | Self::ROLLING | (3 * Self::TREADING)) != 0
    }

    /// Whether the part on `side` is a character's, and stands on the other.
    #[inline]
    pub fn is_treading(&self, side: usize) -> bool {
        self.surfaces & (Self::TREADING << side) != 0
    }

    /// Gives the character on `side` this much friction, or takes its feet off the other part.
    pub fn tread(&mut self, side: usize, friction: Option<f32>) {
        self.surfaces = self.surfaces & !(Self::TREADING << side)
            | (u8::from(friction.is_some()) * Self::TREADING) << side;
        if !self.is_treading(1 - side) {
            self.terms.friction[0] = friction.unwrap_or(0.0);
            self.terms.friction[1] *= f32::from(u8::from(friction.is_some()));
        }
    }

    /// Has it push no more in this step, and be made afresh in the next.
    pub fn suspend(&mut self) {
        self.terms.points.iter_mut().for_each(|point| (point[2], point[3]) = (NO_POINT, 0.0));
        (self.stance, self.flat, self.loaded) = ([Vec2::ZERO; 3], false, false);
    }

    /// How deep it may sink before its parts are swept, lest they pass through each other.
    #[inline]
    pub fn safe_depth(&self) -> f32 {
        f32::from_bits(u32::from(self.depth_exponent) << 23)
    }

    /// The middle of those of `points`, which go with the manifold's, that touch.
    fn middle(&self, [first, second]: [Vec2; 2]) -> Vec2 {
        let Manifold { points, gaps, .. } = self.manifold;
        // A face that lands at a slant touches with one end.
        let level = (gaps[0] - gaps[1]).abs() <= 0.01 * points[0].distance(points[1]);
        if level { first.midpoint(second) } else { [first, second][usize::from(gaps[1] < gaps[0])] }
    }

    /// Where it is on each of its parts.
    fn shapes(&self, bodies: &Bodies) -> [ShapePoint; 2] {
        let points = [self.manifold.points, self.far_points];
        [0, 1].map(|side| bodies.parts.shape_point(self.parts[side], self.middle(points[side])))
    }

    /// The middle of its points in the world, and its normal.
    pub fn place(&self, bodies: &Bodies) -> (Vec2, Vec2) {
        let (pose, point) =
            (bodies.state[self.bodies[0] as usize].pose, self.middle(self.manifold.points));
        (pose.apply(point), Vec2::new(self.terms.frame[0], self.terms.frame[1]))
    }
}
