//! What happened in a step.

use glam::Vec2;
use hecs::Entity;
use limpet2d_core::{Blast, BreakCause, Invalid, MineEventKind, RopeEventKind, SpentCause};
use serde::{Deserialize, Serialize};
use std::sync::OnceLock;

use crate::exec::Pages;

/// A point on one of a body's shapes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ShapePoint {
    /// The shape's place in the body's `Collider`, or its last one if it has been removed. 0 on a stuck mine.
    pub index: u32,
    /// The shape's `tag`.
    pub tag: u32,
    /// In the body's own frame, as that stood at the moment. On a stuck mine it is in the host's.
    pub local: Vec2,
}

/// A projectile struck a solid shape.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The projectile. It is gone after the step if the hit destroyed it.
    pub projectile: Entity,
    /// The body, or the solid or shootable mine, that it struck.
    pub body: Entity,
    /// On the surface, at the moment of the hit.
    pub point: Vec2,
    /// Out of the surface.
    pub normal: Vec2,
    /// What the body was given, in N·s.
    pub impulse: Vec2,
    /// Simulated seconds since the start.
    pub time: f64,
    /// Where on the body.
    pub shape: ShapePoint,
}

/// Two projectiles met, and both were despawned.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Intercept {
    /// One projectile.
    pub a: Entity,
    /// The other.
    pub b: Entity,
    /// Where they touched.
    pub point: Vec2,
    /// Simulated seconds since the start.
    pub time: f64,
}

/// A projectile was despawned.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spent {
    /// The projectile.
    pub projectile: Entity,
    /// Why.
    pub cause: SpentCause,
    /// Where it was.
    pub position: Vec2,
}

/// An emitter spawned a projectile or a mine.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fired {
    /// The emitter.
    pub emitter: Entity,
    /// The new entity.
    pub shot: Entity,
}

/// A mine changed phase.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MineEvent {
    /// What it did.
    pub kind: MineEventKind,
    /// The mine.
    pub mine: Entity,
    /// The host that it stuck to or left, or the target that triggered it.
    pub body: Option<Entity>,
    /// Its centre.
    pub position: Vec2,
    /// Where on its host it touches, if it has just stuck.
    pub shape: Option<ShapePoint>,
}

/// A blast went off.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explosion {
    /// The mine that blew up, if one did.
    pub mine: Option<Entity>,
    /// The explosive projectile that did, if one did.
    pub projectile: Option<Entity>,
    /// Where, and how strong.
    pub blast: Blast,
}

/// A blast reached a body of any kind.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BlastHit {
    /// The blast.
    pub source: Explosion,
    /// The body.
    pub body: Entity,
    /// The body's nearest point.
    pub point: Vec2,
    /// The same, on the body.
    pub shape: ShapePoint,
    /// 1 at the centre, falling to 0 at the blast's radius.
    pub strength: f32,
    /// What a dynamic body was given, in N·s.
    pub impulse: Vec2,
}

/// A rope met or left a body.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RopeEvent {
    /// What it did.
    pub kind: RopeEventKind,
    /// The rope.
    pub rope: Entity,
    /// The obstacle.
    pub body: Entity,
    /// Where on the obstacle.
    pub point: Vec2,
}

/// A joint or rope broke. Its entity is despawned, unless it is also a body or a projectile, which
/// loses only that component.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Broke {
    /// The joint or rope.
    pub entity: Entity,
    /// Why.
    pub cause: BreakCause,
}

/// Two bodies began or ceased to touch. Every beginning is followed by exactly one end.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactEvent {
    /// True at the beginning, and false at the end.
    pub began: bool,
    /// One body.
    pub a: Entity,
    /// The other.
    pub b: Entity,
    /// Where they first touched, or last did.
    pub point: Vec2,
    /// From `a` towards `b`.
    pub normal: Vec2,
    /// The impulse along the normal in the first step, in N·s. 0 at the end.
    pub impulse: f32,
    /// Where on `a`.
    pub shape_a: ShapePoint,
    /// Where on `b`.
    pub shape_b: ShapePoint,
}

/// A place at which a body touches another.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyContact {
    /// The other body, or a solid mine.
    pub other: Entity,
    /// The middle of the touch.
    pub point: Vec2,
    /// Out of the other, so that of the ground points up.
    pub normal: Vec2,
    /// The impulse along the normal in the last step that they were awake, in N·s.
    pub impulse: f32,
    /// Where on this body.
    pub shape: ShapePoint,
    /// Where on the other.
    pub other_shape: ShapePoint,
}

