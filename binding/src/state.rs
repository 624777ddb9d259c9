//! The state of a scene's things, as JSON.

use std::collections::BTreeSet;

use limpet2d::prelude::*;
use limpet2d::{Character, area_of};
use limpet2d_core::exhaustive::{Exhaustive, MinePhase};
use limpet2d_scene::Scene;
use serde_json::{Map, Value, json};

/// The shortest decimal that gives the same single-precision number back.
pub fn number(value: f32) -> Value {
    json!(value.to_string().parse::<f64>().ok())
}

pub fn point(value: Vec2) -> Value {
    json!([number(value.x), number(value.y)])
}

/// Its name, or its id if it has none.
pub fn label(scene: &Scene, entity: Entity) -> Value {
    scene.name(entity).map_or_else(|| entity.id().into(), Value::from)
}

/// Every named thing, as the report has it. One that has been removed is null.
pub fn named_states(scene: &Scene) -> Map<String, Value> {
    scene
        .named()
        .map(|(name, entity)| (name.into(), describe(scene, entity).unwrap_or_default()))
        .collect()
}

/// One thing, unless it has been removed.
pub fn describe(scene: &Scene, entity: Entity) -> Option<Value> {
    let found = scene.world.entity(entity).ok()?;
    if let Some(rope) = found.get::<&RopeAnchors>() {
        let tensions: Vec<Value> =
            scene.simulation.rope_tensions(entity).into_iter().map(number).collect();
        let path: Vec<Value> = scene.simulation.rope_path(entity).into_iter().map(point).collect();
        return Some(
            json!({"path": path, "length": rope.length.map(number), "tension": number(rope.tension()), "tensions": tensions}),
        );
    } else if let Some(joint) = found.get::<&Joint>() {
        return Some(json!({"force": number(joint.force())}));
    } else if let Some(emitter) = found.get::<&Emitter>() {
        return Some(json!({"fired": emitter.fired()}));
    }
    let transform = found.get::<&Transform>()?;
    let mut state = json!({"position": point(transform.position)});
    if let Some(body) = found.get::<&RigidBody>() {
        state["angle"] = number(transform.angle);
        state["velocity"] = point(body.velocity);
        state["spin"] = number(body.spin);
        state["mass"] = number(body.mass());
        state["awake"] = body.is_awake().into();
        state["area"] = number(found.get::<&Collider>().map_or(0.0, |collider| area_of(&collider)));
        if let Some(character) = found.get::<&Character>() {
            state["ground"] = json!(character.ground().map(|ground| label(scene, ground.body)));
            state["normal"] = json!(character.ground().map(|ground| point(ground.normal)));
            state["walls"] =
                json!(character.walls().map(|wall| wall.map(|wall| label(scene, wall.body))));
        }
        let contacts = scene.simulation.contacts(entity);
        let bodies =
            contacts.iter().filter(|contact| scene.world.satisfies::<&RigidBody>(contact.other));
        state["touching"] =
            json!(BTreeSet::from_iter(bodies.filter_map(|contact| scene.name(contact.other))));
    } else if let Some(projectile) = found.get::<&Projectile>() {
        state["velocity"] = point(projectile.velocity);
    }
    if let Some(mine) = found.get::<&MineState>() {
        state["state"] = json!(match mine.phase().exhaustive() {
            MinePhase::Stuck => "stuck",
            MinePhase::Armed => "armed",
            MinePhase::Triggered => "triggered",
            MinePhase::Flying => "flying",
        });
        state["host"] = json!(mine.host().map(|host| label(scene, host)));
    }
    Some(state)
}
