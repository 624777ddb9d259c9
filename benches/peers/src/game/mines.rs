//! A stuck mine is an offset in its host's list, and costs nothing until a hostile body is near.

use limpet2d_benches::mine::{
    ARM_DELAY, BLAST_IMPULSE, BLAST_RADIUS, MASS, RADIUS, TRIGGER_RADIUS,
};
use limpet2d_benches::{Kind, Plan};
use rayon::prelude::*;

use super::flock::Flock;
use super::surface::{Nearby, Surface};
use crate::engine::{Aabb, DT, Engine, Vec2};

struct Stuck {
    offset: Vec2,
    armed_from: usize,
}

pub struct Minefield {
    flying: Flock,
    /// For each body.
    stuck: Vec<Vec<Stuck>>,
    hostiles: Vec<usize>,
}

impl Minefield {
    pub fn new(plan: &Plan) -> Self {
        Self {
            flying: Flock::new(plan, &plan.mines),
            stuck: plan.bodies.iter().map(|_| Vec::new()).collect(),
            hostiles: (0..plan.bodies.len()).filter(|&body| plan.bodies[body].hostile).collect(),
        }
    }

    /// Returns how many stuck.
    pub fn land<E: Engine>(&mut self, engine: &mut E, plan: &Plan, step: usize) -> usize {
        let landed =
            self.flying.advance((engine, plan), RADIUS, |shot, nearby, landed: &mut Vec<_>| {
                let touch = nearby.first::<E>(shot, RADIUS, DT, None);
                shot.position += shot.velocity * touch.as_ref().map_or(DT, |touch| touch.time);
                touch.map(|touch| landed.push((touch.body, *shot))).is_none()
            });
        let armed_from = step + (ARM_DELAY / DT).round() as usize;
        for &(host, shot) in landed.iter().flatten() {
            let offset = engine.pose(host).inverse_transform_point(shot.position);
            self.stuck[host].push(Stuck { offset, armed_from });
            if plan.bodies[host].kind == Kind::Dynamic {
                let impulse = (shot.velocity - engine.velocity_at(host, shot.position)) * MASS;
                engine.push(host, impulse, shot.position);
            }
        }
        landed.iter().map(Vec::len).sum()
    }

    /// Returns how many blew up.
    pub fn blow_up(&mut self, engine: &mut impl Engine, plan: &Plan, step: usize) -> usize {
        let batches = self.hostiles.par_chunks(64).flat_map_iter(|hostiles| {
            let mut tripped = Vec::new();
            for &hostile in hostiles {
                self.trip(&Surface::of(hostile, engine, plan), engine, step, &mut tripped);
            }
            tripped
        });
        let mut tripped: Vec<_> = batches.collect();
        // Last first, so that a removal moves no mine that is still to come.
        tripped.sort_unstable_by(|a, b| b.cmp(a));
        tripped.dedup();
        let mut nearby = Nearby::default();
        for &(host, index) in &tripped {
            let center =
                engine.pose(host).transform_point(self.stuck[host].swap_remove(index).offset);
            nearby.search(Aabb::from_half_extents(center, Vec2::splat(BLAST_RADIUS)), engine, plan);
            for surface in nearby.iter().filter(|near| plan.bodies[near.body].kind == Kind::Dynamic)
            {
                let (distance, out) = surface.distance(center);
                if distance < BLAST_RADIUS {
                    let impulse = BLAST_IMPULSE * (1.0 - distance.max(0.0) / BLAST_RADIUS);
                    engine.push(surface.body, out * -impulse, center - out * distance);
                }
            }
        }
        tripped.len()
    }

    /// Adds the (host, index) of each armed mine that has `hostile` in range.
    fn trip(
        &self,
        hostile: &Surface,
        engine: &impl Engine,
        step: usize,
        tripped: &mut Vec<(usize, usize)>,
    ) {
        let (center, reach) =
            (hostile.pose.translation, hostile.half_size().length() + TRIGGER_RADIUS);
        engine.near(Aabb::from_half_extents(center, Vec2::splat(reach + RADIUS)), |host| {
            if host == hostile.body || self.stuck[host].is_empty() {
                return;
            }
            let pose = engine.pose(host);
            let local = pose.inverse_transform_point(center);
            for (index, mine) in self.stuck[host].iter().enumerate() {
                if mine.offset.distance_squared(local) <= reach * reach
                    && mine.armed_from <= step
                    && hostile.distance(pose.transform_point(mine.offset)).0 <= TRIGGER_RADIUS
                {
                    tripped.push((host, index));
                }
            }
        });
    }
}
