//! Ropes round every kind of shape, asleep and awake, and grappling hooks.

use limpet2d::prelude::*;

use super::Case;
use super::site::Site;
use crate::common::{G, assert_near, ball};

pub const CASE: Case =
    Case { name: "ropes", build, checks: &[wraps_hold, ropes_run_on, ropes_let_go] };

const POSTS: [&str; 7] = ["box", "concave", "chain", "round", "capsule", "rounded", "spool"];

/// A damped weight of 2 kg.
fn weight(site: &mut Site, name: &str, at: Vec2) -> Entity {
    let body = RigidBody::dynamic().with_damping(2.0, 2.0);
    site.place(&format!("{name}_weight"), at.into(), body, ball(0.2, 2.0))
}

/// Leads a rope from the left over a post whose right side is at x + 0.5, and down to a weight.
fn drape(site: &mut Site, name: &str, post: &str, x: f32, body: RigidBody) -> RopeAnchors {
    let notched = [(-0.5, -0.3), (0.4, -0.3), (0.5, 0.3), (0.0, 0.0), (-0.4, 0.5)].map(Vec2::from);
    let (shape, turns) = match post {
        "box" => (Shape::rect(1.0, 1.0), 0),
        "concave" => (Shape::polygon(notched), 0),
        "chain" => (Shape::chain([0, 4, 3, 2].map(|index| notched[index])), 0),
        "round" => (Shape::circle(0.5), 2),
        "capsule" => (Shape::capsule(vec2(-0.3, 0.1), vec2(0.3, 0.0), 0.2), 1),
        "rounded" => (Shape::rect(0.6, 0.6).with_rounding(0.2), 0),
        _ => (Shape::rect(1.0, 0.6), 2),
    };
    site.place(&format!("{name}_post"), [x, 10.0], body, shape);
    let corners = [(-0.8, 0.8), (0.8, 0.8), (0.8, -0.8), (-0.8, -0.8)].into_iter().cycle();
    let via = corners.take(2 + 4 * turns).map(|(dx, dy)| vec2(x + dx, 10.0 + dy));
    let weight = weight(site, name, vec2(x + 0.5, 6.0));
    RopeAnchors::hook(vec2(x - 2.0, 9.5), weight).via(via)
}

fn draped(site: &mut Site) {
    for (index, post) in POSTS.into_iter().enumerate() {
        let x = 10.0 * index as f32;
        let rope = drape(site, post, post, x, RigidBody::fixed());
        site.put(post, (rope,));
        let name = format!("reeled_{post}");
        let rope = drape(site, &name, post, x + 5.0, RigidBody::fixed());
        site.put(&name, (rope.with_reel(-0.3),));
    }
    let rising = RigidBody::kinematic().with_velocity(vec2(0.0, 0.15));
    let rope = drape(site, "lifted", "concave", 70.0, rising);
    site.put("lifted", (rope,));
    let rope = drape(site, "spun", "round", 75.0, RigidBody::kinematic().with_spin(2.0));
    site.put("spun", (rope,));
    site.place("pulley", [80.0, 8.0], RigidBody::dynamic().with_damping(2.0, 2.0), ball(0.5, 2.0));
    let sling = RopeAnchors::new(vec2(79.0, 12.0), vec2(81.0, 12.0)).with_reel(-0.4);
    site.put("sling", (sling.via([vec2(79.2, 7.0), vec2(80.8, 7.0)]),));
}

fn hanging(site: &mut Site, name: &str, x: f32, change: impl Fn(RopeAnchors) -> RopeAnchors) {
    let end = Anchor::on(weight(site, name, vec2(x, 6.0)), vec2(0.0, 0.2));
    site.put(name, (change(RopeAnchors::new(vec2(x, 10.2), end)),));
}

