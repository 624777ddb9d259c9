//! Applies the format's tables to a scene that is already running. It serves the bindings, and may change.

use std::mem::{swap, take};

use limpet2d::prelude::*;
use serde_json::Value;

use super::{Builder, Built, refuse};
use crate::error::brief;
use crate::format::{self, Table};
use crate::parse::from_value;
use crate::script::Cue;
use crate::{Scene, SceneError};

type Add = fn(&mut Builder, &Value) -> Built<()>;

/// The lists that can be spawned from.
const LISTS: [(&str, Add); 6] = [
    ("bodies", |builder, table| builder.body(&from_value(table)?)),
    ("projectiles", |builder, table| builder.projectile(&from_value(table)?)),
    ("mines", |builder, table| builder.mine(&from_value(table)?)),
    ("joints", |builder, table| builder.joint(&from_value(table)?)),
    ("ropes", |builder, table| builder.rope(&from_value(table)?)),
    ("emitters", |builder, table| builder.emitter(&from_value(table)?)),
];

#[doc(hidden)]
impl Scene {
    /// Spawns `count` tables of the list called `list`, or else none. `next` is given the last table, which is
    /// `table` at first, to make the one of each index.
    pub fn spawn_tables(
        &mut self,
        list: &str,
        count: usize,
        mut table: Value,
        mut next: impl FnMut(usize, &mut Value),
    ) -> Built<Vec<Entity>> {
        let (_, add) = LISTS.iter().find(|known| known.0 == list).ok_or_else(|| {
            let lists = LISTS.map(|known| known.0).join("`, `");
            SceneError::new("", format!("`{}` is none of `{lists}`", brief(list)))
        })?;
        self.build(|builder| {
            let added = (0..count).try_for_each(|index| {
                next(index, &mut table);
                add(builder, &table).map_err(|error| error.within(format_args!("{list}[{index}]")))
            });
            let spawned = builder.spawned.take().unwrap_or_default();
            if added.is_err() {
                spawned.iter().rev().for_each(|&entity| builder.unspawn(entity));
            }
            added.map(|()| spawned)
        })
    }

    /// Does what an entry of the script would, now. It has no `step`.
    pub fn act(&mut self, table: &Value) -> Built<()> {
        let (entity, actions) = self.with_table(table, |builder, table: &format::Action| {
            refuse(&[("step", table.step.is_some())], "to what is done at once")?;
            builder.actions(table)
        })?;
        for action in actions {
            Cue { step: 0, entity, action }.run(&mut self.world, &mut self.simulation);
        }
        Ok(())
    }

    /// The shape that a table describes.
    pub fn shape_of(&mut self, table: &Value) -> Built<Shape> {
        self.with_table(table, Builder::shape)
    }

    fn with_table<T: Table, R>(
        &mut self,
        table: &Value,
        read: impl FnOnce(&mut Builder, &T) -> Built<R>,
    ) -> Built<R> {
        let table = from_value(table)?;
        self.build(|builder| read(builder, &table))
    }

    /// Lends the scene to a builder.
    fn build<R>(&mut self, work: impl FnOnce(&mut Builder) -> R) -> R {
        let settings = self.simulation.settings();
        let mut builder = Builder { settings, spawned: Some(Vec::new()), ..Builder::default() };
        let result = self.edit(|world, info| {
            swap(world, &mut builder.world);
            builder.info = take(info);
            let result = work(&mut builder);
            swap(world, &mut builder.world);
            *info = take(&mut builder.info);
            result
        });
        for warning in builder.warnings.into_lines() {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
        result
    }
}

impl Builder {
    fn unspawn(&mut self, entity: Entity) {
        _ = self.world.despawn(entity);
        self.info.names.remove(&entity).and_then(|name| self.info.entities.remove(&name));
    }
}