/// A body or a flying projectile entered or left the sensor shapes of a body. Every entry is
/// followed by exactly one exit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SensorEvent {
    /// True on entering, and false on leaving.
    pub entered: bool,
    /// The sensor's body.
    pub sensor: Entity,
    /// What entered or left.
    pub entity: Entity,
    /// The sensor's shape that it entered first or left last, at the point nearest to it.
    pub shape: ShapePoint,
}

/// Craters or cuts took area from a body. A dynamic body that is left with none is despawned.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Carved {
    /// The body.
    pub body: Entity,
    /// What it lost to all the craters of the step, or to all the cuts that were asked for in a row.
    pub area: f32,
}

/// A cut parted a piece from a body.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Split {
    /// The body, which keeps the largest part.
    pub body: Entity,
    /// The new dynamic body. It has the same `Transform`, and none of your components.
    pub piece: Entity,
}

/// An entity holds a value that cannot be simulated. It is set aside until that is put right, and
/// reported once. A bad shape among good ones is set aside alone.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fault {
    /// The entity.
    pub entity: Entity,
    /// The component's name, such as `RigidBody`.
    pub component: &'static str,
    /// The field, and what is wrong with it.
    pub error: Invalid,
}

impl std::fmt::Display for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} of entity {:?}: {}", self.component, self.entity, self.error)
    }
}

macro_rules! events {
    ($($(#[$doc:meta])* $name:ident: $kind:ty,)*) => {
        /// What happened in the last step, or in all the steps of the last
        /// [`advance`](crate::Simulation::advance). The order is the same for any number of threads,
        /// and whatever other components the entities have.
        #[derive(Debug, Default)]
        pub struct Events {
            /// As the tasks left them.
            pub(crate) hits: Pages<Vec<Hit>>,
            /// The page at which each step but the last ends.
            step_ends: Vec<usize>,
            /// Sorting takes longer than many hits do, so it waits until they are asked for.
            sorted_hits: OnceLock<Vec<Hit>>,
            $(pub(crate) $name: Vec<$kind>,)*
        }

        impl Events {
            $($(#[$doc])* pub fn $name(&self) -> &[$kind] {
                &self.$name
            })*

            pub(crate) fn extend(&mut self, later: &Self) {
                self.step_ends.push(self.hits.len());
                later.hits.iter().for_each(|page| self.hits.push().extend_from_slice(page));
                $(self.$name.extend_from_slice(&later.$name);)*
            }

            pub(crate) fn clear(&mut self) {
                self.hits.clear();
                self.step_ends.clear();
                self.sorted_hits.take();
                $(self.$name.clear();)*
            }
        }
    };
}

events! {
    /// Projectiles that met.
    intercepts: Intercept,
    /// Projectiles that were despawned.
    spent: Spent,
    /// What emitters spawned.
    fired: Fired,
    /// Mines that changed phase.
    mines: MineEvent,
    /// Blasts, with or without a mine.
    explosions: Explosion,
    /// The bodies that blasts reached.
    blast_hits: BlastHit,
    /// Ropes that met or left a body.
    ropes: RopeEvent,
    /// Joints and ropes that broke.
    broken: Broke,
    /// Bodies that began or ceased to touch.
    contacts: ContactEvent,
    /// What entered or left a sensor.
    sensors: SensorEvent,
    /// Bodies that were slowed to `Settings::max_speed`.
    speed_limited: Entity,
    /// Bodies that lost area.
    carved: Carved,
    /// Pieces that came loose.
    splits: Split,
    /// Entities that were set aside.
    faults: Fault,
}

impl Events {
    /// Every hit, step by step and then by projectile. Those of one projectile come in the order of time.
    pub fn hits(&self) -> impl Iterator<Item = &Hit> + Clone {
        let sort = || {
            let (mut pages, mut sorted, mut start) =
                (self.hits.iter(), Vec::with_capacity(self.hit_count()), 0);
            for end in self.step_ends.iter().copied().chain([self.hits.len()]) {
                let hits: Vec<&Hit> = pages.by_ref().take(end - start).flatten().collect();
                let key = |(hit, place): (&&Hit, u64)| u64::from(hit.projectile.id()) << 32 | place;
                let mut keys: Vec<u64> = hits.iter().zip(0..).map(key).collect();
                keys.sort_unstable();
                sorted.extend(keys.iter().map(|&key| *hits[key as u32 as usize]));
                start = end;
            }
            sorted
        };
        self.sorted_hits.get_or_init(sort).iter()
    }

    /// How many hits there were.
    pub fn hit_count(&self) -> usize {
        self.hits.iter().map(Vec::len).sum()
    }
}
