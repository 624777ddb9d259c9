//! The budgets that apply to each workload. The first step, which loads the world, is left out.

use std::collections::HashMap;

use limpet2d_benches::{Session, Workload};

use crate::record::{Record, percentile, threads};
use crate::row::Row;
use crate::row::Target::{AtLeast, AtMost};

/// A whole run at ten times the size would take too long.
const TENFOLD_STEPS: usize = 20;

/// Whole runs, each made once however many budgets read it.
pub struct Runs {
    pub scale: f32,
    made: HashMap<(Workload, usize), Record>,
}

impl Runs {
    pub fn new(scale: f32) -> Self {
        Self { scale, made: HashMap::new() }
    }

    fn on(&mut self, workload: Workload, thread_count: usize) -> &Record {
        self.made.entry((workload, thread_count)).or_insert_with(|| {
            let plan = workload.plan(self.scale, 1);
            Record::of(&mut Session::new(&plan, &threads(thread_count)), 1, plan.steps - 1)
        })
    }

    pub fn tenfold(&mut self, workload: Workload) -> Row {
        let [small, large] = [1.0, 10.0].map(|factor| {
            let mut session = Session::new(&workload.plan(self.scale * factor, 1), &threads(2));
            Record::of(&mut session, 1, TENFOLD_STEPS).mean()
        });
        Row::ratio(format!("Cost of 10× `{}`", workload.name()), AtMost(13.0), large, small)
    }

    pub fn speed_up(&mut self, workload: Workload) -> Row {
        let [one, two] = [1, 2].map(|count| self.on(workload, count).mean());
        let what = format!("Speed of 2 threads against 1, `{}`", workload.name());
        Row::ratio(what, AtLeast(1.7), one, two)
    }

    pub fn crowded(&mut self, workload: Workload) -> Row {
        let [two, eight] = [2, 8].map(|count| self.on(workload, count).mean());
        let what = format!("Cost of 8 threads against 2, `{}`", workload.name());
        Row::ratio(what, AtMost(1.3), eight, two)
    }

    /// On one thread, where it is the share that Amdahl's law needs.
    pub fn serial_share(&mut self, workload: Workload) -> Row {
        let record = self.on(workload, 1);
        let (serial, whole) = (record.serial_ms / record.ms.len() as f64, record.mean());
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
        let all = &self.on(workload, 2).allocations;
        let late: Vec<f64> = all[all.len() / 2..].iter().map(|&count| count as f64).collect();
        let (total, steps) = (late.iter().sum::<f64>(), late.len());
        let allocating = late.iter().filter(|&&count| count > 0.0).count();
        Row {
            what: format!("Allocations in the median step, `{}`", workload.name()),
            target: AtMost(0.0),
            measured: percentile(&late, 50),
            unit: "",
            detail: format!("{total} in all, in {allocating} of the last {steps} steps"),
        }
    }

    /// The other four workloads start at rest, and their steps differ by design.
    pub fn p99(&mut self, workload: Workload) -> Option<Row> {
        use Workload::{Battle, Bullets, Mines, Ropes};
        matches!(workload, Bullets | Mines | Ropes | Battle).then(|| {
            let record = self.on(workload, 2);
            let what = format!("p99 against the median, `{}`", workload.name());
            Row::ratio(what, AtMost(2.0), percentile(&record.ms, 99), record.median())
        })
    }
}
