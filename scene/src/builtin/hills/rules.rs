//! The wind, what orders do, and what blasts do.

use limpet2d::prelude::*;
use limpet2d::{Character, Field, area_of};

use super::level::{HALF_WIDTH, SKY};
use super::{FULL_HEALTH, Fighter, Thrower, Wind, chance, fighters, weapons};

/// m/s.
const RUN_SPEED: f32 = 5.5;
const JUMP_SPEED: f32 = 7.0;
/// The strongest wind in m/s², and the steps from one change to the next.
const GALE: f32 = 3.0;
const GUST_STEPS: u64 = 600;
/// Health that a blast takes at no distance.
const DAMAGE: f32 = 60.0;
/// Loose earth of less than this many m² is swept away.
const GRIT: f32 = 0.08;

pub fn blow(SystemContext { world, sim, .. }: SystemContext) {
    for (sky, wind, collider) in world.query_mut::<(Entity, &mut Wind, &mut Collider)>() {
        if sim.steps().is_multiple_of(GUST_STEPS) {
            wind.0 = GALE * (2.0 * chance(sim.steps(), sky).f32() - 1.0);
            collider.shapes_mut()[0].field = Some(Field::wind(Vec2::X * wind.0));
        }
    }
}

pub fn obey(SystemContext { world, dt, .. }: SystemContext) {
    for (entity, at) in fighters(world) {
        let Ok((fighter, character, body)) =
            world.query_one_mut::<(&Fighter, &mut Character, &mut RigidBody)>(entity)
        else {
            continue;
        };
        let (mut fighter, team) = (fighter.clone(), body.team);
        character.walk = fighter.orders.run * RUN_SPEED;
        if fighter.orders.jump && at.y < 0.3 && character.ground().is_none() {
            body.velocity.y = body.velocity.y.max(JUMP_SPEED);
        } else if fighter.orders.jump {
            character.jump(JUMP_SPEED);
        } else if fighter.orders.reel > 0.0 {
            character.drop_through();
        }
        fighter.reload -= dt;
        if fighter.reload <= 0.0 {
            fighter.reload = weapons::fire(world, (entity, team), at, &fighter.orders);
        }
        weapons::work_rope(world, (entity, at), &mut fighter);
        _ = world.insert_one(entity, fighter);
    }
}

pub fn wound(SystemContext { world, events, sim, .. }: SystemContext) {
    for hit in events.blast_hits() {
        let thrower = hit
            .source
            .mine
            .or(hit.source.projectile)
            .and_then(|shot| Some(world.get::<&Thrower>(shot).ok()?.0));
        let Ok((victim, at, body)) =
            world.query_one_mut::<(&mut Fighter, &mut Transform, &mut RigidBody)>(hit.body)
        else {
            continue;
        };
        victim.health -= DAMAGE * hit.strength;
        if victim.health > 0.0 {
            continue;
        }
        at.position =
            vec2((HALF_WIDTH - 4.0) * (2.0 * chance(sim.steps(), hit.body).f32() - 1.0), SKY - 1.5);
        (victim.health, body.velocity) = (FULL_HEALTH, Vec2::ZERO);
        victim.hook.take().into_iter().for_each(|hook| _ = world.despawn(hook));
        if let Some(winner) =
            thrower.and_then(|thrower| world.query_one_mut::<&mut Fighter>(thrower).ok())
        {
            winner.score += if thrower == Some(hit.body) { -1 } else { 1 };
        }
    }
    for split in events.splits() {
        if world.get::<&Collider>(split.piece).is_ok_and(|piece| area_of(&piece) < GRIT) {
            _ = world.despawn(split.piece);
        }
    }
}
