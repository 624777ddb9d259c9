//! A world's own threads, which end before it is freed.

use std::sync::Arc;
use std::thread::JoinHandle;

use limpet2d::Threads;
use limpet2d::rayon::{ThreadPoolBuildError, ThreadPoolBuilder};

/// Waits for a pool's threads when it is dropped, so that the library can then be unloaded. The pool
/// must have been dropped first.
#[derive(Default)]
pub(crate) struct Workers(Vec<JoinHandle<()>>);

impl Workers {
    /// Starts a pool of `count` threads, or none if that is 0 or 1.
    pub fn start(&mut self, count: usize) -> Result<Threads, ThreadPoolBuildError> {
        if count <= 1 {
            return Ok(Threads::None);
        }
        let builder = ThreadPoolBuilder::new().num_threads(count).spawn_handler(|thread| {
            let named = std::thread::Builder::new().name(format!("limpet2d-{}", thread.index()));
            named.spawn(|| thread.run()).map(|handle| self.0.push(handle))
        });
        builder.build().map(|pool| Threads::Pool(Arc::new(pool)))
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|handle| _ = handle.join());
    }
}
