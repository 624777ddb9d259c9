//! Parses `.tmj`, `.tsj` and `.tj` files into the elements that their XML twins would have.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::element::{Element, MAX_DEPTH, fault, too_deep};
use crate::build::Built;
use crate::parse::{blank_comments, json_fault};

/// Values stay as text until they are needed: that keeps their lines, and tile data small.
type Table<'a> = BTreeMap<String, &'a RawValue>;

/// Parses a file that should hold a `name`.
pub fn parse(mut text: String, name: &'static str) -> Built<Element> {
    blank_comments(&mut text)?;
    let root = serde_json::from_str(&text).map_err(|error| json_fault(&text, &error))?;
    let newlines = text.match_indices('\n').map(|(_, newline)| newline.as_ptr().addr()).collect();
    let mut element = Parser { newlines }.element(name, root, 1)?;
    let kinds = ["map", "tileset", "template"];
    element.name =
        kinds.into_iter().find(|&kind| element.get("type") == Some(kind)).unwrap_or(name);
    Ok(element)
}

struct Parser {
    /// Their addresses.
    newlines: Vec<usize>,
}

fn starts(value: &RawValue, with: char) -> bool {
    value.get().starts_with(with)
}

impl Parser {
    fn blank(&self, name: &'static str, at: &RawValue) -> Element {
        let before = self.newlines.partition_point(|&newline| newline < at.get().as_ptr().addr());
        Element::new(name, before + 1)
    }

    fn read<'a, T: Deserialize<'a>>(&self, value: &'a RawValue, wanted: &str) -> Built<T> {
        serde_json::from_str(value.get())
            .map_err(|_| self.blank("", value).blame(fault(format!("expected {wanted}"))))
    }

