//! Reads a Tiled map, with its tilesets and templates, from XML or JSON into one model.
//!
//! The facts of both formats are from Tiled's reference and from the `tiled` crate.

mod cells;
mod element;
mod json;
mod model;
mod objects;
mod xml;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use element::{Element, fault};
use limpet2d::glam::{Vec2, vec2};
pub use model::{
    Block, Content, Layer, Map, Object, Outline, Placement, Properties, Property, Tile, Tilesets,
};
use model::{TileData, Tileset};
use objects::properties;

use super::budget::{Budget, MAX_BYTES};
use crate::build::Built;
use crate::error::brief;
use crate::{SceneError, text};

/// A map, a template, its tileset and a template in that make four.
const MAX_OPEN_FILES: usize = 8;
const MAX_TILESETS: usize = 1000;
const ALIGNMENTS: [(&str, Vec2); 10] = [
    ("unspecified", vec2(0.0, 1.0)),
    ("topleft", vec2(0.0, 0.0)),
    ("top", vec2(0.5, 0.0)),
    ("topright", vec2(1.0, 0.0)),
    ("left", vec2(0.0, 0.5)),
    ("center", vec2(0.5, 0.5)),
    ("right", vec2(1.0, 0.5)),
    ("bottomleft", vec2(0.0, 1.0)),
    ("bottom", vec2(0.5, 1.0)),
    ("bottomright", vec2(1.0, 1.0)),
];

pub fn load(path: &Path, budget: &mut Budget) -> Built<Map> {
    let mut reader = Reader {
        budget,
        files: Vec::new(),
        open: Vec::new(),
        tilesets: HashMap::new(),
        templates: HashMap::new(),
    };
    reader.file(path, "map", Reader::map)
}

struct Reader<'a> {
    budget: &'a mut Budget,
    files: Vec<PathBuf>,
    /// The files that are being read, each from within the one before: as named, and in full.
    open: Vec<[PathBuf; 2]>,
    tilesets: HashMap<PathBuf, Rc<Tileset>>,
    /// Each with the bytes that a copy of it counts for.
    templates: HashMap<PathBuf, (Object, u64)>,
}

fn parse(text: String, name: &'static str) -> Built<Element> {
    let root = match text.trim_start().chars().next() {
        Some('<') => xml::parse(&text)?,
        Some('{' | '/') => json::parse(text, name)?,
        Some(_) => return Err(fault("is neither XML nor JSON")),
        None => return Err(fault("is empty")),
    };
    if root.name != name {
        return root.refuse(format!("holds a {}, not a {name}", root.name));
    }
    Ok(root)
}

fn tile_size(element: &Element) -> Built<Vec2> {
    Ok(vec2(
        element.needed::<u32>("tilewidth")? as f32,
        element.needed::<u32>("tileheight")? as f32,
    ))
}

