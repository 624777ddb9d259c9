//! Takes projectiles through the grid a group at a time.
//!
//! Most meet nothing in a step, and are moved in lanes without ever becoming a [`Flight`]. The
//! results are those of a lone flight.

use fearless_simd::{Simd, dispatch, prelude::*};
use glam::Vec2;
use limpet2d_collision::lanes::{LANES, Precise, Quad, WideVec, gather, scatter, set_bits};
use limpet2d_collision::{Found, Lines, each_lane, prefetch};
use limpet2d_core::internal::Internal;
use limpet2d_core::{MAX_MAGNITUDE, OnHit, Projectile, Transform};

use super::flight::flat_gravity_scale;
use super::rank::{GROUP, Rank, Rows};
use super::squadron::Squadron;
use super::{Flight, Launcher, Log, is_sound};

/// A thread's memory for flying one rank at a time.
pub struct Volley {
    pub squadron: Squadron,
    lines: Lines,
    /// The position and the velocity that each of a group ends with, if it meets nothing.
    ends: [Quad; GROUP],
}

impl Default for Volley {
    fn default() -> Self {
        Self {
            squadron: Squadron::default(),
            lines: Lines::default(),
            ends: [Quad::default(); GROUP],
        }
    }
}

impl Volley {
    /// Takes on a group of projectiles. With `hold_all`, each may meet a mine in flight.
    #[inline(never)]
    pub fn launch<R: Rows>(
        &mut self,
        (rank, rows): (&mut Rank, R),
        hold_all: bool,
        launcher: &Launcher,
        log: &mut Log,
    ) {
        let (sky, all) = (&launcher.sky, u64::MAX >> (GROUP - rows.count()));
        let odd = dispatch!(sky.tuning.level, simd => {
                   let (transforms, projectiles) = (rows.window(rank.transforms), rows.window(rank.projectiles));
                   let (mut plain, mut served) = (0, 0);
                   for octet in 0..if hold_all { 0 } else { rows.count().div_ceil(LANES) } {
                       let place = |lane: usize| rows.place(octet % LANES * LANES + lane);
                       let members = (each_lane!(|lane| &transforms[place(lane)]), each_lane!(|lane| &projectiles[place(lane)]));
                       let found = self.plot(simd, members, octet, launcher);
                       (plain, served) = (plain | found.0 << (octet * LANES), served | found.1 << (octet * LANES));
                   }
                   if !rank.mines.is_empty() {
                       set_bits(all).for_each(|index| plain &= !(u64::from(rank.mines[rows.row(index)].shootable) << index));
                   }
                   let (plain, served) = (plain & all, plain & served & all);
                   // The next group comes from far off in memory, and loads while this one is tested.
                   let next = projectiles.as_ptr_range().end;
                   let load_next = |index: usize| prefetch(next.wrapping_add(index), if R::DENSE { 2 } else { 0 });
                   prefetch(transforms.as_ptr_range().end, if R::DENSE { 12 } else { 0 });
                   let blocked = sky.scenery.grid.lattice.test(simd, &mut self.lines, served, load_next);
                   let mut clear = served & !blocked;
        set_bits(blocked).for_each(|index| sky.scenery.grid.prefetch(&self.lines, index));
                   for index in set_bits(plain & !served) {
                       let (transform, projectile) = (&transforms[rows.place(index)], &projectiles[rows.place(index)]);
                       clear |= u64::from(launcher.is_clear(transform, projectile, self.ends[index % GROUP])) << index;
                   }
                   let dt = sky.tuning.dt;
                   for index in set_bits(clear) {
                       let (transform, projectile) = (&mut transforms[rows.place(index)], &mut projectiles[rows.place(index)]);
                       let [x, y, vx, vy] = self.ends[index % GROUP];
                       projectile.state_mut().travel = Vec2::new(x, y) - transform.position;
                       (transform.position, projectile.velocity) = (Vec2::new(x, y), Vec2::new(vx, vy));
                       projectile.lifetime -= dt;
                   }
                   for index in set_bits(blocked) {
                       let (position, projectile) = (transforms[rows.place(index)].position, &projectiles[rows.place(index)]);
                       let flight = self.squadron.seat(rows.row(index));
                       *flight = Flight::whole(rank.entities.get(rows.row(index)), position, projectile, sky.tuning);
                       rank.mines.get(rows.row(index)).inspect(|mine| flight.carry_mine(mine));
                       self.squadron.engage(simd, (&self.lines, index), sky, log);
                   }
                   all & !(clear | blocked)
               });
        set_bits(odd)
            .for_each(|index| self.launch_one(rank, rows.row(index), hold_all, launcher, log));
    }

    /// Flies all that it has taken on from `rank`.
    pub fn finish(&mut self, rank: &mut Rank, launcher: &Launcher, log: &mut Log) {
        self.squadron.fly(&launcher.sky, log, |row, flight, halt, log| {
            let (transform, projectile) = (&mut rank.transforms[row], &mut rank.projectiles[row]);
            flight.finish(halt, transform, projectile, launcher.sky.tuning.dt, log);
        });
    }

