//! Finishes the flights that had to wait at a dynamic body, in rounds.
//!
//! All those that wait at one body go to one task, which lets them push it one after another. Each
//! sees what the others did, so a volley cannot add energy.

#![allow(unsafe_code)]

use hecs::{Archetype, PreparedQuery};
use limpet2d_collision::prefetch;
use limpet2d_core::{Projectile, Transform};

use super::pushes::Pusher;
use super::queue::Queue;
use super::rank::Roster;
use super::{Airfield, Battlefield, Flight, FlightScratch, Pending, Settler, Sky};
use crate::exec::{Crew, Shared};

/// The flights that are no darts.
#[derive(Default)]
pub struct Stragglers {
    queue: Queue<Pending>,
    /// Those that wait for no body, but may meet other projectiles.
    held: Vec<Flight>,
    components: Components,
}

/// Kept, because a view that is made afresh allocates.
#[derive(Default)]
struct Components(PreparedQuery<(&'static mut Transform, &'static mut Projectile)>);

// SAFETY: its pointers are set by `view_mut`, and used only while that borrows it and the world.
unsafe impl Send for Components {}
// SAFETY: nothing can be done through a shared reference to it.
unsafe impl Sync for Components {}

impl Airfield {
    /// Flies on the darts that wait in the logs from the `first` on, which are all of `archetype`.
    pub(super) fn finish_darts(
        &mut self,
        crew: &Crew,
        (archetype, first): (&Archetype, usize),
        sky: &Sky<Battlefield>,
    ) {
        let (Some(mut transforms), Some(mut projectiles)) =
            (archetype.get::<&mut Transform>(), archetype.get::<&mut Projectile>())
        else {
            return;
        };
        let columns = (Shared::new(&mut transforms), Shared::new(&mut projectiles));
        let (Self { volleys, logs, darts, pushes }, bodies) = (self, sky.scenery.bodies);
        let pushes = pushes.share(bodies);
        darts.rounds(
            crew,
            (logs, first, |log| &mut log.darts),
            volleys,
            |(darts, last), volley, log| {
                // SAFETY: a row has one dart, and all that wait at one body are in one task.
                let (roster, pusher) =
                    unsafe { (&mut Roster::shared(columns), &mut Pusher::new(pushes)) };
                volley.squadron.resume(darts, (roster, pusher), sky, log);
                volley.squadron.fly(last, roster, sky, log);
            },
        );
    }
}

impl Settler<'_> {
    /// Flies every pending flight to its end, and gives the bodies their pushes.
    pub fn finish_flights(&mut self, crew: &Crew, scratch: &mut FlightScratch) {
        let FlightScratch { grid, airfield, stragglers, interceptor } = scratch;
        let (Airfield { volleys, logs, pushes, .. }, Stragglers { queue, held, components }) =
            (airfield, stragglers);
        let scenery = &Battlefield { bodies: self.bodies, grid };
        let sky = &Sky { scenery, tuning: self.tuning, clock: self.clock };

        logs.iter_mut().for_each(|log| held.append(&mut log.held));
        interceptor.cut_short(crew, held, sky, &mut self.report.events);
        let log = logs.push();
        for (flight, number) in held.drain(..).zip(0..) {
            log.pending.push(number, Pending { flight, strike: None });
        }

        let (view, shared) = (components.0.view_mut(self.world), pushes.share(self.bodies));
        queue.rounds(crew, (logs, 0, |log| &mut log.pending), volleys, |(flights, _), _, log| {
            // SAFETY: an entity has one flight, which one task has and finishes once.
            let components = |flight: &Flight| unsafe { view.get_unchecked(flight.entity) };
            for (transform, projectile) in
                flights.iter().filter_map(|pending| components(&pending.flight))
            {
                prefetch(transform, 1);
                prefetch(projectile, 2);
            }
            // SAFETY: all that wait at one body are in one task.
            let pusher = &mut unsafe { Pusher::new(shared) };
            for Pending { flight, strike } in flights {
                let mut flight = flight.clone();
                let halt = strike.and_then(|strike| flight.push(&strike, pusher, sky, log));
                if let Some(components) = components(&flight) {
                    flight.conclude(halt, components, sky, log);
                }
            }
        });
        pushes.apply(crew, logs, self.bodies);
    }
}
