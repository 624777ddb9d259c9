//! Spawns, edits and removes every kind of thing at random, and checks what must always hold.

mod common;

use std::collections::{BTreeMap, HashSet};

use common::*;
use fastrand::Rng;
use limpet2d::prelude::*;
use limpet2d::{
    Ballistics, Character, Crater, Debris, Explosive, Field, JointKind, Mechanic, MineTimer,
    SimdLevel,
};

struct Churn {
    lab: Lab,
    rng: Rng,

    things: Vec<Entity>,
    touching: HashSet<(Entity, Entity)>,
    inside: HashSet<(Entity, Entity)>,
}

/// `Rng::usize` draws other numbers on a 32-bit machine.
fn below(rng: &mut Rng, count: usize) -> usize {
    rng.u64(..count as u64) as usize
}

fn pick<T>(
    rng: &mut Rng,
    items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
) -> Option<T> {
    let mut items = items.into_iter();
    if items.len() == 0 { None } else { items.nth(below(rng, items.len())) }
}

impl Churn {
    fn new(seed: u64, threads: usize, simd: SimdLevel) -> Self {
        let mut lab = Lab::new(Settings::default().with_simd(simd));
        let threads = if cfg!(target_family = "wasm") { 1 } else { threads };
        lab.sim = lab.sim.with_threads(Threads::new(threads).unwrap());
        (-20..20).for_each(|x| _ = lab.wall([x as f32, -0.5], 1.0, 1.0));
        Self {
            lab,
            rng: Rng::with_seed(seed),

            things: Vec::new(),
            touching: HashSet::new(),
            inside: HashSet::new(),
        }
    }

    fn point(&mut self) -> Vec2 {
        vec2(between(&mut self.rng, -18.0, 18.0), between(&mut self.rng, 0.0, 14.0))
    }

    fn any(&mut self) -> Entity {
        pick(&mut self.rng, &self.things).copied().unwrap_or(Entity::DANGLING)
    }

    fn shape(&mut self) -> Shape {
        let (rng, corners) =
            (&mut self.rng, [(0.0, 0.0), (1.0, 0.0), (0.3, 0.3), (0.0, 1.0)].map(Vec2::from));
        let size = between(rng, 0.1, 0.7);
        let shapes = [
            Shape::circle(size),
            Shape::rect(size, 0.6),
            Shape::capsule(Vec2::ZERO, Vec2::X, 0.2),
            Shape::polygon(corners),
            Shape::chain(corners),
        ];
        let shape = pick(rng, shapes)
            .unwrap()
            .with_restitution(rng.f32() * 0.5)
            .with_density(between(rng, 1.0, 30.0));
        match rng.u8(..12) {
            0 => shape.sensor(),
            1 => shape.one_way(Vec2::Y),
            2 => shape.with_surface_speed(2.0).with_rolling_resistance(0.1).with_tag(5),
            3 if rng.bool() => {
                Shape::rect(6.0, 4.0).with_field(Field::water(20.0, 2.0).with_flow(heading(rng)))
            }
            4 if !matches!(shape.geometry, limpet2d::Geometry::Chain(_)) => shape.destructible(),
            _ => shape,
        }
    }

    fn mine(&mut self) -> MineState {
        let mut mine = MineState::default().with_team(self.rng.u32(..2)).with_fuse(self.rng.f32());
        [mine.solid, mine.chain, mine.occlusion, mine.shootable] =
            [(); 4].map(|()| self.rng.u8(..3) == 0);
        mine
    }

