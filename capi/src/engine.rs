//! A simulation with its entities, and how handles are looked up in it.

use std::mem::MaybeUninit;

use limpet2d::hecs::{Component, DynamicBundle};
use limpet2d::prelude::*;
use limpet2d::{Invalid, SimulationView};

use crate::memory::put_if_wanted;
use crate::pool::Workers;
use crate::status::*;
use crate::values::{L2D_NO_ENTITY, L2dEntity, handle};

/// A world's own simulation, or one that is lent to a system in the middle of a step.
pub(crate) enum Simulated {
    Owned(Box<Simulation>),
    Lent(SimulationView<'static>),
}

impl std::ops::Deref for Simulated {
    type Target = Simulation;

    fn deref(&self) -> &Simulation {
        match self {
            Self::Owned(simulation) => simulation,
            Self::Lent(view) => view,
        }
    }
}

impl Simulated {
    pub fn owned(&mut self) -> Outcome<&mut Simulation> {
        match self {
            Self::Owned(simulation) => Ok(simulation),
            Self::Lent(_) => {
                Err(Failure::new(L2D_BUSY, "this cannot be done from inside a system"))
            }
        }
    }

    pub fn carve(&mut self, body: Option<Entity>, shape: &Shape) -> Result<(), Invalid> {
        match self {
            Self::Owned(simulation) => simulation.carve(body, shape),
            Self::Lent(view) => view.carve(body, shape),
        }
    }

    pub fn fill(&mut self, body: Entity, shape: &Shape) -> Result<(), Invalid> {
        match self {
            Self::Owned(simulation) => simulation.fill(body, shape),
            Self::Lent(view) => view.fill(body, shape),
        }
    }

    pub fn blast(&mut self, blast: Blast) -> Result<(), Invalid> {
        match self {
            Self::Owned(simulation) => simulation.blast(blast),
            Self::Lent(view) => view.blast(blast),
        }
    }
}

pub(crate) struct Engine {
    pub simulation: Simulated,
    pub world: World,
    /// After `simulation`, which holds their pool, so that it is dropped later.
    pub workers: Workers,
    /// Those of the systems, which the simulation points to.
    pub names: Vec<String>,
}

impl Engine {
    pub fn new(simulation: Simulated, world: World) -> Self {
        Self { simulation, world, workers: Workers::default(), names: Vec::new() }
    }

    pub fn find(&self, name: &str, handle: L2dEntity) -> Outcome<Entity> {
        if handle == L2D_NO_ENTITY {
            return Err(Failure::null(name));
        }
        Entity::from_bits(handle).filter(|&entity| self.world.contains(entity)).ok_or_else(|| {
            Failure::new(
                L2D_STALE,
                format_args!("`{name}` is {handle:#x}, which is not in the world"),
            )
        })
    }

    /// Finds an entity that has a `T`, and copies that.
    pub fn get<T: Component + Clone>(&self, name: &str, handle: L2dEntity) -> Outcome<(Entity, T)> {
        let entity = self.find(name, handle)?;
        let component = self.world.get::<&T>(entity).map_err(|_| {
            let kind = std::any::type_name::<T>().rsplit("::").next().unwrap_or_default();
            Failure::new(
                L2D_WRONG_KIND,
                format_args!("`{name}` is {handle:#x}, which has no {kind}"),
            )
        })?;
        Ok((entity, T::clone(&component)))
    }

    /// Changes a copy of a component, so that a failure leaves the real one as it was.
    pub fn change<T: Component + Clone>(
        &mut self,
        handle: L2dEntity,
        change: impl FnOnce(&Self, &mut T) -> Outcome,
    ) -> Outcome {
        let (entity, mut copy) = self.get::<T>("entity", handle)?;
        change(self, &mut copy)?;
        if let Ok(component) = self.world.query_one_mut::<&mut T>(entity) {
            *component = copy;
        }
        Ok(())
    }

    /// Points an optional field at an entity with a pose. What it already names may be gone, so
    /// that whatever was read can be written back.
    pub fn refer(&self, name: &str, new: L2dEntity, field: &mut Option<Entity>) -> Outcome {
        if new == L2D_NO_ENTITY {
            *field = None;
        } else if new != handle(*field) {
            *field = Some(self.get::<Transform>(name, new)?.0);
        }
        Ok(())
    }

    pub fn spawn(&mut self, bundle: impl DynamicBundle, out: Option<&mut MaybeUninit<L2dEntity>>) {
        put_if_wanted(out, handle(self.world.spawn(bundle)));
    }
}
