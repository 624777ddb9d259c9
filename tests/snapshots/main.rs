//! After a restore, a run goes on exactly as it did. A bad file changes nothing.

mod battle;
#[path = "../common/mod.rs"]
mod common;
mod components;
mod fixture;
mod registry;
mod saved;

use battle::{Game, Health, Record};
use limpet2d::prelude::*;
use limpet2d::{Mechanic, SimdLevel, SnapshotError};

const STEPS: usize = 150;

/// What `keep` makes of the state before each step, and what that step did.
fn original<T>(keep: impl Fn(&Game) -> T) -> (Vec<T>, Vec<Record>) {
    let mut game = Game::battle(1);
    (0..STEPS).map(|_| (keep(&game), game.step())).unzip()
}

#[track_caller]
fn repeats(game: &mut Game, records: &[Record], steps: usize) {
    let start = game.sim.steps() as usize;
    for (step, record) in records.iter().enumerate().skip(start).take(steps) {
        assert!(game.step() == *record, "restored at step {start}, step {step} differs");
    }
}

#[test]
fn the_battle_has_everything_that_a_restore_could_get_wrong() {
    let asleep = |game: &Game| {
        let mut bodies = game.world.query::<&RigidBody>().with::<&Health>();
        bodies.iter().filter(|body| !body.is_awake()).count()
    };
    let (counts, records) = original(|game| (game.world.len(), asleep(game)));
    assert!(counts.iter().all(|&(entities, _)| entities > 400), "too few to be shared by threads");
    assert!(counts.windows(2).any(|pair| pair[1].1 < pair[0].1), "nothing wakes");
    for kind in [
        "[Hit",
        "[Intercept",
        "Expired",
        "Stuck",
        "Released",
        "Triggered",
        "BlastHit",
        "Wrapped",
        "Unwrapped",
        "Overloaded",
        "began: false",
        "entered: false",
        "Fault",
    ] {
        assert!(records.iter().any(|record| record.events.contains(kind)), "no {kind}");
    }
    assert!(
        records.iter().any(|record| record.events.matches("Detonated").count() > 2),
        "no chain"
    );
}

#[test]
fn a_rollback_from_any_step_repeats_the_run_on_any_number_of_threads() {
    let (snapshots, records) = original(|game| game.sim.snapshot(&game.world).unwrap());
    let mut games = [1, 2, 5].map(Game::empty);
    // Out of order, so that whatever a simulation keeps from its last step is wrong.
    for start in (0..STEPS).map(|index| index * 67 % STEPS) {
        let game = &mut games[start % 3];
        game.sim.restore(&mut game.world, &snapshots[start]);
        assert_eq!([game.sim.steps(), snapshots[start].steps()], [start as u64; 2]);
        repeats(game, &records, if start % 25 == 0 { STEPS } else { 4 });
    }
}

#[test]
fn a_file_from_any_step_repeats_the_run_on_any_number_of_threads() {
    let (files, records) = original(|game| game.sim.save(&game.world).unwrap());
    let mut games = [1, 2, 5].map(Game::empty);
    for start in (0..STEPS).map(|index| index * 67 % STEPS) {
        let game = &mut games[start % 3];
        game.sim.load(&mut game.world, &files[start]).unwrap();
        repeats(game, &records, if start % 25 == 10 { STEPS } else { 4 });
    }
}

#[test]
fn errors_do_not_build_up_over_a_restore_at_every_step() {
    let (_, records) = original(|_| ());
    let mut game = Game::battle(1);
    for step in 0..STEPS {
        if step % 2 == 0 {
            let snapshot = game.sim.snapshot(&game.world).unwrap();
            game.sim.blast(Blast::new(vec2(20.0, 2.0), 30.0, 9.0)).unwrap();
            game.step();
            game.sim.restore(&mut game.world, &snapshot);
        } else {
            let bytes = game.sim.save(&game.world).unwrap();
            game = Game::empty(1);
            game.sim.load(&mut game.world, &bytes).unwrap();
        }
        repeats(&mut game, &records, 1);
    }
}

