//! Each kind of mine in each phase with each switch, and mines on each kind of host.

use limpet2d::prelude::*;

use super::Case;
use super::site::Site;
use crate::common::{assert_near, ball, block};

pub const CASE: Case =
    Case { name: "mines", build, checks: &[clocks_run_on, switches_work, hosts_carry_their_mines] };

const KINDS: [&str; 3] = ["disc", "body", "placed"];
const SWITCHES: [&str; 4] = ["solid", "occluded", "chained", "shootable"];
const PHASES: [(&str, MinePhase); 4] = [
    ("flying", MinePhase::Flying),
    ("stuck", MinePhase::Stuck),
    ("armed", MinePhase::Armed),
    ("lit", MinePhase::Triggered),
];

/// The kind and switch of each mine of one phase. A placed mine never flies.
fn rank(phase: &str) -> impl Iterator<Item = (String, &'static str, &'static str)> {
    let kinds = KINDS.into_iter().filter(move |&kind| (kind, phase) != ("placed", "flying"));
    kinds.flat_map(move |kind| SWITCHES.map(|on| (format!("{phase}_{kind}_{on}"), kind, on)))
}

fn field(site: &mut Site) {
    let all = PHASES.iter().flat_map(|&(phase, _)| rank(phase).map(move |mine| (phase, mine)));
    for (index, (phase, (name, kind, switch))) in all.enumerate() {
        let x = -4.0 - 4.0 * index as f32;
        let mut mine = match phase {
            "flying" => MineState::default().with_arm_delay(9.0),
            "stuck" => MineState::default().with_arm_delay(1.275),
            _ => MineState::default().with_arm_delay(0.125).with_fuse(1.375),
        };
        [mine.solid, mine.occlusion, mine.chain, mine.shootable] = SWITCHES.map(|on| on == switch);
        let at = Transform::at(x, if phase == "flying" { 5.0 } else { 0.125 });
        let down = vec2(0.0, -3.0);
        let body = RigidBody::dynamic().with_velocity(down).with_gravity_scale(0.0);
        match kind {
            "disc" => site.put(&name, (at, Projectile::mine(down).with_gravity_scale(0.0), mine)),
            "body" => site.put(&name, (at, body, Collider::rect(0.4, 0.24), mine)),
            _ => site.put(&name, (at, mine)),
        };
        if phase == "lit" {
            site.driven(&format!("bait{index}"), [x, 1.0], [0.0, 0.0], Shape::circle(0.2));
        }
    }
}

fn hosts(site: &mut Site) {
    let blind = || MineState::default().with_trigger_radius(0.0);
    site.loose("crate", [10.0, 0.5], block(1.0, 1.0, 2.0));
    site.lay("on_crate", [10.0, 1.15], blind());
    site.afloat("raft", [15.0, 10.0], [0.0, 0.0], block(2.0, 1.0, 3.0));
    let body = RigidBody::dynamic().with_gravity_scale(0.0).with_velocity(vec2(0.0, -2.0));
    site.put("on_raft", (Transform::at(15.0, 10.8), body, Collider::from(ball(0.2, 1.0)), blind()));
    let mill = RigidBody::kinematic().with_velocity(vec2(0.5, 0.0)).with_spin(1.0);
    site.place("mill", [20.0, 10.0], mill, Shape::circle(1.0));
    site.lay("on_mill", [20.0, 11.5], blind().solid());
    let drone = RigidBody::kinematic().with_velocity(Vec2::X);
    site.put("drone", (Transform::at(25.0, 10.0), drone, Collider::circle(0.3), blind()));
    site.put(
        "barrel",
        (Transform::at(30.0, 10.0), RigidBody::fixed(), Collider::circle(0.3), blind()),
    );
    site.lay("foot0", [34.2, 0.2], blind().solid().with_team(5));
    site.lay("foot1", [35.8, 0.2], blind().solid().with_team(5));
}

