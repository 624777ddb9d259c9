//! Reads objects and custom properties.

use limpet2d::glam::{Vec2, vec2};

use super::element::{Element, whole};
use super::model::{Object, Outline, Properties, Property, Tilesets};
use crate::build::Built;
use crate::error::brief;

/// An object over its `template`. A tile's collision shapes have no `tilesets`.
pub fn object(
    element: &Element,
    template: Option<Object>,
    tilesets: Option<&Tilesets>,
) -> Built<Object> {
    let base =
        template.unwrap_or(Object { outline: Outline::Rect(Vec2::ZERO), ..Object::default() });
    let size = element.pair(["width", "height"], base.outline.size())?;
    let mut outline = match base.outline {
        Outline::Rect(_) => Outline::Rect(size),
        Outline::Ellipse(_) => Outline::Ellipse(size),
        Outline::Capsule(_) => Outline::Capsule(size),
        other @ (Outline::Polygon(_) | Outline::Polyline(_) | Outline::None) => other,
    };
    for child in &element.children {
        outline = match child.name {
            "ellipse" => Outline::Ellipse(size),
            "capsule" => Outline::Capsule(size),
            "polygon" => Outline::Polygon(points(child)?),
            "polyline" => Outline::Polyline(points(child)?),
            "point" | "text" => Outline::None,
            _ => continue,
        };
    }
    let mut tile = base.tile;
    if let (Some(gid), Some(tilesets)) = (element.whole("gid")?, tilesets) {
        tilesets.check(gid).map_err(|error| element.blame(error))?;
        tile = tilesets.get(gid).or(tile);
    }
    Ok(Object {
        id: element.whole("id")?.unwrap_or(0),
        line: element.line,
        name: element.get("name").map_or(base.name, String::from),
        class: element.class().map_or(base.class, String::from),
        position: element.pair(["x", "y"], Vec2::ZERO)?,
        rotation: element.number("rotation", base.rotation)?,
        outline,
        tile,
        properties: overlay(base.properties, properties(element)?),
    })
}

fn points(element: &Element) -> Built<Vec<Vec2>> {
    let parse = |word: &str| {
        let (x, y) = word.split_once(',')?;
        Some(vec2(x.parse().ok()?, y.parse().ok()?))
    };
    let point = |word| {
        parse(word).map_or_else(|| element.refuse(format!("`{}` is not a point", brief(word))), Ok)
    };
    element.get("points").unwrap_or("").split_whitespace().map(point).collect()
}

/// A class lists only the members that it overrides.
fn overlay(mut base: Properties, own: Properties) -> Properties {
    for (name, value) in own {
        let value = match (base.remove(&name), value) {
            (Some(Property::Class(base)), Property::Class(own)) => {
                Property::Class(overlay(base, own))
            }
            (_, value) => value,
        };
        base.insert(name, value);
    }
    base
}

pub fn properties(owner: &Element) -> Built<Properties> {
    let listed = owner.child("properties").into_iter().flat_map(|list| list.each("property"));
    let named = |element: &Element| match element.get("name") {
        Some(name) => Ok((name.into(), property(element)?)),
        None => element.refuse("the property has no `name`"),
    };
    listed.map(named).collect()
}

/// A value that is not of its stated type is kept as text, since it may be of no concern to us.
fn property(element: &Element) -> Built<Property> {
    let text = element.get("value").unwrap_or(&element.text);
    let typed = match element.get("type").unwrap_or("string") {
        "bool" => text.parse().ok().map(Property::Bool),
        "int" => whole(text).map(Property::Int),
        "float" => text.parse().ok().map(Property::Float),
        "object" => whole(text).map(Property::Object),
        "file" => Some(Property::File),
        "list" => Some(Property::List(element.each("item").map(property).collect::<Built<_>>()?)),
        "class" => Some(Property::Class(properties(element)?)),
        _ => None,
    };
    Ok(typed.unwrap_or_else(|| Property::Text(text.into())))
}
