//! A body that runs, jumps, shoots, throws mines and swings on a hook.
//!
//! Figures are in metres and seconds. All of its state is in the world, so it survives a rewind.

use limpet2d::prelude::*;
use limpet2d::{Character, Crater};
use limpet2d_scene::Scene;

const RUN_SPEED: f32 = 8.0;
const JUMP_SPEED: f32 = 8.0;

const SHOTS_PER_SECOND: f32 = 12.0;
const SHOT_SPEED: f32 = 120.0;
const MAX_THROW_SPEED: f32 = 30.0;
const HOOK_SPEED: f32 = 110.0;
const HOOK_RANGE: f32 = 50.0;
const REEL_SPEED: f32 = 8.0;

/// Marks a player that the scene did not have.
#[derive(Clone)]
struct Dropped;

/// Marks the rope of the player's hook, which is its `from` end.
#[derive(Clone)]
struct Line;

/// Marks a mine that the player threw.
#[derive(Clone)]
struct Thrown;

/// What the user asks of the player in a step.
#[derive(Clone, Copy, Default)]
pub struct Orders {
    /// A point of the world.
    pub aim: Vec2,
    /// From -1 for left to 1 for right.
    pub run: f32,
    /// From -1 for in to 1 for out.
    pub reel: f32,
    pub jump: bool,
    pub shoot: bool,
    pub throw: bool,
    pub detonate: bool,
    pub fire_hook: bool,
    pub hold_hook: bool,
}

/// Includes the player's components in snapshots.
pub fn register(simulation: &mut Simulation) {
    simulation.register::<Dropped>();
    simulation.register::<Line>();
    simulation.register::<Thrown>();
}

/// The player, as of now.
#[derive(Clone, Copy)]
pub struct Player {
    pub entity: Entity,
    pub position: Vec2,
    team: u32,
    /// Length units to a metre.
    metre: f32,
}

impl Player {
    /// The dynamic body named `player`, or the one that was dropped in.
    pub fn find(scene: &Scene) -> Option<Self> {
        let dropped = scene.world.query::<(Entity, &Dropped)>().iter().next().map(|(it, _)| it);
        scene.entity("player").into_iter().chain(dropped).find_map(|entity| {
            let found = scene.world.entity(entity).ok()?;
            let body = found.get::<&RigidBody>().filter(|body| body.kind == BodyKind::Dynamic)?;
            let position = found.get::<&Transform>()?.position;
            let metre = scene.simulation.settings().length_unit;
            Some(Self { entity, position, team: body.team, metre })
        })
    }

    /// Puts the player at `point`, making one if there is none.
    pub fn drop_at(scene: &mut Scene, point: Vec2) {
        if let Some(player) = Self::find(scene) {
            stow_hook(&mut scene.world);
            type Motion<'a> = (&'a mut Transform, &'a mut RigidBody);
            if let Ok((transform, body)) = scene.world.query_one_mut::<Motion>(player.entity) {
                (transform.position, body.velocity) = (point, Vec2::ZERO);
            }
            return;
        }
        let metre = scene.simulation.settings().length_unit;
        let cap = vec2(0.0, 0.45 * metre);
        let shape = Shape::capsule(-cap, cap, 0.4 * metre).with_density(4.0 / (metre * metre));
        let collider = Collider::from(shape.with_friction(0.1));
        let body = RigidBody::dynamic().with_locked_rotation();
        scene.world.spawn((Transform::new(point, 0.0), body, collider, Dropped));
    }

