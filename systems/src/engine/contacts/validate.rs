//! Checks that the pairs, the contacts and their counts agree.

use rustc_hash::FxHashSet;

use super::{Contacts, PairCounts};
use crate::engine::bodies::{Bodies, Role};

impl Contacts {
    /// Panics unless they are as they should be between steps.
    pub fn validate(&self, bodies: &Bodies) {
        let (parts, mut seen) = (&bodies.parts, FxHashSet::default());
        let parked = self.parked.iter().flatten().map(|contact| contact.parts);
        for [a, b] in
            self.pairs.iter().map(|pair| pair.parts).chain(parked).chain(self.sensors.pairs())
        {
            assert!(seen.insert([a.min(b), a.max(b)]), "parts {a} and {b} are paired twice");
            for id in [a, b] {
                assert!(
                    parts.info[id as usize].role != Role::Retired || parts.retired.contains(&id)
                );
            }
        }
        for (pair, contact) in self.pairs.iter().zip(&self.list) {
            assert!(!pair.ended && (pair.made || !pair.live));
            assert!(
                !pair.made
                    || contact.parts == pair.parts
                        && (pair.live || !contact.active && !contact.touching)
            );
        }
        for (contacts, island) in self.parked.iter().zip(0..) {
            assert!(contacts.is_empty() || !bodies.free_islands.contains(&island));
        }
        let mut touches = PairCounts::default();
        for save in self.saved(bodies).filter(|save| save.touching) {
            touches.add(save.entities[0], save.entities[1]);
        }
        assert_eq!(touches, self.touches);
    }
}
