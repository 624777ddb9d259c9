//! Takes projectiles through the grid a group at a time.
//!
//! Most meet nothing in a step, and are moved in lanes without ever becoming a [`Flight`]. The
//! results are those of a lone flight.

use fearless_simd::{Simd, dispatch, prelude::*};
use limpet2d_collision::lanes::{
    Column, LANES, Precise, Quad, Wide, WideVec, gather, scatter, set_bits,
};
use limpet2d_collision::{Lines, each_lane, prefetch};
use limpet2d_core::exhaustive::{self, Exhaustive, OnHit};
use limpet2d_core::internal::{Course, Internal, ProjectileState};
use limpet2d_core::{MAX_MAGNITUDE, MineState, Projectile, Transform};

use super::flight::{flat_gravity_scale, thinnest_disc};
use super::rows::{GROUP, RowView, Rows};
use super::simple::arrive;
use super::wide_batch::WideBatch;
use super::{CollisionWorld, Flight, FlightContext, FlightPass, Log, is_sound};
use crate::engine::store::Chunk;
use crate::engine::tuning::Tuning;

/// A thread's memory for flying one chunk at a time.
#[derive(Default)]
pub struct Workspace {
    pub batch: WideBatch,

    lines: Lines,
    legs: [Legs; GROUP / LANES],
    /// The position and the velocity that each of a group ends with, if it meets nothing.
    ends: [[Quad; LANES]; GROUP / LANES],
}

/// Eight projectiles between the loops over a group. One long loop would not overlap its turns.
#[derive(Default)]
struct Legs {
    from: [Column; 2],
    to: [Column; 2],
    velocity: [Column; 2],
    radius: Column,
    gravity_scale: Column,
}

impl Workspace {
    /// Takes on a group of projectiles. With `hold_all`, each may meet a mine in flight.
    #[inline(never)]
    pub fn launch<R: Rows>(
        &mut self,
        (chunk, rows): (&mut Chunk, R),
        hold_all: bool,
        flight_pass: &FlightPass,
        log: &mut Log,
    ) {
        let (context, mut odd) = (&flight_pass.context, u64::MAX >> (GROUP - rows.count()));
        let grid = context.scenery.grid;
        if grid.cell_grid.is_on() && !hold_all && (grid.is_fresh() || !chunk.mines.is_empty()) {
            odd &= !dispatch!(context.tuning.level, simd => self.launch_plain(simd, (chunk, rows), context));
        }
        set_bits(odd)
            .for_each(|index| flight_pass.launch_one(chunk, rows.row(index), hold_all, log));
        self.batch.fly(false, &mut RowView::of(chunk), context, log);
    }

    /// Flies all that it has taken on from `chunk`.
    pub fn finish(&mut self, chunk: &mut Chunk, flight_pass: &FlightPass, log: &mut Log) {
        self.batch.fly(true, &mut RowView::of(chunk), &flight_pass.context, log);
        self.batch.prefetcher.rebase(chunk.projectiles.len());
    }

    /// Moves those that meet nothing, and makes simple flights of those that may. Returns a bit for each.
    #[inline(always)]
    fn launch_plain<S: Simd, R: Rows>(
        &mut self,
        simd: S,
        (chunk, rows): (&mut Chunk, R),
        context: &FlightContext<CollisionWorld>,
    ) -> u64 {
        let (transforms, projectiles) =
            (rows.window(chunk.transforms), rows.window(chunk.projectiles));
        let (all, grid) = (u64::MAX >> (GROUP - rows.count()), context.scenery.grid);
        let (mut plain, mut rays) = (find_ordinary((projectiles, chunk.mines), rows), 0);
        let (octets, tuning) = (rows.count().div_ceil(LANES).min(GROUP / LANES), *context.tuning);
        let (flat, mut sound, mut served) = (flat_gravity_scale(&tuning), 0, 0);
        for (octet, legs) in self.legs[..octets].iter_mut().enumerate() {
            let place = |lane: usize| rows.place(octet * LANES + lane);
            let members = (
                each_lane!(|lane| &transforms[place(lane)]),
                each_lane!(|lane| &projectiles[place(lane)]),
            );
            sound |= legs.read(simd, members, (flat, tuning.dt)) << (octet * LANES);
        }
        // The next group comes from far off in memory, and loads meanwhile.
        let next = (transforms.as_ptr_range().end, projectiles.as_ptr_range().end);
        let (entities, behind) =
            (chunk.entities, R::DENSE && self.batch.prefetcher.follow(rows.row(0)));
        if R::DENSE {
            prefetch(
                entities.ids().as_ptr().wrapping_add(rows.row(0) + 2 * GROUP),
                size_of::<[u32; GROUP]>() / 64,
            );
        }
        let load_next = |octet: usize, half: usize| {
            if behind {
                prefetch(next.0.wrapping_add(octet * LANES + half * LANES / 2), 1);
                prefetch(
                    next.1.wrapping_add(octet * LANES + half * LANES / 2),
                    size_of::<[Projectile; LANES / 2]>().div_ceil(64),
                );
            }
        };
        for (octet, (legs, ends)) in self.legs[..octets].iter_mut().zip(&mut self.ends).enumerate()
        {
            load_next(octet, 0);
            legs.plot(simd, ends, &tuning);
        }
        for (octet, Legs { from, to, radius, .. }) in self.legs[..octets].iter().enumerate() {
            load_next(octet, 1);
            let radius = radius.load(simd);
            let segments =
                (WideVec::load(simd, from), WideVec::load(simd, to), radius + tuning.allowance);
            served |= grid.cell_grid.locate((&mut self.lines, octet), segments) << (octet * LANES);
            rays |= radius.simd_lt(thinnest_disc(&tuning)).to_bitmask() << (octet * LANES);
        }
        grid.cell_grid.test(simd, (&mut self.lines, rows.count()));
        plain &= sound & served;

        let blocked = self.lines.blocked(simd);
        let (clear, simples) = (all & plain & !blocked, all & plain & blocked & !rays);
        let (ends, dt, first) = (self.ends.as_flattened(), tuning.dt, chunk.first);
        self.batch.engage(
            (&mut self.lines, simples),
            grid,
            #[inline(always)]
            |index, simple| {
                let (row, place) = (rows.row(index), rows.place(index));
                let start = (transforms[place].position, &projectiles[place]);
                simple.set_out((first + row as u32, entities.get(row)), start, ends[index % GROUP]);
            },
        );
        for index in set_bits(clear) {
            let components =
                (&mut transforms[rows.place(index)], &mut projectiles[rows.place(index)]);
            arrive(components, ends[index % GROUP], dt);
        }
        clear | simples
    }
}

