//! Imports maps made in Tiled.

mod budget;

mod names;
mod objects;
mod outline;
mod properties;
mod solids;
mod tiled;
mod tiles;

use std::path::Path;
use std::rc::Rc;

pub use budget::Budget;

use limpet2d::glam::Affine2;
use limpet2d::prelude::*;
use limpet2d_core::exhaustive::{Exhaustive, Geometry};
use names::Names;
use objects::Class;
use properties::{ANY, BODY, INCLUDED_MAP, MAP, Properties};
use solids::{Mark, Solids};
use tiled::{Content, Layer, Map, Object, Outline};

use crate::build::{self, Builder, Built};
use crate::error::brief;
use crate::format;
use crate::{Scene, SceneError};

const SCALE_KEY: &str = "pixels_per_metre";
/// A tile layer with one of these names is solid.
const SOLID_NAMES: [&str; 3] = ["solid", "collision", "collisions"];

/// How to read Tiled maps that were not made for Limpet2D.
///
/// ```
/// let mut options = limpet2d_scene::MapOptions::default();
/// options.solid_layers.push("Ground".into());
/// options.solid_properties.push("collides".into());
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MapOptions {
    /// The scale of each map whose entry in `maps` gives none.
    pub pixels_per_metre: Option<f32>,
    /// The names of layers and groups that are solid.
    pub solid_layers: Vec<String>,
    /// The classes of tiles, objects and layers that are solid.
    pub solid_classes: Vec<String>,
    /// Properties that stand for `solid`: each a name, or `name=value`.
    pub solid_properties: Vec<String>,
}

impl MapOptions {
    pub(crate) fn names_solids(&self) -> bool {
        self.solid_layers.len() + self.solid_classes.len() + self.solid_properties.len() > 0
    }

    /// These, with those of an entry of `maps`.
    fn and(&self, entry: &format::Map) -> Built<Self> {
        let both = |given: &[String], own: &Option<Vec<String>>| {
            [given, own.as_deref().unwrap_or_default()].concat()
        };
        Ok(Self {
            pixels_per_metre: entry
                .pixels_per_metre
                .map(checked_scale)
                .transpose()?
                .or(self.pixels_per_metre),
            solid_layers: both(&self.solid_layers, &entry.solid_layers),
            solid_classes: both(&self.solid_classes, &entry.solid_classes),
            solid_properties: both(&self.solid_properties, &entry.solid_properties),
        })
    }
}

pub fn checked_scale(pixels: f32) -> Built<f32> {
    if (1e-3..=1e6).contains(&pixels) {
        return Ok(pixels);
    }
    Err(SceneError::new(SCALE_KEY, format!("is {pixels}, but must be from 0.001 to 1000000")))
}

/// A scene of one map, whose properties give the world's settings.
pub fn scene(path: &Path, options: &MapOptions) -> Built<Scene> {
    let (mut builder, mut budget) = (Builder::default(), Budget::default());
    let map = tiled::load(path, &mut budget)?;
    let mut importer =
        Importer::new(&mut builder, &mut budget, &map, &format::Map::default(), options)?;
    let properties = importer.properties(&map.properties, MAP)?;
    importer.builder.set_world(&properties.table()?)?;
    importer.import(options.pixels_per_metre, &properties)?;
    builder.finish()
}

/// Adds an entry of a scene's `maps`.
pub fn include(
    builder: &mut Builder,
    entry: &format::Map,
    folder: &Path,
    options: &MapOptions,
    budget: &mut Budget,
) -> Built<()> {
    let options = options.and(entry)?;
    let path = folder.join(build::needed("file", &entry.file)?);
    let map = tiled::load(&path, budget).map_err(|error| error.within("file"))?;
    let mut importer = Importer::new(builder, budget, &map, entry, &options)?;
    (importer.properties(&map.properties, INCLUDED_MAP))
        .and_then(|properties| importer.import(options.pixels_per_metre, &properties))
        .map_err(|error| error.in_file(&path))
}

/// The same error, in a part of a map.
fn at(place: &str, error: SceneError) -> SceneError {
    let comma = if error.place.is_empty() { "" } else { ", " };
    SceneError { place: format!("{place}{comma}{}", error.place), ..error }
}

/// What a layer and the groups round it give to what it holds.
#[derive(Clone, Default)]
struct Inherited {
    /// That of the innermost layer.
    name: String,
    /// In pixels.
    offset: Vec2,
    class: Option<Class>,
    properties: Properties,
}

struct Importer<'a> {
    builder: &'a mut Builder,
    budget: &'a mut Budget,
    map: &'a Map,
    names: Names,
    solids: Solids,
    has_body: bool,
    /// From pixels to the scene's lengths. Tiled's y is down, so this one's is negative.
    scale: Vec2,
    origin: Vec2,
    file: String,
    /// The file and the part of it that warnings are about.
    place: String,
}

impl<'a> Importer<'a> {
    fn new(
        builder: &'a mut Builder,
        budget: &'a mut Budget,
        map: &'a Map,
        entry: &format::Map,
        options: &MapOptions,
    ) -> Built<Self> {
        let file = map.files[0].display().to_string();
        builder.files.extend_from_slice(&map.files);
        Ok(Self {
            builder,
            budget,
            map,
            names: Names::new(map, entry.prefix.as_deref().unwrap_or_default()),
            solids: Solids::new(options),
            has_body: false,
            scale: Vec2::ONE,
            origin: build::checked_point("position", entry.position.unwrap_or_default())?,
            place: file.clone(),
            file,
        })
    }

