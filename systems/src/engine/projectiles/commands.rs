//! Acts on what the flights left to be done, in the order of their entities.

use hecs::Entity;
use limpet2d_collision::{Aabb, prefetch};
use limpet2d_core::internal::Internal;

use super::{FlightScratch, Landing, Note, Passage, Passages};
use crate::engine::bodies::{Bodies, Role};
use crate::engine::contacts::Sensors;
use crate::engine::joints::Joints;
use crate::engine::report::Report;
use crate::engine::riders::Riders;
use crate::engine::storage::Table;
use crate::engine::store::Store;
use crate::engine::tuning::Tuning;

/// Everything that flights can change.
pub struct Commands<'a> {
    pub store: &'a mut dyn Store,
    pub bodies: &'a mut Bodies,
    pub joints: &'a Joints,
    pub riders: &'a mut Riders,
    pub sensors: &'a mut Sensors,
    pub passages: &'a mut Table<Passages>,
    pub report: &'a mut Report,
    pub tuning: &'a Tuning,
    pub clock: f64,
}

/// What all the logs hold. Which log holds what depends on how the world is stored, so it is sorted.
#[derive(Default)]
pub(super) struct Gathered {
    woken: Vec<u32>,
    /// Each with its place among them, which keeps one entity's in order.
    notes: Vec<(Note, u32)>,
    landings: Vec<Landing>,
}

