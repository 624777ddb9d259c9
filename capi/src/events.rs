//! What happened in a step, as one flat list.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;

use limpet2d::Events;
use limpet2d::prelude::*;
use limpet2d_core::exhaustive::{BreakCause, Exhaustive, MineEventKind, RopeEventKind, SpentCause};

use crate::memory;
use crate::status::*;
use crate::values::*;
use crate::world::*;

/// What happened. Fields that a kind does not name are zero. Skip kinds that you do not know.
pub type L2dEventKind = u32;
/// The projectile `entity` struck `other` at `point`, `on_other` and `time`, with `normal` and `impulse`.
pub const L2D_EVENT_HIT: L2dEventKind = 1;
/// The projectiles `entity` and `other` met at `point` and `time`.
pub const L2D_EVENT_INTERCEPT: L2dEventKind = 2;
/// The projectile `entity` was removed at `point`, for `cause`.
pub const L2D_EVENT_SPENT: L2dEventKind = 3;
/// The emitter `entity` spawned `other`.
pub const L2D_EVENT_FIRED: L2dEventKind = 4;
/// The mine `entity`, at `point`, stuck to `other` at `on_other`.
pub const L2D_EVENT_MINE_STUCK: L2dEventKind = 5;
/// The mine `entity`, at `point`, left `other`.
pub const L2D_EVENT_MINE_RELEASED: L2dEventKind = 6;
/// The mine `entity`, at `point`, was armed.
pub const L2D_EVENT_MINE_ARMED: L2dEventKind = 7;
/// The mine `entity`, at `point`, was triggered by `other`.
pub const L2D_EVENT_MINE_TRIGGERED: L2dEventKind = 8;
/// The mine `entity` blew up at `point`.
pub const L2D_EVENT_MINE_DETONATED: L2dEventKind = 9;
/// A blast of the radius `value` went off at `point`. `entity` is its mine or projectile, if any.
pub const L2D_EVENT_EXPLOSION: L2dEventKind = 10;
/// A blast from `entity` gave `other` `impulse` at `point` and `on_other`. `value` falls from 1 to 0 with range.
pub const L2D_EVENT_BLAST_HIT: L2dEventKind = 11;
/// The rope `entity` bent round `other` at `point`.
pub const L2D_EVENT_ROPE_WRAPPED: L2dEventKind = 12;
/// The rope `entity` left `other` at `point`.
pub const L2D_EVENT_ROPE_UNWRAPPED: L2dEventKind = 13;
/// The rope `entity` was laid through `other` at `point`.
pub const L2D_EVENT_ROPE_CROSSED: L2dEventKind = 14;
/// The joint or rope `entity` broke, for `cause`.
pub const L2D_EVENT_BROKE: L2dEventKind = 15;
/// `entity` touched `other` at `point`, and gave it `impulse`, of size `value`, along `normal`.
/// Contacts fill `on_entity` and `on_other` too.
pub const L2D_EVENT_CONTACT_BEGAN: L2dEventKind = 16;
/// `entity` ceased to touch `other`, last at `point` with `normal`.
pub const L2D_EVENT_CONTACT_ENDED: L2dEventKind = 17;
/// `other` entered the sensor `entity`, at `on_entity`.
pub const L2D_EVENT_SENSOR_ENTERED: L2dEventKind = 18;
/// `other` left the sensor `entity`, at `on_entity`.
pub const L2D_EVENT_SENSOR_LEFT: L2dEventKind = 19;
/// The body `entity` was slowed to `max_speed`.
pub const L2D_EVENT_SPEED_LIMITED: L2dEventKind = 20;
/// `entity` cannot be simulated, and was set aside. `message` says why.
pub const L2D_EVENT_FAULT: L2dEventKind = 21;
/// `other` ran over an end of the rope `entity` at `point`.
pub const L2D_EVENT_ROPE_OVERRUN: L2dEventKind = 22;
/// Craters or cuts took the area `value` from the body `entity`.
pub const L2D_EVENT_CARVED: L2dEventKind = 23;
/// A cut parted the new body `other` from `entity`.
pub const L2D_EVENT_SPLIT: L2dEventKind = 24;

