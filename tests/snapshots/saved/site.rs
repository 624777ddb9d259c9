//! A world in which everything has a name, and a log of its events by those names.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};

use limpet2d::Events;
use limpet2d::hecs::{Component, DynamicBundle};
use limpet2d::prelude::*;
use serde::{Deserialize, Serialize};

use crate::battle::Health;
use crate::common::Lab;

/// A user's component that embeds the built-in ones, to spawn copies of.
#[derive(Clone, Serialize, Deserialize)]
pub struct Templates {
    pub transform: Transform,
    pub projectile: Projectile,
    pub mine: MineState,
    pub body: RigidBody,
    pub collider: Collider,
    pub joint: Joint,
    pub rope: RopeAnchors,
    pub emitter: Emitter,
    /// Last, so that misreading the length of any other field spoils it.
    pub stock: u32,
}

/// A user's component that has no bytes.
#[derive(Clone, Serialize, Deserialize)]
pub struct Marked;

pub struct Site {
    lab: Lab,
    names: BTreeMap<Entity, String>,
    start: u64,
    /// Each event with its step. The first step after a load is 1.
    pub log: Vec<(u64, String)>,
}

impl Deref for Site {
    type Target = Lab;

    fn deref(&self) -> &Lab {
        &self.lab
    }
}

impl DerefMut for Site {
    fn deref_mut(&mut self) -> &mut Lab {
        &mut self.lab
    }
}

impl Site {
    pub fn new(settings: Settings) -> Self {
        let mut lab = Lab::new(settings);
        lab.sim.register_named::<String>("Name");
        lab.sim.register_named::<Health>("Health");
        lab.sim.register_named::<Marked>("Marked");
        lab.sim.register_named::<Templates>("Templates");
        Self { lab, names: BTreeMap::new(), start: 0, log: Vec::new() }
    }

    /// With a floor whose top is at y = 0.
    pub fn earth() -> Self {
        let mut site = Self::new(Settings::default());
        site.fixed("floor", [0.0, -0.5], Shape::rect(400.0, 1.0));
        site
    }

    pub fn save(&self) -> Vec<u8> {
        self.sim.save(&self.world).unwrap()
    }

    pub fn load(bytes: &[u8]) -> Self {
        let mut site = Self::new(Settings::default());
        site.lab.sim.load(&mut site.lab.world, bytes).unwrap();
        assert!(site.describe(site.sim.events()).is_empty(), "a load has events");
        site.start_log();
        site
    }

    /// Forgets whatever a file would not hold.
    pub fn start_log(&mut self) {
        let named = self.lab.world.query_mut::<(Entity, &String)>().into_iter();
        self.names = named.map(|(entity, name)| (entity, name.clone())).collect();
        self.start = self.sim.steps();
        self.log.clear();
    }

    pub fn put(&mut self, name: &str, components: impl DynamicBundle) -> Entity {
        let entity = self.world.spawn(components);
        self.christen(entity, name.into());
        entity
    }

    fn christen(&mut self, entity: Entity, name: String) {
        self.world.insert_one(entity, name.clone()).unwrap();
        self.names.insert(entity, name);
    }

    pub fn place(&mut self, name: &str, at: [f32; 2], body: RigidBody, shape: Shape) -> Entity {
        self.put(name, (Transform::new(at.into(), 0.0), body, Collider::from(shape)))
    }

    pub fn fixed(&mut self, name: &str, at: [f32; 2], shape: Shape) -> Entity {
        self.place(name, at, RigidBody::fixed(), shape)
    }

    pub fn loose(&mut self, name: &str, at: [f32; 2], shape: Shape) -> Entity {
        self.place(name, at, RigidBody::dynamic(), shape)
    }

    /// A dynamic body that does not fall.
    pub fn afloat(&mut self, name: &str, at: [f32; 2], velocity: [f32; 2], shape: Shape) -> Entity {
        let body = RigidBody::dynamic().with_gravity_scale(0.0).with_velocity(velocity.into());
        self.place(name, at, body, shape)
    }

    pub fn driven(&mut self, name: &str, at: [f32; 2], velocity: [f32; 2], shape: Shape) -> Entity {
        self.place(name, at, RigidBody::kinematic().with_velocity(velocity.into()), shape)
    }

    pub fn fire(&mut self, name: &str, at: [f32; 2], projectile: Projectile) -> Entity {
        self.put(name, (Transform::new(at.into(), 0.0), projectile))
    }

