//! The workloads hold what they claim to, and are the same as a scene file and in memory.

use limpet2d::prelude::*;
use limpet2d_benches::{Kind, Session, Workload};
use limpet2d_scene::Scene;

#[test]
fn full_size_workloads_have_their_stated_populations() {
    // Moving bodies, joints, bullets, mines, ropes and steps.
    let stated = [
        [1000, 0, 100_000, 0, 0, 60],
        [2500, 0, 0, 20_000, 0, 300],
        [5000, 0, 0, 0, 5000, 300],
        [5500, 0, 30_000, 10_000, 0, 120],
        [5050, 0, 0, 0, 0, 300],
        [400 * 55, 0, 0, 0, 0, 100],
        [3600, 0, 0, 0, 0, 500],
        [10_000 - 25, 19_800, 0, 0, 0, 200],
        [3000, 0, 0, 0, 0, 300],
        [3000, 0, 0, 0, 0, 300],
        [3000, 0, 0, 0, 0, 300],
        [2000, 1800, 0, 0, 0, 300],
        [216, 17, 0, 0, 0, 1200],
        [5200, 0, 0, 0, 0, 600],
    ];
    for (workload, stated) in Workload::all().iter().zip(stated) {
        let plan = workload.plan(1.0, 1);
        let moving = plan.bodies.iter().filter(|body| body.kind == Kind::Dynamic).count();
        let (bullets, mines) = (plan.bullets.len(), plan.mines.len());
        let found = [moving, plan.hinges.len(), bullets, mines, plan.ropes.len(), plan.steps];
        assert_eq!(found, stated, "{workload:?}");
    }
}

#[test]
fn the_seed_alone_decides_the_layout() {
    let plan = |seed| Workload::Battle.plan(0.01, seed);
    assert_eq!(plan(7), plan(7));
    assert_ne!(plan(7), plan(8));
}

fn sorted_positions(world: &World) -> Vec<[u32; 2]> {
    let bits = |transform: &Transform| transform.position.to_array().map(f32::to_bits);
    let mut positions: Vec<_> = world.query::<&Transform>().iter().map(bits).collect();
    positions.sort_unstable();
    positions
}

#[test]
fn a_scene_file_moves_as_its_plan_does() {
    for workload in Workload::all() {
        let plan = workload.plan(0.005, 3);
        let mut session = Session::new(&plan, &Threads::None);
        let mut scene = Scene::from_json(&plan.scene_file()).unwrap().with_threads(Threads::None);
        let start = sorted_positions(&session.world);
        for _ in 0..60 {
            session.step();
            scene.step();
            assert!(session.simulation.events().faults().is_empty(), "{workload:?}");
        }
        assert_ne!(sorted_positions(&session.world), start, "{workload:?}");
        assert!(sorted_positions(&session.world) == sorted_positions(&scene.world), "{workload:?}");
    }
}
