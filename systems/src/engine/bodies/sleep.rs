//! Puts still islands to sleep, and wakes them.

use glam::Vec2;
use limpet2d_collision::{Aabb, Found};
use limpet2d_core::BodyKind;

use super::{Bodies, BodyScratch, Role};

use crate::engine::storage::{NONE, occupy};
use crate::engine::tuning::{SLEEP_DELAY, Tuning};

impl Bodies {
    /// Wakes a body and its island, or restarts its wait if it is awake.
    #[inline]
    pub fn wake(&mut self, slot: u32) {
        let body = &mut self.state[slot as usize];
        body.still_time = 0.0;
        if !body.awake && body.kind != BodyKind::Static {
            self.wake_island_of(slot);
        }
    }

    fn wake_island_of(&mut self, slot: u32) {
        let index = self.records[slot as usize].island;
        if index == NONE {
            return self.wake_one(slot);
        }
        let mut island = std::mem::take(&mut self.islands[index as usize]);
        island.drain(..).for_each(|slot| self.wake_one(slot));
        self.islands[index as usize] = island;
        self.woken_islands.push(index);
    }

    fn wake_one(&mut self, slot: u32) {
        let (body, record) = (&mut self.state[slot as usize], &mut self.records[slot as usize]);
        (body.awake, body.still_time, record.island) = (true, 0.0, NONE);
        self.sleepers -= usize::from(body.is_dynamic());
        self.awake.insert(slot);

        for &id in &record.parts {
            self.parts.file(id, true);
            self.parts.refresh(id);
        }
        if !body.is_dynamic() {
            self.risen.push(slot);
        }
    }

    /// Wakes every body, under new settings.
    pub fn retune(&mut self, tuning: &Tuning) {
        for slot in 0..self.state.len() as u32 {
            self.wake(slot);
            self.drop_force(slot, tuning);
        }
        self.parts.commit();
    }

    /// Notes that whatever sleeps against a part must wake, because it has come, gone or moved.
    pub fn disturb_neighbours(&mut self, id: u32, tuning: &Tuning) {
        if self.parts.info[id as usize].role == Role::Solid || self.parts.fields.contains_key(&id) {
            self.disturbed
                .push(self.parts.bounds[id as usize].tight.grown(2.0 * tuning.speculative));
        }
    }

    /// Wakes what was disturbed, and what sleeps against a kinematic body that has woken.
    pub fn wake_disturbed(&mut self, tuning: &Tuning) {
        while let Some(slot) = self.risen.pop() {
            for index in 0..self.records[slot as usize].parts.len() {
                self.disturb_neighbours(self.records[slot as usize].parts[index], tuning);
            }
        }
        self.parts.commit();
        if self.sleepers == 0 {
            self.disturbed.clear();
            self.reseated.clear();
        }
        while let Some(bounds) = self.disturbed.pop() {
            self.sleepers_in(&bounds)
                .into_iter()
                .for_each(|id| self.wake(self.parts.owners[id as usize]));
        }
        let first = self.awake.len();
        while let Some(bounds) = self.reseated.pop() {
            for id in self.sleepers_in(&bounds) {
                let slot = self.parts.owners[id as usize];
                if self.is_sleeping(slot) {
                    self.wake(slot);
                }
            }
        }
        for &slot in &self.awake.members()[first..] {
            self.state[slot as usize].still_time = SLEEP_DELAY;
        }
        self.parts.commit();
    }

    /// The parts of sleeping bodies whose boxes overlap `bounds`, sorted.
    pub fn sleepers_in(&self, bounds: &Aabb) -> Found {
        let (parts, mut found) = (&self.parts, Found::new());
        parts.resting.overlapping(bounds, &mut found);
        found.retain(|id| {
            parts.info[*id as usize].kind == BodyKind::Dynamic
                && parts.bounds[*id as usize].tight.overlaps(bounds)
        });
        found.sort_unstable();
        found
    }

    #[inline]
    pub fn is_sleeping(&self, slot: u32) -> bool {
        let body = &self.state[slot as usize];
        !body.awake & body.is_dynamic()
    }

    /// Whether waking it would change anything.
    #[inline]
    pub fn is_coming_to_rest(&self, slot: u32) -> bool {
        let body = &self.state[slot as usize];
        (body.still_time > 0.0) | !body.awake & (body.kind != BodyKind::Static)
    }

    pub fn is_ready_to_sleep(&self, slot: u32) -> bool {
        let body = &self.state[slot as usize];
        body.awake && body.still_time >= SLEEP_DELAY
    }

    /// Returns the number of the island, under which its contacts are to be parked.
    pub fn put_island_to_sleep(&mut self, bodies: &[u32]) -> u32 {
        let index = self.free_islands.pop();
        let index = index.unwrap_or_else(|| occupy(&mut self.islands, None, Vec::new()));
        self.islands[index as usize].extend(bodies);
        bodies.iter().for_each(|&slot| self.put_to_sleep(slot, index));
        index
    }

    /// Puts to sleep the still bodies that nothing touches, unless something has stirred them since.
    pub fn put_untouched_to_sleep(&mut self, scratch: &BodyScratch) {
        for &slot in &scratch.ready_to_sleep {
            let body = &self.state[slot as usize];
            if body.is_driven()
                || self.is_ready_to_sleep(slot) && !self.mirrors[slot as usize].sticky
            {
                self.put_to_sleep(slot, NONE);
            }
        }
    }

    pub fn put_to_sleep(&mut self, slot: u32, island: u32) {
        let (body, record) = (&mut self.state[slot as usize], &mut self.records[slot as usize]);
        (body.awake, body.velocity, body.spin, record.island) = (false, Vec2::ZERO, 0.0, island);
        body.hold_still();
        self.sleepers += usize::from(body.is_dynamic());
        self.awake.remove(slot);
        self.unwritten.insert(slot);
        self.newly_asleep.push(slot);
        record.parts.iter().for_each(|&id| self.parts.file(id, false));
    }
}
