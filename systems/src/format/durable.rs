//! The durable form of the engine's state: what a user would call the state, with no slots, parts or
//! caches. As in `records`, the names are the format.

use hecs::{Entity, World};
use limpet2d_core::exact::Exact;
use limpet2d_core::{Collider, Settings};
use serde::{Deserialize, Serialize};

use super::records::{self, Stored};
use crate::engine::bodies::Bodies;
use crate::engine::contacts::SavedContact;
use crate::engine::events::ShapePoint;
use crate::engine::riders;
use crate::engine::ropes::Bend;
use crate::engine::schedule::{Mechanics, State};
use crate::engine::storage::NONE;
use crate::sync::bodies::{Components, Found, mirror_of};

type Point = [f32; 2];

#[derive(Serialize, Deserialize)]
pub struct Durable {
    pub settings: records::Settings,
    pub mechanics: Switches,
    pub steps: u64,
    pub clock: f64,
    pub bodies: Vec<Body>,
    /// The corners of the boxes in which sleepers are about to be woken.
    pub disturbed: Vec<[Point; 2]>,
    pub contacts: Vec<Contact>,
    /// The body of a sensor, and a body inside it.
    pub sensed: Vec<[Entity; 2]>,
    pub joints: Vec<Joint>,
    pub ropes: Vec<Rope>,
    pub riders: Vec<Rider>,
    /// That of the latest attachment.
    pub serial: u32,
    pub passages: Vec<Passage>,
    pub blasts: Vec<records::Blast>,
    #[serde(default)]
    pub cuts: Vec<Cut>,
    /// The entity and field of each fault that has been reported and still stands.
    pub faults: Vec<(Entity, String)>,
    /// The entity, field and reason of each shape that has been set aside and not yet reported.
    pub flaws: Vec<(Entity, String, String)>,
}

