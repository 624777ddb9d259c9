//! Joints: reads the components, offers them to the solver, and writes their forces back.

mod link;

use hecs::{Entity, World};
use limpet2d_core::Joint;
use limpet2d_core::internal::Internal;
pub use link::{DriveSettings, Link};
use serde::{Deserialize, Serialize};

use crate::engine::bodies::{Bodies, Census};
use crate::engine::contacts::Contacts;
use crate::engine::events::BreakCause;
use crate::engine::faults::blame;
use crate::engine::riders::{Mount, Riders, Unmounted};
use crate::engine::schedule::Report;
use crate::engine::solver::Edge;
use crate::engine::storage::Table;
use crate::exec::{Crew, Page, Pages};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Joints {
    pub table: Table<Link>,
    /// `Parts::upheavals` when the joints last checked their bodies.
    upheavals: u64,
}

/// The edges of some joints or ropes, and the sleepers that they tie to a moving body.
#[derive(Debug, Default)]
pub struct Ties {
    pub edges: Vec<Edge>,
    pub woken: Vec<u32>,
}

impl Page for Ties {
    fn clear(&mut self) {
        self.edges.clear();
        self.woken.clear();
    }
}

/// What reading a joint or rope needs.
pub struct Reader<'a> {
    pub world: &'a World,
    pub bodies: &'a mut Bodies,
    pub riders: &'a Riders,
}

impl Joints {
    pub fn read(
        &mut self,
        crew: &Crew,
        reader: &mut Reader,
        contacts: &mut Contacts,
        report: &mut Report,
        census: &mut Pages<Census>,
    ) {
        let (world, riders, bodies) = (reader.world, reader.riders, &*reader.bodies);
        let upheaval =
            std::mem::replace(&mut self.upheavals, bodies.parts.upheavals) != self.upheavals;
        census.clear();
        crew.scan::<(Entity, &Joint), _>((world, 512), census, |batch, page| {
            for (entity, joint) in batch {
                let link = self.table.get_in_turn(entity, 2);
                page.known += usize::from(link.is_some());
                let holds = |link: &Link| {
                    link.print == link::print_of(joint)
                        && (!(upheaval | link.on_rider)
                            || link.mounts[0].holds(joint.a, bodies, riders)
                                && link.mounts[1].holds(joint.b, bodies, riders))
                };
                if !link.is_some_and(holds) {
                    page.changed.push(entity);
                }
            }
        });
        let mut cursor = if census.known() < self.table.len() { usize::MAX } else { 0 };
        while let Some(entity) =
            self.table.next_back(&mut cursor, |entity, _| !world.satisfies::<&Joint>(entity))
        {
            self.remove(entity, reader.bodies, contacts);
        }
        for entity in census.changed() {
            if let Ok(mut joint) = world.get::<&mut Joint>(entity) {
                self.take_in(entity, &mut joint, reader, contacts, report);
            }
        }
    }

    fn take_in(
        &mut self,
        entity: Entity,
        joint: &mut Joint,
        reader: &mut Reader,
        contacts: &mut Contacts,
        report: &mut Report,
    ) {
        let mount = |anchor| Mount::find(anchor, reader.world, reader.bodies, reader.riders);
        let found = [mount(joint.a), mount(joint.b)];
        let checked = blame(entity, "Joint", joint.validate());
        let (Ok(()), [Ok(a), Ok(b)]) = (&checked, found) else {
            match checked {
                Err(fault) => report.faults.add(fault),
                _ if found.contains(&Err(Unmounted::Gone)) => {
                    report.snap::<Joint>(entity, BreakCause::EndRemoved)
                }
                _ => report.faults.add(Unmounted::fault(
                    entity,
                    "Joint",
                    if found[0].is_err() { "a" } else { "b" },
                )),
            }
            return self.remove(entity, reader.bodies, contacts);
        };

        let mounts = [a, b];
        let mut link = Link::new(joint, mounts, reader.bodies);
        // A joint that is only retuned, as a motor often is, keeps its place and its load.
        let ties = |joint: &Joint| (joint.kind, joint.a.entity, joint.b.entity, joint.collide);
        let form = |link: &Link| {
            (
                ties(&link.detail.joint),
                link.is_pin,
                link.locks(),
                link.mounts.map(|mount| mount.slot),
            )
        };
        match self.table.get(entity) {
            Some(old) if form(old) == form(&link) => link.inherit(old),
            _ => {
                self.remove(entity, reader.bodies, contacts);
                if let Some((a, b)) = muted_pair(joint) {
                    contacts.newly_muted |= contacts.muted.add(a, b);
                }
            }
        }
        mounts.iter().for_each(|mount| reader.bodies.wake(mount.slot));
        self.table.insert(entity, link);
    }

    fn remove(&mut self, entity: Entity, bodies: &mut Bodies, contacts: &mut Contacts) {
        let Some(link) = self.table.remove(entity) else { return };
        let unmuted =
            muted_pair(&link.detail.joint).is_some_and(|(a, b)| contacts.muted.subtract(a, b));
        for Mount { slot, .. } in link.mounts {
            bodies.wake(slot);
            if unmuted && bodies.state[slot as usize].is_dynamic() {
                bodies.records[slot as usize].parts.iter().for_each(|&id| bodies.parts.refresh(id));
            }
        }
    }

    /// Measures the joints that have an awake body, and lists their edges.
    pub fn offer(&mut self, crew: &Crew, bodies: &Bodies, ties: &mut Pages<Ties>) {
        crew.chunks_into((self.table.values_mut(), 256), ties, |start, links, ties| {
            for (link, id) in links.iter_mut().zip(start as u32..) {
                let slots = link.mounts.map(|mount| mount.slot);
                let [a, b] = slots.map(|slot| &bodies.state[slot as usize]);
                if (a.awake | b.awake) & (a.is_dynamic() | b.is_dynamic()) & (slots[0] != slots[1])
                {
                    ties.edges.push(link.measure(id, (a, b)));
                    if !(a.awake & b.awake) {
                        ties.woken
                            .extend(slots.into_iter().filter(|&slot| bodies.is_sleeping(slot)));
                    }
                }
            }
        });
    }

    /// Writes each joint's force, and breaks those that carry too much.
    pub fn write(
        &mut self,
        crew: &Crew,
        world: &World,
        report: &mut Report,
        overloaded: &mut Pages<Census>,
    ) {
        overloaded.clear();
        crew.scan::<(Entity, &mut Joint), _>((world, 1024), overloaded, |batch, page| {
            for (entity, joint) in batch {
                let force = self.table.get_in_turn(entity, 2).map_or(0.0, |link| link.force);
                joint.state_mut().force = force;
                if force > joint.break_force {
                    page.changed.push(entity);
                }
            }
        });
        overloaded
            .changed()
            .for_each(|entity| report.snap::<Joint>(entity, BreakCause::Overloaded));
    }
}

fn muted_pair(joint: &Joint) -> Option<(Entity, Entity)> {
    joint.a.entity.zip(joint.b.entity).filter(|_| !joint.collide)
}
