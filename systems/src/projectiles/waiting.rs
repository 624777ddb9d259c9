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

/// Flights to a task, unless one body has more.
const GRAIN: usize = 96;

#[derive(Default)]
pub struct Queue {
    /// The flights of this round, as the tasks of the last one left them.
    shelves: Vec<Vec<Pending>>,
    /// Those that wait for no body, but may meet other projectiles.
    held: Vec<Flight>,
    tickets: Vec<Ticket>,
    /// Where each task's tickets start, and where the last one's end.
    borders: Vec<usize>,
    components: Components,
}

/// Kept, because a view that is made afresh allocates.
#[derive(Default)]
struct Components(PreparedQuery<(&'static mut Transform, &'static mut Projectile)>);

// SAFETY: its pointers are set by `view_mut`, and used only while that borrows it and the world.
unsafe impl Send for Components {}
// SAFETY: nothing can be done through a shared reference to it.
unsafe impl Sync for Components {}

/// From the highest bits down: the slot of the body that a flight waits at, its shelf, its place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ticket(u128);

impl Ticket {
    fn new(slot: u32, shelf: usize, place: usize) -> Self {
        Self(u128::from(slot) << 64 | (shelf as u128) << 32 | place as u128)
    }

    fn slot(self) -> u32 {
        (self.0 >> 64) as u32
    }

    fn flight(self, shelves: &[Vec<Pending>]) -> &Pending {
        &shelves[(self.0 >> 32) as u32 as usize][self.0 as u32 as usize]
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
            let Queue { shelves, tickets, borders, components, .. } = queue;
            let scenery = &Battlefield { bodies: self.bodies, grid };
            let (sky, view) = (&Sky { scenery, tuning, clock }, components.0.view_mut(self.world));
            let last_log = logs.len();
            let tasks = borders.windows(2).map(|ends| &tickets[ends[0]..ends[1]]);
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
        self.tickets.clear();
        for (shelf, log) in logs.iter_mut().skip(first).enumerate() {
            let places = log.waits.iter().enumerate();
            self.tickets.extend(places.map(|(place, &slot)| Ticket::new(slot, shelf, place)));
            self.shelves.push(std::mem::take(&mut log.pending));
        }
        self.tickets.sort_unstable();
        self.borders.clear();
        let mut border = 0;
        while border < self.tickets.len() {
            self.borders.push(border);
            border = self.tickets.len().min(border + GRAIN);
            let slot = self.tickets[border - 1].slot();
            let rest = self.tickets[border..].iter();
            border += rest.take_while(|ticket| slot != NONE && ticket.slot() == slot).count();
        }
        self.borders.push(border);
        border > 0
    }

    fn give_back(&mut self, logs: &mut Pages<Log>, first: usize) {
        for (shelf, log) in self.shelves.drain(..).zip(logs.iter_mut().skip(first)) {
            log.pending = shelf;
        }
    }
}

/// Lets flights strike the bodies that they wait at, and flies them until they halt again.
fn fly_on<'a>(
    (tickets, shelves): (&[Ticket], &[Vec<Pending>]),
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
    flights.clone().for_each(|pending| prefetch(pending, size_of::<Pending>().div_ceil(64)));
    for Pending { flight, strike } in flights {
        if let Some((part, _, body)) = strike.map(|strike| sky.scenery.bodies.part(strike.part)) {
            prefetch(part, 1);
            prefetch(body, 1);
        }
        if let Some((transform, projectile)) = components(flight.entity) {
            prefetch(transform, 1);
            prefetch(projectile, 2);
        }
    }
    for queue in tickets.chunk_by(|a, b| a.slot() == b.slot()) {
        let (slot, states) = (queue[0].slot(), &sky.scenery.bodies.state);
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
