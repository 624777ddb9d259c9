//! What snapshots and the hash make of each component, built in or the user's.

use std::collections::BTreeMap;
use std::fmt::Debug;

use limpet2d::hecs::Component;
use limpet2d::prelude::*;
use limpet2d::{
    Ballistics, Character, Crater, Debris, Explosive, Field, Geometry, JointKind, Mechanic,
    MineTimer, Motor, Region, SimdLevel, Spring,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::common::Lab;

#[track_caller]
fn assert_saved_and_loaded<T>(values: &[T])
where
    T: Component + Clone + Debug + PartialEq + Serialize + DeserializeOwned,
{
    let [mut from, mut to] = [(); 2].map(|()| Lab::earth());
    from.sim.register_named::<T>("Value");
    to.sim.register_named::<T>("Value");
    let entities: Vec<_> = values.iter().map(|value| from.world.spawn((value.clone(),))).collect();
    let bytes = from.sim.save(&from.world).unwrap();
    assert_eq!(to.sim.load(&mut to.world, &bytes), Ok(()));
    assert_eq!(Vec::from_iter(entities.iter().map(|&entity| to.get::<T>(entity))), values);
}

#[test]
fn an_internally_tagged_enum_is_saved_and_loaded() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(tag = "type")]
    enum Ai {
        Idle,
        Patrol { speed: f32, range: f32 },
        Chase { target: Entity, seen: Option<Vec2> },
    }
    let target = World::new().spawn(());
    assert_saved_and_loaded(&[
        Ai::Patrol { speed: 0.1, range: f32::INFINITY },
        Ai::Idle,
        Ai::Chase { target, seen: Some(vec2(1.0, -2.0)) },
        Ai::Chase { target, seen: None },
    ]);
}

#[test]
fn an_untagged_enum_is_saved_and_loaded() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Loot {
        Coins(u64),
        Named(String),
        Chest { contents: Vec<Loot> },
    }
    let some = vec![Loot::Coins(u64::MAX), Loot::Named("key".into())];
    assert_saved_and_loaded(&[some.clone(), vec![Loot::Chest { contents: some }]].concat());
}

#[test]
fn a_flattened_field_is_saved_and_loaded() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Spawner {
        wave: i32,
        #[serde(flatten)]
        at: Transform,
        #[serde(flatten)]
        rest: BTreeMap<String, u8>,
    }
    let rest = BTreeMap::from([("imps".into(), 3), ("ogres".into(), 1)]);
    assert_saved_and_loaded(&[Spawner { wave: -1, at: Transform::at(0.1, 2.0), rest }]);
}

#[test]
fn a_field_that_is_sometimes_skipped_is_saved_and_loaded() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Door {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        key: Option<u32>,
        width: u32,
    }
    assert_saved_and_loaded(&[None, Some(7), None].map(|key| Door { key, width: 1 }));
}

#[test]
fn a_component_without_a_name_does_not_stop_a_save_once_nothing_has_it() {
    let mut lab = Lab::earth();
    lab.sim.register::<u32>();
    let passing = lab.world.spawn((7_u32,));
    assert!(lab.sim.save(&lab.world).is_err());
    lab.world.despawn(passing).unwrap();
    let bytes = lab.sim.save(&lab.world).unwrap();
    assert_eq!(Simulation::default().load(&mut lab.world, &bytes), Ok(()));
}

/// One of each built-in component, after a second.
fn one_of_each() -> Lab {
    let mut lab = Lab::earth();
    let body = lab.resting([0.0, 0.0], Shape::polygon([Vec2::NEG_X, Vec2::X, Vec2::Y]));
    lab.world.spawn((Joint::revolute(Vec2::ZERO, body),));
    lab.world.spawn((RopeAnchors::hook(vec2(0.0, 5.0), body),));
    lab.world.spawn((Emitter::new(vec2(9.0, 0.0), 0.0, Projectile::new(Vec2::X)),));
    lab.world.spawn((Transform::at(20.0, 0.0), MineState::default(), MineTimer::new(9.0)));
    let shot = lab.shoot([30.0, 0.0], Projectile::new(Vec2::X));
    lab.world
        .insert(shot, (Explosive::new(1.0, 1.0), Ballistics::default(), Crater::new(1.0)))
        .unwrap();
    let walker = lab.resting([40.0, 0.0], Shape::circle(0.5));
    lab.world.insert_one(walker, Character::default()).unwrap();
    lab.run(60);
    lab
}

