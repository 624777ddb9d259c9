//! Finds a place in a document by walking to it and failing there, so that the parser tells where.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

/// Fails at a place such as `bodies[2].shapes[0]`, or at as much of it as the document has.
pub struct Finder<'a>(&'a str);

impl<'a> Finder<'a> {
    pub fn new(place: &'a str) -> Self {
        Self(place)
    }

    /// The next key or index, and the finder for the rest.
    fn split(&self) -> (&'a str, Self) {
        let place = self.0.trim_start_matches(['.', '[', ']']);
        let (first, rest) = place.split_at(place.find(['.', '[', ']']).unwrap_or(place.len()));
        (first, Self(rest))
    }
}

impl<'de> DeserializeSeed<'de> for Finder<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

/// The methods for plain values are left to fail.
impl<'de> Visitor<'de> for Finder<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("nothing")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let (wanted, rest) = self.split();
        while let Some(key) = if wanted.is_empty() { None } else { map.next_key::<String>()? } {
            if key == wanted {
                return map.next_value_seed(rest);
            }
            map.next_value::<IgnoredAny>()?;
        }
        Err(A::Error::custom("found"))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let (wanted, rest) = self.split();
        if let Ok(index) = wanted.parse::<usize>() {
            for _ in 0..index {
                list.next_element::<IgnoredAny>()?;
            }
            list.next_element_seed(rest)?;
        }
        Err(A::Error::custom("found"))
    }
}
