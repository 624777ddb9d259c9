//! Imports maps made in Tiled.

mod budget;
mod cells;
mod files;
mod names;
mod objects;
mod outline;
mod properties;
mod screen;
mod tiles;

use std::path::Path;
use std::rc::Rc;

pub use budget::Budget;
use files::Loaded;
use limpet2d::glam::Affine2;
use limpet2d::prelude::*;
use limpet2d_core::exhaustive::{Exhaustive, Geometry};
use names::Names;
use objects::Class;
use properties::{ANY, BODY, Keys, Properties};
use tiled::{Layer, LayerType, Object, ObjectShape, Orientation};

use crate::build::{self, Builder, Built};
use crate::error::brief;
use crate::format::{self, Table};
use crate::{Scene, SceneError};

const SCALE_KEY: &str = "pixels_per_metre";
/// A tile layer with one of these names is solid.
const SOLID_NAMES: [&str; 3] = ["solid", "collision", "collisions"];

pub fn checked_scale(pixels: f32) -> Built<f32> {
    if (1e-3..=1e6).contains(&pixels) {
        return Ok(pixels);
    }
    Err(SceneError::new(SCALE_KEY, format!("is {pixels}, but must be from 0.001 to 1000000")))
}

/// A scene of one map, whose properties give the world's settings.
pub fn scene(path: &Path, pixels_per_metre: Option<f32>) -> Built<Scene> {
    let (mut builder, mut budget) = (Builder::default(), Budget::default());
    let loaded = files::load(path, &mut budget)?;
    let mut importer = Importer::new(&mut builder, &mut budget, &loaded, &format::Map::default())?;
    let properties =
        importer.properties(&loaded.map.properties, &[format::World::FIELDS, &[SCALE_KEY]])?;
    importer.builder.set_world(&properties.table()?)?;
    importer.import(&loaded, pixels_per_metre, &properties)?;
    Ok(builder.finish())
}

/// Adds an entry of a scene's `maps`.
pub fn include(
    builder: &mut Builder,
    entry: &format::Map,
    folder: &Path,
    pixels_per_metre: Option<f32>,
    budget: &mut Budget,
) -> Built<()> {
    let pixels_per_metre =
        entry.pixels_per_metre.map(checked_scale).transpose()?.or(pixels_per_metre);
    let path = folder.join(build::needed("file", &entry.file)?);
    let loaded = files::load(&path, budget).map_err(|error| error.within("file"))?;
    let mut importer = Importer::new(builder, budget, &loaded, entry)?;
    // The scene's own `world` counts, so the map's settings are reported as unused.
    let keys: Keys = &[&[SCALE_KEY]];
    (importer.properties(&loaded.map.properties, keys))
        .and_then(|properties| importer.import(&loaded, pixels_per_metre, &properties))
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
    /// In pixels.
    offset: Vec2,
    class: Option<Class>,
    properties: Properties,
}

struct Importer<'a> {
    builder: &'a mut Builder,
    budget: &'a mut Budget,
    names: Names,
    /// A cell's size in pixels.
    grid: Vec2,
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
        loaded: &Loaded,
        entry: &format::Map,
    ) -> Built<Self> {
        let (map, file) = (&loaded.map, loaded.map.source.display().to_string());
        builder.files.extend_from_slice(&loaded.files);
        Ok(Self {
            builder,
            budget,
            names: Names::new(map, entry.prefix.as_deref().unwrap_or_default()),
            grid: vec2(map.tile_width as f32, map.tile_height as f32),
            scale: Vec2::ONE,
            origin: build::checked_point("position", entry.position.unwrap_or_default())?,
            place: file.clone(),
            file,
        })
    }

    fn import(
        &mut self,
        loaded: &Loaded,
        pixels_per_metre: Option<f32>,
        properties: &Properties,
    ) -> Built<()> {
        let map = &loaded.map;
        if map.orientation != Orientation::Orthogonal {
            let cause = format!("is {}, but only orthogonal maps are imported", map.orientation);
            return Err(SceneError::new("orientation", cause));
        } else if self.grid.min_element() == 0.0 {
            return Err(SceneError::new("", "has tiles of no width or height"));
        }
        let own = properties.table::<format::Map>()?.pixels_per_metre;
        let pixels = checked_scale(pixels_per_metre.or(own).unwrap_or(self.grid.x))?;
        self.scale = vec2(1.0, -1.0) * self.builder.length_unit() / pixels;

        let mut objects = Vec::new();
        self.layers(map.layers(), &Inherited::default(), &mut objects)?;
        objects.sort_by_cached_key(|(object, layer)| {
            Class::of(object, layer.class).max(Some(Class::Dynamic))
        });
        for (object, layer) in objects {
            let place = format!("object {} `{}`", object.id(), brief(&object.name));
            let place = place.trim_end_matches(" ``");
            let line = loaded.lines.get(&object.id());
            self.place = format!("{}: {place}", self.file);
            self.object(&object, &layer).map_err(|error| SceneError {
                position: line.map(|&line| (line, 1)),
                ..at(place, error)
            })?;
        }
        Ok(())
    }

    /// Imports tile layers, and lists the objects for later.
    fn layers<'map>(
        &mut self,
        layers: impl Iterator<Item = Layer<'map>>,
        outer: &Inherited,
        objects: &mut Vec<(Object<'map>, Rc<Inherited>)>,
    ) -> Built<()> {
        for layer in layers {
            let place = format!("layer `{}`", brief(&layer.name));
            self.place = format!("{}: {place}", self.file);
            self.layer(layer, outer, objects).map_err(|error| at(&place, error))?;
        }
        Ok(())
    }

    fn layer<'map>(
        &mut self,
        layer: Layer<'map>,
        outer: &Inherited,
        objects: &mut Vec<(Object<'map>, Rc<Inherited>)>,
    ) -> Built<()> {
        let Some(inherited) = self.inherit(&layer, outer)? else { return Ok(()) };
        if (layer.parallax_x, layer.parallax_y) != (1.0, 1.0) {
            self.warn("its parallax is not used");
        }
        match layer.layer_type() {
            LayerType::Group(group) => self.layers(group.layers(), &inherited, objects)?,
            LayerType::Tiles(tiles) => {
                self.tile_layer(&tiles, self.names.layer(&layer), &inherited)?
            }
            LayerType::Objects(layer) => {
                let inherited = Rc::new(inherited);
                objects.extend(layer.objects().map(|object| (object, inherited.clone())));
            }
            LayerType::Image(_) => self.warn("is left out, since it is an image"),
        }
        Ok(())
    }

    /// `None` for a layer that is marked as not solid.
    fn inherit(&mut self, layer: &Layer, outer: &Inherited) -> Built<Option<Inherited>> {
        let tiled = layer.as_tile_layer().is_some();
        let mut own = self.properties(&layer.properties, if tiled { BODY } else { ANY })?;
        if own.solid() == Some(false) {
            return Ok(None);
        }
        let class = Class::named(&layer.user_type).or(outer.class);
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
        let offset = outer.offset + vec2(layer.offset_x, layer.offset_y);
        Ok(Some(Inherited { offset, class, properties: outer.properties.and(&own) }))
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
        drawn: &ObjectShape,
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
