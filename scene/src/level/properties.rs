//! Reads Tiled's custom properties as the keys of a scene file.

use serde_json::{Map, Value, json};

use super::tiled::{self, Property};
use super::{Importer, SCALE_KEY};
use crate::SceneError;
use crate::build::Built;
use crate::error::{brief, nearest};
use crate::format::{self, Table};
use crate::parse::explain;

/// Some keys that a property may set, and a test of their values' types.
pub struct KeySet {
    fields: &'static [&'static str],
    check: fn(&Properties) -> Built<()>,
}

pub type Keys = &'static [KeySet];

const fn keys_of<T: Table>() -> KeySet {
    KeySet { fields: T::FIELDS, check: |properties| properties.table::<T>().map(drop) }
}

const SOLID: KeySet = KeySet {
    fields: &["solid"],
    check: |properties| {
        properties
            .solid()
            .map(drop)
            .ok_or_else(|| SceneError::new("solid", "must be true or false"))
    },
};
const SCALE: KeySet = KeySet { fields: &[SCALE_KEY], ..keys_of::<format::Map>() };
pub const PROJECTILE: KeySet = keys_of::<format::Projectile>();
pub const MINE: KeySet = keys_of::<format::Mine>();
pub const EMITTER: KeySet = keys_of::<format::Emitter>();
pub const ROPE: KeySet = keys_of::<format::Rope>();
pub const SHAPE: Keys = &[keys_of::<format::Shape>(), SOLID];
pub const BODY: Keys = &[keys_of::<format::Body>(), keys_of::<format::Shape>(), SOLID];
pub const ANY: Keys =
    &[keys_of::<format::Body>(), keys_of::<format::Shape>(), PROJECTILE, MINE, EMITTER, ROPE];
pub const MAP: Keys = &[keys_of::<format::World>(), SCALE];
/// The scene's own `world` counts, so the map's settings are reported as unused.
pub const INCLUDED_MAP: Keys = &[SCALE];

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
        merge(&mut all.0, inner.0.clone());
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
        serde_path_to_error::deserialize(Value::Object(known.collect()))
            .map_err(|error| explain(T::NAME, error.path(), &error.inner().to_string()))
    }
}

/// Overrides the keys of `outer`, and those of its tables one by one.
fn merge(outer: &mut Map<String, Value>, inner: Map<String, Value>) {
    for (key, value) in inner {
        match (outer.entry(key).or_insert(Value::Null), value) {
            (Value::Object(outer), Value::Object(inner)) => merge(outer, inner),
            (slot, value) => *slot = value,
        }
    }
}

impl Importer<'_> {
    /// Converts the properties that are among `keys`, and warns of the others.
    pub(super) fn properties(
        &mut self,
        given: &tiled::Properties,
        keys: Keys,
    ) -> Built<Properties> {
        let (mut properties, mut solid) = (Properties::default(), None);
        for (name, value) in given {
            if let Some(verdict) = self.solids.verdict(name, value) {
                solid = solid.max(Some(verdict));
                continue;
            }
            match self.convert(name, value, keys)? {
                Ok(own) => merge(&mut properties.0, own.0),
                Err(hint) => {
                    self.solids.suggest_property(name, value);
                    self.warn(&format!("the property `{}` is not used{hint}", brief(name)));
                }
            }
        }
        solid.into_iter().for_each(|solid| properties.default_to("solid", solid));
        Ok(properties)
    }

    /// The key that a property sets, or the end of a warning if it is the game's own.
    fn convert(
        &self,
        name: &str,
        value: &Property,
        keys: Keys,
    ) -> Built<Result<Properties, String>> {
        let bare = name.strip_prefix(PREFIX).unwrap_or(name);
        // `mine.fuse` is the key `fuse` in the table `mine`.
        let path = Vec::from_iter(bare.splitn(3, '.'));
        let (key, last) = (path[0], path[path.len() - 1]);
        let Some(set) = keys.iter().find(|set| settable(set.fields).any(|known| known == key))
        else {
            let near = nearest(key, keys.iter().flat_map(|set| settable(set.fields)))
                .filter(|near| strsim::jaro_winkler(&brief(key).to_lowercase(), near) > 0.85);
            return Ok(Err(near
                .map(|near| format!("; the nearest key is `{near}`"))
                .unwrap_or_default()));
        };
        if PREFIXED.contains(&key) && bare == name {
            return Ok(Err(format!("; for the scene key, write `{PREFIX}{}`", brief(name))));
        }
        let value = self.value(last, value).map_err(|error| error.within(brief(name)))?;
        let value = path[1..].iter().rfold(value, |value, &member| json!({member: value}));
        let own = Properties(Map::from_iter([(key.into(), value)]));
        // A rope's ends are drawn, so these name only their bodies.
        let checked = if matches!(key, "from" | "to") { Ok(()) } else { (set.check)(&own) };
        match checked {
            Ok(()) => Ok(Ok(own)),
            Err(error) if bare != name || key == SCALE_KEY => Err(error),
            Err(error) => {
                Ok(Err(format!(", since it does not fit the scene key: {}", error.cause)))
            }
        }
    }

    fn value(&self, key: &str, value: &Property) -> Built<Value> {
        let refuse = |cause: String| Err(SceneError::new("", cause));
        Ok(match value {
            Property::Bool(on) => switch(key, *on),
            Property::Int(number) => json!(number),
            Property::Float(number) if number.is_finite() => json!(number),
            Property::Float(number) => return refuse(format!("is {number}")),
            Property::Object(0) => Value::Null,
            Property::Object(id) => match self.names.of_object(*id) {
                Some(name) => json!(name),
                None => return refuse(format!("refers to object {id}, which is not in the map")),
            },
            Property::Text(text) if text.len() > MAX_VALUE_BYTES => {
                json!(format!("a text past the limit of {MAX_VALUE_BYTES} bytes"))
            }
            Property::Text(name) if REFERENCES.contains(&key) => {
                json!((!name.is_empty()).then(|| self.names.written(name)))
            }
            Property::Text(text) => from_text(key, text.trim()),
            Property::File => json!("a file"),
            Property::List(items) => {
                items.iter().map(|item| self.value("", item)).collect::<Built<_>>()?
            }
            Property::Class(members) => {
                let members =
                    members.iter().map(|(key, value)| Ok((key.clone(), self.value(key, value)?)));
                Value::Object(members.collect::<Built<_>>()?)
            }
        })
    }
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
