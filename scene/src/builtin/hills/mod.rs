//! A small game, written on the public API alone. Its own types change without notice.
//!
//! All of its state is in the world, and all of its rules are systems, so it can be rolled back and saved.

mod bots;
mod level;
mod rules;
mod weapons;

use limpet2d::prelude::*;
use serde::{Deserialize, Serialize};
pub use weapons::rocket;

use crate::Scene;
use crate::scene::{DEFAULT_STEPS, SceneInfo};

/// A fighter's health when it is spawned.
pub const FULL_HEALTH: f32 = 100.0;

/// What a fighter is asked to do in a step.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Orders {
    /// A point of the world.
    pub aim: Vec2,
    /// From -1 for left to 1 for right.
    pub run: f32,
    /// From -1 for in to 1 for out. On a plank, 1 drops through.
    pub reel: f32,
    /// Jumps, or swims up.
    pub jump: bool,
    /// Fires a rocket.
    pub rocket: bool,
    /// Throws a grenade.
    pub grenade: bool,
    /// Throws a sticky mine.
    pub mine: bool,
    /// Fires the ninja rope, and hangs on for as long as this is set.
    pub rope: bool,
}

/// A character that fights.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Fighter {
    /// What it does in the next step.
    pub orders: Orders,
    /// A bot gives it its orders.
    pub bot: bool,
    /// At 0 it starts again, from the sky.
    pub health: f32,
    /// How many others it has finished, less the times that it has finished itself.
    pub score: i32,
    /// Seconds until it can fire again.
    reload: f32,
    /// The projectile that carries its rope.
    hook: Option<Entity>,
    /// Whether it was asked for the rope in the last step.
    roping: bool,
}

/// Says which fighter a rocket, grenade or mine came from.
#[derive(Clone, Serialize, Deserialize)]
struct Thrower(Entity);

/// On the sensor that is the sky: the acceleration of the wind, in m/s² to the right.
#[derive(Clone, Serialize, Deserialize)]
pub struct Wind(pub f32);

pub(super) fn build() -> Scene {
    let (mut world, mut simulation) = (World::new(), Simulation::default());
    let mut info = SceneInfo { steps: 3 * DEFAULT_STEPS, ..SceneInfo::default() };
    level::build(&mut world).into_iter().for_each(|(name, entity)| info.name(name, entity));
    register(&mut simulation);
    add_systems(&mut simulation);
    Scene::assemble(world, simulation, info)
}

pub(crate) fn register(simulation: &mut Simulation) {
    simulation.register_named::<Fighter>("limpet2d.hills.Fighter");
    simulation.register_named::<Thrower>("limpet2d.hills.Thrower");
    simulation.register_named::<Wind>("limpet2d.hills.Wind");
    simulation.include_in_hash::<Fighter>("limpet2d.hills.Fighter");
}

/// Gives a scene that was loaded from a file the game's rules, if it is the game.
pub(crate) fn resume(scene: &mut Scene) {
    if scene.world.query_mut::<&Fighter>().into_iter().next().is_some() {
        add_systems(&mut scene.simulation);
    }
}

fn add_systems(simulation: &mut Simulation) {
    simulation.add_system(Stage::Start, "game", rules::blow);
    simulation.add_system(Stage::Start, "game", bots::think);
    simulation.add_system(Stage::Start, "game", rules::obey);
    simulation.add_system(Stage::BeforeCleanup, "game", rules::wound);
}

/// Each fighter with its position, in the order of their entities.
fn fighters(world: &mut World) -> Vec<(Entity, Vec2)> {
    let all = world.query_mut::<(Entity, &Transform)>().with::<&Fighter>().into_iter();
    let mut fighters = Vec::from_iter(all.map(|(entity, at)| (entity, at.position)));
    fighters.sort_unstable_by_key(|fighter| fighter.0);
    fighters
}

/// Chance that depends only on its arguments, so that a rollback repeats it.
fn chance(step: u64, entity: Entity) -> fastrand::Rng {
    fastrand::Rng::with_seed(step.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ u64::from(entity.id()))
}
