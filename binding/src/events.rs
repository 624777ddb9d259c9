//! A step's events as rows, and those as columns or as JSON.

use limpet2d::Events;
use limpet2d_core::exhaustive::{BreakCause, Exhaustive, MineEventKind, RopeEventKind, SpentCause};
use limpet2d_scene::Scene;
use serde_json::{Value, json};

use crate::error::lookup;
use crate::event_kinds::{Kind, REPORTED};
use crate::state::{label, number, point};
use crate::table::{Cell, row};
use crate::{EVENT_KINDS, Result, Table, Type};

/// Gives `add` each event but the hits, with its cells in the order of its kind's keys. `hits` is called where
/// those belong.
pub fn each_row<T>(
    events: &Events,
    rows: &mut T,
    add: impl Fn(&mut T, Kind, &[Cell]),
    hits: impl FnOnce(&mut T),
) {
    for fault in events.faults() {
        add(rows, Kind::SetAside, row![fault.entity, &*fault.error.field, &*fault.error.reason]);
    }
    for c in events.contacts() {
        let kind = if c.began { Kind::ContactBegan } else { Kind::ContactEnded };
        add(rows, kind, row![c.a, c.b, c.point, c.normal, c.impulse; c.shape_a, c.shape_b]);
    }
    for &entity in events.speed_limited() {
        add(rows, Kind::SpeedLimited, row![entity]);
    }
    for event in events.ropes() {
        let kind = match event.kind.exhaustive() {
            RopeEventKind::Wrapped => Kind::Wrapped,
            RopeEventKind::Unwrapped => Kind::Unwrapped,
            RopeEventKind::Crossed => Kind::Crossed,
            RopeEventKind::Overrun => Kind::Overrun,
        };
        add(rows, kind, row![event.rope, event.body, event.point]);
    }
    for crossing in events.sensors() {
        let kind = if crossing.entered { Kind::SensorEntered } else { Kind::SensorLeft };
        add(rows, kind, row![crossing.sensor, crossing.entity; crossing.shape]);
    }
    hits(rows);
    for meeting in events.intercepts() {
        add(rows, Kind::Intercept, row![meeting.a, meeting.b, meeting.point, meeting.time]);
    }
    for spent in events.spent() {
        let cause = match spent.cause.exhaustive() {
            SpentCause::Hit => "hit",
            SpentCause::Expired => "expired",
            SpentCause::Intercepted => "intercepted",
            SpentCause::Crushed => {
                add(rows, Kind::Crushed, row![spent.projectile, spent.position]);
                "crushed"
            }
        };
        add(rows, Kind::Spent, row![spent.projectile, spent.position, cause]);
    }
    for source in events.explosions().iter().filter(|source| source.projectile.is_some()) {
        add(rows, Kind::Exploded, row![source.projectile, source.blast.center]);
    }
    for carved in events.carved() {
        add(rows, Kind::Carved, row![carved.body, carved.area]);
    }
    for split in events.splits() {
        add(rows, Kind::Split, row![split.body, split.piece]);
    }
    for event in events.mines() {
        let kind = match event.kind.exhaustive() {
            MineEventKind::Stuck => Kind::Stuck,
            MineEventKind::Released => Kind::Released,
            MineEventKind::Armed => Kind::Armed,
            MineEventKind::Triggered => Kind::Triggered,
            MineEventKind::Detonated => Kind::Detonated,
        };
        let shape = event.shape.unwrap_or_default();
        let cells = row![event.mine, event.body, event.position; shape];
        add(rows, kind, &cells[..EVENT_KINDS[kind as usize].keys.len()]);
    }
    for broke in events.broken() {
        let cause = match broke.cause.exhaustive() {
            BreakCause::Overloaded => "overloaded",
            BreakCause::Cut => "cut",
            BreakCause::EndRemoved => "end_removed",
            BreakCause::TooManyPivots => "too_many_pivots",
            BreakCause::Shot => "shot",
        };
        add(rows, Kind::Broke, row![broke.entity, cause]);
    }
    for fired in events.fired() {
        add(rows, Kind::Fired, row![fired.emitter, fired.shot]);
    }
    for hit in events.blast_hits() {
        let source = hit.source.mine.or(hit.source.projectile);
        add(
            rows,
            Kind::BlastHit,
            row![source, hit.body, hit.point, hit.strength, hit.impulse; hit.shape],
        );
    }
}

