//! The bodies of the last step, with the user's later changes laid over them.

use glam::Vec2;
use hecs::{Entity, World};
use limpet2d_collision::{Aabb, Convex, Found, Motion, Tree};
use limpet2d_core::math::Pose;
use limpet2d_core::{Collider, RigidBody, Transform};
use rustc_hash::FxHashSet;

use crate::engine::bodies::{Blueprint, Bodies, Part};
use crate::engine::projectiles::Scenery;
use crate::engine::tuning::Tuning;
use crate::exec::{Crew, Pages};

/// Marks the id of a part that is not in the simulation yet.
const FRESH: u32 = 1 << 31;

pub struct Overlay<'a> {
    bodies: &'a Bodies,
    /// The slots of bodies that have changed or gone.
    hidden: FxHashSet<u32>,
    fresh: Vec<(Part, Convex, Pose)>,
    tree: Tree,
}

impl<'a> Overlay<'a> {
    pub fn new(crew: &Crew, world: &World, bodies: &'a Bodies, tuning: &Tuning) -> Self {
        let (mut census, mut missing) = (Pages::default(), Pages::default());
        bodies.take_census(crew, (world, tuning.level), &mut census);
        bodies.find_missing(crew, world, census.known(), &mut missing);
        let mut overlay = Self {
            bodies,
            hidden: missing.drain().collect(),
            fresh: Vec::new(),
            tree: Tree::new(tuning.level),
        };
        let mut blueprint = Blueprint::default();
        for entity in census.changed() {
            let mut query = world.query_one::<(&Transform, &RigidBody, &Collider)>(entity);
            let Ok((transform, rigid, collider)) = query.get() else { continue };
            let slot = bodies.slot(entity);
            let mirror = slot.map(|slot| &bodies.mirrors[slot as usize]);
            if mirror.is_some_and(|mirror| {
                mirror.has_place(transform, collider) && mirror.kind == rigid.kind
            }) {
                continue;
            }
            overlay.hidden.extend(slot);
            if transform.validate().is_ok()
                && blueprint.draw(entity, rigid.kind, collider, tuning.metre).is_ok()
            {
                let pose = Pose::new(transform.position, transform.angle);
                overlay.fresh.extend(
                    blueprint
                        .parts
                        .iter()
                        .zip(&blueprint.pieces)
                        .map(|(part, piece)| (*part, *piece, pose)),
                );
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
            index <= first || !self.hidden.contains(&self.bodies.parts.info[*id as usize].body)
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
