//! Takes projectiles through the grid a group at a time.
//!
//! Most meet nothing in a step, and are moved in lanes without ever becoming a [`Flight`]. The
//! results are those of a lone flight.

use fearless_simd::{Simd, dispatch, prelude::*, u32x8};
use glam::Vec2;
use limpet2d_collision::lanes::{
    Column, LANES, Precise, Quad, Wide, WideVec, gather, scatter, set_bits, widen,
};
use limpet2d_collision::{Lines, each_lane, prefetch};
use limpet2d_core::exhaustive::{self, Exhaustive, OnHit};
use limpet2d_core::internal::{Course, Internal, ProjectileState};
use limpet2d_core::{Ballistics, MAX_MAGNITUDE, MineState, Projectile, Transform};

use super::flight::{flat_acceleration, thinnest_disc};
use super::medium::{MAX_DECAY, Medium};
use super::rows::{GROUP, RowView, Rows};
use super::simple::{arrive, coast};
use super::wide_batch::WideBatch;
use super::{CollisionWorld, Flight, FlightContext, FlightPass, Log, Note, is_sound};
use crate::engine::report::blame;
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
    /// If the group has ballistics or there are zones: what those add to each one's acceleration, its drag, and
    /// its [`flat_acceleration`].
    pushes: [[Quad; LANES]; GROUP / LANES],
    /// And its set of zones.
    zones: [[u32; LANES]; GROUP / LANES],
}

/// A bit for each projectile of a group.
#[derive(Default)]
struct Pushed {
    /// Lanes cannot take it.
    refused: u64,
    /// Nor its ricochets.
    rough: u64,
    /// It is in a zone.
    passing: u64,
}

/// Eight projectiles between the loops over a group. One long loop would not overlap its turns.
#[derive(Default)]
struct Legs {
    from: [Column; 2],
    to: [Column; 2],
    velocity: [Column; 2],
    radius: Column,
    gravity: [Column; 2],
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
            odd &= !dispatch!(context.tuning.level, simd => self.launch_plain(simd, (chunk, rows), context, log));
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
        log: &mut Log,
    ) -> u64 {
        let (grid, zoned) = (context.scenery.grid, !context.scenery.grid.zones.is_empty());
        let is_pushed = zoned || !chunk.ballistics.is_empty();
        let pushed =
            if is_pushed { self.find_pushes((chunk, rows), context) } else { Pushed::default() };
        let (transforms, projectiles) =
            (rows.window(chunk.transforms), rows.window(chunk.projectiles));
        let (all, columns) = (u64::MAX >> (GROUP - rows.count()), (&*projectiles, &*chunk.mines));
        let mut plain = match zoned {
            true => find_ordinary::<R, true>(columns, rows),
            false => find_ordinary::<R, false>(columns, rows),
        } & !pushed.refused;
        let (octets, tuning) = (rows.count().div_ceil(LANES).min(GROUP / LANES), *context.tuning);
        let (flat, mut sound, mut served, mut rays) =
            (flat_acceleration(false, &tuning), 0, 0, pushed.rough);
        for (octet, legs) in self.legs[..octets].iter_mut().enumerate() {
            let place = |lane: usize| rows.place(octet * LANES + lane);
            let members = (
                each_lane!(|lane| &transforms[place(lane)]),
                each_lane!(|lane| &projectiles[place(lane)]),
            );
            sound |=
                legs.read(simd, members, (flat, is_pushed.then_some(&self.pushes[octet])), &tuning)
                    << (octet * LANES);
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
            legs.plot(simd, ends, grid.zones.has_drag.then_some(&self.pushes[octet]), &tuning);
        }
        for (octet, Legs { from, to, radius, .. }) in self.legs[..octets].iter().enumerate() {
            load_next(octet, 1);
            let radius = radius.load(simd);
            let segments =
                (WideVec::load(simd, from), WideVec::load(simd, to), radius + tuning.allowance);
            let admitted = if zoned {
                grid.zones.admit(segments, u32x8::load_array(simd, self.zones[octet]))
            } else {
                u64::MAX
            };
            served |= (grid.cell_grid.locate((&mut self.lines, octet), segments) & admitted)
                << (octet * LANES);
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
                let (octet, lane) = (index % GROUP / LANES, index % LANES);
                let gravity =
                    Vec2::from(self.legs[octet].gravity.each_ref().map(|axis| axis.0[lane]));
                let zones = if zoned { self.zones[octet][lane] } else { 0 };
                simple.set_out(
                    (first + row as u32, entities.get(row)),
                    start,
                    (gravity, zones),
                    ends[index % GROUP],
                );
            },
        );
        for index in set_bits(clear) {
            let components =
                (&mut transforms[rows.place(index)], &mut projectiles[rows.place(index)]);
            arrive(components, ends[index % GROUP], dt);
        }
        log.passing += ((clear | simples) & pushed.passing).count_ones() as usize;
        clear | simples
    }

    /// Fills in `pushes` and `zones`.
    #[inline(never)]
    fn find_pushes<R: Rows>(
        &mut self,
        (chunk, rows): (&Chunk, R),
        context: &FlightContext<CollisionWorld>,
    ) -> Pushed {
        let (zones, tuning, mut found) =
            (&context.scenery.grid.zones, context.tuning, Pushed::default());
        let (flats, most_drag) = (
            [false, true].map(|pushed| flat_acceleration(pushed, tuning)),
            0.99 * MAX_DECAY as f32 / tuning.dt,
        );
        let push_of = |set: u32, own: Option<Vec2>| {
            let medium = zones.medium(set);
            let (sum, pushed) = (
                own.unwrap_or_default() + medium.acceleration,
                own.is_some() | (medium != Medium::default()),
            );
            ([sum.x, sum.y, medium.drag, flats[usize::from(pushed)]], medium.drag > most_drag)
        };
        // Neighbours are mostly in the same zones.
        let (outside, mut last) = ((0, push_of(0, None)), None);
        let outputs = self.pushes.as_flattened_mut().iter_mut().zip(self.zones.as_flattened_mut());
        for (index, (push, set)) in outputs.take(rows.count()).enumerate() {
            let (row, mut known) = (rows.row(index), Some(outside));
            if chunk.projectiles[row].state().is_passing() {
                let passages = context
                    .scenery
                    .passages
                    .get_in_turn(chunk.entities.get(row), 1)
                    .map(|passages| &passages[..]);
                known = match (passages, last) {
                    (Some([only]), Some((part, known))) if only.part == part => known,
                    _ => {
                        let known = passages
                            .and_then(|passages| zones.set_of(passages))
                            .map(|set| (set, push_of(set, None)));
                        last = if let Some([only]) = passages {
                            Some((only.part, known))
                        } else {
                            last
                        };
                        known
                    }
                };
                found.passing |= 1 << index;
            }
            let mut refused;
            (*set, (*push, refused)) = known.unwrap_or((0, (outside.1.0, true)));
            if let Some(own) = chunk.ballistics.get(row) {
                let exhaustive::Ballistics { acceleration: &own, friction: &friction } =
                    own.exhaustive();
                // Lanes take the acceleration, and refuse one that is not finite.
                refused |= !((0.0..=MAX_MAGNITUDE).contains(&friction)
                    & (own.abs().max_element() <= MAX_MAGNITUDE));
                found.rough |= u64::from(friction > 0.0) << index;
                *push = push_of(*set, Some(own)).0;
            }
            found.refused |= u64::from(refused) << index;
        }
        found
    }
}

