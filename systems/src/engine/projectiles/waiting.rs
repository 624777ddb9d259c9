//! Finishes the flights that had to wait at a dynamic body, in rounds.
//!
//! All those that wait at one body go to one task, which lets them push it one after another. Each
//! sees what the others did, so a volley cannot add energy.
#![allow(unsafe_code)]

use super::pushes::Pusher;
use super::rank::{Columns, Roster};
use super::{Airfield, Battlefield, FlightScratch, Pending, Settler, Sky};
use crate::exec::Crew;

impl Settler<'_> {
    /// Flies every waiting flight to its end, and gives the bodies their pushes.
    ///
    /// # Safety
    /// The logs must hold only what one pass over the store's rows has left in them.
    pub unsafe fn finish_flights(&mut self, crew: &Crew, scratch: &mut FlightScratch) {
        let FlightScratch {
            grid,
            airfield: Airfield { volleys, logs },
            darts,
            pending,
            pushes,
            held,
            interceptor,
            ..
        } = scratch;
        let scenery = &Battlefield { bodies: self.bodies, grid };
        let sky = &Sky { scenery, tuning: self.tuning, clock: self.clock };

        logs.iter_mut().for_each(|log| held.append(&mut log.held));
        held.sort_unstable_by_key(|flight| flight.entity);
        interceptor.cut_short(crew, held, sky, &mut self.report.events);
        let log = logs.push();
        for (flight, number) in held.drain(..).zip(0..) {
            log.pending.push((number, flight.entity), Pending { flight, strike: None });
        }

        let shared = pushes.share(self.bodies);
        self.store.lend(&mut |ranks| {
            let columns = &Columns::of_all(ranks)[..];
            // SAFETY: a row has one flight, and all that wait at one body are in one task.
            let claim = || unsafe { (Roster::shared(columns), Pusher::new(shared)) };
            darts.rounds(
                crew,
                (logs, |log| &mut log.darts),
                volleys,
                |(darts, last), volley, log| {
                    let (roster, pusher) = &mut claim();
                    volley.squadron.resume(darts, (roster, pusher), sky, log);
                    volley.squadron.fly(last, roster, sky, log);
                },
            );
            pending.rounds(
                crew,
                (logs, |log| &mut log.pending),
                volleys,
                |(flights, _), _, log| {
                    let (roster, pusher) = &mut claim();
                    flights.iter().for_each(|pending| roster.prefetch(pending.flight.row));
                    for Pending { flight, strike } in flights {
                        let (components, mut flight) = (roster.get_mut(flight.row), flight.clone());
                        let halt = strike.and_then(|strike| flight.push(&strike, pusher, sky, log));
                        flight.conclude(halt, components, sky, log);
                    }
                },
            );
        });
        // SAFETY: only the pushers above have written those lists.
        unsafe { pushes.apply(crew, logs, self.bodies) };
    }
}
