//! Turns touches between parts into one beginning and one end for each pair of entities.

use glam::Vec2;
use hecs::Entity;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{ContactScratch, Contacts, SavedContact};
use crate::engine::bodies::Bodies;
use crate::engine::events::{ContactEvent, Events, ShapePoint};
use crate::exec::Executor;

/// A count for each unordered pair of entities.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PairCounts(FxHashMap<(Entity, Entity), u32>);

/// A touch that was made and resolved within a step, with no contact.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub entities: [Entity; 2],
    pub point: Vec2,
    /// From the first entity towards the second.
    pub normal: Vec2,
    pub impulse: f32,
    pub shapes: [ShapePoint; 2],
}

impl PairCounts {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, a: Entity, b: Entity) -> bool {
        self.0.contains_key(&(a.min(b), a.max(b)))
    }

    /// Counts one more, and says whether it is the first.
    pub fn add(&mut self, a: Entity, b: Entity) -> bool {
        let count = self.0.entry((a.min(b), a.max(b))).or_default();
        *count += 1;
        *count == 1
    }

    /// Counts one fewer, and says whether it was the last.
    pub fn subtract(&mut self, a: Entity, b: Entity) -> bool {
        let std::collections::hash_map::Entry::Occupied(mut entry) =
            self.0.entry((a.min(b), a.max(b)))
        else {
            return false;
        };
        *entry.get_mut() -= 1;
        *entry.get() == 0 && entry.remove() == 0
    }
}

impl Contacts {
    /// Beginnings are counted first, so that sliding from one part to the next is no event.
    pub fn report_touches(
        &mut self,
        exec: &Executor,
        (impacts, began): (&[Touch], impl Iterator<Item = u32>),
        bodies: &Bodies,
        events: &mut Events,
        scratch: &mut ContactScratch,
    ) {
        let ContactScratch { findings, changed, .. } = scratch;
        changed.clear();
        changed.extend(began);
        let (beginnings, first) = (changed.len(), events.contacts.len());
        events.contacts.extend(impacts.iter().map(
            |&Touch { entities: [a, b], point, normal, impulse, shapes: [shape_a, shape_b] }| {
                ContactEvent { shape_a, shape_b, began: true, a, b, point, normal, impulse }
            },
        ));
        findings.iter().for_each(|found| changed.extend_from_slice(&found.parted));

        let (a, point, [shape_a, shape_b]) = (Entity::DANGLING, Vec2::ZERO, Default::default());
        let blank = ContactEvent {
            began: false,
            a,
            b: a,
            point,
            normal: point,
            impulse: 0.0,
            shape_a,
            shape_b,
        };
        events.contacts.resize(first + impacts.len() + changed.len(), blank);
        exec.chunks(&mut events.contacts[first + impacts.len()..], 64, |start, events| {
            for (event, place) in events.iter_mut().zip(start..) {
                let (contact, began) = (&self.list[changed[place] as usize], place < beginnings);
                let [a, b] = contact.parts.map(|id| bodies.parts.info[id as usize].entity);
                let (point, normal) = contact.place(bodies);
                let impulse = if began { contact.impulse } else { 0.0 };
                let [shape_a, shape_b] = contact.shapes(bodies);
                *event = ContactEvent { began, a, b, point, normal, impulse, shape_a, shape_b };
            }
        });
        events.contacts.extend(self.lapsed.drain(..).map(
            |SavedContact {
                 entities: [a, b], points, normal, shapes: [shape_a, shape_b], ..
             }| ContactEvent {
                shape_a,
                shape_b,
                a,
                b,
                point: points[0].midpoint(points[1]),
                normal,
                ..blank
            },
        ));
        self.lapsed.extend(impacts.iter().map(
            |&Touch { entities, point, normal, impulse, shapes }| {
                let (points, forces) = ([point; 2], [0.0; 2]);
                SavedContact {
                    entities,
                    points,
                    normal,
                    forces,
                    friction: 0.0,
                    touching: true,
                    shapes,
                    impulse,
                }
            },
        ));

        self.touches.0.reserve(beginnings);
        let is_repeat = |&mut ContactEvent { began, a, b, .. }: &mut ContactEvent| {
            !if began { self.touches.add(a, b) } else { self.touches.subtract(a, b) }
        };
        events.contacts.extract_if(first.., is_repeat).for_each(drop);
    }
}
