//! Runs a compiler in a process of its own, so that its crash is an error for one file.
//!
//! Each thread keeps one worker for each compiler, until the worker dies or the thread ends. A check's threads end with
//! it, so a running program is not left with workers between checks.
//!
//! A worker is a fork of this process. A library cannot run its program again instead: the program's `main` would run,
//! unless a constructor took over first, and on ELF that constructor can run before those of glslang's C++. The
//! program's file may also have been rebuilt since it started, or be only the host of a plugin that holds the guard.
//!
//! Windows has no `fork`, so there the compiler runs on a thread of this process, and only its panics are caught.

#[cfg(unix)]
mod fork;
#[cfg(unix)]
mod worker;

use std::{fmt, io};

#[cfg(all(unix, feature = "glsl"))]
pub(crate) use self::worker::share;
#[cfg(unix)]
pub(crate) use self::worker::{end_workers, run};
use crate::deep_stack;

/// Why a compiler gave no answer.
#[derive(Debug)]
pub(crate) struct Crash {
    compiler: &'static str,
    cause: Cause,
}

#[derive(Debug)]
enum Cause {
    NotStarted(io::Error),
    Panicked,
    /// The status is lost if the program reaps all of its children itself.
    #[cfg(unix)]
    Died(Option<std::process::ExitStatus>),
    #[cfg(unix)]
    TimedOut,
}

impl fmt::Display for Crash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let compiler = self.compiler;
        let how = match &self.cause {
            Cause::NotStarted(error) => return write!(f, "cannot start {compiler} for it: {error}"),
            #[cfg(unix)]
            Cause::TimedOut => return write!(f, "{compiler} did not finish it in {} seconds", worker::MAX_SECONDS),
            #[cfg(unix)]
            Cause::Died(status) => status.map_or("its process ended".to_owned(), |status| status.to_string()),
            Cause::Panicked => "a panic".to_owned(),
        };
        write!(f, "{compiler} crashed on it, with {how}; look for a mistake in what was last changed")
    }
}

fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Cause> {
    deep_stack::join(work).map_err(Cause::NotStarted)?.map_err(|_| Cause::Panicked)
}

/// Computes `work(input)` on a thread with a deep stack.
#[cfg(not(unix))]
pub(crate) fn run<I: Send, O: Send>(compiler: &'static str, work: fn(I) -> O, input: I) -> Result<O, Crash> {
    on_deep_stack(|| work(input)).map_err(|cause| Crash { compiler, cause })
}

/// Runs `work`, which sets up what all later calls of a compiler share.
#[cfg(all(not(unix), feature = "glsl"))]
pub(crate) fn share(work: impl FnOnce() + Send) {
    _ = on_deep_stack(work);
}

#[cfg(all(test, unix))]
mod tests;
