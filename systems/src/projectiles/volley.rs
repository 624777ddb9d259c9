//! Takes projectiles through the grid a group at a time.
//!
//! Most meet nothing in a step, and are moved in lanes without ever becoming a [`Flight`]. The
//! results are those of a lone flight.

use fearless_simd::{Simd, dispatch, prelude::*};
use glam::Vec2;
use hecs::Entity;
use limpet2d_collision::lanes::{Column, LANES, Precise, WideVec, gather, set_bits};
use limpet2d_collision::{Found, Located, prefetch};
use limpet2d_core::internal::Internal;
use limpet2d_core::{MAX_MAGNITUDE, MineState, OnHit, Projectile, Transform};
use smallvec::SmallVec;

use super::flight::flat_gravity_scale;
use super::squadron::Squadron;
use super::{Flight, Launcher, Log, is_sound};

const GROUP: usize = u64::BITS as usize;

/// A projectile's components.
pub struct Member<'a> {
    pub entity: Entity,
    pub transform: &'a mut Transform,
    pub projectile: &'a mut Projectile,
    pub mine: Option<&'a MineState>,
}

/// The steps of eight projectiles, if they meet nothing.
#[derive(Clone, Copy, Default)]
struct Courses {
    /// A bit for each whose step is one leg, with no more to it than moving.
    plain: u64,
    lines: Located,
    end: [Column; 2],
    velocity: [Column; 2],
}

pub struct Volley<'a> {
    launcher: &'a Launcher<'a>,
    /// Each may meet a mine in flight.
    hold_all: bool,
    group: SmallVec<[Option<Member<'a>>; GROUP]>,
    squadron: Squadron<'a>,
}

impl<'a> Volley<'a> {
    pub fn new(launcher: &'a Launcher<'a>, hold_all: bool) -> Self {
        Self { launcher, hold_all, group: SmallVec::new(), squadron: Squadron::new(&launcher.sky) }
    }

    /// Takes a projectile on. It is flown by this call or a later one.
    #[inline(always)]
    pub fn add(&mut self, member: Member<'a>, log: &mut Log) {
        self.group.push(Some(member));
        if self.group.len() == GROUP {
            self.fly_group(log);
        }
    }

    /// Flies all that are left.
    pub fn finish(&mut self, log: &mut Log) {
        if !self.group.is_empty() {
            self.fly_group(log);
        }
        self.squadron.finish(log);
    }

    #[inline(never)]
    fn fly_group(&mut self, log: &mut Log) {
        let (launcher, group) = (self.launcher, &mut self.group[..]);
        let (tuning, all) = (launcher.sky.tuning, u64::MAX >> (GROUP - group.len()));
        let mut courses = [Courses::default(); GROUP / LANES];
        let (plain, clear) = dispatch!(tuning.level, simd => {
            let mut plain = 0;
            for (index, members) in group.chunks(LANES).enumerate() {
                launcher.plot(simd, members, &mut courses[index]);
                plain |= courses[index].plain << (index * LANES);
            }
            let plain = if self.hold_all { 0 } else { plain & all };
            (plain, launcher.find_clear(simd, group, &courses, plain))
        });
        for index in set_bits(clear) {
            let Some(Member { transform, projectile, .. }) = &mut group[index] else { continue };
            let courses = &courses[index / LANES % courses.len()];
            let lane = |[x, y]: &[Column; 2]| Vec2::new(x.0[index % LANES], y.0[index % LANES]);
            projectile.state_mut().travel = lane(&courses.end) - transform.position;
            (transform.position, projectile.velocity) = (lane(&courses.end), lane(&courses.velocity));
            projectile.lifetime -= tuning.dt;
        }
        for member in set_bits(plain & !clear).filter_map(|index| group[index].take()) {
            self.squadron.enlist(member.flight(launcher), (member.transform, member.projectile), log);
        }
        for member in set_bits(all & !plain).filter_map(|index| group[index].take()) {
            let Member { entity, transform, projectile, mine } = member;
            let riding = mine.is_none()
                && projectile.state().grip.is_some()
                && launcher.ride(entity, transform, projectile, log);
            if riding || !is_sound(entity, transform, projectile, log) {
                continue;
            }
            let member = Member { entity, transform, projectile, mine };
            let mut flight = member.flight(launcher);
            if member.projectile.state().passing {
                flight.passing = launcher.passages.get(entity).cloned().unwrap_or_default();
            }
            log.mines.shootable_in_flight |= flight.shootable;
            if self.hold_all | flight.intercepts | flight.shootable {
                log.held.push(flight);
            } else {
                self.squadron.enlist(flight, (member.transform, member.projectile), log);
            }
        }
        self.group.clear();
    }
}

