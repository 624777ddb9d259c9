//! Questions about the bodies as they now stand, many at a time.
//!
//! Each takes a filter: null, or a table with any of `mask`, `exclude` (an id or a name), `sensors`, `kind` and
//! `one_way`. Points are flat arrays of `x, y`.

use limpet2d::prelude::*;
use limpet2d::{Queries, QueryHit};
use serde::Deserialize;
use serde_json::Value;

use crate::error::check_array;
use crate::table::Type::{Id, Number, Point, Whole};
use crate::table::{Keys, row};
use crate::{Error, Result, Run, Table};

/// `query` is the index of the ray or point that found it.
const HIT: Keys = &[
    ("query", Whole),
    ("body", Id),
    ("point", Point),
    ("normal", Point),
    ("distance", Number),
    ("shape", Whole),
    ("tag", Whole),
    ("local", Point),
];

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Static,
    Kinematic,
    Dynamic,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct FilterTable {
    mask: Option<u32>,
    exclude: Value,
    sensors: Option<bool>,
    kind: Option<Kind>,
    one_way: Option<bool>,
}

fn points(name: &str, values: &[f32], rows: usize) -> Result<Vec<Vec2>> {
    check_array(name, values, rows, 2)?;
    Ok(values.chunks(2).map(Vec2::from_slice).collect())
}

fn hits<T: IntoIterator<Item = QueryHit>>(answers: impl IntoIterator<Item = T>) -> Table {
    let mut table = Table::new(HIT);
    for (answer, query) in answers.into_iter().zip(0u64..) {
        for hit in answer {
            table.push(row![query, hit.entity, hit.point, hit.normal, hit.distance; hit.shape]);
        }
    }
    table
}

impl Run {
    fn queries(&self) -> Queries<'_> {
        let simulation = &self.scene.simulation;
        if self.edited {
            simulation.queries(&self.scene.world)
        } else {
            simulation.stepped_queries()
        }
    }

    fn filter(&self, table: &Value) -> Result<QueryFilter> {
        let table = Option::<FilterTable>::deserialize(table)
            .map_err(|error| Error::Argument(format!("filter: {error}")))?
            .unwrap_or_default();
        let mut filter = QueryFilter::default().with_mask(table.mask.unwrap_or(u32::MAX));
        (filter.sensors, filter.one_way) =
            (table.sensors == Some(true), table.one_way == Some(true));
        filter.kind = table.kind.map(|kind| match kind {
            Kind::Static => BodyKind::Static,
            Kind::Kinematic => BodyKind::Kinematic,
            Kind::Dynamic => BodyKind::Dynamic,
        });
        let excluded = match &table.exclude {
            Value::Null => return Ok(filter),
            Value::String(name) => self.id_of(name).or_else(|error| {
                name.strip_prefix('#').and_then(|digits| digits.parse().ok()).ok_or(error)
            }),
            other => other
                .as_u64()
                .ok_or_else(|| Error::Argument("filter: `exclude` must be an id or a name".into())),
        };
        Ok(filter.excluding(self.entity(excluded?)?))
    }

    /// The first hit of each ray that has one or, with `all`, its hit on each body, nearest first.
    pub fn rays(&self, from: &[f32], to: &[f32], all: bool, filter: &Value) -> Result<Table> {
        let (rows, filter) = (from.len() / 2, self.filter(filter)?);
        let rays =
            Vec::from_iter(points("from", from, rows)?.into_iter().zip(points("to", to, rows)?));
        let queries = self.queries();
        Ok(match all {
            true => hits(queries.batch(&rays, |all, &(from, to)| all.ray_all(from, to, filter))),
            false => hits(queries.batch(&rays, |all, &(from, to)| all.ray(from, to, filter))),
        })
    }

    /// The bodies that each point is inside, as `query` and `body`.
    pub fn at_points(&self, at: &[f32], filter: &Value) -> Result<Table> {
        let (at, filter) = (points("points", at, at.len() / 2)?, self.filter(filter)?);
        let answers = self.queries().batch(&at, |queries, &point| queries.at_point(point, filter));
        let mut table = Table::new(&HIT[..2]);
        for (bodies, query) in answers.into_iter().zip(0u64..) {
            bodies.into_iter().for_each(|body| table.push(row![query, body]));
        }
        Ok(table)
    }

    /// The surface nearest to each point that has one within `max_distance`, which may be infinite.
    pub fn nearest(&self, at: &[f32], max_distance: f32, filter: &Value) -> Result<Table> {
        if max_distance.is_nan() {
            return Err(Error::Argument("max_distance: is not a number".into()));
        }
        let (at, filter) = (points("points", at, at.len() / 2)?, self.filter(filter)?);
        Ok(hits(
            self.queries().batch(&at, |queries, &at| queries.nearest(at, max_distance, filter)),
        ))
    }

    /// Each shape within `max_distance` of `shape`, nearest first. That is a table of the scene format, whose
    /// `offset` and `angle` are in the world.
    pub fn near(&mut self, shape: &Value, max_distance: f32, filter: &Value) -> Result<Table> {
        let (shape, filter) = (self.scene.shape_of(shape)?, self.filter(filter)?);
        Ok(hits([self.queries().near(&shape, Transform::default(), max_distance, filter)?]))
    }

    /// The first thing that `shape`, as for [`near`](Self::near), touches as it moves by `travel`.
    pub fn cast(&mut self, shape: &Value, travel: [f32; 2], filter: &Value) -> Result<Table> {
        let (shape, filter) = (self.scene.shape_of(shape)?, self.filter(filter)?);
        Ok(hits([self.queries().cast(&shape, Transform::default(), travel.into(), filter)?]))
    }

    /// Where a body touched others in the last step, as `body`, `point`, `normal` and `impulse`.
    pub fn contacts(&self, body: crate::Id) -> Result<Table> {
        let mut table =
            Table::new(&[("body", Id), ("point", Point), ("normal", Point), ("impulse", Number)]);
        for contact in self.scene.simulation.contacts(self.entity(body)?) {
            table.push(row![contact.other, contact.point, contact.normal, contact.impulse]);
        }
        Ok(table)
    }
}
