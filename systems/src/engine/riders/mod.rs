//! What is stuck to which body. A rider adds its mass to its host and costs the solver nothing.
//!
//! This table has the last word. A component only names its attachment by a serial number, so a copy
//! of it on another entity, or in another simulation, holds on to nothing.

mod build;
mod mount;

pub use build::Build;
use glam::Vec2;
use hecs::Entity;
use limpet2d_collision::{Aabb, Mass, prefetch};
use limpet2d_core::Transform;
use limpet2d_core::math::{Pose, wrap_angle};
pub use mount::Mount;
use serde::{Deserialize, Serialize};

use crate::engine::bodies::{Bodies, Body, GROUND, Part, Role};
use crate::engine::storage::{NONE, Table};
use crate::engine::tuning::Tuning;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rider {
    pub host: Entity,
    /// `NONE` once what it was stuck to has gone, until it lets go.
    pub slot: u32,
    pub serial: u32,
    /// Its pose on the host.
    pub local: Transform,
    /// The part that it is stuck to, and where on the host it touches that.
    pub part: u32,
    pub foot: Vec2,
    /// The position and velocity last written to a projectile. A mine keeps its own.
    pub written: [Vec2; 2],
    /// In the host's frame.
    pub mass: Mass,
    pub build: Build,
}

/// What lanes check a stuck mine against.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, bytemuck::NoUninit)]
#[repr(C, align(16))]
pub struct Hold {
    /// 0 if the entity holds on to nothing.
    pub serial: u32,
    pub slot: u32,
    pub radius: f32,
    pub mass: f32,
}

impl Hold {
    pub const NONE: Self = Self { serial: 0, slot: GROUND, radius: 0.0, mass: 0.0 };
}

/// Something that arrives at a part.
#[derive(Clone, Copy, Debug)]
pub struct Arrival {
    pub part: u32,
    /// Its pose on the part's body, and where on that it touches.
    pub local: Transform,
    pub foot: Vec2,
    pub velocity: Vec2,
    pub spin: f32,
    /// The share of the step that had passed.
    pub time: f32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Riders {
    pub table: Table<Rider>,
    /// By entity id.
    pub holds: Vec<Hold>,
    /// That of the latest attachment.
    pub serial: u32,
}

impl Riders {
    /// The rider that a component with this `serial` and `host` stands for.
    #[inline]
    pub fn find(&self, entity: Entity, serial: u32, host: Entity) -> Option<&Rider> {
        self.table.get(entity).filter(|rider| (rider.serial, rider.host) == (serial, host))
    }

    /// Starts to load what attaching an entity needs.
    pub fn prefetch(&self, entity: Entity) {
        prefetch(self.holds.as_ptr().wrapping_add(entity.id() as usize), 1);
        self.table.prefetch(entity);
    }

    /// Joins a rider to its host, conserving momentum. Returns it, and the host's impulse.
    pub fn attach(
        &mut self,
        (entity, build): (Entity, Build),
        arrival: &Arrival,
        bodies: &mut Bodies,
        tuning: &Tuning,
    ) -> (&mut Rider, Vec2) {
        self.detach(entity, bodies, tuning);
        self.serial = self.serial.checked_add(1).unwrap_or(1);
        let Arrival { part, local, foot, .. } = *arrival;
        let (slot, serial) = (bodies.parts.owners[part as usize], self.serial);
        let (host, written, mass) = (bodies.entity(slot), [Vec2::ZERO; 2], Mass::default());
        let rider = Rider { host, slot, serial, local, part, foot, written, mass, build };
        let slot = slot as usize;
        let (body, before) =
            (bodies.state[slot], bodies.records[slot].own_mass + bodies.records[slot].cargo);
        let rider = self.insert(entity, rider, bodies, tuning);
        let (mass, center) = (rider.mass, rider.mass.center().as_vec2());
        let arm = body.motion.pose_at(arrival.time).rotation.rotate(center - body.local_center);
        if !body.is_dynamic() {
            return (rider, (arrival.velocity - body.velocity_at(arm)) * mass.total as f32);
        }
        let relative = (arrival.velocity - body.velocity).as_dvec2();
        let reduced = before.total * mass.total / (before.total + mass.total);
        let momentum = before.inertia() * f64::from(body.spin)
            + mass.inertia() * f64::from(arrival.spin)
            + reduced * arm.as_dvec2().perp_dot(relative);
        let (impulse, joined) = ((relative * reduced).as_vec2(), &mut bodies.state[slot]);
        joined.velocity = body.velocity + impulse * body.inv_mass;
        joined.spin = momentum as f32 * joined.inv_inertia;
        (rider, impulse)
    }

