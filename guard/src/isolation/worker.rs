//! The worker processes, and the messages between a thread and its workers.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::fork::{self, Child};
use super::{Cause, Crash, on_deep_stack};

/// How long one request may take. This also ends a worker that hangs after its parent has gone.
pub(super) const MAX_SECONDS: u32 = 120;

/// Held while this process forks or runs a compiler itself, so that no worker starts with a compiler's lock taken.
static FORKING: Mutex<()> = Mutex::new(());
/// Counts the calls of [`share`].
static SHARED: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static IDLE: RefCell<HashMap<&'static str, Worker>> = RefCell::default();
}

/// Computes `work(input)` in this thread's worker for `compiler`. Each compiler must always pass the same `work`.
pub(crate) fn run<I, O>(compiler: &'static str, work: fn(I) -> O, input: I) -> Result<O, Crash>
where
    I: Serialize + DeserializeOwned,
    O: Serialize + DeserializeOwned,
{
    let attempt = |worker: Option<Worker>| {
        let mut worker = worker.map_or_else(|| Worker::start(work), Ok)?;
        let Ok(reply) = send(&mut worker.socket, &input).and_then(|()| receive(&mut worker.socket)) else {
            return Err(worker.cause_of_death());
        };
        IDLE.with_borrow_mut(|idle| idle.insert(compiler, worker));
        Ok(reply)
    };
    let idle = IDLE.with_borrow_mut(|idle| idle.remove(compiler));
    // The first worker may have been killed while idle, or corrupted by an earlier file. Only a new one proves a crash.
    attempt(idle.filter(|worker| worker.shared == SHARED.load(Ordering::Relaxed)))
        .or_else(|_| attempt(None))
        .map_err(|cause| Crash { compiler, cause })
}

/// Runs `work` in this process, so that all workers share what it sets up. It must not depend on a user's text.
#[cfg(feature = "glsl")]
pub(crate) fn share(work: impl FnOnce() + Send) {
    let _forking = FORKING.lock().unwrap_or_else(PoisonError::into_inner);
    _ = on_deep_stack(work);
    SHARED.fetch_add(1, Ordering::Relaxed);
}

/// Ends this thread's workers now. A scope does not wait for the thread's own destructors, which would do it too.
pub(crate) fn end_workers() {
    IDLE.take();
}

struct Worker {
    socket: UnixStream,
    child: Child,
    /// The value of `SHARED` when it started.
    shared: usize,
}

impl Worker {
    fn start<I: DeserializeOwned, O: Serialize>(work: fn(I) -> O) -> Result<Self, Cause> {
        let _forking = FORKING.lock().unwrap_or_else(PoisonError::into_inner);
        let (socket, far_end) = UnixStream::pair().map_err(Cause::NotStarted)?;
        // A child has only the thread that forked it, and runs on that one's stack.
        let child = on_deep_stack(|| fork::spawn(far_end, MAX_SECONDS, |socket| serve(socket, work)))?;
        Ok(Self { socket, child: child.map_err(Cause::NotStarted)?, shared: SHARED.load(Ordering::Relaxed) })
    }

    fn cause_of_death(mut self) -> Cause {
        _ = self.socket.shutdown(Shutdown::Both);
        match self.child.wait() {
            Some(status) if status.signal() == Some(libc::SIGALRM) => Cause::TimedOut,
            Some(status) if status.code() == Some(fork::PANICKED) => Cause::Panicked,
            status => Cause::Died(status),
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Closing the socket is not enough: a process that the program has forked meanwhile may hold it too.
        _ = self.socket.shutdown(Shutdown::Both);
        self.child.wait();
    }
}

/// The main loop of a worker. It ends when its socket is shut down.
fn serve<I: DeserializeOwned, O: Serialize>(mut socket: UnixStream, work: fn(I) -> O) -> io::Result<()> {
    loop {
        let input = receive(&mut socket)?;
        fork::set_timeout(MAX_SECONDS);
        let reply = work(input);
        fork::set_timeout(0);
        send(&mut socket, &reply)?;
    }
}

/// A message is its length, and then its value in the format of `postcard`.
fn send(socket: &mut UnixStream, message: &impl Serialize) -> io::Result<()> {
    let body = postcard::to_stdvec(message).map_err(io::Error::other)?;
    socket.write_all(&[&(body.len() as u64).to_le_bytes(), &body[..]].concat())
}

fn receive<T: DeserializeOwned>(socket: &mut UnixStream) -> io::Result<T> {
    let mut length = [0; 8];
    socket.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    // A worker whose memory is corrupt may send any length.
    let mut body = Vec::with_capacity(length.min(1 << 20) as usize);
    socket.take(length).read_to_end(&mut body)?;
    postcard::from_bytes(&body).map_err(io::Error::other)
}
