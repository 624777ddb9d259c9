//! Gives a map's objects and layers unique names, which Tiled does not ask for.

use std::collections::{HashMap, HashSet};

use super::tiled::{self, Content, Layer, Property};

#[derive(Default)]
pub struct Names {
    prefix: String,
    /// How many objects have each name.
    objects_named: HashMap<String, usize>,
    layers_named: HashMap<String, usize>,
    by_id: HashMap<u32, String>,
    /// The objects that a property points at.
    referred: HashSet<u32>,
}

impl Names {
    pub fn new(map: &tiled::Map, prefix: &str) -> Self {
        let mut names = Self { prefix: prefix.into(), ..Self::default() };
        map.layers.iter().for_each(|layer| names.survey(layer));
        names
    }

    fn survey(&mut self, layer: &Layer) {
        self.note_references(&layer.properties);
        match &layer.content {
            Content::Group(layers) => layers.iter().for_each(|layer| self.survey(layer)),
            Content::Tiles(_) => *self.layers_named.entry(layer.name.clone()).or_default() += 1,
            Content::Objects(objects) => objects.iter().for_each(|object| {
                *self.objects_named.entry(object.name.clone()).or_default() += 1;
                self.by_id.insert(object.id, object.name.clone());
                self.note_references(&object.properties);
            }),
            Content::Image => {}
        }
    }

    fn note_references(&mut self, properties: &tiled::Properties) {
        for value in properties.values() {
            match value {
                Property::Object(id) if *id != 0 => _ = self.referred.insert(*id),
                Property::Class(properties) => self.note_references(properties),
                _ => {}
            }
        }
    }

    /// An object's name: with its id if others share it, or if it has none and needs one.
    pub fn object(&self, id: u32, name: &str) -> Option<String> {
        if !name.is_empty() && self.objects_named.get(name) == Some(&1) {
            return Some(format!("{}{name}", self.prefix));
        }
        let needed = !name.is_empty() || self.referred.contains(&id);
        // Old maps have no ids.
        (needed && id != 0).then(|| format!("{}{name}#{id}", self.prefix))
    }

    pub fn of_object(&self, id: u32) -> Option<String> {
        self.object(id, self.by_id.get(&id)?)
    }

    pub fn layer(&self, layer: &Layer) -> Option<String> {
        let (prefix, name, id) = (&self.prefix, &layer.name, layer.id);
        if self.layers_named.get(name) == Some(&1) && !self.objects_named.contains_key(name) {
            return (!name.is_empty()).then(|| format!("{prefix}{name}"));
        }
        (id != 0).then(|| format!("{prefix}{name}#layer{id}"))
    }

    /// What a typed name means: the map's own thing, or else the scene's.
    pub fn written(&self, name: &str) -> String {
        let own = self.objects_named.contains_key(name) || self.layers_named.contains_key(name);
        format!("{}{name}", if own { &self.prefix } else { "" })
    }
}