impl Legs {
    /// Returns a bit for each whose numbers are sound, and whose step is one leg: its acceleration
    /// is within `flat`, or what its `pushes` say, and it outlasts the step.
    #[inline(always)]
    fn read<S: Simd>(
        &mut self,
        simd: S,
        (transforms, projectiles): ([&Transform; LANES], [&Projectile; LANES]),
        (flat, pushes): (f32, Option<&[Quad; LANES]>),
        tuning: &Tuning,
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
        let size =
            start.taxicab() + velocity.taxicab() + (radius + mass + angle.abs() + scale.abs());
        let (mut gravity, mut flat) =
            (WideVec::splat(simd, tuning.gravity) * scale, Wide::splat(simd, flat));
        if let Some(pushes) = pushes {
            let [x, y, _, most] = gather(simd, |lane| pushes[lane]);
            (gravity, flat) = (gravity + WideVec::new(x, y), most);
        }
        let plain = size.simd_le(MAX_MAGNITUDE)
            & (radius.simd_ge(0.0) & mass.simd_ge(0.0))
            & (drag.simd_eq(0.0) & !max_hits.to_bits().simd_eq(0))
            & gravity.taxicab().simd_le(flat)
            & lifetime.simd_gt(tuning.dt * 1.01);

        (self.from, self.velocity) = (start.store(), velocity.store());
        (self.radius, self.gravity) = (radius.into(), gravity.store());
        plain.to_bitmask()
    }

    /// Works out where they end, if they meet nothing. Their `pushes` are needed only if any has drag.
    #[inline(always)]
    fn plot<S: Simd>(
        &mut self,
        simd: S,
        ends: &mut [Quad; LANES],
        pushes: Option<&[Quad; LANES]>,
        tuning: &Tuning,
    ) {
        let mut drag = None;
        if let Some(pushes) = pushes {
            drag = Some(widen(gather(simd, |lane| pushes[lane])[2]));
        }
        let motion = [
            WideVec::load(simd, &self.velocity).widen(),
            WideVec::load(simd, &self.gravity).widen(),
        ];
        let (travel, velocity) = coast(motion, drag, Precise::splat(simd, tuning.dt.into()));
        let (to, velocity) =
            ((WideVec::load(simd, &self.from).widen() + travel).narrow(), velocity.narrow());
        scatter(simd, [to.x, to.y, velocity.x, velocity.y], |lane, quad| ends[lane] = quad);
        self.to = to.store();
    }
}

/// A bit for each projectile with none of the rare things that lanes do not look at. It is kept out
/// of line, or the compiler would vectorise it badly.
#[inline(never)]
fn find_ordinary<R: Rows, const ZONED: bool>(
    (projectiles, mines): (&[Projectile], &[MineState]),
    rows: R,
) -> u64 {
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
        refuse_if(
            !(matches!(course, Course::Free(_)) || ZONED && matches!(course, Course::Passing(_))),
        );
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
        let ballistics = chunk.ballistics.get(row);
        let checked = blame(entity, "Ballistics", ballistics.map_or(Ok(()), Ballistics::validate));
        if checked.map_err(|fault| log.notes.push(Note::Fault(fault))).is_err()
            || riding
            || !is_sound(entity, transform, projectile, log)
        {
            return;
        }
        let mut flight = Flight::new(
            (entity, chunk.first + row as u32),
            transform.position,
            (projectile, ballistics),
            self.context.tuning,
        );
        chunk.mines.get(row).inspect(|mine| flight.carry_mine(mine));
        if projectile.state().is_passing() {
            flight.passing = self.context.scenery.passages.get(entity).cloned().unwrap_or_default();
            log.passing += usize::from(!flight.passing.is_empty());
        }

        if hold | flight.intercepts | flight.shootable {
            log.held.push(flight);
        } else {
            flight.conclude(None, (transform, projectile), &self.context, log);
        }
    }
}