impl Member<'_> {
    #[inline(always)]
    fn flight(&self, launcher: &Launcher) -> Flight {
        let (position, tuning) = (self.transform.position, launcher.sky.tuning);
        let mut flight = Flight::new(self.entity, position, self.projectile, tuning);
        if let Some(mine) = self.mine {
            (flight.is_mine, flight.on_hit, flight.shootable) = (true, OnHit::Stick, mine.shootable);
            flight.owner = mine.owner.or(flight.owner);
        }
        flight
    }

    /// Its restitution or retention, which must be from 0 to 1, or -1 if it is not plain anyway.
    #[inline(always)]
    fn share(&self) -> f32 {
        let (projectile, state) = (&*self.projectile, self.projectile.state());
        let special = state.grip.is_some()
            | state.passing
            | projectile.intercept
            | (projectile.max_hits == 0)
            | self.mine.is_some_and(|mine| mine.shootable);
        match projectile.on_hit {
            _ if special => -1.0,
            OnHit::Ricochet { restitution: share } | OnHit::Pierce { retain: share } => share,
            _ => 0.0,
        }
    }
}

impl Launcher<'_> {
    /// Works out up to eight courses, and starts to load their cells.
    #[inline(always)]
    fn plot<S: Simd>(&self, simd: S, members: &[Option<Member>], courses: &mut Courses) {
        let (tuning, lattice) = (self.sky.tuning, self.sky.scenery.lattice);
        let Some(Some(first)) = members.first() else { return };
        let members: [&Member; LANES] =
            std::array::from_fn(|lane| members.get(lane).and_then(Option::as_ref).unwrap_or(first));
        let [x, y, angle, share] = gather(
            simd,
            #[inline(always)]
            |lane| {
                let Transform { position, angle } = *members[lane].transform;
                [position.x, position.y, angle, members[lane].share()]
            },
        );
        let [vx, vy, radius, mass] = gather(simd, |lane| {
            let Projectile { velocity, radius, mass, .. } = *members[lane].projectile;
            [velocity.x, velocity.y, radius, mass]
        });
        let [scale, drag, lifetime, delay] = gather(simd, |lane| {
            let projectile = &*members[lane].projectile;
            [projectile.gravity_scale, projectile.drag, projectile.lifetime, projectile.state().delay]
        });
        // No looser than `validate`: whatever is refused here is looked at again on its own.
        let (start, velocity) = (WideVec::new(x, y), WideVec::new(vx, vy));
        let size = start.taxicab() + velocity.taxicab() + (angle.abs() + (radius + mass));
        let plain = size.simd_le(MAX_MAGNITUDE)
            & (radius.simd_ge(0.0) & mass.simd_ge(0.0))
            & (share.simd_ge(0.0) & share.simd_le(1.0))
            & (drag.simd_eq(0.0) & delay.simd_eq(0.0))
            & scale.abs().simd_le(flat_gravity_scale(tuning))
            & lifetime.simd_gt(tuning.dt * 1.01);

        let (dt, half) = (Precise::splat(simd, tuning.dt.into()), Precise::splat(simd, 0.5));
        let gain = WideVec::new(scale * tuning.gravity.x, scale * tuning.gravity.y).widen() * dt;
        let end = (start.widen() + (velocity.widen() + gain * half) * dt).narrow();
        (courses.end, courses.velocity) = (end.store(), (velocity.widen() + gain).narrow().store());
        courses.plain = plain.to_bitmask();
        if lattice.is_on() {
            courses.lines = lattice.locate(simd, start, end, radius + tuning.allowance);
            (0..LANES).for_each(|lane| lattice.cell_of(&courses.lines, lane).prefetch());
        }
    }

    /// Returns a bit for each `plain` member that surely meets nothing. Whether one does is a
    /// toss-up, so nothing here branches on that.
    #[inline(always)]
    fn find_clear<S: Simd>(
        &self,
        simd: S,
        group: &[Option<Member>],
        courses: &[Courses; GROUP / LANES],
        plain: u64,
    ) -> u64 {
        let (scenery, mut clear) = (self.sky.scenery, 0);
        let served = courses.iter().rev().fold(0, |all, courses| all << LANES | courses.lines.served);
        for index in set_bits(plain & served) {
            let lines = &courses[index / LANES % courses.len()].lines;
            let (any, obstacle) = scenery.lattice.cell_of(lines, index % LANES).any(simd);
            scenery.bodies.parts.info.get(obstacle as usize).inspect(|part| prefetch(*part, 1));
            clear |= u64::from(!any) << index;
        }
        for index in set_bits(plain & !served) {
            let Some(Member { transform, projectile, .. }) = &group[index] else { continue };
            let ([x, y], mut found) = (&courses[index / LANES].end, Found::new());
            let end = Vec2::new(x.0[index % LANES], y.0[index % LANES]);
            let margin = projectile.radius + self.sky.tuning.allowance;
            scenery.bodies.parts.along(transform.position, end, margin, &mut found);
            clear |= u64::from(found.is_empty()) << index;
        }
        clear
    }
}
