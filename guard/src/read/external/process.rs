//! Finds and runs a program, with no shell and a limit on its time.

use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crate::paths::stamp;
use crate::read::spirv::{self, Module};

/// How much of a program's messages is read.
const MAX_MESSAGE_BYTES: u64 = 256 << 10;
/// The libraries that hold most of `slangc` and `dxc`, beside the program or in `../lib`.
const LIBRARIES: [&str; 4] = ["libslang", "slang", "libdxcompiler", "dxcompiler"];

/// The absolute path of a program that is on the `PATH` or, if its name has a slash, is reached from `folder`.
pub(crate) fn find_program(name: &str, folder: &Path) -> Option<PathBuf> {
    let found = which::which_in(name, std::env::var_os("PATH"), std::path::absolute(folder).ok()?).ok()?;
    std::path::absolute(found).ok()
}

/// A text that changes when a program or its libraries are replaced. Asking `slangc` for its version would take as long
/// as compiling a shader.
pub(crate) fn identity(program: &Path) -> String {
    let real = program.canonicalize().unwrap_or_else(|_| program.to_owned());
    let folders = real.parent().into_iter().flat_map(|folder| [folder.to_owned(), folder.join("../lib")]);
    let entries = folders.filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
    let is_library = |entry: &fs::DirEntry| {
        LIBRARIES.iter().any(|start| entry.file_name().as_encoded_bytes().starts_with(start.as_bytes()))
    };
    let mut files: Vec<PathBuf> = entries.filter(is_library).map(|entry| entry.path()).collect();
    files.sort();
    let mut stamps = String::new();
    for file in [&real].into_iter().chain(&files) {
        _ = writeln!(stamps, "{} {:?}", file.display(), stamp(file));
    }
    stamps
}

/// Why a program gave no module.
pub(super) struct Failure {
    /// A sentence about the program.
    pub cause: String,
    /// What it printed.
    pub output: String,
}

/// Runs a program, and reads the module that it writes to `module`, or else to its standard output.
pub(super) fn run(command: &mut Command, module: Option<&Path>, timeout: Duration) -> Result<Vec<u32>, Failure> {
    let name = Path::new(command.get_program()).file_name().unwrap_or_default().to_string_lossy().into_owned();
    let failure = |what: String, output| Failure { cause: format!("`{name}` {what}"), output };
    let finished = capture(command, module.is_none(), timeout);
    let Finished { termination, messages, stdout } =
        finished.map_err(|error| failure(format!("could not be run: {error}"), String::new()))?;
    let words = match termination {
        Termination::Exited(status) if status.success() => read_module(module.map_or(Ok(stdout), File::open)),
        Termination::Exited(status) => Err(format!("failed ({status})")),
        Termination::TimedOut => Err(format!("did not finish it in {} seconds", timeout.as_secs())),
        Termination::TooMuchOutput => Err("printed more than 64 MiB".to_owned()),
    };
    words.map_err(|what| failure(what, messages))
}

fn read_module(file: io::Result<File>) -> Result<Vec<u32>, String> {
    let bytes = file.and_then(|file| read_start(&file, Module::MAX_BYTES as u64 + 4));
    match bytes {
        Ok(bytes) if !bytes.is_empty() => spirv::words(&bytes).map_err(|error| format!("wrote what is {error}")),
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(format!("wrote an unreadable module: {error}")),
        _ => Err("wrote no module".to_owned()),
    }
}

fn read_start(mut file: &File, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

enum Termination {
    Exited(ExitStatus),
    TimedOut,
    TooMuchOutput,
}

struct Finished {
    termination: Termination,
    messages: String,
    stdout: File,
}

/// Runs a command with its output in temporary files. A pipe could fill up, or be held open by a process that the
/// program left behind.
fn capture(command: &mut Command, keeps_stdout_apart: bool, timeout: Duration) -> io::Result<Finished> {
    let stderr = tempfile::tempfile()?;
    let stdout = if keeps_stdout_apart { tempfile::tempfile()? } else { stderr.try_clone()? };
    let mut child = command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
    let termination = wait(&mut child, [&stdout, &stderr], timeout);
    if !matches!(termination, Ok(Termination::Exited(_))) {
        _ = child.kill();
        _ = child.wait();
    }
    let messages = String::from_utf8_lossy(&read_start(&stderr, MAX_MESSAGE_BYTES)?).into_owned();
    Ok(Finished { termination: termination?, messages, stdout })
}

fn wait(child: &mut Child, outputs: [&File; 2], timeout: Duration) -> io::Result<Termination> {
    let start = Instant::now();
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(Termination::Exited(status));
        }
        if start.elapsed() > timeout {
            return Ok(Termination::TimedOut);
        }
        if outputs.iter().any(|file| file.metadata().is_ok_and(|file| file.len() > Module::MAX_BYTES as u64)) {
            return Ok(Termination::TooMuchOutput);
        }
        // Polling at this rate adds at most a hundredth to the program's time.
        std::thread::sleep((start.elapsed() / 100).clamp(Duration::from_micros(200), Duration::from_millis(20)));
    }
}
