//! Projectiles at each point of their lives, and emitters between shots.

use limpet2d::prelude::*;

use super::Case;
use super::site::Site;
use crate::common::{G, assert_near, block};

pub const CASE: Case =
    Case { name: "projectiles", build, checks: &[flights_go_on, hosts_let_go, guns_keep_time] };

fn level(x: f32, y: f32) -> Projectile {
    Projectile::new(vec2(x, y)).with_gravity_scale(0.0)
}

fn flights(site: &mut Site) {
    site.fire("lob", [-90.0, 30.0], Projectile::new(vec2(3.0, 8.0)).with_radius(0.0));
    site.fire("slowed", [-90.0, 50.0], level(20.0, 0.0).with_drag(0.05).with_mass(0.3));
    site.fire("brief", [-90.0, 55.0], level(1.0, 0.0).with_lifetime(1.41));
    site.fire("east", [-64.0, 60.0], level(3.0, 0.0).intercepting());
    site.fire("west", [-56.0, 60.0], level(-3.0, 0.0).intercepting().with_radius(0.1));

    site.fixed("wall", [0.0, 20.0], Shape::rect(1.0, 20.0));
    site.fixed("back", [-4.0, 14.0], Shape::rect(1.0, 2.0));
    site.fire("bullet", [-7.0, 12.0], level(5.0, 0.0));
    site.fire("bouncer", [-2.0, 14.0], level(4.4, 0.0).ricochet(0.8).with_max_hits(2));
    site.fire("late_dart", [-7.0, 16.0], level(4.5, 0.0).stick());
    site.fire("dart", [-2.0, 18.0], level(9.0, 0.0).stick());
    site.fire("brief_dart", [-2.0, 19.0], level(9.0, 0.0).stick().with_lifetime(1.61));
    site.fire("masked", [-1.0, 20.0], level(1.0, 0.0).with_filter(Filter::new(4, 2)));
    let wall = site.id("wall");
    site.fire("owned", [-1.0, 22.0], level(1.0, 0.0).with_owner(wall));
    site.fixed("screen", [1.0, 24.0], Shape::rect(0.2, 1.0));
    site.fire("piercer", [-2.0, 24.0], level(2.6, 0.0).pierce(0.5));
    site.fixed("field", [10.0, 30.0], Shape::rect(2.0, 4.0).sensor());
    site.fire("crosser", [7.0, 30.0], level(2.9, 0.0));
    site.fire("lingerer", [8.9, 31.0], level(0.5, 0.0));
    site.fire("roller", [-20.0, 0.02], Projectile::new(vec2(1.0, 0.0)).ricochet(0.0));
}

fn hosts(site: &mut Site) {
    let mill = RigidBody::kinematic().with_velocity(vec2(0.5, 0.0)).with_spin(1.0);
    site.place("mill", [20.0, 10.0], mill, Shape::circle(1.0));
    site.fire("mill_dart", [20.0, 12.0], level(0.0, -20.0).stick());
    site.afloat("raft", [30.0, 10.0], [0.0, 0.0], block(1.0, 1.0, 3.0));
    site.fire("raft_dart", [29.0, 10.0], level(4.0, 0.0).stick().with_mass(1.0));
    site.loose("crate", [40.0, 0.5], block(1.0, 1.0, 3.0));
    site.fire("crate_dart", [40.0, 1.1], level(0.0, -2.0).stick().with_mass(0.5));
    site.afloat("target", [50.0, 10.0], [0.0, 0.0], block(1.0, 1.0, 3.0));
    site.fire("slug", [44.2, 10.0], level(4.0, 0.0).with_mass(1.0));
}

