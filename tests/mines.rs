//! Mines against closed forms and conservation laws.

mod common;

use common::*;
use fastrand::Rng;
use limpet2d::MineEventKind::{self, *};
use limpet2d::prelude::*;

fn kinds(lab: &mut Lab, steps: usize) -> Vec<MineEventKind> {
    lab.gather(steps, |events| events.mines()).iter().map(|event| event.kind).collect()
}

/// A floor in space, and a mine that sticks to it in the first step with its centre at (0, 0.12).
fn mined(mine: MineState) -> (Lab, Entity) {
    let mut lab = Lab::space();
    lab.floor();
    let mine = lab.throw([0.0, 0.2], [0.0, -10.0], mine);
    (lab, mine)
}

#[test]
fn sticking_conserves_momentum_and_the_host_gets_its_mass_back() {
    for as_body in [false, true] {
        let mut lab = Lab::space();
        let host = lab.resting([0.0, 0.0], block(1.0, 1.0, 4.0));
        let mine = match as_body {
            true => lab.moving([-2.0, 0.3], [10.0, 0.0], ball(0.12, 1.0)),
            false => lab.shoot([-2.0, 0.3], Projectile::mine(vec2(10.0, 0.0)).with_mass(1.0)),
        };
        lab.world.insert_one(mine, MineState::default()).unwrap();
        lab.run(20);
        let inertia = 4.0 / 6.0 + 0.12 * 0.12 / 2.0 + 0.8 * (0.62 * 0.62 + 0.3 * 0.3);
        assert_near(lab.body(host).velocity, vec2(2.0, 0.0), 1e-4);
        assert_near(lab.body(host).spin, -0.8 * 0.3 * 10.0 / inertia, 3e-3);
        assert_near(lab.body(host).mass(), 5.0, 1e-4);
        for _ in 0..3000 {
            lab.run(1);
            assert_near(
                lab.get::<Transform>(host).to_local(lab.position(mine)),
                vec2(-0.62, 0.3),
                6e-4,
            );
        }
        let (momentum, carried) = (lab.velocity(host) * 5.0, lab.velocity(mine));
        lab.world.despawn(mine).unwrap();
        lab.run(1);
        assert_near(lab.body(host).mass(), 4.0, 1e-5);
        assert_near(lab.velocity(host) * 4.0 + carried, momentum, 1e-3);
    }
}

#[test]
fn a_fast_spinning_box_sticks_where_it_first_touches() {
    let mut lab = Lab::space();
    let wall = lab.wall([5.0, 0.0], 0.01, 8.0);
    let mine = lab.add(
        [0.0, 0.0],
        RigidBody::dynamic().with_velocity(vec2(500.0, 100.0)).with_spin(20.0),
        Shape::rect(0.4, 0.2),
    );
    lab.world.insert_one(mine, MineState::default()).unwrap();
    assert_eq!(kinds(&mut lab, 60), [Stuck, Armed]);
    let pose = lab.get::<Transform>(mine);
    assert_eq!(lab.get::<MineState>(mine).host(), Some(wall));
    assert_near(pose.to_world(vec2(0.2, -0.1)).x, 4.995, 1e-3);
    assert_near(pose.position.y, pose.position.x / 5.0, 1e-3);
}

#[test]
fn it_arms_by_simulated_time_and_blasts_alike_at_any_step_rate() {
    for hz in [30.0, 60.0, 240.0] {
        let (mut lab, _) = mined(MineState::default().with_fuse(0.2).with_blast(1.8, 5.0));
        lab.sim.set_settings(lab.sim.settings().with_hz(hz)).unwrap();
        let victim = lab.resting([0.0, 0.67], ball(0.1, 2.0));
        let steps = (1..999).find(|_| !lab.step().explosions().is_empty()).unwrap();
        assert_near(steps as f32 / hz, 0.708, 1.0 / hz);
        let [_floor, hit] = lab.sim.events().blast_hits() else { panic!() };
        assert!(hit.body == victim && (hit.strength - 0.75).abs() < 1e-4);
        assert_near(lab.velocity(victim), vec2(0.0, 5.0 * 0.75 / 2.0), 1e-3);
    }
}

#[test]
fn it_ignores_scenery_friends_its_owner_sensors_and_masked_layers() {
    let (mut lab, mine) = mined(MineState::default().with_team(1));
    lab.wall([0.5, 0.5], 0.2, 1.0);
    let friend = lab.add([-0.6, 0.3], RigidBody::dynamic().with_team(1), Shape::circle(0.2));
    let owner = lab.add([0.0, 1.0], RigidBody::kinematic(), Shape::circle(0.2));
    lab.add([-0.5, 0.8], RigidBody::kinematic(), Shape::circle(0.1).sensor());
    lab.add([0.8, 0.8], RigidBody::kinematic(), Shape::circle(0.1).with_filter(Filter::new(2, 2)));
    (lab.edit::<MineState>(mine).owner, lab.edit::<MineState>(mine).trigger_mask) =
        (Some(owner), 1);
    assert_eq!(kinds(&mut lab, 90), [Stuck, Armed]);
    lab.edit::<RigidBody>(friend).team = 2;
    assert_eq!(kinds(&mut lab, 1), [Triggered, Detonated]);
}