fn straight(site: &mut Site) {
    let cube = site.loose("slack_weight", [-5.0, 0.5], Shape::rect(1.0, 1.0));
    site.put("slack", (RopeAnchors::hook(vec2(-6.0, 3.0), cube).with_length(5.0),));
    hanging(site, "plumb", -10.0, |rope| rope.with_break_force(60.0));
    hanging(site, "paying", -15.0, |rope| rope.with_reel(0.4).with_max_length(4.8));
    hanging(site, "winding", -20.0, |mut rope| {
        rope.reel_force = Some(90.0);
        rope.with_reel(-0.5)
    });
    hanging(site, "masked", -25.0, |rope| rope.with_mask(2).with_reel(0.1));
    site.fixed("unseen", [-25.0, 8.0], Shape::rect(1.0, 1.0));
    hanging(site, "crossed", -30.0, |rope| rope.with_reel(0.1));
    site.fixed("skewered", [-30.0, 8.0], Shape::rect(1.0, 1.0));

    // One peg has yet to reach its line, and the other is on its way back out of its own.
    let line = |x| RopeAnchors::new(vec2(x, 12.0), vec2(x, 8.0)).with_length(9.0);
    let peg = || Shape::polygon([vec2(0.0, 0.0), vec2(-0.5, 0.1), vec2(-0.5, -0.1)]);
    site.put("ahead", (line(-35.0),));
    site.driven("comer", [-35.77, 10.0], [0.4, 0.0], peg());
    site.put("behind", (line(-40.0).via([vec2(-38.0, 10.0)]),));
    site.driven("leaver", [-39.23, 10.0], [-0.4, 0.0], peg());
}

fn hooks(site: &mut Site) {
    site.fixed("ceiling", [-55.0, 15.0], Shape::rect(20.0, 1.0));
    for (name, x, speed) in [("caught", -50.0, 60.0), ("thrown", -60.0, 6.8)] {
        let climber = site.loose(&format!("{name}_weight"), [x, 0.5], Shape::rect(1.0, 1.0));
        let hook = Projectile::new(vec2(0.0, speed)).stick().with_gravity_scale(0.0);
        let hook = site.fire(&format!("{name}_hook"), [x, 1.2], hook.with_owner(climber));
        site.put(name, (RopeAnchors::new(climber, hook).with_max_length(20.0),));
    }
}

fn build() -> Site {
    let mut site = Site::earth();
    [draped, straight, hooks].iter().for_each(|add| add(&mut site));
    site.go(30);
    site.write::<RopeAnchors>("caught").reel = -0.5;
    site.go(60);
    site
}

fn path_length(site: &Site, name: &str) -> f32 {
    site.sim.rope_path(site.id(name)).windows(2).map(|span| span[0].distance(span[1])).sum()
}

fn wraps_hold(mut site: Site) {
    let lengths = POSTS.map(|name| path_length(&site, name));
    for name in POSTS.map(|name| format!("{name}_weight")) {
        assert!(!site.awake(&name), "{name}");
        site.write::<RigidBody>(&name).wake();
    }
    site.go(20);
    for (name, length) in POSTS.into_iter().zip(lengths) {
        assert_near(path_length(&site, name), length, 0.01);
        assert_near(site.at(&format!("{name}_weight")).y, 6.0, 0.01);
        assert_near(site.read::<RopeAnchors>(name).tension(), 2.0 * G, 0.4);
    }
    assert!(lengths[3] > 6.0 + 2.0 * std::f32::consts::PI, "two turns are missing");
}

fn ropes_run_on(mut site: Site) {
    site.go(60);
    for post in POSTS {
        assert_near(site.at(&format!("reeled_{post}_weight")).y, 6.0 + 0.3 * 2.5, 0.02);
    }
    assert_near(site.at("paying_weight").y, 5.2, 0.01);
    assert_near(site.at("winding_weight").y, 6.0 + 0.5 * 2.5, 0.02);
    assert_near(site.at("caught_weight").y, 0.5 + 0.5 * 2.0, 0.02);
    assert_eq!(site.when("Wrapped ahead comer").len(), 1);
    assert_eq!(site.when("Unwrapped behind leaver").len(), 1);
    assert_eq!(site.when("Hit thrown_hook ceiling").len(), 1);
    assert_eq!(site.log.len(), 3, "{:?}", site.log);
    assert_near(site.read::<RopeAnchors>("thrown").length.unwrap(), 13.98, 0.05);
}

fn ropes_let_go(mut site: Site) {
    site.remove("round_post");
    site.write::<RopeAnchors>("box").cut();
    site.write::<RigidBody>("plumb_weight").apply_force(vec2(0.0, -200.0));
    site.go(15);
    assert_eq!(site.sim.rope_path(site.id("round")).len(), 2);
    assert_eq!(site.when("Broke Cut box"), [1]);
    assert_eq!(site.when("Broke Overloaded plumb"), [1]);
    assert!(site.at("round_weight").y < 5.8 && site.at("box_weight").y < 5.8);
}
