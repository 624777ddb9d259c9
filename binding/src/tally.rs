//! Counts a run's events, and warns of those that show a fault in the scene.

use limpet2d::RopeEventKind;
use limpet2d_scene::Scene;
use serde::{Deserialize, Serialize};

use crate::EVENT_KINDS;
use crate::event_kinds::{Kind, REPORTED};
use crate::events::each_row;
use crate::state::label;

const MAX_WARNINGS: usize = 10;

/// How many steps, and events of each kind, a run has had.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    pub(crate) steps: u64,
    /// By [`Kind`]. Those that are past the end are 0.
    counts: Vec<u64>,
    /// How many warnings there have been.
    warned: usize,
    /// Those that have not been taken.
    #[serde(skip)]
    pub(crate) warnings: Vec<String>,
}

impl Tally {
    /// The kinds of the report, each with its count.
    pub fn counts(&self) -> impl Iterator<Item = (&'static str, u64)> {
        let counts = self.counts.iter().copied().chain(std::iter::repeat(0));
        EVENT_KINDS[..REPORTED].iter().map(|kind| kind.name).zip(counts)
    }

    /// Counts the last step.
    pub(crate) fn add(&mut self, scene: &Scene) {
        let (events, step) = (scene.simulation.events(), scene.simulation.steps());
        self.steps += 1;
        self.counts.resize(EVENT_KINDS.len(), 0);
        each_row(
            events,
            &mut self.counts,
            |counts, kind, _| counts[kind as usize] += 1,
            |counts| counts[Kind::Hit as usize] += events.hit_count() as u64,
        );

        let name = |entity| label(scene, entity);
        let crossed = events.ropes().iter().filter(|event| event.kind == RopeEventKind::Crossed);
        let crossed = crossed.map(|event| {
            let (rope, body, at) = (name(event.rope), name(event.body), event.point);
            match step {
                1 => format!(
                    "rope {rope} starts through body {body} at {at}; use `via` to lead it round"
                ),
                _ => format!("rope {rope} has come to run through body {body} at {at}"),
            }
        });
        let faults = events
            .faults()
            .iter()
            .map(|fault| format!("{} was set aside: {}", name(fault.entity), fault.error));
        for warning in crossed.chain(faults).take(MAX_WARNINGS.saturating_sub(self.warned)) {
            self.warnings.push(format!("step {step}: {warning}"));
            self.warned += 1;
        }
    }
}
