//! Snapshots as bytes.
//!
//! A file is `LIMPET2D`, a 32-bit version, the 64-bit length and XXH3 hash of the rest, all little
//! endian. The rest is [`Contents`] in MessagePack, with the names of fields. An older version is
//! turned into that first. `tests/fixtures` keeps files of each.

use std::io::Read;

use hecs::{Entity, World};
use limpet2d_core::Settings;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use xxhash_rust::xxh3::xxh3_64;

use super::codec::{Encoded, to_positional, to_tagged};
use super::durable::{Durable, Switches};
use super::rebuild::rebuild;
use super::records::Stored;
use super::world::{Group, WorldCopy};
use super::{Engine, Registry, Snapshot, SnapshotError, v1};
use crate::engine::schedule::Mechanics;
use crate::engine::tuning::Tuning;

const MAGIC: &[u8; 8] = b"LIMPET2D";
const VERSION: u32 = 2;
const HEADER: usize = 28;

/// Marks the exact part as this build's. It is a hash of the sources, so any change to them moves it.
pub const LAYOUT: &str = env!("LIMPET2D_LAYOUT");

#[derive(Serialize, Deserialize)]
struct Contents {
    groups: Vec<StoredGroup>,
    /// The entities that will be spawned next, the last first.
    free: Vec<Entity>,
    /// A [`Durable`], in MessagePack.
    durable: ByteBuf,
    /// A [`LAYOUT`], and that build's [`Engine`] in postcard.
    exact: Option<(String, ByteBuf)>,
}

#[derive(Serialize, Deserialize)]
struct StoredGroup {
    entities: Vec<Entity>,
    /// By the components' names.
    columns: Vec<(String, Encoded)>,
}

/// `snapshot` must be that of `world`.
pub fn encode(
    snapshot: &Snapshot,
    world: &World,
    registry: &Registry,
) -> Result<Vec<u8>, SnapshotError> {
    let mut groups = Vec::new();
    let is_needed = |group: &&Group| {
        !group.entities.is_empty() || group.columns.iter().all(|(kind, _)| kind.codec.is_some())
    };
    for group in snapshot.world.groups.iter().filter(is_needed) {
        let columns = group.columns.iter().map(|(kind, values)| {
            let refuse =
                |reason: String| SnapshotError::Unsavable { component: kind.type_name, reason };
            let (name, codec) =
                kind.codec.ok_or_else(|| refuse("it was registered without a name".into()))?;
            if registry.named(name).count() > 1 {
                return Err(refuse(format!("another component is also named `{name}`")));
            }
            Ok((name.into(), (codec.encode)(values).map_err(refuse)?))
        });
        groups.push(StoredGroup {
            entities: group.entities.clone(),
            columns: columns.collect::<Result<_, _>>()?,
        });
    }

    let Engine { settings, mechanics, state } = &snapshot.engine;
    let body =
        to_tagged(&Durable::of(settings, *mechanics, state, Some(world))).and_then(|durable| {
            let exact = Some((LAYOUT.into(), to_positional(&snapshot.engine)?));
            to_tagged(&Contents { groups, free: snapshot.world.free.clone(), durable, exact })
        });
    let body =
        body.map_err(|reason| SnapshotError::Unsavable { component: "Simulation", reason })?;
    let (length, hash) = ((body.len() as u64).to_le_bytes(), xxh3_64(&body).to_le_bytes());
    Ok([&MAGIC[..], &VERSION.to_le_bytes(), &length, &hash, &body].concat())
}

struct Header {
    version: u32,
    length: u64,
    hash: u64,
}

impl Header {
    fn of(bytes: &[u8]) -> Result<Self, SnapshotError> {
        if bytes.is_empty() || !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
            return Err(SnapshotError::NotASnapshot);
        }
        let header = bytes.get(..HEADER).ok_or(SnapshotError::Truncated {
            expected: HEADER as u64,
            found: bytes.len() as u64,
        })?;
        let number = |range: std::ops::Range<usize>| {
            header[range].iter().rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte))
        };
        match number(8..12) as u32 {
            0 => Err(SnapshotError::Corrupt("its version is 0".into())),
            found if found > VERSION => Err(SnapshotError::Newer { found, supported: VERSION }),
            version => Ok(Self { version, length: number(12..20), hash: number(20..28) }),
        }
    }
}