    /// Carries out one step's orders, and returns whether it fired a shot.
    pub fn obey(self, scene: &mut Scene, orders: &Orders, last_shot: Option<f64>) -> bool {
        self.work_hook(&mut scene.world, orders);
        self.travel(&mut scene.world, orders);
        if orders.detonate {
            let mines = scene.world.query_mut::<(&mut MineState, &Thrown)>();
            mines.into_iter().for_each(|(mine, _)| mine.detonate());
        }
        if orders.throw {
            let mine = MineState::default()
                .with_team(self.team)
                .with_trigger_radius(1.2 * self.metre)
                .with_fuse(0.25)
                .with_blast(3.5 * self.metre, 14.0 * self.metre);
            let casing = self.casing(orders.aim, scene.simulation.settings().gravity);
            scene.world.spawn((
                self.muzzle(),
                casing,
                mine.chained(),
                Crater::new(1.5 * self.metre),
                Thrown,
            ));
        }
        let waited = last_shot.map_or(f64::INFINITY, |time| scene.simulation.time() - time);
        let fires = orders.shoot && !(0.0..f64::from(SHOTS_PER_SECOND.recip())).contains(&waited);
        if fires {
            let shot = self.missile(orders.aim, SHOT_SPEED, 0.06).with_lifetime(3.0);
            scene.world.spawn((self.muzzle(), shot.with_mass(0.02)));
        }
        fires
    }

    fn muzzle(self) -> Transform {
        Transform::new(self.position, 0.0)
    }

    /// A projectile that flies straight at `aim`.
    fn missile(self, aim: Vec2, speed: f32, radius: f32) -> Projectile {
        Projectile::new((aim - self.position).normalize_or(Vec2::X) * speed * self.metre)
            .with_radius(radius * self.metre)
            .with_gravity_scale(0.0)
            .with_owner(self.entity)
    }

    /// A mine's casing, on the gentlest throw that passes through `aim` if the arm can reach.
    pub fn casing(self, aim: Vec2, gravity: Vec2) -> Projectile {
        let reach = aim - self.position;
        let pull = gravity.length().max(f32::MIN_POSITIVE);
        let seconds = (2.0 * reach.length() / pull).sqrt().clamp(0.05, 2.0);
        let velocity = reach / seconds - gravity * (0.5 * seconds);
        Projectile::mine(velocity.clamp_length_max(MAX_THROW_SPEED * self.metre))
            .with_radius(0.18 * self.metre)
            .with_owner(self.entity)
    }

    fn work_hook(self, world: &mut World, orders: &Orders) {
        if orders.fire_hook {
            stow_hook(world);
            let hook = self.missile(orders.aim, HOOK_SPEED, 0.12).stick();
            let hook = world.spawn((self.muzzle(), hook));
            let rope = RopeAnchors::new(hook, self.entity).with_max_length(HOOK_RANGE * self.metre);
            world.spawn((rope, Line));
        }
        let Some((line, hook)) = find_line(world) else { return };
        let state = world.query_one_mut::<(&Transform, &Projectile)>(hook).ok();
        let holds = state.is_some_and(|(_, hook)| hook.host().is_some());
        let in_range = state.is_some_and(|(hook, _)| {
            hook.position.distance(self.position) < 0.9 * HOOK_RANGE * self.metre
        });
        if !(orders.hold_hook && (holds || in_range)) {
            return stow_hook(world);
        }
        if let Ok(rope) = world.query_one_mut::<&mut RopeAnchors>(line) {
            rope.reel = if holds { orders.reel * REEL_SPEED * self.metre } else { 0.0 };
        }
    }

    /// Makes it a character, if the scene has not.
    fn travel(self, world: &mut World, orders: &Orders) {
        if !world.satisfies::<&Character>(self.entity) {
            let mut character = Character::default();
            [
                &mut character.step_height,
                &mut character.acceleration,
                &mut character.air_acceleration,
            ]
            .into_iter()
            .for_each(|value| *value *= self.metre);
            _ = world.insert_one(self.entity, character);
        }
        let Ok(character) = world.query_one_mut::<&mut Character>(self.entity) else { return };
        character.walk = orders.run * RUN_SPEED * self.metre;
        if orders.jump {
            character.jump(JUMP_SPEED * self.metre);
        } else if orders.reel > 0.0 {
            character.drop_through();
        }
    }
}

/// The rope and the hook.
fn find_line(world: &mut World) -> Option<(Entity, Entity)> {
    let (line, rope, _) = world.query_mut::<(Entity, &RopeAnchors, &Line)>().into_iter().next()?;
    Some((line, rope.from.entity?))
}

fn stow_hook(world: &mut World) {
    if let Some((line, hook)) = find_line(world) {
        _ = world.despawn(line);
        _ = world.despawn(hook);
    }
}
