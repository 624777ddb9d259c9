//! Snapshots as bytes.
//!
//! A file is `LIMPET2D`, a 32-bit version, the 64-bit length and XXH3 hash of the rest, all little
//! endian, and then a postcard encoding of [`Contents`]. Any change to a type that it holds is a new
//! version, which must still read the older ones: `tests/fixtures` keeps a file of each.

use std::borrow::Cow;

use hecs::Entity;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::columns::{Group, Registry, WorldCopy};
use super::{Engine, Snapshot, SnapshotError};

const MAGIC: &[u8; 8] = b"LIMPET2D";
pub const VERSION: u32 = 1;
const HEADER: usize = 28;

/// A component's name, and its encoded values.
type Column = (String, Vec<u8>);

#[derive(Serialize, Deserialize)]
struct Contents<'a> {
    /// Each group's entities, and its columns.
    groups: Vec<(Cow<'a, [Entity]>, Vec<Column>)>,
    free: Cow<'a, [Entity]>,
    engine: Cow<'a, Engine>,
}

pub fn encode(snapshot: &Snapshot, registry: &Registry) -> Result<Vec<u8>, SnapshotError> {
    let mut groups = Vec::new();
    for group in &snapshot.world.groups {
        let columns = group.columns.iter().map(|(kind, values)| {
            let refuse =
                |reason: String| SnapshotError::Unsavable { component: kind.type_name, reason };
            let codec =
                kind.codec.ok_or_else(|| refuse("it was registered without a name".into()))?;
            if registry.named(codec.name).count() > 1 {
                return Err(refuse(format!("another component is also named `{}`", codec.name)));
            }
            Ok((
                codec.name.into(),
                (codec.encode)(values).map_err(|error| refuse(error.to_string()))?,
            ))
        });
        groups.push((Cow::from(&group.entities), columns.collect::<Result<_, _>>()?));
    }
    let contents = Contents {
        groups,
        free: Cow::from(&snapshot.world.free),
        engine: Cow::Borrowed(&snapshot.engine),
    };
    let body = postcard::to_stdvec(&contents).map_err(|error| SnapshotError::Unsavable {
        component: "Simulation",
        reason: error.to_string(),
    })?;
    let (length, hash) = ((body.len() as u64).to_le_bytes(), xxh3_64(&body).to_le_bytes());
    Ok([&MAGIC[..], &VERSION.to_le_bytes(), &length, &hash, &body].concat())
}

/// Checks the header, and returns what follows it.
fn open(bytes: &[u8]) -> Result<&[u8], SnapshotError> {
    if bytes.is_empty() || !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
        return Err(SnapshotError::NotASnapshot);
    }
    let truncated =
        |expected: u64| SnapshotError::Truncated { expected, found: bytes.len() as u64 };
    let (header, body) = bytes.split_at_checked(HEADER).ok_or(truncated(HEADER as u64))?;
    let number = |range: std::ops::Range<usize>| {
        header[range].iter().rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte))
    };
    let (version, length, hash) = (number(8..12) as u32, number(12..20), number(20..28));
    if version > VERSION {
        Err(SnapshotError::Newer { found: version, supported: VERSION })
    } else if length > body.len() as u64 {
        Err(truncated(length.saturating_add(HEADER as u64)))
    } else if version == 0 || length != body.len() as u64 || hash != xxh3_64(body) {
        Err(SnapshotError::Corrupt("its checksum does not match".into()))
    } else {
        Ok(body)
    }
}

pub fn decode(bytes: &[u8], registry: &Registry) -> Result<Snapshot, SnapshotError> {
    let corrupt = SnapshotError::Corrupt;
    let contents: Contents =
        postcard::from_bytes(open(bytes)?).map_err(|error| corrupt(error.to_string()))?;
    let mut world = WorldCopy { groups: Vec::new(), free: contents.free.into_owned() };
    for (entities, stored) in contents.groups {
        let columns = stored.iter().map(|(name, bytes)| {
            let kind = registry
                .named(name)
                .next()
                .ok_or_else(|| SnapshotError::UnknownComponent(name.clone()))?;
            let values = kind.codec.and_then(|codec| (codec.decode)(bytes, entities.len()));
            Ok((
                *kind,
                values.ok_or_else(|| {
                    corrupt(format!("its `{name}` components do not fit the registered type"))
                })?,
            ))
        });
        world.groups.push(Group {
            columns: columns.collect::<Result<_, _>>()?,
            entities: entities.into_owned(),
        });
    }
    // Every id is alive or free, which also bounds the memory that a file can ask for.
    let mut seen = vec![false; world.all_entities().count()];
    if !world.all_entities().all(|entity| {
        seen.get_mut(entity.id() as usize).is_some_and(|seen| !std::mem::replace(seen, true))
    }) {
        return Err(corrupt("its entity ids repeat or leave gaps".into()));
    }
    let mut engine = contents.engine.into_owned();
    engine.settings.validate().map_err(|error| corrupt(error.to_string()))?;
    engine.state.bodies.parts.plant_trees();
    Ok(Snapshot { world, engine })
}
