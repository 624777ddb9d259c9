//! The bodies of the last step, with the user's later changes laid over them.

use std::sync::Arc;

use glam::Vec2;
use hecs::{Entity, World};
use limpet2d_collision::{Aabb, Convex, Found, Motion, Tree};
use limpet2d_core::Field;
use limpet2d_core::math::Pose;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::bodies::{Bodies, Part, PartBuilder};
use crate::engine::events::ShapePoint;
use crate::engine::projectiles::Scenery;
use crate::engine::storage::NONE;
use crate::engine::tuning::Tuning;
use crate::exec::{Executor, Pages};
use crate::sync::bodies::{Components, describe, find_missing, scan_bodies};
use crate::sync::{Differ, Scan};

/// Marks the id of a part that is not in the simulation yet.
const FRESH: u32 = 1 << 31;

#[derive(Clone)]
pub struct Overlay<'a> {
    bodies: &'a Bodies,
    changes: Option<Arc<Changes>>,
}

struct Changes {
    /// The parts that have moved or gone.
    hidden: FxHashSet<u32>,
    fresh: Vec<Fresh>,
    /// The new index of the shape of each part that is kept, if that is another.
    renumbered: FxHashMap<u32, u32>,
    has_fields: bool,
    tree: Tree,
}

struct Fresh {
    part: Part,
    piece: Convex,
    pose: Pose,
    /// The index of its shape.
    shape: u32,
    field: Option<Field>,
}

impl<'a> Overlay<'a> {
    pub fn unchanged(bodies: &'a Bodies) -> Self {
        Self { bodies, changes: None }
    }

    pub fn new(exec: &Executor, world: &World, bodies: &'a Bodies, tuning: &Tuning) -> Self {
        let (mut scan, mut missing) = (Scan::default(), Pages::default());
        scan_bodies(exec, world, bodies, &mut scan);
        find_missing(exec, world, (bodies, scan.known), &mut missing);
        let parts_of = |slot: u32| bodies.records[slot as usize].parts.iter().copied();
        let mut overlay = Changes {
            has_fields: false,
            hidden: missing.drain().flat_map(parts_of).collect(),
            fresh: Vec::new(),
            renumbered: FxHashMap::default(),
            tree: Tree::new(tuning.level),
        };

        let (mut builder, mut differ) = (PartBuilder::default(), Differ::default());
        for &entity in &scan.changed {
            let mut query = world.query_one::<Components>(entity);
            let Ok(components @ (transform, rigid, collider, ..)) = query.get() else { continue };
            let slot = bodies.slot(entity);
            let parts = slot.into_iter().flat_map(parts_of);
            let built =
                if slot.is_some_and(|slot| bodies.mirrors[slot as usize].transform == *transform) {
                    let change = describe(entity, components, bodies, &mut differ);
                    if change.splice.is_empty() {
                        continue;
                    }
                    for (id, old) in parts
                        .clone()
                        .map(|id| (id, bodies.parts.shapes[id as usize]))
                        .filter(|part| part.1 != NONE)
                    {
                        match change.splice.follow(old) {
                            NONE => _ = overlay.hidden.insert(id),
                            new => overlay.renumbered.extend((new != old).then_some((id, new))),
                        }
                    }
                    bodies.build(&change, &mut builder, tuning.metre)
                } else {
                    overlay.hidden.extend(parts.clone());
                    transform.validate().and_then(|()| {
                        builder.build_all((entity, rigid.kind), collider, tuning.metre)
                    })
                };
            let pose = Pose::new(transform.position, transform.angle);
            match built {
                Ok(()) => {
                    overlay.fresh.extend(builder.parts.iter().map(|&(part, piece, shape)| Fresh {
                        part,
                        piece,
                        pose,
                        shape,
                        field: collider.shapes()[shape as usize].field,
                    }))
                }
                Err(_) => overlay.hidden.extend(parts),
            }
        }
        overlay.tree.refill(
            overlay
                .fresh
                .iter()
                .map(|fresh| fresh.piece.bounds(fresh.pose))
                .map(|bounds| bounds.grown(bounds.rounding())),
        );
        overlay.has_fields = overlay.fresh.iter().any(|fresh| fresh.field.is_some());
        Self { bodies, changes: Some(Arc::new(overlay)) }
    }

    pub fn overlapping(&self, bounds: &Aabb) -> Found {
        let mut found = self.bodies.parts.overlapping(bounds);
        self.merge(&mut found, 0, |tree, found| tree.overlapping(bounds, found));
        found
    }

    /// Drops the hidden parts from `first` on, and adds the fresh ones that `search` finds.
    fn merge(&self, found: &mut Found, first: usize, search: impl FnOnce(&Tree, &mut Found)) {
        let Some(changes) = &self.changes else { return };
        let mut index = 0;
        found.retain(|id| {
            index += 1;
            index <= first || !changes.hidden.contains(id)
        });
        let known = found.len();
        search(&changes.tree, found);
        found[known..].iter_mut().for_each(|id| *id |= FRESH);
    }

    fn fresh(&self, id: u32) -> Option<&Fresh> {
        self.changes.as_ref()?.fresh.get((id ^ FRESH) as usize)
    }
}

/// Everything stands still.
impl Scenery for Overlay<'_> {
    fn along(&self, from: Vec2, to: Vec2, margin: f32, found: &mut Found) {
        let first = found.len();
        self.bodies.parts.along(from, to, margin, found);
        self.merge(found, first, |tree, found| tree.along(from, to, margin, found));
    }

    fn part(&self, id: u32) -> (&Part, &Convex) {
        match self.fresh(id) {
            Some(fresh) => (&fresh.part, &fresh.piece),
            None => (self.bodies.part(id).0, self.bodies.part(id).1),
        }
    }

    fn motion(&self, id: u32) -> Motion {
        Motion::still(
            self.fresh(id).map_or_else(|| self.bodies.part(id).2.pose, |fresh| fresh.pose),
        )
    }

    fn body_of(&self, id: u32) -> Entity {
        self.fresh(id).map_or_else(
            || self.bodies.entity(self.bodies.part(id).0.body),
            |fresh| fresh.part.entity,
        )
    }

    fn shape_point(&self, id: u32, local: Vec2) -> ShapePoint {
        if let Some(fresh) = self.fresh(id) {
            return ShapePoint { index: fresh.shape, tag: fresh.part.tag, local };
        }
        let (known, new) = (
            self.bodies.parts.shape_point(id, local),
            self.changes.as_ref().and_then(|changes| changes.renumbered.get(&id)),
        );
        ShapePoint { index: new.copied().unwrap_or(known.index), ..known }
    }

    fn has_fields(&self) -> bool {
        !self.bodies.parts.fields.is_empty()
            || self.changes.as_ref().is_some_and(|changes| changes.has_fields)
    }

    fn fields_along(&self, from: Vec2, to: Vec2, margin: f32, found: &mut Found) {
        let mut all = Found::new();
        self.along(from, to, margin, &mut all);
        found.extend(all.into_iter().filter(|&id| self.field(id).is_some()));
    }

    fn field(&self, id: u32) -> Option<&Field> {
        self.fresh(id)
            .map_or_else(|| self.bodies.parts.fields.get(&id), |fresh| fresh.field.as_ref())
    }
}
