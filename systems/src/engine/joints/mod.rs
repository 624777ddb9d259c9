//! Joints: keeps one for each component, and offers them to the solver.

mod link;

use std::sync::OnceLock;

use hecs::Entity;
use limpet2d_core::Joint;
use limpet2d_core::exact::Exact;
use limpet2d_core::exhaustive::JointKind;
pub use link::{DriveSettings, Link};
use serde::{Deserialize, Serialize};

use crate::engine::bodies::Bodies;
use crate::engine::contacts::{Contacts, PairCounts};
use crate::engine::edge::EdgeList;
use crate::engine::riders::{Mount, Riders};
use crate::engine::storage::Table;
use crate::engine::tuning::Tuning;
use crate::exec::{Executor, Pages};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Joints {
    pub table: Table<Link>,
    /// The components of those that are on no rider again, side by side, which is quicker to compare with.
    pub copies: Table<Joint>,
    /// The slot of each body of each rigid joint, with that joint's index, sorted. Made when it is needed.
    #[serde(skip)]
    by_body: OnceLock<Vec<(u32, u32)>>,
}

impl Link {
    /// Whether `joint` is as it was last read, and its bodies are where it left them.
    #[inline]
    pub fn is_current(&self, joint: &Joint, bodies: &Bodies, riders: &Riders) -> bool {
        let moved = &bodies.parts.dirty.moved;
        self.detail.joint.same(joint)
            && (moved.len() == 0 || !self.mounts.iter().any(|mount| moved.contains(mount.slot)))
            && (!self.on_rider
                || [joint.a, joint.b].map(|anchor| Mount::resolve(anchor, bodies, riders))
                    == self.mounts.map(Some))
    }
}

impl Joints {
    /// Takes in a valid joint that is new or has changed.
    pub fn set(
        &mut self,
        entity: Entity,
        (joint, mounts): (&mut Joint, [Mount; 2]),
        bodies: &mut Bodies,
        contacts: &mut Contacts,
    ) -> &mut Link {
        let mut link = Link::new(joint, mounts, bodies);
        // A joint that is only retuned, as a motor often is, keeps its place and its load.
        let form = |link: &Link| {
            let Joint { kind, a, b, collide, .. } = link.detail.joint;
            (
                kind,
                a.entity,
                b.entity,
                collide,
                link.is_pin,
                link.locks(),
                link.mounts.map(|mount| mount.slot),
            )
        };
        match self.table.get(entity) {
            Some(old) if form(old) == form(&link) => link.inherit(old),
            _ => {
                self.remove(entity, bodies, contacts);
                self.by_body.take();
                if let Some((a, b)) = muted_pair(joint) {
                    contacts.newly_muted |= contacts.muted.add(a, b);
                }
            }
        }
        mounts.iter().for_each(|mount| bodies.wake(mount.slot));
        if link.on_rider {
            self.copies.remove(entity);
        } else {
            self.copies.insert(entity, joint.clone());
        }
        self.table.insert(entity, link)
    }

    pub fn remove(&mut self, entity: Entity, bodies: &mut Bodies, contacts: &mut Contacts) {
        let Some(link) = self.table.remove(entity) else { return };
        self.copies.remove(entity);
        self.by_body.take();
        let unmuted =
            muted_pair(&link.detail.joint).is_some_and(|(a, b)| contacts.muted.subtract(a, b));
        for Mount { slot, .. } in link.mounts {
            bodies.wake(slot);
            if unmuted && bodies.state[slot as usize].is_dynamic() {
                bodies.records[slot as usize].parts.iter().for_each(|&id| bodies.parts.refresh(id));
            }
        }
    }

    fn list_by_body(&self) -> Vec<(u32, u32)> {
        let rigid = (0..).zip(self.table.values()).filter(|(_, link)| {
            link.kind() != JointKind::Drag && link.mounts[0].slot != link.mounts[1].slot
        });
        let mut list: Vec<_> =
            rigid.flat_map(|(id, link)| link.mounts.map(|mount| (mount.slot, id))).collect();
        list.sort_unstable();
        list
    }

    /// The joints that pass on a blow to the body in `slot`, each with its index.
    pub fn on(&self, slot: u32) -> impl Iterator<Item = (u32, &Link)> {
        let links = self.table.values();
        let list = self.by_body.get_or_init(|| self.list_by_body());
        let own = list[list.partition_point(|entry| entry.0 < slot)..].iter();
        let own = own.take_while(move |entry| entry.0 == slot);
        own.map(|&(_, id)| (id, &links[id as usize])).filter(|(_, link)| !link.broken)
    }

    /// Measures the joints that have an awake body, and lists their edges.
    pub fn offer(
        &mut self,
        exec: &Executor,
        bodies: &Bodies,
        tuning: &Tuning,
        offers: &mut Pages<EdgeList>,
    ) {
        exec.chunks_into((self.table.values_mut(), 256), offers, |start, links, offers| {
            for (link, id) in links.iter_mut().zip(start as u32..) {
                let slots = link.mounts.map(|mount| mount.slot);
                let [a, b] = slots.map(|slot| &bodies.state[slot as usize]);
                if (a.awake | b.awake) & (a.is_dynamic() | b.is_dynamic()) & (slots[0] != slots[1])
                {
                    offers.edges.push(link.measure(id, (a, b), tuning));
                    if !(a.awake & b.awake) {
                        offers
                            .woken
                            .extend(slots.into_iter().filter(|&slot| bodies.is_sleeping(slot)));
                    }
                }
            }
        });
    }

    /// Panics unless each joint is on its bodies, and the muted pairs are theirs.
    pub fn validate(&self, bodies: &Bodies, contacts: &Contacts) {
        self.table.validate();
        self.copies.validate();
        assert!(self.by_body.get().is_none_or(|list| *list == self.list_by_body()));
        assert!(self.copies.iter().all(|(entity, copy)| {
            self.table
                .get(entity)
                .is_some_and(|link| !link.on_rider && link.detail.joint.same(copy))
        }));
        let mut muted = PairCounts::default();
        for link in self.table.values() {
            let joint = &link.detail.joint;
            muted_pair(joint).into_iter().for_each(|(a, b)| _ = muted.add(a, b));
            for (mount, anchor) in link.mounts.iter().zip([joint.a, joint.b]) {
                assert!(
                    link.on_rider
                        || !mount.is_indirect(anchor, bodies)
                        || bodies.parts.dirty.moved.contains(mount.slot)
                );
            }
        }
        assert_eq!(muted, contacts.muted);
    }
}

fn muted_pair(joint: &Joint) -> Option<(Entity, Entity)> {
    joint.a.entity.zip(joint.b.entity).filter(|_| !joint.collide)
}
