//! Takes projectiles through the grid a group at a time.
//!
//! Most meet nothing in a step, and the rest spend their time waiting for scattered memory. Doing
//! each stage for the whole group lets those loads overlap. The results are those of a lone flight.

use fearless_simd::{Simd, dispatch};
use glam::Vec2;
use hecs::Entity;
use limpet2d_collision::lanes::{Column, LANES, WideVec, set_bits};
use limpet2d_collision::{Found, Located, prefetch};
use limpet2d_core::internal::Internal;
use limpet2d_core::{Projectile, Transform};
use smallvec::SmallVec;

use super::flight::{fall, is_plain};
use super::{Launcher, Log, Scenery};

const GROUP: usize = 64;

pub type Member<'a> = (Entity, &'a mut Transform, &'a mut Projectile);

/// The steps of eight projectiles, if they meet nothing.
#[derive(Clone, Copy, Default)]
struct Courses {
    lines: Located,
    end: [Column; 2],
    velocity: [Column; 2],
}

/// The position and the velocity along one axis after a step.
#[inline(always)]
fn fall_to(position: f32, velocity: f32, gravity: f32, dt: f32) -> (f32, f32) {
    let (travel, velocity) = fall(velocity.into(), gravity.into(), dt.into());
    ((f64::from(position) + travel) as f32, velocity as f32)
}

#[inline(always)]
fn arrive(
    transform: &mut Transform,
    projectile: &mut Projectile,
    (end, velocity): (Vec2, Vec2),
    dt: f32,
) {
    projectile.state_mut().travel = end - transform.position;
    (transform.position, projectile.velocity) = (end, velocity);
    projectile.lifetime -= dt;
}

impl Launcher<'_> {
    pub(super) fn fly_volley<'a>(
        &self,
        mut members: impl Iterator<Item = Member<'a>>,
        log: &mut Log,
    ) {
        let (bodies, mut group) = (self.bodies(), SmallVec::<[Member; GROUP]>::new());
        let (mut courses, mut obstacles) = ([Courses::default(); GROUP / LANES], [0; GROUP]);
        loop {
            group.clear();
            group.extend(members.by_ref().take(GROUP));
            let group = &mut group[..];
            let Some(all) = u64::MAX.checked_shr((GROUP - group.len()) as u32) else { return };
            let (clear, blocked) = dispatch!(self.sky.tuning.level, simd => {
                for (members, courses) in group.chunks(LANES).zip(&mut courses) {
                    self.plot(simd, members, courses);
                }
                self.check(simd, &courses, all, &mut obstacles)
            });
            for id in set_bits(blocked).map(|index| obstacles[index] as usize) {
                prefetch(&bodies.parts.info[id], 1);
                prefetch(&bodies.parts.pieces[id], 2);
            }
            for index in set_bits(clear) {
                let ((_, transform, projectile), courses) =
                    (&mut group[index], &courses[index / LANES]);
                let lane = |[x, y]: &[Column; 2]| Vec2::new(x.0[index % LANES], y.0[index % LANES]);
                arrive(
                    transform,
                    projectile,
                    (lane(&courses.end), lane(&courses.velocity)),
                    self.sky.tuning.dt,
                );
            }
            set_bits(blocked).for_each(|index| prefetch(bodies.part(obstacles[index]).2, 1));
            for index in set_bits(all & !clear) {
                let (entity, transform, projectile) = &mut group[index];
                self.fly_one(*entity, transform, projectile, false, log);
            }
        }
    }

    /// Moves a lone projectile through its step if nothing is near its way, and says whether it did.
    #[inline]
    pub fn fly_if_clear(&self, transform: &mut Transform, projectile: &mut Projectile) -> bool {
        let tuning = self.sky.tuning;
        if !is_plain(transform, projectile, tuning) {
            return false;
        }
        let (start, gravity) = (transform.position, tuning.gravity * projectile.gravity_scale);
        let along =
            |axis: usize| fall_to(start[axis], projectile.velocity[axis], gravity[axis], tuning.dt);
        let (x, y, mut found) = (along(0), along(1), Found::new());
        let end = Vec2::new(x.0, y.0);
        self.sky.scenery.along(start, end, projectile.radius + tuning.allowance, &mut found);
        if found.is_empty() {
            arrive(transform, projectile, (end, Vec2::new(x.1, y.1)), tuning.dt);
        }
        found.is_empty()
    }

    /// Works out up to eight courses, and starts to load their cells.
    #[inline(always)]
    fn plot<S: Simd>(&self, simd: S, members: &[Member], courses: &mut Courses) {
        let (tuning, lattice) = (self.sky.tuning, self.sky.scenery.lattice);
        let (mut start, mut velocity) = ([Column::default(); 2], [Column::default(); 2]);
        let (mut scale, mut radius, mut plain) = (Column::default(), Column::default(), 0);
        for (lane, (_, transform, projectile)) in members.iter().enumerate().take(LANES) {
            (start[0].0[lane], start[1].0[lane]) = transform.position.into();
            (velocity[0].0[lane], velocity[1].0[lane]) = projectile.velocity.into();
            (scale.0[lane], radius.0[lane]) = (projectile.gravity_scale, projectile.radius);
            plain |= u64::from(is_plain(transform, projectile, tuning)) << lane;
        }
        for axis in 0..2 {
            for lane in 0..LANES {
                let gravity = tuning.gravity[axis] * scale.0[lane];
                (courses.end[axis].0[lane], courses.velocity[axis].0[lane]) =
                    fall_to(start[axis].0[lane], velocity[axis].0[lane], gravity, tuning.dt);
            }
        }
        let (from, to) = (WideVec::load(simd, &start), WideVec::load(simd, &courses.end));
        courses.lines = lattice.locate(simd, from, to, radius.load(simd) + tuning.allowance);
        courses.lines.served &= plain;
        (0..LANES).for_each(|lane| lattice.cell_of(&courses.lines, lane).prefetch());
    }

    /// Returns a bit for each of `members` that meets nothing, and one for each that has a likely
    /// obstacle. Which it is is a toss-up, so nothing here branches on that.
    #[inline(always)]
    fn check<S: Simd>(
        &self,
        simd: S,
        courses: &[Courses; GROUP / LANES],
        members: u64,
        obstacles: &mut [u32; GROUP],
    ) -> (u64, u64) {
        let served =
            courses.iter().rev().fold(0, |served, courses| served << LANES | courses.lines.served)
                & members;
        let mut blocked = 0;
        for index in set_bits(served) {
            let (any, obstacle) = self
                .sky
                .scenery
                .lattice
                .cell_of(&courses[index / LANES].lines, index % LANES)
                .any(simd);
            obstacles[index] = obstacle;
            blocked |= u64::from(any) << index;
        }
        (served & !blocked, blocked)
    }
}