fn targets(site: &mut Site) {
    let still = |site: &mut Site, name, x, shape| site.driven(name, [x, 1.0], [0.0, 0.0], shape);
    let owner = still(site, "owner", 40.0, Shape::circle(0.2));
    site.lay("loyal", [40.0, 0.2], MineState::default().with_owner(owner));
    site.place("ally", [45.0, 1.0], RigidBody::kinematic().with_team(2), Shape::circle(0.2));
    site.lay("friendly", [45.0, 0.2], MineState::default().with_team(2));
    still(site, "civilian", 50.0, Shape::circle(0.2));
    let mut picky = MineState::default();
    picky.trigger_mask = 6;
    site.lay("picky", [50.0, 0.2], picky);
    still(site, "hidden", 55.0, Shape::circle(0.2));
    site.fixed("shield", [55.0, 0.5], Shape::rect(3.0, 0.1));
    site.lay("shielded", [55.0, 0.2], MineState::default().occluded());
    site.driven("walker", [56.04, 20.0], [2.0, 0.0], Shape::circle(0.2));
    site.put("trap", (Transform::at(60.0, 20.0), MineState::default().with_fuse(0.125)));
    still(site, "lure", 70.0, Shape::circle(0.2));
    let charge = MineState::default().with_arm_delay(0.125).with_fuse(1.375);
    site.put("charge", (Transform::at(70.0, 2.0), charge.with_blast(3.0, 6.0)));
    site.afloat("balloon", [72.0, 2.0], [0.0, 0.0], ball(0.5, 2.0));
    site.put("link", (Transform::at(67.5, 2.0), MineState::default().chained()));
}

fn build() -> Site {
    let mut site = Site::earth();
    [field, hosts, targets].iter().for_each(|add| add(&mut site));
    site.go(5);
    let plank = RigidBody::dynamic().with_team(5);
    site.place("plank", [35.0, 0.345], plank, Shape::rect(2.4, 0.2));
    site.go(55);
    site
}

fn clocks_run_on(mut site: Site) {
    for (phase, expected) in PHASES {
        for (name, ..) in rank(phase) {
            assert_eq!(site.read::<MineState>(&name).phase(), expected, "{name}");
        }
    }
    site.go(60);
    // Each stuck in the first two steps of the 60 before the save. Delays are in steps here.
    let once_after = |event: String, delay: f32| {
        let steps: Vec<_> = site.log.iter().filter(|entry| entry.1.starts_with(&event)).collect();
        assert_eq!(steps.len(), 1, "{event}");
        assert_near(60.0 + steps[0].0 as f32, delay + 1.5, 1.5);
    };
    rank("stuck").for_each(|(name, ..)| once_after(format!("Armed {name}"), 76.5));
    rank("lit").for_each(|(name, ..)| once_after(format!("Detonated {name}"), 7.5 + 82.5));
    for (name, ..) in rank("flying") {
        assert_eq!(site.when(&format!("Stuck {name} floor")).len(), 1, "{name}");
    }
    for name in ["loyal", "friendly", "picky", "shielded"] {
        assert_eq!(site.read::<MineState>(name).phase(), MinePhase::Armed, "{name}");
    }
    assert_eq!(site.when("Triggered trap walker"), [17]);
    assert_eq!(site.when("Explosion link"), site.when("Explosion charge"));
    assert_near(site.speed("balloon"), vec2(6.0 * (1.0 - 1.5 / 3.0) / 2.0, 0.0), 0.001);
}

fn switches_work(mut site: Site) {
    for (name, ..) in rank("armed") {
        let at = site.at(&name);
        site.sim.blast(Blast::new(at + vec2(0.5, 0.5), 1.0, 0.1)).unwrap();
    }
    for (name, ..) in rank("stuck") {
        let above = site.at(&name) + Vec2::Y;
        site.fire(&format!("at_{name}"), above.into(), Projectile::new(vec2(0.0, -100.0)));
    }
    site.go(3);
    for (name, _, switch) in rank("armed") {
        assert_eq!(site.world.contains(site.id(&name)), switch != "chained", "{name}");
    }
    for (name, _, switch) in rank("stuck").filter(|mine| mine.1 != "placed") {
        let hit = site.when(&format!("Hit at_{name} {name}")).len();
        assert_eq!(hit, usize::from(matches!(switch, "solid" | "shootable")), "{name}");
        assert_eq!(site.world.contains(site.id(&name)), switch != "shootable", "{name}");
    }
}

fn hosts_carry_their_mines(mut site: Site) {
    let mass = |site: &Site, name| site.read::<RigidBody>(name).mass();
    site.write::<RigidBody>("plank").wake();
    site.go(30);
    assert_near(site.at("plank").y, 0.34, 0.01);
    assert_near(site.at("on_mill").distance(site.at("mill")), 1.12, 0.002);
    assert_near(site.speed("raft"), vec2(0.0, -0.5), 0.01);
    assert_near(vec2(mass(&site, "crate"), mass(&site, "raft")), vec2(2.1, 4.0), 0.001);
    for name in ["on_crate", "foot0", "foot1", "raft"] {
        site.remove(name);
    }
    site.go(30);
    assert_near(mass(&site, "crate"), 2.0, 0.001);
    assert_near(mass(&site, "on_raft"), 1.0, 0.001);
    assert_eq!(site.when("Released on_raft raft"), [31]);
    assert_near(site.at("plank").y, 0.1, 0.01);
}
