use limpet2d::RopeEventKind;
use limpet2d::prelude::*;

use super::*;

fn count<Q: limpet2d::hecs::Query>(scene: &Scene) -> usize {
    scene.world.query::<Q>().iter().count()
}

#[test]
fn each_starts_clean_and_the_same_each_time() {
    for built_in in built_in_scenes() {
        let hashes = [(); 2].map(|()| {
            let mut scene = built_in.build().with_threads(Threads::None);
            for _ in 0..5 {
                scene.step();
                let events = scene.simulation.events();
                let crossed = events.ropes().iter().find(|it| it.kind == RopeEventKind::Crossed);
                assert_eq!(crossed, None, "{}", built_in.name());
                assert_eq!(events.faults(), [], "{}", built_in.name());
                assert_eq!(events.broken(), [], "{}", built_in.name());
            }
            scene.simulation.hash(&scene.world)
        });
        assert_eq!(hashes[0], hashes[1], "{}", built_in.name());
    }
}

#[test]
fn the_swarm_loses_none_at_its_first_walls() {
    let mut scene = swarm::build();
    let mut hits = 0;
    for _ in 0..125 {
        scene.step();
        hits += scene.simulation.events().hit_count();
    }
    assert!(hits > 1000, "{hits}");
    assert_eq!(count::<&Projectile>(&scene), 100_000);
}

#[test]
fn the_battle_keeps_going_with_steady_numbers() {
    let mut scene = battle::build().with_threads(Threads::None);
    for period in 0..6 {
        let (mut blasts, mut wraps) = (0, 0);
        for _ in 0..600 {
            scene.step();
            let events = scene.simulation.events();
            blasts += events.explosions().len();
            wraps += events.ropes().iter().filter(|it| it.kind == RopeEventKind::Wrapped).count();
        }
        let mines = count::<&MineState>(&scene);
        let shots = count::<&Projectile>(&scene) - mines;
        assert!((2000..4000).contains(&mines), "{mines} mines in period {period}");
        assert!((2000..5000).contains(&shots), "{shots} shots in period {period}");
        assert!(blasts > 20 && wraps > 0, "{blasts} blasts, {wraps} wraps in period {period}");
    }
    assert_eq!(count::<&RopeAnchors>(&scene), 4);
    for Transform { position, .. } in scene.world.query_mut::<&Transform>() {
        assert!(position.x.abs() < 41.0 && (-1.0..45.0).contains(&position.y), "{position}");
    }
}
