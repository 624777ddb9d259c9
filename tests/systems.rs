//! What a user's system can reach, and what events and queries say of shapes.

mod common;

use std::sync::{Arc, Mutex};

use common::*;
use fastrand::Rng;
use limpet2d::parry2d::shape::{Ball, SharedShape};
use limpet2d::prelude::*;
use limpet2d::{collider_from_parry, separation};

#[test]
fn a_system_holds_a_body_up_by_a_ray_and_rolls_back() {
    let mut lab = Lab::earth();
    lab.floor();
    let craft = lab.resting([0.0, 3.0], ball(0.2, 1.0));
    lab.sim.prepare(&mut lab.world);
    lab.sim.add_system(Stage::Start, "hover", move |SystemContext { world, sim, .. }| {
        let (at, body) = world.query_one_mut::<(&Transform, &mut RigidBody)>(craft).unwrap();
        let (down, filter) = (at.position - Vec2::Y * 9.0, QueryFilter::default().excluding(craft));
        let height = sim.stepped_queries().ray(at.position, down, filter).unwrap().distance;
        let lift = 20.0 * (2.0 - height) - 8.0 * body.velocity.y - sim.settings().gravity.y;
        body.apply_force(Vec2::Y * lift);
    });
    lab.run(10);
    let snapshot = lab.sim.snapshot(&lab.world).unwrap();
    let [first, second] = [(); 2].map(|()| {
        lab.sim.restore(&mut lab.world, &snapshot);
        lab.run(300);
        lab.hash()
    });
    assert_eq!(first, second);
    assert_near(lab.position(craft).y, 2.0, 0.03);
}

#[test]
fn a_systems_blast_goes_off_in_the_step_that_its_stage_promises() {
    for (stage, due) in [(Stage::Start, 1), (Stage::BeforeCleanup, 2), (Stage::End, 2)] {
        let mut lab = Lab::space();
        let near = lab.resting([1.5, 0.0], ball(0.5, 1.0));
        let mut blast = Some(Blast::new(Vec2::ZERO, 2.0, 6.0));
        lab.sim.add_system(stage, "bomb", move |context| {
            assert!(context.sim.blast(Blast::new(Vec2::NAN, 1.0, 1.0)).is_err());
            blast.take().into_iter().for_each(|blast| context.sim.blast(blast).unwrap());
        });
        for step in 1..=3 {
            lab.run(1);
            assert_near(lab.velocity(near).x, if step < due { 0.0 } else { 3.0 }, 1e-4);
        }
    }
}

#[test]
fn a_system_sees_the_contacts_and_sensors_of_its_own_step() {
    let mut lab = Lab::earth();
    lab.floor();
    let zone = lab.add([0.0, 1.0], RigidBody::fixed(), Shape::circle(0.5).sensor());
    let ball = lab.resting([0.0, 3.0], Shape::circle(0.2));
    let seen = Arc::new(Mutex::new((0, 0, 0)));
    let log = seen.clone();
    lab.sim.add_system(Stage::BeforeCleanup, "watch", move |SystemContext { sim, .. }| {
        *log.lock().unwrap() = (sim.steps(), sim.inside(zone).count(), sim.contacts(ball).len());
    });
    let mut states = Vec::from_iter((1..=60).map(|step| {
        lab.run(1);
        let (steps, inside, touching) = *seen.lock().unwrap();
        assert_eq!(steps, step);
        (inside, touching)
    }));
    states.dedup();
    assert_eq!(states, [(0, 0), (1, 0), (0, 0), (0, 1)]);
}

