//! The user's own names for what is solid, and suggestions for a map that gives no body.

use std::collections::BTreeSet;

use super::MapOptions;
use super::tiled::Property;
use crate::error::brief;

/// The most names of each kind that a warning lists.
const LISTED: usize = 12;

/// What can mark a part of a map as solid.
#[derive(Clone, Copy)]
pub enum Mark {
    Layer,
    Class,
    Property,
}

/// Each mark's noun, flag and key in `maps`.
const WORDS: [[&str; 3]; 3] = [
    ["layer", "--solid-layer", "solid_layers"],
    ["class", "--solid-class", "solid_classes"],
    ["property", "--solid-property", "solid_properties"],
];

#[derive(Default)]
pub struct Solids {
    /// By mark, each with whether the map has it.
    named: [Vec<(String, bool)>; 3],
    /// By mark, the names of what was left out.
    candidates: [BTreeSet<String>; 3],
}

impl Solids {
    pub fn new(options: &MapOptions) -> Self {
        let lists = [&options.solid_layers, &options.solid_classes, &options.solid_properties];
        let named = lists.map(|list| list.iter().map(|name| (name.clone(), false)).collect());
        Self { named, ..Self::default() }
    }

    /// Whether the user has named this.
    pub fn has(&mut self, mark: Mark, name: &str) -> bool {
        let named = self.named[mark as usize].iter_mut();
        let same = named.filter(|(known, _)| known.trim().eq_ignore_ascii_case(name.trim()));
        same.map(|(_, found)| *found = true).count() > 0
    }

    /// What a property says of being solid, if the user has named it, as `name` or `name=value`.
    pub fn verdict(&mut self, name: &str, value: &Property) -> Option<bool> {
        let text = word(value)?;
        if self.has(Mark::Property, &format!("{}={text}", brief(name))) {
            return Some(true);
        }
        self.has(Mark::Property, name).then(|| is_on(&text))
    }

    pub fn suggest(&mut self, mark: Mark, name: &str) {
        if !name.is_empty() {
            self.candidates[mark as usize].insert(brief(name).into());
        }
    }

    /// Suggests a property that is switched on, or that has no value, as a bare marker has.
    pub fn suggest_property(&mut self, name: &str, value: &Property) {
        if word(value).is_some_and(|text| ["true", "yes", "1", ""].contains(&text.as_str())) {
            self.suggest(Mark::Property, name);
        }
    }

    /// A warning for each name that matched nothing.
    pub fn unmatched(&self) -> impl Iterator<Item = String> {
        self.named.iter().zip(WORDS).flat_map(|(named, [noun, ..])| {
            let missing = named.iter().filter(|(_, found)| !found);
            missing.map(move |(name, _)| {
                format!("nothing in it has the solid {noun} `{}`", brief(name))
            })
        })
    }

    /// What to tell the user if the map gave no body.
    pub fn advice(&self) -> Option<String> {
        let offer = |(names, [_, flag, key]): (&BTreeSet<String>, [&str; 3])| {
            let listed = Vec::from_iter(names.iter().take(LISTED).map(|name| format!("`{name}`")));
            let more = if names.len() > LISTED { " and more" } else { "" };
            (!names.is_empty())
                .then(|| format!("{flag} (`{key}` in `maps`), of {}{more}", listed.join(", ")))
        };
        let offers = Vec::from_iter(self.candidates.iter().zip(WORDS).filter_map(offer));
        (!offers.is_empty())
            .then(|| format!("gives no body; name what is solid with {}", offers.join("; or ")))
    }
}

fn word(value: &Property) -> Option<String> {
    match value {
        Property::Bool(on) => Some(on.to_string()),
        Property::Int(number) => Some(number.to_string()),
        Property::Float(number) => Some(number.to_string()),
        Property::Text(text) => Some(brief(text.trim()).to_lowercase()),
        Property::Object(_) | Property::File | Property::List(_) | Property::Class(_) => None,
    }
}

fn is_on(word: &str) -> bool {
    !["false", "no", "0"].contains(&word)
}
