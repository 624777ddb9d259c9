//! Plays sessions with made-up input.

use super::*;
use crate::play::Key;

const FRAME: Duration = Duration::from_nanos(16_666_667);

/// A floor at y = 0, a ceiling at y = 12, a player at the origin and a box at x = -10.
const ROOM: &str = r#"{"bodies": [
    {"kind": "static", "position": [0, -0.5], "shapes": [{"box": [40, 1]}]},
    {"kind": "static", "position": [0, 12.5], "shapes": [{"box": [40, 1]}]},
    {"name": "player", "position": [0, 0.5], "lock_rotation": true, "shapes": [{"circle": 0.5}]},
    {"name": "box", "position": [-10, 0.5], "shapes": [{"box": [1, 1]}]}
]}"#;

struct Game {
    session: Session,
    input: Input,
}

impl Game {
    fn new(scene: &str) -> Self {
        let scene = Scene::from_json(scene).unwrap().with_threads(Threads::None);
        let mut game =
            Self { session: Session::new("room".into(), scene, None), input: Input::default() };
        game.session.resize((160, 90));
        game.play(1);
        game
    }

    fn play(&mut self, frames: u32) {
        for _ in 0..frames {
            self.session.frame(&self.input, FRAME);
            self.input.presses.clear();
        }
    }

    fn tap(&mut self, key: Key) {
        self.input.presses.push(key);
        self.play(1);
    }

    fn hold(&mut self, key: Key, frames: u32) {
        self.input.held.push(key);
        self.play(frames);
        self.input.held.pop();
    }

    fn aim(&mut self, point: Vec2) {
        self.input.cursor = self.session.renderer.camera.to_screen(point);
    }

    fn scene(&self) -> &Scene {
        &self.session.stage.scene
    }

    fn place(&self, name: &str) -> Vec2 {
        self.scene().world.get::<&Transform>(self.scene().entity(name).unwrap()).unwrap().position
    }

    fn count<T: limpet2d::hecs::Component>(&self) -> usize {
        self.scene().world.query::<&T>().iter().count()
    }

    fn state(&self) -> (u64, u64) {
        let Scene { world, simulation, .. } = self.scene();
        (simulation.steps(), simulation.hash(world))
    }
}

#[test]
fn the_player_runs_stops_and_jumps_only_from_the_ground() {
    let mut game = Game::new(ROOM);
    game.hold(Key::Char('d'), 60);
    game.play(30);
    let stopped = game.place("player");
    assert!((7.0..8.5).contains(&stopped.x), "{stopped}");
    let mut peak = 0.0_f32;
    for _ in 0..70 {
        game.hold(Key::Char(' '), 1);
        peak = peak.max(game.place("player").y - stopped.y);
    }
    assert!((peak - 8.0 * 8.0 / (2.0 * 9.81)).abs() < 0.2, "{peak}");
    assert!((game.place("player").x - stopped.x).abs() < 0.02);
}

#[test]
fn a_shot_pushes_what_it_is_aimed_at() {
    let mut game = Game::new(ROOM);
    game.aim(game.place("box"));
    game.input.left = true;
    game.play(30);
    assert!(game.place("box").x < -10.5, "{}", game.place("box"));
}

#[test]
fn a_mine_lands_at_the_cursor_and_is_set_off() {
    let mut game = Game::new(ROOM);
    let target = vec2(-8.0, 0.18);
    game.aim(target);
    game.hold(Key::Char('q'), 5);
    assert_eq!(game.count::<MineState>(), 0);
    game.play(120);
    let mut mines = game.scene().world.query::<(&Transform, &MineState)>();
    let landed: Vec<Vec2> = mines.iter().map(|(transform, _)| transform.position).collect();
    drop(mines);
    assert!(landed.len() == 1 && landed[0].distance(target) < 0.05, "{landed:?}");
    game.tap(Key::Char('e'));
    game.play(20);
    assert_eq!(game.count::<MineState>(), 0);
    assert!(game.place("box").x < -11.0);
}

#[test]
fn the_hook_lifts_lowers_and_lets_go() {
    let mut game = Game::new(ROOM);
    game.aim(vec2(0.0, 12.0));
    game.input.right = true;
    game.play(20);
    game.hold(Key::Char('w'), 45);
    game.play(150);
    assert!((game.place("player").y - 6.5).abs() < 0.5, "{}", game.place("player"));
    game.hold(Key::Char('s'), 15);
    game.play(90);
    assert!((game.place("player").y - 4.5).abs() < 0.5, "{}", game.place("player"));
    game.input.right = false;
    game.play(90);
    assert!(game.place("player").y < 0.6);
    assert_eq!((game.count::<RopeAnchors>(), game.count::<Projectile>()), (0, 0));
}

