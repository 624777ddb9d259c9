//! For Limpet2D's own tests and benchmarks. `limpet2d` does not re-export it, and it changes without notice.

use hecs::World;

use super::simulation::Simulation;
pub use crate::exec::task_times;
use crate::format::{SnapshotError, file};

/// Panics unless each of the engine's structures is as it should be between steps.
pub fn validate(simulation: &Simulation) {
    simulation.state.validate();
}

/// Loads a file as a later build would, from its durable part alone.
pub fn load_as_later_build(
    simulation: &mut Simulation,
    world: &mut World,
    bytes: &[u8],
) -> Result<(), SnapshotError> {
    file::decode(bytes, &simulation.registry, "")
        .map(|snapshot| simulation.restore(world, &snapshot))
}
