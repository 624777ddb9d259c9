//! What a field adds to projectiles.

use limpet2d::Field;
use limpet2d::prelude::*;
use limpet2d_benches::{Session, Workload};

use crate::record::{Record, threads};
use crate::row::Row;
use crate::row::Target::AtMost;

/// The `bullets` workload in a wind that covers all of it, against the same in still air.
pub fn measure(scale: f32) -> Row {
    let records = Record::in_turn([false, true], |windy| {
        let mut session = Session::new(&Workload::Bullets.plan(scale, 1), &threads(2));
        if windy {
            let air = Shape::rect(4000.0, 4000.0).with_field(Field::wind(vec2(6.0, 2.0)));
            session.world.spawn((Transform::default(), RigidBody::fixed(), Collider::from(air)));
        }
        Record::of(&mut session, 10, 100)
    });
    let [still, windy] = records.map(|record| record.median());
    Row::ratio("`bullets` in a wind, against still air".into(), AtMost(1.3), windy, still)
}