#[test]
fn a_parallel_loop_gives_the_same_world_on_any_threads_and_in_any_storage() {
    struct Cell(u32);
    let run = |threads: usize, marked: bool| {
        let mut lab = Lab::space();
        lab.sim.set_threads(Threads::new(threads).unwrap());
        for n in 0..2000 {
            let cell = lab.world.spawn((Cell(n),));
            if marked && n % 7 < 3 {
                lab.world.insert_one(cell, "marked").unwrap();
            }
        }
        lab.sim.add_system(Stage::End, "cells", |SystemContext { world, sim, .. }| {
            sim.par_for_each::<(Entity, &mut Cell)>(world, |(entity, cell), later| {
                cell.0 += 1;
                match cell.0 % 10 {
                    0 => later.despawn(entity),
                    5 => later.spawn((Cell(cell.0 * 3),)),
                    7 => sim.blast(Blast::new(Vec2::X * cell.0 as f32, 1.0, 1.0)).unwrap(),
                    _ => {}
                }
            });
        });
        lab.run(1);
        let row = lab.sim.profile().systems().iter().find(|row| row.name == "cells").copied();
        assert_eq!((row.unwrap().items, lab.world.len()), (2000, 2000));
        let blasts = format!("{:?}", lab.gather(5, |events| events.explosions()));
        let cells = lab.world.query_mut::<(Entity, &Cell)>().into_iter();
        let mut cells = Vec::from_iter(cells.map(|(entity, cell)| (entity, cell.0)));
        cells.sort_unstable();
        (cells, blasts)
    };
    let alone = run(1, false);
    assert!(alone == run(2, false) && alone == run(7, true));
}

/// A head of tag 7 over a trunk of tag 3.
fn figure() -> Collider {
    let head = Shape::circle(0.2).with_offset(Vec2::Y * 0.7).with_tag(7);
    Collider::new([Shape::rect(0.4, 1.0).with_tag(3), head])
}

#[test]
fn a_hit_names_the_shape_and_its_point_at_that_moment() {
    let mut heads = 0;
    for seed in 0..200 {
        let (rng, mut lab) = (&mut Rng::with_seed(seed), Lab::space());
        let (velocity, spin) = (heading(rng) * 10.0, between(rng, -20.0, 20.0));
        let body = RigidBody::kinematic().with_velocity(velocity).with_spin(spin);
        lab.world.spawn((Transform::default(), body, figure()));
        let shot = Projectile::new(Vec2::X * 600.0).with_radius(0.01);
        lab.shoot([-between(rng, 1.0, 9.0), between(rng, 0.0, 0.9)], shot);
        for hit in lab.hits(1) {
            let (local, head) = (hit.shape.local, hit.shape.index == 1);
            assert_eq!(hit.shape.tag, if head { 7 } else { 3 });
            let off_trunk = (local.abs() - vec2(0.2, 0.5)).max_element();
            assert_near(
                if head { local.distance(Vec2::Y * 0.7) - 0.2 } else { off_trunk },
                0.0,
                1e-3,
            );
            heads += u32::from(head);
        }
    }
    assert!(heads > 40, "{heads}");
}

#[test]
fn contacts_sensors_mines_blasts_and_queries_name_the_shape() {
    let mut lab = Lab::earth();
    let at = Transform::at(10.0, 0.0);
    let mut shapes = figure();
    shapes.shapes_mut().push(Shape::circle(0.3).with_offset(Vec2::Y * 2.0).sensor().with_tag(9));
    let figure = lab.world.spawn((at, RigidBody::fixed(), shapes));
    lab.resting([10.0, 3.0], Shape::circle(0.1).with_tag(1));
    lab.throw([9.0, 0.0], [600.0, 0.0], MineState::default().with_arm_delay(9.0));
    lab.sim.blast(Blast::new(vec2(11.0, 0.9), 0.9, 1.0)).unwrap();
    let mut found = Vec::new();
    for _ in 0..50 {
        let events = lab.step();
        found.extend(events.mines().iter().filter_map(|event| event.shape));
        found.extend(events.blast_hits().iter().map(|hit| hit.shape));
        found
            .extend(events.sensors().iter().filter(|event| event.entered).map(|event| event.shape));
        let begun = events.contacts().iter().filter(|event| event.began);
        found.extend(
            begun.map(|event| if event.a == figure { event.shape_a } else { event.shape_b }),
        );
    }
    let ray =
        lab.sim.stepped_queries().ray(vec2(12.0, 0.7), vec2(10.0, 0.7), QueryFilter::default());
    found.push(ray.unwrap().shape);
    let named = Vec::from_iter(found.iter().map(|shape| (shape.index, shape.tag)));
    assert_eq!(named, [(0, 3), (1, 7), (2, 9), (1, 7), (1, 7)]);
    assert_near(found[0].local.x, -0.2, 1e-3);
    assert_near(found[3].local, Vec2::Y * 0.9, 0.01);
    assert_near(found[4].local, vec2(0.2, 0.7), 1e-3);
}