    fn table<'a>(&self, value: &'a RawValue) -> Built<Table<'a>> {
        let mut table: Table = self.read(value, "an object in braces")?;
        table.retain(|_, value| value.get() != "null");
        Ok(table)
    }

    fn list<'a>(&self, value: &'a RawValue) -> Built<Vec<&'a RawValue>> {
        self.read(value, "a list")
    }

    /// A string's contents, or any other value as it is written.
    fn text(&self, value: &RawValue) -> Built<String> {
        if starts(value, '"') { self.read(value, "a string") } else { Ok(value.get().into()) }
    }

    fn element(&self, name: &'static str, value: &RawValue, depth: usize) -> Built<Element> {
        let mut element = self.blank(name, value);
        if depth > MAX_DEPTH {
            return Err(element.blame(too_deep()));
        }
        let table = self.table(value)?;
        for (key, &value) in &table {
            let one = |name| self.element(name, value, depth + 1).map(|child| vec![child]);
            let many = |name| -> Built<Vec<Element>> {
                self.list(value)?
                    .into_iter()
                    .map(|item| self.element(name, item, depth + 1))
                    .collect()
            };
            let marker =
                |name| Vec::from_iter((value.get() != "false").then(|| self.blank(name, value)));
            let children = match key.as_str() {
                "layers" => many("layer")?.into_iter().map(layer).collect::<Built<_>>()?,
                "tilesets" => many("tileset")?,
                "objects" => many("object")?,
                "chunks" => many("chunk")?,
                "tiles" if starts(value, '[') => many("tile")?,
                "tiles" => self.tiles_by_id(value, |tile| self.element("tile", tile, depth + 1))?,
                "tileproperties" => self.tiles_by_id(value, |properties| {
                    let children = vec![self.properties(properties, depth + 2)?];
                    Ok(Element { children, ..self.blank("tile", properties) })
                })?,
                "tileset" => one("tileset")?,
                "object" => one("object")?,
                "objectgroup" => one("objectgroup")?,
                "tileoffset" => one("tileoffset")?,
                "ellipse" => marker("ellipse"),
                "capsule" => marker("capsule"),
                "point" => marker("point"),
                "text" => marker("text"),
                "polygon" => vec![self.points("polygon", value)?],
                "polyline" => vec![self.points("polyline", value)?],
                "properties" => vec![self.properties(value, depth + 1)?],
                "image" => vec![self.image(value, &table)?],
                "data" => {
                    let text = self.text(value)?;
                    let numbers = text.strip_prefix('[').and_then(|text| text.strip_suffix(']'));
                    element.text = numbers.unwrap_or(&text).into();
                    continue;
                }
                _ => {
                    element.set(key, self.text(value)?);
                    continue;
                }
            };
            element.children.extend(children);
        }
        Ok(element)
    }

    /// Before Tiled 1.2, tiles were the members of an object, named by their ids.
    fn tiles_by_id(
        &self,
        value: &RawValue,
        read: impl Fn(&RawValue) -> Built<Element>,
    ) -> Built<Vec<Element>> {
        let tile = |(id, value): (String, &RawValue)| {
            let mut tile = read(value)?;
            tile.set("id", id);
            Ok(tile)
        };
        self.table(value)?.into_iter().map(tile).collect()
    }

    fn image(&self, value: &RawValue, owner: &Table) -> Built<Element> {
        let mut image = self.blank("image", value);
        for (key, written) in [("width", "imagewidth"), ("height", "imageheight")] {
            if let Some(length) = owner.get(written) {
                image.set(key, self.text(length)?);
            }
        }
        Ok(image)
    }

    fn points(&self, name: &'static str, value: &RawValue) -> Built<Element> {
        #[derive(Deserialize)]
        struct Point<'a> {
            #[serde(borrow)]
            x: &'a RawValue,
            y: &'a RawValue,
        }
        let points: Vec<Point> = self.read(value, "a list of points, each with `x` and `y`")?;
        let mut element = self.blank(name, value);
        element.set(
            "points",
            String::from_iter(points.iter().map(|Point { x, y }| format!("{x},{y} "))),
        );
        Ok(element)
    }

    /// A list of typed properties; or, in a class and before Tiled 1.2, an object of plain values.
    fn properties(&self, value: &RawValue, depth: usize) -> Built<Element> {
        let member = |(name, value): (String, &RawValue)| {
            // In a class, an object's id is a bare number.
            let refers = name == "owner" && value.get().parse::<u32>().is_ok();
            let mut property =
                self.property("property", refers.then_some("object"), value, depth + 1)?;
            property.set("name", name);
            Ok(property)
        };
        let children = if starts(value, '[') {
            self.typed("property", value, depth + 1)?
        } else {
            self.table(value)?.into_iter().map(member).collect::<Built<_>>()?
        };
        Ok(Element { children, ..self.blank("properties", value) })
    }

    fn typed(&self, name: &'static str, list: &RawValue, depth: usize) -> Built<Vec<Element>> {
        let typed = |item| {
            let table = self.table(item)?;
            let text = |key| table.get(key).map(|value| self.text(value)).transpose();
            let mut property = match table.get("value") {
                Some(value) => self.property(name, text("type")?.as_deref(), value, depth)?,
                None => self.blank(name, item),
            };
            text("name")?.into_iter().for_each(|name| property.set("name", name));
            Ok(property)
        };
        self.list(list)?.into_iter().map(typed).collect()
    }

    fn property(
        &self,
        name: &'static str,
        kind: Option<&str>,
        value: &RawValue,
        depth: usize,
    ) -> Built<Element> {
        let mut property = self.blank(name, value);
        if depth > MAX_DEPTH {
            return Err(property.blame(too_deep()));
        } else if starts(value, '{') {
            property.set("type", "class");
            property.children.push(self.properties(value, depth + 1)?);
        } else if kind == Some("list") {
            property.set("type", "list");
            property.children = self.typed("item", value, depth + 1)?;
        } else {
            property.set("type", kind.unwrap_or("string"));
            property.text = self.text(value)?;
        }
        Ok(property)
    }
}

/// Names a layer by its `type`, and puts its cells in a `data` of their own.
fn layer(mut layer: Element) -> Built<Element> {
    let kinds = [
        ("tilelayer", "layer"),
        ("objectgroup", "objectgroup"),
        ("imagelayer", "imagelayer"),
        ("group", "group"),
    ];
    if layer.get("type").is_none() {
        return layer.refuse("the layer has no `type`");
    }
    layer.name = layer.choice("type", &kinds)?;
    layer.attributes.retain(|(key, _)| key != "type");
    if layer.name == "layer" {
        let data = Element {
            attributes: layer.attributes.clone(),
            text: std::mem::take(&mut layer.text),
            children: layer.children.extract_if(.., |child| child.name == "chunk").collect(),
            ..Element::new("data", layer.line)
        };
        layer.children.push(data);
    }
    Ok(layer)
}