/// Gives `add` each hit, in the order of time. Sorting them costs more than the other kinds together.
fn each_hit(events: &Events, mut add: impl FnMut(&[Cell])) {
    let mut hits: Vec<_> = events.hits().collect();
    hits.sort_by(|a, b| a.time.total_cmp(&b.time));
    for hit in hits {
        add(
            row![hit.projectile, hit.body, hit.point, hit.normal, hit.time, hit.impulse; hit.shape],
        );
    }
}

/// Gathers the events of chosen kinds over any number of steps.
#[derive(Clone, Debug)]
pub struct EventLog {
    /// For each of [`EVENT_KINDS`], if it was chosen.
    tables: Vec<Option<Table>>,
}

impl EventLog {
    /// An empty log of the kinds of these names.
    pub fn new<'a>(kinds: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let chosen = |name| Ok(lookup("kind of event", name, EVENT_KINDS, |kind| kind.name)?.name);
        let chosen: Vec<_> = kinds.into_iter().map(chosen).collect::<Result<_>>()?;
        let tables = EVENT_KINDS.iter().map(|kind| {
            let keys = [("step", Type::Whole)].iter().chain(kind.keys);
            chosen.contains(&kind.name).then(|| Table::new(keys))
        });
        Ok(Self { tables: tables.collect() })
    }

    /// Adds those of the last step.
    pub fn add(&mut self, scene: &Scene) {
        let (events, step) = (scene.simulation.events(), Cell::Whole(scene.simulation.steps()));
        let add = |log: &mut Self, kind: Kind, cells: &[Cell]| {
            if let Some(table) = &mut log.tables[kind as usize] {
                table.push([&step].into_iter().chain(cells));
            }
        };
        each_row(events, self, add, |log| {
            if log.tables[Kind::Hit as usize].is_some() {
                each_hit(events, |cells| add(log, Kind::Hit, cells));
            }
        });
    }

    /// How many events it holds.
    pub fn rows(&self) -> usize {
        self.tables.iter().flatten().map(|table| table.rows).sum()
    }

    /// Each chosen kind's name, with its events.
    pub fn into_tables(self) -> impl Iterator<Item = (&'static str, Table)> {
        EVENT_KINDS.iter().zip(self.tables).filter_map(|(kind, table)| Some((kind.name, table?)))
    }
}

/// The last step's events as `--events` writes them. Contacts between unnamed things are left out.
pub fn event_lines(scene: &Scene) -> Vec<Value> {
    let is_named = |cell: &Cell| matches!(*cell, Cell::Id(Some(id)) if scene.name(id).is_some());
    let add = |lines: &mut Vec<Value>, kind: Kind, cells: &[Cell]| {
        let is_contact = matches!(kind, Kind::ContactBegan | Kind::ContactEnded);
        if kind as usize >= REPORTED || is_contact && !cells.iter().any(is_named) {
            return;
        }
        let kind = EVENT_KINDS[kind as usize];
        let mut line = json!({"step": scene.simulation.steps(), "kind": kind.name});
        for (&(key, _), &cell) in kind.keys.iter().zip(cells) {
            line[key] = match cell {
                Cell::Id(None) => continue,
                Cell::Id(Some(entity)) => label(scene, entity),
                Cell::Whole(value) => value.into(),
                Cell::Number(value) => number(value),
                Cell::Time(value) => value.into(),
                Cell::Point(value) => point(value),
                Cell::Word(word) => word.into(),
            };
        }
        lines.push(line);
    };
    let (events, mut lines) = (scene.simulation.events(), Vec::new());
    each_row(events, &mut lines, add, |lines| each_hit(events, |row| add(lines, Kind::Hit, row)));
    lines
}
