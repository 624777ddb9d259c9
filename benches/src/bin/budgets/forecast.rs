//! Predicts the speed-up on more cores than the machine has, from the time of each task on one.

use std::time::Duration;

use limpet2d::Threads;
use limpet2d_benches::{Session, Workload};
use limpet2d_systems::testing::task_times;

use crate::record::timed;
use crate::row::{Row, Target};

const CORES: [usize; 3] = [2, 8, 16];
/// Milliseconds that posting a job and waiting for its end is assumed to take.
const JOB_COST: f64 = 0.001;

/// Milliseconds until the last task ends, if each goes to the core that is free first.
fn makespan(tasks: &[Duration], cores: usize) -> f64 {
    let mut busy = vec![Duration::ZERO; cores];
    for &task in tasks {
        busy.iter_mut().min().into_iter().for_each(|first| *first += task);
    }
    busy.into_iter().max().unwrap_or_default().as_secs_f64() * 1e3
}

/// It takes a task to cost the same on any core, so it is an upper bound.
pub fn measure(workload: Workload, scale: f32) -> Row {
    let plan = workload.plan(scale, 1);
    let (mut session, mut alone, mut shared) = (Session::new(&plan, &Threads::None), 0.0, [0.0; 3]);
    session.step();
    for _ in 1..plan.steps {
        let (ms, jobs) = timed(|| task_times(|| session.step()));
        let serial = ms - jobs.iter().map(|tasks| makespan(tasks, 1)).sum::<f64>();
        alone += ms;
        for (total, cores) in shared.iter_mut().zip(CORES) {
            *total +=
                serial + jobs.iter().map(|tasks| makespan(tasks, cores) + JOB_COST).sum::<f64>();
        }
    }
    let [two, eight, sixteen] = shared.map(|ms| alone / ms);
    Row {
        what: format!("Predicted speed-up on 16 cores, `{}`", workload.name()),
        target: Target::None,
        measured: sixteen,
        unit: "×",
        detail: format!("{two:.2}× on 2 and {eight:.2}× on 8"),
    }
}

#[test]
fn a_job_lasts_as_long_as_its_busiest_core() {
    let tasks = [4, 1, 1, 1, 3].map(Duration::from_secs);
    assert_eq!([1, 2, 8].map(|cores| makespan(&tasks, cores)), [10e3, 6e3, 4e3]);
}