/// Why a projectile was spent, or a joint or rope broke.
pub type L2dCause = u32;
/// The event has no cause, or none of these.
pub const L2D_CAUSE_NONE: L2dCause = 0;
/// A hit destroyed the projectile, or was its last.
pub const L2D_CAUSE_HIT: L2dCause = 1;
/// Its lifetime ran out.
pub const L2D_CAUSE_EXPIRED: L2dCause = 2;
/// It met another projectile.
pub const L2D_CAUSE_INTERCEPTED: L2dCause = 3;
/// Bodies closed on it.
pub const L2D_CAUSE_CRUSHED: L2dCause = 4;
/// The joint or rope carried more than its break force.
pub const L2D_CAUSE_OVERLOADED: L2dCause = 5;
/// `l2d_rope_cut` was called.
pub const L2D_CAUSE_CUT: L2dCause = 6;
/// An entity at one of its ends was removed.
pub const L2D_CAUSE_END_REMOVED: L2dCause = 7;
/// The rope would have bent at more than 4096 corners.
pub const L2D_CAUSE_TOO_MANY_PIVOTS: L2dCause = 8;
/// A projectile crossed the rope, which is shootable.
pub const L2D_CAUSE_SHOT: L2dCause = 9;

/// Something that happened. Its entities may have been removed since.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct L2dEvent {
    /// Says what the other fields mean.
    pub kind: L2dEventKind,
    /// Why.
    pub cause: L2dCause,
    /// What acted.
    pub entity: L2dEntity,
    /// What it acted on.
    pub other: L2dEntity,
    /// Simulated seconds since the start.
    pub time: f64,
    /// UTF-8 that lasts until the next `l2d_events` on this world, or null.
    pub message: *const c_char,
    /// Where, in the world.
    pub point: L2dVec2,
    /// Out of the surface that was hit, or from `entity` towards `other` in a contact.
    pub normal: L2dVec2,
    /// What `other` was given, in N s.
    pub impulse: L2dVec2,
    /// See the kind.
    pub value: f32,
    /// Where on a shape of `entity`.
    pub on_entity: L2dShapePoint,
    /// Where on a shape of `other`.
    pub on_other: L2dShapePoint,
}

fn event(
    kind: L2dEventKind,
    entity: impl Into<Option<Entity>>,
    other: impl Into<Option<Entity>>,
    point: Vec2,
) -> L2dEvent {
    let (entity, other) = (handle(entity), handle(other));
    L2dEvent { kind, entity, other, point: point.into(), ..L2dEvent::default() }
}

fn of_projectiles(events: &Events) -> impl Iterator<Item = L2dEvent> {
    let hits = events.hits().map(|hit| L2dEvent {
        normal: hit.normal.into(),
        impulse: hit.impulse.into(),
        time: hit.time,
        on_other: L2dShapePoint::of(hit.body, hit.shape),
        ..event(L2D_EVENT_HIT, hit.projectile, hit.body, hit.point)
    });
    let intercepts = events.intercepts().iter().map(|met| L2dEvent {
        time: met.time,
        ..event(L2D_EVENT_INTERCEPT, met.a, met.b, met.point)
    });
    let spent = events.spent().iter().map(|spent| {
        let cause = match spent.cause.exhaustive() {
            SpentCause::Hit => L2D_CAUSE_HIT,
            SpentCause::Expired => L2D_CAUSE_EXPIRED,
            SpentCause::Intercepted => L2D_CAUSE_INTERCEPTED,
            SpentCause::Crushed => L2D_CAUSE_CRUSHED,
        };
        L2dEvent { cause, ..event(L2D_EVENT_SPENT, spent.projectile, None, spent.position) }
    });
    let fired = events
        .fired()
        .iter()
        .map(|fired| event(L2D_EVENT_FIRED, fired.emitter, fired.shot, Vec2::ZERO));
    hits.chain(intercepts).chain(spent).chain(fired)
}

fn of_mines(events: &Events) -> impl Iterator<Item = L2dEvent> {
    let phases = events.mines().iter().map(|change| {
        let kind = match change.kind.exhaustive() {
            MineEventKind::Stuck => L2D_EVENT_MINE_STUCK,
            MineEventKind::Released => L2D_EVENT_MINE_RELEASED,
            MineEventKind::Armed => L2D_EVENT_MINE_ARMED,
            MineEventKind::Triggered => L2D_EVENT_MINE_TRIGGERED,
            MineEventKind::Detonated => L2D_EVENT_MINE_DETONATED,
        };
        let on_other = change
            .body
            .zip(change.shape)
            .map(|(host, shape)| L2dShapePoint::of(host, shape))
            .unwrap_or_default();
        L2dEvent { on_other, ..event(kind, change.mine, change.body, change.position) }
    });
    let explosions = events.explosions().iter().map(|source| L2dEvent {
        value: source.blast.radius,
        ..event(L2D_EVENT_EXPLOSION, source.mine.or(source.projectile), None, source.blast.center)
    });
    let hits = events.blast_hits().iter().map(|hit| L2dEvent {
        impulse: hit.impulse.into(),
        value: hit.strength,
        on_other: L2dShapePoint::of(hit.body, hit.shape),
        ..event(L2D_EVENT_BLAST_HIT, hit.source.mine.or(hit.source.projectile), hit.body, hit.point)
    });
    phases.chain(explosions).chain(hits)
}

