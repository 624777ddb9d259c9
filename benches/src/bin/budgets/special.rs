//! The budgets that each need a scene of their own.

use std::f32::consts::FRAC_PI_4;

use limpet2d::prelude::*;
use limpet2d_benches::{Arena, Plan, Session, Workload};

use crate::record::{Record, heap_bytes, percentile, threads, timed};
use crate::row::Row;
use crate::row::Target::AtMost;

/// The heap with a million ricochets, less that of the same arena with none.
pub fn projectile_bytes(scale: f32) -> Row {
    let count = |full: f32| (full * scale) as usize;
    let bullets = count(1e6);
    let [without, with] = [0, bullets].map(|bullets| {
        let arena = Arena { walls: count(2e4), crates: count(1e4), bullets, ..Arena::default() };
        let (plan, threads) = (arena.plan(1), threads(2));
        let before = heap_bytes();
        let mut session = Session::new(&plan, &threads);
        threads.install(|| (0..8).for_each(|_| session.step()));
        heap_bytes() - before
    });
    Row {
        what: format!("Heap for each of {bullets} projectiles"),
        target: AtMost(200.0),
        measured: (with - without) / bullets as f64,
        unit: " B",
        detail: format!("{:.1} MB against {:.1} MB", with / 1e6, without / 1e6),
    }
}

/// The target allows 5% for noise.
pub fn small_scene() -> Row {
    let plan = Workload::Tumbler.plan(1.0 / 36.0, 1);
    let run = |count| Record::of(&mut Session::new(&plan, &threads(count)), 1, plan.steps);
    let [one, two] = Record::in_turn([1, 2], run).map(|record| record.mean());
    Row::ratio("Cost of 2 threads against none, 100 bodies".into(), AtMost(1.05), two, one)
}

/// A weight swings on a rope that zigzags over and under a row of pegs.
pub fn pivots(scale: f32) -> Row {
    // An odd number, so that the rope passes over the last one.
    let pegs = ((3000.0 * scale) as usize).min(4000) | 1;
    let plan = Plan { gravity: vec2(0.0, -9.81), ..Plan::default() };
    let mut session = Session::new(&plan, &threads(2));
    let zigzag = |peg: usize, height: f32| {
        vec2(peg as f32 - pegs as f32, if peg.is_multiple_of(2) { height } else { -height })
    };
    for peg in 0..pegs {
        let diamond = Transform::new(zigzag(peg, 0.1), FRAC_PI_4);
        session.world.spawn((diamond, RigidBody::fixed(), Collider::rect(0.1, 0.1)));
    }
    let weight = (Transform::at(-0.3, -3.0), RigidBody::dynamic(), Collider::circle(0.3));
    let rope = RopeAnchors::hook(vec2(-1.0 - pegs as f32, 0.0), session.world.spawn(weight));
    let via = (0..pegs).map(|peg| zigzag(peg, 0.4)).chain([vec2(-0.3, 0.4)]);
    let rope = session.world.spawn((rope.via(via),));

    let record = Record::of(&mut session, 1, 300);
    let pivots = session.simulation.rope_path(rope).len().saturating_sub(2);
    assert!(pivots >= pegs, "the rope bends at {pivots} points round {pegs} pegs");
    Row {
        what: format!("Step of a rope with {pivots} static pivots"),
        target: AtMost(1.0),
        measured: record.mean(),
        unit: " ms",
        detail: format!("p99 {:.3} ms", percentile(&record.ms, 99)),
    }
}

pub fn snapshot(scale: f32) -> [Row; 2] {
    const ROUNDS: usize = 50;
    let (crates, bullets) = ((2000.0 * scale) as usize, (10_000.0 * scale) as usize);
    let plan = Arena { crates, bullets, ..Arena::default() }.plan(1);
    let mut session = Session::new(&plan, &threads(2));
    (0..60).for_each(|_| session.step());
    let (mut taking, mut restoring) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        let (ms, snapshot) = timed(|| session.simulation.snapshot(&session.world));
        let snapshot = snapshot.expect("a plan has only the engine's components");
        taking.push(ms);
        session.step();
        restoring.push(timed(|| session.simulation.restore(&mut session.world, &snapshot)).0);
    }
    [("Snapshot", taking), ("Restore", restoring)].map(|(action, ms)| Row {
        what: format!("{action} of {crates} bodies and {bullets} projectiles"),
        target: AtMost(2.0),
        measured: percentile(&ms, 50),
        unit: " ms",
        detail: format!("the median of {ROUNDS}"),
    })
}

/// Takes tiles out of the middle of a level that is one collider. It times the edit with its step.
pub fn edit(scale: f32) -> Row {
    const ROUNDS: usize = 21;
    let tiles = ((50_000.0 * scale) as usize).max(2 * ROUNDS);
    let mut session = Session::new(&Plan::default(), &threads(2));
    let tile = |index: usize| {
        Shape::rect(1.0, 1.0).with_offset(vec2((index % 250) as f32, -((index / 250) as f32)))
    };
    let level = session.world.spawn((
        Transform::default(),
        RigidBody::fixed(),
        Collider::new((0..tiles).map(tile)),
    ));
    session.world.spawn((Transform::at(5.0, 1.0), RigidBody::dynamic(), Collider::rect(1.0, 1.0)));
    (0..60).for_each(|_| session.step());
    let mut remove = || {
        session
            .world
            .query_one_mut::<&mut Collider>(level)
            .expect("it has one")
            .shapes_mut()
            .remove(tiles / 2);
        session.step();
    };
    let ms: Vec<f64> = (0..ROUNDS).map(|_| timed(&mut remove).0).collect();
    Row {
        what: format!("Removing one of {tiles} shapes"),
        target: AtMost(1.0),
        measured: percentile(&ms, 50),
        unit: " ms",
        detail: format!("the median of {ROUNDS}; the first took {:.2} ms", ms[0]),
    }
}

/// Compares the last ten simulated seconds of a minute with the second ten.
pub fn endless(scale: f32) -> [Row; 2] {
    let threads = threads(2);
    let before = heap_bytes();
    let mut session = Session::fountain(scale, &threads);
    let [early, late] = [600, 1800].map(|skipped| {
        let ms = Record::of(&mut session, skipped, 600).median();
        (ms, (heap_bytes() - before) / 1e6)
    });
    let what = |figure: &str| format!("{figure} at 60 s against 20 s of endless emitters");
    let heap = Row {
        detail: format!("{:.2} MB against {:.2} MB", late.1, early.1),
        ..Row::ratio(what("Heap"), AtMost(1.1), late.1, early.1)
    };
    [heap, Row::ratio(what("Step"), AtMost(1.2), late.0, early.0)]
}
