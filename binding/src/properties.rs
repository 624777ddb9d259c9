//! Reads and writes one property of many things, as a flat array.

use limpet2d::hecs::{Component, EntityRef, Query, Without};
use limpet2d::prelude::*;
use limpet2d::{Character, Invalid};
use limpet2d_core::exhaustive::{Exhaustive, MinePhase};

use crate::error::{check_array, lookup};
use crate::{Error, Id, Result, Run, id};

/// Room for the widest property.
type Row = [f32; 3];

/// Checks a thing's new value, and stores it if the flag is set. `None` if the thing has no such property.
type Write = fn(EntityRef, Row, bool) -> Option<std::result::Result<(), Invalid>>;

/// Something that things have.
#[derive(Clone, Copy, Debug)]
pub struct Property {
    /// What it is asked for by.
    pub name: &'static str,
    /// How many numbers it is.
    pub width: usize,
    /// What has it.
    pub holders: &'static str,
    read: fn(EntityRef) -> Option<Row>,
    write: Option<Write>,
}

impl Property {
    /// The one of this name.
    pub fn named(name: &str) -> Result<&'static Self> {
        lookup("property", name, PROPERTIES, |property| property.name)
    }

    /// Whether it can be written.
    pub fn is_writable(&self) -> bool {
        self.write.is_some()
    }

    fn lacking(&self, row: usize) -> Error {
        let Self { name, holders, .. } = self;
        Error::Argument(format!("{name}[{row}]: only {holders} have a `{name}`"))
    }
}

/// Makes a [`Row`] of a number, a flag or a point.
trait IntoRow {
    fn into_row(self) -> Row;
}

impl IntoRow for f32 {
    fn into_row(self) -> Row {
        [self, 0.0, 0.0]
    }
}

impl IntoRow for Vec2 {
    fn into_row(self) -> Row {
        [self.x, self.y, 0.0]
    }
}

impl IntoRow for Row {
    fn into_row(self) -> Row {
        self
    }
}

fn get<T: Component, V: IntoRow>(thing: EntityRef, value: impl Fn(&T) -> V) -> Option<Row> {
    Some(value(&*thing.get::<&T>()?).into_row())
}

/// A property from the first of some components that a thing has. `$part => $value` reads it, and
/// `, $row => $edit` writes it.
macro_rules! property {
    ($name:literal, $width:literal, $holders:literal, $($type:ty)|+, $part:ident => $value:expr) => {
        Property {
            name: $name,
            width: $width,
            holders: $holders,
            read: |thing| None$(.or_else(|| get(thing, |$part: &$type| $value)))+,
            write: None,
        }
    };
    ($name:literal, $width:literal, $holders:literal, $($type:ty)|+, $part:ident => $value:expr, $row:pat => $edit:expr) => {
        Property {
            write: Some(|thing, $row, store| None$(.or_else(|| {
                let mut stored = thing.get::<&mut $type>()?;
                let mut $part = <$type>::clone(&stored);
                $edit;
                Some($part.validate().map(|()| if store { *stored = $part }))
            }))+),
            ..property!($name, $width, $holders, $($type)|+, $part => $value)
        }
    };
}

