//! Reads Tiled's custom properties as the keys of a scene file.

use serde_json::{Map, Value, json};
use tiled::PropertyValue;

use super::Importer;
use crate::SceneError;
use crate::build::Built;
use crate::error::{brief, nearest};
use crate::format::{self, Table};
use crate::parse::reword;

/// The keys that a property may set.
pub type Keys<'a> = &'a [&'static [&'static str]];

const SOLID: &[&str] = &["solid"];
pub const SHAPE: Keys = &[format::Shape::FIELDS, SOLID];
pub const BODY: Keys = &[format::Body::FIELDS, format::Shape::FIELDS, SOLID];
pub const ANY: Keys = &[
    format::Body::FIELDS,
    format::Shape::FIELDS,
    format::Projectile::FIELDS,
    format::Mine::FIELDS,
    format::Emitter::FIELDS,
    format::Rope::FIELDS,
];
/// What is drawn in Tiled is not set by a property.
const DRAWN: [&str; 14] = [
    "name", "position", "angle", "offset", "via", "shapes", "circle", "rect", "capsule", "polygon",
    "segment", "chain", "image", "holes",
];
/// Keys whose values are names.
const REFERENCES: [&str; 4] = ["owner", "body", "from", "to"];
/// Keys that came after the first release, and that a game may have its own use for. Their properties are
/// written with [`PREFIX`].
const PREFIXED: [&str; 15] = [
    "tag",
    "field",
    "acceleration",
    "blast",
    "timer",
    "even",
    "turn",
    "burst",
    "pause",
    "pellets",
    "stiffness",
    "damping",
    "crater",
    "debris",
    "character",
];
const PREFIX: &str = "limpet2d.";
const MAX_VALUE_BYTES: usize = 1000;

fn settable(fields: &'static [&'static str]) -> impl Iterator<Item = &'static str> {
    // A mine's `chain` is a switch, unlike a shape's.
    let mine = fields.contains(&"fuse");
    fields.iter().copied().filter(move |key| !DRAWN.contains(key) || mine && *key == "chain")
}

/// Properties by key. Those of a layer are passed on to what is in it.
#[derive(Clone, Default)]
pub struct Properties(Map<String, Value>);

impl Properties {
    /// These, overridden by `inner`.
    pub fn and(&self, inner: &Self) -> Self {
        let mut all = self.clone();
        all.0.extend(inner.0.clone());
        all
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(key)
    }

    pub fn remove(&mut self, key: &str) -> Option<Value> {
        self.0.remove(key)
    }

    pub fn default_to(&mut self, key: &str, value: impl Into<Value>) {
        self.0.entry(key).or_insert(value.into());
    }

    /// `None` if nothing says either way.
    pub fn solid(&self) -> Option<bool> {
        self.get("solid").and_then(Value::as_bool)
    }

    /// The table that the keys of `T` among these make.
    pub fn table<T: Table>(&self) -> Built<T> {
        let known =
            settable(T::FIELDS).filter_map(|key| Some((key.into(), self.get(key)?.clone())));
        serde_path_to_error::deserialize(Value::Object(known.collect())).map_err(|error| {
            SceneError::new(error.path().to_string(), reword(&error.inner().to_string()))
        })
    }
}

