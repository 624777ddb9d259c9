//! The budgets that apply to each workload. The first step, which loads the world, is left out.

use std::collections::HashMap;

use limpet2d_benches::{Session, Workload};

use crate::record::{Record, mean, percentile, threads};
use crate::row::Row;
use crate::row::Target::{AtLeast, AtMost};

/// A whole run at ten times the size would take too long.
const TENFOLD_STEPS: usize = 20;

/// Whole runs, each made once however many budgets read it.
pub struct Runs {
    pub scale: f32,
    made: HashMap<Workload, [Record; 3]>,
}

impl Runs {
    pub fn new(scale: f32) -> Self {
        Self { scale, made: HashMap::new() }
    }

    /// On 1, 2 and 8 threads.
    fn of(&mut self, workload: Workload) -> &[Record; 3] {
        self.made.entry(workload).or_insert_with(|| {
            let plan = workload.plan(self.scale, 1);
            Record::in_turn([1, 2, 8], |count| {
                Record::of(&mut Session::new(&plan, &threads(count)), 1, plan.steps - 1)
            })
        })
    }

    pub fn tenfold(&mut self, workload: Workload) -> Row {
        let plans = [1.0, 10.0].map(|factor| workload.plan(self.scale * factor, 1));
        let [small, large] = Record::in_turn(plans.each_ref(), |plan| {
            Record::of(&mut Session::new(plan, &threads(2)), 1, TENFOLD_STEPS)
        })
        .map(|record| record.mean());
        Row::ratio(format!("Cost of 10× `{}`", workload.name()), AtMost(13.0), large, small)
    }

    pub fn speed_up(&mut self, workload: Workload) -> Row {
        let [one, two, _] = self.of(workload).each_ref().map(Record::mean);
        let what = format!("Speed of 2 threads against 1, `{}`", workload.name());
        Row::ratio(what, AtLeast(1.7), one, two)
    }

    pub fn crowded(&mut self, workload: Workload) -> Row {
        let [_, two, eight] = self.of(workload).each_ref().map(Record::mean);
        let what = format!("Cost of 8 threads against 2, `{}`", workload.name());
        Row::ratio(what, AtMost(1.3), eight, two)
    }

    /// On one thread, where it is the share that Amdahl's law needs.
    pub fn serial_share(&mut self, workload: Workload) -> Row {
        let [record, ..] = self.of(workload);
        let (serial, whole) = (mean(&record.serial_ms), record.mean());
        Row {
            what: format!("Serial share, `{}`", workload.name()),
            target: AtMost(5.0),
            measured: 100.0 * serial / whole,
            unit: "%",
            detail: format!("{serial:.3} ms of {whole:.3} ms on 1 thread"),
        }
    }

    /// A step that sets a new record for some count has to grow a buffer, so this is the median.
    pub fn allocations(&mut self, workload: Workload) -> Row {
        let [_, Record { allocations, .. }, _] = self.of(workload);
        let late = &allocations[allocations.len() / 2..];
        let (total, steps) = (late.iter().sum::<f64>(), late.len());
        let allocating = late.iter().filter(|&&count| count > 0.0).count();
        Row {
            what: format!("Allocations in the median step, `{}`", workload.name()),
            target: AtMost(0.0),
            measured: percentile(late, 50),
            unit: "",
            detail: format!("{total} in all, in {allocating} of the last {steps} steps"),
        }
    }

    /// The other workloads start at rest, and their steps differ by design.
    pub fn p99(&mut self, workload: Workload) -> Option<Row> {
        use Workload::{Battle, Bullets, Mines, Ropes};
        matches!(workload, Bullets | Mines | Ropes | Battle).then(|| {
            let [_, record, _] = self.of(workload);
            let what = format!("p99 against the median, `{}`", workload.name());
            Row::ratio(what, AtMost(2.0), percentile(&record.ms, 99), record.median())
        })
    }
}
