//! A step's events, counted and as JSON.

use limpet2d::hecs::Entity;
use limpet2d::{ContactEvent, SensorEvent, ShapePoint, SpentCause};
use limpet2d_core::exhaustive::{BreakCause, Exhaustive, MineEventKind, RopeEventKind};
use limpet2d_scene::Scene;
use serde_json::{Value, json};

use super::state::{label, number, point};
use crate::output;

/// Every kind, in the order of the report.
const KINDS: [&str; 22] = [
    "hit",
    "intercept",
    "crushed",
    "stuck",
    "released",
    "armed",
    "triggered",
    "detonated",
    "wrapped",
    "unwrapped",
    "crossed",
    "broke",
    "contact_began",
    "contact_ended",
    "sensor_entered",
    "sensor_left",
    "speed_limited",
    "set_aside",
    "overrun",
    "exploded",
    "carved",
    "split",
];
const MAX_WARNINGS: usize = 10;

fn mine_kind(kind: limpet2d::MineEventKind) -> &'static str {
    match kind.exhaustive() {
        MineEventKind::Stuck => "stuck",
        MineEventKind::Released => "released",
        MineEventKind::Armed => "armed",
        MineEventKind::Triggered => "triggered",
        MineEventKind::Detonated => "detonated",
    }
}

fn rope_kind(kind: limpet2d::RopeEventKind) -> &'static str {
    match kind.exhaustive() {
        RopeEventKind::Wrapped => "wrapped",
        RopeEventKind::Unwrapped => "unwrapped",
        RopeEventKind::Crossed => "crossed",
        RopeEventKind::Overrun => "overrun",
    }
}

fn contact_kind(contact: &ContactEvent) -> &'static str {
    if contact.began { "contact_began" } else { "contact_ended" }
}

fn sensor_kind(crossing: &SensorEvent) -> &'static str {
    if crossing.entered { "sensor_entered" } else { "sensor_left" }
}

fn break_cause(cause: limpet2d::BreakCause) -> &'static str {
    match cause.exhaustive() {
        BreakCause::Overloaded => "overloaded",
        BreakCause::Cut => "cut",
        BreakCause::EndRemoved => "end_removed",
        BreakCause::TooManyPivots => "too_many_pivots",
        BreakCause::Shot => "shot",
    }
}

/// `keys`, with those that name a place on a shape. Each of those ends in `suffix`.
fn on_shape(mut keys: Value, shape: Option<ShapePoint>, suffix: &str) -> Value {
    if let Some(ShapePoint { index, tag, local, .. }) = shape {
        for (key, value) in [("shape", index.into()), ("tag", tag.into()), ("local", point(local))]
        {
            keys[format!("{key}{suffix}")] = value;
        }
    }
    keys
}

/// How many events of each kind a run has had.
#[derive(Default)]
pub struct Tally {
    counts: [u64; KINDS.len()],
    warnings: usize,
}

impl Tally {
    pub fn counts(&self) -> impl Iterator<Item = (&'static str, u64)> {
        KINDS.into_iter().zip(self.counts)
    }

    /// Counts the last step's events, and warns of those that show a fault in the scene.
    pub fn add(&mut self, scene: &Scene) {
        let events = scene.simulation.events();
        let mut count = |kind: &str, count: usize| {
            KINDS
                .iter()
                .zip(&mut self.counts)
                .filter(|(known, _)| **known == kind)
                .for_each(|(_, sum)| *sum += count as u64);
        };
        count("hit", events.hit_count());
        count("intercept", events.intercepts().len());
        count(
            "crushed",
            events.spent().iter().filter(|spent| spent.cause == SpentCause::Crushed).count(),
        );
        count(
            "exploded",
            events.explosions().iter().filter(|source| source.projectile.is_some()).count(),
        );
        count("carved", events.carved().len());
        count("split", events.splits().len());
        count("broke", events.broken().len());
        count("speed_limited", events.speed_limited().len());
        count("set_aside", events.faults().len());
        events.mines().iter().for_each(|event| count(mine_kind(event.kind), 1));
        events.ropes().iter().for_each(|event| count(rope_kind(event.kind), 1));
        events.contacts().iter().for_each(|contact| count(contact_kind(contact), 1));
        events.sensors().iter().for_each(|crossing| count(sensor_kind(crossing), 1));

        let name = |entity| label(scene, entity);
        let crossed =
            events.ropes().iter().filter(|event| event.kind.exhaustive() == RopeEventKind::Crossed);
        let crossed = crossed.map(|event| {
            let (rope, body, at) = (name(event.rope), name(event.body), event.point);
            match scene.simulation.steps() {
                1 => format!(
                    "rope {rope} starts through body {body} at {at}; use `via` to lead it round"
                ),
                _ => format!("rope {rope} has come to run through body {body} at {at}"),
            }
        });
        let faults = events
            .faults()
            .iter()
            .map(|fault| format!("{} was set aside: {}", name(fault.entity), fault.error));
        for warning in crossed.chain(faults).take(MAX_WARNINGS - self.warnings) {
            output::note(&format!("warning: step {}: {warning}", scene.simulation.steps()));
            self.warnings += 1;
        }
    }
}

