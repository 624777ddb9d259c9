//! Every shape and kind of body, sleep, sensors, faults, freed ids and the user's components.

use limpet2d::prelude::*;

use super::Case;
use super::site::{Marked, Site, Templates};
use crate::battle::Health;
use crate::common::{assert_near, block};

pub const CASE: Case = Case {
    name: "bodies",
    build,
    checks: &[islands_wake_whole, motion_goes_on, faults_can_be_put_right, templates_can_be_used],
};

fn cube() -> Shape {
    Shape::rect(1.0, 1.0)
}

fn stack(site: &mut Site, name: &str, [x, y]: [f32; 2], body: &RigidBody) {
    for level in 0..3 {
        site.place(&format!("{name}{level}"), [x, y + 0.5 + level as f32], body.clone(), cube());
    }
}

fn shapes(site: &mut Site) {
    let points = |points: &[(f32, f32)]| points.iter().copied().map(Vec2::from).collect::<Vec<_>>();
    let road = points(&[(-3.0, 1.0), (-2.0, 0.0), (0.0, 0.0), (2.0, 0.0), (3.0, 1.0)]);
    site.fixed("road", [20.0, 2.0], Shape::chain(road).with_friction(0.9));
    site.loose("log", [20.0, 2.25], Shape::capsule(-Vec2::X, Vec2::X, 0.25).with_density(3.0));
    site.fixed("wire", [26.0, 2.0], Shape::segment(-Vec2::X, Vec2::X));
    site.loose("ball", [26.0, 2.5], Shape::circle(0.5).with_restitution(0.4));
    let cup = [(-2.0, -1.0), (2.0, -1.0), (2.0, 1.0), (1.0, 0.0), (-1.0, 0.0), (-2.0, 1.0)];
    site.fixed("cup", [32.0, 2.0], Shape::polygon(points(&cup)));
    site.loose("soap", [32.0, 2.6], cube().with_rounding(0.1));
    let arch = [(-1.0, 0.0), (-0.6, 0.0), (0.0, 0.5), (0.6, 0.0), (1.0, 0.0), (0.0, 1.2)];
    let sign = Shape::rect(0.4, 0.2).with_offset(vec2(0.2, 1.4)).with_angle(0.3);
    let halo = Shape::circle(0.3).with_offset(vec2(0.0, 2.0)).sensor();
    let parts = Collider::new([Shape::polygon(points(&arch)), sign, halo]);
    site.put("arch", (Transform::at(38.0, 0.0), RigidBody::dynamic(), parts, Health(7), Marked));
    let ramp = Transform::at(44.0, 3.0).with_angle(0.2);
    site.put("ramp", (ramp, RigidBody::fixed(), Collider::rect(4.0, 1.0)));
    let on_ramp = Transform::new(ramp.to_world(vec2(0.0, 0.75)), 0.2);
    site.put("brick", (on_ramp, RigidBody::dynamic(), Collider::rect(1.0, 0.5)));
}

fn movers(site: &mut Site) {
    let floating = RigidBody::dynamic().with_gravity_scale(0.0).with_velocity(vec2(4.0, 0.0));
    let damped = floating.clone().with_spin(3.0).with_damping(0.5, 0.25).with_team(3);
    site.place("damped", [0.0, 20.0], damped, cube().with_offset(vec2(0.2, 0.1)));
    site.place("locked", [0.0, 24.0], floating.with_locked_rotation(), cube());
    site.place("feather", [-10.0, 30.0], RigidBody::dynamic().with_gravity_scale(0.1), cube());
    site.place("mill", [-20.0, 20.0], RigidBody::kinematic().with_spin(3.0), cube());
    site.fixed("veil", [-30.0, 20.0], cube().with_filter(Filter::new(2, 6)));
    site.afloat("ghost", [-31.5, 20.0], [1.0, 0.0], cube().with_filter(Filter::new(8, 3)));
    site.driven("cart", [-20.0, 2.0], [0.5, 0.0], Shape::rect(3.0, 1.0));
    stack(site, "cargo", [-20.0, 2.5], &RigidBody::dynamic().with_velocity(vec2(0.5, 0.0)));
    site.fixed("platform", [-40.0, 5.0], Shape::rect(12.0, 0.2).one_way(Vec2::Y));
    site.loose("sitter", [-44.0, 5.6], cube());
    site.afloat("riser", [-41.0, 3.6], [0.0, 0.9], cube());
    site.afloat("sinker", [-39.0, 3.6], [0.0, 1.2], cube());
}

