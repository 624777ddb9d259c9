//! Darts that have something in their way, flown side by side so that they fill lanes.
//!
//! Each round takes every dart through one leg. What each meets is a toss-up, so they are sorted
//! into lists before anything branches on that.

use fearless_simd::{Simd, dispatch};
use limpet2d_collision::lanes::{LANES, set_bits};
use limpet2d_collision::{Lattice, Lines, each_lane, prefetch, sweep_discs};

use super::dart::{Dart, Darts, arrive};
use super::inflow::Inflow;
use super::pushes::Pusher;
use super::rank::Roster;
use super::ricochet::Ricochets;
use super::targets::TargetId;
use super::{Battlefield, Grid, Log, Sky};
use crate::engine::events::Hit;
use crate::engine::storage::{Bins, NONE};

/// A dart's number is a byte, so that it needs no check against the bounds.
const ROOM: usize = 256;
/// Enough darts to fill the lanes. More would not stay in the fastest cache.
const FULL: usize = 96;

/// The bins of suspects and fates, which are the [classes](TargetId::class) of their targets.
const WALLED: usize = 0;
const MOVED: usize = 1;
const AWKWARD: usize = 2;
/// Of a suspect it means a crowded cell, and of a fate that nothing was met.
const UNLISTED: usize = 3;

/// A dart, and a target that its leg may touch.
#[derive(Clone, Copy, Default)]
struct Suspect {
    dart: u8,
    target: TargetId,
}

pub struct Squadron {
    /// The first `count` are in use, and their suspects are lined up.
    darts: Box<[Dart; ROOM]>,
    count: usize,
    /// For each class of target. Walls are apart because the others take several strides to sweep.
    suspects: Bins<Suspect, { ROOM * Lattice::PLACES }>,
    /// The darts whose first target is of each class.
    fates: Bins<u8, ROOM>,
    lines: Lines,
    pub inflow: Inflow,
}

impl Default for Squadron {
    fn default() -> Self {
        let (suspects, fates, lines, inflow) = Default::default();
        Self { darts: Box::new([Dart::IDLE; ROOM]), count: 0, suspects, fates, lines, inflow }
    }
}

impl Squadron {
    /// The most darts that it can take on at once.
    pub const INTAKE: usize = 128;

    /// Takes on a dart for each of the tested `lines` that is `blocked`, which `set_out` fills in.
    #[inline(always)]
    pub fn engage(
        &mut self,
        (lines, blocked): (&mut Lines, u64),
        grid: &Grid,
        mut set_out: impl FnMut(usize, &mut Dart),
    ) {
        let darts = &mut *self.darts;
        set_bits(blocked).for_each(|index| grid.lattice.prefetch_ids(lines, index));
        line_up(
            (lines, blocked),
            (&mut self.count, &mut self.suspects),
            grid,
            #[inline(always)]
            |index, number| set_out(index, &mut darts[number]),
        );
    }

    /// Takes on darts that have reached dynamic bodies, and lets them ricochet.
    pub fn resume(
        &mut self,
        darts: &[&Dart],
        (roster, pusher): (&mut Roster, &mut Pusher),
        sky: &Sky<Battlefield>,
        log: &mut Log,
    ) {
        darts.iter().take(2 * LANES).for_each(|dart| dart.prefetch_hit(roster, pusher, sky));
        self.fates.clear();
        dispatch!(sky.tuning.level, simd => {
            let mut fates = self.fates.fill();
            for (dart, number) in darts.iter().zip(self.count..) {
                self.darts[number] = **dart;
                fates.push(WALLED, number as u8);
            }
            drop(fates);
            self.ricochet(simd, (roster, Some(pusher)), sky, log)
        });
    }

    /// Flies on until it has room for an [`INTAKE`](Self::INTAKE), or with `finish` until every dart
    /// has halted. Those that reach a dynamic body are left in the log.
    #[inline]
    pub fn fly(
        &mut self,
        finish: bool,
        roster: &mut Roster,
        sky: &Sky<Battlefield>,
        log: &mut Log,
    ) {
        while self.count > if finish { 0 } else { FULL } {
            self.sweep(roster, sky);
            self.sort_out(roster, sky, log);
            dispatch!(sky.tuning.level, simd => self.ricochet(simd, (roster, None), sky, log));
        }
    }

