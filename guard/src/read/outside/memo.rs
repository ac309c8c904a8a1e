//! The last module of each build, so that a compiler is not asked the same thing twice.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::read::Compilation;

/// By build, a digest of all that went into the compiler, and the words that came out.
pub(crate) type Modules = BTreeMap<String, ([u8; 32], Vec<u32>)>;

/// Its clones share what it holds.
#[derive(Clone, Default)]
pub(crate) struct Memo {
    modules: Arc<Mutex<Modules>>,
    /// A lock for each build, so that the jobs of a source and of its prebuilt modules share one compilation.
    turns: Arc<Mutex<BTreeMap<String, Arc<Mutex<()>>>>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Memo {
    pub fn modules(&self) -> MutexGuard<'_, Modules> {
        lock(&self.modules)
    }

    pub(super) fn get_or_compile(
        &self,
        build: &str,
        inputs: &str,
        compile: impl FnOnce() -> Compilation,
    ) -> Compilation {
        let digest = *blake3::hash(inputs.as_bytes()).as_bytes();
        let turn = Arc::clone(lock(&self.turns).entry(build.to_owned()).or_default());
        let _turn = lock(&turn);
        if let Some((_, words)) = self.modules().get(build).filter(|(known, _)| *known == digest) {
            return Ok(words.clone());
        }
        let words = compile()?;
        self.modules().insert(build.to_owned(), (digest, words.clone()));
        Ok(words)
    }
}