fn of_ties(events: &Events) -> impl Iterator<Item = L2dEvent> {
    let bends = events.ropes().iter().map(|bend| {
        let kind = match bend.kind.exhaustive() {
            RopeEventKind::Wrapped => L2D_EVENT_ROPE_WRAPPED,
            RopeEventKind::Unwrapped => L2D_EVENT_ROPE_UNWRAPPED,
            RopeEventKind::Crossed => L2D_EVENT_ROPE_CROSSED,
            RopeEventKind::Overrun => L2D_EVENT_ROPE_OVERRUN,
        };
        event(kind, bend.rope, bend.body, bend.point)
    });
    bends.chain(events.broken().iter().map(|broke| {
        let cause = match broke.cause.exhaustive() {
            BreakCause::Overloaded => L2D_CAUSE_OVERLOADED,
            BreakCause::Cut => L2D_CAUSE_CUT,
            BreakCause::EndRemoved => L2D_CAUSE_END_REMOVED,
            BreakCause::TooManyPivots => L2D_CAUSE_TOO_MANY_PIVOTS,
            BreakCause::Shot => L2D_CAUSE_SHOT,
        };
        L2dEvent { cause, ..event(L2D_EVENT_BROKE, broke.entity, None, Vec2::ZERO) }
    }))
}

fn of_bodies(events: &Events) -> impl Iterator<Item = L2dEvent> {
    let contacts = events.contacts().iter().map(|touch| {
        let kind = if touch.began { L2D_EVENT_CONTACT_BEGAN } else { L2D_EVENT_CONTACT_ENDED };
        L2dEvent {
            normal: touch.normal.into(),
            impulse: (touch.normal * touch.impulse).into(),
            value: touch.impulse,
            on_entity: L2dShapePoint::of(touch.a, touch.shape_a),
            on_other: L2dShapePoint::of(touch.b, touch.shape_b),
            ..event(kind, touch.a, touch.b, touch.point)
        }
    });
    let sensors = events.sensors().iter().map(|sensed| {
        let kind = if sensed.entered { L2D_EVENT_SENSOR_ENTERED } else { L2D_EVENT_SENSOR_LEFT };
        L2dEvent {
            on_entity: L2dShapePoint::of(sensed.sensor, sensed.shape),
            ..event(kind, sensed.sensor, sensed.entity, Vec2::ZERO)
        }
    });
    let slowed = events
        .speed_limited()
        .iter()
        .map(|&body| event(L2D_EVENT_SPEED_LIMITED, body, None, Vec2::ZERO));
    let carved = events.carved().iter().map(|cut| L2dEvent {
        value: cut.area,
        ..event(L2D_EVENT_CARVED, cut.body, None, Vec2::ZERO)
    });
    let splits = events
        .splits()
        .iter()
        .map(|split| event(L2D_EVENT_SPLIT, split.body, split.piece, Vec2::ZERO));
    contacts.chain(sensors).chain(slowed).chain(carved).chain(splits)
}

fn of_faults(events: &Events, messages: &[CString]) -> impl Iterator<Item = L2dEvent> {
    events.faults().iter().zip(messages).map(|(fault, message)| L2dEvent {
        message: message.as_ptr(),
        ..event(L2D_EVENT_FAULT, fault.entity, None, Vec2::ZERO)
    })
}

/// Lists the events of the last `l2d_step` or `l2d_advance`, grouped by mechanic. `event_size` is
/// `sizeof(L2dEvent)`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn l2d_events(
    world: Option<&mut L2dWorld>,
    event_size: usize,
    out: *mut L2dEvent,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> L2dStatus {
    guard(world, |world| {
        memory::check_size::<L2dEvent>(
            "L2dEvent",
            event_size,
            &[std::mem::offset_of!(L2dEvent, on_entity)],
        )?;
        let faults = world.engine()?.simulation.events().faults();
        world.fault_messages = faults.iter().map(|fault| c_string(&fault.to_string())).collect();
        let events = world.engine()?.simulation.events();
        let all = of_projectiles(events)
            .chain(of_mines(events))
            .chain(of_ties(events))
            .chain(of_bodies(events))
            .chain(of_faults(events, &world.fault_messages));
        // SAFETY: the crate's contract.
        unsafe { memory::list_of_size(all, (out, event_size), capacity, count) }
    })
}