#[test]
fn triggering_is_swept_both_ways() {
    for (height, expected) in [(1.5, &[Triggered, Detonated][..]), (1.54, &[])] {
        let (mut lab, _) = mined(MineState::default());
        lab.run(60);
        lab.add(
            [-12.5, height],
            RigidBody::kinematic().with_velocity(vec2(300.0, 0.0)),
            Shape::circle(0.2),
        );
        assert_eq!(kinds(&mut lab, 9), expected);

        let mut lab = Lab::new(Settings::default().with_gravity(Vec2::ZERO));
        let cart = lab.add([0.0, -0.5], RigidBody::kinematic(), Shape::rect(1.0, 1.0));
        lab.throw([0.0, 0.2], [0.0, -10.0], MineState::default());
        let sleeper = lab.resting([12.5, height], Shape::circle(0.2));
        lab.run(60);
        assert!(!lab.body(sleeper).is_awake());
        lab.edit::<RigidBody>(cart).velocity.x = 300.0;
        assert_eq!(kinds(&mut lab, 9), expected);
    }
}

/// There are enough of them for the spatial hash to be used.
#[test]
fn a_minefield_triggers_exactly_the_mines_that_a_target_comes_near() {
    let (mut lab, rng) =
        (Lab::new(Settings::default().with_gravity(Vec2::ZERO)), &mut Rng::with_seed(4));
    let mut place = |_| {
        let (at, radius) = (vec2(rng.f32(), rng.f32()) * 100.0 - 50.0, between(rng, 0.5, 2.0));
        (
            lab.world.spawn((
                Transform::new(at, 0.0),
                MineState::default().with_trigger_radius(radius).with_blast(0.0, 0.0),
            )),
            at,
            radius,
        )
    };
    let mines: Vec<_> = (0..2000).map(&mut place).collect();
    lab.run(40);
    let trips: Vec<_> = (0..30)
        .map(|i| (vec2(i as f32 * 3.0 - 45.0, between(rng, -50.0, 0.0)), (i % 3) as f32 * 20.0))
        .collect();
    trips.iter().for_each(|&(from, speed)| _ = lab.moving(from, [0.0, speed], Shape::circle(0.3)));
    lab.run(60);
    for (mine, at, radius) in mines {
        let nearest = trips
            .iter()
            .map(|&(from, length)| at.distance(vec2(from.x, at.y.clamp(from.y, from.y + length))))
            .fold(f32::MAX, f32::min);
        assert!(
            (nearest - 0.3 - radius).abs() < 1e-3
                || lab.world.contains(mine) == (nearest - 0.3 > radius)
        );
    }
}

#[test]
fn a_blast_wakes_sleepers_is_finite_at_its_centre_and_can_be_blocked() {
    for (blast, hidden_speed) in [
        (Blast::new(Vec2::ZERO, 2.0, 4.0), 2.0),
        (Blast::new(Vec2::ZERO, 2.0, 4.0).occluded(), 0.0),
    ] {
        let mut lab = Lab::new(Settings::default().with_gravity(Vec2::ZERO));
        lab.wall([0.5, 0.0], 0.05, 6.0);
        let [centred, hider] = [0.0, 1.1].map(|x| lab.resting([x, 0.0], ball(0.1, 1.0)));
        lab.run(60);
        lab.sim.blast(blast).unwrap();
        lab.run(1);
        assert_near(lab.velocity(centred).length(), 4.0, 1e-3);
        assert_near(lab.velocity(hider).x, hidden_speed, 1e-3);
    }
    assert_eq!(
        Lab::space().sim.blast(Blast::new(Vec2::NAN, 1.0, 1.0)).unwrap_err().field,
        "center"
    );
}

#[test]
fn a_wall_blocks_the_trigger_only_with_occlusion() {
    for (mine, goes_off) in [(MineState::default(), true), (MineState::default().occluded(), false)]
    {
        let (mut lab, mine) = mined(mine);
        lab.wall([0.4, 1.0], 0.05, 2.0);
        lab.resting([0.9, 0.2], Shape::circle(0.2));
        lab.run(60);
        assert_eq!(lab.world.contains(mine), !goes_off);
    }
}

