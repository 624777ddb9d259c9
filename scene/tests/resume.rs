//! A saved scene keeps its names and the rest of its script, whichever version saved it.
//!
//! Release 0.1.0 wrote `fixtures/v1-scripted.snapshot` as [`saved`] does. Later code cannot write
//! version 1, so never replace it.

use std::path::{Path, PathBuf};

use limpet2d::MineEventKind;
use limpet2d::hecs::Component;
use limpet2d::prelude::*;
use limpet2d_scene::Scene;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn saved() -> Vec<u8> {
    let mut scene = Scene::load(fixture("scripted.toml")).unwrap();
    (0..30).for_each(|_| scene.step());
    scene.simulation.save(&scene.world).unwrap()
}

fn part<T: Component + Clone>(scene: &Scene, name: &str) -> T {
    T::clone(&scene.world.get::<&T>(scene.entity(name).unwrap()).unwrap())
}

fn check(path: &Path) {
    let mut scene = Scene::resume(path).unwrap();
    assert_eq!((scene.simulation.steps(), scene.planned_steps()), (30, 90));
    let names = "bomb café doomed driven early gone limpet posed pushed rope shot wall weight";
    assert!(scene.named().map(|(name, _)| name).eq(names.split(' ')));
    for (name, entity) in scene.named() {
        assert_eq!(scene.name(entity), Some(name));
        assert_eq!(scene.world.contains(entity), name != "gone");
    }

    let mut mines = Vec::new();
    for step in 31..=90 {
        scene.step();
        let events = scene.simulation.events().mines().iter();
        let scripted = events.filter(|event| event.kind != MineEventKind::Armed);
        mines.extend(scripted.map(|event| (step, event.kind, event.mine)));
        assert!(!scene.world.contains(scene.entity("doomed").unwrap()));
        let posed =
            if step < 45 { Transform::at(15.0, 0.0) } else { Transform::new(vec2(15.0, 5.0), 0.5) };
        let found = part::<Transform>(&scene, "posed");
        assert!(found.position.distance(posed.position) + (found.angle - posed.angle).abs() < 1e-4);
    }
    let [bomb, limpet] = ["bomb", "limpet"].map(|name| scene.entity(name).unwrap());
    assert_eq!(
        mines,
        [(35, MineEventKind::Detonated, bomb), (40, MineEventKind::Released, limpet)]
    );
    for (name, speed, spin, steps) in [
        ("early", 1.0, 0.0, 61),
        ("driven", 2.0, 3.0, 41),
        ("pushed", 2.0, 0.0, 36),
        ("café", 1.0, 3.0, 36),
    ] {
        let (body, y) =
            (part::<RigidBody>(&scene, name), part::<Transform>(&scene, name).position.y);
        assert!(body.velocity.distance(vec2(0.0, speed)) < 1e-3, "{name}: {}", body.velocity);
        assert!((body.spin - spin).abs() < 1e-3, "{name}: {}", body.spin);
        assert!((y - speed * steps as f32 / 60.0).abs() < 1e-3, "{name}: {y}");
    }
    assert_eq!(part::<Projectile>(&scene, "shot").velocity, vec2(3.0, 0.0));
    assert!((part::<RopeAnchors>(&scene, "rope").length.unwrap() - 4.5).abs() < 1e-3);
}

#[test]
fn a_version_1_file_keeps_its_names_and_script() {
    let path = fixture("v1-scripted.snapshot");
    assert!(std::fs::read(&path).unwrap().starts_with(b"LIMPET2D\x01\0\0\0"));
    check(&path);
}

#[test]
fn a_file_of_this_build_keeps_its_names_and_script() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scripted.snapshot");
    std::fs::write(&path, saved()).unwrap();
    check(&path);
}