    /// Gives a rider's host its mass and casing, if it has one.
    pub fn insert(
        &mut self,
        entity: Entity,
        mut rider: Rider,
        bodies: &mut Bodies,
        tuning: &Tuning,
    ) -> &mut Rider {
        let Rider { slot, serial, local, .. } = rider;
        if slot != NONE {
            let role = if rider.build.casing & 1 != 0 { Role::Solid } else { Role::Target };
            let own = rider.build.measure(entity, tuning.metre, |part, piece| {
                let piece = piece.moved(Pose::new(local.position, local.angle));
                _ = bodies.attach_part(
                    slot,
                    (Part { role, casing: true, seamed: false, ..part }, piece, NONE),
                    tuning,
                );
            });
            let offset = own.center().as_vec2();
            let center = if offset == Vec2::ZERO { local.position } else { local.to_world(offset) };
            rider.mass = Mass::lump(own.total, center.as_dvec2(), own.inertia());
            let record = &mut bodies.records[slot as usize];
            (record.cargo, record.riders) = (record.cargo + rider.mass, record.riders + 1);
            bodies.parts.riders[rider.part as usize] += 1;
            reweigh(slot, bodies);

            let (radius, mass, _) = rider.build.disc.unwrap_or_default();
            self.holds.resize(self.holds.len().max(entity.id() as usize + 1), Hold::NONE);
            self.holds[entity.id() as usize] = Hold { serial, slot, radius, mass };
        }
        self.table.insert(entity, rider)
    }

    /// Takes a rider's mass and casing from its host, if it is a rider.
    pub fn detach(
        &mut self,
        entity: Entity,
        bodies: &mut Bodies,
        tuning: &Tuning,
    ) -> Option<Rider> {
        let rider = self.table.remove(entity)?;
        self.holds.get_mut(entity.id() as usize).into_iter().for_each(|hold| hold.serial = 0);
        if bodies.holds(rider.slot, rider.host) {
            let record = &mut bodies.records[rider.slot as usize];
            record.riders -= 1;
            record.cargo = if record.riders == 0 {
                Mass::default()
            } else {
                record.cargo + rider.mass.scaled(-1.0)
            };
            bodies.parts.riders[rider.part as usize] -= 1;
            if rider.build.casing != 0 {
                bodies.detach_parts(rider.slot, Some(entity), tuning);
            }
            reweigh(rider.slot, bodies);
        }
        Some(rider)
    }

    /// Moves the riders whose parts have gone to those that now lie under their feet. The rest are left
    /// with no host, and let go when they are next stepped.
    pub fn follow_edits(&mut self, bodies: &mut Bodies, tuning: &Tuning) {
        // A casing that goes with its mine may itself carry a rider.
        while std::mem::take(&mut bodies.parts.dirty.shed) {
            let is_adrift = |rider: &Rider| {
                rider.slot != NONE && bodies.parts.info[rider.part as usize].role == Role::Retired
            };
            let adrift: Vec<Entity> = self
                .table
                .iter()
                .filter(|(_, rider)| is_adrift(rider))
                .map(|(entity, _)| entity)
                .collect();
            for entity in adrift {
                let Some(rider) = self.table.get_mut(entity) else { continue };
                bodies.parts.commit();
                // A casing stands in only for itself, or two mines could hold each other up.
                let old = bodies.parts.info[rider.part as usize].entity;
                let is_heir = |part: &Part| !part.casing || part.entity == old && old != entity;
                let footing = find_footing((rider.host, rider.foot), tuning.slop, is_heir, bodies);
                if let Some(part) = footing {
                    rider.part = part;
                    bodies.parts.riders[part as usize] += 1;
                } else if let Some(rider) = self.detach(entity, bodies, tuning) {
                    self.insert(entity, Rider { slot: NONE, ..rider }, bodies, tuning);
                }
            }
        }
    }

