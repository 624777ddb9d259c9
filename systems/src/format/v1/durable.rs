//! Picks the durable state out of version 1's, under the names that version 2 first had.

use serde::Serialize;

use super::Claims;
use super::bodies::Bodies;
use super::common::{Entity, Vec2};
use super::components::{BodyKind, BodyState, Collider, Joint, RigidBody, RopeAnchors, Transform};
use super::state::{Blast, Engine, Mechanics, Settings, State};
use super::{contacts, links};

#[derive(Serialize)]
pub struct Durable<'a> {
    settings: &'a Settings,
    mechanics: &'a Mechanics,
    steps: u64,
    clock: f64,
    bodies: Vec<Body<'a>>,
    disturbed: Vec<[Vec2; 2]>,
    contacts: Vec<Contact>,
    sensed: Vec<[Entity; 2]>,
    joints: Vec<Link<'a>>,
    ropes: Vec<Rope<'a>>,
    riders: Vec<Rider>,
    serial: u32,
    passages: Vec<Passage>,
    blasts: &'a [Blast],
    faults: &'a [(Entity, String)],
    flaws: Vec<()>,
}

#[derive(Serialize)]
struct Body<'a> {
    entity: Entity,
    seen: (Transform, RigidBody, &'a Collider),
    sticky: bool,
    still_time: f32,
    asleep: bool,
    island: Option<u32>,
}

#[derive(Serialize)]
struct Contact {
    entities: [Entity; 2],
    points: [Vec2; 2],
    normal: Vec2,
    forces: [f32; 2],
    friction: f32,
    touching: bool,
}

#[derive(Serialize)]
struct Link<'a> {
    entity: Entity,
    seen: &'a Joint,
    angle: f32,
    force: f32,
    lock_forces: [f32; 3],
    slide_forces: [f32; 4],
    turn_forces: [f32; 4],
}

#[derive(Serialize)]
struct Rope<'a> {
    entity: Entity,
    seen: &'a RopeAnchors,
    length: f64,
    tension: f32,
    carried: f32,
    ends: [Vec2; 2],
    pivots: Vec<Pivot>,
}

#[derive(Serialize)]
struct Pivot {
    entity: Entity,
    corner: Vec2,
    side: f32,
    turn: f64,
}

#[derive(Serialize)]
struct Rider {
    entity: Entity,
    host: Entity,
    serial: u32,
    local: Transform,
    written: [Vec2; 2],
}

#[derive(Serialize)]
struct Passage {
    projectile: Entity,
    body: Entity,
    sensor: bool,
}

/// `None` if an index is out of range.
pub fn of<'a>(engine: &'a Engine, claims: &Claims) -> Option<Durable<'a>> {
    let State { steps, clock, bodies, contacts, joints, ropes, riders, passages, mines } =
        &engine.state;
    let lively = contacts
        .pairs
        .iter()
        .zip(&contacts.list)
        .filter(|(pair, _)| pair.lively)
        .map(|(_, contact)| contact);
    let parked =
        bodies.islands.iter().flat_map(|island| &island.contacts).chain(&bodies.woken_contacts);
    let joints = joints.table.entities.iter().zip(&joints.table.values).map(|(&entity, link)| {
        let links::Detail { slide_forces, turn_forces, angle, joint: ref seen, .. } = link.detail;
        Link {
            entity,
            seen,
            angle,
            force: link.force,
            lock_forces: link.lock_forces,
            slide_forces,
            turn_forces,
        }
    });
    let riders = riders.table.entities.iter().zip(&riders.table.values).map(|(&entity, rider)| {
        // One that makes no claim gets a number that none has.
        let (serial, written) = claims
            .get(&entity)
            .copied()
            .filter(|claim| claim.0 != 0)
            .unwrap_or((u32::MAX, [[0.0; 2]; 2]));
        Rider { entity, host: rider.host, serial, local: rider.local, written }
    });
    let passages =
        passages.entities.iter().zip(&passages.values).flat_map(|(&projectile, passages)| {
            passages.iter().map(move |passage| Passage {
                projectile,
                body: passage.entity,
                sensor: passage.sensor,
            })
        });
    Some(Durable {
        settings: &engine.settings,
        mechanics: &engine.mechanics,
        steps: *steps,
        clock: *clock,
        bodies: (0..bodies.mirrors.len()).filter_map(|slot| body(slot, bodies)).collect(),
        disturbed: bodies.disturbed.iter().map(|bounds| [bounds.min, bounds.max]).collect(),
        contacts: lively.chain(parked).map(|old| contact(old, bodies)).collect::<Option<_>>()?,
        sensed: contacts
            .sensors
            .pairs
            .iter()
            .filter(|pair| pair.inside)
            .map(|pair| pair.entities)
            .collect(),
        joints: joints.collect(),
        ropes: ropes
            .table
            .entities
            .iter()
            .zip(&ropes.table.values)
            .map(|(&entity, old)| rope(entity, old, bodies))
            .collect::<Option<_>>()?,
        riders: riders.collect(),
        serial: 0,
        passages: passages.collect(),
        blasts: &mines.ordered,
        faults: &engine.faults.standing,
        flaws: Vec::new(),
    })
}

