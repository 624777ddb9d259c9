//! What is on object layers.

use limpet2d::glam::Affine2;
use limpet2d::prelude::*;

use super::properties::{BODY, EMITTER, Keys, MINE, PROJECTILE, Properties, ROPE};
use super::solids::Mark;
use super::tiled::{Object, Outline, Tile};
use super::{Importer, Inherited, outline, tiles};
use crate::SceneError;
use crate::build::Built;
use crate::error::brief;
use crate::format;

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
            ("collision", Self::Static),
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

    fn keys(self) -> Keys {
        match self {
            Self::Projectile => &[PROJECTILE],
            Self::Mine => &[MINE],
            Self::Rope => &[ROPE],
            Self::Emitter => &[EMITTER],
            Self::Static | Self::Sensor | Self::Kinematic | Self::Dynamic => BODY,
        }
    }
}

fn class_name(object: &Object) -> &str {
    match object.tile.as_ref().and_then(|shown| shown.tile().ok()) {
        Some(tile) if object.class.is_empty() => brief(&tile.data.class),
        _ => brief(&object.class),
    }
}

/// An object, and where it is.
struct Placed<'a> {
    object: &'a Object,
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
        match &self.object.outline {
            Outline::Polyline(points) => outline::place(points, self.to_world).collect(),
            _ => Vec::new(),
        }
    }
}

impl Importer<'_> {
    /// An object's own class, or else its tile's, or else its layer's.
    pub(super) fn class_of(&mut self, object: &Object, inherited: &Inherited) -> Option<Class> {
        self.class(class_name(object)).or(inherited.class)
    }

    pub(super) fn object(&mut self, object: &Object, inherited: &Inherited) -> Built<()> {
        let class = self.class_of(object, inherited);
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
            _ => self.body(placed, class, &inherited.name),
        }
    }

    fn place<'a>(
        &mut self,
        object: &'a Object,
        inherited: &Inherited,
        class: Option<Class>,
    ) -> Built<Placed<'a>> {
        let keys = class.map_or(BODY, Class::keys);
        let mut size = object.outline.size();
        let (mut tile, mut centre, mut properties) =
            (None, size / 2.0, inherited.properties.clone());
        // A layer's keys of these names are meant for its shapes and its mines.
        let foreign: &[&str] = match class {
            Some(Class::Mine) => &["solid"],
            Some(Class::Rope | Class::Projectile) => &["friction", "shootable"],
            _ => &[],
        };
        foreign.iter().for_each(|key| _ = properties.remove(key));
        if let Some(shown) = &object.tile {
            let found = shown.tile()?;
            let image = found.image_size();
            size = Vec2::select(size.cmpeq(Vec2::ZERO), image, size);
            let to = Affine2::from_translation((Vec2::Y - found.set.alignment) * size)
                * tiles::drawn(&found, size, shown.flips);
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
            name: self.names.object(object.id, &object.name),
            properties: properties.and(&self.properties(&object.properties, keys)?),
        })
    }

    fn body(&mut self, mut placed: Placed, class: Option<Class>, layer: &str) -> Built<()> {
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
                self.solids.suggest(Mark::Class, foreign);
                self.solids.suggest(Mark::Layer, layer);
                self.warn(&format!("is left out, since the class `{foreign}` is unknown; give it the property `solid`, true or false"));
                return Ok(());
            }
            _ => {}
        }
        let to_body = Affine2::from_scale(self.scale) * Affine2::from_translation(-placed.centre);
        let shapes = match &placed.tile {
            Some((tile, to)) => self.tile_shapes(tile, to_body * *to, properties)?,
            None => Vec::from_iter(self.shape(&placed.object.outline, to_body, properties)?),
        };
        if shapes.is_empty() {
            if placed.tile.is_some() {
                self.solids.suggest(Mark::Layer, layer);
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
        self.add_body(&body, shapes)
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
