//! Results of jobs, kept between checks.
//!
//! A result is reused only if the guard's own program, the configuration and the contract are the same, and every
//! file that the job read or looked for has the same content. The times of sources play no part.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::job::Outcome;
use super::{Job, Survey};
use crate::project::tree::{Digest, Tree, write_atomically};

/// The digest of the rest, and then the cache, both in the format of `postcard`.
const FILE: &str = "results";
const TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n# A cache of `guard check`. It is safe to delete.\n";

/// The file's content: the program, the context, and the outcomes by job.
type Stored<Key, Value> = (Digest, Option<Digest>, Vec<(Key, Value)>);

#[derive(Default)]
pub(crate) struct Cache {
    context: Option<Digest>,
    outcomes: HashMap<String, Arc<Outcome>>,
}

/// Tells one build of the guard from another, which may have other rules under the same version.
fn program() -> Option<Digest> {
    let metadata = fs::metadata(std::env::current_exe().ok()?).ok()?;
    Some(Digest::of(
        format!("{} {} {:?}", env!("CARGO_PKG_VERSION"), metadata.len(), metadata.modified().ok()?).as_bytes(),
    ))
}

impl Cache {
    /// A cache that is missing, damaged or another program's is empty.
    pub fn open(folder: &Path) -> Self {
        let read = || {
            let bytes = fs::read(folder.join(FILE)).ok()?;
            let (_, body) =
                postcard::take_from_bytes::<Digest>(&bytes).ok().filter(|(sum, body)| *sum == Digest::of(body))?;
            postcard::from_bytes::<Digest>(body).ok().filter(|writer| Some(writer) == program().as_ref())?;
            let (_, context, outcomes): Stored<String, Outcome> = postcard::from_bytes(body).ok()?;
            let outcomes = outcomes.into_iter().map(|(key, outcome)| (key, Arc::new(outcome))).collect();
            Some(Self { context, outcomes })
        };
        read().unwrap_or_default()
    }

    pub fn of(survey: &Survey) -> Self {
        let outcomes = survey.done.iter().map(|(job, outcome)| (job.key(), Arc::clone(outcome))).collect();
        Self { context: Some(survey.context.clone()), outcomes }
    }

    pub(super) fn get(&self, context: &Digest, job: &Job, tree: &Tree) -> Option<Arc<Outcome>> {
        let outcome = self.outcomes.get(&job.key()).filter(|_| self.context.as_ref() == Some(context))?;
        tree.is_unchanged(&outcome.inputs).then(|| Arc::clone(outcome))
    }

    /// Stores a check's results. A cache that cannot be written costs only time, so that is no error.
    pub fn save(self, folder: &Path, survey: &Survey, keep_others: bool) {
        let mut next = Self::of(survey);
        let is_known =
            |(key, new): (&String, &Arc<Outcome>)| self.outcomes.get(key).is_some_and(|old| Arc::ptr_eq(old, new));
        if next.outcomes.iter().all(is_known) {
            return;
        }
        if keep_others && self.context == next.context {
            next.outcomes = self.outcomes.into_iter().chain(next.outcomes).collect();
        }
        _ = program().map(|program| next.write(folder, program));
    }

    fn write(&self, folder: &Path, program: Digest) -> std::io::Result<()> {
        if !folder.exists() {
            fs::create_dir_all(folder)?;
            fs::write(folder.join(".gitignore"), "*\n")?;
            fs::write(folder.join("CACHEDIR.TAG"), TAG)?;
        }
        let outcomes = self.outcomes.iter().map(|(key, outcome)| (key, &**outcome)).collect();
        let stored: Stored<&String, &Outcome> = (program, self.context.clone(), outcomes);
        let body = postcard::to_stdvec(&stored).map_err(std::io::Error::other)?;
        let digest = postcard::to_stdvec(&Digest::of(&body)).map_err(std::io::Error::other)?;
        write_atomically(&folder.join(FILE), &[digest, body].concat())
    }
}