    /// Finds the first thing on each dart's leg.
    #[inline(never)]
    fn sweep(&mut self, roster: &Roster, sky: &Sky<Battlefield>) {
        let (darts, targets) = (&mut *self.darts, &sky.scenery.grid.targets);
        let give_up = |dart: &mut Dart| (dart.along, dart.target) = (-1.0, TargetId::AWKWARD);
        let (allowance, inflow) = (sky.tuning.allowance.into(), &mut self.inflow);
        dispatch!(sky.tuning.level, simd => for class in [WALLED, MOVED] {
            for (suspects, count) in self.suspects.octets(class) {
                inflow.sip(roster);
                let members = each_lane!(|lane| &darts[usize::from(suspects[lane].dart)]);
                let paths = Darts::gather(simd, members, sky.tuning).paths();
                let obstacles = each_lane!(|lane| targets.obstacle(suspects[lane].target));
                let dart_of = |lane: usize| usize::from(suspects[lane % LANES].dart);
                inflow.sip(roster);
                let sweeps = (&obstacles, &paths, count);
                let slow = sweep_discs(simd, sweeps, allowance, #[inline(always)] |lane, touch| {
                    let (dart, id) = (&mut darts[dart_of(lane)], suspects[lane].target);
                    if touch.along > dart.along || !roster.meets(dart.row, targets.get(id)) {
                        return;
                    } else if (touch.along >= dart.along) | (touch.depth > 0.0) {
                        return give_up(dart);
                    }
                    (dart.along, dart.normal, dart.target) = (touch.along, touch.normal, id);
                });
                inflow.sip(roster);
                set_bits(slow).for_each(|lane| give_up(&mut darts[dart_of(lane)]));
            }
        });
        for &Suspect { dart, target } in self.suspects.items(AWKWARD) {
            let (dart, part) = (&mut darts[usize::from(dart)], targets.get(target).part);
            if dart
                .bounds(sky.tuning)
                .overlaps(&sky.scenery.bodies.parts.bounds[part as usize].swept)
            {
                give_up(dart);
            }
        }
        for suspect in self.suspects.items(UNLISTED) {
            give_up(&mut darts[usize::from(suspect.dart)]);
        }
        self.suspects.clear();
    }

    /// Sees to every dart but those that ricochet off a wall, which stay among the fates.
    #[inline(never)]
    fn sort_out(&mut self, roster: &mut Roster, sky: &Sky<Battlefield>, log: &mut Log) {
        let (darts, targets, dt) = (&mut *self.darts, &sky.scenery.grid.targets, sky.tuning.dt);
        self.fates.clear();
        let mut fates = self.fates.fill();
        for (number, dart) in darts[..std::mem::take(&mut self.count)].iter().enumerate() {
            fates.push(dart.target.class(), number as u8);
        }
        drop(fates);
        let fates = &mut self.fates;
        for dart in fates.items(UNLISTED).iter().map(|&number| &darts[usize::from(number)]) {
            arrive(roster.get_mut(dart.row), dart.end, dt);
        }
        if roster.has_mines() {
            [WALLED, MOVED].into_iter().for_each(|class| fates.pour(class, AWKWARD));
        }
        for index in 0..fates.items(MOVED).len() {
            let number = fates.items(MOVED)[index];
            let dart = &darts[usize::from(number)];
            match targets.get(dart.target).loose {
                slot if slot != NONE && roster.ricochets(dart.row) => {
                    log.darts.push((slot, dart.entity), *dart)
                }
                _ => fates.fill().push(AWKWARD, number),
            }
        }
        for &number in fates.items(AWKWARD) {
            darts[usize::from(number)].fly_alone(roster, sky, log);
        }
    }

    /// Lets the darts whose fate is [`WALLED`] ricochet, and takes back on those whose next leg has
    /// suspects. Their numbers must rise from `count` or more.
    #[inline(always)]
    fn ricochet<S: Simd>(
        &mut self,
        simd: S,
        (roster, mut pusher): (&mut Roster, Option<&mut Pusher>),
        sky: &Sky<Battlefield>,
        log: &mut Log,
    ) {
        let Self { darts, count, suspects, fates, lines, inflow } = self;
        let (darts, grid, dt) = (&mut **darts, sky.scenery.grid, sky.tuning.dt);
        // The rows of those that have waited are long out of the cache.
        let mut ahead = fates.items(WALLED).get(2 * LANES..).unwrap_or_default().chunks(LANES);
        for group in fates.items(WALLED).chunks(Lines::COUNT) {
            // Spare lanes write to the last dart, which is never in use.
            let mut numbers = [u8::MAX; Lines::COUNT];
            numbers[..group.len()].copy_from_slice(group);
            let (mut left, mut served, mut flying) = ([TargetId::NONE; Lines::COUNT], 0, 0);
            for (octet, first) in (0..group.len()).step_by(LANES).enumerate() {
                let (numbers, used) =
                    (numbers.as_chunks::<LANES>().0[octet % LANES], LANES.min(group.len() - first));
                if used < LANES {
                    darts[ROOM - 1] = darts[usize::from(numbers[0])];
                }
                if let Some(pusher) = &pusher {
                    for &number in ahead.next().unwrap_or_default() {
                        darts[usize::from(number)].prefetch_hit(roster, pusher, sky);
                    }
                }
                let room = log.hits.as_ptr_range().end;
                prefetch(room.wrapping_add(LANES), size_of::<[Hit; LANES]>().div_ceil(64));
                inflow.sip(roster);
                let members = each_lane!(|lane| &darts[usize::from(numbers[lane])]);
                let ricochets = Ricochets::new(
                    simd,
                    (members, (1 << used) - 1),
                    (roster, pusher.as_deref_mut()),
                    sky,
                    log,
                );
                inflow.sip(roster);
                ricochets.report(members, roster, sky, log);
                let targets = each_lane!(|lane| members[lane].target);
                for lane in set_bits(!ricochets.clean & ((1 << used) - 1)) {
                    darts[usize::from(numbers[lane % LANES])].fly_alone(roster, sky, log);
                }
                inflow.sip(roster);
                let (strokes, escapes) = ricochets.set_out(darts, numbers, sky.tuning.allowance);
                let left = &mut left.as_chunks_mut::<LANES>().0[octet % LANES];
                *left = targets;
                set_bits(!escapes & ricochets.clean)
                    .for_each(|lane| left[lane % LANES] = TargetId::NONE);
                served |= grid.lattice.locate((lines, octet), strokes) << first;
                inflow.sip(roster);
                flying |= ricochets.clean << first;
            }
            grid.lattice.test(simd, (lines, group.len()));
            (0..group.len()).for_each(|index| {
                grid.lattice.excuse(simd, (lines, index), left[index % Lines::COUNT].0)
            });
            let blocked = flying & served & lines.blocked(simd);
            let number = |index: usize| usize::from(numbers[index % Lines::COUNT]);
            for dart in set_bits(flying & served & !blocked).map(|index| &darts[number(index)]) {
                arrive(roster.get_mut(dart.row), dart.end, dt);
            }
            set_bits(flying & !served)
                .for_each(|index| darts[number(index)].fly_alone(roster, sky, log));
            line_up((lines, blocked), (count, suspects), grid, |index, place| {
                darts[place] = darts[number(index)];
            });
        }
    }
}

/// Gives each of the `blocked` lines the next number from `count`, has `enlist` make its dart, and lists
/// what it touches.
#[inline(always)]
fn line_up<const N: usize>(
    (lines, blocked): (&mut Lines, u64),
    (count, suspects): (&mut usize, &mut Bins<Suspect, N>),
    grid: &Grid,
    mut enlist: impl FnMut(usize, usize),
) {
    let (first, mut suspects, mut left) = (*count, suspects.fill(), 0);
    let mut list = |index: usize, number: usize| {
        let (id, more) = grid.lattice.take(lines, index);
        grid.targets.prefetch(TargetId(id));
        suspects.push(TargetId(id).class(), Suspect { dart: number as u8, target: TargetId(id) });
        u64::from(more) << index
    };
    for (index, number) in set_bits(blocked).zip(first..) {
        left |= list(index, number);
        enlist(index, number % ROOM);
    }
    while left != 0 {
        for index in set_bits(std::mem::take(&mut left)) {
            left |= list(index, first + (blocked & !(u64::MAX << index)).count_ones() as usize);
        }
    }
    *count = first + blocked.count_ones() as usize;
}
