//! Simple flights that have something in their way, flown side by side so that they fill lanes.
//!
//! Each round takes every simple flight through one leg. What each meets is a toss-up, so they are sorted
//! into lists before anything branches on that.

use fearless_simd::{Simd, dispatch, prelude::*, u32x8};
use limpet2d_collision::lanes::{LANES, set_bits};
use limpet2d_collision::{CellGrid, Lines, each_lane, prefetch, sweep_discs};

use super::prefetcher::RowPrefetcher;
use super::pushes::Pusher;
use super::ricochet::Ricochets;
use super::rows::RowView;
use super::simple::{SimpleFlight, WideFlights, arrive};
use super::targets::TargetId;
use super::{CollisionWorld, FlightContext, Grid, Log};
use crate::engine::events::Hit;
use crate::engine::storage::{Bins, NONE};

/// A simple flight's number is a byte, so that it needs no check against the bounds.
const ROOM: usize = 256;
/// Enough simple flights to fill the lanes. More would not stay in the fastest cache.
const FULL: usize = 96;

/// The bins of candidates and outcomes, which are the [classes](TargetId::class) of their targets.
const WALLED: usize = 0;
const MOVED: usize = 1;
const GENERAL: usize = 2;
/// Of a candidate it means a crowded cell, and of an outcome that nothing was met.
const UNLISTED: usize = 3;

/// A simple flight, and a target that its leg may touch.
#[derive(Clone, Copy, Default)]
struct Candidate {
    simple: u8,
    target: TargetId,
}

pub struct WideBatch {
    /// The first `count` are in use, and their candidates are lined up.
    simples: Box<[SimpleFlight; ROOM]>,
    count: usize,
    /// For each class of target. Walls are apart because the others take several strides to sweep.
    candidates: Bins<Candidate, { ROOM * CellGrid::PLACES }>,
    /// The simple flights whose first target is of each class.
    outcomes: Bins<u8, ROOM>,
    lines: Lines,
    pub prefetcher: RowPrefetcher,
}

impl Default for WideBatch {
    fn default() -> Self {
        let (candidates, outcomes, lines, prefetcher) = Default::default();
        Self {
            simples: Box::new([SimpleFlight::IDLE; ROOM]),
            count: 0,
            candidates,
            outcomes,
            lines,
            prefetcher,
        }
    }
}

impl WideBatch {
    /// The most simple flights that it can take on at once.
    pub const INTAKE: usize = 128;

    /// Takes on a simple flight for each of the tested `lines` that is `blocked`, which `set_out` fills in.
    #[inline(always)]
    pub fn engage(
        &mut self,
        (lines, blocked): (&mut Lines, u64),
        grid: &Grid,
        mut set_out: impl FnMut(usize, &mut SimpleFlight),
    ) {
        let simples = &mut *self.simples;
        set_bits(blocked).for_each(|index| grid.cell_grid.prefetch_ids(lines, index));
        line_up(
            (lines, blocked),
            (&mut self.count, &mut self.candidates),
            grid,
            #[inline(always)]
            |index, number| set_out(index, &mut simples[number]),
        );
    }

    /// Takes on simple flights that have reached dynamic bodies, and lets them ricochet.
    pub fn resume(
        &mut self,
        simples: &[&SimpleFlight],
        (view, pusher): (&mut RowView, &mut Pusher),
        context: &FlightContext<CollisionWorld>,
        log: &mut Log,
    ) {
        simples
            .iter()
            .take(2 * LANES)
            .for_each(|simple| simple.prefetch_hit(view, pusher, context));
        self.outcomes.clear();
        dispatch!(context.tuning.level, simd => {
            let mut outcomes = self.outcomes.fill();
            for (simple, number) in simples.iter().zip(self.count..) {
                self.simples[number] = **simple;
                outcomes.push(WALLED, number as u8);
            }
            drop(outcomes);
            self.ricochet(simd, (view, Some(pusher)), context, log)
        });
    }

    /// Flies on until it has room for an [`INTAKE`](Self::INTAKE), or with `finish` until every simple flight
    /// has halted. Those that reach a dynamic body are left in the log.
    #[inline]
    pub fn fly(
        &mut self,
        finish: bool,
        view: &mut RowView,
        context: &FlightContext<CollisionWorld>,
        log: &mut Log,
    ) {
        while self.count > if finish { 0 } else { FULL } {
            self.sweep(view, context);
            self.sort_out(view, context, log);
            dispatch!(context.tuning.level, simd => self.ricochet(simd, (view, None), context, log));
        }
    }

