//! How a column of components is written to a file and read from one.

use std::sync::Arc;

use hecs::Component;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::records::{Record, Stored};
use super::registry::{Values, values_of};

/// A list of components, in either form or in both.
#[derive(Serialize, Deserialize)]
pub struct Encoded {
    /// MessagePack, with the names of fields and variants.
    tagged: Option<ByteBuf>,
    /// Postcard, by position. Beside a tagged form it is only for the build that wrote it.
    positional: Option<ByteBuf>,
}

#[derive(Clone, Copy)]
pub struct Codec {
    /// Fails with the reason.
    pub encode: fn(&Values) -> Result<Encoded, String>,
    /// Given how many values there must be, and whether this build wrote them.
    pub decode: fn(&Encoded, usize, bool) -> Option<Values>,
}

impl Codec {
    pub fn of_built_in<T: Component + Stored + Serialize + DeserializeOwned>() -> Self {
        Self {
            encode: |values| {
                let values = values_of::<T>(values);
                let tagged = to_tagged(&values.iter().map(T::store).collect::<Vec<_>>())?;
                Ok(Encoded { tagged: Some(tagged), positional: Some(to_positional(values)?) })
            },
            decode: |encoded, count, exact| {
                let load = |records: Vec<Record<T>>| records.into_iter().map(T::load).collect();
                encoded.read::<T>(count, exact, |bytes| rmp_serde::from_slice(bytes).ok().map(load))
            },
        }
    }

    pub fn of_user<T: Component + Serialize + DeserializeOwned>() -> Self {
        Self {
            encode: |values| encode_user(values_of::<T>(values)),
            decode: |encoded, count, _| {
                encoded.read::<T>(count, false, |bytes| rmp_serde::from_slice(bytes).ok())
            },
        }
    }
}

impl Encoded {
    fn read<T: Component + DeserializeOwned>(
        &self,
        count: usize,
        exact: bool,
        from_tagged: impl Fn(&[u8]) -> Option<Vec<T>>,
    ) -> Option<Values> {
        let values = match (&self.tagged, &self.positional) {
            (tagged, Some(bytes)) if exact || tagged.is_none() => from_positional(bytes, count)?,
            (tagged, _) => from_tagged(tagged.as_ref()?)?,
        };
        (values.len() == count).then(|| Arc::new(values) as Values)
    }
}

/// Neither form holds all that serde can describe, so each is read back before it is trusted.
fn encode_user<T: Serialize + DeserializeOwned>(values: &[T]) -> Result<Encoded, String> {
    let positional = to_positional(values);
    let tagged = to_tagged(values).and_then(|bytes| {
        let copies: Vec<T> = rmp_serde::from_slice(&bytes)
            .map_err(|error| format!("what it writes cannot be read back: {error}"))?;
        // MessagePack reads `Some(None)` as `None`, which the other form tells apart.
        let lengths = positional
            .as_ref()
            .ok()
            .zip(to_positional(&copies).ok())
            .map(|(old, new)| [old.len(), new.len()]);
        if lengths.is_some_and(|[old, new]| old != new) {
            Err("it reads back as another value".into())
        } else {
            Ok(bytes)
        }
    });
    match (tagged, positional) {
        (Ok(bytes), _) => Ok(Encoded { tagged: Some(bytes), positional: None }),
        (_, Ok(bytes)) if from_positional::<T>(&bytes, values.len()).is_some() => {
            Ok(Encoded { tagged: None, positional: Some(bytes) })
        }
        (Err(reason), _) => Err(reason),
    }
}

pub fn to_tagged<T: Serialize + ?Sized>(value: &T) -> Result<ByteBuf, String> {
    rmp_serde::to_vec_named(value).map(ByteBuf::from).map_err(|error| error.to_string())
}

pub fn to_positional<T: Serialize + ?Sized>(value: &T) -> Result<ByteBuf, String> {
    postcard::to_stdvec(value).map(ByteBuf::from).map_err(|error| error.to_string())
}

fn from_positional<T: DeserializeOwned>(bytes: &[u8], count: usize) -> Option<Vec<T>> {
    // The count comes first, and is checked before anything is allocated for it.
    postcard::take_from_bytes::<usize>(bytes).ok().filter(|(stated, _)| *stated == count)?;
    let (values, rest) = postcard::take_from_bytes(bytes).ok()?;
    rest.is_empty().then_some(values)
}