impl Commands<'_> {
    /// Projectiles that were inside a part that has gone are now inside any of its body's that is in its place.
    pub fn follow_passages(&mut self) {
        let count = if self.bodies.parts.dirty.retired { self.passages.len() } else { 0 };
        for index in (0..count).rev() {
            let (entity, parts) = (self.passages.entities()[index], &self.bodies.parts);
            let is_there = |passage: &Passage| {
                parts.info.get(passage.part as usize).is_some_and(|part| part.role != Role::Retired)
            };
            if self.passages.values()[index].iter().all(is_there) {
                continue;
            }
            let disc = self.store.get(entity).and_then(|row| {
                let projectile =
                    row.projectile.filter(|projectile| projectile.state().is_passing())?;
                Some((row.transform.position, projectile.radius + self.tuning.allowance))
            });
            let passages = &mut self.passages.values_mut()[index];
            while let Some(place) = passages.iter().position(|passage| !is_there(passage)) {
                let old = passages.remove(place);
                let mut heirs = disc
                    .map(|(center, reach)| parts.overlapping(&Aabb::at(center).grown(reach)))
                    .unwrap_or_default();
                heirs.sort_unstable();
                for id in heirs {
                    let (part, piece, body) = self.bodies.part(id);
                    let new = Passage {
                        entity: part.entity,
                        part: id,
                        sensor: part.role == Role::Sensor,
                    };
                    let is_inside = |(center, reach): (glam::Vec2, f32)| {
                        piece.nearest_at(body.pose, center.as_dvec2()).distance <= reach.into()
                    };
                    if new == (Passage { part: id, ..old })
                        && !passages.contains(&new)
                        && disc.is_some_and(is_inside)
                    {
                        passages.push(new);
                        if new.sensor {
                            self.sensors.count([new.entity, entity], true);
                        }
                    }
                }
                if old.sensor {
                    self.sensors.cross(
                        [old.entity, entity],
                        old.middle(self.bodies),
                        false,
                        &mut self.report.events,
                    );
                }
            }
            if passages.is_empty() {
                self.passages.remove(entity);
            }
        }
    }

    /// Takes the projectiles that the user has removed or replaced out of their sensors, given how many of those
    /// with passages have been `seen`, and the flights' sorted `notes`.
    fn drop_lost_passages(&mut self, seen: usize, notes: &[(Note, u32)]) {
        // Nearly always they were despawned, which is much quicker to tell.
        for thorough in [false, true] {
            let count = if self.passages.len() == seen { 0 } else { self.passages.len() };
            for index in (0..count).rev() {
                let entity = self.passages.entities()[index];
                let own = || {
                    notes[notes.partition_point(|(note, _)| note.entity().id() < entity.id())..]
                        .iter()
                };
                let noted = || {
                    own().take_while(|(note, _)| note.entity() == entity).find_map(|(note, _)| {
                        match note {
                            Note::Passing(.., began_inside) => Some(*began_inside),
                            _ => None,
                        }
                    })
                };
                let mut is_passing = || {
                    self.store
                        .get(entity)
                        .and_then(|row| row.projectile)
                        .is_some_and(|shot| shot.state().is_passing())
                };
                if if thorough {
                    noted().unwrap_or_else(&mut is_passing)
                } else {
                    self.store.contains(entity)
                } {
                    continue;
                }
                for old in
                    self.passages.remove(entity).into_iter().flatten().filter(|old| old.sensor)
                {
                    self.sensors.cross(
                        [old.entity, entity],
                        old.middle(self.bodies),
                        false,
                        &mut self.report.events,
                    );
                }
            }
        }
    }

    /// Acts on the flights' notes, and hands their hits to the events. Appends the shootable mines that
    /// were hit to `shot`.
    pub fn act(&mut self, scratch: &mut FlightScratch, shot: &mut Vec<Entity>) {
        let (logs, Gathered { woken, notes, landings }) =
            (&mut scratch.outputs.logs, &mut scratch.gathered);
        let (mut riders, mut passing) = (0, 0);
        for log in logs.iter_mut() {
            woken.extend_from_slice(&log.pushed);
            let first = notes.len() as u32;
            notes.extend(log.notes.drain(..).zip(first..));
            landings.append(&mut log.landings);
            for &(entity, motion) in &log.carried {
                self.riders
                    .table
                    .get_mut(entity)
                    .into_iter()
                    .for_each(|rider| rider.written = motion);
            }
            (riders, passing) = (riders + log.riders, passing + log.passing);
        }
        woken.sort_unstable();
        notes.sort_unstable_by_key(|(note, place)| (note.entity().id(), *place));
        // Mines come last, since one that is a body stops being something to stick to.
        landings.sort_unstable_by_key(|landing| (landing.hit.is_none(), landing.entity.id()));

        self.drop_lost_passages(passing, notes);
        woken.drain(..).for_each(|slot| self.bodies.wake(slot));
        for (note, _) in notes.extract_if(.., |(note, _)| matches!(note, Note::LetGo(_))) {
            self.note(note, shot);
        }
        if riders != self.riders.table.len() {
            self.drop_replaced_riders();
        }
        for &Landing { entity, arrival, .. } in landings.iter() {
            let (bodies, part) = (&*self.bodies, arrival.part as usize);
            let slot = bodies.parts.owners[part] as usize;
            self.riders.prefetch(entity);
            prefetch(&bodies.parts.riders[part], 1);
            prefetch(&bodies.parts.info[part], 1);
            prefetch(&bodies.state[slot], 2);
            prefetch(&bodies.records[slot], 2);
            prefetch(&bodies.mirrors[slot], 1);
        }
        let last = logs.push();
        last.hits.append(&mut scratch.interceptor.hits);
        landings.drain(..).for_each(|landing| self.stick(&landing, last));
        notes
            .drain(..)
            .map(|(note, _)| note)
            .chain(last.notes.drain(..))
            .for_each(|note| self.note(note, shot));
        logs.iter_mut()
            .for_each(|log| std::mem::swap(self.report.events.hits.push(), &mut log.hits));
    }

    /// Detaches the riders whose stuck component the user has removed or replaced.
    fn drop_replaced_riders(&mut self) {
        for index in (0..self.riders.table.len()).rev() {
            let entity = self.riders.table.entities()[index];
            let claim = self.store.get(entity).and_then(|row| match row.mine {
                Some(mine) => mine.state().grip().map(|grip| (grip.serial, grip.host)),
                None => row.projectile?.state().perch().map(|perch| (perch.serial, perch.host)),
            });
            if claim.and_then(|(serial, host)| self.riders.find(entity, serial, host)).is_none() {
                self.riders.detach(entity, self.bodies, self.tuning);
            }
        }
    }

    fn note(&mut self, note: Note, shot: &mut Vec<Entity>) {
        match note {
            Note::Spent(spent) => {
                self.riders.detach(spent.projectile, self.bodies, self.tuning);
                self.report.events.spent.push(spent);
                self.report.removals.push(spent.projectile);
            }
            Note::LetGo(entity) => drop(self.riders.detach(entity, self.bodies, self.tuning)),
            Note::Refit(entity) => self.refit(entity),
            Note::Crossed { sensor, entity, shape, entered } => {
                self.sensors.cross([sensor, entity], shape, entered, &mut self.report.events)
            }
            Note::Passing(entity, passages, _) if passages.is_empty() => {
                drop(self.passages.remove(entity))
            }
            Note::Passing(entity, passages, _) => _ = self.passages.insert(entity, passages),
            Note::Shot(entity) => {
                let mine = self.store.get(entity).and_then(|row| row.mine);
                shot.extend(mine.filter(|mine| mine.shootable).map(|_| entity));
            }
            Note::Fault(fault) => self.report.faults.push(fault),
        }
    }
}
