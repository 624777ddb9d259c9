//! How the format's tables, pairs and whole numbers are read.

use std::fmt;
use std::marker::PhantomData;

use limpet2d::glam::Vec2;
use schemars::JsonSchema;
use serde::de::{DeserializeOwned, Error, IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// A whole number, which may be written with a decimal point.
#[derive(Clone, Copy, Debug, JsonSchema)]
#[schemars(transparent, inline)]
pub struct Whole<T>(pub T);

impl<'de, T: TryFrom<u64>> Deserialize<'de> for Whole<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = serde_json::Number::deserialize(deserializer)?;
        let rounded =
            number.as_f64().filter(|value| value.fract() == 0.0 && (0.0..9e15).contains(value));
        let value = number
            .as_u64()
            .or(rounded.map(|value| value as u64))
            .and_then(|value| T::try_from(value).ok());
        let most = u64::MAX >> (64 - 8 * size_of::<T>());
        value.map(Self).ok_or_else(|| {
            D::Error::custom(format!("is {number}, but must be a whole number from 0 to {most}"))
        })
    }
}

/// A list of exactly two. From TOML, a plain array would drop any more without a word.
#[derive(Clone, Copy, Debug, Default, JsonSchema)]
#[schemars(transparent, inline)]
pub struct Pair<T>(pub [T; 2]);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Pair<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(PairVisitor(PhantomData))
    }
}

struct PairVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for PairVisitor<T> {
    type Value = Pair<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of 2 items")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Pair<T>, A::Error> {
        let wrong = |count| A::Error::custom(format!("needs 2 items, but has {count}"));
        let first = list.next_element()?.ok_or_else(|| wrong("none"))?;
        let second = list.next_element()?.ok_or_else(|| wrong("one"))?;
        match list.next_element::<IgnoredAny>()? {
            Some(_) => Err(wrong("more")),
            None => Ok(Pair([first, second])),
        }
    }
}

impl From<Pair<f32>> for Vec2 {
    fn from(pair: Pair<f32>) -> Self {
        pair.0.into()
    }
}

impl From<Vec2> for Pair<f32> {
    fn from(point: Vec2) -> Self {
        Self(point.into())
    }
}

/// A set of keys in a scene file.
pub trait Table: DeserializeOwned {
    /// Its fields, by their names in the code.
    const FIELDS: &[&str];
}

/// Declares tables whose keys are all optional to the parser, and none of them unknown.
macro_rules! tables {
    ($($(#[doc = $doc:literal])* $name:ident { $($(#[$meta:meta])* $key:ident: $kind:ty,)* })*) => {$(
        $(#[doc = $doc])*
        #[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
        #[serde(remote = "Self", default, deny_unknown_fields)]
        #[schemars(!remote, !default)]
        pub struct $name {
            $($(#[$meta])* pub $key: Option<$kind>,)*
        }

        impl Table for $name {
            const FIELDS: &[&str] = &[$(stringify!($key)),*];
        }

        /// The derived code would also take a list, and read its items as the keys in order.
        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_map(TableVisitor::<$name>(PhantomData))
            }
        }

        impl<'de> Visitor<'de> for TableVisitor<$name> {
            type Value = $name;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a table of keys")
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<$name, A::Error> {
                $name::deserialize(MapAccessDeserializer::new(map))
            }
        }
    )*};
}

pub(super) use tables;

pub struct TableVisitor<T>(pub PhantomData<T>);
