//! What is stuck to which body. A rider adds its mass to its host and costs the solver nothing.

use glam::Vec2;
use hecs::{Entity, World};
use limpet2d_collision::Mass;
use limpet2d_core::internal::{Course, Grip, Internal, Perch};
use limpet2d_core::math::wrap_angle;
use limpet2d_core::{Anchor, Invalid, Joint, MineState, Projectile, RopeAnchors, Transform};
use serde::{Deserialize, Serialize};

use crate::engine::bodies::{Bodies, Body, GROUND};
use crate::engine::events::Fault;
use crate::engine::fingerprint::{self, vector};
use crate::engine::storage::Table;
use crate::engine::tuning::Tuning;
use crate::exec::{Crew, Pages};
use crate::sync::scan::count;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Rider {
    pub host: Entity,
    pub slot: u32,
    pub local: Transform,
    /// In the host's frame.
    pub mass: Mass,
    /// It has given its host parts.
    pub cased: bool,
}

impl Rider {
    /// Its grip, before it has been [carried](carry).
    pub fn grip(&self) -> Grip {
        Grip {
            host: self.host,
            slot: self.slot,
            local: self.local,
            placed: Vec2::ZERO,
            carried: Vec2::ZERO,
        }
    }

    /// What it holds as a projectile that has been given this position and velocity.
    #[inline]
    pub fn perch(&self, position: Vec2, velocity: Vec2) -> Perch {
        let print = fingerprint::take([[vector(position), vector(velocity)]]);
        Perch { host: self.host, print: (print ^ print >> 32) as u32 }
    }

    #[inline]
    pub fn carry_projectile(
        &self,
        bodies: &Bodies,
        transform: &mut Transform,
        projectile: &mut Projectile,
    ) {
        projectile.velocity = carry(&mut self.grip(), &bodies.state[self.slot as usize], transform);
        projectile.state_mut().course =
            Course::Stuck(self.perch(transform.position, projectile.velocity));
    }
}

/// Something that arrives at a body.
#[derive(Clone, Copy, Debug)]
pub struct Arrival {
    pub slot: u32,
    /// Its pose on the body.
    pub local: Transform,
    /// In its own frame.
    pub mass: Mass,
    pub velocity: Vec2,
    pub spin: f32,
    /// The share of the step that had passed.
    pub time: f32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Riders {
    pub table: Table<Rider>,
    /// Those whose loss changes their host: it is dynamic, or has their casing.
    pub felt: Table<()>,
}

impl Riders {
    /// Joins a rider to its host, conserving momentum. Returns it, and the host's impulse.
    pub fn attach(
        &mut self,
        entity: Entity,
        arrival: &Arrival,
        bodies: &mut Bodies,
        tuning: &Tuning,
    ) -> (Rider, Vec2) {
        self.detach(entity, bodies, tuning);
        let Arrival { slot, local, .. } = *arrival;
        let offset = arrival.mass.center().as_vec2();
        let center = if offset == Vec2::ZERO { local.position } else { local.to_world(offset) };
        let mass = Mass::lump(arrival.mass.total, center.as_dvec2(), arrival.mass.inertia());
        let host = bodies.entity(slot);
        let rider = Rider { host, slot, local, mass, cased: false };
        self.table.insert(entity, rider);

        let record = &mut bodies.records[slot as usize];
        let before = record.own_mass + record.cargo;
        (record.cargo, record.riders) = (record.cargo + mass, record.riders + 1);
        let mut impulse = arrival.velocity * mass.total as f32;
        let body = bodies.state[slot as usize];
        let arm = body.motion.pose_at(arrival.time).rotation.rotate(center - body.local_center);
        if body.is_dynamic() {
            self.felt.insert(entity, ());
            bodies.wake(slot);
            bodies.reweigh(slot);
            let relative = (arrival.velocity - body.velocity).as_dvec2();
            let reduced = before.total * mass.total / (before.total + mass.total);
            let momentum = before.inertia() * f64::from(body.spin)
                + arrival.mass.inertia() * f64::from(arrival.spin)
                + reduced * arm.as_dvec2().perp_dot(relative);
            impulse = (relative * reduced).as_vec2();
            let joined = &mut bodies.state[slot as usize];
            joined.velocity = body.velocity + impulse * body.inv_mass;
            joined.spin = momentum as f32 * joined.inv_inertia;
        } else {
            impulse -= body.velocity_at(arm) * mass.total as f32;
        }
        (rider, impulse)
    }

    /// Takes a rider's mass and parts from its host, if it is a rider.
    pub fn detach(&mut self, entity: Entity, bodies: &mut Bodies, tuning: &Tuning) {
        self.felt.remove(entity);
        let Some(rider) =
            self.table.remove(entity).filter(|rider| bodies.holds(rider.slot, rider.host))
        else {
            return;
        };
        let record = &mut bodies.records[rider.slot as usize];
        record.riders = record.riders.saturating_sub(1);
        record.cargo = if record.riders == 0 {
            Mass::default()
        } else {
            record.cargo + rider.mass.scaled(-1.0)
        };
        if rider.cased {
            bodies.detach_parts(rider.slot, Some(entity), tuning);
        }
        if bodies.state[rider.slot as usize].is_dynamic() {
            bodies.wake(rider.slot);
            bodies.reweigh(rider.slot);
        }
    }

