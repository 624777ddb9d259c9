//! What a run has come to.

use limpet2d::hecs::{Query, Without};
use limpet2d::prelude::*;
use serde_json::{Map, Value, json};

use crate::{Run, named_states, timings};

fn counts(world: &World) -> [(&'static str, usize); 6] {
    fn count<Q: Query>(world: &World) -> usize {
        world.query::<Q>().iter().len()
    }
    [
        ("bodies", count::<&RigidBody>(world)),
        ("awake", world.query::<&RigidBody>().iter().filter(|body| body.is_awake()).count()),
        ("projectiles", count::<Without<&Projectile, &MineState>>(world)),
        ("mines", count::<&MineState>(world)),
        ("ropes", count::<&RopeAnchors>(world)),
        ("joints", count::<&Joint>(world)),
    ]
}

fn object<K: Into<String>, V: Into<Value>>(
    entries: impl IntoIterator<Item = (K, V)>,
) -> Map<String, Value> {
    entries.into_iter().map(|(key, value)| (key.into(), value.into())).collect()
}

impl Run {
    /// The state's hash, as 16 hexadecimal digits.
    pub fn hash(&self) -> String {
        format!("{:016x}", self.scene.simulation.hash(&self.scene.world))
    }

    /// What `limpet2d run --json` prints.
    pub fn report(&self) -> Value {
        let Self { scene, timings, tally, .. } = self;
        json!({
            "steps": self.steps(),
            "total_steps": scene.simulation.steps(),
            "threads": scene.simulation.threads().count(),
            "simd": scene.simulation.simd_name(),
            "hash": self.hash(),
            "counts": object(counts(&scene.world)),
            "events": object(tally.counts()),
            "step_ms": timings.step_ms(),
            "systems_ms": object(timings.systems().into_iter().map(|system| (system.name, system.ms.mean))),
            "serial_share": timings.serial_share(),
            "entities": named_states(scene),
        })
    }

    /// What `limpet2d run` prints.
    pub fn summary(&self) -> String {
        fn list(entries: impl Iterator<Item = (&'static str, u64)>) -> String {
            let items: Vec<_> = entries
                .filter(|entry| entry.1 > 0)
                .map(|(name, count)| format!("{name} {count}"))
                .collect();
            if items.is_empty() { "none".into() } else { items.join(", ") }
        }
        let Self { scene, timings, tally, .. } = self;
        let simulation = &scene.simulation;
        let (steps, threads) = (self.steps(), simulation.threads().count());
        format!(
            "steps   {steps}, to {:.2} s\nthreads {threads}, with {}\nthings  {}\nevents  {}\nhash    {}\n\n{}",
            simulation.time(),
            simulation.simd_name(),
            list(counts(&scene.world).into_iter().map(|(name, count)| (name, count as u64))),
            list(tally.counts()),
            self.hash(),
            timings::table(&timings.systems(), timings.step_ms()),
        )
    }
}
