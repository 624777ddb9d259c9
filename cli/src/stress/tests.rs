use limpet2d::hecs::{Query, With, Without};
use limpet2d::prelude::*;

use super::budget::Search;
use super::population::Population;
use super::trial::Setup;
use super::*;

const SETUP: Setup = Setup {
    population: Population { mines: 60, projectiles: 80, ropes: 5, bodies: 20 },
    seed: 3,
    steps: 10,
    warmup: 2,
    threads: 1,
    scene: None,
    hz: 60.0,
    rollback: 0,
};

fn count<Q: Query>(world: &World) -> u32 {
    world.query::<Q>().iter().len() as u32
}

#[test]
fn every_step_starts_with_the_whole_population() {
    let mut arena = Arena::new(&SETUP, &Default::default()).unwrap();
    arena.refill();
    let mut refilled = 0;
    for step in 0..200 {
        if step == 50 {
            arena
                .scene
                .world
                .query_mut::<&mut RopeAnchors>()
                .into_iter()
                .for_each(RopeAnchors::cut);
        }
        arena.scene.simulation.step(&mut arena.scene.world);
        refilled += arena.refill();
        let world = &arena.scene.world;
        let ropes = count::<&RopeAnchors>(world);
        let moving =
            world.query::<&RigidBody>().iter().filter(|body| body.is_awake()).count() as u32;
        let flying = count::<Without<&Projectile, &MineState>>(world);
        let found = [count::<&MineState>(world), flying, ropes, moving - ropes];
        assert_eq!(found, SETUP.population.counts());
    }
    assert!(refilled > 30, "only {refilled} things were used up");
}

/// The failure of a run in which `spoil` is let loose at the end of each step.
fn failure_after(spoil: fn(&mut World)) -> String {
    let mut arena = Arena::new(&SETUP, &Default::default()).unwrap();
    arena.scene.simulation.add_system(Stage::End, "spoil", move |context| spoil(context.world));
    let reports = Vec::from_iter(Runner::default().run(&SETUP, arena).unwrap().into_report());
    assert_eq!(cut_short(&reports, &Interrupt::default()), Some(ExitCode::FAILURE));
    reports[0].failure.clone().unwrap()
}

fn first<Q: Query>(world: &mut World) -> Q::Item<'_> {
    world.query_mut::<Q>().into_iter().next().unwrap()
}

#[test]
fn an_escape_fails_the_run() {
    let failure =
        failure_after(|world| first::<With<&mut Transform, &MineState>>(world).position.x = 99.0);
    assert!(failure.starts_with("in step 1, mine") && failure.contains("escaped"), "{failure}");
    // With no fence, projectiles leave by themselves.
    let failure = failure_after(|world| {
        world.query_mut::<&mut Projectile>().into_iter().for_each(|shot| shot.filter.mask = 0);
    });
    assert!(failure.contains("escaped"), "{failure}");
}

#[test]
fn a_non_finite_number_fails_the_run() {
    let spoilers: [fn(&mut World); 4] = [
        |world| first::<&mut Transform>(world).position.y = f32::NAN,
        |world| first::<&mut Transform>(world).angle = f32::NAN,
        |world| first::<&mut RigidBody>(world).spin = f32::INFINITY,
        |world| first::<&mut Projectile>(world).velocity.x = f32::NAN,
    ];
    for failure in spoilers.map(failure_after) {
        assert!(failure.contains("is not finite"), "{failure}");
    }
}

#[test]
fn an_entity_that_the_engine_sets_aside_fails_the_run() {
    let failure = failure_after(|world| first::<&mut Projectile>(world).radius = -1.0);
    assert!(failure.contains("radius"), "{failure}");
}

/// The total that the search settles on, if `capacity` things fit.
fn settle(mix: Population, capacity: u64) -> u64 {
    let (mut search, mut best, mut guesses) = (Search::new(mix), 0, 0);
    while let Some(guess) = search.next_guess() {
        guess.validate().unwrap();
        let fits = guess.total() <= capacity;
        best = if fits { guess.total() } else { best };
        search.learn(fits);
        guesses += 1;
        assert!(guesses < 40);
    }
    best
}

#[test]
fn the_budget_search_ends_just_under_the_capacity() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let mix =
            Population::from([rng.u32(..900), rng.u32(1..9000), rng.u32(..90), rng.u32(..900)]);
        let capacity = rng.u64(500..400_000);
        let found = settle(mix, capacity);
        assert!(
            found <= capacity && found as f64 > capacity as f64 * 0.96,
            "{found} of {capacity}"
        );
    }
    assert_eq!(settle(Population::DEFAULT, 0), 0);
    assert_eq!(settle([0, 0, 7, 0].into(), u64::MAX), u64::from(Population::LIMIT.ropes));
}

/// Runs 200 steps against a budget of 4 ms until there is a verdict. `ms` takes the run and the step.
fn retried(ms: fn(u64, u64) -> u64) -> (Retries, u64) {
    let (mut retries, mut taken) =
        (Retries::new(Duration::from_millis(4), 200, Noise::default()), 0);
    for run in 0.. {
        if !retries.again() {
            break;
        }
        for step in 0..200 {
            let mut frame = limpet2d_binding::timings::Frame::default();
            frame.add_work("work", Duration::from_millis(ms(run, step)), 0);
            taken += 1;
            if !retries.add(&frame) {
                break;
            }
        }
    }
    (retries, taken)
}

#[test]
fn late_steps_count_only_if_they_are_late_again() {
    let verdict = |ms| {
        let (retries, taken) = retried(ms);
        (retries.fits(), retries.fitted_at_once(), retries.noise.is_high(), taken)
    };
    assert_eq!(verdict(|_, step| if step < 2 { 9 } else { 3 }), (true, true, false, 200));
    assert_eq!(verdict(|run, step| if step % 20 == run { 9 } else { 3 }), (true, false, true, 400));
    assert_eq!(verdict(|_, step| if step % 20 == 0 { 9 } else { 3 }), (false, false, false, 800));
    assert_eq!(verdict(|_, _| 9), (false, false, false, 60));
    assert_eq!(verdict(|run, _| if run == 0 { 9 } else { 3 }), (true, false, true, 230));
}

#[test]
fn a_system_that_keeps_state_outside_the_world_fails_a_rollback() {
    let (setup, mut calls) = (Setup { rollback: 2, ..SETUP }, 0.0);
    let mut arena = Arena::new(&setup, &Default::default()).unwrap();
    arena.scene.simulation.add_system(Stage::End, "drift", move |context| {
        calls += 1.0;
        first::<&mut Projectile>(context.world).velocity.x = calls;
    });
    let report = Runner::default().run(&setup, arena).unwrap().into_report().unwrap();
    assert_eq!(report.failure.unwrap(), "in step 3, a rollback gave another state");
}
