//! Plays the built-in game with random input.

use limpet2d::prelude::*;
use limpet2d::{Character, RopeEventKind};
use limpet2d_scene::hills::{Fighter, Orders};
use limpet2d_scene::{Scene, built_in_scenes};

fn game() -> Scene {
    built_in_scenes().iter().find(|scene| scene.name() == "hills").unwrap().build()
}

/// The player's orders change every 20 steps.
fn play(scene: &mut Scene, seed: u64) {
    let mut rng = fastrand::Rng::with_seed((seed << 32) | (scene.simulation.steps() / 20));
    let rope = fastrand::Rng::with_seed((seed << 40) | (scene.simulation.steps() / 100)).bool();
    let aim = vec2(60.0 * rng.f32() - 30.0, 30.0 * rng.f32() - 5.0);
    let [run, reel] = [(); 2].map(|()| f32::from(rng.i8(-1..=1)));
    let [jump, rocket, grenade, mine] = [(); 4].map(|()| rng.u8(..8) == 0);
    let player = scene.entity("player").unwrap();
    let fighter = scene.world.query_one_mut::<&mut Fighter>(player).unwrap();
    (fighter.bot, fighter.orders) =
        (false, Orders { aim, run, reel, jump, rocket, grenade, mine, rope });
    scene.step();
}

/// Panics if anything hangs in the air or is inside the ground.
fn inspect(scene: &Scene, when: &str) {
    let (world, queries) = (&scene.world, scene.simulation.stepped_queries());
    for (at, mine, casing) in &mut world.query::<(&Transform, &MineState, &Projectile)>() {
        let nearest = queries.nearest(at.position, casing.radius + 0.01, QueryFilter::default());
        assert!(
            mine.host().is_none() || nearest.is_some(),
            "{when}: a mine floats at {}",
            at.position
        );
    }
    let sea = scene.entity("sea").unwrap();
    for (entity, at, body, collider) in
        &mut world.query::<(Entity, &Transform, &RigidBody, &Collider)>()
    {
        if body.kind == BodyKind::Dynamic {
            let near = queries
                .near(
                    collider,
                    *at,
                    0.02,
                    QueryFilter::default().excluding(entity).honouring_one_way(),
                )
                .unwrap();
            let borne = body.is_awake()
                || !near.is_empty()
                || scene.simulation.inside(sea).any(|wet| wet == entity);
            assert!(
                borne
                    || world.satisfies::<&Character>(entity)
                        && world
                            .query::<&RopeAnchors>()
                            .iter()
                            .any(|rope| rope.to.entity == Some(entity)),
                "{when}: {entity:?} floats"
            );
            let buried = near.iter().find(|hit| {
                hit.distance < -0.05
                    && world.get::<&RigidBody>(hit.entity).unwrap().kind == BodyKind::Static
            });
            assert!(buried.is_none(), "{when}: {entity:?} is in {buried:?}");
        }
    }
}

/// `LIMPET2D_GAMES` asks for more seeds.
#[test]
fn five_minutes_of_play_leave_nothing_amiss_and_roll_back_exactly() {
    for seed in 0..std::env::var("LIMPET2D_GAMES").map_or(1, |games| games.parse().unwrap()) {
        let (mut scene, mut craters, mut splits, mut wraps) = (game(), 0, 0, 0);
        for _ in 0..60 {
            let start = scene.simulation.snapshot(&scene.world).unwrap();
            for step in 1..=300 {
                play(&mut scene, seed);
                let (events, when) = (
                    scene.simulation.events(),
                    format!("seed {seed}, step {}", scene.simulation.steps()),
                );
                assert_eq!(events.faults(), [], "{when}");
                (craters, splits) =
                    (craters + events.carved().len(), splits + events.splits().len());
                wraps += events
                    .ropes()
                    .iter()
                    .filter(|event| event.kind == RopeEventKind::Wrapped)
                    .count();
                if step % 10 == 0 && events.carved().is_empty() {
                    inspect(&scene, &when);
                }
            }
            let hash = scene.simulation.hash(&scene.world);
            scene.simulation.restore(&mut scene.world, &start);
            (0..300).for_each(|_| play(&mut scene, seed));
            assert_eq!(scene.simulation.hash(&scene.world), hash, "seed {seed}");
        }
        assert!(
            craters > 100 && splits > 5 && wraps > 5,
            "{craters} craters, {splits} splits, {wraps} wraps"
        );
    }
}

#[test]
fn a_saved_game_goes_on_by_its_rules() {
    let (mut scene, file) = (game(), tempfile::NamedTempFile::new().unwrap());
    (0..400).for_each(|_| scene.step());
    std::fs::write(&file, scene.simulation.save(&scene.world).unwrap()).unwrap();
    let hashes = [scene, Scene::resume(&file).unwrap()].map(|mut scene| {
        (0..400).for_each(|_| scene.step());
        scene.simulation.hash(&scene.world)
    });
    assert_eq!(hashes[0], hashes[1]);
}
