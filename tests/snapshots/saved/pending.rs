//! Scenes that were saved with input that no step had read.

use limpet2d::prelude::*;

use super::Case;
use super::site::Site;
use crate::common::{DT, G, assert_near, ball, block};

pub const CASE: Case = Case { name: "pending", build, checks: &[input_takes_effect] };

pub const UNSTEPPED: Case =
    Case { name: "unstepped", build: unstepped, checks: &[new_things_start] };

fn cube() -> Shape {
    block(1.0, 1.0, 2.0)
}

fn settled() -> Site {
    let mut site = Site::earth();
    for (name, x) in [("forced", 0.0), ("struck", 5.0), ("twisted", 10.0), ("blasted", 15.0)] {
        site.afloat(name, [x, 20.0], [0.0, 0.0], ball(0.5, 2.0));
    }
    site.afloat("covered", [15.0, 30.0], [0.0, 0.0], ball(0.5, 2.0));
    site.fixed("cover", [14.0, 30.0], Shape::rect(0.2, 4.0));
    for (name, x) in [("shoved", 0.0), ("moved", 5.0), ("grown", 10.0), ("gone", 15.0)] {
        site.loose(name, [x, 0.5], cube());
    }
    site.loose("neighbour", [15.0, 1.25], Shape::rect(3.0, 0.5));
    site.loose("prop0", [13.75, 0.5], cube());
    site.loose("prop1", [16.25, 0.5], cube());
    site.fixed("zone", [15.0, 0.5], Shape::circle(0.2).sensor());
    site.loose("roused", [20.0, 0.5], cube());
    site.loose("untouched", [25.0, 0.5], cube());
    site.afloat("frozen", [30.0, 20.0], [1.0, 0.0], cube());
    site.driven("lift", [35.0, 20.0], [0.0, 1.0], cube());
    for (name, x) in [("cut", -5.0), ("lengthened", -10.0), ("dropped", -15.0)] {
        let weight = site.loose(&format!("{name}_weight"), [x, 20.0], cube());
        site.put(name, (RopeAnchors::hook(vec2(x, 24.0), weight),));
    }
    let wheel = site.loose("wheel", [-20.0, 20.0], ball(0.5, 2.0));
    site.put("axle", (Joint::revolute(vec2(-20.0, 20.0), wheel),));
    site.fixed("beam", [-35.0, 30.0], Shape::rect(20.0, 1.0));
    for (name, x) in [("released", -30.0), ("detonated", -35.0)] {
        let casing = Projectile::mine(vec2(0.0, 9.0));
        site.put(name, (Transform::at(x, 29.0), casing, MineState::default()));
    }
    site.fire("plucked", [-40.0, 29.0], Projectile::new(vec2(0.0, 9.0)).stick());
    site.afloat("raft", [-50.0, 20.0], [0.0, 0.0], cube());
    site.fire("lost", [-50.0, 20.53], Projectile::new(Vec2::ZERO).stick().with_mass(0.001));
    site.go(60);
    site
}

fn newcomers(site: &mut Site) {
    site.loose("new_body", [50.0, 30.0], cube());
    let hinged = site.loose("new_wheel", [55.0, 20.0], ball(0.5, 2.0));
    site.put("new_joint", (Joint::revolute(vec2(55.0, 20.0), hinged).with_motor(1.0, 50.0),));
    site.fixed("new_post", [60.0, 20.0], Shape::rect(1.0, 1.0));
    let weight = site.loose("new_weight", [60.5, 16.0], cube());
    site.put("new_rope", (RopeAnchors::hook(vec2(57.0, 21.0), weight).via([vec2(61.0, 21.0)]),));
    site.fire("new_shot", [65.0, 30.0], Projectile::new(vec2(2.0, 0.0)));
    site.put("new_mine", (Transform::at(70.0, 20.0), MineState::default().with_arm_delay(0.125)));
    let shot = Projectile::new(vec2(0.0, 20.0));
    site.put("new_gun", (Emitter::new(vec2(75.0, 20.0), 2.3, shot),));
    site.put("new_fault", (RigidBody::dynamic(),));
}

