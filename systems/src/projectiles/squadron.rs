//! Flights that have something in their way, flown side by side so that their searches fill lanes.
//!
//! Each round takes every flight through one leg. The results are those of [`Flight::fly`].

use fearless_simd::{Simd, dispatch};
use glam::Vec2;
use hecs::Entity;
use limpet2d_collision::lanes::{Column, LANES, WideVec, set_bits};
use limpet2d_collision::{Lines, Path, each_lane, sweep_discs};
use limpet2d_core::{OnHit, Projectile, Settings};

use super::pilot::{Lineup, NO_TARGET, Pilot};
use super::{Battlefield, Flight, Halt, Log, Pending, Sky, Strike};
use crate::storage::NONE;
use crate::tuning::Tuning;

#[derive(Default)]
pub struct Squadron {
    /// The first `count` are in use. Writing over the others is quicker than pushing.
    pilots: Vec<Pilot>,
    count: usize,
    /// The pilots that need their next leg, and those whose leg has suspects.
    ready: Vec<u32>,
    engaged: Vec<u32>,
    /// Of walls and of the rest, which mostly take several strides to sweep.
    lineups: [Lineup; 2],
    lines: Lines,
}

impl Squadron {
    /// Takes a pilot on, and returns its flight, which the caller overwrites.
    #[inline(always)]
    pub fn seat(&mut self, row: usize) -> &mut Flight {
        if self.count == self.pilots.len() {
            self.grow();
        }
        let pilot = &mut self.pilots[self.count];
        self.count += 1;
        (pilot.row, pilot.first, pilot.target) = (row as u32, None, NO_TARGET);
        &mut pilot.flight
    }

    #[cold]
    fn grow(&mut self) {
        let tuning = Tuning::new(&Settings::default());
        let flight =
            Flight::new(Entity::DANGLING, Vec2::ZERO, &Projectile::new(Vec2::ZERO), &tuning);
        let pilot = Pilot {
            flight,
            row: 0,
            path: Path::default(),
            first: None,
            target: NO_TARGET,
            halt: Halt::Arrived,
        };
        self.pilots.resize(2 * self.count + 3 * Lines::COUNT, pilot);
    }

    /// Whether it has enough flights to fill its lanes. More would not stay in the fastest cache.
    pub fn is_full(&self) -> bool {
        self.count >= 80
    }

    /// Takes a flight on.
    #[inline]
    pub fn enlist(&mut self, flight: Flight, row: usize) {
        *self.seat(row) = flight;
        self.ready.push(self.count as u32 - 1);
    }

    /// Sets out the flight that was seated last. Its one leg is the line `index` of `lines`, which
    /// has been tested.
    #[inline(always)]
    pub fn engage<S: Simd>(
        &mut self,
        simd: S,
        (lines, index): (&Lines, usize),
        sky: &Sky<Battlefield>,
        log: &mut Log,
    ) {
        let number = self.count as u32 - 1;
        let pilot = &mut self.pilots[number as usize];
        pilot.path = pilot.flight.leg(1.0, sky.tuning);
        if pilot.line_up(simd, number, (lines, index), &mut self.lineups, sky) {
            self.engaged.push(number);
        } else {
            pilot.fly_alone(sky, log);
        }
    }

    /// Flies every flight until it halts. Those that wait go to the log, and the rest to `finish`
    /// with their rows, in the order that they were taken on.
    #[inline]
    pub fn fly(
        &mut self,
        sky: &Sky<Battlefield>,
        log: &mut Log,
        mut finish: impl FnMut(usize, &mut Flight, Halt, &mut Log),
    ) {
        while !(self.ready.is_empty() && self.engaged.is_empty()) {
            self.scout(sky, log);
            self.sweep(sky);
            self.strike(sky, log);
        }
        for Pilot { flight, row, halt, .. } in &mut self.pilots[..std::mem::take(&mut self.count)] {
            if let Halt::Waiting(strike) = *halt {
                log.waits.push(sky.scenery.bodies.parts.owners[strike.part as usize]);
                let flight = Flight { passing: std::mem::take(&mut flight.passing), ..*flight };
                log.pending.push(Pending { flight, strike: Some(strike) });
            } else {
                finish(*row as usize, flight, *halt, log);
            }
        }
    }

