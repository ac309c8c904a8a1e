//! Caches the last module of each build, so that a compiler does not run twice on the same input.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::read::Compilation;

/// For each build, a digest of the compiler's inputs and the words of the module.
pub(crate) type Modules = BTreeMap<String, ([u8; 32], Vec<u32>)>;

/// Clones of it share one cache.
#[derive(Clone, Default)]
pub(crate) struct Memo {
    modules: Arc<Mutex<Modules>>,
    /// A lock for each build, so that the jobs of a source and of its prebuilt modules share one compilation.
    build_locks: Arc<Mutex<BTreeMap<String, Arc<Mutex<()>>>>>,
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
        let build_lock = Arc::clone(lock(&self.build_locks).entry(build.to_owned()).or_default());
        let _guard = lock(&build_lock);
        if let Some((_, words)) = self.modules().get(build).filter(|(known, _)| *known == digest) {
            return Ok(words.clone());
        }
        let words = compile()?;
        self.modules().insert(build.to_owned(), (digest, words.clone()));
        Ok(words)
    }
}
