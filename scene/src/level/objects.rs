//! What is on object layers.

use limpet2d::glam::Affine2;
use limpet2d::prelude::*;
use tiled::{Object, ObjectAlignment, ObjectShape, Tile};

use super::properties::{BODY, Keys, Properties};
use super::{Importer, Inherited, outline, tiles};
use crate::SceneError;
use crate::build::Built;
use crate::error::brief;
use crate::format::{self, Table};

/// What an object becomes. They are added in this order, so that later ones can name earlier ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Static,
    Sensor,
    Kinematic,
    Dynamic,
    Projectile,
    Mine,
    Rope,
    Emitter,
}

impl Class {
    pub fn named(name: &str) -> Option<Self> {
        let classes = [
            ("static", Self::Static),
            ("solid", Self::Static),
            ("sensor", Self::Sensor),
            ("kinematic", Self::Kinematic),
            ("dynamic", Self::Dynamic),
            ("projectile", Self::Projectile),
            ("mine", Self::Mine),
            ("rope", Self::Rope),
            ("emitter", Self::Emitter),
        ];
        classes
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name.trim()))
            .map(|found| found.1)
    }

    /// An object's own class, or else its tile's, or else its layer's.
    pub fn of(object: &Object, layer: Option<Self>) -> Option<Self> {
        Self::named(&class_name(object)).or(layer)
    }

    fn keys(self) -> Keys<'static> {
        match self {
            Self::Projectile => &[format::Projectile::FIELDS],
            Self::Mine => &[format::Mine::FIELDS],
            Self::Rope => &[format::Rope::FIELDS],
            Self::Emitter => &[format::Emitter::FIELDS],
            Self::Static | Self::Sensor | Self::Kinematic | Self::Dynamic => BODY,
        }
    }
}

fn class_name(object: &Object) -> String {
    match object.get_tile().and_then(|tile| tile.get_tile()) {
        Some(tile) if object.user_type.is_empty() => brief(&tile.user_type).into(),
        _ => brief(&object.user_type).into(),
    }
}

/// An object, and where it is.
struct Placed<'a> {
    object: &'a Object<'a>,
    /// Its tile, and the way from that tile's pixels to its own.
    tile: Option<(Tile<'a>, Affine2)>,
    /// In its own pixels.
    centre: Vec2,
    /// From its own pixels to the world.
    to_world: Affine2,
    name: Option<String>,
    properties: Properties,
}

impl Placed<'_> {
    fn position(&self) -> Option<format::Point> {
        Some(self.to_world.transform_point2(self.centre).into())
    }

    /// Tiled's are clockwise.
    fn angle(&self) -> f32 {
        0.0 - self.object.rotation.to_radians()
    }

    fn path(&self) -> Vec<Vec2> {
        match &self.object.shape {
            ObjectShape::Polyline { points } => outline::place(points, self.to_world).collect(),
            _ => Vec::new(),
        }
    }
}

/// How far across and down its box a tile object's position is.
fn alignment(tile: &Tile) -> Vec2 {
    match tile.tileset().object_alignment {
        ObjectAlignment::TopLeft => vec2(0.0, 0.0),
        ObjectAlignment::Top => vec2(0.5, 0.0),
        ObjectAlignment::TopRight => vec2(1.0, 0.0),
        ObjectAlignment::Left => vec2(0.0, 0.5),
        ObjectAlignment::Center => vec2(0.5, 0.5),
        ObjectAlignment::Right => vec2(1.0, 0.5),
        ObjectAlignment::BottomLeft | ObjectAlignment::Unspecified => vec2(0.0, 1.0),
        ObjectAlignment::Bottom => vec2(0.5, 1.0),
        ObjectAlignment::BottomRight => vec2(1.0, 1.0),
    }
}