    fn spawn(&mut self) {
        let (at, velocity) = (
            Transform::new(self.point(), self.rng.f32()),
            heading(&mut self.rng) * self.rng.f32().powi(4) * 200.0,
        );
        let (a, b, collider, mine) =
            (self.any(), self.any(), Collider::from(self.shape()), self.mine());
        let shot = Projectile::new(velocity).with_lifetime(3.0);
        let (rng, world) = (&mut self.rng, &mut self.lab.world);
        let thing = match rng.u8(..20) {
            0..6 => world.spawn((
                at,
                RigidBody::dynamic().with_velocity(velocity * 0.1).with_team(rng.u32(..2)),
                collider,
            )),
            6 => world.spawn((at, RigidBody::fixed(), collider)),
            7 => world.spawn((at, RigidBody::kinematic().with_spin(1.0), collider)),
            8..12 => world.spawn((
                at,
                pick(
                    rng,
                    [
                        shot.clone().stick(),
                        shot.clone().ricochet(0.8),
                        shot.clone().pierce(0.9),
                        shot.intercepting(),
                    ],
                )
                .unwrap(),
            )),
            12..15 => world.spawn((at, Projectile::mine(velocity), mine)),
            15 => world.spawn((at, RigidBody::dynamic().with_velocity(velocity), collider, mine)),
            16 => world.spawn((RopeAnchors::new(at.position, a)
                .with_reel(between(rng, -1.0, 1.0))
                .with_break_force(20_000.0)
                .with_max_length(25.0),)),
            17 => world.spawn((RopeAnchors::new(a, b)
                .with_break_force(5000.0)
                .with_max_length(25.0)
                .with_friction(0.3 * f32::from(rng.u8(..2)))
                .with_stiffness(pick(rng, [f32::INFINITY, f32::INFINITY, 300.0]).unwrap(), 0.2),)),
            18 => {
                let kinds = [
                    JointKind::Weld,
                    JointKind::Revolute,
                    JointKind::Prismatic,
                    JointKind::Wheel,
                    JointKind::Distance,
                ];
                world.spawn((Joint::new(pick(rng, kinds).unwrap(), a, b).with_break_force(5000.0),))
            }
            _ => world.spawn((Emitter::new(a, 10.0, shot.with_lifetime(0.5)).with_spread(3.0),)),
        };
        match rng.u8(..6) {
            0 if world.satisfies::<&MineState>(thing) => {
                _ = world.insert_one(thing, MineTimer::new(rng.f32()))
            }
            1 if world.satisfies::<&Projectile>(thing) => {
                _ = world.insert_one(thing, Explosive::new(1.0, 2.0))
            }
            2 if world.satisfies::<&Projectile>(thing) => {
                _ = world.insert_one(
                    thing,
                    Ballistics::default().with_acceleration(heading(rng) * 9.0).with_friction(0.4),
                )
            }
            3 if world.satisfies::<&MineState>(thing) => {
                _ = world.insert_one(thing, Crater::new(0.8))
            }
            3 if world.satisfies::<&RigidBody>(thing) => {
                _ = world.insert_one(thing, Debris::default())
            }
            4 if world.satisfies::<&RigidBody>(thing) => {
                _ = world.insert_one(thing, Character::default().walking(between(rng, -4.0, 4.0)))
            }
            _ => {}
        }
        self.things.push(thing);
    }

    fn edit(&mut self) {
        let (thing, point, shape, mine, choice) =
            (self.any(), self.point(), self.shape(), self.mine(), self.rng.u8(..16));
        let kind = pick(&mut self.rng, [BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic])
            .unwrap();
        let world = &mut self.lab.world;
        match choice {
            0 | 1 => _ = world.get::<&mut Transform>(thing).map(|mut at| at.position = point),
            2 => _ = world.get::<&mut Transform>(thing).map(|mut at| at.angle = f32::NAN),
            3 => _ = world.get::<&mut RigidBody>(thing).map(|mut body| body.kind = kind),
            4 => {
                _ = world
                    .get::<&mut RigidBody>(thing)
                    .map(|mut body| body.apply_impulse_at(Vec2::Y * 5.0, point))
            }
            5 => {
                _ = world
                    .get::<&mut Collider>(thing)
                    .map(|mut collider| collider.shapes_mut().push(shape))
            }
            6 => _ = world.get::<&mut MineState>(thing).map(|mut mine| mine.release()),
            7 => _ = world.get::<&mut MineState>(thing).map(|mut mine| mine.detonate()),
            8 => _ = world.get::<&mut MineState>(thing).map(|mut old| *old = mine),
            9 => _ = world.remove_one::<MineState>(thing),
            10 => _ = world.remove_one::<Collider>(thing),
            11 => {
                _ = world
                    .get::<&mut Collider>(thing)
                    .map(|mut collider| collider.shapes_mut().pop())
            }
            12 => {
                _ = world.get::<&mut Collider>(thing).map(|mut collider| {
                    collider
                        .shapes_mut()
                        .iter_mut()
                        .for_each(|shape| shape.friction = point.y / 14.0)
                })
            }
            13 => _ = world.get::<&mut Projectile>(thing).map(|mut shot| shot.mass *= 2.0),
            14 => _ = world.get::<&mut MineState>(thing).map(|mut mine| mine.solid ^= true),
            _ => _ = world.get::<&mut RopeAnchors>(thing).map(|mut rope| rope.cut()),
        }
    }

