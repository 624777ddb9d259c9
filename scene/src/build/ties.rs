//! Joints and ropes.

use limpet2d::prelude::*;
use limpet2d::{JointKind, Motor, Spring};

use super::{Builder, Built, copy_keys, needed, needed_point, refuse, whole};
use crate::format;

impl Builder {
    pub(super) fn joint(&mut self, table: &format::Joint) -> Built<()> {
        let (kind, word) = match needed("kind", &table.kind)? {
            format::JointKind::Weld => (JointKind::Weld, "weld"),
            format::JointKind::Revolute => (JointKind::Revolute, "revolute"),
            format::JointKind::Prismatic => (JointKind::Prismatic, "prismatic"),
            format::JointKind::Wheel => (JointKind::Wheel, "wheel"),
            format::JointKind::Distance => (JointKind::Distance, "distance"),
        };
        let (weld, rod) = (kind == JointKind::Weld, kind == JointKind::Distance);
        let slides = matches!(kind, JointKind::Prismatic | JointKind::Wheel);
        let misplaced = [
            ("anchor", rod && table.anchor.is_some()),
            ("anchor_a", !rod && table.anchor_a.is_some()),
            ("anchor_b", !rod && table.anchor_b.is_some()),
            ("length", !rod && table.length.is_some()),
            ("axis", !slides && table.axis.is_some()),
            ("limits", weld && table.limits.is_some()),
            ("motor", weld && table.motor.is_some()),
            ("spring", weld && table.spring.is_some()),
        ];
        refuse(&misplaced, &format!("to a {word} joint"))?;
        let [a, b] = [("a", &table.a), ("b", &table.b)]
            .map(|(key, name)| needed(key, name).and_then(|_| self.find_body(key, name)));
        let (a, b) = (a?, b?);
        let points = match rod {
            true => [
                needed_point("anchor_a", &table.anchor_a)?,
                needed_point("anchor_b", &table.anchor_b)?,
            ],
            false => [needed_point("anchor", &table.anchor)?; 2],
        };

        let mut joint = Joint::new(kind, self.anchor(a, points[0]), self.anchor(b, points[1]));
        copy_keys!(table => joint; collide, break_force, break_torque);
        joint.limits = table.limits.map(|limits| limits.0);
        joint.rest_angle = Some(self.transform(b).angle - self.transform(a).angle);
        joint.length = rod.then(|| table.length.unwrap_or(points[0].distance(points[1])));
        if slides {
            joint.axis = Transform::new(Vec2::ZERO, self.transform(a).angle)
                .to_local(needed_point("axis", &table.axis)?);
        }
        joint.motor =
            table.motor.as_ref().map(motor).transpose().map_err(|error| error.within("motor"))?;
        joint.spring = table
            .spring
            .as_ref()
            .map(spring)
            .transpose()
            .map_err(|error| error.within("spring"))?;
        joint.validate()?;
        self.spawn(&table.name, (joint,))
    }

    pub fn rope(&mut self, table: &format::Rope) -> Built<()> {
        let end = |key: &str, end: &Option<format::RopeEnd>| {
            self.rope_end(needed(key, end)?).map_err(|error| error.within(key))
        };
        let (from, to) = (end("from", &table.from)?, end("to", &table.to)?);
        let mut rope = RopeAnchors::new(from.0, to.0)
            .via(table.via.iter().flatten().map(|&point| point.into()));
        copy_keys!(table => rope; length, max_length, reel, reel_force, break_force);
        copy_keys!(table => rope; friction, stiffness, damping, shootable, wraps_ends);
        rope.mask = whole(table.mask, u32::MAX);
        if rope.via.is_empty() {
            // Fixed now, since the script may move an end before the first step lays the rope.
            rope.length.get_or_insert(from.1.distance(to.1).min(rope.max_length.max(0.0)));
        }
        rope.validate()?;
        self.spawn(&table.name, (rope,))
    }

    fn rope_end(&self, table: &format::RopeEnd) -> Built<(Anchor, Vec2)> {
        let entity = table
            .body
            .as_ref()
            .map(|name| self.find::<&Transform>("body", name, "body or projectile"))
            .transpose()?;
        let point = needed_point("point", &table.point)?;
        Ok((self.anchor(entity, point), point))
    }
}

fn motor(table: &format::Motor) -> Built<Motor> {
    Ok(Motor::new(*needed("speed", &table.speed)?, *needed("max_force", &table.max_force)?))
}

fn spring(table: &format::Spring) -> Built<Spring> {
    Ok(Spring::new(*needed("hz", &table.hz)?, table.damping.unwrap_or(0.0)))
}
