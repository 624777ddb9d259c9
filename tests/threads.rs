//! A step or a batch shares its pool with the user's own work, and never waits for it.
//!
//! The user's jobs here cannot end until the step has, so a stall is a deadlock and no test rests
//! on how long anything takes.

mod common;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Barrier, Mutex};
use std::thread;
use std::time::Duration;

use common::*;
use limpet2d::Queries;
use limpet2d::prelude::*;
use limpet2d::rayon::{self, ThreadPool, ThreadPoolBuilder, prelude::*};

type Pool = Arc<ThreadPool>;

/// Runs `work` on another thread, and fails if a whole minute passes without it calling its argument.
fn watch(what: &str, work: impl FnOnce(&dyn Fn()) + Send + 'static) {
    let (beat, beats) = mpsc::channel();
    let worker = thread::spawn(move || work(&|| _ = beat.send(())));
    loop {
        match beats.recv_timeout(Duration::from_secs(60)) {
            Ok(()) => {}
            Err(RecvTimeoutError::Timeout) => panic!("deadlock on {what}"),
            Err(RecvTimeoutError::Disconnected) => return worker.join().expect(what),
        }
    }
}

fn on_each_pool(work: impl Fn(Pool, &dyn Fn()) + Copy + Send + 'static) {
    for size in 1..=8 {
        let pool = Arc::new(ThreadPoolBuilder::new().num_threads(size).build().unwrap());
        watch(&format!("a pool of {size}"), move |beat| work(pool, beat));
    }
}

/// Large enough for a step to be shared between threads.
fn pile(threads: Threads) -> Lab {
    let mut lab = Lab::new(Settings::default().with_sleep(false));
    lab.sim.set_threads(threads);
    lab.floor();
    for i in 0..1000 {
        lab.resting([(i % 100) as f32, (i / 100) as f32 + 0.5], Shape::circle(0.5));
    }
    lab
}

fn hash_after(steps: usize, threads: Threads) -> u64 {
    let mut lab = pile(threads);
    lab.run(steps);
    lab.hash()
}

type Job = Box<dyn FnOnce() + Send>;

/// In each step, another thread queues a job that wants the world's lock, as an autosave would.
fn step_with_autosaves(
    mut lab: Lab,
    queue: impl Fn(Job) + Send + 'static,
    step: impl Fn(&mut Lab),
    beat: &dyn Fn(),
) {
    const STEPS: usize = 40;
    let ((started, starts), (saved, saves)) = (mpsc::channel(), mpsc::channel());
    lab.sim.add_system(Stage::Start, "announce", move |_| started.send(()).unwrap());
    let lab = Arc::new(Mutex::new(lab));
    let shared = lab.clone();
    thread::spawn(move || {
        for (index, ()) in starts.iter().take(STEPS).enumerate() {
            // This only spreads the jobs over the parts of a step.
            thread::sleep(Duration::from_micros(100 * (index as u64 % 10)));
            let (lab, saved) = (shared.clone(), saved.clone());
            queue(Box::new(move || saved.send(lab.lock().unwrap().sim.steps()).unwrap()));
        }
    });
    for count in 1..=STEPS {
        step(&mut lab.lock().unwrap());
        assert_eq!(saves.recv(), Ok(count as u64));
        beat();
    }
    assert_eq!(lab.lock().unwrap().hash(), hash_after(STEPS, Threads::None));
}

#[test]
fn a_step_does_not_wait_for_a_job_on_its_pool() {
    on_each_pool(|pool, beat| {
        let lab = pile(Threads::Pool(pool.clone()));
        step_with_autosaves(lab, move |job| pool.spawn(job), |lab| lab.run(1), beat);
    });
}

#[test]
fn a_step_does_not_wait_for_a_job_on_the_pool_that_it_is_called_from() {
    on_each_pool(|pool, beat| {
        let inside = pool.clone();
        let step = |lab: &mut Lab| inside.install(|| lab.run(1));
        step_with_autosaves(pile(Threads::Rayon), move |job| pool.spawn(job), step, beat);
    });
}

#[test]
fn a_step_does_not_wait_for_a_job_on_the_global_pool() {
    watch("the global pool", |beat| {
        step_with_autosaves(pile(Threads::default()), rayon::spawn, |lab| lab.run(1), beat);
    });
}