fn faults(site: &mut Site) {
    site.place("bad_body", [60.0, 5.0], RigidBody::dynamic().with_damping(-1.0, 0.0), cube());
    site.put("no_collider", (Transform::at(62.0, 5.0), RigidBody::dynamic()));
    site.fire("bad_shot", [64.0, 5.0], Projectile::new(vec2(f32::NAN, 0.0)));
    site.put("bad_mine", (Transform::at(66.0, 5.0), MineState::default().with_fuse(-1.0)));
    site.put("bad_rope", (RopeAnchors::new(vec2(68.0, 5.0), vec2(68.0, 6.0)).with_length(-1.0),));
    site.put("bad_joint", (Joint::weld(Vec2::ZERO, Vec2::ONE),));
    site.put("bad_gun", (Emitter::new(vec2(70.0, 5.0), -1.0, Projectile::new(Vec2::X)),));
}

/// Copies of live components, which have private state too.
fn templates(site: &mut Site) {
    let mut body = site.read::<RigidBody>("tower0");
    body.apply_impulse_at(vec2(0.0, 2.0), vec2(90.0, 30.0));
    let (mut mine, log) = (site.read::<MineState>("limpet"), site.id("log"));
    mine.detonate();
    let mut rope = RopeAnchors::hook(vec2(1.0, 2.0), log).via([Vec2::ONE]).with_reel(0.5);
    rope.cut();
    let used = Templates {
        transform: Transform::at(90.0, 30.0).with_angle(0.5),
        projectile: site.read("dart"),
        mine,
        body,
        collider: site.read("arch"),
        joint: Joint::wheel(vec2(3.0, 4.0), log, Vec2::Y)
            .with_motor(1.0, 2.0)
            .with_spring(3.0, 0.5),
        rope,
        emitter: site.read("spent_gun"),
        stock: 123_456,
    };
    let projectile = Projectile::new(vec2(5.0, 0.0)).ricochet(0.5).with_gravity_scale(0.0);
    let mine = MineState::default().with_arm_delay(0.21).with_team(2).chained();
    let fresh = Templates {
        emitter: Emitter::new(vec2(90.0, 60.0), 4.5, projectile.clone()).with_mine(mine.clone()),
        projectile,
        mine,
        body: RigidBody::dynamic().with_gravity_scale(0.0).with_velocity(Vec2::X),
        collider: block(1.0, 2.0, 5.0).into(),
        stock: 654_321,
        ..used.clone()
    };
    site.put("used", (used,));
    site.put("fresh", (fresh,));
}

fn build() -> Site {
    let mut site = Site::earth();
    let doomed = [0.0, 2.0, 4.0, 6.0].map(|x| site.loose("doomed", [x - 80.0, 0.5], cube()));
    stack(&mut site, "tower", [0.0, 0.0], &RigidBody::dynamic());
    site.loose("left", [4.0, 0.5], cube());
    site.loose("right", [5.5, 0.5], cube());
    site.loose("lintel", [4.75, 1.25], Shape::rect(2.5, 0.5));
    site.fixed("zone", [2.0, 0.5], Shape::rect(5.0, 0.4).sensor());
    site.driven("scanner", [-1.2, 2.5], [1.0, 0.0], Shape::circle(0.2).sensor());
    site.fixed("gate", [8.5, 24.0], Shape::circle(0.3).sensor());
    site.fire("dart", [50.0, 1.0], Projectile::new(vec2(0.0, -9.0)).stick());
    site.lay("limpet", [54.0, 1.0], MineState::default());
    let flare = Projectile::new(vec2(0.0, 9.0)).with_lifetime(0.1);
    site.put("spent_gun", (Emitter::new(vec2(58.0, 9.0), 7.0, flare).with_count(2),));
    [shapes, movers, faults].iter().for_each(|add| add(&mut site));
    site.go(80);
    site.write::<RigidBody>("sinker").velocity.y = -0.6;
    stack(&mut site, "pile", [10.0, 0.0], &RigidBody::dynamic());
    site.loose("newcomer", [-36.0, 5.6], cube());
    site.fixed("booth", [10.0, 1.5], Shape::circle(0.2).sensor());
    templates(&mut site);
    [2, 0, 3, 1].into_iter().for_each(|index| site.world.despawn(doomed[index]).unwrap());
    site.put("reborn", (Health(-3),));
    site.go(10);
    site
}

