use limpet2d::Character;
use limpet2d::prelude::*;
use limpet2d_scene::Scene;
use limpet2d_viewer::{Controls, Game, Playground, WindowError};

/// Marks the player, and holds what the controls remember.
#[derive(Clone, Default)]
struct Player {
    /// The step from which it may throw again.
    next_throw: u64,
    /// The hook and its rope, while they are out.
    line: Option<[Entity; 2]>,
}

fn level() -> Scene {
    let (mut world, mut sim) = (World::new(), Simulation::default());
    sim.register::<Player>();
    for (x, y, width) in [(-9.0, -0.5, 12.0), (9.0, -0.5, 12.0), (0.0, 8.0, 30.0)] {
        world.spawn((Transform::at(x, y), RigidBody::fixed(), Collider::rect(width, 1.0)));
    }
    for y in [0.5, 1.5, 2.5] {
        let crate_ = Collider::from(Shape::rect(1.0, 1.0).with_density(10.0));
        world.spawn((Transform::at(7.0, y), RigidBody::dynamic(), crate_));
    }
    let figure = Shape::capsule(vec2(0.0, -0.4), vec2(0.0, 0.4), 0.3).with_density(80.0);
    let body = (Transform::at(-5.0, 0.7), RigidBody::dynamic(), Collider::from(figure));
    let player = world.spawn(body);
    _ = world.insert(player, (Character::default(), Player::default()));
    Scene::new(world, sim)
}

fn throw_mine(world: &mut World, player: Entity, from: Vec2, aim: Vec2) {
    let casing = Projectile::mine(aim * 16.0).with_owner(player);
    let charge = MineState::default().with_owner(player).with_blast(3.0, 120.0);
    world.spawn((Transform::new(from, 0.0), casing, charge));
}

fn fire_hook(world: &mut World, player: Entity, from: Vec2, aim: Vec2) -> [Entity; 2] {
    let hook = Projectile::new(aim * 60.0).stick().with_owner(player);
    let hook = world.spawn((Transform::new(from, 0.0), hook));
    let mut rope = RopeAnchors::new(player, hook).with_max_length(15.0);
    rope.reel = -2.0;
    [hook, world.spawn((rope,))]
}

struct Swing;

impl Game for Swing {
    fn control(&mut self, scene: &mut Scene, controls: &Controls) {
        let (world, step) = (&mut scene.world, scene.simulation.steps());
        let mut players =
            world.query_mut::<(Entity, &Transform, &mut Character, &Player)>().into_iter();
        let Some((player, at, character, state)) = players.next() else { return };
        character.walk = 5.0 * controls.axis('a', 'd');
        if controls.pressed(' ') {
            character.jump(6.0);
        }

        let (from, mut state) = (at.position, state.clone());
        let aim = (controls.cursor - from).normalize_or(Vec2::Y);
        if controls.left && step >= state.next_throw {
            throw_mine(world, player, from, aim);
            state.next_throw = step + 30;
        }
        if !controls.right {
            state.line.take().into_iter().flatten().for_each(|part| _ = world.despawn(part));
        } else if state.line.is_none() {
            state.line = Some(fire_hook(world, player, from, aim));
        }
        _ = world.insert_one(player, state);
    }

    fn help(&self) -> &'static [(&'static str, &'static str)] {
        &[("A D", "walk"), ("Space", "jump"), ("left", "throw"), ("hold right", "swing")]
    }
}

fn main() -> Result<(), WindowError> {
    Playground::new("Swing", level()).with_game(Swing).run(1280, 720)
}