/// The one on the earliest entity.
fn first<T: Component>(lab: &mut Lab) -> &mut T {
    let all = lab.world.query_mut::<(Entity, &mut T)>().into_iter();
    all.min_by_key(|(entity, _)| entity.id()).unwrap().1
}

type Change = (&'static str, fn(&mut Lab));

macro_rules! changes {
    ($it:ident = $find:expr; $($change:expr;)*) => {
        &[$((stringify!($change), |lab| {
            let $it = $find(lab);
            $change;
        })),*]
    };
}

/// Each change must give a hash that no other gives, with no step in between.
#[track_caller]
fn assert_hashed(changes: &[Change]) {
    let mut seen = BTreeMap::from([(one_of_each().hash(), "no change")]);
    let mut missed = Vec::new();
    for &(name, change) in changes {
        let [hash, again] = [(); 2].map(|()| {
            let mut lab = one_of_each();
            change(&mut lab);
            lab.hash()
        });
        assert_eq!(hash, again, "{name}");
        let earlier = *seen.entry(hash).or_insert(name);
        missed.extend((earlier != name).then(|| format!("`{name}` hashes as `{earlier}`")));
    }
    assert!(missed.is_empty(), "{missed:#?}");
}

#[test]
fn the_hash_covers_poses_and_bodies() {
    assert_hashed(changes! { at = first::<Transform>;
        at.position.x += 1.0; at.position.y += 1.0; at.angle += 1.0;
    });
    assert_hashed(changes! { body = first::<RigidBody>;
        body.velocity.x = 1.0; body.spin = 1.0; body.linear_damping = 1.0;
        body.angular_damping = 1.0; body.gravity_scale = 2.0; body.team = 1;
        body.kind = BodyKind::Kinematic; body.lock_rotation = true; body.wake();
        body.apply_force(Vec2::X); body.apply_force_at(Vec2::X, Vec2::Y); body.apply_torque(1.0);
        body.apply_impulse(Vec2::X); body.apply_angular_impulse(1.0);
    });
}

#[test]
fn the_hash_covers_shapes_and_materials() {
    assert_hashed(changes! { shapes = |lab| first::<Collider>(lab).shapes_mut();
        shapes.push(Shape::circle(1.0));
        shapes.insert(0, Shape::circle(1.0));
        shapes[0].geometry = Geometry::Circle(1.0);
        shapes[0].geometry = Geometry::Circle(2.0);
        shapes[0].geometry = Geometry::Rect(Vec2::ONE);
        shapes[0].geometry = Geometry::Segment(Vec2::X, Vec2::Y);
        shapes[0].geometry = Geometry::Capsule { a: Vec2::X, b: Vec2::Y, radius: 1.0 };
        shapes[0].geometry = Geometry::Chain(vec![Vec2::NEG_X, Vec2::X, Vec2::Y]);
        shapes[0].geometry = Geometry::Polygon(vec![Vec2::NEG_X, Vec2::X, Vec2::ONE]);
        shapes[0].offset.x = 0.5; shapes[0].angle = 0.5; shapes[0].rounding = 0.5;
        shapes[0].density = 0.5; shapes[0].friction = 0.5; shapes[0].restitution = 0.5;
        shapes[0].sensor = true; shapes[0].one_way = Some(Vec2::Y);
        shapes[0].filter.layers = 2; shapes[0].filter.mask = 2;
        shapes[0].destructible = true; shapes[0].geometry = Geometry::Region(Region::default());
        shapes[0].geometry = Geometry::Region(Region::new(&[[Vec2::ZERO, Vec2::X, Vec2::Y]]).unwrap());
        shapes[0].tag = 2; shapes[0].surface_speed = 0.5; shapes[0].rolling_resistance = 0.5;
        shapes[0].field = Some(Field::default()); shapes[0].field = Some(Field::wind(Vec2::X));
        shapes[0].field = Some(Field::water(1.0, 0.0));
        shapes[0].field = Some(Field::water(0.0, 1.0));
        shapes[0].field = Some(Field::default().with_flow(Vec2::X));
    });
}

#[test]
fn the_hash_covers_joints() {
    assert_hashed(changes! { joint = first::<Joint>;
        joint.kind = JointKind::Weld; joint.a.point.x = 1.0; joint.b.point.x = 1.0;
        std::mem::swap(&mut joint.a, &mut joint.b); joint.axis = Vec2::Y;
        joint.rest_angle = Some(1.0); joint.length = Some(1.0); joint.limits = Some([1.0, 2.0]);
        joint.motor = Some(Motor::new(1.0, 2.0)); joint.spring = Some(Spring::new(1.0, 2.0));
        joint.max_force = 1.0; joint.collide = true; joint.break_force = 1.0;
        joint.break_torque = 1.0;
    });
}

#[test]
fn the_hash_covers_ropes() {
    assert_hashed(changes! { rope = first::<RopeAnchors>;
        rope.from.point.x = 1.0; rope.to.point.x = 1.0; rope.to.entity = None;
        rope.via.push(Vec2::X); rope.length = Some(1.0); rope.max_length = 1.0; rope.reel = 1.0;
        rope.reel_force = Some(1.0); rope.break_force = 1.0; rope.mask = 1; rope.cut();
        rope.friction = 1.0; rope.stiffness = 1.0; rope.damping = 0.7; rope.shootable = true;
        rope.wraps_ends = true;
    });
}

#[test]
fn the_hash_covers_projectiles() {
    assert_hashed(changes! { shot = first::<Projectile>;
        shot.velocity.x = 2.0; shot.radius = 2.0; shot.mass = 2.0; shot.gravity_scale = 2.0;
        shot.drag = 2.0; shot.lifetime = 2.0; shot.max_hits = 2; shot.intercept = true;
        shot.owner = Some(Entity::DANGLING); shot.filter.layers = 2; shot.filter.mask = 2;
        shot.on_hit = OnHit::Stick; shot.on_hit = OnHit::Ricochet { restitution: 0.5 };
        shot.on_hit = OnHit::Pierce { retain: 0.5 }; shot.on_hit = OnHit::Pierce { retain: 1.0 };
    });
}

#[test]
fn the_hash_covers_mines() {
    assert_hashed(changes! { mine = first::<MineState>;
        mine.arm_delay = 2.0; mine.trigger_radius = 2.0; mine.fuse = 2.0; mine.blast_radius = 2.0;
        mine.blast_impulse = 2.0; mine.team = 2; mine.trigger_mask = 2; mine.solid = true;
        mine.shootable = true; mine.chain = true; mine.occlusion = true;
        mine.owner = Some(Entity::DANGLING); mine.detonate(); mine.release();
    });
}

#[test]
fn the_hash_covers_emitters() {
    assert_hashed(changes! { gun = first::<Emitter>;
        gun.seed = 2; gun.seed = 1 << 40; gun.muzzle.point.x = 2.0; gun.angle = 2.0;
        gun.spread = 2.0; gun.speed[0] = 0.5; gun.speed[1] = 2.0; gun.rate = 2.0; gun.count = 2;
        gun.projectile.mass = 2.0; gun.mine = Some(MineState::default());
        gun.mine = Some(MineState::default().with_fuse(2.0));
        gun.pellets = 2; gun.even = true; gun.turn = 2.0; gun.burst = 2; gun.pause = 2.0;
        gun.explosive = Some(Explosive::new(1.0, 1.0)); gun.timer = Some(MineTimer::new(1.0));
        gun.ballistics = Some(Ballistics::default()); gun.crater = Some(Crater::new(1.0));
    });
}

#[test]
fn the_hash_covers_characters_and_debris() {
    assert_hashed(changes! { it = first::<Character>;
        it.walk = 2.0; it.max_slope = 1.0; it.step_height = 2.0; it.acceleration = 2.0;
        it.air_acceleration = 2.0; it.coyote_time = 2.0; it.jump_buffer = 2.0; it.up = Some(Vec2::X);
        it.jump(2.0); it.drop_through();
    });
    assert_hashed(&[("debris", |lab| _ = lab.world.spawn((Debris::default(),)))]);
}

#[test]
fn the_hash_covers_ordnance() {
    assert_hashed(changes! { it = first::<Crater>; it.radius = 2.0; });
    assert_hashed(changes! { it = first::<Explosive>;
        it.radius = 2.0; it.impulse = 2.0; it.occlusion = true;
    });
    assert_hashed(
        changes! { it = first::<Ballistics>; it.acceleration.x = 2.0; it.friction = 2.0; },
    );
    assert_hashed(
        changes! { it = first::<MineTimer>; it.seconds = 2.0; it.waits_to_stick = true; },
    );
}

/// `Some(None)` makes a component be stored by position, where no field may be skipped.
#[test]
fn built_in_types_inside_a_users_component_are_kept_by_name_and_by_position() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Prefab(Shape, Emitter, RopeAnchors, Joint, Option<Option<u8>>);
    let gun = Emitter::new(Vec2::ZERO, 1.0, Projectile::new(Vec2::X));
    let (rope, joint) =
        (RopeAnchors::new(Vec2::X, Vec2::Y), Joint::new(JointKind::Weld, Vec2::X, Vec2::Y));
    for last in [None, Some(None)] {
        let plain = Prefab(Shape::circle(1.0), gun.clone(), rope.clone(), joint.clone(), last);
        let rich = Prefab(
            Shape::region(Region::new(&[[Vec2::ZERO, Vec2::X, Vec2::Y]]).unwrap())
                .with_tag(3)
                .with_field(Field::wind(Vec2::X)),
            gun.clone().with_ring(9).with_explosive(Explosive::new(1.0, 2.0)),
            rope.clone().with_friction(0.2).shootable(),
            joint.clone().with_break_torque(2.0),
            last,
        );
        assert_saved_and_loaded(&[plain, rich]);
    }
}

