//! Lends the engine the world's projectiles and mines.

use hecs::{Entity, World};
use limpet2d_core::{Ballistics, Collider, Explosive, MineState, Projectile, RigidBody, Transform};
use smallvec::SmallVec;

use crate::engine::store::{Chunk, Row, Store};
use crate::exec::Entities;

impl Store for World {
    fn lend(&mut self, work: &mut dyn FnMut(&mut [Chunk])) {
        let wanted = self.archetypes().filter(|archetype| {
            !archetype.is_empty() && (archetype.has::<Projectile>() || archetype.has::<MineState>())
        });
        let mut borrows: SmallVec<[_; 8]> = wanted
            .filter_map(|archetype| {
                let flying = (
                    archetype.get::<&mut Projectile>(),
                    archetype.get::<&mut MineState>(),
                    archetype.get::<&Ballistics>(),
                );
                let solid = (archetype.get::<&mut RigidBody>(), archetype.get::<&Collider>());
                Some((
                    Entities::of(self, archetype),
                    archetype.get::<&mut Transform>()?,
                    flying,
                    solid,
                ))
            })
            .collect();
        let mut rows = 0;
        let chunks = borrows.iter_mut().map(
            |(entities, transforms, (projectiles, mines, ballistics), (rigids, colliders))| {
                rows += transforms.len() as u32;
                Chunk {
                    first: rows - transforms.len() as u32,
                    entities: *entities,
                    transforms,
                    projectiles: projectiles.as_deref_mut().unwrap_or_default(),
                    mines: mines.as_deref_mut().unwrap_or_default(),
                    rigids: rigids.as_deref_mut().unwrap_or_default(),
                    colliders: colliders.as_deref().unwrap_or_default(),
                    ballistics: ballistics.as_deref().unwrap_or_default(),
                }
            },
        );
        work(&mut chunks.collect::<SmallVec<[Chunk; 8]>>());
    }

    fn contains(&self, entity: Entity) -> bool {
        World::contains(self, entity)
    }

    fn explosive(&mut self, entity: Entity) -> Option<&Explosive> {
        self.query_one_mut::<&Explosive>(entity).ok()
    }

    fn get(&mut self, entity: Entity) -> Option<Row<'_>> {
        type Components<'a> = (
            &'a mut Transform,
            Option<&'a mut Projectile>,
            Option<&'a mut MineState>,
            Option<&'a mut RigidBody>,
            Option<&'a Collider>,
        );
        let (transform, projectile, mine, rigid, collider) =
            self.query_one_mut::<Components>(entity).ok()?;
        Some(Row { transform, projectile, mine, rigid, collider })
    }
}
