//! Pools of threads, which scenes share.

use std::sync::{Arc, Mutex, PoisonError};

use limpet2d::Threads;
use pyo3::prelude::*;

/// A process, and how many threads it has asked for.
pub type Key = (u32, usize);

/// A forked child has its parent's pools without their threads. It must neither use nor drop those.
static POOLS: Mutex<Vec<(Key, Threads)>> = Mutex::new(Vec::new());

/// The pool of `key`. Holding the GIL keeps a fork from coming while the lock is held.
pub fn pool(_: Python, key: Key) -> PyResult<Threads> {
    let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, threads)) = pools.iter().find(|pool| pool.0 == key) {
        return Ok(threads.clone());
    }
    let is_idle =
        |threads: &Threads| matches!(threads, Threads::Pool(it) if Arc::strong_count(it) == 1);
    pools.retain(|((process, _), threads)| *process != key.0 || !is_idle(threads));
    let threads = Threads::new(key.1)?;
    pools.push((key, threads.clone()));
    Ok(threads)
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