#[test]
fn settings_and_switches_are_restored_but_the_machines_simd_level_is_kept() {
    let (mut world, settings) = (World::new(), Settings::default().with_hz(100.0));
    let mut sim = Simulation::new(settings).unwrap();
    sim.set_enabled(Mechanic::Projectiles, false);
    let shot = world.spawn((Transform::default(), Projectile::new(Vec2::X)));
    let bytes = sim.save(&world).unwrap();

    let mut other = Simulation::new(Settings::default().with_simd(SimdLevel::Baseline)).unwrap();
    other.load(&mut world, &bytes).unwrap();
    other.step(&mut world);
    assert_eq!(other.settings(), settings.with_simd(SimdLevel::Baseline));
    assert_eq!(*world.get::<&Transform>(shot).unwrap(), Transform::default());
}

#[test]
fn a_component_that_would_be_lost_is_refused() {
    let (mut world, mut sim) = (World::new(), Simulation::default());
    let hero = world.spawn((Health(7),));
    assert_eq!(sim.snapshot(&world).err(), Some(SnapshotError::UnregisteredComponent(hero)));

    sim.register::<Health>();
    let snapshot = sim.snapshot(&world).unwrap();
    world.clear();
    sim.restore(&mut world, &snapshot);
    assert_eq!(*world.get::<&Health>(hero).unwrap(), Health(7));
    assert!(matches!(sim.save(&world), Err(SnapshotError::Unsavable { .. })));

    sim.register_named::<Health>("Health");
    let bytes = sim.save(&world).unwrap();
    let mut other = Simulation::default();
    assert_eq!(
        other.load(&mut world, &bytes),
        Err(SnapshotError::UnknownComponent("Health".into()))
    );
    other.register_named::<[f64; 4]>("Health");
    assert!(matches!(other.load(&mut world, &bytes), Err(SnapshotError::Corrupt(_))));
    assert_eq!(*world.get::<&Health>(hero).unwrap(), Health(7));
}

#[test]
fn a_damaged_file_is_refused_with_the_reason_and_the_run_goes_on() {
    let (world, sim) = fixture::scene();
    let bytes = sim.save(&world).unwrap();
    let (mut game, mut undisturbed) = (Game::battle(1), Game::battle(1));
    assert!(game.step() == undisturbed.step());
    let mut refusal = |bytes: &[u8]| game.sim.load(&mut game.world, bytes).unwrap_err();

    assert_eq!(refusal(b""), SnapshotError::NotASnapshot);
    assert_eq!(refusal(b"[settings]\nhz = 60"), SnapshotError::NotASnapshot);
    for length in 1..bytes.len() {
        let error = refusal(&bytes[..length]);
        assert!(matches!(error, SnapshotError::Truncated { found, .. } if found == length as u64));
    }
    assert!(matches!(refusal(&[&bytes[..], b"\n"].concat()), SnapshotError::Corrupt(_)));
    for index in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[index] ^= 1 << (index % 8);
        let error = refusal(&damaged);
        assert!(index < 20 || matches!(error, SnapshotError::Corrupt(_)), "byte {index}: {error}");
    }
    let mut changed = bytes.clone();
    changed[12..20].fill(0xff);
    assert!(matches!(refusal(&changed), SnapshotError::Truncated { expected: u64::MAX, .. }));
    changed[8..12].copy_from_slice(&900u32.to_le_bytes());
    assert!(matches!(refusal(&changed), SnapshotError::Newer { found: 900, .. }));

    assert!(game.step() == undisturbed.step());
}

#[test]
fn a_stream_is_read_no_further_than_its_header_calls_for() {
    use std::io::{Read, repeat};
    let (mut world, mut sim) = fixture::scene();
    let (bytes, hash) = (sim.save(&world).unwrap(), sim.hash(&world));
    let mut zeros = repeat(0).take(1 << 20);
    assert_eq!(sim.load_from(&mut world, &mut zeros), Err(SnapshotError::NotASnapshot));
    assert_eq!(zeros.limit(), (1 << 20) - 28);

    sim.step(&mut world);
    sim.load_from(&mut world, bytes.chain(repeat(0))).unwrap();
    assert_eq!(sim.hash(&world), hash);
}
