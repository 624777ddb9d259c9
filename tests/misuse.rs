//! Unusual but fair uses of the library.

mod common;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use common::*;
use limpet2d::prelude::*;

/// Hangs under the last of 50 beams after `steps`.
fn stuck(mine: MineState, steps: usize) -> (Lab, Entity) {
    let mut lab = Lab::earth();
    let beams: Vec<_> = (0..50).map(|i| lab.wall([i as f32 * 5.0, 0.5], 2.0, 1.0)).collect();
    let mine = lab.throw([245.0, -0.5], [0.0, 9.0], mine);
    lab.run(steps);
    assert_eq!(lab.get::<MineState>(mine).host(), Some(beams[49]));
    (lab, mine)
}

fn parts(lab: &Lab, mine: Entity) -> (Transform, Projectile, MineState) {
    (lab.get(mine), lab.get(mine), lab.get(mine))
}

/// Enough of them take the step's path for crowds.
fn add_flying_mines(lab: &mut Lab, count: usize) {
    (0..count).for_each(|i| _ = lab.throw([i as f32, 100.0], Vec2::ZERO, MineState::default()));
}

/// Other worlds in which the host's id is unused, or is a stranger's.
fn elsewhere() -> impl Iterator<Item = Lab> {
    [0, 1, 50, 200].into_iter().flat_map(|bodies| {
        [0, 500].map(|mines| {
            let mut lab = Lab::earth();
            for i in 0..bodies {
                let afloat = RigidBody::dynamic().with_gravity_scale(0.0);
                lab.add([i as f32 * 5.0, -100.0], afloat, Shape::rect(2.0, 1.0));
            }
            add_flying_mines(&mut lab, mines);
            lab.run(1);
            lab
        })
    })
}

#[track_caller]
fn assert_flies_on(lab: &mut Lab, copy: Entity) {
    let start = lab.position(copy);
    assert_near(lab.sim.interpolated(&lab.world, copy).unwrap().position, start, 0.01);
    lab.run(30);
    let state = lab.get::<MineState>(copy);
    assert_eq!((state.phase(), state.host()), (MinePhase::Flying, None));
    // Letting go may take it a step.
    assert_near(lab.position(copy), start - Vec2::Y * G / 8.0, G / 2.0 * DT + 0.01);
}

#[test]
fn a_stuck_mine_that_is_cloned_into_another_simulation_flies_on() {
    // It is armed after 60 steps.
    for (mine, steps) in [(MineState::default(), 10), (MineState::default().solid(), 60)] {
        let (home, mine) = stuck(mine, steps);
        for mut lab in elsewhere() {
            let copy = lab.world.spawn(parts(&home, mine));
            assert_flies_on(&mut lab, copy);
        }
    }
}

#[test]
fn without_its_projectile_it_stays_where_it_is_put() {
    let (home, mine) = stuck(MineState::default().solid(), 60);
    let (at, _, state) = parts(&home, mine);
    for mut lab in elsewhere() {
        let copy = lab.world.spawn((at, state.clone()));
        lab.run(60);
        let state = lab.get::<MineState>(copy);
        assert_eq!((state.phase(), state.host()), (MinePhase::Armed, None));
        assert_near(lab.position(copy), at.position, 0.01);
    }
}

#[test]
fn a_stuck_mine_that_is_cloned_onto_a_new_entity_flies_on_and_the_original_stays() {
    for (steps, crowd) in [(10, 0), (60, 0), (60, 500)] {
        let (mut lab, mine) = stuck(MineState::default(), steps);
        add_flying_mines(&mut lab, crowd);
        let (at, _, state) = parts(&lab, mine);
        let copy = lab.world.spawn(parts(&lab, mine));
        assert_flies_on(&mut lab, copy);
        assert_eq!((lab.get(mine), lab.get::<MineState>(mine).host()), (at, state.host()));
    }
}

/// Crates under fire, with mines that go off and ropes that snap, all over within a second.
fn skirmish() -> Lab {
    let mut lab = Lab::earth();
    lab.floor();
    for i in 0..30 {
        let (x, height) = (i as f32 * 1.5, 3.0 + i as f32 * 0.3);
        let body = lab.resting([x, 0.6], block(1.0, 1.0, 1.0));
        lab.shoot([x, height], Projectile::new(vec2(0.0, -30.0)));
        lab.throw([x + 0.3, height], [0.0, -30.0], MineState::default().with_arm_delay(0.05));
        lab.world.spawn((RopeAnchors::hook(vec2(x, 1.15), body).with_break_force(3.0),));
    }
    lab
}

#[test]
fn a_caught_panic_in_a_system_repeats_no_event_and_changes_no_result() {
    for stage in [Stage::End, Stage::BeforeCleanup] {
        let (mut calm, mut troubled) = (skirmish(), skirmish());
        // Unlike `panic!`, this prints nothing.
        troubled.sim.add_system(stage, "faulty", |_| resume_unwind(Box::new(())));
        let mut totals = [0; 3];
        for step in 0..60 {
            assert!(catch_unwind(AssertUnwindSafe(|| troubled.run(1))).is_err());
            let events = calm.step();
            let counts = [events.spent().len(), events.explosions().len(), events.broken().len()];
            totals = [0, 1, 2].map(|kind| totals[kind] + counts[kind]);
            assert_eq!(describe(troubled.sim.events()), describe(events), "{stage:?}, step {step}");
        }
        assert!(totals.iter().all(|&total| total >= 20), "too quiet: {totals:?}");
        let [troubled, calm] = [troubled, calm].map(|lab| (lab.world.len(), lab.hash()));
        assert_eq!(troubled, calm, "{stage:?}");
    }
}

#[test]
fn asking_for_hits_before_there_are_any_hides_none() {
    let mut lab = Lab::space();
    lab.sim.add_system(Stage::Start, "log", |step| assert_eq!(step.events.hits().count(), 0));
    lab.wall([1.0, 0.0], 1.0, 1.0);
    lab.shoot([0.0, 0.0], Projectile::new(vec2(60.0, 0.0)));
    assert_eq!(lab.hits(1).len(), 1);
}

#[test]
fn forces_on_a_stuck_mine_do_not_wait_for_its_release() {
    let mut lab = Lab::space();
    lab.floor();
    let falling = RigidBody::dynamic().with_velocity(vec2(0.0, -6.0));
    let mine = lab.world.spawn((
        Transform::at(0.0, 0.5),
        falling,
        Collider::circle(0.2),
        MineState::default(),
    ));
    lab.run(10);
    for _ in 0..100 {
        lab.edit::<RigidBody>(mine).apply_force(Vec2::Y);
        lab.run(1);
    }
    lab.edit::<MineState>(mine).release();
    lab.run(2);
    assert_eq!((lab.get::<MineState>(mine).host(), lab.velocity(mine)), (None, Vec2::ZERO));
}
