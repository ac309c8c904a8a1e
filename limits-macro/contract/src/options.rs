//! How headers are found and read.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use crate::{Source, Value};

/// Where source text comes from. Implement it to cache files or to edit them in memory.
///
/// ```
/// # use shaderpact_contract::*;
/// # use std::{io, path::Path, sync::Arc};
/// struct Generated;
///
/// impl Files for Generated {
///     fn read(&self, path: &Path) -> io::Result<Arc<Source>> {
///         Ok(Arc::new(Source::new(path, format!("const int N = {};", 1 << 4))))
///     }
/// }
///
/// let (contract, _) = Contract::load(&["n.glsl"], &Options { files: Arc::new(Generated), ..Options::default() });
/// assert_eq!(contract.constants[0].value, Value::from(16));
/// ```
pub trait Files: Send + Sync {
    /// Reads one file. [`io::ErrorKind::NotFound`] moves an `#include` on to the next directory.
    fn read(&self, path: &Path) -> io::Result<Arc<Source>>;

    /// A path that is the same for all paths that lead to one file.
    fn identity(&self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| path.to_owned())
    }

    /// The correct spelling of a `name` that was not found in `folder`, if only its case or its backslashes are wrong.
    fn respell(&self, _folder: &Path, _name: &str) -> Option<String> {
        None
    }
}

/// The file system.
///
/// ```
/// # use shaderpact_contract::*;
/// assert_eq!(Disk.read("missing.glsl".as_ref()).unwrap_err().kind(), std::io::ErrorKind::NotFound);
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Arc<Source>> {
        Source::read(path).map(Arc::new)
    }

    fn respell(&self, folder: &Path, name: &str) -> Option<String> {
        let mut found = PathBuf::new();
        for part in Path::new(&name.replace('\\', "/")) {
            let parent = Path::new(".").join(folder).join(&found);
            if parent.join(part).exists() {
                found.push(part);
            } else {
                let wanted = part.to_string_lossy().to_lowercase();
                let entries = parent.read_dir().ok()?.flatten().map(|entry| entry.file_name());
                found.push(entries.filter(|entry| entry.to_string_lossy().to_lowercase() == wanted).min()?);
            }
        }
        Some(found.to_string_lossy().replace('\\', "/")).filter(|found| Path::new(found) != Path::new(name))
    }
}

/// Files that exist only in memory.
struct Memory(Vec<Arc<Source>>);

impl Files for Memory {
    fn read(&self, path: &Path) -> io::Result<Arc<Source>> {
        self.0.iter().find(|source| source.path() == path).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn identity(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }
}

/// The settings that a compiler would take from its command line, and the source of files.
///
/// ```
/// # use shaderpact_contract::*;
/// let mut options = Options::in_memory(&[("a.glsl", "const int TAPS = 2 * RADIUS + 1;")]);
/// options.defines.push(("RADIUS".into(), "3".into()));
/// assert_eq!(Contract::load(&["a.glsl"], &options).0.constants[0].value, Value::from(7));
/// ```
#[derive(Clone)]
pub struct Options {
    /// Searched in order by `#include`; for a name in quotes, after the directory of the including file.
    pub include_dirs: Vec<PathBuf>,
    /// Macros defined before the first line, as name and replacement. One is a constant of the contract only
    /// where it replaces a header's default under `#ifndef`.
    pub defines: Vec<(String, String)>,
    /// Values that replace those of the named constants. Derived constants, layouts and assertions follow.
    pub overrides: Vec<(String, Value)>,
    /// Where the text comes from.
    pub files: Arc<dyn Files>,
}

impl Options {
    /// Reads these files, given as path and text, and none from the disk.
    pub fn in_memory(files: &[(impl AsRef<Path>, impl AsRef<[u8]>)]) -> Self {
        let sources = files.iter().map(|(path, text)| Arc::new(Source::new(path.as_ref(), text)));
        Self { files: Arc::new(Memory(sources.collect())), ..Self::default() }
    }

    pub(crate) fn override_of(&self, name: &str) -> Option<Value> {
        self.overrides.iter().rfind(|(overridden, _)| overridden == name).map(|&(_, value)| value)
    }
}

impl Default for Options {
    fn default() -> Self {
        Self { include_dirs: Vec::new(), defines: Vec::new(), overrides: Vec::new(), files: Arc::new(Disk) }
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("include_dirs", &self.include_dirs)
            .field("defines", &self.defines)
            .field("overrides", &self.overrides)
            .finish_non_exhaustive()
    }
}