fn islands_wake_whole(mut site: Site) {
    let awake = |site: &Site| {
        ["tower0", "tower1", "tower2", "left", "right", "lintel"].map(|name| site.awake(name))
    };
    site.go(1);
    assert_eq!(awake(&site), [false; 6]);
    site.write::<RigidBody>("left").wake();
    site.go(1);
    assert_eq!(awake(&site), [false, false, false, true, true, true]);
    site.remove("tower0");
    site.write::<RigidBody>("sitter").wake();
    site.go(1);
    assert!(site.awake("tower1") && site.awake("tower2"));
    site.go(120);
    assert_near(site.at("tower2"), vec2(0.0, 1.5), 0.03);
    assert_near(site.at("lintel"), vec2(4.75, 1.25), 0.02);
    assert_near(site.at("sitter"), vec2(-44.0, 5.6), 0.02);
    assert!(!site.awake("pile2") && !site.awake("lintel"));
    assert_eq!(site.when("Ended floor tower0"), [3]);
    assert_eq!(site.when("Left zone tower0"), [3]);
    assert!(site.log.iter().all(|(_, event)| !event.contains("lintel")));
}

fn motion_goes_on(mut site: Site) {
    let sinker = site.at("sinker");
    site.go(60);
    assert_near(site.speed("damped").x, 4.0 * (-0.5f32 * 2.5).exp(), 0.01);
    assert_near(site.read::<RigidBody>("damped").spin, 3.0 * (-0.25f32 * 2.5).exp(), 0.01);
    assert_near(site.speed("feather").y, -0.981 * 2.5, 0.001);
    assert_near(site.at("cargo2"), vec2(-18.75, 5.0), 0.03);
    assert_near(site.at("ghost"), vec2(-29.0, 20.0), 0.001);
    // Both were part of the way through the one-way platform.
    assert_near(site.at("riser"), vec2(-41.0, 5.85), 0.001);
    assert_near(site.at("sinker"), sinker - vec2(0.0, 0.6), 0.001);
}

fn faults_can_be_put_right(mut site: Site) {
    site.go(5);
    assert_eq!(site.at("bad_body"), vec2(60.0, 5.0));
    site.write::<RigidBody>("bad_body").linear_damping = 0.0;
    site.go(30);
    assert_near(site.speed("bad_body").y, -9.81 / 2.0, 0.001);
    assert!(site.log.iter().all(|(_, event)| !event.starts_with("Fault")));
}

fn templates_can_be_used(mut site: Site) {
    let it = site.read::<Templates>("fresh");
    site.put("new_body", (it.transform, it.body, it.collider));
    site.fire("new_shot", [90.0, 40.0], it.projectile);
    site.put("new_mine", (Transform::at(90.0, 50.0), it.mine));
    site.put("new_gun", (it.emitter,));
    site.put("pushed", (Transform::at(90.0, 80.0), site.read::<Templates>("used").body));
    let pushed = site.id("pushed");
    site.world.insert_one(pushed, Collider::circle(0.5)).unwrap();
    site.go(30);
    assert_near(site.at("new_body"), vec2(90.5, 30.0), 0.001);
    assert_near(site.read::<RigidBody>("new_body").mass(), 5.0, 0.001);
    assert_near(site.at("new_shot"), vec2(92.5, 40.0), 0.001);
    assert_eq!(site.read::<MineState>("new_mine").phase(), MinePhase::Armed);
    assert_eq!(site.read::<Emitter>("new_gun").fired(), 3);
    let mass = std::f32::consts::PI / 4.0;
    assert_near(site.speed("pushed").y, 2.0 / mass - 9.81 / 2.0, 0.001);
}
