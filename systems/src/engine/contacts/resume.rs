//! Lets a new contact take over from a lost one: after a shape is edited, or the state is rebuilt.
//!
//! It goes on with the same forces, reports nothing, and a one-way shape stays solid to it.

use glam::Vec2;
use hecs::Entity;
use limpet2d_collision::{Aabb, collide};
use serde::{Deserialize, Serialize};

use super::{Contact, ContactScratch, Contacts};
use crate::engine::bodies::{Bodies, Role};
use crate::engine::events::ShapePoint;
use crate::engine::tuning::Tuning;

/// A contact in the world's terms, with no word of parts.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SavedContact {
    pub entities: [Entity; 2],
    pub points: [Vec2; 2],
    /// From the first entity towards the second.
    pub normal: Vec2,
    /// Newtons along the normal at each point, and of friction.
    pub forces: [f32; 2],
    pub friction: f32,
    pub touching: bool,
    pub shapes: [ShapePoint; 2],
    /// Along the normal in the last step, in N·s.
    pub impulse: f32,
}

impl Contact {
    /// With the lower entity first.
    fn save(&self, bodies: &Bodies) -> SavedContact {
        let pose = bodies.state[self.bodies[0] as usize].pose;
        let [a, b] = self.parts.map(|id| bodies.parts.info[id as usize].entity);
        let normal = pose.rotation.rotate(self.manifold.normal);
        let (load, [on_a, on_b]) = (f32::from(u8::from(self.loaded)), self.shapes(bodies));
        SavedContact {
            entities: [a.min(b), a.max(b)],
            points: self.manifold.points.map(|point| pose.apply(point)),
            normal: if a < b { normal } else { -normal },
            forces: self.terms.points.map(|point| point[3] * load),
            friction: self.terms.friction[1] * load,
            touching: self.touching,
            shapes: if a < b { [on_a, on_b] } else { [on_b, on_a] },
            impulse: self.impulse,
        }
    }

    /// Takes over from the nearest of the `lost`, which are sorted, if one is like it.
    fn resume(
        &mut self,
        lost: &mut [SavedContact],
        bodies: &Bodies,
        tuning: &Tuning,
    ) -> Option<()> {
        let [(_, first, a), (_, second, b)] = self.parts.map(|id| bodies.part(id));
        let relative = a.pose.relative(b.pose);
        let manifold = Some(collide(first, second, relative, tuning.speculative))
            .filter(|manifold| manifold.count > 0)?;
        self.adopt(&manifold, relative, 0.0, tuning);
        let new = self.save(bodies);
        let is_like = |old: &&mut SavedContact| {
            let bounds = Aabb::between(old.points[0], old.points[1]);
            let bounds = bounds.grown(2.0 * tuning.speculative + bounds.rounding());
            old.normal.dot(new.normal) > 0.9
                && self
                    .parts
                    .iter()
                    .all(|&id| bodies.parts.bounds[id as usize].tight.overlaps(&bounds))
        };
        let distance = |old: &SavedContact| {
            old.points[0]
                .midpoint(old.points[1])
                .distance_squared(new.points[0].midpoint(new.points[1]))
        };
        let first = lost.partition_point(|old| old.entities < new.entities);
        let same_pair = lost[first..].iter_mut().take_while(|old| old.entities == new.entities);
        let old = same_pair.filter(is_like).min_by(|a, b| distance(a).total_cmp(&distance(b)))?;

        // Only the first heir gets the forces.
        for (point, force) in old.points.into_iter().zip(std::mem::take(&mut old.forces)) {
            let second = manifold.count == 2
                && point.distance(new.points[1]) < point.distance(new.points[0]);
            self.terms.points[usize::from(second)][3] += force;
            self.loaded |= force > 0.0;
        }
        (self.terms.friction[1], self.impulse) =
            (std::mem::take(&mut old.friction), std::mem::take(&mut old.impulse));
        self.terms.frame[..2].copy_from_slice(&a.pose.rotation.rotate(manifold.normal).to_array());
        // Not `flat`, so that the next step collides it afresh, and judges a one-way side again.
        (self.active, self.touching, self.flat) = (true, old.touching, false);
        Some(())
    }
}

impl Contacts {
    /// Every contact that the solver had when it last saw its bodies.
    pub fn saved(&self, bodies: &Bodies) -> impl Iterator<Item = SavedContact> {
        let live = self.pairs.iter().zip(&self.list).filter(|(pair, _)| pair.live);
        let contacts = live.map(|(_, contact)| contact).chain(self.parked.iter().flatten());
        contacts.map(|contact| contact.save(bodies)).chain(self.lapsed.iter().copied())
    }

    /// Has the pairs that are found next take over from the contacts of a state that is being rebuilt.
    pub fn expect(
        &mut self,
        saved: impl Iterator<Item = SavedContact>,
        scratch: &mut ContactScratch,
    ) {
        scratch.saved.extend(saved);
        for save in scratch.saved.iter().filter(|save| save.touching) {
            self.touches.add(save.entities[0], save.entities[1]);
            self.lapsed.push(SavedContact { forces: [0.0; 2], friction: 0.0, ..*save });
        }
    }

    /// The contacts that are active, each with its index.
    pub fn active(&self) -> impl Iterator<Item = (u32, &Contact)> {
        (0..)
            .zip(&self.list)
            .zip(&self.pairs)
            .filter(|(_, pair)| pair.live)
            .map(|(contact, _)| contact)
    }

    /// Offers the contacts of retired parts to the pairs from the `first` on, which are new.
    pub(super) fn hand_over(
        &mut self,
        first: usize,
        bodies: &Bodies,
        tuning: &Tuning,
        scratch: &mut ContactScratch,
    ) {
        let (lost, parts) = (&mut scratch.saved, &bodies.parts);
        if first < self.pairs.len() && !parts.retired.is_empty() && parts.fresh.len() > 0 {
            let is_retired = |id: &u32| parts.info[*id as usize].role == Role::Retired;
            let orphans = self.pairs[..first]
                .iter()
                .zip(&self.list)
                .filter(|(pair, _)| pair.live && pair.parts.iter().any(is_retired));
            lost.extend(orphans.map(|(_, contact)| contact.save(bodies)));
        }
        if lost.is_empty() {
            return;
        }
        lost.sort_by_key(|save| save.entities);
        for (pair, place) in self.pairs.iter_mut().zip(&mut self.list).skip(first) {
            let [a, b] = pair.parts.map(|id| parts.info[id as usize].entity);
            if lost.binary_search_by_key(&[a.min(b), a.max(b)], |save| save.entities).is_err() {
                continue;
            }
            let mut contact = Contact::new(pair.parts, bodies);
            if contact.resume(lost, bodies, tuning).is_some() {
                (pair.parts, pair.made, pair.live, *place) = (contact.parts, true, true, contact);
                if contact.touching {
                    self.touches.add(a, b);
                }
            }
        }
        lost.clear();
    }
}
