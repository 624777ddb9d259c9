//! The convex pieces of all bodies, and the two trees that find them.

use std::collections::BTreeMap;

use fearless_simd::Level;
use glam::Vec2;
use hecs::Entity;
use limpet2d_collision::{Aabb, Convex, Found, Sieve, Slab, Tree};
use limpet2d_core::math::Pose;
use limpet2d_core::region::PatchId;
use limpet2d_core::{BodyKind, Field, Filter, Shape};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Body;
use super::dirty::Dirty;
use crate::engine::events::ShapePoint;
use crate::engine::storage::{NONE, SlotSet, occupy};
use crate::engine::tuning::{ONE_WAY_COSINE, Tuning};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Solid,
    Sensor,
    /// A solid shape of a mine in flight: it sticks to bodies instead of colliding.
    Sticky,
    /// A shootable mine that is not solid: only projectiles meet it.
    Target,
    /// Removed. Its slot is reused once its contacts have ended.
    Retired,
}

/// Whose a piece is, and how it behaves.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Part {
    /// What events call it: its body, or the mine that it is the casing of.
    pub entity: Entity,
    pub body: u32,
    pub filter: Filter,
    pub role: Role,
    pub kind: BodyKind,
    /// It is the casing of a stuck mine.
    pub casing: bool,
    /// It may lie flush against another part, so that some of its surface is hidden.
    pub seamed: bool,
    /// It is a character's. Its `surface_speed` is then the pace of its feet, which only their contacts feel.
    pub walker: bool,
    /// It passes through one-way parts.
    pub dropping: bool,
    /// Too many others lie over it, and it passes through those of which the same is true.
    pub overcrowded: bool,
    /// The square root, so that a pair's friction is a product.
    pub root_friction: f32,
    pub restitution: f32,
    /// The solid side, local to the body. Zero if it is solid from all sides.
    pub one_way: Vec2,
    pub tag: u32,
    pub surface_speed: f32,
    pub rolling_resistance: f32,
}

impl Part {
    /// A solid part with the default material, which is on no body yet.
    pub fn plain(entity: Entity, filter: Filter) -> Self {
        Self {
            entity,
            body: NONE,
            filter,
            role: Role::Solid,
            kind: BodyKind::Static,
            casing: false,
            seamed: false,
            walker: false,
            dropping: false,
            overcrowded: false,
            root_friction: Shape::circle(0.0).friction.sqrt(),
            restitution: 0.0,
            one_way: Vec2::ZERO,
            tag: 0,
            surface_speed: 0.0,
            rolling_resistance: 0.0,
        }
    }

    /// Whether it stops what arrives against its outward `normal`, given in the world's axes.
    #[inline]
    pub fn blocks(&self, rotation: Vec2, normal: Vec2) -> bool {
        self.one_way == Vec2::ZERO || rotation.rotate(self.one_way).dot(normal) > ONE_WAY_COSINE
    }

    /// Whether it is a belt, resists rolling, or walks.
    #[inline]
    pub fn has_traction(&self) -> bool {
        (self.surface_speed != 0.0) | (self.rolling_resistance > 0.0) | self.walker
    }

    /// The speed of its surface as a belt.
    #[inline]
    pub fn belt_speed(&self) -> f32 {
        if self.walker { 0.0 } else { self.surface_speed }
    }

