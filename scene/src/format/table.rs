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
        let most = u64::MAX >> (64 - 8 * size_of::<T>());
        let value = deserializer.deserialize_any(WholeVisitor { most })?;
        T::try_from(value).map(Self).map_err(|_| out_of_range(value, most))
    }
}

fn out_of_range<E: Error>(number: impl fmt::Debug, most: u64) -> E {
    E::custom(format!("is {number:?}, but must be a whole number from 0 to {most}"))
}

struct WholeVisitor {
    most: u64,
}

impl Visitor<'_> for WholeVisitor {
    type Value = u64;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a whole number")
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<u64, E> {
        Ok(number)
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<u64, E> {
        number.try_into().map_err(|_| out_of_range(number, self.most))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<u64, E> {
        let exact = number.fract() == 0.0 && (0.0..9e15).contains(&number);
        exact.then_some(number as u64).ok_or_else(|| out_of_range(number, self.most))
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
    /// Its name in the schema.
    const NAME: &str;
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
            const NAME: &str = stringify!($name);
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
