//! Says what an unknown key may have meant, by looking round its place in the schema.

use std::sync::LazyLock;

use serde_json::{Map, Value};

use super::SceneFile;
use crate::error::{brief, nearest};

/// A key of another table is offered only if it is spelt at least this much alike, from 0 to 1.
const ALIKE: f64 = 0.85;

static SCHEMA: LazyLock<Value> = LazyLock::new(|| schemars::schema_for!(SceneFile).to_value());

type Keys = &'static Map<String, Value>;

/// The keys of the table, or of each table in the list, that a part of the schema describes.
fn keys_of(node: &'static Value) -> Option<Keys> {
    (node["properties"].as_object())
        .or_else(|| keys_of(SCHEMA.pointer(node["$ref"].as_str()?.strip_prefix('#')?)?))
        .or_else(|| keys_of(node.get("items")?))
        .or_else(|| node["anyOf"].as_array()?.iter().find_map(keys_of))
}

/// The cause of an error at `path`, from the table named `root`, if its last key is unknown.
pub fn unknown_key(root: &str, path: &[&str]) -> Option<String> {
    let (word, route) = path.split_last()?;
    let (mut outer, mut own) = (None, keys_of(SCHEMA["$defs"].get(root).unwrap_or(&SCHEMA))?);
    for key in route {
        (outer, own) = (Some(own), keys_of(own.get(*key)?)?);
    }
    if own.contains_key(*word) {
        return None;
    }
    let word = brief(word);
    let inner = || own.iter().filter_map(|(key, node)| Some((key, keys_of(node)?)));
    let around = inner().map(|(_, keys)| keys).chain(outer).flat_map(Map::keys);
    let alike = around.filter(|key| strsim::jaro_winkler(&word.to_lowercase(), key) > ALIKE);
    let near = nearest(word, own.keys().chain(alike).map(String::as_str))?;
    if own.contains_key(near) {
        return Some(format!("unknown key `{word}`; the nearest is `{near}`"));
    }
    let holders = inner().filter(|(_, keys)| keys.contains_key(near));
    let holders = Vec::from_iter(holders.map(|(key, _)| format!("`{key}`")));
    let home = match route {
        [.., last] if holders.is_empty() => format!("one level up, beside `{last}`"),
        _ => format!("one level down, in {}", holders.join(" or ")),
    };
    let subject =
        if near == word { "it".into() } else { format!("the nearest is `{near}`, which") };
    Some(format!("unknown key `{word}`; {subject} belongs {home}"))
}