#[test]
fn a_dragged_body_follows_the_cursor_until_it_is_dropped() {
    let mut game = Game::new(ROOM);
    game.aim(game.place("box"));
    game.input.left = true;
    game.hold(Key::Shift, 1);
    game.aim(vec2(-5.0, 6.0));
    game.play(90);
    assert!(game.place("box").distance(vec2(-5.0, 6.0)) < 0.1, "{}", game.place("box"));
    assert_eq!(game.count::<Projectile>(), 0);
    game.input.left = false;
    game.play(1);
    assert_eq!(game.count::<Joint>(), 0);
}

#[test]
fn a_player_is_dropped_into_a_scene_once() {
    let mut game = Game::new(&ROOM.replace("player", "ball"));
    assert!(Player::find(game.scene()).is_none());
    for x in [5.0, 9.0] {
        game.aim(vec2(x, 3.0));
        game.tap(Key::Enter);
        game.play(60);
        assert!(Player::find(game.scene()).unwrap().position.distance(vec2(x, 0.85)) < 0.05);
        assert_eq!(game.count::<RigidBody>(), 5);
    }
}

#[test]
fn the_clock_pauses_steps_slows_and_restarts() {
    let mut game = Game::new(ROOM);
    let first = game.state();
    game.tap(Key::Char('m'));
    game.play(40);
    assert_eq!(game.state().0, 11);
    game.tap(Key::Char('p'));
    game.play(10);
    game.tap(Key::Char('n'));
    assert_eq!(game.state().0, 12);
    game.tap(Key::Char('r'));
    game.tap(Key::Char('n'));
    assert_eq!(game.state(), first);
}

#[test]
fn rewinding_goes_through_the_states_that_were_played() {
    let mut game = Game::new(ROOM);
    let mut played = vec![game.state()];
    game.aim(vec2(6.0, 12.0));
    game.input.right = true;
    game.tap(Key::Char('q'));
    for _ in 0..80 {
        played.push(game.state());
        game.hold(Key::Char('w'), 1);
    }
    assert_eq!((game.count::<MineState>(), game.count::<RopeAnchors>()), (1, 1));
    for _ in 0..30 {
        game.hold(Key::Char('z'), 1);
        assert!(played.contains(&game.state()));
    }
    assert!((18..=22).contains(&game.state().0), "{:?}", game.state());
}

#[test]
fn the_users_scene_waits_while_a_built_in_one_plays() {
    let mut game = Game::new(ROOM);
    game.tap(Key::Char('p'));
    let own = game.state();
    game.tap(Key::Char('4'));
    game.tap(Key::Char('3'));
    assert_eq!(game.session.title(), "Limpet2D - range - paused at step 0");
    game.tap(Key::Char('0'));
    assert_eq!(game.state(), own);
}

#[test]
fn the_scene_fits_a_window_of_any_size() {
    let mut game = Game::new(ROOM);
    game.session.load_error = Some("é".repeat(5000));
    for size in [(0, 0), (1, 500), (500, 1), (400, 300), (720, 300), (1500, 900)] {
        game.session.resize(size);
        game.play(1);
        let camera = game.session.renderer.camera;
        for corner in [vec2(-20.0, -1.0), vec2(20.0, 13.0)] {
            assert!(camera.viewport.contains(camera.to_screen(corner)), "{size:?}");
        }
    }
}

#[test]
fn a_game_gets_each_press_once_in_place_of_the_player_and_draws() {
    struct Dropper;
    impl crate::Game for Dropper {
        fn control(&mut self, scene: &mut Scene, controls: &crate::Controls) {
            if controls.pressed('d') {
                scene.world.spawn((
                    Transform::new(controls.cursor, 0.0),
                    MineState::default().with_trigger_radius(0.0),
                ));
            }
        }

        fn draw(&mut self, _: &Scene, pen: &mut crate::Pen) {
            pen.disc(vec2(0.0, 6.0), 2.0, 0x123456);
        }
    }
    let mut game = Game::new(ROOM);
    game.session.stage.game = Some(Box::new(Dropper));
    game.tap(Key::Char('p'));
    game.tap(Key::Char('d'));
    game.tap(Key::Char('p'));
    game.hold(Key::Char('d'), 20);
    assert_eq!((game.count::<MineState>(), game.place("player").x), (1, 0.0));
    assert!(game.session.renderer.pixels().contains(&0x123456));
}

#[test]
fn each_fault_is_shown_and_so_is_what_stops_a_rewind() {
    let mut game = Game::new(ROOM);
    let world = &mut game.session.stage.scene.world;
    world.query_mut::<&mut RigidBody>().into_iter().take(2).for_each(|body| body.spin = f32::NAN);
    world.spawn(("unregistered",));
    game.play(9);
    let warnings = &game.session.stage.warnings;
    assert!(warnings.len() == 3 && warnings[2].starts_with("no rewind"), "{warnings:?}");
    game.session.stage.warnings.clear();
    game.session
        .renderer
        .draw(&game.session.stage.scene.world, &game.session.stage.scene.simulation);
    assert!(
        game.session
            .renderer
            .pixels()
            .iter()
            .any(|&pixel| pixel >> 16 > 0x80 && pixel & 0xffff < 0x4000)
    );
}
