//! A thread for code that recurses through its input, as compilers and parsers do.

use std::{io, thread};

/// Only the pages that are touched cost memory.
const STACK_BYTES: usize = 256 << 20;

/// Runs `work` on a new thread, whose stack does not depend on the caller's. The inner error is its panic.
pub(crate) fn join<T: Send>(work: impl FnOnce() -> T + Send) -> io::Result<thread::Result<T>> {
    thread::scope(|scope| Ok(thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)?.join()))
}
