//! The keys of a scene file. The doc comments here become the JSON Schema's descriptions.

mod hints;
mod table;

use std::fmt;
use std::marker::PhantomData;

pub use hints::unknown_key;
use schemars::JsonSchema;
use serde::de::{MapAccess, Visitor, value::MapAccessDeserializer};
use serde::{Deserialize, Deserializer};
pub use table::{Pair, Table, Whole};
use table::{TableVisitor, tables};

pub const VERSION: u32 = 1;

/// `[x, y]`, with y up.
pub type Point = Pair<f32>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase", variant_identifier, expecting = "a word in quotes")]
pub enum BodyKind {
    Static,
    Kinematic,
    Dynamic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase", variant_identifier, expecting = "a word in quotes")]
pub enum JointKind {
    Weld,
    Revolute,
    Prismatic,
    Wheel,
    Distance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase", variant_identifier, expecting = "a word in quotes")]
pub enum OnHit {
    Destroy,
    Stick,
    Ricochet,
    Pierce,
}

/// One speed, or the lowest and the highest.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "must be a number, or [low, high]")]
pub enum Speed {
    Fixed(f32),
    Range(Pair<f32>),
}

/// The speed of a jump, or an impulse.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "must be a number, or [x, y] with 2 numbers")]
pub enum Amount {
    Number(f32),
    Vector(Point),
}

tables! {
    /// A Limpet2D scene. Metres, kilograms, seconds and radians; y is up.
    SceneFile {
        /// For editors. It is not read.
        #[serde(rename = "$schema")]
        _schema: String,
        /// The format's version: 1.
        version: Whole<u32>,
        /// How it is simulated.
        world: World,
        /// Levels made in Tiled.
        maps: Vec<Map>,
        /// Solid things.
        bodies: Vec<Body>,
        /// Ties between bodies.
        joints: Vec<Joint>,
        /// Swept discs.
        projectiles: Vec<Projectile>,
        /// Sticky proximity mines.
        mines: Vec<Mine>,
        /// Ropes that wrap round corners.
        ropes: Vec<Rope>,
        /// Sources of projectiles and mines.
        emitters: Vec<Emitter>,
        /// What is done at given steps.
        script: Vec<Action>,
    }

    /// How a scene is simulated.
    World {
        /// Default: [0, -9.81].
        gravity: Point,
        /// Steps a second. Default: 60.
        hz: f32,
        /// Solver passes per step. Default: 4.
        substeps: Whole<u32>,
        /// Whether still bodies sleep. Default: true.
        sleep: bool,
        /// How many steps `run` takes. Default: 600.
        steps: Whole<u64>,
        /// How many of the scene's length units make a metre. Default: 1.
        length_unit: f32,
        /// A faster dynamic body is slowed to this. Default: no limit.
        max_speed: f32,
    }

    /// A level made in Tiled.
    Map {
        /// A `.tmx` or `.tmj` file, from the scene file's folder.
        #[schemars(required)]
        file: String,
        /// Default: the map's property of this name, or else the width of its tiles.
        pixels_per_metre: f32,
        /// Where its top left corner goes.
        position: Point,
        /// Put before each of its names.
        prefix: String,
        /// The names of layers and groups that are solid.
        solid_layers: Vec<String>,
        /// The classes of tiles, objects and layers that are solid.
        solid_classes: Vec<String>,
        /// Properties that stand for `solid`: each a name, or `name=value`.
        solid_properties: Vec<String>,
    }

    /// A rigid body.
    Body {
        /// Unique. Named things appear in the report.
        name: String,
        /// Default: dynamic.
        kind: BodyKind,
        /// Of its origin.
        position: Point,
        /// Counter-clockwise.
        angle: f32,
        /// Of its centre of mass.
        velocity: Point,
        /// Radians a second.
        spin: f32,
        /// Decay of velocity, per second.
        linear_damping: f32,
        /// Decay of spin, per second.
        angular_damping: f32,
        /// Default: 1.
        gravity_scale: f32,
        /// Keeps it from turning.
        lock_rotation: bool,
        /// Mines of the same team ignore it. 0 is no team.
        team: Whole<u32>,
        /// What is cut loose from a static or kinematic body falls.
        debris: bool,
        /// A dynamic body with this stays upright and walks.
        character: Box<Character>,
        /// At least one.
        #[schemars(required)]
        shapes: Vec<Shape>,
    }

    /// How a body walks.
    Character {
        /// The speed that it wants along the ground. Positive is to its right.
        walk: f32,
        /// Steeper ground is a wall. Default: 0.8.
        max_slope: f32,
        /// It climbs steps, and keeps its feet over drops, of up to this. Default: 0.3.
        step_height: f32,
        /// On the ground. Default: 60.
        acceleration: f32,
        /// In the air. Default: 15.
        air_acceleration: f32,
        /// For how long it can still jump after it has walked off an edge. Default: 0.1.
        coyote_time: f32,
        /// For how long a jump waits for it to land. Default: 0.1.
        jump_buffer: f32,
        /// Default: against its gravity.
        up: Point,
    }

    /// The opaque pixels of a picture, whose top left corner is the shape's origin.
    Image {
        /// A `.png` file, from the scene file's folder.
        #[schemars(required)]
        file: String,
        /// Its scale.
        #[schemars(required)]
        pixels_per_metre: f32,
    }

    /// One outline of a body, in the body's coordinates. It has exactly one geometry key.
    Shape {
        /// A disc of this radius.
        circle: f32,
        /// A rectangle of this full width and height.
        #[serde(rename = "box")]
        rect: Point,
        /// A line with round ends.
        capsule: Capsule,
        /// A polygon that does not cross itself, convex or not, in either winding.
        polygon: Vec<Point>,
        /// A line of no thickness.
        segment: Pair<Point>,
        /// A polyline for terrain.
        chain: Vec<Point>,
        /// The opaque pixels of a picture.
        image: Box<Image>,
        /// Outlines that are taken from a `polygon`.
        holes: Vec<Vec<Point>>,
        /// Craters and `carve` take area from it.
        destructible: bool,
        /// Where it sits on the body.
        offset: Point,
        /// How it is turned on the body.
        angle: f32,
        /// Grows it by this much on every side, which rounds its corners.
        rounding: f32,
        /// kg/m². Default: 1.
        density: f32,
        /// Default: 0.6.
        friction: f32,
        /// From 0 to 1. Default: 0.
        restitution: f32,
        /// Reports what enters and leaves, and stops nothing.
        sensor: bool,
        /// Solid only to what arrives from this side.
        one_way: Point,
        /// The layers that it is on, as bits. Default: 1.
        layers: Whole<u32>,
        /// The layers that it meets. Default: all.
        mask: Whole<u32>,
        /// A number of yours, which events give back.
        tag: Whole<u32>,
        /// m/s at which its surface runs clockwise, as a belt does.
        surface_speed: f32,
        /// Resists a round shape's rolling by at most this × the normal force × its radius.
        rolling_resistance: f32,
        /// What a sensor does to the things in it.
        field: Field,
    }

    /// Wind, drag, current and buoyancy. Its vectors are in the world's axes.
    Field {
        /// Added to gravity.
        acceleration: Point,
        /// The rate, per second, at which velocity is drawn towards `flow` and spin towards 0.
        drag: f32,
        /// The velocity of the air or water.
        flow: Point,
        /// kg/m². It buoys a body by the weight of the area that that displaces.
        density: f32,
    }

    /// Everything within `radius` of the line from `a` to `b`.
    Capsule {
        /// The centre of one cap.
        #[schemars(required)]
        a: Point,
        /// The centre of the other.
        #[schemars(required)]
        b: Point,
        /// Half of its thickness.
        #[schemars(required)]
        radius: f32,
    }

    /// A tie between two bodies. Its points are in the world.
    Joint {
        /// Unique.
        name: String,
        /// What it leaves free.
        #[schemars(required)]
        kind: JointKind,
        /// One body's name.
        #[schemars(required)]
        a: String,
        /// The other's.
        #[schemars(required)]
        b: String,
        /// Whether the two still collide. Default: false.
        collide: bool,
        /// It breaks under more newtons than this.
        break_force: f32,
        /// It breaks under more newton metres than this.
        break_torque: f32,
        /// Where they are tied. Needed by all kinds but distance.
        anchor: Point,
        /// The direction of the slide. Needed by prismatic and wheel.
        axis: Point,
        /// A distance joint's end on `a`.
        anchor_a: Point,
        /// A distance joint's end on `b`.
        anchor_b: Point,
        /// A distance joint's length. Default: as placed.
        length: f32,
        /// The lowest and highest angle, slide or length.
        limits: Pair<f32>,
        /// Drives it.
        motor: Motor,
        /// Draws it back to rest.
        spring: Spring,
    }

    /// Drives a joint at a speed.
    Motor {
        /// rad/s or m/s.
        #[schemars(required)]
        speed: f32,
        /// N·m or N.
        #[schemars(required)]
        max_force: f32,
    }

    /// Draws a joint back to rest.
    Spring {
        /// Its natural frequency.
        #[schemars(required)]
        hz: f32,
        /// The damping ratio. Default: 0.
        damping: f32,
    }

    /// A swept disc.
    Projectile {
        /// Unique.
        name: String,
        /// Needed, except in an emitter.
        position: Point,
        /// Needed, except in an emitter.
        velocity: Point,
        /// 0 is a ray. Default: 0.02.
        radius: f32,
        /// Default: 0.01.
        mass: f32,
        /// Default: 1.
        gravity_scale: f32,
        /// Quadratic: the acceleration is -drag·|v|·v.
        drag: f32,
        /// Seconds until it is removed.
        lifetime: f32,
        /// The name of a body that it never hits.
        owner: String,
        /// The layers that it is on, as bits. Default: 1.
        layers: Whole<u32>,
        /// The layers that it meets. Default: all.
        mask: Whole<u32>,
        /// It is removed at this hit.
        max_hits: Whole<u32>,
        /// Default: destroy.
        on_hit: OnHit,
        /// The share of its closing speed that a ricochet keeps. Default: 1.
        restitution: f32,
        /// The share of its speed that it keeps when it pierces. Default: 1.
        retain: f32,
        /// Two projectiles that both set this destroy each other when they meet.
        intercept: bool,
        /// Added to gravity.
        acceleration: Point,
        /// For a ricochet. Default: 0.
        friction: f32,
        /// It blows up where it is spent.
        blast: Blast,
    }

    /// The blast of an explosive projectile.
    Blast {
        /// How far it reaches.
        #[schemars(required)]
        radius: f32,
        /// N·s at no distance.
        #[schemars(required)]
        impulse: f32,
        /// Static shapes block it.
        occlusion: bool,
        /// The radius that it takes from every destructible shape.
        crater: f32,
    }

    /// A sticky proximity mine.
    Mine {
        /// Unique.
        name: String,
        /// Needed, except in an emitter.
        position: Point,
        /// Default: at rest.
        velocity: Point,
        /// Default: 0.12.
        radius: f32,
        /// Default: 0.1.
        mass: f32,
        /// Default: 1.
        gravity_scale: f32,
        /// Seconds until it is removed without a blast.
        lifetime: f32,
        /// The name of a body that it neither sticks to nor is triggered by.
        owner: String,
        /// It ignores bodies of this team, unless that is 0.
        team: Whole<u32>,
        /// The layers that it is on, as bits. Default: 1.
        layers: Whole<u32>,
        /// The layers that it sticks to. Default: all.
        mask: Whole<u32>,
        /// Seconds from sticking to being armed. Default: 0.5.
        arm_delay: f32,
        /// Default: 1.2.
        trigger_radius: f32,
        /// The layers that targets are on. Default: all.
        trigger_mask: Whole<u32>,
        /// Seconds from trigger to blast. Default: 0.
        fuse: f32,
        /// Default: 1.5 times the trigger radius.
        blast_radius: f32,
        /// N·s at no distance. Default: 1.33.
        blast_impulse: f32,
        /// Bodies collide with it.
        solid: bool,
        /// Static shapes block its trigger and blast.
        occlusion: bool,
        /// Another blast that reaches its centre sets it off.
        chain: bool,
        /// A projectile's hit sets it off.
        shootable: bool,
        /// Added to gravity while it flies.
        acceleration: Point,
        /// Seconds until it goes off by itself.
        timer: f32,
        /// That timer does not count while it flies.
        timer_waits_to_stick: bool,
        /// The radius that its blast takes from every destructible shape.
        crater: f32,
    }

    /// A massless rope that pulls and never pushes.
    Rope {
        /// Unique.
        name: String,
        /// One end.
        #[schemars(required)]
        from: RopeEnd,
        /// The other.
        #[schemars(required)]
        to: RopeEnd,
        /// Points that it is threaded through, before it is pulled tight.
        via: Vec<Point>,
        /// Default: that of its tight path.
        length: f32,
        /// Paying out stops at this length.
        max_length: f32,
        /// m/s, at the `from` end. Negative winds in.
        reel: f32,
        /// Winding in stalls at this tension. Default: ten times the weight on the rope.
        reel_force: f32,
        /// It breaks at more newtons than this.
        break_force: f32,
        /// The layers that it bends round. Default: all.
        mask: Whole<u32>,
        /// Its tension may differ across a bend of θ radians by up to e^(friction × θ). Default: 0.
        friction: f32,
        /// N/m past its length, for a bungee. By default it does not stretch.
        stiffness: f32,
        /// The damping ratio of that stretch. Default: 0.
        damping: f32,
        /// A projectile that crosses it cuts it.
        shootable: bool,
        /// It bends round the bodies at its ends too.
        wraps_ends: bool,
    }

    /// Where a rope is fastened.
    RopeEnd {
        /// In the world.
        #[schemars(required)]
        point: Point,
        /// The name of a body, or of a projectile to trail from. Default: the world.
        body: String,
    }

    /// Fires projectiles or mines at a steady rate.
    Emitter {
        /// Unique.
        name: String,
        /// The muzzle, in the world.
        #[schemars(required)]
        position: Point,
        /// The name of a body that carries it.
        body: String,
        /// The middle of the fan of shots. Default: 0, along x.
        angle: f32,
        /// The whole width of the fan. Default: 0.
        spread: f32,
        /// m/s, or [low, high].
        #[schemars(required)]
        speed: Speed,
        /// How many times a second it fires.
        #[schemars(required)]
        rate: f32,
        /// Picks the sequence of angles and speeds.
        seed: Whole<u64>,
        /// It stops after this many shots.
        count: Whole<u64>,
        /// How many shots it fires at a time. Default: 1.
        pellets: Whole<u32>,
        /// Spaces those evenly across the fan, and not at random. Over a full turn, that makes a ring.
        even: bool,
        /// Radians that the fan turns by after each firing.
        turn: f32,
        /// How many times it fires before each `pause`. Default: 1.
        burst: Whole<u32>,
        /// Seconds that it waits after each burst, on top of the usual interval.
        pause: f32,
        /// What it fires. Default: a plain projectile.
        projectile: Box<Projectile>,
        /// Fires this mine instead.
        mine: Box<Mine>,
    }

    /// Something that is done before a step. It has one of `despawn`, `detonate`, `release`, `set`,
    /// `impulse`, `carve`, `fill`, `jump` and `drop`.
    Action {
        /// The first step is 1.
        #[schemars(required)]
        step: Whole<u64>,
        /// Removes the thing of this name.
        despawn: String,
        /// Sets off this mine.
        detonate: String,
        /// Makes this mine let go.
        release: String,
        /// Writes `position`, `angle`, `velocity`, `spin`, `reel` or `walk` of this thing.
        set: String,
        /// Applies `value` to this body, projectile or mine, at `point`.
        impulse: String,
        /// Takes `shape` from this body's destructible shapes.
        carve: String,
        /// Adds `shape` to this body's destructible shape.
        fill: String,
        /// Has this character leave the ground at the speed `value`.
        jump: String,
        /// Has this character drop through a one-way shape.
        drop: String,
        /// For `carve` and `fill`. Its `offset` and `angle` are in the world.
        shape: Box<Shape>,
        /// For `set`, on a character.
        walk: f32,
        /// For `set`.
        position: Point,
        /// For `set`.
        angle: f32,
        /// For `set`.
        velocity: Point,
        /// For `set`.
        spin: f32,
        /// For `set`, on a rope.
        reel: f32,
        /// For `impulse`, in N·s, or for `jump`, in m/s.
        value: Amount,
        /// For `impulse`, in the world. Default: the centre of mass.
        point: Point,
    }
}
