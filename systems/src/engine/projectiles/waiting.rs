//! Finishes the flights that had to wait at a dynamic body, in rounds.
//!
//! All those that wait at one body go to one task, which lets them push it one after another. Each
//! sees what the others did, so a volley cannot add energy. Jointed bodies all count as one.
#![allow(unsafe_code)]

use super::SimpleFlight;
use super::pushes::Pusher;
use super::queue::Waiting;
use super::rows::{Columns, RowView};
use super::{CollisionWorld, Commands, FlightContext, FlightScratch, Outputs, Pending};
use crate::engine::fields::Fields;
use crate::exec::Executor;
use hecs::Entity;

impl Waiting for SimpleFlight {
    #[inline(always)]
    fn entity(&self) -> Entity {
        self.entity
    }
}

impl Waiting for Pending {
    fn entity(&self) -> Entity {
        self.flight.entity
    }
}

impl Commands<'_> {
    /// Flies every waiting flight to its end, and gives the bodies their pushes.
    ///
    /// # Safety
    /// The logs must hold only what one pass over the store's rows has left in them.
    pub unsafe fn finish_flights(
        &mut self,
        exec: &Executor,
        fields: &Fields,
        scratch: &mut FlightScratch,
    ) {
        let FlightScratch {
            grid,
            outputs: Outputs { workspaces, logs },
            simples,
            pending,
            pushes,
            held,
            interceptor,
            ..
        } = scratch;
        let scenery = &CollisionWorld {
            bodies: self.bodies,
            joints: self.joints,
            passages: self.passages,
            grid,
            fields,
        };
        let context = &FlightContext { scenery, tuning: self.tuning, clock: self.clock };

        logs.iter_mut().for_each(|log| held.append(&mut log.held));
        held.sort_unstable_by_key(|flight| flight.entity);
        interceptor.cut_short(exec, held, context, &mut self.report.events);
        let log = logs.push();
        for (flight, number) in held.drain(..).zip(0..) {
            log.pending.push(number, Pending { flight, strike: None });
        }

        let shared = pushes.share(self.bodies);
        self.store.lend(&mut |chunks| {
            let columns = &Columns::of_all(chunks)[..];
            // SAFETY: a row has one flight, and all that wait at one body, or any jointed one, are in one task.
            let claim = || unsafe { (RowView::shared(columns), Pusher::new(shared)) };
            simples.rounds(
                exec,
                (logs, |log| &mut log.simples),
                workspaces,
                |(simples, last), workspace, log| {
                    let (view, pusher) = &mut claim();
                    workspace.batch.resume(simples, (view, pusher), context, log);
                    workspace.batch.fly(last, view, context, log);
                },
            );
            pending.rounds(
                exec,
                (logs, |log| &mut log.pending),
                workspaces,
                |(flights, _), _, log| {
                    let (view, pusher) = &mut claim();
                    flights.iter().for_each(|pending| view.prefetch(pending.flight.row));
                    for Pending { flight, strike } in flights {
                        let (components, mut flight) = (view.get_mut(flight.row), flight.clone());
                        let halt =
                            strike.and_then(|strike| flight.push(&strike, pusher, context, log));
                        flight.conclude(halt, components, context, log);
                    }
                },
            );
        });
        // SAFETY: only the pushers above have written those lists.
        unsafe { pushes.apply(exec, logs, self.bodies) };
    }
}