    /// Now and then, changes a setting, switches a mechanic off or on, or prepares.
    fn retune(&mut self) {
        let (Lab { world, sim }, rng) = (&mut self.lab, &mut self.rng);
        let mechanic =
            pick(rng, [Mechanic::Projectiles, Mechanic::Mines, Mechanic::Ropes]).unwrap();
        let old = sim.settings();
        match rng.u8(..100) {
            0 => sim.set_settings(old.with_hz(between(rng, 30.0, 120.0))).unwrap(),
            1 => sim.set_settings(old.with_length_unit(between(rng, 0.5, 2.0))).unwrap(),
            2 => sim.set_settings(old.with_sleep(rng.u8(..4) > 0)).unwrap(),
            3 => sim.set_enabled(mechanic, false),
            4..25 => sim.set_enabled(mechanic, true),
            25..30 => sim.prepare(world),
            _ => {}
        }
    }

    /// Takes a step, and checks that beginnings and ends come in turn.
    fn step(&mut self) {
        let events = self.lab.step();
        self.things.extend(events.splits().iter().map(|split| split.piece));
        for contact in events.contacts() {
            let pair = (contact.a.min(contact.b), contact.a.max(contact.b));
            assert!(
                if contact.began {
                    self.touching.insert(pair)
                } else {
                    self.touching.remove(&pair)
                },
                "{contact:?}"
            );
        }
        for crossing in events.sensors() {
            let pair = (crossing.sensor, crossing.entity);
            assert!(
                if crossing.entered { self.inside.insert(pair) } else { self.inside.remove(&pair) },
                "{crossing:?}"
            );
        }
    }

    fn run(&mut self, steps: usize) -> u64 {
        for _ in 0..steps {
            (0..3).for_each(|_| self.spawn());
            self.edit();
            let blade =
                Shape::rect(4.0, 0.05).with_offset(self.point()).with_angle(self.rng.f32() * 3.0);
            self.lab.sim.carve(None, &blade).unwrap();
            self.things.retain(|&thing| self.lab.world.contains(thing));
            while self.things.len() > 450 {
                let doomed = self.things.swap_remove(below(&mut self.rng, self.things.len()));
                self.lab.world.despawn(doomed).unwrap();
            }
            self.step();
        }
        assert!(
            self.lab
                .world
                .query_mut::<&RigidBody>()
                .into_iter()
                .all(|body| body.velocity.is_finite())
        );
        self.lab.sim.hash(&self.lab.world)
    }

    /// Empties the world, and returns the size of what the simulation still holds.
    fn empty(&mut self) -> usize {
        let all: Vec<Entity> = self.lab.world.iter().map(|entity| entity.entity()).collect();
        all.into_iter().for_each(|entity| self.lab.world.despawn(entity).unwrap());
        (0..2).for_each(|_| self.step());
        assert!(
            self.touching.is_empty() && self.inside.is_empty(),
            "{:?} {:?}",
            self.touching,
            self.inside
        );
        self.lab.sim.save(&self.lab.world).unwrap().len()
    }
}

#[test]
fn thousands_of_steps_leak_nothing_and_hash_alike_on_any_threads() {
    let run = |threads| {
        let mut churn = Churn::new(1, threads, SimdLevel::Best);
        (churn.run(3000), churn.empty())
    };
    let (hash, size) = run(1);
    assert_eq!([run(2).0, run(7).0], [hash; 2]);
    let mut brief = Churn::new(1, 1, SimdLevel::Best);
    brief.run(1000);
    assert!(size < brief.empty() * 13 / 10);
}

