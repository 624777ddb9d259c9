//! The cost of one frame: `cargo bench -p limpet2d-viewer`.

use std::f32::consts::TAU;
use std::hint::black_box;

use criterion::Criterion;
use limpet2d::prelude::*;
use limpet2d_scene::{Scene, built_in_scenes};
use limpet2d_viewer::Renderer;

/// 5,000 tilted boxes, circles and capsules and 100,000 projectiles, all in view and all moving.
fn crowd() -> Scene {
    let (mut world, mut random) = (World::new(), fastrand::Rng::with_seed(1));
    let capsule = Shape::capsule(vec2(-0.25, 0.0), vec2(0.25, 0.0), 0.25);
    let colliders = [Collider::rect(0.8, 0.8), Collider::circle(0.45), capsule.into()];
    for index in 0..5000 {
        let at = vec2((index % 100) as f32 * 1.28, (index / 100) as f32 * 1.44);
        let collider = colliders[index % colliders.len()].clone();
        world.spawn((Transform::new(at, random.f32() * TAU), RigidBody::dynamic(), collider));
    }
    for _ in 0..100_000 {
        let at = Transform::at(random.f32() * 127.0, random.f32() * 71.0);
        let shot = Projectile::new(Vec2::from_angle(random.f32() * TAU) * 30.0);
        // Meeting nothing keeps all of them alive through the step that gives them trails.
        world.spawn((at, shot.with_filter(Filter::new(0, 0))));
    }
    Scene::new(world, Simulation::default())
}

fn time_frame(criterion: &mut Criterion, name: &str, mut scene: Scene, steps: u32) {
    let mut renderer = Renderer::new(1280, 720);
    renderer.fit(&scene.world, &scene.simulation);
    for _ in 0..steps {
        scene.step();
        renderer.observe(&scene.simulation);
    }
    criterion.bench_function(name, |bencher| {
        bencher.iter(|| {
            renderer.draw(&scene.world, &scene.simulation);
            black_box(renderer.pixels());
        });
    });
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    for threads in [1, 2] {
        let scene =
            crowd().with_threads(Threads::new(threads).expect("the system can start threads"));
        time_frame(
            &mut criterion,
            &format!("draw 100,000 projectiles and 5,000 bodies/{threads}"),
            scene,
            1,
        );
    }
    time_frame(&mut criterion, "draw the battle", built_in_scenes()[0].build(), 1200);
    criterion.final_summary();
}
