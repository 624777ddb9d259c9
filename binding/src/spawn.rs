//! Spawns, removes and acts on things, from the scene format's tables.

use std::mem::take;

use limpet2d::prelude::*;
use serde_json::Value;

use crate::error::check_array;
use crate::{Error, Id, Result, Run, id};

/// The most things that one call spawns.
const MAX_ROWS: usize = 8_000_000;

/// The keys of the spawned tables that hold a name, as JSON pointers.
const NAMING_KEYS: [&str; 8] =
    ["/a", "/b", "/owner", "/body", "/from/body", "/to/body", "/projectile/owner", "/mine/owner"];

/// The same, of the script's entries.
const VERBS: [&str; 9] =
    ["/despawn", "/detonate", "/release", "/set", "/impulse", "/carve", "/fill", "/jump", "/drop"];

/// Writes the ids under `keys` as the names that the scene's builder takes for them.
fn name_ids(table: &mut Value, keys: &[&str]) {
    for key in keys {
        if let Some(value) = table.pointer_mut(key).filter(|value| value.is_u64()) {
            *value = format!("#{value}").into();
        }
    }
}

/// The values of one key, row by row.
#[derive(Clone, Copy, Debug)]
pub enum Varied<'a> {
    /// One number to a row.
    Numbers(&'a [f64]),
    /// `x, y` for each row.
    Points(&'a [f64]),
    /// For a key that takes a name.
    Ids(&'a [Id]),
    /// Anything else, such as words or flags.
    Values(&'a [Value]),
}

impl Varied<'_> {
    fn check(self, key: &str, rows: usize) -> Result<()> {
        match self {
            Self::Numbers(values) => check_array(key, values, rows, 1),
            Self::Points(values) => check_array(key, values, rows, 2),
            Self::Ids(ids) if ids.len() == rows => Ok(()),
            Self::Ids(ids) => {
                Err(Error::Argument(format!("{key}: has {} ids for {rows} rows", ids.len())))
            }
            Self::Values(values) if values.len() == rows => Ok(()),
            Self::Values(values) => {
                Err(Error::Argument(format!("{key}: has {} values for {rows} rows", values.len())))
            }
        }
    }

    fn row(self, row: usize) -> Value {
        match self {
            Self::Numbers(values) => values[row].into(),
            Self::Points(values) => values[2 * row..][..2].into(),
            Self::Ids(ids) => format!("#{}", ids[row]).into(),
            Self::Values(values) => values[row].clone(),
        }
    }
}

/// The value at a place such as `shapes[0].circle` or `shapes.0.circle`. Keys that are missing are added.
fn place<'a>(table: &'a mut Value, path: &str) -> Option<&'a mut Value> {
    let mut keys = path.split(['.', '[', ']']).filter(|key| !key.is_empty()).peekable();
    keys.peek()?;
    keys.try_fold(table, |value, key| match value {
        Value::Array(items) => items.get_mut(key.parse::<usize>().ok()?),
        Value::Null | Value::Object(_) => Some(&mut value[key]),
        Value::Bool(_) | Value::Number(_) | Value::String(_) => None,
    })
}

impl Run {
    /// Spawns tables of the scene format's `list`: `bodies`, `projectiles`, `mines`, `joints`, `ropes` or
    /// `emitters`. The name of something that has been removed may be used again.
    pub fn spawn(&mut self, list: &str, mut tables: Vec<Value>) -> Result<Vec<Id>> {
        let spawned =
            self.scene_mut().spawn_tables(list, tables.len(), Value::Null, |row, table| {
                *table = take(&mut tables[row]);
                name_ids(table, &NAMING_KEYS);
            });
        Ok(spawned?.into_iter().map(id).collect())
    }

    /// Spawns `rows` copies of `table`, each with its own value at the places of `varied`, such as `position`
    /// or `shapes[0].circle`.
    pub fn spawn_rows(
        &mut self,
        list: &str,
        mut table: Value,
        rows: usize,
        varied: &[(&str, Varied)],
    ) -> Result<Vec<Id>> {
        if rows > MAX_ROWS {
            return Err(Error::Argument(format!("{rows} rows are past the limit of {MAX_ROWS}")));
        }
        name_ids(&mut table, &NAMING_KEYS);
        let mut put_first_row = |path: &str, values: Varied| -> Result<()> {
            let value = place(&mut table, path)
                .ok_or_else(|| Error::Argument(format!("{path}: the table has no such place")))?;
            if rows > 0 {
                *value = values.row(0);
            }
            Ok(())
        };
        for &(path, values) in varied {
            values.check(path, rows)?;
            put_first_row(path, values)?;
        }
        // Again, since a later place may have overwritten the table that holds an earlier one.
        varied.iter().try_for_each(|&(path, values)| put_first_row(path, values))?;
        let spawned = self.scene_mut().spawn_tables(list, rows, table, |row, table| {
            for &(path, values) in varied {
                place(table, path).into_iter().for_each(|value| *value = values.row(row));
            }
        });
        Ok(spawned?.into_iter().map(id).collect())
    }

    /// Does what an entry of the scene format's `script` would, now. It has no `step`.
    pub fn act(&mut self, mut entry: Value) -> Result<()> {
        name_ids(&mut entry, &VERBS);
        Ok(self.scene_mut().act(&entry)?)
    }

    /// Removes things, which must all be there.
    pub fn despawn(&mut self, ids: &[Id]) -> Result<()> {
        let entities: Vec<_> = ids.iter().map(|&id| self.entity(id)).collect::<Result<_>>()?;
        entities.into_iter().for_each(|entity| _ = self.scene_mut().world.despawn(entity));
        Ok(())
    }

    /// Sets off a blast in the next step, as a mine would.
    pub fn blast(
        &mut self,
        center: [f32; 2],
        radius: f32,
        impulse: f32,
        occlusion: bool,
    ) -> Result<()> {
        let mut blast = Blast::new(center.into(), radius, impulse);
        blast.occlusion = occlusion;
        Ok(self.scene.simulation.blast(blast)?)
    }
}