    /// Finds the first thing on each simple flight's leg.
    #[inline(never)]
    fn sweep(&mut self, view: &RowView, context: &FlightContext<CollisionWorld>) {
        let (simples, targets) = (&mut *self.simples, &context.scenery.grid.targets);
        let give_up =
            |simple: &mut SimpleFlight| (simple.along, simple.target) = (-1.0, TargetId::GENERAL);
        let (allowance, prefetcher) = (context.tuning.allowance.into(), &mut self.prefetcher);
        dispatch!(context.tuning.level, simd => for class in [WALLED, MOVED] {
            for (candidates, count) in self.candidates.octets(class) {
                prefetcher.load_some(view);
                let members = each_lane!(|lane| &simples[usize::from(candidates[lane].simple)]);
                let paths = WideFlights::gather(simd, members, context).paths();
                let obstacles = each_lane!(|lane| targets.obstacle(candidates[lane].target));
                let number_of = |lane: usize| usize::from(candidates[lane % LANES].simple);
                prefetcher.load_some(view);
                let sweeps = (&obstacles, &paths, count);
                let slow = sweep_discs(simd, sweeps, allowance, #[inline(always)] |lane, touch| {
                    let (simple, id) = (&mut simples[number_of(lane)], candidates[lane].target);
                    if touch.along > simple.along || !view.meets(simple.row, targets.get(id)) {
                        return;
                    } else if (touch.along >= simple.along) | (touch.depth > 0.0) {
                        return give_up(simple);
                    }
                    (simple.along, simple.normal, simple.target) = (touch.along, touch.normal, id);
                });
                prefetcher.load_some(view);
                set_bits(slow).for_each(|lane| give_up(&mut simples[number_of(lane)]));
            }
        });
        for &Candidate { simple, target } in self.candidates.items(GENERAL) {
            let (simple, part) = (&mut simples[usize::from(simple)], targets.get(target).part);
            if simple
                .bounds(context.tuning)
                .overlaps(&context.scenery.bodies.parts.bounds[part as usize].swept)
            {
                give_up(simple);
            }
        }
        for candidate in self.candidates.items(UNLISTED) {
            give_up(&mut simples[usize::from(candidate.simple)]);
        }
        self.candidates.clear();
    }

    /// Sees to every simple flight but those that ricochet off a wall, which stay among the outcomes.
    #[inline(never)]
    fn sort_out(
        &mut self,
        view: &mut RowView,
        context: &FlightContext<CollisionWorld>,
        log: &mut Log,
    ) {
        let (simples, targets, dt) =
            (&mut *self.simples, &context.scenery.grid.targets, context.tuning.dt);
        self.outcomes.clear();
        let mut outcomes = self.outcomes.fill();
        for (number, simple) in simples[..std::mem::take(&mut self.count)].iter().enumerate() {
            outcomes.push(simple.target.class(), number as u8);
        }
        drop(outcomes);
        let outcomes = &mut self.outcomes;
        for simple in outcomes.items(UNLISTED).iter().map(|&number| &simples[usize::from(number)]) {
            arrive(view.get_mut(simple.row), simple.end, dt);
        }
        if view.has_mines() {
            [WALLED, MOVED].into_iter().for_each(|class| outcomes.pour(class, GENERAL));
        }
        for index in 0..outcomes.items(MOVED).len() {
            let number = outcomes.items(MOVED)[index];
            let simple = &simples[usize::from(number)];
            match targets.get(simple.target).loose {
                slot if slot != NONE
                    && view.ricochets(simple.row)
                    && !context.scenery.is_jointed(slot) =>
                {
                    log.simples.push(slot, *simple)
                }
                _ => outcomes.fill().push(GENERAL, number),
            }
        }
        for &number in outcomes.items(GENERAL) {
            simples[usize::from(number)].fly_alone(view, context, log);
        }
    }

    /// Lets the simple flights whose outcome is [`WALLED`] ricochet, and takes back on those whose next leg has
    /// candidates. Their numbers must rise from `count` or more.
    #[inline(always)]
    fn ricochet<S: Simd>(
        &mut self,
        simd: S,
        (view, mut pusher): (&mut RowView, Option<&mut Pusher>),
        context: &FlightContext<CollisionWorld>,
        log: &mut Log,
    ) {
        let Self { simples, count, candidates, outcomes, lines, prefetcher } = self;
        let (simples, grid, dt) = (&mut **simples, context.scenery.grid, context.tuning.dt);
        // The rows of those that have waited are long out of the cache.
        let mut ahead = outcomes.items(WALLED).get(2 * LANES..).unwrap_or_default().chunks(LANES);
        for group in outcomes.items(WALLED).chunks(Lines::COUNT) {
            // Spare lanes write to the last simple flight, which is never in use.
            let mut numbers = [u8::MAX; Lines::COUNT];
            numbers[..group.len()].copy_from_slice(group);
            let (mut left, mut served, mut flying) = ([TargetId::NONE; Lines::COUNT], 0, 0);
            for (octet, first) in (0..group.len()).step_by(LANES).enumerate() {
                let (numbers, used) =
                    (numbers.as_chunks::<LANES>().0[octet % LANES], LANES.min(group.len() - first));
                if used < LANES {
                    simples[ROOM - 1] = simples[usize::from(numbers[0])];
                }
                if let Some(pusher) = &pusher {
                    for &number in ahead.next().unwrap_or_default() {
                        simples[usize::from(number)].prefetch_hit(view, pusher, context);
                    }
                }
                let room = log.hits.as_ptr_range().end;
                prefetch(room.wrapping_add(LANES), size_of::<[Hit; LANES]>().div_ceil(64));
                prefetcher.load_some(view);
                let members = each_lane!(|lane| &simples[usize::from(numbers[lane])]);
                let ricochets = Ricochets::new(
                    simd,
                    (members, (1 << used) - 1),
                    (view, pusher.as_deref_mut()),
                    context,
                    log,
                );
                prefetcher.load_some(view);
                ricochets.report(members, view, context, log);
                let targets = each_lane!(|lane| members[lane].target);
                let sets = if grid.zones.is_empty() {
                    None
                } else {
                    Some(u32x8::load_array(simd, each_lane!(|lane| members[lane].zones)))
                };
                for lane in set_bits(!ricochets.clean & ((1 << used) - 1)) {
                    simples[usize::from(numbers[lane % LANES])].fly_alone(view, context, log);
                }
                prefetcher.load_some(view);
                let (segments, escapes) =
                    ricochets.set_out(simples, numbers, context.tuning.allowance);
                let left = &mut left.as_chunks_mut::<LANES>().0[octet % LANES];
                *left = targets;
                set_bits(!escapes & ricochets.clean)
                    .for_each(|lane| left[lane % LANES] = TargetId::NONE);
                let admitted =
                    if let Some(sets) = sets { grid.zones.admit(segments, sets) } else { u64::MAX };
                served |= (grid.cell_grid.locate((lines, octet), segments) & admitted) << first;
                prefetcher.load_some(view);
                flying |= ricochets.clean << first;
            }
            grid.cell_grid.test(simd, (lines, group.len()));
            (0..group.len()).for_each(|index| {
                grid.cell_grid.excuse(simd, (lines, index), left[index % Lines::COUNT].0)
            });
            let blocked = flying & served & lines.blocked(simd);
            let number = |index: usize| usize::from(numbers[index % Lines::COUNT]);
            for simple in set_bits(flying & served & !blocked).map(|index| &simples[number(index)])
            {
                arrive(view.get_mut(simple.row), simple.end, dt);
            }
            set_bits(flying & !served)
                .for_each(|index| simples[number(index)].fly_alone(view, context, log));
            line_up((lines, blocked), (count, candidates), grid, |index, place| {
                simples[place] = simples[number(index)];
            });
        }
    }
}

/// Gives each of the `blocked` lines the next number from `count`, has `enlist` make its simple flight, and lists
/// what it touches.
#[inline(always)]
fn line_up<const N: usize>(
    (lines, blocked): (&mut Lines, u64),
    (count, candidates): (&mut usize, &mut Bins<Candidate, N>),
    grid: &Grid,
    mut enlist: impl FnMut(usize, usize),
) {
    let (first, mut candidates, mut left) = (*count, candidates.fill(), 0);
    let mut list = |index: usize, number: usize| {
        let (id, more) = grid.cell_grid.take(lines, index);
        grid.targets.prefetch(TargetId(id));
        candidates
            .push(TargetId(id).class(), Candidate { simple: number as u8, target: TargetId(id) });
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
