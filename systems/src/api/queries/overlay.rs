//! The bodies of the last step, with the user's later changes laid over them.

use glam::Vec2;
use hecs::{Entity, World};
use limpet2d_collision::{Aabb, Convex, Found, Motion, Tree};
use limpet2d_core::math::Pose;

use rustc_hash::FxHashSet;

use crate::engine::bodies::{Bodies, Part, PartBuilder};
use crate::engine::projectiles::Scenery;
use crate::engine::storage::NONE;
use crate::engine::tuning::Tuning;
use crate::exec::{Executor, Pages};
use crate::sync::bodies::{Components, describe, find_missing, scan_bodies};
use crate::sync::{Differ, Scan};

/// Marks the id of a part that is not in the simulation yet.
const FRESH: u32 = 1 << 31;

pub struct Overlay<'a> {
    bodies: &'a Bodies,
    /// The parts that have moved or gone.
    hidden: FxHashSet<u32>,
    fresh: Vec<(Part, Convex, Pose)>,
    tree: Tree,
}

impl<'a> Overlay<'a> {
    pub fn new(exec: &Executor, world: &World, bodies: &'a Bodies, tuning: &Tuning) -> Self {
        let (mut scan, mut missing) = (Scan::default(), Pages::default());
        scan_bodies(exec, world, bodies, &mut scan);
        find_missing(exec, world, (bodies, scan.known), &mut missing);
        let parts_of = |slot: u32| bodies.records[slot as usize].parts.iter().copied();
        let mut overlay = Self {
            bodies,
            hidden: missing.drain().flat_map(parts_of).collect(),
            fresh: Vec::new(),
            tree: Tree::new(tuning.level),
        };

        let (mut builder, mut differ) = (PartBuilder::default(), Differ::default());
        for &entity in &scan.changed {
            let mut query = world.query_one::<Components>(entity);
            let Ok(components @ (transform, rigid, collider, _)) = query.get() else { continue };
            let slot = bodies.slot(entity);
            let parts = slot.into_iter().flat_map(parts_of);
            let built =
                if slot.is_some_and(|slot| bodies.mirrors[slot as usize].transform == *transform) {
                    let change = describe(entity, components, bodies, &mut differ);
                    if change.splice.is_empty() {
                        continue;
                    }
                    let is_gone = |&id: &u32| {
                        bodies.parts.shapes[id as usize] != NONE
                            && change.splice.follow(bodies.parts.shapes[id as usize]) == NONE
                    };
                    overlay.hidden.extend(parts.clone().filter(is_gone));
                    bodies.build(&change, &mut builder, tuning.metre)
                } else {
                    overlay.hidden.extend(parts.clone());
                    transform.validate().and_then(|()| {
                        builder.build_all((entity, rigid.kind), collider, tuning.metre)
                    })
                };
            let pose = Pose::new(transform.position, transform.angle);
            match built {
                Ok(()) => overlay
                    .fresh
                    .extend(builder.parts.iter().map(|&(part, piece, _)| (part, piece, pose))),
                Err(_) => overlay.hidden.extend(parts),
            }
        }
        overlay.tree.refill(
            overlay
                .fresh
                .iter()
                .map(|(_, piece, pose)| piece.bounds(*pose))
                .map(|bounds| bounds.grown(bounds.rounding())),
        );
        overlay
    }

    pub fn overlapping(&self, bounds: &Aabb) -> Found {
        let mut found = self.bodies.parts.overlapping(bounds);
        self.merge(&mut found, 0, |found| self.tree.overlapping(bounds, found));
        found
    }

    /// Drops the hidden parts from `first` on, and adds the fresh ones that `search` finds.
    fn merge(&self, found: &mut Found, first: usize, search: impl FnOnce(&mut Found)) {
        let mut index = 0;
        found.retain(|id| {
            index += 1;
            index <= first || !self.hidden.contains(id)
        });
        let known = found.len();
        search(found);
        found[known..].iter_mut().for_each(|id| *id |= FRESH);
    }

    fn fresh(&self, id: u32) -> Option<&(Part, Convex, Pose)> {
        self.fresh.get((id ^ FRESH) as usize)
    }
}

/// Everything stands still.
impl Scenery for Overlay<'_> {
    fn along(&self, from: Vec2, to: Vec2, margin: f32, found: &mut Found) {
        let first = found.len();
        self.bodies.parts.along(from, to, margin, found);
        self.merge(found, first, |found| self.tree.along(from, to, margin, found));
    }

    fn part(&self, id: u32) -> (&Part, &Convex) {
        match self.fresh(id) {
            Some((part, piece, _)) => (part, piece),
            None => (self.bodies.part(id).0, self.bodies.part(id).1),
        }
    }

    fn motion(&self, id: u32) -> Motion {
        Motion::still(self.fresh(id).map_or_else(|| self.bodies.part(id).2.pose, |fresh| fresh.2))
    }

    fn body_of(&self, id: u32) -> Entity {
        self.fresh(id)
            .map_or_else(|| self.bodies.entity(self.bodies.part(id).0.body), |fresh| fresh.0.entity)
    }
}
