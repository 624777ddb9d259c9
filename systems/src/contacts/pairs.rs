//! The broad phase: finds new pairs for the parts whose padded boxes have changed.

use glam::Vec2;
use limpet2d_collision::{Found, Manifold, Pairing};
use limpet2d_core::BodyKind;

use super::{Contact, ContactScratch, Contacts, Terms};
use crate::bodies::{Bodies, Part, Role};
use crate::parallel::Crew;

fn can_pair(a: &Part, b: &Part) -> bool {
    let (dynamic, fixed) = (BodyKind::Dynamic, BodyKind::Static);
    (a.body != b.body) & a.filter.meets(b.filter)
        && match (a.role, b.role) {
            (Role::Solid, Role::Solid) => a.kind == dynamic || b.kind == dynamic,
            (Role::Sensor, Role::Solid | Role::Sticky) => {
                !b.casing && (a.kind, b.kind) != (fixed, fixed)
            }
            (Role::Solid | Role::Sticky, Role::Sensor) => can_pair(b, a),
            _ => false,
        }
}

fn sorted([a, b]: [u32; 2]) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

impl Contacts {
    pub fn find_pairs(&mut self, crew: &Crew, bodies: &mut Bodies, scratch: &mut ContactScratch) {
        self.list.append(&mut bodies.woken_contacts);
        self.list_pairs_of_fresh_parts(crew, bodies, scratch);

        let (parts, existing) = (&bodies.parts, &scratch.existing);
        let moved = parts.moved.members();
        crew.ranges_into((moved.len(), 64), &mut scratch.pairs, |range, pairs| {
            let mut found = Found::new();
            for &id in &moved[range] {
                let (part, bounds) = (&parts.info[id as usize], &parts.bounds[id as usize]);
                parts.moving.overlapping(&bounds.padded, &mut found);
                parts.resting.overlapping(&bounds.padded, &mut found);
                let (first, fresh) = (pairs.len(), parts.fresh.contains(id));
                if parts.fresh.len() == 0 {
                    // Most are known, and which is a toss-up, so they are dropped without a branch.
                    let mut kept = 0;
                    for index in 0..found.len() {
                        found[kept] = found[index];
                        kept += usize::from(!bounds.paired.overlaps(&parts.bounds[found[kept] as usize].paired));
                    }
                    found.truncate(kept);
                }
                for &other in &found {
                    // If both have moved, the lower one finds the pair.
                    if (other <= id) & parts.moved.contains(other) {
                        continue;
                    }
                    let known = match fresh || parts.fresh.contains(other) {
                        true => existing.contains(&sorted([id, other])),
                        false => bounds.paired.overlaps(&parts.bounds[other as usize].paired),
                    };
                    if !known && can_pair(part, &parts.info[other as usize]) {
                        pairs.push([id, other]);
                    }
                }
                found.clear();
                pairs[first..].sort_unstable_by_key(|pair| pair[1]);
            }
        });

        self.list.reserve(scratch.pairs.iter().map(Vec::len).sum());
        for pair in scratch.pairs.drain() {
            let [a, b] = pair.map(|id| &bodies.parts.info[id as usize]);
            if a.role == Role::Sensor || b.role == Role::Sensor {
                self.sensors.add_pair(
                    if a.role == Role::Sensor { pair } else { [pair[1], pair[0]] },
                    bodies,
                );
            } else if !self.is_muted(bodies, a.body, b.body) {
                self.list.push(Contact::new(pair, bodies));
            }
        }
        let parts = &mut bodies.parts;
        for &id in parts.moved.members() {
            let bounds = &mut parts.bounds[id as usize];
            bounds.paired = bounds.padded;
        }
        parts.moved.clear();
        parts.fresh.clear();
    }

    fn list_pairs_of_fresh_parts(
        &self,
        crew: &Crew,
        bodies: &Bodies,
        scratch: &mut ContactScratch,
    ) {
        let fresh = &bodies.parts.fresh;
        scratch.existing.clear();
        if fresh.len() == 0 {
            return;
        }
        let is_fresh = |pair: &[u32; 2]| fresh.contains(pair[0]) || fresh.contains(pair[1]);
        crew.ranges_into((self.list.len(), 2048), &mut scratch.pairs, |range, pairs| {
            let standing = self.list[range].iter().filter(|contact| !contact.ended);
            pairs.extend(standing.map(|contact| contact.parts).filter(is_fresh));
        });
        let sensed = self.sensors.pairs().filter(is_fresh);
        scratch.existing.extend(scratch.pairs.drain().chain(sensed).map(sorted));
    }
}

impl Contact {
    fn new(mut parts: [u32; 2], bodies: &Bodies) -> Self {
        if bodies.part(parts[0]).2.reach < bodies.part(parts[1]).2.reach {
            parts.reverse();
        }
        let [a, b] = parts.map(|id| &bodies.parts.info[id as usize]);
        let (restitution, one_way) = (a.restitution.max(b.restitution), a.one_way != Vec2::ZERO || b.one_way != Vec2::ZERO);
        let [first, second] = parts.map(|id| &bodies.parts.pieces[id as usize]);
        Self { pairing: if one_way || restitution > 0.0 { Pairing::General } else { Pairing::of(first, second) },
 parts, bodies: [a.body, b.body],
            flat: false,
            stance: [Vec2::ZERO; 3],
            seen_position: Vec2::ZERO,
            seen_rotation: Vec2::X,
            restitution,
            active: false,
            loaded: false,
            touching: false,
            ended: false,
            one_way,
            seamed: a.seamed || b.seamed,
            impulse: 0.0,
            terms: Terms {
                friction: [a.root_friction * b.root_friction, 0.0, 0.0, 0.0],
                ..Terms::default()
            },
            manifold: Manifold::default(),
            far_points: [Vec2::ZERO; 2],
        }
    }
}
