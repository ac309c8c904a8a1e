//! The state that all readers of one file share, and helpers for the paths and names in debug information.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use memmap2::Mmap;

use super::mapped::{Bytes, MAX_IN_MEMORY, Mappings};
use super::{ReadError, Result, Wanted};

/// What one pass over a file collects.
pub enum Goal {
    /// The structs and constants that the caller asked for.
    Wanted,
    /// The definitions of some types, from any source file.
    Definitions {
        /// Their qualified names.
        names: HashSet<String>,
        /// The `::`-separated parts of those names. They let most entries be skipped without computing their scope.
        parts: HashSet<String>,
    },
}

impl Goal {
    pub fn definitions(names: HashSet<String>) -> Self {
        let parts = names.iter().flat_map(|name| name_parts(name)).map(String::from).collect();
        Self::Definitions { names, parts }
    }
}

pub struct Search<'a> {
    pub goal: Goal,
    pub mappings: Mappings,
    wanted: &'a Wanted<'a>,
    project_names: Mutex<HashMap<String, Option<Arc<str>>>>,
    companions: Mutex<BTreeSet<PathBuf>>,
    decompressed: Mutex<HashMap<blake3::Hash, Bytes<'static>>>,
}

impl<'a> Search<'a> {
    pub fn new(wanted: &'a Wanted<'a>) -> Self {
        Self {
            goal: Goal::Wanted,
            mappings: Mappings::default(),
            wanted,
            project_names: Mutex::default(),
            companions: Mutex::default(),
            decompressed: Mutex::default(),
        }
    }

    pub fn wants(&self, name: &str) -> bool {
        (self.wanted.name)(name)
    }

    /// The project's name for a source file, if it is the project's.
    pub fn project_name(&self, path: &str) -> Option<Arc<str>> {
        if let Some(known) = lock(&self.project_names).get(path) {
            return known.clone();
        }
        let name = (self.wanted.file)(path).map(Arc::from);
        lock(&self.project_names).insert(path.to_owned(), name.clone());
        name
    }

    pub fn open(&self, path: &Path) -> Result<Arc<Mmap>> {
        File::open(path).and_then(|file| self.mappings.map(&file)).map_err(|error| ReadError::from(error).in_file(path))
    }

    /// Tries each path that exists until `read` returns `Some`. Every path that is tried is recorded as a companion,
    /// since creating that file would change the result.
    pub fn companion<T>(
        &self,
        paths: impl IntoIterator<Item = PathBuf>,
        mut read: impl FnMut(&Path, Arc<Mmap>) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        for path in paths {
            lock(&self.companions).insert(path.clone());
            if path.is_file()
                && let Some(accepted) = read(&path, self.open(&path)?).map_err(|error| error.in_file(&path))?
            {
                return Ok(Some(accepted));
            }
        }
        Ok(None)
    }

    /// The `size` bytes that `write` decompresses from `compressed`. A large result is cached for later passes.
    pub fn decompressed(
        &self,
        compressed: &[u8],
        size: u64,
        write: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<Bytes<'static>> {
        if size <= MAX_IN_MEMORY {
            return self.mappings.collect_bytes(size, write);
        }
        let mut hasher = blake3::Hasher::new();
        for chunk in compressed.chunks(1 << 20) {
            hasher.update(chunk);
            self.mappings.record_read(chunk.len());
        }
        let key = hasher.finalize();
        if let Some(known) = lock(&self.decompressed).get(&key) {
            return Ok(known.clone());
        }
        let bytes = self.mappings.collect_bytes(size, write)?;
        lock(&self.decompressed).insert(key, bytes.clone());
        Ok(bytes)
    }

    pub fn into_companions(self) -> Vec<PathBuf> {
        lock(&self.companions).iter().cloned().collect()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no reader panics")
}

/// Joins two recorded paths, which may follow the conventions of another operating system.
pub fn join(directory: &str, path: &str) -> String {
    let is_absolute = matches!(path.as_bytes(), [b'/' | b'\\', ..] | [_, b':', ..]);
    if is_absolute || directory.is_empty() {
        return path.to_owned();
    }
    [directory.trim_end_matches(['/', '\\']), "/", path].concat()
}

/// The paths to try for a file that the binary `holder` refers to: the recorded one, and then the same name beside
/// `holder`, in case the build folder has moved.
pub fn recorded_or_beside(recorded: &str, holder: &Path) -> [PathBuf; 2] {
    let file_name = recorded.rsplit(['/', '\\']).next().unwrap_or(recorded);
    [holder.with_file_name("").join(recorded), holder.with_file_name("").join(file_name)]
}

pub fn qualified(scope: &str, name: &str) -> String {
    if scope.is_empty() || name.is_empty() { [scope, name].concat() } else { [scope, "::", name].concat() }
}

/// Splits a qualified name at each `::` that is outside template arguments and MSVC's `` `quotes' ``.
pub fn name_parts(name: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut nesting = 0_usize;
    let mut quotes = 0_usize;
    for (index, character) in name.char_indices() {
        let in_operator = || name[..index].trim_end_matches(['<', '>', '-', '=']).ends_with("operator");
        match character {
            '<' if !in_operator() => nesting += 1,
            '>' if !in_operator() => nesting = nesting.saturating_sub(1),
            '`' => quotes += 1,
            '\'' => quotes = quotes.saturating_sub(1),
            ':' if nesting + quotes == 0 && index >= start && name[index..].starts_with("::") => {
                parts.push(&name[start..index]);
                start = index + 2;
            }
            _ => {}
        }
    }
    parts.push(&name[start..]);
    parts
}