#[derive(Serialize, Deserialize)]
pub struct Switches {
    pub projectiles: bool,
    pub mines: bool,
    pub ropes: bool,
    pub emitters: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Body {
    pub entity: Entity,
    /// Its components as the last step left them, if the user has since changed or removed them.
    pub seen: Option<(records::Transform, records::RigidBody, records::Collider)>,
    /// It is a mine in flight.
    pub sticky: bool,
    /// It is a character.
    #[serde(default)]
    pub walker: bool,
    /// Seconds.
    pub still_time: f32,
    pub asleep: bool,
    /// Sleepers with the same number wake together.
    pub island: Option<u32>,
}

/// As a [`SavedContact`].
#[derive(Serialize, Deserialize)]
pub struct Contact {
    pub entities: [Entity; 2],
    pub points: [Point; 2],
    pub normal: Point,
    pub forces: [f32; 2],
    pub friction: f32,
    pub touching: bool,
    /// On each entity: the index of the shape, its tag, and the local point.
    #[serde(default)]
    pub shapes: [(u32, u32, Point); 2],
    #[serde(default)]
    pub impulse: f32,
}

#[derive(Serialize, Deserialize)]
pub struct Joint {
    pub entity: Entity,
    /// As [`Body::seen`].
    pub seen: Option<records::Joint>,
    /// From its rest, counting whole turns.
    pub angle: f32,
    /// The mean of the last step.
    pub force: f32,
    /// Those of the last sub-step: along the axis, across it, and the torque.
    pub lock_forces: [f32; 3],
    /// Of the spring, the motor, the lower limit and the upper one.
    pub slide_forces: [f32; 4],
    pub turn_forces: [f32; 4],
}

#[derive(Serialize, Deserialize)]
pub struct Rope {
    pub entity: Entity,
    /// As [`Body::seen`].
    pub seen: Option<records::RopeAnchors>,
    pub length: f64,
    /// The mean of the last step, and the force of its last sub-step.
    pub tension: f32,
    pub carried: f32,
    /// In the world.
    pub ends: [Point; 2],
    pub pivots: Vec<Pivot>,
    /// If it has friction, the share of its tension that each span last bore.
    #[serde(default)]
    pub shares: Vec<f32>,
}

/// As a [`Bend`].
#[derive(Serialize, Deserialize)]
pub struct Pivot {
    pub entity: Entity,
    pub corner: Point,
    pub side: f32,
    pub turn: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Rider {
    pub entity: Entity,
    pub host: Entity,
    pub serial: u32,
    pub local: records::Transform,
    /// Where on its host it touches, if that is known.
    pub foot: Option<Point>,
    /// The position and velocity last written to a projectile.
    pub written: [Point; 2],
}

/// One that the user has asked for.
#[derive(Serialize, Deserialize)]
pub struct Cut {
    pub body: Option<Entity>,
    pub shape: records::Shape,
    pub fill: bool,
}

/// A projectile that is inside a body's sensor, or is piercing it.
#[derive(Serialize, Deserialize)]
pub struct Passage {
    pub projectile: Entity,
    pub body: Entity,
    pub sensor: bool,
}

impl Durable {
    /// Nothing is `seen` unless there is a `world` to compare with.
    pub fn of(
        settings: &Settings,
        mechanics: Mechanics,
        state: &State,
        world: Option<&World>,
    ) -> Self {
        let State {
            steps,
            clock,
            bodies,
            contacts,
            joints,
            ropes,
            riders,
            passages,
            blasts,
            cuts,
            faults,
        } = state;
        let Mechanics { projectiles, mines, ropes: roped, emitters } = mechanics;
        let contact = |SavedContact {
                           entities,
                           points,
                           normal,
                           forces,
                           friction,
                           touching,
                           shapes,
                           impulse,
                       }| Contact {
            impulse: impulse.canonical(),
            shapes: shapes.map(|ShapePoint { index, tag, local }| (index, tag, local.canonical())),
            entities,
            points: points.canonical(),
            normal: normal.canonical(),
            forces: forces.canonical(),
            friction: friction.canonical(),
            touching,
        };
        let joints = joints.table.iter().map(|(entity, link)| Joint {
            entity,
            seen: seen(entity, &link.detail.joint, world),
            angle: link.detail.angle.canonical(),
            force: link.force.canonical(),
            lock_forces: link.lock_forces.each_ref().map(f32::canonical),
            slide_forces: link.detail.slide_forces.each_ref().map(f32::canonical),
            turn_forces: link.detail.turn_forces.each_ref().map(f32::canonical),
        });
        let pivot = |Bend { entity, corner, side, turn }| Pivot {
            entity,
            corner: corner.canonical(),
            side,
            turn: turn.canonical(),
        };
        let ropes = ropes.table.iter().map(|(entity, rope)| Rope {
            entity,
            seen: seen(entity, &rope.anchors, world),
            length: rope.length.canonical(),
            tension: rope.tension.canonical(),
            carried: rope.carried.canonical(),
            ends: rope.end_points(bodies).canonical(),
            pivots: rope.bends(bodies).map(pivot).collect(),
            shares: rope
                .path
                .nodes
                .iter()
                .filter(|_| rope.anchors.friction > 0.0)
                .map(|node| node.share.canonical())
                .collect(),
        });
        let rider = |(entity, rider): (Entity, &riders::Rider)| {
            // What is passed over is worked out again from the components.
            let riders::Rider {
                host,
                serial,
                local,
                foot,
                written,
                slot: _,
                part: _,
                mass: _,
                build: _,
            } = rider;
            Rider {
                entity,
                host: *host,
                serial: *serial,
                local: local.canonical(),
                foot: Some(foot.canonical()),
                written: written.canonical(),
            }
        };
        let passages = passages.iter().flat_map(|(projectile, passages)| {
            passages.iter().map(move |passage| Passage {
                projectile,
                body: passage.entity,
                sensor: passage.sensor,
            })
        });
        Self {
            settings: settings.canonical(),
            mechanics: Switches { projectiles, mines, ropes: roped, emitters },
            steps: *steps,
            clock: *clock,
            bodies: (0..bodies.state.len())
                .filter_map(|slot| Body::of(slot, bodies, world))
                .collect(),
            disturbed: bodies
                .disturbed
                .iter()
                .map(|bounds| [bounds.min, bounds.max].canonical())
                .collect(),
            contacts: contacts.saved(bodies).map(contact).collect(),
            sensed: contacts.sensors.overlaps().collect(),
            joints: joints.collect(),
            ropes: ropes.collect(),
            riders: riders.table.iter().map(rider).collect(),
            serial: riders.serial,
            passages: passages.collect(),
            blasts: blasts.canonical(),
            cuts: cuts
                .iter()
                .map(|cut| Cut { body: cut.body, shape: cut.shape.canonical(), fill: cut.fill })
                .collect(),
            faults: faults.clone(),
            flaws: bodies.flaws.clone(),
        }
    }
}

impl Body {
    fn of(slot: usize, bodies: &Bodies, world: Option<&World>) -> Option<Self> {
        let (body, mirror, record) =
            (&bodies.state[slot], &bodies.mirrors[slot], &bodies.records[slot]);
        let (entity, shapes) = (mirror.entity?, mirror.shapes.as_ref()?);
        let is_current = |components: Found| {
            mirror.agrees(&mirror_of(entity, components)) && bodies.has_read(slot, components.2)
        };
        let changed = world.is_some_and(|world| {
            !world.query_one::<Components>(entity).get().is_ok_and(is_current)
        });
        Some(Self {
            entity,
            seen: changed.then(|| {
                (
                    mirror.transform.store(),
                    mirror.rigid().store(),
                    Collider::new(shapes.to_vec()).store(),
                )
            }),
            sticky: mirror.sticky,
            walker: mirror.walker,
            still_time: body.still_time,
            asleep: !body.awake && body.kind != limpet2d_core::BodyKind::Static,
            island: (record.island != NONE).then_some(record.island),
        })
    }
}

/// The engine's `copy` of an entity's component, if that is not as the world has it.
fn seen<T: Stored + Exact + hecs::Component>(
    entity: Entity,
    copy: &T,
    world: Option<&World>,
) -> Option<T::Record> {
    (!world?.get::<&T>(entity).is_ok_and(|component| copy.same(&component))).then(|| copy.store())
}