    /// Lines up the suspects on the next leg of each ready flight, and flies the legs with none.
    #[inline(never)]
    fn scout(&mut self, sky: &Sky<Battlefield>, log: &mut Log) {
        let Self { pilots, ready, engaged, lineups, lines, .. } = self;
        let (pilots, lattice) = (&mut pilots[..], &sky.scenery.grid.lattice);
        if !lattice.is_on() {
            return ready.drain(..).for_each(|number| pilots[number as usize].fly_alone(sky, log));
        }
        let mut kept = 0;
        dispatch!(sky.tuning.level, simd => for start in (0..ready.len()).step_by(Lines::COUNT) {
            let mut group = [0; Lines::COUNT];
            let count = Lines::COUNT.min(ready.len() - start);
            group[..count].copy_from_slice(&ready[start..start + count]);
            let (mut flying, mut served) = (0, 0);
            for (octet, numbers) in group[..count].chunks(LANES).enumerate() {
                let (mut from, mut to, mut radius) = <([Column; 2], [Column; 2], Column)>::default();
                for (lane, &number) in numbers.iter().enumerate().take(LANES) {
                    let Pilot { flight, path, halt, .. } = &mut pilots[number as usize];
                    let Some(leg) = flight.next_leg(sky.tuning) else {
                        *halt = flight.final_halt();
                        continue;
                    };
                    (from[0].0[lane], from[1].0[lane]) = leg.from.as_vec2().into();
                    (to[0].0[lane], to[1].0[lane]) = (leg.from + leg.travel).as_vec2().into();
                    (*path, radius.0[lane]) = (leg, flight.radius);
                    flying |= 1 << (octet * LANES + lane);
                }
                let legs = (WideVec::load(simd, &from), WideVec::load(simd, &to), radius.load(simd) + sky.tuning.allowance);
                served |= lattice.locate(simd, (lines, octet), legs) << (octet * LANES);
            }
            let number = |index: usize| group[index % Lines::COUNT];
            let (mut blocked, mut alone) = (0, flying & !served);
            for index in set_bits(lattice.test(simd, lines, flying & served, |_| {})) {
                let Pilot { flight, target, .. } = &pilots[number(index) as usize];
                let left = if flight.leaving == NONE { NO_TARGET } else { *target };
                blocked |= u64::from(lattice.touches_besides(simd, lines, index, left)) << index;
            }
            set_bits(blocked).for_each(|index| sky.scenery.grid.prefetch(lines, index));
            for index in set_bits(flying & served & !blocked) {
                let Pilot { flight, path, halt, .. } = &mut pilots[number(index) as usize];
                if !flight.passing.is_empty() {
                    alone |= 1 << index;
                    continue;
                }
                flight.advance(path, 1.0, sky.tuning);
                (*halt, ready[kept]) = (flight.final_halt(), number(index));
                kept += usize::from(!flight.is_over());
            }
            for index in set_bits(blocked) {
                let pilot = &mut pilots[number(index) as usize];
                if pilot.line_up(simd, number(index), (lines, index), lineups, sky) {
                    engaged.push(number(index));
                } else {
                    alone |= 1 << index;
                }
            }
            set_bits(alone).for_each(|index| pilots[number(index) as usize].fly_alone(sky, log));
        });
        ready.truncate(kept);
    }

    /// Finds the first thing on each engaged flight's leg.
    #[inline(never)]
    fn sweep(&mut self, sky: &Sky<Battlefield>) {
        let (pilots, targets) = (&mut self.pilots[..], &sky.scenery.grid.targets[..]);
        dispatch!(sky.tuning.level, simd => for lineup in &mut self.lineups {
            let count = std::mem::take(&mut lineup.count);
            for (first, suspects) in (0..count).step_by(LANES).zip(&lineup.bundles) {
                let used = LANES.min(count - first);
                let found = each_lane!(|lane| {
                    &targets[suspects.targets[if lane < used { lane } else { 0 }] as usize]
                });
                let sweeps = (&each_lane!(|lane| &found[lane].obstacle), &suspects.paths, used);
                let slow = sweep_discs(simd, sweeps, sky.tuning.allowance.into(), #[inline(always)] |lane, touch| {
                    let (pilot, part) = (&mut pilots[suspects.pilots[lane] as usize], found[lane].part);
                    if pilot.first.is_none_or(|(strike, along)| (touch.along, part) < (along, strike.part)) {
                        let (normal, depth, radius) = (touch.normal, touch.depth, suspects.paths.radius(lane));
                        pilot.first = Some((Strike { part, normal, depth, radius }, touch.along));
                        pilot.target = suspects.targets[lane];
                    }
                });
                for lane in set_bits(slow) {
                    pilots[suspects.pilots[lane] as usize].sweep_alone(suspects.targets[lane], sky);
                }
            }
        });
    }

    /// Flies each engaged flight's leg.
    #[inline(never)]
    fn strike(&mut self, sky: &Sky<Battlefield>, log: &mut Log) {
        let (pilots, targets) = (&mut self.pilots[..], &sky.scenery.grid.targets[..]);
        dispatch!(sky.tuning.level, _simd => for group in self.engaged.chunks(64) {
            // What each has met is a toss-up, so they are sorted before anything branches on that.
            let (mut struck, mut walled, mut waits) = (0, 0, 0);
            for (index, &number) in group.iter().enumerate() {
                let pilot = &pilots[number as usize];
                struck |= u64::from(pilot.first.is_some()) << index;
                let target = &targets[pilot.target as usize & usize::from(pilot.first.is_some()).wrapping_neg()];
                walled |= u64::from(target.wall) << index;
                waits |= u64::from(target.loose & (!matches!(pilot.flight.on_hit, OnHit::Stick))) << index;
            }
            for number in set_bits(struck & waits).map(|index| group[index]) {
                let Pilot { flight, path, first, halt, .. } = &mut pilots[number as usize];
                if let Some((strike, along)) = *first {
                    flight.advance(path, along, sky.tuning);
                    *halt = Halt::Waiting(strike);
                }
            }
            let mut others = struck & !walled & !waits;
            for index in set_bits(struck & walled) {
                let pilot = &mut pilots[group[index] as usize];
                let wall = targets[pilot.target as usize].entity;
                if let Some(first) = &pilot.first && pilot.flight.bounce(&pilot.path, first, wall, sky, log) {
                    pilot.first = None;
                    self.ready.push(group[index]);
                } else {
                    others |= 1 << index;
                }
            }
            for kind in [u64::MAX >> (64 - group.len()) & !struck, others] {
                for number in set_bits(kind).map(|index| group[index]) {
                    let Pilot { flight, path, first, halt, .. } = &mut pilots[number as usize];
                    match flight.fly_leg(path, first.take(), sky, log) {
                        Some(reached) => *halt = reached,
                        None if flight.is_over() => *halt = flight.final_halt(),
                        None => self.ready.push(number),
                    }
                }
            }
        });
        self.engaged.clear();
    }
}