/// `None` for the world, and for a free slot.
fn body(slot: usize, bodies: &Bodies) -> Option<Body<'_>> {
    let (mirror, body, island) =
        (&bodies.mirrors[slot], bodies.state.get(slot)?, bodies.records.get(slot)?.island);
    let rigid = RigidBody {
        velocity: mirror.velocity,
        spin: mirror.spin,
        linear_damping: mirror.damping[0],
        angular_damping: mirror.damping[1],
        gravity_scale: mirror.gravity_scale,
        team: mirror.team,
        kind: mirror.kind,
        lock_rotation: mirror.lock_rotation,
        state: BodyState { loads: None, mass: 0.0, asleep: false, nudged: false },
    };
    Some(Body {
        entity: mirror.entity?,
        seen: (mirror.transform, rigid, mirror.collider.as_ref()?),
        sticky: mirror.sticky,
        still_time: body.still_time,
        asleep: !body.awake && body.kind != BodyKind::Static,
        island: (island != u32::MAX).then_some(island),
    })
}

fn contact(old: &contacts::Contact, bodies: &Bodies) -> Option<Contact> {
    let [a, b] = [entity_of(old.parts[0], bodies)?, entity_of(old.parts[1], bodies)?];
    let pose = bodies.state.get(old.bodies[0] as usize)?.pose;
    // The entity with the lower id comes first.
    let (entities, sign) =
        if (a as u32, a) < (b as u32, b) { ([a, b], 1.0) } else { ([b, a], -1.0) };
    let load = if old.loaded { 1.0 } else { 0.0 };
    Some(Contact {
        entities,
        points: old.manifold.points.map(|point| pose.apply(point)),
        normal: pose.rotate(old.manifold.normal).map(|x| x * sign),
        forces: old.terms.points.map(|point| point[3] * load),
        friction: old.terms.friction[1] * load,
        touching: old.touching,
    })
}

fn rope<'a>(entity: Entity, old: &'a links::Rope, bodies: &Bodies) -> Option<Rope<'a>> {
    let [first, pivots @ .., last] = &old.path.nodes[..] else { return None };
    let locate =
        |node: &links::Node| Some(bodies.state.get(node.slot as usize)?.pose.apply(node.local));
    let pivot = |node: &links::Node| {
        Some(Pivot {
            entity: entity_of(node.part, bodies)?,
            corner: node.local,
            side: node.side,
            turn: node.turn,
        })
    };
    let (ends, pivots) =
        ([locate(first)?, locate(last)?], pivots.iter().map(pivot).collect::<Option<_>>()?);
    Some(Rope {
        entity,
        seen: &old.anchors,
        length: old.length,
        tension: old.tension,
        carried: old.carried,
        ends,
        pivots,
    })
}

fn entity_of(part: u32, bodies: &Bodies) -> Option<Entity> {
    bodies.parts.info.get(part as usize).map(|part| part.entity)
}