#[test]
fn a_step_does_not_wait_for_a_pool_whose_every_thread_is_busy() {
    on_each_pool(|pool, _| {
        let gate = Arc::new(Barrier::new(pool.current_num_threads() + 1));
        let held = gate.clone();
        pool.spawn_broadcast(move |_| (0..2).for_each(|_| _ = held.wait()));
        gate.wait();
        let hash = hash_after(5, Threads::Pool(pool.clone()));
        gate.wait();
        assert_eq!(hash, hash_after(5, Threads::None));
    });
}

#[test]
fn simulations_can_be_stepped_side_by_side_on_one_pool() {
    on_each_pool(|pool, _| {
        let run = |_| hash_after(5, Threads::Rayon);
        let hashes: Vec<_> = pool.install(|| (0..6).into_par_iter().map(run).collect());
        assert_eq!(hashes, [hash_after(5, Threads::None); 6]);
    });
}

/// How many of the rays at `xs` hit the floor, which ends at x = 100.
fn hits(queries: &Queries, xs: std::ops::Range<usize>) -> usize {
    let ray = |x: f32| queries.ray(vec2(x, 9.0), vec2(x, -1.0), QueryFilter::default());
    xs.filter_map(|x| ray(x as f32 + 0.5)).count()
}

/// `count` is another way to find the `hits` of the 16 rays from `x` on.
fn batches(rounds: usize, count: fn(&Queries, usize) -> usize) {
    on_each_pool(move |pool, beat| {
        let mut lab = Lab::earth();
        lab.sim.set_threads(Threads::Pool(pool.clone()));
        lab.floor();
        let (queries, xs) = (lab.sim.queries(&lab.world), Vec::from_iter(0..300));
        let expected = Vec::from_iter(xs.iter().map(|&x| 100_usize.saturating_sub(x).min(16)));
        let batch = || queries.batch(&xs, |queries, &x| count(queries, x));
        for round in 0..rounds {
            assert_eq!(if round % 2 == 0 { batch() } else { pool.install(batch) }, expected);
            beat();
        }
    });
}

#[test]
fn a_batch_may_use_a_parallel_iterator() {
    batches(60, |queries, x| (x..x + 16).into_par_iter().map(|x| hits(queries, x..x + 1)).sum());
}

#[test]
fn a_batch_may_join() {
    batches(60, |queries, x| {
        let (near, far) = rayon::join(|| hits(queries, x..x + 8), || hits(queries, x + 8..x + 16));
        near + far
    });
}

#[test]
fn a_batch_may_hold_batches() {
    batches(4, |queries, x| {
        let wanted = |&ray: &usize| ray..ray + usize::from(ray < x + 16);
        let xs = Vec::from_iter(x..x + 300);
        queries.batch(&xs, |queries, ray| hits(queries, wanted(ray))).iter().sum()
    });
}

/// One island of some 4,000 contacts, with a hinge in it, and a beam that has more contacts than there are colours.
fn heap(threads: usize) -> Lab {
    let (mut lab, mut rng) = (Lab::earth(), fastrand::Rng::with_seed(1));
    lab.sim.set_threads(Threads::new(threads).unwrap());
    lab.floor();
    let mut places = Vec::from_iter((0..2000).map(|i| (i % 100, i / 100)));
    rng.shuffle(&mut places);
    for (column, row) in places {
        let at = [column as f32 * 0.5 + (row % 2) as f32 * 0.25 - 25.0, row as f32 * 0.44 + 0.25];
        let shape = match rng.u8(..8) {
            0 => Shape::rect(0.45, 0.4),
            1 => Shape::circle(0.25).with_restitution(0.3),
            _ => Shape::circle(0.25),
        };
        lab.resting(at, shape);
    }
    let beam = lab.resting([0.0, 8.9], Shape::rect(48.0, 0.04));
    let flap = lab.resting([24.5, 8.9], Shape::rect(1.0, 0.2));
    lab.world.spawn((Joint::revolute(
        Anchor::on(beam, Vec2::X * 24.0),
        Anchor::on(flap, Vec2::X * -0.5),
    ),));
    lab
}

#[test]
fn a_large_heap_has_the_same_events_and_hash_on_any_threads() {
    let run = |threads| {
        let mut lab = heap(threads);
        let events = Vec::from_iter((0..25).map(|_| describe(lab.step())));
        (lab.hash(), events)
    };
    let alone = run(1);
    for threads in [2, 3, 5] {
        assert!(run(threads) == alone, "{threads} threads");
    }
}
