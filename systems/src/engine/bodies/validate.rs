//! Checks that the bodies' arrays agree with each other.

use limpet2d_collision::{Found, Label, Sieve};
use limpet2d_core::BodyKind;

use super::{Bodies, Parts, Role};
use crate::engine::storage::NONE;

impl Bodies {
    /// Panics unless they are as they should be between steps.
    pub fn validate(&self) {
        let (mut count, mut sleepers, mut parts) = (0, 0, 0);
        for (slot, (body, record)) in (0..).zip(self.state.iter().zip(&self.records)) {
            let mirror = &self.mirrors[slot as usize];
            assert_eq!(body.awake, self.awake.contains(slot));
            let Some(entity) = mirror.entity else {
                assert!(!body.awake && record.parts.is_empty());
                continue;
            };
            assert_eq!((self.slot(entity), body.kind), (Some(slot), mirror.kind));
            assert!(body.kind == BodyKind::Static || body.transform() == mirror.transform);
            assert!(
                record.island == NONE
                    || self.is_sleeping(slot)
                        && self.islands[record.island as usize].contains(&slot)
            );
            let shapes = mirror.shapes.as_ref().map_or(0, |shapes| shapes.len() as u32);
            for (&id, place) in record.parts.iter().zip(0..) {
                assert!(self.parts.patches.get(&id).is_none_or(|patch| place <= patch.1));
                let (part, shape) = (&self.parts.info[id as usize], self.parts.shapes[id as usize]);
                assert_eq!(
                    (part.body, self.parts.owners[id as usize], part.kind),
                    (slot, slot, body.kind)
                );
                assert!(if part.casing {
                    shape == NONE
                } else {
                    shape < shapes && part.entity == entity
                });
                let piece = &self.parts.pieces[id as usize];
                let reach = piece.surface_reach_from(body.local_center);
                assert!(
                    !body.is_dynamic() || reach <= 1.001 * body.reach,
                    "part {id} reaches {reach}, past {}",
                    body.reach
                );
                assert!(part.role != Role::Retired && self.parts.active.contains(id) == body.awake);
            }
            (count, parts) = (count + 1, parts + record.parts.len());
            sleepers += usize::from(self.is_sleeping(slot));
        }
        assert_eq!((count, count, sleepers), (self.count, self.slot_of.count(), self.sleepers));
        assert_eq!(1 + count + self.free.len(), self.state.len());
        for (members, island) in self.islands.iter().zip(0..) {
            assert!(members.iter().all(|&slot| self.records[slot as usize].island == island));
            assert_eq!(
                members.is_empty(),
                self.free_islands.contains(&island) || self.woken_islands.contains(&island)
            );
        }
        self.parts.validate(parts);
    }
}

impl Parts {
    fn validate(&self, in_use: usize) {
        let sensors = self.info.iter().filter(|part| part.role == Role::Sensor);
        assert_eq!(sensors.count(), self.sensors as usize);
        let tractive =
            self.info.iter().filter(|part| part.role != Role::Retired && part.has_traction());
        assert_eq!(tractive.count(), self.tractive as usize);
        assert_eq!(
            self.slabs.iter().filter(|slab| slab.is_narrow()).count(),
            self.slanted as usize
        );
        assert!(self.fields.keys().all(|&id| self.info[id as usize].role == Role::Sensor));
        assert!(self.patches.keys().all(|&id| self.info[id as usize].role != Role::Retired));
        assert_eq!(in_use + self.retired.len() + self.free.len(), self.info.len());
        assert_eq!(
            (self.moving.len(), self.resting.len()),
            (self.active.len(), in_use - self.active.len())
        );
        for (id, (part, bounds)) in (0..).zip(self.info.iter().zip(&self.bounds)) {
            if part.role != Role::Retired {
                let mut found = Found::new();
                let tree = if self.active.contains(id) { &self.moving } else { &self.resting };
                let Label { layers, kinds, .. } = part.label();
                let sieve = Sieve { mask: (layers != 0).then_some(layers), kinds, not_of: None };
                tree.matching(&bounds.tight, sieve, &mut found);
                assert_eq!(part.overcrowded, self.overcrowded.contains(id));
                assert!(
                    found.contains(&id) && bounds.padded.contains(&bounds.tight),
                    "part {id} is astray"
                );
            }
        }
    }
}