impl Importer<'_> {
    pub(super) fn object(&mut self, object: &Object, inherited: &Inherited) -> Built<()> {
        let class = Class::of(object, inherited.class);
        let placed = self.place(object, inherited, class)?;
        let (name, position) = (placed.name.clone(), placed.position());
        match class {
            Some(Class::Projectile) => {
                let mut shot = format::Projectile { name, position, ..placed.properties.table()? };
                shot.velocity.get_or_insert_default();
                self.builder.projectile(&shot)
            }
            Some(Class::Mine) => {
                self.builder.mine(&format::Mine { name, position, ..placed.properties.table()? })
            }
            Some(Class::Rope) => self.rope(placed),
            Some(Class::Emitter) => self.emitter(&placed),
            _ => self.body(placed, class),
        }
    }

    fn place<'a>(
        &mut self,
        object: &'a Object<'a>,
        inherited: &Inherited,
        class: Option<Class>,
    ) -> Built<Placed<'a>> {
        let keys = class.map_or(BODY, Class::keys);
        let mut size = outline::size(&object.shape);
        let (mut tile, mut centre, mut properties) =
            (None, size / 2.0, inherited.properties.clone());
        // A layer's keys of these names are meant for its shapes and its mines.
        let foreign: &[&str] = match class {
            Some(Class::Mine) => &["solid"],
            Some(Class::Rope | Class::Projectile) => &["friction", "shootable"],
            _ => &[],
        };
        foreign.iter().for_each(|key| _ = properties.remove(key));
        if let Some(shown) = object.get_tile() {
            let found = tiles::find(shown.get_tileset(), shown.id())?;
            let image = tiles::image_size(&found);
            size = Vec2::select(size.cmpeq(Vec2::ZERO), image, size);
            let to = Affine2::from_translation((Vec2::Y - alignment(&found)) * size)
                * tiles::drawn(&found, size, [shown.flip_h, shown.flip_v, shown.flip_d]);
            properties = properties.and(&self.tile_properties(&found, keys)?);
            (tile, centre) = (Some((found, to)), to.transform_point2(image / 2.0));
        }
        let layer = Affine2::from_translation(self.to_world(inherited.offset))
            * Affine2::from_scale(self.scale);
        Ok(Placed {
            object,
            tile,
            centre,
            to_world: layer * outline::frame(object),
            name: self.names.object(object.id(), &object.name),
            properties: properties.and(&self.properties(&object.properties, keys)?),
        })
    }

    fn body(&mut self, mut placed: Placed, class: Option<Class>) -> Built<()> {
        let properties = &mut placed.properties;
        if class.is_some() || properties.get("kind").is_some() {
            properties.default_to("solid", true);
        }
        if class == Some(Class::Sensor) {
            properties.default_to("sensor", true);
        }
        let foreign = class_name(placed.object);
        match properties.solid() {
            Some(false) => return Ok(()),
            None if !foreign.is_empty() => {
                self.warn(&format!("is left out, since the class `{foreign}` is unknown; give it the property `solid`, true or false"));
                return Ok(());
            }
            _ => {}
        }
        let to_body = Affine2::from_scale(self.scale) * Affine2::from_translation(-placed.centre);
        let shapes = match &placed.tile {
            Some((tile, to)) => self.tile_shapes(tile, to_body * *to, properties)?,
            None => Vec::from_iter(self.shape(&placed.object.shape, to_body, properties)?),
        };
        if shapes.is_empty() {
            if placed.tile.is_some() {
                self.warn("is left out, since its tile has no collision shapes; give it the property `solid`, true or false");
            }
            return Ok(());
        }
        self.count(&shapes)?;
        let mut body: format::Body = properties.table()?;
        body.kind.get_or_insert(match class {
            Some(Class::Dynamic) => format::BodyKind::Dynamic,
            Some(Class::Kinematic) => format::BodyKind::Kinematic,
            Some(
                Class::Static
                | Class::Sensor
                | Class::Projectile
                | Class::Mine
                | Class::Rope
                | Class::Emitter,
            )
            | None => format::BodyKind::Static,
        });
        (body.position, body.angle, body.name) =
            (placed.position(), Some(placed.angle()), placed.name);
        self.builder.body_of(&body, shapes)
    }

    fn rope(&mut self, mut placed: Placed) -> Built<()> {
        let path = placed.path();
        let [from, via @ .., to] = &path[..] else {
            return Err(SceneError::new("", "a rope must be a polyline of two points or more"));
        };
        let mut end = |key: &str, point: Vec2| {
            let body = serde_json::from_value(placed.properties.remove(key).unwrap_or_default());
            let body = body.map_err(|_| SceneError::new(key, "must be an object, or its name"))?;
            Built::Ok(Some(format::RopeEnd { point: Some(point.into()), body }))
        };
        let (from, to) = (end("from", *from)?, end("to", *to)?);
        let via = Some(via.iter().map(|&point| point.into()).collect());
        self.builder.rope(&format::Rope {
            name: placed.name,
            from,
            to,
            via,
            ..placed.properties.table()?
        })
    }

    fn emitter(&mut self, placed: &Placed) -> Built<()> {
        let (position, angle) = match placed.path()[..] {
            [muzzle, aim, ..] => (Some(muzzle.into()), outline::angle_of(aim - muzzle)),
            _ => (placed.position(), placed.angle()),
        };
        let name = placed.name.clone();
        self.builder.emitter(&format::Emitter {
            name,
            position,
            angle: Some(angle),
            ..placed.properties.table()?
        })
    }
}
