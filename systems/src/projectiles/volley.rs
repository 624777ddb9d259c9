//! Takes projectiles through the grid a group at a time.
//!
//! Most meet nothing in a step, and the rest spend their time waiting for scattered memory. Doing
//! each stage for the whole group lets those loads overlap. The results are those of a lone flight.

use fearless_simd::{Simd, dispatch};
use glam::Vec2;
use hecs::Entity;
use limpet2d_collision::{Cell, prefetch};
use limpet2d_core::internal::Internal;
use limpet2d_core::{Projectile, Transform};
use smallvec::SmallVec;

use super::flight::free_step;
use super::{Launcher, Log};

const GROUP: usize = 32;

pub type Member<'a> = (Entity, &'a mut Transform, &'a mut Projectile);

/// A projectile's step if it meets nothing.
#[derive(Clone, Copy)]
struct Course<'a> {
    cell: Cell<'a>,
    end: Vec2,
    velocity: Vec2,
}

impl Launcher<'_> {
    pub(super) fn fly_volley<'a>(
        &self,
        mut members: impl Iterator<Item = Member<'a>>,
        log: &mut Log,
    ) {
        let mut group = SmallVec::<[Member; GROUP]>::new();
        loop {
            group.extend(members.by_ref().take(GROUP));
            if group.is_empty() {
                return;
            }
            let mut busy = [(0, None); GROUP];
            let count = dispatch!(self.sky.tuning.level, simd => self.fly_the_clear(simd, &mut group, &mut busy));
            let bodies = self.bodies();
            for id in busy[..count].iter().filter_map(|(_, obstacle)| *obstacle) {
                prefetch(bodies.part(id).2, 1);
            }
            for &(index, _) in &busy[..count] {
                let (entity, transform, projectile) = &mut group[index];
                self.fly_one(*entity, transform, projectile, false, log);
            }
            group.clear();
        }
    }

    /// Moves those that meet nothing. Lists the others, each with an obstacle if one is known, and
    /// returns how many there are.
    #[inline(always)]
    fn fly_the_clear<S: Simd>(
        &self,
        simd: S,
        group: &mut [Member],
        busy: &mut [(usize, Option<u32>); GROUP],
    ) -> usize {
        let (tuning, lattice, parts) =
            (self.sky.tuning, self.sky.scenery.lattice, &self.bodies().parts);
        let mut courses = [None; GROUP];
        for ((_, transform, projectile), course) in group.iter().zip(&mut courses) {
            if let Some((end, velocity)) = free_step(transform, projectile, tuning)
                && let Some(cell) =
                    lattice.cell(transform.position, end, projectile.radius + tuning.allowance)
            {
                cell.prefetch();
                *course = Some(Course { cell, end, velocity });
            }
        }
        let mut count = 0;
        for (index, ((_, transform, projectile), course)) in
            group.iter_mut().zip(&courses).enumerate()
        {
            let Some(course) = course else {
                busy[count % GROUP] = (index, None);
                count += 1;
                continue;
            };
            // Whether it is clear is a toss-up, so nothing here branches on that.
            let (blocked, obstacle) = course.cell.any(simd);
            busy[count % GROUP] =
                (index, Some(obstacle).filter(|&id| (id as usize) < parts.info.len()));
            count += usize::from(blocked);
            let choose = |old: Vec2, new: Vec2| {
                let [old, new] = [old, new].map(|value| bytemuck::cast::<_, u64>(value.to_array()));
                Vec2::from(bytemuck::cast::<_, [f32; 2]>(std::hint::select_unpredictable(
                    blocked, old, new,
                )))
            };
            projectile.state_mut().travel = course.end - transform.position;
            transform.position = choose(transform.position, course.end);
            projectile.velocity = choose(projectile.velocity, course.velocity);
            projectile.lifetime -= tuning.dt * f32::from(u8::from(!blocked));
        }
        for id in busy[..count].iter().filter_map(|(_, obstacle)| *obstacle) {
            prefetch(&parts.info[id as usize], 1);
            prefetch(&parts.pieces[id as usize], 2);
        }
        count
    }
}