    /// Whether it is a solid shape of the body itself.
    #[inline]
    pub fn is_hull(&self) -> bool {
        (self.role == Role::Solid) & !self.casing
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[repr(align(64))]
pub struct Bounds {
    /// Round the part as it stands.
    pub tight: Aabb,
    /// Round its motion through this step.
    pub swept: Aabb,
    /// As in the tree: padded, so that it seldom has to be moved there.
    pub padded: Aabb,
    /// `padded` when pairs were last looked for; see [`Parts::are_paired`].
    pub paired: Aabb,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Parts {
    pub info: Vec<Part>,
    /// `Part::body` again, for the loops that need no more.
    pub owners: Vec<u32>,
    pub pieces: Vec<Convex>,
    pub bounds: Vec<Bounds>,
    /// Round each long, slanted, static one, and how many those are.
    pub slabs: Vec<Slab>,
    pub slanted: u32,
    /// Those that are [`Part::overcrowded`].
    pub overcrowded: SlotSet,
    /// The index of each one's shape in its collider, or `NONE` for a casing.
    pub shapes: Vec<u32>,
    /// How many things are stuck to each.
    pub riders: Vec<u32>,
    /// How many are sensors.
    pub sensors: u32,
    /// How many [have traction](Part::has_traction).
    pub tractive: u32,
    /// Those of the sensors that have one.
    pub fields: BTreeMap<u32, Field>,
    /// For each part of a region: its patch, and a place in its body's list that it is at or before.
    pub patches: FxHashMap<u32, (PatchId, u32)>,
    /// The parts of awake bodies.
    pub active: SlotSet,
    #[serde(skip)]
    pub moving: Tree,
    /// The parts of static and sleeping bodies.
    #[serde(skip)]
    pub resting: Tree,
    /// Parts whose padded boxes changed since pairs were last looked for.
    pub moved: SlotSet,
    /// Those of them for which `Bounds::paired` does not tell which pairs exist.
    pub fresh: SlotSet,
    pub dirty: Dirty,
    /// Goes up whenever a part comes to rest.
    pub resting_changes: u64,
    #[serde(skip)]
    pub odometer: Odometer,
    /// Those whose slots are not free yet.
    pub retired: Vec<u32>,
    pub(super) free: Vec<u32>,
}

/// Bounds how far any moving part has come. It only rules things out.
#[derive(Clone, Copy, Debug, Default)]
pub struct Odometer {
    /// Goes up whenever a part joins the moving ones, or jumps.
    pub arrivals: u64,
    /// The sum of the strides of earlier steps.
    pub past: f64,
    /// How far any part's swept box reaches beyond where it stood as this step started.
    pub stride: f32,
}

impl Parts {
    pub fn new(level: Level) -> Self {
        Self {
            info: Vec::new(),
            owners: Vec::new(),
            pieces: Vec::new(),
            bounds: Vec::new(),
            slabs: Vec::new(),
            slanted: 0,
            overcrowded: SlotSet::default(),
            sensors: 0,
            tractive: 0,
            fields: BTreeMap::new(),
            patches: FxHashMap::default(),
            active: SlotSet::default(),
            moving: Tree::new(level),
            resting: Tree::new(level),
            moved: SlotSet::default(),
            fresh: SlotSet::default(),
            dirty: Dirty::default(),
            shapes: Vec::new(),
            riders: Vec::new(),
            resting_changes: 0,
            odometer: Odometer::default(),
            retired: Vec::new(),
            free: Vec::new(),
        }
    }

    pub fn add(
        &mut self,
        (part, piece, shape): (Part, Convex, u32),
        body: &Body,
        tuning: &Tuning,
    ) -> u32 {
        let (free, empty) = (self.free.pop(), Aabb::EMPTY);
        occupy(&mut self.info, free, part);
        occupy(&mut self.owners, free, part.body);
        occupy(&mut self.pieces, free, piece);
        occupy(&mut self.shapes, free, shape);
        occupy(&mut self.riders, free, 0);
        occupy(&mut self.slabs, free, Slab::default());
        let bounds = Bounds { tight: empty, swept: empty, padded: empty, paired: empty };
        let id = occupy(&mut self.bounds, free, bounds);
        self.place(id, body.pose, tuning);
        self.file(id, body.awake);
        self.refresh(id);
        self.sensors += u32::from(part.role == Role::Sensor);
        self.tractive += u32::from(part.has_traction());
        if part.is_hull() {
            self.dirty.added.insert(id);
        }
        id
    }

    /// The point `local` of a part, which may have been retired.
    #[inline]
    pub fn shape_point(&self, id: u32, local: Vec2) -> ShapePoint {
        let index = self.shapes[id as usize];
        ShapePoint {
            index: if index == NONE { 0 } else { index },
            tag: self.info[id as usize].tag,
            local,
        }
    }

    /// Puts a part's boxes round its body's new pose. It must be [filed](Self::file) again.
    pub fn place(&mut self, id: u32, pose: Pose, tuning: &Tuning) {
        let bounds = &mut self.bounds[id as usize];
        *bounds = Bounds::still(self.pieces[id as usize].bounds(pose), bounds.paired, tuning);
        if self.info[id as usize].kind == BodyKind::Static {
            let obb = self.pieces[id as usize].obb(pose);
            self.set_slab(id, Slab::around(obb, tuning.speculative, 4.0 * tuning.metre));
        }
    }

    fn set_slab(&mut self, id: u32, slab: Slab) {
        let old = std::mem::replace(&mut self.slabs[id as usize], slab);
        self.slanted = self.slanted + u32::from(slab.is_narrow()) - u32::from(old.is_narrow());
    }

    /// Whether each of two parts has this box of its own within the other's slab.
    #[inline]
    pub fn are_in_slabs(&self, ids: [u32; 2], which: impl Fn(&Bounds) -> &Aabb) -> bool {
        let [a, b] = ids.map(|id| id as usize);
        self.slabs[a].reaches(which(&self.bounds[b]))
            & self.slabs[b].reaches(which(&self.bounds[a]))
    }

    /// Whether two parts that can have a pair do, unless one is fresh.
    #[inline(always)]
    pub fn are_paired(&self, [a, b]: [u32; 2]) -> bool {
        self.bounds[a as usize].paired.overlaps(&self.bounds[b as usize].paired)
            & (self.slanted == 0 || self.are_in_slabs([a, b], |bounds| &bounds.paired))
    }

    /// Marks a part as [overcrowded](Part::overcrowded) or not, and has its pairs looked for again.
    pub fn set_overcrowded(&mut self, id: u32, overcrowded: bool) {
        self.info[id as usize].overcrowded = overcrowded;
        if overcrowded {
            self.overcrowded.insert(id);
        } else {
            self.overcrowded.remove(id);
        }
        self.file(id, self.active.contains(id));
        self.refresh(id);
    }

    /// Enters a part in the tree for moving parts, or the one for resting parts.
    pub fn file(&mut self, id: u32, awake: bool) {
        let (padded, label) = (self.bounds[id as usize].padded, self.info[id as usize].label());
        if awake {
            self.set_slab(id, Slab::default());
            self.resting.remove(id);
            self.moving.set_labelled(id, padded, label);
            self.active.insert(id);
            self.odometer.arrivals += 1;
        } else {
            self.moving.remove(id);
            self.resting.set_labelled(id, padded, label);
            self.resting_changes += 1;
            if self.info[id as usize].is_hull() {
                self.dirty.add_region(padded);
            }
            self.active.remove(id);
        }
    }

    /// Has all of a part's pairs looked for again.
    pub fn refresh(&mut self, id: u32) {
        self.moved.insert(id);
        self.fresh.insert(id);
    }

    pub fn retire(&mut self, id: u32) {
        self.dirty.removed |= self.info[id as usize].is_hull();
        self.dirty.shed |= self.riders[id as usize] > 0;
        self.dirty.retired = true;
        self.dirty.added.remove(id);
        self.sensors -= u32::from(self.info[id as usize].role == Role::Sensor);
        self.tractive -= u32::from(self.info[id as usize].has_traction());
        self.fields.remove(&id);
        if !self.patches.is_empty() {
            self.patches.remove(&id);
        }
        self.info[id as usize].role = Role::Retired;
        self.bounds[id as usize].paired = Aabb::EMPTY;
        self.moving.remove(id);
        self.resting.remove(id);
        self.active.remove(id);
        self.moved.remove(id);
        self.fresh.remove(id);
        self.overcrowded.remove(id);
        self.set_slab(id, Slab::default());
        self.retired.push(id);
    }

    /// Frees the slots of retired parts. Nothing may refer to them any more.
    pub fn recycle(&mut self) {
        self.free.append(&mut self.retired);
    }

    /// Fills the trees, which files leave out.
    pub fn plant_trees(&mut self) {
        for id in 0..self.info.len().min(self.bounds.len()).min(self.slabs.len()) as u32 {
            if self.info[id as usize].role != Role::Retired {
                self.file(id, self.active.contains(id));
            }
        }
        self.commit();
    }

    pub fn use_level(&mut self, level: Level) {
        self.moving.use_level(level);
        self.resting.use_level(level);
    }

    pub fn commit(&mut self) {
        self.moving.commit();
        self.resting.commit();
    }

    /// The parts whose padded boxes overlap `bounds`, in no fixed order.
    pub fn overlapping(&self, bounds: &Aabb) -> Found {
        let mut found = Found::new();
        self.moving.overlapping(bounds, &mut found);
        self.resting.overlapping(bounds, &mut found);
        found
    }

    /// Those of them that `sieve` wants.
    pub fn matching(&self, bounds: &Aabb, sieve: Sieve) -> Found {
        let mut found = Found::new();
        self.moving.matching(bounds, sieve, &mut found);
        self.resting.matching(bounds, sieve, &mut found);
        found
    }

    /// Appends the parts whose padded boxes come within `margin` of a line, in no fixed order.
    pub fn along(&self, from: Vec2, to: Vec2, margin: f32, found: &mut Found) {
        self.moving.along(from, to, margin, found);
        self.resting.along(from, to, margin, found);
    }
}
