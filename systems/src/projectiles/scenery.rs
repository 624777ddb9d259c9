//! What projectiles fly among.

use fearless_simd::dispatch;
use glam::Vec2;
use hecs::{Entity, World};
use limpet2d_collision::{Aabb, Convex, Found, Lattice, Motion};
use limpet2d_core::{MineState, Projectile, Transform};

use crate::bodies::{Bodies, Part};
use crate::parallel::Crew;
use crate::storage::NONE;
use crate::tuning::Tuning;

/// Parts with their motion through a step.
pub trait Scenery {
    /// Appends at least the parts that come within `margin` of a line during the step.
    fn along(&self, from: Vec2, to: Vec2, margin: f32, found: &mut Found);
    fn part(&self, id: u32) -> (&Part, &Convex);
    fn motion(&self, id: u32) -> Motion;
    /// The body that a part is on.
    fn body_of(&self, id: u32) -> Entity;
}

/// The bodies, as they have just moved.
pub struct Battlefield<'a> {
    pub bodies: &'a Bodies,
    pub lattice: &'a Lattice,
    pub tuning: &'a Tuning,
}

impl Scenery for Battlefield<'_> {
    #[inline]
    fn along(&self, from: Vec2, to: Vec2, margin: f32, found: &mut Found) {
        let cell = self.lattice.cell(from, to, margin);
        if !cell.is_some_and(|cell| dispatch!(self.tuning.level, simd => cell.all_but(simd, NONE, |id| found.push(id)))) {
            self.bodies.parts.along(from, to, margin, found);
        }
    }

    #[inline]
    fn part(&self, id: u32) -> (&Part, &Convex) {
        (&self.bodies.parts.info[id as usize], &self.bodies.parts.pieces[id as usize])
    }

    #[inline]
    fn motion(&self, id: u32) -> Motion {
        self.bodies.part(id).2.motion
    }

    #[inline]
    fn body_of(&self, id: u32) -> Entity {
        self.bodies.entity(self.bodies.parts.info[id as usize].body)
    }
}

const SAMPLES: usize = 128;
/// Fewer projectiles than this never pay for the grid.
const MIN_FLYING: usize = 512;

/// Lays the grid over where most projectiles are, if that pays. It only speeds searches up, so a
/// sample of them is enough to go by.
pub fn lay_lattice(
    lattice: &mut Lattice,
    crew: &Crew,
    world: &World,
    bodies: &Bodies,
    tuning: &Tuning,
) {
    lattice.turn_off();
    let total = crate::parallel::count::<(&Projectile, &Transform)>(world);
    if total < MIN_FLYING {
        return;
    }
    let stride = total.div_ceil(SAMPLES);
    let mut samples = smallvec::SmallVec::<[(Vec2, f32); SAMPLES + 32]>::new();
    for archetype in world.archetypes() {
        let (Some(projectiles), Some(transforms)) =
            (archetype.get::<&Projectile>(), archetype.get::<&Transform>())
        else {
            continue;
        };
        let mines = archetype.get::<&MineState>();
        for index in (stride / 2..projectiles.len()).step_by(stride) {
            let (projectile, transform) = (&projectiles[index], &transforms[index]);
            let stuck = projectile.host().or(mines.as_ref().and_then(|mines| mines[index].host()));
            if stuck.is_none() && projectile.validate().is_ok() && transform.validate().is_ok() {
                let reach = projectile.velocity.length() * tuning.dt * 0.5 + projectile.radius;
                samples.push((transform.position, reach));
            }
        }
    }
    let flying = samples.len() * stride;
    if flying < MIN_FLYING {
        return;
    }
    samples.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
    let reach = samples[samples.len() * 9 / 10].1 * 1.05 + tuning.speculative;
    let sampled = samples.iter().fold(Aabb::EMPTY, |area, sample| area.union(Aabb::at(sample.0)));
    let sampled = sampled.grown(sampled.girth() * 0.015 + reach);
    let parts = &bodies.parts;
    let built = parts.moving.bounds().union(parts.resting.bounds()).grown(reach);
    let area = Aabb { min: sampled.min.max(built.min), max: sampled.max.min(built.max) };
    if !area.size().cmpgt(Vec2::ZERO).all() {
        return;
    }
    let boxes = parts.moving.count_within(&area) + parts.resting.count_within(&area);

    crew.chunks(lattice.lay_out(area, boxes, reach, flying), 1, |_, bands| {
        let band = &mut bands[0];
        let area = band.clear();
        let mut found = std::mem::take(&mut band.scratch);
        parts.moving.overlapping(&area, &mut found);
        parts.resting.overlapping(&area, &mut found);
        for (index, &id) in found.iter().enumerate() {
            bodies.prefetch_parts(&found[index..]);
            let (_, piece, body) = bodies.part(id);
            let mut obb = piece.obb(body.motion.start);
            let swing = (obb.center - body.motion.center_at(0.0)).abs().element_sum()
                + obb.half.element_sum();
            let along = limpet2d_core::math::unrotate(obb.axis, body.motion.shift * 0.5);
            obb.center += body.motion.shift * 0.5;
            obb.half += along.abs() + body.motion.turn.abs().min(2.0) * swing;
            obb.half += obb.half.max_element() * 1e-6 + obb.center.abs().max_element() * 1e-6;
            band.insert(id, &obb);
        }
        found.clear();
        band.scratch = found;
    });
}
