//! Makes cuts and craters, in the world's colliders and in the engine alike.

use hecs::Entity;
use limpet2d_core::{BodyKind, Collider, Crater, Debris, Geometry, Region, Shape};

use super::Exchange;
use crate::engine::cuts::{Blade, Cut, Outcome, work_out};
use crate::engine::events::Carved;
use crate::engine::fracture::loose_pieces;
use crate::exec::Executor;

impl Exchange<'_> {
    /// Makes the cuts that the user has asked for.
    pub(super) fn make_cuts(&mut self, exec: &Executor) -> usize {
        let cuts = std::mem::take(&mut self.step.state.cuts);
        cuts.chunk_by(|a, b| !a.fill && !b.fill).for_each(|cuts| self.cut(exec, cuts));
        cuts.len()
    }

    /// The craters of this step's explosions.
    pub(super) fn craters(&self) -> Vec<Cut> {
        if !self.world.archetypes().any(|archetype| archetype.has::<Crater>()) {
            return Vec::new();
        }
        let craters = self.step.report.events.explosions.iter().filter_map(|source| {
            let radius = self.world.get::<&Crater>(source.mine.or(source.projectile)?).ok()?.radius;
            Cut::new(None, &Shape::circle(radius).with_offset(source.blast.center), false).ok()
        });
        craters.collect()
    }

    /// Makes one fill, or any number of carves.
    pub(super) fn cut(&mut self, exec: &Executor, cuts: &[Cut]) {
        let blades = Vec::from_iter(cuts.iter().map(|cut| Blade::new(&cut.shape)));
        self.step.state.bodies.parts.commit();
        let outcomes = work_out(exec, (cuts, &blades), &self.step.state.bodies, self.step.tuning);
        outcomes
            .chunk_by(|a, b| a.body == b.body)
            .for_each(|outcomes| _ = self.apply(exec, outcomes, &blades));
        let state = &mut *self.step.state;
        state.riders.follow_edits(&mut state.bodies, self.step.tuning);
        state.bodies.parts.commit();
    }

    /// The `outcomes` are of one body.
    fn apply(&mut self, exec: &Executor, outcomes: &[Outcome], blades: &[Blade]) -> Option<()> {
        let (body, bodies, tuning) =
            (outcomes[0].body, &mut self.step.state.bodies, self.step.tuning);
        let (slot, first) = (bodies.slot(body)?, bodies.parts.retired.len());
        let mut cuts =
            Vec::from_iter(outcomes.iter().flat_map(|outcome| outcome.cuts.iter().copied()));
        cuts.sort_unstable();
        cuts.dedup();
        cuts.iter().for_each(|&cut| blades[cut].wake(bodies, tuning));

        let area = -outcomes.iter().map(|outcome| outcome.gain).sum::<f32>();
        self.step.report.events.carved.extend((area > 0.0).then_some(Carved { body, area }));
        self.replace_regions(
            body,
            outcomes.iter().map(|outcome| (outcome.shape, outcome.region.clone())),
        )?;

        let bodies = &self.step.state.bodies;
        if area > 0.0
            && (bodies.state[slot as usize].kind == BodyKind::Dynamic
                || self.world.satisfies::<&Debris>(body))
        {
            let places = Vec::from_iter(cuts.iter().map(|&cut| blades[cut].bounds));
            let pieces =
                loose_pieces(exec, (bodies, slot), &places, &bodies.parts.retired[first..]);
            if !pieces.is_empty() {
                self.split(body, &pieces);
            }
        }
        Some(())
    }

    /// Gives some of a body's shapes new regions. `None` if that has left too little of it, and it has been removed.
    pub(super) fn replace_regions(
        &mut self,
        body: Entity,
        regions: impl Iterator<Item = (u32, Region)>,
    ) -> Option<()> {
        let (collider, bodies) =
            (self.world.query_one_mut::<&mut Collider>(body).ok()?, &mut self.step.state.bodies);
        let replace = |(index, region): (u32, Region)| {
            let shape = &mut collider.shapes_mut()[index as usize];
            (shape.geometry, shape.rounding) = (Geometry::Region(region), 0.0);
            index
        };
        let (changed, slot) = (Vec::from_iter(regions.map(replace)), bodies.slot(body)?);
        let taken =
            bodies.recut(slot, (collider, &changed), &mut self.scratch.builder, self.step.tuning);
        taken.inspect_err(|_| self.remove_spent(body)).ok()
    }

    /// Removes a dynamic body that has no mass left.
    pub(super) fn remove_spent(&mut self, body: Entity) {
        let bodies = &mut self.step.state.bodies;
        bodies.slot(body).into_iter().for_each(|slot| bodies.remove(slot, self.step.tuning));
        self.step.report.removals.push(body);
    }
}