#[test]
fn a_hundred_thousand_mines_go_off_in_one_chain() {
    let mut lab = Lab::space();
    let place = |i: i32| (Transform::at(i as f32 * 1.5, 0.0), MineState::default().chained());
    let first = lab.world.spawn_batch((0..100_000).map(place)).next().unwrap();
    let inert = lab.world.spawn((Transform::at(0.0, 1.0), MineState::default()));
    lab.edit::<MineState>(first).detonate();
    assert_eq!(lab.step().explosions().len(), 100_000);
    assert!(lab.world.len() == 1 && lab.world.contains(inert));
}

#[test]
fn a_shootable_mine_goes_off_when_hit_stuck_or_in_flight() {
    for shootable in [false, true] {
        let make =
            || if shootable { MineState::default().shootable() } else { MineState::default() };
        let (mut lab, stuck) = mined(make());
        let flying = lab.throw([0.0, 9.0], [0.0, 6.0], make());
        [0.12, 10.0]
            .into_iter()
            .for_each(|y| _ = lab.shoot([-50.0, y], Projectile::new(vec2(300.0, 0.0))));
        assert_eq!(lab.hits(20).len(), 2 * usize::from(shootable));
        assert_eq!([stuck, flying].map(|mine| lab.world.contains(mine)), [!shootable; 2]);
    }
}

#[test]
fn a_solid_mine_holds_a_plank_up_until_it_stops_being_solid() {
    let mut lab = Lab::earth();
    lab.floor();
    let mine = lab.throw([0.0, 0.2], [0.0, -10.0], MineState::default().with_team(1).solid());
    let plank = lab.add(
        [0.0, 1.0],
        RigidBody::dynamic().with_team(1).with_locked_rotation(),
        Shape::rect(2.0, 0.2),
    );
    lab.run(120);
    assert_near(lab.position(plank).y, 0.34, 0.01);
    lab.edit::<MineState>(mine).solid = false;
    lab.run(60);
    assert_near(lab.position(plank).y, 0.1, 0.01);
}

#[test]
fn a_released_mine_drops_off_its_wall_and_arms_again_on_the_floor() {
    let mut lab = Lab::earth();
    let floor = lab.floor();
    lab.wall([1.0, 3.0], 0.2, 6.0);
    let mine = lab.throw([0.0, 3.0], [20.0, 0.0], MineState::default());
    lab.run(60);
    lab.edit::<MineState>(mine).release();
    assert_eq!(kinds(&mut lab, 120), [Released, Stuck, Armed]);
    assert_eq!(lab.get::<MineState>(mine).host(), Some(floor));
}

#[test]
fn a_solid_mine_that_is_released_flies_on() {
    let mut lab = Lab::earth();
    lab.wall([0.0, 0.5], 9.0, 1.0);
    let mine = lab.throw([0.0, -0.5], [0.0, 9.0], MineState::default().solid());
    lab.run(9);
    let start = lab.position(mine).y;
    lab.edit::<MineState>(mine).release();
    lab.run(30);
    assert_near(lab.position(mine).y, start - G / 8.0, 0.01);
}

#[test]
fn a_mine_that_was_pressed_through_a_thin_floor_comes_back_when_it_lets_go() {
    let mut lab = Lab::earth();
    lab.add([0.0, 0.0], RigidBody::fixed(), Shape::segment(Vec2::X * -9.0, Vec2::X * 9.0));
    let host = lab.resting([0.0, 2.0], block(1.0, 1.0, 50.0));
    let mine = lab.throw([0.0, 1.2], [0.0, 9.0], MineState::default());
    lab.run(90);
    assert!(lab.position(mine).y < -0.05);
    lab.world.despawn(host).unwrap();
    lab.run(60);
    assert!(lab.position(mine).y > 0.0);
}

#[test]
fn a_ricochet_under_a_mine_is_not_pushed_through_the_wall() {
    let mut lab = Lab::space();
    lab.add([0.0, 0.0], RigidBody::fixed(), Shape::segment(Vec2::Y * -9.0, Vec2::Y * 9.0));
    let mine = lab.throw([0.5, 0.0], [-9.0, 0.0], MineState::default().solid());
    lab.run(9);
    let shot = lab.shoot(lab.position(mine) * 0.3, Projectile::new(Vec2::Y).ricochet(1.0));
    lab.run(9);
    assert!(!lab.world.contains(shot));
}

#[test]
fn a_solid_mine_still_counts_in_its_hosts_reach_after_that_is_reshaped() {
    let mut lab = Lab::space();
    let host = lab.resting([0.0, 0.0], Shape::circle(0.5));
    let mine = lab.throw([1.0, 0.0], [-9.0, 0.0], MineState::default().with_team(1).solid());
    lab.run(10);
    lab.edit::<Collider>(host).shapes_mut().push(Shape::circle(0.1));
    // Each step checks that no part stands out beyond its body's reach.
    lab.run(2);
    assert_eq!(lab.get::<MineState>(mine).host(), Some(host));
}