impl Reader<'_> {
    /// Parses a file that should hold a `name`, and has `read` take that in.
    fn file<T>(
        &mut self,
        path: &Path,
        name: &'static str,
        read: fn(&mut Self, &Element) -> Built<T>,
    ) -> Built<T> {
        let refuse = |cause: &str| fault(format!("`{}` {cause}", path.display()));
        let real =
            path.canonicalize().map_err(|error| refuse(&format!("cannot be read: {error}")))?;
        if !real.is_file() {
            return Err(refuse("is not an ordinary file"));
        } else if self.open.iter().any(|[_, open]| *open == real) {
            return Err(refuse("includes itself"));
        } else if self.open.len() == MAX_OPEN_FILES {
            return Err(refuse(&format!("is included more than {MAX_OPEN_FILES} files deep")));
        }
        self.budget.files.spend(1)?;
        self.files.push(path.into());
        self.open.push([path.into(), real]);
        let result = text::read(path, MAX_BYTES).and_then(|text| {
            self.budget.bytes.spend(text.len() as u64)?;
            read(self, &parse(text, name)?)
        });
        self.open.pop();
        result.map_err(|error| error.in_file(path))
    }

    /// The path of a file that the open one names.
    fn beside(&self, name: &str) -> PathBuf {
        self.open.last().and_then(|[path, _]| path.parent()).unwrap_or(Path::new("")).join(name)
    }

    fn map(&mut self, map: &Element) -> Built<Map> {
        let orientation = brief(map.get("orientation").unwrap_or("missing"));
        let (tilesets, grid) = (self.tilesets(map)?, tile_size(map)?);
        if orientation != "orthogonal" {
            let cause = format!("is {orientation}, but only orthogonal maps are imported");
            return Err(SceneError::new("orientation", cause));
        } else if grid.min_element() == 0.0 {
            return map.refuse("has tiles of no width or height");
        }
        let layers =
            self.layers(map, matches!(map.get("infinite"), Some("1" | "true")), &tilesets)?;
        let files = std::mem::take(&mut self.files);
        Ok(Map { grid, tilesets, layers, properties: properties(map)?, files })
    }

    fn layers(
        &mut self,
        parent: &Element,
        infinite: bool,
        tilesets: &Tilesets,
    ) -> Built<Vec<Layer>> {
        let mut layers = Vec::new();
        for layer in &parent.children {
            let content = match layer.name {
                "layer" => {
                    Content::Tiles(cells::read(layer, infinite, tilesets, &mut self.budget.cells)?)
                }
                "objectgroup" => Content::Objects(self.objects(layer, Some(tilesets))?),
                "group" => Content::Group(self.layers(layer, infinite, tilesets)?),
                "imagelayer" => Content::Image,
                _ => continue,
            };
            layers.push(Layer {
                id: layer.whole("id")?.unwrap_or(0),
                name: layer.get("name").unwrap_or("").into(),
                class: layer.class().unwrap_or("").into(),
                offset: layer.pair(["offsetx", "offsety"], Vec2::ZERO)?,
                parallax: layer.pair(["parallaxx", "parallaxy"], Vec2::ONE)?,
                properties: properties(layer)?,
                content,
            });
        }
        Ok(layers)
    }

    fn objects(&mut self, parent: &Element, tilesets: Option<&Tilesets>) -> Built<Vec<Object>> {
        let object = |element: &Element| {
            let template = element.get("template").map(|name| self.template(name)).transpose();
            objects::object(element, template.map_err(|error| element.blame(error))?, tilesets)
        };
        parent.each("object").map(object).collect()
    }

    fn template(&mut self, name: &str) -> Built<Object> {
        let path = self.beside(name);
        if let Some((object, bytes)) = self.templates.get(&path) {
            return self.budget.bytes.spend(*bytes).map(|()| object.clone());
        }
        let (object, bytes) = self.file(&path, "template", |reader, template| {
            let tilesets = reader.tilesets(template)?;
            let before = reader.budget.bytes.spent();
            match reader.objects(template, Some(&tilesets))?.pop() {
                Some(object) => Ok((object, reader.budget.bytes.spent() - before)),
                None => template.refuse("the template has no object"),
            }
        })?;
        let own_bytes = path.metadata().map_or(0, |file| file.len());
        self.templates.insert(path, (object.clone(), bytes + own_bytes));
        Ok(object)
    }

    fn tilesets(&mut self, parent: &Element) -> Built<Tilesets> {
        let mut sets = Vec::new();
        for element in parent.each("tileset") {
            let first: u32 = element.needed("firstgid")?;
            if first == 0 || sets.last().is_some_and(|&(last, _)| first < last) {
                return element.refuse(format!("`firstgid` is {first}, but they must rise from 1"));
            } else if sets.len() == MAX_TILESETS {
                return element.refuse(format!("goes past the limit of {MAX_TILESETS} tilesets"));
            }
            let set = match element.get("source") {
                Some(name) => self.shared_tileset(name),
                None => self.tileset(element),
            };
            sets.push((first, set.map_err(|error| element.blame(error))?));
        }
        Ok(Tilesets(sets))
    }

    fn shared_tileset(&mut self, name: &str) -> Built<Rc<Tileset>> {
        let path = self.beside(name);
        if let Some(known) = self.tilesets.get(&path) {
            return Ok(known.clone());
        }
        let set = self.file(&path, "tileset", Self::tileset)?;
        self.tilesets.insert(path, set.clone());
        Ok(set)
    }

    fn tileset(&mut self, element: &Element) -> Built<Rc<Tileset>> {
        // Old versions leave it out, and new ones write 0 if they cannot find the image.
        let stated = element.whole::<u32>("tilecount")?.filter(|&count| count > 0);
        let counted = stated.map_or_else(|| element.each("tile").count() as u64, u64::from);
        self.budget.tiles.spend(counted).map_err(|error| element.blame(error))?;
        let is_sheet = element.child("image").is_some();
        let offset = element.child("tileoffset").map(|offset| offset.pair(["x", "y"], Vec2::ZERO));
        let mut set = Tileset {
            name: element.get("name").unwrap_or("").into(),
            tile_size: tile_size(element)?,
            count: if is_sheet { stated.unwrap_or(u32::MAX) } else { 0 },
            offset: offset.transpose()?.unwrap_or_default(),
            alignment: element.choice("objectalignment", &ALIGNMENTS)?,
            drawn_at_grid_size: element
                .choice("tilerendersize", &[("tile", false), ("grid", true)])?,
            keeps_aspect: element
                .choice("fillmode", &[("stretch", false), ("preserve-aspect-fit", true)])?,
            properties: properties(element)?,
            ..Tileset::default()
        };
        if is_sheet && set.tile_size.min_element() == 0.0 {
            return element.refuse("the tileset has tiles of no width or height");
        }
        for tile in element.each("tile") {
            self.tile(tile, set.tiles.entry(tile.needed("id")?).or_default())?;
        }
        Ok(Rc::new(set))
    }

    /// Adds to `data`, since old JSON tells of a tile in two places.
    fn tile(&mut self, tile: &Element, data: &mut TileData) -> Built<()> {
        const SIZE: [&str; 2] = ["width", "height"];
        if let Some(class) = tile.class() {
            data.class = class.into();
        }
        if let Some(image) = tile.child("image") {
            data.size = tile.pair(SIZE, image.pair(SIZE, Vec2::ZERO)?)?;
        }
        if let Some(group) = tile.child("objectgroup") {
            data.collision = self.objects(group, None)?;
        }
        data.properties.extend(properties(tile)?);
        Ok(())
    }
}
