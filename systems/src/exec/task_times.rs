//! Times each task of the jobs that one thread runs alone, to predict what more threads would gain.

use std::cell::RefCell;
use std::time::Duration;

use web_time::Instant;

thread_local! {
    static JOBS: RefCell<Option<Vec<Vec<Duration>>>> = const { RefCell::new(None) };
}

/// Runs `work`, whose simulations must have one thread. Returns the time of each task of each job.
pub fn task_times(work: impl FnOnce()) -> Vec<Vec<Duration>> {
    JOBS.set(Some(Vec::new()));
    work();
    JOBS.take().unwrap_or_default()
}

/// Runs a job's tasks in turn.
pub fn run_alone(count: usize, task: &dyn Fn(usize, usize)) {
    // It is taken out meanwhile, so that a job within a task counts as part of that task.
    let Some(mut jobs) = JOBS.take() else { return (0..count).for_each(|index| task(index, 0)) };
    let timed = |index| {
        let start = Instant::now();
        task(index, 0);
        start.elapsed()
    };
    jobs.push((0..count).map(timed).collect());
    JOBS.set(Some(jobs));
}
