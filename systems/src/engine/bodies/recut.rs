//! Replaces the parts that a cut has changed, and looks at no others.

use std::sync::Arc;

use limpet2d_collision::Aabb;
use limpet2d_core::math::Pose;
use limpet2d_core::region::cutting::difference;
use limpet2d_core::region::{Patch, PatchId};
use limpet2d_core::{BodyKind, Collider, Geometry, Invalid, Region, Shape};

use super::edit::MAX_SHARED_SHAPES;
use super::{Bodies, PartBuilder, Splice};
use crate::engine::tuning::Tuning;

impl Bodies {
    /// Takes in a collider whose shapes at the `changed` indices are now regions. Sleepers are only reseated, so the
    /// caller wakes those that the cut touches. It fails if a dynamic body is left with too little mass.
    pub fn recut(
        &mut self,
        slot: u32,
        (collider, changed): (&Collider, &[u32]),
        builder: &mut PartBuilder,
        tuning: &Tuning,
    ) -> Result<(), Invalid> {
        let (body, first) =
            ((self.entity(slot), self.state[slot as usize].kind), self.disturbed.len());
        builder.build(body, collider, (std::iter::empty(), true), tuning.metre)?;
        // The cut may just have woken it, and its parts are found through the trees.
        self.parts.commit();
        for &index in changed {
            let (shape, nothing) = (&collider.shapes()[index as usize], Region::default());
            let (Geometry::Region(new), Some(old)) =
                (&shape.geometry, self.shape(slot, index).cloned())
            else {
                continue;
            };
            let kept = match &old.geometry {
                Geometry::Region(region) if old.rounding == 0.0 => Some(region),
                _ => None,
            };
            let [gone, added] = difference(kept.unwrap_or(&nothing), new);
            let doomed = match kept {
                Some(_) => self.parts_of(slot, (&old, index), &gone),
                None => self.records[slot as usize]
                    .parts
                    .iter()
                    .copied()
                    .filter(|&id| self.parts.shapes[id as usize] == index)
                    .collect(),
            };
            doomed.into_iter().for_each(|id| self.take_off(slot, id, tuning));
            builder.add_patches(body, (shape, index), added);
            // A large collider's copy is brought up to date shape by shape.
            if collider.shapes().len() > MAX_SHARED_SHAPES {
                self.mirrors[slot as usize]
                    .shapes
                    .iter_mut()
                    .for_each(|own| Arc::make_mut(own)[index as usize] = shape.clone());
            }
        }
        self.copy_shapes(slot, collider, &Splice::default());
        self.add_built(slot, true, builder, tuning);
        self.settle_cut(slot, first);
        Ok(())
    }

    /// Takes in a collider that has lost whole shapes, as [`recut`](Self::recut) does.
    pub fn shed(
        &mut self,
        slot: u32,
        (collider, splice): (&Collider, &Splice),
        builder: &mut PartBuilder,
        tuning: &Tuning,
    ) -> Result<(), Invalid> {
        let (body, first) =
            ((self.entity(slot), self.state[slot as usize].kind), self.disturbed.len());
        builder.build(body, collider, (std::iter::empty(), true), tuning.metre)?;
        self.copy_shapes(slot, collider, splice);
        self.reshape(slot, splice, builder, tuning);
        self.settle_cut(slot, first);
        Ok(())
    }

    /// What has been disturbed from the `first` on is only reseated.
    fn settle_cut(&mut self, slot: u32, first: usize) {
        let places = self.disturbed.drain(first..);
        self.reseated.extend(places.filter(|_| self.sleepers > 0));
        if self.state[slot as usize].is_dynamic() {
            self.wake(slot);
            self.reweigh(slot);
        } else if !self.state[slot as usize].awake
            && self.state[slot as usize].kind == BodyKind::Kinematic
        {
            self.newly_asleep.push(slot);
        }
        self.parts.commit();
    }

    /// A body's shape as it was last read.
    pub fn shape(&self, slot: u32, index: u32) -> Option<&Shape> {
        self.mirrors[slot as usize].shapes.as_ref()?.get(index as usize)
    }

    /// The parts that some patches of a shape's region have, sorted.
    fn parts_of(
        &self,
        slot: u32,
        (shape, index): (&Shape, u32),
        patches: &[(PatchId, &Patch)],
    ) -> Vec<u32> {
        let (pose, parts, mut found) = (self.state[slot as usize].pose, &self.parts, Vec::new());
        let placed = Pose {
            position: pose.apply(shape.offset),
            rotation: pose.rotation.rotate(Pose::new(shape.offset, shape.angle).rotation),
        };
        for (id, patch) in patches {
            let corners =
                patch.pieces().iter().flatten().map(|&point| Aabb::at(placed.apply(point)));
            let is_its = |part: &u32| {
                (parts.owners[*part as usize], parts.shapes[*part as usize]) == (slot, index)
                    && parts.patches.get(part).is_some_and(|own| own.0 == *id)
            };
            found.extend(
                corners
                    .reduce(Aabb::union)
                    .into_iter()
                    .flat_map(|bounds| parts.overlapping(&bounds))
                    .filter(is_its),
            );
        }
        found.sort_unstable();
        found
    }

    /// Retires one part, with no pass over the body's others.
    fn take_off(&mut self, slot: u32, id: u32, tuning: &Tuning) {
        let list = &mut self.records[slot as usize].parts;
        let end = self
            .parts
            .patches
            .get(&id)
            .map_or(list.len(), |patch| list.len().min(patch.1 as usize + 1));
        if let Some(place) = list[..end].iter().rposition(|&other| other == id) {
            list.swap_remove(place);
            list.get(place)
                .and_then(|moved| self.parts.patches.get_mut(moved))
                .into_iter()
                .for_each(|patch| patch.1 = place as u32);
        }
        self.disturb_neighbours(id, tuning);
        self.parts.retire(id);
    }
}
