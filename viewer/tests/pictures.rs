//! What the renderer's pictures show.

use std::collections::HashSet;
use std::io::Cursor;
use std::time::Duration;

use limpet2d::prelude::*;
use limpet2d_scene::Scene;
use limpet2d_viewer::{Gif, Overlay, Renderer};

fn picture(scene: &Scene, overlay: Option<Overlay>) -> Renderer {
    let mut renderer = Renderer::new(200, 100);
    renderer.look_at(Vec2::ZERO, 10.0);
    overlay.into_iter().for_each(|overlay| renderer.show(overlay, true));
    renderer.draw(&scene.world, &scene.simulation);
    renderer
}

fn ball() -> Scene {
    Scene::from_json(r#"{"bodies": [{"position": [2, 1], "shapes": [{"circle": 1}]}]}"#).unwrap()
}

/// The centres of the pixels that differ from those of an empty world.
fn marks(renderer: &Renderer) -> Vec<Vec2> {
    let empty = picture(&Scene::from_json("{}").unwrap(), None);
    let differs = |&index: &usize| renderer.pixels()[index] != empty.pixels()[index];
    (0..200 * 100)
        .filter(differs)
        .map(|it| vec2((it % 200) as f32, (it / 200) as f32) + 0.5)
        .collect()
}

#[test]
fn a_body_is_drawn_where_it_is_with_y_up() {
    let marks = marks(&picture(&ball(), None));
    assert!(marks.len() as f32 >= std::f32::consts::PI * 400.0);
    assert!(marks.iter().all(|mark| mark.distance(vec2(140.0, 30.0)) < 20.51));
}

#[test]
fn each_phase_of_a_mine_has_its_own_outline_and_its_blast_expands() {
    let mut scene = Scene::new(World::new(), Simulation::default());
    let world = &mut scene.world;
    let hidden = Filter::new(2, 2);
    // The host is thin and the target is far, so that neither covers the mine.
    world.spawn((Transform::at(0.0, -0.32), RigidBody::fixed(), Collider::rect(0.01, 0.02)));
    let target = Collider::from(Shape::circle(0.1).with_filter(hidden));
    world.spawn((Transform::at(0.0, -9.0), RigidBody::kinematic(), target));
    let state = MineState::default().with_trigger_radius(1.0).with_fuse(0.1).with_arm_delay(0.1);
    let mine =
        world.spawn((Transform::default(), Projectile::mine(Vec2::ZERO).with_radius(0.3), state));
    let (mut outlines, mut renderer) = (HashSet::new(), picture(&scene, None));
    for phase in [MinePhase::Flying, MinePhase::Stuck, MinePhase::Armed, MinePhase::Triggered] {
        for _ in 0..30 {
            if scene.world.get::<&MineState>(mine).unwrap().phase() != phase {
                scene.step();
            }
        }
        let mut state = scene.world.get::<&mut MineState>(mine).unwrap();
        assert_eq!(state.phase(), phase);
        state.trigger_radius = if phase == MinePhase::Armed { 20.0 } else { 1.0 };
        drop(state);
        outlines.insert(marks(&picture(&scene, None)).len() / 10);
    }
    assert_eq!(outlines.len(), 4);
    let mut areas = Vec::new();
    for _ in 0..60 {
        scene.step();
        renderer.observe(&scene.simulation);
        renderer.draw(&scene.world, &scene.simulation);
        areas.extend((!scene.world.contains(mine)).then(|| marks(&renderer).len()));
    }
    assert!(areas[0] < areas[4] && areas[4] < areas[8] && areas[40] < 10, "{areas:?}");
}

#[test]
fn each_overlay_adds_something_of_its_own() {
    let mut scene = Scene::from_json(
        r#"{"bodies": [
            {"kind": "static", "position": [0, -2], "shapes": [{"box": [9, 1]}]},
            {"kind": "static", "shapes": [{"box": [1, 1]}]},
            {"position": [-3, -1], "shapes": [{"box": [1, 1]}]},
            {"position": [1, -1], "velocity": [0.5, 0], "shapes": [{"circle": 0.5}]}],
        "mines": [{"position": [0, 0.7], "trigger_radius": 0.6}],
        "ropes": [{"from": {"point": [-2, 0]}, "to": {"point": [2, 0]}, "via": [[0, 2]]}]}"#,
    )
    .unwrap();
    (0..60).for_each(|_| scene.step());
    let overlays =
        [Overlay::Contacts, Overlay::Bounds, Overlay::Radii, Overlay::Pivots, Overlay::Sleep];
    let choices = overlays.map(Some).into_iter().chain([None]);
    let pictures: HashSet<_> = choices.map(|it| picture(&scene, it).pixels().to_vec()).collect();
    assert_eq!(pictures.len(), 6);
}

#[test]
fn a_png_holds_the_pixels_exactly() {
    let renderer = picture(&ball(), None);
    let mut reader = png::Decoder::new(Cursor::new(renderer.png().unwrap())).read_info().unwrap();
    let mut bytes = vec![0; 200 * 100 * 3];
    reader.next_frame(&mut bytes).unwrap();
    let read = bytes.chunks(3).map(|rgb| u32::from_be_bytes([0, rgb[0], rgb[1], rgb[2]]));
    assert!(read.eq(renderer.pixels().iter().copied()));
}

#[test]
fn a_gif_holds_each_frame_with_its_delay() {
    let renderer = picture(&ball(), None);
    let mut gif = Gif::new(&renderer).unwrap();
    for millis in [50, 1] {
        gif.add(&renderer, Duration::from_millis(millis)).unwrap();
    }
    assert!(gif.add(&Renderer::new(9, 9), Duration::ZERO).is_err());
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let decoder = options.read_info(Cursor::new(gif.finish().unwrap())).unwrap();
    let frames: Vec<_> = decoder.into_iter().map(Result::unwrap).collect();
    assert_eq!(frames.iter().map(|frame| frame.delay).collect::<Vec<_>>(), [5, 2]);
    let reds = frames[1].buffer.chunks(4).zip(renderer.pixels());
    let error: u32 = reds.map(|(rgba, pixel)| u32::from(rgba[0]).abs_diff(pixel >> 16)).sum();
    assert!(error < 200 * 100, "{error}");
}

#[test]
fn a_crowd_of_projectiles_is_drawn_alike_on_any_threads_and_where_it_is() {
    let (mut scene, mut random) = (Scene::from_json("{}").unwrap(), fastrand::Rng::with_seed(1));
    for _ in 0..30_000 {
        let at = Transform::at(4.0 * random.f32(), 2.0 * random.f32());
        scene.world.spawn((at, Projectile::new(Vec2::X)));
    }
    let [one, three] = [1, 3].map(|count| {
        scene.simulation.set_threads(Threads::new(count).unwrap());
        picture(&scene, None)
    });
    assert!(one.pixels() == three.pixels());
    // They cover 80 by 40 pixels, nine to each.
    let marks = marks(&one);
    assert!(
        marks.len() > 3190
            && marks
                .iter()
                .all(|at| (100.0..180.0).contains(&at.x) && (10.0..51.0).contains(&at.y))
    );
}