fn guns(site: &mut Site) {
    site.put("gun", (Emitter::new(vec2(60.0, 40.0), 4.7, level(6.0, 0.0).with_lifetime(0.71)),));
    // Its last shot before the save leaves part of the way through a step.
    site.put(
        "rapid",
        (Emitter::new(vec2(60.0, 45.0), 47.3, level(9.0, 0.0).with_lifetime(0.1)).with_count(55),),
    );
    let turret = RigidBody::kinematic().with_velocity(Vec2::X).with_spin(0.3);
    let turret = site.place("turret", [60.0, 80.0], turret, Shape::circle(1.0));
    let shot = level(1.0, 5.0).pierce(0.7).with_drag(0.01).with_radius(0.05);
    let sprayer =
        Emitter::new(Anchor::on(turret, vec2(0.2, 0.1)), 3.3, shot).with_seed(u64::MAX - 5);
    site.put("sprayer", (sprayer.with_spread(0.6).with_speed(4.0, 7.0).with_count(6),));
    let mine = MineState::default().with_arm_delay(9.0).with_team(4).with_fuse(0.3).chained();
    let layer = site.driven("layer", [70.0, 3.0], [3.0, 0.0], Shape::circle(0.3));
    site.put(
        "dropper",
        (Emitter::new(layer, 2.3, Projectile::mine(vec2(0.0, -6.0))).with_mine(mine),),
    );
    site.put("idle", (Emitter::new(vec2(60.0, 50.0), 0.0, level(1.0, 0.0)),));
}

fn build() -> Site {
    let mut site = Site::earth();
    [flights, hosts, guns].iter().for_each(|add| add(&mut site));
    site.go(60);
    site
}

fn flights_go_on(mut site: Site) {
    assert!(site.at("piercer").x.abs() < 0.4, "it is to be inside the wall");
    site.go(60);
    assert_near(site.at("lob"), vec2(-84.0, 46.0 - 2.0 * G), 0.01);
    assert_near(site.speed("slowed").x, 20.0 / (1.0 + 0.05 * 20.0 * 2.0), 0.02);
    assert_eq!(site.when("Spent Expired brief"), [25]);
    assert_eq!(site.when("Spent Expired brief_dart"), [37]);
    assert_eq!(site.when("Intercept east west"), [19]);
    assert_eq!(site.when("Hit bullet wall"), [18]);
    assert_eq!(site.when("Spent Hit bouncer"), site.when("Hit bouncer back"));
    assert_eq!(site.when("Hit bouncer back").len(), 1);
    assert_eq!(site.when("Hit piercer wall"), []);
    assert_near(site.speed("piercer").x, 0.65, 0.001);
    assert_eq!(site.when("Left field crosser").len(), 1);
    assert!(site.sim.inside(site.id("field")).eq([site.id("lingerer")]));
    assert_near(site.speed("target"), vec2(1.0, 0.0), 0.001);
    assert_near(site.speed("raft"), vec2(1.0, 0.0), 0.001);
    assert_near(site.at("raft_dart") - site.at("raft"), vec2(-0.52, 0.0), 0.002);
    assert_near(site.at("mill_dart").distance(site.at("mill")), 1.02, 0.002);
}

fn hosts_let_go(mut site: Site) {
    assert_near(site.read::<RigidBody>("raft").mass(), 4.0, 0.001);
    site.remove("raft_dart");
    site.remove("mill");
    site.write::<Projectile>("crate_dart").velocity = vec2(0.0, 5.0);
    site.go(2);
    assert_near(site.read::<RigidBody>("raft").mass(), 3.0, 0.001);
    assert_near(site.read::<RigidBody>("crate").mass(), 3.0, 0.001);
    assert_eq!(site.read::<Projectile>("mill_dart").host(), None);
    assert_eq!(site.read::<Projectile>("dart").host(), Some(site.id("wall")));
}

fn guns_keep_time(mut site: Site) {
    site.go(3);
    // Shots from before and after the save are evenly spaced.
    for shot in 47..50 {
        let [ahead, behind] = [shot, shot + 1].map(|shot| site.at(&format!("rapid#{shot}")).x);
        assert_near(ahead - behind, 9.0 / 47.3, 0.001);
    }
    site.go(57);
    let fired = ["gun", "rapid", "sprayer", "idle"].map(|name| site.read::<Emitter>(name).fired());
    assert_eq!(fired, [10, 55, 6, 0]);
    assert_eq!(site.read::<MineState>("dropper#5").team, 4);
}
