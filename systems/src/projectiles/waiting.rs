//! Finishes the flights that had to wait, in rounds.
//!
//! All those that wait at one body go to one task, which lets them push it one after another. Each
//! sees what the others did, so a volley cannot add energy.

#![allow(unsafe_code)]

use hecs::{Entity, PreparedQuery};
use limpet2d_collision::prefetch;
use limpet2d_core::{Projectile, Transform};

use super::squadron::Squadron;
use super::strike::Struck;
use super::{Battlefield, Flight, FlightScratch, Log, Pending, Settler, Sky};
use crate::parallel::{Crew, Pages};
use crate::storage::NONE;

/// Flights to a task, on average.
const GRAIN: usize = 96;

#[derive(Default)]
pub struct Queue {
    /// The flights of this round, as the tasks of the last one left them.
    shelves: Vec<Vec<Pending>>,
    /// Those that wait for no body, but may meet other projectiles.
    held: Vec<Flight>,
    /// Each task's, one after another.
    tickets: Vec<Ticket>,
    /// Where each task's tickets end.
    ends: Vec<usize>,
    components: Components,
}

/// Kept, because a view that is made afresh allocates.
#[derive(Default)]
struct Components(PreparedQuery<(&'static mut Transform, &'static mut Projectile)>);

// SAFETY: its pointers are set by `view_mut`, and used only while that borrows it and the world.
unsafe impl Send for Components {}
// SAFETY: nothing can be done through a shared reference to it.
unsafe impl Sync for Components {}

/// A flight in the queue.
#[derive(Clone, Copy, Default)]
struct Ticket {
    /// Of the body that it waits at.
    slot: u32,
    shelf: u32,
    place: u32,
}

impl Ticket {
    fn flight(self, shelves: &[Vec<Pending>]) -> &Pending {
        &shelves[self.shelf as usize][self.place as usize]
    }
}

impl Settler<'_> {
    /// Flies every pending flight to its end.
    pub fn finish_flights(&mut self, crew: &Crew, scratch: &mut FlightScratch) {
        let FlightScratch { grid, volleys, logs, waiting: queue, interceptor } = scratch;
        let (tuning, clock) = (self.tuning, self.clock);

        logs.iter_mut().for_each(|log| queue.held.append(&mut log.held));
        let scenery = &Battlefield { bodies: self.bodies, grid };
        let events = &mut self.report.events;
        interceptor.cut_short(crew, &mut queue.held, &Sky { scenery, tuning, clock }, events);
        let log = logs.push();
        log.waits.resize(queue.held.len(), NONE);
        log.pending.extend(queue.held.drain(..).map(|flight| Pending { flight, strike: None }));

        let mut first_log = 0;
        while queue.collect(logs, first_log) {
            let Queue { shelves, tickets, ends, components, .. } = queue;
            let scenery = &Battlefield { bodies: self.bodies, grid };
            let (sky, view) = (&Sky { scenery, tuning, clock }, components.0.view_mut(self.world));
            let last_log = logs.len();
            let (mut rest, mut start) = (&mut tickets[..], 0);
            let tasks = ends.iter().map(|&end| {
                rest.split_off_mut(..end - std::mem::replace(&mut start, end)).unwrap_or_default()
            });
            crew.each_into(tasks, (logs, volleys), |tickets, volley, log| {
                // SAFETY: an entity has one flight, which one task has and finishes once.
                let components = |entity| unsafe { view.get_unchecked(entity) };
                fly_on((tickets, shelves), &mut volley.squadron, sky, log, components);
            });
            for &(slot, velocity, spin) in logs.iter().skip(last_log).flat_map(|log| &log.pushed) {
                let body = &mut self.bodies.state[slot as usize];
                (body.velocity, body.spin) = (velocity, spin);
            }
            queue.give_back(logs, first_log);
            first_log = last_log;
        }
        queue.give_back(logs, first_log);
    }
}

