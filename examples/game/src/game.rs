//! The level and the rules. Nothing here knows of the renderer.

use std::time::Duration;

use limpet2d::Character;
use limpet2d::prelude::*;

/// The arena's width and height, about the origin, in metres.
pub const ARENA: Vec2 = vec2(32.0, 20.0);
const PLAYER_RADIUS: f32 = 0.45;
const TEAM: u32 = 1;

/// What the player asks for in one frame.
pub struct Controls {
    pub aim: Vec2,
    pub run: f32,
    pub reel: f32,
    pub jump: bool,
    pub shoot: bool,
    pub mine: bool,
    pub hook: bool,
    pub let_go: bool,
}

/// Marks a body that must be destroyed.
pub struct Target;

/// A blast that is still being shown. `life` falls from 1 to 0.
pub struct Flash {
    pub blast: Blast,
    pub life: f32,
}

pub struct Game {
    pub world: World,
    pub sim: Simulation,
    pub player: Entity,
    pub flashes: Vec<Flash>,
    /// How long the level has taken.
    pub seconds: f64,
    /// A projectile that also carries its rope.
    hook: Option<Entity>,
}

fn build_level(world: &mut World) {
    let walls = [
        (0.0, -10.0, 33.0, 1.0),
        (0.0, 10.0, 33.0, 1.0),
        (-16.0, 0.0, 1.0, 20.0),
        (16.0, 0.0, 1.0, 20.0),
        (-12.0, 3.0, 7.0, 0.5),
        (12.0, 1.0, 7.0, 0.5),
        (-2.0, 3.0, 1.2, 1.2),
        (9.0, -7.5, 0.5, 4.0),
    ];
    for (x, y, width, height) in walls {
        world.spawn((Transform::at(x, y), RigidBody::fixed(), Collider::rect(width, height)));
    }
    for (x, y) in [2.0, 3.1].into_iter().flat_map(|x| [-9.0, -8.0, -7.0].map(|y| (x, y))) {
        world.spawn((Transform::at(x, y), RigidBody::dynamic(), Collider::rect(1.0, 1.0)));
    }
    let targets =
        [(4.0, 4.0), (2.0, -6.0), (12.0, -9.0), (14.0, 1.75), (-14.0, 3.75)].map(|(x, y)| {
            world.spawn((
                Transform::at(x, y),
                RigidBody::dynamic(),
                Collider::rect(0.9, 0.9),
                Target,
            ))
        });
    world.spawn((RopeAnchors::hook(vec2(6.0, 9.4), targets[0]),));
}

impl Game {
    pub fn new() -> Self {
        let mut world = World::new();
        build_level(&mut world);
        let shape = Shape::circle(PLAYER_RADIUS).with_density(3.0);
        let body = RigidBody::dynamic().with_team(TEAM);
        let player = world.spawn((
            Transform::at(-10.0, -9.0),
            body,
            Collider::from(shape),
            Character::default(),
        ));
        Self {
            world,
            sim: Simulation::default(),
            player,
            flashes: Vec::new(),
            seconds: 0.0,
            hook: None,
        }
    }

    pub fn targets_left(&self) -> usize {
        self.world.query::<&Target>().iter().len()
    }

    pub fn play(&mut self, controls: &Controls, elapsed: Duration) {
        let Ok(at) = self.world.get::<&Transform>(self.player).map(|at| *at) else { return };
        self.steer(controls);
        self.use_weapons(controls, at);
        self.sim.advance(&mut self.world, elapsed);
        self.score(elapsed.as_secs_f32());
    }

    fn steer(&mut self, controls: &Controls) {
        if let Ok(character) = self.world.query_one_mut::<&mut Character>(self.player) {
            character.walk = 7.0 * controls.run;
            if controls.jump {
                character.jump(7.5);
            }
        }
    }

    fn use_weapons(&mut self, controls: &Controls, at: Transform) {
        let (player, aim) = (self.player, (controls.aim - at.position).normalize_or(Vec2::X));
        if controls.shoot {
            let bullet = Projectile::new(aim * 90.0).ricochet(0.8).with_max_hits(2);
            self.world.spawn((at, bullet.with_owner(player)));
        }
        if controls.mine {
            let mine =
                MineState::default().with_team(TEAM).with_blast(3.5, 12.0).shootable().chained();
            self.world.spawn((at, Projectile::mine(aim * 15.0).with_owner(player), mine));
        }
        if controls.hook {
            let head = Projectile::new(aim * 60.0).stick().with_owner(player);
            let hook = self.world.spawn((at, head));
            _ = self.world.insert_one(hook, RopeAnchors::new(hook, player).with_max_length(25.0));
            if let Some(old) = self.hook.replace(hook) {
                _ = self.world.despawn(old);
            }
        }
        if let Some(hook) = self.hook.take_if(|_| controls.let_go) {
            _ = self.world.despawn(hook);
        }
        if let Some(mut rope) =
            self.hook.and_then(|hook| self.world.get::<&mut RopeAnchors>(hook).ok())
        {
            rope.reel = 6.0 * controls.reel;
        }
    }

    fn score(&mut self, seconds: f32) {
        if self.targets_left() > 0 {
            self.seconds = self.sim.time();
        }
        self.flashes.retain_mut(|flash| {
            flash.life -= 3.0 * seconds;
            flash.life > 0.0
        });
        let events = self.sim.events();
        self.flashes.extend(
            events.explosions().iter().map(|source| Flash { blast: source.blast, life: 1.0 }),
        );
        // Hooks and mines stick, and so are still there. Only bullets hurt by hitting.
        let sticks = |shot| {
            self.world.get::<&Projectile>(shot).is_ok_and(|shot| shot.on_hit == OnHit::Stick)
        };
        let shot = events.hits().filter(|hit| !sticks(hit.projectile)).map(|hit| hit.body);
        let blasted = events.blast_hits().iter().map(|hit| hit.body);
        let destroyed: Vec<_> =
            shot.chain(blasted).filter(|&body| self.world.satisfies::<&Target>(body)).collect();
        destroyed.into_iter().for_each(|target| _ = self.world.despawn(target));
    }
}
