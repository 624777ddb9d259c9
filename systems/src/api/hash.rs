//! A fingerprint of the simulated state, to compare runs by.

use glam::Vec2;
use hecs::{Entity, World};
use limpet2d_core::internal::Internal;
use limpet2d_core::{Emitter, Joint, MineState, Projectile, RigidBody, RopeAnchors, Transform};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::Simulation;

/// A sum of hashes, so that the order in which entities are stored does not matter.
struct Digest(u64);

impl Digest {
    fn add(
        &mut self,
        entity: Entity,
        kind: u32,
        counts: [u32; 2],
        vector: Vec2,
        scalars: [f32; 2],
    ) {
        // Adding zero turns -0 into 0.
        let [x, y, a, b] =
            [vector.x, vector.y, scalars[0], scalars[1]].map(|value| (value + 0.0).to_bits());
        let bytes = [kind, counts[0], counts[1], x, y, a, b].map(u32::to_le_bytes);
        self.0 =
            self.0.wrapping_add(xxh3_64_with_seed(bytes.as_flattened(), entity.to_bits().get()));
    }
}

impl Simulation {
    /// A hash of every pose, velocity, phase, rope path and force. Runs that agree bit for bit have
    /// the same hash, on any machine and with any number of threads.
    pub fn hash(&self, world: &World) -> u64 {
        let mut digest = Digest(xxh3_64_with_seed(&[], self.steps()));
        for (entity, transform) in &mut world.query::<(Entity, &Transform)>() {
            digest.add(entity, 0, [0; 2], transform.position, [transform.angle, 0.0]);
        }
        for (entity, body) in &mut world.query::<(Entity, &RigidBody)>() {
            digest.add(
                entity,
                1,
                [body.is_awake().into(), 0],
                body.velocity,
                [body.spin, body.mass()],
            );
        }
        let id = |host: Option<Entity>| host.map_or(u32::MAX, Entity::id);
        for (entity, shot) in &mut world.query::<(Entity, &Projectile)>() {
            digest.add(
                entity,
                2,
                [shot.hits(), id(shot.host())],
                shot.velocity,
                [shot.lifetime, 0.0],
            );
        }
        for (entity, mine) in &mut world.query::<(Entity, &MineState)>() {
            digest.add(
                entity,
                3,
                [mine.phase() as u32, id(mine.host())],
                Vec2::ZERO,
                [mine.state().elapsed as f32, 0.0],
            );
        }
        for (entity, joint) in &mut world.query::<(Entity, &Joint)>() {
            digest.add(entity, 4, [0; 2], Vec2::ZERO, [joint.force(), 0.0]);
        }
        for (entity, emitter) in &mut world.query::<(Entity, &Emitter)>() {
            digest.add(
                entity,
                5,
                [emitter.fired() as u32, 0],
                Vec2::ZERO,
                [emitter.state().wait as f32, 0.0],
            );
        }
        for (entity, rope) in &mut world.query::<(Entity, &RopeAnchors)>() {
            for (point, index) in self.rope_path(entity).into_iter().zip(0..) {
                digest.add(
                    entity,
                    6,
                    [index, 0],
                    point,
                    [rope.length.unwrap_or(0.0), rope.tension()],
                );
            }
        }
        digest.0
    }
}
