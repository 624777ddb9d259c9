//! Darts that have something in their way, flown side by side so that they fill lanes.
//!
//! Each round takes every dart through one leg. What each meets is a toss-up, so they are sorted
//! into lists before anything branches on that.

use fearless_simd::{Simd, dispatch};
use limpet2d_collision::lanes::{LANES, set_bits};
use limpet2d_collision::{Lattice, Lines, each_lane, sweep_discs};

use super::dart::{Dart, Darts, arrive};
use super::pushes::Pusher;
use super::rank::Roster;
use super::ricochet::Ricochets;
use super::targets::TargetId;
use super::{Battlefield, Grid, Log, Sky};
use crate::storage::{NONE, Roll};

/// A dart's number is a byte, so that it needs no check against the bounds.
const ROOM: usize = 256;
/// Enough darts to fill the lanes. More would not stay in the fastest cache.
const FULL: usize = 96;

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
    suspects: [Roll<Suspect, { ROOM * Lattice::PLACES }>; TargetId::CLASSES],
    /// The darts whose first target is of each class.
    fates: [Roll<u8, ROOM>; TargetId::CLASSES],
    lines: Lines,
}

impl Default for Squadron {
    fn default() -> Self {
        let (suspects, fates, lines) = Default::default();
        Self { darts: Box::new([Dart::IDLE; ROOM]), count: 0, suspects, fates, lines }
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
        let (darts, mut count) = (&mut *self.darts, self.count);
        for index in set_bits(blocked) {
            grid.lattice.prefetch_ids(lines, index);
            set_out(index, &mut darts[count % ROOM]);
            count += 1;
        }
        line_up(
            (lines, blocked),
            std::mem::replace(&mut self.count, count),
            grid,
            &mut self.suspects,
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
        self.fates[0].clear();
        for (&&dart, number) in darts.iter().zip(self.count..) {
            self.darts[number] = dart;
            self.fates[0].push(number as u8);
        }
        dispatch!(sky.tuning.level, simd => self.ricochet(simd, (roster, Some(pusher)), sky, log));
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
        let (plain, awkward) = self.suspects.split_at_mut(TargetId::PLAIN_CLASSES);
        let allowance = sky.tuning.allowance.into();
        dispatch!(sky.tuning.level, simd => for roll in plain {
            for (suspects, count) in roll.octets() {
                let members = each_lane!(|lane| &darts[usize::from(suspects[lane].dart)]);
                let paths = Darts::gather(simd, members, sky.tuning).paths();
                let obstacles = each_lane!(|lane| targets.obstacle(suspects[lane].target));
                let dart_of = |lane: usize| usize::from(suspects[lane % LANES].dart);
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
                set_bits(slow).for_each(|lane| give_up(&mut darts[dart_of(lane)]));
            }
        });
        let [odd, crowded] = awkward else { return };
        for &Suspect { dart, target } in odd.items() {
            let (dart, part) = (&mut darts[usize::from(dart)], targets.get(target).part);
            if dart
                .bounds(sky.tuning)
                .overlaps(&sky.scenery.bodies.parts.bounds[part as usize].swept)
            {
                give_up(dart);
            }
        }
        crowded.items().iter().for_each(|suspect| give_up(&mut darts[usize::from(suspect.dart)]));
        self.suspects.iter_mut().for_each(Roll::clear);
    }

    /// Sees to every dart but those that ricochet off a wall, which stay on the first list of fates.
    #[inline(never)]
    fn sort_out(&mut self, roster: &mut Roster, sky: &Sky<Battlefield>, log: &mut Log) {
        let (darts, targets, dt) = (&mut *self.darts, &sky.scenery.grid.targets, sky.tuning.dt);
        self.fates.iter_mut().for_each(Roll::clear);
        for (number, dart) in darts[..std::mem::take(&mut self.count)].iter().enumerate() {
            self.fates[dart.target.class()].push(number as u8);
        }
        let [walled, moved, awkward, clear] = &mut self.fates;
        for dart in clear.items().iter().map(|&number| &darts[usize::from(number)]) {
            arrive(roster.get_mut(dart.row), dart.end, dt);
        }
        if !roster.mines.is_empty() {
            walled.items().iter().chain(moved.items()).for_each(|&number| awkward.push(number));
            [&mut *walled, moved].into_iter().for_each(Roll::clear);
        }
        for numbers in [walled.items(), moved.items()] {
            for &number in numbers {
                let dart = &mut darts[usize::from(number)];
                dart.entity = roster.entities.get(dart.row as usize);
            }
        }
        for &number in moved.items() {
            let dart = &darts[usize::from(number)];
            match targets.get(dart.target).loose {
                slot if slot != NONE && roster.ricochets(dart.row) => {
                    log.darts.push(slot, *dart).row += roster.first
                }
                _ => awkward.push(number),
            }
        }
        awkward
            .items()
            .iter()
            .for_each(|&number| darts[usize::from(number)].fly_alone(roster, sky, log));
    }

    /// Lets the darts on the first list of fates ricochet, and takes back on those whose next leg has
    /// suspects. Their numbers must rise from `count` or more.
    #[inline(always)]
    fn ricochet<S: Simd>(
        &mut self,
        simd: S,
        (roster, mut pusher): (&mut Roster, Option<&mut Pusher>),
        sky: &Sky<Battlefield>,
        log: &mut Log,
    ) {
        let Self { darts, count, suspects, fates: [roll, ..], lines } = self;
        let (darts, grid, dt) = (&mut **darts, sky.scenery.grid, sky.tuning.dt);
        for group in roll.items().chunks(Lines::COUNT) {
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
                let members = each_lane!(|lane| &darts[usize::from(numbers[lane])]);
                let ricochets = Ricochets::new(
                    simd,
                    (members, (1 << used) - 1),
                    (roster, pusher.as_deref_mut()),
                    sky,
                    log,
                );
                ricochets.report(members, roster, sky, log);
                let targets = each_lane!(|lane| members[lane].target);
                for lane in set_bits(!ricochets.clean & ((1 << used) - 1)) {
                    darts[usize::from(numbers[lane % LANES])].fly_alone(roster, sky, log);
                }
                let (strokes, escapes) = ricochets.set_out(darts, numbers, sky.tuning.allowance);
                let left = &mut left.as_chunks_mut::<LANES>().0[octet % LANES];
                *left = targets;
                set_bits(!escapes & ricochets.clean)
                    .for_each(|lane| left[lane % LANES] = TargetId::NONE);
                served |= grid.lattice.locate((lines, octet), strokes) << first;
                flying |= ricochets.clean << first;
            }
            grid.lattice.test(simd, (lines, group.len()));
            (0..group.len()).for_each(|index| {
                grid.lattice.excuse(simd, (lines, index), left[index % Lines::COUNT].0)
            });
            let (blocked, first) = (flying & served & lines.blocked(simd), *count);
            let number = |index: usize| usize::from(numbers[index % Lines::COUNT]);
            for dart in set_bits(flying & served & !blocked).map(|index| &darts[number(index)]) {
                arrive(roster.get_mut(dart.row), dart.end, dt);
            }
            set_bits(flying & !served)
                .for_each(|index| darts[number(index)].fly_alone(roster, sky, log));
            for index in set_bits(blocked) {
                darts[*count % ROOM] = darts[number(index)];
                *count += 1;
            }
            line_up((lines, blocked), first, grid, suspects);
        }
    }
}

/// Lists what each of the `blocked` lines touches. Their darts are numbered from `first` on.
#[inline(always)]
fn line_up<const N: usize>(
    (lines, blocked): (&mut Lines, u64),
    first: usize,
    grid: &Grid,
    suspects: &mut [Roll<Suspect, N>; TargetId::CLASSES],
) {
    let mut left = blocked;
    while left != 0 {
        for index in set_bits(std::mem::take(&mut left)) {
            let (id, more) = grid.lattice.take(lines, index);
            let dart = (first as u32 + (blocked & !(u64::MAX << index)).count_ones()) as u8;
            grid.targets.prefetch(TargetId(id));
            suspects[TargetId(id).class()].push(Suspect { dart, target: TargetId(id) });
            left |= u64::from(more) << index;
        }
    }
}
