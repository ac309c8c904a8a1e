//! The threads that plan the frames of large scenes.
//!
//! They are a pool of their own, so that a program's long jobs in rayon's global pool never hold a frame up.

use std::sync::OnceLock;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Planning has too little work for more threads than this.
const MAX_THREADS: usize = 8;

/// `None` if the system refuses the threads. Frames are then planned on the caller's.
static POOL: OnceLock<Option<ThreadPool>> = OnceLock::new();

/// Runs `work` on the pool, where [`map`] is parallel.
pub(super) fn install<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    let start = || {
        let threads = std::thread::available_parallelism().ok()?.get().min(MAX_THREADS);
        ThreadPoolBuilder::new().num_threads(threads).thread_name(|at| format!("shaderpact-plan-{at}")).build().ok()
    };
    match POOL.get_or_init(start) {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

/// Returns how many threads [`map`] would use here.
pub(super) fn count() -> usize {
    let pool = POOL.get().and_then(Option::as_ref).filter(|pool| pool.current_thread_index().is_some());
    pool.map_or(1, ThreadPool::current_num_threads)
}

/// Maps items in order. Within [`install`], threads share them, and take at least `grain` at a time.
pub(super) fn map<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    grain: usize,
    each: impl Fn(T) -> R + Send + Sync,
) -> Vec<R> {
    if count() == 1 {
        return items.into_iter().map(each).collect();
    }
    Vec::from_iter(items).into_par_iter().with_min_len(grain).map(each).collect()
}