    #[inline(never)]
    fn launch_one(
        &mut self,
        rank: &mut Rank,
        row: usize,
        hold: bool,
        launcher: &Launcher,
        log: &mut Log,
    ) {
        let (transform, projectile) = (&mut rank.transforms[row], &mut rank.projectiles[row]);
        let entity = rank.entities.get(row);
        let riding = rank.mines.is_empty()
            && projectile.state().perch.is_some()
            && launcher.ride(entity, transform, projectile, log);
        if riding || !is_sound(entity, transform, projectile, log) {
            return;
        }
        let mut flight = Flight::new(entity, transform.position, projectile, launcher.sky.tuning);
        rank.mines.get(row).inspect(|mine| flight.carry_mine(mine));
        if projectile.state().passing {
            flight.passing = launcher.passages.get(entity).cloned().unwrap_or_default();
        }
        log.mines.shootable_in_flight |= flight.shootable;
        if hold | flight.intercepts | flight.shootable {
            log.held.push(flight);
        } else {
            self.squadron.enlist(flight, row);
        }
    }

    /// Works out eight courses. Returns a bit for each whose step is one leg, with no more to it
    /// than moving, and one for each that the grid serves.
    #[inline(always)]
    fn plot<S: Simd>(
        &mut self,
        simd: S,
        (transforms, projectiles): ([&Transform; LANES], [&Projectile; LANES]),
        octet: usize,
        launcher: &Launcher,
    ) -> (u64, u64) {
        let tuning = launcher.sky.tuning;

        let [x, y, angle, share] = gather(
            simd,
            #[inline(always)]
            |lane| {
                let Transform { position, angle } = *transforms[lane];
                [position.x, position.y, angle, share_of(projectiles[lane])]
            },
        );
        let [vx, vy, radius, mass] = gather(simd, |lane| {
            let Projectile { velocity, radius, mass, .. } = *projectiles[lane];
            [velocity.x, velocity.y, radius, mass]
        });
        let [scale, drag, lifetime, max_hits] = gather(simd, |lane| {
            let Projectile { gravity_scale, drag, lifetime, max_hits, .. } = *projectiles[lane];
            [gravity_scale, drag, lifetime, f32::from_bits(max_hits)]
        });
        // No looser than `validate`: whatever is refused here is looked at again on its own.
        let (start, velocity) = (WideVec::new(x, y), WideVec::new(vx, vy));
        let size = start.taxicab() + velocity.taxicab() + (angle.abs() + (radius + mass));
        let plain = size.simd_le(MAX_MAGNITUDE)
            & (radius.simd_ge(0.0) & mass.simd_ge(0.0))
            & (share.simd_ge(0.0) & share.simd_le(1.0))
            & (drag.simd_eq(0.0) & !max_hits.to_bits().simd_eq(0))
            & scale.abs().simd_le(flat_gravity_scale(tuning))
            & lifetime.simd_gt(tuning.dt * 1.01);

        let (dt, half) = (Precise::splat(simd, tuning.dt.into()), Precise::splat(simd, 0.5));
        let gain = WideVec::new(scale * tuning.gravity.x, scale * tuning.gravity.y).widen() * dt;
        let end = (start.widen() + (velocity.widen() + gain * half) * dt).narrow();
        let (velocity, ends) = (
            (velocity.widen() + gain).narrow(),
            &mut self.ends.as_chunks_mut::<LANES>().0[octet % LANES],
        );
        scatter(simd, [end.x, end.y, velocity.x, velocity.y], |lane, quad| ends[lane] = quad);
        let lines = (start, end, radius + tuning.allowance);
        (
            plain.to_bitmask(),
            launcher.sky.scenery.grid.lattice.locate(simd, (&mut self.lines, octet), lines),
        )
    }
}

/// Its restitution or retention, which must be from 0 to 1, or a NaN if it is not plain anyway.
#[inline(always)]
fn share_of(projectile: &Projectile) -> f32 {
    let state = projectile.state();
    let special =
        state.perch.is_some() | state.passing | projectile.intercept | (state.delay.to_bits() != 0);
    let share = match projectile.on_hit {
        OnHit::Ricochet { restitution: share } | OnHit::Pierce { retain: share } => share,
        _ => 0.0,
    };
    if special { f32::NAN } else { share }
}

impl Launcher<'_> {
    /// Whether the trees have nothing near a projectile's way to `end`.
    #[inline(never)]
    fn is_clear(&self, transform: &Transform, projectile: &Projectile, [x, y, ..]: Quad) -> bool {
        let (margin, mut found) = (projectile.radius + self.sky.tuning.allowance, Found::new());
        self.bodies().parts.along(transform.position, Vec2::new(x, y), margin, &mut found);
        found.is_empty()
    }
}
