//! Forks a process that may have other threads, and isolates the child from it.
//!
//! A lock that another thread holds at that moment stays locked in the child for ever. So the child takes none that the
//! program could hold: it does not print, log, read the environment or start a thread. It does allocate, which glibc,
//! musl, macOS and jemalloc all allow, as they take their locks around `fork`. Should it hang all the same, a timer
//! ends it. It calls none of Apple's frameworks, which is what macOS forbids after `fork`.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitStatus;
use std::{fs, io, ptr};

/// The exit code of a child that panicked.
pub(super) const PANICKED: i32 = 101;
/// The last of the standard signals, which every Unix has.
const LAST_SIGNAL: i32 = 31;

/// A child process, until it has been waited for.
pub(super) struct Child(Option<libc::pid_t>);

impl Child {
    pub fn wait(&mut self) -> Option<ExitStatus> {
        let pid = self.0.take()?;
        let mut status = 0;
        // SAFETY: `status` outlives the call.
        while unsafe { libc::waitpid(pid, &mut status, 0) } < 0 {
            if io::Error::last_os_error().kind() != io::ErrorKind::Interrupted {
                return None;
            }
        }
        Some(ExitStatus::from_raw(status))
    }
}

/// Runs `serve` in a child whose only open file is `socket`. The child's timer starts at `seconds`.
pub(super) fn spawn(
    socket: UnixStream,
    seconds: u32,
    serve: impl FnOnce(UnixStream) -> io::Result<()>,
) -> io::Result<Child> {
    // SAFETY: the child keeps to the rules at the head of this file, and never returns to its caller.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        0 => {
            restore_signals();
            set_timeout(seconds);
            close_all_but(socket.as_raw_fd());
            // naga logs, and the program's logger may lock.
            log::set_max_level(log::LevelFilter::Off);
            // The panic hook stays, since changing it waits for every thread that was running it.
            exit(if catch_unwind(AssertUnwindSafe(|| serve(socket))).is_ok() { 0 } else { PANICKED })
        }
        pid => Ok(Child(Some(pid))),
    }
}

/// Makes `SIGALRM` end this child after some seconds. A value of 0 cancels the timer.
pub(super) fn set_timeout(seconds: u32) {
    // SAFETY: it takes no pointer, and the child's timer is its own.
    unsafe { libc::alarm(seconds) };
}

/// Ends the child without the program's exit handlers, and without flushing its copies of the program's buffers.
fn exit(code: i32) -> ! {
    // SAFETY: it may be called at any time.
    unsafe { libc::_exit(code) }
}

/// Lets a crash end the child at once, with no handler of the program's and no core file.
fn restore_signals() {
    let mut none = MaybeUninit::uninit();
    // SAFETY: `sigemptyset` initialises the set, and each pointer outlives its call.
    unsafe {
        for signal in 1..=LAST_SIGNAL {
            libc::signal(signal, libc::SIG_DFL);
        }
        libc::sigemptyset(none.as_mut_ptr());
        libc::sigprocmask(libc::SIG_SETMASK, none.as_ptr(), ptr::null_mut());
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
    }
}

/// Closes the inherited files. They would keep the program's pipes from ending, and its locks and ports from being
/// freed.
fn close_all_but(kept: RawFd) {
    let open: Vec<RawFd> = match fs::read_dir("/dev/fd") {
        Ok(entries) => entries.flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect(),
        // SAFETY: it takes no pointer.
        Err(_) => (0..unsafe { libc::sysconf(libc::_SC_OPEN_MAX) }.clamp(1 << 10, 1 << 20) as RawFd).collect(),
    };
    for file in open.into_iter().filter(|&file| file != kept) {
        // SAFETY: what owns the file never runs in the child, so nothing uses or closes it again.
        unsafe { libc::close(file) };
    }
}