/// The last step's events. Hits come in the order of time.
pub fn describe(scene: &Scene) -> Vec<Value> {
    let (events, mut lines) = (scene.simulation.events(), Vec::new());
    let name = |entity: Entity| label(scene, entity);
    let mut add = |kind: &str, keys: Value| {
        let mut line = json!({"step": scene.simulation.steps(), "kind": kind});
        keys.as_object()
            .into_iter()
            .flatten()
            .filter(|(_, value)| !value.is_null())
            .for_each(|(key, value)| line[key] = value.clone());
        lines.push(line);
    };
    for fault in events.faults() {
        add(
            "set_aside",
            json!({"entity": name(fault.entity), "field": fault.error.field, "reason": fault.error.reason}),
        );
    }
    for contact in events
        .contacts()
        .iter()
        .filter(|contact| scene.name(contact.a).or(scene.name(contact.b)).is_some())
    {
        let (at, normal, impulse) =
            (point(contact.point), point(contact.normal), super::state::number(contact.impulse));
        let keys = json!({"a": name(contact.a), "b": name(contact.b), "point": at, "normal": normal, "impulse": impulse});
        add(
            contact_kind(contact),
            on_shape(on_shape(keys, Some(contact.shape_a), "_a"), Some(contact.shape_b), "_b"),
        );
    }
    events
        .speed_limited()
        .iter()
        .for_each(|&entity| add("speed_limited", json!({"entity": name(entity)})));
    for event in events.ropes() {
        add(
            rope_kind(event.kind),
            json!({"rope": name(event.rope), "body": name(event.body), "point": point(event.point)}),
        );
    }
    for crossing in events.sensors() {
        let keys = json!({"sensor": name(crossing.sensor), "entity": name(crossing.entity)});
        add(sensor_kind(crossing), on_shape(keys, Some(crossing.shape), ""));
    }
    let mut hits: Vec<_> = events.hits().collect();
    hits.sort_by(|a, b| a.time.total_cmp(&b.time));
    for hit in hits {
        let (at, normal, impulse) = (point(hit.point), point(hit.normal), point(hit.impulse));
        let keys = json!({"projectile": name(hit.projectile), "body": name(hit.body), "point": at, "normal": normal, "time": hit.time, "impulse": impulse});
        add("hit", on_shape(keys, Some(hit.shape), ""));
    }
    for meeting in events.intercepts() {
        add(
            "intercept",
            json!({"a": name(meeting.a), "b": name(meeting.b), "point": point(meeting.point), "time": meeting.time}),
        );
    }
    for spent in events.spent().iter().filter(|spent| spent.cause == SpentCause::Crushed) {
        add(
            "crushed",
            json!({"projectile": name(spent.projectile), "point": point(spent.position)}),
        );
    }
    for (projectile, blast) in
        events.explosions().iter().filter_map(|source| Some((source.projectile?, source.blast)))
    {
        add("exploded", json!({"projectile": name(projectile), "point": point(blast.center)}));
    }
    for carved in events.carved() {
        add("carved", json!({"body": name(carved.body), "area": number(carved.area)}));
    }
    for split in events.splits() {
        add("split", json!({"body": name(split.body), "piece": name(split.piece)}));
    }
    for event in events.mines() {
        let keys = json!({"mine": name(event.mine), "body": event.body.map(name)});
        add(mine_kind(event.kind), on_shape(keys, event.shape, ""));
    }
    events.broken().iter().for_each(|broke| {
        add("broke", json!({"entity": name(broke.entity), "cause": break_cause(broke.cause)}))
    });
    lines
}