impl Queue {
    /// Borrows the pending flights of the logs from the `first` on, and deals them to tasks. Says
    /// whether there are any.
    fn collect(&mut self, logs: &mut Pages<Log>, first: usize) -> bool {
        let count: usize = logs.iter().skip(first).map(|log| log.waits.len()).sum();
        let tasks = count.div_ceil(GRAIN);
        let task_of = |slot: u32, place: usize| {
            let key = if slot == NONE { place as u32 / 16 } else { slot };
            ((u64::from(key.wrapping_mul(0x9E37_79B9)) * tasks as u64) >> 32) as usize
        };
        self.ends.clear();
        self.ends.resize(tasks, 0);
        for log in logs.iter().skip(first) {
            log.waits
                .iter()
                .enumerate()
                .for_each(|(place, &slot)| self.ends[task_of(slot, place)] += 1);
        }
        self.ends.iter_mut().fold(0, |start, size| start + std::mem::replace(size, start));
        self.tickets.resize(count, Ticket::default());
        for (log, shelf) in logs.iter_mut().skip(first).zip(0..) {
            for (place, &slot) in log.waits.iter().enumerate() {
                let end = &mut self.ends[task_of(slot, place)];
                self.tickets[*end] = Ticket { slot, shelf, place: place as u32 };
                *end += 1;
            }
            self.shelves.push(std::mem::take(&mut log.pending));
        }
        count > 0
    }

    fn give_back(&mut self, logs: &mut Pages<Log>, first: usize) {
        for (shelf, log) in self.shelves.drain(..).zip(logs.iter_mut().skip(first)) {
            log.pending = shelf;
        }
    }
}

/// Lets flights strike the bodies that they wait at, and flies them until they halt again.
fn fly_on<'a>(
    (tickets, shelves): (&mut [Ticket], &[Vec<Pending>]),
    squadron: &mut Squadron,
    sky: &Sky<Battlefield>,
    log: &mut Log,
    components: impl Fn(Entity) -> Option<(&'a mut Transform, &'a mut Projectile)>,
) {
    let finish = |_, flight: &mut Flight, halt, log: &mut Log| {
        if let Some((transform, projectile)) = components(flight.entity) {
            flight.finish(halt, transform, projectile, sky.tuning.dt, log);
        }
    };
    // Flights, their entities and their components all lie scattered in memory.
    let flights = tickets.iter().map(|ticket| ticket.flight(shelves));
    flights.for_each(|pending| prefetch(pending, size_of::<Pending>().div_ceil(64)));
    tickets.sort_unstable_by_key(|ticket| {
        u128::from(ticket.slot) << 64 | u128::from(ticket.shelf) << 32 | u128::from(ticket.place)
    });
    for Pending { flight, strike } in tickets.iter().map(|ticket| ticket.flight(shelves)) {
        if let Some((part, _, body)) = strike.map(|strike| sky.scenery.bodies.part(strike.part)) {
            prefetch(part, 1);
            prefetch(body, 1);
        }
        if let Some((transform, projectile)) = components(flight.entity) {
            prefetch(transform, 1);
            prefetch(projectile, 2);
        }
    }
    for queue in tickets.chunk_by(|a, b| a.slot == b.slot) {
        let (slot, states) = (queue[0].slot, &sky.scenery.bodies.state);
        let body = states.get(slot as usize);
        let mut struck = body.map(Struck::live);
        for ticket in queue {
            let pending = ticket.flight(shelves);
            let mut flight = pending.flight.clone();
            let halt = match (&pending.strike, &mut struck) {
                (Some(strike), Some(struck)) => flight.strike(strike, struck, sky, log),
                _ => None,
            };
            match halt {
                Some(halt) => finish(0, &mut flight, halt, log),
                None => squadron.enlist(flight, 0),
            }
        }
        if let Some((body, struck)) = body.zip(struck) {
            let (velocity, spin) = (struck.velocity.as_vec2(), struck.spin as f32);
            if (body.velocity, body.spin) != (velocity, spin) {
                log.pushed.push((slot, velocity, spin));
            }
        }
    }
    squadron.fly(sky, log, finish);
}