#[test]
fn the_hash_covers_settings_switches_and_ordered_blasts() {
    fn sim(lab: &mut Lab) -> &mut Simulation {
        &mut lab.sim
    }
    assert_hashed(changes! { sim = sim;
        sim.set_settings(Settings::default().with_gravity(Vec2::X)).unwrap();
        sim.set_settings(Settings::default().with_hz(30.0)).unwrap();
        sim.set_settings(Settings::default().with_substeps(2)).unwrap();
        sim.set_enabled(Mechanic::Mines, false);
        sim.set_enabled(Mechanic::Emitters, false);
        sim.carve(None, &Shape::circle(1.0)).unwrap();
        sim.carve(Entity::DANGLING, &Shape::circle(1.0)).unwrap();
        sim.fill(Entity::DANGLING, &Shape::circle(1.0)).unwrap();
        sim.blast(Blast::new(Vec2::ZERO, 1.0, 1.0)).unwrap();
    });
}

#[test]
fn the_hash_ignores_the_machine_and_where_shapes_are_stored() {
    let mut lab = one_of_each();
    let before = lab.hash();
    let collider = first::<Collider>(&mut lab);
    *collider = Collider::new(collider.shapes().to_vec());
    lab.sim.set_settings(Settings::default().with_simd(SimdLevel::Baseline)).unwrap();
    lab.sim.set_threads(Threads::new(2).unwrap());
    assert_eq!(lab.hash(), before);
}