    /// Throws a mine straight down.
    pub fn lay(&mut self, name: &str, at: [f32; 2], mine: MineState) -> Entity {
        self.put(name, (Transform::new(at.into(), 0.0), Projectile::mine(vec2(0.0, -9.0)), mine))
    }

    #[track_caller]
    pub fn id(&self, name: &str) -> Entity {
        let Some((&entity, _)) = self.names.iter().find(|entry| entry.1 == name) else {
            panic!("nothing is named {name}");
        };
        entity
    }

    /// Its name, or else its id.
    pub fn label(&self, entity: Entity) -> String {
        let bits = entity.to_bits().get();
        let id = || format!("{}v{}", bits as u32, bits >> 32);
        self.names.get(&entity).cloned().unwrap_or_else(id)
    }

    /// Everything there is, by id.
    pub fn entities(&self) -> Vec<Entity> {
        let mut entities: Vec<_> = self.world.iter().map(|entry| entry.entity()).collect();
        entities.sort_by_key(|entity| entity.id());
        entities
    }

    pub fn read<T: Component + Clone>(&self, name: &str) -> T {
        self.get(self.id(name))
    }

    pub fn write<T: Component>(&mut self, name: &str) -> &mut T {
        let entity = self.id(name);
        self.edit(entity)
    }

    pub fn remove(&mut self, name: &str) {
        let entity = self.id(name);
        self.world.despawn(entity).unwrap();
    }

    pub fn at(&self, name: &str) -> Vec2 {
        self.position(self.id(name))
    }

    pub fn speed(&self, name: &str) -> Vec2 {
        self.velocity(self.id(name))
    }

    pub fn awake(&self, name: &str) -> bool {
        self.read::<RigidBody>(name).is_awake()
    }

    /// Steps and logs. An emitter's shots are named `emitter#1` and so on.
    pub fn go(&mut self, steps: usize) {
        for _ in 0..steps {
            for fired in self.lab.step().fired().to_vec() {
                let count = self.get::<Emitter>(fired.emitter).fired();
                self.christen(fired.shot, format!("{}#{count}", self.label(fired.emitter)));
            }
            let step = self.sim.steps() - self.start;
            let mut events = self.describe(self.sim.events());
            events.sort();
            self.log.extend(events.into_iter().map(|event| (step, event)));
        }
    }

    /// The steps that had this event.
    pub fn when(&self, event: &str) -> Vec<u64> {
        self.log.iter().filter(|entry| entry.1 == event).map(|entry| entry.0).collect()
    }

    fn describe(&self, events: &Events) -> Vec<String> {
        let name = |entity| self.label(entity);
        let maybe = |entity: Option<Entity>| entity.map_or("-".into(), name);
        let pair = |a, b| {
            let mut names = [name(a), name(b)];
            names.sort();
            names.join(" ")
        };
        let mut lines = Vec::new();
        macro_rules! list {
            ($list:expr, |$event:ident| $($format:tt)*) => {
                for $event in $list {
                    lines.push(format!($($format)*));
                }
            };
        }
        list!(events.hits(), |e| "Hit {} {}", name(e.projectile), name(e.body));
        list!(events.intercepts(), |e| "Intercept {}", pair(e.a, e.b));
        list!(events.spent(), |e| "Spent {:?} {}", e.cause, name(e.projectile));
        list!(events.fired(), |e| "Fired {}", name(e.shot));
        list!(events.mines(), |e| "{:?} {} {}", e.kind, name(e.mine), maybe(e.body));
        list!(events.explosions(), |e| "Explosion {}", maybe(e.mine));
        list!(events.blast_hits(), |e| "BlastHit {} {}", maybe(e.source.mine), name(e.body));
        list!(events.ropes(), |e| "{:?} {} {}", e.kind, name(e.rope), name(e.body));
        list!(events.broken(), |e| "Broke {:?} {}", e.cause, name(e.entity));
        list!(events.speed_limited(), |e| "Slowed {}", name(*e));
        list!(events.faults(), |e| "Fault {} {}", name(e.entity), e.component);
        for e in events.contacts() {
            lines.push(format!("{} {}", if e.began { "Began" } else { "Ended" }, pair(e.a, e.b)));
        }
        for e in events.sensors() {
            let verb = if e.entered { "Entered" } else { "Left" };
            lines.push(format!("{verb} {} {}", name(e.sensor), name(e.entity)));
        }
        lines
    }
}
