//! Every kind of joint, at rest or in steady motion.

use std::f32::consts::TAU;

use limpet2d::prelude::*;

use super::Case;
use super::site::Site;
use crate::common::{G, assert_near, ball, block};

pub const CASE: Case =
    Case { name: "joints", build, checks: &[joints_hold, a_wound_hinge_unwinds, joints_break] };

/// Hangs a body of 2 kg at (`x`, 10) on the joint `NAME_joint`.
fn rig(site: &mut Site, name: &str, x: f32, joint: impl Fn(Vec2, Entity) -> Joint) {
    let body = site.loose(name, [x, 10.0], ball(0.5, 2.0));
    site.put(&format!("{name}_joint"), (joint(vec2(x, 10.0), body),));
}

fn build() -> Site {
    let mut site = Site::earth();
    let above = vec2(0.0, 2.0);
    rig(&mut site, "motor", 0.0, |at, body| Joint::revolute(at, body).with_motor(2.0, 50.0));
    rig(&mut site, "wound", 3.0, |at, body| {
        Joint::revolute(at, body).with_motor(8.0, 10.0).with_limits(-0.5, 7.5)
    });
    rig(&mut site, "winding", 6.0, |at, body| {
        Joint::revolute(at, body).with_motor(-3.5, 10.0).with_limits(-8.0, 1.0)
    });
    rig(&mut site, "sprung", 9.0, |at, body| {
        let mut joint = Joint::revolute(at, body).with_spring(2.0, 1.0);
        joint.rest_angle = Some(0.7);
        joint
    });
    rig(&mut site, "piston", 12.0, |at, body| {
        Joint::prismatic(at, body, vec2(0.6, 0.8)).with_motor(0.4, 90.0).with_limits(-1.0, 1.0)
    });
    rig(&mut site, "scale", 15.0, |at, body| {
        Joint::prismatic(at, body, Vec2::Y).with_spring(1.5, 1.0)
    });
    rig(&mut site, "wheel", 18.0, |at, body| {
        let joint = Joint::wheel(at, body, Vec2::Y).with_motor(-3.0, 20.0);
        joint.with_spring(1.0, 0.9).with_limits(-0.1, 0.2)
    });
    rig(&mut site, "rod", 21.0, |at, body| {
        Joint::distance(at + above, body).with_break_force(60.0)
    });
    rig(&mut site, "bungee", 24.0, |at, body| {
        Joint::distance(at + above, body).with_length(2.2).with_spring(1.5, 1.0)
    });
    rig(&mut site, "winch", 27.0, |at, body| {
        Joint::distance(at + above, body).with_limits(1.0, 3.0).with_motor(-0.2, 80.0)
    });
    rig(&mut site, "dragged", 30.0, |at, body| Joint::drag(at + Vec2::Y, body, 70.0));

    // They overlap, and only the joint keeps them from colliding.
    let post = site.fixed("post", [40.0, 10.0], Shape::rect(1.0, 1.0));
    let turned = Transform::at(40.75, 10.0).with_angle(0.25);
    let beam =
        site.put("beam", (turned, RigidBody::dynamic(), Collider::from(block(1.0, 0.5, 2.0))));
    let grip = Anchor::on(beam, turned.to_local(vec2(40.5, 10.0)));
    let weld = Joint::weld(Anchor::on(post, vec2(0.5, 0.0)), grip).with_break_force(500.0);
    site.put("beam_joint", (weld,));

    let base = site.loose("base", [45.0, 0.5], Shape::rect(1.0, 1.0));
    let lid = site.loose("lid", [45.0, 1.5], Shape::rect(1.0, 1.0));
    site.put("lid_joint", (Joint::prismatic(Anchor::on(base, Vec2::Y), lid, Vec2::Y).colliding(),));

    // One island by its joints alone, of which one is on a body's own entity.
    rig(&mut site, "upper", 50.0, |at, body| Joint::distance(at + above, body));
    let (upper, lower) = (site.id("upper"), site.loose("lower", [50.0, 8.0], ball(0.5, 2.0)));
    site.world.insert_one(lower, Joint::distance(upper, lower)).unwrap();
    site.go(120);
    site
}

fn joints_hold(mut site: Site) {
    assert!(!site.awake("upper") && !site.awake("lower"));
    for name in ["lower", "beam", "rod", "scale", "bungee", "sprung", "lid", "dragged", "wound"] {
        site.write::<RigidBody>(name).wake();
    }
    site.go(1);
    assert!(site.awake("upper"));
    site.go(19);
    for (name, mass) in [("upper", 4.0), ("beam", 2.0), ("rod", 2.0), ("motor", 2.0)] {
        assert_near(site.read::<Joint>(&format!("{name}_joint")).force(), mass * G, 0.5);
    }
    site.go(40);
    let (angle, sag) = (|name| site.read::<Transform>(name).angle, G / (TAU * 1.5).powi(2));
    assert_near(site.read::<RigidBody>("motor").spin, 2.0, 0.01);
    assert_near(angle("wound"), 7.5 - TAU, 0.02);
    assert_near(angle("winding"), TAU - 8.0, 0.02);
    assert_near(angle("sprung"), 0.7, 0.02);
    assert_near(angle("beam"), 0.25, 0.02);
    assert_near(site.at("piston"), vec2(12.6, 10.8), 0.01);
    assert_near(site.at("scale").y, 10.0 - sag, 0.01);
    assert_near(site.at("bungee").y, 9.8 - sag, 0.01);
    assert_near(site.at("wheel").y, 9.9, 0.01);
    assert_near(site.at("winch").y, 10.6, 0.02);
    assert_near(site.at("lid").y, 1.5, 0.02);
    assert_eq!(site.log, []);
}

fn a_wound_hinge_unwinds(mut site: Site) {
    site.write::<Joint>("wound_joint").motor.as_mut().unwrap().speed = -4.0;
    let mut turned = 0.0;
    for _ in 0..150 {
        let before = Vec2::from_angle(site.read::<Transform>("wound").angle);
        site.go(1);
        turned += before.angle_to(Vec2::from_angle(site.read::<Transform>("wound").angle));
    }
    assert_near(turned, -8.0, 0.04);
}

fn joints_break(mut site: Site) {
    site.write::<RigidBody>("rod").apply_force(vec2(0.0, -200.0));
    site.remove("post");
    site.go(3);
    assert_eq!(site.when("Broke Overloaded rod_joint"), [1]);
    assert_eq!(site.when("Broke EndRemoved beam_joint"), [1]);
    assert_eq!(site.log.len(), 2);
}
