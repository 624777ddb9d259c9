//! Checks explosives, and runs mines' timers.

use hecs::Entity;
use limpet2d_core::{Crater, Explosive, MinePhase, MineState, MineTimer};

use super::Exchange;
use crate::engine::report::blame;

impl Exchange<'_> {
    pub(super) fn read_ordnance(&mut self) {
        let (faults, dt) = (&mut self.step.report.faults, self.step.tuning.dt);
        for (entity, explosive) in self.world.query_mut::<(Entity, &Explosive)>() {
            faults.extend(blame(entity, "Explosive", explosive.validate()).err());
        }
        for (entity, crater) in self.world.query_mut::<(Entity, &Crater)>() {
            faults.extend(blame(entity, "Crater", crater.validate()).err());
        }
        for (entity, timer, mine) in self.world.query_mut::<(Entity, &mut MineTimer, &MineState)>()
        {
            if let Err(fault) = blame(entity, "MineTimer", timer.validate()) {
                faults.push(fault);
            } else if self.step.mechanics.mines
                && !(timer.waits_to_stick && mine.phase() == MinePhase::Flying)
            {
                // The slack absorbs the rounding of the count.
                self.step.scratch.mines.due.extend((timer.seconds <= dt * 1.01).then_some(entity));
                timer.seconds = (timer.seconds - dt).max(0.0);
            }
        }
    }
}
