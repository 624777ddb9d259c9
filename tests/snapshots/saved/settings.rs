//! Scenes with other settings, with mechanics switched off, and with crowds.

use limpet2d::prelude::*;
use limpet2d::{Mechanic, SimdLevel};

use super::Case;
use super::site::Site;
use crate::common::{G, assert_near};

pub const PIXELS: Case = Case { name: "pixels", build: pixels, checks: &[pixels_go_on] };

pub const SWITCHED_OFF: Case =
    Case { name: "switched_off", build: switched_off, checks: &[mechanics_wait] };

pub const CROWD: Case = Case { name: "crowd", build: crowd, checks: &[crowds_go_on] };

fn pixel_settings() -> Settings {
    let settings = Settings::default().with_length_unit(50.0).with_gravity(vec2(0.0, 400.0));
    settings.with_hz(100.0).with_substeps(6).with_sleep(false).with_max_speed(900.0)
}

/// In pixels, with y down. The rate changes on the way, so its time is not its steps times `dt`.
fn pixels() -> Site {
    let mut site = Site::new(pixel_settings().with_hz(50.0).with_simd(SimdLevel::Baseline));
    site.fixed("floor", [0.0, 25.0], Shape::rect(2000.0, 50.0));
    site.loose("crate0", [0.0, -25.0], Shape::rect(50.0, 50.0));
    site.loose("crate1", [0.0, -75.0], Shape::rect(50.0, 50.0));
    site.fixed("post", [200.0, -400.0], Shape::circle(25.0));
    let weight = site.loose("weight", [225.0, -200.0], Shape::circle(10.0));
    site.put("rope", (RopeAnchors::hook(vec2(100.0, -400.0), weight).via([vec2(240.0, -470.0)]),));
    let casing = Projectile::mine(vec2(0.0, 300.0)).with_radius(6.0);
    let mine = MineState::default().with_trigger_radius(60.0).with_arm_delay(1.255);
    site.put("mine", (Transform::at(400.0, -7.0), casing, mine));
    site.afloat("rocket", [0.0, -900.0], [800.0, 0.0], Shape::circle(10.0));
    site.fire("shot", [-500.0, -2000.0], Projectile::new(vec2(100.0, 0.0)).with_radius(1.0));
    site.put("gun", (Emitter::new(vec2(0.0, -3000.0), 2.3, Projectile::new(vec2(90.0, 0.0))),));
    site.go(25);
    site.sim.set_settings(pixel_settings().with_simd(SimdLevel::Baseline)).unwrap();
    site.sim.set_enabled(Mechanic::Emitters, false);
    site.go(50);
    site
}

fn pixels_go_on(mut site: Site) {
    assert_eq!(site.sim.settings(), pixel_settings());
    site.write::<RigidBody>("rocket").velocity.x = 2000.0;
    site.go(100);
    assert_near(site.sim.time() as f32, 2.0, 1e-5);
    assert_near(site.speed("rocket").x, 900.0, 0.1);
    assert_near(site.at("shot"), vec2(-300.0, -1200.0), 0.1);
    assert_near(site.at("crate1"), vec2(0.0, -75.0), 0.5);
    assert_near(site.at("weight"), vec2(225.0, -200.0), 0.5);
    assert!(site.awake("crate1"));
    assert_eq!(site.read::<MineState>("mine").phase(), MinePhase::Armed);
    assert_eq!(site.read::<Emitter>("gun").fired(), 2);
}

const PAUSED: [Mechanic; 3] = [Mechanic::Projectiles, Mechanic::Mines, Mechanic::Ropes];

fn switched_off() -> Site {
    let mut site = Site::earth();
    site.fire("shot", [0.0, 50.0], Projectile::new(vec2(2.0, 0.0)));
    site.fire("dart", [5.0, 0.1], Projectile::new(vec2(0.0, -9.0)).stick());
    site.lay("mine", [10.0, 0.2], MineState::default().with_arm_delay(0.71));
    site.lay("falling_mine", [15.0, 50.0], MineState::default());
    let weight = site.afloat("weight", [20.0, 20.0], [0.0, 0.0], Shape::circle(0.3));
    site.put("rope", (RopeAnchors::hook(vec2(20.0, 24.0), weight).with_length(4.5),));
    site.go(30);
    PAUSED.into_iter().for_each(|mechanic| site.sim.set_enabled(mechanic, false));
    // Its shots are held at the muzzle, each with the part of a step that it has yet to wait.
    let shot = Projectile::new(vec2(6.0, 0.0)).with_gravity_scale(0.0);
    site.put("gun", (Emitter::new(vec2(0.0, 60.0), 8.0, shot).with_count(2),));
    site.go(30);
    site
}

fn mechanics_wait(mut site: Site) {
    site.write::<RigidBody>("weight").velocity.y = -2.0;
    site.go(30);
    assert_near(site.at("shot"), vec2(1.0, 50.0 - G / 8.0), 0.001);
    assert_near(site.at("weight").y, 19.0, 0.001);
    assert_eq!(site.log, []);
    site.write::<Transform>("weight").position.y = 20.0;
    PAUSED.into_iter().for_each(|mechanic| site.sim.set_enabled(mechanic, true));
    site.go(10);
    assert_eq!(site.read::<MineState>("mine").phase(), MinePhase::Stuck);
    site.go(20);
    assert_eq!(site.read::<MineState>("mine").phase(), MinePhase::Armed);
    assert_near(site.at("shot"), vec2(2.0, 50.0 - G / 2.0), 0.001);
    assert!(site.at("weight").y > 19.49);
    assert_near(site.at("gun#1").x, 3.0, 0.001);
    assert_near(site.at("gun#2").x, 3.0 - 6.0 / 120.0, 0.001);
    assert_eq!(site.read::<Projectile>("dart").host(), Some(site.id("floor")));
}

/// Enough of each for the paths that take many at a time, which keep state of their own.
fn crowd() -> Site {
    let mut site = Site::earth();
    for index in 0..132 {
        let x = index as f32;
        let shot = Projectile::new(vec2(0.0, -4.0)).with_gravity_scale(0.0).stick();
        site.fire(&format!("s{index}"), [-x - 5.0, [2.05, 6.05, 20.0][index % 3]], shot);
        let mine = MineState::default().with_arm_delay([0.125, 1.275][index % 2]);
        site.lay(&format!("m{index}"), [x + 5.0, 0.2], mine);
        if index < 66 {
            site.driven(&format!("p{index}"), [2.0 * x, 30.0], [0.0, 1.0], Shape::circle(0.5));
        }
        if index < 10 {
            let weight = site.loose(&format!("w{index}"), [2.0 * x, 10.0], Shape::circle(0.5));
            let rope = RopeAnchors::hook(vec2(2.0 * x, 14.0), weight).with_reel(-0.25);
            site.put(&format!("r{index}"), (rope,));
        }
    }
    site.go(60);
    site
}

fn crowds_go_on(mut site: Site) {
    site.go(60);
    for index in 0..132 {
        assert_near(site.at(&format!("s{index}")).y, [0.02, 0.02, 12.0][index % 3], 0.002);
        assert_eq!(site.read::<MineState>(&format!("m{index}")).phase(), MinePhase::Armed);
        assert_near(site.at(&format!("p{}", index % 66)).y, 32.0, 0.002);
        assert_near(site.at(&format!("w{}", index % 10)).y, 10.5, 0.02);
    }
    assert_eq!(site.log.len(), 132 / 3 + 132 / 2);
}
