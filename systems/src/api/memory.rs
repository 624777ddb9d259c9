//! How much memory each system holds.

use super::simulation::Simulation;
use crate::engine::schedule::{Scratch, State};

impl Simulation {
    /// Drops the simulation one system at a time, and says how many bytes of heap each held. The
    /// names are those of the [`profile`](Self::profile).
    ///
    /// `heap_bytes` must say how much your global allocator has handed out and not got back, and no
    /// other thread may allocate meanwhile. What the world shares, such as outlines, is not counted.
    pub fn memory_by_system(self, heap_bytes: impl Fn() -> usize) -> Vec<(&'static str, usize)> {
        let State { mut bodies, contacts, joints, ropes, riders, passages, cuts, .. } = self.state;
        let Scratch {
            bodies: moved,
            contacts: found,
            characters,
            continuous,
            solver,
            fields,
            flights,
            mines,
            offers,
            ropes: wraps,
            tightener,
            shooting,
        } = self.scratch;
        let mirrors = std::mem::take(&mut bodies.mirrors);
        let heap = &heap_bytes;
        vec![
            ("read", freed_by((mirrors, self.sync), heap)),
            ("terrain", freed_by(cuts, heap)),
            ("characters", freed_by(characters, heap)),
            ("fields", freed_by(fields, heap)),
            ("broad_phase", freed_by(bodies.parts, heap)),
            ("contacts", freed_by((contacts, found), heap)),
            ("solver", freed_by((solver, offers, joints), heap)),
            (
                "integrate",
                freed_by((bodies.state, bodies.records, bodies.routes, moved, continuous), heap),
            ),
            ("ropes", freed_by((ropes, wraps, tightener, shooting), heap)),
            ("projectiles", freed_by((flights, passages), heap)),
            ("mines", freed_by((mines, riders), heap)),
            ("write", freed_by((self.report, self.pacing), heap)),
        ]
    }
}

fn freed_by<T>(owned: T, heap_bytes: &dyn Fn() -> usize) -> usize {
    let before = heap_bytes();
    drop(owned);
    before.saturating_sub(heap_bytes())
}