#[test]
fn other_seeds_keep_the_same_promises() {
    for seed in 2..10 {
        let mut churn = Churn::new(seed, 1, SimdLevel::Best);
        churn.run(500);
        churn.empty();
    }
}

/// One run is rolled back now and then, and the other is reloaded from a file after every step.
/// A `crowd` of further shots and mines brings in the grid and the spatial hash.
fn compare_with_reloaded(seed: u64, crowd: usize) {
    let mut steady = Churn::new(seed, 1, SimdLevel::Best);
    let mut reloaded = Churn::new(seed, 2, SimdLevel::Baseline);
    for step in 0..300 {
        let ends = [&mut steady, &mut reloaded].map(|churn| {
            churn.retune();
            for _ in 0..crowd {
                let (at, velocity) = (churn.point(), heading(&mut churn.rng) * 30.0);
                if step / 100 == 1 {
                    churn.lab.shoot(at, Projectile::new(velocity).ricochet(0.9).with_lifetime(0.5));
                } else {
                    let mine = churn.lab.throw(at, velocity * 0.3, MineState::default());
                    churn.lab.edit::<Projectile>(mine).lifetime = 3.0;
                }
            }
            let (hash, events) = (churn.run(1), churn.lab.sim.events());
            let hits: Vec<_> = events.hits().collect();
            let flyers = (hits, events.spent(), events.mines(), events.blast_hits());
            (hash, format!("{:?}", (flyers, events.contacts(), events.sensors(), events.ropes())))
        });
        assert!(ends[0] == ends[1], "seed {seed}, step {step}");
        if step % 37 == 36 {
            let Lab { world, sim } = &mut steady.lab;
            let snapshot = sim.snapshot(world).unwrap();
            (0..3).for_each(|_| sim.step(world));
            sim.restore(world, &snapshot);
        }
        let Lab { world, sim } = &mut reloaded.lab;
        sim.load(world, &sim.save(world).unwrap()).unwrap();
    }
}

#[test]
fn reloading_after_every_step_changes_nothing() {
    compare_with_reloaded(0, 0);
    compare_with_reloaded(1, 15);
}

#[test]
#[ignore = "the long run; use --release"]
fn reloading_changes_nothing_for_many_seeds() {
    (2..200).for_each(|seed| compare_with_reloaded(seed, seed as usize % 3 * 15));
}

/// What a later build must keep of a world, however busy and whatever has just been written to it.
#[test]
fn a_rebuilt_state_keeps_what_users_see_and_repeats_no_event() {
    let survey = |Lab { world, sim }: &Lab| {
        let entities = world.iter().map(|entity| {
            let inside: Vec<_> = sim.inside(entity.entity()).collect();
            let body = entity.get::<&RigidBody>().map(|body| (body.is_awake(), body.mass()));
            let host = entity.get::<&MineState>().map(|mine| mine.host());
            (entity.entity(), (inside, body, host, sim.rope_path(entity.entity()).is_empty()))
        });
        entities.collect::<BTreeMap<_, _>>()
    };
    for seed in 0..4 {
        let mut churn = Churn::new(seed, 1, SimdLevel::Best);
        for _ in 0..40 {
            churn.run(10);
            churn.retune();
            (0..3).for_each(|_| churn.edit());
            let before = survey(&churn.lab);
            churn.lab.rebuild();
            assert!(before == survey(&churn.lab), "seed {seed}");
        }
        churn.empty();
    }
}

/// Lockstep play needs these bits from every build, on every machine. `web/golden` calls it in
/// WebAssembly.
#[cfg_attr(not(target_family = "wasm"), test)]
pub fn the_golden_hash_holds_at_every_simd_level() {
    // Only x86 has more than one.
    let count = if cfg!(any(target_arch = "x86", target_arch = "x86_64")) { 4 } else { 1 };
    let levels = [SimdLevel::Best, SimdLevel::Baseline, SimdLevel::Sse4, SimdLevel::Avx2];
    for simd in levels.into_iter().take(count) {
        assert_eq!(
            format!("{:016x}", Churn::new(0, 2, simd).run(400)),
            "f06c157457f51bbe",
            "{simd:?}"
        );
    }
}
