//! Which threads a simulation runs on.

use std::sync::Arc;

use rayon::ThreadPool;

use super::{Executor, JobQueue};

/// The threads that help the one that calls a step. Results are the same with each.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Threads {
    /// The rayon pool that the step is called from, or else the global one.
    #[default]
    Rayon,
    /// The calling thread alone. Rayon is not touched.
    None,
    /// This pool.
    Pool(Arc<ThreadPool>),
}

impl Threads {
    /// A new pool of `count` threads, or the calling thread alone if `count` is 0 or 1.
    pub fn new(count: usize) -> std::io::Result<Self> {
        if count <= 1 {
            return Ok(Self::None);
        }
        let builder = rayon::ThreadPoolBuilder::new()
            .num_threads(count)
            .thread_name(|index| format!("limpet2d-{index}"));
        builder.build().map(|pool| Self::Pool(Arc::new(pool))).map_err(std::io::Error::other)
    }

    /// How many threads that is.
    pub fn count(&self) -> usize {
        match self {
            Self::Rayon => rayon::current_num_threads(),
            Self::None => 1,
            Self::Pool(pool) => pool.current_num_threads(),
        }
    }

    /// Runs `work` on one of the threads, so that the rayon calls in it use them too.
    pub fn install<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        match self {
            Self::Pool(pool) => pool.install(work),
            Self::Rayon | Self::None => work(),
        }
    }

    /// Queues `job` on the pool, and does not wait for it.
    pub(super) fn spawn(&self, job: impl FnOnce() + Send + 'static) {
        match self {
            Self::Rayon => rayon::spawn(job),
            Self::None => {}
            Self::Pool(pool) => pool.spawn(job),
        }
    }

    /// Runs `work` on the calling thread, with helpers on call if that is `worthwhile`. Its tasks must
    /// not use rayon.
    pub(crate) fn with_executor<R>(
        &self,
        queue: &mut JobQueue,
        worthwhile: bool,
        work: impl FnOnce(&Executor) -> R,
    ) -> R {
        work(&Executor::new((worthwhile && self.count() > 1).then(|| queue.lead(self, true))))
    }

    /// As [`with_executor`](Self::with_executor), for a few jobs whose tasks may do anything.
    pub(crate) fn with_brief_executor<R>(
        &self,
        worthwhile: bool,
        recording: bool,
        work: impl FnOnce(&Executor) -> R,
    ) -> R {
        let mut queue = (worthwhile && self.count() > 1).then(JobQueue::default);
        queue.iter_mut().for_each(|queue| queue.recording = recording);
        work(&Executor::new(queue.as_mut().map(|queue| queue.lead(self, false))))
    }
}
