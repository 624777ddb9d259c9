use limpet2d::hecs::EntityBuilder;
use limpet2d::prelude::*;
use limpet2d::{Character, Debris, Geometry, Region};

use super::{Builder, Built, copy_keys, filter, needed, needed_point, refuse, whole};
use crate::SceneError;
use crate::format::{self, Pair, Point};

impl Builder {
    pub(super) fn body(&mut self, table: &format::Body) -> Built<()> {
        let shapes = needed("shapes", &table.shapes)?.iter().enumerate();
        let shapes = shapes.map(|(index, table)| {
            self.shape(table).map_err(|error| error.within(format_args!("shapes[{index}]")))
        });
        let shapes = shapes.collect::<Built<_>>()?;
        self.body_of(table, shapes)
    }

    /// Adds a body with `shapes` in place of the table's.
    pub fn body_of(&mut self, table: &format::Body, shapes: Vec<Shape>) -> Built<()> {
        let mut transform = Transform::default();
        copy_keys!(table => transform; position, angle);
        let mut body = RigidBody::new(match table.kind {
            Some(format::BodyKind::Static) => BodyKind::Static,
            Some(format::BodyKind::Kinematic) => BodyKind::Kinematic,
            Some(format::BodyKind::Dynamic) | None => BodyKind::Dynamic,
        });
        copy_keys!(table => body; velocity, spin, linear_damping, angular_damping, gravity_scale, lock_rotation);
        body.team = whole(table.team, 0);
        let collider = Collider::new(shapes);
        transform.validate()?;
        body.validate()?;
        limpet2d::mass_of(&collider, body.kind)?;
        let mut components = EntityBuilder::new();
        if let Some(keys) = &table.character {
            refuse(
                &[("character", body.kind != BodyKind::Dynamic)],
                "to a body that is not dynamic",
            )?;
            let mut character = Character::default();
            copy_keys!(keys => character; walk, max_slope, step_height, acceleration, air_acceleration, coyote_time, jump_buffer);
            character.up = keys.up.map(Vec2::from);
            character.validate().map_err(|error| error.within("character"))?;
            components.add(character);
        }
        if table.debris == Some(true) {
            components.add(Debris::default());
        }
        self.spawn(&table.name, components.add_bundle((transform, body, collider)).build())
    }

    pub(super) fn shape(&mut self, table: &format::Shape) -> Built<Shape> {
        let points =
            |points: &Vec<Point>| points.iter().map(|&point| Vec2::from(point)).collect::<Vec<_>>();
        let capsule = table
            .capsule
            .as_ref()
            .map(capsule)
            .transpose()
            .map_err(|error| error.within("capsule"))?;
        let image = table
            .image
            .as_ref()
            .map(|image| self.image(image))
            .transpose()
            .map_err(|error| error.within("image"))?;
        let geometries = [
            image,
            table.circle.map(Shape::circle),
            table.rect.map(|Pair([width, height])| Shape::rect(width, height)),
            capsule,
            table.polygon.as_ref().map(points).map(Shape::polygon),
            table.segment.map(|Pair([a, b])| Shape::segment(a.into(), b.into())),
            table.chain.as_ref().map(points).map(Shape::chain),
        ];
        let mut given = geometries.into_iter().flatten();
        let (Some(mut shape), None) = (given.next(), given.next()) else {
            let cause = "needs exactly one of `circle`, `box`, `capsule`, `polygon`, `segment`, `chain` and `image`";
            return Err(SceneError::new("", cause));
        };
        refuse(
            &[("holes", table.holes.is_some() && table.polygon.is_none())],
            "to any outline but a `polygon`",
        )?;
        if let (Geometry::Polygon(outline), Some(holes)) =
            (&shape.geometry, table.holes.as_ref().filter(|holes| !holes.is_empty()))
        {
            shape.validate()?;
            let holes = Vec::from_iter(holes.iter().map(points));
            for (index, hole) in holes.iter().enumerate() {
                Shape::polygon(hole.clone())
                    .validate()
                    .map_err(|error| SceneError::new(format!("holes[{index}]"), error.reason))?;
            }
            shape = Shape::region(Region::with_holes(outline, &holes)?);
        }
        Ok(material(table, shape))
    }
}

/// Gives `shape` all of the table's keys but its geometry.
pub fn material(table: &format::Shape, mut shape: Shape) -> Shape {
    copy_keys!(table => shape; offset, angle, rounding, density, friction, restitution, sensor, surface_speed, rolling_resistance, destructible);
    shape.tag = whole(table.tag, 0);
    shape.field = table.field.as_ref().map(|table| {
        let mut field = limpet2d::Field::default();
        copy_keys!(table => field; acceleration, drag, flow, density);
        field
    });
    shape.one_way = table.one_way.map(Vec2::from);
    shape.with_filter(filter(table.layers, table.mask))
}

fn capsule(table: &format::Capsule) -> Built<Shape> {
    Ok(Shape::capsule(
        needed_point("a", &table.a)?,
        needed_point("b", &table.b)?,
        *needed("radius", &table.radius)?,
    ))
}
