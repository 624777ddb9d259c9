//! The tutorial's game, played without a window.

#![allow(dead_code, reason = "its `main` opens a window")]

include!("../examples/swing/game.rs");

fn play(scene: &mut Scene, controls: &Controls) {
    Swing.control(scene, controls);
    scene.step();
}

#[test]
fn the_page_holds_this_program() {
    let page = include_str!("../../docs/tutorial.md").split("```rust").skip(1);
    let blocks = page.flat_map(|block| block.split("```").next().unwrap().split_whitespace());
    assert!(blocks.eq(include_str!("../examples/swing/game.rs").split_whitespace()));
}

#[test]
fn a_thrown_mine_sticks_and_scatters_the_crates() {
    let (mut scene, mut controls, mut blasts) = (level(), Controls::default(), 0);
    (controls.cursor, controls.left) = (vec2(5.0, 4.0), true);
    for _ in 0..180 {
        play(&mut scene, &controls);
        controls.left = false;
        blasts += scene.simulation.events().explosions().len();
    }
    let mut bodies = scene.world.query::<(&Transform, &RigidBody)>().without::<&Player>();
    let standing = bodies.iter().filter(|(at, _)| (at.position.x - 7.0).abs() < 0.1).count();
    assert!(blasts == 1 && standing < 3, "{blasts} blasts, {standing} standing");
}

#[test]
fn the_player_swings_over_the_pit() {
    let (mut scene, mut controls) = (level(), Controls::default());
    (controls.cursor, controls.right) = (vec2(0.0, 7.5), true);
    let position = |scene: &Scene| {
        scene.world.query::<&Transform>().with::<&Player>().iter().next().unwrap().position
    };
    for _ in 0..300 {
        controls.right &= position(&scene).x < 3.0;
        play(&mut scene, &controls);
    }
    assert!(position(&scene).x > 3.0 && position(&scene).y > 0.6, "{}", position(&scene));
}
