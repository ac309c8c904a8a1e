//! Results of jobs, kept between checks.
//!
//! A result is reused only if the guard's own program, the configuration and the contract are the same, and every
//! path that the job read or looked for leads to the same content. Modification times play no part.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::job::Outcome;
use super::{Analysis, Job};
use crate::OutputFile;
use crate::paths::stamp;
use crate::project::tree::{Digest, Tree};

const FILE: &str = "results";
const TAG_FILE: &str = "CACHEDIR.TAG";
const TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n# A cache of `guard check`. It is safe to delete.\n";

/// The content of the cache's file: the digest of the context, and the outcome of each job.
type Stored<Key, Value> = (Option<Digest>, Vec<(Key, Value)>);

#[derive(Default)]
pub(crate) struct Cache {
    context: Option<Digest>,
    outcomes: HashMap<String, Arc<Outcome>>,
}

/// Identifies this build of the guard. Another build may have other rules under the same version.
fn program() -> Option<Digest> {
    let (length, time) = stamp(&std::env::current_exe().ok()?)?;
    Some(Digest::of(format!("{} {length} {time:?}", env!("CARGO_PKG_VERSION")).as_bytes()))
}

/// Reads a regular file of the cache's folder. A link or a pipe of that name counts as missing.
fn read_file(folder: &Path, name: &str) -> Option<Vec<u8>> {
    let path = folder.join(name);
    path.symlink_metadata().ok().filter(fs::Metadata::is_file).and_then(|_| fs::read(path).ok())
}

/// Writes a file of the cache's folder. A checkout can put links there, and none may redirect the write.
fn write_file(folder: &Path, name: &str, content: &[u8]) -> io::Result<()> {
    let write = |name: &str, content: &[u8]| OutputFile::in_cache(&folder.join(name))?.write(content);
    if folder.is_symlink() && read_file(folder, TAG_FILE).is_none_or(|tag| tag != TAG.as_bytes()) {
        return Err(io::Error::other("it is a link to a folder that is not a cache of the guard"));
    }
    if !folder.exists() {
        fs::create_dir_all(folder)?;
        write(".gitignore", b"*\n")?;
        write(TAG_FILE, TAG.as_bytes())?;
    }
    write(name, content)
}

/// What [`store`] wrote, unless it is missing, damaged or another program's.
pub(super) fn load<T: DeserializeOwned>(folder: &Path, name: &str) -> Option<T> {
    let bytes = read_file(folder, name)?;
    let (_, body) = postcard::take_from_bytes::<Digest>(&bytes).ok().filter(|(sum, body)| *sum == Digest::of(body))?;
    let (_, value) =
        postcard::take_from_bytes::<Digest>(body).ok().filter(|(writer, _)| program().as_ref() == Some(writer))?;
    postcard::from_bytes(value).ok()
}

/// Writes a checksum, the identity of the program, and a value. A cache that cannot be written costs only time.
pub(super) fn store<T: Serialize>(folder: &Path, name: &str, value: &T) {
    let Some(body) = program().and_then(|program| postcard::to_stdvec(&(program, value)).ok()) else { return };
    if let Ok(digest) = postcard::to_stdvec(&Digest::of(&body)) {
        _ = write_file(folder, name, &[digest, body].concat());
    }
}

impl Cache {
    /// A cache that is missing, damaged or another program's is empty.
    pub fn open(folder: &Path) -> Self {
        let (context, outcomes): Stored<String, Outcome> = load(folder, FILE).unwrap_or_default();
        Self { context, outcomes: outcomes.into_iter().map(|(key, outcome)| (key, Arc::new(outcome))).collect() }
    }

    pub fn of(analysis: &Analysis) -> Self {
        let outcomes = analysis.outcomes.iter().map(|(job, outcome)| (job.key(), Arc::clone(outcome))).collect();
        Self { context: Some(analysis.context.clone()), outcomes }
    }

    pub(super) fn get(&self, context: &Digest, job: &Job, tree: &Tree) -> Option<Arc<Outcome>> {
        let outcome = self.outcomes.get(&job.key()).filter(|_| self.context.as_ref() == Some(context))?;
        (tree.resolves_as(&outcome.resolutions) && tree.is_unchanged(&outcome.inputs)).then(|| Arc::clone(outcome))
    }

    /// Stores the results of a check. With `keep_others`, the old results of other jobs stay.
    pub fn save(self, folder: &Path, analysis: &Analysis, keep_others: bool) {
        let mut next = Self::of(analysis);
        // An error may have a cause that no input records, such as a compiler that ran out of memory.
        next.outcomes.retain(|_, outcome| outcome.report.errors.is_empty() && !outcome.has_unknown_inputs);
        let is_known =
            |(key, new): (&String, &Arc<Outcome>)| self.outcomes.get(key).is_some_and(|old| Arc::ptr_eq(old, new));
        if next.outcomes.iter().all(is_known) {
            return;
        }
        if keep_others && self.context == next.context {
            next.outcomes = self.outcomes.into_iter().chain(next.outcomes).collect();
        }
        let outcomes = next.outcomes.iter().map(|(key, outcome)| (key, &**outcome)).collect();
        store::<Stored<&String, &Outcome>>(folder, FILE, &(next.context.clone(), outcomes));
    }
}
