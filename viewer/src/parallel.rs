//! Runs drawing on a simulation's threads, and leaves rayon alone if it has only one.

use limpet2d::Threads;
use limpet2d::rayon::prelude::*;

pub fn each<T: Send>(threads: &Threads, items: Vec<T>, work: impl Fn(T) + Sync) {
    if threads.count() > 1 && items.len() > 1 {
        threads.install(|| items.into_par_iter().with_max_len(1).for_each(&work));
    } else {
        items.into_iter().for_each(work);
    }
}
