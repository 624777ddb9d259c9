//! Lists the contacts of one body, between steps.

use std::sync::OnceLock;

use hecs::Entity;

use super::{Contact, Contacts};
use crate::engine::bodies::Bodies;
use crate::engine::events::BodyContact;
use crate::engine::storage::NONE;

/// An entity, an island or `NONE`, and a place among that island's contacts or the awake ones.
type Entry = (Entity, u32, u32);

/// Each touch under both of its entities, sorted. It is made when it is first asked for, and the
/// sleepers' half lasts until an island wakes or sleeps.
#[derive(Debug, Default)]
pub struct Index {
    awake: OnceLock<Vec<Entry>>,
    parked: OnceLock<Vec<Entry>>,
}

/// A snapshot does without it.
impl Clone for Index {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Index {
    pub fn forget(&mut self, parked_too: bool) {
        self.awake.take();
        if parked_too {
            self.parked.take();
        }
    }
}

impl Contacts {
    /// The touches of `entity` that have begun and not ended, by the other entity and the two shapes.
    pub fn of(&self, entity: Entity, bodies: &Bodies) -> Vec<BodyContact> {
        let entities =
            |contact: &Contact| contact.parts.map(|id| bodies.parts.info[id as usize].entity);
        let sorted = |touches: &mut dyn Iterator<Item = ([Entity; 2], u32, u32)>| {
            let entries = touches
                .flat_map(|(pair, island, place)| pair.map(|entity| (entity, island, place)));
            let mut entries: Vec<Entry> = entries.collect();
            entries.sort_unstable();
            entries
        };
        let awake = self.index.awake.get_or_init(|| {
            let touching = self.active().filter(|(_, contact)| contact.touching);
            let lapsed = self.lapsed.iter().zip(self.pairs.len() as u32..);
            let lapsed = lapsed.map(|(saved, place)| (saved.entities, NONE, place));
            sorted(
                &mut touching
                    .map(|(place, contact)| (entities(contact), NONE, place))
                    .chain(lapsed),
            )
        });
        let parked = self.index.parked.get_or_init(|| {
            sorted(&mut self.parked.iter().zip(0..).flat_map(|(contacts, island)| {
                let touching = contacts.iter().zip(0..).filter(|(contact, _)| contact.touching);
                touching.map(move |(contact, place)| (entities(contact), island, place))
            }))
        });

        let own = [parked, awake].into_iter().flat_map(|entries| {
            let first = entries.partition_point(|entry| entry.0 < entity);
            entries[first..].iter().take_while(|entry| entry.0 == entity)
        });
        let mut found = Vec::<BodyContact>::new();
        for &(_, island, place) in own {
            let list = self
                .parked
                .get(island as usize)
                .map_or(&self.list[..self.pairs.len()], Vec::as_slice);
            let (pair, (point, normal), impulse, shapes) = match list.get(place as usize) {
                Some(contact) => (
                    entities(contact),
                    contact.place(bodies),
                    contact.impulse,
                    contact.shapes(bodies),
                ),
                None => {
                    let saved = &self.lapsed[place as usize - list.len()];
                    // It stands for an impact only if no contact goes on from that.
                    if found.iter().any(|known| saved.entities.contains(&known.other)) {
                        continue;
                    }
                    (saved.entities, (saved.points[0], saved.normal), saved.impulse, saved.shapes)
                }
            };
            let side = usize::from(pair[1] == entity);
            let (other, normal) = (pair[1 - side], if side == 1 { normal } else { -normal });
            found.push(BodyContact {
                other,
                point,
                normal,
                impulse,
                shape: shapes[side],
                other_shape: shapes[1 - side],
            });
        }
        found
            .sort_by_key(|contact| (contact.other, contact.shape.index, contact.other_shape.index));
        found
    }
}