    /// Detaches the despawned riders that the solver would feel. The rest are missed later in the step.
    pub fn read(
        &mut self,
        crew: &Crew,
        world: &World,
        bodies: &mut Bodies,
        tuning: &Tuning,
        gone: &mut Pages<Vec<Entity>>,
    ) {
        let tied = count::<hecs::Or<&Joint, &RopeAnchors>>(world) > 0;
        let entities = if tied { self.table.entities() } else { self.felt.entities() };
        gone.clear();
        crew.ranges_into((entities.len(), 2048), gone, |range, gone| {
            gone.extend(entities[range].iter().filter(|&&entity| !world.contains(entity)));
        });
        gone.drain().for_each(|entity| self.detach(entity, bodies, tuning));
    }

    pub fn drop_despawned(&mut self, world: &World, bodies: &mut Bodies, tuning: &Tuning) {
        let mut cursor = usize::MAX;
        while let Some(entity) =
            self.table.next_back(&mut cursor, |entity, _| !world.contains(entity))
        {
            self.detach(entity, bodies, tuning);
        }
    }

    /// Mends the table after the user has removed, replaced or copied a stuck component.
    pub fn audit(&mut self, world: &mut World, bodies: &mut Bodies, tuning: &Tuning) {
        let grips = |entity: Entity| match world.get::<&MineState>(entity) {
            Ok(mine) => mine.host().is_some(),
            Err(_) => {
                world.get::<&Projectile>(entity).is_ok_and(|projectile| projectile.host().is_some())
            }
        };
        let mut cursor = usize::MAX;
        while let Some(entity) = self.table.next_back(&mut cursor, |entity, _| !grips(entity)) {
            self.detach(entity, bodies, tuning);
        }
        for (entity, mine) in world.query_mut::<(Entity, &mut MineState)>() {
            if mine.host().is_some() && self.table.get(entity).is_none() {
                *mine.state_mut() = Default::default();
            }
        }
        for (entity, projectile) in world.query_mut::<(Entity, &mut Projectile)>() {
            if projectile.host().is_some() && self.table.get(entity).is_none() {
                projectile.state_mut().course = Course::default();
            }
        }
    }
}

/// Puts a rider where its host now has it, and returns its velocity.
#[inline]
pub fn carry(grip: &mut Grip, host: &Body, transform: &mut Transform) -> Vec2 {
    grip.placed = host.pose.apply(grip.local.position);
    grip.carried =
        host.velocity_at(host.pose.rotation.rotate(grip.local.position - host.local_center));
    *transform = Transform::new(grip.placed, wrap_angle(host.angle + grip.local.angle));
    grip.carried
}

/// The body that an anchor acts on: its own entity, or the host that that rides on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mount {
    pub slot: u32,
    /// Local to that body.
    pub point: Vec2,
    /// Of the anchor's entity on that body.
    pub angle: f32,
}

/// Why an anchor acts on no body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unmounted {
    Gone,
    /// Its entity is a projectile in flight.
    Flying,
    NotABody,
}

impl Unmounted {
    pub fn fault(entity: Entity, component: &'static str, field: &str) -> Fault {
        Fault {
            entity,
            component,
            error: Invalid::new(field, "is on an entity that is not a working body"),
        }
    }
}

impl Mount {
    #[inline]
    pub fn resolve(anchor: Anchor, bodies: &Bodies, riders: &Riders) -> Option<Self> {
        let own = |slot| Self { slot, point: anchor.point, angle: 0.0 };
        let Some(entity) = anchor.entity else { return Some(own(GROUND)) };
        bodies.slot(entity).map(own).or_else(|| {
            let rider =
                riders.table.get(entity).filter(|rider| bodies.holds(rider.slot, rider.host))?;
            Some(Self {
                slot: rider.slot,
                point: rider.local.to_world(anchor.point),
                angle: rider.local.angle,
            })
        })
    }

    pub fn find(
        anchor: Anchor,
        world: &World,
        bodies: &Bodies,
        riders: &Riders,
    ) -> Result<Self, Unmounted> {
        Self::resolve(anchor, bodies, riders).ok_or_else(|| match anchor.entity {
            Some(entity) if world.satisfies::<(&Projectile, &Transform)>(entity) => {
                Unmounted::Flying
            }
            Some(entity) if world.contains(entity) => Unmounted::NotABody,
            _ => Unmounted::Gone,
        })
    }

    /// Whether this is still what `anchor` acts on.
    #[inline]
    pub fn holds(&self, anchor: Anchor, bodies: &Bodies, riders: &Riders) -> bool {
        anchor.entity.is_none_or(|entity| bodies.holds(self.slot, entity))
            || Self::resolve(anchor, bodies, riders) == Some(*self)
    }
}
