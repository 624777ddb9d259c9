//! What walking adds to a body.

use limpet2d::Character;
use limpet2d::prelude::*;
use limpet2d_benches::{Plan, Session};

use crate::record::{Record, threads};
use crate::row::Row;
use crate::row::Target::AtMost;

/// Characters that walk along shelves at 3 m/s, against capsules that slide along them as fast.
pub fn measure(scale: f32) -> Row {
    let count = (1000.0 * scale) as usize + 1;
    let records = Record::in_turn([false, true], |walks| {
        let mut session = Session::new(&Plan::default(), &threads(1));
        session.simulation.set_settings(Settings::default()).expect("the defaults are valid");
        for index in 0..count {
            let (world, at) =
                (&mut session.world, vec2((index % 50) as f32 * 2.0, (index / 50) as f32 * 4.0));
            if index % 50 == 0 {
                world.spawn((
                    Transform::new(at + vec2(60.0, -1.4), 0.0),
                    RigidBody::fixed(),
                    Collider::rect(130.0, 1.0),
                ));
            }
            let shape = Shape::capsule(Vec2::Y * -0.6, Vec2::Y * 0.6, 0.3).with_friction(0.0);
            let body = RigidBody::dynamic().with_velocity(Vec2::X * 3.0).with_locked_rotation();
            let body = world.spawn((Transform::new(at, 0.0), body, Collider::from(shape)));
            if walks {
                _ = world.insert_one(body, Character::default().walking(3.0));
            }
        }
        Record::of(&mut session, 20, 200)
    });
    let [sliding, walking] = records.map(|record| record.median());
    Row::ratio(
        format!("{count} walking characters, against sliding capsules"),
        AtMost(2.0),
        walking,
        sliding,
    )
}