impl Legs {
    /// Returns a bit for each whose numbers are sound, and whose step is one leg: its gravity scale
    /// is within `flat`, and it outlasts `dt`.
    #[inline(always)]
    fn read<S: Simd>(
        &mut self,
        simd: S,
        (transforms, projectiles): ([&Transform; LANES], [&Projectile; LANES]),
        (flat, dt): (f32, f32),
    ) -> u64 {
        let start = WideVec::gather(
            simd,
            #[inline(always)]
            |lane| transforms[lane].position,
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
        let velocity = WideVec::new(vx, vy);
        let angle = Wide::load_array(simd, each_lane!(|lane| transforms[lane].angle));
        let size = start.taxicab() + velocity.taxicab() + (radius + mass + angle.abs());
        let plain = size.simd_le(MAX_MAGNITUDE)
            & (radius.simd_ge(0.0) & mass.simd_ge(0.0))
            & (drag.simd_eq(0.0) & !max_hits.to_bits().simd_eq(0))
            & scale.abs().simd_le(flat)
            & lifetime.simd_gt(dt * 1.01);

        (self.from, self.velocity) = (start.store(), velocity.store());
        (self.radius, self.gravity_scale) = (radius.into(), scale.into());
        plain.to_bitmask()
    }

    /// Works out where they end, if they meet nothing.
    #[inline(always)]
    fn plot<S: Simd>(&mut self, simd: S, ends: &mut [Quad; LANES], tuning: &Tuning) {
        let (dt, half) = (Precise::splat(simd, tuning.dt.into()), Precise::splat(simd, 0.5));
        let gain =
            (WideVec::splat(simd, tuning.gravity) * self.gravity_scale.load(simd)).widen() * dt;
        let velocity = WideVec::load(simd, &self.velocity).widen();
        let to = (WideVec::load(simd, &self.from).widen() + (velocity + gain * half) * dt).narrow();
        let velocity = (velocity + gain).narrow();
        scatter(simd, [to.x, to.y, velocity.x, velocity.y], |lane, quad| ends[lane] = quad);
        self.to = to.store();
    }
}

/// A bit for each projectile with none of the rare things that lanes do not look at. It is kept out
/// of line, or the compiler would vectorise it badly.
#[inline(never)]
fn find_ordinary<R: Rows>((projectiles, mines): (&[Projectile], &[MineState]), rows: R) -> u64 {
    let projectiles = if R::DENSE { &projectiles[..GROUP] } else { projectiles };
    let mut ordinary = u64::MAX;
    for index in 0..rows.count() {
        // A branch for each takes half the instructions of one for all. `black_box` keeps them apart.
        let mut refuse_if = |rare: bool| {
            if rare {
                std::hint::cold_path();
                ordinary &= std::hint::black_box(!(1 << index));
            }
        };
        // Lanes read the numbers, and a simple flight looks at the owner and filter when it meets something.
        let exhaustive::Projectile {
            velocity: _,
            radius: _,
            mass: _,
            gravity_scale: _,
            drag: _,
            lifetime: _,
            max_hits: _,
            owner: _,
            filter: _,
            on_hit,
            intercept,
            state: ProjectileState { hits: _, course },
        } = projectiles[rows.place(index)].exhaustive();
        match on_hit.exhaustive() {
            OnHit::Ricochet { restitution: share } | OnHit::Pierce { retain: share } => {
                refuse_if(share.to_bits() > 1.0_f32.to_bits())
            }
            OnHit::Destroy | OnHit::Stick => {}
        }
        refuse_if(!matches!(course, Course::Free(_)));
        refuse_if(*intercept);
        refuse_if(!R::DENSE && mines.get(rows.row(index)).is_some_and(|mine| mine.shootable));
    }
    ordinary
}

impl FlightPass<'_> {
    #[inline(never)]
    fn launch_one(&self, chunk: &mut Chunk, row: usize, hold: bool, log: &mut Log) {
        let (transform, projectile) = (&mut chunk.transforms[row], &mut chunk.projectiles[row]);
        let entity = chunk.entities.get(row);
        let riding = chunk.mines.is_empty()
            && projectile.host().is_some()
            && self.ride(entity, transform, projectile, log);
        if riding || !is_sound(entity, transform, projectile, log) {
            return;
        }
        let mut flight = Flight::new(
            (entity, chunk.first + row as u32),
            transform.position,
            projectile,
            self.context.tuning,
        );
        chunk.mines.get(row).inspect(|mine| flight.carry_mine(mine));
        if projectile.state().is_passing() {
            flight.passing = self.passages.get(entity).cloned().unwrap_or_default();
        }

        if hold | flight.intercepts | flight.shootable {
            log.held.push(flight);
        } else {
            flight.conclude(None, (transform, projectile), &self.context, log);
        }
    }
}
