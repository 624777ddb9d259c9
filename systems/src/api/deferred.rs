//! Changes to the world that wait for the end of a parallel loop.

use hecs::{Bundle, DynamicBundle, Entity, World};

pub type Command = Box<dyn FnOnce(&mut World) + Send>;

/// Holds what one turn of [`par_for_each`](crate::SimulationView::par_for_each) does to the world, until the
/// loop has ended. A change to an entity that has gone by then does nothing.
pub struct Deferred<'a> {
    pub(super) world: &'a World,
    /// The entity whose turn it is.
    pub(super) source: Entity,
    pub(super) commands: &'a mut Vec<(Entity, Command)>,
}

impl<'a> Deferred<'a> {
    /// For reading other entities. hecs panics at a component that the loop borrows mutably in their archetype.
    pub fn world(&self) -> &'a World {
        self.world
    }

    /// Spawns an entity.
    pub fn spawn(&mut self, components: impl DynamicBundle + Send + 'static) {
        self.run(|world| _ = world.spawn(components));
    }

    /// Despawns an entity.
    pub fn despawn(&mut self, entity: Entity) {
        self.run(move |world| _ = world.despawn(entity));
    }

    /// Adds components to an entity, or replaces them.
    pub fn insert(&mut self, entity: Entity, components: impl DynamicBundle + Send + 'static) {
        self.run(move |world| _ = world.insert(entity, components));
    }

    /// Takes a tuple of components from an entity.
    pub fn remove<T: Bundle + 'static>(&mut self, entity: Entity) {
        self.run(move |world| _ = world.remove::<T>(entity));
    }

    /// Does anything else.
    pub fn run(&mut self, command: impl FnOnce(&mut World) + Send + 'static) {
        self.commands.push((self.source, Box::new(command)));
    }
}