fn build() -> Site {
    let mut site = settled();
    site.write::<RigidBody>("forced").apply_force(vec2(120.0, 0.0));
    site.write::<RigidBody>("forced").apply_torque(15.0);
    site.write::<RigidBody>("struck").apply_impulse_at(vec2(0.0, 2.0), vec2(5.25, 20.0));
    site.write::<RigidBody>("twisted").apply_force_at(vec2(0.0, 60.0), vec2(10.5, 20.0));
    site.write::<RigidBody>("twisted").apply_angular_impulse(0.25);
    site.write::<RigidBody>("twisted").apply_impulse(vec2(1.0, 0.0));
    site.sim.blast(Blast::new(vec2(13.5, 20.0), 2.0, 4.0)).unwrap();
    site.sim.blast(Blast::new(vec2(13.5, 30.0), 2.0, 4.0).occluded()).unwrap();
    site.write::<RigidBody>("shoved").velocity.x = 2.0;
    site.write::<Transform>("moved").position.y = 30.0;
    site.write::<Collider>("grown").shapes_mut().push(cube().with_offset(Vec2::Y));
    site.write::<RigidBody>("roused").wake();
    *site.write::<RigidBody>("frozen") = RigidBody::fixed();
    site.write::<RigidBody>("lift").velocity.y = -1.0;
    site.write::<RopeAnchors>("cut").cut();
    site.write::<RopeAnchors>("lengthened").length = Some(4.1);
    site.write::<Joint>("axle").motor = Some(limpet2d::Motor::new(2.0, 50.0));
    site.write::<MineState>("released").release();
    site.write::<MineState>("detonated").detonate();
    site.write::<Transform>("plucked").position.y = 25.0;
    newcomers(&mut site);
    for name in ["gone", "dropped_weight", "lost"] {
        site.remove(name);
    }
    // It has the id of the last, in a new generation.
    site.afloat("heir", [80.0, 20.0], [1.0, 0.0], cube());
    site
}

fn input_takes_effect(mut site: Site) {
    let gone = site.sim.inside(site.id("zone")).next().unwrap();
    assert!(!site.world.contains(gone));
    let gone = site.label(gone);
    site.go(1);
    assert!(site.awake("roused") && site.awake("neighbour") && !site.awake("untouched"));
    // Twice, to show that none of it is applied again.
    for _ in 0..2 {
        for (name, velocity, spin) in [
            ("forced", vec2(120.0 * DT / 2.0, 0.0), 1.0),
            ("struck", vec2(0.0, 1.0), 2.0),
            ("twisted", vec2(0.5, 0.5), 3.0),
            ("blasted", vec2(1.0, 0.0), 0.0),
            ("covered", Vec2::ZERO, 0.0),
        ] {
            assert_near(site.speed(name), velocity, 0.001);
            assert_near(site.read::<RigidBody>(name).spin, spin, 0.001);
        }
        site.go(1);
    }
    site.go(27);
    assert_near(site.at("shoved").x, 4.0 / (2.0 * 0.6 * G), 0.02);
    for name in ["moved", "cut_weight", "released", "plucked"] {
        assert_near(site.speed(name).y, -G / 2.0, 0.001);
    }
    assert_near(site.read::<RigidBody>("grown").mass(), 4.0, 0.001);
    assert_near(site.read::<RigidBody>("raft").mass(), 2.0, 1e-4);
    assert_near(site.at("frozen").x, 31.0, 0.001);
    assert_near(site.at("lift").y, 20.5, 0.001);
    assert_near(site.at("heir").x, 80.5, 0.001);
    assert_near(site.at("lengthened_weight").y, 19.9, 0.01);
    assert_near(site.read::<RigidBody>("wheel").spin, 2.0, 0.01);
    let of_gone = ["Ended * floor", "Ended * neighbour", "Left zone *"];
    let others = ["Broke Cut cut", "Broke EndRemoved dropped", "Released released beam"];
    for event in of_gone.iter().chain(&others).chain(&["Explosion detonated", "Ended floor moved"])
    {
        assert_eq!(site.when(&event.replace('*', &gone)), [1], "{event}");
    }
    have_started(&site);
}

fn have_started(site: &Site) {
    assert_near(site.speed("new_body").y, -G / 2.0, 0.001);
    assert_near(site.at("new_wheel"), vec2(55.0, 20.0), 0.01);
    assert_near(site.read::<RigidBody>("new_wheel").spin, 1.0, 0.01);
    assert_near(site.at("new_weight"), vec2(60.5, 16.0), 0.01);
    assert_eq!(site.sim.rope_path(site.id("new_rope")).len(), 3);
    assert_near(site.at("new_shot"), vec2(66.0, 30.0 - G / 8.0), 0.001);
    assert_eq!(site.read::<MineState>("new_mine").phase(), MinePhase::Armed);
    assert_eq!(site.read::<Emitter>("new_gun").fired(), 2);
    // It lacks both a `Transform` and a `Collider`.
    assert_eq!(site.when("Fault new_fault RigidBody"), [1, 1]);
}

/// Prepared, but never stepped.
fn unstepped() -> Site {
    let mut site = Site::earth();
    site.loose("crate", [0.0, 0.5], cube());
    site.fixed("zone", [0.0, 0.5], Shape::circle(0.2).sensor());
    let lab = &mut *site;
    lab.sim.prepare(&mut lab.world);
    newcomers(&mut site);
    site
}

fn new_things_start(mut site: Site) {
    site.go(30);
    assert_eq!(site.when("Began crate floor").len(), 1);
    assert_eq!(site.when("Entered zone crate"), [1]);
    have_started(&site);
}