impl Importer<'_> {
    /// Converts the properties that are among `keys`, and warns of the others.
    pub(super) fn properties(
        &mut self,
        given: &tiled::Properties,
        keys: Keys,
    ) -> Built<Properties> {
        let known = || keys.iter().flat_map(|fields| settable(fields));
        let mut properties = Map::new();
        for (name, value) in sorted(given) {
            // `mine.fuse` is the key `fuse` in the table `mine`.
            let bare = name.strip_prefix(PREFIX).unwrap_or(name);
            let (key, member) = bare.split_once('.').map_or((bare, None), |(a, b)| (a, Some(b)));
            let is_foreign = PREFIXED.contains(&key)
                || key == "destructible"
                    && !self
                        .value(key, value)
                        .is_ok_and(|value| value.is_boolean() && member.is_none());
            if is_foreign && bare == name && known().any(|known| known == key) {
                let name = brief(name);
                self.warn(&format!(
                    "the property `{name}` is not used; for the scene key, write `{PREFIX}{name}`"
                ));
                continue;
            } else if !known().any(|known| known == key) {
                let near = nearest(key, known())
                    .filter(|near| strsim::jaro_winkler(&brief(key).to_lowercase(), near) > 0.85);
                let hint = near.map(|near| format!("; the nearest key is `{near}`"));
                self.warn(&format!(
                    "the property `{}` is not used{}",
                    brief(name),
                    hint.unwrap_or_default()
                ));
                continue;
            }
            let value = self
                .value(member.unwrap_or(key), value)
                .map_err(|error| error.within(brief(name)))?;
            let slot = properties.entry(key).or_insert(Value::Null);
            match member {
                Some(member) if slot.is_object() => slot[member] = value,
                Some(member) => *slot = json!({member: value}),
                None => *slot = value,
            }
        }
        match properties.get("solid") {
            Some(Value::Bool(_)) | None => Ok(Properties(properties)),
            Some(other) => {
                Err(SceneError::new("solid", format!("is {other}, but must be true or false")))
            }
        }
    }

    fn value(&self, key: &str, value: &PropertyValue) -> Built<Value> {
        let refuse = |cause: String| Err(SceneError::new("", cause));
        Ok(match value {
            PropertyValue::BoolValue(on) => switch(key, *on),
            PropertyValue::IntValue(number) => json!(number),
            PropertyValue::FloatValue(number) if number.is_finite() => json!(number),
            PropertyValue::FloatValue(number) => return refuse(format!("is {number}")),
            // Tiled's way to say that no object is chosen.
            PropertyValue::ObjectValue(0) => Value::Null,
            PropertyValue::ObjectValue(id) => match self.names.of_object(*id) {
                Some(name) => json!(name),
                None => return refuse(format!("refers to object {id}, which is not in the map")),
            },
            PropertyValue::StringValue(text) if text.len() > MAX_VALUE_BYTES => {
                return refuse(format!("is longer than the limit of {MAX_VALUE_BYTES} bytes"));
            }
            PropertyValue::StringValue(name) if REFERENCES.contains(&key) => {
                json!((!name.is_empty()).then(|| self.names.written(name)))
            }
            PropertyValue::StringValue(text) => from_text(key, text.trim()),
            PropertyValue::ListValue(items) => {
                items.iter().map(|item| self.value("", item)).collect::<Built<_>>()?
            }
            PropertyValue::ClassValue { properties, .. } => {
                let members = sorted(properties).into_iter();
                let members =
                    members.map(|(key, value)| Ok((key.clone(), self.value(key, value)?)));
                Value::Object(members.collect::<Built<_>>()?)
            }
            _ => return refuse("cannot be a file or a colour".into()),
        })
    }
}

/// In a fixed order, so that a map always gives the same warnings and the same error.
fn sorted(properties: &tiled::Properties) -> Vec<(&String, &PropertyValue)> {
    let mut sorted: Vec<_> = properties.iter().collect();
    sorted.sort_by_key(|&(name, _)| name);
    sorted
}

/// A tick box can stand for the usual value of a key that is not a switch.
fn switch(key: &str, on: bool) -> Value {
    match key {
        "one_way" => json!(on.then_some([0, 1])),
        "mine" | "projectile" | "character" => json!(on.then(Map::new)),
        _ => json!(on),
    }
}

/// A new property is a string unless its author says otherwise, and Tiled has no type for a point.
fn from_text(key: &str, text: &str) -> Value {
    let parsed = serde_json::from_str(text).or_else(|_| serde_json::from_str(&format!("[{text}]")));
    match parsed {
        Ok(Value::Bool(on)) => switch(key, on),
        Ok(value) if !text.is_empty() => value,
        _ => json!(text),
    }
}