    /// Moves the riders whose parts `host` has lost to the one of its `pieces` that has their feet, which has the same
    /// frame. Returns each with its new host.
    pub fn follow_split(
        &mut self,
        (host, pieces): (Entity, &[Entity]),
        bodies: &mut Bodies,
        tuning: &Tuning,
    ) -> Vec<(Entity, Entity)> {
        let mut moved = Vec::new();
        // A casing that goes with its mine may itself carry a rider.
        while bodies.parts.dirty.shed {
            bodies.parts.commit();
            let adrift = self.table.iter().filter(|(_, rider)| {
                rider.host == host
                    && rider.slot != NONE
                    && bodies.parts.info[rider.part as usize].role == Role::Retired
            });
            let footing = |body: Entity, rider: &Rider| {
                find_footing(
                    (body, rider.foot),
                    tuning.slop,
                    |part| {
                        !part.casing || part.entity == bodies.parts.info[rider.part as usize].entity
                    },
                    bodies,
                )
            };
            let moves = Vec::from_iter(adrift.filter_map(|(entity, rider)| {
                Some((entity, pieces.iter().find_map(|&piece| footing(piece, rider))?))
            }));
            if moves.is_empty() {
                break;
            }
            for (entity, part) in moves {
                let slot = bodies.parts.owners[part as usize];
                let Some(rider) = self.detach(entity, bodies, tuning) else { continue };
                moved.push((entity, bodies.entity(slot)));
                self.insert(
                    entity,
                    Rider { host: bodies.entity(slot), slot, part, ..rider },
                    bodies,
                    tuning,
                );
            }
        }
        moved
    }

    /// Panics unless the table, the holds and the hosts agree.
    pub fn validate(&self, bodies: &Bodies) {
        self.table.validate();
        let (mut on_bodies, mut on_parts) =
            (vec![0; bodies.state.len()], vec![0; bodies.parts.info.len()]);
        let mut cargo = vec![0.0; bodies.state.len()];
        for (entity, rider) in self.table.iter().filter(|(_, rider)| rider.slot != NONE) {
            let (hold, part) =
                (self.holds[entity.id() as usize], &bodies.parts.info[rider.part as usize]);
            assert_eq!((hold.serial, hold.slot, part.body), (rider.serial, rider.slot, rider.slot));
            assert!(bodies.holds(rider.slot, rider.host) && part.role != Role::Retired);
            on_bodies[rider.slot as usize] += 1;
            on_parts[rider.part as usize] += 1;
            cargo[rider.slot as usize] += rider.mass.total;
        }
        assert_eq!(
            self.holds.iter().filter(|hold| hold.serial != 0).count() as u32,
            on_bodies.iter().sum()
        );
        for ((record, count), cargo) in bodies.records.iter().zip(on_bodies).zip(cargo) {
            assert!(
                record.riders == count
                    && (record.cargo.total - cargo).abs() <= 1e-9 * (1.0 + cargo)
            );
        }
        for ((part, counted), count) in
            bodies.parts.info.iter().zip(&bodies.parts.riders).zip(on_parts)
        {
            assert!(part.role == Role::Retired || *counted == count);
            assert!(
                part.role == Role::Retired || !part.casing || self.table.get(part.entity).is_some()
            );
        }
    }
}

fn reweigh(slot: u32, bodies: &mut Bodies) {
    if bodies.state[slot as usize].is_dynamic() {
        bodies.wake(slot);
        bodies.reweigh(slot);
    }
}

/// The nearest part of `host` within `reach` of a point of it, of those that are no sensor and are `fit`.
pub fn find_footing(
    (host, point): (Entity, Vec2),
    reach: f32,
    fit: impl Fn(&Part) -> bool,
    bodies: &Bodies,
) -> Option<u32> {
    let slot = bodies.slot(host)?;
    let spot = Aabb::at(bodies.state[slot as usize].pose.apply(point));
    let near =
        bodies.parts.overlapping(&spot.grown(reach + spot.rounding())).into_iter().filter_map(
            |id| {
                let (part, piece, _) = bodies.part(id);
                let distance = piece.nearest(point.as_dvec2()).distance;
                let holds = part.body == slot && part.role != Role::Sensor && fit(part);
                (holds && distance <= reach.into()).then_some((distance, id))
            },
        );
    near.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))).map(|(_, id)| id)
}

/// Puts a rider where its host now has it, and returns its velocity.
#[inline]
pub fn carry(local: Transform, host: &Body, transform: &mut Transform) -> Vec2 {
    *transform =
        Transform::new(host.pose.apply(local.position), wrap_angle(host.angle + local.angle));
    host.velocity_at(host.pose.rotation.rotate(local.position - host.local_center))
}
