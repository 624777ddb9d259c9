//! The kinds of event, and the keys of each.

use crate::table::Keys;
use crate::table::Type::{Id, Number, Point, Time, Whole, Word};

/// A kind of event.
#[derive(Clone, Copy, Debug)]
pub struct EventKind {
    /// As the report and `--events` have it.
    pub name: &'static str,
    /// Those that its events have after `step`.
    pub keys: Keys,
}

macro_rules! kinds {
    ($($kind:ident $name:literal $keys:expr,)*) => {
        /// A place in [`EVENT_KINDS`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd)]
        pub enum Kind {
            $($kind,)*
        }

        /// Every kind, in the order of the report. That, and `--events`, leave out the last three.
        pub const EVENT_KINDS: &[EventKind] = &[$(EventKind { name: $name, keys: $keys },)*];
    };
}

/// How many kinds the report counts.
pub const REPORTED: usize = Kind::Fired as usize;

const MINE: Keys = &[("mine", Id), ("body", Id), ("point", Point)];
const ROPE: Keys = &[("rope", Id), ("body", Id), ("point", Point)];
const SHOT: Keys = &[("projectile", Id), ("point", Point)];
const SENSOR: Keys =
    &[("sensor", Id), ("entity", Id), ("shape", Whole), ("tag", Whole), ("local", Point)];
const CONTACT: Keys = &[
    ("a", Id),
    ("b", Id),
    ("point", Point),
    ("normal", Point),
    ("impulse", Number),
    ("shape_a", Whole),
    ("tag_a", Whole),
    ("local_a", Point),
    ("shape_b", Whole),
    ("tag_b", Whole),
    ("local_b", Point),
];

kinds! {
    Hit "hit" &[
        ("projectile", Id), ("body", Id), ("point", Point), ("normal", Point), ("time", Time),
        ("impulse", Point), ("shape", Whole), ("tag", Whole), ("local", Point),
    ],
    Intercept "intercept" &[("a", Id), ("b", Id), ("point", Point), ("time", Time)],
    Crushed "crushed" SHOT,
    Stuck "stuck" &[
        ("mine", Id), ("body", Id), ("point", Point), ("shape", Whole), ("tag", Whole), ("local", Point),
    ],
    Released "released" MINE,
    Armed "armed" MINE,
    Triggered "triggered" MINE,
    Detonated "detonated" MINE,
    Wrapped "wrapped" ROPE,
    Unwrapped "unwrapped" ROPE,
    Crossed "crossed" ROPE,
    Broke "broke" &[("entity", Id), ("cause", Word)],
    ContactBegan "contact_began" CONTACT,
    ContactEnded "contact_ended" CONTACT,
    SensorEntered "sensor_entered" SENSOR,
    SensorLeft "sensor_left" SENSOR,
    SpeedLimited "speed_limited" &[("entity", Id)],
    SetAside "set_aside" &[("entity", Id), ("field", Word), ("reason", Word)],
    Overrun "overrun" ROPE,
    Exploded "exploded" SHOT,
    Carved "carved" &[("body", Id), ("area", Number)],
    Split "split" &[("body", Id), ("piece", Id)],
    Fired "fired" &[("emitter", Id), ("shot", Id)],
    Spent "spent" &[("projectile", Id), ("point", Point), ("cause", Word)],
    BlastHit "blast_hit" &[
        ("source", Id), ("body", Id), ("point", Point), ("strength", Number), ("impulse", Point),
        ("shape", Whole), ("tag", Whole), ("local", Point),
    ],
}
