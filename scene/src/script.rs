//! What a scene does at given steps.

use limpet2d::Character;
use limpet2d::prelude::*;
use serde::{Deserialize, Serialize};

/// Saved files hold these by their order, so new ones go at the end.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Action {
    Despawn,
    Detonate,
    Release,
    Position(Vec2),
    Angle(f32),
    Velocity(Vec2),
    Spin(f32),
    Reel(f32),
    Impulse { value: Vec2, point: Option<Vec2> },
    Carve(Box<Shape>),
    Fill(Box<Shape>),
    Walk(f32),
    Jump(f32),
    Drop,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cue {
    /// It runs before this step. The first is 1.
    pub step: u64,
    pub entity: Entity,
    pub action: Action,
}

impl Cue {
    /// Does nothing if the entity has already gone.
    pub fn run(&self, world: &mut World, simulation: &mut Simulation) {
        fn edit<T: limpet2d::hecs::Component>(
            world: &mut World,
            entity: Entity,
            change: impl FnOnce(&mut T),
        ) {
            _ = world.query_one_mut::<&mut T>(entity).map(change);
        }
        let entity = self.entity;
        match self.action {
            // Their shapes were checked as the scene was loaded.
            Action::Carve(ref shape) => _ = simulation.carve(entity, shape),
            Action::Fill(ref shape) => _ = simulation.fill(entity, shape),
            Action::Walk(walk) => {
                edit(world, entity, |character: &mut Character| character.walk = walk)
            }
            Action::Jump(speed) => {
                edit(world, entity, |character: &mut Character| character.jump(speed))
            }
            Action::Drop => edit(world, entity, Character::drop_through),
            Action::Despawn => _ = world.despawn(entity),
            Action::Detonate => edit(world, entity, MineState::detonate),
            Action::Release => edit(world, entity, MineState::release),
            Action::Position(position) => {
                edit(world, entity, |transform: &mut Transform| transform.position = position)
            }
            Action::Angle(angle) => {
                edit(world, entity, |transform: &mut Transform| transform.angle = angle)
            }
            Action::Velocity(velocity) => {
                edit(world, entity, |body: &mut RigidBody| body.velocity = velocity);
                edit(world, entity, |projectile: &mut Projectile| projectile.velocity = velocity);
            }
            Action::Spin(spin) => edit(world, entity, |body: &mut RigidBody| body.spin = spin),
            Action::Reel(reel) => edit(world, entity, |rope: &mut RopeAnchors| rope.reel = reel),
            Action::Impulse { value, point } => {
                edit(world, entity, |body: &mut RigidBody| match point {
                    Some(point) => body.apply_impulse_at(value, point),
                    None => body.apply_impulse(value),
                });
                edit(world, entity, |shot: &mut Projectile| {
                    if shot.mass > 0.0 {
                        shot.velocity += value / shot.mass;
                    }
                });
            }
        }
    }
}