#[test]
fn a_sleepers_contacts_carry_the_weight_on_them() {
    let mut lab = Lab::earth();
    let floor = lab.floor();
    let [lower, upper] =
        [(0.5, 3.0), (1.5, 2.0)].map(|(y, mass)| lab.resting([0.0, y], block(1.0, 1.0, mass)));
    lab.run(120);
    assert!(!lab.body(lower).is_awake());
    let contacts = lab.sim.contacts(lower);
    assert_eq!(contacts.len(), 2);
    for (contact, (other, up, mass)) in contacts.iter().zip([(floor, 1.0, 5.0), (upper, -1.0, 2.0)])
    {
        assert_eq!(contact.other, other);
        assert_near(contact.normal, Vec2::Y * up, 1e-3);
        assert_near(contact.impulse, mass * G * DT, 0.005);
    }
    lab.world.despawn(upper).unwrap();
    lab.run(1);
    assert_eq!((lab.sim.contacts(lower).len(), lab.sim.contacts(upper).len()), (1, 0));
}

#[test]
fn a_query_can_honour_one_way_shapes_and_a_predicate() {
    let mut lab = Lab::space();
    let ledge = lab.add([0.0, 0.0], RigidBody::fixed(), Shape::rect(4.0, 0.2).one_way(Vec2::Y));
    let [roof, floor] = [3.0, -3.0].map(|y| lab.wall([0.0, y], 4.0, 0.2));
    let (queries, all) = (lab.sim.queries(&lab.world), QueryFilter::default());
    let first = |queries: &limpet2d::Queries, y: f32, filter| {
        let (from, way) = (Vec2::Y * y, Vec2::Y * y * -4.0);
        let cast =
            queries.cast(&Shape::circle(0.3), Transform::new(from, 0.0), way, filter).unwrap();
        let ray = queries.ray(from, from + way, filter).map(|hit| hit.entity);
        assert_eq!(ray, cast.map(|hit| hit.entity));
        ray.unwrap()
    };
    assert_eq!(first(&queries, -2.0, all), ledge);
    assert_eq!(first(&queries, -2.0, all.honouring_one_way()), roof);
    assert_eq!(first(&queries, 2.0, all.honouring_one_way()), ledge);
    assert_eq!(first(&queries.matching(&|body, _| body != ledge), 2.0, all), floor);
}

#[test]
fn parry_shapes_are_colliders_and_can_be_asked_about() {
    let mut lab = Lab::space();
    let collider = collider_from_parry(&*SharedShape::cuboid(1.0, 0.5)).unwrap();
    let block = lab.world.spawn((Transform::at(5.0, 0.0), RigidBody::fixed(), collider.clone()));
    let (queries, all) = (lab.sim.queries(&lab.world), QueryFilter::default());
    let probe: &dyn limpet2d::parry2d::shape::Shape = &Ball::new(0.5);
    let hit = queries.cast_any(probe, Transform::default(), Vec2::X * 9.0, all).unwrap().unwrap();
    assert_eq!(hit.entity, block);
    assert_near(hit.distance, 3.5, 0.002);
    for (x, distance) in [(2.0, 1.5), (3.7, -0.2)] {
        let near = queries.near(probe, Transform::at(x, 0.0), 2.0, all).unwrap();
        let apart =
            separation(probe, Transform::at(x, 0.0), &collider, Transform::at(5.0, 0.0)).unwrap();
        assert_near(near[0].distance, distance, 1e-5);
        assert_near(apart.distance, distance, 1e-5);
        assert_near(apart.points[1], Vec2::X * 4.0, 1e-5);
    }
    assert_eq!(queries.near(probe, Transform::default(), 2.0, all), Ok(Vec::new()));
}