/// Every property. `pose` is `x, y, angle`; `awake` is 0 or 1; `phase` is 0 for flying, 1 for stuck, 2 for armed
/// and 3 for triggered; a rope's `length` is NaN until it has one; `aim` is an emitter's angle on its body.
pub const PROPERTIES: &[Property] = &[
    property!("pose", 3, "bodies, projectiles and mines", Transform,
        at => [at.position.x, at.position.y, at.angle],
        [x, y, angle] => (at.position, at.angle) = (vec2(x, y), angle)),
    property!("position", 2, "bodies, projectiles and mines", Transform,
        at => at.position, [x, y, _] => at.position = vec2(x, y)),
    property!("angle", 1, "bodies, projectiles and mines", Transform,
        at => at.angle, [angle, ..] => at.angle = angle),
    property!("velocity", 2, "bodies, projectiles and mines", RigidBody | Projectile,
        mover => mover.velocity, [x, y, _] => mover.velocity = vec2(x, y)),
    property!("gravity_scale", 1, "bodies, projectiles and mines", RigidBody | Projectile,
        mover => mover.gravity_scale, [scale, ..] => mover.gravity_scale = scale),
    property!("spin", 1, "bodies", RigidBody, body => body.spin, [spin, ..] => body.spin = spin),
    property!("awake", 1, "bodies", RigidBody, body => f32::from(body.is_awake())),
    Property {
        name: "mass",
        width: 1,
        holders: "bodies, projectiles and mines",
        read: |thing| get(thing, RigidBody::mass).or(get(thing, |shot: &Projectile| shot.mass)),
        write: None,
    },
    property!("radius", 1, "projectiles and mines", Projectile, shot => shot.radius),
    property!("phase", 1, "mines", MineState, mine => match mine.phase().exhaustive() {
        MinePhase::Flying => 0.0,
        MinePhase::Stuck => 1.0,
        MinePhase::Armed => 2.0,
        MinePhase::Triggered => 3.0,
    }),
    property!("trigger_radius", 1, "mines", MineState,
        mine => mine.trigger_radius, [radius, ..] => mine.trigger_radius = radius),
    property!("length", 1, "ropes", RopeAnchors,
        rope => rope.length.unwrap_or(f32::NAN), [length, ..] => rope.length = Some(length)),
    property!("reel", 1, "ropes", RopeAnchors, rope => rope.reel, [reel, ..] => rope.reel = reel),
    property!("tension", 1, "ropes", RopeAnchors, rope => rope.tension()),
    property!("force", 1, "joints", Joint, joint => joint.force()),
    Property {
        name: "motor_speed",
        width: 1,
        holders: "joints with motors",
        read: |thing| Some(thing.get::<&Joint>()?.motor?.speed.into_row()),
        write: Some(|thing, [speed, ..], store| {
            let mut stored = thing.get::<&mut Joint>()?;
            let joint = Joint::clone(&stored).with_motor(speed, stored.motor?.max_force);
            Some(joint.validate().map(|()| {
                if store {
                    *stored = joint;
                }
            }))
        }),
    },
    property!("walk", 1, "characters", Character,
        walker => walker.walk, [walk, ..] => walker.walk = walk),
    property!("aim", 1, "emitters", Emitter, gun => gun.angle, [angle, ..] => gun.angle = angle),
    property!("rate", 1, "emitters", Emitter, gun => gun.rate, [rate, ..] => gun.rate = rate),
];

fn all<Q: Query>(world: &World) -> Vec<Entity> {
    world.query::<Entity>().with::<Q>().iter().collect()
}

type List = (&'static str, fn(&World) -> Vec<Entity>);

const LISTS: [List; 7] = [
    ("bodies", all::<&RigidBody>),
    ("projectiles", all::<Without<&Projectile, &MineState>>),
    ("mines", all::<&MineState>),
    ("joints", all::<&Joint>),
    ("ropes", all::<&RopeAnchors>),
    ("emitters", all::<&Emitter>),
    ("characters", all::<&Character>),
];

impl Run {
    /// The `bodies`, `projectiles`, `mines`, `joints`, `ropes`, `emitters` or `characters`, in the order of
    /// their entities' indices: that of spawning, until something is removed.
    pub fn ids(&self, list: &str) -> Result<Vec<Id>> {
        let mut entities = lookup("list", list, &LISTS, |list| list.0)?.1(&self.scene.world);
        entities.sort_by_key(|entity| entity.id());
        Ok(entities.into_iter().map(id).collect())
    }

    /// A property of each of `ids`, row after row.
    pub fn read(&self, property: &Property, ids: &[Id]) -> Result<Vec<f32>> {
        let mut values = Vec::with_capacity(ids.len() * property.width);
        for (row, &id) in ids.iter().enumerate() {
            let value = (property.read)(self.thing(id)?).ok_or_else(|| property.lacking(row))?;
            values.extend_from_slice(&value[..property.width]);
        }
        Ok(values)
    }

    /// Sets a property of each of `ids`, from row after row.
    pub fn write(&mut self, property: &Property, ids: &[Id], values: &[f32]) -> Result<()> {
        let Property { name, width, .. } = *property;
        let write =
            property.write.ok_or_else(|| Error::Argument(format!("{name}: can only be read")))?;
        check_array(name, values, ids.len(), width)?;
        self.edited = true;
        for store in [false, true] {
            for (row, (&id, given)) in ids.iter().zip(values.chunks(width)).enumerate() {
                let mut value = Row::default();
                value[..width].copy_from_slice(given);
                write(self.thing(id)?, value, store)
                    .ok_or_else(|| property.lacking(row))?
                    .map_err(|error| Error::Argument(format!("{name}[{row}]: {}", error.reason)))?;
            }
        }
        Ok(())
    }
}
