//! Which threads a simulation runs on.

use std::sync::Arc;

use rayon::ThreadPool;

use crate::parallel::{Crew, Watcher, convene};

/// Where a step's work runs. Results are the same with each.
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

    /// Runs `work` on one of the threads. A loop of steps inside it saves a thread's wake-up in each.
    pub fn install<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        match self {
            Self::Pool(pool) => pool.install(work),
            _ => work(),
        }
    }

    /// Runs `work` with a crew, which is only the calling thread unless it is `worthwhile`.
    pub(crate) fn with_crew<R: Send>(
        &self,
        worthwhile: bool,
        watcher: Option<&Watcher>,
        work: impl FnOnce(&Crew) -> R + Send,
    ) -> R {
        if !worthwhile || self.count() == 1 {
            return work(&Crew::new(None));
        }
        self.install(|| convene(self.count(), watcher, |leader| work(&Crew::new(Some(leader)))))
    }
}