    fn import(&mut self, pixels_per_metre: Option<f32>, properties: &Properties) -> Built<()> {
        let own = properties.table::<format::Map>()?.pixels_per_metre;
        let pixels = checked_scale(pixels_per_metre.or(own).unwrap_or(self.map.grid.x))?;
        self.scale = vec2(1.0, -1.0) * self.builder.length_unit() / pixels;

        let mut objects = Vec::new();
        self.layers(&self.map.layers, &Inherited::default(), &mut objects)?;
        objects.sort_by_cached_key(|(object, layer)| {
            self.class_of(object, layer).max(Some(Class::Dynamic))
        });
        for (object, layer) in objects {
            let place = format!("object {} `{}`", object.id, brief(&object.name));
            let place = place.trim_end_matches(" ``");
            self.place = format!("{}: {place}", self.file);
            self.object(object, &layer).map_err(|error| at(place, error).on_line(object.line))?;
        }
        let advice = self.solids.advice().filter(|_| !self.has_body);
        for cause in self.solids.unmatched().chain(advice) {
            self.builder.warnings.insist(&self.file, &cause);
        }
        Ok(())
    }

    /// Imports tile layers, and lists the objects for later.
    fn layers(
        &mut self,
        layers: &'a [Layer],
        outer: &Inherited,
        objects: &mut Vec<(&'a Object, Rc<Inherited>)>,
    ) -> Built<()> {
        for layer in layers {
            let place = format!("layer `{}`", brief(&layer.name));
            self.place = format!("{}: {place}", self.file);
            self.layer(layer, outer, objects).map_err(|error| at(&place, error))?;
        }
        Ok(())
    }

    fn layer(
        &mut self,
        layer: &'a Layer,
        outer: &Inherited,
        objects: &mut Vec<(&'a Object, Rc<Inherited>)>,
    ) -> Built<()> {
        let Some(inherited) = self.inherit(layer, outer)? else { return Ok(()) };
        if layer.parallax != Vec2::ONE {
            self.warn("its parallax is not used");
        }
        match &layer.content {
            Content::Group(layers) => self.layers(layers, &inherited, objects)?,
            Content::Tiles(blocks) => {
                self.tile_layer(blocks, self.names.layer(layer), &inherited)?
            }
            Content::Objects(own) => {
                let inherited = Rc::new(inherited);
                objects.extend(own.iter().map(|object| (object, inherited.clone())));
            }
            Content::Image => self.warn("is left out, since it is an image"),
        }
        Ok(())
    }

    /// `None` for a layer that is marked as not solid.
    fn inherit(&mut self, layer: &Layer, outer: &Inherited) -> Built<Option<Inherited>> {
        let tiled = matches!(layer.content, Content::Tiles(_));
        let mut own = self.properties(&layer.properties, if tiled { BODY } else { ANY })?;
        if self.solids.has(Mark::Layer, &layer.name) {
            own.default_to("solid", true);
        }
        if own.solid() == Some(false) {
            return Ok(None);
        }
        let class = self.class(&layer.class).or(outer.class);
        if tiled {
            match class {
                Some(Class::Static) | None => {}
                Some(Class::Sensor) => own.default_to("sensor", true),
                Some(Class::Kinematic) => own.default_to("kind", "kinematic"),
                Some(Class::Dynamic) => own.default_to("kind", "dynamic"),
                Some(_) => return Err(SceneError::new("", "has a class that is only for objects")),
            }
            if class.is_some()
                || SOLID_NAMES.iter().any(|name| name.eq_ignore_ascii_case(&layer.name))
            {
                own.default_to("solid", true);
            }
        }
        Ok(Some(Inherited {
            name: layer.name.clone(),
            offset: outer.offset + layer.offset,
            class,
            properties: outer.properties.and(&own),
        }))
    }

    /// What the name of a class means, if anything.
    fn class(&mut self, name: &str) -> Option<Class> {
        self.solids.has(Mark::Class, name).then_some(Class::Static).or(Class::named(name))
    }

    fn add_body(&mut self, body: &format::Body, shapes: Vec<Shape>) -> Built<()> {
        self.has_body = true;
        self.builder.body_of(body, shapes)
    }

    fn to_world(&self, pixels: Vec2) -> Vec2 {
        self.origin + pixels * self.scale
    }

    fn warn(&mut self, cause: &str) {
        self.builder.warnings.add(&self.place, cause);
    }

    /// The shape that `to` makes of an outline, with the material that `properties` give.
    fn shape(
        &mut self,
        drawn: &Outline,
        to: Affine2,
        properties: &Properties,
    ) -> Built<Option<Shape>> {
        let Some(shape) = outline::shape(drawn, to) else {
            self.warn("a point or a text is left out, since it has no outline");
            return Ok(None);
        };
        if outline::is_approximate(drawn, &shape) {
            self.warn(&format!("an oval becomes a polygon of {} sides", outline::CURVE_POINTS));
        }
        let mut shape = build::material(&properties.table()?, shape);
        // The side is given on the body, however the outline is turned on it.
        let turn = Transform::new(Vec2::ZERO, shape.angle);
        shape.one_way = shape.one_way.map(|side| turn.to_local(side));
        // A line has no area to lose, though its layer is destructible.
        shape.destructible &= shape.validate_area("").is_ok();
        shape.validate()?;
        Ok(Some(shape))
    }

    fn count(&mut self, shapes: &[Shape]) -> Built<()> {
        let weights = shapes.iter().map(|shape| match shape.geometry.exhaustive() {
            Geometry::Polygon(points) | Geometry::Chain(points) => points.len() as u64,
            Geometry::Circle(_)
            | Geometry::Rect(_)
            | Geometry::Capsule { .. }
            | Geometry::Segment(..)
            | Geometry::Region(_) => 1,
        });
        self.budget.shapes.spend(weights.sum())
    }
}
