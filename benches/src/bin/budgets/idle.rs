//! What things that do nothing add to the step of a small battle beside them.

use limpet2d::prelude::*;
use limpet2d_benches::{Session, Workload};

use crate::record::{Record, threads};
use crate::row::{Row, Target};

const COLUMNS: usize = 400;
/// Enough for bodies to fall asleep and for mines to arm.
const SETTLING_STEPS: usize = 45;
const STEPS: usize = 100;

/// Rows of places that lie below the battle's fence.
fn place(index: usize, pitch: f32) -> Transform {
    let (column, row) = (index % COLUMNS, index / COLUMNS);
    Transform::at(column as f32 * pitch, -10.0 - row as f32 * pitch)
}

/// `spawn` adds the thing of an index, which must end up `is_idle`.
fn added_cost(
    things: &str,
    scale: f32,
    spawn: impl Fn(&mut World, usize) -> Entity,
    is_idle: impl Fn(&World, Entity) -> bool,
) -> Row {
    let count = (100_000.0 * scale) as usize;
    let records = Record::in_turn([0, count], |count| {
        let mut session = Session::new(&Workload::Battle.plan(0.05 * scale, 1), &threads(2));
        let added: Vec<_> = (0..count).map(|index| spawn(&mut session.world, index)).collect();
        let record = Record::of(&mut session, SETTLING_STEPS, STEPS);
        assert!(added.iter().all(|&thing| is_idle(&session.world, thing)), "not all are {things}");
        record
    });
    let [without, with] = records.map(|record| record.median());
    Row {
        what: format!("Added cost of {count} {things}"),
        target: Target::AtMost(1.0),
        measured: with - without,
        unit: " ms",
        detail: format!("{with:.3} ms against {without:.3} ms"),
    }
}

fn is_at_rest(world: &World, body: Entity) -> bool {
    world.get::<&RigidBody>(body).is_ok_and(|body| !body.is_awake())
}

pub fn tiles(scale: f32) -> Row {
    let spawn = |world: &mut World, index| {
        world.spawn((place(index, 1.0), RigidBody::fixed(), Collider::rect(1.0, 1.0)))
    };
    Row { target: Target::AtMost(0.3), ..added_cost("static tiles", scale, spawn, is_at_rest) }
}

pub fn sleepers(scale: f32) -> Row {
    let spawn = |world: &mut World, index| {
        world.spawn((place(index, 1.5), RigidBody::dynamic(), Collider::rect(1.0, 1.0)))
    };
    added_cost("sleeping bodies", scale, spawn, is_at_rest)
}

/// Each row of mines is thrown down on a shelf of its own.
pub fn mines(scale: f32) -> Row {
    let spawn = |world: &mut World, index: usize| {
        let at = place(index, 1.0);
        if index.is_multiple_of(COLUMNS) {
            let width = COLUMNS as f32;
            let shelf = Transform::new(at.position + vec2(width / 2.0, -0.4), 0.0);
            world.spawn((shelf, RigidBody::fixed(), Collider::rect(width + 2.0, 0.1)));
        }
        world.spawn((at, Projectile::mine(vec2(0.0, -10.0)), MineState::default()))
    };
    added_cost("idle armed mines", scale, spawn, |world, mine| {
        world.get::<&MineState>(mine).is_ok_and(|mine| mine.phase() == MinePhase::Armed)
    })
}