/// Reads a file's header, and then no more than that calls for.
pub fn read(mut reader: impl Read) -> Result<Vec<u8>, SnapshotError> {
    let mut bytes = Vec::new();
    let mut take = |count: u64, bytes: &mut Vec<u8>| {
        reader
            .by_ref()
            .take(count)
            .read_to_end(bytes)
            .map_err(|error| SnapshotError::Unreadable(error.to_string()))
    };
    take(HEADER as u64, &mut bytes)?;
    take(Header::of(&bytes)?.length, &mut bytes)?;
    Ok(bytes)
}

/// It uses the exact part only if that is marked with `layout`.
pub fn decode(bytes: &[u8], registry: &Registry, layout: &str) -> Result<Snapshot, SnapshotError> {
    let (Header { version, length, hash }, body) = (Header::of(bytes)?, &bytes[HEADER..]);
    if length > body.len() as u64 {
        return Err(SnapshotError::Truncated {
            expected: length.saturating_add(HEADER as u64),
            found: bytes.len() as u64,
        });
    } else if length != body.len() as u64 || hash != xxh3_64(body) {
        return Err(corrupt("its checksum does not match"));
    }
    let built_in = |name: &str| registry.named(name).next().and_then(|kind| kind.built_in);
    let migrated =
        (version == 1).then(|| v1::migrate(body, &built_in)).transpose().map_err(corrupt)?;
    let Contents { groups, free, durable, exact } =
        rmp_serde::from_slice(migrated.as_deref().unwrap_or(body)).map_err(corrupt)?;
    let exact = exact.filter(|(mark, _)| mark == layout);
    let world = decode_world(groups, free, exact.is_some(), registry)?;

    let engine = if let Some((_, bytes)) = exact {
        let mut engine: Engine = postcard::from_bytes(&bytes).map_err(corrupt)?;
        engine.settings.validate().map_err(corrupt)?;
        engine.state.bodies.parts.plant_trees();
        engine
    } else {
        let durable: Durable = rmp_serde::from_slice(&durable).map_err(corrupt)?;
        let Switches { projectiles, mines, ropes, emitters } = durable.mechanics;
        let (settings, mechanics) =
            (Settings::load(durable.settings), Mechanics { projectiles, mines, ropes, emitters });
        settings.validate().map_err(corrupt)?;
        Engine {
            settings,
            mechanics,
            state: rebuild(durable, &mut world.build(), mechanics, &Tuning::new(&settings)),
        }
    };
    Ok(Snapshot { world, engine })
}

fn decode_world(
    groups: Vec<StoredGroup>,
    free: Vec<Entity>,
    exact: bool,
    registry: &Registry,
) -> Result<WorldCopy, SnapshotError> {
    let mut world = WorldCopy { groups: Vec::new(), free };
    for StoredGroup { entities, columns } in groups {
        let columns = columns.iter().map(|(name, encoded)| {
            let kind = registry
                .named(name)
                .next()
                .ok_or_else(|| SnapshotError::UnknownComponent(name.clone()))?;
            let values =
                kind.codec.and_then(|(_, codec)| (codec.decode)(encoded, entities.len(), exact));
            Ok((
                *kind,
                values.ok_or_else(|| {
                    corrupt(format!("its `{name}` components do not fit the registered type"))
                })?,
            ))
        });
        world.groups.push(Group { columns: columns.collect::<Result<_, _>>()?, entities });
    }
    // Every id is alive or free, which also bounds the memory that a file can ask for.
    let mut seen = vec![false; world.all_entities().count()];
    let is_new = |entity: Entity| {
        seen.get_mut(entity.id() as usize).is_some_and(|seen| !std::mem::replace(seen, true))
    };
    if world.all_entities().all(is_new) {
        Ok(world)
    } else {
        Err(corrupt("its entity ids repeat or leave gaps"))
    }
}

fn corrupt(reason: impl ToString) -> SnapshotError {
    SnapshotError::Corrupt(reason.to_string())
}
